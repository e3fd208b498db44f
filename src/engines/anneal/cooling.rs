//! The cooling schedule: runs of growing length, in each of which the temperature falls geometrically, and faster
//! while the assignment is still fluid (Lam and Delosme 1988).

use crate::base::{AnnealParams, Control};
use crate::engines::runs::RunSchedule;

/// The inverse of the temperature, in each of the two parts of the energy.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coldness {
    pub(super) of_cost: f64,
    pub(super) of_rules: f64,
}

pub(super) struct Cooling {
    /// The temperature at which a rule's weight counts as it is.
    warm: f64,
    cold: f64,
    pub(super) runs: RunSchedule,
}

impl Cooling {
    /// `changes` are some typical sizes of a change in cost, ascending.
    pub(super) fn new(changes: &[f64], length: u64, control: &Control) -> Self {
        let params = &control.params().anneal;
        let quantile =
            |share: f64| changes.get((share * changes.len() as f64) as usize).copied().unwrap_or(1.0);
        let cold = params.anneal_cold * quantile(params.anneal_small_share);
        let warm = (params.anneal_warm * quantile(params.anneal_large_share)).max(2.0 * cold);
        Self { warm, cold, runs: RunSchedule::new(length, control) }
    }

    /// Rules keep part of their worth in cost as the temperature falls, as breaking them gains as much as before.
    pub(super) fn coldness(&self, params: &AnnealParams) -> Coldness {
        let hot = self.warm * params.anneal_hot;
        let temperature = hot * (self.cold / hot).powf(self.runs.progress);
        let of_rules = (self.warm / temperature).powf(params.anneal_rule_cooling);
        Coldness { of_cost: temperature.recip(), of_rules }
    }

    /// Cools by a sweep of so much work.
    pub(super) fn advance(&mut self, work: u64, fluidity: f64, merit: f64, control: &Control) {
        let params = &control.params().anneal;
        self.runs.advance(
            work,
            (1.0 + fluidity / params.anneal_fluid).min(params.anneal_most_haste),
            merit,
            control,
        );
    }
}
