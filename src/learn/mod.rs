//! The clause-learning engine.
//!
//! `lower` turns the graph into clauses, inequalities and `propagators`, which `solver` searches.

mod cores;
mod enumerate;
mod hint;
mod lower;
mod optimize;
mod propagators;
mod solver;
mod switched;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use crate::graph::{Graph, Valuation, WEIGHT_TIE};
use crate::search::{Ending, Engine, Progress, Settings, Statistics};
use lower::{Lowered, lower};
use solver::{Counters, View};
pub(crate) use switched::{Answer, Switched};

/// An *operation* is a decision.
pub(crate) struct Learn<'a> {
    graph: &'a Graph,
    settings: &'a Settings,
    /// A search that was stopped and may go on, kept with all that it has learned.
    paused: Option<Lowered>,
    /// The goal that is being minimised, and the value of each goal in the best solution so far.
    stage: usize,
    best: Option<Vec<i64>>,
    /// A solution from elsewhere that the solver has yet to see.
    offered: Option<Vec<i64>>,
    /// Of the searches that are over.
    counters: Counters,
    first_solution_operations: Option<u64>,
}

impl Lowered {
    /// The value of each of the graph's variables, when all are fixed.
    fn read(&self, solution: &mut Vec<i64>) {
        solution.clear();
        solution.extend(self.variables.iter().map(|&view| self.solver.trail.lower(view)));
    }

    /// What is minimised, in order.
    fn goals(&self) -> Vec<View> {
        self.objectives.iter().copied().chain(self.cost.as_ref().map(|cost| cost.total)).collect()
    }
}

impl<'a> Learn<'a> {
    pub(crate) fn new(graph: &'a Graph, settings: &'a Settings) -> Self {
        Self {
            graph,
            settings,
            paused: None,
            stage: 0,
            best: None,
            offered: None,
            counters: Counters::default(),
            first_solution_operations: None,
        }
    }

    /// A solver at its root. A bound on an objective cannot be taken back, so each stage has its own.
    fn start(&mut self) -> Option<Lowered> {
        self.paused.take().or_else(|| {
            let mut lowered = lower(self.graph, &self.settings.control)?;
            lowered.solver.seed(self.settings.seed);
            hint::follow(&mut lowered, self.graph);
            Some(lowered)
        })
    }

    /// Ends a search, or keeps it for the next turn.
    fn set_aside(&mut self, mut lowered: Lowered, may_resume: bool) {
        if may_resume {
            lowered.solver.backtrack(0);
            self.paused = Some(lowered);
        } else {
            self.counters += lowered.solver.counters;
        }
    }

    fn note_solution(&mut self, lowered: &Lowered) {
        let operations = self.counters.decisions + lowered.solver.counters.decisions;
        self.first_solution_operations.get_or_insert(operations);
    }

    fn log10_weight(&self, solution: &[i64], valuation: &mut Valuation) -> f64 {
        valuation.evaluate_all(&self.graph.exprs, solution);
        self.graph.log10_weight(valuation).unwrap_or(f64::NEG_INFINITY)
    }
}

impl Engine for Learn<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.optimize_in_stages(report)
    }

    fn offer(&mut self, solution: &[i64]) {
        self.offered = Some(solution.to_vec());
    }

    fn enumerate(
        &mut self,
        optimum: Option<&[i64]>,
        report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Ending {
        let Some(mut lowered) = self.start() else { return Ending::Stopped };
        // Costs are rounded, so the true weights decide which solutions tie.
        let mut lightest = None;
        if let Some(optimum) = optimum {
            let Some(values) = optimize::goal_values(&mut lowered, optimum) else { return Ending::Stopped };
            let tolerance = lowered.cost.as_ref().map_or(0, |cost| cost.tolerance);
            for (goal, value) in lowered.goals().into_iter().zip(values) {
                lowered.solver.add_clause([goal.at_most(value.saturating_add(tolerance))]);
                lowered.solver.add_clause([goal.at_least(value.saturating_sub(tolerance))]);
            }
            if self.graph.weighted {
                let mut valuation = Valuation::new(&self.graph.exprs);
                lightest = Some((self.log10_weight(optimum, &mut valuation) - WEIGHT_TIE, valuation));
            }
        }
        let distinguished: Vec<_> = match &self.graph.over {
            Some(over) => over.iter().map(|variable| lowered.variables[variable.index()]).collect(),
            None => lowered.variables.clone(),
        };
        let (mut solution, mut is_solved) = (Vec::new(), false);
        let ending = enumerate::for_each_solution(&mut lowered, distinguished, &mut |lowered| {
            lowered.read(&mut solution);
            if let Some((least, valuation)) = &mut lightest
                && self.log10_weight(&solution, valuation) < *least
            {
                return None;
            }
            is_solved = true;
            self.note_solution(lowered);
            Some(report(&solution))
        });
        self.set_aside(lowered, ending == Ending::Stopped && !is_solved);
        ending
    }

    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        let mut count = 0_u64;
        let ending = self.enumerate(optimum, &mut |_| {
            count += 1;
            ControlFlow::Continue(())
        });
        (count.into(), ending)
    }

    fn statistics(&self) -> Statistics {
        let mut total = self.counters;
        total += self.paused.as_ref().map(|lowered| lowered.solver.counters).unwrap_or_default();
        Statistics {
            operations: total.decisions,
            first_solution_operations: self.first_solution_operations,
            details: vec![
                ("conflicts", total.conflicts),
                ("propagations", total.propagations),
                ("restarts", total.restarts),
                ("learned_literals", total.learned_literals),
            ],
        }
    }
}
