//! Reads conditions as linear inequalities.

use smallvec::{SmallVec, smallvec};

use crate::graph::{Expr, ExprId, Exprs, Relation};
use crate::presolve::LinearForm;

/// Each form is at most 0.
pub(super) type Inequalities = SmallVec<[LinearForm; 1]>;

/// `Σ coefficient · operand + constant`, with every sum written out and like terms merged.
pub(super) fn sum(exprs: &Exprs, terms: &[(i128, ExprId)], constant: i128) -> Option<LinearForm> {
    let mut total = LinearForm { constant, ..LinearForm::default() };
    for &(factor, operand) in terms {
        let part = LinearForm::expanded(exprs, factor, operand)?;
        total.constant = total.constant.checked_add(part.constant)?;
        for (coefficient, operand) in part.terms {
            match exprs.as_constant(operand) {
                Some(value) => {
                    total.constant = total.constant.checked_add(coefficient * i128::from(value))?
                }
                None => total.terms.push((coefficient, operand)),
            }
        }
    }
    total.terms.sort_unstable_by_key(|term| term.1);
    total.terms.dedup_by(|later, kept| {
        let is_alike = later.1 == kept.1;
        kept.0 += if is_alike { later.0 } else { 0 };
        is_alike
    });
    total.terms.retain(|term| term.0 != 0);
    total.terms.iter().all(|term| i64::try_from(term.0).is_ok()).then_some(total)
}

/// What a comparison says, where its operands are defined.
pub(super) fn inequalities(exprs: &Exprs, condition: ExprId) -> Option<Inequalities> {
    let (relation, a, b) = match exprs[condition] {
        Expr::Compare(relation, a, b) => (relation, a, b),
        Expr::Not(denied) if let Expr::Compare(relation, a, b) = exprs[denied] => {
            (relation.negated_converse(), b, a)
        }
        _ => return None,
    };
    let excess = |a, b, margin| sum(exprs, &[(1, a), (-1, b)], margin);
    Some(match relation {
        Relation::LessOrEqual => smallvec![excess(a, b, 0)?],
        Relation::Less => smallvec![excess(a, b, 1)?],
        Relation::Equal => smallvec![excess(a, b, 0)?, excess(b, a, 0)?],
        Relation::NotEqual => return None,
    })
}

/// The two inequalities of `p <= 0 or q <= 0`.
pub(super) fn alternatives(exprs: &Exprs, condition: ExprId) -> Option<[LinearForm; 2]> {
    let Expr::Or(parts) = &exprs[condition] else { return None };
    let &[p, q] = &**parts else { return None };
    let only = |part| inequalities(exprs, part).filter(|it| it.len() == 1)?.pop();
    Some([only(p)?, only(q)?])
}

/// Forms whose maximum is this one: a `max`, an `abs` or a negated `min` in it is split, if there is just one.
pub(super) fn maximands(exprs: &Exprs, form: LinearForm) -> Option<Vec<LinearForm>> {
    // Shared operands could make the splitting exponential.
    let (mut pending, mut done, mut budget) = (vec![form], Vec::new(), 2 * exprs.len());
    while let Some(form) = pending.pop() {
        budget = budget.checked_sub(1)?;
        let mut convex = form.terms.iter().enumerate().filter_map(|(at, &(by, operand))| {
            let parts: Vec<_> = match (&exprs[operand], by > 0) {
                (Expr::Max(items), true) | (Expr::Min(items), false)
                    if items.iter().all(|it| it.when == ExprId::TRUE) =>
                {
                    items.iter().map(|it| (by, it.item)).collect()
                }
                (&Expr::Abs(inner), true) => vec![(by, inner), (-by, inner)],
                _ => return None,
            };
            Some((at, parts))
        });
        let (Some((at, parts)), None) = (convex.next(), convex.next()) else {
            done.push(form);
            continue;
        };
        let mut terms = form.terms.clone();
        for part in parts {
            terms[at] = part;
            pending.push(sum(exprs, &terms, form.constant)?);
        }
    }
    Some(done)
}
