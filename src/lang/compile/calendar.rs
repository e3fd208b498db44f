//! The functions on dates and times. Each takes constants and variables alike.

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::terms::term;
use crate::base::calendar::{Calendar, DAYS_IN_AN_ERA, MINUTES_IN_A_DAY, civil};
use crate::base::diagnostic::Span;
use crate::graph::{Arithmetic, ExprId};
use crate::lang::check::ir::Builtin;
use crate::lang::value::{Sort, Symbolic, Val};

fn calendar_of(value: &Val) -> Option<Calendar> {
    match value {
        Val::Moment(moment) => Some(moment.calendar),
        Val::Symbolic(Symbolic::Term(_, Sort::Calendar(calendar))) => Some(*calendar),
        _ => None,
    }
}

/// An integer, constant or not, as a count in a calendar.
pub(super) fn counted_in(calendar: Calendar, count: Val) -> Val {
    match count {
        Val::Symbolic(Symbolic::Term(id, _)) => term(id, Sort::Calendar(calendar)),
        _ => count.as_int().map_or(count, |count| Sort::Calendar(calendar).decode(count)),
    }
}

pub(super) fn parsed(calendar: Calendar, text: &str, span: Span) -> Eval<Val> {
    let read = calendar.parse(text, None).map(|(count, _)| Sort::Calendar(calendar).decode(count));
    read.map_err(|cause| EvalError::NotAMoment { text: text.to_owned(), calendar, cause }.at(span))
}

fn field(builtin: Builtin, days: i64) -> i64 {
    let (date, later) = civil(days);
    match builtin {
        Builtin::Year => i64::from(date.year()) + later,
        Builtin::Month => date.month().into(),
        Builtin::Day => date.day().into(),
        _ => date.iso_week_date().week().into(),
    }
}

impl ModelEvaluator<'_> {
    pub(super) fn calendar_function(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Eval<Val> {
        let (first, day) = (&arguments[0], &Val::Int(MINUTES_IN_A_DAY));
        let is_both = calendar_of(first) == Some(Calendar::DateTime);
        match (builtin, arguments) {
            (Builtin::DateTime, [date, time]) => {
                let midnight = self.multiply(date, day, span)?;
                self.sum_of_integers([&midnight, time], span).map(|it| counted_in(Calendar::DateTime, it))
            }
            (Builtin::Time, _) if is_both => self
                .integer_binary(Arithmetic::Mod, first, day, span)
                .map(|it| counted_in(Calendar::Time, it)),
            (Builtin::DateTime | Builtin::Time, _) => Ok(first.clone()),
            _ => {
                let days = if is_both {
                    self.integer_binary(Arithmetic::Div, first, day, span)?
                } else {
                    first.clone()
                };
                self.of_days(builtin, days, span)
            }
        }
    }

    fn of_days(&mut self, builtin: Builtin, days: Val, span: Span) -> Eval<Val> {
        match (builtin, days.as_int()) {
            (Builtin::Date, _) => Ok(counted_in(Calendar::Date, days)),
            // Day 0 was a Thursday.
            (Builtin::Weekday, _) => {
                let since_monday = self.sum_of_integers([&days, &Val::Int(3)], span)?;
                let within_week = self.integer_binary(Arithmetic::Mod, &since_monday, &Val::Int(7), span)?;
                self.sum_of_integers([&within_week, &Val::Int(1)], span)
            }
            (_, Some(days)) => Ok(Val::Int(field(builtin, days))),
            (_, None) => {
                let id = self.integer(&days, span)?;
                let range = self.graph.exprs.range(id);
                if range.is_empty() {
                    return Ok(term(ExprId::UNDEFINED, Sort::Int));
                }
                let mut offset = term(self.graph.exprs.shifted(id, -range.low), Sort::Int);
                let (mut later, era) = (Val::Int(0), &Val::Int(DAYS_IN_AN_ERA));
                let length = range.high.abs_diff(range.low).saturating_add(1).min(DAYS_IN_AN_ERA as u64);
                if length == DAYS_IN_AN_ERA as u64 {
                    let eras = self.integer_binary(Arithmetic::Div, &offset, era, span)?;
                    later = self.multiply(
                        &eras,
                        &Val::Int(if builtin == Builtin::Year { 400 } else { 0 }),
                        span,
                    )?;
                    offset = self.integer_binary(Arithmetic::Mod, &offset, era, span)?;
                }
                self.spend(length, span)?;
                let offset = self.integer(&offset, span)?;
                let found = self
                    .look_up(offset, (range.low..).take(length as usize).map(|it| Some(field(builtin, it))));
                self.sum_of_integers([&term(found, Sort::Int), &later], span)
            }
        }
    }
}
