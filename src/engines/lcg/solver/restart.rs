//! When to restart, and how to branch until the next restart.
//!
//! Runs follow the sequence of Luby, Sinclair and Zuckerman (1993). Unlike there, two ways to branch each have their
//! own sequence: the orders and VSIDS. The one whose clauses have the lower LBD gets more of the conflicts.

use super::Solver;
use crate::base::LcgParams;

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
    /// The recent average LBD of its learned clauses. Less is better.
    lbd: f64,
    /// Its conflicts, each weighted by how little it was trusted then. The mode with less runs next.
    charge: f64,
}

#[derive(Clone, Debug)]
pub(super) struct RestartSchedule {
    /// The count of conflicts at which the next restart is due.
    pub(super) next_restart: u64,
    pub(super) by_vsids: bool,
    /// The most events that a conflict has found on the trail, of late.
    pub(super) fullest: usize,
    trust: Trust,
    /// Whether the guide goes before the orders.
    pub(super) is_guided: bool,
    restart_unit: u64,
    /// Whether it takes the other side of its first decisions, so as not to repeat the work of a solver that does not.
    is_contrary: bool,
    /// By the orders, and by activity.
    modes: [Mode; 2],
}

impl RestartSchedule {
    pub(super) fn new(params: &LcgParams) -> Self {
        Self {
            next_restart: params.restart_unit,
            by_vsids: false,
            fullest: 0,
            trust: Trust::Little,
            is_guided: false,
            restart_unit: params.restart_unit,
            is_contrary: false,
            modes: [Mode::default(); 2],
        }
    }

    pub(super) fn follow_guide(&mut self) {
        self.is_guided = self.trust == Trust::Little;
    }

    pub(super) fn is_guide_only(&self) -> bool {
        self.next_restart == u64::MAX
    }

    /// How many of the first decisions are flipped.
    pub(super) fn contrary_levels(&self, params: &LcgParams) -> usize {
        match self {
            Self { is_contrary: true, by_vsids: true, .. } => params.contrary_vsids_levels,
            Self { is_contrary: true, is_guided: true, .. } => params.contrary_guided_levels,
            _ => 0,
        }
    }

    pub(super) fn note_clause(&mut self, lbd: u32, params: &LcgParams) {
        let mode = &mut self.modes[usize::from(self.by_vsids)];
        let weight = if mode.lbd == 0.0 { 1.0 } else { params.lbd_smoothing };
        mode.lbd += weight * (f64::from(lbd) - mode.lbd);
    }

    /// Chooses the next mode, and gives the length of its run in conflicts.
    fn next_run(&mut self, params: &LcgParams) -> u64 {
        let [ordered, active] = self.modes;
        self.by_vsids = self.trust != Trust::Total && active.charge <= ordered.charge;
        // How many conflicts activity gets for each of the orders, if their clauses are equally good.
        let doubt = match self.trust {
            _ if self.is_guided => params.vsids_share_guided,
            Trust::Little => params.vsids_share_guessed,
            Trust::Some | Trust::Total => params.vsids_share_given,
        };
        let worse = (ordered.lbd.max(1.0) / active.lbd.max(1.0))
            .powi(2)
            .clamp(params.vsids_least_factor, params.vsids_most_factor);
        let mode = &mut self.modes[usize::from(self.by_vsids)];
        mode.runs += 1;
        let length = self.restart_unit * luby(mode.runs);
        mode.charge += length as f64 * if self.by_vsids { 1.0 } else { doubt * worse };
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
    /// Makes this search unlike that of another solver of the same model with another `variant`.
    pub(crate) fn vary(&mut self, variant: usize) {
        let (params, unit) = (self.trail.params(), self.params().restart_unit);
        self.schedule.restart_unit = [unit, params.restart_slowdown * unit, unit / 2][variant / 2 % 3];
        self.vsids.set_decay([params.vsids_slow_decay, params.vsids_fast_decay][variant % 2]);

        self.shuffle_last_order();
    }

    /// Leaves every decision to the guide, and never restarts.
    pub(crate) fn follow_guide_only(&mut self) {
        (self.schedule.is_guided, self.schedule.next_restart) = (true, u64::MAX);
        self.drop_hint();
    }

    pub(crate) fn be_contrary(&mut self) {
        self.schedule.is_contrary = true;
    }

    pub(crate) fn trust_orders(&mut self, trust: Trust) {
        self.schedule.trust = trust;
        self.schedule.next_restart = self.trail.params().first_trusted_run;
    }

    /// Forgets the hint, and so many first orders, which are those that the model gave.
    pub(crate) fn drop_advice(&mut self, given: usize) {
        self.orders.drain(..given);
        (self.schedule.trust, self.schedule.next_restart) = (Trust::Little, self.params().restart_unit);
        self.drop_hint();
    }

    /// Whether it may depart from the orders.
    pub(crate) fn may_choose(&self) -> bool {
        self.schedule.trust != Trust::Total
    }

    pub(super) fn restart(&mut self, assumed: usize) {
        self.counters.restarts += 1;
        if let Some(hint) = &mut self.hint {
            hint.loosen(self.trail.params().hint_release);
        }
        if self.counters.restarts.is_multiple_of(self.trail.params().rephase_restarts) {
            self.schedule.fullest = 0;
        }
        self.schedule.is_guided =
            self.may_choose() && self.propagators.guide().is_some_and(|guide| guide.is_strong(&self.trail));
        self.schedule.next_restart = self.counters.conflicts + self.schedule.next_run(self.trail.params());
        self.backtrack(if self.is_reduction_due() || !self.exchange.inbox.is_empty() { 0 } else { assumed });
    }

    /// Whether Booleans are tried true while there is no solution to aim at. It suits some models and
    /// stalls on others, so it holds for every other record.
    pub(super) fn is_bold(&self) -> bool {
        self.counters.restarts / self.trail.params().rephase_restarts % 2 == 1
    }
}
