//! A set of integers stored as ranges, so that its cost does not depend on its width.

use smallvec::SmallVec;

/// Invariant: the ranges are inclusive, non-empty, ascending, and neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct IntSet {
    ranges: SmallVec<[(i64, i64); 1]>,
}

impl IntSet {
    /// `low..=high`, empty if `low > high`.
    pub(crate) fn range(low: i64, high: i64) -> Self {
        Self { ranges: (low <= high).then_some((low, high)).into_iter().collect() }
    }

    /// The union of inclusive ranges given in any order.
    pub(crate) fn from_ranges(ranges: impl IntoIterator<Item = (i64, i64)>) -> Self {
        let mut sorted: Vec<_> = ranges.into_iter().filter(|(low, high)| low <= high).collect();
        sorted.sort_unstable();
        let mut ranges = SmallVec::<[(i64, i64); 1]>::new();
        for (low, high) in sorted {
            match ranges.last_mut() {
                Some(last) if low <= last.1.saturating_add(1) => last.1 = last.1.max(high),
                _ => ranges.push((low, high)),
            }
        }
        Self { ranges }
    }

    pub(crate) fn ranges(&self) -> &[(i64, i64)] {
        &self.ranges
    }

    /// The least and the greatest element.
    pub(crate) fn bounds(&self) -> Option<(i64, i64)> {
        Some((self.ranges.first()?.0, self.ranges.last()?.1))
    }

    pub(crate) fn len(&self) -> u64 {
        self.ranges.iter().map(|&(low, high)| high.abs_diff(low) + 1).sum()
    }

    pub(crate) fn contains(&self, value: i64) -> bool {
        self.at_or_above(value) == Some(value)
    }

    /// The least element that is not below `value`.
    pub(crate) fn at_or_above(&self, value: i64) -> Option<i64> {
        let index = self.ranges.partition_point(|&(_, high)| high < value);
        self.ranges.get(index).map(|&(low, _)| low.max(value))
    }

    /// Whether every integer of `low..=high` is an element.
    pub(crate) fn covers(&self, low: i64, high: i64) -> bool {
        let index = self.ranges.partition_point(|&(_, end)| end < low);
        self.ranges.get(index).is_some_and(|&(start, end)| start <= low && high <= end)
    }

    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = i64> + Clone {
        self.ranges.iter().flat_map(|&(low, high)| low..=high)
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self::from_ranges(self.ranges.iter().chain(&other.ranges).copied())
    }

    pub(crate) fn intersection(&self, other: &Self) -> Self {
        let mut ranges = SmallVec::new();
        for &(low, high) in &self.ranges {
            let first = other.ranges.partition_point(|&(_, end)| end < low);
            let overlapping = other.ranges[first..].iter().take_while(|&&(start, _)| start <= high);
            ranges.extend(overlapping.map(|&(start, end)| (start.max(low), end.min(high))));
        }
        Self { ranges }
    }

    pub(crate) fn difference(&self, other: &Self) -> Self {
        let starts = std::iter::once(i64::MIN).chain(other.ranges.iter().map(|&(_, high)| high + 1));
        let ends = other.ranges.iter().map(|&(low, _)| low - 1).chain([i64::MAX]);
        self.intersection(&Self { ranges: starts.zip(ends).collect() })
    }
}

impl FromIterator<i64> for IntSet {
    fn from_iter<I: IntoIterator<Item = i64>>(values: I) -> Self {
        Self::from_ranges(values.into_iter().map(|value| (value, value)))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::IntSet;
    use crate::graph::random::for_all;

    #[test]
    fn operations_agree_with_plain_sets() {
        for_all(300, |random| {
            let [a, b]: [BTreeSet<i64>; 2] =
                [(); 2].map(|()| random.rounds(0, 8).map(|_| random.i64(-5..6)).collect());
            let packed = |set: &BTreeSet<i64>| set.iter().copied().collect::<IntSet>();
            assert_eq!(packed(&a).union(&packed(&b)), packed(&(&a | &b)));
            assert_eq!(packed(&a).intersection(&packed(&b)), packed(&(&a & &b)));
            assert_eq!(packed(&a).difference(&packed(&b)), packed(&(&a - &b)));
            assert_eq!(packed(&a).len(), a.len() as u64);
            for value in -6..7 {
                assert_eq!(packed(&a).at_or_above(value), a.range(value..).next().copied());
                assert_eq!(packed(&a).covers(value, value + 1), a.range(value..=value + 1).count() == 2);
            }
        });
    }
}
