//! The linear relaxation, as a propagator. Its duals give a cut, and its fractional values suggest decisions.

use super::cuts::Cuts;
use super::point::Point;
use super::rows::columns;
use super::throttle::Throttle;
use crate::base::Method;
use crate::engines::lcg::lower::{LinearRow, LinearSum};
use crate::engines::lcg::solver::{Conflict, Guide, Literal, Past, Propagator, Solver, Trail, Var, View};
use crate::lp::{LpStatus, Simplex};

/// The magnitudes in a cut's coefficient add up to about this, which leaves room for rounding in 63 bits.
const CUT_MAGNITUDE: f64 = (1_u64 << 60) as f64;
/// The steps of the simplex in one unit of work.
const STEPS_IN_A_UNIT: usize = 6000;
const PIVOTS_AT_A_NODE: usize = 100;

/// Learning does better than a linear relaxation that leaves more than a few hundredths of the gap.
const DOUBT: i32 = 24;

/// `Σ coefficient · column <= limit`, or `==`.
#[derive(Debug)]
struct Exact {
    terms: Vec<(i64, usize)>,
    limit: i128,
    is_equation: bool,
    /// The largest coefficient, by which the simplex's row is divided.
    scale: f64,
}

#[derive(Debug)]
struct Linear {
    columns: Vec<Var>,
    rows: Vec<Exact>,
    /// `objective - goal == 0`, without the goal's term.
    objective: Exact,
    goal: Var,
    simplex: Simplex,
    cuts: Cuts,
    throttle: Throttle,
    /// By column.
    coefficients: Vec<i64>,
    point: Point,
}

/// Leaves out a relaxation that does not raise the goal's bound. The sums are modest.
pub(super) fn post(solver: &mut Solver, rows: &[LinearRow], objective: &LinearSum, goal: View) {
    let mut linear = Linear::new(rows, objective, goal, &mut solver.trail);
    let outcome = linear.solve(&solver.trail, f64::INFINITY);
    let plain = solver.trail.lower(goal.var) as f64;
    let work = (std::mem::take(&mut linear.simplex.steps) / STEPS_IN_A_UNIT) as u64;
    if matches!(outcome, LpStatus::Infeasible(..)) || linear.bound() > plain + 1e-3 {
        // The first solve is not rationed, or a large relaxation would have nothing left for a dive.
        linear.throttle.charge(work, &mut solver.trail);
        let triggers = linear.columns.iter().flat_map(|&var| [var, -var]).chain([-linear.goal]).collect();
        solver.add_guide(triggers, linear);
    } else {
        solver.trail.control.ledger().record(Method::Lp, |totals| totals.work += work);
    }
}

impl Linear {
    fn new(rows: &[LinearRow], objective: &LinearSum, goal: View, trail: &mut Trail) -> Self {
        let columns = columns(rows, objective);
        let exact = |sum: &LinearSum, is_equation| {
            let place = |&(by, var): &(i128, Var)| Some((by as i64, columns.get_index_of(&var)?));
            let terms: Vec<_> = sum.terms.iter().filter_map(place).collect();
            let scale = terms.iter().map(|term| term.0.abs()).max().unwrap_or(1) as f64;
            Exact { terms, limit: -sum.constant, is_equation, scale }
        };
        let exact_rows: Vec<_> = rows.iter().map(|row| exact(&row.sum, row.is_equation)).collect();
        let objective = exact(&objective.clone().plus((-goal.offset).into()), true);
        let mut cells = vec![0.0; (rows.len() + 1) * columns.len()];
        for (cells, row) in cells.chunks_mut(columns.len()).zip(exact_rows.iter().chain([&objective])) {
            row.terms.iter().for_each(|&(by, column)| cells[column] = by as f64 / row.scale);
        }
        let mut simplex = Simplex::new(columns.len(), cells);
        for (bounds, (row, exact)) in
            simplex.bounds[columns.len()..].iter_mut().zip(rows.iter().zip(&exact_rows))
        {
            let least = if row.is_equation { 0 } else { row.sum.bounds(trail).0.min(0) };
            *bounds = ((exact.limit + least) as f64 / exact.scale, exact.limit as f64 / exact.scale);
        }
        Self {
            coefficients: vec![0; columns.len()],
            columns: columns.into_iter().collect(),
            rows: exact_rows,
            objective,
            goal: goal.var,
            simplex,
            cuts: Cuts::new(goal.var, trail),
            throttle: Throttle::new(Method::Lp, goal.var.into(), DOUBT, trail),
            point: Point::new(trail),
        }
    }

    fn solve(&mut self, trail: &Trail, most: f64) -> LpStatus {
        for (bounds, &var) in self.simplex.bounds.iter_mut().zip(&self.columns) {
            *bounds = (trail.lower(var) as f64, trail.upper(var) as f64);
        }
        let pivots = PIVOTS_AT_A_NODE + if trail.level() == 0 { 4 * self.rows.len() } else { 0 };
        self.simplex.solve((most + self.objective.limit as f64) / self.objective.scale, pivots, || {
            trail.is_cancelled()
        })
    }

    /// On the goal's variable, but for rounding.
    fn bound(&self) -> f64 {
        self.simplex.objective() * self.objective.scale - self.objective.limit as f64
    }

    /// Adds up whole multiples of the rows, in the proportions that the simplex has found.
    fn impose_cut(&mut self, outcome: LpStatus, trail: &mut Trail) -> Result<(), Conflict> {
        let is_usable = |&(row, multiple): &(&Exact, f64)| multiple > 0.0 || row.is_equation;
        let multiples = self.simplex.multipliers(outcome).map(|(row, multiple)| (&self.rows[row], multiple));
        let multiples: smallvec::SmallVec<[_; 16]> = multiples.filter(is_usable).collect();
        let magnitude = multiples.iter().map(|(_, multiple)| multiple.abs()).sum::<f64>() + 1.0;
        if !magnitude.is_finite() {
            return Ok(());
        }
        // The objective's multiple is rounded first, as the others must keep their proportion to it.
        let of_goal = (CUT_MAGNITUDE / magnitude / self.objective.scale).floor();
        let is_infeasible = matches!(outcome, LpStatus::Infeasible(..));
        let unit = if is_infeasible { CUT_MAGNITUDE / magnitude } else { of_goal * self.objective.scale };
        let of_goal = if is_infeasible { 0 } else { of_goal as i64 };
        let whole = multiples.iter().map(|&(row, multiple)| (row, (multiple * unit / row.scale) as i64));
        let mut limit = 0;
        self.coefficients.fill(0);
        for (row, multiple) in whole.chain([(&self.objective, of_goal)]) {
            limit += i128::from(multiple) * row.limit;
            row.terms.iter().for_each(|&(by, column)| self.coefficients[column] += multiple * by);
        }
        let mut own = -of_goal;
        // The objective's columns come first, so a goal that is its own objective is the first.
        if self.columns[0] == self.goal.unsigned() {
            self.coefficients[0] += std::mem::take(&mut own) * if self.goal.is_negated() { -1 } else { 1 };
        }
        let terms = self.coefficients.iter().copied().zip(self.columns.iter().copied());
        self.cuts.impose(trail, terms.chain([(own, self.goal)]), limit)
    }
}

impl Propagator for Linear {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        let is_due = self.throttle.is_due(trail);
        // The goal's trigger is past the columns. Below the first level it only echoes what they have lost.
        let last = self.columns.len() - usize::from(trail.level() > 1);
        let narrowed = changed.iter().map(|&trigger| trigger as usize / 2).filter(|&column| column <= last);
        // While the point stands, the last cut is still the best.
        if self.point.stands(narrowed, &self.columns, trail) {
            return Ok(());
        } else if !is_due {
            self.point.forget();
            return Ok(());
        }
        let most = trail.upper(self.goal) as f64;
        let outcome = self.solve(trail, most + 1e-4 + most.abs() * 1e-10);
        match outcome {
            LpStatus::Optimal => self.point.read(&self.simplex, trail),
            _ => self.point.forget(),
        }
        if trail.level() == 0 && !matches!(outcome, LpStatus::Infeasible(..)) {
            self.throttle.note_root_bound(self.bound(), trail);
        }
        let result = self.impose_cut(outcome, trail);
        let steps = std::mem::take(&mut self.simplex.steps) + 40 * self.columns.len();
        self.throttle.spend(steps.div_ceil(STEPS_IN_A_UNIT) as u64, result.is_err(), trail);
        result
    }

    fn explain(&self, wanted: Literal, hint: u32, _past: Past<'_>, reason: &mut Vec<Literal>) {
        self.cuts.explain(wanted, hint, reason);
    }
}

impl Guide for Linear {
    fn is_strong(&self, trail: &Trail) -> bool {
        self.throttle.is_strong(trail)
    }

    /// Until the bound is near the best solution, it rounds: that needs few solves, and finds a good solution.
    fn suggest(&mut self, trail: &Trail) -> Option<Literal> {
        let Self { point, simplex, columns, .. } = &*self;
        let rounding = if self.throttle.share() > 0.5 { None } else { point.approach(false, columns, trail) };
        rounding
            .or_else(|| point.split(simplex, columns, trail))
            .or_else(|| point.approach(true, columns, trail))
    }
}
