//! Linear programming over integer columns, with no knowledge of search.
//!
//! An `IntegerProgram` is exact. An `Lp` solves its relaxation in floating point, which only chooses multipliers for the rows.
//! Those are rounded to integers, and every cut and certificate follows from them in exact arithmetic, so no rounding
//! error can cut off a solution (Neumaier and Shcherbina 2004).

mod certificate;
mod cuts;
mod lu;
mod markowitz;
mod parity;
mod pool;
mod program;
mod ratio_test;
mod scaling;
mod simplex;
mod sparse;
#[cfg(test)]
mod tests;

use self::pool::RowPool;
use self::scaling::Scaling;
use self::simplex::Simplex;

pub(crate) use self::certificate::Certificate;
pub(crate) use self::cuts::{CutKind, Separator};
pub(crate) use self::parity::ParityVerdict;
pub(crate) use self::program::{Bit, IntegerProgram, MODEST, Row, TourArc};
pub(crate) use self::simplex::LpStatus;

/// A value this near to an integer counts as one.
pub(crate) const INTEGRALITY: f64 = 1e-6;

/// A program's relaxation, as a search changes the bounds of its columns.
#[derive(Debug)]
pub(crate) struct Lp {
    /// Bounds that hold for good. Rows and cuts may rest on them.
    root_bounds: Vec<(i64, i64)>,
    objective: Vec<(u32, i64)>,
    scaling: Scaling,
    pool: RowPool,
    simplex: Simplex,
    /// By column: its value when the last solve ended.
    point: Vec<f64>,
    /// The columns that are not fixed for good.
    open: Vec<u32>,
    /// How many of `open` have been fixed since the rows were last rid of such columns.
    newly_fixed: usize,
    /// The work outside the simplex.
    steps: usize,
}

impl Lp {
    /// Minimises `objective`, whose magnitude is at most `MODEST`.
    pub(crate) fn new(program: &IntegerProgram, objective: &[(u32, i64)]) -> Self {
        let scaling = Scaling::new(program, objective);
        let mut costs = vec![0.0; program.bounds.len()];
        for &(column, cost) in objective {
            costs[column as usize] = cost as f64 * scaling.columns[column as usize] / scaling.objective;
        }
        let bounds =
            program.bounds.iter().zip(&scaling.columns).map(|(it, by)| (it.0 as f64 / by, it.1 as f64 / by));
        let mut lp = Self {
            root_bounds: program.bounds.clone(),
            objective: objective.to_vec(),
            pool: RowPool::new(&program.rows),
            simplex: Simplex::new(costs, bounds),
            scaling,
            point: program.bounds.iter().map(|it| it.0 as f64).collect(),
            open: (0..program.bounds.len() as u32).collect(),
            newly_fixed: 0,
            steps: 0,
        };
        lp.load_rows();
        lp
    }

    /// The bounds lie within those that hold for good.
    pub(crate) fn set_bounds(&mut self, column: usize, (low, high): (i64, i64)) {
        let scale = self.scaling.columns[column];
        self.simplex.set_bounds(column, low as f64 / scale, high as f64 / scale);
    }

    /// Sets bounds that hold for good.
    pub(crate) fn restrict(&mut self, column: usize, bounds: (i64, i64)) {
        let old = std::mem::replace(&mut self.root_bounds[column], bounds);
        if old.0 < old.1 && bounds.0 == bounds.1 {
            self.newly_fixed += 1;
            self.point[column] = bounds.0 as f64;
        }
        self.set_bounds(column, bounds);
    }

    pub(crate) fn root_bounds(&self, column: usize) -> (i64, i64) {
        self.root_bounds[column]
    }

    /// Includes every column that is not fixed for good.
    pub(crate) fn open_columns(&self) -> &[u32] {
        &self.open
    }

    /// Adds a row that holds for good. It waits in the pool until a point breaks it.
    pub(crate) fn add_row(&mut self, row: Row) {
        self.pool.add(row, false);
    }

    /// Solves until the point breaks no row of the pool, the objective passes `cutoff`, or `steps` are spent.
    pub(crate) fn solve(&mut self, cutoff: f64, steps: usize, is_stopped: &dyn Fn() -> bool) -> LpStatus {
        let end = self.steps().saturating_add(steps);
        if 8 * self.newly_fixed > self.open.len() || self.pool.is_stale() {
            self.load_rows();
        }
        loop {
            let allowed = end.saturating_sub(self.steps());
            let status = self
                .simplex
                .solve(cutoff / self.scaling.objective, &|spent, _| spent < allowed && !is_stopped());
            if status != LpStatus::Optimal {
                return status;
            }
            for &column in &self.open {
                let column = column as usize;
                self.point[column] = self.simplex.value(column) * self.scaling.columns[column];
            }
            let width = self.point.len();
            self.steps += self.open.len() + self.pool.age(|row| self.simplex.is_basic(width + row));
            if !self.pool.choose_violated(&self.point, &mut self.steps) {
                return status;
            }
            self.load_rows();
        }
    }

    /// The objective after a few pivots with other bounds on one column: strong branching (Applegate and others
    /// 1995). It is only an estimate, and infinite if it passes `cutoff`.
    pub(crate) fn try_branch(&mut self, column: usize, bounds: (i64, i64), cutoff: f64, pivots: u64) -> f64 {
        let (mut trial, scale) = (self.simplex.clone(), self.scaling.columns[column]);
        trial.set_bounds(column, bounds.0 as f64 / scale, bounds.1 as f64 / scale);
        let status = trial.solve(cutoff / self.scaling.objective, &|_, done| done < pivots);
        self.steps +=
            trial.steps() - self.simplex.steps() + 8 * (self.point.len() + self.pool.active().len());
        match status {
            LpStatus::Infeasible | LpStatus::CutOff => f64::INFINITY,
            LpStatus::Optimal | LpStatus::Unfinished => trial.objective() * self.scaling.objective,
        }
    }

    /// By column, as of the last optimum.
    pub(crate) fn point(&self) -> &[f64] {
        &self.point
    }

    /// The columns whose values at the optimum are not whole.
    pub(crate) fn fractional(&self) -> impl Iterator<Item = usize> {
        let is_fractional =
            |&column: &usize| (self.point[column] - self.point[column].round()).abs() > INTEGRALITY;
        self.simplex.basic_columns().filter(is_fractional)
    }

    /// A lower bound on the objective, but for rounding.
    pub(crate) fn objective(&self) -> f64 {
        self.simplex.objective() * self.scaling.objective
    }

    /// The work done so far, in steps of a nanosecond or two.
    pub(crate) fn steps(&self) -> usize {
        self.steps + self.simplex.steps()
    }

    /// Gives the simplex the pool's active rows, without the columns that are fixed for good.
    fn load_rows(&mut self) {
        self.open.retain(|&column| self.root_bounds[column as usize].0 < self.root_bounds[column as usize].1);
        self.newly_fixed = 0;
        let (matrix, rows) = self.pool.load(&self.root_bounds, &self.scaling.columns);
        self.steps += 6 * matrix.nonzeros();
        self.simplex.set_rows(matrix, &rows);
    }
}
