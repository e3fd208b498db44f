//! Gives a relaxation a share of the work that follows its worth.

use crate::engines::lcg::solver::{Trail, View};

/// Enough for a first dive, in the units of `Control`.
const MOST_CREDIT: f64 = 10_000.0;
/// About what the rest of the solver does between two calls.
const WORK_BETWEEN_CALLS: f64 = 4.0;
const CREDIT_FOR_A_CONFLICT: f64 = 30.0;
/// From this strength on, the search follows the relaxation.
const STRONG: f64 = 0.8;

#[derive(Debug)]
pub(super) struct Ration {
    goal: View,
    /// Its share of the work is its strength to this power.
    doubt: i32,
    /// The goal's lower bound without the relaxation, and the best that the relaxation gave at the root.
    plain: f64,
    relaxed: f64,
    /// How much of the way from `plain` to the goal's upper bound that is.
    strength: f64,
    credit: f64,
}

impl Ration {
    pub(super) fn new(goal: View, doubt: i32, trail: &Trail) -> Self {
        let plain = trail.lower(goal) as f64;
        Self { goal, doubt, plain, relaxed: plain, strength: 0.0, credit: MOST_CREDIT }
    }

    pub(super) fn note_root_bound(&mut self, bound: f64) {
        self.relaxed = self.relaxed.max(bound);
    }

    /// Of the work.
    pub(super) fn share(&self) -> f64 {
        self.strength.powi(self.doubt).clamp(0.01, 0.999)
    }

    /// To be asked once in each call.
    pub(super) fn is_due(&mut self, trail: &Trail) -> bool {
        let upper = -trail.root_lower(-self.goal) as f64;
        self.strength = ((self.relaxed - self.plain) / (upper + 1.0 - self.plain)).clamp(0.0, 1.0);
        let share = self.share();
        self.earn(WORK_BETWEEN_CALLS * share / (1.0 - share));
        self.credit > 0.0
    }

    pub(super) fn spend(&mut self, work: u64, found_conflict: bool, trail: &mut Trail) {
        trail.extra_work += work;
        self.earn(if found_conflict { CREDIT_FOR_A_CONFLICT } else { 0.0 } - work as f64);
    }

    fn earn(&mut self, credit: f64) {
        self.credit = (self.credit + credit).min(MOST_CREDIT * self.strength.max(0.3));
    }

    pub(super) fn is_strong(&self) -> bool {
        self.strength >= STRONG
    }
}
