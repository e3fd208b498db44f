//! Decides whether some of the rules can hold together.
//!
//! One solver has a switch on each rule, and so gives cores. Switches hide structure, such as a clique of
//! `!=`, so a question that it finds hard goes in turn to a fresh solver of only the rules asked about. It also goes
//! to a solver with the linear relaxation, which sees that the numbers do not add up.

use super::rules::OriginRules;
use crate::base::{Control, EffortBudget, Interleaver, Method};
use crate::engines::lcg::{IncrementalSolver, Satisfiability};
use crate::lp::ParityVerdict;
use crate::presolve::Presolved;

pub(super) struct MusOracle<'a> {
    pub(super) rules: OriginRules<'a>,
    switched: IncrementalSolver,
    /// Set up when it is first asked. `None` within if there is no relaxation.
    relaxed: Option<Option<IncrementalSolver>>,
    /// Whether that has found a conflict.
    is_counting: bool,
    control: &'a Control,
    /// The fewest rules that any solution so far breaks, and that solution.
    pub(super) closest: Option<(usize, Vec<i64>)>,
}

enum Asked {
    Incremental,
    Relaxed,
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
        let switched = IncrementalSolver::new(&graph, &switches, false, control)?;
        Some(Self { rules, switched, relaxed: None, is_counting: false, control, closest: None })
    }

    /// Gives up after about so many conflicts.
    pub(super) fn ask(&mut self, kept: &[usize], conflicts: u64) -> OracleAnswer {
        let budget = EffortBudget::new(self.control.params().lcg.mus_first_turn);
        let mut lanes = vec![(Asked::Incremental, budget), (Asked::Fresh, budget)];
        if self.control.params().allows(Method::Lp) {
            lanes.insert(usize::from(!self.is_counting), (Asked::Relaxed, budget));
        }
        let (mut interleaver, mut fresh) = (Interleaver(lanes), None);
        while let (asked, budget) = interleaver.next_turn()
            && budget.turn <= conflicts
            && !self.control.is_stopped()
        {
            let answer = match asked {
                Asked::Incremental => self.switched.ask(kept, budget.turn),
                Asked::Relaxed => {
                    let relaxed = self.relaxed.get_or_insert_with(|| {
                        let (graph, switches) = self.rules.switched();
                        IncrementalSolver::new(&graph, &switches, true, self.control)
                    });
                    relaxed.as_mut().map_or(Satisfiability::Undecided, |it| it.ask(kept, budget.turn))
                }
                Asked::Fresh if self.fails_parity(kept, budget.turn) => Satisfiability::Core(Vec::new()),
                Asked::Fresh => {
                    fresh = fresh
                        .or_else(|| IncrementalSolver::new(self.rules.only(kept), &[], false, self.control));
                    fresh.as_mut().map_or(Satisfiability::Undecided, |fresh| fresh.ask(&[], budget.turn))
                }
            };
            match (answer, asked) {
                (Satisfiability::Core(core), Asked::Incremental) => return OracleAnswer::Conflict(core),
                (Satisfiability::Core(core), Asked::Relaxed) => {
                    self.is_counting = true;
                    return OracleAnswer::Conflict(core);
                }
                (Satisfiability::Core(_), Asked::Fresh) => return OracleAnswer::Conflict(kept.to_vec()),
                (Satisfiability::Solution(solution), _) => {
                    let broken = self.rules.broken_by(&solution).len();
                    if self.closest.as_ref().is_none_or(|it| broken < it.0) {
                        self.closest = Some((broken, solution));
                    }
                    return OracleAnswer::Hold;
                }
                (Satisfiability::Undecided, _) => budget.end_round(),
            }
        }
        OracleAnswer::Undecided
    }

    /// Only in a long turn, and with a unit of work for each of its conflicts.
    fn fails_parity(&mut self, kept: &[usize], turn: u64) -> bool {
        let (control, params) = (self.control, self.control.params());
        if turn < params.reductions.parity_explain_turn || !params.allows(Method::Parity) {
            return false;
        }
        let graph = Presolved::from(self.rules.only(kept));
        let (verdict, work) = graph.relaxation(control).program.check_parity(turn);
        control.ledger().record(Method::Parity, |it| it.work += work);
        verdict == ParityVerdict::Refuted
    }

    /// The rules, and the solver with a switch on each that has done the best.
    pub(super) fn into_solver(self) -> (OriginRules<'a>, IncrementalSolver) {
        (self.rules, self.relaxed.flatten().filter(|_| self.is_counting).unwrap_or(self.switched))
    }
}
