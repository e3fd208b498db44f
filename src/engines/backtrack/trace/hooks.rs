//! What the search calls as it goes. Each hook does nothing unless there is a recorder.

use super::blame::{joint, share_blame};
use super::recorder::Excuses;
use super::{Aim, Cause, Failure, Reason, Recorder, Removal, Target, Tracing};
use crate::engines::backtrack::Strategies;
use crate::engines::backtrack::arcs::{DirectedArc, Revision};
use crate::engines::backtrack::bisection::{bisect, questions_for};
use crate::engines::backtrack::check::Obligation;
use crate::engines::backtrack::domains::Propagated;
use crate::engines::backtrack::network::ConstraintNetwork;
use crate::engines::backtrack::search::{Dfs, DfsGoal};
use crate::graph::{IntSet, VarId};

impl<'a, T: Tracing<'a>> Dfs<'a, T> {
    pub(in crate::engines::backtrack) fn trace_start(&mut self, goal: DfsGoal) {
        if self.network.is_traced() {
            let aim = match goal {
                DfsGoal::Lower(objective) => {
                    self.network.target(objective).map_or(Aim::Solutions, Aim::Objective)
                }
                DfsGoal::Heavier => Aim::Heavier,
                DfsGoal::Enumerate | DfsGoal::Count if self.graph.optimizes() => Aim::Ties,
                DfsGoal::Enumerate | DfsGoal::Count => Aim::Solutions,
            };
            self.network.record(|recorder| recorder.start(self.statistics.operations, aim));
        }
    }

    /// `candidates` is the part of the order that the variable was chosen from.
    pub(in crate::engines::backtrack) fn trace_choice(
        &mut self,
        variable: VarId,
        candidates: std::ops::Range<usize>,
    ) {
        if !self.network.is_traced() {
            return;
        }
        let left = self.network.values_left(variable);
        let Strategies { mcv, degree, .. } = self.style.strategies();
        let is_tied =
            |&&it: &&VarId| it != variable && self.is_open(it) && self.network.values_left(it) == left;
        let ties = mcv.then(|| self.order[candidates].iter().filter(is_tied).count());
        let reason = if degree && ties != Some(0) {
            Reason::Degree { neighbours: self.network.open_neighbours(variable).len(), ties }
        } else if let Some(ties) = ties {
            Reason::Fewest { ties }
        } else if self.graph.over.is_some() && self.graph.distinguishes(variable) {
            Reason::FirstOfOver
        } else {
            Reason::First
        };
        let forbidden = self.network.forbidden(variable);
        self.network.record(|recorder| recorder.choose(variable, left, reason, forbidden));
    }
}

impl<'a, T: Tracing<'a>> ConstraintNetwork<'a, T> {
    pub(in crate::engines::backtrack) fn is_traced(&mut self) -> bool {
        self.tracing.recorder().is_some()
    }

    pub(in crate::engines::backtrack) fn record(&mut self, note: impl FnOnce(&mut Recorder<'a>)) {
        if let Some(recorder) = self.tracing.recorder() {
            note(recorder);
        }
    }

    /// Comes before a branch is taken. Unless the values are tried in ascending order, all skips come first.
    pub(in crate::engines::backtrack) fn trace_branch(
        &mut self,
        variable: VarId,
        low: i64,
        high: i64,
        ascends: bool,
    ) {
        if let Some(recorder) = self.tracing.recorder() {
            recorder.skip_below(if ascends { low } else { i64::MAX });
            let range = IntSet::range(low, high);
            let is_whole = low == high && self.domains.contains(variable, low);
            let values = if is_whole { range } else { self.domains.to_set(variable).intersection(&range) };
            recorder.begin_attempt(values);
        }
    }

    /// A stop makes branches fail for no reason of the model's, so none is given.
    pub(in crate::engines::backtrack) fn trace_skip(&mut self) {
        if self.is_traced() && !self.control.is_stopped() {
            self.record(Recorder::skip_attempt);
        }
    }

    pub(in crate::engines::backtrack) fn trace_pruning(&mut self, fails: bool) {
        if let Some(recorder) = self.tracing.recorder() {
            recorder.settle(fails && !self.control.is_stopped());
        }
    }

    /// The value has failed a one-variable factor.
    pub(in crate::engines::backtrack) fn trace_refusal(&mut self, variable: VarId, value: i64) {
        if self.is_traced() {
            let shares = self.blame_unary(variable, IntSet::range(value, value));
            self.record(|recorder| recorder.fail(joint(causes(&shares)).into()));
        }
    }

    /// Without AC-3, the values that one-variable factors forbid stay in their domains until they are skipped.
    pub(in crate::engines::backtrack) fn trace_refusals_ahead(&mut self) {
        for variable in (0..if self.is_traced() { self.assigned.len() as u32 } else { 0 }).map(VarId) {
            let Some(unary) = &self.unary[variable.index()] else { continue };
            let left = self.domains.to_set(variable).intersection(&unary.allowed).bounds();
            for (values, cause) in self.forbidden(variable) {
                self.record(|recorder| {
                    recorder.foretell(&Removal { variable, values, left, against: None, cause })
                });
            }
        }
    }

    /// Comes before the values that one-variable factors forbid are removed.
    pub(in crate::engines::backtrack) fn trace_forbidden(&mut self, variable: VarId) {
        if !self.is_traced() {
            return;
        }
        let Some(unary) = &self.unary[variable.index()] else { return };
        let left = self.domains.to_set(variable).intersection(&unary.allowed).bounds();
        let shares = self.forbidden(variable);
        self.note_removals(variable, shares, left, None);
    }

    /// It is a failure if nothing is `left`.
    fn note_removals(
        &mut self,
        variable: VarId,
        shares: Excuses,
        left: Option<(i64, i64)>,
        against: Option<VarId>,
    ) {
        let Some(recorder) = self.tracing.recorder() else { return };
        if left.is_none() {
            let starved = (!self.assigned[variable.index()]).then_some(variable);
            recorder.fail(Failure { cause: joint(causes(&shares)), starved });
        }
        for (values, cause) in shares {
            recorder.remove(Removal { variable, values, left, against, cause });
        }
    }

    /// Forward checking has found a neighbour with no value that passes its one-variable factors.
    pub(in crate::engines::backtrack) fn trace_starvation(&mut self, starved: VarId) {
        if self.is_traced() {
            let forbidden = self.forbidden(starved);
            self.record(|recorder| {
                let cause = joint(recorder.causes(starved).chain(causes(&forbidden)));
                recorder.fail(Failure { cause, starved: Some(starved) });
            });
        }
    }

    pub(in crate::engines::backtrack) fn revise_traced(
        &mut self,
        source: VarId,
        link: DirectedArc,
    ) -> Propagated {
        let (variable, before) = (link.target, self.domains.to_set(link.target));
        let outcome = self.revise_untraced(source, link);
        if self.domains.size(variable) == before.len() {
            return outcome;
        }
        let after = self.domains.to_set(variable);
        let (lost, left) = (before.difference(&after), after.bounds());
        let shares = share_blame(&self.graph.exprs, self.arcs.parts(link), lost, |check, values| {
            Revision {
                control: &self.control,
                check,
                source,
                target: variable,
                evaluator: &mut self.evaluator,
            }
            .supported(values, &self.domains)
        });
        self.note_removals(variable, shares, left, Some(source));
        outcome
    }

    pub(in crate::engines::backtrack) fn run_traced(&mut self, job: usize) -> Propagated {
        let before: Vec<_> = self.scope(job).iter().map(|&it| (it, self.domains.to_set(it))).collect();
        let outcome = self.run_untraced(job);
        let (cause, mut starved) = (self.cause_of(job), None);
        for (variable, before) in before {
            let size = self.domains.size(variable);
            if size < before.len() && !self.assigned[variable.index()] {
                starved = starved.or((size == 0).then_some(variable));
                let after = self.domains.to_set(variable);
                let (values, left, cause) = (before.difference(&after), after.bounds(), cause.clone());
                self.record(|recorder| {
                    recorder.remove(Removal { variable, values, left, against: None, cause })
                });
            }
        }
        if outcome.is_err() {
            self.record(|recorder| recorder.fail(Failure { cause, starved }));
        }
        outcome
    }

    fn target(&self, job: usize) -> Option<Target> {
        match self.factors.get(job)?.check.demands[0] {
            Obligation::Between(_, low, high) => Some(Target { objective: job, low, high }),
            Obligation::Rule(_) => None,
        }
    }

    fn cause_of(&mut self, job: usize) -> Cause {
        if let Some(target) = self.target(job) {
            return Cause::Objective(target);
        }
        match job.checked_sub(self.factors.len()).map(|index| self.graph.weights[index].origin) {
            Some(origin) if self.weights.floor > f64::NEG_INFINITY => Cause::Weight(Some(origin)),
            Some(origin) => Cause::Rules(vec![origin]),
            None => self.tracing.recorder().map_or(Cause::Various, |recorder| {
                Cause::Rules(vec![recorder.general[job - self.graph.objectives.len()].origin])
            }),
        }
    }

    /// The values of a domain that its one-variable factors are known to forbid.
    fn forbidden(&mut self, variable: VarId) -> Excuses {
        let Some(unary) = &self.unary[variable.index()] else { return Vec::new() };
        let values = self.domains.to_set(variable).difference(&unary.allowed);
        self.blame_unary(variable, values)
    }

    fn blame_unary(&mut self, variable: VarId, values: IntSet) -> Excuses {
        let Some(recorder) = self.tracing.recorder() else { return Vec::new() };
        share_blame(&self.graph.exprs, &recorder.unary[variable.index()], values, |check, values| {
            let test = |low, high| self.evaluator.judge(check, &self.domains, &[(variable, (low, high))]);
            bisect(values, questions_for(values, &self.control), &self.control, test).kept
        })
    }
}

fn causes(shares: &[(IntSet, Cause)]) -> impl Iterator<Item = &Cause> {
    shares.iter().map(|(_, cause)| cause)
}
