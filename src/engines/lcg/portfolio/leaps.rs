//! A way out of a stall: asks for a solution that is far better than the best, and seeks it anywhere.
//!
//! The other searches branch toward the best solution, and so stay near it. A tight bound on the goal prunes much, and
//! can be easier to meet than a loose one. This is the aggressive side of dichotomic search (Streeter and Smith 2007).
//!
//! It ignores the hint and the model's own order. Until there is a solution it is thus a second try at finding any.

use fastrand::Rng;

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::Method;
use crate::engines::lcg::solver::CdclResult;
use crate::graph::Graph;

struct Leaps {
    /// The value that the goal is not to pass, and the count of conflicts at which that is given up.
    attempt: Option<(i64, u64)>,
    random: Rng,
}

pub(super) fn recipe(graph: &Graph, lead: &PooledSolver, thread: usize) -> Option<Recipe> {
    let (solver, params) = (&lead.lowered.solver, lead.params());
    (!graph.objectives.is_empty() && thread == 0 && solver.fits_times(4)).then_some(Recipe {
        method: Method::Leaps,
        delay: params.leaps_delay,
        needs_solution: false,
        shares: [params.leaps_least_share, params.leaps_most_share],
        start: |graph, pooled| {
            pooled.lowered.solver.drop_advice(graph.branchings.len());
            Box::new(Leaps { attempt: None, random: pooled.lowered.solver.fork_random() })
        },
    })
}

impl Subsolver for Leaps {
    fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64) -> bool {
        let standing = pooled.catch_up();
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        let Some(best) = standing.best else {
            let verdict = solver.search(&[], conflicts);
            pooled.tell(verdict);
            return verdict == CdclResult::Solved;
        };
        let low = solver.trail.root_lower(goal).max(standing.bound.unwrap_or(i64::MIN)).min(best.value - 1);
        let spent = solver.counters.conflicts;
        let (value, _) = match self.attempt {
            Some((value, end)) if (low..best.value).contains(&value) && spent < end => (value, end),
            _ => {
                solver.backtrack(0);
                let leap =
                    (best.value - 1).abs_diff(low) as f64 * self.random.f64() * solver.params().leaps_reach;
                let value = (best.value - 1).saturating_sub(leap as i64).max(low);
                *self.attempt.insert((value, spent + solver.params().leaps_conflicts + spent / 8))
            }
        };
        solver.aim_nowhere();
        let verdict = solver.search(&[goal.at_most(value)], conflicts);
        pooled.tell(verdict);
        verdict == CdclResult::Solved
    }

    fn least_share(&self, pooled: &PooledSolver) -> Option<f64> {
        pooled.pool.standing().best.is_none().then_some(1.0)
    }
}
