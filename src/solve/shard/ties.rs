//! The weights behind a shard's count.
//!
//! A shard counts what ties with its own heaviest solution. Another shard may have a slightly heavier one, with
//! which only some of those tie, and `merge` can tell which only from their weights.

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use indexmap::IndexMap;

use super::Portion;
use crate::solve::{Outcome, Request, Role, Status, Wanted, solve};

/// Listing the ties may evaluate so many expressions, which takes a few seconds.
const BUDGET: u64 = 1 << 27;
const MOST_WEIGHTS: usize = 4096;

impl Portion {
    /// Each log10 weight among the optimal solutions of a count, with how many have it. `None` if `outcome`
    /// says as much already, if there are too many to list, or if the search is stopped.
    pub(crate) fn weigh_ties(&self, request: &Request, outcome: &Outcome) -> Option<Vec<(f64, u64)>> {
        let is_count = self.graph.weighted && request.wanted.count_only && outcome.status == Status::Optimal;
        let most = NonZeroU64::new(BUDGET / self.graph.exprs.len() as u64)?;
        if !is_count || !(2..most.get()).contains(&u64::try_from(&outcome.count).ok()?) {
            return None;
        }
        let listing = Request { wanted: Wanted { limit: Some(most), count_only: false }, ..request.clone() };
        let mut counts = IndexMap::<u64, u64>::new();
        let listed = solve(&self.graph, &listing, &mut |role, solution| {
            if let (Role::Answer, Some(weight)) = (role, solution.score.weight) {
                *counts.entry(weight.log10.to_bits()).or_default() += 1;
            }
            if counts.len() > MOST_WEIGHTS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let mut ties: Vec<_> =
            counts.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)).collect();
        ties.sort_by(|a, b| b.0.total_cmp(&a.0));
        listed.ok()?.complete.then_some(ties)
    }
}
