//! Min-conflicts local search (Minton, Johnston, Philips and Laird 1992), with breakout weights (Morris 1993) on the
//! rules that stay broken.
//!
//! `rules` sorts the constraints into `groups`, `gaps` and conditions on the `invariants` of expressions. `state`
//! keeps their counts under one assignment, which `min_conflicts` changes a variable at a time.

mod agenda;
mod breakout;
mod descent;
mod distance;
mod domains;
mod gaps;
mod goal;
mod groups;
mod invariants;
mod min_conflicts;
mod moves;
mod pace;
mod rules;
mod shapes;
mod slots;
mod state;
mod tally;
#[cfg(test)]
mod tests;
mod wiring;

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::engines::{Ending, Engine, Progress, Settings, Statistics};
use crate::graph::Valuation;
use crate::presolve::Presolved;
use min_conflicts::MinConflicts;
pub(crate) use pace::{LocalShare, Pace, Prospect};

/// A step is about one count read or changed. So many make a unit of work.
const STEPS_PER_WORK: u64 = 128;

/// It proves nothing, so every search ends `Stopped`. An *operation* places a variable or tries to mend a rule.
pub(crate) struct Local<'a> {
    graph: Presolved<'a>,
    settings: &'a Settings,
    pace: Pace,
    /// Set up at the first turn that is not sat out.
    walk: Option<MinConflicts<'a>>,
    statistics: Statistics,
    work: u64,
    /// Its work when it last found a solution.
    succeeded: u64,
    /// Its work when it, or a search beside it, last got somewhere.
    progress_at: u64,
    /// The least violation since the last solution, give or take a little.
    record: u128,
    /// The best solution of an optimisation.
    best: Option<Vec<i64>>,
    /// Of the last solution that was reported or offered.
    log10_weight: f64,
    /// Hashes of the solutions listed. A collision hides a solution, and no more.
    listed: FxHashSet<u64>,
}

/// What became of a solution that the walk reached.
enum Novelty {
    New,
    Known,
    Last,
}

impl<'a> Local<'a> {
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, settings: &'a Settings, pace: Pace) -> Self {
        Self {
            graph: graph.into(),
            settings,
            pace,
            walk: None,
            statistics: Statistics::default(),
            work: 0,
            succeeded: 0,
            progress_at: 0,
            record: u128::MAX,
            best: None,
            log10_weight: f64::NEG_INFINITY,
            listed: FxHashSet::default(),
        }
    }

    /// Takes one turn. `visit` is called after each operation, and judges the assignment if it is a solution.
    fn run(&mut self, mut visit: impl FnMut(&mut Self, &mut MinConflicts<'a>) -> Option<Novelty>) {
        let (graph, settings) = (self.graph.clone(), self.settings);
        let params = &settings.control.params().local;
        let Some(stall) = self.pace.next_turn(&graph, params).filter(|_| !settings.control.is_cancelled())
        else {
            return;
        };
        let mut walk = self.walk.take().unwrap_or_else(|| MinConflicts::new(graph, settings));
        let is_alone = matches!(self.pace, Pace::Alone);
        let (mut progress_at, mut unreported) = (if is_alone { self.progress_at } else { self.work }, 0);
        while !walk.state.domains.is_hopeless {
            let violation = walk.state.violation();
            match visit(self, &mut walk) {
                Some(Novelty::Last) => break,
                Some(Novelty::New) => (self.record, progress_at) = (u128::MAX, self.work),
                Some(Novelty::Known) => {}
                None if walk.is_placing() => progress_at = self.work,
                None if violation < self.record - self.record / params.local_progress => {
                    (self.record, progress_at) = (violation, self.work);
                }
                None => {}
            }
            let earned = if is_alone { progress_at } else { 0 };
            if settings.control.is_stopped() || self.work - progress_at > stall.max(earned) {
                break;
            }
            walk.step();
            self.statistics.operations += 1;
            unreported += 1;
            let steps = &mut walk.state.network.steps;
            if *steps >= 8 * STEPS_PER_WORK {
                self.work += *steps / STEPS_PER_WORK;
                settings.control.add_work(std::mem::take(&mut unreported), *steps / STEPS_PER_WORK);
                *steps %= STEPS_PER_WORK;
            }
        }
        settings.control.add_work(unreported, 0);
        (self.walk, self.progress_at) = (Some(walk), progress_at);
    }

    fn note_solution(&mut self) {
        self.succeeded = self.work;
        self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
    }

    /// The walk sums rounded logarithms, so the graph's own weight has the last word on what is better.
    fn is_heaviest_yet(&mut self) -> bool {
        let Some(best) = self.best.as_ref().filter(|_| self.graph.weighted) else { return true };
        let valuation = Valuation::of(&self.graph.exprs, best);
        let (before, weight) = (self.log10_weight, self.graph.log10_weight(&valuation));
        self.log10_weight = weight.map_or(before, |weight| weight.max(before));
        self.log10_weight > before
    }

    fn report_best(&mut self, report: &mut dyn FnMut(Progress<'_>)) {
        if self.is_heaviest_yet() {
            self.best.iter().for_each(|best| report(Progress::Improved(best)));
        }
    }

    fn fingerprint(&self, solution: &[i64]) -> u64 {
        match &self.graph.over {
            Some(over) => FxBuildHasher.hash_one(Vec::from_iter(over.iter().map(|it| solution[it.index()]))),
            None => FxBuildHasher.hash_one(solution),
        }
    }
}

impl Engine for Local<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        // A report costs a pass over the graph, so a quick run of improvements shows only its last.
        let interval =
            self.graph.exprs.len() as u64 / self.settings.control.params().local.local_report_share;
        let (mut due_at, mut is_unreported) = (0, false);
        self.run(|this, walk| {
            let is_solved = walk.is_solved();
            if is_solved {
                this.note_solution();
                walk.keep_and_raise(this.best.get_or_insert_default());
                is_unreported = true;
            }
            if is_unreported && this.work >= due_at {
                this.report_best(report);
                (due_at, is_unreported) = (this.work + interval, false);
            }
            is_solved.then_some(Novelty::New)
        });
        if is_unreported {
            self.report_best(report);
        }
        Ending::Stopped
    }

    fn offer(&mut self, solution: &[i64]) {
        if self.best.as_deref() != Some(solution) {
            let walk = self.walk.get_or_insert_with(|| MinConflicts::new(self.graph.clone(), self.settings));
            walk.adopt(solution);
            walk.keep_and_raise(self.best.get_or_insert_default());
            (self.record, self.progress_at) = (u128::MAX, self.work);
            self.is_heaviest_yet();
        }
    }

    /// Unless it gives up by itself, this fades once the search has failed for longer than it succeeded.
    fn merit(&self) -> f64 {
        let params = &self.settings.control.params().local;
        let patience = (params.local_patience + self.succeeded) as f64;
        let faith = patience / (patience + (self.work - self.succeeded) as f64);
        if matches!(self.pace, Pace::Tireless) {
            (params.local_most_merit * faith).max(params.local_least_merit)
        } else {
            1.0
        }
    }

    /// Lists distinct solutions. There is never an `optimum`, which only a proof can give.
    fn enumerate(&mut self, _: Option<&[i64]>, report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Ending {
        let (variables, mut repeats) = (self.graph.domains.len(), 0);
        self.run(|this, walk| {
            walk.is_solved().then_some(())?;
            this.note_solution();
            let is_new = this.listed.insert(this.fingerprint(&walk.state.assignment));
            if (is_new && report(&walk.state.assignment).is_break()) || variables == 0 {
                return Some(Novelty::Last);
            }
            repeats = if is_new { 0 } else { repeats + 1 };
            walk.state.network.steps += variables as u64 / 8;
            walk.scatter(1 + repeats % (2 * variables));
            Some(if is_new { Novelty::New } else { Novelty::Known })
        });
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        self.statistics.clone()
    }
}
