//! `present[i] ∧ present[j] → value[i] != value[j]`, for all `i < j`.
//!
//! Items with small domains take each value at most once, and in a permutation exactly once, which
//! Hall sets strengthen. Hall intervals add reasoning on bounds, and are all that wide domains get.
//! Thousands of items with wide domains only avoid the values that are taken.

use super::at_most_one::at_most_one;
use super::distinct::distinct;
use super::hall::{Duty, hall_intervals};
use super::matching::hall_sets;
use super::one_hot::one_hot;
use super::operand::are_affordable;
use crate::engines::lcg::solver::{Literal, Solver, View};
use crate::graph::IntSet;

/// Each item is a literal for whether it takes part, and its value.
pub(crate) fn all_different(solver: &mut Solver, items: &[(Literal, View)]) {
    let items: Vec<_> = items.iter().copied().filter(|item| !solver.trail.is_false(item.0)).collect();
    if items.len() < 2 {
        return;
    }
    forbid_repeats(solver, &items);
    let domains: Vec<_> = items.iter().map(|item| solver.domain(item.1)).collect();
    let limit = solver.params().all_different_small.max(2 * items.len() as u64);
    let small: Vec<_> = items.iter().zip(&domains).filter(|(_, domain)| domain.len() <= limit).collect();
    if !are_affordable(solver, &small.iter().map(|(item, _)| item.1).collect::<Vec<_>>()) {
        return on_bounds(solver, &items);
    }
    let is_permutation = take_values_once(solver, &small);
    if small.len() < items.len() {
        on_bounds(solver, &items);
    } else if items.len() > if is_permutation { solver.params().all_different_plain } else { 2 } {
        hall_intervals(solver, &items, Duty::Redundant);
    }
}

/// The whole constraint, with no literals for values.
fn on_bounds(solver: &mut Solver, items: &[(Literal, View)]) {
    if items.len() <= solver.params().all_different_eager {
        return hall_intervals(solver, items, Duty::Enforcing);
    }
    hall_intervals(solver, items, Duty::AtRoot);
    distinct(solver, items);
}

/// Bounds alone would refute a view that appears twice one value at a time.
fn forbid_repeats(solver: &mut Solver, items: &[(Literal, View)]) {
    let mut items = items.to_vec();
    items.sort_unstable_by_key(|item| item.1);
    for same in items.chunk_by(|a, b| a.1 == b.1).filter(|same| same.len() > 1) {
        at_most_one(solver, &same.iter().map(|item| item.0).collect::<Vec<_>>());
    }
}

/// Tells whether the items that surely take part use up all their values.
fn take_values_once(solver: &mut Solver, items: &[(&(Literal, View), &IntSet)]) -> bool {
    let sure: Vec<_> = items.iter().filter(|(item, _)| solver.trail.is_true(item.0)).collect();
    let needed = IntSet::from_ranges(sure.iter().flat_map(|(_, domain)| domain.ranges()).copied());
    if needed.len() < sure.len() as u64 {
        solver.add_clause([]);
    }
    let is_permutation = needed.len() == sure.len() as u64;
    if is_permutation {
        sure.iter().for_each(|(item, _)| one_hot(solver, item.1.var));
    }
    let mut claims = Vec::new();
    for &(&(present, view), domain) in items {
        if solver.trail.is_cancelled() {
            break;
        }
        claims.extend(domain.iter().map(|value| (value, claim(solver, present, view, value))));
    }
    claims.sort_by_key(|&(value, _)| value);
    for rivals in claims.chunk_by(|a, b| a.0 == b.0) {
        if solver.trail.is_cancelled() {
            break;
        }
        let literals: Vec<_> = rivals.iter().map(|&(_, literal)| literal).collect();
        at_most_one(solver, &literals);
        if is_permutation && needed.contains(rivals[0].0) {
            solver.add_clause(literals);
        }
    }
    if is_permutation {
        hall_sets(solver, &sure.iter().map(|(item, _)| item.1).collect::<Vec<_>>());
    }
    is_permutation && !sure.is_empty()
}

/// The literal for `present ∧ view == value`.
fn claim(solver: &mut Solver, present: Literal, view: View, value: i64) -> Literal {
    match (solver.simplified(present), solver.equals(view, value)) {
        (Literal::TRUE, only) | (only, Literal::TRUE) => only,
        (present, equal) => {
            let both = solver.new_boolean();
            solver.add_clause([!both, present]);
            solver.add_clause([!both, equal]);
            solver.add_clause([both, !present, !equal]);
            both
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::harness::{CaseMaker, Values, check};
    use super::{Duty, Literal, Solver, View, all_different, distinct, hall_intervals};
    use crate::base::Control;
    use crate::graph::LIMIT;

    fn check_items(post: fn(&mut Solver, &[(Literal, View)])) {
        check(|maker| {
            let count = maker.random.i64(0..7);
            let (high, is_optional) = (count + maker.random.i64(0..2), maker.random.bool());
            let item = |maker: &mut CaseMaker| {
                (
                    if is_optional { maker.mostly_true() } else { Literal::TRUE },
                    maker.far_within(-1, high - 2),
                )
            };
            let items: Vec<_> = (0..count).map(|_| item(maker)).collect();
            post(&mut maker.solver, &items);
            move |values: &Values| {
                let present = items.iter().filter(|item| values.holds(item.0));
                let mut taken: Vec<_> = present.map(|item| values.of(item.1)).collect();
                taken.sort_unstable();
                taken.is_sorted_by(|a, b| a < b)
            }
        });
    }

    #[test]
    fn it_meets_its_definition() {
        check_items(all_different);
    }

    #[test]
    fn hall_intervals_alone_meet_the_definition() {
        check_items(|solver, items| hall_intervals(solver, items, Duty::Enforcing));
    }

    #[test]
    fn avoiding_taken_values_alone_meets_the_definition() {
        check_items(distinct);
    }

    #[test]
    fn hall_sets_meet_the_definition() {
        check_items(|solver, items| {
            all_different(solver, items);
            let sure = items.iter().filter(|item| item.0 == Literal::TRUE);
            super::hall_sets(solver, &sure.map(|item| item.1).collect::<Vec<_>>());
        });
    }

    #[test]
    fn a_hall_set_with_holes_prunes_without_a_decision() {
        let mut solver = Solver::new(&Control::default());
        let items = [(); 4].map(|()| (Literal::TRUE, View::from(solver.new_variable(0, 3))));
        items[..2].iter().for_each(|item| solver.restrict(item.1, &[0, 2].into_iter().collect()));
        all_different(&mut solver, &items);
        assert!(solver.propagate_and_learn());
        assert_eq!(solver.domain(items[3].1).iter().collect::<Vec<_>>(), [1, 3]);
    }

    #[test]
    fn a_hall_interval_pushes_a_wide_item_without_a_decision() {
        let mut solver = Solver::new(&Control::default());
        let ranges = [(-LIMIT, 1 - LIMIT), (-LIMIT, 1 - LIMIT), (LIMIT, LIMIT), (-LIMIT, LIMIT)];
        let items = ranges.map(|(low, high)| (Literal::TRUE, solver.new_variable(low, high).into()));
        all_different(&mut solver, &items);
        assert!(solver.propagate_and_learn());
        assert_eq!(solver.domain(items[3].1).bounds(), Some((2 - LIMIT, LIMIT - 1)));
    }
}
