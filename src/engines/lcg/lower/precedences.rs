//! Bounds on the difference of two variables, from chains of inequalities that hold outright.
//!
//! Bounds alone cannot tell from `x < y < z` that `z - x` is at least 2.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::sum::LinearSum;
use crate::engines::lcg::solver::Var;

/// For a signed variable `x`, each `(y, gap)` with `x + gap <= y`.
#[derive(Debug, Default)]
pub(super) struct Precedences(FxHashMap<Var, Vec<(Var, i128)>>);

/// The two signed variables, if a sum adds them to its constant.
fn as_pair(sum: &LinearSum) -> Option<[Var; 2]> {
    let [first, second] = sum.terms[..] else { return None };
    let signed = |(by, var): (i128, Var)| (by.abs() == 1).then_some(if by < 0 { -var } else { var });
    Some([signed(first)?, signed(second)?])
}

impl Precedences {
    /// Notes that a sum is never above 0.
    pub(super) fn note(&mut self, sum: &LinearSum) {
        if let Some([a, b]) = as_pair(sum) {
            self.0.entry(a).or_default().push((-b, sum.constant));
            self.0.entry(b).or_default().push((-a, sum.constant));
        }
    }

    pub(super) fn narrowed(&self, sum: &LinearSum, (low, high): (i128, i128), steps: usize) -> (i128, i128) {
        let Some([a, b]) = as_pair(sum) else { return (low, high) };
        let least = self.gap(-b, a, steps).map_or(low, |gap| low.max(sum.constant + gap));
        (least, self.gap(a, -b, steps).map_or(high, |gap| high.min(sum.constant - gap)))
    }

    /// The greatest gap found with `from + gap <= to`, by following at most so many inequalities.
    fn gap(&self, from: Var, to: Var, mut steps: usize) -> Option<i128> {
        let (mut gaps, mut waiting) = (FxHashMap::default(), VecDeque::from([(from, 0)]));
        while let Some((var, reached)) = waiting.pop_front() {
            for &(next, gap) in self.0.get(&var).into_iter().flatten().take(steps) {
                steps -= 1;
                if gaps.get(&next).is_none_or(|&known| known < reached + gap) {
                    gaps.insert(next, reached + gap);
                    waiting.push_back((next, reached + gap));
                }
            }
        }
        gaps.get(&to).copied()
    }
}
