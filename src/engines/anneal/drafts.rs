//! The cells of a network while it is being built, and the values that the rules allow them.

use rustc_hash::FxHashMap;

use super::sum::{CellId, CellSum, Summand};
use crate::graph::{ExprId, IntSet, VarId};

/// No cell's value is further from 0, so sums of a few cannot overflow.
pub(super) const GREATEST: i64 = 1 << 58;

/// `scale * cell + offset`
#[derive(Clone, Copy, Debug)]
pub(super) struct CellView {
    pub(super) cell: CellId,
    pub(super) scale: i64,
    pub(super) offset: i64,
}

/// What a cell shows of an expression that is worked out by its plain definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Aspect {
    Value,
    IsUndefined,
    /// How far a global is from holding.
    Shortfall,
}

#[derive(Debug)]
pub(super) enum CellSource {
    Variable(VarId),
    Sum(Vec<Summand>),
    /// The operands ascend, and leave out constants.
    Plain {
        expr: ExprId,
        aspect: Aspect,
        operands: Vec<(ExprId, CellView)>,
    },
}

#[derive(Debug)]
pub(super) struct CellDraft {
    pub(super) source: CellSource,
    /// Holds every value that it can have.
    pub(super) bounds: (i64, i64),
    /// Any other value breaks a rule.
    pub(super) allowed: (i64, i64),
}

/// A cell comes after those that it reads. Methods give `None` if the graph does not suit: it is too large, has
/// too large numbers, or has a rule that no cell can keep.
pub(super) struct CellDrafts {
    pub(super) cells: Vec<CellDraft>,
    /// By variable, less what the rules on it alone forbid.
    pub(super) domains: Vec<IntSet>,
    sums: FxHashMap<Vec<Summand>, CellId>,
    /// How many more terms may be made.
    budget: usize,
}

impl CellDrafts {
    /// A sum of nothing, which stands in for constants.
    const ZERO: CellId = 0;

    pub(super) fn new(domains: &[IntSet], budget: usize) -> Self {
        let mut drafts =
            Self { cells: Vec::new(), domains: domains.to_vec(), sums: Default::default(), budget };
        drafts.add(CellSource::Sum(Vec::new()), (0, 0));
        drafts
    }

    pub(super) fn spend(&mut self, terms: usize) -> Option<()> {
        self.budget = self.budget.checked_sub(terms)?;
        Some(())
    }

    pub(super) fn add(&mut self, source: CellSource, bounds: (i64, i64)) -> Option<CellId> {
        (-GREATEST <= bounds.0 && bounds.1 <= GREATEST).then_some(())?;
        self.cells.push(CellDraft { source, bounds, allowed: (-GREATEST, GREATEST) });
        Some(self.cells.len() as CellId - 1)
    }

    pub(super) fn bounds(&self, cell: CellId) -> (i64, i64) {
        self.cells[cell as usize].bounds
    }

    /// The number of values between a cell's bounds.
    pub(super) fn width(&self, cell: CellId) -> usize {
        let (low, high) = self.bounds(cell);
        usize::try_from(high - low + 1).unwrap_or(usize::MAX)
    }

    /// Of the terms on one cell.
    fn part_bounds(&self, part: &[Summand]) -> Option<(i64, i64)> {
        let (low, high) = self.bounds(part[0].0.cell);
        let (slope, points) = if part[0].0.equals.is_none() { (part[0].1, &part[1..]) } else { (0, part) };
        let ends = [slope.checked_mul(low)?, slope.checked_mul(high)?];
        let least = points.iter().fold(0, |least, it| it.1.min(least)).checked_add(ends[0].min(ends[1]))?;
        Some((least, points.iter().fold(0, |most, it| it.1.max(most)).checked_add(ends[0].max(ends[1]))?))
    }

    /// Any subset of its terms also stays within `GREATEST`.
    pub(super) fn sum_bounds(&self, sum: &CellSum) -> Option<(i64, i64)> {
        let (mut low, mut high, mut size) = (sum.constant, sum.constant, sum.constant.checked_abs()?);
        for part in sum.parts() {
            let (least, most) = self.part_bounds(part)?;
            size = size.checked_add(least.checked_abs()?.max(most)).filter(|&it| it <= GREATEST)?;
            (low, high) = (low + least, high + most);
        }
        (size <= GREATEST).then_some((low, high))
    }

    /// A cell that nothing else shares, for a sum without its constant.
    pub(super) fn own_cell(&mut self, terms: Vec<Summand>) -> Option<CellId> {
        let bounds = self.sum_bounds(&CellSum { terms: terms[..].into(), constant: 0 })?;
        self.spend(terms.len())?;
        self.add(CellSource::Sum(terms), bounds)
    }

    pub(super) fn view(&mut self, sum: &CellSum) -> Option<CellView> {
        self.sum_bounds(sum)?;
        let (terms, scale) = sum.normalised();
        let cell = match terms[..] {
            [] => Self::ZERO,
            [(reading, _)] if reading.equals.is_none() => reading.cell,
            _ if let Some(&known) = self.sums.get(&terms) => known,
            _ => {
                let cell = self.own_cell(terms.clone())?;
                self.sums.insert(terms, cell);
                cell
            }
        };
        Some(CellView { cell, scale, offset: sum.constant })
    }

    /// The same sum, on at most one cell.
    pub(super) fn gathered(&mut self, sum: &CellSum) -> Option<CellSum> {
        if sum.terms.is_empty() || sum.sole_cell().is_some() {
            return self.sum_bounds(sum).map(|_| sum.clone());
        }
        self.view(sum).map(|view| CellSum::affine(view.cell, view.scale, view.offset))
    }

    /// Adds the rule that a sum lies in `low..=high`.
    pub(super) fn require(&mut self, sum: &CellSum, low: i64, high: i64) -> Option<()> {
        let (least, most) = self.sum_bounds(sum)?;
        let (low, high) = (low.max(least), high.min(most));
        if low > high || (low, high) == (least, most) {
            return (low <= high).then_some(());
        }
        if sum.sole_cell().is_none() && (high == least || low == most) {
            // Each part must be at its extreme, which may settle it in a domain.
            return sum.parts().try_for_each(|part| {
                let ends = self.part_bounds(part)?;
                let end = if high == least { ends.0 } else { ends.1 };
                self.require(&CellSum { terms: part.into(), constant: 0 }, end, end)
            });
        }
        if let Some((cell, kept)) = self.values_where(sum, |value| (low..=high).contains(&value))
            && (kept.ranges().len() == 1
                || matches!(self.cells[cell as usize].source, CellSource::Variable(_)))
        {
            return self.confine(cell, &kept);
        }
        let CellView { cell, scale, offset } = self.view(sum)?;
        let (low, high) =
            if scale > 0 { (low - offset, high - offset) } else { (offset - high, offset - low) };
        let step = scale.abs();
        self.confine(cell, &IntSet::range(-(-low).div_euclid(step), high.div_euclid(step)))
    }

    /// For a table on one cell: that cell, and its values at which the table passes a test.
    fn values_where(&self, sum: &CellSum, test: impl Fn(i64) -> bool) -> Option<(CellId, IntSet)> {
        let cell = sum.sole_cell().filter(|_| sum.terms[0].0.equals.is_some())?;
        let (usual, (low, high)) = (test(sum.constant), self.bounds(cell));
        let odd = sum.terms.iter().filter(|it| test(sum.constant + it.1) != usual);
        let odd = IntSet::from_ranges(odd.filter_map(|it| it.0.equals).map(|value| (value, value)));
        Some((cell, if usual { IntSet::range(low, high).difference(&odd) } else { odd }))
    }

    /// By cell, whether it is one of the roots or they read it, however indirectly.
    pub(super) fn read_by(&self, roots: impl Iterator<Item = CellId>) -> Vec<bool> {
        let mut is_read = vec![false; self.cells.len()];
        roots.for_each(|root| is_read[root as usize] = true);
        for (at, draft) in self.cells.iter().enumerate().rev() {
            match &draft.source {
                CellSource::Sum(terms) if is_read[at] => {
                    terms.iter().for_each(|it| is_read[it.0.cell as usize] = true)
                }
                CellSource::Plain { operands, .. } if is_read[at] => {
                    operands.iter().for_each(|it| is_read[it.1.cell as usize] = true);
                }
                _ => {}
            }
        }
        is_read
    }

    /// Empties the cells on which neither a rule nor one of the roots depends.
    pub(super) fn drop_unread(&mut self, roots: impl Iterator<Item = CellId>) {
        let rules =
            self.cells.iter().zip(0..).filter(|it| it.0.allowed != (-GREATEST, GREATEST)).map(|it| it.1);
        let is_read = self.read_by(roots.chain(rules));
        for (draft, _) in self.cells.iter_mut().zip(is_read).filter(|it| !it.1) {
            if !matches!(draft.source, CellSource::Variable(_)) {
                draft.source = CellSource::Sum(Vec::new());
            }
        }
    }

    /// Unless the cell is a variable's, the values form one range.
    fn confine(&mut self, cell: CellId, values: &IntSet) -> Option<()> {
        let (draft, (low, high)) = (&mut self.cells[cell as usize], values.bounds()?);
        match &draft.source {
            CellSource::Variable(variable) => {
                let domain = &mut self.domains[variable.index()];
                // A caller may go on in another way, so a failure must leave the domain as it was.
                *domain = Some(domain.intersection(values)).filter(|it| it.bounds().is_some())?;
                Some(())
            }
            CellSource::Sum(terms)
                if terms.len() > 1 && (high <= draft.bounds.0 || low >= draft.bounds.1) =>
            {
                let sum = CellSum { terms: terms[..].into(), constant: 0 };
                if sum.sole_cell().is_none() {
                    return self.require(&sum, low, high);
                }
                draft.allow(low, high)
            }
            _ => draft.allow(low, high),
        }
    }
}

impl CellDraft {
    fn allow(&mut self, low: i64, high: i64) -> Option<()> {
        self.allowed = (self.allowed.0.max(low), self.allowed.1.min(high));
        (self.allowed.0 <= self.allowed.1).then_some(())
    }
}
