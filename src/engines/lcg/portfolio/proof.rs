//! Branch and bound: each solution bounds the goal, and the search goes on with all that it has learned.

use super::Task;
use super::seat::Seat;
use crate::engines::lcg::solver::Verdict;

/// A leap is given up after so many conflicts, and grows after a solution that needed no more.
const CONFLICTS_FOR_A_LEAP: u64 = 30;
const CONFLICTS_FOR_A_GUESS: u64 = 50;

#[derive(Debug)]
pub(super) struct Proof {
    /// How much better than it must be the next solution is asked to be. Easy solutions would otherwise come one
    /// unit at a time.
    leap: i64,
    /// The count of conflicts at the last solution or leap.
    since: u64,
    may_guess: bool,
}

impl Proof {
    pub(super) fn new(may_guess: bool) -> Self {
        Self { leap: 0, since: 0, may_guess }
    }

    pub(super) fn advance(&mut self, seat: &mut Seat, task: &Task) {
        let standing = seat.catch_up();
        let (solver, goal) = (&mut seat.lowered.solver, seat.goal.view);
        // The user's hint goes before a guess.
        if !solver.has_hint()
            && std::mem::take(&mut self.may_guess)
            && let Some(tour) = &seat.goal.tour
        {
            let guess = tour.guess(task.seed, || solver.trail.is_cancelled());
            seat.try_out(guess, CONFLICTS_FOR_A_GUESS);
            return;
        }
        let mut hope = None;
        if let Some(best) = standing.best.filter(|_| solver.trail.level() == 0) {
            solver.add_clause([!goal.at_least(best.value)]);
            solver.add_clause([goal.at_least(standing.bound.unwrap_or(i64::MIN))]);
            let room = solver.trail.upper(goal).abs_diff(solver.trail.lower(goal)) / 2;
            self.leap = self.leap.min(room as i64);
            hope = (self.leap > 0).then(|| goal.at_most(solver.trail.upper(goal) - self.leap));
        }
        let verdict = solver.search(hope.as_slice(), hope.map_or(task.pace.slice, |_| CONFLICTS_FOR_A_LEAP));
        let conflicts = solver.counters.conflicts;
        seat.tell(verdict);
        match verdict {
            Verdict::Paused | Verdict::Stopped if hope.is_none() => return,
            Verdict::Solved if conflicts - self.since < CONFLICTS_FOR_A_LEAP => {
                self.leap = self.leap.saturating_mul(2) + 1
            }
            Verdict::Solved => self.leap = 0,
            Verdict::Refuted(_) => {}
            Verdict::Paused | Verdict::Stopped => self.leap /= 4,
        }
        self.since = conflicts;
        seat.lowered.solver.backtrack(0);
    }
}
