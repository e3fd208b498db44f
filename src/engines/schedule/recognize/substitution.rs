//! Writes defined variables out, so that every rule reads only starts and choices.

use rustc_hash::FxHashMap;

use crate::graph::{Expr, ExprId, Exprs, IntSet, Relation, VarId};
use crate::presolve::LinearForm;

#[derive(Default)]
pub(super) struct Substitution {
    values: FxHashMap<VarId, ExprId>,
    copies: FxHashMap<ExprId, ExprId>,
}

impl Substitution {
    /// Gives the variable's expression. Nothing that reads the variable has been copied yet.
    pub(super) fn define(&mut self, exprs: &mut Exprs, variable: VarId, form: &LinearForm) -> Option<ExprId> {
        let terms = form.terms.iter().map(|&(by, id)| Some((by.try_into().ok()?, self.apply(exprs, id))));
        let terms: Vec<_> = terms.collect::<Option<_>>()?;
        let value = exprs.linear(&terms, form.constant.try_into().ok()?);
        self.values.insert(variable, value);
        (!exprs.range(value).exceeds_limit()).then_some(value)
    }

    pub(super) fn apply(&mut self, exprs: &mut Exprs, id: ExprId) -> ExprId {
        if self.values.is_empty() || exprs[id].is_constant() {
            return id;
        } else if let Expr::Var(variable) = exprs[id] {
            return self.values.get(&variable).copied().unwrap_or(id);
        } else if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let mut is_changed = false;
        let expr = exprs[id].clone().map_operands(|operand| {
            let copy = self.apply(exprs, operand);
            is_changed |= copy != operand;
            copy
        });
        let copy = if is_changed { exprs.add(expr) } else { id };
        self.copies.insert(id, copy);
        copy
    }
}

/// The conditions that keep a defined variable's expression within its domain.
pub(super) fn domain_conditions(exprs: &mut Exprs, value: ExprId, domain: &IntSet) -> Vec<ExprId> {
    let (range, (low, high)) = (exprs.range(value), domain.bounds().expect("a domain is not empty"));
    let mut conditions = Vec::new();
    if range.low < low {
        let low = exprs.constant(low);
        conditions.push(exprs.compare(Relation::LessOrEqual, low, value));
    }
    if range.high > high {
        let high = exprs.constant(high);
        conditions.push(exprs.compare(Relation::LessOrEqual, value, high));
    }
    if domain.ranges().len() > 1 {
        conditions.push(exprs.is_in(value, domain.clone()));
    }
    conditions
}
