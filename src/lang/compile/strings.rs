//! Building and taking apart strings, and joining lists.

use std::num::IntErrorKind;
use std::sync::Arc;

use super::arithmetic::whole;
use super::convert::unknown_shape;
use super::error::{Eval, EvalError};
use super::evaluator::{ModelEvaluator, defined};
use super::terms::{is_constant, void};
use crate::base::diagnostic::{Span, shortened};
use crate::lang::check::ir::{Align, FormatPiece, FormatSpec};
use crate::lang::value::exact::with_places;
use crate::lang::value::{Set, Sort, Symbolic, Val};

impl ModelEvaluator<'_> {
    pub(super) fn format(&mut self, pieces: &[FormatPiece], span: Span) -> Eval<Val> {
        let mut text = String::new();
        for piece in pieces {
            let before = text.len();
            match piece {
                FormatPiece::Text(literal) => text += literal,
                FormatPiece::Insert(expr, layout) => {
                    let value = self.evaluate(expr)?;
                    self.account_for_text(&value, expr.span)?;
                    text += &laid_out(&value, *layout);
                }
            }
            self.hold_text(text.len() - before, span)?;
        }
        Ok(Val::Str(text.into()))
    }

    /// Refuses a value that is not known, or whose text would pass the limits, before the text is made.
    pub(super) fn account_for_text(&mut self, value: &Val, span: Span) -> Eval<()> {
        match value {
            Val::Symbolic(_) => Err(unknown_shape(value, span)),
            Val::Str(text) => self.hold_text(text.len(), span),
            Val::Set(set) if set.codes().is_some() => self.hold(set.len(), span),
            Val::Set(set) => set.iter().try_for_each(|item| self.account_for_text(&item, span)),
            _ => {
                let parts = value.parts().unwrap_or_default();
                self.hold(parts.len() as u64, span)?;
                parts.iter().try_for_each(|part| self.account_for_text(part, span))
            }
        }
    }

    pub(super) fn join(&mut self, items: &Val, separator: Option<&Val>, span: Span) -> Eval<Val> {
        let separator = separator.map(Val::to_string).unwrap_or_default();
        let mut text = String::new();
        for (position, item) in self.items(items, span)?.iter().enumerate() {
            if position > 0 && !separator.is_empty() {
                self.hold_text(separator.len(), span)?;
                text += &separator;
            }
            self.account_for_text(item, span)?;
            match item {
                Val::Str(part) => text += part,
                _ => text += &defined(item.clone(), span)?.to_string(),
            }
        }
        Ok(Val::Str(text.into()))
    }

    pub(super) fn chars(&mut self, string: &Val, span: Span) -> Eval<Val> {
        let Val::Str(text) = string else { return Err(unknown_shape(string, span)) };
        self.hold(2 * text.len() as u64, span)?;
        self.spend(text.len() as u64, span)?;
        Ok(Val::list(text.chars().map(|letter| Val::Str(letter.to_string().into())).collect()))
    }

    /// Applies an operation to a string, or to each that a variable may be.
    fn on_text(
        &mut self,
        text: &Val,
        span: Span,
        operation: &impl Fn(&mut Self, &str) -> Eval<Val>,
    ) -> Eval<Val> {
        match text {
            Val::Str(text) => self.spend(text.len() as u64 / 16, span).and_then(|()| operation(self, text)),
            Val::Symbolic(Symbolic::Term(id, Sort::Str(strings))) => {
                self.for_each_option(*id, strings, span, |this, it| this.on_text(it, span, operation))
            }
            Val::Symbolic(Symbolic::Choice(..)) => Ok(void()),
            _ => Err(unknown_shape(text, span)),
        }
    }

    pub(super) fn text_length(&mut self, text: &Val, span: Span) -> Eval<Val> {
        self.on_text(text, span, &|_, text| Ok(Val::Int(text.chars().count() as i64)))
    }

    pub(super) fn character(&mut self, text: &Val, place: &Val, span: Span) -> Eval<Val> {
        self.on_text(text, span, &|this, text| {
            let letters = || text.chars().map(|letter| Val::Str(letter.to_string().into()));
            let places = || Arc::new(Set::range(1, text.chars().count() as i64));
            let Some(at) = place.as_int() else {
                let at = this.position_in(&places(), place, span)?;
                return this.select(at, &Vec::from_iter(letters()), span);
            };
            let letter = usize::try_from(at - 1).ok().and_then(|at| text.chars().nth(at));
            let outside =
                || EvalError::IndexOutside { array: None, index: place.clone(), indexes: places() }.at(span);
            letter.map(|it| Val::Str(it.to_string().into())).ok_or_else(outside)
        })
    }

    pub(super) fn split(&mut self, text: &Val, separator: &Val, span: Span) -> Eval<Val> {
        let (Val::Str(text), Val::Str(separator)) = (text, separator) else {
            return Err(unknown_shape(text, span));
        };
        if separator.is_empty() {
            return Err(EvalError::EmptySeparator.at(span));
        }
        self.make(text.len() as u64 + 1, span)?;
        Ok(Val::list(text.split(&**separator).map(|part| Val::Str(part.into())).collect()))
    }

    /// `++`. A list that nothing else holds grows in place, so a long chain takes linear time.
    pub(super) fn concatenate(&mut self, left: Val, right: &Val, span: Span) -> Eval<Val> {
        if matches!(left, Val::Str(_)) && is_constant(right) {
            return self.join(&Val::list(vec![left, right.clone()]), None, span);
        }
        let owned = match left {
            Val::Array(array) => Arc::try_unwrap(array).map(|array| array.items).map_err(Val::Array),
            other => Err(other),
        };
        let mut copy = |list: &Val| -> Eval<Vec<Val>> {
            let items = self.copies(list, span)?;
            self.check_nested(&items, span).map(|()| items.into_owned())
        };
        let mut items = owned.or_else(|shared| copy(&shared))?;
        items.extend(copy(right)?);
        Ok(Val::list(items))
    }
}

pub(super) fn spelt_integer(text: &Val, span: Span) -> Eval<Val> {
    let Val::Str(text) = text else { return Err(unknown_shape(text, span)) };
    match text.parse::<i64>().map_err(|error| *error.kind()) {
        Ok(number) => whole(number.into(), span),
        Err(IntErrorKind::PosOverflow | IntErrorKind::NegOverflow) => {
            Err(EvalError::IntegerOverflow.at(span))
        }
        Err(_) => Err(EvalError::NotAnInteger(shortened(text, 40)).at(span)),
    }
}

/// As Rust would format it, except that a precision applies to an integer too.
fn laid_out(value: &Val, layout: FormatSpec) -> String {
    let is_number = matches!(value, Val::Int(_) | Val::Exact(_) | Val::Real(_));
    let mut text = match (value, layout.precision.map(usize::from)) {
        (Val::Real(real), Some(digits)) => format!("{real:.digits$}"),
        (Val::Exact(real), Some(digits)) => with_places(*real, digits),
        (Val::Int(whole), Some(digits @ 1..)) => format!("{whole}.{}", "0".repeat(digits)),
        (_, Some(length)) if !is_number => value.to_string().chars().take(length).collect(),
        _ => value.to_string(),
    };
    if is_number && layout.plus_sign && !text.starts_with('-') {
        text.insert(0, '+');
    }
    let gap = usize::from(layout.width).saturating_sub(text.chars().count());
    if is_number && layout.zero_pad {
        text.insert_str(usize::from(text.starts_with(['+', '-'])), &"0".repeat(gap));
        return text;
    }
    let before = match layout.align.unwrap_or(if is_number { Align::Right } else { Align::Left }) {
        Align::Left => 0,
        Align::Center => gap / 2,
        Align::Right => gap,
    };
    let fill = layout.fill.unwrap_or(' ').to_string();
    fill.repeat(before) + &text + &fill.repeat(gap - before)
}
