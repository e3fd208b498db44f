//! One expression with everything below it, ready to be evaluated again and again.

use rustc_hash::FxHashSet;

use super::{Expr, ExprId, Exprs, Real, Valuation, VarId};

#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// The expressions that are not constants, ascending, so operands come first.
    pub(crate) steps: Vec<ExprId>,
    /// The variables that it reads, ascending.
    pub(crate) scope: Vec<VarId>,
}

impl Formula {
    pub(crate) fn new(exprs: &Exprs, roots: &[ExprId]) -> Self {
        let mut seen = FxHashSet::default();
        let mut steps = Vec::new();
        let mut visit = |id: ExprId, steps: &mut Vec<ExprId>| {
            let constant = matches!(exprs[id], Expr::Const(_) | Expr::Undefined | Expr::Real(Real::Const(_)));
            if !constant && seen.insert(id) {
                steps.push(id);
            }
        };
        roots.iter().for_each(|&root| visit(root, &mut steps));
        let mut next = 0;
        while let Some(&id) = steps.get(next) {
            exprs[id].for_each_operand(|operand| visit(operand, &mut steps));
            next += 1;
        }
        steps.sort_unstable();
        let scope = steps.iter().filter_map(|&id| exprs.as_variable(id)).collect();
        Self { steps, scope }
    }

    /// Brings the roots up to date in `valuation`. Only the scope's entries of `assignment` are read.
    pub(crate) fn evaluate(&self, exprs: &Exprs, assignment: &[i64], valuation: &mut Valuation) {
        valuation.evaluate(exprs, self.steps.iter().copied(), assignment);
    }
}
