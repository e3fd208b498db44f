//! The cooling schedule: runs of growing length, in each of which the temperature falls geometrically, and faster
//! while the assignment is still fluid (Lam and Delosme 1988).
//!
//! A run is measured in work, so that it repeats exactly. Only the last before a time limit follows the clock, as
//! annealing gains most from a run that just fits.

use crate::base::{AnnealParams, Control};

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
    /// From 0 to 1 in each run.
    pub(super) progress: f64,
    /// The work of this run, unless it is the last.
    length: f64,
    is_last: bool,
    /// The seconds that were left when the run began, and at the last look at the clock in this turn.
    began: Option<f64>,
    looked: Option<f64>,
}

impl Cooling {
    /// `changes` are some typical sizes of a change in cost, ascending.
    pub(super) fn new(changes: &[f64], length: u64, control: &Control) -> Self {
        let params = &control.params().anneal;
        let quantile =
            |share: f64| changes.get((share * changes.len() as f64) as usize).copied().unwrap_or(1.0);
        let cold = params.anneal_cold * quantile(params.anneal_small_share);
        let warm = (params.anneal_warm * quantile(params.anneal_large_share)).max(2.0 * cold);
        Self {
            warm,
            cold,
            progress: 0.0,
            length: length as f64,
            is_last: false,
            began: control.seconds_left(),
            looked: None,
        }
    }

    /// Rules keep part of their worth in cost as the temperature falls, as breaking them gains as much as before.
    pub(super) fn coldness(&self, params: &AnnealParams) -> Coldness {
        let hot = self.warm * params.anneal_hot;
        let temperature = hot * (self.cold / hot).powf(self.progress);
        let of_rules = (self.warm / temperature).powf(params.anneal_rule_cooling);
        Coldness { of_cost: temperature.recip(), of_rules }
    }

    /// The time between two turns is other engines'.
    pub(super) fn begin_turn(&mut self) {
        self.looked = None;
    }

    /// Cools by a sweep of so much work. `merit` is what annealing can expect for the rest of the run.
    pub(super) fn advance(&mut self, work: u64, fluidity: f64, merit: f64, control: &Control) {
        let params = &control.params().anneal;
        let step = match self.began.zip(control.seconds_left()).filter(|_| self.is_last) {
            Some((began, left)) => {
                let spent = self.looked.replace(left).map_or(0.0, |before| before - left);
                let own = (left - began * params.anneal_spare_time) * merit / (1.0 + merit);
                if own > spent { (1.0 - self.progress) * spent / own } else { 1.0 }
            }
            None => work as f64 / self.length,
        };
        self.progress += step * (1.0 + fluidity / params.anneal_fluid).min(params.anneal_most_haste);
    }

    /// Starts a longer run, which takes all the time that is left if that is not very much longer.
    pub(super) fn reheat(&mut self, control: &Control) {
        let (params, left) = (&control.params().anneal, control.seconds_left());
        let is_short =
            self.began.zip(left).is_some_and(|(began, left)| left < (began - left) * params.anneal_stretch);
        self.is_last = is_short && self.length >= params.anneal_repeatable as f64;
        (self.length, self.progress, self.began, self.looked) =
            (self.length * params.anneal_growth, 0.0, left, None);
    }
}
