//! Objective probing, or destructive lower bounds (Klein and Scholl 1999): it assumes that the goal is at most some
//! value, and raises the bound if that is refuted.
//!
//! Under the assumption every redundant propagator runs, so propagation alone gives the preemptive bound of each machine
//! and the energy bound of each resource. Then search and shaving (Martin and Shmoys 1996) take turns.

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::{BoundParams, Method};
use crate::engines::lcg::solver::{CdclResult, Literal, Solver, View};
use crate::graph::Graph;

/// Long sums and tours have better bounds of their own.
pub(super) fn suits(pooled: &PooledSolver) -> bool {
    let (solver, goal) = (&pooled.lowered.solver, &pooled.goal);
    solver.allows(Method::ObjectiveProbing)
        && goal.tour.is_none()
        && (1..=params(solver).probe_most_terms).contains(&goal.expansion.sum.terms.len())
}

fn params(solver: &Solver) -> &BoundParams {
    &solver.control().params().bounds
}

/// Decides these literals in order, and learns from any conflict. Gives the position of one that is false after those
/// before it. The solver's decisions so far are some of the first.
fn refuted(solver: &mut Solver, literals: &[Literal]) -> Option<usize> {
    while solver.propagate_and_learn() {
        let level = solver.trail.level();
        let &next = literals.get(level).filter(|_| !solver.trail.is_cancelled())?;
        if solver.trail.is_false(next) {
            return Some(level);
        }
        solver.step(next);
    }
    Some(0)
}

/// Raises the bound to a value that propagation cannot refute. The solver ends at its root.
pub(super) fn bisect(pooled: &mut PooledSolver) {
    let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
    solver.backtrack(0);
    solver.trail.thorough_levels = 1;
    let best = pooled.pool.standing().best.map_or(i64::MAX, |best| best.value);
    let (mut open, mut leap) = (best.min(solver.trail.upper(goal)), 0_u64);
    // It gallops first, so a bound that cannot rise costs one probe.
    while solver.propagate_and_learn() && solver.trail.lower(goal) < open && !solver.trail.is_cancelled() {
        let low = solver.trail.lower(goal);
        let value = low + leap.min(open.abs_diff(low) / 2) as i64;
        if refuted(solver, &[goal.at_most(value)]).is_none() {
            open = value;
        }
        leap = leap.saturating_mul(8).saturating_add(1);
        solver.backtrack(0);
    }
    solver.trail.thorough_levels = 0;
    let verdict = if solver.propagate_and_learn() { CdclResult::Paused } else { CdclResult::Refuted(0) };
    pooled.tell(verdict);
}

struct ObjectiveProbing {
    /// The value that it tries to refute, and the work at which it gives that up.
    attempt: Option<(i64, u64)>,
    /// How far above the bound the next value is, and the work that it gets.
    leap: i64,
    allowance: u64,
    /// The variables to shave, each in both directions, and whose turn it is.
    sides: Vec<View>,
    next_side: usize,
    /// The sides that have failed in a row in this attempt.
    failures: usize,
    /// The work that shaving has earned and not spent.
    shaving_credit: f64,
    /// The bound at the last success.
    mark: Option<i64>,
}

pub(super) fn recipe(graph: &Graph, lead: &PooledSolver, thread: usize, last: usize) -> Option<Recipe> {
    let solver = &lead.lowered.solver;
    (!graph.weighted && suits(lead) && thread == last.min(2) && solver.fits_times(3)).then(|| Recipe {
        method: Method::ObjectiveProbing,
        delay: params(solver).probe_delay,
        needs_solution: false,
        shares: [params(solver).probe_least_share, params(solver).probe_most_share],
        start: |_, pooled| {
            let variables = pooled.lowered.variables.iter().filter(|_| pooled.structure.has_tasks);
            Box::new(ObjectiveProbing {
                attempt: None,
                leap: 0,
                allowance: params(&pooled.lowered.solver).probe_first_work,
                sides: variables.flat_map(|&view| [view, -view]).collect(),
                next_side: 0,
                failures: 0,
                shaving_credit: 0.0,
                mark: None,
            })
        },
    })
}

impl ObjectiveProbing {
    /// Tries to cut the low end off one side after another, until the solver has done so much work in all.
    fn shave(&mut self, solver: &mut Solver, assumed: Literal, until: u64) {
        solver.backtrack(1);
        solver.trail.thorough_levels = 2;
        while solver.work() < until
            && self.failures < self.sides.len()
            && refuted(solver, &[assumed]).is_none()
            && !solver.trail.is_cancelled()
        {
            let side = self.sides[self.next_side];
            let (low, high) = (solver.trail.lower(side), solver.trail.upper(side));
            let end = side.at_most(low + (high.abs_diff(low) / params(solver).shaving_parts) as i64);
            if low < high && refuted(solver, &[assumed, end]).is_some() {
                self.failures = 0;
            } else {
                (self.failures, self.next_side) =
                    (self.failures + 1, (self.next_side + 1) % self.sides.len());
            }
            solver.backtrack(1);
        }
        solver.trail.thorough_levels = 0;
    }
}

impl Subsolver for ObjectiveProbing {
    fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64) -> bool {
        let standing = pooled.catch_up();
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        let params = params(solver).clone();
        let low = solver.trail.root_lower(goal).max(standing.bound.unwrap_or(i64::MIN));
        let high = standing.best.map_or(-solver.trail.root_lower(-goal), |best| best.value - 1);
        if self.attempt.is_none_or(|(value, _)| value < low || value > high) {
            solver.backtrack(0);
            solver.add_clause([goal.at_least(low)]);
            self.leap = self.leap.min((high.max(low).abs_diff(low) / 2) as i64);
            (self.attempt, self.failures) = (Some((low + self.leap, solver.work() + self.allowance)), 0);
        }
        let (value, end) = self.attempt.expect("it has just been chosen");
        let (assumed, before) = (goal.at_most(value), solver.work());
        let verdict = if self.shaving_credit > 0.0 && self.failures < self.sides.len() {
            self.shave(solver, assumed, before + params.probe_first_work);
            self.shaving_credit -= (solver.work() - before) as f64;
            solver.search(&[assumed], 0)
        } else {
            let verdict = solver.search(&[assumed], conflicts);
            let earned = params.shaving_share * (solver.work() - before) as f64;
            self.shaving_credit = self.shaving_credit.min(0.0) + earned;
            verdict
        };
        let is_refuted = solver.trail.root_lower(goal) > value;
        if is_refuted {
            (self.attempt, self.leap) = (None, self.leap.saturating_mul(2).saturating_add(1));
        } else if solver.work() >= end && self.leap > 0 {
            (self.attempt, self.leap, self.allowance) =
                (None, self.leap / 4, self.allowance.saturating_mul(2));
        }
        pooled.tell(verdict);
        if verdict == CdclResult::Solved {
            self.attempt = None;
            return true;
        }
        let mark = *self.mark.get_or_insert(low);
        let is_success =
            is_refuted && value.abs_diff(mark) + 1 > high.abs_diff(mark) / params.probe_gap_parts;
        if is_success {
            self.mark = Some(value + 1);
        }
        is_success
    }
}
