//! Reads the value of a `-D` argument into a document: a constant of the language, or bare text.

use super::declarations::{Declaration, Declarations};
use super::document::{Document, NodeForm};
use super::error::SourceError;
use super::{members, number};
use crate::base::diagnostic::{Diagnostic, FileId, Span};
use crate::graph::{Arithmetic, within_limit};
use crate::lang::check::ir::Type;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, ChainOp, Ident};
use crate::lang::syntax::parse_expression;

/// `text` is the whole of `file`.
pub(super) fn read(
    file: FileId,
    text: &str,
    target: &Declaration<'_>,
    declarations: &Declarations<'_>,
) -> Result<Document, Diagnostic> {
    let mut writer = Writer { document: Document::new(file), text, target, declarations };
    if writer.is_bare_text(file) {
        writer.document.push_text(NodeForm::Word, Span::new(file, 0, text.len()), text);
    } else {
        writer.write(&parse_expression(file, text)?)?;
    }
    Ok(writer.document)
}

struct Writer<'a> {
    document: Document,
    text: &'a str,
    target: &'a Declaration<'a>,
    declarations: &'a Declarations<'a>,
}

impl Writer<'_> {
    /// A string or a member may be any text, unless it is in quotes or follows an enum's name.
    fn is_bare_text(&self, file: FileId) -> bool {
        let is_quoted = self.text.len() > 1 && self.text.starts_with('"') && self.text.ends_with('"');
        let is_qualified = || match parse_expression(file, self.text).map(|expr| expr.kind) {
            Ok(AstExprKind::Member { owner, .. }) => self.declarations.get(&owner.text).is_some(),
            _ => false,
        };
        match self.target.name.ty {
            Type::Str => !is_quoted,
            Type::Member(_) => !is_quoted && !is_qualified(),
            _ => false,
        }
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
            AstExprKind::Set(items) => self.write_items(NodeForm::Set, span, items)?,
            AstExprKind::Range { from, to, inclusive } => {
                self.write_items(
                    if *inclusive { NodeForm::Range } else { NodeForm::RangeBelow },
                    span,
                    [&**from, to],
                )?;
            }
            // The digits are kept, since they may name a member or be more exact than a double.
            _ if number::real(written).is_ok() => self.document.push_written(NodeForm::Number, span),
            _ => self.document.push_text(NodeForm::Number, span, &evaluate(expr)?.digits()),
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

#[derive(Clone, Copy)]
enum Number {
    Int(i64),
    Real(f64),
}

/// Why an operation has no result.
type NoResult = &'static str;

const DIVISION_BY_ZERO: NoResult = "it divides by zero";

impl Number {
    fn integer(result: Option<i128>) -> Result<Self, NoResult> {
        within_limit(result.ok_or(DIVISION_BY_ZERO)?).map(Self::Int).ok_or("it lies beyond ±2^62")
    }

    fn real(result: f64) -> Result<Self, NoResult> {
        result.is_finite().then_some(Self::Real(result)).ok_or("it is too large for a real")
    }

    fn as_real(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Real(value) => value,
        }
    }

    fn digits(self) -> String {
        match self {
            Self::Int(value) => value.to_string(),
            Self::Real(value) => format!("{value:?}"),
        }
    }

    fn apply(self, operator: ChainOp, right: Self) -> Result<Self, NoResult> {
        let (a, b) = (self.as_real(), right.as_real());
        match (operator, self, right) {
            (ChainOp::Add, Self::Int(a), Self::Int(b)) => Self::integer(Some(i128::from(a) + i128::from(b))),
            (ChainOp::Subtract, Self::Int(a), Self::Int(b)) => {
                Self::integer(Some(i128::from(a) - i128::from(b)))
            }
            (ChainOp::Multiply, Self::Int(a), Self::Int(b)) => {
                Self::integer(Arithmetic::Multiply.apply(a, b))
            }
            (ChainOp::Div, Self::Int(a), Self::Int(b)) => Self::integer(Arithmetic::Div.apply(a, b)),
            (ChainOp::Mod, Self::Int(a), Self::Int(b)) => Self::integer(Arithmetic::Mod.apply(a, b)),
            (ChainOp::Add, ..) => Self::real(a + b),
            (ChainOp::Subtract, ..) => Self::real(a - b),
            (ChainOp::Multiply, ..) => Self::real(a * b),
            (ChainOp::Divide, ..) if b == 0.0 => Err(DIVISION_BY_ZERO),
            (ChainOp::Divide, ..) => Self::real(a / b),
            (ChainOp::Div | ChainOp::Mod, ..) => Err("`div` and `mod` take integers"),
            (ChainOp::Concatenate, ..) => Err("`++` does not take numbers"),
        }
    }

    fn power(self, exponent: Self) -> Result<Self, NoResult> {
        match (self, exponent) {
            (Self::Int(base), Self::Int(exponent @ 0..)) => {
                Self::integer(Arithmetic::Power.apply(base, exponent))
            }
            (Self::Real(base), Self::Int(exponent @ 0..)) => Self::real(base.powf(exponent as f64)),
            _ => Err("an exponent is an integer, 0 or more"),
        }
    }
}

fn evaluate(expr: &AstExpr) -> Result<Number, SourceError> {
    let located = |cause| SourceError::Arithmetic { span: expr.span, cause };
    match &expr.kind {
        AstExprKind::Int(value) => Ok(Number::Int(*value)),
        AstExprKind::Real(value) => Ok(Number::Real(*value)),
        AstExprKind::Negate(operand) => {
            Number::Int(0).apply(ChainOp::Subtract, evaluate(operand)?).map_err(located)
        }
        AstExprKind::Power(base, exponent) => evaluate(base)?.power(evaluate(exponent)?).map_err(located),
        AstExprKind::Chain(first, rest) => {
            rest.iter().try_fold(evaluate(first)?, |left, (operator, right)| {
                left.apply(*operator, evaluate(right)?).map_err(located)
            })
        }
        _ => Err(SourceError::NotAConstant { span: expr.span }),
    }
}
