//! What a caller may ask of a search.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use super::Cancel;
use crate::solve::Wanted;

/// How to solve. Start from the default, and set the fields that matter.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Which of the optimal solutions to find.
    pub solutions: Solutions,
    /// Counted from the start of each search.
    pub time_limit: Option<Duration>,
    /// `None` for one on each core.
    pub threads: Option<NonZeroUsize>,
    /// The seed of any random choices.
    pub seed: u64,
    /// Keep a clone to stop the search from elsewhere.
    pub cancel: Cancel,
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
}

impl Solutions {
    pub(super) fn wanted(self, solve_all: bool) -> Wanted {
        match self {
            Self::AsModelAsks => Wanted::by_model(solve_all),
            Self::AtMost(limit) => Wanted { limit: Some(limit), count_only: false },
            Self::All => Wanted { limit: None, count_only: false },
            Self::Count => Wanted { limit: None, count_only: true },
        }
    }
}
