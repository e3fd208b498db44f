//! Recognises a keyword, an operator or a number that is misspelt, or spelt as in another language.

use super::error::SyntaxError;
use super::foreign_syntax::QuickFix;
use super::grammar::{ParseFailure, Rule};
use super::pattern::Subject;
use super::token::{STATEMENT_KEYWORDS, Token, TokenKind};
use crate::base::diagnostic::nearest;

/// Those that follow an operand. A spelling of several tokens has spaces between them.
const INFIX: [(&[&str], &str); 21] = [
    (&["&&", "&", "/\\", "∧", "AND", "And"], "and"),
    (&["||", "|", "\\/", "∨", "OR", "Or"], "or"),
    (&["%", "MOD", "modulo"], "mod"),
    (&["//", "÷", "DIV"], "div"),
    (&["->", "=>", "==>", "→", "⇒", "⟹", "IMPLIES"], "implies"),
    (&["<->", "<=>", "↔", "⇔", "⟺", "IFF", "if and only if"], "iff"),
    (&["**"], "^"),
    (&["²"], "^2"),
    (&["³"], "^3"),
    (&["is not in", "not_in", "notin", "NOT IN", "! in", "∉"], "not in"),
    (&["is in", "∈", "IN"], "in"),
    (&["is not", "not ==", "not =", "! =", "~ =", "<>", "!==", "/=", "=/=", "≠", "\\ neq"], "!="),
    (&["= =", "===", "is", "equals", "=", ":="], "=="),
    (&["< =", "=<", "≤", "⩽", "\\ leq", "\\ le"], "<="),
    (&["> =", "≥", "⩾", "\\ geq", "\\ ge"], ">="),
    (&["×", "·", "⋅", "∗", "times", "\\ cdot"], "*"),
    (&["...", "..=", "…", "to"], ".."),
    (&["until"], "..<"),
    (&["elif", "elseif", "elsif"], "else if"),
    (&["otherwise", "ELSE"], "else"),
    (&["THEN"], "then"),
];

const PREFIX: [(&[&str], &str); 1] = [(&["!", "~", "¬"], "not")];

const ANYWHERE: [(&[&str], &str); 6] = [
    (&["−", "–", "—"], "-"),
    (&["；", "\u{37e}"], ";"),
    (&["，"], ","),
    (&["："], ":"),
    (&["（"], "("),
    (&["）"], ")"),
];

/// The statement keyword that a word stands for, if it is a slip or another language's keyword.
pub(super) fn intended_keyword(word: &str) -> Option<&'static str> {
    match word {
        "const" | "par" | "parameter" | "given" => Some("param"),
        "variable" | "dvar" => Some("var"),
        "function" | "predicate" | "fn" | "func" => Some("def"),
        "print" | "show" | "display" => Some("output"),
        "min" => Some("minimize"),
        "max" => Some("maximize"),
        "foreach" | "while" | "forall" => Some("for"),
        "elif" | "elseif" | "elsif" => Some("else if"),
        _ => nearest(word, STATEMENT_KEYWORDS),
    }
}

/// The word to put in place of the one at which the grammar stopped, `subject.tokens[at]`.
pub(super) fn step(subject: &Subject, at: usize, failure: &ParseFailure) -> Option<QuickFix> {
    let tokens = subject.tokens;
    let found = tokens[at].text.to_owned();
    let (replaced, new, error) = if at == 0 {
        let nearest = keyword(tokens)?;
        (0..1, nearest.to_owned(), SyntaxError::UnknownKeyword { found, nearest })
    } else if tokens[at].kind == TokenKind::Number {
        let meant = number(&found, subject.is_own)?;
        (at..at + 1, meant.clone(), SyntaxError::BadNumber(found, Some(meant)))
    } else {
        let (replaced, replacement) = operator(tokens, at, failure)?;
        let found = subject.text[subject.bytes(&replaced)].to_owned();
        let is_word = replacement.starts_with(char::is_alphabetic);
        let new = if is_word { format!(" {replacement} ") } else { replacement.to_owned() };
        (replaced, new, SyntaxError::ForeignOperator { found, replacement })
    };
    Some(QuickFix { error, edit: Some((subject.bytes(&replaced), new)), is_guess: false })
}

fn keyword(tokens: &[Token]) -> Option<&'static str> {
    let [first, second, ..] = tokens else { return None };
    let continues_expression = second.kind == TokenKind::Symbol && !second.is_any(&["(", ";"])
        || second.is_any(&["and", "or", "implies", "iff", "in", "div", "mod"])
        || first.is_any(&["min", "max", "forall"]) && second.is("(");
    intended_keyword(first.text).filter(|_| first.is_name() && !continues_expression)
}

/// `2x`, `0xFF` or `10L`.
fn number(text: &str, is_own: &dyn Fn(&str) -> bool) -> Option<String> {
    let (digits, rest) = text.split_at(text.find(char::is_alphabetic)?);
    let in_base = |radix| i64::from_str_radix(&rest[1..], radix).ok().map(|value| value.to_string());
    match rest.chars().next()? {
        _ if is_own(rest) => Some(format!("{digits} * {rest}")),
        'x' if digits == "0" => in_base(16),
        'b' if digits == "0" => in_base(2),
        _ => matches!(rest, "L" | "LL" | "f" | "u").then(|| digits.to_owned()),
    }
}

fn operator(
    tokens: &[Token],
    at: usize,
    failure: &ParseFailure,
) -> Option<(std::ops::Range<usize>, &'static str)> {
    let found = &tokens[at];
    // The grammar may have taken the start of the token for an operator of its own.
    let after_operand = failure.expects(Rule::operator) || failure.position > found.start();
    let single = match found.text {
        "=" | ":=" | "==" | "∈" | "from" | ":" if failure.expects(Rule::IN) && !after_operand => "in",
        ":=" | "==" if failure.expects(Rule::assign) && !after_operand => "=",
        "==" if failure.position > found.start() => "=",
        _ => "",
    };
    if !single.is_empty() && !tokens[at - 1].is("not") {
        return Some((at..at + 1, single));
    }
    // The grammar may have taken the first token of several.
    let starts = [(at - 1, true), (at, false)];
    let placed: &[_] = if after_operand { &INFIX } else { &PREFIX };
    starts.into_iter().find_map(|(start, began)| {
        let mut rows = if began { &INFIX } else { placed }.iter().chain(&ANYWHERE);
        rows.find_map(|(spellings, replacement)| {
            let length = spellings.iter().find_map(|spelling| {
                let length = spelling.split(' ').count();
                let fits = spelling.split(' ').zip(tokens.get(start..start + length)?).all(|(a, b)| b.is(a));
                (fits && start + length > at).then_some(length)
            })?;
            (found.kind != TokenKind::Word || !found.starts_line)
                .then_some((start..start + length, *replacement))
        })
    })
}
