//! The LU factors of a basis, with the update of Forrest and Tomlin (1972).
//!
//! The factors are triangular in the order of the pivots, which are called *places*. An update gives the new column
//! a new last place and leaves the old one dead. Entries at dead places stay where they are, and solves drop them.

use super::markowitz::{GaussianElimination, eliminate};
use super::sparse::{Accumulator, Nonzero, SparseMatrix};

const DEAD: u32 = u32::MAX;
const END: u32 = u32::MAX;

/// The basis has a *slot* for each row, which holds one column.
#[derive(Clone, Debug, Default)]
pub(super) struct Lu {
    place_of_row: Vec<u32>,
    row_at: Vec<u32>,
    place_of_slot: Vec<u32>,
    slot_at: Vec<u32>,
    diagonal: Vec<f64>,
    /// Each factor without its diagonal, by column and by row.
    lower: [SparseMatrix; 2],
    upper: [SparseMatrix; 2],
    /// By place: the start of a linked list in `additions`, of what updates have added to that row of U.
    first_addition: Vec<u32>,
    additions: Vec<(Nonzero, u32)>,
    /// By update: the place that died, and the multiples of other rows that cleared its row.
    retired: Vec<u32>,
    row_etas: SparseMatrix,
    work: Accumulator,
    /// The last forward solve before U, and the last backward solve after it. An update needs both.
    spike: Vec<Nonzero>,
    partial_row: Vec<Nonzero>,
    /// The work of the factorisation, and of the solves since.
    pub(super) set_up_steps: usize,
    pub(super) steps: usize,
}

impl Lu {
    /// Also gives what fills each slot: one of the columns, or else the unit column of a row. Dependent columns get
    /// no slot.
    pub(super) fn new(columns: &SparseMatrix, height: usize) -> (Self, Vec<Result<u32, u32>>) {
        let GaussianElimination { pivots, mut lower, upper, steps } = eliminate(columns, height);
        let (mut place_of_row, mut place_of_column) = (vec![DEAD; height], vec![DEAD; columns.lines()]);
        let (mut row_at, mut diagonal, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for (place, &(row, column, pivot)) in (0..).zip(&pivots) {
            (place_of_row[row as usize], place_of_column[column as usize]) = (place, place);
            row_at.push(row);
            diagonal.push(pivot);
            slots.push(Ok(column));
        }
        for (row, place) in (0..).zip(&mut place_of_row).filter(|it| *it.1 == DEAD) {
            *place = row_at.len() as u32;
            row_at.push(row);
            diagonal.push(1.0);
            slots.push(Err(row));
            lower.push_line([]);
        }
        lower.renumber(&place_of_row);
        let mut upper_rows = SparseMatrix::default();
        for place in 0..height {
            let line = (place < pivots.len()).then(|| upper.line(place)).into_iter().flatten();
            upper_rows
                .push_line(line.map(|it| (place_of_column[it.0 as usize], it.1)).filter(|it| it.0 != DEAD));
        }
        let (lower_rows, mut work) = (lower.transposed(height), Accumulator::default());
        work.resize(height);
        let lu = Self {
            place_of_row,
            row_at,
            place_of_slot: (0..height as u32).collect(),
            slot_at: (0..height as u32).collect(),
            diagonal,
            lower: [lower, lower_rows],
            upper: [upper_rows.transposed(height), upper_rows],
            first_addition: vec![END; height],
            work,
            set_up_steps: steps,
            ..Self::default()
        };
        (lu, slots)
    }

    pub(super) fn updates(&self) -> usize {
        self.retired.len()
    }

    /// What the updates add to the work of a solve.
    pub(super) fn growth(&self) -> usize {
        self.row_etas.nonzeros() + self.additions.len() / 4 + 4 * self.updates()
    }

    /// FTRAN: replaces a vector by row with the multiples, by slot, of the columns that add up to it.
    pub(super) fn solve(&mut self, vector: &mut Vec<Nonzero>) {
        let Self { work, spike, steps, .. } = self;
        vector.drain(..).for_each(|(row, value)| work.add(self.place_of_row[row as usize], value));
        spike.clear();
        work.drain_up(|work, place, value| {
            *steps += 4 + work.add_line(self.lower[0].line(place as usize), -value);
            spike.push((place, value));
        });
        spike.iter().for_each(|&(place, value)| work.add(place, value));
        for (update, (new, &old)) in (self.row_at.len() as u32..).zip(&self.retired).enumerate() {
            let others: f64 = self.row_etas.line(update).map(|(place, by)| by * work.get(place)).sum();
            let value = work.take(old) + others;
            if value != 0.0 {
                work.add(new, value);
            }
        }
        *steps += self.row_etas.nonzeros() + 2 * self.retired.len() + self.row_at.len() / 64;
        spike.retain_mut(|(place, value)| {
            *value = work.get(*place);
            *value != 0.0
        });
        let newer =
            (self.row_at.len() as u32..self.slot_at.len() as u32).map(|place| (place, work.get(place)));
        spike.extend(newer.filter(|it| it.1 != 0.0));
        work.drain_down(|work, place, value| {
            let (place, slot) = (place as usize, self.slot_at[place as usize]);
            if slot != DEAD {
                let value = value / self.diagonal[place];
                *steps += 4 + work.add_line(self.upper[0].line(place), -value);
                vector.push((slot, value));
            }
        });
    }

    /// BTRAN: replaces a vector by slot with the multiples of the rows that add up to it.
    pub(super) fn solve_transposed(&mut self, vector: &mut Vec<Nonzero>) {
        let Self { work, partial_row, steps, .. } = self;
        let height = self.row_at.len();
        vector.drain(..).for_each(|(slot, value)| work.add(self.place_of_slot[slot as usize], value));
        partial_row.clear();
        work.drain_up(|work, place, value| {
            let at = place as usize;
            if self.slot_at[at] == DEAD {
                return;
            }
            let value = value / self.diagonal[at];
            partial_row.push((place, value));
            *steps += 4 + if at < height { work.add_line(self.upper[1].line(at), -value) } else { 0 };
            let mut next = self.first_addition[at];
            while let Some(&((place, entry), after)) = self.additions.get(next as usize) {
                work.add(place, -value * entry);
                (next, *steps) = (after, *steps + 2);
            }
        });
        partial_row.iter().for_each(|&(place, value)| work.add(place, value));
        for (update, &old) in self.retired.iter().enumerate().rev() {
            let value = work.take((height + update) as u32);
            if value != 0.0 {
                work.add(old, value);
                *steps += work.add_line(self.row_etas.line(update), value);
            }
        }
        *steps += self.retired.len() + height / 64;
        work.drain_down(|work, place, value| {
            *steps += 4 + work.add_line(self.lower[1].line(place as usize), -value);
            vector.push((self.row_at[place as usize], value));
        });
    }

    /// Puts the column of the last `solve` into the slot of the last `solve_transposed`, which was of a unit vector.
    /// `pivot` is that column's multiple of the one that it replaces.
    pub(super) fn replace(&mut self, slot: usize, pivot: f64) {
        let (old, new) = (self.place_of_slot[slot], self.slot_at.len() as u32);
        let diagonal = self.diagonal[old as usize];
        let others = self.partial_row.iter().filter(|it| it.0 != old);
        self.row_etas.push_line(others.map(|&(place, value)| (place, value * diagonal)));
        self.retired.push(old);
        self.spike.retain(|it| it.0 != old);
        for &(place, value) in &self.spike {
            let first = &mut self.first_addition[place as usize];
            self.additions.push(((new, value), std::mem::replace(first, self.additions.len() as u32)));
        }
        self.upper[0].push_line(self.spike.drain(..));
        self.first_addition.push(END);
        self.diagonal.push(diagonal * pivot);
        (self.slot_at[old as usize], self.place_of_slot[slot]) = (DEAD, new);
        self.slot_at.push(slot as u32);
        self.work.resize(self.slot_at.len());
    }
}
