//! Cancellation from another thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::Duration;

use super::{Error, Score, Value};
use crate::base::{Control, Params};
use crate::solve::Timer;

/// Stops the loads and searches that it was given to, from any thread. Its clones share its state.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<Jobs>>);

#[derive(Debug, Default)]
struct Jobs {
    cancelled: bool,
    /// Of the last `cancel_after`.
    deadline: Option<Duration>,
    running: Vec<Weak<Control>>,
}

impl Cancel {
    /// Stops those that are running, and all later ones as soon as they start.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.cancelled = true;
        state.running.iter().filter_map(Weak::upgrade).for_each(|control| control.stop());
    }

    /// Cancels once `limit` has passed, so that one time limit can cover both loading and searching.
    ///
    /// # Errors
    /// The system has no thread to keep the time, as in WebAssembly before [`set_clock`](super::set_clock).
    pub fn cancel_after(&self, limit: Duration) -> Result<Timer, Error> {
        let cancel = self.clone();
        let timer = Timer::calling(limit, move || cancel.cancel()).map_err(Error::unplaced)?;
        self.state().deadline = timer.deadline;
        Ok(timer)
    }

    /// Whether it has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.state().cancelled
    }

    /// The operations so far of the searches that are running, for a progress line.
    pub fn operations(&self) -> u64 {
        self.state().running.iter().filter_map(Weak::upgrade).map(|control| control.operations()).sum()
    }

    /// The bound that a running search has proved, in the unit of this score's first objective.
    pub fn bound(&self, score: &Score) -> Option<Value> {
        let bound = self.state().running.iter().filter_map(Weak::upgrade).find_map(|it| it.ledger().bound());
        Value::of_objective(bound?, score.units.first().copied())
    }

    /// Each job gets a control of its own, so that one job's time limit stops no other.
    pub(super) fn control(&self, params: Params) -> Arc<Control> {
        let control = Arc::new(Control::new(params));
        let mut state = self.state();
        if state.cancelled {
            control.stop();
        }
        state.deadline.into_iter().for_each(|time| control.expect_stop_at(time));
        state.running.retain(|job| job.strong_count() > 0);
        state.running.push(Arc::downgrade(&control));
        control
    }

    fn state(&self) -> MutexGuard<'_, Jobs> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
