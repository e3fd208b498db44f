//! How MiniZinc calls a solver: its flags, and a command line without a subcommand.

use std::ffi::OsString;

use clap::Args;

use crate::api::FileKind;

#[derive(Debug, Default, PartialEq, Eq, Args)]
#[command(next_help_heading = "FlatZinc files only")]
pub(super) struct ProtocolFlags {
    /// Show every solution, or every improving one of an optimisation
    #[arg(short = 'a', conflicts_with_all = ["all", "count"])]
    pub(super) every: bool,
    /// Show every improving solution of an optimisation
    #[arg(short = 'i', conflicts_with_all = ["all", "count"])]
    pub(super) improving: bool,
    /// Search freely, with the search annotations only as advice
    #[arg(short = 'f')]
    pub(super) free_search: bool,
    /// Stop after this many milliseconds
    #[arg(short = 't', value_name = "MS", conflicts_with = "time_limit", allow_negative_numbers = true)]
    pub(super) milliseconds: Option<u64>,
    /// Log the progress of the search to standard error
    #[arg(short = 'v')]
    pub(super) verbose: bool,
    /// Whether the call has no subcommand.
    #[arg(skip)]
    pub(super) is_solver_call: bool,
}

/// Whether a command line is `cspc [FLAGS] FILE.fzn`.
pub(super) fn is_solver_call(words: &[OsString]) -> bool {
    let [_, first, rest @ ..] = words else { return false };
    let is_flatzinc = |word: &OsString| FileKind::of(word) == FileKind::FlatZinc;
    is_flatzinc(first) || (first.as_encoded_bytes().starts_with(b"-") && rest.iter().any(is_flatzinc))
}
