//! `cspc propagate` and `cspc marginals`.

use std::ops::ControlFlow;
use std::time::Duration;

use clap::Args;

use super::console::Console;
use super::exit::Exit;
use super::flags::{ModelArguments, ThreadFlags, duration};
use super::job::Launch;
use super::watch::Monitor;
use crate::api::text::one_line;
use crate::api::{Error, Model, Options, TraceStep};
use crate::report::{Format, write_marginals, write_propagation};

#[derive(Debug, Args)]
pub(super) struct InferenceArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// Stop after this long: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
    #[command(flatten)]
    tuning: ThreadFlags,
}

#[derive(Debug, Args)]
pub(super) struct PropagateArguments {
    #[command(flatten)]
    common: InferenceArguments,
    /// List each removal (on standard error, unless the format is text)
    #[arg(long)]
    trace: bool,
}

impl InferenceArguments {
    fn launch(
        &self,
        console: &Console,
        work: impl FnOnce(&Model, &Options, &Monitor) -> Result<Exit, Error>,
    ) -> Result<Exit, Error> {
        let (loader, format, time_limit) = (self.model.loader(), self.model.format, self.time_limit);
        let options = Options { time_limit, ..self.tuning.options()? };
        Ok(Launch { loader, format, time_limit, cancel: &options.cancel, console }
            .run(|model, monitor| work(model, &options, monitor)))
    }
}

pub(super) fn propagate(
    PropagateArguments { common, trace }: &PropagateArguments,
    console: &Console,
) -> Result<Exit, Error> {
    let format = common.model.format;
    let tell = |step: &TraceStep<'_>| {
        let Some(sentence) = step.sentence().filter(|_| *trace) else { return ControlFlow::Break(()) };
        let line = format!("{}\n", one_line(&sentence));
        if format == Format::Text {
            console.write(|out| out.write_all(line.as_bytes()))
        } else {
            _ = console.write_aside(&line)
        }
        ControlFlow::Continue(())
    };
    common.launch(console, |model, options, monitor| {
        let found = model.propagate(options, tell)?;
        monitor.end();
        console.write(|out| write_propagation(out, format, model, &found));
        Ok(found.status.into())
    })
}

pub(super) fn marginals(arguments: &InferenceArguments, console: &Console) -> Result<Exit, Error> {
    arguments.launch(console, |model, options, monitor| {
        let found = model.marginals(options)?;
        monitor.end();
        console.write(|out| write_marginals(out, arguments.model.format, model, &found));
        Ok(found.status.into())
    })
}
