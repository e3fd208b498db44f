//! Which of a shard's solutions are optimal in the whole search.

use num_bigint::BigUint;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::saved::ShardResult;
use crate::graph::WEIGHT_TIE;

/// Engines take a smaller difference in log10 weight for rounding, so one run is no more exact than this.
const ROUNDING: f64 = WEIGHT_TIE / 1000.0;

pub(super) struct Share<'a> {
    pub(super) count: BigUint,
    pub(super) solutions: Vec<&'a RawValue>,
    /// False if more may tie than the shard's result shows.
    pub(super) is_exact: bool,
}

#[derive(Deserialize)]
struct Weighed {
    log10_weight: f64,
}

impl<'a> Share<'a> {
    /// `shard` ties with `best`, the best of all shards. Its lighter solutions need not.
    pub(super) fn of(shard: &ShardResult<'a>, best: &ShardResult<'_>) -> Self {
        let ShardResult { label, outcome, solutions, .. } = shard;
        let whole = || Self { count: outcome.count.clone(), solutions: solutions.clone(), is_exact: true };
        let Some((own, heaviest)) = outcome.score.weight.zip(best.outcome.score.weight) else {
            return whole();
        };
        let is_within = |gap: f64, weight: f64| {
            weight >= heaviest.log10 - gap.max(4.0 * f64::EPSILON * heaviest.log10.abs())
        };
        let ties = |weight| is_within(WEIGHT_TIE, weight);
        if is_within(ROUNDING, own.log10) {
            return whole();
        } else if !ties(own.log10) {
            return Self { count: BigUint::ZERO, solutions: Vec::new(), is_exact: true };
        }
        let is_kept = |solution: &&RawValue| {
            serde_json::from_str(solution.get()).is_ok_and(|Weighed { log10_weight }| ties(log10_weight))
        };
        let solutions: Vec<_> = solutions.iter().copied().filter(is_kept).collect();
        let (count, has_all_weights): (BigUint, _) = match &label.ties {
            _ if !label.count_only => (solutions.len().into(), outcome.complete),
            Some(weights) => {
                (weights.iter().filter(|it| ties(it.0)).map(|it| BigUint::from(it.1)).sum(), true)
            }
            None => (1_u8.into(), false),
        };
        // Under `solve over`, a solution that is too light may have a heavier completion than the one it shows.
        let is_exact = count >= outcome.count || (has_all_weights && !label.projected);
        Self { count, solutions, is_exact }
    }
}
