//! Random routing models in several spellings, against the learning engine.

use super::RouteSearch;
use super::plan::{FaultPrices, RoutePlan};
use super::variables::RouteVariables;
use super::walk::RouteWalk;
use crate::base::Control;
use crate::engines::lcg::Lcg;
use crate::engines::route_bounds::RouteBounds;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{Choices, for_all, for_all_slow, note};
use crate::graph::{Graph, Valuation};
use crate::lang::compile::tests::model;
use crate::presolve::Presolved;

fn data(random: &Choices, stops: usize) -> String {
    let list =
        |count: usize, low, high| format!("{:?}", Vec::from_iter((0..count).map(|_| random.i64(low..high))));
    let skew = random.pick(&["0", "(a * 3 + b) mod 4"]);
    format!(
        "let n = {stops}; let C = 1..n;
        param x[0..n]: int = {}; param y[0..n]: int = {}; param q[C]: int = {}; param opens[C]: int = {};
        let d[a in 0..n, b in 0..n] = if a == b then 0 else 1 + abs(x[a] - x[b]) + abs(y[a] - y[b]) + {skew};
        let limit = {}; let width = {};\n",
        list(stops + 1, 0, 9),
        list(stops + 1, 0, 9),
        list(stops, 1, 5),
        list(stops, 0, 25),
        random.i64(2..4) * stops as i64 - 2,
        random.pick(&[12, 25, 60]),
    )
}

/// Each of some statements, or none.
fn some(random: &Choices, one_in: u64, statements: &[&str]) -> String {
    statements.iter().filter(|_| random.one_in(one_in)).map(|it| format!("{it}\n")).collect()
}

fn with_sequences(random: &Choices, stops: usize, has_side_rules: bool) -> String {
    let mut text = data(random, stops)
        + "var r[1..2]: sequence of C; let km[v in 1..2] = sum(d[a, b] for (a, b) in legs(r[v], 0, 0));\n";
    text += &some(
        random,
        2,
        &[
            "for v in 1..2 { constraint sum(q[c] for c in r[v]) <= limit + v; }",
            "var t[c in C]: opens[c]..opens[c] + width; for v in 1..2, (a, b) in legs(r[v]) { constraint t[b] >= t[a] + d[a, b]; }",
            "for v in 1..2 { constraint km[v] <= 9 * n; }",
            "constraint size(r[1]) <= 3; constraint 2 not in r[2];",
        ],
    );
    let mut costs = vec!["", " + 7 * count(size(r[v]) > 0 for v in 1..2)", " + km[2]"];
    if has_side_rules {
        text += &some(
            random,
            3,
            &[
                "for v in 1..2 { constraint not (1 in r[v] and 3 in r[v]); }",
                "for v in 1..2 { constraint 4 in r[v] implies position(r[v], 4) < position(r[v], 1); }",
                "var van: 1..2; constraint 3 in r[van] and 2 not in r[van];",
                "constraint 1 in r[1];",
            ],
        );
        costs.push(" + max(km)");
    }
    let cost = random.pick(&costs);
    text + &match random.u8(..3) {
        0 => format!(
            "constraint disjoint(r); maximize sum(5 * q[c] for v in 1..2, c in r[v]) - (sum(km){cost});"
        ),
        _ => format!("constraint partition(r); minimize sum(km){cost};"),
    }
}

fn with_successors(random: &Choices, stops: usize) -> String {
    let text = data(random, stops)
        + "let S = 1..n + 2; let at[s in S] = if s in C then s else 0; var next[S]: S; constraint circuit(next);\n";
    let load = random.pick(&[
        "var load[c in C]: q[c]..limit; for a in C, b in C where a != b { constraint next[a] == b implies load[b] >= load[a] + q[b]; }",
        "var load[s in S]: if s in C then 0..limit else 0..0; let gain[s in S] = if s in C then q[s] else 0;
        for s in S { constraint next[s] in C implies load[next[s]] == load[s] + gain[next[s]]; }",
        "var left[c in C]: 0..limit - q[c]; for a in C, b in C where a != b { constraint next[a] != b or left[b] + q[b] <= left[a]; }",
    ]);
    let times = "var t[c in C]: opens[c]..opens[c] + width; for a in C, b in C where a != b { constraint next[a] == b implies t[b] >= t[a] + d[a, b]; }";
    let cost = random.pick(&[
        "minimize sum(d[at[s], at[next[s]]] for s in S);",
        "var leg[S]: 0..99; var total: 0..999; for s in S { constraint leg[s] == d[at[s], at[next[s]]]; }
        constraint total >= sum(leg); minimize total;",
    ]);
    format!("{text}{load}\n{}{cost}", some(random, 2, &[times, "constraint next[1] != 2;"]))
}

fn settings() -> Settings {
    Settings { threads: 1, seed: 0, control: Control::default() }
}

/// The last solution, which is checked, and the last bound.
fn run(graph: &Graph, engine: &mut dyn Engine, found: &mut (Option<Vec<i64>>, Option<i64>)) -> Ending {
    engine.optimize(&mut |progress| match progress {
        Progress::Improved(solution) => {
            assert!(graph.is_solution(solution, &mut Valuation::new(&graph.exprs)));
            found.0 = Some(solution.to_vec());
        }
        Progress::Bound(bound) => found.1 = Some(if graph.objectives[0].maximize { -bound } else { bound }),
    })
}

/// The best cost that the search finds in so much work.
fn searched(graph: &Presolved<'_>, work: u64) -> Option<i64> {
    let (settings, mut found) = (settings(), Default::default());
    let mut search = RouteSearch::new(graph, &settings).unwrap();
    while settings.control.work() < work {
        settings.control.limit_turn(Some(work - settings.control.work()));
        run(graph, &mut search, &mut found);
    }
    graph.objectives[0].cost(&Valuation::of(&graph.exprs, &found.0?))
}

#[test]
fn the_search_mostly_finds_the_optimum_and_no_bound_passes_it() {
    let (mut solvable, mut reached, mut proved) = (0, 0, 0);
    for_all_slow(16, |random| {
        let text =
            if random.one_in(3) { with_successors(random, 5) } else { with_sequences(random, 5, true) };
        note(&text);
        let (model, settings, mut exact, mut bounded) =
            (model(&text), settings(), Default::default(), Default::default());
        let graph = Presolved::from(&model.graph);
        assert_eq!(run(&graph, &mut Lcg::new(&model.graph, &settings), &mut exact), Ending::Exhausted);
        let optimum =
            exact.0.as_ref().and_then(|it| graph.objectives[0].cost(&Valuation::of(&graph.exprs, it)));
        let ending = RouteBounds::new(&graph, &settings).map(|mut it| run(&graph, &mut it, &mut bounded));
        assert!(
            optimum.is_none() || (ending != Some(Ending::Exhausted) && bounded.1 <= optimum),
            "{bounded:?} for {optimum:?}"
        );
        solvable += u64::from(optimum.is_some());
        reached += u64::from(optimum.is_some() && searched(&graph, 1500) == optimum);
        proved += u64::from(optimum.is_some() && bounded.1 == optimum);
    });
    assert!(
        10 * reached >= 8 * solvable && 8 * proved >= solvable && solvable > 0,
        "{reached} and {proved} of {solvable}"
    );
}

#[test]
fn a_plan_is_priced_as_the_graph_judges_it() {
    for_all(60, |random| {
        let text = with_sequences(random, 6, false);
        note(&text);
        let (model, control) = (model(&text), Control::default());
        let graph = Presolved::from(&model.graph);
        let problem = graph.routing(&control).unwrap();
        assert!(problem.side_rules.is_empty() && problem.side_costs.is_empty());
        let (mut stops, mut plan) = (problem.stops.clone(), RoutePlan::new(problem));
        random.shuffle(&mut stops);
        stops.retain(|&it| problem.is_required[it as usize] || random.bool());
        let second = stops.split_off(random.usize(..=stops.len()));
        plan.reset(&[stops, second]);
        let variables = RouteVariables::new(&graph, problem);
        let mut values = variables.blank();
        for (vehicle, route) in problem.vehicles.iter().zip(&plan.routes) {
            variables.write(vehicle, &route.nodes, &mut |variable, value| values[variable.index()] = value);
        }
        let (arcs, penalty) = plan.totals(&FaultPrices { loads: vec![1.0; 9], clocks: vec![1.0; 9] });
        let mut valuation = Valuation::new(&graph.exprs);
        let cost = graph
            .is_solution(&values, &mut valuation)
            .then(|| graph.objectives[0].cost(&valuation).unwrap().into());
        assert_eq!(cost, (penalty == 0.0 && arcs < 1 << 40).then_some(problem.constant + i128::from(arcs)));
    });
}

#[test]
fn a_move_changes_the_totals_by_its_price() {
    for_all(40, |random| {
        let text = if random.bool() { with_successors(random, 7) } else { with_sequences(random, 7, false) };
        note(&text);
        let (model, control) = (model(&text), Control::default());
        let graph = Presolved::from(&model.graph);
        let mut walk =
            RouteWalk::new(graph.routing(&control).unwrap(), &control.params().routing, random.seed());
        walk.complete();
        for _ in 0..60 {
            let Some(splices) = walk.draw_move() else { continue };
            let price: f64 = splices.iter().map(|it| walk.plan.price(it, &walk.prices)).sum();
            let before = walk.plan.totals(&walk.prices);
            walk.plan.apply(&splices);
            let after = walk.plan.totals(&walk.prices);
            assert!(
                (price - ((after.0 - before.0) as f64 + after.1 - before.1)).abs() < 0.6,
                "{price} from {before:?} to {after:?}"
            );
            if random.bool() {
                walk.plan.keep()
            } else {
                walk.plan.undo()
            }
            for (route, vehicle) in walk.plan.routes.iter().zip(0..) {
                assert!(
                    route
                        .stops()
                        .iter()
                        .zip(1..)
                        .all(|(&stop, place)| walk.plan.places[stop as usize] == (vehicle, place))
                );
            }
            let required =
                walk.plan.problem.stops.iter().filter(|&&it| walk.plan.problem.is_required[it as usize]);
            assert!(required.clone().all(|stop| walk.plan.routes.iter().any(|it| it.stops().contains(stop))));
        }
    });
}

#[test]
fn one_tour_is_optimal_whether_or_not_direction_matters() {
    for_all_slow(6, |random| {
        let text = data(random, 10)
            + "var tour: permutation of C; minimize sum(d[a, b] for (a, b) in legs(tour, 0, 0));";
        note(&text);
        let (model, settings, mut bounded) = (model(&text), settings(), Default::default());
        let graph = Presolved::from(&model.graph);
        run(&graph, &mut RouteBounds::new(&graph, &settings).unwrap(), &mut bounded);
        assert_eq!(searched(&graph, 2000), bounded.1);
    });
}
