//! The bounded dual simplex method (Koberstein 2005), with the steepest edge of Forrest and Goldfarb (1992).
//!
//! It minimises `cost · x` where `A x + s = 0`. The *variables* are the columns `x` and then a logical `s` for each
//! row. All have two finite bounds, so any basis is dual feasible once each nonbasic variable is at the right one.
//! There is thus no first phase and no primal method, and any change of bounds or rows allows a warm start.

use std::rc::Rc;

use super::lu::Lu;
use super::ratio_test::{self, Breakpoint, DUAL_TOLERANCE};
use super::sparse::{Accumulator, Nonzero, SparseMatrix};

const PRIMAL_TOLERANCE: f64 = 1e-7;
const SMALLEST_PIVOT: f64 = 1e-7;
/// The factors are made anew if a pivot differs by this share between its row and its column.
const PIVOT_DRIFT: f64 = 1e-7;
const MOST_UPDATES: usize = 1000;
/// Costs are perturbed by about this share after so many pivots of one solve have gained nothing.
const PERTURBATION: f64 = 1e-6;
const DEGENERATE_PIVOTS: usize = 12;
/// At most so many infeasible variables are compared for one pivot.
const PRICING_WINDOW: usize = 1500;
const NONBASIC: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LpStatus {
    Optimal,
    Infeasible,
    /// The objective has passed the cutoff.
    CutOff,
    /// The steps allowed are spent. The duals still give a bound.
    Unfinished,
}

/// A row for `Simplex::set_rows`.
pub(super) struct ScaledRow {
    pub(super) bounds: (f64, f64),
    /// Its number until now, if it is not new.
    pub(super) former: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Column {
    lower: f64,
    upper: f64,
    value: f64,
    /// Its steepest-edge weight, while it is basic.
    weight: f64,
    slot: u32,
    /// Whether it is in `suspects`.
    is_suspect: bool,
}

impl Column {
    fn new(lower: f64, upper: f64) -> Self {
        Self { lower, upper, value: lower, weight: 1.0, slot: NONBASIC, is_suspect: false }
    }

    /// Above 0 if it is above its upper bound, and below 0 if it is below its lower one.
    fn excess(&self) -> f64 {
        self.value - self.value.max(self.lower).min(self.upper)
    }
}

/// A clone is a snapshot, from which a branch can be tried.
#[derive(Clone, Debug, Default)]
pub(super) struct Simplex {
    /// By row, and by variable with the logicals' unit columns.
    rows: Rc<SparseMatrix>,
    columns: Rc<SparseMatrix>,
    true_costs: Rc<[f64]>,
    variables: Vec<Column>,
    costs: Vec<f64>,
    reduced_costs: Vec<f64>,
    /// The way that each variable can move: 1, -1, or 0 if it is basic or fixed.
    directions: Vec<f32>,
    /// The variable in each slot.
    basis: Vec<u32>,
    lu: Lu,
    /// Includes every basic variable that is out of its bounds.
    suspects: Vec<u32>,
    /// By row: what the basic variables have yet to make up for, after moves of nonbasic ones.
    owed: Accumulator,
    objective: f64,
    is_perturbed: bool,
    /// The last row of the basis's inverse, with the sign that makes it a Farkas ray.
    ray: Vec<Nonzero>,
    scratch: PivotScratch,
    /// The work that solves have lost to updates since the last factorisation.
    update_steps: usize,
    pub(super) pivots: u64,
    steps: usize,
}

#[derive(Clone, Debug, Default)]
struct PivotScratch {
    sums: Accumulator,
    pivot_row: Vec<Nonzero>,
    pivot_column: Vec<Nonzero>,
    vector: Vec<Nonzero>,
    by_slot: Vec<f64>,
    breakpoints: Vec<Breakpoint>,
}

impl Simplex {
    /// It has no rows yet.
    pub(super) fn new(costs: Vec<f64>, bounds: impl Iterator<Item = (f64, f64)>) -> Self {
        let variables = bounds.map(|(lower, upper)| Column::new(lower, upper)).collect();
        let mut simplex = Self { true_costs: costs.as_slice().into(), costs, variables, ..Self::default() };
        simplex.set_rows(SparseMatrix::default(), &[]);
        simplex
    }

    fn width(&self) -> usize {
        self.true_costs.len()
    }

    /// Replaces the rows, and keeps as much of the basis as it can.
    pub(super) fn set_rows(&mut self, matrix: SparseMatrix, rows: &[ScaledRow]) {
        let width = self.width();
        let (logicals, costs) = (self.variables.split_off(width), self.costs.split_off(width));
        for &ScaledRow { bounds: (low, high), former } in rows {
            let kept = former.map_or(Column { slot: 0, ..Column::new(0.0, 0.0) }, |row| logicals[row]);
            let value = if kept.value == kept.lower { -high } else { -low };
            self.variables.push(Column { lower: -high, upper: -low, value, ..kept });
            self.costs.push(former.map_or(0.0, |row| costs[row]));
        }
        let mut columns = matrix.transposed(width);
        (0..rows.len() as u32).for_each(|row| columns.push_line([(row, 1.0)]));
        self.steps += 6 * columns.nonzeros();
        (self.rows, self.columns) = (Rc::new(matrix), Rc::new(columns));
        self.basis = (0..).zip(&self.variables).filter(|it| it.1.slot != NONBASIC).map(|it| it.0).collect();
        self.directions.resize(self.variables.len(), 0.0);
        self.owed = Accumulator::default();
        self.owed.resize(rows.len());
        self.scratch.sums.resize(width);
        self.scratch.by_slot.resize(rows.len(), 0.0);
        self.refactor();
    }

    pub(super) fn set_bounds(&mut self, column: usize, lower: f64, upper: f64) {
        let variable = &mut self.variables[column];
        if (variable.lower, variable.upper) != (lower, upper) {
            (variable.lower, variable.upper) = (lower, upper);
            if variable.slot == NONBASIC { self.rest(column) } else { self.suspect(column) }
        }
    }

    pub(super) fn value(&self, variable: usize) -> f64 {
        self.variables[variable].value
    }

    pub(super) fn is_basic(&self, variable: usize) -> bool {
        self.variables[variable].slot != NONBASIC
    }

    pub(super) fn basic_columns(&self) -> impl Iterator<Item = usize> {
        self.basis.iter().map(|&it| it as usize).filter(|&it| it < self.width())
    }

    pub(super) fn objective(&self) -> f64 {
        self.objective
    }

    /// The work done so far, in steps of a nanosecond or two.
    pub(super) fn steps(&self) -> usize {
        self.steps + self.lu.steps
    }

    /// The multiples of the rows that prove the last solve's status. One above 0 is of the row's upper side.
    pub(super) fn multipliers(&self, status: LpStatus) -> Vec<Nonzero> {
        if status == LpStatus::Infeasible {
            return self.ray.clone();
        }
        let logicals = self.reduced_costs.iter().zip(&self.costs).skip(self.width());
        (0..).zip(logicals.map(|(reduced, cost)| reduced - cost)).filter(|it| it.1 != 0.0).collect()
    }

    /// The multiples of the rows that give a basic variable's row of the tableau.
    pub(super) fn inverse_row(&mut self, variable: usize) -> Vec<Nonzero> {
        let mut row = vec![(self.variables[variable].slot, 1.0)];
        self.lu.solve_transposed(&mut row);
        row
    }

    /// Pivots until there is a verdict, or `may_go_on` refuses the number of steps and of pivots so far.
    pub(super) fn solve(&mut self, cutoff: f64, may_go_on: &dyn Fn(usize, u64) -> bool) -> LpStatus {
        let (start, first_pivot) = (self.steps(), self.pivots);
        let (mut degenerate, mut perturbation) = (0, PERTURBATION);
        self.settle();
        loop {
            let leaving = if self.objective > cutoff { None } else { self.choose_leaving() };
            let Some(leaving) = leaving else {
                if !self.is_perturbed {
                    return if self.objective > cutoff { LpStatus::CutOff } else { LpStatus::Optimal };
                }
                self.remove_perturbation();
                (degenerate, perturbation) = (0, perturbation / 16.0);
                continue;
            };
            if !may_go_on(self.steps() - start, self.pivots - first_pivot) {
                return LpStatus::Unfinished;
            }
            let before = self.objective;
            if !self.pivot(leaving) {
                return LpStatus::Infeasible;
            }
            degenerate += usize::from(self.objective <= before + DUAL_TOLERANCE);
            if degenerate >= DEGENERATE_PIVOTS && perturbation > 2.0 * DUAL_TOLERANCE {
                self.perturb(perturbation);
                degenerate = 0;
            }
            self.update_steps += 2 * self.lu.growth();
            if self.lu.updates() >= MOST_UPDATES || self.update_steps > self.refactor_steps() {
                self.refactor();
            }
        }
    }

    /// Moves a nonbasic variable to the bound that its reduced cost asks for, or else to the nearer one.
    fn rest(&mut self, at: usize) {
        let (Column { lower, upper, value, .. }, reduced) = (self.variables[at], self.reduced_costs[at]);
        let is_low =
            if reduced.abs() > DUAL_TOLERANCE { reduced > 0.0 } else { value - lower <= upper - value };
        self.move_to_bound(at, is_low);
    }

    fn move_to_bound(&mut self, at: usize, is_low: bool) {
        let variable = &mut self.variables[at];
        let (target, direction) = if is_low { (variable.lower, 1.0) } else { (variable.upper, -1.0) };
        self.directions[at] = if variable.lower == variable.upper { 0.0 } else { direction };
        let change = target - std::mem::replace(&mut variable.value, target);
        if change != 0.0 {
            self.objective += self.reduced_costs[at] * change;
            self.steps += self.owed.add_line(self.columns.line(at), -change);
        }
    }

    fn suspect(&mut self, at: usize) {
        let variable = &mut self.variables[at];
        if !variable.is_suspect && variable.excess().abs() > PRIMAL_TOLERANCE {
            variable.is_suspect = true;
            self.suspects.push(at as u32);
        }
    }

    /// Lets the basic variables make up for the moves of the others.
    fn settle(&mut self) {
        let mut changes = std::mem::take(&mut self.scratch.vector);
        self.owed.drain_into(&mut changes);
        if !changes.is_empty() {
            self.lu.solve(&mut changes);
            self.shift_basic(&changes, 1.0);
        }
        self.scratch.vector = changes;
    }

    fn shift_basic(&mut self, changes: &[Nonzero], times: f64) {
        for &(slot, change) in changes {
            let at = self.basis[slot as usize] as usize;
            self.variables[at].value += times * change;
            self.suspect(at);
        }
        self.steps += 4 * changes.len();
    }

    fn choose_leaving(&mut self) -> Option<usize> {
        let (mut best, mut most, mut compared) = (None, 0.0, 0);
        // A stride of the golden ratio spreads the windows evenly over a long list.
        let mut at = (self.pivots as f64 * 0.618_034 % 1.0 * self.suspects.len() as f64) as usize;
        while compared < self.suspects.len().min(PRICING_WINDOW) {
            at = if at < self.suspects.len() { at } else { 0 };
            let variable = &mut self.variables[self.suspects[at] as usize];
            let excess = variable.excess();
            if excess.abs() <= PRIMAL_TOLERANCE {
                variable.is_suspect = false;
                self.suspects.swap_remove(at);
                continue;
            }
            if best.is_none() || excess * excess > most * variable.weight {
                (best, most) = (Some(self.suspects[at] as usize), excess * excess / variable.weight);
            }
            (at, compared) = (at + 1, compared + 1);
        }
        self.steps += 3 * compared;
        best
    }

    /// False if the variable's row shows that there is no solution.
    fn pivot(&mut self, leaving: usize) -> bool {
        let (slot, excess) = (self.variables[leaving].slot, self.variables[leaving].excess());
        self.pivots += 1;
        self.price(slot, excess.signum());
        let infeasibility = excess.abs() - PRIMAL_TOLERANCE;
        let Some(flips) = ratio_test::choose(&mut self.scratch.breakpoints, infeasibility) else {
            self.ray.iter_mut().for_each(|it| it.1 *= -excess.signum());
            return false;
        };
        let Breakpoint { variable: entering, ratio, pivot, .. } = self.scratch.breakpoints[flips];
        let entering = entering as usize;
        let pivot = pivot * excess.signum() * f64::from(self.directions[entering]);
        for at in 0..flips {
            let flipped = self.scratch.breakpoints[at].variable as usize;
            self.move_to_bound(flipped, self.directions[flipped] < 0.0);
        }
        self.settle();
        let (mut column, mut edges) = (std::mem::take(&mut self.scratch.pivot_column), self.ray.clone());
        self.lu.solve(&mut edges);
        column.clear();
        column.extend(self.columns.line(entering));
        self.lu.solve(&mut column);
        let from_column = column.iter().find(|it| it.0 == slot).map_or(0.0, |it| it.1);
        if (from_column - pivot).abs() > PIVOT_DRIFT * pivot.abs() && self.lu.updates() > 0 {
            self.refactor();
            return true;
        }
        // A reduced cost that was wrong within the tolerance is shifted to 0, so that the step is never backward.
        if ratio < 0.0 {
            self.costs[entering] -= std::mem::take(&mut self.reduced_costs[entering]);
        }
        let bound = if excess > 0.0 { self.variables[leaving].upper } else { self.variables[leaving].lower };
        let step = (self.variables[leaving].value - bound) / pivot;
        self.objective += self.reduced_costs[entering] * step;
        self.update_reduced_costs(self.reduced_costs[entering] / pivot, leaving, entering);
        self.update_weights(&column, &edges, pivot, entering);
        self.shift_basic(&column, -step);
        (self.variables[leaving].value, self.variables[leaving].slot) = (bound, NONBASIC);
        self.move_to_bound(leaving, excess < 0.0);
        self.variables[entering].value += step;
        (self.variables[entering].slot, self.directions[entering]) = (slot, 0.0);
        self.basis[slot as usize] = entering as u32;
        self.suspect(entering);
        self.lu.replace(slot as usize, pivot);
        self.scratch.pivot_column = column;
        true
    }

    /// Works out a slot's row of the tableau, and the variables that can move its basic variable against `sign`.
    fn price(&mut self, slot: u32, sign: f64) {
        let width = self.width() as u32;
        let PivotScratch { sums, pivot_row, breakpoints, .. } = &mut self.scratch;
        self.ray.clear();
        self.ray.push((slot, 1.0));
        self.lu.solve_transposed(&mut self.ray);
        for &(row, multiple) in &self.ray {
            self.steps += sums.add_line(self.rows.line(row as usize), multiple);
        }
        sums.drain_into(pivot_row);
        pivot_row.extend(self.ray.iter().map(|&(row, multiple)| (width + row, multiple)));
        breakpoints.clear();
        for &(variable, entry) in &*pivot_row {
            let (at, direction) = (variable as usize, f64::from(self.directions[variable as usize]));
            let pivot = entry * sign * direction;
            if pivot > SMALLEST_PIVOT {
                let Column { lower, upper, .. } = self.variables[at];
                let ratio = self.reduced_costs[at] * direction / pivot;
                breakpoints.push(Breakpoint { variable, ratio, pivot, reach: pivot * (upper - lower) });
            }
        }
        self.steps += 5 * pivot_row.len() + 6 * breakpoints.len() + width as usize / 128 + 200;
    }

    fn update_reduced_costs(&mut self, step: f64, leaving: usize, entering: usize) {
        if step != 0.0 {
            for &(variable, entry) in &self.scratch.pivot_row {
                self.reduced_costs[variable as usize] -= step * entry;
            }
        }
        (self.reduced_costs[leaving], self.reduced_costs[entering]) = (-step, 0.0);
    }

    fn update_weights(&mut self, column: &[Nonzero], edges: &[Nonzero], pivot: f64, entering: usize) {
        let weight: f64 = self.ray.iter().map(|it| it.1 * it.1).sum();
        let by_slot = &mut self.scratch.by_slot;
        edges.iter().for_each(|&(slot, value)| by_slot[slot as usize] = value);
        for &(slot, entry) in column {
            let (own, ratio) =
                (&mut self.variables[self.basis[slot as usize] as usize].weight, entry / pivot);
            *own = (*own + ratio * (ratio * weight - 2.0 * by_slot[slot as usize])).max(1e-4);
        }
        edges.iter().for_each(|&(slot, _)| by_slot[slot as usize] = 0.0);
        self.variables[entering].weight = (weight / (pivot * pivot)).max(1e-4);
        self.steps += 3 * column.len() + edges.len();
    }

    /// Parts the ties among the nonbasic variables. The duals stay as they are.
    fn perturb(&mut self, size: f64) {
        let mut random = fastrand::Rng::with_seed(self.pivots);
        for (at, &direction) in self.directions.iter().enumerate().filter(|it| *it.1 != 0.0) {
            let change = f64::from(direction) * size * (1.0 + self.costs[at].abs()) * (1.0 + random.f64());
            self.costs[at] += change;
            self.reduced_costs[at] += change;
            self.objective += change * self.variables[at].value;
        }
        self.steps += 4 * self.costs.len();
        self.is_perturbed = true;
    }

    fn remove_perturbation(&mut self) {
        self.costs.fill(0.0);
        self.costs[..self.true_costs.len()].copy_from_slice(&self.true_costs);
        self.is_perturbed = false;
        self.recompute();
    }

    fn refactor_steps(&self) -> usize {
        self.lu.set_up_steps + self.columns.nonzeros() + 8 * self.variables.len()
    }

    /// A basis that has become singular gets logicals in place of its dependent columns.
    fn refactor(&mut self) {
        let mut columns = SparseMatrix::default();
        for &variable in &self.basis {
            columns.push_line(self.columns.line(variable as usize));
            self.variables[variable as usize].slot = NONBASIC;
        }
        let (lu, slots) = Lu::new(&columns, self.rows.lines());
        let variable = |it: Result<u32, u32>| {
            it.map_or_else(|row| self.width() as u32 + row, |at| self.basis[at as usize])
        };
        self.basis = slots.into_iter().map(variable).collect();
        (0..).zip(&self.basis).for_each(|(slot, &variable)| self.variables[variable as usize].slot = slot);
        self.steps += self.lu.steps + lu.set_up_steps;
        (self.lu, self.update_steps) = (lu, 0);
        self.recompute();
    }

    /// Works out the reduced costs and the basic values afresh.
    fn recompute(&mut self) {
        let costs = self.basis.iter().map(|&variable| self.costs[variable as usize]);
        let mut duals: Vec<_> = (0..).zip(costs).filter(|it| it.1 != 0.0).collect();
        self.lu.solve_transposed(&mut duals);
        self.reduced_costs.clone_from(&self.costs);
        let (structurals, logicals) = self.reduced_costs.split_at_mut(self.true_costs.len());
        for (row, dual) in duals {
            self.rows.line(row as usize).for_each(|(at, entry)| structurals[at as usize] -= dual * entry);
            logicals[row as usize] -= dual;
        }
        self.suspects.clear();
        for at in 0..self.variables.len() {
            self.variables[at].is_suspect = false;
            if self.is_basic(at) {
                (self.variables[at].value, self.reduced_costs[at], self.directions[at]) = (0.0, 0.0, 0.0);
            } else {
                self.rest(at);
            }
        }
        self.owed.drain_up(|_, _, _| {});
        for (at, variable) in self.variables.iter().enumerate().filter(|it| it.1.value != 0.0) {
            self.owed.add_line(self.columns.line(at), -variable.value);
        }
        self.settle();
        (0..self.basis.len()).for_each(|slot| self.suspect(self.basis[slot] as usize));
        self.objective = self.variables.iter().zip(&self.costs).map(|(it, cost)| it.value * cost).sum();
        self.steps += self.columns.nonzeros() + 8 * self.variables.len();
    }
}
