//! Comparisons.

use smallvec::SmallVec;

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::inexact::Inexactness;
use super::terms::{is_constant, is_inexact, is_real, is_single, is_string, truth};
use crate::base::diagnostic::Span;
use crate::graph::{self, ExprId, Exprs, Formula, LIMIT, Real, Relation, Rounding, within_limit};
use crate::lang::check::ir::{CompareOp, IrExpr};
use crate::lang::value::exact::{rounded, widened};
use crate::lang::value::{Sort, Symbolic, Val};

/// A double holds every integer up to this magnitude.
const LARGEST_EXACT: i64 = 1 << f64::MANTISSA_DIGITS;

impl ModelEvaluator<'_> {
    /// A chain is an `and` of its links, so a link that is constantly false guards what follows.
    pub(super) fn comparisons(
        &mut self,
        first: &IrExpr,
        rest: &[(CompareOp, IrExpr)],
        span: Span,
    ) -> Eval<ExprId> {
        let mut left = self.evaluate(first)?;
        let mut links = SmallVec::<[ExprId; 2]>::new();
        for (comparison, operand) in rest {
            let right = self.evaluate(operand)?;
            let (relation, a, b) = match comparison {
                CompareOp::Equal => (Relation::Equal, &left, &right),
                CompareOp::NotEqual => (Relation::NotEqual, &left, &right),
                CompareOp::Less => (Relation::Less, &left, &right),
                CompareOp::LessOrEqual => (Relation::LessOrEqual, &left, &right),
                CompareOp::Greater => (Relation::Less, &right, &left),
                CompareOp::GreaterOrEqual => (Relation::LessOrEqual, &right, &left),
            };
            match self.compare(relation, a, b, span)? {
                ExprId::FALSE => return Ok(ExprId::FALSE),
                ExprId::TRUE => {}
                link => {
                    let has_unit = |it: &Val| {
                        matches!(it, Val::Symbolic(Symbolic::Term(_, Sort::Exact(2..) | Sort::Calendar(_))))
                    };
                    self.in_other_units.extend((has_unit(a) || has_unit(b)).then_some(link));
                    links.push(self.undivided(link));
                }
            }
            left = right;
        }
        Ok(if links.is_empty() { ExprId::TRUE } else { self.graph.exprs.and(&links) })
    }

    /// The textbook search splits only the `and`s that a model writes. This hides from it one that the
    /// compiler has made, where the split would change the search: on two variables.
    pub(super) fn undivided(&mut self, condition: ExprId) -> ExprId {
        let exprs = &mut self.graph.exprs;
        let is_small = |parts: &[ExprId]| parts.len() <= 8 && exprs.depth(condition) <= 8;
        match &exprs[condition] {
            graph::Expr::And(parts) if is_small(parts) && Formula::new(exprs, parts).scope.len() == 2 => {
                exprs.add(graph::Expr::Or([condition].into()))
            }
            _ => condition,
        }
    }

    pub(super) fn compare(&mut self, relation: Relation, a: &Val, b: &Val, span: Span) -> Eval<ExprId> {
        let constant = |holds: bool| Ok(if holds { ExprId::TRUE } else { ExprId::FALSE });
        match (a, b) {
            (Val::Int(a), Val::Int(b)) => constant(relation.holds(a, b)),
            (choice @ Val::Symbolic(Symbolic::Choice(index, options)), _)
            | (_, choice @ Val::Symbolic(Symbolic::Choice(index, options))) => {
                let result = self.for_each_option(*index, options, span, |this, option| {
                    let (a, b) = if std::ptr::eq(choice, a) { (option, b) } else { (a, option) };
                    this.compare(relation, a, b, span).map(truth)
                })?;
                self.as_condition(&result, span)
            }
            (Val::Symbolic(Symbolic::Collection(_)), _) | (_, Val::Symbolic(Symbolic::Collection(_))) => {
                self.compare_collections(relation, a, b, span)
            }
            _ if let (Some(left), Some(right)) = (a.parts(), b.parts()) => {
                self.spend((left.len() + right.len()) as u64, span)?;
                let holds = self.compare_parts(relation, left, right, span)?;
                let parts = [self.all_defined(a, span)?, self.all_defined(b, span)?, holds];
                Ok(self.graph.exprs.and(&parts))
            }
            _ if is_single(a) && is_single(b) && is_mixed(a, b) => self.compare_mixed(relation, a, b, span),
            _ if is_constant(a) && is_constant(b) => constant(relation.holds(a, b)),
            (Val::Undefined, _) | (_, Val::Undefined) => constant(false),
            _ if is_single(a) && is_single(b) => self.compare_singles(relation, a, b, span),
            _ => Err(EvalError::VariableShape.at(span)),
        }
    }

    fn compare_singles(&mut self, relation: Relation, a: &Val, b: &Val, span: Span) -> Eval<ExprId> {
        let (a, b) = if is_real(a) || is_real(b) || is_string(a) {
            let (ids, sort) = self.encode([a, b].into_iter(), span)?;
            if let Sort::Real = sort {
                let cause = if is_inexact(a) || is_inexact(b) {
                    Inexactness::Constant
                } else {
                    Inexactness::TooManyDigits
                };
                return Ok(self.add_real(Real::Compare(relation, ids[0], ids[1]), cause, span));
            }
            (ids[0], ids[1])
        } else {
            (self.integer(a, span)?, self.integer(b, span)?)
        };
        Ok(self
            .emptiness(relation, a, b)
            .unwrap_or_else(|| self.graph.exprs.add(graph::Expr::Compare(relation, a, b))))
    }

    /// Compares a pair that `is_mixed`, in either order, by their exact values.
    fn compare_mixed(&mut self, relation: Relation, a: &Val, b: &Val, span: Span) -> Eval<ExprId> {
        let is_real_first = !is_counted(a, b);
        let (integer, real) = in_order(a, b, is_real_first);
        if real.as_real().is_none() {
            let (integer, real) = (self.integer(integer, span)?, self.real(real, span)?);
            return Ok(compare_with_real_term(&mut self.graph.exprs, relation, integer, real, is_real_first));
        }
        // No real enters the graph: the integer is compared with the whole number that gives the same answers.
        let scale = self.scaled(integer).map_or(1, |it| it.scale);
        let in_units = |rounding: Rounding| match real.as_fraction() {
            Some(exact) => rounded(widened(exact) * i128::from(scale), rounding),
            None => rounding.apply(real.as_real().unwrap_or_default() * scale as f64),
        };
        let bound = match (relation, is_real_first) {
            (Relation::Equal | Relation::NotEqual, _)
                if in_units(Rounding::Up) != in_units(Rounding::Down) =>
            {
                i128::MAX
            }
            (Relation::Less, false) | (Relation::LessOrEqual, true) => in_units(Rounding::Up),
            _ => in_units(Rounding::Down),
        };
        let holds_for = |value: i64| {
            let (a, b) = in_order(value.into(), bound, is_real_first);
            relation.holds(a, b)
        };
        if let Some(value) = integer.as_int() {
            return Ok(if holds_for(value) { ExprId::TRUE } else { ExprId::FALSE });
        }
        let integer = self.integer(integer, span)?;
        let exprs = &mut self.graph.exprs;
        // Beyond the limit all integers give one answer. It is still a condition on the integer, which may be
        // undefined.
        let (relation, (a, b)) = match within_limit(bound) {
            Some(bound) => (relation, in_order(integer, exprs.constant(bound), is_real_first)),
            None if holds_for(0) => (Relation::LessOrEqual, (integer, exprs.constant(LIMIT))),
            None => (Relation::Less, (exprs.constant(LIMIT), integer)),
        };
        Ok(exprs.add(graph::Expr::Compare(relation, a, b)))
    }

    /// Dictionary order on parts that are all defined.
    pub(super) fn compare_parts(
        &mut self,
        relation: Relation,
        left: &[Val],
        right: &[Val],
        span: Span,
    ) -> Eval<ExprId> {
        let mut holds = self.graph.exprs.constant(relation.holds(left.len(), right.len()).into());
        let pairs = left.iter().zip(right);
        if let Relation::Equal | Relation::NotEqual = relation {
            let mut parts =
                pairs.map(|(a, b)| self.compare(relation, a, b, span)).collect::<Eval<Vec<_>>>()?;
            parts.push(holds);
            let exprs = &mut self.graph.exprs;
            return Ok(if relation == Relation::Equal { exprs.and(&parts) } else { exprs.or(&parts) });
        }
        for (a, b) in pairs.rev() {
            let less = self.compare(Relation::Less, a, b, span)?;
            let at_most = self.compare(Relation::LessOrEqual, a, b, span)?;
            let decided = self.graph.exprs.or(&[less, holds]);
            holds = self.graph.exprs.and(&[at_most, decided]);
        }
        Ok(holds)
    }
}

/// Whether `a` is a count of units, and `b` a real that is constant or not exact.
fn is_counted(a: &Val, b: &Val) -> bool {
    let is_exact_term = matches!(a, Val::Symbolic(Symbolic::Term(_, Sort::Exact(_))));
    let is_constant = matches!(b, Val::Exact(_) | Val::Real(_));
    if is_real(a) { is_exact_term && is_constant } else { is_constant || is_inexact(b) }
}

fn is_mixed(a: &Val, b: &Val) -> bool {
    is_counted(a, b) || is_counted(b, a)
}

fn in_order<T>(a: T, b: T, is_swapped: bool) -> (T, T) {
    if is_swapped { (b, a) } else { (a, b) }
}

/// The integer's nearest double decides, unless that is the real itself, which is then whole.
fn compare_with_real_term(
    exprs: &mut Exprs,
    relation: Relation,
    integer: ExprId,
    real: ExprId,
    is_real_first: bool,
) -> ExprId {
    let range = exprs.range(integer);
    let mut add = |real| exprs.add(graph::Expr::Real(real));
    let nearest = add(Real::FromInt(integer));
    let (a, b) = in_order(nearest, real, is_real_first);
    let as_reals = add(Real::Compare(relation, a, b));
    if -LARGEST_EXACT <= range.low && range.high <= LARGEST_EXACT {
        return as_reals;
    }
    let (is_tie, whole) =
        (add(Real::Compare(Relation::Equal, a, b)), add(Real::Round(Rounding::Down, nearest)));
    let (a, b) = in_order(integer, whole, is_real_first);
    let as_integers = exprs.compare(relation, a, b);
    let (is_apart, breaks_tie) = (exprs.not(is_tie), exprs.and(&[is_tie, as_integers]));
    let decides = exprs.and(&[is_apart, as_reals]);
    exprs.or(&[decides, breaks_tie])
}
