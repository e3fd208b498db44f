//! Minimises each goal in turn, and reports what the team finds.

use super::Learn;
use super::team::Team;
use crate::search::{Ending, Progress};

impl<'a> Learn<'a> {
    pub(super) fn optimize_in_stages(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        // A valid hint is reported before any lowering, so that even the shortest run has it.
        if self.first_solution_operations.is_none()
            && let Some(solution) = self.graph.hinted_solution()
        {
            self.first_solution_operations = Some(0);
            report(Progress::Improved(&solution));
            self.offered = Some(solution);
        }
        while self.kept.len() < self.graph.objectives.len().max(1) {
            let Some(mut team) = self.team() else { return Ending::Stopped };
            if self.minimize(&mut team, report) == Ending::Stopped {
                self.team = Some(team);
                return Ending::Stopped;
            }
            let best = team.standing().best;
            let (lowered, others) = team.disband();
            self.counters += lowered.solver.counters;
            self.counters += others;
            let Some(best) = best else { break };
            // A bound on a goal cannot be taken back, so the next stage has new solvers.
            self.kept.push(best.value);
            (self.offered, self.reported) = (Some(best.solution.clone()), None);
        }
        Ending::Exhausted
    }

    fn minimize(&mut self, team: &mut Team<'a>, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        if let Some(offered) = &self.offered {
            match team.adopt(offered) {
                Some(goals) => self.reported = Some(goals.get(self.kept.len()).copied().unwrap_or(0)),
                None if self.settings.control.is_stopped() => return Ending::Stopped,
                // It is no better than one that has been reported from here.
                None => {}
            }
            self.offered = None;
        }
        loop {
            let standing = team.standing();
            if let Some(best) =
                standing.best.filter(|best| self.reported.is_none_or(|value| best.value < value))
            {
                self.reported = Some(best.value);
                self.first_solution_operations
                    .get_or_insert(self.counters.decisions + team.counters().decisions);
                report(Progress::Improved(&best.solution));
            }
            if let (0, Some(objective), Some(least)) =
                (self.kept.len(), self.graph.objectives.first(), standing.bound)
            {
                report(Progress::Bound(if objective.maximize { -least } else { least }));
            }
            if standing.is_settled {
                return Ending::Exhausted;
            } else if self.settings.control.is_stopped() {
                return Ending::Stopped;
            }
            team.advance();
        }
    }
}
