//! Recognises what people bring from Python, C, MiniZinc and mathematics.

use super::error::{Mistake, SyntaxError};
use super::grammar::{Failure, Rule};
use super::slips;
use super::token::{Kind, STATEMENT_KEYWORDS, Token};
use crate::diagnostic::nearest;

const OPERATORS: [(&[&str], &str); 21] = [
    (&["&&", "&", "/\\", "∧", "AND"], "and"),
    (&["||", "|", "\\/", "∨", "OR"], "or"),
    (&["!", "~", "¬"], "not"),
    (&["%", "MOD"], "mod"),
    (&["//", "÷", "DIV"], "div"),
    (&["->", "=>", "==>", "→", "⇒"], "implies"),
    (&["<->", "<=>", "↔", "⇔"], "iff"),
    (&["**"], "^"),
    (&["===", "is"], "=="),
    (&["<>", "!==", "/=", "=/=", "≠", "xor"], "!="),
    (&["=<", "≤"], "<="),
    (&["≥"], ">="),
    (&["×", "·", "⋅"], "*"),
    (&["−", "–", "—"], "-"),
    (&["...", "..=", "…", "to"], ".."),
    (&["∈", "IN"], "in"),
    (&["；", "\u{37e}"], ";"),
    (&["，"], ","),
    (&["："], ":"),
    (&["（"], "("),
    (&["）"], ")"),
];

pub(super) fn foreign(problem: &'static str, advice: &'static str) -> SyntaxError {
    SyntaxError::ForeignSyntax { problem, advice }
}

pub(super) fn loops_first() -> SyntaxError {
    foreign(
        "a generator's loops come after its value",
        "write `forall(x[i] > 0 for i in 1..n)` or `sum(x[i] for i in 1..n)`",
    )
}

/// The statement keyword that a word stands for, if it is a slip or another language's keyword.
pub(super) fn intended_keyword(word: &str) -> Option<&'static str> {
    match word {
        "const" | "par" | "parameter" => Some("param"),
        "variable" => Some("var"),
        "function" | "predicate" | "fn" | "func" => Some("def"),
        "assert" => Some("require"),
        "print" | "show" => Some("output"),
        "min" => Some("minimize"),
        "max" => Some("maximize"),
        "foreach" | "while" | "forall" => Some("for"),
        "elif" | "elseif" | "elsif" => Some("else if"),
        _ => nearest(word, STATEMENT_KEYWORDS),
    }
}

/// Explains a statement whose first token is no keyword.
pub(super) fn bad_start(tokens: &[Token]) -> SyntaxError {
    let (first, second) = (&tokens[0], tokens.get(1).unwrap_or(&tokens[0]));
    if first.is_any(&["int", "float", "real", "bool", "string", "array", "set"]) {
        return foreign(
            "a declaration starts with `param` or `var`, and its type follows the name",
            "write `param n: int = 8;` for a constant, or `var x[1..n]: 1..9;` for decisions",
        );
    }
    if first.is_any(&["include", "import", "from", "using"]) && second.kind != Kind::Symbol {
        return foreign("a model imports nothing", "remove this line: every global constraint is built in");
    }
    if let Some(error) = imperative(tokens) {
        return error;
    }
    let continues_expression = second.kind == Kind::Symbol && !second.is_any(&["(", ";"])
        || second.is_any(&["and", "or", "implies", "iff", "in", "div", "mod"])
        || first.is_any(&["min", "max"]) && second.is("(");
    match intended_keyword(first.text).filter(|_| first.is_name() && !continues_expression) {
        Some(nearest) => SyntaxError::UnknownKeyword { found: first.text.to_owned(), nearest },
        None => SyntaxError::MissingKeyword { assignment: second.is("=") },
    }
}

/// A statement of a language that runs step by step.
fn imperative(tokens: &[Token]) -> Option<SyntaxError> {
    let (first, second) = (&tokens[0], tokens.get(1)?);
    let mut line = tokens[1..].iter().take_while(|token| !token.is(";") && !token.starts_line);
    Some(if first.is("while") {
        foreign(
            "there is no `while`: a model states rules, and runs no steps",
            "repeat a rule with `for i in 1..n { ... }`",
        )
    } else if first.is_any(&["break", "continue"]) {
        foreign(
            "a loop always runs to its end",
            "leave values out with `where`, as in `for i in 1..n where i != 2`",
        )
    } else if first.is("forall") && second.is("(") {
        SyntaxError::MissingKeyword { assignment: false }
    } else if first.is_any(&["print", "println", "printf"]) && second.is("(") {
        foreign("a model shows values with `output`", "write `output name = value;`, outside any block")
    } else if first.is_name() && line.any(|token| token.is_any(&["+=", "-=", "*="])) {
        foreign(
            "a name keeps its value, so it cannot be updated",
            "compute the whole value at once, as in `let total = sum(x[i] for i in 1..n);`",
        )
    } else {
        return None;
    })
}

/// Explains why the grammar stopped at `tokens[at]`, if the cause is a known habit.
pub(super) fn recognise(tokens: &[Token], at: usize, failure: &Failure) -> Option<Mistake> {
    let error = in_statement(tokens, at, failure)
        .or_else(|| slips::recognise(tokens, at, failure))
        .or_else(|| operator(&tokens[at], failure))
        .or_else(|| in_loop(tokens, at, failure))
        .or_else(|| in_expression(tokens, at, failure))?;
    Some(error.at(tokens[at].span))
}

fn operator(found: &Token, failure: &Failure) -> Option<SyntaxError> {
    let after_operand = failure.expects(Rule::plus);
    let replacement = match found.text {
        "=" | ":=" | "==" if failure.expects(Rule::IN) && !after_operand => "in",
        ":=" | "==" if failure.expects(Rule::assign) => "=",
        // The grammar took the first half of it for the `=`.
        "==" if failure.position > found.start() => "=",
        "=" | ":=" if after_operand => "==",
        _ if found.kind == Kind::Word && (!after_operand || found.starts_line) => return None,
        _ => OPERATORS.iter().find(|(spellings, _)| found.is_any(spellings))?.1,
    };
    Some(SyntaxError::ForeignOperator { found: found.text.to_owned(), replacement })
}

fn in_statement(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let found = &tokens[at];
    let after_colon = at > 0 && tokens[at - 1].is(":");
    Some(match tokens[0].text {
        "var" if at == 1 && found.kind == Kind::Number && found.text.ends_with(char::is_alphabetic) => {
            return None;
        }
        "var" if at == 1 && !found.is_name() && !found.is_reserved() || type_comes_first(tokens, at) => {
            foreign(
                "a declaration's name comes first, and its domain or type after the `:`",
                "write `var x: 1..9;` or `param n: int;`",
            )
        }
        "var" if after_colon && found.is_any(&["int", "real", "string"]) => {
            SyntaxError::UnboundedVariable(found.text.to_owned())
        }
        "var" | "param" if found.is_any(&["in", "∈"]) && at == 2 => {
            SyntaxError::ForeignOperator { found: found.text.to_owned(), replacement: ":" }
        }
        "var" if found.is("of") => foreign(
            "a variable holds one value, not a set or a list",
            "declare an array, such as `var chosen[1..n]: bool;`",
        ),
        "var" if found.is("=") => foreign(
            "a variable is declared with a domain, and takes no value",
            "write `var x: 1..9;` for a decision, or `let x = value;` to name an expression",
        ),
        "param" if found.is("=") && failure.expects(Rule::colon) => {
            foreign("a parameter needs a type", "write it after the name, as in `param n: int = 8;`")
        }
        "var" | "param" if found.is("[") && failure.expects(Rule::colon) => {
            foreign("all of an array's index sets go in one pair of brackets", "write `cell[1..3, 1..3]`")
        }
        "let" if found.is(":") && failure.expects(Rule::assign) => {
            foreign("a `let` takes no type", "write `let name = value;`")
        }
        "solve" if found.is("satisfy") => foreign(
            "there is no `solve satisfy`",
            "remove the statement to get one solution, or write `solve all;` for every one",
        ),
        "solve" if found.is_any(&["minimize", "maximize"]) && !found.starts_line => foreign(
            "an objective is a statement of its own",
            "remove `solve`, and write `minimize cost;` or `maximize profit;`",
        ),
        "def" if found.is_any(&[":", "{"]) && !failure.expects(Rule::plus) => foreign(
            "a function is one expression after `=`, and its arguments take no types",
            "write `def gap(a, b) = abs(a - b);`",
        ),
        "output" if at <= 2 && !found.is_reserved() => {
            foreign("an output needs a name and a value", "write `output name = value;`")
        }
        "enum" if failure.expects(Rule::name) && matches!(found.kind, Kind::StringStart | Kind::Number) => {
            foreign(
                "an enum's members are names, with no quotes",
                "write `enum Color = {red, green};`, or `enum Color;` to take any text from the data",
            )
        }
        "for" | "if" | "else" if failure.expects(Rule::open_brace) || failure.expects(Rule::plus) => {
            let starts_body =
                found.is_any(&[":", "then", "do", ";"]) || found.is_any(&STATEMENT_KEYWORDS[..13]);
            let outermost = tokens[..at].iter().filter(|token| token.opens()).count()
                == tokens[..at].iter().filter(|token| token.closes()).count();
            let uses_range = tokens[..at].windows(2).any(|pair| pair[0].is("range") && pair[1].is("("));
            (starts_body && outermost).then_some(SyntaxError::MissingBlock { uses_range })?
        }
        _ => return None,
    })
}

/// `var int: x` or `param int n`.
fn type_comes_first(tokens: &[Token], at: usize) -> bool {
    let type_word = |token: &Token| token.is_any(&["int", "bool", "real", "string"]);
    match tokens {
        [keyword, ..] if !keyword.is_any(&["var", "param"]) => false,
        [_, ty, colon, name, ..] if at == 1 && type_word(ty) && colon.is(":") => name.is_name(),
        [_, ty, name, ..] => at == 1 && type_word(ty) && name.is_name() || at == 2 && name.is(".."),
        _ => false,
    }
}

fn in_loop(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let found = &tokens[at];
    let in_loops = failure.expects(Rule::WHERE) || tokens[..at].iter().any(|token| token.is("where"));
    let after_for = |distance: usize| at >= distance && tokens[at - distance].is("for");
    Some(match found.text {
        "for" if in_loops => {
            foreign("one `for` takes all the loops, separated by commas", "write `for i in I, j in J`")
        }
        "if" if failure.expects(Rule::WHERE) => {
            foreign("a loop is filtered with `where`, not `if`", "write `for i in I where condition`")
        }
        "for" if failure.expects(Rule::semicolon) => foreign(
            "a `for` cannot follow a rule",
            "write `for i in I { constraint ...; }`, or `forall(... for i in I)`",
        ),
        "for" if failure.expects(Rule::plus) => foreign(
            "a generator needs brackets of its own, unless it is a call's only argument",
            "write `[value for i in I]`; a tuple as the value needs parentheses",
        ),
        "," if failure.expects(Rule::IN) && after_for(2) => foreign(
            "each loop name needs its own `in`",
            "write `for i in I, j in I`, or `for (a, b) in pairs` to unpack tuples",
        ),
        _ if after_for(3) && tokens[at - 2].is("(") || after_for(2) && tokens[at - 1].is("(") => {
            foreign("a loop names a set, and takes no parentheses", "write `for i in 1..n`")
        }
        _ => return None,
    })
}

fn in_expression(tokens: &[Token], at: usize, failure: &Failure) -> Option<SyntaxError> {
    let found = &tokens[at];
    let previous = &tokens[at.checked_sub(1)?];
    let after_operand = failure.expects(Rule::plus);
    let loop_call = |three: &[Token]| three[0].is("(") && three[1].is_name() && three[2].is_any(&["in", ","]);
    Some(match found.text {
        "(" | "where"
            if (previous.is(")") || found.is("where")) && tokens[..at].windows(3).any(loop_call) =>
        {
            loops_first()
        }
        "?" | "if" if after_operand => {
            foreign("a choice between two values starts with `if`", "write `if condition then a else b`")
        }
        "endif" => foreign("an `if` ends with its `else` part", "remove `endif`"),
        "elif" | "elseif" => {
            SyntaxError::ForeignOperator { found: found.text.to_owned(), replacement: "else if" }
        }
        ":" if failure.expects(Rule::close_bracket)
            && tokens[0].text != "var"
            && tokens[0].text != "param" =>
        {
            foreign(
                "a slice takes a range or `_`, not `:`",
                "write `x[2..5]`, or `cell[r, _]` for a whole row",
            )
        }
        "union" | "intersect" | "diff" if after_operand => foreign(
            "sets are combined by functions",
            "write `union(a, b)`, `intersection(a, b)` or `difference(a, b)`",
        ),
        _ => return None,
    })
}
