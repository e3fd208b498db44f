//! Constraints, factors and objectives.

use super::compiler::Compiler;
use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::limits::SizeLimit;
use super::terms::is_real;
use crate::base::diagnostic::Span;
use crate::graph::{ExprId, Factor, Formula, Objective, Origin, Unit, Valuation};
use crate::lang::check::ir::{IrExpr, Statement, StatementKind};
use crate::lang::value::{Sort, Val};

/// A factor whose range goes below 0 is tried on every assignment, if it has no more than this.
const MOST_ASSIGNMENTS_TRIED: u64 = 1 << 20;

impl Compiler<'_> {
    pub(super) fn origin(&mut self, name: Option<&str>, span: Span) -> Eval<Origin> {
        self.origin_within(self.loop_variables.len(), name, span)
    }

    /// With the bindings of only so many loop variables.
    pub(super) fn origin_within(&mut self, loops: usize, name: Option<&str>, span: Span) -> Eval<Origin> {
        SizeLimit::Rules.check(self.origins.len() as u64 + 1, span)?;
        SizeLimit::Elements.check(self.origins.stored_bindings() as u64, span)?;
        Ok(self.origins.add(name, span, &self.loop_variables[..loops], &self.evaluator))
    }

    pub(super) fn impose(&mut self, expr: ExprId, origin: Origin) {
        if expr != ExprId::TRUE {
            self.evaluator.graph.constraints.push(Factor { expr, origin });
        }
    }

    /// An assignment that leaves an objective or a price undefined is not a solution.
    pub(super) fn keep_defined(&mut self, expr: ExprId, origin: Origin) {
        let defined = self.evaluator.graph.exprs.defined(expr);
        self.impose(defined, origin);
    }

    pub(super) fn exact_condition(&mut self, condition: &IrExpr) -> Eval<ExprId> {
        let expr = self.evaluator.condition(condition)?;
        self.evaluator.without_reals(expr, condition.span)
    }

    /// A price or an objective, as a count of its unit.
    pub(super) fn quantity(&mut self, value: &Val, span: Span) -> Eval<(ExprId, Unit)> {
        let (ids, sort) = self.evaluator.encode([value].into_iter(), span)?;
        let unit = match sort {
            Sort::Real => return Err(self.evaluator.refuse_inexact(ids[0], span)),
            Sort::Exact(scale @ 2..) => Unit::Part(scale),
            Sort::Calendar(calendar) => Unit::Calendar(calendar),
            _ => Unit::Whole,
        };
        Ok((self.evaluator.without_reals(ids[0], span)?, unit))
    }

    pub(super) fn constraint(&mut self, name: Option<&str>, condition: &IrExpr, span: Span) -> Eval<()> {
        let expr = self.exact_condition(condition)?;
        if self.open_loop.is_some() {
            return if expr == ExprId::TRUE { Ok(()) } else { self.add_round(name, expr, None, span) };
        }
        let verdict = self.evaluator.graph.exprs.range(expr).fixed();
        self.suspect(span, (verdict == Some(1)).then_some(EvalError::AlwaysTrue));
        if verdict == Some(0) && self.evaluator.program.same_for_any_data.contains(&span) {
            self.report_in_round(EvalError::AlwaysFalse.into_fault(span));
        }
        if expr != ExprId::TRUE {
            let origin = self.origin(name, span)?;
            self.impose(expr, origin);
        }
        Ok(())
    }

    pub(super) fn factor(&mut self, name: Option<&str>, weight: &IrExpr, span: Span) -> Eval<()> {
        self.evaluator.in_factor = true;
        let value = self.evaluator.evaluate(weight);
        self.evaluator.in_factor = false;
        let value = value?;
        let encode = if is_real(&value) { ModelEvaluator::real } else { ModelEvaluator::integer };
        let expr = encode(&mut self.evaluator, &value, span)?;
        let origin = self.origin(name, span)?;
        self.evaluator.graph.weights.push(Factor { expr, origin });
        Ok(())
    }

    /// What needs every other statement to have run.
    pub(super) fn finish(&mut self, statements: &[Statement]) -> Eval<()> {
        let outcome = self.total_penalties();
        self.recover(outcome)?;
        for Statement { kind, span } in statements {
            if let StatementKind::Objective { maximize, value } = kind {
                let outcome = self.objective(*maximize, value, *span);
                self.recover(outcome)?;
            }
        }
        let first_preference =
            self.evaluator.graph.preferences.first().map(|it| self.origins.span(it.origin));
        if self.has_preferences && self.evaluator.graph.objectives.is_empty() {
            let (expr, unit) = match self.evaluator.penalties.first().cloned().zip(first_preference) {
                Some((penalty, span)) => self.quantity(&penalty, span)?,
                None => (ExprId::FALSE, Unit::Whole),
            };
            self.evaluator.graph.units.push(unit);
            self.evaluator.graph.objectives.push(Objective { maximize: false, expr });
        }
        if let Some(question) = &self.evaluator.program.question {
            let outcome = self.exact_condition(question).map(|it| self.question = Some(it));
            self.recover(outcome)?;
        }
        // Citations are listed in source order, then loop order.
        self.evaluator.graph.preferences.sort_by_key(|preference| self.origins.span(preference.origin));
        self.refuse_negative_factors()
    }

    fn objective(&mut self, maximize: bool, value: &IrExpr, span: Span) -> Eval<()> {
        let evaluated = self.evaluator.evaluate(value)?;
        let (expr, unit) = self.quantity(&evaluated, value.span)?;
        self.evaluator.graph.units.push(unit);
        let origin = self.origin(None, span)?;
        self.keep_defined(expr, origin);
        self.evaluator.graph.objectives.push(Objective { maximize, expr });
        Ok(())
    }

    fn refuse_negative_factors(&mut self) -> Eval<()> {
        let graph = &self.evaluator.graph;
        let suspects: Vec<_> =
            graph.weights.iter().copied().filter(|it| graph.exprs.real_range(it.expr).0 < 0.0).collect();
        if suspects.is_empty() {
            return Ok(());
        }
        let (mut valuation, mut assignment) = (Valuation::new(&graph.exprs), vec![0; graph.domains.len()]);
        for Factor { expr, origin } in suspects {
            let span = self.origins.span(origin);
            if let Some(problem) = self.find_negative(expr, &mut assignment, &mut valuation, span)? {
                let mut fault = problem.into_fault(span);
                fault.bindings.extend(self.origins.bindings(origin).rev());
                self.report(&fault);
            }
        }
        Ok(())
    }

    /// Interval arithmetic alone would refuse `if x > 0 then x else -x`.
    fn find_negative(
        &mut self,
        weight: ExprId,
        assignment: &mut [i64],
        valuation: &mut Valuation,
        span: Span,
    ) -> Eval<Option<EvalError>> {
        let formula = Formula::new(&self.evaluator.graph.exprs, &[weight]);
        let sizes = formula.scope.iter().map(|variable| self.evaluator.graph.domains[variable.index()].len());
        let assignments = sizes.fold(1, u64::saturating_mul);
        if assignments > MOST_ASSIGNMENTS_TRIED {
            return Ok(Some(EvalError::NegativeFactor(None)));
        }
        self.evaluator.spend(assignments.saturating_mul(formula.steps.len() as u64) / 4, span)?;
        let graph = &self.evaluator.graph;
        let mut negative = None;
        formula.for_each_assignment(&graph.exprs, &graph.domains, assignment, valuation, |_, valuation| {
            negative = negative.or(valuation.number(&graph.exprs, weight).filter(|&value| value < 0.0));
        });
        Ok(negative.map(|value| EvalError::NegativeFactor(Some(value))))
    }
}
