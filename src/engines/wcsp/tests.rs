use num_bigint::BigUint;

use super::Wcsp;
use crate::base::{Control, Params};
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{self, Choices, assert_agrees_with_enumeration, for_all, for_all_slow, note};
use crate::graph::{
    Expr, ExprId, Factor, Graph, IntSet, Objective, Origin, Real, RealBinary, RealUnary, Relation,
};

/// With no room, only variables within one table are eliminated, and each table is a mini-bucket of its own.
const BUDGETS: [(&str, &str); 7] = [
    ("usual", ""),
    ("soft", "wcsp_room=0 wcsp_elimination_work=0 and_or=false trws=false wcsp_edac_turn=50"),
    ("tree", "wcsp_room=0 wcsp_elimination_work=0 edac=false wcsp_and_or_turn=50"),
    ("roomy tree", "wcsp_room=200 wcsp_elimination_work=0 edac=false wcsp_and_or_turn=2000"),
    ("both", "wcsp_room=100 wcsp_elimination_work=0 wcsp_and_or_turn=100 wcsp_edac_turn=100"),
    ("soft alone", "elimination=false and_or=false edac=false wcsp_edac_turn=50 wcsp_trws_start=0"),
    ("tree alone", "elimination=false edac=false trws=false wcsp_and_or_turn=50"),
];

fn settings(budget: &str) -> Settings {
    let mut params = Params::default();
    for (name, value) in budget.split(' ').filter_map(|it| it.split_once('=')) {
        params.set(name, value).unwrap();
    }
    Settings { threads: 1, seed: 0, control: Control::new(params) }
}

fn add_weight(graph: &mut Graph, expr: ExprId) {
    graph.weighted = true;
    graph.weights.push(Factor { expr, origin: Origin(0) });
}

fn real(graph: &mut Graph, value: f64) -> ExprId {
    graph.exprs.add(Expr::Real(Real::Const(value)))
}

/// Tables of up to four variables, with zeros and ties: of weights or of costs.
fn tables(random: &Choices, most_variables: usize) -> Graph {
    let mut graph = Graph::default();
    let are_weights = random.bool();
    let sizes: Vec<_> =
        (0..random.usize(4..=most_variables)).map(|_| random.choice([2, 2, 2, 3, 3, 1]).unwrap()).collect();
    let variables: Vec<_> =
        sizes.iter().map(|&size| (size, graph.add_variable(IntSet::range(0, size - 1)))).collect();
    let (mut costs, zeros, spread) = (Vec::new(), random.u8(0..15), random.choice([2, 4, 1000]).unwrap());
    // Two groups of variables make parts.
    let middle = if random.one_in(5) { variables.len() / 2 } else { 0 };
    for _ in 0..random.usize(variables.len()..=3 * variables.len()) {
        let group = if middle > 0 && random.bool() { &variables[..middle] } else { &variables[middle..] };
        let (arity, mut length, mut strides) =
            (random.choice([1, 2, 2, 2, 2, 2, 3, 4]).unwrap(), 1, Vec::new());
        for &(size, variable) in random.choose_multiple(group, arity) {
            strides.push((length, variable));
            length *= size;
        }
        let option = |_| match (random.u8(0..100) < zeros, random.i64(1..=spread), are_weights) {
            (true, _, true) => real(&mut graph, 0.0),
            (false, value, true) => real(&mut graph, value as f64 * 0.3),
            (true, ..) => ExprId::UNDEFINED,
            (false, value, _) => graph.exprs.constant(value - 2),
        };
        let options = (0..length).map(option).collect();
        let index = graph.exprs.linear(&strides, 0);
        costs.push((1, graph.exprs.element(index, options)));
    }
    if are_weights {
        costs.iter().for_each(|&(_, weight)| add_weight(&mut graph, weight));
    } else {
        let expr = graph.exprs.linear(&costs, 7);
        graph.constraints.push(Factor { expr: graph.exprs.defined(expr), origin: Origin(0) });
        graph.objectives.push(Objective { maximize: random.bool(), expr });
    }
    random::noted(graph)
}

/// Gives how many nodes were searched, or `None` if the graph does not suit.
fn assert_agrees(graph: &Graph, budgets: &[(&str, &str)]) -> Option<u64> {
    let nodes = budgets.iter().map(|&(name, budget)| {
        let settings = settings(budget);
        let mut engine = Wcsp::new(graph, &settings)?;
        note(name);
        assert_agrees_with_enumeration(graph, &mut engine);
        Some(engine.statistics().operations)
    });
    nodes.sum()
}

#[test]
fn optima_ties_and_bounds_agree_with_enumeration() {
    let mut searched = 0;
    let cases =
        for_all(60, |random| searched += u64::from(assert_agrees(&tables(random, 9), &BUDGETS).unwrap() > 0));
    assert!(searched * 4 >= cases, "{searched} of {cases}");
}

#[test]
fn any_kind_of_factor_is_tabulated() {
    let mut tabulated = 0;
    let cases = for_all(1000, |random| {
        let graph = random::any_graph(random);
        if graph.optimizes() && graph.over.is_none() {
            tabulated += u64::from(assert_agrees(&graph, &BUDGETS[..3]).is_some());
        }
    });
    assert!(tabulated * 10 >= cases, "{tabulated} of {cases}");
}

/// The optimum's loss and the number of ties. No bound may pass the optimum.
fn solved(graph: &Graph, budget: &str) -> Option<((i64, i64), BigUint)> {
    let settings = settings(budget);
    let mut engine = Wcsp::new(graph, &settings).unwrap();
    let (mut best, mut bounds) = (None, Vec::new());
    let ending = engine.optimize(&mut |progress| match progress {
        Progress::Improved(solution) => best = Some(solution.to_vec()),
        Progress::Bound(bound) => bounds.push(if graph.objectives[0].maximize { -bound } else { bound }),
    });
    assert_eq!(ending, Ending::Exhausted);
    let (objective, loss) = super::loss(graph, best.as_ref()?, &mut engine.valuation);
    assert!(bounds.iter().all(|&bound| bound <= objective));
    Some(((objective, (loss * 1e7).round() as i64), engine.count(best.as_deref()).0))
}

#[test]
fn the_searches_agree_with_elimination_on_larger_graphs() {
    for_all(60, |random| {
        let graph = tables(random, 24);
        let expected = solved(&graph, "wcsp_elimination_work=1e9");
        for (name, budget) in BUDGETS {
            assert_eq!(solved(&graph, budget), expected, "{name}");
        }
    });
}

#[test]
fn wide_sums_and_products_are_split() {
    for_all_slow(6, |random| {
        let mut graph = Graph::default();
        let flags: Vec<_> = (0..13).map(|_| graph.add_variable(IntSet::range(0, 1))).collect();
        let sum = |graph: &mut Graph| {
            graph.exprs.linear(&flags.iter().map(|&it| (random.i64(1..=3), it)).collect::<Vec<_>>(), -4)
        };
        let (load, gain, limit) = (sum(&mut graph), sum(&mut graph), graph.exprs.constant(random.i64(0..12)));
        let rules = [graph.exprs.compare(Relation::LessOrEqual, load, limit), graph.exprs.or(&flags)];
        graph.constraints.extend(rules.map(|expr| Factor { expr, origin: Origin(0) }));
        let [gain, rate] = [graph.exprs.add(Expr::Real(Real::FromInt(gain))), real(&mut graph, 0.25)];
        let power = graph.exprs.add(Expr::Real(Real::Binary(RealBinary::Multiply, rate, gain)));
        let weights =
            [graph.exprs.add(Expr::Real(Real::Unary(RealUnary::Exp, power))), graph.exprs.shifted(load, 5)];
        weights.into_iter().for_each(|weight| add_weight(&mut graph, weight));
        assert!(assert_agrees(&graph, &[BUDGETS[0], BUDGETS[4]]).is_some());
    });
}

#[test]
fn a_tiny_weight_does_not_blur_the_others() {
    let mut graph = Graph::default();
    let choice = graph.add_variable(IntSet::range(0, 2));
    let powers = [0.0, 1e-7, -1e14].map(|power| real(&mut graph, power));
    let power = graph.exprs.element(choice, powers.into());
    let weight = graph.exprs.add(Expr::Real(Real::Unary(RealUnary::Exp, power)));
    add_weight(&mut graph, weight);
    assert!(assert_agrees(&graph, &BUDGETS[..1]).is_some());
}

#[test]
fn ties_are_counted_without_listing_them() {
    let mut graph = Graph::default();
    let chain: Vec<_> = (0..500).map(|_| graph.add_variable(IntSet::range(1, 3))).collect();
    for pair in chain.windows(2) {
        let differ = graph.exprs.compare(Relation::NotEqual, pair[0], pair[1]);
        let weight = graph.exprs.shifted(differ, 1);
        add_weight(&mut graph, weight);
    }
    assert_eq!(solved(&graph, "").unwrap().1, BigUint::from(3_u8) << 499);
}
