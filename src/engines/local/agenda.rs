//! The rules that may be broken.

use fastrand::Rng;

use crate::base::LocalParams;

/// A price in the search: the sum over broken rules of their weight times their grade.
pub(super) type Penalty = i128;

/// The grade of a rule that is broken by the least amount.
pub(super) const UNIT: u64 = 256;

/// The value of a variable that the greedy start has yet to reach. It is in no domain.
pub(super) const UNPLACED: i64 = i64::MIN;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RuleId {
    /// That an item of an `all_different` has its value to itself.
    Item(u32),
    Gap(u32),
    Condition(u32),
}

/// Every broken rule is listed once. One that has been mended stays until it is next drawn.
pub(super) struct Agenda {
    pub(super) listed: Vec<RuleId>,
    /// For each kind of rule.
    is_listed: [Vec<bool>; 3],
}

impl Agenda {
    pub(super) fn new(items: usize, gaps: usize, conditions: usize) -> Self {
        Self { listed: Vec::new(), is_listed: [items, gaps, conditions].map(|rules| vec![false; rules]) }
    }

    fn flag(&mut self, rule: RuleId) -> &mut bool {
        match rule {
            RuleId::Item(at) => &mut self.is_listed[0][at as usize],
            RuleId::Gap(at) => &mut self.is_listed[1][at as usize],
            RuleId::Condition(at) => &mut self.is_listed[2][at as usize],
        }
    }

    pub(super) fn add(&mut self, rule: RuleId) {
        if !std::mem::replace(self.flag(rule), true) {
            self.listed.push(rule);
        }
    }

    /// A random position. On a long agenda it is mostly one of the newest, whose counts are still in the cache.
    pub(super) fn draw(&self, params: &LocalParams, random: &mut Rng) -> Option<usize> {
        let length = self.listed.len();
        let first = if length > params.local_long_agenda && random.u8(..params.local_old_odds) != 0 {
            length - params.local_newest
        } else {
            0
        };
        (length > 0).then(|| random.usize(first..length))
    }

    pub(super) fn remove(&mut self, at: usize) {
        let rule = self.listed.swap_remove(at);
        *self.flag(rule) = false;
    }
}
