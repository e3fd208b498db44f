//! `result = max(items)`: no item exceeds the result, and some item reaches it.

use super::arithmetic::is_wide;
use super::reach::reach;
use crate::engines::lcg::solver::{Literal, Solver, View};

/// There is at least one item.
pub(crate) fn maximum(solver: &mut Solver, items: &[View], result: View) {
    for &item in items {
        solver.add_precedence(Literal::TRUE, item, 0, result);
    }
    let mut items = items.to_vec();
    items.sort_unstable();
    items.dedup();
    items.retain(|&item| solver.trail.upper(item) >= solver.trail.lower(result));
    match items[..] {
        [] => solver.add_clause([]),
        [only] => solver.add_precedence(Literal::TRUE, result, 0, only),
        _ => {
            let guards = if is_wide(solver, result) { choice(solver, items.len()) } else { Vec::new() };
            reach(solver, items, guards, result);
        }
    }
}

/// New Booleans, of which at least one holds.
fn choice(solver: &mut Solver, count: usize) -> Vec<Literal> {
    let guards: Vec<_> = (0..count).map(|_| solver.new_boolean()).collect();
    solver.add_clause(guards.iter().copied());
    guards
}
