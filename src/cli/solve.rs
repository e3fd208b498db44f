//! `cspc solve`.

use std::ops::ControlFlow;
use std::time::Instant;

use super::arguments::SolveArguments;
use super::console::Console;
use super::job::{Job, Launch};
use super::trace::Tracer;
use super::watch::Watch;
use super::{Exit, fail_early, size};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::graph::Graph;
use crate::report::{Closing, Notes, Presented, Problem, Report, counted, describe_score};
use crate::solve::shard::{Label, Portion};
use crate::solve::{EngineChoice, Outcome, Request, Role, Verified, complete_shard, solve, solve_traced};

pub(super) fn run(arguments: &SolveArguments, console: &Console) -> Exit {
    let hint = match arguments.check().and_then(|()| arguments.hint()) {
        Ok(hint) => hint,
        Err(error) => return fail_early(error, arguments.model.format, console),
    };
    let launch = Launch::new(&arguments.model, arguments.time_limit(), console);
    Launch { free_search: arguments.protocol.free_search, hint: hint.as_ref(), ..launch }
        .run_or_report_stop(
            || stop_reporter(arguments, console),
            |job| Solving::new(arguments, job, console).search(),
        )
        .for_caller(arguments.protocol.is_solver_call)
}

/// Reports a run that is stopped before its search begins.
fn stop_reporter(
    arguments: &SolveArguments,
    console: &Console,
) -> impl FnOnce(Notes<'_>) -> Exit + Send + use<> {
    let (format, wanted, mut report) =
        (arguments.model.format, arguments.wanted(None), arguments.report(false));
    let exit = Exit::Stopped.for_caller(arguments.protocol.is_solver_call);
    let (started, console) = (Instant::now(), console.clone());
    move |notes| {
        let (outcome, total) = (&Outcome::unknown(), started.elapsed());
        let closing = Closing {
            outcome,
            wanted,
            stopped: true,
            is_explainable: false,
            shard: None,
            size: (0, 0),
            loading: total,
            total,
        };
        console.tell(format, notes);
        console.write(|out| report.close(out, &closing, notes));
        exit
    }
}

fn outputs_skipped() -> Diagnostic {
    Diagnostic::warning(Code("outputs-skipped"), "the run was stopped before the outputs were worked out")
        .help("the solution's variables are shown instead; allow more time, or make the outputs lighter")
}

/// The search of one problem, and its report.
struct Solving<'a> {
    arguments: &'a SolveArguments,
    problem: &'a dyn Problem,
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
        Job { problem, notes, watch }: Job<'a>,
        console: &'a Console,
    ) -> Self {
        let report = arguments.report(!arguments.wanted(Some(problem)).is_one());
        Self { arguments, problem, notes, late_notes: Vec::new(), report, watch, console }
    }

    fn search(mut self) -> Exit {
        let Self { arguments, problem, watch, .. } = self;
        let (portion, mut label) = self.shard().unzip();
        let loading = watch.started.elapsed();
        let (wanted, size) = (arguments.wanted(Some(problem)), size(problem));
        self.log(|| format!("read {} and {}", counted(size.0, "variable"), counted(size.1, "factor")));
        let (threads, seed, control) = (arguments.threads(), arguments.seed, watch.control.clone());
        let request = Request { engine: arguments.engine(), wanted, threads, seed, control };
        let graph = portion.as_ref().map_or(problem.graph(), |it| &it.graph);
        let result = self.solve(graph, &request);
        if let (Some(portion), Some(label), Ok(outcome)) = (&portion, &mut label, &result) {
            label.ties = portion.weigh_ties(&request, outcome);
        }
        watch.end();
        let outcome = result.map_err(|error| self.late_notes.push(error)).ok();
        let (stopped, total) = (watch.control.is_cancelled(), watch.started.elapsed());
        self.log(|| format!("{} the search", if stopped { "stopped" } else { "finished" }));
        let gave_up = !stopped
            && self.late_notes.is_empty()
            && outcome.as_ref().is_some_and(|it| !it.is_finished(wanted));
        if gave_up && !self.console.is_closed() && !matches!(request.engine, EngineChoice::Local(_)) {
            self.late_notes.extend(graph.unbounded.as_ref().map(|it| it.warning()));
        }
        let is_explainable = problem.model().is_some() && label.is_none();
        self.close(outcome.as_ref().map(|outcome| Closing {
            outcome,
            wanted,
            stopped,
            is_explainable,
            shard: label.as_ref(),
            size,
            loading,
            total,
        }))
    }

    fn shard(&self) -> Option<(Portion, Label)> {
        let shard = self.arguments.shard?;
        let (whole, wanted) = (self.problem.graph(), self.arguments.wanted(Some(self.problem)));
        let mut portion = shard.portion(whole);
        complete_shard(whole, &mut portion.graph, shard.index == 1, wanted);
        // A hint is read last, and changes no answer.
        let texts = self.notes.sources.texts();
        let inputs = texts.len() - usize::from(matches!(self.arguments.hint(), Ok(Some(_))));
        let label = Label::new(shard, &portion, texts.take(inputs), wanted);
        Some((portion, label))
    }

    fn solve(&mut self, graph: &Graph, request: &Request) -> Result<Outcome, Diagnostic> {
        let Self { arguments, problem, notes, watch, console, .. } = *self;
        if !arguments.tracing.are_given() {
            return solve(graph, request, &mut |role, solution| self.show(role, solution));
        }
        let mut tracer =
            Tracer::new(&arguments.tracing, &arguments.model, Job { problem, notes, watch }, console)?;
        let result = solve_traced(
            graph,
            request,
            Box::new(|depth, step| tracer.hear(depth, step)),
            &mut |role, solution| self.show(role, solution),
        );
        self.late_notes.extend(tracer.finish(result.as_ref().ok()));
        result
    }

    fn log(&self, event: impl FnOnce() -> String) {
        if self.arguments.protocol.verbose {
            self.console.log(&format!("{:.3}s {}", self.watch.started.elapsed().as_secs_f64(), event()));
        }
    }

    fn show(&mut self, role: Role, verified: &Verified<'_>) -> ControlFlow<()> {
        self.watch.record(role, &verified.score);
        if role == Role::Improved {
            self.log(|| format!("found {}", describe_score(&verified.score)));
        }
        if !self.report.shows(role) {
            return ControlFlow::Continue(());
        }
        let mut solution = Presented::new(self.problem, self.notes.sources, verified);
        // A solution on the way to the optimum is no answer, so its outputs cannot fail the run.
        if let Err(error) = solution.evaluate_outputs(&self.watch.control)
            && role != Role::Improved
        {
            self.late_notes.push(error);
            return ControlFlow::Break(());
        }
        if role != Role::Improved && solution.lacks_outputs() {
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
        // A job scheduler retries on any status but 0, and that should be for the shards that need it.
        match closing.shard {
            Some(_) if closing.outcome.is_finished(closing.wanted) => Exit::Done,
            Some(_) => Exit::Stopped,
            None => closing.outcome.status.into(),
        }
    }
}
