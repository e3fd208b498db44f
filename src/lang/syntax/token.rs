//! Tokens, and what can be told from a few of them without the grammar.

use unicode_normalization::UnicodeNormalization;

use super::ast::Ident;
use crate::base::diagnostic::Span;

pub(super) const STATEMENT_KEYWORDS: [&str; 16] = [
    "include",
    "constraint",
    "var",
    "param",
    "let",
    "def",
    "enum",
    "require",
    "prefer",
    "factor",
    "minimize",
    "maximize",
    "solve",
    "output",
    "for",
    "if",
];

/// The reserved words that an operand follows.
const CONNECTIVES: [&str; 13] =
    ["and", "div", "else", "for", "if", "iff", "implies", "in", "mod", "not", "or", "then", "where"];

const OTHER_RESERVED: [&str; 7] = ["bool", "false", "int", "real", "string", "true", "_"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Word,
    Number,
    Symbol,
    /// A string's opening quote. The tokens of its insertions follow, then `StringEnd`.
    StringStart,
    StringEnd,
    InsertionStart,
    InsertionEnd,
    /// A string that cannot be read, and the part of it that is at fault.
    BadString(StringFault),
    /// Text between single or curly quotes.
    ForeignString,
    /// The last token of every text.
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum StringFault {
    Unclosed,
    UnclosedInsertion,
    LoneBrace,
    Escape,
    TooDeep,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub(super) kind: TokenKind,
    pub(super) text: &'a str,
    pub(super) span: Span,
    pub(super) starts_line: bool,
    /// Of the line that the token is on.
    pub(super) indentation: u32,
}

impl Token<'_> {
    pub(super) fn start(&self) -> usize {
        self.span.start as usize
    }

    pub(super) fn end(&self) -> usize {
        self.span.end as usize
    }

    /// Whether this is the given word or symbol, rather than a part of a string.
    pub(super) fn is(&self, text: &str) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::Symbol) && self.text == text
    }

    pub(super) fn is_any(&self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.is(text))
    }

    pub(super) fn is_reserved(&self) -> bool {
        self.is_any(&CONNECTIVES) || self.is_any(&OTHER_RESERVED)
    }

    pub(super) fn is_bad_string(&self) -> bool {
        matches!(self.kind, TokenKind::BadString(_))
    }

    pub(super) fn is_name(&self) -> bool {
        self.kind == TokenKind::Word && !self.is_reserved()
    }

    pub(super) fn name(&self) -> Ident {
        Ident { text: normalised(self.text), span: self.span }
    }

    pub(super) fn opens(&self) -> bool {
        self.kind == TokenKind::InsertionStart || self.is_any(&["(", "[", "{"])
    }

    pub(super) fn closes(&self) -> bool {
        self.kind == TokenKind::InsertionEnd || self.is_any(&[")", "]", "}"])
    }

    /// The bracket that closes this one.
    pub(super) fn closer(&self) -> &'static str {
        match self.text {
            "(" => ")",
            "[" => "]",
            _ => "}",
        }
    }

    pub(super) fn ends_operand(&self) -> bool {
        match self.kind {
            TokenKind::Word => !self.is_any(&CONNECTIVES),
            TokenKind::Symbol => self.closes(),
            TokenKind::Number | TokenKind::StringEnd | TokenKind::ForeignString => true,
            _ => false,
        }
    }
}

pub(crate) fn normalised(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// Whether the token is a `{` that starts a block. One that starts a set never follows an operand.
pub(super) fn opens_block(tokens: &[Token], at: usize) -> bool {
    tokens[at].is("{") && at > 0 && (tokens[at - 1].ends_operand() || tokens[at - 1].is("else"))
}

/// Whether the tokens look like a statement, rather than more of an expression.
pub(super) fn starts_statement(tokens: &[Token]) -> bool {
    match tokens {
        [first, ..] if first.is_any(&["for", "if"]) => {
            let ends = |&at: &usize| tokens[at].is_any(&[";", "then"]) || opens_block(tokens, at);
            let end = (1..tokens.len().min(LONGEST_HEADER)).find(ends);
            end.is_some_and(|at| tokens[at].is("{"))
        }
        [first, second, ..] if first.is_any(&STATEMENT_KEYWORDS) => match second.kind {
            TokenKind::Word => !second.is_any(&CONNECTIVES) || second.is_any(&["not", "if"]),
            TokenKind::Symbol => second.is_any(&["(", "-"]) && first.starts_line || first.is("solve"),
            _ => true,
        },
        _ => false,
    }
}

/// In tokens. It keeps the search for a header's `{` from being quadratic.
const LONGEST_HEADER: usize = 300;
