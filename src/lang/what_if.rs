//! What a run adds to a model or takes from it, with no change to its file.

use super::syntax::ast::{AstExpr, Ident};
use super::syntax::{normalised, parse_expression};
use crate::base::diagnostic::{Diag, FileId, Sources, Span};
use crate::base::input::with_plain_line_ends;

#[derive(Clone, Debug, Default)]
pub(crate) struct WhatIf {
    /// Further constraints.
    pub(crate) with: Vec<String>,
    /// The labels of the rules to drop.
    pub(crate) without: Vec<String>,
    /// The condition that `why` asks about.
    pub(crate) question: Option<String>,
}

/// The same, parsed. Each text is a file of its own.
#[derive(Default)]
pub(crate) struct Amendments {
    pub(crate) with: Vec<AstExpr>,
    pub(crate) without: Vec<Ident>,
    pub(crate) question: Option<AstExpr>,
    pub(crate) files: Vec<FileId>,
}

impl WhatIf {
    pub(crate) fn is_empty(&self) -> bool {
        self.with.is_empty() && self.without.is_empty() && self.question.is_none()
    }

    pub(super) fn parse(&self, sources: &mut Sources, diagnostics: &mut Vec<Diag>) -> Amendments {
        let mut files = Vec::new();
        let mut condition = |name: &str, text: &String| {
            // People copy a rule from the model, with its `;`.
            let file = sources.add(name, with_plain_line_ends(text.trim_end_matches([';', ' ']).to_owned()));
            files.push(file);
            parse_expression(file, sources.text(file)).map_err(|error| diagnostics.push(error)).ok()
        };
        let with = self.with.iter().filter_map(|text| condition("--with", text)).collect();
        let question = self.question.as_ref().and_then(|text| condition("<condition>", text));
        let label = |text: &String| {
            let file = sources.add("--without", with_plain_line_ends(text.clone()));
            Ident { text: normalised(text.trim()), span: Span::new(file, 0, sources.text(file).len()) }
        };
        Amendments { with, question, without: self.without.iter().map(label).collect(), files }
    }
}
