//! Moves costs between a table of three or more variables and their values.

use super::arc::Support;
use super::state::{SoftDomains, Wipeout};
use crate::engines::wcsp::table::{Cost, CostTable, FORBIDDEN};

pub(super) struct Wide {
    pub(super) table: CostTable,
    /// By position: the declared size, and the first cell of the amounts moved to its values.
    columns: Vec<(usize, usize)>,
    /// The cell that is 1 once all of the table has been moved out.
    emptied: usize,
}

/// Working space: the place and the cost of each entry within the domains, and a cost for each value.
#[derive(Default)]
pub(super) struct Scratch {
    entries: Vec<(usize, Cost)>,
    spare: Vec<(usize, Cost)>,
    least: Vec<Cost>,
}

impl Wide {
    pub(super) fn new(table: CostTable, state: &mut SoftDomains) -> Self {
        let columns =
            table.scope.iter().map(|&it| (state.size(it), state.new_cells(state.size(it)))).collect();
        Self { table, columns, emptied: state.new_cells(1) }
    }

    /// Pools the table with the costs of its values, if the support is full, and deals the pool out to the
    /// variables in order. Gives the most that has been drawn on any value, in all.
    pub(super) fn support(
        &self,
        support: Support,
        most_entries: usize,
        state: &mut SoftDomains,
        scratch: &mut Scratch,
        effort: &mut u64,
    ) -> Result<Option<Cost>, Wipeout> {
        let scope = &self.table.scope;
        let open = scope.iter().filter(|&&variable| state.size(variable) > 1).count();
        let volume: usize = scope.iter().map(|&variable| state.size(variable)).product();
        if state.cells[self.emptied] == 1 || (volume > most_entries && open > 2) {
            return Ok(None);
        }
        *effort += 30 + 4 * (volume * (open + 1)) as u64;
        let pooled = |state: &SoftDomains, variable, value| {
            if support == Support::Full { state.cost(variable, value) } else { 0 }
        };
        self.gather(state, pooled, scratch);
        let Scratch { entries, least, spare } = scratch;
        // The new cost of each value, by position and in the order of the domains.
        spare.clear();
        let (mut run, gap) = (volume, state.gap());
        for (position, &variable) in scope.iter().enumerate() {
            let size = state.size(variable);
            run /= size;
            // A fixed variable is of use only to pass the least entry to the bound.
            if size == 1 && (position > 0 || open > 0) {
                continue;
            }
            least.clear();
            least.resize(size, FORBIDDEN);
            for (chunk, rank) in entries.chunks(run).zip((0..size).cycle()) {
                least[rank] = chunk.iter().fold(least[rank], |least, entry| least.min(entry.1));
            }
            for (chunk, rank) in entries.chunks_mut(run).zip((0..size).cycle()).filter(|it| least[it.1] < gap)
            {
                chunk.iter_mut().for_each(|entry| entry.1 -= least[rank]);
            }
            let shifts = state
                .values(variable)
                .zip(&*least)
                .map(|(value, least)| (value, least - pooled(state, variable, value)));
            spare.extend(
                shifts.filter(|it| it.1 != 0).map(|(value, shift)| (value * scope.len() + position, shift)),
            );
        }
        if open <= 1 {
            state.add(self.emptied, 1);
        }
        self.shift(spare, state)
    }

    fn gather(
        &self,
        state: &SoftDomains,
        pooled: impl Fn(&SoftDomains, usize, usize) -> Cost,
        scratch: &mut Scratch,
    ) {
        let Scratch { entries, spare, .. } = scratch;
        entries.clear();
        entries.push((0, 0));
        for (&variable, &(size, moved)) in self.table.scope.iter().zip(&self.columns) {
            std::mem::swap(entries, spare);
            entries.clear();
            for &(place, cost) in spare.iter() {
                let longer = |value| {
                    (place * size + value, cost + pooled(state, variable, value) - state.cells[moved + value])
                };
                entries.extend(state.values(variable).map(longer));
            }
        }
        entries.iter_mut().for_each(|(place, cost)| *cost += self.table.costs[*place]);
    }

    /// Each shift is for a value, times the arity, plus a position.
    fn shift(&self, shifts: &[(usize, Cost)], state: &mut SoftDomains) -> Result<Option<Cost>, Wipeout> {
        let (scope, mut drawn) = (&self.table.scope, 0);
        for &(code, shift) in shifts {
            let (value, position) = (code / scope.len(), code % scope.len());
            if state.charge(scope[position], value, shift) {
                state.add(self.columns[position].1 + value, shift);
                drawn = drawn.max(-state.cells[self.columns[position].1 + value]);
            }
        }
        if shifts.is_empty() {
            return Ok(None);
        }
        scope.iter().try_for_each(|&variable| state.settle(variable))?;
        Ok(Some(drawn))
    }
}
