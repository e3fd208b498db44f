//! The language's functions: dispatch, and those on sets and members.

use std::sync::Arc;

use super::arithmetic::whole;
use super::collections::as_collection;
use super::convert::{length, unknown_shape};
use super::error::{Eval, EvalError, Halt};
use super::evaluator::{ModelEvaluator, defined};
use super::strings::spelt_integer;
use super::terms::{is_string, term, truth};
use crate::base::diagnostic::Span;
use crate::graph::{RealUnary, Rounding};
use crate::lang::check::ir::{Builtin, IrExpr, Type};
use crate::lang::value::{Set, Shape, Sort, Symbolic, Val};

impl ModelEvaluator<'_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[IrExpr],
        result: &Type,
        span: Span,
    ) -> Eval<Val> {
        let values: Eval<Vec<_>> = arguments.iter().map(|argument| self.evaluate(argument)).collect();
        let outcome = values.and_then(|values| self.apply(builtin, values, result, span));
        if *result == Type::Bool && !matches!(builtin, Builtin::Min | Builtin::Max) {
            let value = self.absorbing(outcome, Val::Bool(false))?;
            return self.as_condition(&value, span).map(truth);
        }
        outcome
    }

    fn apply(&mut self, builtin: Builtin, arguments: Vec<Val>, result: &Type, span: Span) -> Eval<Val> {
        for (at, argument) in arguments.iter().enumerate() {
            if let Val::Symbolic(Symbolic::Choice(index, options)) = argument {
                return self.for_each_option(*index, options, span, |this, option| {
                    let mut arguments = arguments.clone();
                    arguments[at] = option.clone();
                    this.apply(builtin, arguments, result, span)
                });
            }
        }
        if builtin == Builtin::Penalty {
            let labels = &self.program.preference_labels;
            let at =
                arguments.first().and_then(|it| labels.iter().position(|label| *label == it.to_string()));
            let total = self.penalties.get(at.map_or(0, |at| at + 1)).cloned().ok_or(Halt::Unavailable)?;
            return self.convert(&defined(total, span)?, result, span);
        }
        let first = &arguments[0];
        match builtin {
            _ if builtin.is_of_calendar() => self.calendar_function(builtin, &arguments, span),
            Builtin::Round if let [_, digits] = &arguments[..] => self.round_to(first, digits, span),
            Builtin::Min | Builtin::Max
                if let Val::Set(set) = first
                    && !set.is_empty() =>
            {
                Ok(set.get(if builtin == Builtin::Min { 0 } else { set.len() - 1 }))
            }
            _ if builtin.is_aggregate() => {
                let items = self.items(first, span)?;
                self.aggregate(builtin, &items, result, span)
            }
            Builtin::Abs => self.absolute(first, span),
            Builtin::Size if let Some(collection) = as_collection(first) => {
                Ok(self.collection_size(collection))
            }
            Builtin::Size if is_string(first) => self.text_length(first, span),
            Builtin::Size => whole(length(first, span)?.into(), span),
            Builtin::Indexes => self.indexes(first, span).map(Val::Set),
            Builtin::Union | Builtin::Intersection | Builtin::Difference => {
                self.set_operation(builtin, first, &arguments[1], span)
            }
            Builtin::Subset => self.subset(first, &arguments[1], span).map(truth),
            Builtin::Disjoint | Builtin::Partition => {
                self.exclusive(first, builtin == Builtin::Partition, span).map(truth)
            }
            Builtin::First | Builtin::Last => self.end_of(first, builtin, span),
            Builtin::Position => self.position(first, &arguments[1], span),
            Builtin::Legs => self.legs(first, &arguments[1..], span),
            Builtin::Ord => self.integer(first, span).map(|ordinal| self.int_value(ordinal)),
            Builtin::Next | Builtin::Prev => self.neighbour(first, builtin == Builtin::Next, span),
            Builtin::Round => self.round(Rounding::Nearest, first, span),
            Builtin::Floor => self.round(Rounding::Down, first, span),
            Builtin::Ceil => self.round(Rounding::Up, first, span),
            Builtin::Sqrt => self.real_unary(RealUnary::Sqrt, first, span),
            Builtin::Exp => self.real_unary(RealUnary::Exp, first, span),
            Builtin::Log => self.real_unary(RealUnary::Log, first, span),
            Builtin::Join => self.join(first, arguments.get(1), span),
            Builtin::Chars => self.chars(first, span),
            Builtin::Int => spelt_integer(first, span),
            Builtin::Split => self.split(first, &arguments[1], span),
            Builtin::Reverse => Ok(Val::list(self.copies(first, span)?.iter().rev().cloned().collect())),
            Builtin::Sort => self.sort(first, span),
            Builtin::Argmin | Builtin::Argmax => self.extreme_index(first, builtin == Builtin::Argmax, span),
            Builtin::Cycle => self.cycle(first, &arguments[1], span),
            _ => self.global(builtin, &arguments, span).map(truth),
        }
    }

    fn aggregate(&mut self, builtin: Builtin, items: &[Val], result: &Type, span: Span) -> Eval<Val> {
        match builtin {
            Builtin::Sum => self.sum(items, result, span),
            Builtin::Product => self.product(items, result, span),
            Builtin::Min | Builtin::Max => {
                let extreme = self.extreme(items, builtin == Builtin::Max, span)?;
                self.convert(&extreme, result, span)
            }
            Builtin::Count => self.conditions(items, false, span).map(|each| self.count(&each)),
            Builtin::Forall => {
                self.conditions(items, true, span).map(|all| truth(self.graph.exprs.and(&all)))
            }
            Builtin::Exists => {
                self.conditions(items, false, span).map(|all| truth(self.graph.exprs.or(&all)))
            }
            _ => self.count_distinct(items, span),
        }
    }

    /// The set of an array's indexes. A set is read as the list of its elements.
    pub(super) fn indexes(&mut self, array: &Val, span: Span) -> Eval<Arc<Set>> {
        let shape = match array {
            Val::Array(array) => &array.shape,
            Val::Set(set) => return Ok(Arc::new(Set::range(1, set.len() as i64))),
            _ => return Err(unknown_shape(array, span)),
        };
        if let Shape::Dense(sets) = &**shape
            && let [only] = &sets[..]
        {
            return Ok(only.clone());
        }
        let size = shape.len().saturating_mul(shape.rank() + 1) as u64;
        self.make(size, span)?;
        let key = |at| if shape.rank() == 1 { shape.index(at, 0) } else { Val::Tuple(shape.key(at).into()) };
        Ok(Arc::new(Set::from_values((0..shape.len()).map(key).collect())))
    }

    pub(super) fn combine_sets(&mut self, operation: Builtin, a: &Set, b: &Set, span: Span) -> Eval<Set> {
        if let (Some(left), Some(right)) = (a.codes(), b.codes()) {
            let size = (left.ranges().len() + right.ranges().len()) as u64;
            self.make(size, span)?;
            let codes = match operation {
                Builtin::Union => left.union(&right),
                Builtin::Intersection => left.intersection(&right),
                _ => left.difference(&right),
            };
            return Ok(Set::from_codes(
                if matches!(a.sort(), Sort::Int) { b.sort() } else { a.sort() }.clone(),
                codes,
            ));
        }
        let size = a.len().saturating_add(b.len());
        self.make(size, span)?;
        Ok(Set::from_values(match operation {
            Builtin::Union => a.iter().chain(b.iter()).collect(),
            _ => a.iter().filter(|value| b.contains(value) == (operation == Builtin::Intersection)).collect(),
        }))
    }

    fn neighbour(&mut self, member: &Val, after: bool, span: Span) -> Eval<Val> {
        let (step, side, end) = if after { (1, "after", "last") } else { (-1, "before", "first") };
        match member {
            Val::Member(of, ordinal) => match ordinal.saturating_add_signed(step) {
                next if (1..=of.members.len()).contains(&(next as usize)) => {
                    Ok(Val::Member(of.clone(), next))
                }
                _ => Err(EvalError::NoNeighbour { member: member.clone(), side, end }.at(span)),
            },
            Val::Symbolic(Symbolic::Term(id, sort @ Sort::Member(of))) => {
                let moved = self.graph.exprs.shifted(*id, step.into());
                Ok(term(self.graph.exprs.within(moved, 1, of.members.len() as i64), sort.clone()))
            }
            _ => Err(unknown_shape(member, span)),
        }
    }

    fn cycle(&mut self, successors: &Val, first: &Val, span: Span) -> Eval<Val> {
        let (indexes, successors) = (self.indexes(successors, span)?, self.items(successors, span)?);
        self.hold(successors.len() as u64, span)?;
        let mut visited = vec![first.clone()];
        while visited.len() <= successors.len() {
            let Some(position) = visited.last().and_then(|current| indexes.position(current)) else { break };
            match &successors[position as usize] {
                next if next == first => return Ok(Val::list(visited)),
                next => visited.push(next.clone()),
            }
        }
        Err(EvalError::Undefined.at(span))
    }
}
