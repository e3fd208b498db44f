//! The one-variable factors of the textbook search. They remove values from a domain only under AC-3.

use super::bisection::{Entailment, bisect, questions_for};
use super::check::{Check, Obligation, RangeEvaluator};
use super::domains::TrailedDomains;
use crate::base::Control;
use crate::graph::{IntSet, VarId};
use crate::presolve::split::Subconstraint;

/// All the factors on one variable.
#[derive(Debug)]
pub(super) struct Unary {
    /// Has every value that passes.
    pub(super) allowed: IntSet,
    /// Kept if `allowed` may have others too.
    unfinished: Option<Check>,
}

impl Unary {
    pub(super) fn new(
        variable: VarId,
        parts: &[Subconstraint],
        domains: &TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
        control: &Control,
    ) -> Self {
        let check = Check::new(evaluator.exprs, parts.iter().map(|part| Obligation::Rule(part.rule)));
        let declared = domains.to_set(variable);
        let test = |low, high| evaluator.judge(&check, domains, &[(variable, (low, high))]);
        let bisected = bisect(&declared, questions_for(&declared, control), control, test);
        Self { allowed: bisected.kept, unfinished: (!bisected.exact).then_some(check) }
    }

    pub(super) fn accepts(
        &self,
        variable: VarId,
        value: i64,
        domains: &TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> bool {
        let passes =
            |check| evaluator.judge(check, domains, &[(variable, (value, value))]) == Entailment::Always;
        self.allowed.contains(value) && self.unfinished.as_ref().is_none_or(passes)
    }
}
