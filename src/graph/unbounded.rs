//! Problems whose variables may take any integer. A graph holds only a window on such a problem.

use std::fmt::Debug;

use super::{ExprId, Graph};
use crate::base::Control;
use crate::base::diagnostic::Diag;

/// An interval of the integers. Invariant: each end is infinite, or within `±LARGEST`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Bounds {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Bounds {
    /// Divided by any finite end, it is still beyond `LARGEST`.
    pub(crate) const INFINITY: i128 = i128::MAX;
    const LARGEST: i128 = 1 << 63;
    pub(crate) const ALL: Self = Self { low: -Self::INFINITY, high: Self::INFINITY };

    /// An end that is too large to keep moves outward, so that no integer is lost.
    pub(crate) fn new(low: i128, high: i128) -> Self {
        Self {
            low: if low < -Self::LARGEST { -Self::INFINITY } else { low.min(Self::LARGEST) },
            high: if high > Self::LARGEST { Self::INFINITY } else { high.max(-Self::LARGEST) },
        }
    }

    pub(crate) fn between(low: i64, high: i64) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub(crate) fn at_least(low: i128) -> Self {
        Self::new(low, Self::INFINITY)
    }

    pub(crate) fn at_most(high: i128) -> Self {
        Self::new(-Self::INFINITY, high)
    }

    pub(crate) fn around_zero(magnitude: i128) -> Self {
        Self::new(-magnitude, magnitude)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn is_finite(self) -> bool {
        self.magnitude() < Self::INFINITY
    }

    pub(crate) fn magnitude(self) -> i128 {
        self.low.abs().max(self.high.abs())
    }

    pub(crate) fn contains(self, value: i128) -> bool {
        (self.low..=self.high).contains(&value)
    }

    pub(crate) fn covers(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// The ends, each moved to the nearest value that a graph can hold.
    pub(crate) fn ends(self) -> (i64, i64) {
        let limit = i128::from(super::LIMIT);
        (self.low.clamp(-limit, limit) as i64, self.high.clamp(-limit, limit) as i64)
    }
}

/// Finite bounds for each open variable. They are invented, so no verdict may rest on them.
#[derive(Clone, Debug)]
pub(crate) struct Window {
    pub(crate) bounds: Vec<Bounds>,
    /// It reaches `2^bits` from the least magnitude that a variable may have.
    pub(crate) bits: u32,
}

impl Window {
    pub(crate) fn covers(&self, known: &[Bounds]) -> bool {
        self.bounds.iter().zip(known).all(|(own, &other)| own.covers(other))
    }
}

/// The whole problem behind a graph. Its *open* variables are those without bounds that a graph could hold.
///
/// The open variables, and those that solutions show, have the same expressions in every graph of the problem.
/// `known` is always a result of `infer`. A graph that would pass the limit, or a stop, gives `None`.
pub(crate) trait Unbounded: Debug + Send + Sync {
    fn open(&self) -> &[ExprId];

    /// That of the graph which holds this.
    fn first_window(&self) -> &Window;

    /// Bounds on the open variables that hold in every solution whose objective is within `goal`. `None` if there
    /// is no such solution.
    fn infer(&self, goal: Bounds) -> Option<Vec<Bounds>>;

    /// The problem within all that is known if that fits, and otherwise within the widest window that does, of
    /// more bits than `narrower` and at most `bits`.
    fn windowed(
        &self,
        known: &[Bounds],
        narrower: u32,
        bits: u32,
        control: &Control,
    ) -> Option<(Graph, Window)>;

    /// A relaxation, in which the value just past an end of the window stands for all the integers beyond that end.
    /// Each solution of the problem, with its values so clamped, is one of this graph.
    fn relaxed(&self, known: &[Bounds], window: &Window, control: &Control) -> Option<Graph>;

    /// Tells the user why a search ended without its proof.
    fn warning(&self) -> Diag;
}
