//! Branch and bound (Land and Doig 1960) in one tree: each solution bounds the goal, and the search goes on with all
//! that it has learned.

use super::objective_probing;
use super::pooled_solver::PooledSolver;
use crate::base::{Control, Method};
use crate::engines::lcg::solver::CdclResult;

#[derive(Debug)]
pub(super) struct BranchAndBound {
    /// How much better than it must be the next solution is asked to be. Easy solutions would otherwise come one
    /// unit at a time.
    leap: i64,
    /// The count of conflicts at the last solution or leap.
    since: u64,
    may_probe: bool,
}

impl BranchAndBound {
    pub(super) fn new(may_probe: bool) -> Self {
        Self { leap: 0, since: 0, may_probe }
    }

    /// One turn of about so many conflicts. Gives the method that it was spent on.
    pub(super) fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64, control: &Control) -> Method {
        let (standing, params) = (pooled.catch_up(), &control.params().lcg);
        let solver = &pooled.lowered.solver;
        if solver.work() >= control.params().bounds.probe_bisection_delay
            && !solver.has_hint()
            && std::mem::take(&mut self.may_probe)
            && objective_probing::suits(pooled)
        {
            objective_probing::bisect(pooled);
            return Method::ObjectiveProbing;
        }
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        let mut hope = None;
        if let Some(best) = standing.best.filter(|_| solver.trail.level() == 0) {
            solver.add_clause([!goal.at_least(best.value)]);
            solver.add_clause([goal.at_least(standing.bound.unwrap_or(i64::MIN))]);
            let room = solver.trail.upper(goal).abs_diff(solver.trail.lower(goal)) / 2;
            self.leap = self.leap.min(room as i64);
            hope = (self.leap > 0).then(|| goal.at_most(solver.trail.upper(goal) - self.leap));
        }
        let verdict = solver.search(hope.as_slice(), hope.map_or(conflicts, |_| params.leap_conflicts));
        let conflicts = solver.counters.conflicts;
        pooled.tell(verdict);
        match verdict {
            CdclResult::Paused | CdclResult::Stopped if hope.is_none() => return Method::Lcg,
            CdclResult::Solved if conflicts - self.since < params.leap_conflicts => {
                self.leap = self.leap.saturating_mul(2) + 1
            }
            CdclResult::Solved => self.leap = 0,
            CdclResult::Refuted(_) => {}
            CdclResult::Paused | CdclResult::Stopped => self.leap /= params.leap_shrink,
        }
        self.since = conflicts;
        pooled.lowered.solver.backtrack(0);
        Method::Lcg
    }
}
