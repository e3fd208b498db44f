//! Reads a model, with each included file in its place.
//!
//! What follows an `include` gets a file id of its own, for the same text. Spans are then in the order of reading,
//! as messages and citations must be.

use std::path::{Component, Path, PathBuf};

use super::length::Length;
use super::syntax::ast::{AstStatement, AstStatementKind, SyntaxTree};
use super::syntax::{messages, parse};
use crate::base::diagnostic::{Code, Diag, FileId, Sources, Span};
use crate::base::input::Input;

const MOST_FILES: usize = 1000;

messages! {
    enum IncludeError {
        Cycle { span: Span, name: String } => error(Code("include-cycle"),
            format!("`{name}` is included again while it is still being read"),
            "move what both files need into a third, and include that in each") at span;
        MiniZinc { span: Span } => error(Code("foreign-syntax"),
            "this includes a MiniZinc file",
            "remove this line: every global constraint is built in, and data comes from `--data`") at span;
        TooMany { span: Span } => error(Code("too-complex"),
            format!("the model includes more than {MOST_FILES} files"), "join some of them") at span;
    }
}

/// The statements of a model, and the text without comments that each of their files has.
#[derive(Default)]
pub(crate) struct ModelText {
    pub(crate) statements: Vec<AstStatement>,
    pub(crate) uncommented: rustc_hash::FxHashMap<FileId, std::sync::Arc<str>>,
    /// Whether an included file is missing, which may have declared anything.
    pub(crate) is_partial: bool,
}

struct Includer<'a> {
    sources: &'a mut Sources,
    diagnostics: &'a mut Vec<Diag>,
    model: ModelText,
    /// Each file so far, and whether it is still being read.
    seen: Vec<(PathBuf, bool)>,
}

pub(super) fn read(
    input: &Input,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diag>,
) -> Result<ModelText, Diag> {
    let mut includer = Includer { sources, diagnostics, model: ModelText::default(), seen: Vec::new() };
    includer.read(input)?;
    Ok(includer.model)
}

/// Without `.`, and without a `..` that follows a folder.
fn simplified(path: &Path) -> PathBuf {
    let mut parts = Vec::new();
    for part in path.components() {
        match (part, parts.last()) {
            (Component::CurDir, _) => {}
            (Component::ParentDir, Some(Component::Normal(_))) => drop(parts.pop()),
            _ => parts.push(part),
        }
    }
    parts.into_iter().collect()
}

impl Includer<'_> {
    fn identity(&self, input: &Input) -> PathBuf {
        self.sources.store().identity(&simplified(Path::new(&input.name())))
    }

    fn read(&mut self, input: &Input) -> Result<(), Diag> {
        let mut file = input.read(self.sources)?;
        Length::MODEL.check(file, self.sources.text(file))?;
        let (own, folder) = (self.seen.len(), Path::new(&input.name()).with_file_name(""));
        self.seen.push((self.identity(input), true));
        let (mut from, mut uncommented) = (0, None);
        loop {
            let mut mistakes = Vec::new();
            let tree: SyntaxTree = parse(file, self.sources.text(file), &mut mistakes);
            let text = uncommented.get_or_insert_with(|| std::sync::Arc::from(tree.uncommented()));
            self.model.uncommented.insert(file, std::sync::Arc::clone(text));
            let mut rest = tree.statements.into_iter().filter(|it| it.span.start >= from);
            let include = rest.find_map(|statement| match statement.kind {
                AstStatementKind::Include { path } => Some((path, statement.span)),
                _ => {
                    self.model.statements.push(statement);
                    None
                }
            });
            let part = from..include.as_ref().map_or(u32::MAX, |it| it.1.end);
            self.diagnostics.extend(
                mistakes.into_iter().filter(|it| it.span().is_none_or(|it| part.contains(&it.start))),
            );
            let Some((path, span)) = include else { break };
            if let Err(error) = self.include(&Input::File(simplified(&folder.join(path))), span) {
                self.diagnostics.push(if error.labels.is_empty() { error.label(span, "") } else { error });
            }
            (from, file) = (span.end, self.sources.add_again(file));
        }
        self.seen[own].1 = false;
        Ok(())
    }

    fn include(&mut self, input: &Input, span: Span) -> Result<(), Diag> {
        let identity = self.identity(input);
        match self.seen.iter().find(|it| it.0 == identity) {
            _ if matches!(input.extension().as_str(), "mzn" | "dzn") => {
                Err(IncludeError::MiniZinc { span }.into())
            }
            Some((_, true)) => Err(IncludeError::Cycle { span, name: input.name() }.into()),
            Some((_, false)) => Ok(()),
            None => {
                let is_allowed = self.seen.len() <= MOST_FILES;
                let read =
                    if is_allowed { self.read(input) } else { Err(IncludeError::TooMany { span }.into()) };
                read.inspect_err(|_| self.model.is_partial = true)
            }
        }
    }
}
