//! A constraint or a bound on an objective, over any number of variables.

use super::bisection::{Entailment, bisect};
use super::check::{Check, Obligation, RangeEvaluator};
use super::domains::{Inconsistency, Propagated, TrailedDomains};
use super::hc4::Hc4Revise;
use crate::base::Control;
use crate::graph::{Expr, Exprs, Global};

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

    /// Exact when every variable is fixed beforehand. A second call may prune more.
    pub(super) fn propagate(
        &self,
        domains: &mut TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
        control: &Control,
    ) -> Propagated {
        let always_holds = match evaluator.judge(&self.check, domains, &[]) {
            Entailment::Never => return Err(Inconsistency),
            Entailment::Always => true,
            Entailment::Unknown => self.prune(domains, evaluator, control)?,
        };
        if always_holds && let Some(cell) = self.settled {
            domains.set_cell(cell, 1);
        }
        Ok(())
    }

    /// Removes values that fail, and tells whether all the rest surely pass.
    fn prune(
        &self,
        domains: &mut TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
        control: &Control,
    ) -> Result<bool, Inconsistency> {
        let (RangeEvaluator { exprs, ranges, narrowed, .. }, params) =
            (&mut *evaluator, &control.params().backtrack);
        Hc4Revise { exprs, ranges, narrowed, domains, params }.enforce(&self.check)?;
        let mut filter = |variable, questions, domains: &mut TrailedDomains| {
            let test = |low, high| evaluator.judge(&self.check, domains, &[(variable, (low, high))]);
            let bisected = bisect(&domains.to_set(variable), questions, control, test);
            domains.keep(variable, &bisected.kept).map(|()| bisected.exact)
        };
        let scope = &self.check.formula.scope;
        let mut open = scope.iter().filter(|&&variable| domains.size(variable) > 1);
        match (open.next(), open.next()) {
            (Some(&last), None) => return filter(last, params.backtrack_last_questions, domains),
            (Some(_), Some(_)) if self.shaves => {
                for &variable in scope {
                    if domains.size(variable) > 1 {
                        filter(variable, params.backtrack_shaving_questions, domains)?;
                    }
                }
            }
            _ => {}
        }
        Ok(false)
    }
}
