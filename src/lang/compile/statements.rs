//! Runs a program's statements.

use super::compiler::Compiler;
use super::error::{Eval, EvalError, Halt};
use super::loops::{Round, for_each_round};
use crate::base::diagnostic::{Diag, Span};
use crate::graph::{ExprId, VarId};
use crate::lang::check::ir::{IrExpr, Loops, Pattern, Statement, StatementKind};

/// Why there is no graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Incomplete {
    /// The diagnostics hold an error.
    Faulty,
    NeedsData,
    Stopped,
}

/// The header and the body of a `for` that is the first statement of a block.
fn opening_loop(block: &[Statement]) -> Option<(&Loops, &[Statement])> {
    match &block.first()?.kind {
        StatementKind::For { loops, body } => Some((loops, body)),
        _ => None,
    }
}

impl Compiler<'_> {
    pub(super) fn run(&mut self) -> Result<(), Incomplete> {
        let statements = &self.evaluator.program.statements;
        match self.block(statements, false).and_then(|()| self.finish(statements)) {
            Err(Halt::Stopped) if !self.diagnostics.iter().any(Diag::is_error) => {
                return Err(Incomplete::Stopped);
            }
            Err(Halt::Fault(fault)) => self.report(&fault),
            _ => {}
        }
        if self.diagnostics.iter().any(Diag::is_error) {
            return Err(Incomplete::Faulty);
        }
        if self.needs_data || self.skipped {
            return Err(Incomplete::NeedsData);
        }
        let suspicions = std::mem::take(&mut self.suspicions).into_iter();
        let certain = &self.evaluator.program.same_for_any_data;
        for (span, problem) in suspicions.filter(|it| certain.contains(&it.0)) {
            problem.into_iter().for_each(|problem| self.report(&problem.into_fault(span)));
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Statement], is_inner: bool) -> Eval<()> {
        statements.iter().try_for_each(|statement| {
            let outcome = self.statement(statement, is_inner);
            self.recover(outcome)
        })
    }

    /// What a block's statements hold ends with it.
    fn inner_block(&mut self, statements: &[Statement]) -> Eval<()> {
        let held = self.evaluator.usage.elements;
        self.block(statements, true)?;
        self.evaluator.usage.elements = held;
        Ok(())
    }

    fn statement(&mut self, Statement { kind, span }: &Statement, in_block: bool) -> Eval<()> {
        self.evaluator.spend(1, *span)?;
        match kind {
            StatementKind::Constraint { name: Some(name), .. }
            | StatementKind::Prefer { name: Some(name), .. }
            | StatementKind::Factor { name: Some(name), .. }
                if self.evaluator.program.dropped.contains(name) =>
            {
                Ok(())
            }
            StatementKind::Enum { slot, members, open } => self.declare_enum(*slot, members, *open),
            StatementKind::Param { slot, indexes, ty, default } => {
                self.declare_parameter(*slot, indexes.as_ref(), ty, default.as_ref())
            }
            StatementKind::Var { slot, indexes, collection: Some(kind), domain: Some(base) } => {
                self.declare_collections(*slot, indexes.as_ref(), *kind, base, *span)
            }
            StatementKind::Var { slot, indexes, domain, .. } => {
                self.declare_variables(*slot, indexes.as_ref(), domain.as_ref(), *span)
            }
            StatementKind::Let { pattern, indexes, value } => {
                if !in_block {
                    self.symbolic_slots.extend(pattern.slots());
                }
                self.define(pattern, indexes.as_ref(), value, *span)
            }
            StatementKind::Require { condition, message } => self.require(condition, message.as_ref()),
            StatementKind::Constraint { name, condition } => {
                self.constraint(name.as_deref(), condition, *span)
            }
            StatementKind::Prefer { name, condition, price } => {
                self.preference(name.as_deref(), condition, price.as_ref(), *span)
            }
            StatementKind::Factor { name, weight } => self.factor(name.as_deref(), weight, *span),
            StatementKind::Solve { all, over } => {
                self.solve_all = *all;
                let named = self.variables.iter().filter(|variables| over.contains(&variables.slot));
                let ids = named.flat_map(|variables| variables.ids.clone()).map(|id| VarId(id as u32));
                self.evaluator.graph.over = (!over.is_empty()).then(|| ids.collect());
                Ok(())
            }
            StatementKind::For { loops, body } => self.repeat(loops, body),
            StatementKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    if self.evaluator.condition(condition)? == ExprId::TRUE {
                        return self.inner_block(body);
                    }
                }
                self.inner_block(otherwise)
            }
            // An objective waits for every preference, and an output for a solution.
            StatementKind::Objective { .. } | StatementKind::Output { .. } => Ok(()),
        }
    }

    fn define(&mut self, pattern: &Pattern, indexes: Option<&Loops>, value: &IrExpr, span: Span) -> Eval<()> {
        let rank = if let Pattern::Bind(slot) = pattern { self.rank(*slot) } else { 1 };
        let outcome = self.evaluator.definition(indexes, rank, value, span);
        match &outcome {
            Ok(value) => self.evaluator.bind(pattern, value),
            // The value of an earlier round must not stand in.
            Err(_) => self.evaluator.unbind(&pattern.slots()),
        }
        outcome.map(drop)
    }

    fn require(&mut self, condition: &IrExpr, message: Option<&IrExpr>) -> Eval<()> {
        if self.evaluator.condition(condition)? == ExprId::TRUE {
            return Ok(());
        }
        let message = message.map(|message| self.evaluator.evaluate(message)).transpose()?;
        Err(EvalError::RequirementFailed(message.map(|text| text.to_string())).at(condition.span))
    }

    fn repeat(&mut self, loops: &Loops, body: &[Statement]) -> Eval<()> {
        let outer = self.loop_variables.len();
        if outer == 0 && opening_loop(body).is_some() {
            let nest = std::iter::successors(Some((loops, body)), |&(_, body)| opening_loop(body));
            self.evaluator.foresee(1, nest.flat_map(|(loops, _)| &loops.clauses))?;
        }
        self.loop_variables.extend(loops.slots());
        // Each round of the constant clauses before a collection's has factors of its own.
        let first_variable =
            loops.clauses.iter().position(|it| it.is_over_collection).filter(|_| self.open_loop.is_none());
        let (constant, variable) = loops.clauses.split_at(first_variable.unwrap_or(loops.clauses.len()));
        let cited = outer + constant.iter().map(|it| it.pattern.slots().len()).sum::<usize>();
        let mut ran = self.open_loop.is_some();
        let outcome = for_each_round(self, constant, &mut Round::default(), &mut |this, round| {
            ran = true;
            if variable.is_empty() {
                return this.in_round(round, |this| this.inner_block(body));
            }
            this.as_one_loop(cited, |this| {
                for_each_round(this, variable, &mut round.clone(), &mut |this, round| {
                    this.in_round(round, |this| this.inner_block(body))
                })
            })
        });
        self.loop_variables.truncate(outer);
        self.suspect(loops.span, (!ran).then_some(EvalError::LoopNeverRuns));
        outcome
    }
}
