//! Reads expressions as linear forms.

use std::collections::BTreeMap;

use smallvec::SmallVec;

use crate::graph::{Expr, ExprId, Exprs, VarId};

/// `Σ coefficient · operand + constant`
#[derive(Clone, Debug, Default)]
pub(crate) struct LinearForm {
    pub(crate) terms: SmallVec<[(i128, ExprId); 4]>,
    pub(crate) constant: i128,
}

impl LinearForm {
    /// A multiple of an expression, with every sum in it written out. The operands are distinct and descending, and
    /// one whose coefficient comes to 0 stays, as it may be undefined. `None` if a coefficient passes 64 bits.
    pub(crate) fn expanded(exprs: &Exprs, factor: i128, id: ExprId) -> Option<Self> {
        // Users come before their operands, so each is visited once however often it is shared.
        let (mut form, mut open) = (Self::default(), BTreeMap::from([(id, factor)]));
        while let Some((id, factor)) = open.pop_last() {
            let factor = i128::from(i64::try_from(factor).ok()?);
            let Expr::Linear(terms, constant) = &exprs[id] else {
                form.terms.push((factor, id));
                continue;
            };
            form.constant = form.constant.checked_add(factor * i128::from(*constant))?;
            for &(coefficient, operand) in terms {
                let sum: &mut i128 = open.entry(operand).or_default();
                *sum = sum.checked_add(factor * i128::from(coefficient))?;
            }
        }
        Some(form)
    }

    /// `left - right`, in constant time: only a sum of one or two terms is written out.
    pub(crate) fn difference(exprs: &Exprs, left: ExprId, right: ExprId) -> Self {
        let mut form = Self::default();
        for (sign, side) in [(1, left), (-1, right)] {
            match exprs[side] {
                Expr::Const(value) => form.constant += sign * i128::from(value),
                Expr::Linear(ref terms, constant) if terms.len() <= 2 => {
                    form.terms.extend(terms.iter().map(|&(by, operand)| (sign * i128::from(by), operand)));
                    form.constant += sign * i128::from(constant);
                }
                _ => form.terms.push((sign, side)),
            }
        }
        form
    }

    /// Its terms, if they are on just two variables, which may be the same.
    pub(crate) fn as_pair(&self, exprs: &Exprs) -> Option<[(i128, VarId); 2]> {
        let [a, b] = self.terms[..] else { return None };
        Some([(a.0, exprs.as_variable(a.1)?), (b.0, exprs.as_variable(b.1)?)])
    }
}

/// `coefficient * variable + offset`, with a coefficient other than 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Affine {
    pub(crate) variable: VarId,
    pub(crate) coefficient: i64,
    pub(crate) offset: i64,
}

impl Affine {
    pub(crate) fn of(exprs: &Exprs, id: ExprId) -> Option<Self> {
        match exprs[id] {
            Expr::Var(variable) => Some(Self { variable, coefficient: 1, offset: 0 }),
            Expr::Linear(ref terms, offset) if let [(coefficient @ (..=-1 | 1..), operand)] = terms[..] => {
                Some(Self { variable: exprs.as_variable(operand)?, coefficient, offset })
            }
            _ => None,
        }
    }

    /// The variable and the offset of an expression that is just their sum.
    pub(crate) fn shift(exprs: &Exprs, id: ExprId) -> Option<(VarId, i64)> {
        Self::of(exprs, id).filter(|it| it.coefficient == 1).map(|it| (it.variable, it.offset))
    }

    /// For a value of the domain the result is within the limit, so wrapping on the way loses nothing.
    pub(crate) fn at(self, value: i64) -> i64 {
        self.coefficient.wrapping_mul(value).wrapping_add(self.offset)
    }

    /// The least and the greatest value of the variable for which this lies in `low..=high`.
    pub(crate) fn preimage(self, low: i64, high: i64) -> (i64, i64) {
        let [low, high] = [low, high].map(|bound| i128::from(bound) - i128::from(self.offset));
        let (low, high) = if self.coefficient > 0 { (low, high) } else { (-high, -low) };
        let step = i128::from(self.coefficient).abs();
        let saturated = |value: i128| value.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        (saturated(-(-low).div_euclid(step)), saturated(high.div_euclid(step)))
    }
}
