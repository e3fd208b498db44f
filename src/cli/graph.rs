//! `cspc graph`.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Arg, Args, ValueEnum};

use super::Exit;
use super::arguments::{Format, ModelArguments};
use super::console::Console;
use super::job::{Job, Launch};
use crate::report::{Drawing, JsonLayout};

#[derive(Debug, Args)]
#[command(mut_arg("format", with_dot))]
pub(super) struct GraphArguments {
    #[command(flatten)]
    model: ModelArguments,
}

/// DOT is the text form of a graph.
fn with_dot(format: Arg) -> Arg {
    let others = ["json", "jsonl", "csv"].map(PossibleValue::new);
    let names =
        PossibleValuesParser::new([PossibleValue::new("dot").alias("text")].into_iter().chain(others));
    let parser = names.map(|name| Format::from_str(&name, false).unwrap_or(Format::Text));
    format.value_parser(parser).default_value("dot")
}

pub(super) fn run(GraphArguments { model }: &GraphArguments, console: &Console) -> Exit {
    Launch::new(model, None, console).run(|Job { problem, notes, watch }| {
        watch.end();
        let drawing = Drawing { problem, notes, control: &watch.control };
        console.write(|out| match model.format {
            Format::Text => drawing.write_dot(out),
            Format::Json => drawing.write_json(out, JsonLayout::Document),
            Format::Jsonl => drawing.write_json(out, JsonLayout::Lines),
            Format::Csv => drawing.write_csv(out),
        });
        if watch.control.is_cancelled() && !console.is_closed() { Exit::Stopped } else { Exit::Done }
    })
}
