//! The state of a compilation, which reports one error for each statement that fails.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::compiled::{Compiled, Variables};
use super::error::{Eval, EvalError, Halt, LocatedError};
use super::evaluator::ModelEvaluator;
use super::loops::Host;
use super::origins::Origins;
use super::rounds::{OpenLoop, RoundsByOrigin};
use super::statements::Incomplete;
use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources, Span};
use crate::graph::{ExprId, Origin, Unit};
use crate::lang::check::ir::{Program, SlotId, Statement, StatementKind};
use crate::lang::data::Data;
use crate::lang::value::Val;

/// What to do about a parameter or an enum that has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MissingData {
    Error,
    /// Skip whatever depends on it.
    Allowed,
}

pub(super) struct Compiler<'a> {
    pub(super) evaluator: ModelEvaluator<'a>,
    pub(super) data: &'a Data,
    pub(super) sources: &'a Sources,
    pub(super) missing: MissingData,
    pub(super) diagnostics: &'a mut Vec<Diag>,
    pub(super) origins: Origins,
    pub(super) variables: Vec<Variables>,
    pub(super) symbolic_slots: Vec<SlotId>,
    pub(super) solve_all: bool,
    pub(super) has_preferences: bool,
    pub(super) needs_data: bool,
    /// Those of the `for` blocks around the current statement.
    pub(super) loop_variables: Vec<SlotId>,
    pub(super) open_loop: Option<OpenLoop>,
    pub(super) rounds: RoundsByOrigin,
    /// What each preference costs.
    pub(super) charges: Vec<Val>,
    pub(super) price_units: FxHashMap<Origin, Unit>,
    pub(super) question: Option<ExprId>,
    /// A warning for each place that has looked idle in every round so far, or `None` once it has not.
    pub(super) suspicions: IndexMap<Span, Option<EvalError>, FxBuildHasher>,
    /// The places that have a message, so that later rounds and other callers add none.
    reported: FxHashSet<Span>,
    /// Whether some statement was left out.
    pub(super) skipped: bool,
    /// After a failed `require`, other errors are likely to be its consequences.
    unmet_requirement: bool,
}

impl<'a> Host<'a> for Compiler<'a> {
    fn evaluator(&mut self) -> &mut ModelEvaluator<'a> {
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

/// Statements that depend on something faulty are skipped, so this may follow a failed check.
pub(crate) fn compile(
    program: Program,
    data: &Data,
    sources: &Sources,
    missing: MissingData,
    control: &Control,
    diagnostics: &mut Vec<Diag>,
) -> Result<Compiled, Incomplete> {
    let mut evaluator = ModelEvaluator::new(&program, control, vec![None; program.names.len()]);
    evaluator.graph.weighted =
        any_statement(&program.statements, |kind| matches!(kind, StatementKind::Factor { .. }));
    let has_preferences = any_statement(&program.statements, |it| matches!(it, StatementKind::Prefer { .. }));
    let mut compiler = Compiler {
        evaluator,
        data,
        sources,
        missing,
        diagnostics,
        origins: Origins::default(),
        variables: Vec::new(),
        symbolic_slots: Vec::new(),
        solve_all: false,
        has_preferences,
        needs_data: false,
        loop_variables: Vec::new(),
        open_loop: None,
        rounds: RoundsByOrigin::default(),
        charges: Vec::new(),
        price_units: FxHashMap::default(),
        question: None,
        suspicions: IndexMap::default(),
        reported: FxHashSet::default(),
        skipped: false,
        unmet_requirement: false,
    };
    compiler.run()?;
    let Compiler {
        evaluator,
        origins,
        rounds,
        variables,
        symbolic_slots,
        solve_all,
        price_units,
        question,
        ..
    } = compiler;
    let ModelEvaluator { mut graph, slots, penalties, in_other_units, .. } = evaluator;
    if graph.units.iter().all(|&unit| unit == Unit::Whole) {
        graph.units.clear();
    }
    let inputs = program.statements.iter().filter_map(|statement| match statement.kind {
        StatementKind::Enum { slot, .. } | StatementKind::Param { slot, .. } => {
            Some((slot, data.source(slot, sources).map(str::to_owned)))
        }
        _ => None,
    });
    let inputs = inputs.collect();
    Ok(Compiled {
        inputs,
        graph,
        solve_all,
        has_preferences,
        program,
        origins,
        rounds,
        variables,
        slots,
        symbolic_slots,
        penalties,
        in_other_units,
        price_units,
        question,
        plan: None,
    })
}

impl Compiler<'_> {
    pub(super) fn report(&mut self, fault: &LocatedError) {
        let is_requirement = matches!(fault.problem, EvalError::RequirementFailed(_));
        self.unmet_requirement |= is_requirement;
        if (is_requirement || !self.unmet_requirement) && self.reported.insert(fault.span) {
            self.diagnostics.push(fault.diagnostic(self.evaluator.program));
        }
    }

    pub(super) fn report_in_round(&mut self, mut fault: LocatedError) {
        fault.bindings.extend(self.evaluator.bindings(&self.loop_variables).into_iter().rev());
        self.report(&fault);
    }

    /// The warning stands if every round gives it.
    pub(super) fn suspect(&mut self, span: Span, problem: Option<EvalError>) {
        let cleared = problem.is_none();
        let standing = self.suspicions.entry(span).or_insert(problem);
        if cleared {
            *standing = None;
        }
    }

    /// Reports a statement's failure and goes on. Only a stop, or a limit, ends the compilation.
    pub(super) fn recover(&mut self, outcome: Eval<()>) -> Eval<()> {
        match outcome {
            Err(Halt::Fault(fault)) if !matches!(fault.problem, EvalError::TooLarge(_)) => {
                self.report_in_round(*fault)
            }
            Err(Halt::Unavailable) => self.skipped = true,
            other => return other,
        }
        Ok(())
    }
}
