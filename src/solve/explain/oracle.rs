//! Decides whether some of the rules can hold together.
//!
//! One solver has a switch on each rule, and so gives cores. Switches hide structure, such as a clique of
//! `!=`, so a question that it finds hard goes in turn to a fresh solver of only the rules asked about.

use super::rules::OriginRules;
use crate::base::{Control, EffortBudget, Interleaver};
use crate::engines::lcg::{IncrementalSolver, Satisfiability};

pub(super) struct MusOracle<'a> {
    rules: OriginRules<'a>,
    switched: IncrementalSolver,
    control: &'a Control,
    /// The fewest rules that any solution so far breaks.
    fewest_broken: Option<Vec<usize>>,
}

enum Asked {
    Incremental,
    Fresh,
}

pub(super) enum OracleAnswer {
    Hold,
    /// Some of the rules, or all, that cannot hold.
    Conflict(Vec<usize>),
    Undecided,
}

impl<'a> MusOracle<'a> {
    /// `None` if the run is stopped.
    pub(super) fn new(rules: OriginRules<'a>, control: &'a Control) -> Option<Self> {
        let (graph, switches) = rules.switched();
        let switched = IncrementalSolver::new(&graph, &switches, control)?;
        Some(Self { rules, switched, control, fewest_broken: None })
    }

    /// Gives up after about so many conflicts.
    pub(super) fn ask(&mut self, kept: &[usize], conflicts: u64) -> OracleAnswer {
        let budget = EffortBudget::new(self.control.params().lcg.mus_first_turn);
        let (mut interleaver, mut fresh) =
            (Interleaver(vec![(Asked::Incremental, budget), (Asked::Fresh, budget)]), None);
        while let (asked, budget) = interleaver.next_turn()
            && budget.turn <= conflicts
            && !self.control.is_stopped()
        {
            let answer = match asked {
                Asked::Incremental => self.switched.ask(kept, budget.turn),
                Asked::Fresh => {
                    fresh =
                        fresh.or_else(|| IncrementalSolver::new(self.rules.only(kept), &[], self.control));
                    fresh.as_mut().map_or(Satisfiability::Undecided, |fresh| fresh.ask(&[], budget.turn))
                }
            };
            match (answer, asked) {
                (Satisfiability::Core(core), Asked::Incremental) => return OracleAnswer::Conflict(core),
                (Satisfiability::Core(_), Asked::Fresh) => return OracleAnswer::Conflict(kept.to_vec()),
                (Satisfiability::Solution(solution), _) => {
                    keep_fewer(&mut self.fewest_broken, self.rules.broken_by(&solution));
                    return OracleAnswer::Hold;
                }
                (Satisfiability::Undecided, _) => budget.end_round(),
            }
        }
        OracleAnswer::Undecided
    }

    /// The fewest rules found without which there is a solution, and a lower bound on their number.
    pub(super) fn fewest_to_drop(self, conflict: &[usize], conflicts: u64) -> (Option<Vec<usize>>, usize) {
        let Self { rules, switched, mut fewest_broken, .. } = self;
        if fewest_broken.as_ref().is_some_and(|broken| broken.len() == 1) {
            return (fewest_broken, 1);
        }
        let visit = |solution: &[i64]| keep_fewer(&mut fewest_broken, rules.broken_by(solution));
        let bound = switched.fewest_off(conflict, conflicts, visit);
        (fewest_broken, bound)
    }
}

/// Gives the number of those kept.
fn keep_fewer(fewest: &mut Option<Vec<usize>>, broken: Vec<usize>) -> usize {
    fewest.take_if(|fewest| broken.len() < fewest.len());
    fewest.get_or_insert(broken).len()
}
