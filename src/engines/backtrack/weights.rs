//! An upper bound on the product of the weights, for branch and bound. All weights here are in log10.

use super::check::Evaluator;
use super::domains::{Domains, Outcome, conflict_if};
use crate::graph::{Expr, ExprId, Exprs, Formula, Graph, Real, VarId};

/// A weight with at most this many assignments left is bounded by trying them all.
const MOST_TRIED: u64 = 1024;
/// Relative room for rounding, in a bound that is not computed just as the weight itself is.
const SLACK: f64 = 1e-12;

#[derive(Debug)]
pub(super) struct Weights {
    factors: Vec<(ExprId, Formula)>,
    /// The first cell of a tree of sums: node 1 is the root, and each factor's bound is a leaf.
    /// Unlike a running total it gathers no rounding error.
    tree: usize,
    /// No solution may be lighter.
    pub(super) floor: f64,
}

impl Weights {
    pub(super) fn new(graph: &Graph, domains: &mut Domains) -> Self {
        let factors =
            graph.weights.iter().map(|it| (it.expr, Formula::new(&graph.exprs, &[it.expr]))).collect();
        let tree = domains.add_cells(2 * graph.weights.len(), f64::INFINITY.to_bits());
        Self { factors, tree, floor: f64::NEG_INFINITY }
    }

    pub(super) fn scope(&self, index: usize) -> &[VarId] {
        &self.factors[index].1.scope
    }

    /// At a solution this is its weight.
    pub(super) fn bound(&self, domains: &Domains) -> f64 {
        if self.factors.is_empty() { 0.0 } else { self.node(1, domains) }
    }

    pub(super) fn check(&self, domains: &Domains) -> Outcome {
        conflict_if(self.bound(domains) < self.floor)
    }

    fn node(&self, node: usize, domains: &Domains) -> f64 {
        f64::from_bits(domains.cell(self.tree + node))
    }

    fn set_leaf(&self, index: usize, bound: f64, domains: &mut Domains) -> Outcome {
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
        domains: &mut Domains,
        evaluator: &mut Evaluator<'_>,
    ) -> Outcome {
        let (id, formula) = &self.factors[index];
        let open: Vec<_> = formula.scope.iter().copied().filter(|&it| domains.size(it) > 1).collect();
        if open.iter().fold(1, |count: u64, &it| count.saturating_mul(domains.size(it))) > MOST_TRIED {
            evaluator.bound(formula, domains, &[]);
            return self.set_leaf(index, bound_by_ranges(*id, formula, evaluator), domains);
        }
        let weights = try_all(*id, formula, &open, domains, evaluator);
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

/// The weight of each assignment of the open variables, the first changing fastest.
fn try_all(
    id: ExprId,
    formula: &Formula,
    open: &[VarId],
    domains: &Domains,
    evaluator: &mut Evaluator<'_>,
) -> Vec<f64> {
    let Evaluator { exprs, valuation, assignment, .. } = evaluator;
    formula.scope.iter().for_each(|&variable| assignment[variable.index()] = domains.bounds(variable).0);
    let mut weights = Vec::new();
    loop {
        formula.evaluate(exprs, assignment, valuation);
        weights.push(valuation.log10_weight(exprs, id).unwrap_or(f64::NEG_INFINITY));
        let advanced = open.iter().any(|&variable| {
            let next = domains.at_or_above(variable, assignment[variable.index()] + 1);
            assignment[variable.index()] = next.unwrap_or(domains.bounds(variable).0);
            next.is_some()
        });
        if !advanced {
            return weights;
        }
    }
}

fn bound_by_ranges(id: ExprId, formula: &Formula, evaluator: &Evaluator<'_>) -> f64 {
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
