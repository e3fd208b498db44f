//! Evaluates a model's outputs for one solution.

use std::sync::Arc;

use super::collections::address;
use super::compiled::Compiled;
use super::error::Halt;
use super::evaluator::ModelEvaluator;
use super::terms::is_constant;
use crate::base::Control;
use crate::base::diagnostic::Diag;
use crate::graph::Valuation;
use crate::lang::check::ir::{StatementKind, Type};
use crate::lang::value::{ArrayVal, Set, Sort, Symbolic, Val};

/// The best solution is shown after a stop, so outputs may go on for a fraction of a second.
const ROUNDS_AFTER_A_STOP: u64 = 3_000_000;

impl Compiled {
    pub(crate) fn has_outputs(&self) -> bool {
        self.program.statements.iter().any(|statement| matches!(statement.kind, StatementKind::Output { .. }))
    }

    /// `valuation` holds the value of every expression. Gives `None` if a stop cuts the outputs short.
    pub(crate) fn outputs(
        &self,
        valuation: &Valuation,
        control: &Control,
    ) -> Result<Option<Vec<(&str, Val)>>, Diag> {
        let mut evaluator = ModelEvaluator::new(&self.program, control, self.slots.clone());
        evaluator.usage.grace = ROUNDS_AFTER_A_STOP;
        evaluator.in_output = true;
        let bases = &mut evaluator.bases;
        let mut note = |value: &Val, base: &Arc<Set>| {
            bases.extend(address(value).map(|it| (it, (value.clone(), base.clone()))))
        };
        evaluator.penalties =
            self.penalties.iter().map(|penalty| known(penalty, valuation, &mut note)).collect();
        for slot in &self.symbolic_slots {
            let value = &mut evaluator.slots[slot.0 as usize];
            *value = value.as_ref().map(|value| known(value, valuation, &mut note));
        }
        let mut shown = Vec::new();
        for statement in &self.program.statements {
            let StatementKind::Output { name, indexes, value, ty } = &statement.kind else { continue };
            let outcome =
                evaluator.definition(indexes.as_ref(), 1, value, statement.span).and_then(|value| {
                    evaluator.usage.elements = 0;
                    evaluator.account_for_text(&value, statement.span).map(|()| with_part_names(value, ty))
                });
            shown.push(match evaluator.absorbing(outcome, Val::Undefined) {
                Err(Halt::Fault(fault)) => return Err(fault.diagnostic(&self.program)),
                Err(Halt::Stopped) => return Ok(None),
                other => (name.as_str(), other.unwrap_or(Val::Undefined)),
            });
        }
        Ok(Some(shown))
    }
}

fn has_record(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.names.is_some() || parts.iter().any(has_record),
        Type::Set(element) | Type::Array { element, .. } => has_record(element),
        _ => false,
    }
}

/// A value to be shown, in which each record has the names that its type gives.
pub(super) fn with_part_names(value: Val, ty: &Type) -> Val {
    match (&value, ty) {
        _ if !has_record(ty) => value,
        (Val::Tuple(parts), Type::Tuple(types)) => {
            let parts = parts.iter().zip(types).map(|(part, ty)| with_part_names(part.clone(), ty));
            match types.names.clone() {
                Some(names) => Val::Record(Arc::new((names, parts.collect()))),
                None => Val::Tuple(parts.collect()),
            }
        }
        (Val::Set(set), Type::Set(element)) if !set.is_empty() => {
            Set::Items(set.iter().map(|it| with_part_names(it, element)).collect()).into()
        }
        (Val::Array(array), Type::Array { element, .. }) => {
            let items = array.items.iter().map(|it| with_part_names(it.clone(), element)).collect();
            ArrayVal { shape: Arc::clone(&array.shape), items }.into()
        }
        _ => value,
    }
}

/// Is told of the value of each collection, and of its base.
type BaseNote<'a> = dyn FnMut(&Val, &Arc<Set>) + 'a;

/// The constant that a value is in a solution.
pub(super) fn known(value: &Val, valuation: &Valuation, note: &mut BaseNote<'_>) -> Val {
    match value {
        Val::Symbolic(symbolic) => known_symbolic(symbolic, valuation, note).unwrap_or(Val::Undefined),
        Val::Tuple(parts) => Val::Tuple(parts.iter().map(|part| known(part, valuation, note)).collect()),
        Val::Array(array) if !is_constant(value) => {
            let absent = |item: &&Val| matches!(item, Val::Symbolic(Symbolic::Optional(when, _)) if !valuation.holds(*when));
            let items: Vec<_> = array
                .items
                .iter()
                .filter(|item| !absent(item))
                .map(|item| known(item, valuation, note))
                .collect();
            if items.len() < array.items.len() {
                Val::list(items)
            } else {
                ArrayVal { shape: Arc::clone(&array.shape), items }.into()
            }
        }
        _ => value.clone(),
    }
}

fn known_symbolic(symbolic: &Symbolic, valuation: &Valuation, note: &mut BaseNote<'_>) -> Option<Val> {
    Some(match symbolic {
        Symbolic::Term(id, Sort::Real) => Val::Real(valuation.real(*id)?),
        Symbolic::Term(id, sort) => sort.decode(valuation.int(*id)?),
        Symbolic::Between(ends) => {
            Set::range(known(&ends[0], valuation, note).as_int()?, known(&ends[1], valuation, note).as_int()?)
                .into()
        }
        Symbolic::Choice(index, options) => {
            known(options.get(usize::try_from(valuation.int(*index)?).ok()?)?, valuation, note)
        }
        Symbolic::Optional(_, item) => known(item, valuation, note),
        Symbolic::Collection(collection) => {
            let present = collection.present(|id| valuation.int(id).unwrap_or(0)).into_iter();
            let value =
                collection.holding(present.map(|at| known(&collection.items[at], valuation, note)).collect());
            note(&value, &collection.base);
            value
        }
    })
}
