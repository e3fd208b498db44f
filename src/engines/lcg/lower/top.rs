//! The constraints at the top, and the order in which they are posted.

use super::Lowering;
use crate::graph::{Expr, ExprId, Exprs, Relation};
use crate::presolve::Fact;

/// What narrows domains cheaply comes first, so that the rest makes literals for fewer values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Unary,
    Linear,
    /// `variable == condition`, before anything else gives the condition a literal of its own.
    Naming,
    Rest,
}

fn is_leaf(exprs: &Exprs, id: ExprId) -> bool {
    matches!(exprs[id], Expr::Var(_) | Expr::Const(_))
}

fn is_linear(exprs: &Exprs, id: ExprId) -> bool {
    match &exprs[id] {
        Expr::Linear(terms, _) => terms.iter().all(|&(_, operand)| is_leaf(exprs, operand)),
        _ => is_leaf(exprs, id),
    }
}

impl Lowering<'_> {
    pub(super) fn post_facts(&mut self, facts: &[Fact]) {
        facts.iter().for_each(|&fact| self.note_result(fact));
        let stages: Vec<_> = facts.iter().map(|&fact| self.stage(fact)).collect();
        for stage in [Stage::Unary, Stage::Linear, Stage::Naming, Stage::Rest] {
            for (fact, _) in facts.iter().zip(&stages).filter(|&(_, &it)| it == stage) {
                self.require(fact.expr, fact.holds);
            }
            if stage == Stage::Linear && !self.solver.propagate_and_learn() {
                return;
            }
        }
    }

    fn stage(&self, Fact { expr: id, holds, .. }: Fact) -> Stage {
        let exprs = &*self.exprs;
        let either_way = |a, b, fits: &dyn Fn(ExprId, ExprId) -> bool| fits(a, b) || fits(b, a);
        let is_unary = |a, b| is_leaf(exprs, a) && exprs.as_constant(b).is_some();
        let names = |a, b| exprs.as_variable(a).is_some() && self.is_boolean(a) && self.is_boolean(b);
        match exprs[id] {
            Expr::Var(_) | Expr::Const(_) => Stage::Unary,
            Expr::In(operand, _) if is_leaf(exprs, operand) => Stage::Unary,
            Expr::Compare(_, a, b) if either_way(a, b, &is_unary) => Stage::Unary,
            Expr::Compare(relation, a, b) if is_linear(exprs, a) && is_linear(exprs, b) => {
                let differs = relation == if holds { Relation::NotEqual } else { Relation::Equal };
                if differs { Stage::Rest } else { Stage::Linear }
            }
            Expr::Compare(Relation::Equal, a, b) if either_way(a, b, &names) => Stage::Naming,
            _ => Stage::Rest,
        }
    }

    /// After `variable == function(...)`, the function needs no variable of its own for its result.
    fn note_result(&mut self, Fact { expr: id, holds, .. }: Fact) {
        let (&Expr::Compare(Relation::Equal, a, b), true) = (&self.exprs[id], holds) else { return };
        for (name, function) in [(a, b), (b, a)] {
            if let Some(variable) = self.exprs.as_variable(name) {
                self.results.insert(function, self.variables[variable.index()]);
            }
        }
    }
}
