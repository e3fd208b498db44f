//! Branch and bound: each solution bounds the objective, and the search goes on with all that it has learned.

use super::Learn;
use super::lower::Lowered;
use super::solver::{Verdict, View};
use crate::search::{Ending, Progress};

/// The conflicts between two reports of the bound.
const CONFLICTS_BETWEEN_BOUNDS: u64 = 2000;
/// A leap is given up after so many conflicts, and grows after a solution that needed no more.
const CONFLICTS_FOR_A_LEAP: u64 = 30;

/// The value of each goal in a known solution, which the search then aims at. `None` if the run is stopped.
pub(super) fn goal_values(lowered: &mut Lowered, solution: &[i64]) -> Option<Vec<i64>> {
    let fixings = lowered
        .variables
        .iter()
        .zip(solution)
        .flat_map(|(view, &value)| [view.at_least(value), view.at_most(value)]);
    let verdict = lowered.solver.search(&fixings.collect::<Vec<_>>(), u64::MAX);
    let values = lowered.goals().into_iter().map(|goal| lowered.solver.trail.lower(goal)).collect();
    if verdict == Verdict::Solved {
        lowered.solver.aim_at_current_solution();
    }
    lowered.solver.backtrack(0);
    (verdict == Verdict::Solved).then_some(values)
}

impl Learn<'_> {
    pub(super) fn optimize_in_stages(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        // A valid hint is reported before any lowering, so that even the shortest run has it.
        if self.first_solution_operations.is_none()
            && let Some(solution) = self.graph.hinted_solution()
        {
            self.first_solution_operations = Some(0);
            report(Progress::Improved(&solution));
            self.offered = Some(solution);
        }
        while self.stage < self.graph.objectives.len().max(1) {
            let Some(mut lowered) = self.start() else { return Ending::Stopped };
            let mut best = self.best.take();
            let ending = self.minimize(&mut lowered, self.stage, &mut best, report);
            self.set_aside(lowered, ending == Ending::Stopped);
            self.best = best;
            if ending == Ending::Stopped || self.best.is_none() {
                return ending;
            }
            self.stage += 1;
        }
        Ending::Exhausted
    }

    /// Minimises one goal, keeping those before it. `best` has the goals' values in the best solution so far.
    fn minimize(
        &mut self,
        lowered: &mut Lowered,
        stage: usize,
        best: &mut Option<Vec<i64>>,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Ending {
        let mut goals = lowered.goals();
        goals.resize(goals.len().max(1), View::constant(0));
        let goal = goals[stage];
        for (earlier, &value) in goals.iter().zip(best.iter().flatten()).take(stage) {
            lowered.solver.add_clause([earlier.at_most(value)]);
            lowered.solver.add_clause([earlier.at_least(value)]);
        }
        if let Some(offered) = &self.offered {
            // It fails only if the run is stopped, or a better solution has been found here.
            *best = goal_values(lowered, offered).or(best.take());
            if self.settings.control.is_stopped() {
                return Ending::Stopped;
            }
            self.offered = None;
        }
        let mut solution = Vec::new();
        // How much better than it must be the next solution is asked to be. Easy solutions would
        // otherwise come one unit at a time.
        let mut leap = 0_i64;
        loop {
            let solver = &mut lowered.solver;
            let mut hope = None;
            if let Some(best) = best.as_ref().filter(|_| solver.trail.level() == 0) {
                solver.add_clause([!goal.at_least(best[stage])]);
                let room = solver.trail.upper(goal).abs_diff(solver.trail.lower(goal)) / 2;
                leap = leap.min(room as i64);
                hope = (leap > 0).then(|| goal.at_most(solver.trail.upper(goal) - leap));
            }
            let before = solver.counters.conflicts;
            let verdict = solver
                .search(hope.as_slice(), hope.map_or(CONFLICTS_BETWEEN_BOUNDS, |_| CONFLICTS_FOR_A_LEAP));
            let was_easy = solver.counters.conflicts - before < CONFLICTS_FOR_A_LEAP;
            match verdict {
                Verdict::Refuted(0) => return Ending::Exhausted,
                Verdict::Solved => {
                    solver.aim_at_current_solution();
                    *best = Some(goals.iter().map(|&goal| solver.trail.lower(goal)).collect());
                    self.note_solution(lowered);
                    lowered.read(&mut solution);
                    report(Progress::Improved(&solution));
                    leap = if was_easy { leap.saturating_mul(2) + 1 } else { 0 };
                }
                Verdict::Refuted(_) => {}
                Verdict::Paused | Verdict::Stopped => leap /= 4,
            }
            if let (0, Some(objective)) = (stage, self.graph.objectives.first()) {
                let least =
                    lowered.solver.trail.root_lower(goal).min(best.as_ref().map_or(i64::MAX, |best| best[0]));
                report(Progress::Bound(if objective.maximize { -least } else { least }));
            }
            match verdict {
                Verdict::Stopped => return Ending::Stopped,
                Verdict::Paused if hope.is_none() => {}
                _ => lowered.solver.backtrack(0),
            }
        }
    }
}
