//! What the commands that work on a problem share: loading it, under a time limit and open to Ctrl-C.

use std::mem::ManuallyDrop;
use std::time::Duration;

use super::console::Console;
use super::exit::Exit;
use super::watch::Monitor;
use crate::api::{Cancel, Code, Diagnostic, Error, Loader, Model};
use crate::report::Format;

pub(super) struct Launch<'a> {
    pub(super) loader: Loader,
    pub(super) format: Format,
    /// For the loading and the work together.
    pub(super) time_limit: Option<Duration>,
    pub(super) cancel: &'a Cancel,
    pub(super) console: &'a Console,
}

impl Launch<'_> {
    /// A stop that comes while loading is reported as an error, with the status of a stopped run.
    pub(super) fn run(self, work: impl FnOnce(&Model, &Monitor) -> Result<Exit, Error>) -> Exit {
        let (format, console) = (self.format, self.console);
        self.run_or_report_stop(|| plain_stop_reporter(format, console.clone()), work)
    }

    /// `stop_reporter` makes what reports a stop that comes while loading, given the warnings so far. `work` ends
    /// the monitor before it writes the last of the results.
    pub(super) fn run_or_report_stop<R: FnOnce(&[Diagnostic]) -> Exit + Send + 'static>(
        self,
        stop_reporter: impl Fn() -> R,
        work: impl FnOnce(&Model, &Monitor) -> Result<Exit, Error>,
    ) -> Exit {
        let Self { loader, format, time_limit, cancel, console } = self;
        let (report_stop, last_words) = (stop_reporter(), stop_reporter());
        let monitor = Monitor::start(console, cancel, move || last_words(&[]));
        let launch = || {
            let _timer = time_limit.map(|limit| cancel.cancel_after(limit)).transpose()?;
            // The process is about to end, which frees a large problem faster.
            let model = ManuallyDrop::new(loader.cancel_by(cancel).load()?);
            monitor.end_loading();
            console.tell(format, model.warnings());
            work(&model, &monitor)
        };
        launch().unwrap_or_else(|error| {
            monitor.end();
            if error.is_cancelled() {
                report_stop(
                    &error.diagnostics().iter().filter(|it| !it.is_error).cloned().collect::<Vec<_>>(),
                )
            } else {
                console.fail(format, error.diagnostics())
            }
        })
    }
}

fn plain_stop_reporter(format: Format, console: Console) -> impl FnOnce(&[Diagnostic]) -> Exit + Send {
    move |_| {
        let error = Diagnostic::error(Code("stopped"), "the run was stopped while the model was being read");
        console.fail(format, &[error.with_help("allow more time, or make the model smaller")]);
        Exit::Stopped
    }
}
