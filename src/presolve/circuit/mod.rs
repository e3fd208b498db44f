//! Bounds on an objective that prices the arcs of a circuit. They read the graph alone, so they wait for no engine.
//!
//! Floating point only chooses multipliers. Those are rounded, and each bound follows from them in integers.

mod arcs;
mod one_tree;
mod resources;
mod routes;
#[cfg(test)]
mod tests;
mod tree_bound;

use std::sync::OnceLock;

use super::Presolved;
use crate::base::{Control, Method};
use crate::graph::{Expr, ExprId, Global};
use arcs::PricedCircuit;
pub(crate) use one_tree::{AscentSchedule, EdgeState, MOST_PENALTY, OneTree, SCALED_COST, TourEdge};

const STEPS_IN_A_UNIT: u64 = 1000;

#[derive(Debug, Default)]
pub(super) struct CircuitBound {
    /// The successors in the longest circuit, or none.
    successors: OnceLock<Vec<ExprId>>,
    bound: OnceLock<Option<i64>>,
}

impl CircuitBound {
    pub(super) fn get(&self, graph: &Presolved<'_>, control: &Control) -> Option<i64> {
        graph.objectives.first()?;
        let successors = self.successors.get_or_init(|| longest_circuit(graph).to_vec());
        let (size, params) = (successors.len(), control.params());
        // Reading a large table has cost as much as its bound will.
        let is_due = size > params.lcg.held_karp_nodes
            || control.work()
                >= params.bounds.route_most_delay.min(params.bounds.route_delay * size.pow(2) as u64);
        if !is_due || !(3..=params.bounds.circuit_nodes).contains(&size) || control.is_cancelled() {
            return None;
        }
        *self.bound.get_or_init(|| bound(graph, successors, control))
    }
}

fn longest_circuit<'a>(graph: &'a Presolved<'_>) -> &'a [ExprId] {
    let circuits = graph.facts().iter().filter_map(|fact| match &graph.exprs[fact.expr] {
        Expr::Global(global) if let (Global::Circuit(next), true) = (&**global, fact.holds) => {
            Some(&next[..])
        }
        _ => None,
    });
    circuits.max_by_key(|next| next.len()).unwrap_or_default()
}

fn bound(graph: &Presolved<'_>, successors: &[ExprId], control: &Control) -> Option<i64> {
    let params = control.params();
    let mut circuit = PricedCircuit::of(graph, successors, control)?;
    let resources = resources::find(graph, &mut circuit);
    let record = |method, (bound, steps): (Option<i64>, u64)| {
        control.ledger().record(method, |totals| {
            totals.work += steps.div_ceil(STEPS_IN_A_UNIT);
            totals.bounds += u64::from(bound.is_some());
        });
        bound
    };
    let has_trees = params.allows(Method::HeldKarp);
    let by_trees = has_trees.then(|| record(Method::HeldKarp, tree_bound::bound(&circuit.costs, control)));
    let has_routes = params.allows(Method::RouteBound) && !resources.is_empty();
    let by_routes =
        has_routes.then(|| record(Method::RouteBound, routes::bound(&circuit.costs, &resources, control)));
    i64::try_from(i128::from(by_trees.flatten().max(by_routes.flatten())?) + circuit.rest).ok()
}
