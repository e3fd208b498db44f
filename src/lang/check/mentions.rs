//! What the check learns of each name, for an editor.

use std::collections::BTreeMap;

use super::Checker;
use super::ir::Type;
use crate::base::diagnostic::{Diag, Sources, Span};
use crate::lang::include::ModelText;
use crate::lang::what_if::Amendments;

#[derive(Debug, Default)]
pub(crate) struct Mentions {
    /// From each use of a name to its declaration.
    pub(crate) uses: BTreeMap<Span, Span>,
    /// By the declaration of each value: a phrase for its type, if that is known.
    pub(crate) values: BTreeMap<Span, Option<String>>,
}

/// Checks a model as `check` does.
pub(crate) fn mentions(model: &ModelText, sources: &Sources, diagnostics: &mut Vec<Diag>) -> Mentions {
    let mut checker = Checker::finished(model, (&Amendments::default(), &[]), sources, true, diagnostics);
    let mut found =
        Mentions { uses: checker.uses.take().into_iter().flatten().collect(), ..Mentions::default() };
    for symbol in &checker.program.names {
        let known = found.values.entry(symbol.span).or_default();
        *known = known.take().or_else(|| (symbol.ty != Type::Unknown).then(|| checker.describe(&symbol.ty)));
    }
    found
}

impl Checker<'_> {
    /// `span` may have quotes or parentheses around the name.
    pub(super) fn note_use(&mut self, span: Span, declaration: Span) {
        let Some(text) = self.uses.is_some().then(|| self.text_of(span)) else { return };
        let (head, tail) = (text.trim_start_matches(['(', '"', ' ']), text.trim_end_matches([')', '"', ' ']));
        let (start, end) = (span.end - head.len() as u32, span.start + tail.len() as u32);
        self.uses
            .iter_mut()
            .for_each(|uses| uses.push((Span { start: start.min(end), end, ..span }, declaration)));
    }
}
