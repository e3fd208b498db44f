//! Disequalities of two variables and `all_different`s. They are posted last, on the narrowest domains.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Literal, Var, View};
use crate::graph::{IntSet, LIMIT};
use crate::presolve::cover_by_cliques;

#[derive(Debug, Default)]
pub(super) struct Differences {
    pub(super) pairs: Vec<[Var; 2]>,
    /// Each item is whether it takes part, and its value.
    pub(super) groups: Vec<Vec<(Literal, View)>>,
    /// Each is a count of distinct values, and the items that always take part in it.
    pub(super) counts: Vec<(View, FxHashSet<View>)>,
}

impl Lowering<'_> {
    pub(super) fn post_differences(&mut self) {
        let Differences { pairs, mut groups, counts } = std::mem::take(&mut self.differences);
        if self.is_cancelled() || !self.solver.propagate_and_learn() {
            return;
        }
        // Cliques across groups bound an objective. Without one they seldom pay for their search.
        let plain = groups.iter().filter(|_| self.structure.is_some()).map(|group| {
            let items = group.iter().filter(|it| it.0 == Literal::TRUE && it.1.offset == 0);
            items.map(|it| it.1.var).collect()
        });
        let cover = cover_by_cliques(&pairs, &plain.collect::<Vec<_>>(), self.solver.control());
        let group = |clique: &Vec<Var>| clique.iter().map(|&var| (Literal::TRUE, var.into())).collect();
        groups.extend(cover.cliques.iter().map(group));
        self.bound_counts(&counts, &groups);
        for _ in 0..self.solver.params().all_different_rounds {
            let removals = groups.iter_mut().map(|group| self.remove_fixed_items(group));
            if removals.sum::<usize>() == 0 || !self.solver.propagate_and_learn() {
                break;
            }
        }
        for group in &groups {
            if !self.is_cancelled() {
                propagators::all_different(&mut self.solver, group);
            }
        }
        for [a, b] in cover.rest {
            if !self.is_cancelled() {
                propagators::not_equal(&mut self.solver, Literal::TRUE, &[(1, a.into()), (-1, b.into())], 0);
            }
        }
    }

    /// A count of distinct values is at least the number of its items in any group.
    fn bound_counts(&mut self, counts: &[(View, FxHashSet<View>)], groups: &[Vec<(Literal, View)>]) {
        let mut largest: Vec<_> = groups.iter().filter(|_| !counts.is_empty()).collect();
        largest.sort_by_key(|group| std::cmp::Reverse(group.len()));
        largest.truncate(self.solver.control().params().bounds.counted_groups);
        for ((count, items), group) in
            counts.iter().flat_map(|it| largest.iter().map(move |group| (it, group)))
        {
            let shared = group.iter().filter(|it| it.0 == Literal::TRUE && items.contains(&it.1)).count();
            self.solver.add_clause([count.at_least(shared as i64)]);
        }
    }

    /// Drops the fixed items of a group in which all take part, and denies their values to the others.
    /// Gives how many there were.
    fn remove_fixed_items(&mut self, group: &mut Vec<(Literal, View)>) -> usize {
        let trail = &self.solver.trail;
        let values: Vec<_> = group.iter().filter_map(|it| trail.fixed(it.1)).collect();
        if values.is_empty() || !group.iter().all(|it| trail.is_true(it.0)) {
            return 0;
        }
        group.retain(|it| trail.fixed(it.1).is_none());
        let taken: IntSet = values.iter().copied().collect();
        if taken.len() < values.len() as u64 {
            self.solver.add_clause([]);
        }
        let free = IntSet::range(-LIMIT, LIMIT).difference(&taken);
        for &(_, view) in group.iter() {
            if !self.is_cancelled() {
                self.solver.restrict(view, &free);
            }
        }
        values.len()
    }
}
