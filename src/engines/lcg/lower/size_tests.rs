//! The lowering of large models: that it grows with the model, and that it keeps the solutions.

use std::sync::Arc;

use super::{Lowered, lower};
use crate::base::{Control, Params};
use crate::engines::lcg::solver::CdclResult;
use crate::graph::random::for_all;
use crate::graph::{
    ExprId, Factor, Global, Graph, IntSet, Interval, Optional, Origin, Relation, Table, random,
};

const SIZE: usize = 2500;

fn positions(count: usize) -> (Graph, Vec<ExprId>) {
    let mut graph = Graph::default();
    let variables = (0..count).map(|_| graph.add_variable(IntSet::range(0, count as i64 - 1))).collect();
    (graph, variables)
}

fn constrain(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn constrain_global(graph: &mut Graph, global: Global) {
    let expr = graph.exprs.global(global);
    constrain(graph, expr);
}

/// `x[x[i]] == i and x[i] != i`
fn pairing(count: usize) -> Graph {
    let (mut graph, variables) = positions(count);
    let options = graph.exprs.options(variables.clone().into());
    for (at, variable) in (0..).zip(variables) {
        let (at, partner) = (graph.exprs.constant(at), graph.exprs.element(variable, options.clone()));
        for (relation, side) in [(Relation::Equal, partner), (Relation::NotEqual, variable)] {
            let rule = graph.exprs.compare(relation, side, at);
            constrain(&mut graph, rule);
        }
    }
    graph
}

/// A few literals and inferences for each variable are enough for a solution.
#[track_caller]
fn assert_linear(graph: &Graph) {
    let mut lowered = lower(graph, &Control::default()).expect("it is not refused");
    let (count, solver) = (graph.domains.len(), &mut lowered.solver);
    assert!(solver.trail.width() < 8 * count, "{} signed variables", solver.trail.width());
    assert!(solver.bytes() < 4096 * count as u64, "{} bytes", solver.bytes());
    assert_eq!(solver.search(&[], 10), CdclResult::Solved);
    assert!(solver.counters.propagations < 20 * count as u64, "{:?}", solver.counters);
    let mut solution = Vec::new();
    lowered.read(&mut solution);
    assert!(graph.is_solution(&solution, &mut crate::graph::Valuation::new(&graph.exprs)));
}

#[test]
fn lookups_share_a_list_of_variables() {
    assert_linear(&pairing(SIZE));
}

#[test]
fn a_small_model_keeps_a_literal_for_each_value() {
    let lowered = lower(&pairing(40), &Control::default()).unwrap();
    assert!(lowered.variables.iter().all(|&view| lowered.solver.missing_literals(view) == 0));
}

#[test]
fn lookups_share_a_list_of_constants() {
    let (mut graph, variables) = positions(SIZE);
    let options = (0..SIZE as i64).map(|at| graph.exprs.constant(7 * at % SIZE as i64)).collect();
    let (options, least) = (graph.exprs.options(options), graph.exprs.constant(SIZE as i64));
    let terms: Vec<_> = variables.iter().map(|&it| (1, graph.exprs.element(it, options.clone()))).collect();
    for pair in terms.windows(2) {
        let sum = graph.exprs.linear(pair, 0);
        let rule = graph.exprs.compare(Relation::LessOrEqual, least, sum);
        constrain(&mut graph, rule);
    }
    assert_linear(&graph);
}

#[test]
fn uses_share_a_table() {
    let (mut graph, variables) = positions(SIZE);
    let rows = (0..SIZE as i64).flat_map(|at| (1..5).flat_map(move |by| [at, (7 * at + by) % SIZE as i64]));
    let table = graph.exprs.table(Table::new(2, &rows.collect::<Vec<_>>()));
    for pair in variables.windows(2) {
        constrain_global(&mut graph, Global::Table(pair.to_vec(), Arc::clone(&table)));
    }
    assert_linear(&graph);
}

#[test]
fn long_permutations_are_not_quadratic() {
    let globals: [fn(Vec<ExprId>) -> Global; 4] = [
        Global::Circuit,
        Global::Subcircuit,
        |list| Global::Inverse(list.clone(), list),
        |list| Global::AllDifferent(list.into_iter().map(Optional::always).collect()),
    ];
    for global in globals {
        let (mut graph, variables) = positions(SIZE);
        constrain_global(&mut graph, global(variables));
        assert_linear(&graph);
    }
}

#[test]
fn a_long_subcircuit_stays_open_for_the_nodes_that_it_must_visit() {
    let (mut graph, successors) = positions(SIZE);
    for node in (1..SIZE - 1).step_by(3) {
        let own = graph.exprs.constant(node as i64);
        let rule = graph.exprs.compare(Relation::NotEqual, successors[node], own);
        constrain(&mut graph, rule);
    }
    constrain_global(&mut graph, Global::Subcircuit(successors));
    assert_linear(&graph);
}

fn unit_tasks(starts: Vec<ExprId>) -> Global {
    let task = |start| Optional::always(Interval { start, length: ExprId::TRUE });
    Global::NoOverlap(starts.into_iter().map(task).collect())
}

#[test]
fn a_long_schedule_is_not_quadratic() {
    let (mut graph, starts) = positions(SIZE);
    constrain_global(&mut graph, unit_tasks(starts));
    assert_linear(&graph);
}

#[test]
fn a_vast_decomposition_is_refused_before_it_is_built() {
    let ((mut graph, starts), control) = (positions(SIZE), Control::default());
    let apart = graph.exprs.global(unit_tasks(starts));
    let some_overlap = graph.exprs.not(apart);
    constrain(&mut graph, some_overlap);
    assert!(lower(&graph, &control).is_none() && control.refusal().is_some());
}

#[test]
fn shared_lists_keep_the_solutions_of_random_graphs() {
    // Small models then take the path of large ones.
    let mut params = Params::default();
    (params.lcg.lookup_options, params.lcg.lookup_small, params.lcg.table_few_uses) = (0, 0, 0);
    for_all(400, |random| {
        let mut graph = random::any_graph(random);
        (graph.objectives, graph.weights, graph.weighted, graph.over) = (vec![], vec![], false, None);
        let lowered = lower(&graph, &Control::new(params.clone()));
        let Lowered { mut solver, variables, .. } = lowered.unwrap();
        if let Some(found) = solver.audit(&variables, random.seed()) {
            assert_eq!(found, random::optimal_solutions(&graph).into_iter().collect());
        }
    });
}
