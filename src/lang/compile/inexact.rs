//! Keeps doubles out of constraints, prices and objectives. A rounded one may stand there, as a quotient of integers
//! or as a table.

use rustc_hash::FxHashMap;

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use crate::base::diagnostic::Span;
use crate::graph::{Expr, ExprId, Formula, Real, RealBinary, Valuation};
use crate::lang::value::exact::decimal;

/// The most entries in the table of one rounded real.
const MOST_TABULATED: u64 = 1 << 21;

#[derive(Clone, Copy, Debug)]
pub(super) enum Inexactness {
    Function(&'static str),
    VariableDivisor,
    /// A constant that is not exact.
    Constant,
    TooManyDigits,
}

#[derive(Default)]
pub(super) struct InexactReals {
    /// Where the computation of each left the exact reals.
    causes: FxHashMap<ExprId, (Inexactness, Span)>,
    /// What stands for each expression that a rule has used.
    replacements: FxHashMap<ExprId, ExprId>,
    /// The least id of a real. Every expression before it is free of them.
    first: Option<ExprId>,
}

impl ModelEvaluator<'_> {
    /// Adds an operation on doubles. It has the cause of its operands, if they have one.
    pub(super) fn add_real(&mut self, real: Real, cause: Inexactness, span: Span) -> ExprId {
        let id = self.graph.exprs.add(Expr::Real(real));
        self.inexact.first.get_or_insert(id);
        if !self.in_factor && !matches!(real, Real::Const(_) | Real::FromInt(_)) {
            let mut inherited = None;
            Expr::Real(real)
                .for_each_operand(|it| inherited = inherited.or(self.inexact.causes.get(&it).copied()));
            self.inexact.causes.insert(id, inherited.unwrap_or((cause, span)));
        }
        id
    }

    /// The error for a rule that uses this real.
    pub(super) fn refuse_inexact(&self, id: ExprId, span: Span) -> super::error::Halt {
        let steps = Formula::new(&self.graph.exprs, &[id]).steps;
        let known = steps.iter().find_map(|it| self.inexact.causes.get(it)).copied();
        // A function's body or a `let` may serve other statements, so the error stays in this one.
        let is_within = |at: &Span| at.file == span.file && span.start <= at.start && at.end <= span.end;
        let (cause, at) = known.unwrap_or((Inexactness::Constant, span));
        EvalError::Inexact(cause).at(Some(at).filter(is_within).unwrap_or(span))
    }

    /// An expression with the same value, and no double in it.
    pub(super) fn without_reals(&mut self, id: ExprId, span: Span) -> Eval<ExprId> {
        if self.inexact.first.is_none_or(|first| id < first) {
            return Ok(id);
        } else if let Some(&known) = self.inexact.replacements.get(&id) {
            return Ok(known);
        }
        let replacement = match self.graph.exprs[id].clone() {
            Expr::Real(Real::Round(_, real)) => self.tabulated(id, real, span)?,
            Expr::Real(_) => return Err(self.refuse_inexact(id, span)),
            expr => {
                let (mut failure, mut is_changed) = (None, false);
                let expr = expr.map_operands(|operand| {
                    let new = self.without_reals(operand, span).map_err(|halt| failure = Some(halt));
                    is_changed |= new.is_ok_and(|new| new != operand);
                    new.unwrap_or(operand)
                });
                failure.map_or(Ok(()), Err)?;
                if is_changed { self.graph.exprs.add(expr) } else { id }
            }
        };
        self.inexact.replacements.insert(id, replacement);
        Ok(replacement)
    }

    /// A real of only sums, products and quotients, as one quotient of integers.
    pub(super) fn as_quotient(&mut self, real: ExprId) -> Option<(ExprId, ExprId)> {
        let (operator, left, right) = match self.graph.exprs[real] {
            Expr::Real(Real::FromInt(integer)) => return Some((integer, ExprId::TRUE)),
            Expr::Real(Real::Const(value)) => {
                let value = decimal(&format!("{value:e}"))?;
                return Some((
                    self.graph.exprs.constant(*value.numer()),
                    self.graph.exprs.constant(*value.denom()),
                ));
            }
            // The depth bounds the work, as parts may be shared.
            Expr::Real(Real::Binary(operator, a, b)) if self.real_height(real, 12) => (operator, a, b),
            _ => return None,
        };
        let ((a, b), (c, d)) = (self.as_quotient(left)?, self.as_quotient(right)?);
        match operator {
            RealBinary::Multiply => self.checked_product(a, c).zip(self.checked_product(b, d)),
            // Where `d` is 0 the divisor is undefined, and the quotient must be too.
            RealBinary::Divide if self.graph.exprs.range(d).low > 0 => {
                self.checked_product(a, d).zip(self.checked_product(b, c))
            }
            RealBinary::Add | RealBinary::Subtract => {
                let (left, right) = (self.checked_product(a, d)?, self.checked_product(c, b)?);
                let sign = if operator == RealBinary::Add { 1 } else { -1 };
                self.checked_sum(left, sign, right).zip(self.checked_product(b, d))
            }
            _ => None,
        }
    }

    /// Whether at most so many operations on reals lie one below another.
    fn real_height(&self, real: ExprId, most: u32) -> bool {
        match self.graph.exprs[real] {
            Expr::Real(Real::Binary(_, a, b)) => {
                most > 0 && self.real_height(a, most - 1) && self.real_height(b, most - 1)
            }
            _ => true,
        }
    }

    /// A rounded real as a lookup by the integers that it is computed from.
    fn tabulated(&mut self, rounded: ExprId, real: ExprId, span: Span) -> Eval<ExprId> {
        let exprs = &self.graph.exprs;
        let (mut pending, mut steps, mut inputs) =
            (std::collections::BTreeSet::from([real]), vec![rounded], Vec::new());
        while let Some(id) = pending.pop_last() {
            if exprs.is_real(id) {
                exprs[id].for_each_operand(|it| pending.extend([it]));
                steps.push(id);
            } else {
                inputs.push((id, exprs.range(id)));
            }
        }
        inputs.retain(|it| !it.1.is_empty());
        let width = |range: &crate::graph::Range| range.high.abs_diff(range.low) + 1;
        let entries = inputs.iter().fold(1, |size: u64, it| size.saturating_mul(width(&it.1)));
        if entries > MOST_TABULATED {
            return Err(EvalError::TooWideToRound(MOST_TABULATED).at(span));
        }
        self.spend(entries * steps.len() as u64 / 4, span)?;
        let (exprs, mut valuation) = (&self.graph.exprs, Valuation::new(&self.graph.exprs));
        let entry = |mut rest: u64| {
            for (id, range) in &inputs {
                valuation.assume(*id, Some(range.low + (rest % width(range)) as i64));
                rest /= width(range);
            }
            valuation.evaluate(exprs, steps.iter().rev().copied(), &[]);
            valuation.int(rounded)
        };
        let (table, mut position, mut stride) = (Vec::from_iter((0..entries).map(entry)), Vec::new(), 1);
        for (id, range) in inputs {
            let input = self.without_reals(id, span)?;
            position.push((stride, self.graph.exprs.shifted(input, -range.low)));
            stride *= width(&range) as i64;
        }
        let position = self.graph.exprs.linear(&position, 0);
        Ok(self.look_up(position, table.into_iter()))
    }
}
