//! Splits a graph's constraints into rules, each of the kind that is cheapest to keep count of.

use super::domains::Domains;
use super::shapes::{Comparison, Gap};
use crate::graph::{Expr, ExprId, Global, Graph, Optional};

/// What a rule without a special form asks of its expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    Truth(bool),
    /// To be a weight above 0.
    Weight,
}

/// An assignment is a solution exactly if it lies in the domains and keeps all the rules.
pub(super) struct Rules<'a> {
    pub(super) domains: Domains,
    /// The items of each `all_different` in which none can be undefined.
    pub(super) groups: Vec<&'a [Optional<ExprId>]>,
    pub(super) gaps: Vec<Gap>,
    pub(super) conditions: Vec<(ExprId, Demand)>,
}

impl<'a> Rules<'a> {
    pub(super) fn of(graph: &'a Graph) -> Self {
        let exprs = &graph.exprs;
        let conditions = graph.weights.iter().map(|weight| (weight.expr, Demand::Weight)).collect();
        let mut rules =
            Self { domains: Domains::new(&graph.domains), groups: Vec::new(), gaps: Vec::new(), conditions };
        let mut seen = vec![[false; 2]; exprs.len()];
        let mut pending: Vec<_> = graph.constraints.iter().rev().map(|it| (it.expr, true)).collect();
        while let Some((id, truth)) = pending.pop() {
            match &exprs[id] {
                _ if std::mem::replace(&mut seen[id.index()][usize::from(truth)], true) => {}
                &Expr::Not(operand) => pending.push((operand, !truth)),
                expr @ (Expr::And(parts) | Expr::Or(parts))
                    if parts.len() == 1 || truth == matches!(expr, Expr::And(_)) =>
                {
                    pending.extend(parts.iter().rev().map(|&part| (part, truth)));
                }
                _ if rules.add_special(graph, id, truth) => {}
                _ => rules.conditions.push((id, Demand::Truth(truth))),
            }
        }
        rules
    }

    /// False if the condition still needs a rule of its own.
    fn add_special(&mut self, Graph { exprs, .. }: &'a Graph, id: ExprId, truth: bool) -> bool {
        let is_total = |id| !exprs.range(id).partial;
        match exprs[id] {
            Expr::Const(value) => self.domains.is_hopeless |= value != i64::from(truth),
            Expr::Var(_) => return self.domains.confine(exprs, id, truth.into(), truth.into()),
            Expr::In(operand, ref set) if let Some(variable) = exprs.as_variable(operand) => {
                self.domains.restrict(variable, set, truth);
            }
            Expr::Compare(relation, left, right) if is_total(left) && is_total(right) => {
                let written = Comparison { relation, left, right };
                let comparison = if truth { written } else { written.opposite() };
                match comparison.as_gaps(exprs) {
                    Some(gaps) => self.gaps.extend(gaps),
                    None => return self.domains.impose(exprs, comparison),
                }
            }
            Expr::Global(ref global)
                if let Global::AllDifferent(items) = &**global
                    && truth
                    && items.iter().all(|it| is_total(it.item)) =>
            {
                self.groups.push(items);
            }
            _ => return false,
        }
        true
    }
}
