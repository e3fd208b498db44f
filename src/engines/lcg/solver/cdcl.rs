//! Conflict-driven clause learning (Marques-Silva and Sakallah 1996), with the assumptions of Eén and Sörensson (2003):
//! the loop of propagation, learning, restarts and decisions.

use super::analyze::Nogood;
use super::literal::Literal;
use super::trail::Antecedent;
use super::{Counters, Solver};

const OPERATIONS_BATCH: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CdclResult {
    /// Every variable is fixed.
    Solved,
    /// No solution meets this many of the first assumptions; with 0, there is none at all.
    Refuted(usize),
    /// The conflicts allowed have been spent.
    Paused,
    Stopped,
}

impl Solver {
    /// Goes on from the current decisions. Assumption `k` is the decision of level `k + 1`, so a caller
    /// backtracks below those that it changes. What is learned holds without the assumptions.
    pub(crate) fn search(&mut self, assumptions: &[Literal], conflicts: u64) -> CdclResult {
        // A conflict has no usual cost where each node solves a relaxation, so there it stands for an amount of work.
        let work = conflicts.saturating_mul(self.params().lp_conflict_work).saturating_add(self.work() + 1);
        self.search_until(assumptions, conflicts, if self.schedule.is_guide_only() { work } else { u64::MAX })
    }

    /// The same, and it also pauses once the solver has done so much `work` in all.
    pub(crate) fn search_until(&mut self, assumptions: &[Literal], conflicts: u64, work: u64) -> CdclResult {
        let pause_at = self.counters.conflicts.saturating_add(conflicts);
        loop {
            if !self.propagate_and_learn() {
                return CdclResult::Refuted(0);
            }
            if self.trail.control.is_stopped() {
                return CdclResult::Stopped;
            }
            if self.counters.conflicts >= pause_at || self.work() >= work {
                return CdclResult::Paused;
            }
            if self.counters.conflicts >= self.schedule.next_restart {
                self.restart(assumptions.len());
            }
            if self.trail.level() == 0 && self.is_reduction_due() {
                self.reduce_db();
            }
            if self.trail.level() == 0 && !self.exchange.inbox.is_empty() {
                self.import_clauses();
                continue;
            }
            let decision = match assumptions.get(self.trail.level()) {
                Some(&assumed) if self.trail.is_false(assumed) => {
                    return CdclResult::Refuted(self.trail.level() + 1);
                }
                Some(&assumed) => Some(assumed),
                None => {
                    let flips = self.hint.is_none()
                        && self.trail.level() < self.schedule.contrary_levels(self.params());
                    let decision = self.next_decision(self.schedule.by_vsids, self.schedule.is_guided);
                    decision.map(|decision| if flips { !decision } else { decision })
                }
            };
            let Some(decision) = decision else { return CdclResult::Solved };
            let is_assumed = self.trail.level() < assumptions.len();
            let Some(decision) = (if is_assumed { Some(decision) } else { self.refreshed(decision) }) else {
                continue;
            };
            self.step(decision);
            if self.trail.level() == 1 {
                self.assume_guarded();
            }
        }
    }

    /// The decision, once lazy propagators have brought its variable up to date. One for the value at a bound
    /// moves with that bound. `None` if it is not open any more, or the search has jumped back.
    fn refreshed(&mut self, decision: Literal) -> Option<Literal> {
        let var = decision.var;
        if !self.propagators.has_lazy || !self.wake_lazy(var) {
            return Some(decision);
        }
        let (conflicts, is_at_bound) = (self.counters.conflicts, decision.least == self.trail.upper(var));
        let is_undisturbed =
            self.propagate_and_learn() && self.counters.conflicts == conflicts && !self.trail.is_cancelled();
        let decision = if is_at_bound { var.at_least(self.trail.upper(var)) } else { decision };
        (is_undisturbed && !self.trail.is_true(decision) && !self.trail.is_false(decision))
            .then_some(decision)
    }

    /// In the units of `Control`.
    pub(crate) fn work(&self) -> u64 {
        let Counters { decisions, propagations, learned_literals, .. } = self.counters;
        decisions / 2
            + propagations / 16
            + learned_literals / 8
            + self.sums.terms_read.get() / 1024
            + self.trail.extra_work
    }

    /// Takes a decision that is not false. One operation.
    pub(crate) fn step(&mut self, decision: Literal) {
        self.decide(decision);
        self.counters.decisions += 1;
        self.check_trail();
        if self.counters.decisions.is_multiple_of(OPERATIONS_BATCH) {
            self.report_work(OPERATIONS_BATCH);
        }
    }

    /// Tells the control, which may then end the engine's turn.
    pub(super) fn report_work(&mut self, operations: u64) {
        let work = self.work();
        self.trail.control.add_work(operations, work - std::mem::replace(&mut self.reported_work, work));
    }

    /// Takes a decision that a known solution agrees with, so no conflict can follow.
    pub(crate) fn step_toward_solution(&mut self, decision: Literal) {
        self.decide(decision);
        let outcome = self.propagate();
        debug_assert!(outcome.is_ok(), "propagation keeps every solution");
    }

    /// Reaches a fixed point, backjumping from each conflict. False if there is no solution. As with
    /// `propagate`, true means nothing if the run is cancelled.
    pub(crate) fn propagate_and_learn(&mut self) -> bool {
        while !self.is_refuted && self.propagate().is_err() {
            self.counters.conflicts += 1;
            if self.target.is_empty() && self.trail.events.len() > self.schedule.fullest {
                self.schedule.fullest = self.trail.events.len();
                self.trail.atoms.remember_as_fullest();
            }
            match self.analyze() {
                _ if self.trail.is_cancelled() => break,
                Some(nogood) => self.learn(&nogood),
                None => self.is_refuted = true,
            }
        }
        !self.is_refuted
    }

    fn learn(&mut self, nogood @ Nogood { literals, backjump_level, lbd }: &Nogood) {
        self.exchange.offer(nogood, self.trail.params());
        let atoms: Vec<_> = literals.iter().map(|&literal| self.trail.atom(!literal)).collect();
        atoms.iter().for_each(|&atom| self.vsids.bump(atom));
        self.vsids.decay();
        self.schedule.note_clause(*lbd, self.trail.params());
        self.counters.learned_literals += atoms.len() as u64;
        self.backtrack(*backjump_level);
        let reason = if atoms.len() == 1 {
            Antecedent::Decision
        } else {
            self.clauses.learn(&atoms, *lbd, self.trail.params())
        };
        let outcome = self.trail.set(!literals[0], reason);
        debug_assert!(outcome.is_ok(), "the backjump has undone the implication point");
    }
}
