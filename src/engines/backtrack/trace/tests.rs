//! Replays traces of random graphs against the plain definitions.

use std::ops::ControlFlow;

use super::{Cause, Step};
use crate::engines::Engine;
use crate::engines::backtrack::tests::{all_strategies, settings};
use crate::engines::backtrack::{Backtrack, Strategies};
use crate::graph::random::{for_all, note};
use crate::graph::{Graph, IntSet, Valuation, VarId, random};
use crate::presolve::split::split;

#[test]
fn a_trace_has_the_operations_of_the_search_and_changes_nothing() {
    for_all(60, |random| {
        let graph = if random.one_in(8) { random::binary_graph(random) } else { random::any_graph(random) };
        for strategies in all_strategies() {
            note(format_args!("{strategies:?}"));
            let mut told = 0;
            let listener = |_, step: Step<'_>| {
                if let Step::Start { operation, .. } | Step::Try { operation, .. } = step {
                    told += 1;
                    assert_eq!(operation, told);
                }
                ControlFlow::Continue(())
            };
            let statistics = {
                let mut traced = Backtrack::traced(&graph, strategies, &settings(), Box::new(listener));
                random::assert_agrees_with_enumeration(&graph, &mut traced);
                traced.statistics()
            };
            let mut untraced = Backtrack::new(&graph, strategies, &settings());
            random::assert_agrees_with_enumeration(&graph, &mut untraced);
            assert_eq!((told, &statistics), (statistics.operations, &untraced.statistics()));
        }
    });
}

/// The domains that a reader of the trace would write down, for each call in progress.
struct Reader<'a> {
    graph: &'a Graph,
    domains: Vec<Vec<IntSet>>,
    /// The values that each call has neither tried nor skipped.
    untold: Vec<IntSet>,
    claims: usize,
}

impl Reader<'_> {
    /// No assignment from the domains gives the variable one of the values and keeps the cited rules.
    fn assert_refuted(&mut self, depth: usize, variable: VarId, values: &IntSet, cause: &Cause) {
        let Cause::Rules(origins) = cause else { panic!("{cause:?}") };
        let mut domains = self.domains[depth].clone();
        domains[variable.index()] = values.clone();
        let cited: Vec<_> = split(self.graph).parts().filter(|part| origins.contains(&part.origin)).collect();
        let mut valuation = Valuation::new(&self.graph.exprs);
        for assignment in random::product(&domains) {
            valuation.evaluate_all(&self.graph.exprs, &assignment);
            assert!(!cited.iter().all(|part| part.rule.holds(&valuation)), "{assignment:?} keeps {cause:?}");
        }
        self.claims += 1;
    }

    fn cross_off(&mut self, depth: usize, values: &IntSet) {
        assert_eq!(&self.untold[depth].intersection(values), values);
        self.untold[depth] = self.untold[depth].difference(values);
    }

    fn read(&mut self, depth: usize, step: Step<'_>) {
        match step {
            Step::Choose { variable, .. } => {
                self.untold.truncate(depth);
                self.untold.push(self.domains[depth][variable.index()].clone());
            }
            Step::Try { variable, values, .. } => {
                self.cross_off(depth - 1, values);
                self.domains.truncate(depth);
                self.domains.push(self.domains[depth - 1].clone());
                self.domains[depth][variable.index()] = values.clone();
            }
            Step::Skip { variable, values, failure } => {
                self.cross_off(depth, values);
                if failure.starved.is_none() {
                    self.assert_refuted(depth, variable, values, &failure.cause);
                }
            }
            Step::Remove(removal) => {
                self.assert_refuted(depth, removal.variable, &removal.values, &removal.cause);
                let domain = &mut self.domains[depth][removal.variable.index()];
                *domain = domain.difference(&removal.values);
            }
            Step::Return { .. } => assert_eq!(self.untold[depth].len(), 0),
            _ => {}
        }
    }
}

fn checked_claims(graph: &Graph, strategies: Strategies) -> usize {
    let mut reader = Reader { graph, domains: vec![graph.domains.clone()], untold: Vec::new(), claims: 0 };
    let listener = |depth, step: Step<'_>| {
        reader.read(depth, step);
        ControlFlow::Continue(())
    };
    Backtrack::traced(graph, strategies, &settings(), Box::new(listener)).count(None);
    reader.claims
}

#[test]
fn each_value_is_told_once_and_the_cited_constraints_are_at_fault() {
    let mut claims = 0;
    let cases = for_all(40, |random| {
        let mut graph = random::binary_graph(random);
        graph.constraints.iter_mut().zip(0..).for_each(|(constraint, index)| constraint.origin.0 = index);
        claims += all_strategies().map(|strategies| checked_claims(&graph, strategies)).sum::<usize>();
    });
    assert!(claims as u64 >= 15 * cases, "{claims}");
}
