//! Failed-literal probing (Freeman 1995), on each end of each domain. A failure is analysed as any conflict is, so
//! what it fixes is learned, and is sent to the other solvers.

use std::ops::Range;

use super::Solver;
use super::literal::Var;

impl Solver {
    /// Tries the greatest value of these signed variables in turn, for about so much work, and ends at the root. False
    /// if there is no solution.
    pub(crate) fn probe(&mut self, waiting: &mut Range<usize>, work: u64) -> bool {
        let end = self.work().saturating_add(work);
        loop {
            self.backtrack(0);
            if !self.propagate_and_learn() {
                return false;
            } else if self.work() >= end || self.trail.is_cancelled() {
                return true;
            }
            let mut vars = waiting.map(|at| Var(at as u32));
            let Some(var) = vars.find(|&it| self.trail.fixed(it).is_none()) else { return true };
            self.step(var.at_least(self.trail.upper(var)));
            self.propagate_and_learn();
        }
    }
}
