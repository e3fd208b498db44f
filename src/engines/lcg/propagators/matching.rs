//! If `k` distinct items have only `k` values among them, a Hall set, then no other item takes those.
//!
//! Régin's algorithm (1994), on at most 64 values so that a set is one word, with the explanations of Downing,
//! Feydy and Stuckey (2012). It only strengthens other constraints, and runs as often as it pays.

use super::backoff::Backoff;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};

const MOST_VALUES: usize = u64::BITS as usize;

/// Does nothing if the open items have too many values.
pub(super) fn hall_sets(solver: &mut Solver, views: &[View]) {
    let open: Vec<_> = views.iter().copied().filter(|&view| solver.trail.fixed(view).is_none()).collect();
    let choices: Vec<_> = open.iter().map(|&view| solver.values(view)).collect();
    let mut values: Vec<_> = choices.iter().flatten().map(|choice| choice.0).collect();
    values.sort_unstable();
    values.dedup();
    if open.len() < solver.params().matching_fewest || values.len().max(open.len()) > MOST_VALUES {
        return;
    }
    let numbered = |&(value, equal): &(i64, Literal)| (values.partition_point(|&it| it < value), equal);
    let item = |choices: &Vec<_>| MatchedItem {
        choices: choices.iter().map(numbered).collect(),
        left: 0,
        matched: 0,
    };
    let items: Vec<_> = choices.iter().map(item).collect();
    let triggers = items.iter().flat_map(|item| &item.choices).map(|choice| -choice.1.var).collect();
    let propagator = Matching { items, owners: [0; MOST_VALUES], taken: 0, backoff: Backoff::default() };
    solver.add_propagator(triggers, Priority::Costly, propagator);
}

fn members(set: u64) -> impl Iterator<Item = usize> {
    let rests = std::iter::successors(Some(set), |&rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

struct MatchedItem {
    choices: Vec<(usize, Literal)>,
    /// The values that it may still take.
    left: u64,
    /// Its value in the matching, as a set of at most one.
    matched: u64,
}

/// The matching outlives backtracking, which only adds values.
struct Matching {
    items: Vec<MatchedItem>,
    /// The item of each value in `taken`.
    owners: [usize; MOST_VALUES],
    taken: u64,
    backoff: Backoff,
}

impl Matching {
    fn read_domains(&mut self, trail: &Trail) {
        for item in &mut self.items {
            let possible = item.choices.iter().map(|&(value, it)| u64::from(!trail.is_false(it)) << value);
            item.left = possible.sum();
            self.taken &= !(item.matched & !item.left);
            item.matched &= item.left;
        }
    }

    /// Finds a value for an item, moving others along. If it cannot, `seen` is a Hall set.
    fn augment(&mut self, item: usize, seen: &mut u64) -> bool {
        let unseen = self.items[item].left & !*seen;
        *seen |= unseen;
        let free = members(unseen & !self.taken).next();
        let Some(value) = free.or_else(|| members(unseen).find(|&it| self.augment(self.owners[it], seen)))
        else {
            return false;
        };
        (self.items[item].matched, self.owners[value]) = (1 << value, item);
        self.taken |= 1 << value;
        true
    }

    /// Why an item has no value outside a set.
    fn why_within(&self, item: usize, set: u64) -> impl Iterator<Item = Literal> {
        self.items[item].choices.iter().filter(move |it| set >> it.0 & 1 == 0).map(|it| !it.1)
    }

    fn why_full(&self, set: u64) -> impl Iterator<Item = Literal> {
        members(set).flat_map(move |value| self.why_within(self.owners[value], set))
    }

    /// For each taken value, those to which moving its owner may push some item.
    fn closure(&self) -> [u64; MOST_VALUES] {
        let (mut reach, mut movable) = ([0; MOST_VALUES], 0);
        for value in members(self.taken) {
            reach[value] = self.items[self.owners[value]].left;
            movable |= u64::from(!reach[value].is_power_of_two()) << value;
        }
        for via in members(movable) {
            for value in members(movable) {
                reach[value] |= reach[via] * (reach[value] >> via & 1);
            }
        }
        reach
    }

    /// Tells whether it removed a value.
    fn prune(&mut self, trail: &mut Trail) -> Result<bool, Conflict> {
        self.read_domains(trail);
        for item in 0..self.items.len() {
            let mut seen = 0;
            if self.items[item].matched == 0 && !self.augment(item, &mut seen) {
                trail.fail(self.why_full(seen).chain(self.why_within(item, seen)))?;
            }
        }
        let (reach, mut has_removed) = (self.closure(), false);
        for item in self.items.iter().filter(|item| item.left != item.matched) {
            for &(value, equal) in &item.choices {
                let is_contested = (item.left & self.taken) >> value & 1 == 1;
                if is_contested && reach[value] & (item.matched | !self.taken) == 0 {
                    has_removed = true;
                    trail.infer(!equal, self.why_full(reach[value]))?;
                }
            }
        }
        Ok(has_removed)
    }
}

impl Propagator for Matching {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if !trail.is_thorough() && !self.backoff.is_due(trail.params()) {
            return Ok(());
        }
        let outcome = self.prune(trail);
        self.backoff.record(outcome != Ok(false), trail.params());
        outcome.map(|_| ())
    }
}
