//! `cspc explain`.

use std::io;
use std::time::Duration;

use clap::Args;

use super::console::{Console, palette};
use super::exit::Exit;
use super::flags::{ModelArguments, ParamFlags, duration};
use super::job::Launch;
use crate::api::Options;
use crate::report::write_explanation;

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

pub(super) fn run(arguments: &ExplainArguments, console: &Console) -> Exit {
    let (loader, format, time_limit) =
        (arguments.model.loader(), arguments.model.format, arguments.time_limit);
    let options = match arguments.params.options() {
        Ok(options) => Options { time_limit, ..options },
        Err(error) => return console.fail(format, error.diagnostics()),
    };
    Launch { loader, format, time_limit, cancel: &options.cancel, console }.run(|model, monitor| {
        let explanation = model.explain(&options)?;
        monitor.end();
        console.write(|out| write_explanation(out, format, model, &explanation, palette(&io::stdout())));
        Ok(explanation.status.into())
    })
}
