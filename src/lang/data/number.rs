//! Reads decimal numbers exactly.

use crate::graph::within_limit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NumberError {
    NotANumber,
    Fraction,
    TooLarge,
}

/// Takes any decimal form of a whole number, such as `12.0` or `1.2e1`, without rounding through a double.
pub(super) fn integer(text: &str) -> Result<i64, NumberError> {
    let value = text.parse().or_else(|_| whole_decimal(text))?;
    within_limit(value.into()).ok_or(NumberError::TooLarge)
}

pub(super) fn real(text: &str) -> Result<f64, NumberError> {
    let value = decimal(text)?;
    if value.is_finite() { Ok(value) } else { Err(NumberError::TooLarge) }
}

/// Unlike `parse`, takes no `inf` or `nan`.
fn decimal(text: &str) -> Result<f64, NumberError> {
    text.parse().ok().filter(|_| text.contains(|c: char| c.is_ascii_digit())).ok_or(NumberError::NotANumber)
}

fn whole_decimal(text: &str) -> Result<i64, NumberError> {
    let sign = if decimal(text)?.is_sign_negative() { -1 } else { 1 };
    let unsigned = text.trim_start_matches(['-', '+']);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significant = digits.trim_end_matches('0');
    if significant.is_empty() {
        return Ok(0);
    }
    let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX });
    let zeros = i64::from(exponent) + whole.len() as i64 - significant.len() as i64;
    if zeros < 0 {
        return Err(NumberError::Fraction);
    }
    let scaled = || significant.parse::<i64>().ok()?.checked_mul(10_i64.checked_pow(zeros.try_into().ok()?)?);
    scaled().map(|size| sign * size).ok_or(NumberError::TooLarge)
}

#[cfg(test)]
mod tests {
    use super::NumberError::{Fraction, NotANumber, TooLarge};
    use super::{integer, real};

    #[test]
    fn whole_numbers_are_exact_in_every_form() {
        for (text, value) in
            [("12.0", 12), ("-1.20e1", -12), ("1200E-2", 12), ("0e99999999999", 0), ("-0.0", 0)]
        {
            assert_eq!(integer(text), Ok(value), "{text}");
        }
        assert_eq!(integer("4611686018427387903.0"), Ok((1 << 62) - 1));
        assert_eq!(integer("-4611686018427387904"), Ok(-1 << 62));
    }

    #[test]
    fn nothing_is_rounded_or_wrapped() {
        for text in ["4611686018427387905", "-9223372036854775808", "18446744073709551617", "1e99999999999"] {
            assert_eq!(integer(text), Err(TooLarge), "{text}");
        }
        for text in ["2.5", "1.0000000000000000000001", "1e-99999999999"] {
            assert_eq!(integer(text), Err(Fraction), "{text}");
        }
        assert_eq!([real("1e999"), real("inf"), real("")], [Err(TooLarge), Err(NotANumber), Err(NotANumber)]);
    }
}
