//! `result = options[index]`
//!
//! Constant options become clauses: each position implies its value, and each value needs one of its
//! positions (the support encoding of Gent 2002). Variable options bound the result from both sides.

use super::arithmetic::sum_is_zero;
use super::reach::reach;
use crate::engines::lcg::solver::{Literal, Solver, View};
use crate::graph::IntSet;

/// Positions count from 0, and the index is kept to them.
pub(crate) fn element(solver: &mut Solver, index: View, options: &[View], result: View) {
    let last = options.len() as i64 - 1;
    solver.add_clause([index.at_least(0)]);
    solver.add_clause([index.at_most(last)]);
    // A contradiction leaves the bounds as they were.
    let positions = solver.domain(index).intersection(&IntSet::range(0, last));
    let cases: Vec<_> = positions.iter().map(|at| (solver.equals(index, at), options[at as usize])).collect();
    let constants = cases.iter().map(|&(chosen, option)| Some((solver.trail.fixed(option)?, chosen)));
    match (constants.collect(), &cases[..]) {
        (Some(constants), _) => among_constants(solver, constants, result),
        (None, &[(_, only)]) => {
            sum_is_zero(solver, Literal::TRUE, &[(1, only), (-1, result)]);
            channel_values(solver, &cases, result);
        }
        (None, _) if let Some(value) = solver.trail.fixed(result) => {
            for (chosen, option) in cases {
                let has_value = solver.equals(option, value);
                solver.add_clause([!chosen, has_value]);
            }
        }
        (None, _) => among_variables(solver, &cases, result),
    }
}

fn among_constants(solver: &mut Solver, mut cases: Vec<(i64, Literal)>, result: View) {
    cases.sort_unstable();
    solver.restrict(result, &cases.iter().map(|&(value, _)| value).collect());
    let width = solver.trail.upper(result).abs_diff(solver.trail.lower(result));
    let is_encoded = width <= solver.params().element_result_width.max(cases.len() as u64);
    for same in cases.chunk_by(|a, b| a.0 == b.0) {
        let value = same[0].0;
        let has_value = if is_encoded {
            vec![solver.equals(result, value)]
        } else {
            vec![result.at_least(value), result.at_most(value)]
        };
        for &(_, chosen) in same {
            has_value.iter().for_each(|&part| solver.add_clause([!chosen, part]));
        }
        solver.add_clause(has_value.iter().map(|&part| !part).chain(same.iter().map(|case| case.1)));
    }
}

fn among_variables(solver: &mut Solver, cases: &[(Literal, View)], result: View) {
    let (guards, options): (Vec<_>, Vec<_>) = cases.iter().copied().unzip();
    reach(solver, options.iter().map(|&option| -option).collect(), guards.clone(), -result);
    reach(solver, options, guards, result);
    channel_values(solver, cases, result);
}

/// `chosen → (option = value ↔ result = value)`, if the result has few values.
fn channel_values(solver: &mut Solver, cases: &[(Literal, View)], result: View) {
    let count = solver.domain(result).len();
    if count <= 2
        || count > solver.params().element_result_width
        || count * cases.len() as u64 > solver.params().element_channels
    {
        return;
    }
    for (value, in_result) in solver.values(result) {
        for &(chosen, option) in cases {
            let in_option = solver.equals(option, value);
            solver.add_clause([!chosen, !in_option, in_result]);
            solver.add_clause([!chosen, in_option, !in_result]);
        }
    }
}
