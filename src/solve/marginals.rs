//! The probability of each value of each variable.
//!
//! Elimination suits a graph with a narrow structure, and listing suits one with few solutions. They take turns.

use std::ops::ControlFlow;

use super::{EngineChoice, Request, Wanted, solve};
use crate::base::diagnostic::Diag;
use crate::engines::backtrack::{Consistency, make_consistent};
pub(crate) use crate::engines::wcsp::marginals::Distribution;
use crate::engines::wcsp::marginals::{by_elimination, log10_sum};
use crate::graph::{Graph, IntSet};

/// For each turn: the allowance of elimination, and then that of listing. The second takes about a gigabyte.
const TURNS: [(usize, u64); 2] = [(1 << 24, 1 << 18), (1 << 28, u64::MAX)];

/// The graph has no objective and no `over`. The shares follow its own domains. `None` if it is stopped.
pub(crate) fn marginals(graph: &Graph, request: &Request) -> Result<Option<Distribution>, Diag> {
    let domains = match make_consistent(graph, 0, &request.control, None) {
        Consistency::Reached(domains) => domains,
        Consistency::Refuted => {
            return Ok(Some(Distribution { log10_total: f64::NEG_INFINITY, shares: Vec::new() }));
        }
        Consistency::Stopped => return request.control.refusal().map_or(Ok(None), Err),
    };
    for (allowance, work) in TURNS {
        let found = match by_elimination(graph, &domains, allowance, &request.control) {
            None => by_listing(graph, &domains, request, work)?,
            found => found,
        };
        if let Some(mut found) = found {
            for ((shares, left), declared) in found.shares.iter_mut().zip(&domains).zip(&graph.domains) {
                let (total, mut own) = (shares.iter().sum::<f64>(), std::mem::take(shares).into_iter());
                shares.extend(
                    declared.iter().map(|it| {
                        left.contains(it).then(|| own.next()).flatten().map_or(0.0, |it| it / total)
                    }),
                );
            }
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn by_listing(
    graph: &Graph,
    domains: &[IntSet],
    request: &Request,
    work: u64,
) -> Result<Option<Distribution>, Diag> {
    let plain = Graph { weights: Vec::new(), weighted: false, ..graph.clone() };
    let (control, wanted) = (request.control.part(work), Wanted::by_model(true));
    let values = Vec::from_iter(domains.iter().map(|it| Vec::from_iter(it.iter())));
    // The weights are held as multiples of the heaviest so far.
    let (mut shares, mut unit) =
        (Vec::from_iter(values.iter().map(|it| vec![0.0; it.len()])), f64::NEG_INFINITY);
    let mut log10_total = f64::NEG_INFINITY;
    let request = Request {
        engine: EngineChoice::Auto,
        wanted,
        gap: None,
        control: control.clone(),
        ..request.clone()
    };
    let outcome = solve(&plain, &request, &mut |_, found| {
        control.add_work(0, 1 + graph.exprs.len() as u64 / 256);
        if let Some(weight) = graph.log10_weight(found.valuation) {
            if weight > unit {
                let scale = 10_f64.powf(std::mem::replace(&mut unit, weight) - weight);
                shares.iter_mut().flatten().for_each(|it| *it *= scale);
            }
            let own = 10_f64.powf(weight - unit);
            for ((shares, values), value) in shares.iter_mut().zip(&values).zip(found.assignment) {
                shares[values.partition_point(|it| it < value)] += own;
            }
            log10_total = log10_sum(log10_total, weight);
        }
        ControlFlow::Continue(())
    })?;
    Ok(outcome.complete.then_some(Distribution { log10_total, shares }))
}

#[cfg(test)]
mod tests {
    use std::num::NonZeroUsize;

    use super::{Distribution, by_listing, log10_sum, marginals};
    use crate::base::Control;
    use crate::graph::random::{Choices, any_graph, assignments, for_all};
    use crate::graph::{Factor, Graph, IntSet, Origin, Relation, Valuation};
    use crate::solve::{EngineChoice, Request, Wanted};

    fn assert_exact(graph: &Graph) {
        let (wanted, threads, control) =
            (Wanted::by_model(true), Some(NonZeroUsize::MIN), Control::default());
        let request = Request { engine: EngineChoice::Auto, wanted, threads, seed: 0, gap: None, control };
        let mut valuation = Valuation::new(&graph.exprs);
        let weighed = assignments(graph).into_iter().filter_map(|it| {
            graph
                .is_solution(&it, &mut valuation)
                .then(|| graph.log10_weight(&valuation))?
                .map(|weight| (it, weight))
        });
        let all: Vec<_> = weighed.collect();
        let total = all.iter().map(|it| it.1).fold(f64::NEG_INFINITY, log10_sum);
        let listed = by_listing(graph, &graph.domains, &request, u64::MAX);
        for (Distribution { log10_total, shares }, is_scaled) in
            [(marginals(graph, &request), true), (listed, false)].map(|it| (it.0.unwrap().unwrap(), it.1))
        {
            assert!(
                log10_total == total || (log10_total - total).abs() < 1e-9 * total.abs().max(1.0),
                "{log10_total} for {total}"
            );
            for (variable, shares) in shares.iter().enumerate().filter(|_| !all.is_empty()) {
                let scale = if is_scaled { 1.0 } else { shares.iter().sum() };
                for (value, share) in graph.domains[variable].iter().zip(shares) {
                    let own: f64 = all
                        .iter()
                        .filter(|it| it.0[variable] == value)
                        .map(|it| 10_f64.powf(it.1 - total))
                        .sum();
                    assert!((share / scale - own).abs() < 1e-9, "{share} for {own}");
                }
            }
        }
    }

    #[test]
    fn they_agree_with_plain_enumeration() {
        for_all(400, |random| {
            assert_exact(&Graph {
                objectives: Vec::new(),
                units: Vec::new(),
                over: None,
                ..any_graph(random)
            })
        });
    }

    /// Its sums repeat their variables, so that they are cut although they can be enumerated.
    fn wide_graph(random: &Choices) -> Graph {
        let mut graph = Graph { weighted: true, ..Graph::default() };
        let mut operands: Vec<_> =
            (0..5).map(|_| graph.add_variable(IntSet::range(random.i64(-1..1), 1))).collect();
        for _ in random.rounds(1, 4) {
            let exprs = &mut graph.exprs;
            let tests = Vec::from_iter((0..12).map(|_| {
                exprs.compare(Relation::LessOrEqual, random.pick(&operands), random.pick(&operands))
            }));
            let wide = match random.u8(..4) {
                0 => exprs.and(&tests),
                1 => exprs.or(&tests),
                _ => exprs.linear(
                    &Vec::from_iter(tests.iter().map(|&it| (random.i64(-1..3), it))),
                    random.i64(-9..2),
                ),
            };
            let expr = exprs.compare(
                random.pick(&[Relation::Equal, Relation::NotEqual, Relation::LessOrEqual]),
                wide,
                random.pick(&operands),
            );
            match random.bool() {
                true => graph.constraints.push(Factor { expr, origin: Origin(0) }),
                false => {
                    graph.weights.push(Factor { expr: exprs.linear(&[(2, expr)], 1), origin: Origin(0) })
                }
            }
            operands.push(wide);
        }
        graph
    }

    #[test]
    fn running_totals_change_nothing() {
        for_all(100, |random| assert_exact(&wide_graph(random)));
    }
}
