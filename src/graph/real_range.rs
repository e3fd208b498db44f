//! Interval arithmetic on real expressions.

use super::{RealBinary, RealUnary};

/// The least and greatest value, either perhaps infinite. Rounding is monotone, so the ends need no slack.
pub(super) type RealRange = (f64, f64);

const ANY: RealRange = (f64::NEG_INFINITY, f64::INFINITY);

pub(super) fn hull(a: RealRange, b: RealRange) -> RealRange {
    (a.0.min(b.0), a.1.max(b.1))
}

pub(super) fn unary(operator: RealUnary, (low, high): RealRange) -> RealRange {
    match operator {
        RealUnary::Abs => (low.max(-high).max(0.0), high.max(-low)),
        RealUnary::Exp => (low.exp(), high.exp()),
        RealUnary::Sqrt | RealUnary::Log => (operator.apply(low.max(0.0)), operator.apply(high.max(0.0))),
    }
}

pub(super) fn binary(operator: RealBinary, a: RealRange, b: RealRange) -> RealRange {
    let (a, b) = match operator {
        RealBinary::Divide if b.0 < 0.0 && 0.0 < b.1 => return ANY,
        // The sign of a zero end tells from which side the divisor comes near it.
        RealBinary::Divide if b.0 == 0.0 => (a, (0.0, b.1)),
        RealBinary::Divide if b.1 == 0.0 => (a, (b.0, -0.0)),
        RealBinary::Power if b.0 % 2.0 == 0.0 => (unary(RealUnary::Abs, a), b),
        _ => (a, b),
    };
    let corners = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].map(|(a, b)| operator.apply(a, b));
    let ends = corners.map(|value| if value.is_nan() { 0.0 } else { value }).map(|value| (value, value));
    ends.into_iter().fold(ends[0], hull)
}
