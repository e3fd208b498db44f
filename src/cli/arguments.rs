//! The commands.

use std::path::PathBuf;

use clap::builder::PossibleValuesParser;
use clap::{Parser, Subcommand, ValueHint};
use clap_complete::Shell;

use super::commands::{
    CompareArguments, ExplainArguments, GraphArguments, MergeArguments, VerifyArguments, WhyArguments,
};
use super::examples;
use super::flags::ModelArguments;
use super::format::FormatArguments;
use super::inference::{InferenceArguments, PropagateArguments};
use super::solve_flags::SolveArguments;

/// Solves constraint problems written in the .csp language
#[derive(Debug, Parser)]
#[command(name = "cspc", version, args_override_self = true)]
#[command(after_help = "To begin: cspc example queens > queens.csp && cspc solve queens.csp")]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
}

#[derive(Debug, Subcommand)]
pub(super) enum Command {
    /// Solve a model
    #[command(
        after_help = "Exit status: 0 solved, 1 no solution, 2 an error, 3 stopped or gave up before any answer\n\
        With --shard: 0 finished, with or without a solution, 2 an error, 3 not finished"
    )]
    Solve(Box<SolveArguments>),
    /// Join the results of `solve --shard`
    #[command(after_help = "Exit status: 0 solved, 1 no solution, 2 an error, 3 stopped before any answer")]
    Merge(MergeArguments),
    /// Report every error and warning in a model, without solving it
    Check(ModelArguments),
    /// Show a minimal set of constraints that conflict, and the fewest to drop
    #[command(
        after_help = "Exit status: 0 there is a solution, 1 there is none, 2 an error, 3 stopped before any answer"
    )]
    Explain(ExplainArguments),
    /// Say whether a condition must hold, cannot hold, or makes the best solution better or worse
    #[command(after_help = "Example: cspc why ward.csp 'shift[Bob, mon] == night'\n\
        Exit status: 0 answered, 1 the model has no solution, 2 an error, 3 stopped before the answer")]
    Why(WhyArguments),
    /// Make the model arc consistent without searching, and show what is left of each domain
    #[command(after_help = "To assign a variable first: cspc propagate map.csp --with 'colour[WA] == red'\n\
        Exit status: 0 no domain is empty, 1 there is no solution, 2 an error, 3 stopped before any answer")]
    Propagate(PropagateArguments),
    /// Give the probability of each value of each variable
    #[command(
        after_help = "Exit status: 0 done, 1 there is no solution, 2 an error, 3 stopped before any answer"
    )]
    Marginals(InferenceArguments),
    /// Run each search strategy, and tabulate solutions, operations and time
    Compare(CompareArguments),
    /// Print the factor graph, for Graphviz or as JSON
    #[command(after_help = "To draw it: cspc graph queens.csp | neato -Tsvg > queens.svg")]
    Graph(GraphArguments),
    /// Show which rules an assignment breaks, and its objective
    #[command(after_help = "Exit status: 0 valid, 1 invalid, 2 an error")]
    Verify(VerifyArguments),
    /// Rewrite models in the one standard layout
    #[command(after_help = "Exit status: 0 done, 1 with --check a file would change, 2 an error")]
    Fmt(FormatArguments),
    /// Serve an editor by the Language Server Protocol
    Lsp {
        /// Use standard input and output, as it does in any case; some editors pass this
        #[arg(long)]
        stdio: bool,
    },
    /// List the bundled examples, or print one
    Example {
        /// The example to print
        #[arg(value_parser = PossibleValuesParser::new(examples::names()))]
        name: Option<String>,
    },
    /// List the solver's parameters, which `--param` sets
    Params,
    /// Work with MiniZinc
    #[command(subcommand)]
    Minizinc(MiniZincCommand),
    /// Print a completion script for a shell
    Completions {
        /// The shell that is to read it
        shell: Shell,
    },
}

#[derive(Debug, Subcommand)]
pub(super) enum MiniZincCommand {
    /// Make `minizinc --solver cspc` work
    Install {
        /// The folder to write to [default: the user's MiniZinc solver folder]
        #[arg(long, value_hint = ValueHint::DirPath)]
        dir: Option<PathBuf>,
    },
}
