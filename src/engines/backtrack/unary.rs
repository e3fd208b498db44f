//! The one-variable factors of the textbook search. They remove values from a domain only under AC-3.

use super::check::{Check, Demand, Evaluator, Pin};
use super::domains::Domains;
use super::sift::{Verdict, questions_for, sift};
use crate::base::Control;
use crate::graph::{IntSet, VarId};
use crate::presolve::split::Part;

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
        parts: &[Part],
        domains: &Domains,
        evaluator: &mut Evaluator<'_>,
        control: &Control,
    ) -> Self {
        let check = Check::new(evaluator.exprs, parts.iter().map(|part| Demand::Rule(part.rule)));
        let declared = domains.to_set(variable);
        let test = |low, high| evaluator.judge(&check, domains, &[Pin { variable, low, high }]);
        let sifted = sift(&declared, questions_for(&declared), control, test);
        Self { allowed: sifted.kept, unfinished: (!sifted.exact).then_some(check) }
    }

    pub(super) fn accepts(
        &self,
        variable: VarId,
        value: i64,
        domains: &Domains,
        evaluator: &mut Evaluator<'_>,
    ) -> bool {
        let passes = |check| evaluator.judge(check, domains, &[Pin::at(variable, value)]) == Verdict::Always;
        self.allowed.contains(value) && self.unfinished.as_ref().is_none_or(passes)
    }
}
