//! Solves a factor graph: chooses an engine, keeps the limits, and verifies each solution.

mod best;
#[cfg(test)]
mod bound_tests;
mod components;
mod engine;
mod error;
pub(crate) mod explain;
mod heuristics;
pub(crate) mod marginals;
pub(crate) mod merge;
mod portfolio;
mod replicas;
mod run;
pub(crate) mod shard;
#[cfg(test)]
mod tests;
mod timer;

mod verify;
pub(crate) mod why;
mod widen;

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;

use num_bigint::BigUint;

use crate::base::diagnostic::Diag;
use crate::base::{Control, cores};
use crate::engines::backtrack::{Backtrack, Listener, Strategies};
use crate::engines::{Settings, Statistics};
use crate::graph::{Choice, Graph};

pub(crate) use best::solve_best;
pub(crate) use engine::{EngineChoice, EngineName};
pub use timer::Timer;
pub(crate) use verify::Verified;
pub use verify::{Score, Weight};
pub(crate) use widen::complete_shard;

/// More threads than this are started only if there are cores for them.
const THREADS_ALWAYS_ALLOWED: usize = 32;

/// Which of the optimal solutions are asked for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    /// `None` for all of them.
    pub(crate) limit: Option<NonZeroU64>,
    pub(crate) count_only: bool,
}

impl Wanted {
    /// What a model asks for when the caller does not say.
    pub(crate) fn by_model(solve_all: bool) -> Self {
        Self { limit: (!solve_all).then_some(NonZeroU64::MIN), count_only: false }
    }

    pub(crate) fn is_one(self) -> bool {
        self.limit == Some(NonZeroU64::MIN)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(crate) engine: EngineChoice,
    pub(crate) wanted: Wanted,
    /// `None` for one on each core.
    pub(crate) threads: Option<NonZeroUsize>,
    pub(crate) seed: u64,
    /// The share of its bound within which the first objective is good enough.
    pub(crate) gap: Option<f64>,
    pub(crate) control: Control,
}

/// Why a solution is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Better than all before it, while the search goes on. It is no part of the count.
    Improved,
    /// One of those asked for.
    Answer,
    /// The best of an optimisation that was stopped.
    Unproved,
}

/// What a search found out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// There is a solution. If the model optimises, it is not proved best.
    Satisfiable,
    /// A solution is proved best.
    Optimal,
    /// There is no solution.
    Unsatisfiable,
    /// The search was stopped, or gave up, before any answer.
    Unknown,
}

impl Status {
    /// What JSON calls it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Satisfiable => "satisfiable",
            Self::Optimal => "optimal",
            Self::Unsatisfiable => "unsatisfiable",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub(crate) status: Status,
    /// Whether `count` is the total number of optimal solutions.
    pub(crate) complete: bool,
    pub(crate) count: BigUint,
    /// Of the best solution; empty if there is none, or nothing to optimise.
    pub(crate) score: Score,
    /// The proved limit of the first objective, if the optimum is not proved.
    pub(crate) bound: Option<i64>,
    /// `None` if the run was stopped before there was a graph.
    pub(crate) engine: Option<EngineName>,
    pub(crate) statistics: Statistics,
}

impl Outcome {
    pub(crate) fn unknown() -> Self {
        Self {
            status: Status::Unknown,
            complete: false,
            count: BigUint::ZERO,
            score: Score::default(),
            bound: None,
            engine: None,
            statistics: Statistics::default(),
        }
    }

    /// Of a search with nothing to optimise.
    fn of_listing(count: BigUint, complete: bool) -> Self {
        let status = match (count == BigUint::ZERO, complete) {
            (false, _) => Status::Satisfiable,
            (true, true) => Status::Unsatisfiable,
            (true, false) => Status::Unknown,
        };
        Self { status, complete, count, ..Self::unknown() }
    }

    /// Whether the search gave all that was asked for, so that more time would add nothing.
    pub(crate) fn is_finished(&self, wanted: Wanted) -> bool {
        let is_ranked = self.score != Score::default();
        let has_enough = wanted.limit.is_some_and(|limit| self.count >= limit.get().into());
        self.complete || (has_enough && (self.status == Status::Optimal || !is_ranked))
    }
}

/// Is told of each verified solution, and may end the search.
pub(crate) type Observer<'a> = dyn FnMut(Role, &Verified<'_>) -> ControlFlow<()> + 'a;

/// An error means that an engine contradicted the graph, or refused it as too large. Needs a deep stack.
pub(crate) fn solve(graph: &Graph, request: &Request, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
    let opening = |request: &Request, observer: &mut Observer<'_>| solve_bounded(graph, request, observer);
    widen::solve(graph, request, Box::new(opening), observer)
}

/// Takes the graph's domains for all that there is.
fn solve_bounded(graph: &Graph, request: &Request, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
    let control = request.control.clone();
    let settings = Settings { threads: thread_count(request.threads), seed: request.seed, control };
    let choice = match request.engine {
        EngineChoice::Auto if request.wanted.is_one() => EngineChoice::AutoForOne,
        EngineChoice::Auto if is_listed_in_order(graph, request.wanted) => EngineChoice::Learn,
        choice => choice,
    };
    let presolved = graph.into();
    let mut engine = components::ByComponents::new(&presolved, choice, &settings);
    let outcome = run::search(graph, &mut engine, request, observer)?;
    if let Some(refusal) = request.control.refusal().filter(|_| outcome.status == Status::Unknown) {
        return Err(refusal);
    }
    Ok(Outcome { engine: Some(engine.name()), ..outcome })
}

/// Only the learning engine follows a hint or a branching. The others list faster, and from the least values, so
/// they keep a listing of all the solutions that asks for just that.
fn is_listed_in_order(graph: &Graph, wanted: Wanted) -> bool {
    let order_shows = wanted.limit.is_some() || graph.branchings.iter().any(|it| it.choice != Choice::Least);
    !graph.optimizes()
        && !wanted.count_only
        && (!graph.hint.is_empty() || (graph.keeps_to_branchings && order_shows))
}

/// As `solve`, by the textbook search on one thread, which tells `listener` each step in the graph's own domains.
pub(crate) fn solve_traced<'a>(
    graph: &'a Graph,
    request: &'a Request,
    listener: Box<Listener<'a>>,
    observer: &mut Observer<'_>,
) -> Result<Outcome, Diag> {
    let strategies =
        if let EngineChoice::Backtrack(chosen) = request.engine { chosen } else { Strategies::default() };
    let settings = Settings { threads: 1, seed: request.seed, control: request.control.clone() };
    let traced = move |request: &Request, observer: &mut Observer<'_>| {
        let mut engine = Backtrack::traced(graph, strategies, &settings, listener);
        let outcome = run::search(graph, &mut engine, request, observer)?;
        Ok(Outcome { engine: Some(EngineName::textbook(strategies)), ..outcome })
    };
    widen::solve(graph, request, Box::new(traced), observer)
}

fn thread_count(asked: Option<NonZeroUsize>) -> usize {
    match asked.map(NonZeroUsize::get) {
        None => Settings::EVERY_CORE,
        Some(few @ ..=THREADS_ALWAYS_ALLOWED) => few,
        Some(many) => many.min(cores().max(THREADS_ALWAYS_ALLOWED)),
    }
}
