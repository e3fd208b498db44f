//! Reads a model one statement at a time, and gathers statements into blocks.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::ast::{AstStatement, AstStatementKind};
use super::error::{Mistake, SyntaxError};
use super::expression::TreeBuilder;
use super::foreign_syntax::Translator;
use super::grammar::{self, ParseFailure, Rule};
use super::nesting::{self, DEEPEST};
use super::scan::Scanned;
use super::statement::BlockItem;
use super::token::{STATEMENT_KEYWORDS, Token, TokenKind, opens_block};
use super::{diagnose, recover};
use crate::base::diagnostic::{FileId, Span};

/// Recovery may read to the end of the text each time, so the number of times is bounded.
const MOST_MISTAKES: usize = 200;

pub(super) fn read(file: FileId, scanned: &Scanned) -> (Vec<AstStatement>, Vec<Mistake>) {
    let Scanned { text, tokens, bad_strings, .. } = scanned;
    let braces = |brace: &str| tokens.iter().filter(|token| token.is(brace)).count();
    let unclosed_braces = braces("{").saturating_sub(braces("}"));
    let mut reader = BlockParser {
        file,
        text,
        tokens,
        bad_strings,
        at: 0,
        depth: 0,
        unclosed_braces,
        abandoned: false,
        mistakes: Vec::new(),
        declared: OnceCell::new(),
    };
    let mut statements = Vec::new();
    while tokens[reader.at].kind != TokenKind::End {
        statements.push(reader.statement());
    }
    (statements, reader.mistakes)
}

struct BlockParser<'a> {
    file: FileId,
    text: &'a str,
    /// The last is `TokenKind::End`.
    tokens: &'a [Token<'a>],
    bad_strings: &'a [Span],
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

impl<'a> BlockParser<'a> {
    fn rest(&self) -> &'a [Token<'a>] {
        &self.tokens[self.at..]
    }

    fn has_more(&mut self) -> bool {
        let next = &self.tokens[self.at];
        if self.mistakes.len() >= MOST_MISTAKES && next.kind != TokenKind::End {
            self.abandon(SyntaxError::TooManyErrors.at(next.span));
        }
        self.tokens[self.at].kind != TokenKind::End
    }

    fn abandon(&mut self, mistake: Mistake) {
        self.mistakes.push(mistake);
        self.abandoned = true;
        self.at = self.tokens.len() - 1;
    }

    fn statement(&mut self) -> AstStatement {
        let first = &self.tokens[self.at];
        let kind = match self.item() {
            BlockItem::Simple(kind) => kind,
            BlockItem::For(loops) => AstStatementKind::For { loops, body: self.block(first) },
            BlockItem::If(condition) => self.branches(first, BlockItem::If(condition)),
            BlockItem::Else(_) => {
                self.mistakes.push(SyntaxError::StrayElse.at(first.span));
                self.branches(first, BlockItem::FaultyHeader(Vec::new()))
            }
            header @ BlockItem::FaultyHeader(_) => self.branches(first, header),
        };
        AstStatement { kind, span: self.span_from(first) }
    }

    fn span_from(&self, first: &Token) -> Span {
        let whole = |token: &Token| match token.kind {
            TokenKind::BadString(_) => {
                self.bad_strings[self.bad_strings.partition_point(|it| it.end <= token.span.start)]
            }
            _ => token.span,
        };
        whole(first).to(whole(&self.tokens[self.at - 1]))
    }

    /// Reads the block of a header and each `else` block after it. If any header is faulty, the blocks
    /// are kept for checking, without their conditions.
    fn branches(&mut self, first: &Token, mut header: BlockItem) -> AstStatementKind {
        let (mut branches, mut otherwise, mut faulty) = (Vec::new(), Vec::new(), Vec::new());
        loop {
            match header {
                BlockItem::If(condition) | BlockItem::Else(Some(condition)) => {
                    branches.push((condition, self.block(first)))
                }
                BlockItem::FaultyHeader(names) => {
                    let kind = AstStatementKind::FaultyBlock { names, body: self.block(first) };
                    faulty.push(AstStatement { kind, span: self.span_from(first) });
                }
                BlockItem::Else(None) => {
                    otherwise = self.block(first);
                    break;
                }
                BlockItem::Simple(_) | BlockItem::For(_) => break,
            }
            if !self.has_more() || !self.tokens[self.at].is_any(&["else", "elif", "elseif"]) {
                break;
            }
            header = self.item();
        }
        let kind = AstStatementKind::If { branches, otherwise };
        if faulty.is_empty() {
            return kind;
        }
        faulty.push(AstStatement { kind, span: self.span_from(first) });
        AstStatementKind::FaultyBlock { names: Vec::new(), body: faulty }
    }

    /// Reads statements up to the `}` that matches the `{` just read.
    fn block(&mut self, header: &Token) -> Vec<AstStatement> {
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
            body.push(self.statement());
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
    fn item(&mut self) -> BlockItem {
        let tokens = self.rest();
        if !self.has_more() {
            return BlockItem::Simple(AstStatementKind::Faulty { names: Vec::new() });
        } else if tokens[0].is(";") {
            self.at += 1;
            return BlockItem::Simple(AstStatementKind::Empty);
        } else if !tokens[0].is_any(&STATEMENT_KEYWORDS) && !tokens[0].is("else") {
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
    fn parse(&self, text: &str) -> Result<Result<BlockItem, Mistake>, ParseFailure> {
        let offset = self.tokens[self.at].start();
        let pair = grammar::first_pair(Rule::statement, text, offset)?;
        Ok(TreeBuilder::new(self.file, offset).item(pair))
    }

    fn recover(&mut self, failure: &ParseFailure) -> BlockItem {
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

    fn skip(&mut self, mistake: Mistake, culprit: usize) -> BlockItem {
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
        if has_block {
            BlockItem::FaultyHeader(names)
        } else {
            BlockItem::Simple(AstStatementKind::Faulty { names })
        }
    }
}
