//! Runs a program's statements, and reports one error for each that fails.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::declarations::Variables;
use super::error::{Fault, Halt, Outcome, Problem};
use super::evaluate::Evaluator;
use super::loops::{Host, Round, for_each_round};
use super::origins::Origins;
use super::{Incomplete, MissingData};
use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources, Span};
use crate::graph::{ExprId, VarId};
use crate::lang::check::ir::{Expr, Loops, Pattern, Program, Slot, Statement, StatementKind};
use crate::lang::data::Data;

pub(super) struct Compiler<'a> {
    pub(super) evaluator: Evaluator<'a>,
    pub(super) data: &'a Data,
    pub(super) sources: &'a Sources,
    pub(super) missing: MissingData,
    pub(super) diagnostics: &'a mut Vec<Diagnostic>,
    pub(super) origins: Origins,
    pub(super) variables: Vec<Variables>,
    pub(super) symbolic_slots: Vec<Slot>,
    pub(super) solve_all: bool,
    pub(super) has_preferences: bool,
    pub(super) needs_data: bool,
    /// Those of the `for` blocks around the current statement.
    pub(super) loop_variables: Vec<Slot>,
    /// What each preference costs.
    pub(super) charges: Vec<ExprId>,
    /// A warning for each place that has looked idle in every round so far, or `None` once it has not.
    suspicions: IndexMap<Span, Option<Problem>, FxBuildHasher>,
    /// The places that have a message, so that later rounds and other callers add none.
    reported: FxHashSet<Span>,
    /// Whether some statement was left out.
    skipped: bool,
    /// After a failed `require`, other errors are likely to be its consequences.
    unmet_requirement: bool,
}

impl<'a> Host<'a> for Compiler<'a> {
    fn evaluator(&mut self) -> &mut Evaluator<'a> {
        &mut self.evaluator
    }
}

/// Whether any statement, inside blocks too, is of some kind.
fn any_statement(statements: &[Statement], test: fn(&StatementKind) -> bool) -> bool {
    statements.iter().any(|statement| match &statement.kind {
        StatementKind::For { body, .. } => any_statement(body, test),
        StatementKind::If { branches, otherwise } => {
            branches.iter().any(|(_, body)| any_statement(body, test)) || any_statement(otherwise, test)
        }
        kind => test(kind),
    })
}

/// The header and the body of a `for` that is the first statement of a block.
fn opening_loop(block: &[Statement]) -> Option<(&Loops, &[Statement])> {
    match &block.first()?.kind {
        StatementKind::For { loops, body } => Some((loops, body)),
        _ => None,
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn new(
        program: &'a Program,
        data: &'a Data,
        sources: &'a Sources,
        missing: MissingData,
        control: &'a Control,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> Self {
        let mut evaluator = Evaluator::new(program, control, vec![None; program.names.len()]);
        evaluator.graph.weighted =
            any_statement(&program.statements, |kind| matches!(kind, StatementKind::Factor { .. }));
        Self {
            evaluator,
            data,
            sources,
            missing,
            diagnostics,
            origins: Origins::default(),
            variables: Vec::new(),
            symbolic_slots: Vec::new(),
            solve_all: false,
            has_preferences: any_statement(&program.statements, |kind| {
                matches!(kind, StatementKind::Prefer { .. })
            }),
            needs_data: false,
            loop_variables: Vec::new(),
            charges: Vec::new(),
            suspicions: IndexMap::default(),
            reported: FxHashSet::default(),
            skipped: false,
            unmet_requirement: false,
        }
    }

    pub(super) fn run(&mut self) -> Result<(), Incomplete> {
        let statements = &self.evaluator.program.statements;
        match self.block(statements).and_then(|()| self.finish(statements)) {
            Err(Halt::Stopped) if !self.diagnostics.iter().any(Diagnostic::is_error) => {
                return Err(Incomplete::Stopped);
            }
            Err(Halt::Fault(fault)) => self.report(&fault),
            _ => {}
        }
        if self.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Incomplete::Faulty);
        }
        if self.needs_data || self.skipped {
            return Err(Incomplete::NeedsData);
        }
        for (span, problem) in std::mem::take(&mut self.suspicions) {
            problem.into_iter().for_each(|problem| self.report(&problem.into_fault(span)));
        }
        Ok(())
    }

    pub(super) fn report(&mut self, fault: &Fault) {
        let is_requirement = matches!(fault.problem, Problem::RequirementFailed(_));
        self.unmet_requirement |= is_requirement;
        if (is_requirement || !self.unmet_requirement) && self.reported.insert(fault.span) {
            self.diagnostics.push(fault.diagnostic(self.evaluator.program));
        }
    }

    pub(super) fn report_in_round(&mut self, mut fault: Fault) {
        fault.bindings.extend(self.evaluator.bindings(&self.loop_variables).into_iter().rev());
        self.report(&fault);
    }

    /// The warning stands if every round gives it.
    pub(super) fn suspect(&mut self, span: Span, problem: Option<Problem>) {
        let cleared = problem.is_none();
        let standing = self.suspicions.entry(span).or_insert(problem);
        if cleared {
            *standing = None;
        }
    }

    /// Reports a statement's failure and goes on. Only a stop, or a limit, ends the compilation.
    pub(super) fn recover(&mut self, outcome: Outcome<()>) -> Outcome<()> {
        match outcome {
            Err(Halt::Fault(fault)) if !matches!(fault.problem, Problem::TooLarge(_)) => {
                self.report_in_round(*fault)
            }
            Err(Halt::Unavailable) => self.skipped = true,
            other => return other,
        }
        Ok(())
    }

    fn block(&mut self, statements: &[Statement]) -> Outcome<()> {
        statements.iter().try_for_each(|statement| {
            let outcome = self.statement(statement, false);
            self.recover(outcome)
        })
    }

    /// What a block's statements hold ends with it.
    fn inner_block(&mut self, statements: &[Statement]) -> Outcome<()> {
        let held = self.evaluator.usage.elements;
        for statement in statements {
            let outcome = self.statement(statement, true);
            self.recover(outcome)?;
        }
        self.evaluator.usage.elements = held;
        Ok(())
    }

    fn statement(&mut self, Statement { kind, span }: &Statement, in_block: bool) -> Outcome<()> {
        self.evaluator.spend(1, *span)?;
        match kind {
            StatementKind::Enum { slot, members, open } => self.declare_enum(*slot, members, *open),
            StatementKind::Param { slot, indexes, ty, default } => {
                self.declare_parameter(*slot, indexes.as_ref(), ty, default.as_ref())
            }
            StatementKind::Var { slot, indexes, domain } => {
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

    fn define(
        &mut self,
        pattern: &Pattern,
        indexes: Option<&Loops>,
        value: &Expr,
        span: Span,
    ) -> Outcome<()> {
        let rank = if let Pattern::Bind(slot) = pattern { self.rank(*slot) } else { 1 };
        let outcome = self.evaluator.definition(indexes, rank, value, span);
        match &outcome {
            Ok(value) => self.evaluator.bind(pattern, value),
            // The value of an earlier round must not stand in.
            Err(_) => self.evaluator.unbind(&pattern.slots()),
        }
        outcome.map(drop)
    }

    fn require(&mut self, condition: &Expr, message: Option<&Expr>) -> Outcome<()> {
        if self.evaluator.condition(condition)? == ExprId::TRUE {
            return Ok(());
        }
        let message = message.map(|message| self.evaluator.evaluate(message)).transpose()?;
        Err(Problem::RequirementFailed(message.map(|text| text.to_string())).at(condition.span))
    }

    fn repeat(&mut self, loops: &Loops, body: &[Statement]) -> Outcome<()> {
        let outer = self.loop_variables.len();
        if outer == 0 && opening_loop(body).is_some() {
            let nest = std::iter::successors(Some((loops, body)), |&(_, body)| opening_loop(body));
            self.evaluator.foresee(1, nest.flat_map(|(loops, _)| &loops.clauses))?;
        }
        self.loop_variables.extend(loops.slots());
        let mut ran = false;
        let outcome = for_each_round(self, &loops.clauses, &mut Round::default(), &mut |this, _| {
            ran = true;
            this.inner_block(body)
        });
        self.loop_variables.truncate(outer);
        self.suspect(loops.span, (!ran).then_some(Problem::LoopNeverRuns));
        outcome
    }
}
