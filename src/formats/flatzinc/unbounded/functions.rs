//! What each function says of the bounds of its result and its operands, over all the integers.

use super::super::arithmetic::root;
use super::super::items::{FznItems, FznValue};
use super::super::predicates::FznOp;
use super::infer::Store;
use crate::graph::Bounds;

/// `None` if no values fit. What is linear is left to the rows.
pub(super) fn narrow(
    function: FznOp,
    arguments: &[FznValue],
    items: &FznItems,
    store: &mut Store,
) -> Option<()> {
    let (result, operands) = function.split(arguments);
    let (a, b) = (operands[0], operands[operands.len() - 1]);
    match function {
        FznOp::Plus => Some(()),
        FznOp::BoolToInt => store.narrow(result, store.of(a)),
        FznOp::Abs => {
            store.narrow(result, absolute(store.of(a)))?;
            store.narrow(a, Bounds::around_zero(store.of(result).high))
        }
        FznOp::Times if a == b => power(a, FznValue::Int(2), result, store),
        FznOp::Times => {
            store.narrow(result, corners(store.of(a), store.of(b), i128::saturating_mul))?;
            [(a, b), (b, a)].into_iter().try_for_each(|(own, other)| {
                let (product, other) = (store.of(result), store.of(other));
                let is_free = product.contains(0) && other.contains(0);
                if is_free { Some(()) } else { store.narrow(own, quotient(product, other)?) }
            })
        }
        FznOp::Div => {
            store.narrow(result, quotient(store.of(a), store.of(b))?)?;
            let multiple =
                store.of(result).magnitude().saturating_add(1).saturating_mul(store.of(b).magnitude());
            store.narrow(a, Bounds::around_zero(multiple))
        }
        FznOp::Mod => {
            store.narrow(result, store.of(a).hull(Bounds::between(0, 0)))?;
            store.narrow(result, Bounds::around_zero(store.of(b).magnitude() - 1))
        }
        FznOp::Power => power(a, b, result, store),
        FznOp::Min | FznOp::Max | FznOp::ArrayMin | FznOp::ArrayMax => {
            let all = operands.iter().flat_map(|it| items.elements(it));
            store.narrow(result, all.map(|&it| store.of(it)).reduce(Bounds::hull)?)
        }
        FznOp::Element => {
            let options = items.elements(&b);
            store.narrow(a, Bounds::new(1, options.len() as i128))?;
            let Bounds { low, high } = store.of(a);
            let reachable = options[low as usize - 1..high as usize].iter();
            store.narrow(result, reachable.map(|&it| store.of(it)).reduce(Bounds::hull)?)
        }
    }
}

fn absolute(operand: Bounds) -> Bounds {
    Bounds::new(operand.low.max(-operand.high).max(0), operand.magnitude())
}

/// For an operator that is monotone in each operand.
fn corners(a: Bounds, b: Bounds, operator: fn(i128, i128) -> i128) -> Bounds {
    let [p, q, r, s] =
        [(a.low, b.low), (a.low, b.high), (a.high, b.low), (a.high, b.high)].map(|(a, b)| operator(a, b));
    Bounds::new(p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

/// Rounded towards 0. `None` if the divisor can only be 0.
fn quotient(dividend: Bounds, divisor: Bounds) -> Option<Bounds> {
    let signs = [Bounds::at_most(-1), Bounds::at_least(1)].map(|sign| divisor.intersection(sign));
    let divisors = signs.into_iter().filter(|it| !it.is_empty());
    divisors.map(|it| corners(dividend, it, |a, b| a / b)).reduce(Bounds::hull)
}

/// A negative exponent gives -1, 0 or 1.
fn power(base: FznValue, exponent: FznValue, result: FznValue, store: &mut Store) -> Option<()> {
    let (size, Bounds { low, high }) = (absolute(store.of(base)), store.of(exponent));
    let raised = |base: i128, exponent: i128| base.saturating_pow(exponent.clamp(0, 128) as u32);
    store.narrow(result, Bounds::around_zero(raised(size.high, high).max(1)))?;
    if store.of(base).low >= 0 || (low == high && low % 2 == 0) {
        store.narrow(result, Bounds::at_least(if low > 0 { raised(size.low, low) } else { 0 }))?;
    }
    if absolute(store.of(result)).low > 1 {
        store.narrow(exponent, Bounds::at_least(1))?;
    }
    let most = store.of(result).magnitude();
    if most == Bounds::INFINITY {
        return Some(());
    }
    if low > 0 {
        store.narrow(base, Bounds::around_zero(root(most, low.min(128) as u32)))?;
    }
    if size.low > 1 { store.narrow(exponent, Bounds::at_most(most.max(1).ilog2().into())) } else { Some(()) }
}
