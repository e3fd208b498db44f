//! The evaluator's walk over expressions.

use std::sync::Arc;

use smallvec::SmallVec;

use super::error::{Eval, EvalError, Halt};
use super::evaluator::{ModelEvaluator, defined};
use super::limits::SizeLimit;
use super::terms::{is_single, truth, void};
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Relation};
use crate::lang::check::ir::{ExprKind, IfUndefined, IrExpr};
use crate::lang::value::{Set, Sort, Symbolic, Val};

impl ModelEvaluator<'_> {
    /// Never gives `Val::Undefined`, which lives only in containers and slots.
    #[inline]
    pub(super) fn evaluate(&mut self, expr: &IrExpr) -> Eval<Val> {
        match expr.kind {
            ExprKind::Int(value) => Ok(Val::Int(value)),
            ExprKind::Slot(slot) => defined(self.read(slot)?.clone(), expr.span),
            _ => self.evaluate_within_limits(expr),
        }
    }

    /// Apart from `evaluate`, so that a name or a number does not pay for its large stack frame.
    #[inline(never)]
    fn evaluate_within_limits(&mut self, expr: &IrExpr) -> Eval<Val> {
        // The next round of a loop checks the total.
        self.usage.steps += 1;
        let held = self.usage.elements;
        let value = match self.compound(expr) {
            Err(Halt::Fault(mut fault)) if self.collection_loops > 0 && !fault.is_constant => {
                fault.is_constant = expr.if_undefined == IfUndefined::Error;
                match (Halt::Fault(fault), expr.if_undefined) {
                    (halt, IfUndefined::False) if halt.is_undefined() => Val::Bool(false),
                    (halt, IfUndefined::Undefined) if halt.is_undefined() => void(),
                    (halt, _) => return Err(halt),
                }
            }
            outcome => outcome?,
        };
        if is_single(&value) && !matches!(value, Val::Str(_)) {
            self.usage.elements = held;
        }
        if let Val::Symbolic(Symbolic::Term(id, _)) = value {
            self.check_size(id, expr.span)?;
        }
        defined(value, expr.span)
    }

    /// For a value that is stored: in an output it may be undefined.
    pub(super) fn evaluate_item(&mut self, expr: &IrExpr) -> Eval<Val> {
        let outcome = self.evaluate(expr);
        self.absorbing(outcome, Val::Undefined)
    }

    pub(super) fn condition(&mut self, expr: &IrExpr) -> Eval<ExprId> {
        let outcome = self.evaluate(expr).and_then(|value| self.as_condition(&value, expr.span));
        self.absorbing(outcome, ExprId::FALSE)
    }

    pub(super) fn constant_set(&mut self, expr: &IrExpr) -> Eval<Arc<Set>> {
        let value = self.evaluate(expr)?;
        self.as_set(&value, expr.span)
    }

    fn compound(&mut self, expr: &IrExpr) -> Eval<Val> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Slot(_) => self.evaluate(expr),
            ExprKind::Bool(holds) => Ok(Val::Bool(*holds)),
            ExprKind::Constant(value) => Ok(value.clone()),
            ExprKind::Part(record, at) => {
                Ok(self.evaluate(record)?.parts().map_or_else(void, |it| it[*at].clone()))
            }
            ExprKind::Str(text) => Ok(Val::Str(text.clone())),
            ExprKind::Format(pieces) => self.format(pieces, span),
            ExprKind::Member(enumeration, name) => self.member(*enumeration, name, span),
            ExprKind::Convert(inner, target) => {
                let value = self.evaluate(inner)?;
                self.convert(&value, target, span)
            }
            ExprKind::Tuple(parts) => Ok(Val::Tuple(self.evaluate_items(parts, span)?.into())),
            ExprKind::List(items) => Ok(Val::list(self.evaluate_items(items, span)?)),
            ExprKind::Set(items) => {
                let list = Val::list(self.evaluate_items(items, span)?);
                self.as_set(&list, span).map(Val::Set)
            }
            ExprKind::Generator(item, loops) => self.generate(item, loops).map(Val::list),
            ExprKind::Range { from, to, inclusive } => self.range(from, to, *inclusive, span),
            ExprKind::Stepped(range, step) => self.stepped(range, step),
            ExprKind::Character(text, place) => {
                let (text, at) = (self.evaluate(text)?, self.evaluate(place)?);
                self.character(&text, &at, place.span)
            }
            ExprKind::Index(base, indexes) => self.index(base, indexes, span),
            ExprKind::Negate(operand) => {
                self.evaluate(operand).and_then(|it| self.multiply(&Val::Int(-1), &it, span))
            }
            ExprKind::Chain(first, rest) => self.chain(first, rest),
            ExprKind::Power(base, exponent) => self.power(base, exponent, span),
            ExprKind::If { condition, then, otherwise } => match self.condition(condition)? {
                ExprId::TRUE => self.evaluate(then),
                ExprId::FALSE => self.evaluate(otherwise),
                test => {
                    let then = self.evaluate(then)?;
                    let options = [self.evaluate(otherwise)?, then];
                    self.select(test, &options, span)
                }
            },
            ExprKind::Call(function, arguments) => self.call(*function, arguments, span),
            ExprKind::Builtin(builtin, arguments, result) => self.builtin(*builtin, arguments, result, span),
            ExprKind::Not(operand) => self.condition(operand).map(|id| truth(self.graph.exprs.not(id))),
            ExprKind::And(parts) => {
                self.until(ExprId::FALSE, parts).map(|parts| truth(self.graph.exprs.and(&parts)))
            }
            ExprKind::Or(parts) => {
                self.until(ExprId::TRUE, parts).map(|parts| truth(self.graph.exprs.or(&parts)))
            }
            ExprKind::Implies(premise, conclusion) => match self.condition(premise)? {
                ExprId::FALSE => Ok(Val::Bool(true)),
                premise => self.condition(conclusion).map(|id| truth(self.graph.exprs.implies(premise, id))),
            },
            ExprKind::Iff(a, b) => {
                let (a, b) = (self.condition(a)?, self.condition(b)?);
                Ok(truth(self.graph.exprs.compare(Relation::Equal, a, b)))
            }
            ExprKind::Compare(first, rest) => {
                let outcome = self.comparisons(first, rest, span);
                self.absorbing(outcome, ExprId::FALSE).map(truth)
            }
            ExprKind::In { item, container, negated } => {
                let outcome = self.membership(item, container, *negated, span);
                self.absorbing(outcome, Val::Bool(false))
            }
        }
    }

    pub(super) fn evaluate_items(&mut self, items: &[IrExpr], span: Span) -> Eval<Vec<Val>> {
        self.hold(items.len() as u64 + 2, span)?;
        let values = items.iter().map(|item| self.evaluate_item(item)).collect::<Eval<Vec<_>>>()?;
        self.check_nested(&values, span)?;
        Ok(values)
    }

    /// The conditions from the left, up to the first that is the constant `decisive`: it guards the rest.
    fn until(&mut self, decisive: ExprId, parts: &[IrExpr]) -> Eval<SmallVec<[ExprId; 4]>> {
        let mut conditions = SmallVec::new();
        for part in parts {
            conditions.push(self.condition(part)?);
            if conditions.last() == Some(&decisive) {
                break;
            }
        }
        Ok(conditions)
    }

    fn range(&mut self, from: &IrExpr, to: &IrExpr, inclusive: bool, span: Span) -> Eval<Val> {
        let (from, to) = (self.evaluate(from)?, self.evaluate(to)?);
        let shortfall = i64::from(!inclusive);
        if let (Some(low), Some(high)) = (from.as_int(), to.as_int()) {
            let of = Sort::of_coded(&from).unwrap_or(Sort::Int);
            return Ok(Set::Range { of, low, high: high - shortfall }.into());
        }
        let (low, high) = (self.integer(&from, span)?, self.integer(&to, span)?);
        let high = self.graph.exprs.shifted(high, -shortfall);
        self.check_size(high, span)?;
        Ok(Val::Symbolic(Symbolic::Between(Arc::new([self.int_value(low), self.int_value(high)]))))
    }

    fn stepped(&mut self, range: &IrExpr, step: &IrExpr) -> Eval<Val> {
        let (whole, by) = (self.constant_set(range)?, self.evaluate(step)?.as_int().unwrap_or_default());
        if by < 1 {
            return Err(EvalError::Step(by).at(step.span));
        } else if by == 1 {
            return Ok(Val::Set(whole));
        }
        let count = whole.len().div_ceil(by as u64);
        self.make(count, range.span)?;
        let codes = (0..count).filter_map(|at| whole.get(at * by as u64).as_int());
        Ok(Set::from_codes(whole.sort().clone(), codes.collect()).into())
    }

    fn call(&mut self, function: usize, arguments: &[IrExpr], span: Span) -> Eval<Val> {
        let function = &self.program.functions[function];
        self.usage.calls += 1;
        SizeLimit::Calls.check(self.usage.calls, span)?;
        self.spend(1, span)?;
        // An argument may call the same function, so none is stored until all are known.
        let values: SmallVec<[Val; 4]> =
            arguments.iter().map(|argument| self.evaluate_item(argument)).collect::<Eval<_>>()?;
        for (&slot, value) in function.arguments.iter().zip(values) {
            self.write(slot, value);
        }
        self.evaluate(&function.body).map_err(|halt| {
            halt.with(|fault| {
                fault.calls.push(span);
                fault.bindings.extend(self.bindings(&function.arguments).into_iter().rev());
            })
        })
    }
}
