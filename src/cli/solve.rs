//! `cspc solve`.

use std::mem::ManuallyDrop;
use std::ops::ControlFlow;
use std::time::Instant;

use super::arguments::SolveArguments;
use super::console::Console;
use super::watch::Watch;
use super::{Exit, fail, fail_early, size};
use crate::compile::{Compiled, Incomplete, MissingData};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::model::load;
use crate::report::{Closing, Notes, Presented, Report};
use crate::solve::{Outcome, Request, Role, Status, Timer, Verified, solve};

pub(super) fn run(arguments: &SolveArguments, console: &Console) -> Exit {
    try_run(arguments, console).unwrap_or_else(|error| fail_early(error, arguments.model.format, console))
}

fn try_run(arguments: &SolveArguments, console: &Console) -> Result<Exit, Diagnostic> {
    let format = arguments.model.format;
    arguments.check_engine()?;
    let (model, data) = arguments.model.inputs()?;
    let report_stop = stop_reporter(arguments, console);
    let last_words = report_stop.clone();
    let watch =
        Watch::start(console, move || last_words(Notes { diagnostics: &[], sources: &Sources::default() }));
    let _timer = arguments.time_limit.map(|limit| Timer::start(limit, &watch.control)).transpose()?;
    // The process is about to end, which frees a large model faster than dropping it would.
    let loaded = ManuallyDrop::new(load(&model, &data, MissingData::Error, &watch.control));
    let notes = Notes { diagnostics: &loaded.diagnostics, sources: &loaded.sources };
    watch.end_loading();
    Ok(match &loaded.compiled {
        Ok(model) => {
            console.tell(format, notes);
            Solving::new(arguments, model, notes, &watch, console).search()
        }
        Err(Incomplete::Stopped) => {
            watch.end();
            report_stop(notes);
            Exit::Stopped
        }
        Err(Incomplete::Faulty | Incomplete::NeedsData) => {
            watch.end();
            fail(notes, format, console)
        }
    })
}

/// Reports a run that is stopped before its search begins.
fn stop_reporter(arguments: &SolveArguments, console: &Console) -> impl Fn(Notes<'_>) + Clone + Send + use<> {
    let (format, statistics, wanted) = (arguments.model.format, arguments.stats, arguments.wanted(false));
    let (started, console) = (Instant::now(), console.clone());
    move |notes| {
        let (outcome, total) = (&Outcome::unknown(), started.elapsed());
        let closing = Closing { outcome, wanted, stopped: true, size: (0, 0), loading: total, total };
        console.tell(format, notes);
        console.write(|out| format.report(false, statistics).close(out, &closing, notes));
    }
}

fn outputs_skipped() -> Diagnostic {
    Diagnostic::warning(Code("outputs-skipped"), "the run was stopped before the outputs were worked out")
        .help("the solution's variables are shown instead; allow more time, or make the outputs lighter")
}

/// The search of one model, and its report.
struct Solving<'a> {
    arguments: &'a SolveArguments,
    model: &'a Compiled,
    /// The warnings from loading, which a reader of text has seen already.
    notes: Notes<'a>,
    /// The errors and warnings of the search.
    late_notes: Vec<Diagnostic>,
    report: Box<dyn Report>,
    watch: &'a Watch,
    console: &'a Console,
}

impl<'a> Solving<'a> {
    fn new(
        arguments: &'a SolveArguments,
        model: &'a Compiled,
        notes: Notes<'a>,
        watch: &'a Watch,
        console: &'a Console,
    ) -> Self {
        let numbered = !arguments.wanted(model.solve_all).is_one();
        let report = arguments.model.format.report(numbered, arguments.stats);
        Self { arguments, model, notes, late_notes: Vec::new(), report, watch, console }
    }

    fn search(mut self) -> Exit {
        let Self { arguments, model, watch, .. } = self;
        let loading = watch.started.elapsed();
        let wanted = arguments.wanted(model.solve_all);
        let (threads, seed, control) = (arguments.threads, arguments.seed, watch.control.clone());
        let request = Request { engine: arguments.engine(), wanted, threads, seed, control };
        let result = solve(&model.graph, &request, &mut |role, solution| self.show(role, solution));
        watch.end();
        let outcome = result.map_err(|error| self.late_notes.push(error)).ok();
        let (stopped, size, total) =
            (watch.control.is_cancelled(), size(&model.graph), watch.started.elapsed());
        self.close(outcome.as_ref().map(|outcome| Closing { outcome, wanted, stopped, size, loading, total }))
    }

    fn show(&mut self, role: Role, verified: &Verified<'_>) -> ControlFlow<()> {
        self.watch.record(role, &verified.score);
        if !self.report.shows(role) {
            return ControlFlow::Continue(());
        }
        let mut solution = Presented::new(self.model, self.notes.sources, verified);
        // A solution on the way to the optimum is no answer, so its outputs cannot fail the run.
        if let Err(error) = solution.evaluate_outputs(&self.watch.control)
            && role != Role::Improved
        {
            self.late_notes.push(error);
            return ControlFlow::Break(());
        }
        if role != Role::Improved && self.model.has_outputs() && solution.outputs.is_none() {
            self.late_notes.push(outputs_skipped());
        }
        self.console.write(|out| self.report.solution(out, role, &solution));
        if self.console.is_closed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn close(mut self, closing: Option<Closing<'_>>) -> Exit {
        let (late, sources) = (&self.late_notes, self.notes.sources);
        self.console.tell(self.arguments.model.format, Notes { diagnostics: late, sources });
        let notes = Notes { diagnostics: &[self.notes.diagnostics, late].concat(), sources };
        let Some(closing) = closing.filter(|_| !late.iter().any(Diagnostic::is_error)) else {
            self.console.write(|out| self.report.fail(out, notes));
            return Exit::Error;
        };
        self.console.write(|out| self.report.close(out, &closing, notes));
        match closing.outcome.status {
            Status::Satisfiable | Status::Optimal => Exit::Done,
            Status::Unsatisfiable => Exit::NoSolution,
            Status::Unknown => Exit::Stopped,
        }
    }
}
