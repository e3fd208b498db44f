//! The arguments of `cspc solve`, and what they ask for.

use std::num::{NonZeroU64, NonZeroUsize};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum, ValueHint};

use super::flags::{ModelArguments, ParamFlags, WantedFlags, change_limit, duration, input, share, whole};
use super::protocol::ProtocolFlags;
use super::result_file::{ResultPath, result_path};
use super::trace::TraceFlags;
use crate::api::{ChangeLimit, EngineKind, Error, Loader, Model, Options, Shard, Solutions, Textbook};
use crate::report::{Format, SolveReport};

#[derive(Debug, Args)]
pub(super) struct SolveArguments {
    #[command(flatten)]
    pub(super) model: ModelArguments,
    #[command(flatten)]
    wanted: WantedFlags,
    /// Find the K best solutions, best first
    #[arg(long, value_name = "K", conflicts_with_all = ["all", "limit", "count"], allow_negative_numbers = true)]
    best: Option<NonZeroU64>,
    /// Show the full statistics
    #[arg(short = 's', long)]
    stats: bool,
    /// Stop after this long: 30s, 500ms, 2m, or a number of seconds
    #[arg(long, value_name = "TIME", value_parser = duration, allow_hyphen_values = true)]
    time_limit: Option<Duration>,
    /// Stop once the first objective is within this share of its bound, such as 1%
    #[arg(long, value_name = "SHARE", value_parser = share, allow_hyphen_values = true)]
    gap: Option<f64>,
    /// Also write the result to a file: .xlsx, .csv, .json, .jsonl or .txt
    #[arg(short = 'o', long, value_name = "FILE", value_parser = result_path, value_hint = ValueHint::FilePath)]
    pub(super) output: Option<ResultPath>,
    /// Among the optimal solutions, find one that changes the fewest variables of this earlier result
    #[arg(long, value_name = "PLAN", value_hint = ValueHint::FilePath)]
    near: Option<PathBuf>,
    /// Allow no more than N changes to that plan; `least` puts few changes before the model's objectives
    #[arg(long, value_name = "N", value_parser = change_limit, requires = "near", allow_negative_numbers = true)]
    max_changes: Option<ChangeLimit>,
    /// Use at most N threads; 0 means all cores [default: all cores]
    #[arg(short = 'p', long, value_name = "N", value_parser = whole::<usize>, allow_negative_numbers = true)]
    threads: Option<usize>,
    /// The seed of any random choices
    #[arg(short = 'r', long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: u64,
    /// Start from a solution in JSON or in a workbook, whole or partial, valid or not
    #[arg(long, value_name = "SOLUTION", value_hint = ValueHint::FilePath)]
    hint: Option<PathBuf>,
    /// Search only part K of N, for `cspc merge` to join with the others
    #[arg(long, value_name = "K/N", conflicts_with_all = ["trace", "trace_html"])]
    shard: Option<Shard>,
    /// The kind of search
    #[arg(long, value_enum, default_value_t = EngineFlag::Auto)]
    engine: EngineFlag,
    #[command(flatten)]
    params: ParamFlags,
    /// Choose the most constrained variable first
    #[arg(long, visible_alias = "mrv", help_heading = STRATEGIES)]
    mcv: bool,
    /// Choose the variable with the most unassigned neighbours; with --mcv, break its ties so
    #[arg(long, help_heading = STRATEGIES)]
    degree: bool,
    /// Try the least constraining value first
    #[arg(long, help_heading = STRATEGIES)]
    lcv: bool,
    /// Skip a value that leaves a neighbour none
    #[arg(long, visible_alias = "fc", help_heading = STRATEGIES)]
    forward_check: bool,
    /// Restore arc consistency after each assignment
    #[arg(long, visible_alias = "mac", help_heading = STRATEGIES)]
    ac3: bool,
    /// From a dead end, jump back to the latest variable that is to blame
    #[arg(long, help_heading = STRATEGIES)]
    backjump: bool,
    #[command(flatten)]
    pub(super) tracing: TraceFlags,
    #[command(flatten)]
    pub(super) protocol: ProtocolFlags,
}

const STRATEGIES: &str = "Textbook strategies (each implies --engine backtrack)";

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

impl SolveArguments {
    /// Refuses the arguments that do not go together.
    pub(super) fn options(&self) -> Result<Options, Error> {
        if self.protocol != ProtocolFlags::default() && !self.model.is_flatzinc() {
            return Err(Error::invalid_argument(
                "`-a`, `-i`, `-f`, `-t` and `-v` are only for FlatZinc files",
                "a model takes `--all` and `--time-limit`; `--format jsonl` shows improving solutions",
            ));
        }
        let options = Options {
            solutions: self.solutions(None),
            time_limit: self.time_limit.or(self.protocol.milliseconds.map(Duration::from_millis)),
            // MiniZinc expects one thread unless it asks for more.
            threads: NonZeroUsize::new(self.threads.unwrap_or(self.protocol.is_solver_call.into())),
            seed: self.seed,
            gap: self.gap,
            engine: self.engine()?,
            shard: self.shard,
            ..self.params.options()?
        };
        options.check(self.hint.is_some() || self.near.is_some(), self.tracing.are_given())?;
        Ok(options)
    }

    fn engine(&self) -> Result<EngineKind, Error> {
        let &Self { mcv, lcv, forward_check, ac3, degree, backjump, .. } = self;
        let engine = match self.engine {
            EngineFlag::Auto => EngineKind::Auto,
            EngineFlag::Backtrack => EngineKind::Backtrack,
            EngineFlag::Learn => EngineKind::Learn,
            EngineFlag::Local => EngineKind::Local,
        };
        // With a trace, the options have a refusal of their own.
        engine
            .with_strategies(Textbook { mcv, lcv, forward_check, ac3, degree, backjump })
            .or_else(|error| if self.tracing.are_given() { Ok(engine) } else { Err(error) })
    }

    pub(super) fn loader(&self) -> Loader {
        let loader = self.model.loader().free_search(self.protocol.free_search);
        let loader = self
            .near
            .iter()
            .fold(loader, |loader, path| loader.near(input(path), self.max_changes.unwrap_or_default()));
        self.hint.iter().map(|path| input(path)).fold(loader, Loader::hint)
    }

    fn shows_improving(&self) -> bool {
        self.protocol.every || self.protocol.improving
    }

    /// `model` is `None` until it is loaded.
    pub(super) fn solutions(&self, model: Option<&Model>) -> Solutions {
        let optimizes = model.is_some_and(Model::optimizes);
        // Under MiniZinc's protocol an optimisation ends at its first optimum, whatever `-n` says.
        let ignores_limit = optimizes && (self.protocol.is_solver_call || self.shows_improving());
        match self.wanted.solutions() {
            _ if let Some(count) = self.best => Solutions::Best(count),
            _ if ignores_limit && !(self.wanted.all || self.wanted.count) => Solutions::AsModelAsks,
            Solutions::AsModelAsks if self.protocol.every || model.is_some_and(Model::asks_for_all) => {
                Solutions::All
            }
            asked => asked,
        }
    }

    pub(super) fn report(&self, format: Format, solutions: Solutions) -> SolveReport {
        let is_one = [Solutions::AsModelAsks, Solutions::AtMost(NonZeroU64::MIN)].contains(&solutions);
        match format {
            Format::Text if self.model.is_flatzinc() => {
                SolveReport::flatzinc(self.shows_improving(), self.stats)
            }
            format => SolveReport::new(format, !is_one, self.stats),
        }
    }
}
