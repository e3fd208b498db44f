//! Errors and warnings that stand alone, and can be drawn after their model is gone.

use std::fmt;
use std::sync::Arc;

use super::{Citation, Code, Palette, Summary, render_diagnostics};
use crate::base::diagnostic::{Diag, Label, Sources, Span};

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// False for a warning.
    pub is_error: bool,
    /// A stable name for the kind of mistake, such as `unknown-name`.
    pub code: &'static str,
    /// The cause.
    pub message: String,
    /// The fix.
    pub help: Option<String>,
    /// The place to fix, if it lies in a text.
    pub location: Option<Location>,
    pub(super) labels: Vec<Label>,
    pub(super) texts: SharedTexts,
}

/// The texts that spans point into. They take no part in comparisons.
#[derive(Clone, Default)]
pub(super) struct SharedTexts(pub(super) Arc<Sources>);

impl PartialEq for SharedTexts {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for SharedTexts {}

impl fmt::Debug for SharedTexts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("..")
    }
}

impl SharedTexts {
    pub(super) fn locate(&self, span: Span) -> Location {
        let (line, column) = self.0.position(span);
        let (sheet, cell) = self.0.cell(span).map(|(sheet, cell)| (sheet.to_owned(), cell)).unzip();
        Location { file: self.0.name(span.file).to_owned(), line, column, sheet, cell }
    }

    pub(super) fn attach(&self, diagnostics: Vec<Diag>) -> Vec<Diagnostic> {
        let convert = |diagnostic: Diag| Diagnostic {
            is_error: diagnostic.is_error(),
            location: diagnostic.span().map(|span| self.locate(span)),
            code: diagnostic.code.0,
            message: diagnostic.message,
            help: diagnostic.help,
            labels: diagnostic.labels,
            texts: self.clone(),
        };
        diagnostics.into_iter().map(convert).collect()
    }

    pub(super) fn error(&self, diagnostics: Vec<Diag>) -> Error {
        Error { diagnostics: self.attach(diagnostics), summary: None }
    }
}

/// A place in a model or its data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The path, or the name that the text was given.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters. In a workbook, the line and the column are those of the cell.
    pub column: usize,
    /// The name of the sheet, in a workbook.
    pub sheet: Option<String>,
    /// Such as `C7`, in a workbook.
    pub cell: Option<String>,
}

impl Diagnostic {
    /// An error of a front end's own, which has no place.
    pub fn error(Code(code): Code, message: impl Into<String>) -> Self {
        let (message, labels, texts) = (message.into(), Vec::new(), SharedTexts::default());
        Self { is_error: true, code, message, help: None, location: None, labels, texts }
    }

    /// The same as a warning.
    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(code, message) }
    }

    /// Adds the fix.
    #[must_use]
    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Underlines a statement. All the citations of one diagnostic are of one model.
    pub(crate) fn with_label(mut self, citation: &Citation, text: String) -> Self {
        self.location.get_or_insert_with(|| citation.location());
        self.labels.push(Label { span: citation.span(), text });
        Self { texts: citation.texts.clone(), ..self }
    }
}

/// Why a model could not be loaded or solved. It displays as the `cspc` command would show it.
#[derive(Clone, Debug)]
pub struct Error {
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) summary: Option<Box<Summary>>,
}

impl Error {
    pub(crate) fn invalid_argument(message: impl Into<String>, help: &str) -> Self {
        Diagnostic::error(Code("invalid-argument"), message).with_help(help).into()
    }

    pub(super) fn unplaced(error: Diag) -> Self {
        SharedTexts::default().error(vec![error])
    }

    /// Whether a [`Cancel`](super::Cancel) ended the loading, and no mistake was found before.
    pub fn is_cancelled(&self) -> bool {
        self.diagnostics.iter().any(|it| it.code == "cancelled")
    }

    /// How far the search had got, if an output failed.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_deref()
    }

    /// At least one error, and any warnings, in order of place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl From<Diagnostic> for Error {
    fn from(error: Diagnostic) -> Self {
        Self { diagnostics: vec![error], summary: None }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(render_diagnostics(&self.diagnostics, Palette::Plain).trim_end())
    }
}

impl std::error::Error for Error {}
