//! Operators on numbers.

use smallvec::SmallVec;

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::exact::Scaled;
use super::inexact::Inexactness;
use super::terms::{is_inexact, is_real, term};
use crate::base::diagnostic::Span;
use crate::graph::{self, Arithmetic, ExprId, Real, RealBinary, RealUnary, Rounding, within_limit};
use crate::lang::check::ir::{ChainOp, IrExpr, Type};
use crate::lang::value::exact::{Fraction, decimal, rounded, widened};
use crate::lang::value::{Sort, Symbolic, Val};

/// An integer sum in the making, which becomes one expression however long it is.
#[derive(Default)]
pub(super) struct RunningSum {
    terms: SmallVec<[(i64, ExprId); 4]>,
    offset: i64,
    /// The range so far.
    low: i64,
    high: i64,
}

impl RunningSum {
    pub(super) fn add(
        &mut self,
        evaluator: &mut ModelEvaluator<'_>,
        sign: i64,
        value: &Val,
        span: Span,
    ) -> Eval<()> {
        let moved = |from: i64, by: i64| within_limit(i128::from(from) + i128::from(by));
        let (a, b) = match value.as_int() {
            Some(constant) if let Some(offset) = moved(self.offset, sign * constant) => {
                self.offset = offset;
                (sign * constant, sign * constant)
            }
            _ => {
                let id = evaluator.integer(value, span)?;
                self.terms.push((sign, id));
                let range = evaluator.graph.exprs.range(id);
                if range.is_empty() { (0, 0) } else { (sign * range.low, sign * range.high) }
            }
        };
        let variable = self.low != self.high || a != b;
        (self.low, self.high) =
            moved(self.low, a.min(b)).zip(moved(self.high, a.max(b))).ok_or_else(|| {
                if variable { EvalError::RangeOverflow } else { EvalError::IntegerOverflow }.at(span)
            })?;
        Ok(())
    }

    pub(super) fn total(self, evaluator: &mut ModelEvaluator<'_>) -> Val {
        if self.terms.is_empty() {
            return Val::Int(self.offset);
        }
        let id = evaluator.graph.exprs.linear(&self.terms, self.offset);
        // Even if zero coefficients have left a constant, it stays a term, which guards nothing.
        term(id, Sort::Int)
    }
}

pub(super) fn whole(value: i128, span: Span) -> Eval<Val> {
    within_limit(value).map(Val::Int).ok_or_else(|| EvalError::IntegerOverflow.at(span))
}

fn finite(value: Val, span: Span) -> Eval<Val> {
    if matches!(value, Val::Real(it) if !it.is_finite()) {
        Err(EvalError::RealOverflow.at(span))
    } else {
        Ok(value)
    }
}

impl ModelEvaluator<'_> {
    pub(super) fn chain(&mut self, first: &IrExpr, rest: &[(ChainOp, IrExpr)]) -> Eval<Val> {
        let mut left = self.evaluate(first)?;
        // While integers are added, the value so far is here and not in `left`.
        let mut sum: Option<RunningSum> = None;
        for (operator, operand) in rest {
            let right = self.evaluate(operand)?;
            let span = first.span.to(operand.span);
            if matches!(operator, ChainOp::Add | ChainOp::Subtract) && !is_real(&left) && !is_real(&right) {
                if sum.is_none() {
                    sum.insert(RunningSum::default()).add(self, 1, &left, span)?;
                }
                let sign = if *operator == ChainOp::Add { 1 } else { -1 };
                sum.get_or_insert_default().add(self, sign, &right, span)?;
                continue;
            }
            if let Some(sum) = sum.take() {
                left = sum.total(self);
            }
            if matches!(operator, ChainOp::Divide | ChainOp::Div | ChainOp::Mod)
                && right.as_real() == Some(0.0)
            {
                return Err(EvalError::DivisionByZero.at(operand.span));
            }
            left = match operator {
                ChainOp::Add => self.real_binary(RealBinary::Add, &left, &right, span),
                ChainOp::Subtract => self.real_binary(RealBinary::Subtract, &left, &right, span),
                ChainOp::Divide => self.real_binary(RealBinary::Divide, &left, &right, span),
                ChainOp::Multiply => self.multiply(&left, &right, span),
                ChainOp::Div => self.integer_binary(Arithmetic::Div, &left, &right, span),
                ChainOp::Mod => self.integer_binary(Arithmetic::Mod, &left, &right, span),
                ChainOp::Concatenate => self.concatenate(left, &right, span),
            }?;
        }
        Ok(sum.map_or(left, |sum| sum.total(self)))
    }

    pub(super) fn multiply(&mut self, left: &Val, right: &Val, span: Span) -> Eval<Val> {
        if is_real(left) || is_real(right) {
            self.real_binary(RealBinary::Multiply, left, right, span)
        } else {
            self.integer_binary(Arithmetic::Multiply, left, right, span)
        }
    }

    pub(super) fn power(&mut self, base: &IrExpr, exponent: &IrExpr, span: Span) -> Eval<Val> {
        let base = self.evaluate(base)?;
        let times =
            self.evaluate(exponent)?.as_int().ok_or_else(|| EvalError::VariableShape.at(exponent.span))?;
        match times {
            ..0 => Err(EvalError::NegativeExponent(times).at(exponent.span)),
            _ if is_real(&base) => self.real_binary(RealBinary::Power, &base, &Val::Int(times), span),
            // `0 * base + 1` and `1 * base` keep an undefined base undefined.
            0 | 1 if base.as_int().is_none() => {
                let base = self.integer(&base, span)?;
                Ok(term(self.graph.exprs.linear(&[(times, base)], 1 - times), Sort::Int))
            }
            _ => self.integer_binary(Arithmetic::Power, &base, &Val::Int(times), span),
        }
    }

    pub(super) fn sum_of_integers<'v>(
        &mut self,
        items: impl IntoIterator<Item = &'v Val>,
        span: Span,
    ) -> Eval<Val> {
        let mut sum = RunningSum::default();
        items.into_iter().try_for_each(|item| sum.add(self, 1, item, span))?;
        Ok(sum.total(self))
    }

    pub(super) fn integer_binary(
        &mut self,
        operator: Arithmetic,
        left: &Val,
        right: &Val,
        span: Span,
    ) -> Eval<Val> {
        if let (Some(a), Some(b)) = (left.as_int(), right.as_int()) {
            return whole(operator.apply(a, b).ok_or_else(|| EvalError::DivisionByZero.at(span))?, span);
        }
        let (a, b) = (self.integer(left, span)?, self.integer(right, span)?);
        let id = match operator {
            Arithmetic::Multiply => self.graph.exprs.multiply(a, b),
            _ => self.graph.exprs.add(graph::Expr::Arithmetic(operator, a, b)),
        };
        self.check_size(id, span)?;
        Ok(term(id, Sort::Int))
    }

    pub(super) fn real_binary(
        &mut self,
        operator: RealBinary,
        left: &Val,
        right: &Val,
        span: Span,
    ) -> Eval<Val> {
        if let Some(constant) = Val::real_result(operator, left, right) {
            return finite(constant, span);
        } else if let Some(exact) =
            (!self.in_factor).then(|| self.exact_binary(operator, left, right)).flatten()
        {
            return Ok(exact.into());
        }
        let cause = match operator {
            RealBinary::Divide if right.as_real().is_none() => Inexactness::VariableDivisor,
            _ if is_inexact(left) || is_inexact(right) => Inexactness::Constant,
            _ => Inexactness::TooManyDigits,
        };
        let real = Real::Binary(operator, self.real(left, span)?, self.real(right, span)?);
        Ok(term(self.add_real(real, cause, span), Sort::Real))
    }

    pub(super) fn real_unary(&mut self, operator: RealUnary, operand: &Val, span: Span) -> Eval<Val> {
        let function = match operator {
            RealUnary::Abs => "abs",
            RealUnary::Sqrt => "sqrt",
            RealUnary::Exp => "exp",
            RealUnary::Log => "log",
        };
        let outside = |value| Err(EvalError::OutsideRealDomain { function, value }.at(span));
        match (operator, operand.as_real()) {
            (RealUnary::Sqrt, Some(value)) if value < 0.0 => outside(value),
            (RealUnary::Log, Some(value)) if value <= 0.0 => outside(value),
            (_, Some(value)) => finite(Val::Real(operator.apply(value) + 0.0), span),
            (_, None) => {
                let real = Real::Unary(operator, self.real(operand, span)?);
                Ok(term(self.add_real(real, Inexactness::Function(function), span), Sort::Real))
            }
        }
    }

    pub(super) fn absolute(&mut self, operand: &Val, span: Span) -> Eval<Val> {
        match operand {
            _ if let Some(value) = operand.as_int() => Ok(Val::Int(value.abs())),
            Val::Exact(value) => Ok(Val::Exact(*value.max(&-value))),
            _ if is_inexact(operand) => self.real_unary(RealUnary::Abs, operand, span),
            _ => {
                let (id, scale) =
                    (self.integer(operand, span)?, self.scaled(operand).filter(|_| is_real(operand)));
                Ok(term(
                    self.graph.exprs.add(graph::Expr::Abs(id)),
                    scale.map_or(Sort::Int, |it| Sort::Exact(it.scale)),
                ))
            }
        }
    }

    pub(super) fn round(&mut self, rounding: Rounding, operand: &Val, span: Span) -> Eval<Val> {
        let quotient = match *operand {
            Val::Real(value) => return whole(rounding.apply(value), span),
            Val::Exact(value) => return whole(rounded(widened(value), rounding), span),
            Val::Symbolic(Symbolic::Term(id, Sort::Exact(scale))) => {
                Some((id, self.graph.exprs.constant(scale)))
            }
            Val::Symbolic(Symbolic::Term(id, Sort::Real)) => {
                (!self.in_factor).then(|| self.as_quotient(id)).flatten()
            }
            _ => return self.multiply(&Val::Int(1), operand, span),
        };
        let exact =
            quotient.and_then(|(dividend, divisor)| self.rounded_quotient(rounding, dividend, divisor));
        let id = match exact {
            Some(id) => id,
            None => {
                let real = Real::Round(rounding, self.real(operand, span)?);
                self.add_real(real, Inexactness::TooManyDigits, span)
            }
        };
        Ok(term(id, Sort::Int))
    }

    /// `round(r, digits)`, which is exact whatever `r` is.
    pub(super) fn round_to(&mut self, operand: &Val, digits: &Val, span: Span) -> Eval<Val> {
        let digits = digits.as_int().ok_or_else(|| EvalError::VariableShape.at(span))?;
        let unit = decimal(&format!("1e{}", -digits)).ok_or_else(|| EvalError::Digits(digits).at(span))?;
        // A double stands for the shortest decimal that gives it.
        let operand = if let Val::Real(it) = *operand {
            Val::written_real(&format!("{it:e}"), it)
        } else {
            operand.clone()
        };
        let units = match operand.as_fraction() {
            Some(value) => whole(rounded(widened(value) / widened(unit), Rounding::Nearest), span)?,
            None => {
                let units =
                    self.real_binary(RealBinary::Multiply, &operand, &Val::Exact(unit.recip()), span)?;
                self.round(Rounding::Nearest, &units, span)?
            }
        };
        match (&units, unit.into_raw()) {
            (&Val::Symbolic(Symbolic::Term(expr, _)), (1, scale)) => Ok(Scaled { expr, scale }.into()),
            _ => self.real_binary(RealBinary::Multiply, &units, &Val::Exact(unit), span),
        }
    }

    /// The sum of any numbers, as one expression if it is exact.
    pub(super) fn sum_of_reals(&mut self, items: &[Val], span: Span) -> Eval<Val> {
        let varies = items.iter().any(|it| matches!(it, Val::Symbolic(_)));
        if let Some(sum) = (varies && !self.in_factor)
            .then(|| self.exact_sum(items.iter().map(|it| (Fraction::ONE, it))))
            .flatten()
        {
            return Ok(sum.into());
        }
        let total = self.reduce(items, &|this, a, b| this.real_binary(RealBinary::Add, a, b, span))?;
        self.convert(&total.unwrap_or(Val::Int(0)), &Type::Real, span)
    }
}
