//! `cspc explain`.

use std::io;
use std::time::Duration;

use clap::Args;

use super::arguments::{Format, ModelArguments, duration};
use super::console::{Console, palette};
use super::job::{Job, Launch};
use super::{Exit, fail_early};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::report::{ExplanationReport, JsonLayout};
use crate::solve::explain::{Explanation, explain};

/// With no time limit, what the search for the fewest constraints to drop may spend. It is far harder than
/// finding a conflict, and should not keep the user from one.
const CONFLICTS_FOR_A_REPAIR: u64 = 50_000;

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct ExplainArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Stop after this long, with the smallest conflict so far: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
}

pub(super) fn run(arguments: &ExplainArguments, console: &Console) -> Exit {
    Launch::new(&arguments.model, arguments.time_limit, console).run(|job| {
        let result = explain_job(arguments, job, console);
        job.watch.end();
        result.unwrap_or_else(|error| fail_early(error, arguments.model.format, console))
    })
}

fn explain_job(arguments: &ExplainArguments, job: Job<'_>, console: &Console) -> Result<Exit, Diagnostic> {
    let model = job.problem.model().ok_or_else(|| {
        Diagnostic::error(Code("invalid-argument"), "`explain` cites statements, which only a .csp model has")
            .help("`cspc solve` tells whether this file has a solution")
    })?;
    let effort = if arguments.time_limit.is_some() { u64::MAX } else { CONFLICTS_FOR_A_REPAIR };
    let explanation = explain(&model.graph, |rule| model.statement(rule), effort, &job.watch.control)?;
    job.watch.end();
    let report = ExplanationReport { explanation: &explanation, model, notes: job.notes };
    console.write(|out| match arguments.model.format {
        Format::Text => report.write_text(out, palette(&io::stdout())),
        Format::Json => report.write_json(out, JsonLayout::Document),
        Format::Jsonl => report.write_json(out, JsonLayout::Lines),
        Format::Csv => report.write_csv(out),
    });
    Ok(match explanation {
        Explanation::Satisfiable => Exit::Done,
        Explanation::Unknown => Exit::Stopped,
        Explanation::Unsatisfiable(..) => Exit::NoSolution,
    })
}
