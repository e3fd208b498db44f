//! The rule that the next solution be better than the last.

use super::distance::{grade, stride};
use super::domains::AllowedValues;
use crate::graph::{ExprId, Graph, LIMIT, Valuation, WEIGHT_TIE};

/// Logarithms of weights are summed as whole multiples of its inverse, so that no rounding builds up.
const LOG_SCALE: f64 = (1_u64 << 50) as f64;
const GREATEST_LOG: f64 = 1e12;

pub(super) struct ObjectiveCut<'a> {
    graph: &'a Graph,
    /// The share of each weight in the one cost.
    shares: Vec<i128>,
    /// To be least, in dictionary order: one for each objective, or one for all the weights.
    pub(super) costs: Vec<i128>,
    strides: Vec<f64>,
    /// The greatest costs that would be an improvement. Empty until there is a solution.
    target: Vec<i128>,
    /// Whether every assignment within the domains meets the target.
    pub(super) is_assured: bool,
}

impl<'a> ObjectiveCut<'a> {
    /// Each of the `inputs` must then be `update`d.
    pub(super) fn new(graph: &'a Graph, levels: u32) -> Self {
        let of_objectives =
            graph.objectives.iter().map(|it| stride(&graph.exprs, it.expr, levels - 1, false));
        let strides: Vec<_> = of_objectives.chain(graph.weighted.then_some(LOG_SCALE / 2.0)).collect();
        let (shares, costs) = (vec![0; graph.weights.len()], vec![0; strides.len()]);
        Self { graph, shares, costs, strides, target: Vec::new(), is_assured: true }
    }

    /// The objectives, or else the weights.
    pub(super) fn inputs(graph: &Graph) -> impl Iterator<Item = ExprId> {
        graph.objectives.iter().map(|it| it.expr).chain(graph.weights.iter().map(|it| it.expr))
    }

    pub(super) fn update(&mut self, input: usize, valuation: &Valuation) {
        if let Some(objective) = self.graph.objectives.get(input) {
            self.costs[input] = objective.cost(valuation).unwrap_or(LIMIT).into();
        } else {
            let log = valuation.log10_weight(&self.graph.exprs, self.graph.weights[input].expr);
            let share = (-log.unwrap_or(0.0).clamp(-GREATEST_LOG, GREATEST_LOG) * LOG_SCALE) as i128;
            self.costs[0] += share - std::mem::replace(&mut self.shares[input], share);
        }
    }

    /// The first cost that is off its target, if that one is too high, and by how much.
    pub(super) fn excess(&self) -> Option<(usize, i128)> {
        let gaps = self.costs.iter().zip(&self.target).map(|(cost, target)| cost - target);
        gaps.enumerate().find(|&(_, gap)| gap != 0).filter(|&(_, gap)| gap > 0)
    }

    pub(super) fn grade(&self) -> u64 {
        self.excess().map_or(0, |(at, excess)| grade(excess as u128, self.strides[at]))
    }

    /// Asks for better than the present costs, and removes values that cannot give it.
    pub(super) fn raise(&mut self, domains: &mut AllowedValues) {
        let Graph { exprs, objectives, weights, .. } = self.graph;
        self.target.clone_from(&self.costs);
        let margin = if self.graph.weighted { (2.0 * WEIGHT_TIE * LOG_SCALE) as i128 } else { 1 };
        self.target.last_mut().into_iter().for_each(|last| *last -= margin);
        let is_at_limit = objectives.iter().zip(&self.costs).all(|(objective, &cost)| {
            let range = exprs.range(objective.expr);
            cost == i128::from(if objective.maximize { -range.high } else { range.low })
        });
        domains.is_hopeless |= is_at_limit && weights.is_empty();
        self.is_assured = objectives.first().is_some_and(|first| {
            let most = self.target[0] as i64;
            let (low, high) = if first.maximize { (-most, LIMIT) } else { (-LIMIT, most) };
            domains.confine(exprs, first.expr, low, high) && objectives.len() == 1
        });
    }
}
