//! Gives a relaxation a share of the work that follows its worth.

use crate::base::Method;
use crate::engines::lcg::solver::{Trail, View};

#[derive(Debug)]
pub(super) struct Throttle {
    method: Method,
    goal: View,
    /// Its share of the work is its strength to this power.
    doubt: i32,
    /// The goal's lower bound without the relaxation, and the best that the relaxation gave at the root.
    plain: f64,
    relaxed: f64,
    /// How much of the way from `plain` to the goal's upper bound that is.
    strength: f64,
    least_share: f64,
    credit: f64,
}

impl Throttle {
    pub(super) fn new(method: Method, goal: View, doubt: i32, trail: &Trail) -> Self {
        let plain = trail.lower(goal) as f64;
        let (least_share, credit) = (trail.params().relax_least_share, trail.params().relax_credit);
        Self { method, goal, doubt, plain, relaxed: plain, strength: 0.0, least_share, credit }
    }

    pub(super) fn note_root_bound(&mut self, bound: f64, trail: &mut Trail) {
        let [old, new] = [self.relaxed, bound].map(|it| (it - 1e-6).ceil());
        trail.relaxations.entry(self.method).or_default().bounds += u64::from(new > old);
        self.relaxed = self.relaxed.max(bound);
    }

    /// Of the work.
    pub(super) fn share(&self) -> f64 {
        self.strength.powi(self.doubt).clamp(self.least_share, 0.999)
    }

    /// To be asked once in each call.
    pub(super) fn is_due(&mut self, trail: &Trail) -> bool {
        let upper = -trail.root_lower(-self.goal) as f64;
        self.strength = ((self.relaxed - self.plain) / (upper + 1.0 - self.plain)).clamp(0.0, 1.0);
        let share = self.share();
        self.earn(trail.params().relax_work_between * share / (1.0 - share), trail);
        self.credit > 0.0
    }

    /// Accounts for work, and takes no credit for it.
    pub(super) fn charge(&self, work: u64, trail: &mut Trail) {
        trail.extra_work += work;
        trail.relaxations.entry(self.method).or_default().work += work;
    }

    pub(super) fn spend(&mut self, work: u64, found_conflict: bool, trail: &mut Trail) {
        self.charge(work, trail);
        self.earn(
            if found_conflict { trail.params().relax_conflict_credit } else { 0.0 } - work as f64,
            trail,
        );
    }

    fn earn(&mut self, credit: f64, trail: &Trail) {
        self.credit = (self.credit + credit)
            .min(trail.params().relax_credit * self.strength.max(trail.params().relax_weak_credit));
    }

    pub(super) fn is_strong(&self, trail: &Trail) -> bool {
        self.strength >= trail.params().relax_strong
    }
}
