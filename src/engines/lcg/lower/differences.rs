//! Disequalities of two variables and `all_different`s. They are posted last, on the narrowest domains.

use super::{Lowering, cliques};
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Literal, Var, View};
use crate::graph::{IntSet, LIMIT};

#[derive(Debug, Default)]
pub(super) struct Differences {
    pub(super) pairs: Vec<[Var; 2]>,
    /// Each item is whether it takes part, and its value.
    pub(super) groups: Vec<Vec<(Literal, View)>>,
}

impl Lowering<'_> {
    pub(super) fn post_differences(&mut self) {
        let Differences { pairs, mut groups } = std::mem::take(&mut self.differences);
        if self.is_cancelled() || !self.solver.propagate_and_learn() {
            return;
        }
        let cover = cliques::cover(&pairs, self.solver.params());
        let group = |clique: &Vec<Var>| clique.iter().map(|&var| (Literal::TRUE, var.into())).collect();
        groups.extend(cover.cliques.iter().map(group));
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
