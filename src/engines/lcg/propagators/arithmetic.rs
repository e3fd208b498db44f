//! What the arithmetic constraints share.

use crate::engines::lcg::solver::{Literal, Solver, View};

pub(super) fn is_wide(solver: &Solver, view: View) -> bool {
    solver.trail.upper(view).abs_diff(solver.trail.lower(view)) > solver.params().widest_creeping
}

/// As a bound on a view, the result means what the exact value would.
pub(super) fn saturated(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The lower bound that a literal on a view's variable gives the view.
pub(super) fn bound_of(view: View, literal: Literal) -> i64 {
    debug_assert_eq!(view.var, literal.var);
    literal.least.saturating_add(view.offset)
}

/// `enforcer → Σ coefficient · view = 0`
pub(super) fn sum_is_zero(solver: &mut Solver, enforcer: Literal, terms: &[(i64, View)]) {
    solver.add_linear(enforcer, terms.iter().copied(), 0);
    solver.add_linear(enforcer, terms.iter().map(|&(coefficient, view)| (-coefficient, view)), 0);
}
