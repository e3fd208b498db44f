//! A constraint or a bound on an objective, over any number of variables.

use super::check::{Check, Demand, Evaluator, Pin};
use super::domains::{Conflict, Domains, Outcome};
use super::narrow::Narrower;
use super::sift::{Verdict, sift};
use crate::base::Control;
use crate::graph::{Expr, Exprs, Global, VarId};

/// How many ranges of values are tried for the last open variable, and for each variable of a global.
const LAST_VARIABLE_QUESTIONS: u64 = 512;
const SHAVING_QUESTIONS: u64 = 64;
/// A global of more variables is only checked.
const WIDEST_SHAVED: usize = 40;

/// What a factor works with.
pub(super) struct Workshop<'a, 'g> {
    pub(super) domains: &'a mut Domains,
    pub(super) evaluator: &'a mut Evaluator<'g>,
    pub(super) narrowed: &'a mut [bool],
    pub(super) control: &'a Control,
}

#[derive(Debug)]
pub(super) struct Factor {
    pub(super) check: Check,
    /// A cell that is 1 while the factor holds whatever happens below. A factor whose demand changes has none.
    settled: Option<usize>,
    /// Whether each variable's values are tried against it, for want of a rule to narrow a global by.
    pub(super) shaves: bool,
}

impl Factor {
    pub(super) fn new(exprs: &Exprs, demand: Demand, may_shave: bool, domains: &mut Domains) -> Self {
        let check = Check::new(exprs, [demand]);
        let is_opaque =
            |&id| matches!(&exprs[id], Expr::Global(it) if !matches!(**it, Global::AllDifferent(_)));
        let shaves = may_shave
            && check.formula.scope.len() <= WIDEST_SHAVED
            && check.formula.steps.iter().any(is_opaque);
        let settled = matches!(demand, Demand::Rule(_)).then(|| domains.add_cells(1, 0));
        Self { check, settled, shaves }
    }

    pub(super) fn is_settled(&self, domains: &Domains) -> bool {
        self.settled.is_some_and(|cell| domains.cell(cell) == 1)
    }

    fn settle(&self, domains: &mut Domains) {
        if let Some(cell) = self.settled {
            domains.set_cell(cell, 1);
        }
    }

    /// Exact when every variable is fixed beforehand. A second call may prune more.
    pub(super) fn propagate(&self, shop: &mut Workshop<'_, '_>) -> Outcome {
        match shop.evaluator.judge(&self.check, shop.domains, &[]) {
            Verdict::Never => return Err(Conflict),
            Verdict::Always => {
                self.settle(shop.domains);
                return Ok(());
            }
            Verdict::Unknown => {}
        }
        let Evaluator { exprs, ranges, .. } = shop.evaluator;
        Narrower { exprs, ranges, narrowed: shop.narrowed, domains: shop.domains }.enforce(&self.check)?;
        let scope = &self.check.formula.scope;
        let mut open = scope.iter().filter(|&&variable| shop.domains.size(variable) > 1);
        match (open.next(), open.next()) {
            (Some(&last), None) => {
                let all_pass = self.filter(last, LAST_VARIABLE_QUESTIONS, shop)?;
                if all_pass {
                    self.settle(shop.domains);
                }
            }
            (Some(_), Some(_)) if self.shaves => {
                for &variable in scope {
                    if shop.domains.size(variable) > 1 {
                        self.filter(variable, SHAVING_QUESTIONS, shop)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Removes the values that fail, and tells whether all the rest surely pass.
    fn filter(&self, variable: VarId, questions: u64, shop: &mut Workshop<'_, '_>) -> Result<bool, Conflict> {
        let test =
            |low, high| shop.evaluator.judge(&self.check, shop.domains, &[Pin { variable, low, high }]);
        let sifted = sift(&shop.domains.to_set(variable), questions, shop.control, test);
        shop.domains.keep(variable, &sifted.kept)?;
        Ok(sifted.exact)
    }
}
