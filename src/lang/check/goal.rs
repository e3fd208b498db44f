//! The rules that span statements: what a model may optimise, its labels, and what it may state only once.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::error::CheckError;
use super::ir::{Builtin, ExprKind, IrExpr, Type};
use super::typed::{Traits, Typed};
use super::{Checked, Checker, StatementContext};
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::{AstExpr, AstExprKind, AstStatement, AstStatementKind, Ident};

/// The preferences of one label, or with `None` all.
pub(super) type Counted = Option<String>;

#[derive(Default)]
pub(super) struct Goals {
    /// The first statement of each kind.
    pub(super) factor: Option<Span>,
    /// With its keyword.
    pub(super) objective: Option<(Span, &'static str)>,
    solve: Option<Span>,
    outputs: FxHashMap<String, Span>,
    /// By label, or `None` for those without: the first preference, even if it is not reached yet.
    pub(super) preferences: IndexMap<Option<String>, Span>,
    /// The labels of all rules, each where it first stands.
    labels: IndexMap<String, Span>,
    /// What the objectives count. A faulty statement may have counted all.
    pub(super) counted: FxHashSet<Counted>,
    /// Those with a price that is a real.
    pub(super) real: FxHashSet<Counted>,
    /// Those whose penalty has been taken for an integer.
    pub(super) whole: FxHashSet<Counted>,
}

impl Goals {
    fn add_label(&mut self, label: Option<&Ident>) {
        label.into_iter().for_each(|it| _ = self.labels.entry(it.text.clone()).or_insert(it.span));
    }

    pub(super) fn find_labels(&mut self, statements: &[AstStatement]) {
        for statement in statements {
            match &statement.kind {
                AstStatementKind::Prefer { label, .. } => {
                    self.add_label(label.as_ref());
                    self.preferences
                        .entry(label.as_ref().map(|it| it.text.clone()))
                        .or_insert(statement.span);
                }
                AstStatementKind::Constraint { label, .. } | AstStatementKind::Factor { label, .. } => {
                    self.add_label(label.as_ref());
                }
                AstStatementKind::For { body, .. } | AstStatementKind::FaultyBlock { body, .. } => {
                    self.find_labels(body)
                }
                AstStatementKind::If { branches, otherwise } => {
                    branches
                        .iter()
                        .map(|it| &it.1)
                        .chain([otherwise])
                        .for_each(|body| self.find_labels(body));
                }
                _ => {}
            }
        }
    }
}

impl Checker<'_> {
    pub(super) fn note_solve(&mut self, span: Span) -> Checked<()> {
        let first = *self.goals.solve.get_or_insert(span);
        if first == span { Ok(()) } else { Err(self.fail(span, CheckError::SecondSolve { first })) }
    }

    pub(super) fn note_output(&mut self, name: &Ident) -> Checked<()> {
        let first = *self.goals.outputs.entry(name.text.clone()).or_insert(name.span);
        if first == name.span { Ok(()) } else { Err(self.redeclared(name, first)) }
    }

    /// Refuses a label that is none of `known`, unless a faulty statement may have had it.
    fn expect_label(&mut self, label: &Ident, known: Vec<String>, what: &'static str) -> Checked<()> {
        if known.contains(&label.text) {
            return Ok(());
        } else if self.has_faulty_statement {
            return Err(crate::base::diagnostic::Reported);
        }
        let help = self.suggest(&label.text, known.iter().map(String::as_str));
        Err(self.fail(label.span, CheckError::UnknownLabel { name: label.text.clone(), what, help }))
    }

    pub(super) fn drop_label(&mut self, label: &Ident) {
        if self.expect_label(label, self.goals.labels.keys().cloned().collect(), "rule").is_ok() {
            self.program.dropped.push(label.text.clone());
        }
    }

    /// `penalty()` or `penalty(label)`.
    pub(super) fn penalty(&mut self, arguments: &[AstExpr], span: Span) -> Checked<Typed> {
        let counted = match arguments {
            _ if self.place == StatementContext::Model => {
                return Err(self.fail(span, CheckError::MisplacedPenalty));
            }
            [] => None,
            [AstExpr { kind: AstExprKind::Name(label), .. }] => {
                self.expect_label(
                    label,
                    self.goals.preferences.keys().flatten().cloned().collect(),
                    "preference",
                )?;
                self.note_use(label.span, self.goals.labels[&label.text]);
                Some(label.text.clone())
            }
            _ => return Err(self.fail(span, CheckError::PenaltyArgument)),
        };
        let ty = if self.goals.real.contains(&counted) { Type::Real } else { Type::Int };
        self.goals.whole.extend((ty == Type::Int).then(|| counted.clone()));
        let label: Option<IrExpr> =
            counted.as_deref().map(|it| Typed::constant(ExprKind::Str(it.into()), span, Type::Str).expr);
        self.findings.penalties.push(counted);
        let kind = ExprKind::Builtin(Builtin::Penalty, label.into_iter().collect(), ty.clone());
        Ok(Typed::new(kind, span, ty, Traits::varying(self.place != StatementContext::Output)))
    }

    pub(super) fn check_goals(&mut self) {
        let Goals { factor, objective, ref preferences, ref counted, .. } = self.goals;
        self.program.preference_labels = preferences.keys().flatten().cloned().collect();
        let rival = objective.into_iter().chain(preferences.first().map(|it| (*it.1, "prefer"))).min();
        let is_dropped =
            |label: &Option<String>| label.as_ref().is_some_and(|it| self.program.dropped.contains(it));
        let ignored = preferences
            .iter()
            .find(|it| !(counted.contains(it.0) || counted.contains(&None) || is_dropped(it.0)));
        if let (Some(factor), Some((rival, keyword))) = (factor, rival) {
            self.fail(factor.max(rival), CheckError::MixedGoals { keyword, first: factor.min(rival) });
        } else if let (Some((label, &prefer)), Some((objective, _))) = (ignored, objective) {
            let error = match label.clone().filter(|_| !counted.is_empty()) {
                Some(label) => CheckError::LabelIgnored { label, prefer },
                None => CheckError::PenaltyIgnored { prefer },
            };
            self.fail(objective, error);
        }
    }
}
