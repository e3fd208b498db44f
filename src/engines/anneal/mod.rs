//! Simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983) on the whole graph, with weights on the rules that it
//! breaks, as in ViolationLS (Davies, Didier and Perron 2024).
//!
//! `definitions` finds the variables that follow from others, and `compile` turns the graph into a `network` of
//! cells that is updated by differences. The `walk` applies `moves` to the `decisions`, under the `weights` and the
//! `cooling` schedule.

mod compile;
mod cooling;
mod decisions;
mod definitions;
mod drafts;
mod goal;
mod lines;
mod moves;
mod network;
mod record;
mod sum;
#[cfg(test)]
mod tests;
mod walk;
mod weights;

use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::Valuation;
use crate::presolve::{Gated, Presolved};
use cooling::{Coldness, Cooling};
use definitions::Definitions;
use goal::CostSums;
use record::TrackRecord;
use walk::Walk;

/// So many cells read make a unit of work.
const STEPS_PER_WORK: u64 = 128;

/// It proves nothing, so every search ends `Stopped`. An *operation* is a move that is tried.
pub(crate) struct Anneal<'a> {
    /// With the gates, if there are any.
    graph: Presolved<'a>,
    gated: Option<&'a Gated>,
    settings: &'a Settings,
    definitions: Definitions,
    terms: CostSums,
    walk: Walk<'a>,
    /// `None` until the walk has had its first sweep.
    cooling: Option<Cooling>,
    record: TrackRecord,
    statistics: Statistics,
}

impl<'a> Anneal<'a> {
    /// `None` if the graph does not suit.
    pub(crate) fn new(graph: &'a Presolved<'a>, settings: &'a Settings) -> Option<Self> {
        let params = &settings.control.params().anneal;
        (!graph.weighted && graph.exprs.size() <= 4 * params.anneal_most_terms as u64).then_some(())?;
        let gated = graph.gated();
        let graph = gated.map_or_else(|| graph.clone(), |it| it.graph.get());
        let definitions = Definitions::of(&graph, params.anneal_most_terms)?;
        let terms = CostSums::of(&graph, &definitions)?;
        let mut walk = Walk::new(&graph, &definitions, &terms, params, settings.seed)?;
        walk.follow_hint(&graph.hint);
        let is_binary = walk.decisions.open.iter().all(|&it| walk.decisions.domain(it).len() == 2);
        let (record, statistics) = (TrackRecord::new(is_binary), Statistics::default());
        Some(Self { graph, gated, settings, definitions, terms, walk, cooling: None, record, statistics })
    }

    /// The value of each variable, given that of each decision.
    fn assignment(&self, values: &[i64]) -> Vec<i64> {
        let exprs = &self.graph.exprs;
        let mut assignment = vec![0; self.graph.domains.len()];
        self.walk.decisions.write(values, &self.walk.network, &mut assignment);
        let mut valuation = Valuation::new(exprs);
        for &id in &self.definitions.order {
            if let Some(variable) = exprs.as_variable(id)
                && let Some(definition) = &self.definitions.of[variable.index()]
            {
                let terms =
                    definition.terms.iter().map(|&(by, it)| by.wrapping_mul(valuation.int(it).unwrap_or(0)));
                assignment[variable.index()] = terms.fold(definition.constant, i64::wrapping_add);
            }
            valuation.evaluate(exprs, std::iter::once(id), &assignment);
        }
        assignment.truncate(assignment.len() - self.gated.map_or(0, Gated::gates));
        assignment
    }

    /// Sweeps until the turn ends, or until the first solution. Gives the best, if it is new.
    fn run(&mut self) -> Option<Vec<i64>> {
        let (is_first, mut is_improved) = (self.walk.best_cost.is_none(), false);
        self.cooling.iter_mut().for_each(|it| it.runs.begin_turn());
        while !(self.settings.control.is_stopped() || (is_first && is_improved)) {
            is_improved |= self.sweep();
        }
        is_improved.then(|| {
            self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
            self.assignment(&self.walk.best)
        })
    }

    /// True if it finds the best solution so far.
    fn sweep(&mut self) -> bool {
        let Self { walk, record, statistics, .. } = self;
        let (control, params) = (&self.settings.control, &self.settings.control.params().anneal);
        let (size, is_priced) = (walk.decisions.open.len() as u64, walk.priced.is_some());
        let cooling = self.cooling.get_or_insert_with(|| {
            walk.begin_run();
            record.begin_run(walk.best_cost);
            let length = params.anneal_first_run.max(params.anneal_first_run_by_size * size);
            Cooling::new(&walk.sample_changes(params.anneal_samples), length, control)
        });
        // Until there is a solution, the cost would only be in the way.
        let coldness = match walk.best_cost.filter(|_| is_priced) {
            Some(_) => cooling.coldness(params),
            None => Coldness { of_cost: 0.0, of_rules: 1.0 },
        };
        // A run starts from the best solution, which is not its own until it has moved well away.
        walk.lowest.take_if(|_| is_priced && cooling.runs.progress < params.anneal_leaving);
        let moves = size.min(params.anneal_longest_sweep).max(params.anneal_shortest_sweep);
        let has_succeeded = walk.sweep(moves, coldness, control);
        let work = 1 + std::mem::take(&mut walk.network.steps) / STEPS_PER_WORK;
        control.add_work(moves, work);
        statistics.operations += moves;
        if (statistics.operations / moves).is_multiple_of(params.anneal_adapt_sweeps) {
            walk.moves.adapt(params);
        }
        record.spend(work, has_succeeded);
        cooling.advance(work, walk.fluidity(), record.earned(walk.best_cost, is_priced, params), control);
        if cooling.runs.progress >= 1.0 {
            record.end_run(walk.lowest.take());
            record.begin_run(walk.best_cost);
            cooling.runs.begin_run(control);
            walk.begin_run();
        }
        has_succeeded
    }
}

impl Engine for Anneal<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        while let Some(solution) = self.run() {
            report(Progress::Improved(&solution));
        }
        Ending::Stopped
    }

    fn offer(&mut self, solution: &[i64]) {
        let extended = self.gated.map(|it| it.extended(solution));
        let solution = extended.as_deref().unwrap_or(solution);
        let valuation = Valuation::of(&self.graph.exprs, solution);
        let cost = self.terms.at(|id| valuation.int(id)).and_then(|it| i64::try_from(it).ok());
        if let Some(cost) = cost.filter(|&cost| self.walk.best_cost.is_none_or(|best| cost < best)) {
            let values = self.walk.decisions.values_in(solution, &self.walk.network);
            self.walk.adopt(cost.max(-drafts::GREATEST), values);
        }
    }

    fn offer_bound(&mut self, bound: i64) {
        if let [objective] = self.graph.objectives[..] {
            let bound = if objective.maximize { bound.saturating_neg() } else { bound };
            self.record.note_bound(bound, self.walk.best_cost, &self.settings.control.params().anneal);
        }
    }

    fn merit(&self) -> f64 {
        self.record.merit(
            self.walk.best_cost,
            self.walk.priced.is_some(),
            &self.settings.control.params().anneal,
        )
    }

    /// It lists one solution, and then no more.
    fn enumerate(&mut self, _: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        if let Some(solution) = self.walk.best_cost.is_none().then(|| self.run()).flatten() {
            let _ = report(&solution);
        }
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        self.statistics.clone()
    }
}
