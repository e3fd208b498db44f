//! A constraint or a bound on an objective, over any number of variables.

use super::bisection::{Entailment, bisect};
use super::check::{Check, Obligation, Pin, RangeEvaluator};
use super::domains::{Inconsistency, Propagated, TrailedDomains};
use super::hc4::Hc4Revise;
use crate::base::Control;
use crate::graph::{Expr, Exprs, Global, VarId};

/// What a factor works with.
pub(super) struct FactorContext<'a, 'g> {
    pub(super) domains: &'a mut TrailedDomains,
    pub(super) evaluator: &'a mut RangeEvaluator<'g>,
    pub(super) narrowed: &'a mut [bool],
    pub(super) control: &'a Control,
}

#[derive(Debug)]
pub(super) struct Hc4Factor {
    pub(super) check: Check,
    /// A cell that is 1 while the factor holds whatever happens below. A factor whose demand changes has none.
    settled: Option<usize>,
    /// Whether each variable's values are tried against it, for want of a rule to narrow a global by.
    pub(super) shaves: bool,
}

impl Hc4Factor {
    pub(super) fn new(
        exprs: &Exprs,
        demand: Obligation,
        widest_shaved: usize,
        domains: &mut TrailedDomains,
    ) -> Self {
        let check = Check::new(exprs, [demand]);
        let is_opaque =
            |&id| matches!(&exprs[id], Expr::Global(it) if !matches!(**it, Global::AllDifferent(_)));
        let shaves = check.formula.scope.len() <= widest_shaved && check.formula.steps.iter().any(is_opaque);
        let settled = matches!(demand, Obligation::Rule(_)).then(|| domains.add_cells(1, 0));
        Self { check, settled, shaves }
    }

    pub(super) fn is_settled(&self, domains: &TrailedDomains) -> bool {
        self.settled.is_some_and(|cell| domains.cell(cell) == 1)
    }

    fn settle(&self, domains: &mut TrailedDomains) {
        if let Some(cell) = self.settled {
            domains.set_cell(cell, 1);
        }
    }

    /// Exact when every variable is fixed beforehand. A second call may prune more.
    pub(super) fn propagate(&self, context: &mut FactorContext<'_, '_>) -> Propagated {
        match context.evaluator.judge(&self.check, context.domains, &[]) {
            Entailment::Never => return Err(Inconsistency),
            Entailment::Always => {
                self.settle(context.domains);
                return Ok(());
            }
            Entailment::Unknown => {}
        }
        let RangeEvaluator { exprs, ranges, params, .. } = context.evaluator;
        Hc4Revise { exprs, ranges, narrowed: context.narrowed, domains: context.domains, params }
            .enforce(&self.check)?;
        let scope = &self.check.formula.scope;
        let mut open = scope.iter().filter(|&&variable| context.domains.size(variable) > 1);
        match (open.next(), open.next()) {
            (Some(&last), None) => {
                let all_pass =
                    self.filter(last, context.evaluator.params.backtrack_last_questions, context)?;
                if all_pass {
                    self.settle(context.domains);
                }
            }
            (Some(_), Some(_)) if self.shaves => {
                for &variable in scope {
                    if context.domains.size(variable) > 1 {
                        self.filter(variable, context.evaluator.params.backtrack_shaving_questions, context)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Removes the values that fail, and tells whether all the rest surely pass.
    fn filter(
        &self,
        variable: VarId,
        questions: u64,
        context: &mut FactorContext<'_, '_>,
    ) -> Result<bool, Inconsistency> {
        let test =
            |low, high| context.evaluator.judge(&self.check, context.domains, &[Pin { variable, low, high }]);
        let bisected = bisect(&context.domains.to_set(variable), questions, context.control, test);
        context.domains.keep(variable, &bisected.kept)?;
        Ok(bisected.exact)
    }
}
