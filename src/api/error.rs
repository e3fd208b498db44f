//! Errors and warnings that stand alone, without the texts that they came from.

use std::fmt;

use crate::base::diagnostic::{self, Sources};
use crate::report::{Notes, Palette, render_diagnostics};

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
}

/// A place in a model or its data.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The path, or the name that the text was given.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
}

impl Diagnostic {
    pub(super) fn list(diagnostics: &[diagnostic::Diagnostic], sources: &Sources) -> Vec<Self> {
        let locate = |span| {
            let (line, column) = sources.position(span);
            Location { file: sources.name(span.file).to_owned(), line, column }
        };
        let convert = |diagnostic: &diagnostic::Diagnostic| Self {
            is_error: diagnostic.is_error(),
            code: diagnostic.code.0,
            message: diagnostic.message.clone(),
            help: diagnostic.help.clone(),
            location: diagnostic.span().map(locate),
        };
        diagnostics.iter().map(convert).collect()
    }
}

/// Why a model could not be loaded or solved. It displays as the `cspc` command would show it.
#[derive(Clone, Debug)]
pub struct Error {
    diagnostics: Vec<Diagnostic>,
    rendered: String,
}

impl Error {
    pub(super) fn new(diagnostics: &[diagnostic::Diagnostic], sources: &Sources) -> Self {
        let rendered = render_diagnostics(Notes { diagnostics, sources }, Palette::Plain);
        Self { diagnostics: Diagnostic::list(diagnostics, sources), rendered }
    }

    /// At least one error, and any warnings, in order of place.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.rendered.trim_end())
    }
}

impl std::error::Error for Error {}
