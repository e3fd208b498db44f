//! The operands equal some row.
//!
//! Each value needs a row that supports it, and unit propagation on that is domain consistent (Bacchus 2007).
//! A table too large for clauses keeps the last support of each value (the residues of Lecoutre and Hemery 2007).

use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail, View};
use crate::graph::{IntSet, Table};

pub(crate) fn table(solver: &mut Solver, operands: &[View], table: &Table) {
    table_within(solver, operands, table, solver.params().table_cells_in_clauses);
}

fn table_within(solver: &mut Solver, operands: &[View], table: &Table, most_cells: usize) {
    let domains: Vec<_> = operands.iter().map(|&view| solver.domain(view)).collect();
    let fits = |row: &&[i64]| row.iter().zip(&domains).all(|(&value, domain)| domain.contains(value));
    let rows: Vec<_> = table.rows().filter(fits).collect();
    let mut columns = Vec::new();
    for (column, &view) in operands.iter().enumerate() {
        let used: IntSet = rows.iter().map(|row| row[column]).collect();
        solver.restrict(view, &used);
        if used.len() > 1 {
            columns.push((column, view, used));
        }
    }
    let combinations = columns.iter().map(|(.., used)| used.len()).fold(1, u64::saturating_mul);
    if rows.is_empty() || combinations == rows.len() as u64 {
        return;
    }
    let supports = Supports::new(solver, &columns, &rows);
    if solver.trail.is_cancelled() {
        return;
    }
    match supports.arity {
        2 => supports.post_pairs(solver),
        _ if supports.cells.len() <= most_cells => supports.post_rows(solver),
        _ => {
            solver.charge(2 * size_of_val(&supports.cells[..]) as u64);
            let triggers = supports.values.iter().map(|value| -value.equal.var).collect();
            solver.add_propagator(triggers, Priority::Moderate, supports);
        }
    }
}

/// One value of one column.
struct ColumnValue {
    equal: Literal,
    rows: Vec<u32>,
    /// The position in `rows` of the support that was found last.
    residue: usize,
}

/// A hint is a position in `values`.
struct Supports {
    arity: usize,
    values: Vec<ColumnValue>,
    /// Row by row, positions in `values`.
    cells: Vec<u32>,
}

impl Supports {
    fn new(solver: &mut Solver, columns: &[(usize, View, IntSet)], rows: &[&[i64]]) -> Self {
        let (arity, mut values) = (columns.len(), Vec::new());
        let mut cells = vec![0; arity * rows.len()];
        for (place, (column, view, used)) in columns.iter().enumerate() {
            let (first, used) = (values.len(), used.iter().collect::<Vec<_>>());
            let equalities = used.iter().map(|&value| solver.equals(*view, value));
            values.extend(equalities.map(|equal| ColumnValue { equal, rows: Vec::new(), residue: 0 }));
            for (number, row) in rows.iter().enumerate() {
                let at = first + used.partition_point(|&value| value < row[*column]);
                values[at].rows.push(number as u32);
                cells[number * arity + place] = at as u32;
            }
        }
        Self { arity, values, cells }
    }

    fn row(&self, row: u32) -> impl Iterator<Item = (usize, &ColumnValue)> + Clone {
        let cells = &self.cells[row as usize * self.arity..][..self.arity];
        cells.iter().map(|&at| (at as usize, &self.values[at as usize]))
    }

    /// With two columns, the value in the other one stands for the row.
    fn post_pairs(&self, solver: &mut Solver) {
        for (at, value) in self.values.iter().enumerate() {
            let partners = value.rows.iter().flat_map(|&row| self.row(row)).filter(|cell| cell.0 != at);
            solver.add_clause(partners.map(|cell| cell.1.equal).chain([!value.equal]));
        }
    }

    fn post_rows(&self, solver: &mut Solver) {
        let new_row = |row| {
            // A value that is in no other row stands for this one.
            let own = self.row(row).find(|cell| cell.1.rows.len() == 1);
            let chosen = own.map_or_else(|| solver.new_boolean(), |cell| cell.1.equal);
            self.row(row).for_each(|cell| solver.add_clause([!chosen, cell.1.equal]));
            chosen
        };
        let chosen: Vec<_> = (0..(self.cells.len() / self.arity) as u32).map(new_row).collect();
        for value in &self.values {
            solver.add_clause(value.rows.iter().map(|&row| chosen[row as usize]).chain([!value.equal]));
        }
    }
}

impl Propagator for Supports {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        for at in 0..self.values.len() {
            let ColumnValue { equal, ref rows, residue } = self.values[at];
            if trail.is_false(equal) {
                continue;
            }
            let is_possible = |&place: &usize| self.row(rows[place]).all(|it| !trail.is_false(it.1.equal));
            match (residue..rows.len()).chain(0..residue).find(is_possible) {
                Some(place) => self.values[at].residue = place,
                None => trail.infer_lazily(!equal, at as u32)?,
            }
        }
        Ok(())
    }

    /// A lost value for each row, reusing those that are in the reason already.
    fn explain(&self, _: Literal, at: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let mut is_cited = vec![false; self.values.len()];
        for mut row in self.values[at as usize].rows.iter().map(|&row| self.row(row)) {
            if !row.clone().any(|cell| is_cited[cell.0]) {
                let (lost, value) = row.find(|cell| past.is_false(cell.1.equal)).expect("no row was left");
                is_cited[lost] = true;
                reason.push(!value.equal);
            }
        }
    }
}

#[test]
fn clauses_and_residues_meet_the_definition() {
    for most_cells in [usize::MAX, 0] {
        super::harness::check(|maker| {
            let arity = maker.random.usize(1..5);
            let operands = maker.list(arity, -1, 2);
            let rows = maker.random.usize(..4 << arity);
            let cells: Vec<_> = (0..rows * arity).map(|_| maker.random.i64(-1..=2)).collect();
            table_within(&mut maker.solver, &operands, &Table::new(arity, &cells), most_cells);
            move |values| {
                let taken = values.all(&operands);
                cells.chunks(arity).any(|row| row.iter().zip(&taken).all(|(&a, &b)| i128::from(a) == b))
            }
        });
    }
}
