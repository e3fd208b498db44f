//! Running totals, from which an expression of many operands gets its value without reading them.

use std::collections::BTreeMap;

use crate::graph::{Expr, ExprId, Global, Optional, Valuation, within_limit};

/// A new tally takes every term as undefined, and every item as absent.
pub(super) enum Aggregate {
    /// Of a sum, or of the parts of `And` or `Or`.
    Sum {
        total: i128,
        undefined: usize,
    },
    Bag(Box<Bag>),
}

/// The values of optional items.
#[derive(Default)]
pub(super) struct Bag {
    /// For each item: whether it takes part, and then whether it is defined.
    held: Vec<Option<Option<i64>>>,
    counts: BTreeMap<i64, u32>,
    present: usize,
    undefined: usize,
}

pub(super) fn optional_items(expr: &Expr) -> Option<&[Optional<ExprId>]> {
    match expr {
        Expr::Min(items) | Expr::Max(items) | Expr::CountDistinct(items) => Some(items),
        Expr::Global(global) if let Global::AllDifferent(items) = &**global => Some(items),
        _ => None,
    }
}

impl Aggregate {
    pub(super) fn of(expr: &Expr, few_operands: usize) -> Option<Self> {
        let sum = |total: i64, undefined| {
            (undefined > few_operands).then_some(Self::Sum { total: total.into(), undefined })
        };
        match expr {
            Expr::Linear(terms, offset) => sum(*offset, terms.len()),
            Expr::And(parts) | Expr::Or(parts) => sum(0, parts.len()),
            _ => optional_items(expr)
                .filter(|items| items.len() > few_operands)
                .map(|items| Self::Bag(Box::new(Bag { held: vec![None; items.len()], ..Bag::default() }))),
        }
    }

    /// Takes in that the term or item at a position has changed; a term was `old` before.
    pub(super) fn update(&mut self, expr: &Expr, at: usize, old: Option<i64>, valuation: &Valuation) {
        match self {
            Self::Sum { total, undefined } => {
                let (coefficient, operand) = match expr {
                    Expr::Linear(terms, _) => terms[at],
                    Expr::And(parts) | Expr::Or(parts) => (1, parts[at]),
                    _ => unreachable!("only these have sums"),
                };
                let new = valuation.int(operand);
                let change = i128::from(new.unwrap_or(0)) - i128::from(old.unwrap_or(0));
                *total += i128::from(coefficient) * change;
                *undefined = *undefined + usize::from(new.is_none()) - usize::from(old.is_none());
            }
            Self::Bag(bag) => {
                let Optional { when, item } = optional_items(expr).expect("only these have bags")[at];
                bag.replace(at, valuation.holds(when).then(|| valuation.int(item)));
            }
        }
    }

    pub(super) fn value(&self, expr: &Expr) -> Option<i64> {
        match (self, expr) {
            (Self::Sum { total, .. }, Expr::Or(_)) => Some((*total > 0).into()),
            (_, Expr::And(_) | Expr::Global(_)) => Some((self.faults(expr) == 0).into()),
            (Self::Sum { total, undefined }, _) => within_limit(*total).filter(|_| *undefined == 0),
            (Self::Bag(bag), _) if bag.undefined > 0 => None,
            (Self::Bag(bag), Expr::Min(_)) => bag.counts.keys().next().copied(),
            (Self::Bag(bag), Expr::Max(_)) => bag.counts.keys().next_back().copied(),
            (Self::Bag(bag), _) => Some(bag.counts.len() as i64),
        }
    }

    /// How many operands must change for an `And` or an `all_different` to hold, or for an `Or` to fail.
    pub(super) fn faults(&self, expr: &Expr) -> u64 {
        match (self, expr) {
            (Self::Sum { total, .. }, Expr::And(parts)) => parts.len() as u64 - *total as u64,
            (Self::Sum { total, .. }, _) => *total as u64,
            (Self::Bag(bag), _) => (bag.present - bag.counts.len()) as u64,
        }
    }
}

impl Bag {
    fn replace(&mut self, at: usize, new: Option<Option<i64>>) {
        let old = std::mem::replace(&mut self.held[at], new);
        self.present = self.present + usize::from(new.is_some()) - usize::from(old.is_some());
        self.undefined = self.undefined + usize::from(new == Some(None)) - usize::from(old == Some(None));
        if let Some(Some(value)) = new {
            *self.counts.entry(value).or_default() += 1;
        }
        if let Some(Some(value)) = old {
            let count = self.counts.entry(value).or_default();
            *count -= 1;
            if *count == 0 {
                self.counts.remove(&value);
            }
        }
    }
}
