//! Works out the whole search's outcome from those of its shards.

use std::cmp::Ordering;
use std::num::NonZeroU64;
use std::time::Duration;

use indexmap::IndexSet;
use num_bigint::BigUint;
use serde_json::value::RawValue;

use super::saved::{SavedDiagnostic, ShardResult};
use super::share::Share;
use crate::engines::Statistics;
use crate::graph::Unit;
use crate::solve::shard::{Direction, ShardLabel};
use crate::solve::{Outcome, Score, Status, Wanted};

pub(crate) struct Combined<'a> {
    pub(crate) outcome: Outcome,
    pub(crate) wanted: Wanted,
    /// In the order of their shards.
    pub(crate) solutions: Vec<&'a RawValue>,
    /// Whether there is one solution, which is the best so far and not proved optimal.
    pub(crate) is_unproved: bool,
    /// The indexes of the shards that were stopped.
    pub(crate) unfinished: Vec<u32>,
    /// The indexes of those that may hold more solutions that tie than their results show.
    pub(super) undercounted: Vec<u32>,
    /// Those of the shards, each once.
    pub(crate) warnings: IndexSet<SavedDiagnostic>,
    pub(crate) size: (usize, usize),
    /// Of the bound.
    pub(crate) unit: Option<Unit>,
    /// Sums over the shards.
    pub(crate) loading: Duration,
    pub(crate) total: Duration,
}

/// `shards` are those of one search, each once.
pub(super) fn combine<'a>(shards: &[ShardResult<'a>], limit: Option<NonZeroU64>) -> Combined<'a> {
    let label = &shards[0].label;
    let wanted = Wanted { limit: label.limit.into_iter().chain(limit).min(), ..label.wanted() };
    let unfinished = unfinished(shards);

    let solved = || shards.iter().filter(|shard| shard.outcome.count != BigUint::ZERO);
    let best = solved().reduce(|best, next| if outranks(next, best) { next } else { best });
    let is_proved =
        shards.iter().all(|shard| best.is_some_and(|best| cannot_beat(shard, &best.outcome.score)));
    let status = match best {
        None if unfinished.is_empty() => Status::Unsatisfiable,
        None => Status::Unknown,
        Some(_) if label.optimizes() && is_proved => Status::Optimal,
        Some(_) => Status::Satisfiable,
    };
    let is_unproved = label.optimizes() && status == Status::Satisfiable;
    let winners: Vec<_> = match best {
        Some(best) if !is_unproved => solved().filter(|shard| compare(shard, best).is_eq()).collect(),
        _ => best.into_iter().collect(),
    };
    let shares: Vec<_> = winners.iter().filter_map(|shard| Some(Share::of(shard, best?))).collect();

    let found: BigUint = shares.iter().map(|share| &share.count).sum();
    let most = if is_unproved { Some(NonZeroU64::MIN) } else { wanted.limit };
    let reached = most.map(NonZeroU64::get).filter(|&most| found >= most.into());
    let shown = reached.and_then(|most| usize::try_from(most).ok()).unwrap_or(usize::MAX);
    let inexact = winners.iter().zip(&shares).filter(|(_, share)| !share.is_exact && reached.is_none());
    let undercounted: Vec<_> = inexact.map(|(shard, _)| shard.label.index).collect();
    let is_open = is_unproved || status == Status::Unknown;
    let operations = shards.iter().map(|shard| shard.outcome.statistics.operations);
    let outcome = Outcome {
        status,
        complete: unfinished.is_empty() && undercounted.is_empty() && reached.is_none(),
        count: reached.map_or(found, BigUint::from),
        score: best.map(|best| best.outcome.score.clone()).unwrap_or_default(),
        bound: is_open.then(|| bound(shards, label)).flatten(),
        engine: None,
        statistics: Statistics {
            operations: operations.fold(0, u64::saturating_add),
            first_solution_operations: None,
            details: vec![("shards", shards.len() as u64), ("unfinished_shards", unfinished.len() as u64)],
        },
    };
    let time = |of: fn(&ShardResult<'a>) -> Duration| {
        shards.iter().map(of).fold(Duration::ZERO, Duration::saturating_add)
    };
    Combined {
        outcome,
        wanted,
        solutions: shares.iter().flat_map(|share| &share.solutions).copied().take(shown).collect(),
        is_unproved,
        unfinished,
        undercounted,
        warnings: shards.iter().flat_map(|shard| &shard.warnings).cloned().collect(),
        size: shards[0].size,
        unit: label.counts.as_ref().and_then(|it| it.units.first().copied()),
        loading: time(|shard| shard.loading),
        total: time(|shard| shard.total),
    }
}

pub(super) fn unfinished(shards: &[ShardResult<'_>]) -> Vec<u32> {
    shards.iter().filter(|shard| shard.is_unfinished()).map(|shard| shard.label.index).collect()
}

fn compare(one: &ShardResult<'_>, other: &ShardResult<'_>) -> Ordering {
    let maximize = one.label.objectives.iter().map(|&direction| direction == Direction::Maximize);
    one.outcome.score.compare_by(&other.outcome.score, maximize)
}

/// Ties of weights are not transitive, so they are measured from the very heaviest.
fn outranks(one: &ShardResult<'_>, other: &ShardResult<'_>) -> bool {
    match (one.outcome.score.weight, other.outcome.score.weight) {
        (Some(one), Some(other)) => one.log10 > other.log10,
        _ => compare(one, other).is_gt(),
    }
}

/// Whether a shard is known to hold nothing better than the best that any shard found.
fn cannot_beat(shard: &ShardResult<'_>, best: &Score) -> bool {
    let first = best.ranks().next().unwrap_or_default();
    match (shard.outcome.status, shard.outcome.bound, shard.label.objectives.as_slice()) {
        (Status::Optimal | Status::Unsatisfiable, ..) => true,
        // A bound says nothing of the later objectives.
        (_, Some(bound), [_, later @ ..]) if bound == first => later.is_empty(),
        (_, Some(bound), [Direction::Minimize, ..]) => bound > first,
        (_, Some(bound), [Direction::Maximize, ..]) => bound < first,
        _ => false,
    }
}

/// The weakest of the limits that the shards proved for the first objective.
fn bound(shards: &[ShardResult<'_>], label: &ShardLabel) -> Option<i64> {
    let direction = label.objectives.first()?;
    let open = shards.iter().map(|shard| &shard.outcome).filter(|it| it.status != Status::Unsatisfiable);
    let limits = open.map(|it| if it.status == Status::Optimal { it.score.ranks().next() } else { it.bound });
    let limits = limits.collect::<Option<Vec<_>>>()?.into_iter();
    if *direction == Direction::Maximize { limits.max() } else { limits.min() }
}
