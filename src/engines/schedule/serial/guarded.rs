//! The forward pass for a project with maximal lags or short side rules.
//!
//! A broken maximal lag is mended by unscheduling (Franck, Neumann and Schwindt 2001), within a budget, and a broken
//! rule by starting its last activity later.

use std::rc::Rc;

use super::{BOOKING_STEPS, SerialScheme};
use crate::engines::schedule::project::{BACKWARD, FORWARD, LONG_AGO, Time, Timing};

impl SerialScheme {
    pub(super) fn guarded_pass(&mut self, Timing { list, modes, starts, .. }: &mut Timing) {
        list.iter().zip(0..).for_each(|(&activity, at)| self.positions[activity as usize] = at);
        let project = Rc::clone(&self.project);
        let (mut at, mut budget) = (0, self.unscheduling_rounds * list.len());
        while let Some(activity) = list.get(at).map(|&it| it as usize) {
            let lags = self.maximal_lags[activity].iter().map(|&it| &project.lags[it]);
            let entering = lags.filter(|it| (self.positions[it.from] as usize) < at);
            let ready = entering.map(|it| starts[it.from] + it.under(modes)).max().unwrap_or(LONG_AGO);
            let mut start =
                self.fit(FORWARD, activity, modes, ready.max(self.ready(FORWARD, activity, starts)));
            if self.side_rules.watches(activity) {
                start = self.postpone(activity, modes, start);
            }
            let mut resume = at;
            for lag in self.maximal_lags[activity].iter().map(|&it| &project.lags[it]) {
                let (position, needed) = (self.positions[lag.to] as usize, start + lag.under(modes));
                if position < at
                    && at - position <= budget
                    && starts[lag.to] < needed
                    && needed <= -self.row(lag.to, modes).release[BACKWARD]
                {
                    self.releases[lag.to] = needed.max(self.releases[lag.to]);
                    resume = resume.min(position);
                }
            }
            for undone in list[resume..at].iter().map(|&it| it as usize) {
                self.book(FORWARD, undone, modes, starts[undone], true);
            }
            if resume < at {
                (budget, at) = (budget - (at - resume), resume);
            } else {
                (starts[activity], at) = (start, at + 1);
                self.book(FORWARD, activity, modes, start, false);
            }
        }
    }

    /// A start from this one on that obeys the short side rules, by galloping and bisection, or else this one.
    fn postpone(&mut self, activity: usize, modes: &[u16], earliest: Time) -> Time {
        let slack = -self.row(activity, modes).release[BACKWARD] - earliest;
        let mut admits = |delay| {
            let start = self.fit(FORWARD, activity, modes, earliest + delay);
            self.steps += BOOKING_STEPS;
            self.side_rules.admit(activity, modes[activity], start, &self.positions).then_some(start)
        };
        let (mut refused, mut delay) = (-1, 0);
        while admits(delay).is_none() {
            if delay >= slack {
                return admits(0).unwrap_or(earliest);
            }
            (refused, delay) = (delay, (2 * delay + 1).min(slack));
        }
        if delay == 0 {
            return earliest;
        }
        while delay - refused > 1 {
            let middle = refused.midpoint(delay);
            *if admits(middle).is_some() { &mut delay } else { &mut refused } = middle;
        }
        // The last trial leaves its start in the side rules' assignment.
        admits(delay).unwrap_or(earliest)
    }
}
