//! Reads the value of a `-D` argument into a document: a constant of the language, or bare text.

use super::declarations::{Declaration, Declarations};
use super::document::{DataTree, NodeForm};
use super::error::SourceError;
use super::{members, number};
use crate::base::diagnostic::{Diag, Span};
use crate::graph::{Arithmetic, RealBinary, within_limit};
use crate::lang::check::ir::Type;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, ChainOp, Ident};
use crate::lang::syntax::parse_expression;
use crate::lang::value::Val;

/// The values of a range with a step are listed.
const MOST_STEPS: usize = 1_000_000;

/// Adds a value of the type `ty`, which is the text of the document's file from `start` on.
pub(super) fn append(
    document: DataTree,
    text: &str,
    start: usize,
    ty: &Type,
    target: &Declaration<'_>,
    declarations: &Declarations<'_>,
) -> Result<DataTree, Diag> {
    let (file, value) = (document.file, &text[start..]);
    // With spaces in place of the rest, spans are those of the file.
    let parsed = parse_expression(file, &(" ".repeat(start) + value));
    let is_quoted = value.len() > 1 && value.starts_with('"') && value.ends_with('"');
    let is_qualified = matches!(&parsed, Ok(AstExpr { kind: AstExprKind::Member { owner, .. }, .. }) if declarations.get(&owner.text).is_some());
    let mut writer = Writer { document, text, target, declarations };
    match ty {
        Type::Str | Type::Calendar(_) | Type::Member(_)
            if !(is_quoted || (is_qualified && *ty != Type::Str)) =>
        {
            writer.document.push_text(NodeForm::Word, Span::new(file, start, text.len()), value);
        }
        Type::Set(item) | Type::Array { element: item, .. }
            if matches!(**item, Type::Calendar(_)) && !value.contains('"') =>
        {
            writer.write_bare_items(start);
        }
        _ => writer.write(&parsed?)?,
    }
    Ok(writer.document)
}

struct Writer<'a> {
    document: DataTree,
    text: &'a str,
    target: &'a Declaration<'a>,
    declarations: &'a Declarations<'a>,
}

impl Writer<'_> {
    /// Dates or times without quotes: a range, or a list with or without brackets.
    fn write_bare_items(&mut self, start: usize) {
        let inner = self.text[start..].trim_matches(['[', ']', '{', '}', ' ']);
        let marks = [("..<", NodeForm::RangeBelow), ("..", NodeForm::Range)];
        let (mark, form) = marks.into_iter().find(|it| inner.contains(it.0)).unwrap_or((",", NodeForm::List));
        let node = self.document.open(form, start as u32);
        for item in inner.split(mark).map(str::trim).filter(|it| !it.is_empty()) {
            let from = item.as_ptr().addr() - self.text.as_ptr().addr();
            self.document.push_text(
                NodeForm::Word,
                Span::new(self.document.file, from, from + item.len()),
                item,
            );
        }
        self.document.close(node, self.text.len() as u32);
    }

    fn write(&mut self, expr: &AstExpr) -> Result<(), SourceError> {
        let span = expr.span;
        let written = &self.text[span.start as usize..span.end as usize];
        match &expr.kind {
            AstExprKind::Bool(holds) => self.document.push_text(NodeForm::Bool, span, &holds.to_string()),
            AstExprKind::Str(text) => self.document.push_text(NodeForm::Quoted, span, text),
            AstExprKind::Name(name) => self.document.push_text(NodeForm::Word, span, &name.text),
            AstExprKind::Member { owner, member } => {
                self.check_owner(owner)?;
                self.document.push_text(NodeForm::Quoted, span, &member.text);
            }
            AstExprKind::Tuple(items) | AstExprKind::List(items) => {
                self.write_items(NodeForm::List, span, items)?
            }
            AstExprKind::Record(parts) => {
                let node = self.document.open(NodeForm::Object, span.start);
                for (name, part) in parts.names.iter().flat_map(|it| it.iter()).zip(parts) {
                    self.document.push_text(NodeForm::Word, part.span, name);
                    self.write(part)?;
                }
                self.document.close(node, span.end);
            }
            AstExprKind::Set(items) => self.write_items(NodeForm::Set, span, items)?,
            AstExprKind::Range { from, to, inclusive } => {
                let form = if *inclusive { NodeForm::Range } else { NodeForm::RangeBelow };
                self.write_items(form, span, [&**from, to])?;
            }
            AstExprKind::Stepped(range, step)
                if let AstExprKind::Range { from, to, inclusive } = &range.kind =>
            {
                let (Val::Int(from), Val::Int(to), Val::Int(step @ 1..)) =
                    (evaluate(from)?, evaluate(to)?, evaluate(step)?)
                else {
                    return Err(SourceError::Arithmetic {
                        span,
                        cause: "a range with a step takes integers, and a step of 1 or more",
                    });
                };
                let values =
                    (from..to + i64::from(*inclusive)).step_by(step.try_into().unwrap_or(usize::MAX));
                if values.size_hint().0 > MOST_STEPS {
                    return Err(SourceError::Arithmetic { span, cause: "it has more than a million values" });
                }
                let node = self.document.open(NodeForm::Set, span.start);
                values.for_each(|value| self.document.push_text(NodeForm::Number, span, &value.to_string()));
                self.document.close(node, span.end);
            }
            // The digits are kept, since they may name a member or be more exact than a double.
            _ if number::real(written).is_ok() => self.document.push_written(NodeForm::Number, span),
            _ => match evaluate(expr)? {
                Val::Exact(value) if !value.is_integer() => {
                    self.document.push_text(NodeForm::Quotient, span, &value.to_string())
                }
                value => self.document.push_text(NodeForm::Number, span, &value.to_string()),
            },
        }
        Ok(())
    }

    fn write_items<'e>(
        &mut self,
        form: NodeForm,
        span: Span,
        items: impl IntoIterator<Item = &'e AstExpr>,
    ) -> Result<(), SourceError> {
        let node = self.document.open(form, span.start);
        items.into_iter().try_for_each(|item| self.write(item))?;
        self.document.close(node, span.end);
        Ok(())
    }

    fn check_owner(&self, owner: &Ident) -> Result<(), SourceError> {
        match self.declarations.get(&owner.text) {
            Some(enumeration) if members::mentions(&self.target.name.ty, enumeration.slot) => Ok(()),
            Some(_) => {
                let (found, target) = (owner.text.clone(), self.target.name.text.clone());
                Err(SourceError::WrongEnum { span: owner.span, found, target })
            }
            None => Err(self.declarations.refusal(&owner.text, owner.span)),
        }
    }
}

/// Why an operation has no result.
type NoResult = &'static str;

const DIVISION_BY_ZERO: NoResult = "it divides by zero";

fn integer(result: Option<i128>) -> Result<Val, NoResult> {
    within_limit(result.ok_or(DIVISION_BY_ZERO)?).map(Val::Int).ok_or("it lies beyond ±2^62")
}

fn real(operator: RealBinary, a: &Val, b: &Val) -> Result<Val, NoResult> {
    Val::real_result(operator, a, b)
        .filter(|it| it.as_real().is_some_and(f64::is_finite))
        .ok_or("it is too large for a real")
}

fn apply(operator: ChainOp, left: &Val, right: &Val) -> Result<Val, NoResult> {
    match (operator, left.as_int().zip(right.as_int())) {
        (ChainOp::Add, Some((a, b))) => integer(Some(i128::from(a) + i128::from(b))),
        (ChainOp::Subtract, Some((a, b))) => integer(Some(i128::from(a) - i128::from(b))),
        (ChainOp::Multiply, Some((a, b))) => integer(Arithmetic::Multiply.apply(a, b)),
        (ChainOp::Div, Some((a, b))) => integer(Arithmetic::Div.apply(a, b)),
        (ChainOp::Mod, Some((a, b))) => integer(Arithmetic::Mod.apply(a, b)),
        (ChainOp::Add, _) => real(RealBinary::Add, left, right),
        (ChainOp::Subtract, _) => real(RealBinary::Subtract, left, right),
        (ChainOp::Multiply, _) => real(RealBinary::Multiply, left, right),
        (ChainOp::Divide, _) if right.as_real() == Some(0.0) => Err(DIVISION_BY_ZERO),
        (ChainOp::Divide, _) => real(RealBinary::Divide, left, right),
        (ChainOp::Div | ChainOp::Mod, _) => Err("`div` and `mod` take integers"),
        (ChainOp::Concatenate, _) => Err("`++` does not take numbers"),
    }
}

fn power(base: &Val, exponent: &Val) -> Result<Val, NoResult> {
    match (base, exponent) {
        (&Val::Int(base), &Val::Int(times @ 0..)) => integer(Arithmetic::Power.apply(base, times)),
        (_, Val::Int(0..)) => real(RealBinary::Power, base, exponent),
        _ => Err("an exponent is an integer, 0 or more"),
    }
}

/// Gives an integer or a real.
fn evaluate(expr: &AstExpr) -> Result<Val, SourceError> {
    let located = |cause| SourceError::Arithmetic { span: expr.span, cause };
    match &expr.kind {
        AstExprKind::Int(value) => Ok(Val::Int(*value)),
        AstExprKind::Real(value) => Ok(value.clone()),
        AstExprKind::Negate(it) => apply(ChainOp::Subtract, &Val::Int(0), &evaluate(it)?).map_err(located),
        AstExprKind::Power(base, exponent) => power(&evaluate(base)?, &evaluate(exponent)?).map_err(located),
        AstExprKind::Chain(first, rest) => rest.iter().try_fold(evaluate(first)?, |left, (operator, it)| {
            apply(*operator, &left, &evaluate(it)?).map_err(located)
        }),
        _ => Err(SourceError::NotAConstant { span: expr.span }),
    }
}
