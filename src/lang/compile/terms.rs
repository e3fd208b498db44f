//! Crossing between the language's values and the graph's expressions.

use std::sync::Arc;

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::inexact::Inexactness;
use crate::base::calendar::Moment;
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, IntSet, Real, RealBinary, Relation};
use crate::lang::value::{ArrayVal, Set, Sort, Symbolic, Val};

/// A set of indexes that spans more values than this, for each of its elements, is not tabulated.
const SPARSEST_TABLE: u64 = 64;

pub(super) fn term(id: ExprId, sort: Sort) -> Val {
    Val::Symbolic(Symbolic::Term(id, sort))
}

/// The value of a condition.
pub(super) fn truth(id: ExprId) -> Val {
    match id {
        ExprId::TRUE | ExprId::FALSE => Val::Bool(id == ExprId::TRUE),
        _ => term(id, Sort::Bool),
    }
}

/// Whether a value is one bool, number, date, time, member or string, constant or not.
pub(super) fn is_single(value: &Val) -> bool {
    use Val::{Bool, Exact, Int, Member, Moment, Real, Str};
    matches!(
        value,
        Bool(_)
            | Int(_)
            | Exact(_)
            | Real(_)
            | Moment(_)
            | Str(_)
            | Member(..)
            | Val::Symbolic(Symbolic::Term(..))
    )
}

pub(super) fn is_bool(value: &Val) -> bool {
    matches!(value, Val::Bool(_) | Val::Symbolic(Symbolic::Term(_, Sort::Bool)))
}

pub(super) fn is_real(value: &Val) -> bool {
    is_inexact(value) || matches!(value, Val::Exact(_) | Val::Symbolic(Symbolic::Term(_, Sort::Exact(_))))
}

pub(super) fn is_inexact(value: &Val) -> bool {
    matches!(value, Val::Real(_) | Val::Symbolic(Symbolic::Term(_, Sort::Real)))
}

pub(super) fn is_string(value: &Val) -> bool {
    matches!(value, Val::Str(_) | Val::Symbolic(Symbolic::Term(_, Sort::Str(_))))
}

/// Whether a value is known and defined throughout.
pub(super) fn is_constant(value: &Val) -> bool {
    match value {
        Val::Tuple(parts) => parts.iter().all(is_constant),
        Val::Array(array) => array.items.iter().all(is_constant),
        Val::Symbolic(_) | Val::Undefined => false,
        _ => true,
    }
}

/// Whether a variable makes a value undefined whatever it is, so that it has no type to tell.
fn is_void(value: &Val) -> bool {
    matches!(value, Val::Symbolic(Symbolic::Choice(_, options)) if options.is_empty())
}

/// What stands for an undefined option of a choice that a variable makes.
pub(super) fn void() -> Val {
    Val::Symbolic(Symbolic::Choice(ExprId::UNDEFINED, Arc::new([])))
}

/// The integers that stand for those elements of a set that have one.
pub(super) fn codes(set: &Set) -> IntSet {
    set.codes().unwrap_or_else(|| set.iter().filter_map(|value| value.as_whole()).collect())
}

impl ModelEvaluator<'_> {
    pub(super) fn int_value(&self, id: ExprId) -> Val {
        self.graph.exprs.as_constant(id).map_or(term(id, Sort::Int), Val::Int)
    }

    /// The expression for a bool, an integer or a member; for a variable string, its position.
    pub(super) fn integer(&mut self, value: &Val, span: Span) -> Eval<ExprId> {
        match value {
            Val::Symbolic(Symbolic::Term(id, _)) => Ok(*id),
            Val::Undefined => Err(EvalError::Undefined.at(span)),
            _ if is_void(value) => Ok(ExprId::UNDEFINED),
            _ => value
                .as_int()
                .map(|code| self.graph.exprs.constant(code))
                .ok_or_else(|| EvalError::VariableShape.at(span)),
        }
    }

    /// The expression for a number as a double.
    pub(super) fn real(&mut self, value: &Val, span: Span) -> Eval<ExprId> {
        let real = match value.as_real() {
            Some(constant) => Real::Const(constant),
            None if is_inexact(value) => return self.integer(value, span),
            None if let Val::Symbolic(Symbolic::Term(id, Sort::Exact(scale @ 2..))) = *value => {
                let (units, scale) =
                    (self.real(&term(id, Sort::Int), span)?, self.real(&Val::Int(scale), span)?);
                Real::Binary(RealBinary::Divide, units, scale)
            }
            None => Real::FromInt(self.integer(value, span)?),
        };
        Ok(self.add_real(real, Inexactness::TooManyDigits, span))
    }

    pub(super) fn as_condition(&mut self, value: &Val, span: Span) -> Eval<ExprId> {
        match value {
            Val::Bool(true) => Ok(ExprId::TRUE),
            Val::Bool(false) | Val::Undefined => Ok(ExprId::FALSE),
            _ if is_void(value) => Ok(self.graph.exprs.defined(ExprId::UNDEFINED)),
            _ => self.integer(value, span),
        }
    }

    /// Expressions for single values of one type, encoded alike, so that they compare as the values do.
    pub(super) fn encode<'v>(
        &mut self,
        values: impl Iterator<Item = &'v Val> + Clone,
        span: Span,
    ) -> Eval<(Vec<ExprId>, Sort)> {
        let sort = match common_sort(values.clone()) {
            Sort::Real => self.common_scale(values.clone()).map_or(Sort::Real, Sort::Exact),
            sort => sort,
        };
        let ids = values.map(|value| match &sort {
            Sort::Real => self.real(value, span),
            Sort::Exact(scale) => Ok(self.at_scale(value, *scale).unwrap_or(ExprId::UNDEFINED)),
            Sort::Str(strings) => self.string_position(value, strings, span),
            _ => self.integer(value, span),
        });
        Ok((ids.collect::<Eval<_>>()?, sort))
    }

    fn string_position(&mut self, value: &Val, strings: &Arc<Vec<Val>>, span: Span) -> Eval<ExprId> {
        let position = |string: &Val| strings.binary_search(string).ok().map(|at| at as i64);
        match value {
            Val::Symbolic(Symbolic::Term(id, Sort::Str(own))) if own.len() != strings.len() => {
                Ok(self.look_up(*id, own.iter().map(position)))
            }
            Val::Str(_) => Ok(self.constant_or_undefined(position(value))),
            _ => self.integer(value, span),
        }
    }

    fn constant_or_undefined(&mut self, value: Option<i64>) -> ExprId {
        value.map_or(ExprId::UNDEFINED, |value| self.graph.exprs.constant(value))
    }

    /// The constant at a variable position from 0.
    pub(super) fn look_up(&mut self, index: ExprId, table: impl Iterator<Item = Option<i64>>) -> ExprId {
        let options = table.map(|value| self.constant_or_undefined(value)).collect();
        self.graph.exprs.element(index, options)
    }

    /// The position from 0 of a single value or a tuple in a set, undefined if it is not there.
    pub(super) fn position_in(&mut self, set: &Set, value: &Val, span: Span) -> Eval<ExprId> {
        let position = |value: &Val| set.position(value).map(|at| at as i64);
        match value {
            Val::Symbolic(Symbolic::Term(id, Sort::Str(own))) => {
                Ok(self.look_up(*id, own.iter().map(position)))
            }
            Val::Tuple(parts)
                if let Some((_, id, own)) = self.tuple_variables.get(&parts.as_ptr().addr()).cloned() =>
            {
                Ok(self.look_up(id, own.iter().map(position)))
            }
            Val::Symbolic(Symbolic::Term(_, Sort::Real | Sort::Exact(_))) | Val::Tuple(_)
                if !is_constant(value) =>
            {
                self.position_by_comparing(set, value, span)
            }
            Val::Symbolic(_) | Val::Undefined => {
                let id = self.integer(value, span)?;
                self.spend(if matches!(set, Set::Range { .. }) { 1 } else { set.len() }, span)?;
                let id = self.rank(&codes(set), id);
                self.check_size(id, span).map(|()| id)
            }
            _ => Ok(self.constant_or_undefined(position(value))),
        }
    }

    /// For a real or a tuple, which has no code.
    fn position_by_comparing(&mut self, set: &Set, value: &Val, span: Span) -> Eval<ExprId> {
        self.spend(set.len(), span)?;
        let equal = set.iter().map(|element| self.compare(Relation::Equal, value, &element, span));
        let equal = equal.collect::<Eval<Vec<_>>>()?;
        let exprs = &mut self.graph.exprs;
        let member = exprs.or(&equal);
        let position = exprs.linear(&Vec::from_iter((0..).zip(equal)), 0);
        let position = exprs.within(position, 0, set.len() as i64 - 1);
        let id = exprs.choose(member, position, ExprId::UNDEFINED);
        self.check_size(id, span).map(|()| id)
    }

    fn rank(&mut self, codes: &IntSet, id: ExprId) -> ExprId {
        let exprs = &mut self.graph.exprs;
        let Some((low, high)) = codes.bounds() else { return ExprId::UNDEFINED };
        let inside = exprs.within(id, low, high);
        if codes.ranges().len() == 1 {
            return exprs.shifted(inside, -low);
        }
        if high.abs_diff(low) / SPARSEST_TABLE < codes.len() {
            let offset = exprs.shifted(inside, -low);
            let mut ranks = 0..;
            return self
                .look_up(offset, (low..=high).map(|code| codes.contains(code).then(|| ranks.next())?));
        }
        let passed = codes.iter().skip(1).map(|code| {
            let code = exprs.constant(code);
            (1, exprs.compare(Relation::LessOrEqual, code, id))
        });
        let passed: Vec<_> = passed.collect();
        let (member, rank) = (exprs.is_in(id, codes.clone()), exprs.linear(&passed, 0));
        exprs.choose(member, rank, ExprId::UNDEFINED)
    }

    /// The option at a variable position from 0. A condition is such a position, among two.
    pub(super) fn select(&mut self, index: ExprId, options: &[Val], span: Span) -> Eval<Val> {
        self.spend(options.len() as u64, span)?;
        let Some(first) = options.iter().find(|option| !is_void(option)) else { return Ok(void()) };
        let range = self.graph.exprs.range(index);
        // An array that may be undefined stays a choice, since one of undefined items would still have a size.
        let is_always_alike = |array: &ArrayVal| {
            let is_total = !range.partial && range.low >= 0 && range.high < options.len() as i64;
            is_total && options.iter().all(|option| is_alike(array, option))
        };
        let select_parts = |this: &mut Self, count: usize| -> Eval<Vec<_>> {
            this.hold(count as u64, span)?;
            let part = |option: &Val, at: usize| option.parts().map_or_else(void, |it| it[at].clone());
            let column = |at| Vec::from_iter(options.iter().map(|option| part(option, at)));
            (0..count).map(|at| this.select(index, &column(at), span)).collect()
        };
        match first {
            _ if is_single(first) => {
                let (ids, sort) = self.encode(options.iter(), span)?;
                self.select_encoded(index, ids.into(), sort, span)
            }
            Val::Tuple(parts) => Ok(Val::Tuple(select_parts(self, parts.len())?.into())),
            Val::Array(array) if !array.items.is_empty() && is_always_alike(array) => {
                Ok(ArrayVal { shape: array.shape.clone(), items: select_parts(self, array.items.len())? }
                    .into())
            }
            _ => {
                self.hold(options.len() as u64, span)?;
                Ok(Val::Symbolic(Symbolic::Choice(index, options.into())))
            }
        }
    }

    pub(super) fn select_encoded(
        &mut self,
        index: ExprId,
        ids: Arc<[ExprId]>,
        sort: Sort,
        span: Span,
    ) -> Eval<Val> {
        let exprs = &mut self.graph.exprs;
        let range = exprs.range(index);
        let chosen = match ids[..] {
            [otherwise, then] if !range.partial && range.low >= 0 && range.high <= 1 => {
                exprs.choose(index, then, otherwise)
            }
            _ => exprs.element(index, ids),
        };
        let id = match sort {
            Sort::Bool if exprs.range(chosen).partial => exprs.compare(Relation::Equal, chosen, ExprId::TRUE),
            _ => chosen,
        };
        self.check_size(id, span)?;
        Ok(term(id, sort))
    }

    /// Applies an operation to each option of a choice. What is undefined for one option is no error.
    pub(super) fn for_each_option(
        &mut self,
        index: ExprId,
        options: &[Val],
        span: Span,
        mut operation: impl FnMut(&mut Self, &Val) -> Eval<Val>,
    ) -> Eval<Val> {
        let results = options.iter().map(|option| match operation(self, option) {
            Err(halt) if halt.is_undefined() => Ok(void()),
            other => other,
        });
        let results = results.collect::<Eval<Vec<_>>>()?;
        self.select(index, &results, span)
    }

    /// The condition that every part of a value is defined.
    pub(super) fn all_defined(&mut self, value: &Val, span: Span) -> Eval<ExprId> {
        if let Some(parts) = value.parts() {
            let parts = parts.iter().map(|part| self.all_defined(part, span)).collect::<Eval<Vec<_>>>()?;
            return Ok(self.graph.exprs.and(&parts));
        }
        match value {
            Val::Symbolic(Symbolic::Term(id, _) | Symbolic::Choice(id, _)) => {
                Ok(self.graph.exprs.defined(*id))
            }
            Val::Symbolic(Symbolic::Between(ends)) => self.all_defined(&Val::Tuple(ends.clone()), span),
            Val::Undefined => Err(EvalError::Undefined.at(span)),
            _ => Ok(ExprId::TRUE),
        }
    }
}

/// Whether an option is an array with the same indexes, whose items all take part.
fn is_alike(array: &ArrayVal, option: &Val) -> bool {
    let always = |item: &Val| !matches!(item, Val::Symbolic(Symbolic::Optional(..)));
    matches!(option, Val::Array(other) if other.shape == array.shape && other.items.iter().all(always))
}

fn common_sort<'v>(values: impl Iterator<Item = &'v Val> + Clone) -> Sort {
    let mut typed = values.filter(|value| is_single(value));
    match typed.clone().next() {
        Some(Val::Member(of, _) | Val::Symbolic(Symbolic::Term(_, Sort::Member(of)))) => {
            Sort::Member(of.clone())
        }
        Some(
            Val::Moment(Moment { calendar, .. }) | Val::Symbolic(Symbolic::Term(_, Sort::Calendar(calendar))),
        ) => Sort::Calendar(*calendar),
        Some(first) if is_string(first) => {
            let possible = typed.flat_map(|value| match value {
                Val::Symbolic(Symbolic::Term(_, Sort::Str(strings))) => strings.as_slice(),
                constant => std::slice::from_ref(constant),
            });
            let distinct: std::collections::BTreeSet<_> = possible.collect();
            Sort::Str(Arc::new(distinct.into_iter().cloned().collect()))
        }
        Some(_) if typed.clone().all(is_bool) => Sort::Bool,
        _ if typed.any(is_real) => Sort::Real,
        _ => Sort::Int,
    }
}
