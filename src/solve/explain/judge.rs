//! Decides whether some of the rules can hold together.
//!
//! One solver has a switch on each rule, and so gives cores. Switches hide structure, such as a clique of
//! `!=`, so a question that it finds hard goes in turn to a fresh solver of only the rules asked about.

use super::rules::Rules;
use crate::base::Control;
use crate::engines::lcg::{Answer, Switched};

const FIRST_TURN: u64 = 500;

pub(super) struct Judge<'a> {
    rules: Rules<'a>,
    switched: Switched,
    control: &'a Control,
    /// The fewest rules that any solution so far breaks.
    fewest_broken: Option<Vec<usize>>,
}

pub(super) enum Ruling {
    Hold,
    /// Some of the rules, or all, that cannot hold.
    Conflict(Vec<usize>),
    Undecided,
}

impl<'a> Judge<'a> {
    /// `None` if the run is stopped.
    pub(super) fn new(rules: Rules<'a>, control: &'a Control) -> Option<Self> {
        let (graph, switches) = rules.switched();
        let switched = Switched::new(&graph, &switches, control)?;
        Some(Self { rules, switched, control, fewest_broken: None })
    }

    /// Gives up after about so many conflicts.
    pub(super) fn rule_on(&mut self, kept: &[usize], conflicts: u64) -> Ruling {
        let (mut turn, mut fresh) = (FIRST_TURN, None);
        while turn <= conflicts && !self.control.is_stopped() {
            let mut answer = self.switched.ask(kept, turn);
            if answer == Answer::Undecided {
                fresh = fresh.or_else(|| Switched::new(self.rules.only(kept), &[], self.control));
                answer = match fresh.as_mut().map_or(Answer::Undecided, |fresh| fresh.ask(&[], turn)) {
                    Answer::Core(_) => Answer::Core(kept.to_vec()),
                    other => other,
                };
            }
            match answer {
                Answer::Core(core) => return Ruling::Conflict(core),
                Answer::Solution(solution) => {
                    keep_fewer(&mut self.fewest_broken, self.rules.broken_by(&solution));
                    return Ruling::Hold;
                }
                Answer::Undecided => turn = turn.saturating_mul(2),
            }
        }
        Ruling::Undecided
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
