//! The searches of one thread, and whose turn it is.
//!
//! Branch and bound always has a full share of the work. Each subsolver has one for as long as it succeeds, and
//! then less and less.

use super::PortfolioTask;
use super::branch_and_bound::BranchAndBound;
use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver, recipes};
use crate::base::{Control, EffortBudget, Interleaver};
use crate::graph::Graph;
use crate::presolve::Presolved;

struct Enlisted {
    recipe: Recipe,
    /// Set up at its first turn.
    search: Option<(PooledSolver, Box<dyn Subsolver>)>,
    /// Its own work at its last success.
    succeeded: u64,
}

pub(super) struct Worker {
    /// 0 for the caller's.
    thread: usize,
    /// The solver of branch and bound, whose work is the interleaver's clock.
    pub(super) lead: PooledSolver,
    branch_and_bound: BranchAndBound,
    /// `None` is branch and bound. It is the last, so the others win ties.
    interleaver: Interleaver<Option<Enlisted>>,
}

impl Worker {
    pub(super) fn new(mut lead: PooledSolver, thread: usize) -> Self {
        if thread > 0 {
            lead.lowered.solver.vary(thread);
        }
        let branch_and_bound = BranchAndBound::new(thread == 0 && lead.lowered.solver.may_choose());
        let interleaver = Interleaver(vec![(None, EffortBudget::new(lead.params().portfolio_turn))]);
        Self { thread, lead, branch_and_bound, interleaver }
    }

    /// Takes on this thread's part of the subsolvers, given the number of threads besides the caller's.
    pub(super) fn widen(&mut self, graph: &Graph, others: usize) {
        let solver = &mut self.lead.lowered.solver;
        if graph.optimizes() {
            solver.exchange.most_lbd =
                solver.params().exchange_pair_lbd.checked_div(others as u32).unwrap_or(0);
            if self.thread % 2 == 1 {
                solver.be_contrary();
            }
        }
        let set_up = solver.work() + solver.params().portfolio_set_up_by_size * solver.trail.width() as u64;
        for (at, recipe) in recipes(graph, &self.lead, self.thread, others).into_iter().enumerate() {
            let mut budget = EffortBudget::new(self.lead.params().portfolio_turn);
            budget.postpone((set_up + recipe.delay) as f64);
            self.interleaver.0.insert(at, (Some(Enlisted { recipe, search: None, succeeded: 0 }), budget));
        }
    }

    /// One short turn of one search.
    pub(super) fn advance(&mut self, graph: &Presolved<'_>, task: &PortfolioTask, control: &Control) {
        let now = self.lead.lowered.solver.work() as f64;
        let has_solution = self.lead.pool.standing().best.is_some();
        for (enlisted, budget) in &mut self.interleaver.0 {
            match enlisted {
                None => budget.postpone(now),
                Some(it) if it.recipe.needs_solution && !has_solution => budget.postpone(now + 1.0),
                Some(_) => {}
            }
        }
        let (enlisted, budget) = self.interleaver.next_turn();
        let Some(enlisted) = enlisted else {
            let method = self.branch_and_bound.advance(&mut self.lead, budget.turn, task.seed, control);
            self.lead.end_turn(method);
            return;
        };
        if enlisted.search.is_none() {
            let Some(mut pooled) = PooledSolver::new(graph, task, &self.lead.pool, control) else { return };
            let subsolver = (enlisted.recipe.start)(graph, &mut pooled);
            enlisted.search = Some((pooled, subsolver));
        }
        enlisted.advance(budget);
    }
}

impl Enlisted {
    fn advance(&mut self, budget: &mut EffortBudget) {
        let Some((pooled, subsolver)) = &mut self.search else { return };
        let before = pooled.lowered.solver.work();
        let is_success = subsolver.advance(pooled, budget.turn);
        // No turn is free, so none can come round for ever.
        pooled.lowered.solver.trail.extra_work += 1 + pooled.lowered.variables.len() as u64 / 64;
        pooled.end_turn(self.recipe.method);
        let work = pooled.lowered.solver.work();
        if is_success {
            self.succeeded = work;
        }
        let patience = pooled.params().portfolio_patience + self.succeeded as f64;
        let faith = (patience / (patience + (work - self.succeeded) as f64)).powi(2);
        let [least, most] = self.recipe.shares;
        budget.charge(work - before, (faith * most).max(least));
    }
}
