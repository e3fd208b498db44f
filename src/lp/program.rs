//! An integer linear program, in exact numbers.

use crate::base::greatest_common_divisor;

/// No row's or objective's terms add up to more than this in magnitude, so multiples of them fit in 128 bits.
pub(crate) const MODEST: i64 = 1 << 60;

/// `low <= Σ coefficient · column <= high`. The columns are ascending and distinct, and no coefficient is 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Row {
    pub(crate) terms: Vec<(u32, i64)>,
    /// `i64::MIN` if it has no such side.
    pub(crate) low: i64,
    /// `i64::MAX` if it has no such side.
    pub(crate) high: i64,
}

/// A column of `0..=1`, or its complement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Bit {
    pub(crate) column: u32,
    pub(crate) is_negated: bool,
}

/// A tour goes from one node to another exactly if the bit is 1, or in any case if there is none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TourArc {
    pub(crate) from: u32,
    pub(crate) to: u32,
    pub(crate) taken: Option<Bit>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct IntegerProgram {
    /// By column. Every column is an integer.
    pub(crate) bounds: Vec<(i64, i64)>,
    pub(crate) rows: Vec<Row>,
    /// The arcs that are taken of each list form one loop through all its nodes.
    pub(crate) tours: Vec<Vec<TourArc>>,
}

impl Bit {
    pub(super) fn value(self, point: &[f64]) -> f64 {
        if self.is_negated { 1.0 - point[self.column as usize] } else { point[self.column as usize] }
    }
}

impl Row {
    /// Its strongest simple form, for terms in any order: without fixed columns, idle sides or a common divisor, and
    /// with no coefficient larger than it need be. `None` if it always holds or is not modest. A row that never holds
    /// has no terms and `low > 0`.
    pub(crate) fn new(
        terms: impl IntoIterator<Item = (u32, i128)>,
        (low, high): (Option<i128>, Option<i128>),
        bounds: &[(i64, i64)],
    ) -> Option<Self> {
        let mut terms: Vec<_> = terms.into_iter().collect();
        terms.sort_unstable_by_key(|term| term.0);
        let (mut open, mut fixed, mut magnitude) = (Vec::with_capacity(terms.len()), 0, 0_i128);
        for same in terms.chunk_by(|a, b| a.0 == b.0) {
            let by = same.iter().try_fold(0_i128, |sum, term| sum.checked_add(term.1))?;
            let (column, (least, most)) = (same[0].0, bounds[same[0].0 as usize]);
            magnitude = magnitude.saturating_add(by.saturating_abs().saturating_mul(most.max(-least).into()));
            if magnitude > MODEST.into() {
                return None;
            } else if least == most {
                fixed += by * i128::from(least);
            } else if by != 0 {
                open.push((column, by as i64));
            }
        }
        let divisor = greatest_common_divisor(open.iter().map(|term| term.1.into())).max(1);
        open.iter_mut().for_each(|term| term.1 /= divisor as i64);
        let mut row = Self { terms: open, low: i64::MIN, high: i64::MAX };
        let (least, most) = row.activity(bounds);
        let low =
            low.map_or(least.into(), |low| -fixed.saturating_sub(low).div_euclid(divisor)).max(least.into());
        let high =
            high.map_or(most.into(), |high| high.saturating_sub(fixed).div_euclid(divisor)).min(most.into());
        if low > high {
            return Some(Self { terms: Vec::new(), low: 1, high: i64::MAX });
        }
        match (low > least.into(), high < most.into()) {
            (false, false) => return None,
            (true, true) => (row.low, row.high) = (low as i64, high as i64),
            (false, true) => row.set_upper_side(most - high as i64, bounds),
            (true, false) => {
                row.terms.iter_mut().for_each(|term| term.1 = -term.1);
                row.set_upper_side(low as i64 - least, bounds);
            }
        }
        Some(row)
    }

    /// The side lies `excess` below the greatest sum. One step of a column need do no more than remove that excess.
    fn set_upper_side(&mut self, excess: i64, bounds: &[(i64, i64)]) {
        self.terms.iter_mut().for_each(|term| term.1 = term.1.clamp(-excess, excess));
        let divisor = greatest_common_divisor(self.terms.iter().map(|term| term.1.into())) as i64;
        let high = self.activity(bounds).1 - excess;
        self.terms.iter_mut().for_each(|term| term.1 /= divisor);
        self.high = high.div_euclid(divisor);
    }

    /// `Σ coefficient · bit <= high`
    pub(super) fn of_bits(
        terms: impl Iterator<Item = (Bit, i64)>,
        mut high: i128,
        bounds: &[(i64, i64)],
    ) -> Option<Self> {
        let signed = |(bit, by): (Bit, i64)| {
            high -= i128::from(if bit.is_negated { by } else { 0 });
            (bit.column, i128::from(if bit.is_negated { -by } else { by }))
        };
        let terms: Vec<_> = terms.map(signed).collect();
        Self::new(terms, (None, Some(high)), bounds)
    }

    /// The least and the greatest sum.
    pub(crate) fn activity(&self, bounds: &[(i64, i64)]) -> (i64, i64) {
        self.terms.iter().fold((0, 0), |(least, most), &(column, by)| {
            let (a, b) = (by * bounds[column as usize].0, by * bounds[column as usize].1);
            (least + a.min(b), most + a.max(b))
        })
    }

    /// Each side as a sign and a limit: `sign · sum <= limit`.
    pub(crate) fn sides(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let upper = (self.high < i64::MAX).then_some((1, self.high));
        upper.into_iter().chain((self.low > i64::MIN).then(|| (-1, -self.low)))
    }

    /// One side as a knapsack: weights above 0 on bits, and the room that is left with all other columns at their
    /// lightest.
    pub(super) fn knapsack(
        &self,
        (sign, mut room): (i64, i64),
        bounds: &[(i64, i64)],
    ) -> (Vec<(Bit, i64)>, i64) {
        let mut items = Vec::new();
        for &(column, by) in &self.terms {
            let (by, (low, high)) = (sign * by, bounds[column as usize]);
            room -= (by * low).min(by * high);
            items.extend(((low, high) == (0, 1)).then_some((Bit { column, is_negated: by < 0 }, by.abs())));
        }
        (items, room)
    }

    pub(super) fn sum_at(&self, point: &[f64]) -> f64 {
        self.terms.iter().map(|&(column, by)| by as f64 * point[column as usize]).sum()
    }

    /// By how much a point breaks it. Below 0 if there is slack.
    pub(super) fn violation(&self, point: &[f64]) -> f64 {
        let sum = self.sum_at(point);
        (sum - self.high as f64).max(self.low as f64 - sum)
    }

    pub(super) fn norm(&self) -> f64 {
        self.terms.iter().map(|term| (term.1 as f64).powi(2)).sum::<f64>().sqrt().max(1.0)
    }
}
