//! What a name is, and which names could stand at a place.

use std::ops::Range;

use super::Document;
use crate::api::NameKind;
use crate::api::text::{as_title, shortened};
use crate::base::diagnostic::Span;
use crate::lang::check::ir::Builtin;
use crate::lang::check::name_in;
use crate::lang::outline::NameDeclaration;

const KEYWORDS: &str = "all and bool constraint def div else enum factor false for if iff implies in include int let list \
    maximize minimize mod not of or output over param penalty permutation prefer real require sequence set solve step string \
    then true var where";

/// In characters. A declaration may hold a whole matrix.
const LONGEST_SHOWN: usize = 200;

/// What there is to say of a name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hover {
    /// Where it stands.
    pub bytes: Range<usize>,
    /// Its declaration, which shows any domain, or how it is called.
    pub code: String,
    /// What it is, and the comment of its declaration.
    pub text: String,
}

/// A word that may stand at a place.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Completion {
    /// The word.
    pub name: String,
    /// What it stands for.
    pub kind: NameKind,
    /// Its type, or how it is called.
    pub detail: String,
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric()
        || character == '_'
        || unicode_normalization::char::is_combining_mark(character)
}

impl Document {
    /// Describes the name or the built-in function at an offset.
    pub fn hover(&self, offset: usize) -> Option<Hover> {
        let Some((span, declared)) = self.target(offset) else {
            let bytes = self.word_at(offset)?;
            let is_called = self.text()[bytes.end..].starts_with('(');
            let (_, (usage, _, meaning)) = Builtin::ROWS
                .iter()
                .find(|it| is_called && *name_in(it.1.0) == self.text()[bytes.clone()])?;
            return Some(Hover { bytes, code: usage.replace("` or `", "\n"), text: (*meaning).to_owned() });
        };
        let NameDeclaration { name, kind, statement, ty } = self.outline.declarations.get(&declared)?;
        let what = match kind {
            NameKind::Enum => "An enum",
            NameKind::Member => "A member of an enum",
            NameKind::Parameter => "A parameter",
            NameKind::Variable => "A variable",
            NameKind::Function => "A function",
            NameKind::Label => "A label",
            NameKind::Output => "An output",
            _ => "A name",
        };
        let ty =
            ty.as_ref().filter(|_| *kind != NameKind::Enum).map_or_else(String::new, |ty| format!(": {ty}"));
        let (code, comment) = match kind {
            NameKind::Local => (name.clone(), String::new()),
            _ => (shortened(self.texts.0.snippet(*statement), LONGEST_SHOWN), self.comment_of(*statement)),
        };
        let text = format!("{what}{ty}.\n\n{comment}").trim_end().to_owned();
        Some(Hover { bytes: span.start as usize..span.end as usize, code, text })
    }

    /// The comment after a statement on its line, or else the lines of comment just above it.
    fn comment_of(&self, statement: Span) -> String {
        fn comment(line: &str) -> Option<&str> {
            line.trim().strip_prefix('#').map(str::trim)
        }
        let text = self.texts.0.text(statement.file);
        let after = text[statement.end as usize..].lines().next().and_then(comment);
        let mut above: Vec<_> =
            text[..statement.start as usize].rsplit('\n').skip(1).map_while(comment).collect();
        above.reverse();
        after.map_or_else(|| above.join(" "), str::to_owned)
    }

    fn word_at(&self, offset: usize) -> Option<Range<usize>> {
        let (before, after) = self.text().split_at_checked(offset)?;
        Some(
            before.trim_end_matches(is_in_word).len()
                ..self.text().len() - after.trim_start_matches(is_in_word).len(),
        )
    }

    /// The words that may stand at an offset, whatever has been typed of one. After `Color.` they are its members.
    pub fn completions(&self, offset: usize) -> Vec<Completion> {
        let Some(word) = self.word_at(offset) else { return Vec::new() };
        let before = &self.text()[..word.start];
        let declarations = || self.outline.declarations.iter();
        let offer = |it: &NameDeclaration| {
            let written = || shortened(&as_title(self.texts.0.snippet(it.statement)), LONGEST_SHOWN / 4);
            Completion { name: it.name.clone(), kind: it.kind, detail: it.ty.clone().unwrap_or_else(written) }
        };
        if let Some(owner) = before.strip_suffix('.').filter(|it| !it.ends_with('.')) {
            let owner = &owner[owner.trim_end_matches(is_in_word).len()..];
            let listing = declarations()
                .find(|it| it.1.kind == NameKind::Enum && it.1.name == owner)
                .map(|it| it.1.statement);
            let members =
                declarations().filter(|it| it.1.kind == NameKind::Member && Some(it.1.statement) == listing);
            return members.map(|it| offer(it.1)).collect();
        }
        let current =
            self.outline.statements.iter().rfind(|it| self.is_own(**it) && it.start as usize <= offset);
        let is_visible = |&(&span, it): &(&Span, &NameDeclaration)| match it.kind {
            _ if self.is_own(span) && span.start as usize == word.start => false,
            NameKind::Label => before.ends_with("penalty("),
            NameKind::Output => false,
            NameKind::Local => Some(&it.statement) == current && offset <= it.statement.end as usize,
            _ => !self.is_own(span) || (span.start as usize) < offset,
        };
        let builtins = Builtin::ROWS
            .iter()
            .map(|(_, (usage, ..))| (name_in(usage), NameKind::Function, usage.replace('`', "")));
        let keywords = KEYWORDS.split(' ').map(|word| (word, NameKind::Keyword, String::new()));
        let fixed = builtins.chain(keywords).map(|(name, kind, detail)| Completion {
            name: name.to_owned(),
            kind,
            detail,
        });
        let mut seen = rustc_hash::FxHashSet::default();
        declarations()
            .rev()
            .filter(is_visible)
            .map(|it| offer(it.1))
            .chain(fixed)
            .filter(|it| seen.insert(it.name.clone()))
            .collect()
    }
}
