//! Conversions between types.

use std::borrow::Cow;
use std::sync::Arc;

use super::calendar::{counted_in, parsed};
use super::error::{Eval, EvalError, Halt};
use super::evaluator::ModelEvaluator;
use super::terms::{is_constant, term};
use crate::base::diagnostic::Span;
use crate::lang::check::ir::{CollectionForm, SlotId, Type};
use crate::lang::value::{ArrayVal, CollectionVal, Enumeration, Set, Sort, Symbolic, Val};

impl ModelEvaluator<'_> {
    fn enumeration(&self, slot: SlotId) -> Eval<Arc<Enumeration>> {
        match self.read(slot)? {
            Val::Set(members) => members.enumeration().cloned().ok_or(Halt::Unavailable),
            _ => Err(Halt::Unavailable),
        }
    }

    pub(super) fn member(&self, slot: SlotId, name: &str, span: Span) -> Eval<Val> {
        let enumeration = self.enumeration(slot)?;
        enumeration
            .member(name)
            .ok_or_else(|| EvalError::UnknownMember { enumeration, name: name.into() }.at(span))
    }

    /// The elements of a set or an array, in order, accounted as read.
    pub(super) fn items<'v>(&mut self, container: &'v Val, span: Span) -> Eval<Cow<'v, [Val]>> {
        let items = match container {
            Val::Array(array) => Cow::Borrowed(&array.items[..]),
            Val::Set(set) if let Set::Items(items) = &**set => Cow::Borrowed(&items[..]),
            Val::Set(set) => {
                self.hold(set.len(), span)?;
                set.iter().collect()
            }
            _ => return Err(unknown_shape(container, span)),
        };
        self.spend(items.len() as u64, span)?;
        Ok(items)
    }

    /// The same, accounted as stored too.
    pub(super) fn copies<'v>(&mut self, container: &'v Val, span: Span) -> Eval<Cow<'v, [Val]>> {
        let items = self.items(container, span)?;
        self.hold(items.len() as u64, span).map(|()| items)
    }

    /// A constant set, or the set of a constant array's elements.
    pub(super) fn as_set(&mut self, value: &Val, span: Span) -> Eval<Arc<Set>> {
        match value {
            Val::Set(set) => Ok(set.clone()),
            _ if is_constant(value) => Ok(Arc::new(Set::from_values(self.copies(value, span)?.into_owned()))),
            _ if self.in_output => Err(EvalError::Undefined.at(span)),
            _ => Err(EvalError::VariableShape.at(span)),
        }
    }

    pub(super) fn convert(&mut self, value: &Val, target: &Type, span: Span) -> Eval<Val> {
        Ok(match (value, target) {
            (Val::Bool(holds), Type::Int) => Val::Int((*holds).into()),
            (Val::Bool(_) | Val::Int(_), Type::Real) => {
                value.as_fraction().map_or(Val::Undefined, Val::Exact)
            }
            (Val::Str(text), Type::Calendar(calendar)) => parsed(*calendar, text, span)?,
            (Val::Int(_), Type::Calendar(calendar)) => counted_in(*calendar, value.clone()),
            (Val::Str(name), Type::Member(slot)) => self.member(*slot, name, span)?,
            (Val::Symbolic(symbolic), _) => self.convert_symbolic(symbolic, target, span)?,
            (Val::Tuple(parts), Type::Tuple(types)) => {
                self.hold(parts.len() as u64, span)?;
                let parts = parts.iter().zip(types).map(|(part, ty)| self.convert(part, ty, span));
                Val::Tuple(parts.collect::<Eval<_>>()?)
            }
            (Val::Array(array), Type::Array { element, .. }) => {
                ArrayVal { shape: array.shape.clone(), items: self.convert_items(value, element, span)? }
                    .into()
            }
            (Val::Set(set), Type::Set(element)) if set.codes().is_some() && **element != Type::Real => {
                value.clone()
            }
            (Val::Set(_), Type::Array { element, .. }) => {
                Val::list(self.convert_items(value, element, span)?)
            }
            (Val::Set(_) | Val::Array(_), Type::Set(element)) => {
                let list = Val::list(self.convert_items(value, element, span)?);
                let set = Val::Set(self.as_set(&list, span)?);
                self.pass_base(value, &set);
                set
            }
            (Val::Array(_), Type::Collection(CollectionForm::Set, _)) if is_constant(value) => {
                Val::Set(self.as_set(value, span)?)
            }
            _ => value.clone(),
        })
    }

    fn convert_items(&mut self, container: &Val, element: &Type, span: Span) -> Eval<Vec<Val>> {
        self.copies(container, span)?.iter().map(|item| self.convert(item, element, span)).collect()
    }

    fn convert_symbolic(&mut self, symbolic: &Symbolic, target: &Type, span: Span) -> Eval<Val> {
        let value = Val::Symbolic(symbolic.clone());
        Ok(match (symbolic, target) {
            (Symbolic::Term(id, Sort::Bool), Type::Int) => term(*id, Sort::Int),
            (Symbolic::Term(_, Sort::Bool | Sort::Int), Type::Real) if self.in_factor => {
                term(self.real(&value, span)?, Sort::Real)
            }
            (Symbolic::Term(id, Sort::Bool | Sort::Int), Type::Real) => term(*id, Sort::Exact(1)),
            (Symbolic::Term(_, Sort::Int), Type::Calendar(calendar)) => counted_in(*calendar, value),
            (Symbolic::Term(id, Sort::Str(strings)), Type::Member(_)) => {
                self.for_each_option(*id, strings, span, |this, name| this.convert(name, target, span))?
            }
            (Symbolic::Choice(index, options), _) => {
                self.for_each_option(*index, options, span, |this, option| {
                    this.convert(option, target, span)
                })?
            }
            (Symbolic::Collection(collection), Type::Collection(CollectionForm::Set, _)) => {
                CollectionVal { form: CollectionForm::Set, sequence: None, ..(**collection).clone() }.into()
            }
            (Symbolic::Collection(collection), Type::Array { .. }) => self.optional_list(collection, span)?,
            (Symbolic::Optional(when, item), _) => {
                Val::Symbolic(Symbolic::Optional(*when, Arc::new(self.convert(item, target, span)?)))
            }
            _ => value,
        })
    }
}

/// Why a value that should be a set, an array or a tuple is not one.
pub(super) fn unknown_shape(value: &Val, span: Span) -> Halt {
    if matches!(value, Val::Undefined) {
        EvalError::Undefined.at(span)
    } else {
        EvalError::VariableShape.at(span)
    }
}

/// The number of elements in a set or an array, or the most in a collection.
pub(super) fn length(container: &Val, span: Span) -> Eval<u64> {
    match container {
        Val::Set(set) => Ok(set.len()),
        Val::Array(array) => Ok(array.items.len() as u64),
        Val::Symbolic(Symbolic::Collection(collection)) => Ok(collection.items.len() as u64),
        _ => Err(unknown_shape(container, span)),
    }
}
