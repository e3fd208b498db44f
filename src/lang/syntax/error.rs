//! What can be wrong with the text of a model.

use super::messages;
use super::nesting::DEEPEST;
use crate::base::diagnostic::{Code, Diag, Span};

messages! {
    #[derive(Debug)]
    pub(super) enum SyntaxError {
        MissingSemicolon => error(Code("missing-semicolon"),
            "this statement has no closing `;`", "add `;` at its end");
        /// `example` is a well-formed statement of the same kind, if the mistake is in the statement's own parts.
        Unexpected { found: String, expected: String, example: Option<&'static str> } => error(Code("unexpected-token"),
            format!("expected {expected}, but found {found}"),
            format!("write {expected} here{}", example.map_or(String::new(), |it| format!(", as in `{it}`"))));
        UnclosedBracket { opener: String, closer: &'static str, found: Span } => error(Code("unclosed-bracket"),
            format!("this `{opener}` is never closed"),
            format!("add the matching `{closer}`")) at found: &format!("no `{closer}` before this");
        UnmatchedBracket(closer: String) => error(Code("unmatched-bracket"),
            format!("this `{closer}` closes nothing"), "remove it, or add the bracket that it should close");
        PartTwice(name: String) => error(Code("redeclared"),
            format!("this record has two parts named `{name}`"), "rename one of them");
        SharedDefault => error(Code("unexpected-token"),
            "several parameters in one statement take no default",
            "give each a statement of its own, as in `param low: int = 1; param high: int = 9;`");
        StrayStep => error(Code("unexpected-token"),
            "`step` follows only a range", "write the range first, as in `1..9 step 2`");
        ComputedPath => error(Code("not-constant"),
            "the name of an included file cannot hold an insertion", "write it out, as in `include \"rules.csp\";`");
        UnclosedBlock => error(Code("unclosed-block"),
            "this block's `{` is never closed", "add `}` after the block's last statement");
        MissingBlock { uses_range: bool } => error(Code("missing-block"),
            "the statements of a `for`, `if` or `else` go between `{` and `}`",
            if *uses_range {
                "write `for i in 1..n { ... }`, or `for i in 0..<n { ... }` to count as `range(n)` does"
            } else {
                "write `for i in 1..n { ... }` or `if condition { ... }`; for a condition on variables, `constraint condition implies rule;`"
            });
        StrayElse => error(Code("stray-else"),
            "this `else` follows no `if` block", "put it right after the `}` of an `if` block");
        MissingElse => error(Code("missing-else"),
            "this `if` has no `else`, so it has no value when its condition is false",
            "add `else value`; for a rule that applies only sometimes, write `condition implies rule`");
        UnclosedString => error(Code("unclosed-string"),
            "this string has no closing quote",
            "add `\"` before the end of the line; for a line break inside a string, write `\\n`");
        UnclosedInsertion => error(Code("unclosed-insertion"),
            "this `{` in a string is never closed",
            "add `}` after the inserted expression, or write `{{` for the brace itself");
        LoneBrace => error(Code("lone-brace"),
            "this `}` in a string closes nothing", "write `}}` for the brace itself");
        UnknownEscape(escape: String) => error(Code("unknown-escape"),
            format!("`{escape}` is not an escape"),
            if escape == "\\(" {
                "insert a value with braces, as in \"x is {x}\""
            } else {
                "strings take `\\n`, `\\t` and `\\\"`, `\\\\` for a backslash, and `{{` and `}}` for braces"
            });
        BadLayout(layout: String) => error(Code("bad-layout"),
            format!("`{layout}` is not a way to pad or round a value"),
            "write `:>4`, `:<4`, `:^4` or `:04` to pad, `:.2` to round, or both, as in `:>8.2`");
        ForeignQuotes => error(Code("wrong-quotes"),
            "a string goes between straight double quotes", "replace both quotes with `\"`");
        ForeignComment(marker: &'static str) => error(Code("foreign-comment"),
            format!("`{marker}` does not start a comment"), "start each line of a comment with `#`");
        ForeignOperator { found: String, replacement: &'static str } => error(Code("foreign-operator"),
            format!("`{found}` is written `{replacement}` here"),
            format!("replace `{found}` with `{replacement}`"));
        /// A construct of another language: what does not exist here, and what to write.
        Foreign { code: Code, problem: String, help: String } => error(*code, problem, help);
        OddSpace(space: char) => error(Code("unusual-space"),
            match space {
                '\u{a0}' | '\u{202f}' => format!("this is a non-breaking space (U+{:04X})", u32::from(*space)),
                _ => format!("this is an unusual space (U+{:04X})", u32::from(*space)),
            },
            "retype the spaces on this line; text copied from a document often has these");
        UnknownCharacter(found: char) => error(Code("unknown-character"),
            format!("the character `{}` (U+{:04X}) has no meaning here", found.escape_debug(), u32::from(*found)),
            "remove it, or put it in a string or a comment");
        MissingKeyword => error(Code("missing-keyword"),
            "this statement does not start with a keyword",
            "write `constraint` before a rule, `var` before a variable, or `param` before a parameter");
        UnknownKeyword { found: String, nearest: &'static str } => error(Code("unknown-keyword"),
            format!("no statement starts with `{found}`"), format!("did you mean `{nearest}`?"));
        ReservedWord(word: String) => error(Code("reserved-word"),
            format!("`{word}` is a reserved word, so it cannot be a name"),
            format!("choose another name, such as `{word}_value`"));
        UnboundedVariable(word: String) => error(Code("unbounded-variable"),
            format!("a variable needs a finite domain, and `{word}` is not one"),
            "give the values that it may take, such as `0..100`, `{\"a\", \"b\"}`, an enum or `bool`");
        ChainedNotEqual => error(Code("chained-operator"),
            "`!=` does not chain",
            "write `all_different([a, b, c])`, or `a != b and b != c` if `a` may equal `c`");
        Chained { first: String, second: String } => error(Code("chained-operator"),
            format!("`{second}` cannot follow `{first}`: only `<`, `<=`, `>` and `>=` chain"),
            format!("write `a {first} b and b {second} c`, or add parentheses"));
        /// With what was meant, if that is plain.
        BadNumber(text: String, meant: Option<String>) => error(Code("bad-number"),
            format!("`{text}` is neither a number nor a name"),
            meant.as_ref().map_or("write numbers as `12`, `0.25` or `1e-3`, with no unit, and products as `2 * x`; a name starts with a letter".into(), |meant| format!("write `{meant}`")));
        IntegerTooLarge => error(Code("number-too-large"),
            "this integer is beyond 2^62", "integers go up to 4_611_686_018_427_387_904; use a larger unit");
        RealTooLarge => error(Code("number-too-large"),
            "this real is too large", "reals go up to about 1e308; use a larger unit");
        TooDeep => error(Code("nested-too-deeply"),
            format!("this is nested more than {DEEPEST} levels deep"),
            "name the inner parts with `let`, or use a generator or an array");
        TooManyErrors => error(Code("too-many-errors"),
            "there are too many errors to read on from here",
            "check that this file is a model, and fix the errors above");
    }
}

#[derive(Debug)]
pub(super) struct Mistake {
    pub(super) error: SyntaxError,
    pub(super) span: Span,
    /// In place of the error's own.
    pub(super) help: Option<String>,
}

impl From<Mistake> for Diag {
    fn from(Mistake { error, span, help }: Mistake) -> Self {
        let caption = match error {
            SyntaxError::MissingSemicolon => "`;` belongs after this",
            SyntaxError::UnclosedBracket { .. } => "opened here",
            _ => "",
        };
        let mut diagnostic = error.describe().label(span, caption);
        // The place to fix comes first.
        diagnostic.labels.rotate_right(1);
        Self { help: help.or(diagnostic.help), ..diagnostic }
    }
}

impl SyntaxError {
    pub(super) fn at(self, span: Span) -> Mistake {
        Mistake { error: self, span, help: None }
    }
}
