//! Random models of the kinds that get a relaxation: packings, assignments and tours.

use crate::graph::random::{Choices, noted};
use crate::graph::{Expr, ExprId, Factor, Global, Graph, IntSet, Objective, Optional, Origin, Relation};

pub(super) fn require(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

/// Mostly 1, but in some models so large that a double cannot tell neighbouring costs' sums apart.
fn magnitude(random: &Choices) -> i64 {
    [1, 1, 1, 1000, 1 << 36, 1 << 52][random.usize(..6)]
}

fn lookup(graph: &mut Graph, index: ExprId, values: &[i64]) -> ExprId {
    let options = values.iter().map(|&value| graph.exprs.constant(value)).collect();
    graph.exprs.element(index, options)
}

pub(super) fn price(graph: &mut Graph, terms: &[(i64, ExprId)], maximize: bool) {
    let expr = graph.exprs.linear(terms, 7);
    let defined = graph.exprs.defined(expr);
    require(graph, defined);
    graph.objectives.push(Objective { maximize, expr });
}

/// Rows of either sign, and some clauses, on `size` variables of two or three values.
pub(super) fn packing(random: &Choices, size: usize) -> Graph {
    let mut graph = Graph::default();
    let (unit, low) = (magnitude(random), random.i64(-1..=0));
    let domains: Vec<_> =
        (0..size).map(|_| IntSet::range(low, low + 1 + i64::from(random.one_in(5)))).collect();
    let items: Vec<_> = domains.into_iter().map(|domain| graph.add_variable(domain)).collect();
    let terms = |random: &Choices| -> Vec<_> {
        items.iter().map(|&item| (random.i64(-2..20) * unit + random.i64(0..3), item)).collect()
    };
    for _ in random.rounds(1, 3) {
        let row = terms(random);
        let limit = row.iter().map(|term| term.0 * (low + random.i64(0..=1))).sum();
        let (sum, limit) = (graph.exprs.linear(&row, 0), graph.exprs.constant(limit));
        let relation = if random.one_in(8) { Relation::Equal } else { Relation::LessOrEqual };
        let fits = graph.exprs.compare(relation, sum, limit);
        require(&mut graph, fits);
    }
    let booleans: Vec<_> = (0..size).filter(|&at| low == 0 && graph.domains[at].len() == 2).collect();
    for _ in 0..if booleans.len() > 2 { random.usize(..3) } else { 0 } {
        let chosen = random.choose_multiple(booleans.iter(), 3);
        let parts: Vec<_> = chosen
            .iter()
            .map(|&&at| if random.one_in(4) { items[at] } else { graph.exprs.not(items[at]) })
            .collect();
        let clause = graph.exprs.or(&parts);
        require(&mut graph, clause);
    }
    let mut profits = terms(random);
    if random.one_in(4) {
        let other = terms(random);
        let both = [profits, other].map(|terms| Optional::always(graph.exprs.linear(&terms, 0)));
        profits = vec![(1, graph.exprs.add(Expr::Min(both.into())))];
    }
    price(&mut graph, &profits, true);
    graph
}

/// Each of `size` jobs pays for its machine. The machines are all different, or each has a capacity.
pub(super) fn assignment(random: &Choices, size: usize) -> Graph {
    let mut graph = Graph::default();
    let (unit, are_different) = (magnitude(random), random.bool());
    let machines = if are_different { size } else { 3 };
    let jobs: Vec<_> = (0..size).map(|_| graph.add_variable(IntSet::range(0, machines as i64 - 1))).collect();
    if are_different {
        let different =
            graph.exprs.global(Global::AllDifferent(jobs.iter().copied().map(Optional::always).collect()));
        require(&mut graph, different);
    }
    for machine in (0..machines as i64).filter(|_| !are_different) {
        let (machine, capacity) = (graph.exprs.constant(machine), graph.exprs.constant(2 * size as i64));
        let loads =
            jobs.iter().map(|&job| (random.i64(1..10), graph.exprs.compare(Relation::Equal, job, machine)));
        let loads: Vec<_> = loads.collect();
        let load = graph.exprs.linear(&loads, 0);
        let fits = graph.exprs.compare(Relation::LessOrEqual, load, capacity);
        require(&mut graph, fits);
    }
    let costs = jobs.iter().map(|&job| {
        let costs: Vec<_> = (0..machines).map(|_| random.i64(0..30) * unit).collect();
        (1, lookup(&mut graph, job, &costs))
    });
    let costs: Vec<_> = costs.collect();
    price(&mut graph, &costs, random.bool());
    graph
}

/// The cost of each arc, if it may be taken. Half of the tables are symmetric.
pub(super) fn arc_costs(random: &Choices, size: usize) -> Vec<Vec<Option<i64>>> {
    let (unit, is_symmetric, spread) = (magnitude(random), random.bool(), random.i64(2..40));
    let drawn: Vec<_> = (0..size * size).map(|_| random.i64(-3..spread) * unit + random.i64(0..2)).collect();
    let arc = |a: usize, b: usize| {
        let at = if is_symmetric { a.min(b) * size + a.max(b) } else { a * size + b };
        (a != b && (b == (a + 1) % size || !random.one_in(8))).then_some(drawn[at])
    };
    (0..size).map(|a| (0..size).map(|b| arc(a, b)).collect()).collect()
}

/// The shortest tour. Some nodes pay by a lookup and others by a sum over their arcs. A `toll` adds a last variable,
/// which costs too, and is at least the first node's successor.
pub(super) fn tour(costs: &[Vec<Option<i64>>], toll: Option<i64>) -> Graph {
    let mut graph = Graph::default();
    let allowed =
        |row: &Vec<Option<i64>>| (0..).zip(row).filter_map(|(to, cost)| cost.and(Some(to))).collect();
    let next: Vec<_> = costs.iter().map(|row| graph.add_variable(allowed(row))).collect();
    let circuit = graph.exprs.global(Global::Circuit(next.clone()));
    require(&mut graph, circuit);
    let mut terms = Vec::new();
    for (from, row) in costs.iter().enumerate() {
        let row: Vec<_> = row.iter().map(|cost| cost.unwrap_or(0)).collect();
        if from % 3 != 2 {
            terms.push((1, lookup(&mut graph, next[from], &row)));
            continue;
        }
        for (to, cost) in (0..).zip(row) {
            let to = graph.exprs.constant(to);
            terms.push((cost, graph.exprs.compare(Relation::Equal, next[from], to)));
        }
    }
    if let Some(toll) = toll {
        let paid = graph.add_variable(IntSet::range(1, 3));
        let is_enough = graph.exprs.compare(Relation::LessOrEqual, next[0], paid);
        require(&mut graph, is_enough);
        terms.push((toll, paid));
    }
    price(&mut graph, &terms, false);
    graph
}

/// Small enough for plain enumeration.
pub(super) fn small(random: &Choices) -> Graph {
    noted(match random.u8(..4) {
        0 => assignment(random, 4),
        1 => tour(&arc_costs(random, random.usize(4..=5)), random.one_in(3).then(|| random.i64(-3..=3))),
        _ => packing(random, 8),
    })
}

/// Large enough for a search of many turns.
pub(super) fn medium(random: &Choices) -> Graph {
    noted(match random.u8(..4) {
        0 => assignment(random, 8),
        1 => tour(&arc_costs(random, 9), random.one_in(3).then_some(4)),
        _ => packing(random, 18),
    })
}
