//! The part of a relaxation that speaks of an objective's own columns. It is weaker than the whole, but so small that a
//! learning search can afford it at every node, where the decisions so far stand in for the other rows.

use indexmap::IndexSet;

use super::{Form, Relaxation};
use crate::lp::{IntegerProgram, Row};

impl Relaxation {
    /// The rows in which most columns have a price. `None` if they say nothing, or have more than `most` nonzeros.
    pub(crate) fn priced_part(&self, objective: usize, most: usize) -> Option<Self> {
        let cost = self.costs.get(objective)?.as_ref()?;
        let mut columns: IndexSet<u32> = cost.terms.iter().map(|term| term.0).collect();
        // FlatZinc's objective is one variable, which an equation ties to the sum.
        let is_tie = |row: &&Row| {
            cost.terms.len() == 1
                && row.low == row.high
                && row.terms.iter().any(|term| term.0 == cost.terms[0].0)
        };
        let ties = self.program.rows.iter().filter(is_tie);
        columns.extend(ties.clone().flat_map(|row| &row.terms).map(|term| term.0));
        let is_priced = |row: &&Row| {
            row.terms.len() > 2
                && 2 * row.terms.iter().filter(|term| columns.contains(&term.0)).count() > row.terms.len()
        };
        let rows: Vec<_> = self.program.rows.iter().filter(is_priced).collect();
        if rows.len() <= ties.count() || rows.iter().map(|row| row.terms.len()).sum::<usize>() > most {
            return None;
        }
        columns.extend(rows.iter().flat_map(|row| &row.terms).map(|term| term.0));
        // The terms of a row stay in ascending order.
        columns.sort_unstable();
        let place = |column| columns.get_index_of(&column).expect("it was added") as u32;
        let renumbered = |row: &Row| Row {
            terms: row.terms.iter().map(|&(column, by)| (place(column), by)).collect(),
            ..*row
        };
        let mut costs = vec![None; objective];
        costs.push(Some(Form {
            terms: cost.terms.iter().map(|&(column, by)| (place(column), by)).collect(),
            ..*cost
        }));
        let program = IntegerProgram {
            bounds: columns.iter().map(|&column| self.program.bounds[column as usize]).collect(),
            rows: rows.into_iter().map(renumbered).collect(),
            tours: Vec::new(),
        };
        Some(Self {
            program,
            meanings: columns.iter().map(|&column| self.meanings[column as usize]).collect(),
            costs,
        })
    }
}
