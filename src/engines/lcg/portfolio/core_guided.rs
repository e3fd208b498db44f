//! Core-guided search as a subsolver: `oll` raises the bound on a sum from below, while the others come from above.

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::Method;
use crate::engines::lcg::oll::Oll;
use crate::engines::lcg::solver::CdclResult;

struct CoreGuided {
    cores: Oll,
    /// The bound at the last success.
    mark: i128,
}

/// Cores need a sum, and cannot match the bound on a tour. One thread seeks them.
pub(super) fn recipe(lead: &PooledSolver, thread: usize, last: usize) -> Option<Recipe> {
    (lead.goal.is_sum() && thread == last.min(2) && lead.lowered.solver.fits_times(3)).then(|| Recipe {
        method: Method::CoreGuided,
        delay: 0,
        needs_solution: false,
        shares: [lead.params().oll_least_share, lead.params().oll_most_share],
        start: |_, pooled| {
            let mark = pooled.lowered.solver.trail.root_lower(pooled.goal.view).into();
            Box::new(CoreGuided { cores: Oll::new(pooled.goal.expansion.weighted()), mark })
        },
    })
}

impl Subsolver for CoreGuided {
    fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64) -> bool {
        let standing = pooled.catch_up();
        let (solver, constant) = (&mut pooled.lowered.solver, pooled.goal.expansion.sum.constant);
        let upper = standing.best.map_or(-solver.trail.root_lower(-pooled.goal.view), |best| best.value - 1);
        // The terms are bounded one by one. A bound on their sum would bring them all into every core.
        self.cores.harden(solver, i128::from(upper) - constant);
        let verdict = self.cores.search(solver, solver.params().oll_turns * conflicts);
        let bound = (self.cores.bound(solver) + constant).clamp(i64::MIN.into(), i128::from(upper) + 1);
        pooled.tell(verdict);
        pooled.raise(bound as i64);
        let is_ahead = Some(bound as i64) > standing.bound;
        let is_success =
            is_ahead && (bound - self.mark) * pooled.params().oll_gap_parts > i128::from(upper) - self.mark;
        if is_success {
            self.mark = bound;
        }
        is_success
            || (verdict == CdclResult::Solved && pooled.lowered.solver.trail.lower(pooled.goal.view) <= upper)
    }
}
