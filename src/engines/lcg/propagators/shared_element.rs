//! `result = options[index]` on bounds, for all the lookups in one long list of variables.
//!
//! The list is watched once. A lookup follows its option from the moment that its index is fixed. Until then it is
//! lazy: its index steps over the options that cannot be the result when the lookup's own bounds move, or when
//! the search is about to decide them.

use super::arithmetic::bound_of;
use crate::engines::lcg::solver::{
    Conflict, Literal, Past, Priority, Propagator, Solver, Trail, TrailedInt, View,
};

/// Ends a chain of followers.
const NO_LOOKUP: i64 = -1;
/// In place of the next follower, while a lookup follows no option.
const UNCHAINED: i64 = -2;

/// Each lookup is an index, which is kept to the positions from 0, and a result.
pub(crate) fn shared_element(solver: &mut Solver, options: &[View], lookups: &[[View; 2]]) {
    for [index, _] in lookups {
        solver.add_clause([index.at_least(0)]);
        solver.add_clause([index.at_most(options.len() as i64 - 1)]);
    }
    let trail = &mut solver.trail;
    let options: Vec<_> = options.iter().map(|&view| (view, trail.new_cell(NO_LOOKUP))).collect();
    let lookup =
        |&[index, result]: &[View; 2]| SharedLookup { index, result, next: trail.new_cell(UNCHAINED) };
    let lookups: Vec<_> = lookups.iter().map(lookup).collect();
    let own = lookups.iter().flat_map(|it| [it.index, it.result]);
    let triggers = own.chain(options.iter().map(|it| it.0)).flat_map(|view| [view.var, -view.var]).collect();
    let id = solver.add_propagator(triggers, Priority::Cheap, SharedElement { options, lookups });
    solver.wake_before_decisions(id);
}

#[derive(Clone, Copy)]
struct SharedLookup {
    index: View,
    result: View,
    /// The next that follows the same option.
    next: TrailedInt,
}

/// A hint is twice the lookup, plus 1 for the upper bound of its index.
struct SharedElement {
    /// Each with the first lookup that follows it.
    options: Vec<(View, TrailedInt)>,
    lookups: Vec<SharedLookup>,
}

impl SharedElement {
    fn revise(&self, trail: &mut Trail, number: usize) -> Result<(), Conflict> {
        let SharedLookup { index, result, next } = self.lookups[number];
        if let Some(position) = trail.fixed(index) {
            if trail.read(next) == UNCHAINED {
                let first = self.options[position as usize].1;
                trail.write(next, trail.read(first));
                trail.write(first, number as i64);
            }
            return self.follow(trail, number, position);
        }
        for (side, (index, sign)) in [(index, 1), (-index, -1)].into_iter().enumerate() {
            let (from, to) = (trail.lower(index), trail.upper(index));
            let (least, most) = (trail.lower(result), trail.upper(result));
            let fits = |&at: &i64| {
                let option = self.options[(sign * at) as usize].0;
                trail.lower(option) <= most && trail.upper(option) >= least
            };
            let first = (from..=to).find(fits).unwrap_or(to + 1);
            trail.infer_lazily(index.at_least(first), (2 * number + side) as u32)?;
        }
        Ok(())
    }

    /// Gives the result and the option at its fixed index the same bounds.
    fn follow(&self, trail: &mut Trail, number: usize, position: i64) -> Result<(), Conflict> {
        let (SharedLookup { index, result, .. }, option) =
            (self.lookups[number], self.options[position as usize].0);
        for (from, to) in [(option, result), (result, option), (-option, -result), (-result, -option)] {
            let least = trail.lower(from);
            let reason = [index.at_least(position), index.at_most(position), from.at_least(least)];
            trail.infer(to.at_least(least), reason)?;
        }
        Ok(())
    }
}

impl Propagator for SharedElement {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        for view in changed.iter().map(|&trigger| trigger as usize / 2) {
            let Some(position) = view.checked_sub(2 * self.lookups.len()) else {
                self.revise(trail, view / 2)?;
                continue;
            };
            let mut follower = trail.read(self.options[position].1);
            while follower != NO_LOOKUP {
                self.follow(trail, follower as usize, position as i64)?;
                follower = trail.read(self.lookups[follower as usize].next);
            }
        }
        Ok(())
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let SharedLookup { index, result, .. } = self.lookups[hint as usize / 2];
        let (index, sign) = if hint % 2 == 1 { (-index, -1) } else { (index, 1) };
        let (from, least, most) = (past.lower(index), past.lower(result), past.upper(result));
        reason.extend([index.at_least(from), result.at_least(least), result.at_most(most)]);
        for at in from..bound_of(index, wanted) {
            let option = self.options[(sign * at) as usize].0;
            let is_below = past.upper(option) < least;
            reason.push(if is_below { option.at_most(least - 1) } else { option.at_least(most + 1) });
        }
    }
}

#[test]
fn it_meets_its_definition() {
    super::harness::check(|maker| {
        let count = maker.random.usize(1..5);
        let lookups: Vec<_> = (0..maker.random.usize(1..4))
            .map(|_| [maker.within(-1, count as i64), maker.within(0, 3)])
            .collect();
        let options = maker.list(count, 0, 3);
        shared_element(&mut maker.solver, &options, &lookups);
        move |values| {
            lookups.iter().all(|&[index, result]| {
                let chosen = usize::try_from(values.of(index)).ok().and_then(|at| options.get(at));
                chosen.is_some_and(|&option| values.of(option) == values.of(result))
            })
        }
    });
}
