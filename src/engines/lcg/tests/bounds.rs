//! The relaxations lose no solution, explain themselves soundly, and are as strong as they should be.

use super::{priced, settings};
use crate::base::Control;
use crate::engines::lcg::Lcg;
use crate::engines::lcg::lower::{Lowered, LoweringCache, lower_with};
use crate::engines::lcg::relax::{BranchingAim, LinearRelaxation, relax};
use crate::engines::lcg::solver::CdclResult;
use crate::engines::{Ending, Engine, Progress};
use crate::graph::random::{
    Choices, assert_agrees_with_enumeration, assignments, for_all, for_all_slow, note,
};
use crate::graph::{Graph, IntSet, Relation, Valuation};
use crate::presolve::Presolved;

fn relaxed(graph: &Graph) -> Lowered {
    let (control, graph) = (Control::default(), Presolved::from(graph));
    let (mut lowered, linker) =
        lower_with(&graph, &LoweringCache::default(), &control).expect("nothing cancels it");
    let (structure, goal) = (lowered.structure.take().expect("the graph optimises"), lowered.objectives[0]);
    if relax(&mut lowered.solver, &structure, goal).tour.is_none() {
        LinearRelaxation::post(&mut lowered.solver, linker, graph.relaxation(&control), (&[], goal), None)
            .0
            .borrow_mut()
            .aim = BranchingAim::Dive;
    }
    lowered
}

/// The objective of a solution, negated if it is to be great.
fn goal(graph: &Graph, assignment: &[i64], valuation: &mut Valuation) -> Option<i64> {
    let value = graph.is_solution(assignment, valuation).then(|| graph.objective_values(valuation))??[0];
    Some(if graph.objectives[0].maximize { -value } else { value })
}

#[test]
fn a_relaxation_keeps_the_solutions_up_to_any_bound_and_its_reasons_hold() {
    let mut inferring = 0;
    let cases = for_all(200, |random| {
        let graph = priced::small(random);
        let mut valuation = Valuation::new(&graph.exprs);
        let valued =
            assignments(&graph).into_iter().filter_map(|it| Some((goal(&graph, &it, &mut valuation)?, it)));
        let mut solutions: Vec<_> = valued.collect();
        solutions.sort_unstable();
        let Some(&(most, _)) = solutions.iter().take(random.usize(1..12)).next_back() else { return };
        let mut lowered = relaxed(&graph);
        lowered.solver.add_clause([lowered.objectives[0].at_most(most)]);
        let found = lowered.solver.audit(&lowered.variables, random.seed()).expect("the search is small");
        let expected = solutions.into_iter().filter_map(|(value, it)| (value <= most).then_some(it));
        assert_eq!(found, expected.collect());
        inferring += u64::from(lowered.solver.trail.extra_work > 0);
    });
    assert!(inferring * 2 >= cases, "only {inferring} of {cases} models had a relaxation");
}

#[test]
fn priced_models_agree_with_enumeration() {
    for_all(200, |random| {
        let (graph, settings) = (priced::small(random), settings(random.seed()));
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
    });
}

/// Bellman's recurrence over the sets of nodes visited.
fn shortest_tour(costs: &[Vec<Option<i64>>]) -> Option<i64> {
    let size = costs.len();
    let mut paths = vec![vec![None; size]; 1 << size];
    paths[1][0] = Some(0);
    let extended = |ends: &[Option<i64>], to: usize| {
        (0..size).filter_map(|last| Some(ends[last]? + costs[last][to]?)).min()
    };
    for visited in (3..1_usize << size).step_by(2) {
        for last in (1..size).filter(|last| visited >> last & 1 == 1) {
            paths[visited][last] = extended(&paths[visited ^ (1 << last)], last);
        }
    }
    extended(&paths[(1 << size) - 1], 0)
}

/// The optimum, and the conflicts that it took.
fn optimum(graph: &Graph) -> (Option<i64>, u64) {
    let (settings, mut valuation, mut best) = (settings(0), Valuation::new(&graph.exprs), None);
    let mut engine = Lcg::new(graph, &settings);
    let ending = engine.optimize(&mut |progress| {
        if let Progress::Improved(solution) = progress {
            best = goal(graph, solution, &mut valuation);
        }
    });
    assert_eq!(ending, Ending::Exhausted);
    (best, engine.counters.conflicts)
}

#[test]
fn tours_agree_with_dynamic_programming() {
    for_all_slow(60, |random| {
        let costs = priced::arc_costs(random, random.usize(7..11));
        note(format_args!("{costs:?}"));
        assert_eq!(optimum(&priced::tour(&costs, None)).0, shortest_tour(&costs).map(|it| it + 7));
    });
}

#[test]
fn a_ring_of_points_needs_no_search_in_either_form_of_the_bound() {
    for uphill in [0, 5] {
        let cost = |a: i64, b: i64| {
            10 * (a - b).abs().min(40 - (a - b).abs()) + if (a + 1) % 40 == b { 0 } else { uphill }
        };
        let costs: Vec<Vec<_>> =
            (0..40).map(|a| (0..40).map(|b| (a != b).then(|| cost(a, b))).collect()).collect();
        let (value, conflicts) = optimum(&priced::tour(&costs, None));
        assert_eq!(value, Some(407));
        assert!(conflicts < 5, "{conflicts} conflicts");
    }
}

#[test]
fn the_linear_bound_of_an_assignment_is_its_optimum() {
    let graphs = (0..40).map(|seed| priced::assignment(&Choices::with_seed(seed), 7));
    let is_plain = |graph: &Graph| {
        graph.domains[0].len() == 7 && graph.exprs.range(graph.objectives[0].expr).high < 1 << 20
    };
    let mut tried = 0;
    for graph in graphs.filter(is_plain) {
        let mut lowered = relaxed(&graph);
        assert!(lowered.solver.propagate_and_learn());
        assert_eq!(Some(lowered.solver.trail.lower(lowered.objectives[0])), optimum(&graph).0);
        tried += 1;
    }
    assert!(tried > 5);
}

#[test]
fn the_first_solution_of_a_long_knapsack_is_within_one_item_of_the_bound() {
    let (mut graph, mut random) = (Graph::default(), fastrand::Rng::with_seed(1));
    let items: Vec<_> = (0..3000).map(|_| graph.add_variable(IntSet::range(0, 1))).collect();
    let [weights, profits] =
        [(); 2].map(|()| Vec::from_iter(items.iter().map(|&item| (random.i64(1..=100), item))));
    let (load, capacity) = (graph.exprs.linear(&weights, 0), graph.exprs.constant(40_000));
    let fits = graph.exprs.compare(Relation::LessOrEqual, load, capacity);
    priced::require(&mut graph, fits);
    priced::price(&mut graph, &profits, true);
    let mut lowered = relaxed(&graph);
    assert_eq!(lowered.solver.search(&[], 10), CdclResult::Solved);
    let (trail, goal) = (&lowered.solver.trail, lowered.objectives[0]);
    assert!(trail.lower(goal) - trail.root_lower(goal) <= 100);
}

#[test]
fn clauses_on_priced_variables_raise_the_bound() {
    let mut graph = Graph::default();
    let sets: Vec<_> = (0..9).map(|_| graph.add_variable(IntSet::range(0, 1))).collect();
    for first in 0..9 {
        let is_covered = graph.exprs.or(&[0, 1, 2].map(|step| sets[(first + step) % 9]));
        priced::require(&mut graph, is_covered);
    }
    priced::price(&mut graph, &Vec::from_iter(sets.iter().map(|&set| (10, set))), false);
    let mut lowered = relaxed(&graph);
    assert!(lowered.solver.propagate_and_learn());
    assert_eq!(lowered.solver.trail.lower(lowered.objectives[0]), 37);
}
