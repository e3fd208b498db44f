use std::collections::BTreeSet;

use super::{Diagnosis, MusOracle, OriginRules, explain, mus};
use crate::base::Control;
use crate::graph::random::{Choices, for_all};
use crate::graph::{Factor, Graph, IntSet, Origin, Relation, Valuation, random};

fn explained(graph: &Graph) -> Diagnosis {
    explain(graph, |origin| origin.0 / 3, |_| true, true, &Control::default()).unwrap()
}

/// The rules, ascending, that are broken under the assignment that `valuation` was evaluated for.
pub(crate) fn broken_rules(graph: &Graph, valuation: &Valuation) -> Vec<Origin> {
    let constraints = graph.constraints.iter().filter(|it| !valuation.holds(it.expr));
    let weights = graph.weights.iter().filter(|it| valuation.log10_weight(&graph.exprs, it.expr).is_none());
    BTreeSet::from_iter(constraints.chain(weights).map(|it| it.origin)).into_iter().collect()
}

/// For each assignment, the rules that it breaks.
fn breaches(graph: &Graph) -> Vec<Vec<Origin>> {
    let mut valuation = Valuation::new(&graph.exprs);
    let broken = |assignment: &Vec<i64>| {
        valuation.evaluate_all(&graph.exprs, assignment);
        broken_rules(graph, &valuation)
    };
    let has_values = |rules: &Vec<Origin>| !rules.iter().any(|&it| graph.is_structural(it));
    random::assignments(graph).iter().map(broken).filter(has_values).collect()
}

/// A random graph with so many further comparisons that it seldom has a solution.
fn overconstrained(random: &Choices) -> Graph {
    let mut graph = random::any_graph(random);
    let variables: Vec<_> = graph.exprs.ids().filter(|&id| graph.exprs.as_variable(id).is_some()).collect();
    for _ in random.rounds(0, 11) {
        let Some((&a, &b)) = random.choice(&variables).zip(random.choice(&variables)) else { break };
        let relation = random.choice([Relation::NotEqual, Relation::LessOrEqual, Relation::Less]).unwrap();
        let b = graph.exprs.shifted(b, random.i64(-1..=2));
        graph.constraints.push(Factor { expr: graph.exprs.compare(relation, a, b), origin: Origin(0) });
    }
    for (number, factor) in (0..).zip(graph.constraints.iter_mut().chain(&mut graph.weights)) {
        factor.origin = Origin(number);
    }
    random::noted(graph)
}

/// Asserts that the verdict is right, the conflict minimal and the repair the fewest. Gives their lengths.
pub(crate) fn assert_is_explained(graph: &Graph) -> (usize, usize) {
    let breaches = breaches(graph);
    let can_hold = |rules: &[Origin]| breaches.iter().any(|it| it.iter().all(|rule| !rules.contains(rule)));
    let fewest = breaches.iter().map(Vec::len).min().unwrap();
    let explanation = explained(graph);
    let Diagnosis::Unsatisfiable(conflict, repair) = explanation else {
        assert_eq!((explanation, fewest), (Diagnosis::Satisfiable, 0));
        return (0, 0);
    };
    assert!(conflict.is_minimal && !can_hold(&conflict.rules));
    for left_out in &conflict.rules {
        let rest: Vec<_> = conflict.rules.iter().copied().filter(|rule| rule != left_out).collect();
        assert!(can_hold(&rest), "{left_out:?} is needless");
    }
    assert!(repair.is_fewest() && repair.bound == fewest, "{repair:?}, not {fewest}");
    assert!(breaches.contains(repair.rules.as_ref().unwrap()));
    (conflict.rules.len(), fewest)
}

#[test]
fn conflicts_are_minimal_and_repairs_the_fewest() {
    let (mut long_conflicts, mut long_repairs) = (0, 0);
    let cases = for_all(500, |random| {
        let (conflict, repair) = assert_is_explained(&overconstrained(random));
        long_conflicts += u64::from(conflict > 1);
        long_repairs += u64::from(repair > 1);
    });
    assert!(long_conflicts.min(long_repairs) * 75 >= cases, "{long_conflicts} and {long_repairs}");
}

#[test]
fn a_clique_that_switches_hide_is_still_explained() {
    let mut graph = Graph::default();
    let pigeons: Vec<_> = (0..13).map(|_| graph.add_variable(IntSet::range(1, 12))).collect();
    for (at, &a) in pigeons.iter().enumerate() {
        for &b in &pigeons[..at] {
            let origin = Origin(graph.constraints.len() as u32);
            graph.constraints.push(Factor { expr: graph.exprs.compare(Relation::NotEqual, a, b), origin });
        }
    }
    let Diagnosis::Unsatisfiable(conflict, repair) = explained(&graph) else { panic!("a solution") };
    assert_eq!((conflict.rules.len(), conflict.is_minimal), (78, true));
    assert_eq!((repair.bound, repair.is_fewest()), (1, true));
}

#[test]
fn a_stop_gives_the_conflict_so_far() {
    // A chain that is too long for its values, among rules that take no part.
    let mut graph = Graph::default();
    let chain: Vec<_> = (0..100).map(|_| graph.add_variable(IntSet::range(1, 99))).collect();
    for relation in [Relation::Less, Relation::LessOrEqual] {
        for pair in chain.windows(2) {
            let origin = Origin(graph.constraints.len() as u32);
            graph.constraints.push(Factor { expr: graph.exprs.compare(relation, pair[0], pair[1]), origin });
        }
    }
    let control = Control::default();
    let mut oracle = MusOracle::new(OriginRules::new(&graph), &control).unwrap();
    control.limit_turn(Some(1000));
    let (mut conflict, is_minimal) =
        mus::simplest(&mut oracle, (0..198).collect(), |rule| rule, &Default::default());
    conflict.sort_unstable();
    assert_eq!((conflict, is_minimal), ((0..99).collect(), false));
}
