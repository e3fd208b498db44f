//! The rules that span statements: what a model may optimise, and what it may state only once.

use rustc_hash::FxHashMap;

use super::error::CheckError;
use super::{Checked, Checker};
use crate::base::diagnostic::Span;
use crate::lang::syntax::ast::Ident;

/// The first statement of each kind.
#[derive(Default)]
pub(super) struct Goals {
    pub(super) factor: Option<Span>,
    pub(super) prefer: Option<Span>,
    /// With its keyword.
    pub(super) objective: Option<(Span, &'static str)>,
    /// An objective uses `penalty()`, or a faulty statement may have.
    pub(super) penalty_counted: bool,
    solve: Option<Span>,
    outputs: FxHashMap<String, Span>,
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

    pub(super) fn check_goals(&mut self) {
        let Goals { factor, prefer, objective, penalty_counted, .. } = self.goals;
        let rival = objective.into_iter().chain(prefer.map(|span| (span, "prefer"))).min();
        if let (Some(factor), Some((rival, keyword))) = (factor, rival) {
            self.fail(factor.max(rival), CheckError::MixedGoals { keyword, first: factor.min(rival) });
        } else if let (Some(prefer), Some((objective, _)), false) = (prefer, objective, penalty_counted) {
            self.fail(objective, CheckError::PenaltyIgnored { prefer });
        }
    }
}
