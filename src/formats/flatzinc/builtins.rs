//! The expression that each builtin stands for.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::arithmetic::{absolute, equivalent, folded, magnitude, power, truncating};
use super::error::{FznFault, Unplaced};
use super::items::{FznItems, FznValue};
use super::predicates::{FznKind, FznOp, Predicate, Reification};
use super::relax::Edges;
use crate::graph::{Arithmetic, Automaton, Expr, ExprId, Graph, IntSet, Optional, Relation, Table};

pub(super) type Terms = SmallVec<[(i64, ExprId); 8]>;

/// Its methods take arguments that fit their predicate, and whose variables have their expressions.
pub(super) struct FznExprs<'a> {
    pub(super) items: &'a FznItems<'a>,
    pub(super) graph: Graph,
    /// The expression of each of the file's variables, once it has one.
    pub(super) resolved: Vec<Option<ExprId>>,
    /// What was made of an array, so that a named one is converted once.
    options: FxHashMap<FznValue, Arc<[ExprId]>>,
    pub(super) tables: FxHashMap<(FznValue, usize), Arc<Table>>,
    pub(super) automata: FxHashMap<(FznValue, [i64; 3], IntSet), Arc<Automaton>>,
    /// An entry for each open variable, if the graph is a relaxation.
    pub(super) edges: FxHashMap<ExprId, Edges>,
}

pub(super) fn fixed(value: FznValue) -> i64 {
    value.fixed().expect("the signature asks for a constant")
}

impl<'a> FznExprs<'a> {
    pub(super) fn new(items: &'a FznItems<'a>) -> Self {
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

    pub(super) fn expr(&mut self, value: FznValue) -> ExprId {
        match value.variable() {
            Some(index) => self.resolved[index].expect("operands are resolved before their users"),
            None => self.graph.exprs.constant(fixed(value)),
        }
    }

    /// The expressions of all the values, with each array spread out.
    pub(super) fn list<List: FromIterator<ExprId>>(&mut self, values: &[FznValue]) -> List {
        let items = self.items;
        values.iter().flat_map(|value| items.elements(value)).map(|&value| self.expr(value)).collect()
    }

    pub(super) fn set(&self, value: FznValue) -> IntSet {
        self.items.set(value).expect("the signature asks for a set").clone()
    }

    pub(super) fn check_lengths(&self, arrays: &[FznValue]) -> Unplaced<()> {
        let mut lengths = arrays.iter().map(|array| self.items.elements(array).len());
        let expected = lengths.next().unwrap_or(0);
        let other = lengths.find(|&length| length != expected);
        other.map_or(Ok(()), |found| Err(FznFault::Length { expected: expected as i128, found }))
    }

    /// The condition that a whole constraint stands for.
    pub(super) fn constraint(&mut self, predicate: Predicate, arguments: &[FznValue]) -> Unplaced<ExprId> {
        let (Reification::Reified | Reification::Implied, [arguments @ .., flag]) =
            (predicate.form, arguments)
        else {
            return self.condition(predicate.kind, arguments);
        };
        let (condition, flag) = (self.condition(predicate.kind, arguments)?, self.expr(*flag));
        Ok(match predicate.form {
            Reification::Implied => self.graph.exprs.implies(flag, condition),
            _ => equivalent(&mut self.graph.exprs, flag, condition),
        })
    }

    pub(super) fn condition(&mut self, kind: FznKind, arguments: &[FznValue]) -> Unplaced<ExprId> {
        Ok(match kind {
            FznKind::Compare(relation) => {
                let (a, b) = (self.expr(arguments[0]), self.expr(arguments[1]));
                self.graph.exprs.compare(relation, a, b)
            }
            FznKind::BoolCompare(relation) => {
                let (a, b) = (self.expr(arguments[0]), self.expr(arguments[1]));
                self.compare_conditions(relation, a, b)
            }
            FznKind::Linear(relation) => {
                let terms = self.terms(arguments, None)?;
                let (sum, total) = (self.graph.exprs.linear(&terms, 0), self.expr(arguments[2]));
                self.graph.exprs.compare(relation, sum, total)
            }
            FznKind::In => {
                let (operand, set) = (self.expr(arguments[0]), self.set(arguments[1]));
                self.graph.exprs.is_in(operand, set)
            }
            FznKind::And | FznKind::Or | FznKind::Xor | FznKind::Clause => self.connective(kind, arguments),
            FznKind::Function(function) => {
                let (result, operands) = function.split(arguments);
                let result = self.expr(result);
                let bound = magnitude(self.graph.exprs.range(result));
                let value = self.function(function, operands, bound)?;
                self.graph.exprs.compare(Relation::Equal, result, value)
            }
            FznKind::Global(global) => self.global(global, arguments)?,
        })
    }

    /// The terms of a linear constraint, but for those of one variable.
    pub(super) fn terms(&mut self, arguments: &[FznValue], except: Option<FznValue>) -> Unplaced<Terms> {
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

    fn connective(&mut self, kind: FznKind, arguments: &[FznValue]) -> ExprId {
        let mut parts: SmallVec<[ExprId; 8]> = self.list(arguments);
        if kind == FznKind::Clause {
            for part in &mut parts[self.items.elements(&arguments[0]).len()..] {
                *part = self.graph.exprs.not(*part);
            }
        }
        match kind {
            FznKind::And => self.graph.exprs.and(&parts),
            FznKind::Xor => self.parity(&parts),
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
        function: FznOp,
        operands: &[FznValue],
        bound: i64,
    ) -> Unplaced<ExprId> {
        if function == FznOp::Element {
            return Ok(self.element(operands[0], operands[1]));
        }
        let list: SmallVec<[ExprId; 8]> = self.list(operands);
        let exprs = &mut self.graph.exprs;
        let all = || list.iter().copied().map(Optional::always).collect();
        Ok(match function {
            FznOp::Abs => absolute(exprs, list[0]),
            FznOp::Plus => exprs.linear(&[(1, list[0]), (1, list[1])], 0),
            FznOp::Times if list[0] == list[1] => {
                let two = exprs.constant(2);
                folded(exprs, Expr::Arithmetic(Arithmetic::Power, list[0], two))
            }
            FznOp::Times => exprs.multiply(list[0], list[1]),
            FznOp::Div => truncating(exprs, Arithmetic::Div, list[0], list[1]),
            FznOp::Mod => truncating(exprs, Arithmetic::Mod, list[0], list[1]),
            FznOp::Power => power(exprs, list[0], list[1], bound),
            _ if list.is_empty() => ExprId::UNDEFINED,
            FznOp::Min | FznOp::ArrayMin => folded(exprs, Expr::Min(all())),
            FznOp::Max | FznOp::ArrayMax => folded(exprs, Expr::Max(all())),
            FznOp::BoolToInt | FznOp::Element => list[0],
        })
    }

    fn element(&mut self, index: FznValue, array: FznValue) -> ExprId {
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
