//! The loop of propagation, learning, restarts and decisions.

use super::analyze::Nogood;
use super::literal::Literal;
use super::trail::Reason;
use super::{Counters, Solver};

/// The conflicts in one unit of the Luby sequence of restarts.
const RESTART_UNIT: u64 = 50;
/// A model's own order, if it is good at all, often needs no more conflicts than this.
const FIRST_TRUSTED_RUN: u64 = 2000;
/// The weight of the newest clause in a mode's average.
const QUALITY_SMOOTHING: f64 = 0.01;
/// The record for the fullest assignment stands for so many restarts.
const RESTARTS_FOR_EACH_RECORD: u64 = 8;
const FIRST_CLAUSE_LIMIT: usize = 4000;
const CLAUSE_LIMIT_STEP: usize = 500;
/// With the next, this bounds the memory of a long search.
const LAST_CLAUSE_LIMIT: usize = 60_000;
const MOST_LEARNED_ATOMS: usize = 16 << 20;
const OPERATIONS_BATCH: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// Every variable is fixed.
    Solved,
    /// No solution meets this many of the first assumptions; with 0, there is none at all.
    Refuted(usize),
    /// The conflicts allowed have been spent.
    Paused,
    Stopped,
}

/// How much of the search follows the orders, and not activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// The orders are a guess.
    Little,
    /// The model gave them.
    Some,
    /// The user insists on them.
    Total,
}

/// The record of one way to branch.
#[derive(Clone, Copy, Debug, Default)]
struct Mode {
    runs: u64,
    /// The recent average of the levels in a learned clause. Fewer is better.
    levels: f64,
    /// Its conflicts, each weighted by how little it was trusted then. The mode with less runs next.
    charge: f64,
}

/// When to restart, how to branch, and when to forget.
#[derive(Clone, Debug)]
pub(super) struct Schedule {
    /// The count of conflicts at which the next restart is due.
    next_restart: u64,
    by_activity: bool,
    /// The most events that a conflict has found on the trail, of late.
    fullest: usize,
    trust: Trust,
    /// Whether the guide goes before the orders.
    is_guided: bool,
    restart_unit: u64,
    /// Whether it takes the other side of its first decisions, so as not to repeat the work of a solver that does not.
    is_contrary: bool,
    /// By the orders, and by activity.
    modes: [Mode; 2],
    clause_limit: usize,
    /// Unused atoms are freed when there are this many in all.
    atom_limit: usize,
}

impl Default for Schedule {
    fn default() -> Self {
        Self {
            next_restart: RESTART_UNIT,
            by_activity: false,
            fullest: 0,
            trust: Trust::Little,
            is_guided: false,
            restart_unit: RESTART_UNIT,
            is_contrary: false,
            modes: [Mode::default(); 2],
            clause_limit: FIRST_CLAUSE_LIMIT,
            atom_limit: 100_000,
        }
    }
}

impl Schedule {
    pub(super) fn follow_guide(&mut self) {
        self.is_guided = self.trust == Trust::Little;
    }

    /// A guide leads every solver down the same tree, and activity only starts them alike.
    fn contrary_levels(&self) -> usize {
        match self {
            Self { is_contrary: true, by_activity: true, .. } => 6,
            Self { is_contrary: true, is_guided: true, .. } => 48,
            _ => 0,
        }
    }

    fn note_clause(&mut self, levels: u32) {
        let mode = &mut self.modes[usize::from(self.by_activity)];
        let weight = if mode.levels == 0.0 { 1.0 } else { QUALITY_SMOOTHING };
        mode.levels += weight * (f64::from(levels) - mode.levels);
    }

    /// Chooses the next mode, and gives the length of its run in conflicts.
    fn next_run(&mut self) -> u64 {
        let [ordered, active] = self.modes;
        self.by_activity = self.trust != Trust::Total && active.charge <= ordered.charge;
        // How many conflicts activity gets for each of the orders, if their clauses are equally good.
        let doubt = match self.trust {
            _ if self.is_guided => 0.25,
            Trust::Little => 12.0,
            Trust::Some | Trust::Total => 8.0,
        };
        let worse = (ordered.levels.max(1.0) / active.levels.max(1.0)).powi(2).clamp(0.25, 8.0);
        let mode = &mut self.modes[usize::from(self.by_activity)];
        mode.runs += 1;
        let length = self.restart_unit * luby(mode.runs);
        mode.charge += length as f64 * if self.by_activity { 1.0 } else { doubt * worse };
        length
    }
}

/// 1, 1, 2, 1, 1, 2, 4, ... from index 1.
fn luby(mut index: u64) -> u64 {
    while !(index + 1).is_power_of_two() {
        index -= (1 << index.ilog2()) - 1;
    }
    index.div_ceil(2)
}

impl Solver {
    /// Goes on from the current decisions. Assumption `k` is the decision of level `k + 1`, so a caller
    /// backtracks below those that it changes. What is learned holds without the assumptions.
    pub(crate) fn search(&mut self, assumptions: &[Literal], conflicts: u64) -> Verdict {
        let pause_at = self.counters.conflicts.saturating_add(conflicts);
        loop {
            if !self.propagate_and_learn() {
                return Verdict::Refuted(0);
            }
            if self.trail.control.is_stopped() {
                return Verdict::Stopped;
            }
            if self.counters.conflicts >= pause_at {
                return Verdict::Paused;
            }
            if self.counters.conflicts >= self.schedule.next_restart {
                self.restart(assumptions.len());
            }
            if self.trail.level() == 0 && self.is_time_to_forget() {
                self.forget();
            }
            if self.trail.level() == 0 && !self.mail.inbox.is_empty() {
                self.read_mail();
                continue;
            }
            let decision = match assumptions.get(self.trail.level()) {
                Some(&assumed) if self.trail.is_false(assumed) => {
                    return Verdict::Refuted(self.trail.level() + 1);
                }
                Some(&assumed) => Some(assumed),
                None => {
                    let flips = self.hint.is_none() && self.trail.level() < self.schedule.contrary_levels();
                    let decision = self.next_decision(self.schedule.by_activity, self.schedule.is_guided);
                    decision.map(|decision| if flips { !decision } else { decision })
                }
            };
            let Some(decision) = decision else { return Verdict::Solved };
            let is_assumed = self.trail.level() < assumptions.len();
            let Some(decision) = (if is_assumed { Some(decision) } else { self.refreshed(decision) }) else {
                continue;
            };
            self.step(decision);
            if self.trail.level() == 1 {
                self.lay_scaffold();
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

    /// Makes this search unlike that of another solver of the same model with another `variant`.
    pub(crate) fn vary(&mut self, variant: usize) {
        self.schedule.restart_unit = [RESTART_UNIT, 4 * RESTART_UNIT, RESTART_UNIT / 2][variant / 2 % 3];
        self.activity.set_decay([0.99, 0.95][variant % 2]);

        self.shuffle_last_order();
    }

    pub(crate) fn be_contrary(&mut self) {
        self.schedule.is_contrary = true;
    }

    pub(crate) fn trust_orders(&mut self, trust: Trust) {
        self.schedule.trust = trust;
        self.schedule.next_restart = FIRST_TRUSTED_RUN;
    }

    /// Whether it may depart from the orders.
    pub(crate) fn may_choose(&self) -> bool {
        self.schedule.trust != Trust::Total
    }

    /// In the units of `Control`.
    pub(crate) fn work(&self) -> u64 {
        let Counters { decisions, propagations, learned_literals, .. } = self.counters;
        decisions / 2 + propagations / 16 + learned_literals / 8 + self.trail.extra_work
    }

    /// Takes a decision that is not false. One operation.
    pub(crate) fn step(&mut self, decision: Literal) {
        self.decide(decision);
        self.counters.decisions += 1;
        self.check_trail();
        if self.counters.decisions.is_multiple_of(OPERATIONS_BATCH) {
            let work = self.work();
            self.trail
                .control
                .add_work(OPERATIONS_BATCH, work - std::mem::replace(&mut self.reported_work, work));
        }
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

    fn learn(&mut self, nogood @ Nogood { literals, backjump_level, levels }: &Nogood) {
        self.mail.offer(nogood);
        let atoms: Vec<_> = literals.iter().map(|&literal| self.trail.atom(!literal)).collect();
        atoms.iter().for_each(|&atom| self.activity.bump(atom));
        self.activity.decay();
        self.schedule.note_clause(*levels);
        self.counters.learned_literals += atoms.len() as u64;
        self.backtrack(*backjump_level);
        let reason = if atoms.len() == 1 { Reason::Decision } else { self.clauses.learn(&atoms, *levels) };
        let outcome = self.trail.set(!literals[0], reason);
        debug_assert!(outcome.is_ok(), "the backjump has undone the implication point");
    }

    fn restart(&mut self, assumed: usize) {
        self.counters.restarts += 1;
        if let Some(hint) = &mut self.hint {
            hint.loosen();
        }
        if self.counters.restarts.is_multiple_of(RESTARTS_FOR_EACH_RECORD) {
            self.schedule.fullest = 0;
        }
        self.schedule.is_guided =
            self.may_choose() && self.guide.is_some_and(|guide| self.propagators.get(guide).is_strong());
        self.schedule.next_restart = self.counters.conflicts + self.schedule.next_run();
        self.backtrack(if self.is_time_to_forget() || !self.mail.inbox.is_empty() { 0 } else { assumed });
    }

    /// Whether Booleans are tried true while there is no solution to aim at. It suits some models and
    /// stalls on others, so it holds for every other record.
    pub(super) fn is_bold(&self) -> bool {
        self.counters.restarts / RESTARTS_FOR_EACH_RECORD % 2 == 1
    }

    fn is_time_to_forget(&self) -> bool {
        self.clauses.learned() >= self.schedule.clause_limit
            || self.clauses.learned_atoms() >= MOST_LEARNED_ATOMS
    }

    /// At the root no clause is a reason, so any may go.
    fn forget(&mut self) {
        self.clauses.reduce(self.clauses.learned() / 2, &self.trail.atoms);
        self.schedule.clause_limit = (self.schedule.clause_limit + CLAUSE_LIMIT_STEP).min(LAST_CLAUSE_LIMIT);
        if self.trail.atoms.in_use() >= self.schedule.atom_limit {
            self.trail.atoms.collect_garbage(&self.clauses.used_pairs(self.trail.atoms.len()));
            self.schedule.atom_limit = 2 * self.trail.atoms.in_use();
        }
    }
}
