//! The evaluator's state, and its walk over expressions.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::error::{Halt, Outcome, Problem, Undefined};
use super::index::{OptionLists, SparseOrders};
use super::limits::{Limit, Usage};
use super::terms::{is_single, truth};
use crate::base::Control;
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Graph, Relation, Table};
use crate::lang::check::ir::{Expr, ExprKind, Program, Slot};
use crate::lang::value::{Set, Symbolic, Value};

pub(super) struct Evaluator<'a> {
    pub(super) program: &'a Program,
    pub(super) control: &'a Control,
    pub(super) graph: Graph,
    pub(super) slots: Vec<Option<Value>>,
    /// Known once every preference is.
    pub(super) penalty: Option<Value>,
    /// In an output every value is a constant, and an undefined one is no error.
    pub(super) in_output: bool,
    pub(super) usage: Usage,
    /// By the address of the set or list of rows, which the entry keeps alive.
    pub(super) tables: FxHashMap<usize, (Value, Arc<Table>)>,
    pub(super) sparse_orders: SparseOrders,
    pub(super) option_lists: OptionLists,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(program: &'a Program, control: &'a Control, slots: Vec<Option<Value>>) -> Self {
        Self {
            program,
            control,
            graph: Graph::default(),
            slots,
            penalty: None,
            in_output: false,
            usage: Usage::default(),
            tables: FxHashMap::default(),
            sparse_orders: SparseOrders::default(),
            option_lists: OptionLists::default(),
        }
    }

    /// Never gives `Value::Undefined`, which lives only in containers and slots.
    #[inline]
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Outcome<Value> {
        match expr.kind {
            ExprKind::Int(value) => Ok(Value::Int(value)),
            ExprKind::Slot(slot) => defined(self.read(slot)?.clone(), expr.span),
            _ => self.evaluate_within_limits(expr),
        }
    }

    /// Apart from `evaluate`, so that a name or a number does not pay for its large stack frame.
    #[inline(never)]
    fn evaluate_within_limits(&mut self, expr: &Expr) -> Outcome<Value> {
        // The next round of a loop checks the total.
        self.usage.steps += 1;
        let held = self.usage.elements;
        let value = self.compound(expr)?;
        if is_single(&value) && !matches!(value, Value::Str(_)) {
            self.usage.elements = held;
        }
        if let Value::Symbolic(Symbolic::Term(id, _)) = value {
            self.check_size(id, expr.span)?;
        }
        defined(value, expr.span)
    }

    pub(super) fn read(&self, slot: Slot) -> Outcome<&Value> {
        self.slots[slot.0 as usize].as_ref().ok_or(Halt::Unavailable)
    }

    pub(super) fn write(&mut self, slot: Slot, value: Value) {
        self.slots[slot.0 as usize] = Some(value);
    }

    /// Refuses an expression that takes the graph past a limit.
    pub(super) fn check_size(&self, id: ExprId, span: Span) -> Outcome<()> {
        let exprs = &self.graph.exprs;
        if exprs.range(id).exceeds_limit() {
            return Err(Problem::IntegerOverflow { variable: true }.at(span));
        }
        Limit::Depth.check(exprs.depth(id).into(), span)?;
        Limit::GraphSize.check(exprs.size(), span)
    }

    /// For a value that is stored: in an output it may be undefined.
    pub(super) fn evaluate_item(&mut self, expr: &Expr) -> Outcome<Value> {
        let outcome = self.evaluate(expr);
        self.absorbing(outcome, Value::Undefined)
    }

    /// In an output, replaces an undefined outcome.
    pub(super) fn absorbing<T>(&self, outcome: Outcome<T>, instead: T) -> Outcome<T> {
        match outcome {
            Err(halt) if self.in_output && halt.is_undefined() => Ok(instead),
            other => other,
        }
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Outcome<ExprId> {
        let outcome = self.evaluate(expr).and_then(|value| self.as_condition(&value, expr.span));
        self.absorbing(outcome, ExprId::FALSE)
    }

    pub(super) fn constant_set(&mut self, expr: &Expr) -> Outcome<Arc<Set>> {
        let value = self.evaluate(expr)?;
        self.as_set(&value, expr.span)
    }

    fn compound(&mut self, expr: &Expr) -> Outcome<Value> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::Slot(_) => self.evaluate(expr),
            ExprKind::Bool(holds) => Ok(Value::Bool(*holds)),
            ExprKind::Real(value) => Ok(Value::Real(*value)),
            ExprKind::Str(text) => Ok(Value::Str(text.clone())),
            ExprKind::Format(pieces) => self.format(pieces, span),
            ExprKind::Member(enumeration, name) => self.member(*enumeration, name, span),
            ExprKind::Convert(inner, target) => {
                let value = self.evaluate(inner)?;
                self.convert(&value, target, span)
            }
            ExprKind::Tuple(parts) => Ok(Value::Tuple(self.evaluate_items(parts, span)?.into())),
            ExprKind::List(items) => Ok(Value::list(self.evaluate_items(items, span)?)),
            ExprKind::Set(items) => {
                let list = Value::list(self.evaluate_items(items, span)?);
                self.as_set(&list, span).map(Value::Set)
            }
            ExprKind::Generator(item, loops) => self.generate(item, loops).map(Value::list),
            ExprKind::Range { from, to, inclusive } => self.range(from, to, *inclusive, span),
            ExprKind::Index(base, indexes) => self.index(base, indexes, span),
            ExprKind::Negate(operand) => self.negate(operand, span),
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
                ExprId::FALSE => Ok(Value::Bool(true)),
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
                self.absorbing(outcome, Value::Bool(false))
            }
        }
    }

    pub(super) fn evaluate_items(&mut self, items: &[Expr], span: Span) -> Outcome<Vec<Value>> {
        self.hold(items.len() as u64 + 2, span)?;
        let values = items.iter().map(|item| self.evaluate_item(item)).collect::<Outcome<Vec<_>>>()?;
        self.check_nested(&values, span)?;
        Ok(values)
    }

    /// The conditions from the left, up to the first that is the constant `decisive`: it guards the rest.
    fn until(&mut self, decisive: ExprId, parts: &[Expr]) -> Outcome<SmallVec<[ExprId; 4]>> {
        let mut conditions = SmallVec::new();
        for part in parts {
            conditions.push(self.condition(part)?);
            if conditions.last() == Some(&decisive) {
                break;
            }
        }
        Ok(conditions)
    }

    fn range(&mut self, from: &Expr, to: &Expr, inclusive: bool, span: Span) -> Outcome<Value> {
        let (from, to) = (self.evaluate(from)?, self.evaluate(to)?);
        let shortfall = i64::from(!inclusive);
        if let (Some(low), Some(high)) = (from.as_int(), to.as_int()) {
            let of = if let Value::Member(enumeration, _) = from { Some(enumeration) } else { None };
            return Ok(Set::Range { of, low, high: high - shortfall }.into());
        }
        let (low, high) = (self.integer(&from, span)?, self.integer(&to, span)?);
        let high = self.graph.exprs.shifted(high, -shortfall);
        self.check_size(high, span)?;
        Ok(Value::Symbolic(Symbolic::Between(Arc::new([self.int_value(low), self.int_value(high)]))))
    }

    fn call(&mut self, function: usize, arguments: &[Expr], span: Span) -> Outcome<Value> {
        let function = &self.program.functions[function];
        self.usage.calls += 1;
        Limit::Calls.check(self.usage.calls, span)?;
        self.spend(1, span)?;
        // An argument may call the same function, so none is stored until all are known.
        let values: SmallVec<[Value; 4]> =
            arguments.iter().map(|argument| self.evaluate_item(argument)).collect::<Outcome<_>>()?;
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

    pub(super) fn bindings(&self, slots: &[Slot]) -> Vec<(Slot, Value)> {
        slots.iter().filter_map(|&slot| Some((slot, self.read(slot).ok()?.clone()))).collect()
    }
}

#[inline]
pub(super) fn defined(value: Value, span: Span) -> Outcome<Value> {
    if matches!(value, Value::Undefined) { Err(Undefined::Inherited.at(span)) } else { Ok(value) }
}
