//! Runs of growing length, for a search that cools.
//!
//! A run is measured in work, so that it repeats exactly. Only the last before a time limit follows the clock, as
//! annealing gains most from a run that just fits.

use crate::base::Control;

pub(super) struct RunSchedule {
    /// From 0 to 1 in each run.
    pub(super) progress: f64,
    /// The work of this run, unless it is the last.
    length: f64,
    is_last: bool,
    /// The seconds that were left when the run began, and at the last look at the clock in this turn.
    began: Option<f64>,
    looked: Option<f64>,
}

impl RunSchedule {
    pub(super) fn new(first_length: u64, control: &Control) -> Self {
        Self {
            progress: 0.0,
            length: first_length as f64,
            is_last: false,
            began: control.seconds_left(),
            looked: None,
        }
    }

    /// The time between two turns is other engines'.
    pub(super) fn begin_turn(&mut self) {
        self.looked = None;
    }

    /// Goes on by so much work, times `haste`. `merit` is what the search can expect for the rest of the run.
    pub(super) fn advance(&mut self, work: u64, haste: f64, merit: f64, control: &Control) {
        let step = match self.began.zip(control.seconds_left()).filter(|_| self.is_last) {
            Some((began, left)) => {
                let spent = self.looked.replace(left).map_or(0.0, |before| before - left);
                let own = (left - began * control.params().anneal.anneal_spare_time) * merit / (1.0 + merit);
                if own > spent { (1.0 - self.progress) * spent / own } else { 1.0 }
            }
            None => work as f64 / self.length,
        };
        self.progress += step * haste;
    }

    /// Starts a longer run, which takes all the time that is left if that is not very much longer.
    pub(super) fn begin_run(&mut self, control: &Control) {
        let (params, left) = (&control.params().anneal, control.seconds_left());
        let is_short =
            self.began.zip(left).is_some_and(|(began, left)| left < (began - left) * params.anneal_stretch);
        self.is_last = is_short && self.length >= params.anneal_repeatable as f64;
        (self.length, self.progress, self.began, self.looked) =
            (self.length * params.anneal_growth, 0.0, left, None);
    }
}
