//! What a caller may ask of a search.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use super::{Cancel, Error, Parameter, Shard, Timer};
use crate::base::{Control, Params};
use crate::engines::backtrack::Strategies;
use crate::engines::local::Pace;
use crate::solve::{EngineChoice, Request, Wanted};

/// How to solve. Start from the default, and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which of the optimal solutions to find.
    pub solutions: Solutions,
    /// Counted from the start of each search.
    pub time_limit: Option<Duration>,
    /// Stops once the first objective is within this share of its bound, such as 0.01.
    pub gap: Option<f64>,
    /// `None` for one on each core.
    pub threads: Option<NonZeroUsize>,
    /// The seed of any random choices.
    pub seed: u64,
    /// Keep a clone to stop the search from elsewhere.
    pub cancel: Cancel,
    /// The kind of search.
    pub engine: EngineKind,
    /// Searches only this part, for [`merge`](super::merge) to join with the others.
    pub shard: Option<Shard>,
    /// The solver's switches and tuned numbers.
    pub params: Parameters,
}

impl Options {
    /// Refuses what does not go together.
    pub(crate) fn check(&self, is_hinted: bool, is_traced: bool) -> Result<(), Error> {
        let refuse = |message: &str, help| Err(Error::invalid_argument(message, help));
        match self.engine {
            EngineKind::Learn | EngineKind::Local if is_traced => {
                let other = if self.engine == EngineKind::Learn { "learn" } else { "local" };
                let message = format!("only the textbook search can be traced, and not `--engine {other}`");
                refuse(&message, "leave out the engine, or the trace")
            }
            EngineKind::Local if self.solutions.wanted(false).count_only => refuse(
                "`--engine local` cannot count, as it never knows that it has seen every solution",
                "leave out the engine, or ask for some solutions with `-n`",
            ),
            engine
                if is_hinted
                    && (is_traced || matches!(engine, EngineKind::Backtrack | EngineKind::Textbook(_))) =>
            {
                refuse(
                    "`--hint` and `--near` do not go with the textbook search, whose order of values is fixed",
                    "leave them out, or the options that choose `--engine backtrack`",
                )
            }
            _ if matches!(self.solutions, Solutions::Best(_))
                && (is_traced || self.shard.is_some() || self.gap.is_some()) =>
            {
                refuse(
                    "`--best` runs a search for each rank, and so does not go with a trace, a shard or a gap",
                    "leave out one of them",
                )
            }
            _ if is_traced && self.shard.is_some() => {
                refuse("a shard cannot be traced", "leave out the shard, or the trace")
            }
            _ => Ok(()),
        }
    }

    /// Starts the time of one job, which can be cancelled for as long as its control is kept.
    pub(super) fn start(&self) -> Result<(Arc<Control>, Option<Timer>), Error> {
        let control = self.cancel.control(self.params.0.clone());
        let timed = Control::clone(&control);
        let timer = self.time_limit.map(|limit| Timer::calling(limit, move || timed.stop())).transpose();
        let timer = timer.map_err(Error::unplaced)?;
        timer.iter().filter_map(|it| it.deadline).for_each(|time| control.expect_stop_at(time));
        Ok((control, timer))
    }

    pub(super) fn request(&self, solve_all: bool, control: &Control) -> Request {
        let engine = match self.engine {
            EngineKind::Auto => EngineChoice::Auto,
            EngineKind::Backtrack => EngineChoice::BoundedBacktrack,
            EngineKind::Textbook(Textbook { mcv, lcv, forward_check, ac3, degree, backjump }) => {
                EngineChoice::Backtrack(Strategies { mcv, lcv, forward_check, ac3, degree, backjump })
            }
            EngineKind::Learn => EngineChoice::Learn,
            EngineKind::Local if self.time_limit.is_some() => EngineChoice::Local(Pace::Tireless),
            EngineKind::Local => EngineChoice::Local(Pace::Alone),
        };
        let wanted = self.solutions.wanted(solve_all);
        Request {
            engine,
            wanted,
            threads: self.threads,
            seed: self.seed,
            gap: self.gap,
            control: control.clone(),
        }
    }
}

/// The kinds of search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EngineKind {
    /// Whatever suits the model.
    #[default]
    Auto,
    /// Backtracking, with the bounds of the weighted search if the model suits it.
    Backtrack,
    /// The textbook's backtracking with just these strategies, and the textbook's counts of operations.
    Textbook(Textbook),
    /// Clause learning.
    Learn,
    /// Local search, which proves nothing. With a time limit, it does not give up before then.
    Local,
}

/// The strategies of the textbook search. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Textbook {
    /// Chooses the most constrained variable first.
    pub mcv: bool,
    /// Tries the least constraining value first.
    pub lcv: bool,
    /// Skips a value that leaves a neighbour none.
    pub forward_check: bool,
    /// Restores arc consistency after each assignment.
    pub ac3: bool,
    /// Chooses the variable with the most unassigned neighbours, or with `mcv` breaks its ties so.
    pub degree: bool,
    /// Goes back from a dead end to the latest variable that is to blame.
    pub backjump: bool,
}

impl Textbook {
    /// With the strategies that the command line calls so, such as `forward-check`.
    ///
    /// # Errors
    /// A name is unknown.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Self, Error> {
        let mut chosen = Self::default();
        for name in names {
            *match name {
                "mcv" | "mrv" => &mut chosen.mcv,
                "lcv" => &mut chosen.lcv,
                "forward-check" | "fc" => &mut chosen.forward_check,
                "ac3" | "mac" => &mut chosen.ac3,
                "degree" => &mut chosen.degree,
                "backjump" => &mut chosen.backjump,
                _ => {
                    return Err(Error::invalid_argument(
                        format!("there is no strategy `{name}`"),
                        "`cspc solve --help` lists them",
                    ));
                }
            } = true;
        }
        Ok(chosen)
    }
}

impl EngineKind {
    /// Any strategy implies the textbook search.
    pub(crate) fn with_strategies(self, strategies: Textbook) -> Result<Self, Error> {
        let name = match self {
            _ if strategies == Textbook::default() => return Ok(self),
            Self::Learn => "learn",
            Self::Local => "local",
            _ => return Ok(Self::Textbook(strategies)),
        };
        let message = format!("the textbook strategies do not go with `--engine {name}`");
        Err(Error::invalid_argument(message, "leave out the engine, or the strategies"))
    }
}

/// A switch for each method, and every tuned number. The names are for experiments, and may change.
#[derive(Clone, Debug, Default)]
pub struct Parameters(Params);

impl Parameters {
    /// Sets one, as `--param NAME=VALUE` does.
    ///
    /// # Errors
    /// There is no such parameter, or the value is outside its range.
    pub fn set(&mut self, name: &str, value: impl ToString) -> Result<(), Error> {
        self.0.set(name, &value.to_string()).map_err(Error::unplaced)
    }

    /// All of them, with their values.
    pub fn list(&self) -> Vec<Parameter> {
        self.0.list()
    }
}

/// Which of the optimal solutions to find.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solutions {
    /// All if the model says `solve all`, and otherwise one.
    #[default]
    AsModelAsks,
    /// No more than this many.
    AtMost(NonZeroU64),
    /// Every one.
    All,
    /// Only how many there are. The callback is not called.
    Count,
    /// The same, but the count ends at this many.
    CountAtMost(NonZeroU64),
    /// So many of the best solutions, best first, though not all of them are optimal.
    Best(NonZeroU64),
}

impl Solutions {
    /// From `--all`, `-n` and `--count`.
    pub(crate) fn of_flags(all: bool, limit: Option<u64>, count: bool) -> Self {
        match (limit.and_then(NonZeroU64::new), count) {
            (Some(limit), true) => Self::CountAtMost(limit),
            (Some(limit), false) => Self::AtMost(limit),
            (None, true) => Self::Count,
            (None, false) if all || limit.is_some() => Self::All,
            (None, false) => Self::AsModelAsks,
        }
    }

    pub(super) fn wanted(self, solve_all: bool) -> Wanted {
        match self {
            Self::AsModelAsks => Wanted::by_model(solve_all),
            Self::AtMost(limit) | Self::Best(limit) => Wanted { limit: Some(limit), count_only: false },
            Self::All => Wanted { limit: None, count_only: false },
            Self::Count => Wanted { limit: None, count_only: true },
            Self::CountAtMost(limit) => Wanted { limit: Some(limit), count_only: true },
        }
    }
}
