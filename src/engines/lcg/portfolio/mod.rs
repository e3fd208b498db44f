//! A portfolio (Gomes and Selman 2001): several searches at one task, each with a solver of its own. Unlike there,
//! they share solutions, bounds and short clauses.
//!
//! On one thread they take turns, counted in work, so a run repeats exactly. The caller's thread always holds a complete
//! search, so no answer waits for another thread.

mod branch_and_bound;
mod branch_and_cut;
mod core_guided;
mod leaps;
mod lns;
mod objective_probing;
mod pool;
mod pooled_solver;
pub(super) mod reduced;
mod root_steps;
mod subsolver;
mod threads;
mod worker;

use std::sync::Arc;

use super::lower::{Lowered, LoweringCache};
use super::solver::{CdclResult, Counters};
use crate::base::{Control, Method};
use crate::engines::Settings;
use crate::presolve::Presolved;
use pool::{Pool, Standing};
use pooled_solver::{LpUse, PooledSolver};
use threads::WorkerThreads;
use worker::Worker;

/// To minimise the first goal that is not `kept`. With no goal, any solution is the best.
#[derive(Clone)]
pub(super) struct PortfolioTask {
    /// The least value of each earlier goal.
    pub(super) kept: Vec<i64>,
    pub(super) seed: u64,
    pub(super) cache: Arc<LoweringCache>,
}

pub(super) struct Portfolio<'a> {
    graph: Presolved<'a>,
    settings: &'a Settings,
    task: PortfolioTask,
    pool: Arc<Pool>,
    worker: Worker,
    /// `None` while the first search is alone.
    others: Option<WorkerThreads>,
}

impl<'a> Portfolio<'a> {
    /// `None` if the run is cancelled.
    pub(super) fn new(graph: Presolved<'a>, settings: &'a Settings, task: PortfolioTask) -> Option<Self> {
        let pool = Arc::<Pool>::default();
        // A search that keeps to the model's order has no subsolvers.
        let lp_use = if graph.keeps_to_branchings { LpUse::Throttled } else { LpUse::PricedPart };
        let worker =
            Worker::new(&graph, PooledSolver::new(&graph, &task, &pool, lp_use, &settings.control)?, 0);
        Some(Self { graph, settings, task, pool, worker, others: None })
    }

    pub(super) fn standing(&self) -> Standing {
        self.pool.standing()
    }

    pub(super) fn counters(&self) -> Counters {
        self.pool.counters()
    }

    /// Takes in a bound on the goal from elsewhere.
    pub(super) fn raise(&self, bound: i64) {
        self.pool.raise(bound);
    }

    /// One short turn of one search.
    pub(super) fn advance(&mut self) {
        self.widen();
        self.worker.advance(&self.graph, &self.task, &self.settings.control);
    }

    fn widen(&mut self) {
        let solver = &self.worker.lead.lowered.solver;
        let (size, params) = (solver.trail.width(), solver.params());
        if self.others.is_some()
            || self.graph.keeps_to_branchings
            || solver.work() < params.portfolio_alone + params.portfolio_alone_by_size * size as u64
        {
            return;
        }
        // In an optimisation two threads have five solvers between them.
        let has_room = solver.fits_times(if self.graph.optimizes() { 5 } else { 2 });
        let threads = if has_room { self.settings.threads } else { 1 };
        let others =
            WorkerThreads::start(&self.graph, &self.task, &self.pool, &self.settings.control, threads, size);
        self.worker.widen(&self.graph, others.count());
        self.others = Some(others);
    }

    /// Takes in a solution from elsewhere, and gives its goals. `None` if the first search has ruled it out, or the
    /// run is stopped.
    pub(super) fn adopt(&mut self, solution: &[i64]) -> Option<Vec<i64>> {
        let pooled = &mut self.worker.lead;
        let fixings = pooled.lowered.fixings(solution);
        let goals = pooled.try_out(fixings, u64::MAX);
        // The solution is not its find.
        pooled.found.solutions = 0;
        pooled.end_turn(Method::Lcg);
        goals
    }

    /// For a graph with no goal: searches until it is known whether there is a solution. False if the run is stopped.
    pub(super) fn race(&mut self) -> bool {
        let params = &self.settings.control.params().lcg;
        loop {
            self.widen();
            while !self.settings.control.is_stopped()
                && !self.pool.standing().is_settled
                && self.worker.advance_subsolver(&self.graph, &self.task, &self.settings.control)
            {
            }
            let pooled = &mut self.worker.lead;
            let verdict = pooled.lowered.solver.search(&[], params.portfolio_turn);
            let standing = pooled.end_turn(Method::Lcg);
            let Lowered { solver, variables, .. } = &mut pooled.lowered;
            if solver.work() < params.portfolio_own_course {
                solver.exchange.inbox.clear();
            }
            match (verdict, standing.best) {
                (CdclResult::Solved | CdclResult::Refuted(_), _) => {}
                (_, Some(found)) => {
                    solver.backtrack(0);
                    solver.follow_hint(variables.iter().copied().zip(found.solution.iter().copied()), true);
                }
                (_, None) if standing.is_settled => {
                    solver.backtrack(0);
                    solver.add_clause([]);
                }
                (CdclResult::Stopped, None) => return false,
                (CdclResult::Paused, None) => continue,
            }
            return true;
        }
    }

    /// Ends the other searches. Gives the first one's solver, and the counters of the rest.
    pub(super) fn disband(self) -> (Lowered, Counters) {
        let Self { pool, worker, others, .. } = self;
        drop(others);
        (worker.lead.leave(), pool.counters())
    }
}

/// A solver on its own, with the relaxation of the first goal. `None` if the run is cancelled.
pub(super) fn lone_solver(graph: &Presolved<'_>, task: &PortfolioTask, control: &Control) -> Option<Lowered> {
    Some(PooledSolver::new(graph, task, &Arc::default(), LpUse::Throttled, control)?.leave())
}
