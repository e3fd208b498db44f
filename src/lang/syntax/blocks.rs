//! Reads a model one statement at a time, and gathers statements into blocks.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::ast::{Statement, StatementKind};
use super::error::{Mistake, SyntaxError};
use super::expression::Builder;
use super::foreign_syntax::Translator;
use super::grammar::{self, Failure, Rule};
use super::nesting::{self, DEEPEST};
use super::statement::Item;
use super::token::{Kind, STATEMENT_KEYWORDS, Token, opens_block};
use super::{diagnose, recover};
use crate::base::diagnostic::{FileId, Span};

/// Recovery may read to the end of the text each time, so the number of times is bounded.
const MOST_MISTAKES: usize = 200;

/// `tokens` ends with `Kind::End`.
pub(super) fn read(file: FileId, text: &str, tokens: &[Token]) -> (Vec<Statement>, Vec<Mistake>) {
    let braces = |brace: &str| tokens.iter().filter(|token| token.is(brace)).count();
    let unclosed_braces = braces("{").saturating_sub(braces("}"));
    let mut reader = Reader {
        file,
        text,
        tokens,
        at: 0,
        depth: 0,
        unclosed_braces,
        abandoned: false,
        mistakes: Vec::new(),
        declared: OnceCell::new(),
    };
    let mut statements = Vec::new();
    while reader.has_more() {
        statements.extend(reader.statement());
    }
    (statements, reader.mistakes)
}

struct Reader<'a> {
    file: FileId,
    text: &'a str,
    tokens: &'a [Token<'a>],
    at: usize,
    depth: usize,
    /// How many more `{` than `}` the text has, less those that have been reported.
    unclosed_braces: usize,
    /// The rest of the text is not being read.
    abandoned: bool,
    mistakes: Vec<Mistake>,
    /// The names that the text seems to declare, gathered at its first mistake.
    declared: OnceCell<FxHashSet<&'a str>>,
}

impl<'a> Reader<'a> {
    fn rest(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at..]
    }

    fn has_more(&mut self) -> bool {
        let next = &self.tokens[self.at];
        if self.mistakes.len() >= MOST_MISTAKES && next.kind != Kind::End {
            self.abandon(SyntaxError::TooManyErrors.at(next.span));
        }
        self.tokens[self.at].kind != Kind::End
    }

    fn abandon(&mut self, mistake: Mistake) {
        self.mistakes.push(mistake);
        self.abandoned = true;
        self.at = self.tokens.len() - 1;
    }

    /// Gives nothing for a lone `;`, which is allowed because people write one after a block.
    fn statement(&mut self) -> Option<Statement> {
        let first = &self.tokens[self.at];
        if first.is(";") {
            self.at += 1;
            return None;
        }
        let kind = match self.item() {
            Item::Simple(kind) => kind,
            Item::For(loops) => StatementKind::For { loops, body: self.block(first) },
            Item::If(condition) => self.branches(first, Item::If(condition)),
            Item::Else(_) => {
                self.mistakes.push(SyntaxError::StrayElse.at(first.span));
                self.branches(first, Item::FaultyHeader(Vec::new()))
            }
            header @ Item::FaultyHeader(_) => self.branches(first, header),
        };
        Some(Statement { kind, span: self.span_from(first) })
    }

    fn span_from(&self, first: &Token) -> Span {
        first.span.to(self.tokens[self.at - 1].span)
    }

    /// Reads the block of a header and each `else` block after it. If any header is faulty, the blocks
    /// are kept for checking, without their conditions.
    fn branches(&mut self, first: &Token, mut header: Item) -> StatementKind {
        let (mut branches, mut otherwise, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            match header {
                Item::If(condition) | Item::Else(Some(condition)) => {
                    branches.push((condition, self.block(first)))
                }
                Item::FaultyHeader(names) => {
                    let kind = StatementKind::FaultyBlock { names, body: self.block(first) };
                    faulty.push(Statement { kind, span: self.span_from(first) });
                }
                Item::Else(None) => {
                    otherwise = self.block(first);
                    break;
                }
                Item::Simple(_) | Item::For(_) => break,
            }
            if !self.has_more() || !self.tokens[self.at].is_any(&["else", "elif", "elseif"]) {
                break;
            }
            header = self.item();
        }
        let kind = StatementKind::If { branches, otherwise };
        if faulty.is_empty() {
            return kind;
        }
        faulty.push(Statement { kind, span: self.span_from(first) });
        StatementKind::FaultyBlock { names: Vec::new(), body: faulty }
    }

    /// Reads statements up to the `}` that matches the `{` just read.
    fn block(&mut self, header: &Token) -> Vec<Statement> {
        let opener = self.tokens[self.at - 1].span;
        if self.depth == DEEPEST {
            self.abandon(SyntaxError::TooDeep.at(opener));
        }
        let first = &self.tokens[self.at];
        let indented = !first.starts_line || first.indentation > header.indentation;
        let mut body = Vec::new();
        self.depth += 1;
        loop {
            if !self.has_more() || self.seems_outside(header, indented) {
                if !self.abandoned {
                    self.mistakes.push(SyntaxError::UnclosedBlock.at(opener));
                }
                self.unclosed_braces = self.unclosed_braces.saturating_sub(1);
                break;
            }
            if self.tokens[self.at].is("}") {
                self.at += 1;
                break;
            }
            body.extend(self.statement());
        }
        self.depth -= 1;
        body
    }

    /// When a `}` is missing somewhere, the layout tells which block lacks it.
    fn seems_outside(&self, header: &Token, indented: bool) -> bool {
        let next = &self.tokens[self.at];
        let dedented = next.indentation < header.indentation + u32::from(indented && !next.is("}"));
        let outermost_only =
            ["var", "param", "enum", "def", "minimize", "maximize", "solve", "output", "else"];
        self.unclosed_braces > 0 && (next.starts_line && dedented || next.is_any(&outermost_only))
    }

    /// Reads a statement or a block's header, and always advances.
    fn item(&mut self) -> Item {
        let tokens = self.rest();
        if !tokens[0].is_any(&STATEMENT_KEYWORDS) && !tokens[0].is("else") {
            return self.skip(diagnose::bad_start(tokens, || self.translate(0)), 0);
        }
        let is_header = recover::is_header(tokens);
        let ends = |&at: &usize| {
            tokens[at].is(";") || tokens[at].is_bad_string() || is_header && opens_block(tokens, at)
        };
        let last = (0..tokens.len()).find(ends).unwrap_or(tokens.len() - 1);
        if let Err(mistake) = nesting::check(&tokens[..=last]) {
            return self.skip(mistake, last);
        }
        // The nesting inside a bad string is unknown, so the grammar must not enter it.
        let end = tokens[last - usize::from(tokens[last].is_bad_string())].end();
        match self.parse(&self.text[tokens[0].start()..end]) {
            Ok(Ok(item)) => {
                self.at += last + 1;
                item
            }
            Ok(Err(mistake)) => self.skip(mistake, last),
            Err(failure) => self.recover(&failure),
        }
    }

    /// `text` starts at the next token.
    fn parse(&self, text: &str) -> Result<Result<Item, Mistake>, Failure> {
        let offset = self.tokens[self.at].start();
        let pair = grammar::first_pair(Rule::statement, text, offset)?;
        Ok(Builder::new(self.file, offset).item(pair))
    }

    fn recover(&mut self, failure: &Failure) -> Item {
        let tokens = self.rest();
        let culprit = diagnose::culprit(tokens, failure);
        let mistake = diagnose::explain(tokens, failure, || self.translate(culprit));
        if matches!(mistake.error, SyntaxError::MissingSemicolon) {
            let repaired = format!("{};", &self.text[tokens[0].start()..tokens[culprit - 1].end()]);
            if let Ok(Ok(item)) = self.parse(&repaired) {
                self.mistakes.push(mistake);
                self.at += culprit;
                return item;
            }
        }
        self.skip(mistake, culprit)
    }

    /// Explains the next statement as another language's, if the grammar stopped at its token `culprit`.
    fn translate(&self, culprit: usize) -> Option<Mistake> {
        let declared = self.declared.get_or_init(|| {
            let binders = ["var", "param", "let", "def", "enum", "for", ","];
            let named =
                |three: &&[Token]| three[0].is_any(&binders) && (three[0].is("def") || !three[2].is("("));
            self.tokens.windows(3).filter(named).map(|three| three[1].text).collect()
        });
        let (tokens, is_own) = (self.rest(), &|name: &str| declared.contains(name));
        let statement = recover::first_statement(tokens, culprit);
        Translator { file: self.file, is_own }.statement(self.text, statement, tokens[culprit].span)
    }

    fn skip(&mut self, mistake: Mistake, culprit: usize) -> Item {
        self.mistakes.push(mistake);
        let tokens = self.rest();
        let is_header = recover::is_header(tokens);
        let length = recover::length(tokens, culprit);
        self.at += length;
        let names = recover::declared_names(self.text, tokens, length);
        let has_block = is_header && tokens[length - 1].is("{");
        let braces = |brace: &str| tokens[..length].iter().filter(|token| token.is(brace)).count();
        let skipped_open = braces("{").saturating_sub(braces("}") + usize::from(has_block));
        self.unclosed_braces = self.unclosed_braces.saturating_sub(skipped_open);
        if has_block { Item::FaultyHeader(names) } else { Item::Simple(StatementKind::Faulty { names }) }
    }
}
