//! Products, powers, division, absolute values and counts of distinct values.

use std::collections::BTreeMap;

use super::Lowering;
use super::integers::{Partial, nonzero};
use super::sum::{LinearSum, Sign, SignTest};
use crate::engines::lcg::propagators;
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::{Arithmetic, Expr, ExprId, Optional, Range};

impl Lowering<'_> {
    /// The bounds of an operator's result on two views.
    fn result_bounds(&self, operator: Arithmetic, a: View, b: View) -> (i64, i64) {
        let range = Range::of(&Expr::Arithmetic(operator, ExprId::FALSE, ExprId::TRUE), |placeholder| {
            let (low, high) = self.bounds(if placeholder == ExprId::FALSE { a } else { b });
            Range::new(low, high)
        });
        let is_square = operator == Arithmetic::Multiply && a == b;
        (if is_square { range.low.max(0) } else { range.low }, range.high)
    }

    fn fresh_result(&mut self, operator: Arithmetic, a: View, b: View) -> View {
        let (low, high) = self.result_bounds(operator, a, b);
        self.fresh(low.into(), high.into())
    }

    pub(super) fn product(&mut self, id: ExprId, a: ExprId, b: ExprId) -> Partial {
        let (left, right) = (self.value(a), self.value(b));
        let defined = self.all_of([left.defined, right.defined]);
        for (factor, own, other) in [(a, &left.sum, &right.sum), (b, &right.sum, &left.sum)] {
            let (low, high) = own.bounds(&self.solver.trail);
            if low == high {
                return Partial::new(LinearSum::combine([(low, other)], &self.solver.trail), defined);
            }
            if self.is_boolean(factor) {
                return Partial::new(self.switch_on(factor, other, &LinearSum::default()), defined);
            }
        }
        let (left, right) = (self.view_of(&left.sum), self.view_of(&right.sum));
        let result = self.result(id, self.result_bounds(Arithmetic::Multiply, left, right));
        propagators::product(&mut self.solver, left, right, result);
        Partial::new(result, defined)
    }

    /// By repeated squaring.
    pub(super) fn power(&mut self, id: ExprId, base: ExprId, exponent: ExprId) -> Partial {
        let exponent = self.exprs.as_constant(exponent).expect("an exponent is a constant");
        let (base, defined) = self.view(base);
        let mut power = base;
        for bit in (0..exponent.ilog2()).rev() {
            for factor in [Some(power), (exponent >> bit & 1 == 1).then_some(base)].into_iter().flatten() {
                let result = self.fresh_result(Arithmetic::Multiply, power, factor);
                propagators::product(&mut self.solver, power, factor, result);
                power = result;
            }
        }
        let range = self.exprs.range(id);
        self.keep_within(power, range.low, range.high);
        Partial::new(power, defined)
    }

    pub(super) fn division(&mut self, operator: Arithmetic, a: ExprId, b: ExprId) -> Option<Partial> {
        let (dividend, has_dividend) = self.view(a);
        let (divisor, has_divisor) = self.guarded(b, &nonzero())?;
        let [quotient, remainder] = self.divisions.get(&[dividend, divisor]).copied().unwrap_or_else(|| {
            let parts = [Arithmetic::Div, Arithmetic::Mod].map(|it| self.fresh_result(it, dividend, divisor));
            propagators::floor_division(&mut self.solver, dividend, divisor, parts[0], parts[1]);
            self.divisions.insert([dividend, divisor], parts);
            parts
        });
        let defined = self.all_of([has_dividend, has_divisor]);
        Some(Partial::new(if operator == Arithmetic::Div { quotient } else { remainder }, defined))
    }

    pub(super) fn absolute(&mut self, id: ExprId, operand: ExprId) -> Partial {
        let Partial { sum, defined } = self.value(operand);
        match sum.bounds(&self.solver.trail) {
            (0.., _) => Partial { sum, defined },
            (_, ..=0) => Partial::new(sum.times(-1), defined),
            _ => {
                let view = self.view_of(&sum);
                let (low, high) = self.bounds(view);
                let result = self.result(id, (0, high.max(-low)));
                propagators::absolute(&mut self.solver, view, result);
                Partial::new(result, defined)
            }
        }
    }

    /// The items that may take part, each with the literal that says it does, and whether all that do are
    /// defined. An item that is never defined is left out.
    pub(super) fn optional_views(&mut self, items: &[Optional<ExprId>]) -> (Vec<(Literal, View)>, Literal) {
        let (mut views, mut harmless) = (Vec::new(), Vec::new());
        for &Optional { when, item } in items {
            let present = self.exact(when);
            if present != Literal::FALSE {
                let (view, defined) = self.view(item);
                harmless.push(self.any_of([!present, defined]));
                views.extend((defined != Literal::FALSE).then_some((present, view)));
            }
        }
        (views, self.all_of(harmless))
    }

    pub(super) fn count_distinct(&mut self, id: ExprId, items: &[Optional<ExprId>]) -> Partial {
        let (items, defined) = self.optional_views(items);
        let size = items.len() as u64;
        let values = items.iter().fold(0, |sum: u64, it| sum.saturating_add(self.solver.domain(it.1).len()));
        let counted = match values <= size * size.max(self.solver.params().count_distinct_values) {
            true => self.values_taken(&items),
            false => self.first_occurrences(&items),
        };
        let ones: Vec<LinearSum> = counted.into_iter().map(|it| self.solver.indicator(it).into()).collect();
        let count = LinearSum::combine(ones.iter().map(|one| (1, one)), &self.solver.trail);
        let range = self.exprs.range(id);
        if items.is_empty() || defined == Literal::FALSE {
            return Partial::new(LinearSum::constant(range.low), defined);
        }
        let result = self.result(id, (0, size as i64));
        self.equate(Literal::TRUE, &result.into(), &count);
        let sure = items.iter().filter(|it| it.0 == Literal::TRUE).map(|it| it.1);
        self.differences.counts.push((result, sure.collect()));
        Partial::new(result, defined)
    }

    /// For each value, whether some item takes it.
    fn values_taken(&mut self, items: &[(Literal, View)]) -> Vec<Literal> {
        self.solver.foresee(items.iter().map(|it| self.solver.missing_literals(it.1)).sum());
        let mut takers = BTreeMap::<i64, Vec<Literal>>::new();
        for &(present, view) in items {
            if self.is_cancelled() {
                break;
            }
            for (value, equal) in self.solver.values(view) {
                takers.entry(value).or_default().push(self.all_of([present, equal]));
            }
        }
        takers.into_values().map(|takers| self.any_of(takers)).collect()
    }

    /// For each item, whether it takes part and differs from all before it that do.
    fn first_occurrences(&mut self, items: &[(Literal, View)]) -> Vec<Literal> {
        self.solver.foresee((items.len() as u64).pow(2) / 2);
        let mut firsts = Vec::new();
        for (at, &(present, view)) in items.iter().enumerate() {
            if self.is_cancelled() {
                break;
            }
            let mut needs = vec![present];
            for &(other_present, other) in &items[..at] {
                let difference = LinearSum::from(view).minus(&other.into(), &self.solver.trail);
                let same = self.exact_test_literal(SignTest::new(difference, Sign::Zero));
                needs.push(!self.all_of([other_present, same]));
            }
            firsts.push(self.all_of(needs));
        }
        firsts
    }
}
