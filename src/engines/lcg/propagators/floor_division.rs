//! `dividend = quotient · divisor + remainder`, where the remainder has the divisor's sign and a smaller
//! magnitude. With a constant divisor this is linear.

use super::arithmetic::sum_is_zero;
use super::product::product;
use crate::engines::lcg::solver::{Literal, Solver, View};
use crate::graph::{IntSet, LIMIT};

/// Keeps the divisor from 0.
pub(crate) fn floor_division(
    solver: &mut Solver,
    dividend: View,
    divisor: View,
    quotient: View,
    remainder: View,
) {
    solver.restrict(divisor, &IntSet::from_ranges([(-LIMIT, -1), (1, LIMIT)]));
    for (dividend, divisor, remainder) in [(dividend, divisor, remainder), (-dividend, -divisor, -remainder)]
    {
        let is_positive = divisor.at_least(1);
        solver.add_clause([!is_positive, remainder.at_least(0)]);
        solver.add_precedence(is_positive, remainder, 1, divisor);
        solver.add_clause([!is_positive, dividend.at_most(-1), quotient.at_least(0)]);
        solver.add_clause([!is_positive, dividend.at_least(0), quotient.at_most(-1)]);
    }
    let mut terms = vec![(-1, dividend), (1, remainder)];
    match solver.trail.fixed(divisor) {
        Some(divisor) => terms.push((divisor, quotient)),
        None => terms.extend(multiple(solver, dividend, divisor, quotient)),
    }
    sum_is_zero(solver, Literal::TRUE, &terms);
}

/// Terms that add up to `quotient · divisor`.
fn multiple(solver: &mut Solver, dividend: View, divisor: View, quotient: View) -> Vec<(i64, View)> {
    let magnitude = |view: View| solver.trail.upper(view).max(-solver.trail.lower(view));
    let most = magnitude(dividend).saturating_add(magnitude(divisor));
    let times_divisor = |solver: &mut Solver, factor: View| {
        let most = most.min(LIMIT);
        let result = solver.new_variable(-most, most).into();
        product(solver, factor, divisor, result);
        result
    };
    if most <= LIMIT {
        return vec![(1, times_divisor(solver, quotient))];
    }
    // The multiple may not fit a variable. With a negative quotient raised by 1, it is within the dividend.
    let is_negative = solver.indicator(quotient.at_most(-1));
    let raised = solver.new_variable(-LIMIT, LIMIT).into();
    sum_is_zero(solver, Literal::TRUE, &[(1, quotient), (1, is_negative), (-1, raised)]);
    vec![(1, times_divisor(solver, raised)), (-1, times_divisor(solver, is_negative))]
}
