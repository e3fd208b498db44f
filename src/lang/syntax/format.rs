//! The one layout of a model.
//!
//! Spaces, indentation and the lines between statements follow from the tokens. The line breaks inside a statement
//! are the author's, as only they know that a list is a matrix.

use rustc_hash::FxHashSet;
use unicode_width::UnicodeWidthStr;

use super::grammar::{self, Rule};
use super::scan::{Scanned, scan};
use super::token::{Token, TokenKind};
use crate::base::diagnostic::FileId;

const INDENT: &str = "    ";
/// The least room before a comment that follows code.
const COMMENT_GAP: usize = 4;

/// What only the grammar can tell of some tokens, by their offsets.
#[derive(Default)]
struct Roles {
    /// The bracket of a call, an index or a `def`.
    suffixes: FxHashSet<usize>,
    /// A name that index sets may follow.
    declared: FxHashSet<usize>,
    negations: FxHashSet<usize>,
    block_openers: FxHashSet<usize>,
    block_closers: FxHashSet<usize>,
    /// A `;` that ends no statement.
    spare: FxHashSet<usize>,
    /// The openers of the blocks that are written on one line, around one statement or none.
    short_blocks: FxHashSet<usize>,
}

impl Roles {
    fn of(text: &str, tokens: &[Token]) -> Self {
        let (mut roles, mut at, mut open, mut statements) = (Self::default(), 0, Vec::new(), 0);
        while let Some(first) = tokens.get(at).filter(|it| it.kind != TokenKind::End) {
            let start = first.start();
            at += 1;
            if first.is(";") {
                roles.spare.insert(start);
            } else if first.is("}") {
                roles.block_closers.insert(start);
                let is_short = |&(opener, before): &(usize, usize)| {
                    statements <= before + 1 && !text[opener..start].contains('\n')
                };
                roles.short_blocks.extend(open.pop().filter(is_short).map(|it| it.0));
            } else {
                let end = roles.read_statement(text, start);
                at = tokens.partition_point(|it| it.start() < end);
                if roles.block_openers.contains(&(end - 1)) {
                    open.push((end - 1, statements));
                } else {
                    (at, statements) = (at + 1, statements + 1);
                }
            }
        }
        roles
    }

    /// Gives its end, which comes before any `;`.
    fn read_statement(&mut self, text: &str, start: usize) -> usize {
        let Ok(whole) = grammar::first_pair(Rule::statement, &text[start..], start) else {
            unreachable!("the text has no syntax error")
        };
        let end = start + whole.as_span().end();
        if matches!(whole.as_rule(), Rule::for_header | Rule::if_header | Rule::else_header) {
            self.block_openers.insert(end - 1);
        } else if whole.as_rule() == Rule::def_statement {
            let bracket = whole.clone().into_inner().find(|it| it.as_rule() == Rule::open_paren);
            self.suffixes.extend(bracket.map(|it| start + it.as_span().start()));
        }
        for pair in whole.into_inner().flatten() {
            let at = start + pair.as_span().start();
            match pair.as_rule() {
                Rule::arguments | Rule::subscript => _ = self.suffixes.insert(at),
                Rule::minus => _ = self.negations.insert(at),
                Rule::declared => _ = self.declared.insert(at),
                _ => {}
            }
        }
        end
    }
}

/// A token, a whole string or a comment.
#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    start: usize,
    /// The line breaks before it.
    breaks: usize,
}

impl Word<'_> {
    fn is_comment(self) -> bool {
        self.text.starts_with('#')
    }
}

fn words<'a>(text: &'a str, Scanned { tokens, comments, .. }: &Scanned, roles: &Roles) -> Vec<Word<'a>> {
    let mut spans: Vec<_> = comments.iter().map(|it| (it.start as usize, it.end as usize)).collect();
    let mut strings = Vec::new();
    for token in tokens.iter().filter(|it| it.kind != TokenKind::End && !roles.spare.contains(&it.start())) {
        let start = if token.kind == TokenKind::StringEnd { strings.pop() } else { Some(token.start()) };
        if token.kind == TokenKind::StringStart {
            strings.push(token.start());
        }
        spans.extend(start.filter(|_| strings.is_empty()).map(|start| (start, token.end())));
    }
    spans.sort_unstable();
    let mut last_end = 0;
    let word = |(start, end): (usize, usize)| {
        let breaks = text[std::mem::replace(&mut last_end, end)..start].matches('\n').count();
        Word { text: text[start..end].trim_end(), start, breaks }
    };
    spans.into_iter().map(word).collect()
}

#[derive(Default)]
struct OutputLine<'a> {
    level: usize,
    code: String,
    comment: &'a str,
}

struct Printer<'a> {
    roles: Roles,
    lines: Vec<OutputLine<'a>>,
    /// For each open block, whether it stays on one line.
    blocks: Vec<bool>,
    /// For each open bracket, the level of its line.
    brackets: Vec<usize>,
    is_in_statement: bool,
}

impl<'a> Printer<'a> {
    fn is_tight(&self, last: Word, next: Word) -> bool {
        let is_bracket = |word: Word| {
            !self.roles.block_openers.contains(&word.start) && !self.roles.block_closers.contains(&word.start)
        };
        [last.text, next.text].iter().any(|it| matches!(*it, ".." | "..<" | "."))
            || matches!(next.text, "," | ";" | ":" | ")" | "]")
            || matches!(last.text, "(" | "[")
            || (last.text == "{" && (is_bracket(last) || next.text == "}"))
            || (next.text == "}" && is_bracket(next))
            || (next.text == "[" && self.roles.declared.contains(&last.start))
            || self.roles.suffixes.contains(&next.start)
            || self.roles.negations.contains(&last.start)
    }

    fn breaks(&self, last: Word, next: Word) -> usize {
        let opens = |word: Word| self.roles.block_openers.contains(&word.start);
        let closes = self.roles.block_closers.contains(&next.start);
        let most = if opens(last) || closes { 1 } else { 2 };
        if last.is_comment() || next.is_comment() {
            next.breaks.min(most)
        } else if opens(next) || matches!(next.text, "," | ";" | ":") {
            0
        } else if self.is_in_statement {
            next.breaks.min(most)
        } else if self.blocks.last() == Some(&true) {
            0
        } else if next.text == "else" {
            // A chain of blocks that each have a line keeps its lines.
            next.breaks.min(usize::from(self.lines.last().is_some_and(|line| line.code.trim() != "}")))
        } else {
            next.breaks.clamp(1, most)
        }
    }

    fn level(&self, word: Word) -> usize {
        match self.brackets.last() {
            Some(&level) => level + usize::from(!matches!(word.text, ")" | "]" | "}")),
            None if self.roles.block_closers.contains(&word.start) => self.blocks.len() - 1,
            None => {
                self.blocks.len()
                    + usize::from(self.is_in_statement && !self.roles.block_openers.contains(&word.start))
            }
        }
    }

    fn add(&mut self, last: Option<Word>, word: Word<'a>) {
        let breaks = last.map_or(1, |last| self.breaks(last, word));
        let space = if breaks > 0 || last.is_some_and(|last| self.is_tight(last, word)) { "" } else { " " };
        let level = self.level(word);
        self.lines.extend((0..breaks).map(|_| OutputLine { level, ..OutputLine::default() }));
        let line = self.lines.last_mut().expect("the first word starts a line");
        if word.is_comment() {
            line.comment = word.text;
            return;
        }
        line.code.extend([space, word.text]);
        self.is_in_statement = match word.text {
            ";" => false,
            "{" if self.roles.block_openers.contains(&word.start) => {
                self.blocks.push(self.roles.short_blocks.contains(&word.start));
                false
            }
            "}" if self.roles.block_closers.contains(&word.start) => self.blocks.pop().is_none(),
            "(" | "[" | "{" => {
                self.brackets.push(line.level);
                true
            }
            ")" | "]" | "}" => self.brackets.pop().is_some(),
            _ => true,
        };
    }

    /// The comments that follow code on neighbouring lines start in one column.
    fn finish(self) -> String {
        let is_commented = |line: &OutputLine| !line.code.is_empty() && !line.comment.is_empty();
        let width = |line: &OutputLine| line.level * INDENT.len() + line.code.width();
        let mut text = String::new();
        for run in self.lines.chunk_by(|a, b| is_commented(a) && is_commented(b)) {
            let column = run.iter().map(width).max().unwrap_or(0) + COMMENT_GAP;
            for line in run {
                if !(line.code.is_empty() && line.comment.is_empty()) {
                    let gap = if is_commented(line) { column - width(line) } else { 0 };
                    text.extend([&INDENT.repeat(line.level), &line.code, &" ".repeat(gap), line.comment]);
                }
                text.push('\n');
            }
        }
        text
    }
}

/// The text has no syntax error.
pub(crate) fn format(file: FileId, text: &str) -> String {
    let scanned = scan(file, text);
    let roles = Roles::of(text, &scanned.tokens);
    let words = words(text, &scanned, &roles);
    let mut printer = Printer {
        roles,
        lines: Vec::new(),
        blocks: Vec::new(),
        brackets: Vec::new(),
        is_in_statement: false,
    };
    for (at, &word) in words.iter().enumerate() {
        printer.add(at.checked_sub(1).map(|at| words[at]), word);
    }
    printer.finish()
}
