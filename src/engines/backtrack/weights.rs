//! An upper bound on the product of the weights, for branch and bound. All weights here are in log10.

use super::check::RangeEvaluator;
use super::domains::{Propagated, TrailedDomains, conflict_if};
use crate::graph::{Expr, ExprId, Exprs, Formula, Graph, Real, VarId, for_each_tuple};

/// Relative room for rounding, in a bound that is not computed just as the weight itself is.
const SLACK: f64 = 1e-12;

#[derive(Debug)]
pub(super) struct WeightBound {
    factors: Vec<(ExprId, Formula)>,
    /// The first cell of a tree of sums: node 1 is the root, and each factor's bound is a leaf.
    /// Unlike a running total it gathers no rounding error.
    tree: usize,
    /// No solution may be lighter.
    pub(super) floor: f64,
}

impl WeightBound {
    pub(super) fn new(graph: &Graph, domains: &mut TrailedDomains) -> Self {
        let factors =
            graph.weights.iter().map(|it| (it.expr, Formula::new(&graph.exprs, &[it.expr]))).collect();
        let tree = domains.add_cells(2 * graph.weights.len(), f64::INFINITY.to_bits());
        Self { factors, tree, floor: f64::NEG_INFINITY }
    }

    pub(super) fn scope(&self, index: usize) -> &[VarId] {
        &self.factors[index].1.scope
    }

    pub(super) fn formula(&self, index: usize) -> &Formula {
        &self.factors[index].1
    }

    /// At a solution this is its weight.
    pub(super) fn bound(&self, domains: &TrailedDomains) -> f64 {
        if self.factors.is_empty() { 0.0 } else { self.node(1, domains) }
    }

    pub(super) fn check(&self, domains: &TrailedDomains) -> Propagated {
        conflict_if(self.bound(domains) < self.floor)
    }

    fn node(&self, node: usize, domains: &TrailedDomains) -> f64 {
        f64::from_bits(domains.cell(self.tree + node))
    }

    fn set_leaf(&self, index: usize, bound: f64, domains: &mut TrailedDomains) -> Propagated {
        conflict_if(bound == f64::NEG_INFINITY)?;
        let mut node = self.factors.len() + index;
        domains.set_cell(self.tree + node, bound.to_bits());
        while node > 1 {
            node /= 2;
            let sum = self.node(2 * node, domains) + self.node(2 * node + 1, domains);
            domains.set_cell(self.tree + node, sum.to_bits());
        }
        self.check(domains)
    }

    /// Renews one factor's bound. If it has one open variable, removes the values that are too light.
    pub(super) fn propagate(
        &self,
        index: usize,
        domains: &mut TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> Propagated {
        let (id, formula) = &self.factors[index];
        let open: Vec<_> = formula.scope.iter().copied().filter(|&it| domains.size(it) > 1).collect();
        if open.iter().fold(1, |count: u64, &it| count.saturating_mul(domains.size(it)))
            > evaluator.params.backtrack_weights_tried
        {
            evaluator.bound(formula, domains, &[]);
            return self.set_leaf(index, bound_by_ranges(*id, formula, evaluator), domains);
        }
        let RangeEvaluator { exprs, valuation, assignment, .. } = evaluator;
        formula.scope.iter().for_each(|&variable| assignment[variable.index()] = domains.bounds(variable).0);
        // The weight of each assignment of the open variables, in dictionary order.
        let mut weights = Vec::new();
        for_each_tuple(open.iter().map(|&variable| domains.values(variable)), |values| {
            open.iter().zip(values).for_each(|(variable, &value)| assignment[variable.index()] = value);
            formula.evaluate(exprs, assignment, valuation);
            weights.push(valuation.log10_weight(exprs, *id).unwrap_or(f64::NEG_INFINITY));
        });
        let heaviest = weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        self.set_leaf(index, heaviest, domains)?;
        let [variable] = open[..] else { return Ok(()) };
        let total = self.bound(domains);
        let spare = total - self.floor + SLACK * (total.abs() + heaviest.abs());
        let is_light = |weight: f64| weight == f64::NEG_INFINITY || heaviest - weight > spare;
        let light = domains.values(variable).zip(weights).filter(|&(_, weight)| is_light(weight));
        let light = light.map(|(value, _)| value).collect();
        domains.remove_all(variable, &light)
    }
}

fn bound_by_ranges(id: ExprId, formula: &Formula, evaluator: &RangeEvaluator<'_>) -> f64 {
    let exprs = evaluator.exprs;
    let of_integer = |id: ExprId| (evaluator.ranges[id.index()].high.max(0) as f64).log10();
    match exprs[id] {
        _ if !exprs.is_real(id) => of_integer(id),
        Expr::Real(Real::FromInt(operand)) => of_integer(operand),
        _ if formula.steps.iter().all(|&step| is_moderate(exprs, step)) => {
            (exprs.real_range(id).1 * (1.0 + SLACK)).log10()
        }
        _ => f64::INFINITY,
    }
}

/// A range that has left what a double holds says nothing of a weight, which is then taken in logarithms.
fn is_moderate(exprs: &Exprs, id: ExprId) -> bool {
    let (low, high) = exprs.real_range(id);
    !exprs.is_real(id) || (1e-100..1e100).contains(&low.abs().max(high.abs()))
}
