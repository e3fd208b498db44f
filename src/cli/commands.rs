//! The commands that are one call of the library and one report.

use std::io;
use std::mem::ManuallyDrop;
use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::PossibleValue;
use clap::{Arg, Args, ValueHint};

use super::console::{Console, palette};
use super::exit::Exit;
use super::flags::{ModelArguments, ParamFlags, ThreadFlags, WantedFlags, duration, formats, input, whole};
use super::job::Launch;
use crate::api::{self, Answer, Cancel, Error, Options, Parameter, Parameters, Status};
use crate::report::{
    Format, write_check, write_comparison, write_explanation, write_graph, write_merged, write_verification,
    write_why,
};

pub(super) fn check(arguments: &ModelArguments, console: &Console) -> Result<Exit, Error> {
    // The process is about to end, which frees a large problem faster.
    let checked = ManuallyDrop::new(arguments.loader().check()?);
    console.tell(arguments.format, &checked.warnings);
    console.write(|out| write_check(out, arguments.format, &checked));
    Ok(Exit::Done)
}

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct ExplainArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Stop after this long, with the smallest conflict so far: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    params: ParamFlags,
}

pub(super) fn explain(arguments: &ExplainArguments, console: &Console) -> Result<Exit, Error> {
    let (loader, format, time_limit) =
        (arguments.model.loader(), arguments.model.format, arguments.time_limit);
    let options = Options { time_limit, ..arguments.params.options()? };
    Ok(Launch { loader, format, time_limit, cancel: &options.cancel, console }.run(|model, monitor| {
        let explanation = model.explain(&options)?;
        monitor.end();
        console.write(|out| write_explanation(out, format, model, &explanation, palette(&io::stdout())));
        Ok(explanation.status.into())
    }))
}

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.index(1).help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct WhyArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// A condition in the model's own names
    #[arg(index = 2)]
    condition: String,
    /// Stop after this long, with the best found on each side: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    tuning: ThreadFlags,
}

pub(super) fn why(arguments: &WhyArguments, console: &Console) -> Result<Exit, Error> {
    let &WhyArguments { ref model, ref condition, time_limit, ref tuning } = arguments;
    let (loader, format) = (model.loader().ask(condition), model.format);
    let options = Options { time_limit, ..tuning.options()? };
    Ok(Launch { loader, format, time_limit, cancel: &options.cancel, console }.run(|model, monitor| {
        let why = model.why(&options)?;
        monitor.end();
        console.write(|out| write_why(out, format, model, &why));
        Ok(match why.answer {
            Answer::NoSolution => Exit::NoSolution,
            Answer::Unknown => Exit::Stopped,
            _ => Exit::Done,
        })
    }))
}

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
    #[command(flatten)]
    params: ParamFlags,
}

pub(super) fn compare(arguments: &CompareArguments, console: &Console) -> Result<Exit, Error> {
    let &CompareArguments { ref model, ref wanted, time_limit, seed, ref params } = arguments;
    let (loader, format) = (model.loader(), model.format);
    let options =
        Options { solutions: wanted.solutions(), time_limit: Some(time_limit), seed, ..params.options()? };
    Ok(Launch { loader, format, time_limit: None, cancel: &options.cancel, console }.run(|model, monitor| {
        let trials = model.compare(&options)?;
        monitor.end();
        console.write(|out| write_comparison(out, format, model, &trials, options.time_limit));
        let has_answer = trials.iter().any(|trial| trial.summary.status() != Status::Unknown);
        Ok(if has_answer { Exit::Done } else { Exit::Stopped })
    }))
}

#[derive(Debug, Args)]
#[command(mut_arg("format", with_dot))]
pub(super) struct GraphArguments {
    #[command(flatten)]
    model: ModelArguments,
}

/// DOT is the text form of a graph.
fn with_dot(format: Arg) -> Arg {
    let others = ["json", "jsonl", "csv"].map(PossibleValue::new);
    let names = [PossibleValue::new("dot").alias("text")].into_iter().chain(others);
    format.value_parser(formats(names)).default_value("dot")
}

pub(super) fn graph(GraphArguments { model }: &GraphArguments, console: &Console) -> Exit {
    let (loader, format, cancel) = (model.loader(), model.format, &Cancel::default());
    Launch { loader, format, time_limit: None, cancel, console }.run(|model, monitor| {
        monitor.end();
        console.write(|out| write_graph(out, format, model, cancel));
        Ok(if cancel.is_cancelled() && !console.is_closed() { Exit::Stopped } else { Exit::Done })
    })
}

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.index(1).help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct VerifyArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// What `solve` wrote as JSON or as a workbook, an object keyed by variable, or - for standard input
    #[arg(value_name = "SOLUTION", value_hint = ValueHint::FilePath, index = 2)]
    solution: PathBuf,
}

pub(super) fn verify(arguments: &VerifyArguments, console: &Console) -> Result<Exit, Error> {
    let (loader, format, solution) =
        (arguments.model.loader(), arguments.model.format, input(&arguments.solution));
    loader.check_solution(&solution)?;
    let model = loader.load()?;
    let found = match model.verify(&solution) {
        Ok(found) => found,
        Err(error) => return Ok(console.fail(format, &[model.warnings(), error.diagnostics()].concat())),
    };
    console.tell(format, &[model.warnings(), &found.warnings].concat());
    console.write(|out| write_verification(out, format, &model, &found, palette(&io::stdout())));
    Ok(if found.is_valid() { Exit::Done } else { Exit::NoSolution })
}

#[derive(Debug, Args)]
pub(super) struct MergeArguments {
    /// What `solve --shard K/N --format json` printed for each K, or - for standard input
    #[arg(value_name = "RESULT.json", value_hint = ValueHint::FilePath, required = true)]
    files: Vec<PathBuf>,
    /// Give at most N solutions, even if the shards were asked for more; 0 means all
    #[arg(short = 'n', value_name = "N", value_parser = whole::<u64>, allow_negative_numbers = true)]
    limit: Option<u64>,
    /// Show the full statistics
    #[arg(short = 's', long)]
    stats: bool,
    /// The form of the results
    #[arg(long, default_value = "text", value_parser = formats(["text", "json", "jsonl"]))]
    format: Format,
}

pub(super) fn merge(arguments: &MergeArguments, console: &Console) -> Result<Exit, Error> {
    let &MergeArguments { ref files, limit, stats, format } = arguments;
    let results: Vec<_> = files.iter().map(|path| input(path)).collect();
    let merged = api::merge(&results, limit.and_then(NonZeroU64::new))?;
    console.tell(format, merged.summary.warnings());
    console.write(|out| write_merged(out, format, &merged, stats));
    Ok(merged.summary.status().into())
}

pub(super) fn params(console: &Console) -> Exit {
    for Parameter { name, value, range, reason } in Parameters::default().list() {
        console.write(|out| writeln!(out, "{name}={value} ({range})\n    {reason}"));
    }
    Exit::Done
}
