//! The names of a model, where each is declared, and where each is used. It needs no data, and survives errors.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::check::{Mentions, mentions};
use super::syntax::ast::{AstStatement, AstStatementKind as Kind, Ident};
use super::{include, syntax};
use crate::base::diagnostic::{Diag, Sources, Span};
use crate::base::input::Input;

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NameKind {
    /// An `enum`.
    Enum,
    /// One of its members.
    Member,
    /// A `param`.
    Parameter,
    /// A `var`.
    Variable,
    /// A `let` outside any block.
    Definition,
    /// A name that a block, a generator, an index or a function binds.
    Local,
    /// A `def`, or a built-in function.
    Function,
    /// The label of some rules.
    Label,
    /// An `output`.
    Output,
    /// A word of the language.
    Keyword,
}

#[derive(Debug)]
pub(crate) struct NameDeclaration {
    /// In NFC.
    pub(crate) name: String,
    pub(crate) kind: NameKind,
    /// That which declares it. For a local name, the outermost.
    pub(crate) statement: Span,
    /// Such as `a set of integers`.
    pub(crate) ty: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Outline {
    /// By the span of the name.
    pub(crate) declarations: BTreeMap<Span, NameDeclaration>,
    /// From each place where a name stands, its declaration included, to that declaration.
    pub(crate) targets: BTreeMap<Span, Span>,
    /// Those at the top, in order.
    pub(crate) statements: Vec<Span>,
    labels: FxHashMap<String, Span>,
}

impl Outline {
    /// Needs a deep stack.
    pub(crate) fn of(model: &Input, sources: &mut Sources, diagnostics: &mut Vec<Diag>) -> Self {
        let Ok(text) = include::read(model, sources, diagnostics).map_err(|it| diagnostics.push(it)) else {
            return Self::default();
        };
        let Mentions { uses, values } = mentions(&text, sources, diagnostics);
        diagnostics.sort_by_key(Diag::span);
        diagnostics.dedup();
        let statements = text.statements.iter().map(|it| it.span).collect();
        let mut outline = Self { targets: uses, statements, ..Self::default() };
        outline.declare_all(&text.statements);
        for (span, ty) in values {
            let Some(statement) = outline.statement_at(span) else { continue };
            let is_defined = text.statements.binary_search_by_key(&statement, |it| it.span).is_ok_and(|at| {
                matches!(&text.statements[at].kind, Kind::Let { pattern, .. } if pattern.names().iter().any(|it| it.span == span))
            });
            let kind = if is_defined { NameKind::Definition } else { NameKind::Local };
            let name = syntax::normalised(sources.snippet(span));
            outline
                .declarations
                .entry(span)
                .or_insert(NameDeclaration { name, kind, statement, ty: None })
                .ty = ty;
        }
        outline.targets.extend(outline.declarations.keys().map(|&span| (span, span)));
        outline
    }

    /// The last statement at the top that starts no later.
    pub(crate) fn statement_at(&self, span: Span) -> Option<Span> {
        let after = self.statements.partition_point(|it| (it.file, it.start) <= (span.file, span.start));
        self.statements[..after].last().copied()
    }

    /// Whether some word is spelt as this name, and could not be resolved.
    pub(crate) fn has_stray(&self, name: &str, sources: &Sources) -> bool {
        let mut files: Vec<_> = self.statements.iter().map(|it| it.file).collect();
        files.dedup();
        let is_stray = |word: &Ident| {
            let is_read = self
                .statement_at(word.span)
                .is_some_and(|it| it.file == word.span.file && word.span.end <= it.end);
            word.text == name && is_read && !self.targets.contains_key(&word.span)
        };
        files.into_iter().any(|file| syntax::names(file, sources.text(file)).iter().any(is_stray))
    }

    fn declare_all(&mut self, statements: &[AstStatement]) {
        for &AstStatement { ref kind, span: statement } in statements {
            let mut declare = |Ident { text, span }: &Ident, kind| {
                self.declarations
                    .insert(*span, NameDeclaration { name: text.clone(), kind, statement, ty: None });
            };
            match kind {
                Kind::Enum { name, members, .. } => {
                    declare(name, NameKind::Enum);
                    members.iter().for_each(|member| declare(member, NameKind::Member));
                }
                Kind::Param { declared, .. } => {
                    declared.iter().for_each(|it| declare(&it.name, NameKind::Parameter))
                }
                Kind::Var { declared, .. } => {
                    declared.iter().for_each(|it| declare(&it.name, NameKind::Variable))
                }
                Kind::Def { name, .. } => declare(name, NameKind::Function),
                Kind::Output { declared, .. } => declare(&declared.name, NameKind::Output),
                Kind::Constraint { label: Some(label), .. }
                | Kind::Prefer { label: Some(label), .. }
                | Kind::Factor { label: Some(label), .. } => {
                    match *self.labels.entry(label.text.clone()).or_insert(label.span) {
                        first if first == label.span => declare(label, NameKind::Label),
                        first => _ = self.targets.insert(label.span, first),
                    }
                }
                Kind::For { body, .. } | Kind::FaultyBlock { body, .. } => self.declare_all(body),
                Kind::If { branches, otherwise } => {
                    branches
                        .iter()
                        .map(|it| &it.1)
                        .chain([otherwise])
                        .for_each(|body| self.declare_all(body));
                }
                _ => {}
            }
        }
    }
}

/// Whether this is one name, and nothing else.
pub(crate) fn is_name(text: &str, sources: &Sources) -> bool {
    let parsed = syntax::parse_expression(sources.next_file(), text);
    parsed.is_ok_and(|it| matches!(it.kind, syntax::ast::AstExprKind::Name(name) if (name.span.end - name.span.start) as usize == text.len()))
}
