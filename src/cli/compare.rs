//! `cspc compare`.

use std::time::Duration;

use clap::Args;

use super::console::Console;
use super::exit::Exit;
use super::flags::{ModelArguments, ParamFlags, WantedFlags, duration};
use super::job::Launch;
use crate::api::{Options, Status};
use crate::report::write_comparison;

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

pub(super) fn run(arguments: &CompareArguments, console: &Console) -> Exit {
    let &CompareArguments { ref model, ref wanted, time_limit, seed, ref params } = arguments;
    let (loader, format) = (model.loader(), model.format);
    let options = match params.options() {
        Ok(options) => {
            Options { solutions: wanted.solutions(), time_limit: Some(time_limit), seed, ..options }
        }
        Err(error) => return console.fail(format, error.diagnostics()),
    };
    Launch { loader, format, time_limit: None, cancel: &options.cancel, console }.run(|model, monitor| {
        let trials = model.compare(&options)?;
        monitor.end();
        console.write(|out| write_comparison(out, format, model, &trials, options.time_limit));
        let has_answer = trials.iter().any(|trial| trial.summary.status() != Status::Unknown);
        Ok(if has_answer { Exit::Done } else { Exit::Stopped })
    })
}
