//! Arc consistency with no search: AC-3 (Mackworth 1977), and generalised arc consistency by trying tuples.

use super::SearchMode;
use super::check::Obligation;
use super::domains::{Propagated, conflict_if};
use super::network::ConstraintNetwork;
use super::trace::{Listener, Recorder, Tracing};
use crate::base::Control;
use crate::graph::{Graph, IntSet, VarId, for_each_tuple};

pub(crate) enum Consistency {
    /// What is left of each domain.
    Reached(Vec<IntSet>),
    Refuted,
    Stopped,
}

/// A factor on more than two variables is made consistent if it has at most so many tuples. The graph has no objective.
pub(crate) fn make_consistent<'a>(
    graph: &'a Graph,
    tuples: u64,
    control: &Control,
    listener: Option<Box<Listener<'a>>>,
) -> Consistency {
    let recorder = listener.map_or_else(Recorder::default, |it| Recorder::new(it, true));
    let Some(mut network) =
        ConstraintNetwork::new(&graph.into(), SearchMode::Consistency(tuples), control, recorder)
    else {
        return Consistency::Stopped;
    };
    let is_refuted = network.start().is_err();
    network.trace_pruning(is_refuted);
    match is_refuted {
        _ if control.is_stopped() => Consistency::Stopped,
        true => Consistency::Refuted,
        false => Consistency::Reached(
            (0..graph.domains.len() as u32).map(|it| network.domains.to_set(VarId(it))).collect(),
        ),
    }
}

impl<'a, T: Tracing<'a>> ConstraintNetwork<'a, T> {
    /// Keeps just the values that some tuple of a job allows, unless it has too many.
    pub(super) fn keep_supported(&mut self, job: usize) -> Propagated {
        let scope = self.scope(job).to_vec();
        if scope.iter().map(|&it| self.domains.size(it)).fold(1, u64::saturating_mul) > self.most_tuples {
            return Ok(());
        }
        let (exprs, weight) = (&self.graph.exprs, job.checked_sub(self.factors.len()));
        let formula = weight.map_or_else(|| &self.factors[job].check.formula, |it| self.weights.formula(it));
        let values: Vec<Vec<_>> = scope.iter().map(|&it| self.domains.values(it).collect()).collect();
        let mut is_supported: Vec<_> = values.iter().map(|it| vec![false; it.len()]).collect();
        let (assignment, valuation) = (&mut self.evaluator.assignment, &mut self.evaluator.valuation);
        for_each_tuple(values.iter().map(|it| 0..it.len()), |tuple| {
            if tuple.iter().zip(&is_supported).all(|(&at, known)| known[at]) || self.control.is_stopped() {
                return;
            }
            (0..scope.len()).for_each(|at| assignment[scope[at].index()] = values[at][tuple[at]]);
            formula.evaluate(exprs, assignment, valuation);
            let is_allowed = match weight {
                Some(at) => valuation.log10_weight(exprs, self.graph.weights[at].expr).is_some(),
                None => {
                    matches!(self.factors[job].check.demands[0], Obligation::Rule(rule) if rule.holds(valuation))
                }
            };
            tuple.iter().zip(&mut is_supported).for_each(|(&at, known)| known[at] |= is_allowed);
        });
        conflict_if(self.control.is_stopped())?;
        scope.iter().zip(values).zip(is_supported).try_for_each(|((&variable, values), known)| {
            self.domains
                .keep(variable, &values.into_iter().zip(known).filter(|it| it.1).map(|it| it.0).collect())
        })
    }
}
