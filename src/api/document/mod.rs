//! A model as an editor sees it. Offsets count the bytes of its text, whose line ends are `\n`.

mod describe;
mod edit;

use std::ops::Range;
use std::sync::Arc;

use super::error::SharedTexts;
use super::{Cancel, Diagnostic, Error, Input, Loader, MemoryFiles, NameKind};
use crate::base::diagnostic::{Sources, Span};
use crate::base::stack::with_deep_stack;
use crate::lang::outline::Outline;
use crate::lang::{format, parse};
pub use describe::{Completion, Hover};
pub use edit::Fix;

/// A model's text with what can be known of it at once, even if it has errors.
#[derive(Debug)]
pub struct Document {
    name: String,
    files: MemoryFiles,
    texts: SharedTexts,
    outline: Outline,
    diagnostics: Vec<Diagnostic>,
}

/// A part of a model, or of a file that it includes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// The name of the file.
    pub file: &'a str,
    /// The whole of its text.
    pub text: &'a str,
    /// The part.
    pub bytes: Range<usize>,
}

/// A declaration that is worth a line in a table of contents.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutlineItem<'a> {
    /// Its name.
    pub name: Excerpt<'a>,
    /// The whole statement.
    pub statement: Excerpt<'a>,
    /// What it declares.
    pub kind: NameKind,
}

impl SharedTexts {
    fn excerpt(&self, Span { file, start, end }: Span) -> Excerpt<'_> {
        Excerpt { file: self.0.name(file), text: self.0.text(file), bytes: start as usize..end as usize }
    }
}

impl Diagnostic {
    /// The place to fix, and then those that give context, each with its caption.
    pub fn excerpts(&self) -> impl Iterator<Item = (Excerpt<'_>, &str)> {
        self.labels.iter().map(|label| (self.texts.excerpt(label.span), label.text.as_str()))
    }
}

impl Document {
    /// Reads the text, and checks its names and types. The files that it includes come from `files`.
    pub fn new(name: &str, text: &str, files: &MemoryFiles) -> Self {
        Self::open(&Input::text(name, text), files)
    }

    /// The same for any input.
    pub fn open(model: &Input, files: &MemoryFiles) -> Self {
        let (mut sources, mut diagnostics) = (Sources::new(Some(Arc::new(files.clone()))), Vec::new());
        let outline = with_deep_stack(|| Outline::of(model, &mut sources, &mut diagnostics));
        let texts = SharedTexts(Arc::new(sources));
        Self {
            name: model.name(),
            files: files.clone(),
            diagnostics: texts.attach(diagnostics),
            texts,
            outline,
        }
    }

    /// What it was called.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that offsets refer to. It is empty if the file is not text.
    pub fn text(&self) -> &str {
        self.texts.0.first().map_or("", |file| self.texts.0.text(file))
    }

    /// The files that it includes, or tries to.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.texts.0.paths.iter().map(AsRef::as_ref)
    }

    /// The mistakes of syntax, names and types.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Those too that show only when the model is compiled with its defaults, which may take long. `None` if it is
    /// cancelled first.
    pub fn all_diagnostics(&self, cancel: &Cancel) -> Option<Vec<Diagnostic>> {
        if self.texts.0.first().is_none() {
            return Some(self.diagnostics.clone());
        }
        let checked =
            Loader::text(&self.name, self.text()).files(self.files.clone()).cancel_by(cancel).check();
        (!cancel.is_cancelled()).then(|| checked.map_or_else(|error| error.diagnostics, |it| it.warnings))
    }

    /// The declarations of this file, apart from local names.
    pub fn outline(&self) -> Vec<OutlineItem<'_>> {
        let listed = self
            .outline
            .declarations
            .iter()
            .filter(|(span, it)| it.kind != NameKind::Local && self.is_own(**span));
        let excerpt = |span| self.texts.excerpt(span);
        listed
            .map(|(&name, it)| OutlineItem {
                name: excerpt(name),
                statement: excerpt(it.statement),
                kind: it.kind,
            })
            .collect()
    }

    /// The name at an offset, if it is one that the model declares.
    pub fn name_at(&self, offset: usize) -> Option<Excerpt<'_>> {
        Some(self.texts.excerpt(self.target(offset)?.0))
    }

    /// Where the name at an offset is declared.
    pub fn definition(&self, offset: usize) -> Option<Excerpt<'_>> {
        Some(self.texts.excerpt(self.target(offset)?.1))
    }

    /// Each place where that name stands, its declaration too.
    pub fn references(&self, offset: usize) -> Vec<Excerpt<'_>> {
        let wanted = self.target(offset).map(|it| it.1);
        let same = self.outline.targets.iter().filter(|it| Some(*it.1) == wanted);
        same.map(|(&span, _)| self.texts.excerpt(span)).collect()
    }

    fn is_own(&self, span: Span) -> bool {
        self.texts.0.name(span.file) == self.name
    }

    /// The name that the offset lies in or just after, and its declaration.
    fn target(&self, offset: usize) -> Option<(Span, Span)> {
        let covers =
            |span: Span| (span.start as usize..=span.end as usize).contains(&offset) && self.is_own(span);
        self.outline.targets.iter().map(|(&span, &declaration)| (span, declaration)).rfind(|it| covers(it.0))
    }
}

/// The text of a model in the one style of `cspc fmt`, and whether that is a change.
///
/// # Errors
/// It cannot be read, or has syntax errors.
pub fn format_model(model: &Input) -> Result<(String, bool), Error> {
    let (mut sources, mut mistakes) = (Sources::default(), Vec::new());
    let formatted = with_deep_stack(|| {
        let file = model.read(&mut sources).map_err(|error| mistakes.push(error)).ok()?;
        let text = sources.text(file);
        parse(file, text, &mut mistakes);
        let formatted = mistakes.is_empty().then(|| format(file, text))?;
        let is_changed = formatted != text;
        Some((formatted, is_changed))
    });
    formatted.ok_or_else(|| SharedTexts(Arc::new(sources)).error(mistakes))
}
