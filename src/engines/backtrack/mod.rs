//! Backtracking with forward checking (Haralick and Elliott 1980) or maintained arc consistency (Mackworth 1977;
//! Sabin and Freuder 1994): the textbook search, and the general engine built on it.

mod all_different;
mod arcs;
mod backjump;
mod bisection;
mod branch;
mod check;
mod classify;
mod consistency;
mod domains;
mod factor;
mod hc4;
mod network;
mod optimize;
mod plain;
mod refute;
mod search;
#[cfg(test)]
mod tests;
mod trace;
mod unary;
mod weights;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::presolve::Presolved;
pub(crate) use consistency::{Consistency, make_consistent};
use search::{Dfs, DfsGoal};
pub(crate) use trace::{Aim, Cause, Failure, Listener, Reason, Removal, Step, Target};
use trace::{Recorder, Tracing, Untraced};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Strategies {
    /// Choose the most constrained variable.
    pub(crate) mcv: bool,
    /// Try the least constraining value first.
    pub(crate) lcv: bool,
    pub(crate) forward_check: bool,
    pub(crate) ac3: bool,
    /// Choose the variable with the most unassigned neighbours.
    pub(crate) degree: bool,
    pub(crate) backjump: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum SearchMode {
    Textbook(Strategies),
    /// No search: the arcs of the textbook on any graph, and a search for supports in factors of so many tuples.
    Consistency(u64),
    Automatic,
}

impl SearchMode {
    fn strategies(self) -> Strategies {
        match self {
            Self::Textbook(strategies) => strategies,
            Self::Consistency(_) => Strategies { ac3: true, ..Strategies::default() },
            Self::Automatic => Strategies { mcv: true, ac3: true, ..Strategies::default() },
        }
    }
}

/// A complete search of any graph, on one thread.
#[derive(Debug)]
pub(crate) struct Backtrack<'a, T = Untraced> {
    /// `None` if it was stopped while being set up.
    search: Option<Dfs<'a, T>>,
}

impl<'a> Backtrack<'a> {
    /// The textbook procedure. Its operation counts are exact if every part of a constraint has at most two
    /// variables and nothing is optimised; otherwise it prunes more.
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, strategies: Strategies, settings: &Settings) -> Self {
        Self {
            search: Dfs::new(&graph.into(), SearchMode::Textbook(strategies), &settings.control, Untraced),
        }
    }

    /// The strongest configuration, which promises no order of solutions or count of operations.
    pub(crate) fn automatic(graph: impl Into<Presolved<'a>>, settings: &Settings) -> Self {
        Self { search: Dfs::new(&graph.into(), SearchMode::Automatic, &settings.control, Untraced) }
    }
}

impl<'a> Backtrack<'a, Recorder<'a>> {
    /// The textbook procedure, which tells the listener each step.
    pub(crate) fn traced(
        graph: impl Into<Presolved<'a>>,
        strategies: Strategies,
        settings: &Settings,
        listener: Box<Listener<'a>>,
    ) -> Self {
        let recorder = Recorder::new(listener, strategies.ac3);
        Self {
            search: Dfs::new(&graph.into(), SearchMode::Textbook(strategies), &settings.control, recorder),
        }
    }
}

impl<'a, T: Tracing<'a>> Engine for Backtrack<'a, T> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.search.as_mut().map_or(Ending::Stopped, |search| search.optimize(report))
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        let Some(search) = &mut self.search else { return Ending::Stopped };
        let mut solution = Vec::new();
        search.restrict_to(optimum);
        search.run(DfsGoal::Enumerate, &mut |search| {
            search.read_solution(&mut solution);
            report(&solution)
        })
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        let mut count = BigUint::ZERO;
        let Some(search) = &mut self.search else { return (count, Ending::Stopped) };
        search.restrict_to(optimum);
        let ending = search.run(DfsGoal::Count, &mut |search| {
            match search.multipliers.iter().try_fold(1, |product: u64, &size| product.checked_mul(size)) {
                Some(product) => count += product,
                None => count += search.multipliers.iter().product::<BigUint>(),
            }
            ControlFlow::Continue(())
        });
        (count, ending)
    }

    fn statistics(&self) -> Statistics {
        self.search.as_ref().map(|search| search.statistics.clone()).unwrap_or_default()
    }
}
