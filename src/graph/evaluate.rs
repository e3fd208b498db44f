//! The plain definition of each expression: its value under a full assignment.

use std::f64::consts::LOG10_E;

use super::globals::{present, sorted};
use super::{Expr, ExprId, Exprs, Optional, Real, RealBinary, RealUnary, within_limit};

/// No integer within the limit has these bits. Of the reals only -0.0 does, which is stored as 0.0.
const UNDEFINED: i64 = i64::MIN;

/// A value for each expression of a graph. Operands come before their users, so nothing recurses.
#[derive(Clone, Debug)]
pub(crate) struct Valuation {
    /// Integers as they are, and reals by their bits.
    values: Vec<i64>,
}

impl Valuation {
    /// Constants have their values from the start.
    pub(crate) fn new(exprs: &Exprs) -> Self {
        let values = exprs.ids().map(|id| match exprs[id] {
            Expr::Const(value) => Some(value),
            Expr::Real(Real::Const(value)) => stored(value),
            _ => None,
        });
        Self { values: values.map(|value| value.unwrap_or(UNDEFINED)).collect() }
    }

    pub(crate) fn of(exprs: &Exprs, assignment: &[i64]) -> Self {
        let mut valuation = Self::new(exprs);
        valuation.evaluate_all(exprs, assignment);
        valuation
    }

    pub(crate) fn evaluate_all(&mut self, exprs: &Exprs, assignment: &[i64]) {
        self.evaluate(exprs, exprs.ids(), assignment);
    }

    /// `ids` ascend, and include every operand that is not a constant or up to date.
    pub(crate) fn evaluate(&mut self, exprs: &Exprs, ids: impl Iterator<Item = ExprId>, assignment: &[i64]) {
        for id in ids {
            self.values[id.index()] = self.value_of(&exprs[id], assignment).unwrap_or(UNDEFINED);
        }
    }

    /// Gives an integer expression a value, whatever its operands are.
    pub(crate) fn assume(&mut self, id: ExprId, value: Option<i64>) {
        self.values[id.index()] = value.unwrap_or(UNDEFINED);
    }

    pub(crate) fn int(&self, id: ExprId) -> Option<i64> {
        Some(self.values[id.index()]).filter(|&value| value != UNDEFINED)
    }

    pub(crate) fn real(&self, id: ExprId) -> Option<f64> {
        self.int(id).map(|bits| f64::from_bits(bits as u64))
    }

    /// The value of an integer or a real.
    pub(crate) fn number(&self, exprs: &Exprs, id: ExprId) -> Option<f64> {
        if exprs.is_real(id) { self.real(id) } else { self.int(id).map(|value| value as f64) }
    }

    pub(crate) fn holds(&self, condition: ExprId) -> bool {
        self.values[condition.index()] == 1
    }

    /// The logarithm of an integer or real weight, or `None` if it is not above 0. Products, quotients,
    /// powers and `exp` are taken in logarithms, so a weight too small or large for a double still counts.
    pub(crate) fn log10_weight(&self, exprs: &Exprs, id: ExprId) -> Option<f64> {
        let value = self.number(exprs, id);
        if let Some(value) = value.filter(|value| value.is_normal()) {
            return (value > 0.0).then(|| value.log10());
        }
        let log = |operand| self.log10_weight(exprs, operand);
        let from_parts = || match exprs[id] {
            Expr::Real(Real::Unary(RealUnary::Exp, power)) => Some(self.real(power)? * LOG10_E),
            Expr::Real(Real::Binary(RealBinary::Multiply, a, b)) if a == b => Some(2.0 * log(a)?),
            Expr::Real(Real::Binary(RealBinary::Multiply, a, b)) => Some(log(a)? + log(b)?),
            Expr::Real(Real::Binary(RealBinary::Divide, a, b)) => Some(log(a)? - log(b)?),
            Expr::Real(Real::Binary(RealBinary::Power, a, b)) => Some(log(a)? * self.real(b)?),
            Expr::If(condition, then, otherwise) => log(if self.holds(condition) { then } else { otherwise }),
            Expr::Element(index, ref options) => log(self.chosen(index, options)?),
            _ => None,
        };
        from_parts().or(value.map(f64::log10)).filter(|log| log.is_finite())
    }

    pub(crate) fn chosen(&self, index: ExprId, options: &[ExprId]) -> Option<ExprId> {
        options.get(usize::try_from(self.int(index)?).ok()?).copied()
    }

    fn extreme(&self, items: &[Optional<ExprId>], pick: fn(i64, i64) -> i64) -> Option<i64> {
        present(items, &|id| self.int(id)).map(|&item| self.int(item)).reduce(|a, b| Some(pick(a?, b?)))?
    }

    /// A result beyond the limit needs a value outside its domain, and is undefined.
    fn value_of(&self, expr: &Expr, assignment: &[i64]) -> Option<i64> {
        let condition = |holds: bool| Some(i64::from(holds));
        match *expr {
            Expr::Const(value) => Some(value),
            Expr::Undefined => None,
            Expr::Var(variable) => Some(assignment[variable.index()]),
            Expr::Linear(ref terms, offset) => {
                within_limit(terms.iter().try_fold(i128::from(offset), |sum, &(coefficient, operand)| {
                    sum.checked_add(i128::from(coefficient) * i128::from(self.int(operand)?))
                })?)
            }
            Expr::Arithmetic(operator, a, b) => within_limit(operator.apply(self.int(a)?, self.int(b)?)?),
            Expr::Abs(operand) => self.int(operand).map(i64::abs),
            Expr::Min(ref items) => self.extreme(items, i64::min),
            Expr::Max(ref items) => self.extreme(items, i64::max),
            Expr::CountDistinct(ref items) => {
                Some(sorted(items, &|id| self.int(id))?.chunk_by(i64::eq).count() as i64)
            }
            Expr::Within(operand, low, high) => {
                self.int(operand).filter(|value| (low..=high).contains(value))
            }
            Expr::If(test, then, otherwise) => self.int(if self.holds(test) { then } else { otherwise }),
            Expr::Element(index, ref options) => self.int(self.chosen(index, options)?),
            Expr::Compare(relation, a, b) => {
                condition(self.int(a).zip(self.int(b)).is_some_and(|(a, b)| relation.holds(a, b)))
            }
            Expr::In(operand, ref set) => {
                condition(self.int(operand).is_some_and(|value| set.contains(value)))
            }
            Expr::Defined(operand) => condition(self.int(operand).is_some()),
            Expr::Not(operand) => condition(!self.holds(operand)),
            Expr::And(ref parts) => condition(parts.iter().all(|&part| self.holds(part))),
            Expr::Or(ref parts) => condition(parts.iter().any(|&part| self.holds(part))),
            Expr::Global(ref global) => condition(global.holds(&|id| self.int(id))),
            Expr::Real(real) => self.value_of_real(real),
        }
    }

    fn value_of_real(&self, real: Real) -> Option<i64> {
        match real {
            Real::Const(value) => stored(value),
            Real::FromInt(operand) => stored(self.int(operand)? as f64),
            Real::Unary(operator, operand) => stored(operator.apply(self.real(operand)?)),
            Real::Binary(operator, a, b) => stored(operator.apply(self.real(a)?, self.real(b)?)),
            Real::Compare(relation, a, b) => {
                Some(self.real(a).zip(self.real(b)).is_some_and(|(a, b)| relation.holds(a, b)).into())
            }
            Real::Round(rounding, operand) => within_limit(rounding.apply(self.real(operand)?)),
        }
    }
}

fn stored(real: f64) -> Option<i64> {
    real.is_finite().then_some((real + 0.0).to_bits() as i64)
}
