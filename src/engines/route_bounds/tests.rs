//! The bounds on circuits, against the cheapest of all orders.

use super::RouteBounds;
use crate::base::{Control, Params};
use crate::engines::{Engine, Progress, Settings};
use crate::graph::random::{Choices, for_all};
use crate::graph::{ExprId, Factor, Global, Graph, IntSet, Objective, Origin, Relation};
use crate::presolve::Presolved;

/// The first nodes are depots. Between two others the level rises within their windows.
struct DrawnRoutes {
    depots: usize,
    costs: Vec<Vec<i64>>,
    rises: Vec<Vec<i64>>,
    windows: Vec<(i64, i64)>,
}

impl DrawnRoutes {
    fn drawn(random: &Choices, size: usize, depots: usize) -> Self {
        let unit = [1, 1, 1000, 1 << 30][random.usize(..4)];
        let table = |low, high, unit: i64| -> Vec<Vec<_>> {
            (0..size).map(|_| (0..size).map(|_| random.i64(low..high) * unit).collect()).collect()
        };
        let (mut costs, rises) = (table(-3, 30, unit), table(2, 6, 1));
        if random.bool() {
            (0..size).for_each(|a| (0..a).for_each(|b| costs[a][b] = costs[b][a]));
        }
        let windows = (0..size).map(|_| (random.i64(-4..5), random.i64(5..16))).collect();
        Self { depots, costs, rises, windows }
    }

    /// The objective is 7 more than the costs. It and the rules are spelt in one of several ways.
    fn graph(&self, random: &Choices) -> Graph {
        let (mut graph, size) = (Graph::default(), self.costs.len());
        let [maximize, falls, is_named] = [(); 3].map(|()| random.bool());
        let next: Vec<_> = (0..size).map(|_| graph.add_variable(IntSet::range(0, size as i64 - 1))).collect();
        let mut rules = vec![graph.exprs.global(Global::Circuit(next.clone()))];
        let domain = |&(low, high): &(i64, i64)| {
            if falls { IntSet::range(-high, -low) } else { IntSet::range(low, high) }
        };
        let levels: Vec<_> = self.windows.iter().map(|it| graph.add_variable(domain(it))).collect();
        let exprs = &mut graph.exprs;
        for (a, b) in (self.depots..size).flat_map(|a| (self.depots..size).map(move |b| (a, b))) {
            let head = exprs.constant(b as i64);
            let taken = exprs.compare(Relation::Equal, next[a], head);
            let (lesser, greater) = if falls { (b, a) } else { (a, b) };
            let least = exprs.shifted(levels[lesser], self.rises[a][b]);
            let rises = exprs.compare(Relation::LessOrEqual, least, levels[greater]);
            rules.extend((a != b && self.depots > 0).then(|| exprs.implies(taken, rises)));
        }
        let mut terms = Vec::<(i64, ExprId)>::new();
        for (row, &successor) in self.costs.iter().zip(&next) {
            let options = row.iter().map(|&cost| graph.exprs.constant(cost)).collect();
            let mut cost = graph.exprs.element(successor, options);
            if is_named {
                let name = graph.add_variable(IntSet::range(-1 << 44, 1 << 44));
                rules.push(graph.exprs.compare(Relation::Equal, name, std::mem::replace(&mut cost, name)));
            }
            terms.push((if maximize { -1 } else { 1 }, cost));
        }
        let expr = graph.exprs.linear(&terms, if maximize { -7 } else { 7 });
        graph.objectives.push(Objective { maximize, expr });
        graph.constraints.extend(rules.into_iter().map(|expr| Factor { expr, origin: Origin(0) }));
        graph
    }

    /// The cheapest way to end a path from node 0 whose last node has this level.
    fn cheapest(&self, last: usize, level: i64, visited: u32) -> Option<i64> {
        let size = self.costs.len();
        if visited.count_ones() as usize == size {
            return Some(self.costs[last][0] + 7);
        }
        let ways = (0..size).filter(|to| visited >> to & 1 == 0).filter_map(|to| {
            let (low, high) = self.windows[to];
            let is_linked = self.depots > 0 && last.min(to) >= self.depots;
            let level = if is_linked { low.max(level + self.rises[last][to]) } else { low };
            Some(
                self.costs[last][to]
                    + (level <= high).then(|| self.cheapest(to, level, visited | 1 << to))??,
            )
        });
        ways.min()
    }
}

/// On the cost, by the one method that is on.
fn bound(graph: &Graph, on: &str) -> Option<i64> {
    let mut params = Params::default();
    params.bounds.tree_neighbours = 2;
    (params.bounds.tree_rounds, params.bounds.route_rounds, params.bounds.route_levels) = (20, 200, 12);
    ["held_karp", "q_routes", "route_cuts"]
        .iter()
        .for_each(|&it| params.set(it, &(it == on).to_string()).unwrap());
    let (settings, mut found) = (Settings { threads: 1, seed: 0, control: Control::new(params) }, None);
    RouteBounds::new(&Presolved::from(graph), &settings)?.optimize(&mut |progress| {
        if let Progress::Bound(bound) = progress {
            found = Some(if graph.objectives[0].maximize { -bound } else { bound });
        }
    });
    found
}

/// Checks that no bound passes the optimum, and that so many in a hundred reach it.
fn check(on: &str, depots: &[usize], percent: u64) {
    let (mut solvable, mut tight) = (0, 0);
    for_all(120, |random| {
        let routing = DrawnRoutes::drawn(random, random.usize(5..8), random.pick(depots));
        let Some(optimum) = routing.cheapest(0, 0, 1) else { return };
        let found = bound(&routing.graph(random), on);
        assert!(found <= Some(optimum), "{found:?} is above {optimum}");
        let largest = routing.costs.iter().flatten().max().expect("there are arcs");
        (solvable, tight) = (solvable + 1, tight + u64::from(found >= Some(optimum - largest / 30)));
    });
    assert!(100 * tight >= percent * solvable && solvable > 0, "{tight} of {solvable} bounds are tight");
}

#[test]
fn the_bound_by_trees_holds_and_is_mostly_tight() {
    check("held_karp", &[0], 70);
    check("held_karp", &[1, 2], 15);
}

#[test]
fn the_bound_by_routes_holds_and_is_often_tight() {
    check("q_routes", &[1, 2], 25);
}

#[test]
fn the_tree_search_ends_at_the_optimum_of_its_relaxation() {
    check("route_cuts", &[0], 100);
    check("route_cuts", &[1], 90);
    check("route_cuts", &[2], 10);
}

#[test]
fn with_all_switched_off_there_is_no_bound() {
    let random = Choices::with_seed(0);
    let graph = DrawnRoutes::drawn(&random, 6, 2).graph(&random);
    assert!(bound(&graph, "held_karp").is_some());
    assert_eq!(bound(&graph, "none"), None);
}
