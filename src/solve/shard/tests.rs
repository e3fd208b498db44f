//! Shards against plain enumeration, and what each engine makes of them.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::Shard;
use crate::base::Control;
use crate::engines::Settings;
use crate::engines::backtrack::Strategies;
use crate::engines::bitset::Bitset;
use crate::engines::wcsp::Wcsp;
use crate::graph::random::{
    Choices, any_graph, assert_agrees_with_enumeration, assignments, binary_graph, far_graph, for_all, note,
    noted, optimal_solutions,
};
use crate::graph::{
    Expr, ExprId, Factor, Global, Graph, IntSet, LIMIT, Objective, Optional, Origin, Relation, Valuation,
    VarId,
};
use crate::solve::{EngineChoice, Outcome, Request, Wanted, solve};

fn portions(graph: &Graph, of: u32) -> Vec<Graph> {
    (1..=of).map(|index| Shard { index, of }.portion(graph).graph).collect()
}

fn settings() -> Settings {
    Settings { threads: 1, seed: 0, control: Control::default() }
}

fn counted(graph: &Graph, engine: EngineChoice) -> Outcome {
    let (wanted, threads) = (Wanted { limit: None, count_only: true }, Some(NonZeroUsize::MIN));
    let request = Request { engine, wanted, threads, seed: 0, gap: None, control: Control::default() };
    let outcome = solve(graph, &request, &mut |_, _| ControlFlow::Continue(())).unwrap();
    assert!(outcome.complete);
    outcome
}

fn counts(graph: &Graph, of: u32) -> Vec<BigUint> {
    portions(graph, of).iter().map(|portion| counted(portion, EngineChoice::Auto).count).collect()
}

fn require(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn variables(graph: &mut Graph, count: usize, low: i64, high: i64) -> Vec<ExprId> {
    (0..count).map(|_| graph.add_variable(IntSet::range(low, high))).collect()
}

fn require_different(graph: &mut Graph, items: impl IntoIterator<Item = ExprId>) {
    let different =
        graph.exprs.global(Global::AllDifferent(items.into_iter().map(Optional::always).collect()));
    require(graph, different);
}

fn queens(size: i64) -> Graph {
    let mut graph = Graph::default();
    let queens = variables(&mut graph, size as usize, 1, size);
    for slope in [0, 1, -1] {
        let lines = queens.iter().zip(0..).map(|(&queen, row)| graph.exprs.shifted(queen, slope * row));
        let lines: Vec<_> = lines.collect();
        require_different(&mut graph, lines);
    }
    graph
}

/// Two variables of more values than are cut one by one, the second with a hole.
fn wide_graph(random: &Choices) -> Graph {
    let mut graph = Graph::default();
    let x = graph.add_variable(IntSet::range(0, random.i64(2..70)));
    let y = graph.add_variable(IntSet::from_ranges([(-40, -5), (random.i64(0..9), 50)]));
    let sum = graph.exprs.linear(&[(random.i64(-2..3), x), (random.i64(1..3), y)], random.i64(-60..60));
    let relation = [Relation::Equal, Relation::Less][random.usize(..2)];
    let condition = graph.exprs.compare(relation, sum, ExprId::FALSE);
    require(&mut graph, condition);
    graph
}

/// A graph of any kind, and a number of shards.
fn sharded_graph(random: &Choices) -> (Graph, u32) {
    let graph = match random.u8(..50) {
        0..17 => any_graph(random),
        17..34 => binary_graph(random),
        34..49 => far_graph(random).unwrap_or_else(|| any_graph(random)),
        _ => noted(wide_graph(random)),
    };
    let of = random.pick(&[1, 2, 2, 3, 3, 5, 12]);
    note(format_args!("{of} shards"));
    (graph, of)
}

#[test]
fn shards_partition_the_solutions() {
    let mut spread = 0;
    let cases = for_all(300, |random| {
        let (graph, of) = sharded_graph(random);
        let portions = portions(&graph, of);
        let mut valuation = Valuation::new(&graph.exprs);
        let mut valuations: Vec<_> = portions.iter().map(|portion| Valuation::new(&portion.exprs)).collect();
        let mut owners = BTreeMap::new();
        for assignment in assignments(&graph) {
            let holds = |&at: &usize| portions[at].is_solution(&assignment, &mut valuations[at]);
            let holders: Vec<_> = (0..portions.len()).filter(holds).collect();
            assert_eq!(holders.len(), usize::from(graph.is_solution(&assignment, &mut valuation)));
            // Solutions that count as one lie in one shard.
            let values = (0..).zip(&assignment).filter(|&(variable, _)| graph.distinguishes(VarId(variable)));
            let key: Vec<_> = values.map(|(_, &value)| value).collect();
            if let [holder] = holders[..] {
                assert_eq!(*owners.entry(key).or_insert(holder), holder);
            }
        }
        spread += u64::from(owners.values().min() != owners.values().max());
    });
    assert!(spread * 5 >= cases, "{spread}");
}

#[test]
fn every_engine_counts_a_shard_as_plain_enumeration_does() {
    use EngineChoice::{Auto, Backtrack, BoundedBacktrack, Learn};
    for_all(150, |random| {
        let (graph, of) = sharded_graph(random);
        for portion in portions(&graph, of).iter().take(3) {
            let mut expected = optimal_solutions(portion);
            if let Some(over) = &graph.over {
                expected
                    .iter_mut()
                    .for_each(|it| *it = over.iter().map(|variable| it[variable.index()]).collect());
                expected.sort();
                expected.dedup();
            }
            for engine in
                [Auto, Learn, BoundedBacktrack, Backtrack(Strategies { ac3: true, ..Strategies::default() })]
            {
                assert_eq!(counted(portion, engine).count, expected.len().into(), "{engine:?}");
            }
        }
    });
}

#[test]
fn the_packed_search_takes_every_shard_of_a_graph_that_it_takes() {
    let mut wide_tables = 0;
    let cases = for_all(200, |random| {
        let graph = binary_graph(random);
        for portion in portions(&graph, random.u32(2..5)) {
            let mut engine = Bitset::new(&portion, &settings()).unwrap();
            assert_agrees_with_enumeration(&portion, &mut engine);
            let mut operands = 0;
            portion
                .shard_condition()
                .iter()
                .for_each(|&id| portion.exprs[id].for_each_operand(|_| operands += 1));
            wide_tables += u64::from(operands > 2);
        }
    });
    assert!(wide_tables * 3 >= cases, "{wide_tables}");
}

#[test]
fn the_weighted_search_takes_a_shard_that_is_cut_on_many_variables() {
    let mut graph = Graph::default();
    let bits = variables(&mut graph, 30, 0, 1);
    let terms = bits.windows(2).map(|it| (1, graph.exprs.add(Expr::Compare(Relation::Equal, it[0], it[1]))));
    let terms: Vec<_> = terms.collect();
    let expr = graph.exprs.linear(&terms, 0);
    graph.objectives.push(Objective { maximize: false, expr });
    let portion = Shard { index: 7, of: 512 }.portion(&graph).graph;
    assert!(Wcsp::new(&portion, &settings()).is_some());
}

#[test]
fn shards_of_queens_take_like_work_and_little_more_in_all() {
    let graph = queens(11);
    let outcomes: Vec<_> = portions(&graph, 16).iter().map(|it| counted(it, EngineChoice::Auto)).collect();
    assert_eq!(outcomes.iter().map(|it| &it.count).sum::<BigUint>(), 2680_u32.into());
    let work = || outcomes.iter().map(|it| it.statistics.operations);
    let (total, whole) = (work().sum::<u64>(), counted(&graph, EngineChoice::Auto).statistics.operations);
    assert!(work().all(|it| 16 * it < total * 5 / 4), "{:?}", work().collect::<Vec<_>>());
    assert!(total < whole * 3 / 2, "{total} for {whole}");
}

#[test]
fn forced_variables_do_not_unbalance_the_shards() {
    let mut graph = Graph::default();
    let bits = variables(&mut graph, 310, 0, 1);
    for pair in bits[..300].windows(2) {
        let same = graph.exprs.compare(Relation::Equal, pair[0], pair[1]);
        require(&mut graph, same);
    }
    assert_eq!(counts(&graph, 8), vec![BigUint::from(256_u32); 8]);
}

#[test]
fn components_and_free_variables_are_still_multiplied() {
    let mut graph = Graph::default();
    for _ in 0..20 {
        let items = variables(&mut graph, 3, 1, 3);
        require_different(&mut graph, items);
    }
    variables(&mut graph, 3, 1, 1000);
    let expected = BigUint::from(6_u8).pow(20) * 1_000_000_000_u32;
    assert_eq!(counts(&graph, 7).iter().sum::<BigUint>(), expected);

    let mut graph = Graph::default();
    let items = variables(&mut graph, 2, 1, 2);
    require_different(&mut graph, items);
    variables(&mut graph, 1, -LIMIT, LIMIT);
    let counts = counts(&graph, 5);
    assert_eq!(counts.iter().sum::<BigUint>(), (BigUint::from(LIMIT as u64) * 2_u8 + 1_u8) * 2_u8);
    assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 32_u8.into());
}

#[test]
fn a_hint_moves_no_solution_and_stays_within_its_domain() {
    let mut graph = Graph::default();
    variables(&mut graph, 1, 1, 100);
    let plain = portions(&graph, 3);
    graph.hint = vec![Some(50)];
    for (hinted, plain) in portions(&graph, 3).iter().zip(&plain) {
        assert_eq!(hinted.domains, plain.domains);
        assert_eq!(hinted.hint, [plain.domains[0].contains(50).then_some(50)]);
    }
}
