//! Splits any text into tokens.

use std::borrow::Cow;

use super::error::{Mistake, SyntaxError};
use super::nesting::DEEPEST;
use super::token::{StringFault, Token, TokenKind};
use crate::base::diagnostic::{FileId, Span};

/// Longest first. Most are other languages' operators, kept whole so that a message can name them.
const LONG_SYMBOLS: [&str; 30] = [
    "<->", "<=>", "==>", "===", "!==", "=/=", "...", "..<", "..=", "==", "!=", "<=", ">=", "..", "++", "&&",
    "||", "/\\", "\\/", "->", "=>", "=<", "<>", "**", "//", ":=", "/=", "+=", "-=", "*=",
];

#[derive(Default)]
pub(super) struct Scanned<'a> {
    /// For the grammar: the text with blanks in place of what `mistakes` reports.
    pub(super) text: Cow<'a, str>,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) comments: Vec<Span>,
    /// The whole of each bad string, whose token is only the part at fault.
    pub(super) bad_strings: Vec<Span>,
    /// Other languages' comments and unusual spaces, which spoil no statement.
    pub(super) mistakes: Vec<Mistake>,
}

pub(super) fn scan(file: FileId, text: &str) -> Scanned<'_> {
    let scanned = Scanned { text: Cow::Borrowed(text), ..Scanned::default() };
    let mut scanner = Scanner {
        file,
        text,
        at: 0,
        line_start: 0,
        fresh_line: true,
        indentation: 0,
        odd_line: None,
        scanned,
    };
    while let Some(next) = scanner.rest().chars().next() {
        scanner.step(next);
    }
    scanner.fresh_line = true;
    scanner.line_start = scanner.at;
    scanner.push(TokenKind::End, 0);
    scanner.scanned
}

struct Scanner<'a> {
    file: FileId,
    text: &'a str,
    at: usize,
    line_start: usize,
    /// No token has been seen on this line.
    fresh_line: bool,
    indentation: u32,
    /// The start of the last line on which an unusual space was reported.
    odd_line: Option<usize>,
    scanned: Scanned<'a>,
}

/// What is wrong with a string, and the offset and length of the part at fault.
type LocatedFault = (StringFault, usize, usize);

impl<'a> Scanner<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn rest_of_line(&self) -> &'a str {
        self.rest().split('\n').next().unwrap_or_default()
    }

    fn push(&mut self, kind: TokenKind, length: usize) {
        if self.fresh_line {
            self.indentation = (self.at - self.line_start) as u32;
        }
        self.scanned.tokens.push(Token {
            kind,
            text: &self.rest()[..length],
            span: Span::new(self.file, self.at, self.at + length),
            starts_line: std::mem::take(&mut self.fresh_line),
            indentation: self.indentation,
        });
        self.at += length;
    }

    fn step(&mut self, next: char) {
        match next {
            '\n' => {
                self.at += 1;
                self.line_start = self.at;
                self.fresh_line = true;
            }
            ' ' | '\t' | '\r' | '\u{c}' => self.at += 1,
            '#' => self.at += self.comment(self.rest_of_line().len()),
            _ if next.is_ascii_alphanumeric() => self.token(next),
            '"' if self.docstring().is_none() => self.outermost_string(),
            _ if is_odd_space(next) => {
                if self.odd_line.replace(self.line_start) != Some(self.line_start) {
                    self.report(SyntaxError::OddSpace(next), next.len_utf8());
                }
                self.blank(next.len_utf8());
            }
            _ => match self.foreign_comment() {
                Some((marker, length)) => {
                    self.report(SyntaxError::ForeignComment(marker), marker.len());
                    self.comment(length);
                    self.blank(length);
                }
                None => self.token(next),
            },
        }
    }

    fn report(&mut self, error: SyntaxError, length: usize) {
        self.scanned.mistakes.push(error.at(Span::new(self.file, self.at, self.at + length)));
    }

    /// Notes a comment that starts here, and gives its length back.
    fn comment(&mut self, length: usize) -> usize {
        self.scanned.comments.push(Span::new(self.file, self.at, self.at + length));
        length
    }

    fn blank(&mut self, length: usize) {
        self.scanned.text.to_mut().replace_range(self.at..self.at + length, &" ".repeat(length));
        self.at += length;
    }

    /// The marker and the length of a comment from another language. After an operand, `//` and `%`
    /// are more likely operators.
    fn foreign_comment(&self) -> Option<(&'static str, usize)> {
        let rest = self.rest();
        if rest.starts_with("/*") {
            return Some(("/*", rest.find("*/").map_or(rest.len(), |end| end + 2)));
        }
        if let Some(docstring) = self.docstring() {
            return Some(docstring);
        }
        let marker = ["//", "%", "-- "].into_iter().find(|marker| rest.starts_with(marker))?;
        let last = self.scanned.tokens.last();
        let is_comment = match marker {
            "-- " => last.is_none_or(|last| last.is(";")),
            _ => self.fresh_line || last.is_none_or(|last| !last.ends_operand() || last.is("}")),
        };
        is_comment.then(|| (marker.trim_end(), self.rest_of_line().len()))
    }

    /// The marker and the length of a text in triple quotes that starts a line.
    fn docstring(&self) -> Option<(&'static str, usize)> {
        let rest = self.rest();
        let marker =
            ["\"\"\"", "'''"].into_iter().find(|marker| self.fresh_line && rest.starts_with(marker))?;
        let length = rest[marker.len()..].find(marker).map(|inner| inner + 2 * marker.len());
        Some((marker, length.unwrap_or_else(|| self.rest_of_line().len())))
    }

    fn token(&mut self, next: char) {
        let rest = self.rest();
        if next.is_ascii_digit() {
            self.push(TokenKind::Number, number_length(rest));
        } else if continues_word(next) {
            self.push(TokenKind::Word, word_length(rest));
        } else if is_foreign_quote(next) {
            let ends = |c: char| is_foreign_quote(c) || matches!(c, '"' | '\n');
            let closing = rest.char_indices().skip(1).find(|&(_, c)| ends(c)).filter(|&(_, c)| c != '\n');
            self.push(TokenKind::ForeignString, closing.map_or(next.len_utf8(), |(at, c)| at + c.len_utf8()));
        } else {
            let may_be_long = !"()[]{},;".contains(next) && !rest[next.len_utf8()..].starts_with(' ');
            let long =
                LONG_SYMBOLS.iter().take_while(|_| may_be_long).find(|symbol| rest.starts_with(**symbol));
            self.push(TokenKind::Symbol, long.map_or(next.len_utf8(), |symbol| symbol.len()));
        }
    }

    /// After a fault the extent of the string is unknown, so the rest of the line is dropped, but for
    /// a closing `;`.
    fn outermost_string(&mut self) {
        let (start, count, fresh_line) = (self.at, self.scanned.tokens.len(), self.fresh_line);
        let Err((fault, at, length)) = self.string(0) else { return };
        self.scanned.tokens.truncate(count);
        (self.at, self.fresh_line) = (at, fresh_line);
        self.push(TokenKind::BadString(fault), length);
        let line = self.rest_of_line().trim_end();
        self.at += line.strip_suffix(';').unwrap_or(line).len();
        self.scanned.bad_strings.push(Span::new(self.file, start, self.at));
    }

    fn string(&mut self, depth: usize) -> Result<(), LocatedFault> {
        let start = self.at;
        if depth > DEEPEST {
            return Err((StringFault::TooDeep, start, 1));
        }
        self.push(TokenKind::StringStart, 1);
        loop {
            let mut next = self.rest().chars();
            match (next.next(), next.next()) {
                (None | Some('\n'), _) | (Some('\\'), None | Some('\n')) => {
                    return Err((StringFault::Unclosed, start, 1));
                }
                (Some('"'), _) => break,
                (Some('\\'), Some('n' | 't' | '"' | '\\'))
                | (Some('{'), Some('{'))
                | (Some('}'), Some('}')) => {
                    self.at += 2;
                }
                (Some('\\'), Some(other)) => {
                    return Err((StringFault::Escape, self.at, 1 + other.len_utf8()));
                }
                (Some('}'), _) => return Err((StringFault::LoneBrace, self.at, 1)),
                (Some('{'), _) => self.insertion(depth)?,
                (Some(other), _) => self.at += other.len_utf8(),
            }
        }
        self.push(TokenKind::StringEnd, 1);
        Ok(())
    }

    fn insertion(&mut self, depth: usize) -> Result<(), LocatedFault> {
        let unclosed = (StringFault::UnclosedInsertion, self.at, 1);
        self.push(TokenKind::InsertionStart, 1);
        let mut open_sets = 0_usize;
        loop {
            match self.rest().chars().next() {
                None | Some('\n' | '#' | ';') => return Err(unclosed),
                Some('}') if open_sets == 0 => break,
                Some(':') if open_sets == 0 => self.at += self.rest().find(['}', '\n']).ok_or(unclosed)?,
                Some('"') => self
                    .string(depth + 1)
                    .map_err(|fault| if fault.0 == StringFault::Unclosed { unclosed } else { fault })?,
                Some(' ' | '\t') => self.at += 1,
                Some(next) => {
                    open_sets = open_sets + usize::from(next == '{') - usize::from(next == '}');
                    self.token(next);
                }
            }
        }
        self.push(TokenKind::InsertionEnd, 1);
        Ok(())
    }
}

fn continues_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii() && pest::unicode::XID_CONTINUE(c)
}

fn word_length(text: &str) -> usize {
    text.find(|c| !continues_word(c)).unwrap_or(text.len())
}

/// Letters that follow the digits are taken too, so that `2x` is one token.
fn number_length(text: &str) -> usize {
    let mut length = word_length(text);
    let digit_follows = |at: usize| text.as_bytes().get(at + 1).is_some_and(u8::is_ascii_digit);
    if text[length..].starts_with('.') && digit_follows(length) {
        length += 1 + word_length(&text[length + 1..]);
    }
    if text[..length].ends_with(['e', 'E']) && text[length..].starts_with(['+', '-']) && digit_follows(length)
    {
        length += 1 + word_length(&text[length + 1..]);
    }
    length
}

fn is_odd_space(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}')
}

fn is_foreign_quote(c: char) -> bool {
    matches!(c, '\'' | '`' | '‘' | '’' | '“' | '”' | '„' | '«' | '»')
}
