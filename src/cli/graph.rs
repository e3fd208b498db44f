//! `cspc graph`.

use clap::builder::PossibleValue;
use clap::{Arg, Args};

use super::console::Console;
use super::exit::Exit;
use super::flags::{ModelArguments, formats};
use super::job::Launch;
use crate::api::Cancel;
use crate::report::write_graph;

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

pub(super) fn run(GraphArguments { model }: &GraphArguments, console: &Console) -> Exit {
    let (loader, format, cancel) = (model.loader(), model.format, &Cancel::default());
    Launch { loader, format, time_limit: None, cancel, console }.run(|model, monitor| {
        monitor.end();
        console.write(|out| write_graph(out, format, model, cancel));
        Ok(if cancel.is_cancelled() && !console.is_closed() { Exit::Stopped } else { Exit::Done })
    })
}
