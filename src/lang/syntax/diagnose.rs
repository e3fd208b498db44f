//! Turns a failure of the grammar into the one mistake that caused it.

use super::error::{Mistake, SyntaxError};
use super::grammar::{ParseFailure, Rule};
use super::token::{STATEMENT_KEYWORDS, StringFault, Token, TokenKind, opens_block, starts_statement};
use crate::base::diagnostic::Code;

/// What may be expected, in the order that a message lists it. `declared` and the like are here because
/// pest reports the outermost rule that failed at a position.
const EXPECTATIONS: [(&[Rule], &str); 15] = [
    (&[Rule::expression, Rule::number, Rule::index_sets, Rule::index_clause], "a value"),
    (&[Rule::name, Rule::declared, Rule::loops, Rule::clause], "a name"),
    (&[Rule::operator], "an operator"),
    (&[Rule::IN], "`in`"),
    (&[Rule::THEN], "`then`"),
    (&[Rule::ELSE], "`else`"),
    (&[Rule::ALL], "`all`"),
    (&[Rule::OVER], "`over`"),
    (&[Rule::colon], "`:`"),
    (&[Rule::assign], "`=`"),
    (&[Rule::comma], "`,`"),
    (&[Rule::close_paren], "`)`"),
    (&[Rule::close_bracket], "`]`"),
    (&[Rule::close_brace], "`}`"),
    (&[Rule::semicolon], "`;`"),
];

/// The index of the token at which the grammar stopped.
pub(super) fn culprit(tokens: &[Token], failure: &ParseFailure) -> usize {
    tokens.partition_point(|token| token.end() <= failure.position).min(tokens.len() - 1)
}

/// `tokens` runs from the start of the statement to the end of the text. `foreign` explains it as another
/// language's.
pub(super) fn explain(
    tokens: &[Token],
    failure: &ParseFailure,
    foreign: impl FnOnce() -> Option<Mistake>,
) -> Mistake {
    let at = culprit(tokens, failure);
    let found = &tokens[at];
    if let Some(error) = bad_string(found) {
        return error.at(found.span);
    }
    if at > 2
        && tokens[at - 1].starts_line
        && !tokens[at - 1].is_reserved()
        && starts_statement(&tokens[at - 1..])
        && tokens[at - 1].indentation <= tokens[0].indentation
        && !tokens[at - 2].ends_operand()
    {
        // The grammar took the next statement's keyword for the missing operand.
        let (found, expected) = ("the next statement".to_owned(), "a value".to_owned());
        return SyntaxError::Unexpected { found, expected, example: None }.at(tokens[at - 2].span);
    }
    if at > 0 && failure.expects(Rule::semicolon) && ends_statement(tokens, at) {
        return SyntaxError::MissingSemicolon.at(tokens[at - 1].span);
    }
    in_literal(tokens, at, failure)
        .or_else(foreign)
        .or_else(|| in_statement(tokens, at, failure))
        .or_else(|| bad_token(tokens, at, failure))
        .or_else(|| missing_else(tokens, at, failure))
        .or_else(|| bad_bracket(tokens, at))
        .unwrap_or_else(|| unexpected(tokens, at, failure))
}

/// Explains a statement that does not start with a keyword.
pub(super) fn bad_start(tokens: &[Token], foreign: impl FnOnce() -> Option<Mistake>) -> Mistake {
    let first = &tokens[0];
    let unmatched = || first.closes().then(|| SyntaxError::UnmatchedBracket(first.text.to_owned()));
    match bad_string(first).or_else(unmatched) {
        Some(error) => error.at(first.span),
        None => foreign().unwrap_or_else(|| {
            unknown_character(first).unwrap_or(SyntaxError::MissingKeyword).at(first.span)
        }),
    }
}

/// A string or a number that ends before it was meant to.
fn in_literal(tokens: &[Token], at: usize, failure: &ParseFailure) -> Option<Mistake> {
    let [previous, found, next, ..] = &tokens[at.checked_sub(1)?..] else { return None };
    let (problem, help) = match (previous.kind, found.kind) {
        _ if previous.end() != found.start() => return None,
        (TokenKind::InsertionStart, TokenKind::InsertionEnd) => (
            "these braces insert nothing",
            "put the value between them, as in \"{x}\", or write `{{}}` for the braces themselves",
        ),
        (TokenKind::StringEnd, TokenKind::Word) => {
            ("the quote before this ends the string", "write `\\\"` for a quote inside a string")
        }
        (TokenKind::Number, _)
            if found.is(",")
                && next.kind == TokenKind::Number
                && found.end() == next.start()
                && failure.expects(Rule::operator) =>
        {
            (
                "a number holds no comma",
                "write `1_000` for a thousand, `0.5` for a half, and `{1, 3}` for a set",
            )
        }
        _ => return None,
    };
    let (problem, help) = (problem.into(), help.into());
    Some(SyntaxError::Foreign { code: Code("foreign-syntax"), problem, help }.at(found.span))
}

fn in_statement(tokens: &[Token], at: usize, failure: &ParseFailure) -> Option<Mistake> {
    let (found, before) = (&tokens[at], &tokens[..at]);
    let error = match tokens[0].text {
        "var" if before.last()?.is(":") && found.is_any(&["int", "real", "string"]) => {
            SyntaxError::UnboundedVariable(found.text.to_owned())
        }
        "for" | "if" | "else" if failure.expects(Rule::open_brace) || failure.expects(Rule::operator) => {
            let starts_body =
                found.is_any(&[":", "then", "do", ";"]) || found.is_any(&STATEMENT_KEYWORDS[..13]);
            let outermost = before.iter().filter(|token| token.opens()).count()
                == before.iter().filter(|token| token.closes()).count();
            let uses_range = before.windows(2).any(|pair| pair[0].is("range") && pair[1].is("("));
            (starts_body && outermost).then_some(SyntaxError::MissingBlock { uses_range })?
        }
        _ => return None,
    };
    Some(error.at(found.span))
}

fn ends_statement(tokens: &[Token], at: usize) -> bool {
    let found = &tokens[at];
    let objective = tokens[0].is("solve") && !found.starts_line;
    let new_line = found.is_name() && found.starts_line && found.indentation <= tokens[0].indentation;
    found.kind == TokenKind::End || found.is("}") || new_line || starts_statement(&tokens[at..]) && !objective
}

fn bad_string(found: &Token) -> Option<SyntaxError> {
    Some(match found.kind {
        TokenKind::BadString(StringFault::Unclosed) => SyntaxError::UnclosedString,
        TokenKind::BadString(StringFault::UnclosedInsertion) => SyntaxError::UnclosedInsertion,
        TokenKind::BadString(StringFault::LoneBrace) => SyntaxError::LoneBrace,
        TokenKind::BadString(StringFault::Escape) => SyntaxError::UnknownEscape(found.text.to_owned()),
        TokenKind::BadString(StringFault::TooDeep) => SyntaxError::TooDeep,
        TokenKind::ForeignString => SyntaxError::ForeignQuotes,
        _ => return None,
    })
}

fn unknown_character(found: &Token) -> Option<SyntaxError> {
    let first = found.text.chars().next().filter(|_| found.kind == TokenKind::Symbol)?;
    (!first.is_ascii_punctuation() || "$@\\?".contains(first)).then_some(SyntaxError::UnknownCharacter(first))
}

fn bad_token(tokens: &[Token], at: usize, failure: &ParseFailure) -> Option<Mistake> {
    let found = &tokens[at];
    let wants_value = EXPECTATIONS[0].0.iter().any(|&rule| failure.expects(rule));
    let wants_name = EXPECTATIONS[1].0.iter().any(|&rule| failure.expects(rule));
    let is_label = at == 1 && tokens.get(2).is_some_and(|next| next.is(":"));
    let has_letters = found.text.contains(|c: char| c.is_alphabetic() && !matches!(c, 'e' | 'E'));
    let error = match found.kind {
        TokenKind::Word if found.is_reserved() && (wants_name && !wants_value || is_label) => {
            SyntaxError::ReservedWord(found.text.to_owned())
        }
        TokenKind::Number if has_letters || wants_value => {
            SyntaxError::BadNumber(found.text.to_owned(), None)
        }
        _ => unknown_character(found)?,
    };
    Some(error.at(found.span))
}

fn missing_else(tokens: &[Token], at: usize, failure: &ParseFailure) -> Option<Mistake> {
    let ended = tokens[at].closes() || tokens[at].is_any(&[";", ",", "for"]);
    let keyword = tokens[..at].iter().rfind(|token| token.is("if"))?;
    (failure.expects(Rule::ELSE) && ended).then(|| SyntaxError::MissingElse.at(keyword.span))
}

/// Finds a bracket that is open at `tokens[at]` and that the rest of the statement does not close.
fn bad_bracket(tokens: &[Token], at: usize) -> Option<Mistake> {
    let found = &tokens[at];
    let mut open = Vec::new();
    for token in &tokens[..at] {
        if token.opens() {
            open.push(token);
        } else if token.closes() {
            open.pop();
        }
    }
    let Some(opener) = open.last() else {
        return found.closes().then(|| SyntaxError::UnmatchedBracket(found.text.to_owned()).at(found.span));
    };
    let closer = opener.closer();
    let error = SyntaxError::UnclosedBracket { opener: opener.text.to_owned(), closer, found: found.span };
    (next_closer(tokens, at) != Some(closer)).then(|| error.at(opener.span))
}

/// The first bracket from `tokens[from]` to the end of the statement that closes an earlier one.
fn next_closer<'a>(tokens: &[Token<'a>], from: usize) -> Option<&'a str> {
    let mut depth = 0_usize;
    for (at, token) in tokens.iter().enumerate().skip(from) {
        let last = token.is(";") && (tokens[at + 1].starts_line || tokens[at + 1].is("}"));
        if last || starts_statement(&tokens[at..]) || opens_block(tokens, at) {
            break;
        } else if token.opens() {
            depth += 1;
        } else if token.closes() {
            let Some(outer) = depth.checked_sub(1) else { return Some(token.text) };
            depth = outer;
        }
    }
    None
}

fn unexpected(tokens: &[Token], at: usize, failure: &ParseFailure) -> Mistake {
    let token = &tokens[at];
    let found = match token.kind {
        TokenKind::End => "the end of the text".to_owned(),
        TokenKind::StringStart => "a string".to_owned(),
        _ => format!("`{}`", token.text),
    };
    // What is missing at the end of a line is reported on that line.
    let left_open = token.kind == TokenKind::End || token.starts_line && failure.expects(Rule::semicolon);
    let span = if left_open { tokens[at.saturating_sub(1)].span } else { token.span };
    let expected = expectation(&tokens[0], failure);
    SyntaxError::Unexpected { found, expected, example: example(tokens, at, failure) }.at(span)
}

/// How to write the construct whose own punctuation is wrong at `tokens[at]`.
fn example(tokens: &[Token], at: usize, failure: &ParseFailure) -> Option<&'static str> {
    if failure.expects(Rule::THEN) || failure.expects(Rule::ELSE) {
        return Some("if condition then a else b");
    }
    let in_heading = at == 1 || failure.expects(Rule::colon) || failure.expects(Rule::assign);
    Some(match tokens[0].text {
        "enum" => "enum Color = {red, green};",
        "solve" => "solve all over x, y;",
        "for" if failure.expects(Rule::IN) && !failure.expects(Rule::operator) => "for i in 1..n { ... }",
        _ if !in_heading => return None,
        "var" => "var x: 1..9;",
        "param" => "param n: int = 8;",
        "let" => "let total = x + y;",
        "def" => "def gap(a, b) = abs(a - b);",
        "constraint" if at == 1 => "constraint x < y;",
        "minimize" => "minimize cost;",
        "maximize" => "maximize profit;",
        _ => return None,
    })
}

fn expectation(first: &Token, failure: &ParseFailure) -> String {
    let matching = EXPECTATIONS.iter().filter(|(rules, _)| rules.iter().any(|&rule| failure.expects(rule)));
    let mut options: Vec<&str> = matching.map(|&(_, text)| text).collect();
    match options.first() {
        Some(&"a value") if first.is("param") && failure.expects(Rule::INT) => options = vec!["a type"],
        Some(&"a value") => options.truncate(1),
        Some(&"an operator") => options.retain(|option| !matches!(*option, "`in`" | "`:`")),
        _ => {}
    }
    if failure.expects(Rule::open_brace) && !matches!(options[..], ["a value" | "a type"]) {
        options.push("`{`");
    }
    if failure.expects(Rule::open_paren) && options.is_empty() {
        options.push("`(`");
    }
    match options.split_last() {
        None => "a value".to_owned(),
        Some((only, [])) => (*only).to_owned(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}
