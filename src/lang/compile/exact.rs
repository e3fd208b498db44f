//! Exact reals that depend on variables: each is an integer expression over a constant scale.
//!
//! An operation gives `None` where it has no such form, or where the integers could pass the limit. The caller then
//! computes in doubles, which only a factor or an output may use.

use num_integer::Integer;

use super::evaluator::ModelEvaluator;
use super::terms::term;
use crate::graph::{Arithmetic, Expr, ExprId, LIMIT, RealBinary, Relation, Rounding, within_limit};
use crate::lang::value::exact::{Fraction, narrowed, widened};
use crate::lang::value::{Sort, Symbolic, Val};

/// `expr / scale`, with a scale above 0.
#[derive(Clone, Copy)]
pub(super) struct Scaled {
    pub(super) expr: ExprId,
    pub(super) scale: i64,
}

impl From<Scaled> for Val {
    fn from(Scaled { expr, scale }: Scaled) -> Self {
        term(expr, Sort::Exact(scale))
    }
}

/// The scale of a value that is exact.
fn scale_of(value: &Val) -> Option<i64> {
    match value {
        Val::Symbolic(Symbolic::Term(_, Sort::Exact(scale))) => Some(*scale),
        Val::Symbolic(Symbolic::Term(_, Sort::Real)) => None,
        Val::Symbolic(_) => Some(1),
        _ => Some(*value.as_fraction()?.denom()),
    }
}

fn common_multiple(a: i64, b: i64) -> Option<i64> {
    if a % b == 0 { Some(a) } else { within_limit(i128::from(a).lcm(&b.into())) }
}

impl ModelEvaluator<'_> {
    /// The greatest magnitude, and at least 1.
    fn magnitude(&self, id: ExprId) -> i128 {
        let range = self.graph.exprs.range(id);
        if range.is_empty() { 1 } else { range.low.abs().max(range.high.abs()).max(1).into() }
    }

    pub(super) fn scaled(&mut self, value: &Val) -> Option<Scaled> {
        let expr = match value {
            Val::Symbolic(Symbolic::Term(id, _)) => *id,
            Val::Symbolic(_) => ExprId::UNDEFINED,
            _ => self.graph.exprs.constant(*value.as_fraction()?.numer()),
        };
        Some(Scaled { expr, scale: scale_of(value)? })
    }

    /// The least scale that serves all these numbers.
    pub(super) fn common_scale<'v>(&self, mut values: impl Iterator<Item = &'v Val> + Clone) -> Option<i64> {
        let scale = values.clone().try_fold(1, |scale, it| common_multiple(scale, scale_of(it)?))?;
        let fits = |value: &Val| {
            let largest = match value {
                Val::Symbolic(Symbolic::Term(id, _)) => self.magnitude(*id),
                _ => value.as_fraction().map_or(1, |it| it.numer().abs().into()),
            };
            scale_of(value).is_some_and(|own| largest * i128::from(scale / own) <= LIMIT.into())
        };
        (!self.in_factor && values.all(fits)).then_some(scale)
    }

    /// The value in units of a scale that serves it.
    pub(super) fn at_scale(&mut self, value: &Val, scale: i64) -> Option<ExprId> {
        if let Some(constant) = value.as_fraction() {
            return Some(self.graph.exprs.constant(constant.numer() * (scale / constant.denom())));
        }
        let own = self.scaled(value)?;
        Some(self.graph.exprs.linear(&[(scale / own.scale, own.expr)], 0))
    }

    /// The sum of `factor * value`, as one expression.
    pub(super) fn exact_sum<'v>(
        &mut self,
        items: impl Iterator<Item = (Fraction, &'v Val)>,
    ) -> Option<Scaled> {
        let (mut terms, mut constant) = (Vec::new(), Fraction::ZERO);
        for (factor, value) in items {
            if let Some(value) = value.as_fraction() {
                constant =
                    narrowed(widened(constant) + widened(narrowed(widened(factor) * widened(value))?))?;
            } else {
                let Scaled { expr, scale } = self.scaled(value)?;
                terms.push((narrowed(widened(factor) / i128::from(scale))?, expr));
            }
        }
        let scale =
            terms.iter().try_fold(*constant.denom(), |scale, it| common_multiple(scale, *it.0.denom()))?;
        let whole = |it: Fraction| within_limit(i128::from(*it.numer()) * i128::from(scale / it.denom()));
        let terms = terms.into_iter().map(|(by, id)| Some((whole(by)?, id))).collect::<Option<Vec<_>>>()?;
        let offset = whole(constant)?;
        terms.iter().try_fold(offset.abs(), |sum, &(by, id)| {
            within_limit(i128::from(sum) + i128::from(by.abs()) * self.magnitude(id))
        })?;
        Some(Scaled { expr: self.graph.exprs.linear(&terms, offset), scale })
    }

    fn exact_product(&mut self, a: Scaled, b: Scaled) -> Option<Scaled> {
        let scale = within_limit(i128::from(a.scale) * i128::from(b.scale))?;
        Some(Scaled { expr: self.checked_product(a.expr, b.expr)?, scale })
    }

    pub(super) fn checked_product(&mut self, a: ExprId, b: ExprId) -> Option<ExprId> {
        within_limit(self.magnitude(a) * self.magnitude(b))?;
        Some(self.graph.exprs.multiply(a, b))
    }

    pub(super) fn checked_sum(&mut self, a: ExprId, sign: i64, b: ExprId) -> Option<ExprId> {
        within_limit(self.magnitude(a) + self.magnitude(b))?;
        Some(self.graph.exprs.linear(&[(1, a), (sign, b)], 0))
    }

    /// At least one operand depends on variables. A constant divisor is not 0.
    pub(super) fn exact_binary(&mut self, operator: RealBinary, left: &Val, right: &Val) -> Option<Scaled> {
        let one = Fraction::ONE;
        match (operator, left.as_fraction(), right.as_fraction()) {
            (RealBinary::Add, ..) => self.exact_sum([(one, left), (one, right)].into_iter()),
            (RealBinary::Subtract, ..) => self.exact_sum([(one, left), (-one, right)].into_iter()),
            (RealBinary::Multiply, Some(factor), _) => self.exact_sum([(factor, right)].into_iter()),
            (RealBinary::Multiply, _, Some(factor)) => self.exact_sum([(factor, left)].into_iter()),
            (RealBinary::Multiply, ..) => {
                let (a, b) = (self.scaled(left)?, self.scaled(right)?);
                self.exact_product(a, b)
            }
            (RealBinary::Divide, _, divisor) => self.exact_sum([(divisor?.recip(), left)].into_iter()),
            (RealBinary::Power, _, times) => {
                let (base, times) = (self.scaled(left)?, u32::try_from(times?.to_integer()).ok()?);
                let scale = within_limit(base.scale.checked_pow(times)?.into())?;
                within_limit(self.magnitude(base.expr).checked_pow(times)?)?;
                let (exprs, times) = (&mut self.graph.exprs, i64::from(times));
                let exponent = exprs.constant(times);
                let expr = match times {
                    0 | 1 => exprs.linear(&[(times, base.expr)], 1 - times),
                    _ => exprs.add(Expr::Arithmetic(Arithmetic::Power, base.expr, exponent)),
                };
                Some(Scaled { expr, scale })
            }
            (RealBinary::Min | RealBinary::Max, ..) => None,
        }
    }

    /// `dividend / divisor` as an integer. It is undefined for a divisor of 0.
    pub(super) fn rounded_quotient(
        &mut self,
        rounding: Rounding,
        dividend: ExprId,
        divisor: ExprId,
    ) -> Option<ExprId> {
        within_limit(2 * (self.magnitude(dividend) + self.magnitude(divisor)))?;
        let exprs = &mut self.graph.exprs;
        if divisor == ExprId::TRUE {
            return Some(dividend);
        }
        // `floor(sign * dividend / divisor + halves / 2) * sign`
        let mut floor = |sign: i64, halves: i64| {
            let above = exprs.linear(&[(sign * (1 + halves), dividend), (halves, divisor)], 0);
            let below = exprs.linear(&[(1 + halves, divisor)], 0);
            let floor = exprs.add(Expr::Arithmetic(Arithmetic::Div, above, below));
            exprs.linear(&[(sign, floor)], 0)
        };
        let (if_positive, if_negative) = match rounding {
            Rounding::Down => return Some(floor(1, 0)),
            Rounding::Up => return Some(floor(-1, 0)),
            Rounding::Nearest => (floor(1, 1), floor(-1, 1)),
        };
        if exprs.range(dividend).low >= 0 && exprs.range(divisor).low >= 0 {
            return Some(if_positive);
        }
        let [a, b] = [dividend, divisor].map(|it| exprs.compare(Relation::Less, it, ExprId::FALSE));
        let is_positive = exprs.compare(Relation::Equal, a, b);
        Some(exprs.choose(is_positive, if_positive, if_negative))
    }
}
