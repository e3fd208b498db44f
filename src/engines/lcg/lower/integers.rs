//! Integer expressions as linear forms, and when they are defined.

use super::Lowering;
use super::sum::LinearSum;
use crate::base::stack::with_stack;
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::{Arithmetic, Expr, ExprId, Exprs, IntSet, LIMIT};

/// An expression's value. Where that is undefined the sum is a stand-in, which lies in the expression's range.
#[derive(Clone, Debug)]
pub(super) struct Partial {
    pub(super) sum: LinearSum,
    /// True exactly when the expression is defined.
    pub(super) defined: Literal,
}

impl Partial {
    pub(super) fn new(sum: impl Into<LinearSum>, defined: Literal) -> Self {
        Self { sum: sum.into(), defined }
    }
}

/// The options of an `Element` are left out, as many expressions may share one long list.
pub(super) fn count_readers(exprs: &Exprs) -> Vec<u8> {
    let mut readers = vec![0_u8; exprs.len()];
    let mut count = |operand: ExprId| readers[operand.index()] = readers[operand.index()].saturating_add(1);
    for id in exprs.ids() {
        match exprs[id] {
            Expr::Element(index, _) => count(index),
            ref expr => expr.for_each_operand(&mut count),
        }
    }
    readers
}

pub(super) fn nonzero() -> IntSet {
    IntSet::from_ranges([(-LIMIT, -1), (1, LIMIT)])
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, id: ExprId) -> Partial {
        let range = self.exprs.range(id);
        if let Some(variable) = self.exprs.as_variable(id) {
            return Partial::new(self.variables[variable.index()], Literal::TRUE);
        }
        if let Some(value) = range.fixed() {
            return Partial::new(LinearSum::constant(value), Literal::TRUE);
        }
        if let Some(known) = self.values.get(&id) {
            return known.clone();
        }
        let is_possible = !range.is_empty() && !self.is_cancelled();
        let value = if is_possible { with_stack(|| self.new_value(id)) } else { None };
        let value = value.unwrap_or_else(|| {
            Partial::new(LinearSum::constant(if range.is_empty() { 0 } else { range.low }), Literal::FALSE)
        });
        self.values.insert(id, value.clone());
        value
    }

    /// `None` if it is never defined.
    fn new_value(&mut self, id: ExprId) -> Option<Partial> {
        match self.exprs[id].clone() {
            Expr::Linear(terms, offset) => Some(self.linear(id, &terms, offset)),
            Expr::Arithmetic(Arithmetic::Multiply, a, b) => Some(self.product(id, a, b)),
            Expr::Arithmetic(Arithmetic::Power, base, exponent) => Some(self.power(id, base, exponent)),
            Expr::Arithmetic(operator, a, b) => self.division(operator, a, b),
            Expr::Abs(operand) => Some(self.absolute(id, operand)),
            Expr::Min(items) => self.extreme(id, &items, false),
            Expr::Max(items) => self.extreme(id, &items, true),
            Expr::CountDistinct(items) => Some(self.count_distinct(id, &items)),
            Expr::Within(operand, low, high) => {
                let (view, defined) = self.guarded(operand, &IntSet::range(low, high))?;
                Some(Partial::new(view, defined))
            }
            Expr::If(test, then, otherwise) => self.choice(test, then, otherwise),
            Expr::Element(index, options) => self.element(id, index, &options),
            Expr::Compare(..)
            | Expr::In(..)
            | Expr::Defined(_)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Global(_) => {
                let literal = self.exact(id);
                Some(Partial::new(self.solver.indicator(literal), Literal::TRUE))
            }
            Expr::Const(_) | Expr::Undefined | Expr::Var(_) => unreachable!("a leaf needs no lowering"),
            Expr::Real(_) => unreachable!("reals occur only in weights, which are evaluated"),
        }
    }

    fn linear(&mut self, id: ExprId, terms: &[(i64, ExprId)], offset: i64) -> Partial {
        let values: Vec<_> = terms.iter().map(|&(by, operand)| (by, self.value(operand))).collect();
        let defined = self.all_of(values.iter().map(|(_, value)| value.defined));
        let parts = values.iter().map(|(by, value)| (i128::from(*by), &value.sum));
        let sum = LinearSum::combine(parts, &self.solver.trail).plus(offset.into());
        let is_shared = self.readers.get(id.index()).is_some_and(|&readers| readers > 1);
        if is_shared
            && sum.terms.len() > self.solver.params().longest_copied_sum
            && !self.exprs.range(id).exceeds_limit()
        {
            return Partial::new(self.view_of(&sum), defined);
        }
        Partial { sum, defined }
    }

    /// The value as a view, and whether it is defined.
    pub(super) fn view(&mut self, id: ExprId) -> (View, Literal) {
        if let Some(variable) = self.exprs.as_variable(id) {
            return (self.variables[variable.index()], Literal::TRUE);
        }
        let Partial { sum, defined } = self.value(id);
        (self.view_of(&sum), self.solver.simplified(defined))
    }

    /// The view of an expression, which the enforcer makes defined.
    pub(super) fn operand(&mut self, enforcer: Literal, id: ExprId) -> View {
        if self.solver.trail.is_true(enforcer) {
            self.require_defined(id);
        }
        let (view, defined) = self.view(id);
        self.solver.add_clause([!enforcer, defined]);
        view
    }

    /// A view within the set, and whether the expression is defined and within it: then the two are equal.
    /// `None` if it never is.
    pub(super) fn guarded(&mut self, id: ExprId, allowed: &IntSet) -> Option<(View, Literal)> {
        let (view, defined) = self.view(id);
        let inside = self.member(view, allowed);
        let defined = self.all_of([defined, inside]);
        if inside == Literal::TRUE {
            return Some((view, defined));
        }
        let domain = self.solver.domain(view).intersection(allowed);
        let (low, high) = domain.bounds()?;
        let copy = self.fresh(low.into(), high.into());
        self.solver.restrict(copy, &domain);
        self.solver.add_clause([inside, copy.at_most(low)]);
        self.equate(inside, &copy.into(), &view.into());
        self.channel(inside, &LinearSum::from(copy).minus(&view.into(), &self.solver.trail));
        Some((copy, defined))
    }

    /// The variable for the result of a function, given its bounds on the operands' stand-ins.
    pub(super) fn result(&mut self, id: ExprId, (low, high): (i64, i64)) -> View {
        let range = self.exprs.range(id);
        let (low, high) = (low.max(range.low), high.min(range.high));
        let Some(view) = self.results.remove(&id) else { return self.fresh(low.into(), high.into()) };
        self.keep_within(view, low, high);
        view
    }

    pub(super) fn keep_within(&mut self, view: View, low: i64, high: i64) {
        self.solver.add_clause([view.at_least(low)]);
        self.solver.add_clause([view.at_most(high)]);
    }

    /// Posts that an expression is defined. The operands are narrowed first, so that they need no guards.
    pub(super) fn require_defined(&mut self, id: ExprId) {
        if !self.exprs.range(id).partial || !self.known_defined.insert(id) {
            return;
        }
        with_stack(|| match self.exprs[id].clone() {
            Expr::Within(operand, low, high) => {
                let view = self.operand(Literal::TRUE, operand);
                self.keep_within(view, low, high);
            }
            Expr::Element(index, options) => {
                let view = self.operand(Literal::TRUE, index);
                self.keep_within(view, 0, options.len() as i64 - 1);
            }
            Expr::Arithmetic(Arithmetic::Div | Arithmetic::Mod, dividend, divisor) => {
                self.require_defined(dividend);
                let view = self.operand(Literal::TRUE, divisor);
                self.solver.restrict(view, &nonzero());
            }
            Expr::Min(items) | Expr::Max(items) | Expr::CountDistinct(items) => {
                items
                    .iter()
                    .filter(|it| it.when == ExprId::TRUE)
                    .for_each(|it| self.require_defined(it.item));
            }
            expr @ (Expr::Linear(..) | Expr::Arithmetic(..) | Expr::Abs(_)) => {
                expr.for_each_operand(|operand| self.require_defined(operand));
            }
            _ => {}
        });
        let defined = self.value(id).defined;
        self.solver.add_clause([defined]);
    }
}
