//! Checks dates and times: their literals, their arithmetic and their functions.

use super::builtin::Signature;
use super::error::CheckError;
use super::ir::{Builtin, ChainOp, ExprKind, Type};
use super::typed::Typed;
use super::{Checked, Checker, all};
use crate::base::calendar::{Calendar, Moment};
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{AstExpr, AstExprKind};
use crate::lang::value::Val;

fn calendar_of(value: &Typed) -> Option<Calendar> {
    if let Type::Calendar(calendar) = value.ty { Some(calendar) } else { None }
}

/// The type of a range between two strings, such as `"09:00".."17:00"`.
pub(super) fn of_literals(ends: [&Typed; 2]) -> Option<Calendar> {
    let reads = |calendar: Calendar, end: &Typed| {
        matches!(&end.expr.kind, ExprKind::Str(text) if calendar.parse(text, None).is_ok()
            && text.contains(':') == (calendar != Calendar::Date))
    };
    Calendar::ALL.into_iter().find(|&calendar| ends.iter().any(|end| reads(calendar, end)))
}

impl Checker<'_> {
    /// The type that a parameter's declaration names, unless a set of the model has that name.
    pub(super) fn calendar_named(&self, written: &AstExpr) -> Option<Calendar> {
        let AstExprKind::Name(name) = &written.kind else { return None };
        let own = self.scopes.find(&name.text).map(|slot| &self.program.name(slot).ty);
        let is_hidden = matches!(own, Some(Type::Set(_) | Type::Array { .. } | Type::Unknown));
        Calendar::ALL.into_iter().find(|it| it.name() == name.text && !is_hidden)
    }

    pub(super) fn calendar_literal(
        &mut self,
        calendar: Calendar,
        text: &str,
        span: Span,
    ) -> Checked<ExprKind> {
        match calendar.parse(text, None) {
            Ok((count, _)) => Ok(ExprKind::Constant(Val::Moment(Moment { calendar, count }))),
            Err(cause) => {
                Err(self.fail(span, CheckError::NotAMoment { text: text.to_owned(), calendar, cause }))
            }
        }
    }

    /// A run of operators with a date or a time in it. A string there stands for one of the same type.
    pub(super) fn calendar_run(&mut self, operands: Vec<Typed>, operators: &[ChainOp]) -> Checked<Signature> {
        let ty = operands.iter().find_map(calendar_of).map_or(Type::Unknown, Type::Calendar);
        let operands = all(operands
            .into_iter()
            .map(|it| if it.ty == Type::Str { self.convert(it, &ty) } else { Ok(it) }))?;
        let is_whole = |ty: &Type| matches!(ty, Type::Int | Type::Bool | Type::Unknown);
        let mut so_far = operands[0].ty.clone();
        for (&operator, pair) in operators.iter().zip(operands.windows(2)) {
            let is_sum = matches!(operator, ChainOp::Add | ChainOp::Subtract);
            so_far = match (&so_far, &pair[1].ty) {
                (Type::Calendar(_), other) if is_sum && is_whole(other) => so_far,
                (other, ty @ Type::Calendar(_)) if operator == ChainOp::Add && is_whole(other) => ty.clone(),
                (Type::Calendar(a), Type::Calendar(b)) if operator == ChainOp::Subtract && a == b => {
                    Type::Int
                }
                (a, b) if is_whole(a) && is_whole(b) && is_sum => Type::Int,
                (Type::Real, b) if is_whole(b) || *b == Type::Real => Type::Real,
                (a, Type::Real) if is_whole(a) => Type::Real,
                (left, right) => {
                    let (left, right) = (self.describe(left), self.describe(right));
                    let span = operands[0].expr.span.to(pair[1].expr.span);
                    return Err(self.fail(span, CheckError::CalendarArithmetic { left, right }));
                }
            };
        }
        Ok((operands, so_far))
    }

    pub(super) fn calendar_function(
        &mut self,
        builtin: Builtin,
        arguments: Vec<Typed>,
    ) -> Checked<Signature> {
        let (wanted, result): (&[_], _) = match builtin {
            Builtin::Date => (&[Calendar::Date], Type::Calendar(Calendar::Date)),
            Builtin::Time => (&[Calendar::Time], Type::Calendar(Calendar::Time)),
            Builtin::DateTime if arguments.len() == 1 => {
                (&[Calendar::DateTime], Type::Calendar(Calendar::DateTime))
            }
            Builtin::DateTime => (&[Calendar::Date, Calendar::Time], Type::Calendar(Calendar::DateTime)),
            _ => (&[Calendar::Date], Type::Int),
        };
        let converted = arguments.into_iter().zip(wanted).map(|(argument, &calendar)| {
            let is_split = builtin != Builtin::DateTime && calendar_of(&argument) == Some(Calendar::DateTime);
            if is_split { Ok(argument) } else { self.convert(argument, &Type::Calendar(calendar)) }
        });
        Ok((all(converted)?, result))
    }
}
