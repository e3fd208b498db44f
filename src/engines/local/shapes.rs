//! Recognises the expressions that have counts of their own.

use smallvec::{SmallVec, smallvec};

use crate::graph::{Expr, ExprId, Exprs, Relation, VarId};

/// `coefficient * variable + offset`, with a coefficient other than 0.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub(super) variable: VarId,
    pub(super) coefficient: i64,
    pub(super) offset: i64,
}

impl Affine {
    pub(super) fn of(exprs: &Exprs, id: ExprId) -> Option<Self> {
        match exprs[id] {
            Expr::Var(variable) => Some(Self { variable, coefficient: 1, offset: 0 }),
            Expr::Linear(ref terms, offset) => match **terms {
                [(coefficient, operand)] if coefficient != 0 => {
                    Some(Self { variable: exprs.as_variable(operand)?, coefficient, offset })
                }
                _ => None,
            },
            _ => None,
        }
    }

    /// For a value of the domain the result is within the limit, so wrapping on the way loses nothing.
    pub(super) fn at(self, value: i64) -> i64 {
        self.coefficient.wrapping_mul(value).wrapping_add(self.offset)
    }

    /// The least and the greatest value of the variable for which this lies in `low..=high`.
    pub(super) fn preimage(self, low: i64, high: i64) -> (i64, i64) {
        let [low, high] = [low, high].map(|bound| i128::from(bound) - i128::from(self.offset));
        let (low, high) = if self.coefficient > 0 { (low, high) } else { (-high, -low) };
        let step = i128::from(self.coefficient).abs();
        (saturated(-(-low).div_euclid(step)), saturated(high.div_euclid(step)))
    }
}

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
pub(super) struct Comparison {
    pub(super) relation: Relation,
    pub(super) left: ExprId,
    pub(super) right: ExprId,
}

impl Comparison {
    /// The same as its denial, as long as both sides are defined.
    pub(super) fn opposite(self) -> Self {
        let relation = match self.relation {
            Relation::Equal => Relation::NotEqual,
            Relation::NotEqual => Relation::Equal,
            Relation::Less => Relation::LessOrEqual,
            Relation::LessOrEqual => Relation::Less,
        };
        Self { relation, left: self.right, right: self.left }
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
    let (mut terms, mut offset) = (SmallVec::<[(i64, VarId); 4]>::new(), 0);
    for (sign, side) in [(1, left), (-1, right)] {
        match exprs[side] {
            Expr::Const(value) => offset += i128::from(sign * value),
            Expr::Var(variable) => terms.push((sign, variable)),
            Expr::Linear(ref inner, constant) if inner.len() <= 2 => {
                offset += i128::from(sign * constant);
                for &(coefficient, operand) in inner {
                    terms.push((coefficient.checked_mul(sign)?, exprs.as_variable(operand)?));
                }
            }
            _ => return None,
        }
    }
    let ([(1, first), (-1, second)] | [(-1, second), (1, first)]) = terms[..] else { return None };
    // The bounds are negated for the second variable.
    let bound = |at: i64| i32::try_from(i128::from(at) - offset).ok().filter(|&bound| bound != i32::MIN);
    (first != second).then_some(Gap { first, second, low: bound(low)?, high: bound(high)? })
}
