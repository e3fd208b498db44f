use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::Bitset;
use super::kernel::Instructions;
use super::lanes::Width;
use super::tree::{BatchedTree, SliceResult, TreeGoal};
use crate::base::{Control, Params};
use crate::engines::{Ending, Engine, Settings};
use crate::graph::random::{Choices, for_all, for_all_slow};
use crate::graph::{
    Expr, ExprId, Factor, Global, Graph, IntSet, Optional, Origin, Relation, Valuation, random,
};

fn settings(threads: usize) -> Settings {
    Settings { threads, seed: 0, control: Control::default() }
}

/// The threads start at once.
fn eager_settings(threads: usize) -> Settings {
    let mut params = Params::default();
    params.bitset.bitset_solo_operations = 0;
    Settings { control: Control::new(params), ..settings(threads) }
}

fn constrain(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn relate(graph: &mut Graph, relation: Relation, a: ExprId, b: ExprId) {
    let condition = graph.exprs.compare(relation, a, b);
    constrain(graph, condition);
}

fn variables(graph: &mut Graph, count: i64, values: i64) -> Vec<ExprId> {
    (0..count).map(|_| graph.add_variable(IntSet::range(1, values))).collect()
}

fn queens(size: i64) -> Graph {
    let mut graph = Graph::default();
    let queens = variables(&mut graph, size, size);
    for (row, &queen) in queens.iter().enumerate() {
        for (gap, &other) in (1..).zip(&queens[row + 1..]) {
            let difference = graph.exprs.linear(&[(1, queen), (-1, other)], 0);
            let (distance, gap) = (graph.exprs.add(Expr::Abs(difference)), graph.exprs.constant(gap));
            relate(&mut graph, Relation::NotEqual, queen, other);
            relate(&mut graph, Relation::NotEqual, distance, gap);
        }
    }
    graph
}

fn langford(size: i64) -> Graph {
    let mut graph = Graph::default();
    let mut places = Vec::new();
    for number in 1..=size {
        let first = graph.add_variable(IntSet::range(1, 2 * size - number - 1));
        places.extend([first, graph.exprs.shifted(first, number + 1)].map(Optional::always));
    }
    let distinct = graph.exprs.global(Global::AllDifferent(places));
    constrain(&mut graph, distinct);
    graph
}

/// Variables that never descend, declared in a random order.
fn staircase(count: i64, values: i64, random: &Choices) -> Graph {
    let mut graph = Graph::default();
    let mut steps = variables(&mut graph, count, values);
    random.shuffle(&mut steps);
    for (position, &step) in steps.iter().enumerate() {
        for &later in &steps[position + 1..] {
            relate(&mut graph, Relation::LessOrEqual, step, later);
        }
    }
    graph
}

/// Every instruction set and lane width, alone and with threads that start at once.
fn engines(graph: &Graph) -> Vec<Bitset<'_>> {
    let largest = graph.domains.iter().map(IntSet::len).max().unwrap_or(0);
    let mut engines = Vec::new();
    for instructions in Instructions::available() {
        for width in Width::holding(largest as usize) {
            for threads in [1, 3] {
                engines
                    .push(Bitset::with_layout(graph, &eager_settings(threads), width, instructions).unwrap());
            }
        }
    }
    engines
}

fn solutions(engine: &mut Bitset<'_>) -> Vec<Vec<i64>> {
    let mut found = Vec::new();
    let ending = engine.enumerate(None, &mut |solution| {
        found.push(solution.to_vec());
        ControlFlow::Continue(())
    });
    assert_eq!(ending, Ending::Exhausted);
    found
}

/// Asserts that every engine lists so many true and distinct solutions, in one order with the same work.
fn assert_engines_agree(graph: &Graph, count: usize) {
    let mut outcomes = engines(graph).into_iter().map(|mut engine| {
        assert_eq!(engine.count(None), (count.into(), Ending::Exhausted));
        let found = solutions(&mut engine);
        assert_eq!(engine.driver.control.operations(), engine.statistics().operations);
        (found, engine.statistics().operations)
    });
    let first = outcomes.next().unwrap();
    assert!(outcomes.all(|outcome| outcome == first));
    let (mut found, mut valuation) = (first.0, Valuation::new(&graph.exprs));
    assert!(found.iter().all(|solution| graph.is_solution(solution, &mut valuation)));
    found.sort_unstable();
    assert!(found.is_sorted_by(|a, b| a < b));
    assert_eq!(found.len(), count);
}

#[test]
fn random_binary_graphs_give_the_solutions_of_plain_enumeration() {
    for_all(100, |random| {
        let graph = random::binary_graph(random);
        assert_engines_agree(&graph, random::optimal_solutions(&graph).len());
    });
}

#[test]
fn any_graph_is_refused_or_solved() {
    for_all(500, |random| {
        let graph = random::any_graph(random);
        if let Some(mut engine) = Bitset::new(&graph, &settings(1)) {
            random::assert_agrees_with_enumeration(&graph, &mut engine);
        }
    });
}

#[test]
fn puzzles_have_their_known_counts() {
    assert_engines_agree(&queens(3), 0);
    assert_engines_agree(&queens(8), 92);
    assert_engines_agree(&queens(10), 724);
    assert_engines_agree(&langford(8), 300);
}

#[test]
fn full_lanes_and_many_blocks_give_binomial_counts() {
    let random = &Choices::with_seed(1);
    for (count, values, expected) in
        [(2, 64, 2080), (3, 32, 5984), (5, 16, 15504), (8, 8, 6435), (33, 3, 595), (70, 2, 71)]
    {
        assert_engines_agree(&staircase(count, values, random), expected);
    }
}

#[test]
fn the_last_lane_of_the_largest_node_is_searched() {
    let mut graph = Graph::default();
    for pair in variables(&mut graph, 512, 2).windows(2) {
        relate(&mut graph, Relation::NotEqual, pair[0], pair[1]);
    }
    for instructions in Instructions::available() {
        for width in [Width::Bits8, Width::Bits16] {
            let mut engine = Bitset::with_layout(&graph, &settings(1), width, instructions).unwrap();
            assert_eq!(solutions(&mut engine), [[2, 1].repeat(256), [1, 2].repeat(256)]);
        }
    }
}

#[test]
fn dividing_a_search_anywhere_keeps_its_solutions_and_their_order() {
    let graph = queens(10);
    let engine = Bitset::new(&graph, &settings(1)).unwrap();
    let run = |most_splits: u32, random: &Choices| {
        let mut trees = vec![BatchedTree::new(&engine.table, &engine.components[0], TreeGoal::List)];
        let mut result = SliceResult::default();
        while let Some(mut tree) = trees.pop() {
            result.absorb(tree.advance(true));
            trees.extend((0..random.u32(0..=most_splits)).map_while(|_| tree.split_off()));
            trees.extend((!tree.is_finished()).then_some(tree));
        }
        (result.rows, result.operations)
    };
    let whole = run(0, &Choices::with_seed(0));
    assert_eq!(whole.0.len(), 724 * 10);
    for_all_slow(10, |random| assert!(run(random.u32(1..20), random) == whole));
}

#[test]
fn independent_variables_multiply_beyond_any_machine_integer() {
    let mut graph = queens(8);
    variables(&mut graph, 100, 60);
    let count = Bitset::new(&graph, &settings(2)).unwrap().count(None);
    assert_eq!(count, (BigUint::from(60_u8).pow(100) * 92_u8, Ending::Exhausted));
}

#[test]
fn an_impossible_component_is_refuted_once() {
    let mut graph = queens(3);
    variables(&mut graph, 60, 2);
    let mut engine = Bitset::new(&graph, &settings(1)).unwrap();
    assert_eq!(engine.count(None), (BigUint::ZERO, Ending::Exhausted));
    assert!(solutions(&mut engine).is_empty());
    assert_eq!(engine.statistics().first_solution_operations, None);
}

#[test]
fn the_callback_and_the_control_each_end_an_endless_enumeration() {
    let mut graph = Graph::default();
    variables(&mut graph, 30, 9);
    for (threads, by_control) in [(1, false), (1, true), (3, false), (3, true)] {
        let settings = eager_settings(threads);
        let mut engine = Bitset::new(&graph, &settings).unwrap();
        let mut seen = 0;
        let ending = engine.enumerate(None, &mut |_| {
            seen += 1;
            match seen {
                50_000 if by_control => settings.control.stop(),
                50_000 => return ControlFlow::Break(()),
                _ => {}
            }
            ControlFlow::Continue(())
        });
        assert_eq!((ending, seen), (Ending::Stopped, 50_000));
        assert!(engine.statistics().operations < 2_000_000, "the workers ran far ahead");
    }
}

#[test]
fn a_stopped_count_keeps_what_it_found() {
    let graph = queens(18);
    for threads in [1, 3] {
        let settings = settings(threads);
        let mut engine = Bitset::new(&graph, &settings).unwrap();
        let (count, ending) = std::thread::scope(|scope| {
            let counter = scope.spawn(|| engine.count(None));
            while settings.control.operations() < 300_000 {
                std::thread::sleep(std::time::Duration::from_millis(1));
            }
            settings.control.stop();
            counter.join().unwrap()
        });
        assert_eq!(ending, Ending::Stopped);
        assert!(count > BigUint::ZERO);
        assert_eq!(engine.statistics().operations, settings.control.operations());
    }
}

#[test]
fn large_models_are_refused() {
    for (count, values) in [(1, 65), (513, 2), (129, 64)] {
        let mut graph = Graph::default();
        variables(&mut graph, count, values);
        assert!(Bitset::new(&graph, &settings(1)).is_none());
    }
    assert!(Bitset::new(&queens(64), &settings(1)).is_none());
}
