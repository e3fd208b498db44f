//! Literals that are defined exactly by other literals, or by a variable's place in a set.

use smallvec::SmallVec;

use super::Lowering;
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::IntSet;

/// The literal if `holds`, and otherwise its negation.
pub(super) fn signed(literal: Literal, holds: bool) -> Literal {
    if holds { literal } else { !literal }
}

impl Lowering<'_> {
    pub(super) fn all_of(&mut self, parts: impl IntoIterator<Item = Literal>) -> Literal {
        let simplified = parts.into_iter().map(|part| self.solver.simplified(part));
        let mut open: SmallVec<[_; 4]> = simplified.filter(|&part| part != Literal::TRUE).collect();
        open.sort_unstable();
        open.dedup();
        match open[..] {
            _ if open.contains(&Literal::FALSE) => Literal::FALSE,
            [] => Literal::TRUE,
            [only] => only,
            _ => {
                let all = self.solver.new_boolean();
                open.iter().for_each(|&part| self.solver.add_clause([!all, part]));
                self.solver.add_clause(open.iter().map(|&part| !part).chain([all]));
                all
            }
        }
    }

    pub(super) fn any_of(&mut self, parts: impl IntoIterator<Item = Literal>) -> Literal {
        !self.all_of(parts.into_iter().map(|part| !part))
    }

    /// `enforcer → (a ↔ b)`
    pub(super) fn enforce_same(&mut self, enforcer: Literal, a: Literal, b: Literal) {
        self.solver.add_clause([!enforcer, !a, b]);
        self.solver.add_clause([!enforcer, a, !b]);
    }

    /// True exactly when the view is in the set.
    pub(super) fn member(&mut self, view: View, set: &IntSet) -> Literal {
        let (low, high) = self.bounds(view);
        if set.covers(low, high) {
            return Literal::TRUE;
        }
        let domain = self.solver.domain(view);
        let (inside, outside) = (domain.intersection(set), domain.difference(set));
        match (inside.bounds(), outside.bounds()) {
            (None, _) => Literal::FALSE,
            (_, None) => Literal::TRUE,
            (Some((_, last)), Some((first, _))) if last < first => view.at_most(last),
            (Some((first, _)), Some((_, last))) if last < first => view.at_least(first),
            (Some((first, last)), _) if first == last => self.solver.equals(view, first),
            (_, Some((first, last))) if first == last => !self.solver.equals(view, first),
            _ => {
                let member = self.solver.new_boolean();
                for (side, values) in [(member, &inside), (!member, &outside)] {
                    self.confine(side, view, values);
                    if domain.len() <= self.solver.params().member_values {
                        let taken: Vec<_> = values.iter().map(|it| self.solver.equals(view, it)).collect();
                        taken.iter().for_each(|&it| self.solver.add_clause([!it, side]));
                        self.solver.add_clause(taken.into_iter().chain([!side]));
                    }
                }
                member
            }
        }
    }

    /// `enforcer → view in set`, by bounds.
    fn confine(&mut self, enforcer: Literal, view: View, set: &IntSet) {
        let mut below = Literal::FALSE;
        for &(low, high) in set.ranges() {
            self.solver.add_clause([!enforcer, below, view.at_least(low)]);
            below = view.at_most(high);
        }
        self.solver.add_clause([!enforcer, below]);
    }
}
