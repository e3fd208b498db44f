//! What each operator gives for known operands. `None` is undefined.

use super::{Arithmetic, RealBinary, RealUnary, Rounding};

/// Every constant, domain and expression of a graph lies within `±LIMIT`.
pub(crate) const LIMIT: i64 = 1 << 62;

pub(crate) fn within_limit(value: i128) -> Option<i64> {
    (value.unsigned_abs() <= LIMIT as u128).then_some(value as i64)
}

/// Rounds down. The divisor is not 0.
fn floor_div(dividend: i64, divisor: i64) -> i64 {
    dividend / divisor - i64::from(dividend % divisor != 0 && (dividend < 0) != (divisor < 0))
}

impl Arithmetic {
    /// The result in a type wide enough to tell whether it is beyond the limit; a huge power saturates.
    pub(crate) fn apply(self, left: i64, right: i64) -> Option<i128> {
        match self {
            Self::Multiply => Some(i128::from(left) * i128::from(right)),
            Self::Div | Self::Mod if right == 0 => None,
            Self::Div => Some(floor_div(left, right).into()),
            Self::Mod => Some(i128::from(left) - i128::from(right) * i128::from(floor_div(left, right))),
            Self::Power => {
                // Past 128 only the exponent's parity matters.
                let exponent = if right > 128 { 128 + right % 2 } else { right };
                Some(i128::from(left).saturating_pow(u32::try_from(exponent).ok()?))
            }
        }
    }
}

impl RealUnary {
    /// The result may be infinite or NaN.
    pub(crate) fn apply(self, value: f64) -> f64 {
        match self {
            Self::Abs => value.abs(),
            Self::Sqrt => value.sqrt(),
            Self::Exp => value.exp(),
            Self::Log => value.ln(),
        }
    }
}

impl RealBinary {
    /// The result may be infinite or NaN.
    pub(crate) fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::Power => left.powf(right),
            Self::Min => left.min(right),
            Self::Max => left.max(right),
        }
    }
}

impl Rounding {
    /// Saturates, far beyond the limit.
    pub(crate) fn apply(self, value: f64) -> i128 {
        match self {
            Self::Nearest => value.round() as i128,
            Self::Down => value.floor() as i128,
            Self::Up => value.ceil() as i128,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Arithmetic;

    #[test]
    fn division_rounds_down_and_the_remainder_takes_the_divisors_sign() {
        for (a, b, quotient, remainder) in [(7, 2, 3, 1), (-7, 2, -4, 1), (7, -2, -4, -1), (-7, -2, 3, -1)] {
            assert_eq!(Arithmetic::Div.apply(a, b), Some(quotient));
            assert_eq!(Arithmetic::Mod.apply(a, b), Some(remainder));
        }
        assert_eq!(Arithmetic::Mod.apply(1, 0), None);
    }

    #[test]
    fn a_huge_exponent_keeps_its_parity() {
        assert_eq!(Arithmetic::Power.apply(-1, (1 << 40) + 1), Some(-1));
        assert_eq!(Arithmetic::Power.apply(2, 1 << 40), Some(i128::MAX));
    }
}
