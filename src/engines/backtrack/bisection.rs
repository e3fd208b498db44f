//! Bisection: finds the values that pass a test by halving, so that a long run of like values costs one question.

use smallvec::{SmallVec, smallvec};

use crate::base::Control;
use crate::graph::IntSet;

/// What is known of a test over a range of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entailment {
    Never,
    Always,
    Unknown,
}

impl Entailment {
    pub(super) fn new(always: bool, never: bool) -> Self {
        match (always, never) {
            (_, true) => Self::Never,
            (true, _) => Self::Always,
            _ => Self::Unknown,
        }
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self::new(self == Self::Always && other == Self::Always, self == Self::Never || other == Self::Never)
    }
}

/// The last value of the lower half of `low..=high`.
pub(super) fn middle(low: i64, high: i64) -> i64 {
    low + (high.abs_diff(low) / 2) as i64
}

/// The ranges of a set that may pass a test, ascending, each with whether it surely does.
/// Once the questions run out, or the search is stopped, all that is left may pass.
pub(super) fn candidates<'a>(
    set: &'a IntSet,
    mut questions: u64,
    control: &'a Control,
    mut test: impl FnMut(i64, i64) -> Entailment + 'a,
) -> impl Iterator<Item = ((i64, i64), bool)> + 'a {
    let mut pending: SmallVec<[(i64, i64); 16]> =
        set.bounds().map_or_else(SmallVec::new, |all| smallvec![all]);
    std::iter::from_fn(move || {
        while let Some((low, high)) = pending.pop() {
            let Some(low) = set.at_or_above(low).filter(|&least| least <= high) else { continue };
            if questions == 0 || control.is_stopped() {
                return Some(((low, high), false));
            }
            questions -= 1;
            match test(low, high) {
                Entailment::Never => {}
                Entailment::Unknown if low < high => {
                    pending.extend([(middle(low, high) + 1, high), (low, middle(low, high))]);
                }
                verdict => return Some(((low, high), verdict == Entailment::Always)),
            }
        }
        None
    })
}

#[derive(Debug)]
pub(super) struct Bisected {
    /// Has every value of the set that passes, and perhaps values from outside the set.
    pub(super) kept: IntSet,
    /// Whether it has no value of the set that fails.
    pub(super) exact: bool,
}

pub(super) fn bisect(
    set: &IntSet,
    questions: u64,
    control: &Control,
    test: impl FnMut(i64, i64) -> Entailment,
) -> Bisected {
    let mut exact = true;
    let ranges = candidates(set, questions, control, test).map(|(range, sure)| {
        exact &= sure;
        range
    });
    let kept = IntSet::from_ranges(ranges);
    Bisected { kept, exact }
}

/// A domain of up to this many values is always bisected to the end where the textbook's counts need it.
pub(super) const LARGEST_EXACT: u64 = 1 << 20;

/// Enough questions to settle every value of a set, unless it has too many.
pub(super) fn questions_for(set: &IntSet, control: &Control) -> u64 {
    if set.len() <= LARGEST_EXACT { u64::MAX } else { control.params().backtrack.backtrack_wide_questions }
}
