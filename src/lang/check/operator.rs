//! Checks the operators.

use super::calendar::of_literals;
use super::collections::item_of;
use super::error::{CheckError, Need};
use super::ir::{ChainOp, CompareOp, ExprKind, IrExpr, Type};
use super::typed::{Traits, Typed, expressions};
use super::types::{advice, element_of, fits, is_number, is_ordered, list_of, set_of, unify};
use super::{Checked, Checker, all};
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{AstExpr, AstExprKind};

/// The operands of a run after the first, each with the operator before it.
type Run<T> = [(T, AstExpr)];
type Binary = fn(Box<IrExpr>, Box<IrExpr>) -> ExprKind;

/// The type of arithmetic on a number, where a condition counts as an integer.
pub(super) fn arithmetic_type(operand: &Type) -> Type {
    if *operand == Type::Real { Type::Real } else { Type::Int }
}

/// The first operand of a run, and each of the others with the operator before it.
fn linked<T: Copy>(operands: Vec<Typed>, written: &Run<T>) -> (Box<IrExpr>, Vec<(T, IrExpr)>) {
    let mut operands = operands.into_iter();
    let first = operands.next().expect("a run has a first operand").boxed();
    (first, written.iter().zip(operands).map(|((operator, _), operand)| (*operator, operand.expr)).collect())
}

fn operands<'e, T>(first: &'e AstExpr, rest: &'e Run<T>) -> impl Iterator<Item = &'e AstExpr> {
    std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand))
}

impl Checker<'_> {
    pub(super) fn negation(&mut self, operand: &AstExpr, span: Span) -> Checked<Typed> {
        let operand = self.condition(operand)?;
        let traits = Traits::computed([&operand]);
        Ok(Typed::new(ExprKind::Not(operand.boxed()), span, Type::Bool, traits))
    }

    pub(super) fn junction(
        &mut self,
        operands: &[AstExpr],
        build: fn(Vec<IrExpr>) -> ExprKind,
        span: Span,
    ) -> Checked<Typed> {
        let written = operands;
        let operands = all(written.iter().enumerate().map(|(at, operand)| {
            let value = self.value(operand)?;
            match self.junction_help(written, at, &value.ty) {
                Some(help) => Err(self.mismatch(&value, "a condition", &help)),
                None => self.convert(value, &Type::Bool),
            }
        }))?;
        let traits = Traits::computed(&operands);
        Ok(Typed::new(build(expressions(operands)), span, Type::Bool, traits))
    }

    pub(super) fn connective(
        &mut self,
        left: &AstExpr,
        right: &AstExpr,
        build: Binary,
        span: Span,
    ) -> Checked<Typed> {
        let (left, right) = (self.condition(left), self.condition(right));
        let (left, right) = (left?, right?);
        let traits = Traits::computed([&left, &right]);
        Ok(Typed::new(build(left.boxed(), right.boxed()), span, Type::Bool, traits))
    }

    pub(super) fn expect_number(&mut self, value: &Typed) -> Checked<()> {
        if is_number(&value.ty) {
            Ok(())
        } else {
            Err(self.mismatch(value, "a number", advice(&value.ty, &Type::Int)))
        }
    }

    pub(super) fn number(&mut self, expr: &AstExpr) -> Checked<Typed> {
        let value = self.value(expr)?;
        self.expect_number(&value).map(|()| value)
    }

    pub(super) fn minus(&mut self, operand: &AstExpr, span: Span) -> Checked<Typed> {
        let operand = self.number(operand)?;
        let (ty, traits) = (arithmetic_type(&operand.ty), Traits::computed([&operand]));
        Ok(Typed::new(ExprKind::Negate(operand.boxed()), span, ty, traits))
    }

    pub(super) fn power(&mut self, base: &AstExpr, exponent: &AstExpr, span: Span) -> Checked<Typed> {
        let base = self.number(base);
        let exponent = self.value(exponent)?;
        if let Ok(base) = &base
            && base.ty == Type::Bool
            && exponent.ty == Type::Bool
            && exponent.varies()
        {
            let (left, right) = (self.written(base.expr.span), self.written(exponent.expr.span));
            let help =
                format!("`^` is a power; for exactly one of two conditions, write `{left} != {right}`");
            return Err(self.fail_with(span, CheckError::NotConstant(Need::Exponent), Some(help)));
        }
        let exponent =
            self.convert(exponent, &Type::Int).and_then(|value| self.constant(value, Need::Exponent))?;
        let base = base?;
        let (ty, traits) = (arithmetic_type(&base.ty), Traits::computed([&base]));
        Ok(Typed::new(ExprKind::Power(base.boxed(), exponent.boxed()), span, ty, traits))
    }

    pub(super) fn chain(&mut self, first: &AstExpr, rest: &Run<ChainOp>, span: Span) -> Checked<Typed> {
        if rest.iter().any(|(operator, _)| *operator == ChainOp::Concatenate) {
            return self.concatenation(first, rest, span);
        }
        let operands = all(operands(first, rest).map(|operand| self.value(operand)))?;
        if operands.iter().any(|operand| matches!(operand.ty, Type::Calendar(_))) {
            let (operands, ty) = self.calendar_run(operands, &Vec::from_iter(rest.iter().map(|it| it.0)))?;
            let traits = Traits::computed(&operands);
            let (first, rest) = linked(operands, rest);
            let count = Typed::new(ExprKind::Chain(first, rest), span, Type::Int, traits.clone());
            return Ok(Typed::new(ExprKind::Convert(count.boxed(), ty.clone()), span, ty, traits));
        }
        if let Some(odd) = operands.iter().find(|operand| !is_number(&operand.ty)) {
            let help = self.arithmetic_help(&operands, rest);
            let help = help.as_deref().unwrap_or(advice(&odd.ty, &Type::Int));
            return Err(self.mismatch(odd, "a number", help));
        }
        let mut ty = arithmetic_type(&operands[0].ty);
        for ((operator, _), operand) in rest.iter().zip(&operands[1..]) {
            if *operator == ChainOp::Divide || operand.ty == Type::Real {
                ty = Type::Real;
            }
            if ty == Type::Real && matches!(operator, ChainOp::Div | ChainOp::Mod) {
                return Err(self.fail(first.span.to(operand.expr.span), CheckError::RealDivision));
            }
        }
        let traits = Traits::computed(&operands);
        let (first, rest) = linked(operands, rest);
        Ok(Typed::new(ExprKind::Chain(first, rest), span, ty, traits))
    }

    fn concatenation(&mut self, first: &AstExpr, rest: &Run<ChainOp>, span: Span) -> Checked<Typed> {
        let operands =
            all(operands(first, rest)
                .map(|operand| self.expression(operand).and_then(|it| self.as_items(it))))?;
        if let Some((_, operand)) = rest.iter().find(|(operator, _)| *operator != ChainOp::Concatenate) {
            return Err(self.fail(operand.span, CheckError::MixedConcatenation));
        }
        let (operands, ty) = if operands.iter().map(|operand| &operand.ty).find(|ty| **ty != Type::Unknown)
            == Some(&Type::Str)
        {
            if let Some(odd) = operands.iter().find(|operand| !fits(&operand.ty, &Type::Str)) {
                return Err(self.mismatch(odd, "a string", &self.joined_text(&operands)));
            }
            let texts = operands.into_iter().map(|operand| self.constant(operand, Need::Text));
            (texts.collect::<Checked<_>>()?, Type::Str)
        } else {
            self.joined_arrays(operands)?
        };
        let traits = Traits::merged(&operands);
        let (first, rest) = linked(operands, rest);
        Ok(Typed::new(ExprKind::Chain(first, rest), span, ty, traits))
    }

    fn joined_arrays(&mut self, arrays: Vec<Typed>) -> Checked<(Vec<Typed>, Type)> {
        let mut common = Type::Unknown;
        for array in &arrays {
            let Some(element) = element_of(&array.ty).filter(|_| !matches!(array.ty, Type::Set(_))) else {
                let help = "`++` joins two strings or two arrays: write \"{x}\" or `[x]` for one value, and `union` for sets";
                return Err(self.mismatch(array, "a string or an array", help));
            };
            let Some(wider) = unify(&common, element) else {
                let expected = self.describe(&list_of(common.clone()));
                return Err(self.mismatch(array, expected, advice(element, &common)));
            };
            common = wider;
        }
        let arrays = all(arrays.into_iter().map(|array| self.convert_elements(array, common.clone())))?;
        Ok((arrays, list_of(common)))
    }

    pub(super) fn compare(&mut self, first: &AstExpr, rest: &Run<CompareOp>, span: Span) -> Checked<Typed> {
        let mut operands = all(operands(first, rest).map(|operand| self.value(operand)))?;
        self.lint_arrow(&operands);
        let mut common = operands[0].ty.clone();
        for pair in operands.windows(2) {
            common = unify(&common, &pair[1].ty)
                .ok_or_else(|| self.incomparable((&pair[0], &common), (&pair[1], &pair[1].ty)))?;
        }
        if !is_ordered(&common) && !matches!(rest[0].0, CompareOp::Equal | CompareOp::NotEqual) {
            return Err(self.fail(span, CheckError::Unordered(self.describe(&common))));
        }
        self.note_equation(&common);
        if !is_number(&common) {
            operands = all(operands.into_iter().map(|operand| self.convert(operand, &common)))?;
        }
        let traits = Traits::computed(&operands);
        let (first, rest) = linked(operands, rest);
        Ok(Typed::new(ExprKind::Compare(first, rest), span, Type::Bool, traits))
    }

    pub(super) fn membership(
        &mut self,
        item: &AstExpr,
        container: &AstExpr,
        negated: bool,
        span: Span,
    ) -> Checked<Typed> {
        let item = self.value(item);
        let container = match &container.kind {
            AstExprKind::Range { from, to, inclusive } => self.range(from, to, *inclusive, container.span),
            _ => self.expression(container),
        };
        let (item, container) = (item?, container?);
        if container.traits.optional {
            return Err(self.fail_at(&container, CheckError::OptionalItems));
        }
        let Some(element) = item_of(&container.ty) else {
            let help = self.set_help(&container) + "; for one value, use `==`";
            return Err(self.mismatch(&container, "a set or an array", &help));
        };
        let (item, container) = if matches!(container.ty, Type::Collection(..)) {
            (self.as_element(item, &container, element)?, container)
        } else {
            let common = unify(&item.ty, element)
                .ok_or_else(|| self.incomparable((&item, &item.ty), (&container, element)))?;
            self.note_equation(&common);
            (self.convert(item, &common)?, self.convert_elements(container, common)?)
        };
        let traits = Traits::computed([&item, &container]);
        let kind = ExprKind::In { item: item.boxed(), container: container.boxed(), negated };
        Ok(Typed::new(kind, span, Type::Bool, traits))
    }

    pub(super) fn range(
        &mut self,
        from: &AstExpr,
        to: &AstExpr,
        inclusive: bool,
        span: Span,
    ) -> Checked<Typed> {
        let (from, to) = (self.value(from), self.value(to));
        let (from, to) = (from?, to?);
        let element = match (&from.ty, &to.ty) {
            (Type::Member(owner), _) | (_, Type::Member(owner)) => Type::Member(*owner),
            (ty @ Type::Calendar(_), _) | (_, ty @ Type::Calendar(_)) => ty.clone(),
            (Type::Str, Type::Str) if let Some(calendar) = of_literals([&from, &to]) => {
                Type::Calendar(calendar)
            }
            (Type::Unknown, Type::Unknown) => Type::Unknown,
            _ => Type::Int,
        };
        let (from, to) = (self.convert(from, &element)?, self.convert(to, &element)?);
        let traits = Traits::computed([&from, &to]);
        let kind = ExprKind::Range { from: from.boxed(), to: to.boxed(), inclusive };
        Ok(Typed::new(kind, span, set_of(element), traits))
    }
}
