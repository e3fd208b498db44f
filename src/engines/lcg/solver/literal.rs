//! Variables, and the one kind of fact about them: a lower bound.

use std::ops::{Add, Neg, Not};

/// A variable or its negation. An upper bound on `x` is a lower bound on `-x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Var(pub(super) u32);

impl Var {
    /// Always 0.
    pub(crate) const ZERO: Self = Self(0);

    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn is_negated(self) -> bool {
        self.0 & 1 == 1
    }

    /// The same for `x` and `-x`.
    pub(crate) fn unsigned(self) -> Self {
        Self(self.0 & !1)
    }

    pub(crate) fn at_least(self, least: i64) -> Literal {
        Literal { var: self, least }
    }

    pub(crate) fn at_most(self, most: i64) -> Literal {
        Literal { var: -self, least: most.saturating_neg() }
    }
}

impl Neg for Var {
    type Output = Self;

    fn neg(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// `var >= least`. A Boolean is a variable of `0..=1`, and is true when it is at least 1.
///
/// Variables lie within ±2^62, so a `least` that has saturated still means what it should.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Literal {
    pub(crate) var: Var,
    pub(crate) least: i64,
}

impl Literal {
    pub(crate) const TRUE: Self = Self { var: Var::ZERO, least: 0 };
    pub(crate) const FALSE: Self = Self { var: Var(1), least: 1 };
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { var: -self.var, least: 1_i64.saturating_sub(self.least) }
    }
}

/// `var + offset`. The offset, and every value of the view, lie within ±2^62.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct View {
    pub(crate) var: Var,
    pub(crate) offset: i64,
}

impl View {
    pub(crate) fn constant(value: i64) -> Self {
        Self { var: Var::ZERO, offset: value }
    }

    pub(crate) fn at_least(self, least: i64) -> Literal {
        self.var.at_least(least.saturating_sub(self.offset))
    }

    pub(crate) fn at_most(self, most: i64) -> Literal {
        self.var.at_most(most.saturating_sub(self.offset))
    }

    /// The value of the unsigned variable at which the view has a value within its bounds.
    pub(crate) fn inner_value(self, value: i64) -> i64 {
        if self.var.is_negated() { self.offset - value } else { value - self.offset }
    }

    /// Its value when the unsigned variable has one.
    pub(crate) fn value_at(self, inner: i64) -> i64 {
        if self.var.is_negated() { self.offset - inner } else { self.offset + inner }
    }
}

impl From<Var> for View {
    fn from(var: Var) -> Self {
        Self { var, offset: 0 }
    }
}

impl Neg for View {
    type Output = Self;

    fn neg(self) -> Self {
        Self { var: -self.var, offset: -self.offset }
    }
}

/// The caller knows that the result is a valid view.
impl Add<i64> for View {
    type Output = Self;

    fn add(self, more: i64) -> Self {
        Self { offset: self.offset + more, ..self }
    }
}
