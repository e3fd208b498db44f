//! What a running job shares with whoever watches it.

use std::sync::atomic::{AtomicU8, AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::diagnostic::{Code, Diag};
use super::{Ledger, Params, clock};

/// Shared between a running job and whoever watches it: its parameters, a request to stop, and what it has done.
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
    /// The amount of work at which the job is stopped, or 0.
    last_work: u64,
    /// What `stop` stops too.
    parts: Mutex<Vec<Weak<Signals>>>,
    /// By `clock::now`.
    deadline: Mutex<Option<Duration>>,
    parent: Weak<Signals>,
    /// How many cores are borrowed. The whole job shares it.
    borrowed: Arc<AtomicUsize>,
    params: Params,
    ledger: Arc<Ledger>,
}

const CANCELLED: u8 = 1;
const TURN_OVER: u8 = 2;
const REFUSED: u8 = 4;

impl Control {
    pub(crate) fn new(params: Params) -> Self {
        Self(Arc::new(Signals { params, ..Signals::default() }))
    }

    /// For a part of the job that is stopped on its own, such as another thread's.
    pub(crate) fn child(&self) -> Self {
        self.child_ending_at(0)
    }

    /// For a step of the job that ends after so much work, or when the job is stopped.
    pub(crate) fn part(&self, work: u64) -> Self {
        let (part, mut parts) =
            (self.child_ending_at(work), self.0.parts.lock().unwrap_or_else(PoisonError::into_inner));
        parts.retain(|it| it.strong_count() > 0);
        parts.push(Arc::downgrade(&part.0));
        if self.is_cancelled() {
            part.stop();
        }
        part
    }

    fn child_ending_at(&self, last_work: u64) -> Self {
        Self(Arc::new(Signals {
            last_work,
            params: self.0.params.clone(),
            ledger: Arc::clone(&self.0.ledger),
            borrowed: Arc::clone(&self.0.borrowed),
            deadline: Mutex::new(*self.deadline()),
            parent: Arc::downgrade(&self.0),
            ..Signals::default()
        }))
    }

    pub(crate) fn params(&self) -> &Params {
        &self.0.params
    }

    pub(crate) fn ledger(&self) -> &Ledger {
        &self.0.ledger
    }

    pub(crate) fn work(&self) -> u64 {
        self.0.work.load(Ordering::Relaxed)
    }

    /// Tells of a time at which someone will call `stop`. The earliest counts.
    pub(crate) fn expect_stop_at(&self, time: Duration) {
        let deadline = &mut *self.deadline();
        *deadline = Some(deadline.map_or(time, |earlier| earlier.min(time)));
    }

    /// The seconds until the time limit, if one lies ahead. Only a search that must plan its end asks.
    pub(crate) fn seconds_left(&self) -> Option<f64> {
        Some((*self.deadline())?.checked_sub(clock::now())?.as_secs_f64())
    }

    fn deadline(&self) -> MutexGuard<'_, Option<Duration>> {
        self.0.deadline.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// While `work` runs, one more of the job's other threads should wait.
    pub(crate) fn with_borrowed_core(&self, work: impl FnOnce()) {
        self.0.borrowed.fetch_add(1, Ordering::Relaxed);
        work();
        self.0.borrowed.fetch_sub(1, Ordering::Relaxed);
    }

    pub(crate) fn borrowed_cores(&self) -> usize {
        self.0.borrowed.load(Ordering::Relaxed)
    }

    pub(crate) fn stop(&self) {
        self.0.stop.fetch_or(CANCELLED, Ordering::Relaxed);
        let parts = self.0.parts.lock().unwrap_or_else(PoisonError::into_inner);
        parts.iter().filter_map(Weak::upgrade).for_each(|part| Self(part).stop());
    }

    /// Stops the run, because the search would need far more memory than the model does.
    pub(crate) fn refuse(&self) {
        self.0.stop.fetch_or(CANCELLED | REFUSED, Ordering::Relaxed);
    }

    /// The error of a run that was refused.
    pub(crate) fn refusal(&self) -> Option<Diag> {
        (self.0.stop.load(Ordering::Relaxed) & REFUSED != 0).then(|| {
            Diag::error(Code("model-too-large"), "the search needs too much memory for this model").help(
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
        if (1..=total).contains(&self.0.last_work) {
            self.stop();
        }
        if clock::is_polled() {
            self.stop_if_late(clock::now());
        }
    }

    /// Stands in for the timers of this step and of all that it is a part of.
    fn stop_if_late(&self, now: Duration) {
        if self.deadline().is_some_and(|time| time <= now) {
            self.stop();
        }
        self.0.parent.upgrade().into_iter().for_each(|parent| Self(parent).stop_if_late(now));
    }

    pub(crate) fn operations(&self) -> u64 {
        self.0.operations.load(Ordering::Relaxed)
    }
}

pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, std::num::NonZeroUsize::get)
}
