//! `cspc compare`.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use clap::Args;

use super::arguments::{Format, ModelArguments, WantedFlags, duration};
use super::console::Console;
use super::job::{Job, Launch};
use super::{Exit, fail};
use crate::base::Control;
use crate::base::diagnostic::Diagnostic;
use crate::engines::backtrack::Strategies;
use crate::report::{Comparison, JsonLayout, Notes, Trial, TrialEnd};
use crate::solve::{EngineChoice, Request, Status, Timer, Wanted, solve};

/// How often a running strategy hears of Ctrl-C, and the progress line of its work.
const RELAY_TICK: Duration = Duration::from_millis(20);

const fn textbook(mcv: bool, forward_check: bool, ac3: bool) -> EngineChoice {
    EngineChoice::Backtrack(Strategies { mcv, lcv: false, forward_check, ac3 })
}

/// Savings are measured against the first.
const STRATEGIES: [(&str, EngineChoice); 6] = [
    ("plain", textbook(false, false, false)),
    ("mcv", textbook(true, false, false)),
    ("forward-check", textbook(false, true, false)),
    ("ac3", textbook(false, false, true)),
    ("mcv+ac3", textbook(true, false, true)),
    ("learn", EngineChoice::Learn),
];

#[derive(Debug, Args)]
pub(super) struct CompareArguments {
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    wanted: WantedFlags,
    /// Stop each strategy after this long: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true, default_value = "10s")]
    time_limit: Duration,
    /// The seed of the learning engine's random choices
    #[arg(short = 'r', long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,
}

pub(super) fn run(arguments: &CompareArguments, console: &Console) -> Exit {
    let format = arguments.model.format;
    Launch::new(&arguments.model, None, console).run(|job| {
        let trials = try_each(arguments, job);
        job.watch.end();
        let trials = match trials {
            Ok(trials) => trials,
            Err(error) => return fail(Notes { diagnostics: &[error], ..job.notes }, format, console),
        };
        let comparison = Comparison {
            trials: &trials,
            optimizes: job.problem.graph().optimizes(),
            time_limit: arguments.time_limit,
            notes: job.notes,
        };
        console.write(|out| match format {
            Format::Text => comparison.write_text(out),
            Format::Json => comparison.write_json(out, JsonLayout::Document),
            Format::Jsonl => comparison.write_json(out, JsonLayout::Lines),
            Format::Csv => comparison.write_csv(out),
        });
        let has_answer = trials.iter().any(|trial| trial.outcome.status != Status::Unknown);
        if has_answer { Exit::Done } else { Exit::Stopped }
    })
}

/// One after another and on one thread, so that their times compare.
fn try_each(arguments: &CompareArguments, job: Job<'_>) -> Result<Vec<Trial>, Diagnostic> {
    let solve_all = job.problem.model().is_some_and(|model| model.solve_all);
    let wanted = arguments.wanted.asked().unwrap_or(Wanted::by_model(solve_all));
    let mut trials = Vec::new();
    for (name, engine) in STRATEGIES {
        let (threads, control) = (Some(NonZeroUsize::MIN), Control::default());
        let request = Request { engine, wanted, threads, seed: arguments.seed, control };
        trials.push(try_one(name, &request, arguments.time_limit, job)?);
        if job.watch.control.is_cancelled() {
            break;
        }
    }
    Ok(trials)
}

fn try_one(
    name: &'static str,
    request: &Request,
    limit: Duration,
    job: Job<'_>,
) -> Result<Trial, Diagnostic> {
    let (graph, whole) = (job.problem.graph(), &job.watch.control);
    let _timer = Timer::start(limit, &request.control)?;
    let (outcome, time) = relaying(whole, &request.control, || {
        let started = Instant::now();
        (solve(graph, request, &mut |_, _| ControlFlow::Continue(())), started.elapsed())
    });
    let outcome = outcome?;
    let is_proved = outcome.status == if graph.optimizes() { Status::Optimal } else { Status::Satisfiable };
    let has_enough = request.wanted.limit.is_some_and(|limit| outcome.count == limit.get().into());
    let end = if outcome.complete || (is_proved && has_enough) {
        TrialEnd::Finished
    } else if whole.is_cancelled() {
        TrialEnd::Interrupted
    } else if request.control.is_cancelled() {
        TrialEnd::TimeLimit
    } else {
        TrialEnd::GaveUp
    };
    Ok(Trial { name, outcome, time, end })
}

/// While `work` runs, a stop of `whole` stops `part`, and the operations of `part` count for `whole`.
fn relaying<T>(whole: &Control, part: &Control, work: impl FnOnce() -> T) -> T {
    let (hang_up, line) = mpsc::channel::<()>();
    let relay = move || {
        let mut relayed = 0;
        while line.recv_timeout(RELAY_TICK) == Err(RecvTimeoutError::Timeout) {
            let operations = part.operations();
            whole.add_operations(operations - std::mem::replace(&mut relayed, operations));
            if whole.is_cancelled() {
                part.stop();
            }
        }
    };
    thread::scope(|scope| {
        // If the system has no thread to spare, Ctrl-C takes effect when this strategy ends.
        let _ = thread::Builder::new().spawn_scoped(scope, relay);
        let _hang_up = hang_up;
        work()
    })
}
