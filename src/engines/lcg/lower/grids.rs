//! Equations `cell == width * row + column + c`, which index two-dimensional arrays.
//!
//! Bounds say next to nothing about such an index, so its values are tied to those of the row and the column.

use super::Lowering;
use super::sum::LinearSum;
use crate::engines::lcg::solver::{Literal, Var};
use crate::graph::{IntSet, within_limit};

impl Lowering<'_> {
    /// For `sum == 0`. Does nothing unless it has that form, with few cells.
    pub(super) fn channel_grid(&mut self, sum: &LinearSum) {
        let [a, b, c] = sum.terms[..] else { return };
        let span = |var: Var| self.solver.trail.upper(var).abs_diff(self.solver.trail.lower(var)) + 1;
        let mut terms = [a, b, c];
        terms.sort_by_key(|&(by, var)| (by.abs(), span(var)));
        let [column, cell, row] = terms;
        let is_grid =
            cell.0.abs() == 1 && (3..=row.0.abs()).contains(&span(column.1).into()) && span(row.1) >= 2;
        if !is_grid
            || within_limit(row.0).is_none()
            || span(row.1).saturating_mul(span(column.1)) > self.solver.params().grid_cells
        {
            return;
        }
        let position = |r: i64, c: i64| {
            within_limit(-cell.0 * (row.0 * i128::from(r) + column.0 * i128::from(c) + sum.constant))
        };
        let (rows, columns) = (self.solver.values(row.1.into()), self.solver.values(column.1.into()));
        let reached: IntSet =
            rows.iter().flat_map(|r| columns.iter().filter_map(|c| position(r.0, c.0))).collect();
        self.solver.restrict(cell.1.into(), &reached);
        let mut by_column: Vec<_> = columns.iter().map(|&(_, in_column)| vec![!in_column]).collect();
        for &(r, in_row) in &rows {
            let mut by_row = vec![!in_row];
            for (&(c, in_column), supports) in columns.iter().zip(&mut by_column) {
                let is_here =
                    position(r, c).map_or(Literal::FALSE, |at| self.solver.equals(cell.1.into(), at));
                self.solver.add_clause([!is_here, in_row]);
                self.solver.add_clause([!is_here, in_column]);
                self.solver.add_clause([is_here, !in_row, !in_column]);
                by_row.push(is_here);
                supports.push(is_here);
            }
            self.solver.add_clause(by_row);
        }
        by_column.into_iter().for_each(|supports| self.solver.add_clause(supports));
    }
}
