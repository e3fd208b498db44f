//! Minimises each goal in turn, and reports what the portfolio finds.

use super::Lcg;
use super::portfolio::Portfolio;
use crate::engines::{Ending, Progress};
use crate::graph::Valuation;

impl<'a> Lcg<'a> {
    pub(super) fn optimize_in_stages(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        // A valid hint is reported before any lowering, so that even the shortest run has it.
        if self.known.is_none()
            && let Some(solution) = self.graph.hinted_solution()
        {
            self.first_solution_operations = Some(0);
            report(Progress::Improved(&solution));
            self.known = Some(solution);
        }
        while self.kept.len() < self.graph.objectives.len().max(1) {
            let Some(mut portfolio) = self.portfolio() else { return Ending::Stopped };
            if self.minimize(&mut portfolio, report) == Ending::Stopped {
                self.portfolio = Some(portfolio);
                return Ending::Stopped;
            }
            let best = portfolio.standing().best;
            let (lowered, others) = portfolio.disband();
            self.counters += lowered.solver.counters;
            self.counters += others;
            let Some(best) = best else { break };
            // A bound on a goal cannot be taken back, so the next stage has new solvers. It starts from the caller's
            // solution, which ties with this one here but may differ in the later goals.
            self.kept.push(best.value);
            (self.is_adopted, self.reported) = (false, None);
        }
        Ending::Exhausted
    }

    /// The next goal's value, unless it is a weight.
    fn objective_in(&self, solution: &[i64]) -> Option<i64> {
        let objective = self.graph.objectives.get(self.kept.len())?;
        let mut valuation = Valuation::new(&self.graph.exprs);
        valuation.evaluate_all(&self.graph.exprs, solution);
        objective.cost(&valuation)
    }

    fn minimize(&mut self, portfolio: &mut Portfolio<'a>, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        if let Some(known) = self.known.as_ref().filter(|_| !self.is_adopted) {
            self.reported = match portfolio.adopt(known) {
                Some(goals) => Some(goals.get(self.kept.len()).copied().unwrap_or(0)),
                None if self.settings.control.is_stopped() => return Ending::Stopped,
                // The portfolio has one that is as good in this goal.
                None => self.objective_in(known).or(self.reported),
            };
        }
        self.is_adopted = true;
        if let Some((bound, first)) =
            self.bound.zip(self.graph.objectives.first()).filter(|_| self.kept.is_empty())
        {
            portfolio.raise(if first.maximize { -bound } else { bound });
        }
        loop {
            let standing = portfolio.standing();
            if let Some(best) =
                standing.best.filter(|best| self.reported.is_none_or(|value| best.value < value))
            {
                (self.known, self.reported) = (Some(best.solution.clone()), Some(best.value));
                self.first_solution_operations
                    .get_or_insert(self.counters.decisions + portfolio.counters().decisions);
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
            portfolio.advance();
        }
    }
}
