//! Counts for the rules that keep two variables apart, such as `x != y`.

use super::agenda::{Agenda, RuleId, UNPLACED};
use super::shapes::Gap;
use crate::engines::lists::Lists;
use crate::graph::VarId;

/// A gap as one of its variables sees it: that one minus `other` must avoid `low..=high`.
#[derive(Clone, Copy)]
struct GapLink {
    other: VarId,
    gap: u32,
    low: i32,
    high: i32,
}

impl GapLink {
    /// The values that break the gap. They lie below every domain while the other variable is unplaced.
    fn barred(self, assignment: &[i64]) -> (i64, i64) {
        let other = assignment[self.other.index()];
        (other.saturating_add(self.low.into()), other.saturating_add(self.high.into()))
    }
}

pub(super) struct Gaps {
    pub(super) all: Vec<Gap>,
    pub(super) weights: Vec<u32>,
    links: Lists<GapLink>,
    pub(super) broken: u64,
}

impl Gaps {
    pub(super) fn new(all: Vec<Gap>, variables: usize) -> Self {
        let links = all.iter().zip(0..).flat_map(|(&Gap { first, second, low, high }, gap)| {
            [
                (first.index(), GapLink { other: second, gap, low, high }),
                (second.index(), GapLink { other: first, gap, low: -high, high: -low }),
            ]
        });
        Self { links: Lists::new(variables, links), weights: vec![1; all.len()], all, broken: 0 }
    }

    pub(super) fn degree(&self, variable: VarId) -> usize {
        self.links.of(variable.index()).len()
    }

    pub(super) fn is_broken(&self, gap: u32, assignment: &[i64]) -> bool {
        let Gap { first, second, low, high } = self.all[gap as usize];
        let (value, link) = (assignment[first.index()], GapLink { other: second, gap, low, high });
        let (low, high) = link.barred(assignment);
        value != UNPLACED && (low..=high).contains(&value)
    }

    /// The weight of the gaps that this value would break.
    pub(super) fn price(&self, variable: VarId, value: i64, assignment: &[i64]) -> i64 {
        let prices = self.links.of(variable.index()).iter().map(|link| {
            let (low, high) = link.barred(assignment);
            if (low..=high).contains(&value) { self.weights[link.gap as usize].into() } else { 0 }
        });
        prices.sum()
    }

    /// Sets `prices`, which are 0, to the `price` of each value from `first` on, in one pass over the gaps.
    pub(super) fn price_all(&self, variable: VarId, first: i64, prices: &mut [i64], assignment: &[i64]) {
        let last = first + (prices.len() as i64 - 1);
        for link in self.links.of(variable.index()) {
            let (low, high) = link.barred(assignment);
            if low <= last && first <= high {
                let weight = i64::from(self.weights[link.gap as usize]);
                prices[(low.max(first) - first) as usize] += weight;
                if high < last {
                    prices[(high + 1 - first) as usize] -= weight;
                }
            }
        }
        (1..prices.len()).for_each(|at| prices[at] += prices[at - 1]);
    }

    /// Gives the change in the weight of broken gaps.
    pub(super) fn shift(
        &mut self,
        variable: VarId,
        new: i64,
        assignment: &[i64],
        agenda: &mut Agenda,
    ) -> i64 {
        let (old, mut change) = (assignment[variable.index()], 0);
        for link in self.links.of(variable.index()) {
            let (low, high) = link.barred(assignment);
            let (was_broken, is_broken) =
                (old != UNPLACED && (low..=high).contains(&old), (low..=high).contains(&new));
            if is_broken && !was_broken {
                agenda.add(RuleId::Gap(link.gap));
                self.broken += 1;
                change += i64::from(self.weights[link.gap as usize]);
            } else if was_broken && !is_broken {
                self.broken -= 1;
                change -= i64::from(self.weights[link.gap as usize]);
            }
        }
        change
    }
}
