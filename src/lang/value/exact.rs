//! Reals as fractions. A result whose terms would pass the limit on integers has none, and a double stands in for it.

use num_rational::Ratio;
use num_traits::ToPrimitive;

use super::Val;
use crate::graph::{RealBinary, Rounding, within_limit};

/// Reduced, with both terms within the limit.
pub(crate) type Fraction = Ratio<i64>;

/// No operation on two fractions overflows in this.
pub(crate) type WideFraction = Ratio<i128>;

pub(crate) fn widened(value: Fraction) -> WideFraction {
    Ratio::new_raw((*value.numer()).into(), (*value.denom()).into())
}

pub(crate) fn narrowed(value: WideFraction) -> Option<Fraction> {
    Some(Ratio::new_raw(within_limit(*value.numer())?, within_limit(*value.denom())?))
}

/// The nearest double.
pub(crate) fn approximated(value: Fraction) -> f64 {
    value.to_f64().unwrap_or_default()
}

/// A half goes away from 0.
pub(crate) fn rounded(value: WideFraction, rounding: Rounding) -> i128 {
    match rounding {
        Rounding::Nearest => value.round(),
        Rounding::Down => value.floor(),
        Rounding::Up => value.ceil(),
    }
    .to_integer()
}

/// A number such as `-12.5e3`, which a double has been read from.
pub(crate) fn decimal(text: &str) -> Option<Fraction> {
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let fraction = fraction.trim_end_matches('0');
    let digits: i128 = [whole, fraction].concat().parse().ok()?;
    let places = i64::try_from(fraction.len()).ok()?.checked_sub(exponent.parse().ok()?)?;
    let power = 10_i128.checked_pow(places.unsigned_abs().try_into().ok()?)?;
    narrowed(if places > 0 { Ratio::new(digits, power) } else { digits.checked_mul(power)?.into() })
}

fn power(base: Fraction, times: i64) -> Option<Fraction> {
    let raised = |term: &i64| within_limit(term.checked_pow(times.try_into().ok()?)?.into());
    Some(Ratio::new_raw(raised(base.numer())?, raised(base.denom())?))
}

impl Val {
    /// A real as it was written, of which `nearest` is the double.
    pub(crate) fn written_real(text: &str, nearest: f64) -> Self {
        decimal(text).map_or(Self::Real(nearest + 0.0), Self::Exact)
    }

    /// A bool, an integer or an exact real.
    pub(crate) fn as_fraction(&self) -> Option<Fraction> {
        if let Self::Exact(value) = *self { Some(value) } else { self.as_int().map(Fraction::from) }
    }

    /// An operation on two constant numbers. The result may be infinite, or not a number.
    pub(crate) fn real_result(operator: RealBinary, left: &Self, right: &Self) -> Option<Self> {
        let exact = left.as_fraction().zip(right.as_fraction()).and_then(|(a, b)| match operator {
            RealBinary::Add => narrowed(widened(a) + widened(b)),
            RealBinary::Subtract => narrowed(widened(a) - widened(b)),
            RealBinary::Multiply => narrowed(widened(a) * widened(b)),
            RealBinary::Divide => narrowed((*b.numer() != 0).then(|| widened(a) / widened(b))?),
            RealBinary::Power => power(a, b.to_integer()),
            RealBinary::Min => Some(a.min(b)),
            RealBinary::Max => Some(a.max(b)),
        });
        exact
            .map(Self::Exact)
            .or_else(|| Some(Self::Real(operator.apply(left.as_real()?, right.as_real()?) + 0.0)))
    }
}

/// With so many places, where a half goes away from 0.
pub(crate) fn with_places(value: Fraction, places: usize) -> String {
    let (mut rest, unit) = (value.numer().unsigned_abs() as u128, *value.denom() as u128);
    let mut digits = format!("0{}", rest / unit).into_bytes();
    for _ in 0..places {
        rest = rest % unit * 10;
        digits.push(b'0' + (rest / unit) as u8);
    }
    if let Some(last) = digits.iter().rposition(|&it| it != b'9').filter(|_| 2 * (rest % unit) >= unit) {
        digits[last] += 1;
        digits[last + 1..].fill(b'0');
    }
    let sign = if *value.numer() < 0 && digits.iter().any(|&it| it != b'0') { "-" } else { "" };
    let text = String::from_utf8_lossy(&digits[usize::from(digits[0] == b'0')..]);
    let (whole, fraction) = text.split_at(text.len() - places);
    format!("{sign}{whole}{}{fraction}", if places > 0 { "." } else { "" })
}

#[test]
fn decimals_are_read_and_shown_without_a_double() {
    for (text, value) in
        [("0.1", (1, 10)), ("-12.50e1", (-125, 1)), (".5", (1, 2)), ("-0.25", (-1, 4)), ("15E-2", (3, 20))]
    {
        assert_eq!(decimal(text), Some(value.into()), "{text}");
    }
    assert_eq!(["1e-19", "1e19", "1e99999999999999999999"].map(decimal), [None; 3]);
    let shown = [("2.675", 2), ("-9.996", 2), ("-0.004", 2), ("99.5", 0), ("0.5", 3)];
    assert_eq!(
        shown.map(|(text, places)| with_places(decimal(text).unwrap(), places)),
        ["2.68", "-10.00", "0.00", "100", "0.500"]
    );
}
