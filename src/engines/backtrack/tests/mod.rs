//! The engine against plain enumeration, the stated procedure, published counts, and large graphs.

mod naive;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::{Backtrack, Strategies};
use crate::base::{Control, Params};
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{for_all, for_all_slow, note};
use crate::graph::{
    Arithmetic, Expr, ExprId, Factor, Global, Graph, IntSet, Objective, Optional, Origin, Relation, random,
};

const TRILLION: i64 = 1_000_000_000_000;

pub(super) fn settings() -> Settings {
    Settings { threads: 1, seed: 0, control: Control::default() }
}

fn strategies(names: &str) -> Strategies {
    let [mcv, lcv, forward_check, ac3] = ["mcv", "lcv", "forward", "ac3"].map(|name| names.contains(name));
    Strategies { mcv, lcv, forward_check, ac3, ..Strategies::default() }
}

pub(super) fn all_strategies() -> impl Iterator<Item = Strategies> {
    (0..16).chain([16, 17, 27, 32, 33, 34, 36, 40, 49, 63]).map(|bits| {
        let [mcv, lcv, forward_check, ac3, degree, backjump] =
            [1, 2, 4, 8, 16, 32].map(|bit| bits & bit != 0);
        Strategies { mcv, lcv, forward_check, ac3, degree, backjump }
    })
}

fn all_engines(graph: &Graph) -> impl Iterator<Item = Backtrack<'_>> {
    all_strategies()
        .map(move |it| Backtrack::new(graph, it, &settings()))
        .chain([Backtrack::automatic(graph, &settings())])
}

fn with_variables(count: usize, low: i64, high: i64) -> (Graph, Vec<ExprId>) {
    let mut graph = Graph::default();
    let variables = (0..count).map(|_| graph.add_variable(IntSet::range(low, high))).collect();
    (graph, variables)
}

fn constrain(graph: &mut Graph, expr: Expr) {
    let expr = graph.exprs.add(expr);
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn constrain_sum(graph: &mut Graph, terms: &[(i64, ExprId)], relation: Relation, total: i64) {
    let (sum, total) = (graph.exprs.linear(terms, 0), graph.exprs.constant(total));
    constrain(graph, Expr::Compare(relation, sum, total));
}

fn all_different(items: impl IntoIterator<Item = ExprId>) -> Expr {
    Expr::Global(Box::new(Global::AllDifferent(items.into_iter().map(Optional::always).collect())))
}

fn queens(size: usize) -> Graph {
    let (mut graph, rows) = with_variables(size, 1, size as i64);
    for slope in -1..=1 {
        let items: Vec<_> = (0..).zip(&rows).map(|(row, &it)| graph.exprs.shifted(it, slope * row)).collect();
        constrain(&mut graph, all_different(items));
    }
    graph
}

fn first_solution(mut engine: Backtrack<'_>) -> Option<Vec<i64>> {
    let mut first = None;
    engine.enumerate(None, &mut |solution| {
        first = Some(solution.to_vec());
        ControlFlow::Break(())
    });
    first
}

/// The same graph with a far value in each domain, so that none is kept as bits.
fn widened(mut graph: Graph) -> Graph {
    let mut wide = Graph::default();
    for id in graph.exprs.ids().skip(wide.exprs.len()) {
        match graph.exprs[id] {
            Expr::Var(it) => wide.add_variable(graph.domains[it.index()].union(&IntSet::range(5000, 5000))),
            ref other => wide.exprs.add(other.clone()),
        };
    }
    (graph.domains, graph.exprs) = (wide.domains, wide.exprs);
    graph
}

fn assert_follows_the_procedure(graph: &Graph) {
    // Beside a look ahead, backjumping promises no count.
    for strategies in all_strategies().filter(|it| !(it.backjump && (it.forward_check || it.ac3))) {
        let mut engine = Backtrack::new(graph, strategies, &settings());
        let mut solutions = Vec::new();
        engine.enumerate(None, &mut |solution| {
            solutions.push(solution.to_vec());
            ControlFlow::Continue(())
        });
        let counts = engine.statistics();
        let (operations, first_solution_operations) = (counts.operations, counts.first_solution_operations);
        let record = naive::Record { operations, first_solution_operations, solutions };
        assert_eq!(record, naive::search(graph, strategies), "{strategies:?}");
    }
}

#[test]
fn every_configuration_agrees_with_plain_enumeration() {
    for_all(200, |random| {
        let graph = if random.one_in(8) { random::binary_graph(random) } else { random::any_graph(random) };
        for (index, mut engine) in all_engines(&graph).enumerate() {
            note(format_args!("engine {index}"));
            random::assert_agrees_with_enumeration(&graph, &mut engine);
        }
    });
}

#[test]
fn operations_and_order_are_those_of_the_stated_procedure() {
    for_all(100, |random| {
        assert_follows_the_procedure(&random::binary_graph(random));
    });
}

#[test]
fn domains_kept_as_ranges_follow_the_procedure_too() {
    for_all_slow(12, |random| {
        assert_follows_the_procedure(&widened(random::binary_graph(random)));
    });
}

#[test]
fn domains_wider_than_a_word_are_split_without_loss() {
    for_all_slow(8, |random| {
        let (mut graph, variables) = with_variables(2, -40, 50);
        let product = graph.exprs.multiply(variables[0], variables[1]);
        let terms = || [variables[0], variables[1], product].map(|it| (random.i64(-3..4), it));
        constrain_sum(&mut graph, &terms(), Relation::Less, 20);
        let expr = graph.exprs.linear(&terms(), 0);
        graph.objectives.push(Objective { maximize: random.bool(), expr });
        for (index, mut engine) in all_engines(&graph).enumerate().step_by(4) {
            note(format_args!("engine {index}"));
            random::assert_agrees_with_enumeration(&graph, &mut engine);
        }
    });
}

#[test]
fn queens_take_the_published_operations() {
    for (size, names, count, operations, first) in [
        (8, "", 92_u32, 2057, Some(114)),
        (8, "mcv", 92, 1361, Some(76)),
        (8, "ac3", 92, 769, Some(21)),
        (8, "mcv ac3", 92, 739, Some(21)),
        (8, "forward", 92, 1165, Some(54)),
        (8, "lcv", 92, 2057, Some(56)),
        (8, "mcv lcv forward", 92, 1069, Some(30)),
        (1, "ac3", 1, 2, Some(2)),
        (3, "", 0, 6, None),
        (3, "ac3", 0, 1, None),
        (9, "mcv", 352, 5400, Some(26)),
        (9, "ac3", 352, 3138, Some(16)),
    ] {
        let (graph, settings) = (queens(size), settings());
        let mut engine = Backtrack::new(&graph, strategies(names), &settings);
        assert_eq!(engine.count(None), (count.into(), Ending::Exhausted));
        let counts = engine.statistics();
        assert_eq!(
            (counts.operations, counts.first_solution_operations),
            (operations, first),
            "{size} {names}"
        );
        assert_eq!(settings.control.operations(), operations);
    }
}

#[test]
fn depth_is_not_limited_by_the_call_stack() {
    let (mut graph, chain) = with_variables(30_000, 0, 2);
    chain
        .windows(2)
        .for_each(|pair| constrain(&mut graph, Expr::Compare(Relation::NotEqual, pair[0], pair[1])));
    for names in ["", "ac3"] {
        assert_eq!(
            first_solution(Backtrack::new(&graph, strategies(names), &settings())),
            Some([0, 1].repeat(15_000))
        );
    }
}

#[test]
fn a_trillion_values_are_never_listed() {
    let (mut graph, variables) = with_variables(2, 0, TRILLION);
    constrain_sum(&mut graph, &[(1, variables[0]), (-1, variables[1])], Relation::Less, 2 - TRILLION);
    assert_eq!(Backtrack::automatic(&graph, &settings()).count(None), (3_u32.into(), Ending::Exhausted));
    for engine in all_engines(&graph) {
        assert_eq!(first_solution(engine), Some(vec![0, TRILLION - 1]));
    }
}

#[test]
fn a_rule_too_fine_to_bisect_is_still_kept() {
    let (mut graph, variables) = with_variables(2, 0, TRILLION);
    let (sum, three) =
        (graph.exprs.linear(&[(1, variables[0]), (1, variables[1])], 0), graph.exprs.constant(3));
    for operand in [variables[0], sum] {
        let remainder = graph.exprs.add(Expr::Arithmetic(Arithmetic::Mod, operand, three));
        constrain(&mut graph, Expr::Compare(Relation::Equal, remainder, ExprId::TRUE));
    }
    let mut params = Params::default();
    params.backtrack.backtrack_wide_questions = 256;
    let settings = Settings { control: Control::new(params), ..settings() };
    let mut expected = (0..400).map(|step| [1, 3 * step]);
    Backtrack::new(&graph, Strategies::default(), &settings).enumerate(None, &mut |solution| {
        expected.next().map_or(ControlFlow::Break(()), |next| {
            assert_eq!(solution, next);
            ControlFlow::Continue(())
        })
    });
    assert_eq!(expected.next(), None);
}

#[test]
fn a_wide_objective_is_not_climbed_step_by_step() {
    let (mut graph, variables) = with_variables(2, 0, TRILLION);
    constrain_sum(&mut graph, &[(3, variables[0]), (1, variables[1])], Relation::LessOrEqual, TRILLION);
    graph.objectives = variables.iter().map(|&expr| Objective { maximize: true, expr }).collect();
    for mut engine in all_engines(&graph) {
        let mut best = Vec::new();
        let ending = engine.optimize(&mut |progress| {
            if let Progress::Improved(solution) = progress {
                best = solution.to_vec();
            }
        });
        assert_eq!((ending, best), (Ending::Exhausted, vec![TRILLION / 3, 1]));
    }
}

#[test]
fn free_variables_are_counted_in_closed_form() {
    let (mut graph, variables) = with_variables(100, 1, 10);
    constrain(&mut graph, Expr::Compare(Relation::Less, variables[0], variables[1]));
    let expected = BigUint::from(10_u32).pow(98) * 45_u32;
    assert_eq!(Backtrack::automatic(&graph, &settings()).count(None), (expected, Ending::Exhausted));
}

#[test]
fn a_long_all_different_is_not_split_into_pairs() {
    let (mut graph, variables) = with_variables(2100, 1, 2100);
    constrain(&mut graph, all_different(variables));
    let engine = Backtrack::new(&graph, Strategies::default(), &settings());
    assert_eq!(first_solution(engine), Some((1..=2100).collect()));
}

#[test]
fn a_stop_ends_the_search_and_the_set_up() {
    let (graph, settings) = (queens(8), settings());
    let mut found = 0;
    let ending = Backtrack::automatic(&graph, &settings).enumerate(None, &mut |_| {
        found += 1;
        settings.control.stop();
        ControlFlow::Continue(())
    });
    assert_eq!((ending, found), (Ending::Stopped, 1));
    assert_eq!(Backtrack::automatic(&graph, &settings).count(None), (BigUint::ZERO, Ending::Stopped));
}
