//! Prunes an `all_different` as a whole: taken values, too few values, and values with one place left.

use smallvec::{SmallVec, smallvec};

use super::domains::{Propagated, conflict_if};
use super::hc4::Hc4Revise;
use crate::graph::{ExprId, IntSet, Optional, VarId};
use crate::presolve::Affine;

/// A variable plus a constant.
type Shifted = (VarId, i64);

/// The open items that may take a value.
#[derive(Clone, Copy)]
enum Takers {
    None,
    One(u16),
    Many,
}

impl Hc4Revise<'_> {
    pub(super) fn all_different(&mut self, items: &[Optional<ExprId>]) -> Propagated {
        let mut taken = SmallVec::<[i64; 32]>::new();
        let mut open = SmallVec::<[ExprId; 32]>::new();
        for it in items {
            if self.view().is_present(it) {
                self.define(it.item)?;
                match self.range(it.item).fixed() {
                    Some(value) => taken.push(value),
                    None => open.push(it.item),
                }
            }
        }
        if items.len() > self.params.backtrack_longest_pruned {
            self.check_room(&open)?;
            return open.first().map_or(Ok(()), |&first| self.exclude_many(first, &taken));
        }
        for &item in &open {
            taken.iter().try_for_each(|&value| self.exclude(item, value))?;
        }
        self.check_room(&open)?;
        let shifted: SmallVec<[Shifted; 32]> =
            open.iter().filter_map(|&id| Affine::shift(self.exprs, id)).collect();
        match self.hull(&open) {
            Some((low, high))
                if high.abs_diff(low) < self.params.backtrack_values_per_item * items.len() as u64 =>
            {
                self.place_values(&shifted, low, high)
            }
            _ => Ok(()),
        }
    }

    fn hull(&self, items: &[ExprId]) -> Option<(i64, i64)> {
        let ends = items.iter().map(|&id| (self.range(id).low, self.range(id).high));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    fn check_room(&self, open: &[ExprId]) -> Propagated {
        conflict_if(self.hull(open).is_some_and(|(low, high)| high.abs_diff(low) + 1 < open.len() as u64))
    }

    fn exclude_many(&mut self, item: ExprId, values: &[i64]) -> Propagated {
        let Some((variable, offset)) = Affine::shift(self.exprs, item) else { return Ok(()) };
        let range = self.range(item);
        let inside = values.iter().filter(|value| (range.low..=range.high).contains(value));
        self.domains.remove_all(variable, &inside.map(|value| value - offset).collect::<IntSet>())
    }

    /// When the items have just as many values as they need, a value that only one can take is that one's.
    fn place_values(&mut self, items: &[Shifted], low: i64, high: i64) -> Propagated {
        let mut takers: SmallVec<[Takers; 64]> = smallvec![Takers::None; (high - low) as usize + 1];
        for (position, &(variable, offset)) in (0..).zip(items) {
            for value in self.domains.values(variable) {
                // A value outside is one that this pass has ruled out, but not yet removed.
                if let Some(entry) = takers.get_mut((value + offset).wrapping_sub(low) as usize) {
                    *entry = if matches!(entry, Takers::None) { Takers::One(position) } else { Takers::Many };
                }
            }
        }
        let available = takers.iter().filter(|entry| !matches!(entry, Takers::None)).count();
        if available != items.len() {
            return conflict_if(available < items.len());
        }
        for (value, entry) in (low..).zip(takers) {
            if let Takers::One(position) = entry {
                let (variable, offset) = items[usize::from(position)];
                self.domains.restrict(variable, value - offset, value - offset)?;
            }
        }
        Ok(())
    }
}
