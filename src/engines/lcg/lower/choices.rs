//! Expressions that take the value of one of their operands: `if`, elements, minima and maxima.

use super::Lowering;
use super::integers::Partial;
use super::logic::signed;
use super::sum::{LinearSum, Sign, SignTest};
use crate::base::greatest_common_divisor;
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::{Expr, ExprId, IntSet, Optional};

fn hull(bounds: impl IntoIterator<Item = (i64, i64)>) -> Option<(i64, i64)> {
    bounds.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Lowering<'_> {
    pub(super) fn choice(&mut self, test: ExprId, then: ExprId, otherwise: ExprId) -> Option<Partial> {
        let chosen = self.exact(test);
        if chosen == Literal::TRUE || chosen == Literal::FALSE {
            let value = self.value(if chosen == Literal::TRUE { then } else { otherwise });
            return Some(value).filter(|it| it.defined != Literal::FALSE);
        }
        let (then, otherwise) = (self.value(then), self.value(otherwise));
        let harmless = [self.any_of([!chosen, then.defined]), self.any_of([chosen, otherwise.defined])];
        let sum = match (then.defined, otherwise.defined) {
            (Literal::FALSE, Literal::FALSE) => return None,
            (Literal::FALSE, _) => otherwise.sum,
            (_, Literal::FALSE) => then.sum,
            _ => self.switch_on(test, &then.sum, &otherwise.sum),
        };
        Some(Partial::new(sum, self.all_of(harmless)))
    }

    /// A sum that equals `then` if a condition holds, and else `otherwise`.
    pub(super) fn switch_on(
        &mut self,
        condition: ExprId,
        then: &LinearSum,
        otherwise: &LinearSum,
    ) -> LinearSum {
        let chosen = self.exact(condition);
        let test = match self.exprs[condition] {
            Expr::Not(operand) => self.as_test(operand).map(|test| !test),
            _ => self.as_test(condition),
        };
        self.switch(chosen, test, [then, otherwise])
    }

    /// The first branch if `chosen`, and else the second. A test that is equivalent to `chosen` can tighten
    /// the result: `if x > 0 then x else 0` is never negative, and never below `x`.
    pub(super) fn switch(
        &mut self,
        chosen: Literal,
        test: Option<SignTest>,
        branches: [&LinearSum; 2],
    ) -> LinearSum {
        let trail = &self.solver.trail;
        let gain = branches[0].minus(branches[1], trail);
        if gain.terms.is_empty() {
            let indicator = self.solver.indicator(chosen).into();
            return LinearSum::combine([(gain.constant, &indicator), (1, branches[1])], &self.solver.trail);
        }
        let measures = branches.iter().flat_map(|branch| [branch.stride(), branch.constant]);
        let unit = greatest_common_divisor(measures);
        let branches = branches.map(|branch| branch.clone().divided(unit));
        let tests = [test.clone(), test.map(|test| !test)];
        let [first, second] = [0, 1].map(|at| branches[at].bounds_given(tests[at].as_ref(), trail));
        let result = LinearSum::from(self.fresh(first.0.min(second.0), first.1.max(second.1)));
        for (own, other) in [(0, 1), (1, 0)] {
            let trail = &self.solver.trail;
            let lead = branches[other].minus(&branches[own], trail);
            let (least_lead, most_lead) = lead.bounds_given(tests[other].as_ref(), trail);
            let excess = result.minus(&branches[own], trail);
            // A side that holds in the other branch too needs no enforcer.
            for (side, is_always) in [(excess.clone(), most_lead <= 0), (excess.times(-1), least_lead >= 0)] {
                let enforcer = if is_always { Literal::TRUE } else { signed(chosen, own == 0) };
                self.enforce_test(enforcer, SignTest::new(side, Sign::NotPositive));
            }
        }
        result.times(unit)
    }

    pub(super) fn element(&mut self, id: ExprId, index: ExprId, options: &[ExprId]) -> Option<Partial> {
        let is_encoded = self.lookups.encodes_element(&self.exprs, index, options);
        let (index, has_index) = self.guarded(index, &IntSet::range(0, options.len() as i64 - 1))?;
        if !is_encoded {
            let Partial { sum, defined } = self.shared_element(id, index, options);
            return Some(Partial::new(sum, self.all_of([has_index, defined])));
        }
        let (first, last) = self.bounds(index);
        let first = first.max(0);
        let reachable = options.get(first as usize..=last.min(options.len() as i64 - 1) as usize)?;
        let index = self.view_of(&LinearSum::from(index).plus((-first).into()));
        let options: Vec<_> = reachable.iter().map(|&option| self.view(option)).collect();
        let possible = || options.iter().filter(|it| it.1 != Literal::FALSE).map(|it| it.0);
        let (filler, bounds) = (possible().next()?, hull(possible().map(|view| self.bounds(view)))?);
        let views: Vec<_> =
            options.iter().map(|it| if it.1 == Literal::FALSE { filler } else { it.0 }).collect();
        let result = if let [only] = views[..] {
            only
        } else {
            let result = self.result(id, bounds);
            self.record(|structure, trail| structure.note_element(index, &views, result, trail));
            propagators::element(&mut self.solver, index, &views, result);
            result
        };
        let mut harmless = vec![has_index];
        for (at, &(_, defined)) in (0..).zip(&options).filter(|(_, option)| option.1 != Literal::TRUE) {
            let chosen = self.solver.equals(index, at);
            harmless.push(self.any_of([!chosen, defined]));
        }
        Some(Partial::new(result, self.all_of(harmless)))
    }

    /// A minimum is the maximum of the negated items. An absent item counts as the least value of any.
    pub(super) fn extreme(
        &mut self,
        id: ExprId,
        items: &[Optional<ExprId>],
        is_max: bool,
    ) -> Option<Partial> {
        let oriented = |view: View| if is_max { view } else { -view };
        let (items, harmless) = self.optional_views(items);
        let some_present = self.any_of(items.iter().map(|it| it.0));
        let defined = Some(self.all_of([harmless, some_present])).filter(|&it| it != Literal::FALSE)?;
        let (floor, high) = hull(items.iter().map(|it| self.bounds(oriented(it.1))))?;
        let views = items.iter().map(|&(present, view)| {
            if present == Literal::TRUE {
                return oriented(view);
            }
            let sum = self.switch(present, None, [&oriented(view).into(), &LinearSum::constant(floor)]);
            self.view_of(&sum)
        });
        let views: Vec<_> = views.collect();
        if let [only] = views[..] {
            return Some(Partial::new(oriented(only), defined));
        }
        let low = views.iter().map(|&view| self.solver.trail.lower(view)).max()?;
        let result = self.result(id, if is_max { (low, high) } else { (-high, -low) });
        propagators::maximum(&mut self.solver, &views, oriented(result));
        Some(Partial::new(result, defined))
    }
}
