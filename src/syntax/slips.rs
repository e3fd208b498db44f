//! Recognises values, names and labels that are spelt as in another language or in prose.

use super::error::SyntaxError;
use super::grammar::{Failure, Rule};
use super::habits::{foreign, loops_first};
use super::token::{Kind, Token, starts_statement};

/// Explains why the grammar stopped at `tokens[at]`, if the tokens around it tell.
pub(super) fn recognise(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    if at == 0 {
        return None;
    }
    punctuation(tokens, at, failure)
        .or_else(|| bar(tokens, at, failure))
        .or_else(|| statement_form(tokens, at, failure))
        .or_else(|| in_heading(tokens, at))
        .or_else(|| in_value(tokens, at, failure))
        .or_else(|| between_values(tokens, at, failure))
}

fn touches(left: &Token, right: &Token) -> bool {
    left.end() == right.start()
}

/// An operator in two pieces, or another mark in place of `;` or `.`.
fn punctuation(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let (previous, found, next) = (&tokens[at - 1], &tokens[at], tokens.get(at + 1)?);
    let ends_statement = next.kind == Kind::End || next.starts_line && starts_statement(&tokens[at + 1..]);
    let (written, replacement) = match (previous.text, found.text, next.text) {
        ("<", "=", _) => ("< =", "<="),
        (">", "=", _) => ("> =", ">="),
        (_, "!", "=") => ("! =", "!="),
        (_, "=", "=") => ("= =", "=="),
        ("not", "==" | "=", _) if failure.expects(Rule::IN) => ("not ==", "!="),
        (_, ":", ":") if previous.is_name() && touches(previous, found) => ("::", "."),
        (_, ":" | "," | ".", _) if ends_statement && failure.expects(Rule::semicolon) => (found.text, ";"),
        _ => return None,
    };
    Some(SyntaxError::ForeignOperator { found: written.to_owned(), replacement })
}

/// A statement or a loop whose parts are arranged as in another language.
fn statement_form(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let (keyword, previous, found) = (&tokens[0], &tokens[at - 1], &tokens[at]);
    let wants_end = failure.expects(Rule::semicolon);
    let wants_only_in = failure.expects(Rule::IN) && !failure.expects(Rule::plus);
    let loop_follows = matches!(&tokens[at..], [name, next, ..] if name.is_name() && next.is("in"));
    Some(match keyword.text {
        "constraint" if at == 1 && found.is("for") || found.is(";") && tokens[1].is("{") => foreign(
            "`constraint` takes one condition, not a block",
            "put it before each rule, as in `for i in 1..n { constraint x[i] > 0; }`",
        ),
        "minimize" | "maximize" if at == 2 && previous.is_name() && found.is_any(&["=", ":"]) => foreign(
            "an objective takes no name",
            "write `minimize x + y;`, or name the value first with `let cost = x + y;`",
        ),
        "var" if found.is(",") && wants_end => foreign(
            "a `var` statement has one domain",
            "write `var x, y: 1..9;` to share it, or a statement for each; list values as `{1, 3, 5}`",
        ),
        "param" if found.is("of") || found.is("[") && wants_end => foreign(
            "an array's indexes follow its name, not its type",
            "write `param a[1..n]: int;`, or `param a: list of int;` for any length",
        ),
        "def" if previous.is("return") => {
            foreign("a function has no `return`", "write `def gap(a, b) = abs(a - b);`")
        }
        _ if previous.is("lambda") => {
            foreign("a function needs a name", "write `def gap(a, b) = abs(a - b);`")
        }
        _ if found.is("for") && previous.is("(")
            || loop_follows && previous.is_any(&["forall", "exists", "sum"]) =>
        {
            loops_first()
        }
        _ if wants_only_in
            && at > 2
            && tokens[at - 2].is(",")
            && found.is_any(&["<", "<=", ">", ">=", "!="]) =>
        {
            foreign(
                "a loop's condition follows `where`, not a comma",
                "write `for i in I, j in J where i < j`",
            )
        }
        _ => return None,
    })
}

/// A `|` that does not mean `or`.
fn bar(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    if !tokens[at].is("|") {
        return None;
    }
    let names_loop =
        matches!(&tokens[at + 1..], [name, next, ..] if name.is_name() && next.is_any(&["in", ","]));
    Some(if tokens[at - 1].is("[") {
        foreign("a table is a list of rows, with no `|`", "write `[[1, 2], [3, 4]]`")
    } else if !failure.expects(Rule::plus) {
        foreign("bars do not give an absolute value or a size", "write `abs(x - y)` or `size(s)`")
    } else if failure.expects(Rule::FOR) && names_loop {
        foreign("a generator's loops follow `for`, not `|`", "write `[x[i] for i in 1..n]`")
    } else {
        return None;
    })
}

/// In the name or the label that follows a statement's keyword.
fn in_heading(tokens: &[Token], at: usize) -> Option<SyntaxError> {
    let (keyword, found) = (&tokens[0], &tokens[at]);
    let is_rule = keyword.is_any(&["constraint", "prefer", "factor"]);
    let declares = keyword.is_any(&["var", "param", "let"]);
    let words = tokens[1..].iter().take_while(|token| token.is_name() || token.is("-")).count();
    let before_colon = tokens[1 + words].is(":") || declares && tokens[1 + words].is_any(&["=", "["]);
    let on_one_line = !tokens[2..=words.max(1)].iter().any(|token| token.starts_line);
    Some(if (is_rule || declares) && words > 1 && at <= words + 1 && before_colon && on_one_line {
        foreign(
            "a name is one word, with no spaces or hyphens",
            "join the words with `_`, as in `start_time`; separate several variables with commas",
        )
    } else if is_rule && found.is(":") && tokens[1].kind == Kind::StringStart {
        foreign("a rule's label is a name, with no quotes", "write `constraint no_clash: x != y;`")
    } else {
        return None;
    })
}

fn in_value(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let (previous, found, next) = (&tokens[at - 1], &tokens[at], tokens.get(at + 1)?);
    let after_operand = failure.expects(Rule::plus);
    let is_type_word = found.is_any(&["int", "real", "bool", "string"]);
    Some(match found.text {
        _ if found.kind == Kind::StringStart && previous.is("f") && touches(previous, found) => foreign(
            "a string takes no `f`",
            "remove the `f`: every string inserts what is between `{` and `}`",
        ),
        _ if found.kind == Kind::InsertionEnd && previous.kind == Kind::InsertionStart => foreign(
            "these braces insert nothing",
            "put the value between them, as in \"{x}\", or write `{{}}` for the braces themselves",
        ),
        _ if found.kind == Kind::Word && previous.kind == Kind::StringEnd && touches(previous, found) => {
            foreign("the quote before this ends the string", "write `\\\"` for a quote inside a string")
        }
        _ if is_type_word && tokens[0].is("param") && previous.is_any(&["[", "<", "("]) => foreign(
            "a type names its elements with `of`, and an array's indexes are a set",
            "write `param a: list of int;`, `param s: set of int;` or `param a[1..n]: int;`",
        ),
        "int" | "bool" if next.is("(") && !after_operand => foreign(
            "a type's name does not convert a value",
            "a condition counts as 0 or 1 as it is; `floor(r)` gives an integer, and `x != 0` a condition",
        ),
        "." if next.kind == Kind::Number && !after_operand => {
            foreign("a real starts with a digit", "write `0.5` for `.5`")
        }
        "(" if at >= 2 && tokens[at - 2].is(".") => {
            foreign("values have no methods", "pass the value to a function, as in `sum(xs)` or `size(xs)`")
        }
        ".." | "*" if previous.is_any(&["[", ","]) && next.is_any(&["]", ","]) => {
            SyntaxError::ForeignOperator { found: found.text.to_owned(), replacement: "_" }
        }
        ":" if after_operand && failure.expects(Rule::close_brace) => foreign(
            "there are no dictionaries",
            "index an array by an enum, as in `enum Item = {pen, ink}; param price[Item]: int = [2, 5];`",
        ),
        "is" if after_operand && next.is("not") => {
            SyntaxError::ForeignOperator { found: "is not".to_owned(), replacement: "!=" }
        }
        _ => return None,
    })
}

/// Two values with a comma or nothing between them.
fn between_values(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let (previous, found, next) = (&tokens[at - 1], &tokens[at], tokens.get(at + 1)?);
    if !failure.expects(Rule::plus) {
        return None;
    }
    let after_number = previous.kind == Kind::Number;
    Some(match found.text {
        "," if after_number && next.kind == Kind::Number && touches(found, next) => {
            foreign("a number holds no comma", "write `1_000` for a thousand, and `0.5` for a half")
        }
        "," if tokens[0].is("constraint") && failure.expects(Rule::semicolon) => foreign(
            "a comma does not join conditions",
            "join them with `and`, or give each a `constraint` of its own; list values as `x in {1, 3}`",
        ),
        "(" if after_number && !found.starts_line => {
            foreign("a product needs its `*`", "write `2 * (x + y)`")
        }
        _ => return None,
    })
}
