use std::collections::BTreeSet;

use super::{Lowered, lower};
use crate::base::Control;
use crate::engines::lcg::solver::{Solver, Var};
use crate::graph::random::{Choices, for_all};
use crate::graph::{
    Arithmetic, Expr, ExprId, Factor, Graph, IntSet, LIMIT, Objective, Optional, Origin, Real, RealUnary,
    Relation, Valuation, random,
};
use crate::presolve::cover_by_cliques;

fn lowered(graph: &Graph) -> Lowered {
    lower(graph, &Control::default()).expect("nothing cancels it")
}

fn constrain(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn constrain_comparison(graph: &mut Graph, relation: Relation, left: ExprId, right: ExprId) {
    let condition = graph.exprs.compare(relation, left, right);
    constrain(graph, condition);
}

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
    let mut lowered = lowered(graph);
    let views = [lowered.variables, lowered.objectives].concat();
    if let Some(found) = lowered.solver.audit(&views, seed) {
        assert_eq!(found, expected);
    }
}

#[test]
fn random_graphs_keep_their_solutions() {
    for_all(400, |random| assert_same_solutions(&random::any_graph(random), random.seed()));
}

#[test]
fn random_binary_graphs_keep_their_solutions() {
    for_all(300, |random| assert_same_solutions(&random::binary_graph(random), random.seed()));
}

/// A graph in which expressions share operands and are named by variables, as in a flattened model.
/// If `is_far`, its values and coefficients reach the limit.
fn shared_graph(random: &Choices, is_far: bool) -> Graph {
    let mut graph = Graph::default();
    let far = [LIMIT - 2, -LIMIT, LIMIT / 2, -LIMIT / 4, 1 << 31];
    let number = |random: &Choices| match is_far && random.one_in(3) {
        true => far[random.usize(..far.len())],
        false => random.i64(-2..3),
    };
    let mut pool = Vec::new();
    for _ in 0..4 {
        let (low, width) = if random.bool() { (0, 1) } else { (number(random), 2) };
        pool.push(graph.add_variable(IntSet::range(low, low + width)));
    }
    for _ in random.rounds(1, 11) {
        let numbers = [(); 3].map(|()| number(random));
        let expr = shared_expression(random, &mut graph, &pool, numbers);
        if !graph.exprs.range(expr).exceeds_limit() {
            pool.push(expr);
        }
    }
    for _ in random.rounds(0, 2) {
        let relation = if random.bool() { Relation::Equal } else { any_relation(random) };
        constrain_comparison(&mut graph, relation, pool[random.usize(..4)], pool[random.usize(..pool.len())]);
    }
    for &expr in pool.iter().rev().take(2) {
        let defined = graph.exprs.defined(expr);
        constrain(&mut graph, defined);
        graph.objectives.push(Objective { maximize: random.bool(), expr });
    }
    random::noted(graph)
}

fn any_relation(random: &Choices) -> Relation {
    [Relation::Equal, Relation::NotEqual, Relation::Less, Relation::LessOrEqual][random.usize(..4)]
}

fn shared_expression(random: &Choices, graph: &mut Graph, pool: &[ExprId], [p, q, r]: [i64; 3]) -> ExprId {
    let exprs = &mut graph.exprs;
    let [a, b, c] = [(); 3].map(|()| match random.u8(0..6) {
        0 => exprs.constant(r),
        _ => pool[random.usize(..pool.len())],
    });
    let test = exprs.compare(any_relation(random), a, b);
    let is_boolean = |id| !exprs.range(id).partial && exprs.range(id).low >= 0 && exprs.range(id).high <= 1;
    let condition = if is_boolean(c) { c } else { test };
    let expr = match random.u8(0..14) {
        0..2 => Expr::Linear([(p, a), (q, b)].into(), r),
        2 => Expr::Linear([(p, a), (p, a)].into(), -p),
        3 => Expr::Linear([(if random.bool() { 1 } else { -1 }, a)].into(), p),
        4 => Expr::Arithmetic(
            [Arithmetic::Multiply, Arithmetic::Div, Arithmetic::Mod][random.usize(..3)],
            a,
            b,
        ),
        5 => Expr::Abs(a),
        6 => Expr::If(condition, a, b),
        7 => Expr::Element(a, [b, c, a].into()),
        8 => Expr::Max([Optional::always(a), Optional { when: condition, item: b }].into()),
        9 => Expr::Min([a, b].map(|item| Optional { when: condition, item }).into()),
        10 => Expr::Or([test, exprs.not(condition)].into()),
        11 => Expr::Arithmetic(Arithmetic::Power, a, exprs.constant(random.i64(2..7))),
        _ => return test,
    };
    exprs.add(expr)
}

#[test]
fn shared_and_named_expressions_keep_their_values() {
    for_all(400, |random| assert_same_solutions(&shared_graph(random, false), random.seed()));
}

#[test]
fn values_near_the_limit_stay_exact() {
    for_all(400, |random| assert_same_solutions(&shared_graph(random, true), random.seed()));
}

#[test]
fn distinct_values_of_wide_domains_are_counted() {
    let mut graph = Graph::default();
    let items = [(); 3].map(|()| graph.add_variable(IntSet::range(0, 1 << 40)));
    let count = graph.exprs.add(Expr::CountDistinct(items.map(Optional::always).into()));
    graph.objectives.push(Objective { maximize: false, expr: count });
    let Lowered { mut solver, variables, objectives, .. } = lowered(&graph);
    variables.iter().for_each(|&view| solver.add_clause([view.at_most(2)]));
    let found = solver.audit(&[variables, objectives].concat(), 0).expect("it is small");
    assert_eq!(found.len(), 27);
    assert!(found.iter().all(|row| BTreeSet::from_iter(&row[..3]).len() as i64 == row[3]));
}

/// Each solution has one cost, and all the heaviest lie within the tolerance of the least.
fn assert_costs_rank_weights(graph: &Graph, seed: u64) {
    let Lowered { mut solver, mut variables, cost, .. } = lowered(graph);
    let cost = cost.expect("the graph is weighted");
    variables.insert(0, cost.total);
    let Some(found) = solver.audit(&variables, seed) else { return };
    let limit = found.first().map_or(0, |least| least[0] + cost.tolerance);
    let mut near: Vec<_> = found.iter().filter(|row| row[0] <= limit).map(|row| row[1..].to_vec()).collect();
    near.sort_unstable();
    assert_eq!(near, random::optimal_solutions(graph));
}

#[test]
fn costs_rank_solutions_as_weights_do() {
    for_all(500, |random| {
        let graph = random::any_graph(random);
        if graph.weighted {
            assert_costs_rank_weights(&graph, random.seed());
        }
    });
}

#[test]
fn a_factor_too_large_to_tabulate_is_evaluated() {
    let mut graph = Graph { weighted: true, ..Graph::default() };
    let [x, y] = [(); 2].map(|()| graph.add_variable(IntSet::range(0, 1 << 12)));
    let exponent = graph.exprs.linear(&[(-1000, x), (400, y)], -5000);
    let exponent = graph.exprs.add(Expr::Real(Real::FromInt(exponent)));
    let expr = graph.exprs.add(Expr::Real(Real::Unary(RealUnary::Exp, exponent)));
    graph.weights.push(Factor { expr, origin: Origin(0) });
    let Lowered { mut solver, variables, cost, .. } = lowered(&graph);
    variables.iter().for_each(|&view| solver.add_clause([view.at_most(1)]));
    let views = [vec![cost.expect("the graph is weighted").total], variables].concat();
    let found = solver.audit(&views, 0).expect("it is small");
    let ranked: Vec<_> = found.iter().map(|row| [row[1], row[2]]).collect();
    assert_eq!(ranked, [[0, 1], [0, 0], [1, 1], [1, 0]]);
}

#[test]
fn aliases_and_named_conditions_need_no_new_variables() {
    let mut graph = Graph::default();
    let [x, y, z] = [(); 3].map(|()| graph.add_variable(IntSet::range(0, 1000)));
    let [named, other] = [(); 2].map(|()| graph.add_variable(IntSet::range(0, 1)));
    let mirrored = graph.exprs.linear(&[(-1, x)], 900);
    constrain_comparison(&mut graph, Relation::Equal, z, mirrored);
    let opposite = graph.exprs.compare(Relation::LessOrEqual, y, x);
    let either = graph.exprs.or(&[opposite, other]);
    constrain(&mut graph, either);
    let less = graph.exprs.compare(Relation::Less, x, y);
    constrain_comparison(&mut graph, Relation::Equal, named, less);
    let Lowered { mut solver, variables, .. } = lowered(&graph);
    assert_eq!(variables[2].var, -variables[0].var);
    assert_eq!(solver.new_variable(0, 1).index(), variables[4].var.index() + 2);
}

#[test]
fn the_price_of_a_shortfall_is_never_negative() {
    let mut graph = Graph::default();
    let (present, wanted) = (graph.add_variable(IntSet::range(0, 9)), graph.exprs.constant(4));
    let covered = graph.exprs.compare(Relation::LessOrEqual, wanted, present);
    let price = graph.exprs.linear(&[(-100, present)], 400);
    let expr = graph.exprs.choose(covered, ExprId::FALSE, price);
    graph.objectives.push(Objective { maximize: false, expr });
    let Lowered { solver, objectives, .. } = lowered(&graph);
    assert_eq!((solver.trail.lower(objectives[0]), solver.trail.upper(objectives[0])), (0, 400));
}

#[test]
fn a_chain_of_inequalities_bounds_a_difference() {
    let mut graph = Graph::default();
    let [x, y, z] = [(); 3].map(|()| graph.add_variable(IntSet::range(0, 6)));
    constrain_comparison(&mut graph, Relation::Less, x, y);
    constrain_comparison(&mut graph, Relation::Less, y, z);
    for terms in [[(1, z), (-1, x)], [(1, x), (-1, z)]] {
        let expr = graph.exprs.linear(&terms, 10);
        graph.objectives.push(Objective { maximize: false, expr });
    }
    let Lowered { solver, objectives, .. } = lowered(&graph);
    assert_eq!((solver.trail.lower(objectives[0]), solver.trail.upper(objectives[1])), (12, 8));
    assert_same_solutions(&graph, 0);
}

#[test]
fn cliques_cover_exactly_the_given_edges() {
    let mut solver = Solver::new(&Control::default());
    let vars: Vec<_> = (0..20).map(|_| solver.new_variable(0, 9)).collect();
    let edges_of = |clique: &[Var]| -> Vec<[Var; 2]> {
        (0..clique.len()).flat_map(|at| clique[..at].iter().map(move |&other| [other, clique[at]])).collect()
    };
    for_all(200, |random| {
        let (sparseness, mut pairs) = (random.pick(&[10, 5, 3]), edges_of(&vars));
        pairs.retain(|_| random.one_in(sparseness));
        pairs.extend(edges_of(&vars[5..13]));
        let cover = cover_by_cliques(&pairs, &[], &Default::default());
        assert!(cover.cliques[0].len() >= 8);
        let covered = cover.cliques.iter().flat_map(|clique| edges_of(clique)).chain(cover.rest);
        assert_eq!(BTreeSet::from_iter(covered), BTreeSet::from_iter(pairs));
    });
}

#[test]
fn a_cell_of_a_grid_keeps_every_row_and_column() {
    for (width, sign) in [(3, 1), (4, -1), (-3, 1)] {
        let mut graph = Graph::default();
        let [row, column] = [(-1, 1), (2, 4)].map(|(low, high)| graph.add_variable(IntSet::range(low, high)));
        let cell = graph.add_variable(IntSet::from_ranges([(-7, 2), (4, 9)]));
        let position = graph.exprs.linear(&[(width, row), (sign, column)], 1);
        constrain_comparison(&mut graph, Relation::Equal, cell, position);
        assert_same_solutions(&graph, 0);
    }
}
