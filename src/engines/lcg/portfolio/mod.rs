//! Several searches at one task, each with a solver of its own, which share solutions, bounds and short clauses.
//!
//! On one thread they take turns, counted in work, so a run repeats exactly. The caller's thread always holds a complete
//! search, so no answer waits for another thread.

mod core_guided;
mod crew;
mod helpers;
mod lns;
mod pool;
mod proof;
mod seat;

use std::sync::Arc;

use super::lower::Lowered;
use super::solver::{Counters, Verdict};
use crate::base::Control;
use crate::engines::Settings;
use crate::graph::Graph;
use crew::Crew;
use helpers::Helpers;
use pool::{Pool, Standing};
use seat::Seat;

/// To minimise the first goal that is not `kept`. With no goal, any solution is the best.
#[derive(Clone, Debug)]
pub(super) struct Task {
    /// The least value of each earlier goal.
    pub(super) kept: Vec<i64>,
    pub(super) seed: u64,
    pub(super) pace: Pace,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Pace {
    /// The conflicts between two visits to the pool.
    pub(super) slice: u64,
    /// The first search is alone for so much work, and for so much more for each signed variable: a short run
    /// then repeats on any machine, and a large model is not lowered twice for nothing.
    pub(super) alone: u64,
    pub(super) alone_by_size: u64,
    /// Another method on the same thread waits for so much more, for each signed variable, to pay for its lowering.
    pub(super) set_up_by_size: u64,
    /// Neighbourhoods wait longer by this, as they add nothing to a quick proof.
    pub(super) before_neighbourhoods: u64,
    /// In a race for any solution, the first search takes in no clauses for so much work. It then runs as it would
    /// alone, so further threads can only be luckier.
    pub(super) own_course: u64,
}

impl Pace {
    pub(super) const USUAL: Self = Self {
        slice: 50,
        alone: 1 << 13,
        alone_by_size: 2,
        set_up_by_size: 4,
        before_neighbourhoods: 1 << 17,
        own_course: 1 << 22,
    };
}

pub(super) struct Team<'a> {
    graph: &'a Graph,
    settings: &'a Settings,
    task: Task,
    pool: Arc<Pool>,
    crew: Crew,
    /// `None` while the first search is alone.
    helpers: Option<Helpers>,
}

impl<'a> Team<'a> {
    /// `None` if the run is cancelled.
    pub(super) fn new(graph: &'a Graph, settings: &'a Settings, task: Task) -> Option<Self> {
        let pool = Arc::<Pool>::default();
        let crew = Crew::new(Seat::new(graph, &task, &pool, &settings.control)?, 0);
        Some(Self { graph, settings, task, pool, crew, helpers: None })
    }

    pub(super) fn standing(&self) -> Standing {
        self.pool.standing()
    }

    pub(super) fn counters(&self) -> Counters {
        self.pool.counters()
    }

    /// One short turn of one search.
    pub(super) fn advance(&mut self) {
        self.call_for_help();
        self.crew.advance(self.graph, &self.task, &self.settings.control);
    }

    fn call_for_help(&mut self) {
        let Pace { alone, alone_by_size, .. } = self.task.pace;
        let solver = &self.crew.lead().lowered.solver;
        let size = solver.trail.width();
        if self.helpers.is_some()
            || self.graph.keeps_to_branchings
            || solver.work() < alone + alone_by_size * size as u64
        {
            return;
        }
        // In an optimisation two threads have five solvers between them.
        let has_room = solver.fits_times(if self.graph.optimizes() { 5 } else { 2 });
        let threads = if has_room { self.settings.threads } else { 1 };
        let helpers = Helpers::start(self.graph, &self.task, &self.pool, threads, size);
        self.crew.widen(self.graph, self.task.pace, helpers.count());
        self.helpers = Some(helpers);
    }

    /// Takes in a solution from elsewhere, and gives its goals. `None` if the first search has ruled it out, or the
    /// run is stopped.
    pub(super) fn adopt(&mut self, solution: &[i64]) -> Option<Vec<i64>> {
        let seat = self.crew.lead_mut();
        let fixings = seat.lowered.fixings(solution);
        seat.try_out(fixings, u64::MAX)
    }

    /// For a graph with no goal: searches until it is known whether there is a solution. False if the run is stopped.
    pub(super) fn race(&mut self) -> bool {
        loop {
            self.call_for_help();
            let seat = self.crew.lead_mut();
            let verdict = seat.lowered.solver.search(&[], self.task.pace.slice);
            let standing = seat.exchange();
            let Lowered { solver, variables, .. } = &mut seat.lowered;
            if solver.work() < self.task.pace.own_course {
                solver.mail.inbox.clear();
            }
            match (verdict, standing.best) {
                (Verdict::Solved | Verdict::Refuted(_), _) => {}
                (_, Some(found)) => {
                    solver.backtrack(0);
                    solver.follow_hint(variables.iter().copied().zip(found.solution.iter().copied()), true);
                }
                (_, None) if standing.is_settled => {
                    solver.backtrack(0);
                    solver.add_clause([]);
                }
                (Verdict::Stopped, None) => return false,
                (Verdict::Paused, None) => continue,
            }
            return true;
        }
    }

    /// Ends the other searches. Gives the first one's solver, and the counters of the rest.
    pub(super) fn disband(self) -> (Lowered, Counters) {
        let Self { pool, crew, helpers, .. } = self;
        drop(helpers);
        (crew.into_lead().leave(), pool.counters())
    }
}

/// A solver on its own, with the relaxation of the first goal. `None` if the run is cancelled.
pub(super) fn lone_solver(graph: &Graph, task: &Task, control: &Control) -> Option<Lowered> {
    Some(Seat::new(graph, task, &Arc::default(), control)?.leave())
}
