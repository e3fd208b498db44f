//! `all_different` on so many items that none can hear of each value that the others take.
//!
//! It is lazy: an item's bounds step over the taken values when they move, or when the search is about to
//! decide the item. One step passes a whole run of values, so the trail grows with the items and not their square.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::arithmetic::bound_of;
use crate::engines::lcg::solver::{
    Conflict, Literal, Past, Priority, Propagator, Solver, Trail, TrailedInt, View,
};

/// Each item is a literal for whether it takes part, and its value.
pub(super) fn distinct(solver: &mut Solver, items: &[(Literal, View)]) {
    let standing = solver.trail.new_cell(0);
    let triggers = items.iter().flat_map(|&(present, view)| [present.var, view.var, -view.var]).collect();
    let propagator = Distinct { items: items.to_vec(), taken: Taken::default(), standing };
    let id = solver.add_propagator(triggers, Priority::Cheap, propagator);
    solver.wake_before_decisions(id);
}

#[derive(Default)]
struct Taken {
    /// In the order in which they were taken.
    values: Vec<i64>,
    owners: FxHashMap<i64, usize>,
    /// From the first to the last value of each longest run.
    runs: BTreeMap<i64, i64>,
}

impl Taken {
    fn run_of(&self, value: i64) -> Option<(i64, i64)> {
        let (&first, &last) = self.runs.range(..=value).next_back()?;
        (value <= last).then_some((first, last))
    }

    fn push(&mut self, value: i64, owner: usize) {
        self.values.push(value);
        self.owners.insert(value, owner);
        let first = self.run_of(value - 1).map_or(value, |run| run.0);
        let last = self.runs.remove(&(value + 1)).unwrap_or(value);
        self.runs.insert(first, last);
    }

    fn truncate(&mut self, count: usize) {
        for value in self.values.split_off(count) {
            self.owners.remove(&value);
            let (first, last) = self.run_of(value).expect("a taken value lies in a run");
            self.runs.remove(&first);
            self.runs
                .extend([(first, value - 1), (value + 1, last)].into_iter().filter(|run| run.0 <= run.1));
        }
    }
}

/// A hint is twice the item, plus 1 for its upper bound.
struct Distinct {
    items: Vec<(Literal, View)>,
    taken: Taken,
    /// How many of the taken values backtracking has left.
    standing: TrailedInt,
}

impl Distinct {
    fn why_taken(&self, value: i64) -> [Literal; 3] {
        let (present, view) = self.items[self.taken.owners[&value]];
        [present, view.at_least(value), view.at_most(value)]
    }

    fn take(&mut self, trail: &mut Trail, item: usize, value: i64) -> Result<(), Conflict> {
        let (present, view) = self.items[item];
        match self.taken.owners.get(&value) {
            Some(&owner) if owner != item => {
                let reason = [view.at_least(value), view.at_most(value)];
                return trail.infer(!present, reason.into_iter().chain(self.why_taken(value)));
            }
            None if trail.is_true(present) => {
                self.taken.push(value, item);
                trail.write(self.standing, self.taken.values.len() as i64);
            }
            _ => {}
        }
        Ok(())
    }

    fn avoid_taken(&self, trail: &mut Trail, item: usize) -> Result<(), Conflict> {
        let view = self.items[item].1;
        if let Some((_, last)) = self.taken.run_of(trail.lower(view)) {
            trail.infer_lazily(view.at_least(last + 1), 2 * item as u32)?;
        }
        let run = self.taken.run_of(trail.upper(view));
        run.map_or(Ok(()), |(first, _)| trail.infer_lazily(view.at_most(first - 1), 2 * item as u32 + 1))
    }
}

impl Propagator for Distinct {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        self.taken.truncate(trail.read(self.standing) as usize);
        for item in changed.iter().map(|&trigger| trigger as usize / 3) {
            let (present, view) = self.items[item];
            match trail.fixed(view) {
                Some(value) => self.take(trail, item, value)?,
                None if trail.is_true(present) => self.avoid_taken(trail, item)?,
                None => {}
            }
        }
        Ok(())
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let (present, view) = self.items[hint as usize / 2];
        let (view, sign) = if hint % 2 == 1 { (-view, -1) } else { (view, 1) };
        let from = past.lower(view);
        reason.extend([present, view.at_least(from)]);
        reason.extend((from..bound_of(view, wanted)).flat_map(|value| self.why_taken(sign * value)));
    }
}
