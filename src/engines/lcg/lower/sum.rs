//! Linear forms over the solver's variables, and their comparisons with 0.

use std::ops::Not;

use smallvec::SmallVec;

use crate::base::greatest_common_divisor;
use crate::engines::lcg::solver::{Trail, Var, View};

/// `Σ coefficient · var + constant`. The variables are unsigned, distinct and ascending; no coefficient is 0.
///
/// An expression spans at most 2^63 values, which bounds the coefficients of its open variables. So the
/// difference of two expressions, with all its partial sums, fits in 128 bits.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct LinearSum {
    pub(crate) terms: SmallVec<[(i128, Var); 2]>,
    pub(crate) constant: i128,
}

impl From<View> for LinearSum {
    fn from(View { var, offset }: View) -> Self {
        let term = (if var.is_negated() { -1 } else { 1 }, var.unsigned());
        Self {
            terms: Some(term).into_iter().filter(|it| it.1 != Var::ZERO).collect(),
            constant: offset.into(),
        }
    }
}

impl LinearSum {
    pub(crate) fn constant(value: impl Into<i128>) -> Self {
        Self { terms: SmallVec::new(), constant: value.into() }
    }

    /// The sum of some multiples of sums, without the variables that are fixed.
    pub(crate) fn combine<'a>(parts: impl IntoIterator<Item = (i128, &'a Self)>, trail: &Trail) -> Self {
        let mut sum = Self::default();
        for (factor, part) in parts {
            let mut constant = part.constant;
            for &(coefficient, var) in &part.terms {
                match trail.fixed(var) {
                    Some(value) => constant += coefficient * i128::from(value),
                    None => sum.terms.push((factor * coefficient, var)),
                }
            }
            sum.constant += factor * constant;
        }
        sum.terms.sort_unstable_by_key(|&(_, var)| var);
        sum.terms.dedup_by(|next, kept| {
            kept.0 += if next.1 == kept.1 { next.0 } else { 0 };
            next.1 == kept.1
        });
        sum.terms.retain(|term| term.0 != 0);
        sum
    }

    pub(crate) fn minus(&self, other: &Self, trail: &Trail) -> Self {
        Self::combine([(1, self), (-1, other)], trail)
    }

    pub(crate) fn plus(mut self, more: i128) -> Self {
        self.constant += more;
        self
    }

    pub(crate) fn times(mut self, factor: i128) -> Self {
        self.terms.iter_mut().for_each(|term| term.0 *= factor);
        self.constant *= factor;
        self
    }

    /// The divisor divides every coefficient. The constant is rounded up.
    pub(super) fn divided(mut self, divisor: i128) -> Self {
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.0 /= divisor);
            self.constant = -(-self.constant).div_euclid(divisor);
        }
        self
    }

    /// The greatest common divisor of the coefficients; 0 if there are none.
    pub(super) fn stride(&self) -> i128 {
        greatest_common_divisor(self.terms.iter().map(|term| term.0))
    }

    pub(super) fn leads_negative(&self) -> bool {
        self.terms.first().is_some_and(|term| term.0 < 0)
    }

    pub(crate) fn bounds(&self, trail: &Trail) -> (i128, i128) {
        self.terms.iter().fold((self.constant, self.constant), |(low, high), &(coefficient, var)| {
            let [a, b] = [trail.lower(var), trail.upper(var)].map(|end| coefficient * i128::from(end));
            (low + a.min(b), high + a.max(b))
        })
    }

    /// The bounds that hold whenever a test does. They are tighter if the test is on a multiple of the terms.
    pub(super) fn bounds_given(&self, test: Option<&SignTest>, trail: &Trail) -> (i128, i128) {
        let (low, high) = self.bounds(trail);
        let Some(SignTest { sum: tested, sign: Sign::NotPositive }) = test else { return (low, high) };
        let Some((own, other)) = self.terms.first().zip(tested.terms.first()) else { return (low, high) };
        let factor = own.0 / other.0;
        let scaled = tested.terms.iter().map(|&(by, var)| (by.saturating_mul(factor), var));
        let edge = factor.checked_mul(tested.constant).and_then(|shift| self.constant.checked_sub(shift));
        match edge.filter(|_| scaled.eq(self.terms.iter().copied())) {
            Some(edge) if factor > 0 => (low, edge.clamp(low, high)),
            Some(edge) => (edge.clamp(low, high), high),
            None => (low, high),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Sign {
    NotPositive,
    Zero,
    NotZero,
}

/// Says that a sum has a sign. The coefficients have no common divisor, and those of an equation or its
/// negation start with a positive one, so tests that mean the same are mostly equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SignTest {
    pub(super) sum: LinearSum,
    pub(super) sign: Sign,
}

impl SignTest {
    pub(super) fn new(sum: LinearSum, sign: Sign) -> Self {
        let stride = sum.stride();
        let sum = match sign {
            Sign::NotPositive => sum.divided(stride),
            _ if stride > 1 && sum.constant % stride != 0 => LinearSum::constant(1),
            _ if sum.leads_negative() => sum.divided(stride).times(-1),
            _ => sum.divided(stride),
        };
        Self { sum, sign }
    }

    /// Itself if `holds`, and otherwise its negation.
    pub(super) fn signed(self, holds: bool) -> Self {
        if holds { self } else { !self }
    }

    /// Of a test and its negation, exactly one is this.
    pub(super) fn is_canonical(&self) -> bool {
        match self.sign {
            Sign::NotPositive => !self.sum.leads_negative(),
            sign => sign == Sign::Zero,
        }
    }

    /// Its truth, if the bounds settle it.
    pub(super) fn truth(&self, trail: &Trail) -> Option<bool> {
        let (low, high) = self.sum.bounds(trail);
        match self.sign {
            Sign::NotPositive => (high <= 0 || low > 0).then_some(high <= 0),
            sign if low > 0 || high < 0 => Some(sign == Sign::NotZero),
            sign => (low == high).then_some(sign == Sign::Zero),
        }
    }
}

impl Not for SignTest {
    type Output = Self;

    fn not(self) -> Self {
        match self.sign {
            Sign::NotPositive => Self { sum: self.sum.times(-1).plus(1), ..self },
            Sign::Zero => Self { sign: Sign::NotZero, ..self },
            Sign::NotZero => Self { sign: Sign::Zero, ..self },
        }
    }
}
