//! What can be wrong with data.

use std::sync::Arc;

use super::DEPTH_LIMIT;
use super::document::shortened;
use super::table::cell::Doubt;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::lang::value::Enumeration;

/// A mistake in a file or a `-D` argument as such, whatever the types in the model.
#[derive(Debug)]
pub(super) enum SourceError {
    Json { span: Span, cause: String, fix: &'static str },
    Quote { span: Span },
    Separator { span: Span, candidates: [char; 2] },
    NothingRead { span: Span, is_table: bool },
    MiniZinc { span: Span },
    TooDeep { span: Span },
    NotAnObject { span: Span, found: String },
    NotADefinition { span: Span },
    NoValue { span: Span, name: String },
    NotAConstant { span: Span },
    Arithmetic { span: Span, cause: &'static str },
    WrongEnum { span: Span, found: String, target: String },
    UnknownName { span: Span, name: String, suggestion: Option<(String, Span)> },
    NotAParameter { span: Span, name: String, what: &'static str, declaration: Span },
    GivenTwice { span: Span, first: Span, name: String, declaration: Span },
}

impl From<SourceError> for Diagnostic {
    fn from(error: SourceError) -> Self {
        let at = |span, code, message: String| Self::error(code, message).label(span, "");
        match error {
            SourceError::Json { span, cause, fix } => {
                at(span, Code("malformed-json"), format!("this is not valid JSON: {cause}")).help(fix)
            }
            SourceError::Quote { span } => {
                at(span, Code("csv-quote"), "this quote is not closed at the end of its cell".to_owned())
                    .help("close it, and double any quote inside the cell: \"2\"\" pipe\"")
            }
            SourceError::Separator { span, candidates } => {
                let [first, second] = candidates.map(char::escape_default);
                at(span, Code("csv-ambiguous"), format!("the cells could be separated by `{first}` or by `{second}`"))
                    .help("add a header with the model's names, or a first line such as `sep=;`")
            }
            SourceError::NothingRead { span, is_table: true } => {
                at(span, Code("csv-no-header"), "no column of this table is headed with a parameter's name".to_owned())
                    .help("head each column with a parameter's name, with `,` `;` or tabs between; or read the file as one parameter with `-D name=@FILE`")
            }
            SourceError::NothingRead { span, is_table: false } => {
                at(span, Code("unread-file"), "no key of this file names a parameter or an enum".to_owned())
                    .help("put the model's names at the top level, or read the file as one parameter with `-D name=@FILE`")
            }
            SourceError::MiniZinc { span } => {
                at(span, Code("dzn-file"), "this is MiniZinc data (`.dzn`), but data must be JSON or CSV".to_owned())
                    .help("write `n = 3; cost = [4, 5];` as the JSON {\"n\": 3, \"cost\": [4, 5]}, or pass each value as in `-D n=3`")
            }
            SourceError::TooDeep { span } => {
                at(span, Code("data-too-deep"), format!("the data is nested more than {DEPTH_LIMIT} deep"))
                    .help("use one level of brackets for each dimension of the parameter")
            }
            SourceError::NotAnObject { span, found } => {
                let message = format!("a data file must be an object keyed by name, but this is {found}");
                at(span, Code("data-not-an-object"), message)
                    .help("write {\"name\": value}, or read the file as one parameter with `-D name=@FILE`")
            }
            SourceError::NotADefinition { span } => {
                at(span, Code("malformed-define"), "`-D` needs a name, `=` and a value".to_owned())
                    .help("write it without spaces, as in `-D n=12`; a whole file is read with `--data FILE`")
            }
            SourceError::NoValue { span, name } => {
                at(span, Code("malformed-define"), format!("`-D` gives `{name}` no value"))
                    .help("write the value straight after the `=`")
            }
            SourceError::NotAConstant { span } => {
                at(span, Code("define-not-constant"), "`-D` cannot evaluate this".to_owned())
                    .help("use literals, members, arithmetic on numbers, ranges, sets, lists and tuples")
            }
            SourceError::Arithmetic { span, cause } => {
                at(span, Code("define-arithmetic"), format!("this has no value: {cause}"))
                    .help("correct the expression, or write its value out")
            }
            SourceError::WrongEnum { span, found, target } => {
                at(span, Code("data-type"), format!("`{target}` takes no member of `{found}`"))
                    .help("write a value of the declared type")
            }
            SourceError::UnknownName { span, name, suggestion } => {
                let message = format!("the model has no parameter or enum `{name}`");
                let unknown = at(span, Code("unknown-data-name"), message);
                match suggestion {
                    Some((near, span)) => {
                        unknown.label(span, "a similar name").help(format!("did you mean `{near}`?"))
                    }
                    None => {
                        unknown.help(format!("remove it, or declare it in the model: `param {name}: ...;`"))
                    }
                }
            }
            SourceError::NotAParameter { span, name, what, declaration } => {
                at(span, Code("not-a-parameter"), format!("data cannot give `{name}`, which is {what}"))
                    .label(declaration, "declared here")
                    .help("remove it, or declare it with `param`")
            }
            SourceError::GivenTwice { span, first, name, declaration } => {
                at(span, Code("given-twice"), format!("`{name}` is given twice"))
                    .label(declaration, "declared here")
                    .label(first, "first given here")
                    .help(
                        "keep one of the two; to override a file use one `-D`, in quotes if it holds braces",
                    )
            }
        }
    }
}

/// Data that does not fit a declaration.
#[derive(Debug)]
pub(super) enum ValueError {
    WrongType { expected: String, found: String, example: String },
    Fraction { number: String },
    TooLarge { number: String },
    Outside { value: String, set: String, suggestion: Option<String> },
    UnknownMember { name: String, of: Arc<Enumeration>, suggestion: Option<String> },
    TupleLength { expected: usize, found: usize },
    NotAnArray { length: usize, found: String },
    WrongLength { expected: usize, found: usize, set: Option<String> },
    BadRow { rank: usize, found: String },
    NoSuchElement,
    GivenTwice { first: Span },
    Missing { others: usize },
    NotMembers { found: String },
    MemberTwice { name: String, first: Span },
    ClosedEnum,
    EmptyCell,
    ErrorValue { text: String },
    OneOrSeveral { text: String },
    Misspelt { rare: String, frequent: String, uses: usize },
    Doubtful { text: String, doubt: Doubt },
    AmbiguousMember { name: String, members: [String; 2] },
}

impl ValueError {
    /// `subject` names the parameter or the part of it that is wrong.
    pub(super) fn diagnostic(self, subject: &str, span: Span, declaration: Span) -> Diagnostic {
        let (code, message) = self.cause(subject);
        let diagnostic = Diagnostic::error(code, message)
            .label(span, "")
            .label(declaration, "declared here")
            .help(self.fix());
        match self {
            Self::GivenTwice { first } | Self::MemberTwice { first, .. } => {
                diagnostic.label(first, "first given here")
            }
            _ => diagnostic,
        }
    }

    /// Whether a solution of the same model with other data could have this mistake.
    pub(super) fn may_be_outdated(&self) -> bool {
        matches!(
            self,
            Self::Outside { .. }
                | Self::UnknownMember { .. }
                | Self::WrongLength { .. }
                | Self::NoSuchElement
        )
    }

    /// The help for a variable's value, where that for a parameter's would mislead.
    pub(super) fn fix_in_solution(&self) -> Option<String> {
        let fix = match self {
            Self::Fraction { .. } => "write a whole number",
            Self::Missing { .. } => {
                "give every element a value; `cspc solve --hint` completes a partial solution"
            }
            Self::Outside { suggestion: None, .. }
            | Self::UnknownMember { suggestion: None, .. }
            | Self::NoSuchElement => {
                "correct the solution, or give the model the data that it was solved with"
            }
            _ => return None,
        };
        Some(fix.to_owned())
    }

    fn cause(&self, subject: &str) -> (Code, String) {
        let gives =
            |needed: &str, found: &str| format!("{subject} needs {needed}, but the data gives {found}");
        match self {
            Self::WrongType { expected, found, .. } => (Code("data-type"), gives(expected, found)),
            Self::Fraction { number } => (Code("data-type"), gives("an integer", number)),
            Self::TooLarge { number } => {
                (Code("data-too-large"), format!("{number} is too large for {subject}"))
            }
            Self::Outside { value, set, .. } => {
                (Code("data-out-of-range"), gives(&format!("a value in {set}"), value))
            }
            Self::UnknownMember { name, of, .. } => (
                Code("data-unknown-member"),
                format!("`{name}`, given for {subject}, is not a member of `{}`", of.name),
            ),
            Self::TupleLength { expected, found } => {
                (Code("data-length"), gives(&format!("a tuple of {expected} parts"), &found.to_string()))
            }
            Self::NotAnArray { length, found } => {
                (Code("data-type"), gives(&format!("a list of {length}"), found))
            }
            Self::WrongLength { expected, found, .. } => {
                (Code("data-length"), gives(&format!("a list of {expected}"), &format!("a list of {found}")))
            }
            Self::BadRow { rank, found } => {
                (Code("data-row"), gives(&format!("rows of {} items", rank + 1), found))
            }
            Self::NoSuchElement => (Code("data-index"), format!("{subject} has no element at these indexes")),
            Self::GivenTwice { .. } => (Code("given-twice"), format!("{subject} is given twice")),
            Self::Missing { others: 0 } => {
                (Code("missing-element"), format!("the data leaves out {subject}"))
            }
            Self::Missing { others } => {
                (Code("missing-element"), format!("the data leaves out {subject} and {others} more"))
            }
            Self::NotMembers { found } => (Code("data-type"), gives("a list of names", found)),
            Self::MemberTwice { name, .. } => {
                (Code("given-twice"), format!("{subject} lists `{name}` twice"))
            }
            Self::ErrorValue { text } => (
                Code("data-type"),
                format!("the cell for {subject} holds `{text}`, a spreadsheet's error value"),
            ),
            Self::OneOrSeveral { text } => (
                Code("data-ambiguous-name"),
                format!("`{text}` could be one member of {subject}, or one for each word"),
            ),
            Self::Misspelt { rare, frequent, uses } => (
                Code("data-misspelt-member"),
                format!(
                    "`{rare}` could be a new member of {subject}, or a slip for `{frequent}`, which is used {uses} times"
                ),
            ),
            Self::EmptyCell => (Code("missing-element"), format!("the cell for {subject} is empty")),
            Self::Doubtful { text, doubt } => (
                Code("csv-number"),
                format!("{subject} needs a plain number, but `{text}` {}", doubt.cause()),
            ),
            Self::AmbiguousMember { name, members: [first, second] } => (
                Code("data-ambiguous-name"),
                format!("`{name}`, given for {subject}, could mean `{first}` or `{second}`"),
            ),
            Self::ClosedEnum => (
                Code("closed-enum"),
                format!("the model fixes the members of {subject}, and this list differs"),
            ),
        }
    }

    fn fix(&self) -> String {
        match self {
            Self::WrongType { example, .. } => format!("write a value such as {example}"),
            Self::Fraction { .. } => "write a whole number, or declare the parameter as `real`".to_owned(),
            Self::TooLarge { .. } => "use a larger unit: integers reach ±2^62, and reals ±1.7e308".to_owned(),
            Self::Outside { suggestion: Some(near), .. }
            | Self::UnknownMember { suggestion: Some(near), .. } => {
                format!("did you mean `{near}`?")
            }
            Self::Outside { .. } => "correct the data, or widen the set in the declaration".to_owned(),
            Self::UnknownMember { of, .. } => {
                format!("add it to `{}`, which is {}", of.name, first_members(of))
            }
            Self::TupleLength { .. } => "give one value for each part of the declared tuple".to_owned(),
            Self::WrongLength { set: Some(set), .. } => format!("give one item for each of {set}"),
            Self::WrongLength { .. } | Self::NotAnArray { .. } => {
                "give a list with one item for each index, or an object keyed by index".to_owned()
            }
            Self::BadRow { rank, .. } => {
                format!("a sparse array is a list of rows: [[{}value], ...]", "index, ".repeat(*rank))
            }
            Self::NoSuchElement => "correct the indexes, or add them to the array's index sets".to_owned(),
            Self::GivenTwice { .. } | Self::MemberTwice { .. } => "remove one of the two".to_owned(),
            Self::Missing { .. } => "give every element, or declare a default: `param ... = 0;`".to_owned(),
            Self::NotMembers { .. } => "list the members, such as [\"early\", \"late\"]".to_owned(),
            Self::EmptyCell => {
                "fill it in or remove it; only a whole element may be left to a default, as in `param ... = 0;`".to_owned()
            }
            Self::ErrorValue { .. } => "correct the formula, and save the file again".to_owned(),
            Self::OneOrSeveral { .. } => {
                "put `;` between names, or after a name that stands alone; or list the enum's members"
                    .to_owned()
            }
            Self::Misspelt { .. } => {
                "correct it; if both are members, list them in the model or under the enum's name in the data"
                    .to_owned()
            }
            Self::Doubtful { doubt, .. } => doubt.fix().to_owned(),
            Self::AmbiguousMember { .. } => "write the member exactly as the enum does".to_owned(),
            Self::ClosedEnum => {
                "remove the list, or end the enum's members with `...` to let data add more".to_owned()
            }
        }
    }
}

fn first_members(enumeration: &Enumeration) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = enumeration.members.iter().take(SHOWN).map(|member| shortened(member)).collect();
    format!("{{{}{}}}", shown.join(", "), if enumeration.members.len() > SHOWN { ", ..." } else { "" })
}

/// A mistake in a file of values for variables, above the level of one value.
#[derive(Debug)]
pub(super) enum AssignmentError {
    NotAnObject { span: Span, found: String },
    NoSolution { span: Span, status: String },
    UnknownVariable { span: Span, name: String, suggestion: Option<String> },
    MissingVariable { span: Span, name: String, declaration: Span },
    GivenTwice { span: Span, first: Span, name: String, declaration: Span },
    Skipped { first: Diagnostic, others: usize },
}

impl From<AssignmentError> for Diagnostic {
    fn from(error: AssignmentError) -> Self {
        let at = |span, code, message: String| Self::error(code, message).label(span, "");
        match error {
            AssignmentError::NotAnObject { span, found } => {
                let message = format!("a solution must be an object keyed by variable, but this is {found}");
                at(span, Code("data-not-an-object"), message)
                    .help("write {\"name\": value}, or save what `cspc solve --format json` prints")
            }
            AssignmentError::NoSolution { span, status } => at(
                span,
                Code("result-without-solution"),
                format!("this result holds no solution: its status is `{status}`"),
            )
            .help("use the result of a run that found a solution, and had no `--count`"),
            AssignmentError::UnknownVariable { span, name, suggestion } => {
                at(span, Code("unknown-variable"), format!("the model has no variable `{name}`")).help(
                    suggestion.map_or_else(
                        || "remove it; parameters are given with `-D` or `--data`".to_owned(),
                        |near| format!("did you mean `{near}`?"),
                    ),
                )
            }
            AssignmentError::MissingVariable { span, name, declaration } => {
                at(span, Code("missing-variable"), format!("the solution gives `{name}` no value"))
                    .label(declaration, "declared here")
                    .help("give every variable a value; `cspc solve --hint` completes a partial solution")
            }
            AssignmentError::GivenTwice { span, first, name, declaration } => {
                Self::from(SourceError::GivenTwice { span, first, name, declaration })
                    .help("remove one of the two")
            }
            AssignmentError::Skipped { first, others } => {
                let more = if others == 0 { String::new() } else { format!(" (and {others} more)") };
                let message = format!("part of the hint is skipped: {}{more}", first.message);
                Self { labels: first.labels, ..Self::warning(Code("hint-skipped"), message) }.help(
                    "the rest is used; if the model has not changed since, check the spelling and the data",
                )
            }
        }
    }
}
