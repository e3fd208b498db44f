//! The `shard` object of a saved result: all that `merge` needs to tell whether results belong together.

use std::num::NonZeroU64;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{METHOD, Portion, Shard};
use crate::graph::Unit;
use crate::solve::{Outcome, Wanted};

/// Raise it with any change that an earlier `merge` would misread, and keep reading the earlier formats. Format 2
/// adds `counts`, and a result that needs none is still in format 1.
pub(crate) const FORMAT: u64 = 2;

/// The objectives and the bound as the search has them, where the result shows reals, dates or no changes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ExactScore {
    pub(crate) units: Vec<Unit>,
    pub(crate) objective: Vec<i64>,
    pub(crate) bound: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Direction {
    Minimize,
    Maximize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct ShardLabel {
    format: u64,
    pub(crate) index: u32,
    pub(crate) of: u32,
    pub(crate) method: u32,
    /// A digest of the cubes, which catches a change in the split that `method` does not announce.
    pub(crate) split: String,
    /// A digest of the model and its data.
    pub(crate) model: String,
    /// It may be null, but not absent.
    #[serde(deserialize_with = "Option::deserialize")]
    pub(crate) limit: Option<NonZeroU64>,
    pub(crate) count_only: bool,
    pub(crate) objectives: Vec<Direction>,
    pub(crate) weighted: bool,
    /// Whether a weighted model has `solve over`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) projected: bool,
    /// What `Portion::weigh_ties` gave, once the search is over.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) ties: Option<Vec<(f64, u64)>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) counts: Option<ExactScore>,
}

impl ShardLabel {
    /// `inputs` are the texts of the model and its data.
    pub(crate) fn new<'a>(
        Shard { index, of }: Shard,
        Portion { graph, digest }: &Portion,
        inputs: impl Iterator<Item = &'a str>,
        Wanted { limit, count_only }: Wanted,
    ) -> Self {
        let mut hasher = Xxh3Default::new();
        for text in inputs {
            hasher.update(&(text.len() as u64).to_le_bytes());
            hasher.update(text.as_bytes());
        }
        let direction = |maximize| if maximize { Direction::Maximize } else { Direction::Minimize };
        Self {
            format: if graph.units.is_empty() { 1 } else { FORMAT },
            index,
            of,
            method: METHOD,
            split: format!("{digest:016x}"),
            model: format!("{:032x}", hasher.digest128()),
            limit,
            count_only,
            objectives: graph.objectives.iter().map(|objective| direction(objective.maximize)).collect(),
            weighted: graph.weighted,
            projected: graph.weighted && graph.over.is_some(),
            ties: None,
            counts: None,
        }
    }

    pub(crate) fn note_outcome(&mut self, units: &[Unit], outcome: &Outcome) {
        let exact = || ExactScore {
            units: units.to_vec(),
            objective: outcome.score.ranks().collect(),
            bound: outcome.bound,
        };
        self.counts = (!units.is_empty()).then(exact);
    }

    pub(crate) fn wanted(&self) -> Wanted {
        Wanted { limit: self.limit, count_only: self.count_only }
    }

    pub(crate) fn optimizes(&self) -> bool {
        self.weighted || !self.objectives.is_empty()
    }
}
