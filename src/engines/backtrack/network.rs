//! The state of a search: domains, what is assigned, and the factors that prune them.
//!
//! The values that an assignment rules out leave its neighbours' domains at once, under every strategy.
//! Skipping a value is not an operation, so the strategies differ only in what they make of an empty domain.

use super::arcs::{Arcs, DirectedArc};
use super::backjump::Culprits;
use super::bisection::LARGEST_EXACT;
use super::check::{Obligation, RangeEvaluator};
use super::classify::classify;
use super::domains::{Inconsistency, Propagated, TrailedDomains, conflict_if};
use super::factor::Hc4Factor;
use super::trace::Tracing;
use super::unary::Unary;
use super::weights::WeightBound;
use super::{SearchMode, Strategies};
use crate::base::Control;
use crate::engines::UniqueQueue;
use crate::graph::{Graph, LIMIT, Range, VarId};
use crate::presolve::Presolved;

/// What came of trying a branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Branched {
    /// It is left out, and costs no operation.
    Skipped,
    /// AC-3 emptied a domain, so the next call returns at once.
    Emptied,
    Open,
}

/// A *job* is a factor's index, or a weight's index after those. The first factors bound the objectives.
/// Any method may give a conflict once the search is stopped.
#[derive(Debug)]
pub(super) struct ConstraintNetwork<'a, T> {
    pub(super) domains: TrailedDomains,
    pub(super) assigned: Vec<bool>,
    pub(super) weights: WeightBound,
    /// Whether the textbook's operation counts must be met, so that nothing more may be pruned.
    pub(super) by_the_book: bool,
    /// For each variable, its number of factors plus the conflicts that they have found.
    pub(super) weighted_degrees: Vec<u64>,
    pub(super) tracing: T,
    /// Only for backjumping. The bound on weights rests on every assignment, so with those no jump is possible.
    pub(super) culprits: Option<Box<Culprits>>,
    /// A factor with no more tuples than this keeps just the values that have support.
    pub(super) most_tuples: u64,
    pub(super) graph: &'a Graph,
    strategies: Strategies,
    pub(super) control: Control,
    pub(super) evaluator: RangeEvaluator<'a>,
    pub(super) unary: Vec<Option<Box<Unary>>>,
    pub(super) arcs: Arcs<'a>,
    pub(super) factors: Vec<Hc4Factor>,
    /// For each variable, the jobs that read it.
    watchers: Vec<Vec<usize>>,
    shrunk: UniqueQueue,
    quick_jobs: UniqueQueue,
    slow_jobs: UniqueQueue,
}

impl<'a, T: Tracing<'a>> ConstraintNetwork<'a, T> {
    /// Gives `None` if it is stopped.
    pub(super) fn new(
        presolved: &Presolved<'a>,
        style: SearchMode,
        control: &Control,
        mut tracing: T,
    ) -> Option<Self> {
        let (graph, params) = (presolved.graph, &control.params().backtrack);
        let classified = classify(presolved, style, control)?;
        let (size, strategies) = (graph.domains.len(), style.strategies());
        let (mut domains, mut evaluator) =
            (TrailedDomains::new(&graph.domains), RangeEvaluator::new(graph, params));
        let unary = (0..).map(VarId).zip(&classified.unary).map(|(variable, parts)| {
            (!parts.is_empty())
                .then(|| Box::new(Unary::new(variable, parts, &domains, &mut evaluator, control)))
        });
        let unary = unary.take_while(|_| !control.is_stopped()).collect();
        let limits = graph.objectives.iter().map(|it| Obligation::Between(it.expr, -LIMIT, LIMIT));
        let demands = limits.chain(classified.general.iter().map(|part| Obligation::Rule(part.rule)));
        let widest_shaved = if strategies.ac3 { params.backtrack_widest_shaved } else { 0 };
        let factors = demands.map(|demand| Hc4Factor::new(&graph.exprs, demand, widest_shaved, &mut domains));
        let mut room = params.backtrack_shared_steps + 4 * graph.exprs.size() as i64;
        let factors = factors.take_while(|factor| {
            room -= factor.check.formula.steps.len() as i64;
            room >= 0 && !control.is_stopped()
        });
        let factors: Vec<_> = factors.collect();
        if room < 0 {
            // The automatic search leaves the graph to the other engines.
            (style != SearchMode::Automatic).then(|| control.refuse());
            return None;
        }
        let jobs = factors.len() + graph.weights.len();
        if let Some(recorder) = tracing.recorder() {
            (recorder.unary, recorder.general) = (classified.unary, classified.general);
        }
        let mut network = Self {
            tracing,
            weights: WeightBound::new(graph, &mut domains),
            domains,
            culprits: (strategies.backjump && graph.weights.is_empty())
                .then(|| Box::new(Culprits::new(size))),
            most_tuples: if let SearchMode::Consistency(tuples) = style { tuples } else { 0 },
            assigned: vec![false; size],
            by_the_book: classified.by_the_book,
            weighted_degrees: Vec::new(),
            graph,
            strategies,
            control: control.clone(),
            evaluator,
            unary,
            arcs: Arcs::new(graph, classified.binary, control)?,
            factors,
            watchers: Vec::new(),
            shrunk: UniqueQueue::new(size),
            quick_jobs: UniqueQueue::new(jobs),
            slow_jobs: UniqueQueue::new(jobs),
        };
        let mut watchers = vec![Vec::new(); size];
        for job in network.jobs() {
            network.scope(job).iter().for_each(|variable| watchers[variable.index()].push(job));
        }
        let degree =
            |(index, jobs): (_, &Vec<_>)| (jobs.len() + network.arcs.links(VarId(index)).len()) as u64;
        network.weighted_degrees = (0..).zip(&watchers).map(degree).collect();
        network.watchers = watchers;
        (!control.is_stopped()).then_some(network)
    }

    fn jobs(&self) -> std::ops::Range<usize> {
        0..self.factors.len() + self.graph.weights.len()
    }

    pub(super) fn scope(&self, job: usize) -> &[VarId] {
        match self.factors.get(job) {
            Some(factor) => &factor.check.formula.scope,
            None => self.weights.scope(job - self.factors.len()),
        }
    }

    /// From now on an objective must lie in `low..=high`.
    pub(super) fn limit_objective(&mut self, index: usize, low: i64, high: i64) {
        self.factors[index].check.demands[0] =
            Obligation::Between(self.graph.objectives[index].expr, low, high);
    }

    pub(super) fn objective_range(&mut self, index: usize) -> Range {
        self.evaluator.bound(&self.factors[index].check.formula, &self.domains, &[]);
        self.evaluator.ranges[self.graph.objectives[index].expr.index()]
    }

    /// How many values are consistent with the assignment and the one-variable factors.
    pub(super) fn values_left(&self, variable: VarId) -> u64 {
        match &self.unary[variable.index()] {
            Some(unary) => self.domains.count_in(variable, &unary.allowed),
            None => self.domains.size(variable),
        }
    }

    /// The least such value that is not below `value`.
    pub(super) fn next_value(&self, variable: VarId, mut value: i64) -> Option<i64> {
        loop {
            let candidate = self.domains.at_or_above(variable, value)?;
            let Some(unary) = &self.unary[variable.index()] else { return Some(candidate) };
            value = unary.allowed.at_or_above(candidate)?;
            if value == candidate {
                return Some(value);
            }
        }
    }

    /// The other unassigned variables that share a factor with this one.
    pub(super) fn open_neighbours(&self, variable: VarId) -> Vec<VarId> {
        let mut all: Vec<_> = self.arcs.links(variable).iter().map(|link| link.target).collect();
        all.extend(self.watchers[variable.index()].iter().flat_map(|&job| self.scope(job)));
        all.retain(|&other| other != variable && !self.assigned[other.index()]);
        all.sort_unstable();
        all.dedup();
        all
    }

    /// Whether, at a fixed point, each of the variable's values leads to the same solutions.
    pub(super) fn is_free(&self, variable: VarId) -> bool {
        let is_settled = |&job: &usize| self.factors.get(job).is_some_and(|it| it.is_settled(&self.domains));
        let is_spent =
            |link: &DirectedArc| self.domains.size(link.target) == 1 && self.is_revised_exactly(variable);
        self.arcs.links(variable).iter().all(is_spent)
            && self.watchers[variable.index()].iter().all(is_settled)
    }

    fn is_revised_exactly(&self, variable: VarId) -> bool {
        self.domains.layout(variable).is_some() || self.graph.domains[variable.index()].len() <= LARGEST_EXACT
    }

    /// What the first call does before it chooses a variable. By the book, the only jobs have no variables.
    pub(super) fn start(&mut self) -> Propagated {
        self.weights.check(&self.domains)?;
        if !self.strategies.ac3 {
            self.trace_refusals_ahead();
            return self.jobs().try_for_each(|job| self.run(job));
        }
        // Node consistency.
        for variable in (0..self.assigned.len() as u32).map(VarId) {
            self.trace_forbidden(variable);
            self.unary[variable.index()]
                .iter()
                .try_for_each(|it| self.domains.keep(variable, &it.allowed))?;
        }
        self.jobs().for_each(|job| self.schedule(job));
        (0..self.assigned.len()).for_each(|variable| self.shrunk.push(variable));
        self.reach_fixed_point()
    }

    /// Steps 3 to 5 for the values `low..=high`. The variable is assigned if that is one value.
    pub(super) fn try_branch(&mut self, variable: VarId, low: i64, high: i64) -> Branched {
        let skips_on_conflict = self.strategies.forward_check || !self.strategies.ac3;
        match self.take_branch(variable, low, high) {
            Branched::Emptied if !self.by_the_book && skips_on_conflict => Branched::Skipped,
            Branched::Skipped => Branched::Skipped,
            _ if self.by_the_book && self.strategies.forward_check && self.starves_neighbour(variable) => {
                Branched::Skipped
            }
            _ if !self.strategies.ac3 => Branched::Open,
            Branched::Open if self.reach_fixed_point().is_ok() => Branched::Open,
            _ => Branched::Emptied,
        }
    }

    /// Step 3, and one round of pruning by the variable's own factors.
    pub(super) fn take_branch(&mut self, variable: VarId, low: i64, high: i64) -> Branched {
        self.assigned[variable.index()] = low == high;
        self.blame(|culprits, _| culprits.branch(variable, low == high));
        if self.domains.restrict(variable, low, high).is_err()
            || (low == high && !self.is_consistent(variable, low))
        {
            return Branched::Skipped;
        }
        self.domains.forget_changes();
        let outcome = self.revise_neighbours(variable).and_then(|()| self.run_jobs_of(variable));
        if outcome.is_ok() { Branched::Open } else { Branched::Emptied }
    }

    /// Checks the factors on assigned variables that may not have removed all they could.
    fn is_consistent(&mut self, variable: VarId, value: i64) -> bool {
        let unary = self.unary[variable.index()].as_ref();
        if unary.is_some_and(|it| !it.accepts(variable, value, &self.domains, &mut self.evaluator)) {
            self.trace_refusal(variable, value);
            return false;
        }
        self.is_revised_exactly(variable)
            || (0..self.arcs.links(variable).len()).all(|index| {
                let link = self.arcs.links(variable)[index];
                !self.assigned[link.target.index()] || self.revise(variable, link).is_ok()
            })
    }

    fn starves_neighbour(&mut self, variable: VarId) -> bool {
        let starves =
            |link: &&DirectedArc| !self.assigned[link.target.index()] && self.values_left(link.target) == 0;
        let starved = self.arcs.links(variable).iter().find(starves).map(|link| link.target);
        if let Some(starved) = starved {
            self.trace_starvation(starved);
            self.blame(|culprits, assigned| culprits.add_failure(&[starved], assigned));
        }
        starved.is_some()
    }

    fn revise(&mut self, source: VarId, link: DirectedArc) -> Propagated {
        let revise = |this: &mut Self| {
            if this.is_traced() {
                this.revise_traced(source, link)
            } else {
                this.revise_untraced(source, link)
            }
        };
        if self.culprits.is_some() {
            self.with_blame(&[source], &[link.target], revise)
        } else {
            revise(self)
        }
    }

    pub(super) fn blame(&mut self, note: impl FnOnce(&mut Culprits, &[bool])) {
        if let Some(culprits) = &mut self.culprits {
            note(culprits, &self.assigned);
        }
    }

    /// Blames what `prune` takes from the targets on the sources.
    #[cold]
    fn with_blame(
        &mut self,
        sources: &[VarId],
        targets: &[VarId],
        prune: impl FnOnce(&mut Self) -> Propagated,
    ) -> Propagated {
        let before: Vec<_> = targets.iter().map(|&it| self.values_left(it)).collect();
        let outcome = prune(self);
        let shrunk: Vec<_> = targets
            .iter()
            .zip(before)
            .filter(|&(&it, size)| self.values_left(it) < size)
            .map(|it| *it.0)
            .collect();
        self.blame(|culprits, assigned| {
            if !shrunk.is_empty() {
                let calls = culprits.behind(sources, assigned);
                shrunk.iter().for_each(|&it| culprits.add_losses(it, &calls));
            }
            if outcome.is_err() {
                culprits.add_failure(&[sources, targets].concat(), assigned);
            }
        });
        outcome
    }

    pub(super) fn revise_untraced(&mut self, source: VarId, link: DirectedArc) -> Propagated {
        self.arcs.revise(source, link, &mut self.domains, &mut self.evaluator).inspect_err(|_| {
            self.weighted_degrees[source.index()] += 1;
            self.weighted_degrees[link.target.index()] += 1;
        })
    }

    /// Revises the arcs into a variable. By the book it goes on after a conflict, for the strategies that do.
    fn revise_neighbours(&mut self, source: VarId) -> Propagated {
        let size = self.domains.size(source);
        let skips_assigned = self.is_revised_exactly(source);
        let mut outcome = Ok(());
        for index in 0..self.arcs.links(source).len() {
            conflict_if(self.control.is_stopped())?;
            let link = self.arcs.links(source)[index];
            let is_cheap = size == 1
                || size.max(self.domains.size(link.target))
                    <= self.control.params().backtrack.backtrack_small_domain;
            if (self.by_the_book || is_cheap) && !(skips_assigned && self.assigned[link.target.index()]) {
                outcome = outcome.and(self.revise(source, link));
                conflict_if(outcome.is_err() && !self.by_the_book)?;
            }
        }
        outcome
    }

    /// The bounds may have tightened since the parent node, so they are checked whatever the variable.
    fn run_jobs_of(&mut self, variable: VarId) -> Propagated {
        self.weights.check(&self.domains)?;
        (0..self.graph.objectives.len()).try_for_each(|job| self.run(job))?;
        for index in 0..self.watchers[variable.index()].len() {
            let job = self.watchers[variable.index()][index];
            if job >= self.graph.objectives.len() {
                self.run(job)?;
            }
        }
        Ok(())
    }

    fn schedule(&mut self, job: usize) {
        match self.factors.get(job) {
            Some(factor) if factor.is_settled(&self.domains) => {}
            Some(factor) if factor.shaves => self.slow_jobs.push(job),
            _ => self.quick_jobs.push(job),
        }
    }

    fn run(&mut self, job: usize) -> Propagated {
        let run =
            |this: &mut Self| if this.is_traced() { this.run_traced(job) } else { this.run_untraced(job) };
        if self.culprits.is_none() {
            return run(self);
        }
        let scope = self.scope(job).to_vec();
        self.with_blame(&scope, &scope, run)
    }

    pub(super) fn run_untraced(&mut self, job: usize) -> Propagated {
        let Self { domains, evaluator, control, .. } = self;
        let outcome = match self.factors.get(job) {
            _ if control.is_stopped() => Err(Inconsistency),
            Some(factor) if factor.is_settled(domains) => Ok(()),
            Some(factor) => factor.propagate(domains, evaluator, control),
            None => self.weights.propagate(job - self.factors.len(), domains, evaluator),
        };
        let is_open =
            self.most_tuples > 0 && self.factors.get(job).is_none_or(|it| !it.is_settled(&self.domains));
        let outcome = outcome.and_then(|()| if is_open { self.keep_supported(job) } else { Ok(()) });
        if outcome.is_err() {
            let mut weighted_degrees = std::mem::take(&mut self.weighted_degrees);
            self.scope(job).iter().for_each(|variable| weighted_degrees[variable.index()] += 1);
            self.weighted_degrees = weighted_degrees;
        }
        outcome
    }

    /// AC-3, with every other factor run again whenever one of its domains shrinks.
    fn reach_fixed_point(&mut self) -> Propagated {
        let outcome = self.drain_queues();
        [&mut self.shrunk, &mut self.quick_jobs, &mut self.slow_jobs]
            .into_iter()
            .for_each(UniqueQueue::clear);
        outcome
    }

    fn drain_queues(&mut self) -> Propagated {
        loop {
            while let Some(variable) = self.domains.next_changed() {
                self.shrunk.push(variable.index());
            }
            if let Some(variable) = self.shrunk.pop() {
                for index in 0..self.watchers[variable].len() {
                    self.schedule(self.watchers[variable][index]);
                }
                self.revise_neighbours(VarId(variable as u32))?;
            } else if let Some(job) = self.quick_jobs.pop().or_else(|| self.slow_jobs.pop()) {
                self.run(job)?;
            } else {
                return Ok(());
            }
        }
    }
}
