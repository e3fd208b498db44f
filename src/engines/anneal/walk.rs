//! The Metropolis walk: draws moves, and keeps or undoes each.
//!
//! Mostly the cost is *priced*, which is to say part of the energy. Where few moves change it, that would give no
//! guidance, so it is then a rule to be below the best so far, and the walk only mends rules.

use fastrand::Rng;

use super::compile::CellCompiler;
use super::cooling::Coldness;
use super::decisions::Decisions;
use super::definitions::Definitions;
use super::goal::{CostCells, CostSums};
use super::moves::{Mover, Moves};
use super::network::CellNetwork;
use super::sum::CellId;
use super::weights::RuleWeights;
use crate::base::{AnnealParams, Control};
use crate::presolve::Presolved;

/// What a move costs besides its cells.
const STEPS_PER_MOVE: u64 = 8;

pub(super) struct Walk<'a> {
    params: &'a AnnealParams,
    pub(super) network: CellNetwork<'a>,
    pub(super) decisions: Decisions,
    pub(super) moves: Moves,
    weights: RuleWeights,
    cost: CostCells,
    /// The cost's cell, if it is priced.
    pub(super) priced: Option<CellId>,
    random: Rng,
    /// The position of the open decision that was last visited.
    cursor: usize,
    /// The highest price that a move lately ran up on its way, and was kept all the same. Dearer ones are cut short.
    peak: f32,
    /// The recent changes to a random value, and those of them that were kept though they cost more.
    changes: (f64, f64),
    /// The least cost of a solution since the caller last cleared it.
    pub(super) lowest: Option<i64>,
    /// Of the best solution, found here or elsewhere.
    pub(super) best_cost: Option<i64>,
    /// The decisions' values in the best solution that has any.
    pub(super) best: Vec<i64>,
    /// Those that may differ from `best`. If there are more than decisions, all may.
    moved: Vec<u32>,
}

impl<'a> Walk<'a> {
    /// `None` if the graph does not suit.
    pub(super) fn new(
        graph: &Presolved<'a>,
        definitions: &Definitions,
        terms: &CostSums,
        params: &'a AnnealParams,
        seed: u64,
    ) -> Option<Self> {
        let mut compiler = CellCompiler::run(graph, definitions, &terms.operands(), params)?;
        let (cost, mut random) = (terms.compile(&mut compiler)?, Rng::with_seed(seed));
        let mut drafts = compiler.drafts;
        let decisions = Decisions::new(&drafts, &definitions.cardinalities, &mut random)?;
        let feeds_cost = drafts.read_by(cost.0.iter().map(|it| it.0));
        let felt = decisions.open.iter().filter(|&&it| feeds_cost[decisions.cell(it) as usize]).count();
        let priced = match cost.0[..] {
            [(cell, _)] if felt as f64 >= params.anneal_priced_share * decisions.open.len() as f64 => {
                Some(cell)
            }
            _ => None,
        };
        drafts.drop_unread(cost.0.iter().map(|it| it.0));
        let mut network = CellNetwork::new(&graph.graph.exprs, drafts.cells, params.anneal_most_terms)?;
        decisions.place(&mut network);
        (!decisions.open.is_empty()).then(|| Self {
            params,
            moves: Moves::new(&network, &decisions, params),
            weights: RuleWeights::new(&mut network, params),
            network,
            decisions,
            cost,
            priced,
            random,
            cursor: 0,
            peak: 0.0,
            changes: (1.0, 0.0),
            lowest: None,
            best_cost: None,
            best: Vec::new(),
            moved: Vec::new(),
        })
    }

    /// Makes a move's changes, and gives what `propagate` does and the change in cost. `None` if it is no move.
    #[inline]
    fn attempt(&mut self, kind: usize, at: u32, wish: Option<i64>, limit: f32) -> Option<(f32, f32, f64)> {
        let Self { decisions, network, random, .. } = self;
        self.moves.make(kind, at, wish, &mut Mover { decisions, network, random, recalls: false })?;
        let (penalty, peak) = decisions.is_valid(network).then(|| network.propagate(limit))??;
        let cell = self.priced.map(|it| &network.cells[it as usize]);
        Some((penalty, peak, cell.map_or(0.0, |it| (it.value - it.kept) as f64)))
    }

    /// They are taken in turn, as neighbours share cells.
    fn next_decision(&mut self) -> u32 {
        self.cursor = if self.cursor + 1 < self.decisions.open.len() { self.cursor + 1 } else { 0 };
        self.decisions.open[self.cursor]
    }

    /// A decision to blame for a broken rule, and perhaps a value for it.
    fn suspect(&mut self) -> Option<(u32, Option<i64>)> {
        let (cell, wish) = self.network.blame(&mut self.random)?;
        let owner = self.decisions.owners[cell as usize];
        let Some(position) = owner.position else {
            return Some((owner.first, wish.filter(|&it| self.decisions.domain(owner.first).contains(it))));
        };
        let any = (owner.first + self.random.u32(..owner.count), Some(position.into()));
        Some(self.decisions.occupant(cell).map_or(any, |it| (it, None)))
    }

    /// The sizes of the changes in cost that some random moves would make, ascending and without 0.
    pub(super) fn sample_changes(&mut self, moves: usize) -> Vec<f64> {
        let mut changes = Vec::new();
        for _ in 0..moves {
            let (kind, at) = (
                self.moves.draw(&mut self.random),
                self.decisions.open[self.random.usize(..self.decisions.open.len())],
            );
            changes.extend(
                self.attempt(kind, at, None, f32::INFINITY).map(|it| it.2.abs()).filter(|&it| it > 0.0),
            );
            self.decisions.undo(&mut self.network);
        }
        changes.sort_by(f64::total_cmp);
        changes
    }

    /// The share of the recent random changes that were kept though they cost more.
    pub(super) fn fluidity(&self) -> f64 {
        self.changes.1 / self.changes.0
    }

    /// So many moves, and then a change of the weights. True if it finds the best solution so far.
    pub(super) fn sweep(
        &mut self,
        moves: u64,
        Coldness { of_cost, of_rules }: Coldness,
        control: &Control,
    ) -> bool {
        let (mut is_improved, mut visit_left, mut at, mut wish) = (self.note_solution(), 0, 0, None);
        let focus = if of_cost > 0.0 { self.params.anneal_focus } else { self.params.anneal_mending_focus };
        self.changes = (
            1.0 + self.changes.0 * self.params.anneal_move_memory,
            self.changes.1 * self.params.anneal_move_memory,
        );
        self.peak *= self.params.anneal_peak_memory;
        for count in 0..moves {
            let steps = self.network.steps;
            if visit_left == 0 {
                if control.is_cancelled() {
                    break;
                }
                let is_focused = self.network.broken > 0 && self.random.f32() < focus;
                let suspect = is_focused.then(|| self.suspect()).flatten();
                (at, wish) = suspect.unwrap_or_else(|| (self.next_decision(), None));
                visit_left = self.params.anneal_visit_moves;
            }
            visit_left -= 1;
            let kind = self.moves.draw(&mut self.random);
            let limit = if count & ((1 << self.params.anneal_whole_moves) - 1) == 0 {
                f32::INFINITY
            } else {
                self.peak
            };
            let tried = self.attempt(kind, at, wish, limit);
            let change = tried.map(|(penalty, _, cost)| f64::from(penalty) * of_rules + cost * of_cost);
            // Beyond 20 the chance is one in a billion.
            let kept = change.filter(|&it| it <= 0.0 || (it < 20.0 && self.random.f64() < (-it).exp()));
            let (is_change, mut novelty) = (f64::from(kind == Moves::CHANGE && wish.is_none()), 1.0);
            self.changes.0 += is_change;
            if let Some((_, peak, cost)) = kept.and(tried) {
                self.changes.1 += is_change * f64::from(cost > 0.0);
                if self.decisions.has_had(at, self.decisions.value(at)) {
                    novelty = self.params.anneal_return_reward;
                }
                self.peak = self.peak.max(peak);
                let (moved, most) = (&mut self.moved, self.decisions.all.len());
                self.decisions
                    .keep(&mut self.network, |at| moved.extend((moved.len() <= most).then_some(at)));
                is_improved |= self.note_solution();
                visit_left = 0;
            } else {
                self.decisions.undo(&mut self.network);
            }
            self.network.steps += STEPS_PER_MOVE;
            let reward = kept.map_or(0.0, |it| {
                it.abs().clamp(self.params.anneal_level_reward, self.params.anneal_most_reward)
            });
            self.moves.record(kind, reward * novelty, self.network.steps - steps);
        }
        self.weights.adapt(&mut self.network, self.params);
        is_improved
    }

    /// True if the assignment is the best solution so far.
    #[inline]
    fn note_solution(&mut self) -> bool {
        if self.network.broken > 0 {
            return false;
        }
        let cost = self.cost.value(&self.network);
        self.lowest = Some(self.lowest.map_or(cost, |lowest| lowest.min(cost)));
        if self.best_cost.is_some_and(|best| best <= cost) {
            return false;
        }
        if self.best.is_empty() || self.moved.len() > self.best.len() {
            self.best = self.decisions.all.iter().map(|it| it.value).collect();
        } else {
            self.moved.iter().for_each(|&at| self.best[at as usize] = self.decisions.value(at));
        }
        self.moved.clear();
        self.demand_below(cost);
        true
    }

    fn demand_below(&mut self, cost: i64) {
        self.best_cost = Some(cost);
        if self.priced.is_none() {
            self.cost.require_below(cost, &mut self.network);
            self.weights.reset(&mut self.network);
        }
    }

    /// Takes a better solution from elsewhere, with the decisions' values in it if they can express it.
    pub(super) fn adopt(&mut self, cost: i64, values: Option<Vec<i64>>) {
        self.demand_below(cost);
        values.into_iter().for_each(|values| self.set_best(values));
    }

    fn set_best(&mut self, values: Vec<i64>) {
        (self.moved, self.best) = (vec![0; values.len() + 1], values);
    }

    /// Lets the first run begin at the hinted values, unless the decisions cannot express them.
    pub(super) fn follow_hint(&mut self, hint: &[Option<i64>]) {
        if hint.is_empty() {
            return;
        }
        let (mut start, values) =
            (vec![0; hint.len()], Vec::from_iter(self.decisions.all.iter().map(|it| it.value)));
        self.decisions.write(&values, &self.network, &mut start);
        start.iter_mut().zip(hint).for_each(|(value, hinted)| *value = hinted.unwrap_or(*value));
        if let Some(values) = self.decisions.values_in(&start, &self.network) {
            self.set_best(values);
        }
    }

    /// Goes back to the best solution. Weights that no price has kept in check start afresh.
    pub(super) fn begin_run(&mut self) {
        if self.priced.is_none() || self.best_cost.is_none() {
            self.weights.reset(&mut self.network);
        }
        self.best.iter().zip(0..).for_each(|(&value, at)| self.decisions.set(at, value, &mut self.network));
        self.network.propagate(f32::INFINITY);
        self.decisions.keep(&mut self.network, drop);
    }
}
