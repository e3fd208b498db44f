//! Affine forms on the columns, and their bounds.

use smallvec::{SmallVec, smallvec};

use super::{Linearizer, Meaning};
use crate::base::greatest_common_divisor;
use crate::lp::MODEST;

/// `Σ coefficient · column + constant`. The columns are ascending and distinct, and no coefficient is 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Form {
    pub(crate) terms: SmallVec<[(u32, i128); 1]>,
    pub(crate) constant: i128,
}

impl Form {
    pub(super) fn constant(value: impl Into<i128>) -> Self {
        Self { terms: SmallVec::new(), constant: value.into() }
    }

    pub(super) fn column(column: u32) -> Self {
        Self { terms: smallvec![(column, 1)], constant: 0 }
    }

    /// The factor is not 0, and the result is modest.
    pub(super) fn times(&self, factor: i128) -> Self {
        let terms = self.terms.iter().map(|&(column, by)| (column, by * factor)).collect();
        Self { terms, constant: self.constant * factor }
    }

    pub(super) fn plus(self, more: i128) -> Self {
        Self { constant: self.constant + more, ..self }
    }

    /// For the form of a condition: itself if `holds`, and otherwise that of its negation.
    pub(super) fn signed(self, holds: bool) -> Self {
        if holds { self } else { self.times(-1).plus(1) }
    }

    /// Divides every value that it takes.
    pub(super) fn unit(&self) -> i128 {
        greatest_common_divisor(self.terms.iter().map(|term| term.1).chain([self.constant]))
    }
}

impl Linearizer<'_> {
    /// `None` if it is not modest.
    pub(super) fn sum<'f>(&self, parts: impl IntoIterator<Item = (i128, &'f Form)>) -> Option<Form> {
        let (mut sum, mut magnitude) = (Form::default(), 0_i128);
        for (factor, part) in parts {
            sum.constant = sum.constant.checked_add(factor.checked_mul(part.constant)?)?;
            for &(column, by) in &part.terms {
                let ((low, high), by) =
                    (self.relaxation.program.bounds[column as usize], factor.checked_mul(by)?);
                magnitude =
                    magnitude.checked_add(by.checked_abs()?.checked_mul(high.max(-low).max(1).into())?)?;
                sum.terms.push((column, by));
            }
        }
        (magnitude.checked_add(sum.constant.checked_abs()?)? <= MODEST.into()).then_some(())?;
        if !sum.terms.is_sorted_by(|a, b| a.0 < b.0) {
            sum.terms.sort_unstable_by_key(|term| term.0);
            sum.terms.dedup_by(|next, kept| {
                kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                next.0 == kept.0
            });
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(sum)
    }

    pub(super) fn total<'f>(&self, parts: impl IntoIterator<Item = &'f Form>) -> Option<Form> {
        self.sum(parts.into_iter().map(|part| (1, part)))
    }

    pub(super) fn difference(&self, left: &Form, right: &Form) -> Option<Form> {
        self.sum([(1, left), (-1, right)])
    }

    /// At most one of the columns for a variable's values is 1.
    pub(super) fn bounds(&self, form: &Form) -> (i128, i128) {
        let variable = |column: u32| match self.relaxation.meanings[column as usize] {
            Meaning::Equals(variable, _) => Some(variable),
            Meaning::Value(_) | Meaning::Auxiliary => None,
        };
        let (mut low, mut high) = (form.constant, form.constant);
        for group in form.terms.chunk_by(|a, b| variable(a.0).is_some() && variable(a.0) == variable(b.0)) {
            let ends = group.iter().flat_map(|&(column, by)| {
                let (least, most) = self.relaxation.program.bounds[column as usize];
                [by * i128::from(least), by * i128::from(most)]
            });
            let (least, most) =
                ends.fold((i128::MAX, i128::MIN), |(least, most), end| (least.min(end), most.max(end)));
            (low, high) = (low + least, high + most);
        }
        (low, high)
    }

    /// The bounds of a form where `test <= 0`. They are tighter if its terms are a multiple of the test's.
    pub(super) fn bounds_given(&self, form: &Form, test: Option<&Form>) -> (i128, i128) {
        let (low, high) = self.bounds(form);
        let edge = || {
            let (test, own) = (test?, form.terms.first()?.1);
            let factor = own / test.terms.first()?.1;
            let is_multiple =
                test.terms.iter().map(|&(column, by)| (column, by * factor)).eq(form.terms.iter().copied());
            is_multiple.then_some((factor, form.constant - factor * test.constant))
        };
        match edge() {
            Some((1.., edge)) => (low, edge.clamp(low, high)),
            Some((_, edge)) => (edge.clamp(low, high), high),
            None => (low, high),
        }
    }
}
