//! Sums of what cells read, the one form into which expressions are compiled.

use smallvec::{SmallVec, smallvec};

use crate::base::greatest_common_divisor;

pub(super) type CellId = u32;

/// The value of a cell, or 1 if it has the given value and else 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Reading {
    pub(super) cell: CellId,
    pub(super) equals: Option<i64>,
}

impl Reading {
    pub(super) fn at(self, value: i64) -> i64 {
        self.equals.map_or(value, |wanted| i64::from(wanted == value))
    }
}

/// A reading with its coefficient.
pub(super) type Summand = (Reading, i64);

/// Invariant: the readings ascend, and no coefficient is 0. Arithmetic gives `None` on overflow.
#[derive(Clone, Debug, Default)]
pub(super) struct CellSum {
    pub(super) terms: SmallVec<[Summand; 1]>,
    pub(super) constant: i64,
}

impl CellSum {
    pub(super) fn constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }

    pub(super) fn affine(cell: CellId, scale: i64, constant: i64) -> Self {
        Self { terms: smallvec![(Reading { cell, equals: None }, scale)], constant }
    }

    /// `constant` plus the sum of `factor * part`.
    pub(super) fn combined<'a>(
        parts: impl IntoIterator<Item = (i64, &'a Self)>,
        constant: i64,
    ) -> Option<Self> {
        let (mut all, mut sum) = (Vec::new(), Self::constant(constant));
        for (factor, part) in parts {
            sum.constant = sum.constant.checked_add(factor.checked_mul(part.constant)?)?;
            for &(reading, coefficient) in &part.terms {
                all.push((reading, factor.checked_mul(coefficient)?));
            }
        }
        all.sort_unstable();
        for same in all.chunk_by(|a, b| a.0 == b.0) {
            let coefficient = same.iter().try_fold(0_i64, |sum, term| sum.checked_add(term.1))?;
            sum.terms.extend((coefficient != 0).then_some((same[0].0, coefficient)));
        }
        Some(sum)
    }

    /// A function of one cell, given by its results at ascending values. At all others it is `elsewhere`.
    pub(super) fn tabulated(cell: CellId, results: &[(i64, i64)], elsewhere: i64) -> Self {
        let differing = results.iter().filter(|it| it.1 != elsewhere);
        let terms = differing.map(|&(at, result)| (Reading { cell, equals: Some(at) }, result - elsewhere));
        Self { terms: terms.collect(), constant: elsewhere }
    }

    /// Its terms, cell by cell.
    pub(super) fn parts(&self) -> impl Iterator<Item = &[Summand]> {
        self.terms.chunk_by(|a, b| a.0.cell == b.0.cell)
    }

    /// The cell that it reads, if there is just one.
    pub(super) fn sole_cell(&self) -> Option<CellId> {
        let first = self.terms.first()?.0.cell;
        (self.terms.last()?.0.cell == first).then_some(first)
    }

    /// Of a sum that reads at most one cell, when that has this value.
    pub(super) fn at(&self, value: i64) -> i64 {
        let slope = self.terms.first().filter(|it| it.0.equals.is_none()).map_or(0, |it| it.1);
        let point = self.terms.binary_search_by_key(&Some(value), |it| it.0.equals);
        self.constant + slope * value + point.map_or(0, |at| self.terms[at].1)
    }

    /// The terms without their common factor, and that factor. Multiples of one sum thus share a cell.
    pub(super) fn normalised(&self) -> (Vec<Summand>, i64) {
        let divisor = greatest_common_divisor(self.terms.iter().map(|it| i128::from(it.1))) as i64;
        let scale = divisor.max(1) * self.terms.first().map_or(1, |it| it.1.signum());
        (self.terms.iter().map(|&(reading, coefficient)| (reading, coefficient / scale)).collect(), scale)
    }
}
