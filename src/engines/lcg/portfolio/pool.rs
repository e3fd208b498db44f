//! What the searches of a portfolio have found between them.
//!
//! All that is shared holds in every solution better than the best one here, which is all that any of them seeks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::engines::lcg::solver::{Counters, SharedClause, Snapshot};
use crate::graph::VarId;

#[derive(Debug)]
pub(crate) struct PooledSolution {
    /// Of the task's goal.
    pub(crate) value: i64,
    /// The value of each variable of the graph.
    pub(crate) solution: Vec<i64>,
    pub(super) snapshot: Snapshot,
}

/// At least how much the relaxation's optimum rises if a variable takes a value: its reduced cost.
#[derive(Clone, Copy, Debug)]
pub(super) struct Regret {
    pub(super) variable: VarId,
    pub(super) value: i64,
    pub(super) cost: f64,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Standing {
    pub(crate) best: Option<Arc<PooledSolution>>,
    /// No solution's goal is less.
    pub(crate) bound: Option<i64>,
    /// Whether the best is optimal, or there is no solution.
    pub(crate) is_settled: bool,
}

#[derive(Debug, Default)]
struct PoolState {
    standing: Standing,
    /// At the root, as of the last cuts.
    regrets: Arc<[Regret]>,
    /// Each with the solver that sent it.
    clauses: VecDeque<(usize, SharedClause)>,
    /// How many have ever been sent.
    sent: u64,
    /// By solver: its counters, and how many clauses had been sent at its last visit.
    solvers: Vec<(Counters, u64)>,
}

#[derive(Debug, Default)]
pub(super) struct Pool(Mutex<PoolState>);

impl Standing {
    fn compare_ends(&mut self) {
        if let Some(best) = self.best.as_ref().filter(|best| self.bound >= Some(best.value)) {
            (self.bound, self.is_settled) = (Some(best.value), true);
        }
    }
}

impl Pool {
    /// A thread's panic surfaces when it is joined, and leaves the board whole.
    fn state(&self) -> MutexGuard<'_, PoolState> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the number of a new solver.
    pub(super) fn join(&self) -> usize {
        let mut state = self.state();
        state.solvers.push(Default::default());
        state.solvers.len() - 1
    }

    pub(super) fn standing(&self) -> Standing {
        self.state().standing.clone()
    }

    pub(super) fn regrets(&self) -> Arc<[Regret]> {
        Arc::clone(&self.state().regrets)
    }

    pub(super) fn set_regrets(&self, regrets: Arc<[Regret]>) {
        self.state().regrets = regrets;
    }

    /// True if it is the best so far.
    pub(super) fn publish(&self, found: PooledSolution) -> bool {
        let standing = &mut self.state().standing;
        let is_best = standing.best.as_ref().is_none_or(|best| found.value < best.value);
        if is_best {
            standing.best = Some(Arc::new(found));
            standing.compare_ends();
        }
        is_best
    }

    /// Notes that no solution better than the best has a goal below `bound`. True if that is news.
    pub(super) fn raise(&self, bound: i64) -> bool {
        let standing = &mut self.state().standing;
        let is_news = !standing.is_settled && standing.bound < Some(bound);
        standing.bound = standing.bound.max(Some(bound));
        standing.compare_ends();
        is_news
    }

    /// Notes that no solution is better than the best. True if that is news.
    pub(super) fn settle(&self) -> bool {
        !std::mem::replace(&mut self.state().standing.is_settled, true)
    }

    /// Takes a solver's counters and the clauses of its outbox, and fills its inbox, if it has one, with the others'.
    pub(super) fn exchange(
        &self,
        solver: usize,
        counters: Counters,
        outbox: &mut Vec<SharedClause>,
        inbox: Option<&mut Vec<SharedClause>>,
        backlog: usize,
    ) -> Standing {
        let state = &mut *self.state();
        if let Some(inbox) = inbox {
            let unread = state.clauses.len().min((state.sent - state.solvers[solver].1) as usize);
            let news =
                state.clauses.range(state.clauses.len() - unread..).filter(|(sender, _)| *sender != solver);
            inbox.extend(news.map(|(_, clause)| clause.clone()));
        }
        state.sent += outbox.len() as u64;
        state.clauses.extend(outbox.drain(..).map(|clause| (solver, clause)));
        state.clauses.drain(..state.clauses.len().saturating_sub(backlog));
        state.solvers[solver] = (counters, state.sent);
        state.standing.clone()
    }

    /// Takes a solver's counters out of the total.
    pub(super) fn leave(&self, solver: usize) {
        self.state().solvers[solver].0 = Counters::default();
    }

    pub(super) fn counters(&self) -> Counters {
        let mut total = Counters::default();
        self.state().solvers.iter().for_each(|&(counters, _)| total += counters);
        total
    }
}
