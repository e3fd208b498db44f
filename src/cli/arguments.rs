//! The arguments, and what they ask for.

use std::ffi::OsString;
use std::num::{IntErrorKind, NonZeroU64, NonZeroUsize, ParseIntError};
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use clap::builder::PossibleValuesParser;
use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use clap_complete::Shell;
use encoding_rs::Encoding;

use super::compare::CompareArguments;
use super::examples;
use super::explain::ExplainArguments;
use super::graph::GraphArguments;
use super::load::refuse_other_tools;
use super::merge::MergeArguments;
use super::protocol::{ProtocolFlags, is_flatzinc};
use super::trace::TraceFlags;
use super::verify::VerifyArguments;
use crate::base::diagnostic::{Code, Diagnostic};
use crate::base::input::{Input, encoding};
use crate::engines::backtrack::Strategies;
use crate::engines::local::Pace;
use crate::formats::weighted::Kind;
use crate::lang::data::{DataFormat, DataInputs};
use crate::report::{FlatZincReport, Problem, Report};
use crate::solve::shard::Shard;
use crate::solve::{EngineChoice, Wanted};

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
    Solve(SolveArguments),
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
    /// Run each search strategy, and tabulate solutions, operations and time
    Compare(CompareArguments),
    /// Print the factor graph, for Graphviz or as JSON
    #[command(after_help = "To draw it: cspc graph queens.csp | neato -Tsvg > queens.svg")]
    Graph(GraphArguments),
    /// Show which rules an assignment breaks, and its objective
    #[command(after_help = "Exit status: 0 valid, 1 invalid, 2 an error")]
    Verify(VerifyArguments),
    /// List the bundled examples, or print one
    Example {
        /// The example to print
        #[arg(value_parser = PossibleValuesParser::new(examples::names()))]
        name: Option<String>,
    },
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

#[derive(Debug, Args)]
pub(super) struct ModelArguments {
    /// The model, a FlatZinc file (.fzn or .fzn.json), a .wcsp or .uai file, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// Give a parameter a value; NAME=@FILE reads it from a file
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE")]
    defines: Vec<String>,
    /// Read parameters from a file; may be repeated
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    data: Vec<PathBuf>,
    /// The encoding of data files that have no byte-order mark, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "LABEL", value_parser = encoding)]
    encoding: Option<&'static Encoding>,
    /// The format of data on standard input [default: json], or in a file with an unknown extension
    #[arg(long, value_enum, value_name = "FORMAT")]
    data_format: Option<DataFormat>,
    /// Hold variables of a .uai file to the observed values in this file
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    evidence: Option<PathBuf>,
    /// The form of the results
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub(super) format: Format,
}

#[derive(Debug, Args)]
pub(super) struct WantedFlags {
    /// Find every optimal solution
    #[arg(long)]
    all: bool,
    /// Find at most N optimal solutions; 0 means all
    #[arg(short = 'n', value_name = "N", value_parser = whole::<u64>, allow_negative_numbers = true)]
    limit: Option<u64>,
    /// Only count the optimal solutions
    #[arg(long)]
    count: bool,
}

#[derive(Debug, Args)]
pub(super) struct SolveArguments {
    #[command(flatten)]
    pub(super) model: ModelArguments,
    #[command(flatten)]
    wanted: WantedFlags,
    /// Show the full statistics
    #[arg(short = 's', long)]
    stats: bool,
    /// Stop after this long: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
    /// Use at most N threads; 0 means all cores [default: all cores]
    #[arg(short = 'p', long, value_name = "N", value_parser = whole::<usize>, allow_negative_numbers = true)]
    threads: Option<usize>,
    /// The seed of any random choices
    #[arg(short = 'r', long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    pub(super) seed: u64,
    /// Start from a solution in JSON, whole or partial, valid or not
    #[arg(long, value_name = "SOLUTION.json", value_hint = ValueHint::FilePath)]
    hint: Option<PathBuf>,
    /// Search only part K of N, for `cspc merge` to join with the others
    #[arg(long, value_name = "K/N", conflicts_with_all = ["trace", "trace_html"])]
    pub(super) shard: Option<Shard>,
    /// The kind of search
    #[arg(long, value_enum, default_value_t = EngineFlag::Auto)]
    engine: EngineFlag,
    /// Choose the most constrained variable first
    #[arg(long, help_heading = STRATEGIES)]
    mcv: bool,
    /// Try the least constraining value first
    #[arg(long, help_heading = STRATEGIES)]
    lcv: bool,
    /// Skip a value that leaves a neighbour none
    #[arg(long, help_heading = STRATEGIES)]
    forward_check: bool,
    /// Restore arc consistency after each assignment
    #[arg(long, help_heading = STRATEGIES)]
    ac3: bool,
    #[command(flatten)]
    pub(super) tracing: TraceFlags,
    #[command(flatten)]
    pub(super) protocol: ProtocolFlags,
}

const STRATEGIES: &str = "Textbook strategies (each implies --engine backtrack)";

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Json,
    Jsonl,
    Csv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum EngineFlag {
    /// Whatever suits the model
    Auto,
    /// The textbook search
    Backtrack,
    /// Clause learning
    Learn,
    /// Local search, for very large models; it proves nothing
    Local,
}

impl Format {
    /// Whether errors and warnings are among the results, and not on standard error.
    pub(super) fn lists_diagnostics(self) -> bool {
        matches!(self, Self::Json | Self::Jsonl)
    }

    /// The format that a command line asks for, even if clap rejects the rest of it.
    pub(super) fn guess(words: &[OsString]) -> Self {
        let named = words.windows(2).rev().find_map(|pair| {
            let word = pair[1].to_str()?;
            let name = if pair[0] == "--format" { word } else { word.strip_prefix("--format=")? };
            <Self as ValueEnum>::from_str(name, false).ok()
        });
        named.unwrap_or(Self::Text)
    }
}

impl ModelArguments {
    /// The model and its data files.
    pub(super) fn paths(&self) -> impl Iterator<Item = &Path> {
        let defined = self.defines.iter().filter_map(|define| define.split_once('=')?.1.strip_prefix('@'));
        self.data
            .iter()
            .chain([&self.file])
            .chain(&self.evidence)
            .map(PathBuf::as_path)
            .chain(defined.map(Path::new))
    }

    pub(super) fn inputs(&self) -> Result<(Input, DataInputs), Diagnostic> {
        refuse_other_tools(&self.file)?;
        if self.data.iter().chain([&self.file]).filter(|path| is_stdin(path)).count() > 1 {
            return Err(Diagnostic::error(Code("invalid-argument"), "standard input can be read only once")
                .help("give `-` for the model or for one `--data`, and name a file for the others"));
        }
        if is_flatzinc(&self.file) && !(self.defines.is_empty() && self.data.is_empty()) {
            return Err(Diagnostic::error(Code("invalid-argument"), "a FlatZinc file takes no data")
                .help("give the data to MiniZinc, when it makes the file"));
        }
        let kind = Kind::of(&self.file);
        if kind.is_some() && !(self.defines.is_empty() && self.data.is_empty()) {
            return Err(Diagnostic::error(
                Code("invalid-argument"),
                "a `.wcsp` or `.uai` file takes no data",
            )
            .help("leave out `-D` and `--data`; `--evidence` fixes variables of a `.uai` file"));
        }
        if self.evidence.is_some() && kind != Some(Kind::Uai) {
            return Err(Diagnostic::error(
                Code("invalid-argument"),
                "`--evidence` is only for a `.uai` file",
            )
            .help("leave it out; in a model, a `constraint` fixes a variable"));
        }
        let data = DataInputs {
            defines: self.defines.clone(),
            files: self.data.iter().map(|path| input(path)).collect(),
            encoding: self.encoding,
            format: self.data_format,
        };
        Ok((input(&self.file), data))
    }

    pub(super) fn evidence(&self) -> Option<Input> {
        self.evidence.as_deref().map(input)
    }

    /// A file of values for this model's variables.
    pub(super) fn solution_input(&self, path: &Path) -> Result<Input, Diagnostic> {
        if is_flatzinc(&self.file) {
            let message = "a solution can be read only for a `.csp` model, not for a FlatZinc file";
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("to check values for a MiniZinc model, give them to MiniZinc as data"));
        }
        if Kind::of(&self.file).is_some() {
            let message = "a solution can be read only for a `.csp` model, not for a `.wcsp` or `.uai` file";
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("to weigh an assignment of a `.uai` file, give it to `cspc solve` as `--evidence`"));
        }
        if is_stdin(path) && self.data.iter().chain([&self.file]).any(|other| is_stdin(other)) {
            return Err(Diagnostic::error(Code("invalid-argument"), "standard input can be read only once")
                .help(
                    "give `-` for one of the model, the data and the solution, and name files for the others",
                ));
        }
        Ok(input(path))
    }
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub(super) fn input(path: &Path) -> Input {
    if is_stdin(path) { Input::Stdin } else { Input::File(path.to_owned()) }
}

impl WantedFlags {
    /// `None` if the flags leave it to the model.
    pub(super) fn asked(&self) -> Option<Wanted> {
        (self.all || self.count || self.limit.is_some())
            .then_some(Wanted { limit: self.limit.and_then(NonZeroU64::new), count_only: self.count })
    }
}

impl SolveArguments {
    /// Refuses the options that do not go together.
    pub(super) fn check(&self) -> Result<(), Diagnostic> {
        if self.protocol != ProtocolFlags::default() && !is_flatzinc(&self.model.file) {
            let message = "`-a`, `-i`, `-f`, `-t` and `-v` are only for FlatZinc files";
            return Err(Diagnostic::error(Code("invalid-argument"), message).help(
                "a model takes `--all` and `--time-limit`; `--format jsonl` shows improving solutions",
            ));
        }
        let other_engine = match self.engine {
            EngineFlag::Auto | EngineFlag::Backtrack => return Ok(()),
            EngineFlag::Learn => "`--engine learn`",
            EngineFlag::Local => "`--engine local`",
        };
        if self.tracing.are_given() {
            let message = format!("only the textbook search can be traced, and not {other_engine}");
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("leave out the engine, or the trace"));
        }
        if matches!(self.engine(), EngineChoice::Backtrack(_)) {
            let message = format!("the textbook strategies do not go with {other_engine}");
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("leave out the engine, or the strategies"));
        }
        if self.engine == EngineFlag::Local && self.wanted.count {
            let message = "`--engine local` cannot count, as it never knows that it has seen every solution";
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("leave out the engine, or ask for some solutions with `-n`"));
        }
        Ok(())
    }

    pub(super) fn engine(&self) -> EngineChoice {
        let &Self { mcv, lcv, forward_check, ac3, .. } = self;
        if mcv || lcv || forward_check || ac3 || self.tracing.are_given() {
            EngineChoice::Backtrack(Strategies { mcv, lcv, forward_check, ac3 })
        } else if self.engine == EngineFlag::Backtrack {
            EngineChoice::BoundedBacktrack
        } else if self.engine == EngineFlag::Learn {
            EngineChoice::Learn
        } else if self.engine == EngineFlag::Local {
            EngineChoice::Local(if self.time_limit().is_some() { Pace::Tireless } else { Pace::Alone })
        } else {
            EngineChoice::Auto
        }
    }

    pub(super) fn hint(&self) -> Result<Option<Input>, Diagnostic> {
        if self.hint.is_some()
            && matches!(self.engine(), EngineChoice::Backtrack(_) | EngineChoice::BoundedBacktrack)
        {
            let message = "`--hint` does not go with the textbook search, whose order of values is fixed";
            return Err(Diagnostic::error(Code("invalid-argument"), message)
                .help("leave out the hint, or the options that choose `--engine backtrack`"));
        }
        self.hint.as_deref().map(|path| self.model.solution_input(path)).transpose()
    }

    pub(super) fn time_limit(&self) -> Option<Duration> {
        self.time_limit.or(self.protocol.milliseconds.map(Duration::from_millis))
    }

    /// MiniZinc expects one thread unless it asks for more.
    pub(super) fn threads(&self) -> Option<NonZeroUsize> {
        NonZeroUsize::new(self.threads.unwrap_or(self.protocol.is_solver_call.into()))
    }

    fn shows_improving(&self) -> bool {
        self.protocol.every || self.protocol.improving
    }

    /// `problem` is `None` if the run ends before there is one.
    pub(super) fn wanted(&self, problem: Option<&dyn Problem>) -> Wanted {
        let optimizes = problem.is_some_and(|problem| problem.graph().optimizes());
        // Under MiniZinc's protocol an optimisation ends at its first optimum, whatever `-n` says.
        let limit_applies = !(optimizes && (self.protocol.is_solver_call || self.shows_improving()));
        if let Some(asked) =
            self.wanted.asked().filter(|_| limit_applies || self.wanted.all || self.wanted.count)
        {
            return asked;
        }
        let solve_all = problem.and_then(Problem::model).is_some_and(|model| model.solve_all);
        Wanted::by_model(solve_all || (self.protocol.every && !optimizes))
    }

    pub(super) fn report(&self, numbered: bool) -> Box<dyn Report> {
        match self.model.format {
            Format::Text if is_flatzinc(&self.model.file) => {
                Box::new(FlatZincReport::new(self.shows_improving(), self.stats))
            }
            format => format.report(numbered, self.stats),
        }
    }
}

pub(super) fn whole<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, &'static str> {
    text.parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::PosOverflow => "the number is too large",
        _ => "expected a whole number, or 0 for all",
    })
}

pub(super) fn duration(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected a time such as 30s, 500ms or 2m, or a number of seconds, 0 or more";
    match text.parse::<f64>() {
        // A limit too long to represent is never reached.
        Ok(seconds) if seconds >= 0.0 => Ok(Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX)),
        Ok(_) => Err(EXPECTED),
        Err(_) => humantime::parse_duration(text).map_err(|_| EXPECTED),
    }
}
