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
}

/// What is tried first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Choice {
    Least,
    Greatest,
    LowerHalf,
    UpperHalf,
    Middle,
    Random,
}

#[derive(Clone, Debug)]
pub(crate) struct Branching {
    /// Integer expressions or conditions, none of them ever undefined.
    pub(crate) on: Vec<ExprId>,
    pub(crate) selection: Selection,
    pub(crate) choice: Choice,
}
