//! What the commands that work on a problem share: loading it, under a time limit and open to Ctrl-C.

use std::time::Duration;

use super::arguments::{Format, ModelArguments};
use super::console::Console;
use super::load::{Loading, load};
use super::watch::Watch;
use super::{Exit, fail, fail_early};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::base::input::Input;
use crate::lang::compile::{Incomplete, MissingData};
use crate::report::{Notes, Problem};
use crate::solve::Timer;

/// A loaded problem. Whoever works on it ends the watch before writing the last of the results.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub(super) problem: &'a dyn Problem,
    /// The warnings from loading, which a reader of text has seen already.
    pub(super) notes: Notes<'a>,
    pub(super) watch: &'a Watch,
}

pub(super) struct Launch<'a> {
    pub(super) model: &'a ModelArguments,
    pub(super) time_limit: Option<Duration>,
    pub(super) free_search: bool,
    pub(super) hint: Option<&'a Input>,
    pub(super) console: &'a Console,
}

impl<'a> Launch<'a> {
    pub(super) fn new(model: &'a ModelArguments, time_limit: Option<Duration>, console: &'a Console) -> Self {
        Self { model, time_limit, free_search: false, hint: None, console }
    }

    /// A stop that comes while loading is reported as an error, with the status of a stopped run.
    pub(super) fn run(self, work: impl FnOnce(Job<'_>) -> Exit) -> Exit {
        let (format, console) = (self.model.format, self.console);
        self.run_or_report_stop(|| plain_stop_reporter(format, console.clone()), work)
    }

    /// `stop_reporter` makes what reports a stop that comes while loading.
    pub(super) fn run_or_report_stop<R: FnOnce(Notes<'_>) -> Exit + Send + 'static>(
        self,
        stop_reporter: impl Fn() -> R,
        work: impl FnOnce(Job<'_>) -> Exit,
    ) -> Exit {
        let Self { model, time_limit, free_search, hint, console } = self;
        let launch = || {
            let (file, data) = model.inputs()?;
            let (report_stop, last_words) = (stop_reporter(), stop_reporter());
            let watch = Watch::start(console, move || {
                last_words(Notes { diagnostics: &[], sources: &Sources::default() })
            });
            let _timer = time_limit.map(|limit| Timer::start(limit, &watch.control)).transpose()?;
            let loaded = load(
                &file,
                &data,
                Loading {
                    missing: MissingData::Error,
                    free_search,
                    hint,
                    evidence: model.evidence().as_ref(),
                },
                &watch.control,
            );
            let notes = loaded.notes();
            watch.end_loading();
            let exit = match &loaded.problem {
                Ok(problem) => {
                    console.tell(model.format, notes);
                    work(Job { problem: problem.as_ref(), notes, watch: &watch })
                }
                Err(incomplete) => {
                    watch.end();
                    if *incomplete == Incomplete::Stopped {
                        report_stop(notes)
                    } else {
                        fail(notes, model.format, console)
                    }
                }
            };
            Ok(exit)
        };
        launch().unwrap_or_else(|error| fail_early(error, model.format, console))
    }
}

fn plain_stop_reporter(format: Format, console: Console) -> impl FnOnce(Notes<'_>) -> Exit + Send {
    move |_| {
        let error = Diagnostic::error(Code("stopped"), "the run was stopped while the model was being read")
            .help("allow more time, or make the model smaller");
        fail_early(error, format, &console);
        Exit::Stopped
    }
}
