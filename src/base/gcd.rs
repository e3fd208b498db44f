//! Euclid's algorithm.

/// Never negative, and 0 only if all the numbers are.
pub(crate) fn greatest_common_divisor(numbers: impl IntoIterator<Item = i128>) -> i128 {
    fn of_two(a: i128, b: i128) -> i128 {
        if b == 0 { a.abs() } else { of_two(b, a % b) }
    }
    numbers.into_iter().fold(0, |divisor, number| if divisor == 1 { 1 } else { of_two(number, divisor) })
}
