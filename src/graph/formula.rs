//! One expression with everything below it, ready to be evaluated again and again.

use rustc_hash::FxHashSet;

use super::{Expr, ExprId, Exprs, Graph, Real, Valuation, VarId};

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

    /// Evaluates the roots under each assignment of the scope, in dictionary order.
    pub(crate) fn for_each_assignment(
        &self,
        graph: &Graph,
        assignment: &mut [i64],
        valuation: &mut Valuation,
        mut visit: impl FnMut(&[i64], &Valuation),
    ) {
        let from = |variable: &VarId, least: i64| graph.domains[variable.index()].at_or_above(least);
        let mut settled = 0;
        loop {
            for variable in &self.scope[settled..] {
                assignment[variable.index()] = from(variable, i64::MIN).unwrap_or_default();
            }
            self.evaluate(&graph.exprs, assignment, valuation);
            visit(assignment, valuation);
            let raise = |(at, variable): (usize, &VarId)| {
                Some((at, from(variable, assignment[variable.index()] + 1)?))
            };
            let Some((at, value)) = self.scope.iter().enumerate().rev().find_map(raise) else { return };
            assignment[self.scope[at].index()] = value;
            settled = at + 1;
        }
    }
}
