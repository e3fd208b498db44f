//! Raises the bound on a sum by cores, from below, while the other searches come from above.

use super::Task;
use super::seat::Seat;
use crate::engines::lcg::cores::Cores;
use crate::engines::lcg::solver::Verdict;

/// It counts as a success to close one part in so many of the gap.
const PARTS_OF_THE_GAP: i128 = 8;

pub(super) struct CoreGuided {
    cores: Cores,
    /// The bound at the last success.
    mark: i128,
}

impl CoreGuided {
    /// Cores need a sum, and cannot match the bound on a tour.
    pub(super) fn suits(seat: &Seat) -> bool {
        seat.goal.expansion.sum.terms.len() > 1 && seat.goal.tour.is_none()
    }

    pub(super) fn new(seat: &Seat) -> Self {
        let mark = seat.lowered.solver.trail.root_lower(seat.goal.view).into();
        Self { cores: Cores::new(seat.goal.expansion.weighted()), mark }
    }

    /// True after a success.
    pub(super) fn advance(&mut self, seat: &mut Seat, task: &Task) -> bool {
        let standing = seat.catch_up();
        let (solver, constant) = (&mut seat.lowered.solver, seat.goal.expansion.sum.constant);
        let upper = standing.best.map_or(-solver.trail.root_lower(-seat.goal.view), |best| best.value - 1);
        // The terms are bounded one by one. A bound on their sum would bring them all into every core.
        self.cores.harden(solver, i128::from(upper) - constant);
        let verdict = self.cores.search(solver, 10 * task.pace.slice);
        let bound = (self.cores.bound(solver) + constant).clamp(i64::MIN.into(), i128::from(upper) + 1);
        seat.tell(verdict);
        seat.pool.raise(bound as i64);
        let is_ahead = Some(bound as i64) > standing.bound;
        let is_success = is_ahead && (bound - self.mark) * PARTS_OF_THE_GAP > i128::from(upper) - self.mark;
        if is_success {
            self.mark = bound;
        }
        is_success || (verdict == Verdict::Solved && seat.lowered.solver.trail.lower(seat.goal.view) <= upper)
    }
}
