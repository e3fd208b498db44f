//! Weakens a constraint on open variables whose last values stand for all the integers beyond a window.
//!
//! The weaker constraint must hold for the clamped values whenever the true one holds for the true values.

use super::arithmetic::magnitude;
use super::builtins::{FznExprs, Terms};
use super::error::Unplaced;
use super::items::FznValue;
use super::predicates::{FznKind, FznOp, Predicate, Reification};
use crate::graph::{Bounds, ExprId, Relation};

/// The window of an open variable, and the conditions that it lies below and above it.
#[derive(Clone, Copy)]
pub(super) struct Edges {
    inside: (i64, i64),
    below: ExprId,
    above: ExprId,
}

impl FznExprs<'_> {
    pub(super) fn add_edges(&mut self, variable: ExprId, inside: Bounds) {
        let (exprs, inside) = (&mut self.graph.exprs, inside.ends());
        let (low, high) = (exprs.constant(inside.0), exprs.constant(inside.1));
        let (below, above) =
            (exprs.compare(Relation::Less, variable, low), exprs.compare(Relation::Less, high, variable));
        self.edges.insert(variable, Edges { inside, below, above });
    }

    pub(super) fn relaxed(&mut self, predicate: Predicate, arguments: &[FznValue]) -> Unplaced<ExprId> {
        let (Reification::Reified | Reification::Implied, [arguments @ .., flag]) =
            (predicate.form, arguments)
        else {
            return self.may_be(true, predicate.kind, arguments);
        };
        let (flag, may_hold) = (self.expr(*flag), self.may_be(true, predicate.kind, arguments)?);
        let may_fail = match predicate.form {
            Reification::Reified => self.may_be(false, predicate.kind, arguments)?,
            _ => ExprId::TRUE,
        };
        let exprs = &mut self.graph.exprs;
        let both = [exprs.implies(flag, may_hold), exprs.or(&[flag, may_fail])];
        Ok(exprs.and(&both))
    }

    /// Holds if the condition can have this truth for some integers that the values stand for.
    fn may_be(&mut self, truth: bool, kind: FznKind, arguments: &[FznValue]) -> Unplaced<ExprId> {
        let mut ways = Vec::new();
        match kind {
            FznKind::Compare(relation) | FznKind::Linear(relation) => {
                let terms = self.items.difference(kind, arguments).into_iter();
                let terms: Terms = terms.map(|(by, operand)| (by, self.expr(operand))).collect();
                match (relation, truth) {
                    (Relation::Equal, true) | (Relation::NotEqual, false) => {
                        return Ok(self.may_be_zero(&terms));
                    }
                    (Relation::Equal | Relation::NotEqual, _) => ways = self.outside(arguments),
                    _ => ways = self.unlimited(&terms, truth),
                }
            }
            FznKind::In if truth => {
                let (operand, ends) = (self.expr(arguments[0]), self.set(arguments[1]).bounds());
                if let Some((edges, (low, high))) = self.edges.get(&operand).zip(ends) {
                    ways.extend((low < edges.inside.0).then_some(edges.below));
                    ways.extend((high > edges.inside.1).then_some(edges.above));
                }
            }
            FznKind::Function(function) if truth => return self.may_be_result(function, arguments),
            _ => ways = self.outside(arguments),
        }
        let condition = self.condition(kind, arguments)?;
        ways.push(if truth { condition } else { self.graph.exprs.not(condition) });
        Ok(self.graph.exprs.or(&ways))
    }

    fn may_be_result(&mut self, function: FznOp, arguments: &[FznValue]) -> Unplaced<ExprId> {
        let (result, operands) = function.split(arguments);
        let (mut ways, is_outside, result) =
            (self.outside(operands), self.outside(&[result]), self.expr(result));
        let value = self.function(function, operands, magnitude(self.graph.exprs.range(result)))?;
        let defined = self.graph.exprs.defined(value);
        if function == FznOp::Power {
            // A power is left undefined where it is too large for the result.
            let exprs = &mut self.graph.exprs;
            let both = [exprs.not(defined), exprs.or(&is_outside)];
            ways.push(exprs.and(&both));
        }
        let equal = self.may_be_zero(&[(1, result), (-1, value)]);
        ways.push(self.graph.exprs.and(&[defined, equal]));
        Ok(self.graph.exprs.or(&ways))
    }

    fn may_be_zero(&mut self, terms: &[(i64, ExprId)]) -> ExprId {
        let sum = self.graph.exprs.linear(terms, 0);
        let sides =
            [(true, sum, ExprId::FALSE), (false, ExprId::FALSE, sum)].map(|(downward, less, more)| {
                let mut ways = self.unlimited(terms, downward);
                ways.push(self.graph.exprs.compare(Relation::LessOrEqual, less, more));
                self.graph.exprs.or(&ways)
            });
        self.graph.exprs.and(&sides)
    }

    /// The conditions under which the true sum may be less than that of the clamped values, or else greater.
    fn unlimited(&self, terms: &[(i64, ExprId)], downward: bool) -> Vec<ExprId> {
        let open =
            terms.iter().filter(|term| term.0 != 0).filter_map(|(by, id)| Some((by, self.edges.get(id)?)));
        open.map(|(&by, edges)| if (by > 0) == downward { edges.below } else { edges.above }).collect()
    }

    /// The conditions under which one of the values is not the true one.
    fn outside(&self, values: &[FznValue]) -> Vec<ExprId> {
        let edges = self.items.variables_in(values).filter_map(|it| self.edges.get(&self.resolved[it]?));
        edges.flat_map(|it| [it.below, it.above]).collect()
    }
}
