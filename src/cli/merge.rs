//! `cspc merge`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};

use super::arguments::{Format, input, is_stdin, whole};
use super::console::Console;
use super::{Exit, fail, fail_early};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::report::{JsonLayout, Notes};
use crate::solve::merge::merge;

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
    #[arg(long, default_value = "text", value_parser = formats())]
    format: Format,
}

/// The rows of CSV follow the shapes of the model's arrays, which a result does not hold.
fn formats() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["text", "json", "jsonl"]).try_map(|name| Format::from_str(&name, false))
}

pub(super) fn run(arguments: &MergeArguments, console: &Console) -> Exit {
    let &MergeArguments { ref files, limit, stats, format } = arguments;
    if files.iter().filter(|path| is_stdin(path)).count() > 1 {
        let error = Diagnostic::error(Code("invalid-argument"), "standard input can be read only once")
            .help("give `-` once; it may hold several results in a row");
        return fail_early(error, format, console);
    }
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let read = |path: &PathBuf| input(path).read(&mut sources).map_err(|error| diagnostics.push(error)).ok();
    let files: Vec<_> = files.iter().filter_map(read).collect();
    let merged = merge(&files, &sources, limit.and_then(NonZeroU64::new), &mut diagnostics);
    let notes = Notes { diagnostics: &diagnostics, sources: &sources };
    let Some(merged) = merged else { return fail(notes, format, console) };
    console.tell(format, Notes { diagnostics: &merged.shard_warnings(), ..notes });
    console.tell(format, notes);
    console.write(|out| match format {
        Format::Json => merged.write_json(out, JsonLayout::Document, notes),
        Format::Jsonl => merged.write_json(out, JsonLayout::Lines, notes),
        Format::Text | Format::Csv => merged.write_text(out, stats, notes),
    });
    merged.outcome.status.into()
}
