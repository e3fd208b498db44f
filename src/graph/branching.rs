//! A model's own advice on the order of search. An engine may follow it, but no answer depends on it.

use super::ExprId;

/// Which open variable comes next. The first wins a tie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Selection {
    First,
    FewestValues,
    MostValues,
    LeastLowerBound,
    GreatestUpperBound,
    /// The widest gap between its two least values.
    GreatestRegret,
}

/// What is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Least,
    Greatest,
    LowerHalf,
    UpperHalf,
    RandomHalf,
    /// The values up to the first hole, or the lower half if there is none.
    FirstInterval,
    /// The value nearest to the mean of the bounds. The lesser wins a tie.
    Middle,
    /// The middle one of the values, or the lesser of two.
    Median,
    /// All but that one.
    NotMedian,
    Random,
}

#[derive(Clone, Debug)]
pub(crate) struct Branching {
    /// Integer expressions or conditions, none of them ever undefined.
    pub(crate) on: Vec<ExprId>,
    pub(crate) selection: Selection,
    pub(crate) choice: Choice,
}
