//! Finds where a faulty statement ends, and what it meant to declare.
//!
//! In each function `tokens` runs from the start of the statement to the end of the text.

use super::ast::Ident;
use super::misspellings::intended_keyword;
use super::token::{STATEMENT_KEYWORDS, Token, TokenKind, opens_block, starts_statement};

/// The keyword that the statement starts with, or seems to have meant to.
fn keyword<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let first = &tokens[0];
    if first.is_any(&STATEMENT_KEYWORDS) || first.is("else") {
        return Some(first.text);
    }
    let before_operator = tokens[1].kind == TokenKind::Symbol && !tokens[1].is("(");
    intended_keyword(first.text).filter(|_| first.is_name() && !before_operator)
}

pub(super) fn is_header(tokens: &[Token]) -> bool {
    matches!(keyword(tokens), Some("for" | "if" | "else" | "else if"))
}

/// The number of tokens in a faulty header. The last is its `{`; if it has none, the lines that are
/// indented under it are taken too.
fn header_length(tokens: &[Token]) -> usize {
    let indentation = tokens[0].indentation;
    for (at, token) in tokens.iter().enumerate().skip(1) {
        if opens_block(tokens, at) || token.is("{") && starts_statement(&tokens[at + 1..]) {
            return at + 1;
        }
        let continues = token.is_any(&["else", "elif", "end", "endif", "endfor", "done"]);
        if token.kind == TokenKind::End || token.starts_line && token.indentation <= indentation && !continues
        {
            return at + usize::from(token.closes() && token.indentation == indentation);
        }
    }
    tokens.len() - 1
}

/// The number of tokens in a faulty statement, in which the grammar stopped at `tokens[culprit]`.
fn statement_length(tokens: &[Token], culprit: usize) -> usize {
    let mut braces = 0_usize;
    let mut in_body = false;
    for (at, token) in tokens.iter().enumerate() {
        let next_statement = token.starts_line && !in_body && starts_statement(&tokens[at..]);
        if at >= culprit.max(1)
            && (token.kind == TokenKind::End || next_statement || token.is("}") && braces == 0)
        {
            return at;
        }
        if token.is("{") {
            braces += 1;
            in_body |= opens_block(tokens, at) && tokens[1..at].iter().any(|earlier| earlier.is(")"));
        } else if token.is("}") {
            braces = braces.saturating_sub(1);
            in_body &= braces > 0;
        } else if token.is(";") && !in_body && at >= culprit {
            let next = &tokens[at + 1];
            if next.starts_line || next.is("}") && braces == 0 || starts_statement(&tokens[at + 1..]) {
                return at + 1;
            }
        }
    }
    tokens.len() - 1
}

/// The number of tokens in a faulty statement or header.
pub(super) fn length(tokens: &[Token], culprit: usize) -> usize {
    if is_header(tokens) { header_length(tokens) } else { statement_length(tokens, culprit) }
}

/// The first of several lines that lack their `;`, as Python's do.
pub(super) fn first_statement<'t, 'a>(tokens: &'t [Token<'a>], culprit: usize) -> &'t [Token<'a>] {
    let starts_another = |&at: &usize| {
        let (last, next) = (&tokens[at - 1], &tokens[at]);
        next.starts_line && next.is_name() && next.indentation <= tokens[0].indentation && last.ends_operand()
    };
    let length = length(tokens, culprit);
    &tokens[..(culprit + 1..length).find(starts_another).unwrap_or(length)]
}

/// Every name in the first `length` tokens, unless the statement is of a kind that declares nothing.
/// Too many is harmless, since they only silence reports of unknown names.
pub(super) fn declared_names(text: &str, tokens: &[Token], length: usize) -> Vec<Ident> {
    let declares_nothing = matches!(
        keyword(tokens),
        Some("constraint" | "require" | "prefer" | "factor" | "minimize" | "maximize" | "solve" | "output")
    );
    let swallowed_declaration =
        tokens[1..length].iter().any(|token| token.is_any(&["var", "param", "let", "def"]));
    if declares_nothing && !swallowed_declaration {
        return Vec::new();
    }
    // Python's libraries name a variable in quotes.
    let quoted = tokens[..length].windows(2).filter(|pair| pair[0].kind == TokenKind::StringStart);
    let quoted = quoted
        .map(|pair| Ident { text: text[pair[0].end()..pair[1].start()].to_owned(), span: pair[0].span });
    tokens[..length].iter().filter(|token| token.is_name()).map(Token::name).chain(quoted).collect()
}
