//! Cancellation from another thread.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use crate::base::Control;

/// Stops the loads and searches that it was given to, from any thread. Its clones share its state.
#[derive(Clone, Debug, Default)]
pub struct Cancel(Arc<Mutex<State>>);

#[derive(Debug, Default)]
struct State {
    cancelled: bool,
    running: Vec<Weak<Control>>,
}

impl Cancel {
    /// Stops those that are running, and all later ones as soon as they start.
    pub fn cancel(&self) {
        let mut state = self.state();
        state.cancelled = true;
        state.running.iter().filter_map(Weak::upgrade).for_each(|control| control.stop());
    }

    /// Each job gets a control of its own, so that one job's time limit stops no other.
    pub(super) fn control(&self) -> Arc<Control> {
        let control = Arc::new(Control::default());
        let mut state = self.state();
        if state.cancelled {
            control.stop();
        }
        state.running.retain(|job| job.strong_count() > 0);
        state.running.push(Arc::downgrade(&control));
        control
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
