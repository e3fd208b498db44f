use std::collections::BTreeSet;

use super::lower;
use crate::graph::{Graph, Valuation, random};
use crate::search::Control;

/// The lowered graph has the same solutions, each with just its own objective values.
fn assert_same_solutions(graph: &Graph, seed: u64) {
    let mut valuation = Valuation::new(&graph.exprs);
    let expected = random::assignments(graph).into_iter().filter_map(|assignment| {
        graph.is_solution(&assignment, &mut valuation).then_some(())?;
        let values = graph.objective_values(&valuation)?.into_iter().zip(&graph.objectives);
        let costs = values.map(|(value, it)| if it.maximize { -value } else { value });
        Some(assignment.into_iter().chain(costs).collect())
    });
    let expected: BTreeSet<Vec<_>> = expected.collect();
    let mut lowered = lower(graph, &Control::default()).expect("nothing cancels it");
    let views = [lowered.variables, lowered.objectives].concat();
    if let Some(found) = lowered.solver.audit(&views, seed, &format!("seed {seed}")) {
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn random_graphs_keep_their_solutions() {
    (0..3000).for_each(|seed| assert_same_solutions(&random::any_graph(seed), seed));
}

#[test]
fn random_binary_graphs_keep_their_solutions() {
    (0..500).for_each(|seed| assert_same_solutions(&random::binary_graph(seed), seed));
}
