//! The searches of one thread, and whose turn it is.
//!
//! Branch and bound always has a full share of the work. Each subsolver has one for as long as it succeeds, and
//! then less and less.

use super::branch_and_bound::BranchAndBound;
use super::pooled_solver::{LpUse, PooledSolver};
use super::root_steps::RootSteps;
use super::subsolver::{Recipe, Subsolver, recipes};
use super::{PortfolioTask, branch_and_cut};
use crate::base::{Control, EffortBudget, Interleaver, Method};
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
    root_steps: RootSteps,
    /// `None` is branch and bound. It is the last, so the others win ties.
    interleaver: Interleaver<Option<Enlisted>>,
}

impl Worker {
    pub(super) fn new(graph: &Graph, mut lead: PooledSolver, thread: usize) -> Self {
        if thread > 0 {
            lead.lowered.solver.vary(thread);
        }
        let branch_and_bound = BranchAndBound::new(thread == 0 && lead.lowered.solver.may_choose());
        let interleaver = Interleaver(vec![(None, EffortBudget::new(lead.params().portfolio_turn))]);
        let mut worker =
            Self { thread, lead, branch_and_bound, root_steps: RootSteps::default(), interleaver };
        // A linear model is often solved at the root, so the relaxation waits only for the first search's first turn.
        if let Some(recipe) = branch_and_cut::recipe(graph, &worker.lead).filter(|_| thread == 0) {
            worker.enlist(recipe, worker.lead.lowered.solver.work() + 1);
        }
        worker
    }

    /// Its delay counts from this work of the first search.
    fn enlist(&mut self, recipe: Recipe, work: u64) {
        let mut budget = EffortBudget::new(self.lead.params().portfolio_turn);
        budget.postpone((work + recipe.delay) as f64);
        let enlisted = Enlisted { recipe, search: None, succeeded: 0 };
        self.interleaver.0.insert(self.interleaver.0.len() - 1, (Some(enlisted), budget));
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
        self.root_steps = RootSteps::new(graph, &self.lead, self.thread, others);
        recipes(graph, &self.lead, self.thread, others).into_iter().for_each(|it| self.enlist(it, set_up));
    }

    /// One short turn of one search.
    pub(super) fn advance(&mut self, graph: &Presolved<'_>, task: &PortfolioTask, control: &Control) {
        if !self.advance_subsolver(graph, task, control) {
            let turn = control.params().lcg.portfolio_turn;
            let method = self.branch_and_bound.advance(&mut self.lead, turn, control);
            self.lead.end_turn(method);
        }
    }

    /// The same, but it does nothing and gives false if it is the turn of the first search.
    pub(super) fn advance_subsolver(
        &mut self,
        graph: &Presolved<'_>,
        task: &PortfolioTask,
        control: &Control,
    ) -> bool {
        let now = self.lead.lowered.solver.work() as f64;
        if let Some(recipe) = self.root_steps.advance(graph, &mut self.lead) {
            self.enlist(recipe, now as u64);
        }
        let has_solution = self.lead.pool.standing().best.is_some();
        for (enlisted, budget) in &mut self.interleaver.0 {
            match enlisted {
                None => budget.postpone(now),
                Some(it) if it.recipe.needs_solution && !has_solution => budget.postpone(now + 1.0),
                Some(_) => {}
            }
        }
        let (enlisted, budget) = self.interleaver.next_turn();
        let Some(enlisted) = enlisted else { return false };
        if enlisted.search.is_none() {
            let lp_use = if enlisted.recipe.method == Method::Lp { LpUse::AtEveryNode } else { LpUse::None };
            if lp_use == LpUse::AtEveryNode && !graph.relaxation(control).can_bound(task.kept.len()) {
                budget.postpone(f64::INFINITY);
                return true;
            }
            let Some(mut pooled) = PooledSolver::new(graph, task, &self.lead.pool, lp_use, control) else {
                return true;
            };
            let subsolver = (enlisted.recipe.start)(graph, &mut pooled);
            enlisted.search = Some((pooled, subsolver));
        }
        enlisted.advance(budget);
        true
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
        let least = subsolver.least_share(pooled).unwrap_or(least);
        budget.charge(work - before, (faith * most).max(least));
    }
}
