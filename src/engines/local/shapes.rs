//! Recognises the expressions that have counts of their own.

use smallvec::{SmallVec, smallvec};

use crate::graph::{Expr, ExprId, Exprs, Relation, VarId};
use crate::presolve::LinearForm;

pub(super) fn saturated(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

/// The rule that `first - second` lies outside `low..=high`. The two variables differ.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub(super) first: VarId,
    pub(super) second: VarId,
    pub(super) low: i32,
    pub(super) high: i32,
}

/// `left relation right`, which is required.
#[derive(Clone, Copy)]
pub(super) struct RequiredComparison {
    pub(super) relation: Relation,
    pub(super) left: ExprId,
    pub(super) right: ExprId,
}

impl RequiredComparison {
    /// The same as its denial, as long as both sides are defined.
    pub(super) fn opposite(self) -> Self {
        Self { relation: self.relation.negated_converse(), left: self.right, right: self.left }
    }

    /// Gaps that say the same: for `x + a != y + b`, and for `abs(x - y + a)` unequal to or above a constant.
    pub(super) fn as_gaps(self, exprs: &Exprs) -> Option<SmallVec<[Gap; 2]>> {
        let Self { relation, left, right } = self;
        match (relation, &exprs[left], &exprs[right]) {
            (Relation::NotEqual, &Expr::Abs(inner), &Expr::Const(size))
            | (Relation::NotEqual, &Expr::Const(size), &Expr::Abs(inner))
                if size > 0 =>
            {
                [size, -size].into_iter().map(|at| gap(exprs, inner, ExprId::FALSE, at, at)).collect()
            }
            (Relation::Less | Relation::LessOrEqual, &Expr::Const(size), &Expr::Abs(inner)) => {
                let reach = size - i64::from(relation == Relation::LessOrEqual);
                Some(smallvec![gap(exprs, inner, ExprId::FALSE, -reach, reach).filter(|_| reach >= 0)?])
            }
            (Relation::NotEqual, ..) => Some(smallvec![gap(exprs, left, right, 0, 0)?]),
            _ => None,
        }
    }
}

/// The gap that keeps `left - right` out of `low..=high`, if that is a difference of two variables.
fn gap(exprs: &Exprs, left: ExprId, right: ExprId, low: i64, high: i64) -> Option<Gap> {
    let form = LinearForm::difference(exprs, left, right);
    let ([(1, first), (-1, second)] | [(-1, second), (1, first)]) = form.as_pair(exprs)? else { return None };
    // The bounds are negated for the second variable.
    let bound =
        |at: i64| i32::try_from(i128::from(at) - form.constant).ok().filter(|&bound| bound != i32::MIN);
    (first != second).then_some(Gap { first, second, low: bound(low)?, high: bound(high)? })
}
