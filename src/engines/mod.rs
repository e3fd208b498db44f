//! The searches, none of which uses another, and what each offers.

pub(crate) mod anneal;
pub(crate) mod backtrack;
pub(crate) mod bitset;
pub(crate) mod exact_cover;
pub(crate) mod lcg;
mod lists;
pub(crate) mod local;
mod queue;
pub(crate) mod route_bounds;
pub(crate) mod routing;
mod runs;
pub(crate) mod schedule;
mod shortfall;
pub(crate) mod wcsp;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use crate::base::Control;
use queue::UniqueQueue;

#[derive(Clone, Debug)]
pub(crate) struct Settings {
    /// At least 1, or `EVERY_CORE`.
    pub(crate) threads: usize,

    pub(crate) seed: u64,
    pub(crate) control: Control,
}

impl Settings {
    /// Counting the cores reads several files, which a short run should not wait for.
    pub(crate) const EVERY_CORE: usize = 0;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// The whole space was searched.
    Exhausted,
    /// The control or the callback ended the search early.
    Stopped,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Progress<'a> {
    /// A solution better than all before it: a value for each variable.
    Improved(&'a [i64]),
    /// No solution's first objective is better than this.
    Bound(i64),
}

/// Totals over every search that an engine has run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Statistics {
    pub(crate) operations: u64,
    pub(crate) first_solution_operations: Option<u64>,
    /// Further counters for `--stats`, under snake_case names.
    pub(crate) details: Vec<(&'static str, u64)>,
}

/// Is told of each solution, and may end the search.
pub(crate) type OnSolution<'a> = &'a mut dyn FnMut(&[i64]) -> ControlFlow<()>;

/// A complete search of one graph. Callbacks run on the caller's thread.
///
/// A graph with objectives or weights is optimised first. Its `optimum`, the last improved solution, then
/// restricts `enumerate` and `count` to the solutions that tie with it. With `Graph::over`, both give one
/// solution for each assignment of those variables.
pub(crate) trait Engine {
    /// After `Exhausted` the last improved solution is optimal, or there is none.
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending;

    /// Between two turns of `optimize`, tells of a solution found elsewhere. It counts as the last improved
    /// one, so only better ones are reported.
    fn offer(&mut self, _solution: &[i64]) {}

    /// Between two turns, tells of a bound on the first objective that was proved elsewhere.
    fn offer_bound(&mut self, _bound: i64) {}

    /// By how much its share of the work should be multiplied, given how it has fared so far.
    fn merit(&self) -> f64 {
        1.0
    }

    fn enumerate(&mut self, optimum: Option<&[i64]>, report: OnSolution<'_>) -> Ending;

    /// After `Stopped` the count is a lower bound.
    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        self.count_one_by_one(optimum)
    }

    fn count_one_by_one(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending) {
        let mut count = 0_u64;
        let ending = self.enumerate(optimum, &mut |_| {
            count += 1;
            ControlFlow::Continue(())
        });
        (count.into(), ending)
    }

    /// Stops at the first solution.
    fn first(&mut self, optimum: Option<&[i64]>) -> (Option<Vec<i64>>, Ending) {
        let mut first = None;
        let ending = self.enumerate(optimum, &mut |solution| {
            first = Some(solution.to_vec());
            ControlFlow::Break(())
        });
        (first, ending)
    }

    fn statistics(&self) -> Statistics;
}
