//! Splits a graph's constraints into rules, each of the kind that is cheapest to keep count of.

use super::domains::AllowedValues;
use super::shapes::{Gap, RequiredComparison};
use crate::graph::{Expr, ExprId, Global, Graph, Optional};
use crate::presolve::{Fact, Presolved};

/// What a rule without a special form asks of its expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Expectation {
    Truth(bool),
    /// To be a weight above 0.
    Weight,
}

/// An assignment is a solution exactly if it lies in the domains and keeps all the rules.
pub(super) struct RuleSet<'a> {
    pub(super) domains: AllowedValues,
    /// The items of each `all_different` in which none can be undefined.
    pub(super) groups: Vec<&'a [Optional<ExprId>]>,
    pub(super) gaps: Vec<Gap>,
    pub(super) conditions: Vec<(ExprId, Expectation)>,
}

impl<'a> RuleSet<'a> {
    pub(super) fn of(presolved: &Presolved<'a>) -> Self {
        let graph = presolved.graph;
        let conditions = graph.weights.iter().map(|weight| (weight.expr, Expectation::Weight)).collect();
        let mut rules = Self {
            domains: AllowedValues::new(&graph.domains),
            groups: Vec::new(),
            gaps: Vec::new(),
            conditions,
        };
        for &Fact { expr, holds, .. } in presolved.facts() {
            if !rules.add_special(graph, expr, holds) {
                rules.conditions.push((expr, Expectation::Truth(holds)));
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
                let written = RequiredComparison { relation, left, right };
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
