//! FlatZinc's division, remainder and power, in terms of the graph's operators.

use crate::graph::{Arithmetic, Expr, ExprId, Exprs, Range, Relation};

/// With a greater exponent, only the powers of -1, 0 and 1 are within the limit.
const GREATEST_EXPONENT: i64 = 62;

/// Adds an expression, or gives the constant that the domains make of it.
pub(super) fn folded(exprs: &mut Exprs, expr: Expr) -> ExprId {
    let id = exprs.add(expr);
    exprs.range(id).fixed().map_or(id, |value| exprs.constant(value))
}

pub(super) fn magnitude(range: Range) -> i64 {
    range.low.abs().max(range.high.abs())
}

pub(super) fn absolute(exprs: &mut Exprs, operand: ExprId) -> ExprId {
    if exprs.range(operand).low >= 0 { operand } else { folded(exprs, Expr::Abs(operand)) }
}

/// Whether two conditions are both true or both false.
pub(super) fn equivalent(exprs: &mut Exprs, a: ExprId, b: ExprId) -> ExprId {
    match (a, b) {
        (ExprId::TRUE, other) | (other, ExprId::TRUE) => other,
        (ExprId::FALSE, other) | (other, ExprId::FALSE) => exprs.not(other),
        _ => exprs.compare(Relation::Equal, a, b),
    }
}

fn is_negative(exprs: &mut Exprs, operand: ExprId) -> ExprId {
    folded(exprs, Expr::Compare(Relation::Less, operand, ExprId::FALSE))
}

/// `Div` or `Mod` with the quotient rounded towards 0, so that a remainder has the dividend's sign.
pub(super) fn truncating(exprs: &mut Exprs, operator: Arithmetic, a: ExprId, b: ExprId) -> ExprId {
    let (dividend, divisor) = (exprs.range(a), exprs.range(b));
    if (dividend.low >= 0 && divisor.low >= 0) || (dividend.high <= 0 && divisor.high <= 0) {
        return folded(exprs, Expr::Arithmetic(operator, a, b));
    }
    let unsigned = Expr::Arithmetic(operator, absolute(exprs, a), absolute(exprs, b));
    let unsigned = folded(exprs, unsigned);
    let negated = exprs.linear(&[(-1, unsigned)], 0);
    let a_is_negative = is_negative(exprs, a);
    let b_is_negative = if operator == Arithmetic::Div { is_negative(exprs, b) } else { ExprId::FALSE };
    let same_sign = equivalent(exprs, a_is_negative, b_is_negative);
    exprs.choose(same_sign, unsigned, negated)
}

/// The power, where a negative exponent gives `1 div base ^ -exponent`. It may be undefined where its
/// magnitude would be above `bound`, which keeps it within the limit.
pub(super) fn power(exprs: &mut Exprs, base: ExprId, exponent: ExprId, bound: i64) -> ExprId {
    let Range { low, high, .. } = exprs.range(exponent);
    let first = low.max(0);
    let options = (first..=high.min(GREATEST_EXPONENT)).map(|it| fixed_power(exprs, base, it, bound));
    let options: Vec<_> = options.collect();
    let index = exprs.shifted(exponent, -first);
    let mut result =
        if options.is_empty() { ExprId::UNDEFINED } else { exprs.element(index, options.into()) };
    if low < 0 {
        let is_zero = exprs.compare(Relation::Equal, base, ExprId::FALSE);
        let fraction = exprs.choose(is_zero, ExprId::UNDEFINED, ExprId::FALSE);
        let size = absolute(exprs, base);
        let is_unit = exprs.compare(Relation::Equal, size, ExprId::TRUE);
        let unit = small_base_power(exprs, base, exponent);
        let inverse = exprs.choose(is_unit, unit, fraction);
        let applies = is_negative(exprs, exponent);
        result = exprs.choose(applies, inverse, result);
    }
    if high > GREATEST_EXPONENT {
        let greatest = exprs.constant(GREATEST_EXPONENT);
        let applies = exprs.compare(Relation::Less, greatest, exponent);
        let small = small_base_power(exprs, base, exponent);
        result = exprs.choose(applies, small, result);
    }
    result
}

/// Defined for a base of -1, 0 or 1, for which only the parity of an exponent other than 0 matters.
fn small_base_power(exprs: &mut Exprs, base: ExprId, exponent: ExprId) -> ExprId {
    let two = exprs.constant(2);
    let parity = folded(exprs, Expr::Arithmetic(Arithmetic::Mod, exponent, two));
    let is_odd = exprs.compare(Relation::Equal, parity, ExprId::TRUE);
    let odd = exprs.within(base, -1, 1);
    let even = absolute(exprs, odd);
    exprs.choose(is_odd, odd, even)
}

fn fixed_power(exprs: &mut Exprs, base: ExprId, exponent: i64, bound: i64) -> ExprId {
    match exponent {
        0 => ExprId::TRUE,
        1 => base,
        _ => {
            let greatest = root(bound.into(), exponent as u32) as i64;
            let base = exprs.within(base, -greatest, greatest);
            let exponent = exprs.constant(exponent);
            folded(exprs, Expr::Arithmetic(Arithmetic::Power, base, exponent))
        }
    }
}

/// The greatest integer below 2^64 whose power is at most `bound`, which is finite and not negative.
pub(super) fn root(bound: i128, degree: u32) -> i128 {
    let fits = |base: i128| base.saturating_pow(degree) <= bound;
    (0..64).rev().fold(0, |root, bit| if fits(root | 1 << bit) { root | 1 << bit } else { root })
}
