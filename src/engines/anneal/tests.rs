use super::Anneal;
use super::sum::CellId;
use crate::base::{Control, Params};
use crate::engines::{Engine, Progress, Settings};
use crate::graph::random::{Choices, any_graph, for_all, optimal_solutions};
use crate::graph::{ExprId, Factor, Graph, IntSet, Objective, Origin, Relation, Valuation};

fn settings(random: &Choices) -> Settings {
    let mut params = Params::default();
    let anneal = &mut params.anneal;
    (anneal.anneal_first_run, anneal.anneal_first_run_by_size, anneal.anneal_samples) = (16, 0, 20);
    (anneal.anneal_shortest_sweep, anneal.anneal_widest_table) = (16, random.pick(&[1100, 4]));
    Settings { threads: 1, seed: random.seed(), control: Control::new(params) }
}

fn costs(graph: &Graph, solution: &[i64]) -> Vec<i64> {
    let mut valuation = Valuation::new(&graph.exprs);
    assert!(graph.is_solution(solution, &mut valuation), "{solution:?} is no solution");
    graph.objectives.iter().map(|it| it.cost(&valuation).expect("it is defined")).collect()
}

/// Checks each report, and every cell after the turn. Gives the last costs.
fn take_turn(
    graph: &Graph,
    engine: &mut Anneal<'_>,
    work: u64,
    mut last: Option<Vec<i64>>,
) -> Option<Vec<i64>> {
    engine.settings.control.limit_turn(Some(work));
    engine.optimize(&mut |progress| {
        let Progress::Improved(solution) = progress else { panic!("it proves nothing") };
        let costs = costs(graph, solution);
        assert!(last.as_ref().is_none_or(|last| costs < *last), "{costs:?} is no better than {last:?}");
        last = Some(costs);
    });
    let network = &mut engine.walk.network;
    for at in 0..network.cells.len() {
        assert_eq!(network.afresh(at as CellId), network.cells[at].kept, "cell {at}");
    }
    assert_eq!(network.broken, network.cells.iter().filter(|it| it.is_broken()).count());
    last
}

/// Checks that so many in a hundred of the graphs that have an optimum are annealed to it.
fn check(graphs: fn(&Choices) -> Graph, work: u64, percent: u64) {
    let (mut solvable, mut reached) = (0, 0);
    for_all(200, |random| {
        let (graph, settings) = (graphs(random), settings(random));
        let presolved = (&graph).into();
        let Some(mut engine) = Anneal::new(&presolved, &settings) else { return };
        let found = take_turn(&graph, &mut engine, work, None);
        let Some(optimum) = optimal_solutions(&graph).into_iter().next() else { return };
        let least = Some(costs(&graph, &optimum));
        (solvable, reached) = (solvable + 1, reached + u64::from(found == least));
        engine.offer(&optimum);
        assert_eq!(take_turn(&graph, &mut engine, work / 4, least.clone()), least);
    });
    assert!(100 * reached >= percent * solvable && solvable > 0, "{reached} of {solvable}");
}

#[test]
fn reports_are_ever_better_solutions_and_mostly_end_at_the_optimum() {
    check(any_graph, 40, 80);
}

fn total(graph: &mut Graph, items: impl IntoIterator<Item = ExprId>) -> ExprId {
    graph.exprs.linear(&Vec::from_iter(items.into_iter().map(|it| (1, it))), 0)
}

fn require(graph: &mut Graph, relation: Relation, left: ExprId, right: ExprId) {
    let expr = graph.exprs.compare(relation, left, right);
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

/// Two courses in two periods and two rooms, with a variable for whether a course meets in a period.
fn timetable(random: &Choices) -> Graph {
    let (mut graph, mut prices) = (Graph::default(), Vec::new());
    let held = [[[(); 2]; 2]; 2].map(|it| it.map(|it| it.map(|()| graph.add_variable(IntSet::range(0, 1)))));
    for course in held {
        let meets = course.map(|rooms| {
            let (meets, count) = (graph.add_variable(IntSet::range(0, 1)), total(&mut graph, rooms));
            require(&mut graph, Relation::Equal, count, meets);
            prices.extend(rooms.map(|it| (random.i64(0..9), it)));
            meets
        });
        let (count, lectures) = (total(&mut graph, meets), graph.exprs.constant(random.i64(1..=2)));
        require(&mut graph, Relation::Equal, count, lectures);
    }
    for (period, room) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let count = total(&mut graph, held.map(|course| course[period][room]));
        require(&mut graph, Relation::LessOrEqual, count, ExprId::TRUE);
    }
    let settled = held[0][random.usize(..2)][0];
    require(&mut graph, Relation::Equal, settled, random.pick(&[ExprId::FALSE, ExprId::TRUE]));
    let expr = graph.exprs.linear(&prices, 0);
    graph.objectives.push(Objective { maximize: random.bool(), expr });
    graph
}

#[test]
fn tokens_reach_the_best_timetable() {
    check(timetable, 40, 98);
}

#[test]
fn a_count_of_counts_gets_one_token_for_each_lecture() {
    let random = Choices::with_seed(1);
    let (graph, settings) = (timetable(&random), settings(&random));
    let presolved = (&graph).into();
    let engine = Anneal::new(&presolved, &settings).expect("it suits");
    assert_eq!(engine.definitions.of.iter().flatten().count(), 4);
    assert_eq!(Vec::from_iter(engine.definitions.cardinalities.iter().map(|it| it.members.len())), [4, 4]);
}

#[test]
fn definitions_that_form_a_cycle_leave_one_variable_free() {
    let mut graph = Graph::default();
    let ring = [(); 3].map(|()| graph.add_variable(IntSet::range(-9, 9)));
    for (at, step) in [1, 2, -3].into_iter().enumerate() {
        let next = graph.exprs.shifted(ring[(at + 1) % 3], step);
        let next = graph.exprs.add(crate::graph::Expr::Abs(next));
        require(&mut graph, Relation::Equal, ring[at], next);
    }
    graph.objectives.push(Objective { maximize: true, expr: ring[0] });
    let settings = settings(&Choices::with_seed(0));
    let presolved = (&graph).into();
    let mut engine = Anneal::new(&presolved, &settings).expect("it suits");
    assert_eq!(engine.walk.decisions.all.len(), 1);
    assert_eq!(take_turn(&graph, &mut engine, 100, None), Some(vec![-9]));
}

#[test]
fn a_lookup_that_no_value_of_a_domain_defines_gives_no_solution() {
    let mut graph = Graph::default();
    let index = graph.add_variable(IntSet::from_ranges([(-1, -1), (1, 1)]));
    let chosen = graph.exprs.element(index, [index].into());
    require(&mut graph, Relation::Equal, chosen, ExprId::TRUE);
    let settings = settings(&Choices::with_seed(0));
    let presolved = (&graph).into();
    let found = Anneal::new(&presolved, &settings).and_then(|mut it| take_turn(&graph, &mut it, 20, None));
    assert_eq!(found, None);
}
