//! How far a condition is from the truth that is asked of it. Only 0 has an exact meaning.

use super::agenda::UNIT;
use super::invariants::Invariants;
use super::wiring::as_test;
use crate::engines::shortfall::shortfall;
use crate::graph::{Expr, ExprId, Exprs, Relation};

/// Values that are only tested for equality are often labels, of which none is nearer than another.
fn compares_amounts(exprs: &Exprs, id: ExprId) -> bool {
    match exprs[id] {
        Expr::Compare(Relation::Less | Relation::LessOrEqual, ..) => true,
        Expr::Compare(_, a, b) => {
            as_test(exprs, id).is_none() && exprs.as_variable(a).and(exprs.as_variable(b)).is_none()
        }
        _ => false,
    }
}

/// Visits the expressions that `distance` depends on. Both look through so many levels of small connectives.
pub(super) fn for_each_input(
    exprs: &Exprs,
    id: ExprId,
    (levels, few_parts): (u32, usize),
    visit: &mut impl FnMut(ExprId),
) {
    match exprs[id] {
        Expr::Not(operand) if levels > 0 => for_each_input(exprs, operand, (levels - 1, few_parts), visit),
        Expr::And(ref parts) | Expr::Or(ref parts) if levels > 0 && parts.len() <= few_parts => {
            parts.iter().for_each(|&part| for_each_input(exprs, part, (levels - 1, few_parts), visit));
        }
        Expr::Compare(_, a, b) if compares_amounts(exprs, id) => [a, b].into_iter().for_each(visit),
        _ => visit(id),
    }
}

pub(super) fn distance(
    network: &Invariants<'_>,
    id: ExprId,
    truth: bool,
    (levels, few_parts): (u32, usize),
) -> u64 {
    let Invariants { exprs, valuation, .. } = network;
    if valuation.holds(id) == truth {
        return 0;
    }
    let expr = &exprs[id];
    let faults = || network.tally(id).map(|tally| tally.faults(expr));
    let estimate = match *expr {
        Expr::Not(operand) if levels > 0 => Some(distance(network, operand, !truth, (levels - 1, few_parts))),
        Expr::And(ref parts) | Expr::Or(ref parts) => {
            let each = parts.iter().map(|&part| distance(network, part, truth, (levels - 1, few_parts)));
            match (levels > 0 && parts.len() <= few_parts, truth == matches!(expr, Expr::And(_))) {
                (true, true) => each.reduce(u64::saturating_add),
                (true, false) => each.min(),
                (false, true) => faults(),
                (false, false) => None,
            }
        }
        Expr::Compare(relation, a, b) if compares_amounts(exprs, id) => {
            valuation.int(a).zip(valuation.int(b)).map(|(a, b)| {
                let must_pass =
                    matches!((relation, truth), (Relation::Less, true) | (Relation::LessOrEqual, false));
                a.abs_diff(b) + u64::from(must_pass)
            })
        }
        Expr::Global(ref global) if truth => faults().or_else(|| shortfall(global, valuation)),
        _ => None,
    };
    estimate.unwrap_or(1).max(1)
}

/// About how much an expression changes when one variable does, and at least 1.
pub(super) fn stride(exprs: &Exprs, id: ExprId, levels: u32, is_rule: bool) -> f64 {
    let below = |operand| stride(exprs, operand, levels - 1, false);
    let estimate = match exprs[id] {
        _ if levels == 0 => 1.0,
        Expr::Compare(_, a, b) if is_rule => below(a).max(below(b)),
        Expr::Abs(operand) => below(operand),
        Expr::Linear(ref terms, _) => {
            let sample = terms.iter().step_by(terms.len() / 8 + 1);
            let strides = sample.clone().map(|&(by, operand)| (by as f64).abs() * below(operand));
            strides.sum::<f64>() / sample.count().max(1) as f64
        }
        Expr::Element(..) | Expr::If(..) | Expr::Arithmetic(..) => {
            let (low, high) = exprs.real_range(id);
            (high - low) / 8.0
        }
        _ => 1.0,
    };
    estimate.max(1.0)
}

/// Puts rules of any scale on one footing: a unit for being broken, and another for each stride beyond.
pub(super) fn grade(distance: u128, stride: f64) -> u64 {
    match distance {
        0 | 1 => distance as u64 * UNIT,
        _ => UNIT.saturating_add(((distance - 1) as f64 * UNIT as f64 / stride).ceil() as u64),
    }
}
