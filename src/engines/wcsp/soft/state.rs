//! The domains and costs at a node of the search, and the trail that restores them.

use std::ops::Range;

use crate::engines::UniqueQueue;
use crate::engines::wcsp::table::Cost;

/// No assignment within the domains costs less than the ceiling.
pub(super) struct Wipeout;

/// The cells of the lower bound, and of a cost that no value's exceeds.
const BOUND: usize = 0;
const DEAREST: usize = 1;

#[derive(Clone, Copy)]
struct VariableCells {
    /// Where its values start in `values` and `ranks`, and their costs in `cells`.
    start: usize,
    /// The cell of the size of its domain. The next has a cost that none of its values' exceeds.
    size: usize,
}

pub(super) struct SoftDomains {
    /// All that backtracking restores.
    pub(super) cells: Vec<Cost>,
    trail: Vec<(usize, Cost)>,
    variables: Vec<VariableCells>,
    /// Each variable's values, those left first, and the place of each value there.
    values: Vec<u32>,
    ranks: Vec<u32>,
    pub(super) ceiling: Cost,
    /// The variables that have lost a value.
    pub(super) shrunk: UniqueQueue,
    /// The variables of which a value that cost 0 has gone or become dearer.
    pub(super) raised: UniqueQueue,
}

impl SoftDomains {
    pub(super) fn new(sizes: &[usize], ceiling: Cost) -> Self {
        let (mut values, mut variables) = (vec![0; 2], Vec::new());
        for &size in sizes {
            variables.push(VariableCells { start: values.len(), size: 0 });
            values.extend(0..size as u32);
        }
        let mut cells = vec![0; values.len()];
        for (variable, &size) in variables.iter_mut().zip(sizes) {
            variable.size = cells.len();
            cells.extend([size as Cost, 0]);
        }
        let (shrunk, raised) = (UniqueQueue::full(sizes.len()), UniqueQueue::full(sizes.len()));
        Self { cells, trail: Vec::new(), variables, ranks: values.clone(), values, ceiling, shrunk, raised }
    }

    /// Gives the first of some new cells, which hold 0.
    pub(super) fn new_cells(&mut self, count: usize) -> usize {
        self.cells.resize(self.cells.len() + count, 0);
        self.cells.len() - count
    }

    pub(super) fn add(&mut self, cell: usize, amount: Cost) {
        self.trail.push((cell, self.cells[cell]));
        self.cells[cell] += amount;
    }

    fn set(&mut self, cell: usize, value: Cost) {
        if value != self.cells[cell] {
            self.add(cell, value - self.cells[cell]);
        }
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(super) fn undo(&mut self, mark: usize) {
        self.trail.drain(mark..).rev().for_each(|(cell, value)| self.cells[cell] = value);
        self.shrunk.clear();
        self.raised.clear();
    }

    pub(super) fn bound(&self) -> Cost {
        self.cells[BOUND]
    }

    /// A value that costs this much is in no solution.
    pub(super) fn gap(&self) -> Cost {
        self.ceiling - self.bound()
    }

    pub(super) fn size(&self, variable: usize) -> usize {
        self.cells[self.variables[variable].size] as usize
    }

    /// The places of the values left. Removing a value disturbs only the places from its own on.
    pub(super) fn places(&self, variable: usize) -> Range<usize> {
        let start = self.variables[variable].start;
        start..start + self.size(variable)
    }

    pub(super) fn value_at(&self, place: usize) -> usize {
        self.values[place] as usize
    }

    pub(super) fn values(&self, variable: usize) -> impl Iterator<Item = usize> + Clone {
        self.values[self.places(variable)].iter().map(|&value| value as usize)
    }

    pub(super) fn contains(&self, variable: usize, value: usize) -> bool {
        (self.ranks[self.cost_cell(variable, value)] as usize) < self.size(variable)
    }

    pub(super) fn cost_cell(&self, variable: usize, value: usize) -> usize {
        self.variables[variable].start + value
    }

    pub(super) fn cost(&self, variable: usize, value: usize) -> Cost {
        self.cells[self.cost_cell(variable, value)]
    }

    pub(super) fn dearest(&self, variable: usize) -> Cost {
        self.cells[self.variables[variable].size + 1]
    }

    /// The caller must `settle` the variable.
    pub(super) fn remove(&mut self, variable: usize, value: usize) {
        let VariableCells { start, size } = self.variables[variable];
        self.add(size, -1);
        let (rank, last) = (self.ranks[start + value] as usize, self.size(variable));
        self.ranks.swap(start + value, start + self.values[start + last] as usize);
        self.values.swap(start + rank, start + last);
        self.shrunk.push(variable);
        if self.cost(variable, value) == 0 {
            self.raised.push(variable);
        }
    }

    /// Makes a value dearer or removes it, and tells whether it is left. The caller must `settle` the variable.
    pub(super) fn charge(&mut self, variable: usize, value: usize, amount: Cost) -> bool {
        let old = self.cost(variable, value);
        if old + amount >= self.gap() {
            self.remove(variable, value);
            return false;
        }
        if old == 0 {
            self.raised.push(variable);
        }
        self.add(self.cost_cell(variable, value), amount);
        true
    }

    /// Node consistency: moves the least cost of the values into the bound, and removes those too dear.
    pub(super) fn settle(&mut self, variable: usize) -> Result<(), Wipeout> {
        let gap = self.gap();
        let costs = self.values(variable).map(|it| self.cost(variable, it));
        let least = costs.min().filter(|&it| it < gap).ok_or(Wipeout)?;
        let mut dearest = 0;
        for place in self.places(variable).rev() {
            let value = self.value_at(place);
            let cost = self.cost(variable, value);
            if cost >= gap {
                self.remove(variable, value);
            } else {
                dearest = dearest.max(cost - least);
                self.set(self.cost_cell(variable, value), cost - least);
            }
        }
        self.set(BOUND, self.bound() + least);
        self.set(self.variables[variable].size + 1, dearest);
        self.set(DEAREST, self.cells[DEAREST].max(dearest));
        Ok(())
    }

    /// Removes the values that a higher bound or a lower ceiling has made too dear. False if none can be.
    pub(super) fn settle_all(&mut self, open: &[usize]) -> Result<bool, Wipeout> {
        if self.gap() <= 0 {
            return Err(Wipeout);
        }
        if self.cells[DEAREST] < self.gap() {
            return Ok(false);
        }
        let mut dearest = 0;
        for &variable in open {
            if self.dearest(variable) >= self.gap() {
                self.settle(variable)?;
            }
            dearest = dearest.max(self.dearest(variable));
        }
        self.set(DEAREST, dearest);
        Ok(true)
    }
}
