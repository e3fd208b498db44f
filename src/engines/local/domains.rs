//! The values that each variable may take, after the rules on single variables.

use fastrand::Rng;

use super::shapes::RequiredComparison;
use crate::graph::{Expr, ExprId, Exprs, IntSet, LIMIT, Relation, VarId};
use crate::presolve::Affine;

pub(super) struct AllowedValues {
    /// None is empty.
    sets: Vec<IntSet>,
    /// The variables that have been restricted, with repeats.
    pub(super) narrowed: Vec<VarId>,
    /// A restriction would have left no value, so there is nothing to search for.
    pub(super) is_hopeless: bool,
}

impl std::ops::Index<VarId> for AllowedValues {
    type Output = IntSet;
    fn index(&self, variable: VarId) -> &IntSet {
        &self.sets[variable.index()]
    }
}

impl AllowedValues {
    pub(super) fn new(declared: &[IntSet]) -> Self {
        Self { sets: declared.to_vec(), narrowed: Vec::new(), is_hopeless: false }
    }

    pub(super) fn bounds(&self, variable: VarId) -> (i64, i64) {
        self[variable].bounds().expect("a domain is not empty")
    }

    pub(super) fn is_fixed(&self, variable: VarId) -> bool {
        let (low, high) = self.bounds(variable);
        low == high
    }

    pub(super) fn any(&self, variable: VarId, random: &mut Rng) -> i64 {
        let ranges = self[variable].ranges();
        let (low, high) = ranges[if ranges.len() > 1 { random.usize(..ranges.len()) } else { 0 }];
        random.i64(low..=high)
    }

    /// The next value from `wish` upward, or else the greatest.
    pub(super) fn near(&self, variable: VarId, wish: i64) -> i64 {
        self[variable].at_or_above(wish).unwrap_or_else(|| self.bounds(variable).1)
    }

    /// A random value, about as likely to lie at any order of distance from `centre` as at another.
    pub(super) fn around(&self, variable: VarId, centre: i64, random: &mut Rng) -> i64 {
        let (low, high) = self.bounds(variable);
        let half = (high.abs_diff(low) / 2).max(1) as i64;
        let reach = half >> random.u32(..=half.ilog2());
        self.near(variable, centre.saturating_add(random.i64(-reach..=reach)))
    }

    pub(super) fn restrict(&mut self, variable: VarId, allowed: &IntSet, is_inside: bool) {
        let old = &self[variable];
        let new = if is_inside { old.intersection(allowed) } else { old.difference(allowed) };
        self.narrowed.push(variable);
        match new.bounds() {
            Some(_) => self.sets[variable.index()] = new,
            None => self.is_hopeless = true,
        }
    }

    /// Removes values that would take an expression out of `low..=high`. True if no others do.
    pub(super) fn confine(&mut self, exprs: &Exprs, id: ExprId, low: i64, high: i64) -> bool {
        let range = exprs.range(id);
        let (items, is_enough) = match &exprs[id] {
            Expr::Max(items) => (items, low <= range.low),
            Expr::Min(items) => (items, range.high <= high),
            _ => return self.confine_affine(exprs, id, low, high),
        };
        let (low, high) = if matches!(exprs[id], Expr::Max(_)) { (-LIMIT, high) } else { (low, LIMIT) };
        items.iter().fold(is_enough && !range.partial, |is_enough, it| {
            (it.when == ExprId::TRUE && self.confine_affine(exprs, it.item, low, high)) && is_enough
        })
    }

    fn confine_affine(&mut self, exprs: &Exprs, id: ExprId, low: i64, high: i64) -> bool {
        let Some(affine) = Affine::of(exprs, id) else { return false };
        let (low, high) = affine.preimage(low, high);
        self.restrict(affine.variable, &IntSet::range(low, high), true);
        true
    }

    /// Removes the values that a comparison with a constant rules out. True if it then always holds.
    pub(super) fn impose(
        &mut self,
        exprs: &Exprs,
        RequiredComparison { relation, left, right }: RequiredComparison,
    ) -> bool {
        let (id, constant) = match (exprs.as_constant(left), exprs.as_constant(right)) {
            (_, Some(constant)) => (left, constant),
            (Some(constant), _) => (right, constant),
            _ => return false,
        };
        let margin = i64::from(relation == Relation::Less);
        match relation {
            Relation::Equal => self.confine(exprs, id, constant, constant),
            Relation::NotEqual => Affine::of(exprs, id).is_some_and(|affine| {
                let (low, high) = affine.preimage(constant, constant);
                self.restrict(affine.variable, &IntSet::range(low.max(-LIMIT), high.min(LIMIT)), false);
                true
            }),
            _ if id == left => self.confine(exprs, id, -LIMIT, constant - margin),
            _ => self.confine(exprs, id, constant + margin, LIMIT),
        }
    }
}
