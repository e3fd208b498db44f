//! What every engine offers, and what it is told.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use num_bigint::BigUint;

use crate::diagnostic::{Code, Diagnostic};

/// Shared between a running job and whoever watches it: a request to stop, and a count of work done.
#[derive(Clone, Debug, Default)]
pub(crate) struct Control(Arc<Signals>);

#[derive(Debug, Default)]
struct Signals {
    /// `CANCELLED`, `TURN_OVER` and `REFUSED`.
    stop: AtomicU8,
    /// The amount of work at which the turn ends, or 0.
    turn_end: AtomicU64,
    operations: AtomicU64,
    /// An operation is one unit. An engine whose operations vary adds more, about a unit for 2 µs.
    work: AtomicU64,
}

const CANCELLED: u8 = 1;
const TURN_OVER: u8 = 2;
const REFUSED: u8 = 4;

impl Control {
    pub(crate) fn stop(&self) {
        self.0.stop.fetch_or(CANCELLED, Ordering::Relaxed);
    }

    /// Stops the run, because the search would need far more memory than the model does.
    pub(crate) fn refuse(&self) {
        self.0.stop.fetch_or(CANCELLED | REFUSED, Ordering::Relaxed);
    }

    /// The error of a run that was refused.
    pub(crate) fn refusal(&self) -> Option<Diagnostic> {
        (self.0.stop.load(Ordering::Relaxed) & REFUSED != 0).then(|| {
            Diagnostic::error(Code("model-too-large"), "the search needs too much memory for this model").help(
                "some constraint grows with the square of its size, as `count_distinct` and a negated global do; \
                 make it smaller, or try `--engine local`",
            )
        })
    }

    /// Whether `stop` was called. Engines ask `is_stopped`, which the end of a turn also makes true.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.stop.load(Ordering::Relaxed) & CANCELLED != 0
    }

    /// Starts a turn that stops the engine after so much more work, or one with no end.
    pub(crate) fn limit_turn(&self, work: Option<u64>) {
        let done = self.0.work.load(Ordering::Relaxed);
        self.0.turn_end.store(work.map_or(0, |more| done.saturating_add(more)), Ordering::Relaxed);
        self.0.stop.fetch_and(!TURN_OVER, Ordering::Relaxed);
    }

    /// One relaxed load, so any loop that can run long may ask on each round.
    pub(crate) fn is_stopped(&self) -> bool {
        self.0.stop.load(Ordering::Relaxed) != 0
    }

    /// Engines add in batches, and only where they are ready to stop.
    pub(crate) fn add_operations(&self, operations: u64) {
        self.add_work(operations, operations);
    }

    pub(crate) fn add_work(&self, operations: u64, work: u64) {
        self.0.operations.fetch_add(operations, Ordering::Relaxed);
        let total = self.0.work.fetch_add(work, Ordering::Relaxed).saturating_add(work);
        if (1..=total).contains(&self.0.turn_end.load(Ordering::Relaxed)) {
            self.0.stop.fetch_or(TURN_OVER, Ordering::Relaxed);
        }
    }

    pub(crate) fn operations(&self) -> u64 {
        self.0.operations.load(Ordering::Relaxed)
    }
}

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

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZeroUsize::get)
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

    fn enumerate(
        &mut self,
        optimum: Option<&[i64]>,
        report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Ending;

    /// After `Stopped` the count is a lower bound.
    fn count(&mut self, optimum: Option<&[i64]>) -> (BigUint, Ending);

    fn statistics(&self) -> Statistics;
}
