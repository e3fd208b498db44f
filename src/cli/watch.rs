//! What goes on beside a search: Ctrl-C, the progress line, and showing results that wait in the buffer.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::console::Console;
use super::exit::Exit;
use crate::api::text::counted;
use crate::api::{Cancel, Found, Role, Score, Value};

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
        /// With the method that found it.
        best: Option<(Score, Option<&'static str>)>,
    },
    Over,
}

#[derive(Clone)]
pub(super) struct Monitor {
    pub(super) started: Instant,
    cancel: Cancel,
    phase: Arc<Mutex<Phase>>,
    console: Console,
    needs_reader: Arc<AtomicBool>,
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
            needs_reader: Arc::new(true.into()),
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

    /// The search goes on if standard output is closed, as its result also goes to a file.
    pub(super) fn outlive_reader(&self) {
        self.needs_reader.store(false, Ordering::Relaxed);
    }

    pub(super) fn record(&self, found: &Found<'_>) {
        if let Phase::Searching { solutions, best } = &mut *self.phase() {
            match found.role() {
                Role::Improved => *best = Some((found.score().clone(), found.method())),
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
            if self.console.is_closed() && self.needs_reader.load(Ordering::Relaxed) {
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
                if let Some((best, method)) = best {
                    parts.push(format!(
                        "best {best}{}",
                        method.map_or_else(String::new, |it| format!(" by {it}"))
                    ));
                    parts.extend(self.cancel.bound(best).map(|bound| describe_bound(best, &bound)));
                }
                parts.extend((*solutions > 0).then(|| counted(solutions, "solution")));
                Some(format!("{seconds:.1}s searching: {}", parts.join(", ")))
            }
            Phase::Over => None,
        }
    }
}

fn describe_bound(best: &Score, bound: &Value) -> String {
    let number = |value: &Value| match *value {
        Value::Int(number) => Some(number as f64),
        Value::Real(number) => Some(number),
        _ => None,
    };
    match best.values().first().and_then(number).zip(number(bound).filter(|&it| it != 0.0)) {
        Some((best, limit)) => format!("bound {bound}, gap {:.1}%", 100.0 * ((best - limit) / limit).abs()),
        None => format!("bound {bound}"),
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
