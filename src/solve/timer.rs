//! The time limit.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use crate::base::clock;
use crate::base::diagnostic::{Code, Diag};

/// Stops a job when its time is up, unless this is dropped first.
#[derive(Debug)]
#[must_use]
pub struct Timer {
    _hang_up: Sender<()>,
    /// `None` if it lies beyond the clock's range.
    pub(crate) deadline: Option<Duration>,
}

impl Timer {
    pub(crate) fn calling(limit: Duration, stop: impl Fn() + Send + 'static) -> Result<Self, Diag> {
        if limit.is_zero() {
            stop();
        }
        let (hang_up, line) = mpsc::channel();
        let timer = Self { _hang_up: hang_up, deadline: clock::now().checked_add(limit) };
        if clock::is_polled() {
            return Ok(timer);
        }
        let wait = move || {
            if line.recv_timeout(limit) == Err(RecvTimeoutError::Timeout) {
                stop();
            }
        };
        match thread::Builder::new().spawn(wait) {
            Ok(_) => Ok(timer),
            Err(cause) => Err(Diag::error(Code("no-timer"), format!("cannot keep the time limit: {cause}"))
                .help("the time limit needs one more thread than the system allows")),
        }
    }
}
