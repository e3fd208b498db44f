//! The expression that each builtin stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arithmetic::{absolute, equivalent, folded, magnitude, power, truncating};
use super::error::Problem;
use super::items::{Items, Value};
use super::predicates::{Form, Function, Kind, Predicate};
use super::relax::Edges;
use crate::graph::{Arithmetic, Automaton, Expr, ExprId, Graph, IntSet, Optional, Relation, Table};

pub(super) type Terms = SmallVec<[(i64, ExprId); 8]>;

/// Its methods take arguments that fit their predicate, and whose variables have their expressions.
pub(super) struct Builder<'a> {
    pub(super) items: &'a Items<'a>,
    pub(super) graph: Graph,
    /// The expression of each of the file's variables, once it has one.
    pub(super) resolved: Vec<Option<ExprId>>,
    /// What was made of an array, so that a named one is converted once.
    options: FxHashMap<Value, Arc<[ExprId]>>,
    pub(super) tables: FxHashMap<(Value, usize), Arc<Table>>,
    pub(super) automata: FxHashMap<(Value, [i64; 3], IntSet), Arc<Automaton>>,
    /// An entry for each open variable, if the graph is a relaxation.
    pub(super) edges: FxHashMap<ExprId, Edges>,
}

pub(super) fn fixed(value: Value) -> i64 {
    value.fixed().expect("the signature asks for a constant")
}

impl<'a> Builder<'a> {
    pub(super) fn new(items: &'a Items<'a>) -> Self {
        Self {
            items,
            graph: Graph::default(),
            resolved: vec![None; items.variables.len()],
            options: FxHashMap::default(),
            tables: FxHashMap::default(),
            automata: FxHashMap::default(),
            edges: FxHashMap::default(),
        }
    }

    pub(super) fn expr(&mut self, value: Value) -> ExprId {
        match value.variable() {
            Some(index) => self.resolved[index].expect("operands are resolved before their users"),
            None => self.graph.exprs.constant(fixed(value)),
        }
    }

    /// The expressions of all the values, with each array spread out.
    pub(super) fn list<List: FromIterator<ExprId>>(&mut self, values: &[Value]) -> List {
        let items = self.items;
        values.iter().flat_map(|value| items.elements(value)).map(|&value| self.expr(value)).collect()
    }

    pub(super) fn set(&self, value: Value) -> IntSet {
        self.items.set(value).expect("the signature asks for a set").clone()
    }

    pub(super) fn check_lengths(&self, arrays: &[Value]) -> Result<(), Problem> {
        let mut lengths = arrays.iter().map(|array| self.items.elements(array).len());
        let expected = lengths.next().unwrap_or(0);
        let other = lengths.find(|&length| length != expected);
        other.map_or(Ok(()), |found| Err(Problem::Length { expected: expected as i128, found }))
    }

    /// The condition that a whole constraint stands for.
    pub(super) fn constraint(
        &mut self,
        predicate: Predicate,
        arguments: &[Value],
    ) -> Result<ExprId, Problem> {
        let (Form::Reified | Form::Implied, [arguments @ .., flag]) = (predicate.form, arguments) else {
            return self.condition(predicate.kind, arguments);
        };
        let (condition, flag) = (self.condition(predicate.kind, arguments)?, self.expr(*flag));
        Ok(match predicate.form {
            Form::Implied => self.graph.exprs.implies(flag, condition),
            _ => equivalent(&mut self.graph.exprs, flag, condition),
        })
    }

    pub(super) fn condition(&mut self, kind: Kind, arguments: &[Value]) -> Result<ExprId, Problem> {
        Ok(match kind {
            Kind::Compare(relation) => {
                let (a, b) = (self.expr(arguments[0]), self.expr(arguments[1]));
                self.graph.exprs.compare(relation, a, b)
            }
            Kind::BoolCompare(relation) => {
                let (a, b) = (self.expr(arguments[0]), self.expr(arguments[1]));
                self.compare_conditions(relation, a, b)
            }
            Kind::Linear(relation) => {
                let terms = self.terms(arguments, None)?;
                let (sum, total) = (self.graph.exprs.linear(&terms, 0), self.expr(arguments[2]));
                self.graph.exprs.compare(relation, sum, total)
            }
            Kind::In => {
                let (operand, set) = (self.expr(arguments[0]), self.set(arguments[1]));
                self.graph.exprs.is_in(operand, set)
            }
            Kind::And | Kind::Or | Kind::Xor | Kind::Clause => self.connective(kind, arguments),
            Kind::Function(function) => {
                let (result, operands) = function.split(arguments);
                let result = self.expr(result);
                let bound = magnitude(self.graph.exprs.range(result));
                let value = self.function(function, operands, bound)?;
                self.graph.exprs.compare(Relation::Equal, result, value)
            }
            Kind::Global(global) => self.global(global, arguments)?,
        })
    }

    /// The terms of a linear constraint, but for those of one variable.
    pub(super) fn terms(&mut self, arguments: &[Value], except: Option<Value>) -> Result<Terms, Problem> {
        self.check_lengths(&arguments[..2])?;
        let items = self.items;
        let pairs = items.elements(&arguments[0]).iter().zip(items.elements(&arguments[1]));
        let kept = pairs.filter(|&(_, &operand)| Some(operand) != except);
        Ok(kept.map(|(&coefficient, &operand)| (fixed(coefficient), self.expr(operand))).collect())
    }

    fn compare_conditions(&mut self, relation: Relation, a: ExprId, b: ExprId) -> ExprId {
        let exprs = &mut self.graph.exprs;
        match relation {
            Relation::Equal => equivalent(exprs, a, b),
            Relation::LessOrEqual => exprs.implies(a, b),
            Relation::NotEqual => {
                let denied = exprs.not(a);
                equivalent(exprs, denied, b)
            }
            Relation::Less => {
                let denied = exprs.not(a);
                exprs.and(&[denied, b])
            }
        }
    }

    fn connective(&mut self, kind: Kind, arguments: &[Value]) -> ExprId {
        let mut parts: SmallVec<[ExprId; 8]> = self.list(arguments);
        if kind == Kind::Clause {
            for part in &mut parts[self.items.elements(&arguments[0]).len()..] {
                *part = self.graph.exprs.not(*part);
            }
        }
        match kind {
            Kind::And => self.graph.exprs.and(&parts),
            Kind::Xor => self.parity(&parts),
            _ => self.graph.exprs.or(&parts),
        }
    }

    /// Whether an odd number of the conditions hold. The tree is balanced, to keep it shallow.
    fn parity(&mut self, parts: &[ExprId]) -> ExprId {
        if parts.len() < 2 {
            return parts.first().copied().unwrap_or(ExprId::FALSE);
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        let (left, right) = (self.parity(left), self.parity(right));
        self.compare_conditions(Relation::NotEqual, left, right)
    }

    /// The function's value. It may be undefined where its magnitude would be above `bound`.
    pub(super) fn function(
        &mut self,
        function: Function,
        operands: &[Value],
        bound: i64,
    ) -> Result<ExprId, Problem> {
        if function == Function::Element {
            return Ok(self.element(operands[0], operands[1]));
        }
        let list: SmallVec<[ExprId; 8]> = self.list(operands);
        let exprs = &mut self.graph.exprs;
        let all = || list.iter().copied().map(Optional::always).collect();
        Ok(match function {
            Function::Abs => absolute(exprs, list[0]),
            Function::Plus => exprs.linear(&[(1, list[0]), (1, list[1])], 0),
            Function::Times if list[0] == list[1] => {
                let two = exprs.constant(2);
                folded(exprs, Expr::Arithmetic(Arithmetic::Power, list[0], two))
            }
            Function::Times => exprs.multiply(list[0], list[1]),
            Function::Div => truncating(exprs, Arithmetic::Div, list[0], list[1]),
            Function::Mod => truncating(exprs, Arithmetic::Mod, list[0], list[1]),
            Function::Power => power(exprs, list[0], list[1], bound),
            _ if list.is_empty() => ExprId::UNDEFINED,
            Function::Min | Function::ArrayMin => folded(exprs, Expr::Min(all())),
            Function::Max | Function::ArrayMax => folded(exprs, Expr::Max(all())),
            Function::BoolToInt | Function::Element => list[0],
        })
    }

    fn element(&mut self, index: Value, array: Value) -> ExprId {
        let options: Arc<[ExprId]> = self.options.get(&array).cloned().unwrap_or_else(|| self.list(&[array]));
        if options.is_empty() {
            return ExprId::UNDEFINED;
        }
        self.options.insert(array, options.clone());
        let index = self.expr(index);
        let position = self.graph.exprs.shifted(index, -1);
        self.graph.exprs.element(position, options)
    }
}
