//! What can be wrong with the text of a model.

use super::nesting::DEEPEST;
use crate::base::diagnostic::{Code, Diagnostic, Span};

#[derive(Debug)]
pub(super) enum SyntaxError {
    MissingSemicolon,
    Unexpected {
        found: String,
        expected: String,
        /// A well-formed statement of the same kind, if the mistake is in the statement's own parts.
        example: Option<&'static str>,
    },
    UnclosedBracket {
        opener: String,
        closer: &'static str,
        found: Span,
    },
    UnmatchedBracket(String),
    UnclosedBlock,
    MissingBlock {
        uses_range: bool,
    },
    StrayElse,
    MissingElse,
    UnclosedString,
    UnclosedInsertion,
    LoneBrace,
    UnknownEscape(String),
    BadLayout(String),
    ForeignQuotes,
    ForeignComment(&'static str),
    ForeignOperator {
        found: String,
        replacement: &'static str,
    },
    /// A construct of another language: what does not exist here, and what to write.
    Foreign {
        code: Code,
        problem: String,
        help: String,
    },
    OddSpace(char),
    UnknownCharacter(char),
    MissingKeyword,
    UnknownKeyword {
        found: String,
        nearest: &'static str,
    },
    ReservedWord(String),
    UnboundedVariable(String),
    Chained {
        first: String,
        second: String,
    },
    /// With what was meant, if that is plain.
    BadNumber(String, Option<String>),
    IntegerTooLarge,
    RealTooLarge,
    TooDeep,
    TooManyErrors,
}

#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) error: SyntaxError,
    pub(super) span: Span,
    /// In place of the error's own.
    pub(super) help: Option<String>,
}

impl From<Mistake> for Diagnostic {
    fn from(Mistake { error, span, help }: Mistake) -> Self {
        let mut diagnostic = error.describe();
        diagnostic.help = help.or(diagnostic.help);
        match error {
            SyntaxError::MissingSemicolon => diagnostic.label(span, "`;` belongs after this"),
            SyntaxError::UnclosedBracket { closer, found, .. } => {
                diagnostic.label(span, "opened here").label(found, format!("no `{closer}` before this"))
            }
            _ => diagnostic.label(span, ""),
        }
    }
}

fn error(code: Code, message: impl Into<String>, help: impl Into<String>) -> Diagnostic {
    Diagnostic::error(code, message).help(help)
}

impl SyntaxError {
    pub(super) fn at(self, span: Span) -> Mistake {
        Mistake { error: self, span, help: None }
    }

    pub(super) fn describe(&self) -> Diagnostic {
        match self {
            Self::MissingSemicolon => {
                error(Code("missing-semicolon"), "this statement has no closing `;`", "add `;` at its end")
            }
            Self::Unexpected { found, expected, example } => error(
                Code("unexpected-token"),
                format!("expected {expected}, but found {found}"),
                match example {
                    Some(example) => format!("write {expected} here, as in `{example}`"),
                    None => format!("write {expected} here"),
                },
            ),
            Self::UnclosedBracket { opener, closer, .. } => error(
                Code("unclosed-bracket"),
                format!("this `{opener}` is never closed"),
                format!("add the matching `{closer}`"),
            ),
            Self::UnmatchedBracket(closer) => error(
                Code("unmatched-bracket"),
                format!("this `{closer}` closes nothing"),
                "remove it, or add the bracket that it should close",
            ),
            Self::UnclosedBlock => error(
                Code("unclosed-block"),
                "this block's `{` is never closed",
                "add `}` after the block's last statement",
            ),
            Self::MissingBlock { uses_range } => error(
                Code("missing-block"),
                "the statements of a `for`, `if` or `else` go between `{` and `}`",
                if *uses_range {
                    "write `for i in 1..n { ... }`, or `for i in 0..<n { ... }` to count as `range(n)` does"
                } else {
                    "write `for i in 1..n { ... }` or `if condition { ... }`; for a condition on variables, `constraint condition implies rule;`"
                },
            ),
            Self::StrayElse => error(
                Code("stray-else"),
                "this `else` follows no `if` block",
                "put it right after the `}` of an `if` block",
            ),
            Self::MissingElse => error(
                Code("missing-else"),
                "this `if` has no `else`, so it has no value when its condition is false",
                "add `else value`; for a rule that applies only sometimes, write `condition implies rule`",
            ),
            Self::UnclosedString => error(
                Code("unclosed-string"),
                "this string has no closing quote",
                "add `\"` before the end of the line; for a line break inside a string, write `\\n`",
            ),
            Self::UnclosedInsertion => error(
                Code("unclosed-insertion"),
                "this `{` in a string is never closed",
                "add `}` after the inserted expression, or write `{{` for the brace itself",
            ),
            Self::LoneBrace => error(
                Code("lone-brace"),
                "this `}` in a string closes nothing",
                "write `}}` for the brace itself",
            ),
            Self::UnknownEscape(escape) => error(
                Code("unknown-escape"),
                format!("`{escape}` is not an escape"),
                if escape == "\\(" {
                    "insert a value with braces, as in \"x is {x}\""
                } else {
                    "strings take `\\n`, `\\t` and `\\\"`, `\\\\` for a backslash, and `{{` and `}}` for braces"
                },
            ),
            Self::BadLayout(layout) => error(
                Code("bad-layout"),
                format!("`{layout}` is not a way to pad or round a value"),
                "write `:>4`, `:<4`, `:^4` or `:04` to pad, `:.2` to round, or both, as in `:>8.2`",
            ),
            Self::ForeignQuotes => error(
                Code("wrong-quotes"),
                "a string goes between straight double quotes",
                "replace both quotes with `\"`",
            ),
            Self::ForeignComment(marker) => error(
                Code("foreign-comment"),
                format!("`{marker}` does not start a comment"),
                "start each line of a comment with `#`",
            ),
            Self::ForeignOperator { found, replacement } => error(
                Code("foreign-operator"),
                format!("`{found}` is written `{replacement}` here"),
                format!("replace `{found}` with `{replacement}`"),
            ),
            Self::Foreign { code, problem, help } => error(*code, problem, help),
            Self::OddSpace(space) => {
                let kind =
                    if matches!(space, '\u{a0}' | '\u{202f}') { "a non-breaking" } else { "an unusual" };
                error(
                    Code("unusual-space"),
                    format!("this is {kind} space (U+{:04X})", u32::from(*space)),
                    "retype the spaces on this line; text copied from a document often has these",
                )
            }
            Self::UnknownCharacter(found) => error(
                Code("unknown-character"),
                format!(
                    "the character `{}` (U+{:04X}) has no meaning here",
                    found.escape_debug(),
                    u32::from(*found)
                ),
                "remove it, or put it in a string or a comment",
            ),
            Self::MissingKeyword => error(
                Code("missing-keyword"),
                "this statement does not start with a keyword",
"write `constraint` before a rule, `var` before a variable, or `param` before a parameter",
            ),
            Self::UnknownKeyword { found, nearest } => error(
                Code("unknown-keyword"),
                format!("no statement starts with `{found}`"),
                format!("did you mean `{nearest}`?"),
            ),
            Self::ReservedWord(word) => error(
                Code("reserved-word"),
                format!("`{word}` is a reserved word, so it cannot be a name"),
                format!("choose another name, such as `{word}_value`"),
            ),
            Self::UnboundedVariable(word) => error(
                Code("unbounded-variable"),
                format!("a variable needs a finite domain, and `{word}` is not one"),
                "give the values that it may take, such as `0..100`, `{\"a\", \"b\"}`, an enum or `bool`",
            ),
            Self::Chained { first, second } if first == "!=" && second == "!=" => error(
                Code("chained-operator"),
                "`!=` does not chain",
                "write `all_different([a, b, c])`, or `a != b and b != c` if `a` may equal `c`",
            ),
            Self::Chained { first, second } => error(
                Code("chained-operator"),
                format!("`{second}` cannot follow `{first}`: only `<`, `<=`, `>` and `>=` chain"),
                format!("write `a {first} b and b {second} c`, or add parentheses"),
            ),
            Self::BadNumber(text, meant) => error(
                Code("bad-number"),
                format!("`{text}` is neither a number nor a name"),
                meant.as_ref().map_or(
"write numbers as `12`, `0.25` or `1e-3`, with no unit, and products as `2 * x`; a name starts with a letter".into(), |meant| format!("write `{meant}`")),
            ),
            Self::IntegerTooLarge => error(
                Code("number-too-large"),
                "this integer is beyond 2^62",
                "integers go up to 4_611_686_018_427_387_904; use a larger unit",
            ),
            Self::RealTooLarge => error(
                Code("number-too-large"),
                "this real is too large",
                "reals go up to about 1e308; use a larger unit",
            ),
            Self::TooDeep => error(
                Code("nested-too-deeply"),
                format!("this is nested more than {DEEPEST} levels deep"),
                "name the inner parts with `let`, or use a generator or an array",
            ),
            Self::TooManyErrors => error(
                Code("too-many-errors"),
                "there are too many errors to read on from here",
                "check that this file is a model, and fix the errors above",
            ),
        }
    }
}
