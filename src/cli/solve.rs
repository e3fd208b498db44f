//! `cspc solve`.

use std::ops::ControlFlow;
use std::time::Instant;

use super::console::Console;
use super::exit::Exit;
use super::job::Launch;
use super::result_file::ResultFile;
use super::solve_flags::SolveArguments;
use super::trace::Tracer;
use super::watch::Monitor;
use crate::api::text::counted;
use crate::api::{Diagnostic, Error, FileKind, Found, Model, Options, Role, Summary};
use crate::report::{Closing, SolveReport};

pub(super) fn run(arguments: &SolveArguments, console: &Console) -> Result<Exit, Error> {
    let (loader, format) = (arguments.loader(), arguments.model.format);
    let options = arguments.options()?;
    let search = |model: &Model, monitor: &Monitor| {
        let options = Options { solutions: arguments.solutions(Some(model)), ..options.clone() };
        let report = |format| arguments.report(format, options.solutions);
        let file = arguments
            .output
            .as_ref()
            .map(|it| ResultFile::new(it, it.format.map_or_else(SolveReport::workbook, report), model));
        Ok(Solving { arguments, model, report: report(format), file: file.transpose()?, monitor, console }
            .run(&options))
    };
    Ok(Launch { loader, format, time_limit: options.time_limit, cancel: &options.cancel, console }
        .run_or_report_stop(|| stop_reporter(arguments, console), search)
        .for_caller(arguments.protocol.is_solver_call))
}

/// Reports a run that is stopped before its search begins.
fn stop_reporter(
    arguments: &SolveArguments,
    console: &Console,
) -> impl FnOnce(&[Diagnostic]) -> Exit + Send + use<> {
    let (format, solutions) = (arguments.model.format, arguments.solutions(None));
    let (report, exit) =
        (arguments.report(format, solutions), Exit::Stopped.for_caller(arguments.protocol.is_solver_call));
    let (started, console) = (Instant::now(), console.clone());
    move |warnings| {
        let (summary, total) = (Summary::unstarted(solutions), started.elapsed());
        console.tell(format, warnings);
        console.write(|out| {
            report.close(out, &Closing { loading: total, total, ..Closing::new(&summary) }, warnings)
        });
        exit
    }
}

/// The search of one problem, and its report.
struct Solving<'a> {
    arguments: &'a SolveArguments,
    model: &'a Model,
    report: SolveReport,
    file: Option<ResultFile<'a>>,
    monitor: &'a Monitor,
    console: &'a Console,
}

impl Solving<'_> {
    fn run(mut self, options: &Options) -> Exit {
        let Self { arguments, model, monitor, console, .. } = self;
        let loading = monitor.started.elapsed();
        if self.file.is_some() {
            monitor.outlive_reader();
        }
        let (variables, factors) = (model.variables().len(), model.factor_count());
        self.log(|| format!("read {} and {}", counted(variables, "variable"), counted(factors, "factor")));
        let (result, page_note) = self.search(options);
        monitor.end();
        let total = monitor.started.elapsed();
        let is_stopped = result.as_ref().map_or(options.cancel.is_cancelled(), Summary::is_stopped);
        self.log(|| format!("{} the search", if is_stopped { "stopped" } else { "finished" }));
        // A reader of text has seen the model's warnings already.
        let late = [result.as_ref().map_or_else(Error::diagnostics, Summary::warnings), page_note.as_slice()]
            .concat();
        console.tell(arguments.model.format, &late);
        let notes = [model.warnings(), &late].concat();
        let Some(summary) = result.as_ref().ok().filter(|_| !late.iter().any(|it| it.is_error)) else {
            console.write(|out| self.report.fail(out, &notes));
            return Exit::Error;
        };
        let suggests_explain = model.kind() == FileKind::Csp && options.shard.is_none();
        let closing = Closing { summary, suggests_explain, loading, total };
        if let Some(Err(error)) = self.file.map(|file| file.close(&closing, &notes)) {
            console.tell(arguments.model.format, std::slice::from_ref(&error));
            console.write(|out| self.report.fail(out, &[notes, vec![*error]].concat()));
            return Exit::Error;
        }
        console.write(|out| self.report.close(out, &closing, &notes));
        // A job scheduler retries on any status but 0, and that should be for the shards that need it.
        match options.shard {
            Some(_) if summary.is_finished() => Exit::Done,
            Some(_) => Exit::Stopped,
            None => summary.status().into(),
        }
    }

    /// Also gives what there is to say about the page of a trace.
    fn search(&mut self, options: &Options) -> (Result<Summary, Error>, Option<Diagnostic>) {
        let Self { arguments, model, console, .. } = *self;
        if !arguments.tracing.are_given() {
            return (model.search(options, |found| self.show(found)), None);
        }
        let mut tracer =
            match Tracer::new(&arguments.tracing, arguments.model.format, model, &options.cancel, console) {
                Ok(tracer) => tracer,
                Err(error) => return (Err(error), None),
            };
        let result = model.trace(options, |step| tracer.hear(step), |found| self.show(found));
        let note = tracer.finish(model, result.as_ref().map_or_else(Error::summary, Some));
        (result, note)
    }

    fn log(&self, event: impl FnOnce() -> String) {
        if self.arguments.protocol.verbose {
            self.console.log(&format!("{:.3}s {}", self.monitor.started.elapsed().as_secs_f64(), event()));
        }
    }

    fn show(&mut self, found: &Found<'_>) -> ControlFlow<()> {
        self.monitor.record(found);
        self.file.iter_mut().for_each(|file| file.add(found));
        if found.role() == Role::Improved {
            self.log(|| format!("found {}", found.score()));
        }
        if self.report.shows(found.role()) {
            // Outputs may take long, and the console must stay free for the monitor meanwhile.
            found.outputs();
            self.console.write(|out| self.report.solution(out, found));
        }
        if self.console.is_closed() && self.file.is_none() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
