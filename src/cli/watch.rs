//! What goes on beside a search: Ctrl-C, the progress line, and showing results that wait in the buffer.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::console::Console;
use super::exit::Exit;
use crate::api::text::counted;
use crate::api::{Cancel, Role, Score};

const TICK: Duration = Duration::from_millis(50);
/// A run that ends sooner shows no progress line.
const QUIET_START: Duration = Duration::from_millis(500);
/// How long after a stop the loading may take to notice it. Reading and parsing never look.
const LOADING_GRACE: Duration = Duration::from_millis(200);

type LastWords = Box<dyn FnOnce() -> Exit + Send>;

enum Phase {
    /// With what to report, and the status to exit with, if the process has to end in the middle of it.
    Loading(LastWords),
    Searching {
        solutions: u64,
        best: Option<Score>,
    },
    Over,
}

#[derive(Clone)]
pub(super) struct Monitor {
    pub(super) started: Instant,
    cancel: Cancel,
    phase: Arc<Mutex<Phase>>,
    console: Console,
}

impl Monitor {
    pub(super) fn start(
        console: &Console,
        cancel: &Cancel,
        last_words: impl FnOnce() -> Exit + Send + 'static,
    ) -> Self {
        let watch = Self {
            started: Instant::now(),
            cancel: cancel.clone(),
            phase: Arc::new(Mutex::new(Phase::Loading(Box::new(last_words)))),
            console: console.clone(),
        };
        // If the system has no thread to spare, the results are still right: they come later, and
        // Ctrl-C ends the process at once.
        let _ = ctrlc::set_handler(interrupt_handler(watch.cancel.clone()));
        let watcher = watch.clone();
        let _ = thread::Builder::new().spawn(move || watcher.keep_watch());
        watch
    }

    fn phase(&self) -> MutexGuard<'_, Phase> {
        self.phase.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn end_loading(&self) {
        *self.phase() = Phase::Searching { solutions: 0, best: None };
    }

    pub(super) fn record(&self, role: Role, score: &Score) {
        if let Phase::Searching { solutions, best } = &mut *self.phase() {
            match role {
                Role::Improved => *best = Some(score.clone()),
                Role::Answer | Role::Unproved => *solutions += 1,
            }
        }
    }

    pub(super) fn end(&self) {
        *self.phase() = Phase::Over;
        self.console.clear_progress();
    }

    fn keep_watch(&self) {
        let mut stopped_at = None;
        loop {
            thread::sleep(TICK);
            self.console.flush();
            if self.console.is_closed() {
                self.cancel.cancel();
            }
            if self.cancel.is_cancelled() {
                self.enforce_stop(stopped_at.get_or_insert_with(Instant::now).elapsed());
            }
            // The lock is held while drawing, so that no progress line can follow `end`.
            let phase = self.phase();
            let Some(progress) = self.describe(&phase) else { return };
            if self.started.elapsed() >= QUIET_START {
                self.console.show_progress(progress);
            }
        }
    }

    fn enforce_stop(&self, waited: Duration) {
        let mut phase = self.phase();
        if waited >= LOADING_GRACE
            && matches!(*phase, Phase::Loading(_))
            && let Phase::Loading(last_words) = std::mem::replace(&mut *phase, Phase::Over)
        {
            process::exit(self.console.finish(last_words()) as i32);
        }
    }

    fn describe(&self, phase: &Phase) -> Option<String> {
        let seconds = self.started.elapsed().as_secs_f64();
        match phase {
            Phase::Loading(_) => Some(format!("{seconds:.1}s loading")),
            Phase::Searching { solutions, best } => {
                let mut parts = vec![counted(self.cancel.operations(), "operation")];
                parts.extend(best.as_ref().map(|best| format!("best {best}")));
                parts.extend((*solutions > 0).then(|| counted(solutions, "solution")));
                Some(format!("{seconds:.1}s searching: {}", parts.join(", ")))
            }
            Phase::Over => None,
        }
    }
}

/// The first interrupt asks the run to stop, and the second ends the process.
fn interrupt_handler(cancel: Cancel) -> impl FnMut() + Send {
    let mut first: Option<Instant> = None;
    move || match first {
        // Tools such as `timeout` signal both the process and its group, which is one request.
        Some(first) if first.elapsed() >= TICK => process::exit(Exit::Stopped as i32),
        Some(_) => {}
        None => {
            first = Some(Instant::now());
            cancel.cancel();
        }
    }
}
