//! Literals for `x == value`, made for the values that some constraint asks about.

use std::rc::Rc;

use super::Solver;
use super::literal::{Literal, Var, View};
use crate::graph::IntSet;

/// By unsigned variable.
#[derive(Clone, Debug, Default)]
pub(super) struct EqualityEncoding {
    /// Ascending by value.
    equalities: Vec<Vec<(i64, Literal)>>,
    /// For the variables with holes.
    domains: rustc_hash::FxHashMap<Var, IntSet>,
    /// By signed variable: what `shared_values` has given.
    shared: rustc_hash::FxHashMap<Var, Rc<[(i64, Literal)]>>,
}

impl EqualityEncoding {
    /// The equalities of an unsigned variable within `low..=high`.
    pub(super) fn between(&self, var: Var, low: i64, high: i64) -> &[(i64, Literal)] {
        let all = self.equalities.get(var.index() / 2).map_or(&[][..], Vec::as_slice);
        &all[all.partition_point(|&(value, _)| value < low)..all.partition_point(|&(value, _)| value <= high)]
    }

    fn insert(&mut self, var: Var, value: i64, equal: Literal) {
        if self.equalities.len() <= var.index() / 2 {
            self.equalities.resize_with(var.index() / 2 + 1, Vec::new);
        }
        let all = &mut self.equalities[var.index() / 2];
        all.insert(all.partition_point(|&(other, _)| other < value), (value, equal));
    }
}

impl Solver {
    /// The literal, if the root settles it or it exists.
    pub(crate) fn known_equality(&self, view: View, value: i64) -> Option<Literal> {
        if value < self.trail.lower(view) || value > self.trail.upper(view) {
            return Some(Literal::FALSE);
        }
        let (var, inner) = (view.var.unsigned(), view.inner_value(value));
        if self.encoding.domains.get(&var).is_some_and(|domain| !domain.contains(inner)) {
            return Some(Literal::FALSE);
        }
        let made = self.encoding.between(var, inner, inner).first().map(|&(_, equal)| self.simplified(equal));
        made.or(self.trail.fixed(view).map(|_| Literal::TRUE))
    }

    /// The literal for `var == value`, if it has been made. This may be asked at any level.
    pub(super) fn existing_equality(&self, var: Var, value: i64) -> Option<Literal> {
        let inner = View::from(var).inner_value(value);
        self.encoding.between(var.unsigned(), inner, inner).first().map(|&(_, equal)| equal)
    }

    /// The literal for `view == value`. For a value at an end of the domain it is a bound, so it may not
    /// be on a Boolean.
    pub(crate) fn equals(&mut self, view: View, value: i64) -> Literal {
        if let Some(known) = self.known_equality(view, value) {
            return known;
        }
        let (var, value) = (view.var.unsigned(), view.inner_value(value));
        let (from, to) = (var.at_least(value), var.at_most(value));
        let equal = if self.trail.is_true(from) {
            to
        } else if self.trail.is_true(to) {
            from
        } else {
            let equal = self.new_boolean();
            self.equate(var.into(), value, equal);
            return equal;
        };
        self.encoding.insert(var, value, equal);
        equal
    }

    /// Makes a literal mean `view == value`, and the literal for that if there is none yet.
    pub(crate) fn equate(&mut self, view: View, value: i64, literal: Literal) {
        if let Some(known) = self.known_equality(view, value) {
            self.add_clause([!known, literal]);
            return self.add_clause([known, !literal]);
        }
        let (from, to) = (view.at_least(value), view.at_most(value));
        self.add_clause([!literal, from]);
        self.add_clause([!literal, to]);
        self.add_clause([literal, !from, !to]);
        self.encoding.insert(view.var.unsigned(), view.inner_value(value), literal);
    }

    /// The unsigned variables of some views, and those of their equalities: all that the views determine.
    pub(crate) fn with_equalities(&self, views: &[View]) -> rustc_hash::FxHashSet<Var> {
        let equalities =
            |var| self.encoding.between(var, i64::MIN, i64::MAX).iter().map(|(_, equal)| equal.var);
        let is_boolean =
            |var: &Var| self.trail.root_lower(*var).saturating_add(self.trail.root_lower(-*var)) == -1;
        let vars = views.iter().map(|view| view.var.unsigned());
        vars.flat_map(|var| equalities(var).filter(is_boolean).chain([var])).map(Var::unsigned).collect()
    }

    /// The values that the root allows.
    pub(crate) fn domain(&self, view: View) -> IntSet {
        let var = view.var.unsigned();
        let (low, high) = (self.trail.lower(var), self.trail.upper(var));
        let mut domain = IntSet::range(low, high);
        if let Some(declared) = self.encoding.domains.get(&var) {
            domain = domain.intersection(declared);
        }
        let removed =
            self.encoding.between(var, low, high).iter().filter(|&&(_, equal)| self.trail.is_false(equal));
        let domain = domain.difference(&removed.map(|&(value, _)| value).collect());
        let ends = domain.ranges().iter().map(|&(a, b)| (view.value_at(a), view.value_at(b)));
        IntSet::from_ranges(ends.map(|(a, b)| (a.min(b), a.max(b))))
    }

    /// Each value that the root allows, ascending, with its literal. The domain is known to be small.
    pub(crate) fn values(&mut self, view: View) -> Vec<(i64, Literal)> {
        self.domain(view).iter().map(|value| (value, self.equals(view, value))).collect()
    }

    /// A new Boolean for each value of an unsigned variable that has no such literal yet. The caller ties
    /// them to the bounds.
    pub(crate) fn unlinked_values(&mut self, var: Var) -> Option<Vec<(i64, Literal)>> {
        self.encoding.between(var, i64::MIN, i64::MAX).is_empty().then(|| {
            let values: Vec<_> = self.domain(var.into()).iter().map(|it| (it, self.new_boolean())).collect();
            values.iter().for_each(|&(value, equal)| self.encoding.insert(var, value, equal));
            values
        })
    }

    /// As `values`, in one copy for all who ask. Some of the literals may have become false since.
    pub(crate) fn shared_values(&mut self, var: Var) -> Rc<[(i64, Literal)]> {
        if !self.encoding.shared.contains_key(&var) {
            let values = self.values(var.into()).into();
            self.encoding.shared.insert(var, values);
        }
        Rc::clone(&self.encoding.shared[&var])
    }

    /// Keeps a view within a set, for good, without making literals for the values that go.
    pub(crate) fn restrict(&mut self, view: View, allowed: &IntSet) {
        let old = self.domain(view);
        let new = old.intersection(allowed);
        let Some((low, high)) = new.bounds() else { return self.add_clause([]) };
        for gap in new.ranges().windows(2) {
            let (below, above) = (gap[0].1, gap[1].0);
            if old.at_or_above(below + 1) != Some(above) {
                self.add_clause([view.at_most(below), view.at_least(above)]);
                let (a, b) = (view.inner_value(below + 1), view.inner_value(above - 1));
                for (_, equal) in self.encoding.between(view.var.unsigned(), a.min(b), a.max(b)).to_vec() {
                    self.add_clause([!equal]);
                }
            }
        }
        self.add_clause([view.at_least(low)]);
        self.add_clause([view.at_most(high)]);
        if new.ranges().len() > 1 {
            let ends = new.ranges().iter().map(|&(a, b)| (view.inner_value(a), view.inner_value(b)));
            let inner = IntSet::from_ranges(ends.map(|(a, b)| (a.min(b), a.max(b))));
            self.encoding.domains.insert(view.var.unsigned(), inner);
        }
    }
}
