//! `cspc merge`.

use std::num::NonZeroU64;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::console::Console;
use super::exit::Exit;
use super::flags::{formats, input, whole};
use crate::api::merge;
use crate::report::{Format, write_merged};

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

pub(super) fn run(arguments: &MergeArguments, console: &Console) -> Exit {
    let &MergeArguments { ref files, limit, stats, format } = arguments;
    let results: Vec<_> = files.iter().map(|path| input(path)).collect();
    let merged = match merge(&results, limit.and_then(NonZeroU64::new)) {
        Ok(merged) => merged,
        Err(error) => return console.fail(format, error.diagnostics()),
    };
    console.tell(format, merged.summary.warnings());
    console.write(|out| write_merged(out, format, &merged, stats));
    merged.summary.status().into()
}
