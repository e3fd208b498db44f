//! What the plain definitions say of an assignment that may lack some values.

use rustc_hash::FxHashSet;

use super::{Expr, ExprId, Global, Graph, Optional, Valuation, VarId};

/// Expressions are built for the declared domains, so none is ever evaluated outside them. A missing value
/// gets a stand-in from its domain, and whatever may depend on that stand-in is *open*.
pub(crate) struct Audit<'a> {
    graph: &'a Graph,
    /// Meaningless for an open expression.
    pub(crate) valuation: Valuation,
    is_open: Vec<bool>,
}

/// Some of the variables that give an expression its value.
pub(crate) struct Involved {
    /// Ascending. Each has a value.
    pub(crate) variables: Vec<VarId>,
    /// Whether there are more.
    pub(crate) is_cut: bool,
}

impl<'a> Audit<'a> {
    /// `values` has an entry for each variable, and each value lies in its domain.
    pub(crate) fn new(graph: &'a Graph, values: &[Option<i64>]) -> Self {
        let filled = values.iter().zip(&graph.domains);
        let filled = filled.map(|(value, domain)| value.or(domain.at_or_above(i64::MIN)).unwrap_or_default());
        let valuation = Valuation::of(&graph.exprs, &filled.collect::<Vec<_>>());
        let mut audit = Self { graph, valuation, is_open: Vec::with_capacity(graph.exprs.len()) };
        for id in graph.exprs.ids() {
            let mut is_open = graph.exprs.as_variable(id).is_some_and(|it| values[it.index()].is_none());
            audit.for_each_cause(id, |cause| is_open |= audit.is_open(cause));
            audit.is_open.push(is_open);
        }
        audit
    }

    pub(crate) fn is_open(&self, id: ExprId) -> bool {
        self.is_open[id.index()]
    }

    /// Whether a condition is false, whatever the missing values are.
    pub(crate) fn fails(&self, condition: ExprId) -> bool {
        !self.is_open(condition) && !self.valuation.holds(condition)
    }

    /// Whether a weight is 0 or undefined, whatever the missing values are.
    pub(crate) fn forbids(&self, weight: ExprId) -> bool {
        !self.is_open(weight) && self.valuation.log10_weight(&self.graph.exprs, weight).is_none()
    }

    /// At most `most` variables behind an expression that is not open. Of a long sum, the terms that are
    /// not 0 come first.
    pub(crate) fn involved(&self, root: ExprId, most: usize) -> Involved {
        let (mut variables, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![root]);
        while variables.len() <= most
            && let Some(id) = pending.pop()
        {
            if !seen.insert(id) {
                continue;
            }
            variables.extend(self.graph.exprs.as_variable(id));
            let first = pending.len();
            self.for_each_cause(id, |cause| pending.push(cause));
            pending[first..].reverse();
            if matches!(self.graph.exprs[id], Expr::Linear(..)) {
                pending[first..].sort_by_key(|&term| self.valuation.int(term) != Some(0));
            }
        }
        let is_cut = variables.len() > most;
        variables.truncate(most);
        variables.sort_unstable();
        Involved { variables, is_cut }
    }

    /// Visits operands that are enough to give an expression its value.
    fn for_each_cause(&self, id: ExprId, mut visit: impl FnMut(ExprId)) {
        let expr = &self.graph.exprs[id];
        let settled = |id| self.valuation.int(id).filter(|_| !self.is_open(id));
        let causes: Vec<_> = match *expr {
            Expr::And(ref parts) => parts.iter().copied().filter(|&it| settled(it) == Some(0)).collect(),
            Expr::Or(ref parts) => parts.iter().copied().filter(|&it| settled(it) == Some(1)).collect(),
            Expr::If(test, then, otherwise) => {
                vec![test, if self.valuation.holds(test) { then } else { otherwise }]
            }
            Expr::Element(index, ref options) => {
                [index].into_iter().chain(self.valuation.chosen(index, options)).collect()
            }
            Expr::Global(ref global) if let Global::AllDifferent(items) = &**global => {
                clashing(items, settled)
            }
            _ => Vec::new(),
        };
        if causes.is_empty() {
            expr.for_each_operand(visit);
        } else {
            causes.into_iter().for_each(&mut visit);
        }
    }
}

/// The items that share their value with another, each after the condition that makes it take part.
fn clashing(items: &[Optional<ExprId>], settled: impl Fn(ExprId) -> Option<i64>) -> Vec<ExprId> {
    let present = items.iter().filter(|it| settled(it.when) == Some(1));
    let mut valued: Vec<_> = present.filter_map(|it| Some((settled(it.item)?, it))).collect();
    valued.sort_by_key(|&(value, _)| value);
    let shared = valued.chunk_by(|a, b| a.0 == b.0).filter(|group| group.len() > 1);
    shared.flatten().flat_map(|(_, it)| [it.when, it.item]).collect()
}

#[cfg(test)]
mod tests {
    use super::Audit;
    use crate::graph::Valuation;
    use crate::graph::random::{any_graph, assignments, for_all};

    #[test]
    fn the_variables_involved_are_enough_to_settle_a_rule() {
        let mut settled = 0;
        let cases = for_all(300, |random| {
            let graph = any_graph(random);
            let all = assignments(&graph);
            let full = &all[random.usize(..all.len())];
            let values: Vec<_> = full.iter().map(|&value| (random.u8(..4) > 0).then_some(value)).collect();
            let (audit, mut valuation) = (Audit::new(&graph, &values), Valuation::new(&graph.exprs));
            let rules = graph.constraints.iter().chain(&graph.weights);
            for rule in rules.map(|it| it.expr).filter(|&it| !audit.is_open(it)) {
                let involved = audit.involved(rule, usize::MAX).variables;
                let agrees = |other: &&Vec<i64>| {
                    involved.iter().all(|it| values[it.index()] == Some(other[it.index()]))
                };
                for other in all.iter().filter(agrees).take(50) {
                    valuation.evaluate_all(&graph.exprs, other);
                    assert_eq!(valuation.int(rule), audit.valuation.int(rule));
                    settled += 1;
                }
                assert!(agrees(&full), "a variable without a value is involved");
            }
        });
        assert!(settled >= 3 * cases);
    }
}
