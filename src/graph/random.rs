//! Random small graphs, and their answers by plain enumeration, for the tests of every engine.

mod choices;
mod maker;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::{ExprId, Global, Graph, IntSet, LIMIT, Relation, Valuation, WEIGHT_TIE};
use crate::engines::{Ending, Engine, Progress};
pub(crate) use choices::{Choices, for_all, for_all_slow, note};
use maker::Maker;

/// Notes the graph as a part of the case, with only the expressions that it reads.
pub(crate) fn noted(graph: Graph) -> Graph {
    note(std::fmt::from_fn(|out| {
        let factors = graph.constraints.iter().chain(&graph.weights).map(|it| it.expr);
        let mut live: BTreeSet<_> = factors.chain(graph.objectives.iter().map(|it| it.expr)).collect();
        for id in graph.exprs.ids().rev() {
            if live.contains(&id) {
                graph.exprs[id].for_each_operand(|operand| live.extend([operand]));
            }
        }
        writeln!(out, "domains {:?}", graph.domains)?;
        live.iter().try_for_each(|&id| writeln!(out, "  {id:?} = {:?}", graph.exprs[id]))?;
        let Graph { constraints, objectives, weights, over, .. } = &graph;
        write!(
            out,
            "constraints {constraints:?}\nobjectives {objectives:?}, weights {weights:?}, over {over:?}"
        )
    }));
    graph
}

/// Any kind of constraint, sometimes with objectives, weights or `over`.
pub(crate) fn any_graph(random: &Choices) -> Graph {
    noted(Maker::new(random, 5).filled())
}

/// Every constraint splits into parts of at most two variables, and nothing is optimised.
pub(crate) fn binary_graph(random: &Choices) -> Graph {
    let mut maker = Maker::new(random, 6);
    let all = maker.variables.clone();
    for _ in maker.random.rounds(0, 6) {
        let condition = if maker.random.one_in(5) {
            let items = (0..maker.random.usize(0..5)).map(|_| {
                maker.focus(&all, 1);
                let item = maker.integer(1);
                maker.optional(item, 1)
            });
            let items = items.collect();
            maker.graph.exprs.global(Global::AllDifferent(items))
        } else {
            maker.focus(&all, 2);
            maker.condition(2)
        };
        maker.constrain_unless_hopeless(condition);
    }
    noted(maker.graph)
}

/// A graph with no constraint, and a global on its expressions.
pub(crate) fn lone_global(random: &Choices) -> (Graph, Global) {
    let mut maker = Maker::new(random, 5);
    let global = maker.bare_global(1);
    note(format_args!("{global:?} on {:?}", maker.graph));
    (maker.graph, global)
}

/// One shallow expression of any kind, in a condition that is required, denied, reified or half reified.
pub(crate) fn lone_condition(random: &Choices) -> Graph {
    let mut maker = Maker::new(random, 4);
    let condition = match maker.random.u8(0..3) {
        0 => maker.condition(1),
        1 => maker.global(1),
        _ => {
            let (value, result) = (maker.integer(1), maker.graph.add_variable(IntSet::range(-3, 6)));
            let relation = maker.relation();
            maker.graph.exprs.compare(relation, value, result)
        }
    };
    let flag = maker.graph.add_variable(IntSet::range(0, 1));
    let exprs = &mut maker.graph.exprs;
    let is_set = exprs.compare(Relation::Equal, flag, ExprId::TRUE);
    let constraint = match random.u8(..6) {
        0 | 1 => condition,
        2 => exprs.not(condition),
        3 => exprs.compare(Relation::Equal, flag, condition),
        4 => exprs.implies(is_set, condition),
        _ => exprs.implies(condition, is_set),
    };
    maker.constrain(constraint);
    noted(maker.graph)
}

/// As `any_graph`, with a few values as far apart as the limit allows. `None` if a range then exceeds it.
pub(crate) fn far_graph(random: &Choices) -> Option<Graph> {
    let mut maker = Maker::new(random, 2);
    let far = maker.pick(&[1 << 20, 1 << 31, 1_000_000_000_000, LIMIT / 2, LIMIT]);
    for _ in 0..3 {
        let values = maker.list(3, |it| it.pick(&[-far, 1 - far, -1, 0, 1, 2, far - 1, far]));
        maker.variables.push(maker.graph.add_variable(values.into_iter().collect()));
    }
    let graph = maker.filled();
    let fits = graph.exprs.ids().all(|id| !graph.exprs.range(id).exceeds_limit());
    (fits && !graph.weighted).then(|| noted(graph))
}

/// Every assignment within the domains, in dictionary order.
pub(crate) fn assignments(graph: &Graph) -> Vec<Vec<i64>> {
    product(&graph.domains)
}

/// Every way to take a value from each set, in dictionary order.
pub(crate) fn product<'a>(sets: impl IntoIterator<Item = &'a IntSet>) -> Vec<Vec<i64>> {
    sets.into_iter().fold(vec![Vec::new()], |prefixes, domain| {
        prefixes
            .iter()
            .flat_map(|prefix| domain.iter().map(|value| [&prefix[..], &[value]].concat()))
            .collect()
    })
}

/// Every optimal solution, in dictionary order, without regard to `over`.
pub(crate) fn optimal_solutions(graph: &Graph) -> Vec<Vec<i64>> {
    let mut valuation = Valuation::new(&graph.exprs);
    let ranked = assignments(graph).into_iter().filter_map(|assignment| {
        graph.is_solution(&assignment, &mut valuation).then_some(())?;
        let values = graph.objective_values(&valuation)?.into_iter().zip(&graph.objectives);
        let costs: Vec<_> = values.map(|(value, it)| if it.maximize { -value } else { value }).collect();
        Some((costs, graph.log10_weight(&valuation)?, assignment))
    });
    let ranked: Vec<_> = ranked.collect();
    let least = ranked.iter().map(|(costs, ..)| costs.clone()).min().unwrap_or_default();
    let heaviest = ranked.iter().map(|&(_, weight, _)| weight).fold(f64::NEG_INFINITY, f64::max);
    let best =
        ranked.into_iter().filter(|(costs, weight, _)| *costs == least && *weight >= heaviest - WEIGHT_TIE);
    best.map(|(.., assignment)| assignment).collect()
}

/// Asserts that the engine's optimum, bounds, solutions and count are those of plain enumeration.
pub(crate) fn assert_agrees_with_enumeration(graph: &Graph, engine: &mut dyn Engine) {
    let expected = optimal_solutions(graph);
    let optimum = graph.optimizes().then(|| checked_optimum(graph, engine, &expected));
    if optimum == Some(None) {
        return;
    }
    let optimum = optimum.flatten();
    let mut found = Vec::new();
    let ending = engine.enumerate(optimum.as_deref(), &mut |solution| {
        found.push(solution.to_vec());
        ControlFlow::Continue(())
    });
    assert_eq!(ending, Ending::Exhausted);
    assert_eq!(found.iter().find(|it| expected.binary_search(it).is_err()), None, "not optimal");
    let key = |solution: &Vec<i64>| match &graph.over {
        Some(over) => over.iter().map(|variable| solution[variable.index()]).collect(),
        None => solution.clone(),
    };
    let distinct: BTreeSet<_> = expected.iter().map(key).collect();
    let mut keys: Vec<_> = found.iter().map(key).collect();
    keys.sort_unstable();
    assert_eq!(keys, Vec::from_iter(distinct));
    assert_eq!(engine.count(optimum.as_deref()), (keys.len().into(), Ending::Exhausted));
}

fn checked_optimum(graph: &Graph, engine: &mut dyn Engine, best: &[Vec<i64>]) -> Option<Vec<i64>> {
    let mut valuation = Valuation::new(&graph.exprs);
    let (mut optimum, mut bounds) = (None, Vec::new());
    let ending = engine.optimize(&mut |progress| match progress {
        Progress::Improved(solution) => {
            assert!(graph.is_solution(solution, &mut valuation), "{solution:?}");
            optimum = Some(solution.to_vec());
        }
        Progress::Bound(bound) => bounds.push(bound),
    });
    assert_eq!(ending, Ending::Exhausted);
    assert!(optimum.as_ref().map_or(best.is_empty(), |it| best.contains(it)), "{optimum:?}");
    if let Some(first) = graph.objectives.first().filter(|_| optimum.is_some()) {
        let value = valuation.int(first.expr).expect("an objective is defined");
        let holds = |&bound: &i64| if first.maximize { value <= bound } else { bound <= value };
        assert!(bounds.iter().all(holds), "bounds {bounds:?} for {value}");
    }
    optimum
}
