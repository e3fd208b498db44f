//! What can be wrong with data.

use std::sync::Arc;

use super::DEPTH_LIMIT;
use super::document::shortened;
use super::table::cell::Doubt;
use crate::base::calendar::{Calendar, CalendarError};
use crate::base::diagnostic::{Code, Diag, Span};
use crate::lang::syntax::messages;
use crate::lang::value::Enumeration;

messages! {
    /// A mistake in a file or a `-D` argument as such, whatever the types in the model.
    #[derive(Debug)]
    pub(super) enum SourceError {
        Json { span: Span, cause: String, fix: &'static str } => error(Code("malformed-json"),
            format!("this is not valid JSON: {cause}"), *fix) at span;
        Quote { span: Span } => error(Code("csv-quote"),
            "this quote is not closed at the end of its cell",
            "close it, and double any quote inside the cell: \"2\"\" pipe\"") at span;
        Separator { span: Span, candidates: [char; 2] } => error(Code("csv-ambiguous"),
            format!("the cells could be separated by `{}` or by `{}`", candidates[0].escape_default(), candidates[1].escape_default()),
            "add a header with the model's names, or a first line such as `sep=;`") at span;
        NoColumnRead { span: Span } => error(Code("csv-no-header"),
            "no column of this table is headed with a parameter's name",
            "head each column with a parameter's name, with `,` `;` or tabs between; or read the file as one parameter with `-D name=@FILE`") at span;
        NoKeyRead { span: Span } => error(Code("unread-file"),
            "no key of this file names a parameter or an enum",
            "put the model's names at the top level, or read the file as one parameter with `-D name=@FILE`") at span;
        MiniZinc { span: Span } => error(Code("dzn-file"),
            "this is MiniZinc data (`.dzn`), but data must be JSON, CSV or a workbook",
            "write `n = 3; cost = [4, 5];` as the JSON {\"n\": 3, \"cost\": [4, 5]}, or pass each value as in `-D n=3`") at span;
        TooDeep { span: Span } => error(Code("data-too-deep"),
            format!("the data is nested more than {DEPTH_LIMIT} deep"),
            "use one level of brackets for each dimension of the parameter") at span;
        NotAnObject { span: Span, found: String } => error(Code("data-not-an-object"),
            format!("a data file must be an object keyed by name, but this is {found}"),
            "write {\"name\": value}, or read the file as one parameter with `-D name=@FILE`") at span;
        NotADefinition { span: Span } => error(Code("malformed-define"),
            "`-D` needs a name, `=` and a value",
            "write it without spaces, as in `-D n=12`; a whole file is read with `--data FILE`") at span;
        NoElement { span: Span, name: String } => error(Code("malformed-define"),
            format!("this names no element of `{name}`"),
            "only an array or a list takes indexes, as in `-D 'demand[mon, early]=3'`") at span;
        NoSheetRead { name: String } => error(Code("unread-file"),
            format!("no sheet of `{name}` gives a parameter or an enum"),
            "name a sheet after a parameter, or head its columns with parameters' names; `-D name=@FILE#Sheet` takes any sheet");
        NoValue { span: Span, name: String } => error(Code("malformed-define"),
            format!("`-D` gives `{name}` no value"), "write the value straight after the `=`") at span;
        NotAConstant { span: Span } => error(Code("define-not-constant"),
            "`-D` cannot evaluate this",
            "use literals, members, arithmetic on numbers, ranges, sets, lists and tuples") at span;
        Arithmetic { span: Span, cause: &'static str } => error(Code("define-arithmetic"),
            format!("this has no value: {cause}"), "correct the expression, or write its value out") at span;
        WrongEnum { span: Span, found: String, target: String } => error(Code("data-type"),
            format!("`{target}` takes no member of `{found}`"),
            "write a value of the declared type") at span;
        UnknownName { span: Span, name: String } => error(Code("unknown-data-name"),
            format!("the model has no parameter or enum `{name}`"),
            format!("remove it, or declare it in the model: `param {name}: ...;`")) at span;
        Misspelt { span: Span, name: String, meant: String, declaration: Span } => error(Code("unknown-data-name"),
            format!("the model has no parameter or enum `{name}`"),
            format!("did you mean `{meant}`?")) at span, at declaration: "a similar name";
        NotAParameter { span: Span, name: String, what: &'static str, declaration: Span } => error(Code("not-a-parameter"),
            format!("data cannot give `{name}`, which is {what}"),
            "remove it, or declare it with `param`") at span, at declaration: "declared here";
        GivenTwice { span: Span, first: Span, name: String, declaration: Span } => error(Code("given-twice"),
            format!("`{name}` is given twice"),
            "keep one of the two; to override a file use one `-D`, in quotes if it holds braces") at span, at declaration: "declared here", at first: "first given here";
    }
}

messages! {
    /// Data that does not fit a declaration. `subject` names the parameter or the part of it that is wrong.
    #[derive(Debug)]
    pub(super) enum ValueError(subject: &str) {
        WrongType { expected: String, found: String, example: String } => error(Code("data-type"),
            needs(subject, expected, found), format!("write a value such as {example}"));
        Fraction { number: String } => error(Code("data-type"),
            needs(subject, "an integer", number), "write a whole number, or declare the parameter as `real`");
        TooLarge { number: String } => error(Code("data-too-large"),
            format!("{number} is too large for {subject}"),
            "use a larger unit: integers reach ±2^62, and reals ±1.7e308");
        Outside { value: String, set: String, suggestion: Option<String> } => error(Code("data-out-of-range"),
            needs(subject, &format!("a value in {set}"), value),
            suggested(suggestion, "correct the data, or widen the set in the declaration"));
        UnknownMember { name: String, of: Arc<Enumeration>, suggestion: Option<String> } => error(Code("data-unknown-member"),
            format!("`{name}`, given for {subject}, is not a member of `{}`", of.name),
            suggested(suggestion, &format!("add it to `{}`, which is {}", of.name, first_members(of))));
        TupleLength { expected: usize, found: usize } => error(Code("data-length"),
            needs(subject, &format!("a tuple of {expected} parts"), &found.to_string()),
            "give one value for each part of the declared tuple");
        NotAnArray { length: usize, found: String } => error(Code("data-type"),
            needs(subject, &format!("a list of {length}"), found), GIVE_EACH_INDEX);
        WrongLength { expected: usize, found: usize, set: Option<String> } => error(Code("data-length"),
            needs(subject, &format!("a list of {expected}"), &format!("a list of {found}")),
            set.as_ref().map_or(GIVE_EACH_INDEX.to_owned(), |set| format!("give one item for each of {set}")));
        BadRow { rank: usize, found: String } => error(Code("data-row"),
            needs(subject, &format!("rows of {} items", rank + 1), found),
            format!("a sparse array is a list of rows: [[{}value], ...]", "index, ".repeat(*rank)));
        NoSuchElement => error(Code("data-index"),
            format!("{subject} has no element at these indexes"),
            "correct the indexes, or add them to the array's index sets");
        GivenTwice { first: Span } => error(Code("given-twice"),
            format!("{subject} is given twice"), "remove one of the two") at first: "first given here";
        Missing { others: usize } => error(Code("missing-element"),
            format!("the data leaves out {subject}{}", if *others == 0 { String::new() } else { format!(" and {others} more") }),
            "give every element, or declare a default: `param ... = 0;`");
        NotMembers { found: String } => error(Code("data-type"),
            needs(subject, "a list of names", found), "list the members, such as [\"early\", \"late\"]");
        MemberTwice { name: String, first: Span } => error(Code("given-twice"),
            format!("{subject} lists `{name}` twice"), "remove one of the two") at first: "first given here";
        ClosedEnum => error(Code("closed-enum"),
            format!("the model fixes the members of {subject}, and this list differs"),
            "remove the list, or end the enum's members with `...` to let data add more");
        EmptyCell => error(Code("missing-element"),
            format!("the cell for {subject} is empty"),
            "fill it in or remove it; only a whole element may be left to a default, as in `param ... = 0;`");
        ErrorValue { text: String } => error(Code("data-type"),
            format!("the cell for {subject} holds `{text}`, a spreadsheet's error value"),
            "correct the formula, and save the file again");
        UnsavedFormula => error(Code("data-type"),
            format!("the cell for {subject} holds a formula with no saved value"),
            "open the workbook in a spreadsheet, let it calculate, and save it again");
        NotAMoment { text: String, calendar: Calendar, cause: CalendarError } => error(Code("invalid-date"),
            format!("{subject} needs a {}, but `{text}` {cause}", calendar.name()),
            format!("write it as in {}, or in a workbook format the cell as a {}", calendar.example().trim_matches('"'), calendar.name()));
        MissingPart { part: String } => error(Code("missing-element"),
            format!("the data leaves out the part `{part}` of {subject}"), "give each record every part that its type declares");
        UnreadPart { key: String } => warning(Code("unread-column"),
            format!("nothing reads the key `{key}` in {subject}"), "remove it, or add such a part to the record's type");
        OneOrSeveral { text: String } => error(Code("data-ambiguous-name"),
            format!("`{text}` could be one member of {subject}, or one for each word"),
            "put `;` between names, or after a name that stands alone; or list the enum's members");
        Misspelt { rare: String, frequent: String, uses: usize } => error(Code("data-misspelt-member"),
            format!("`{rare}` could be a new member of {subject}, or a slip for `{frequent}`, which is used {uses} times"),
            "correct it; if both are members, list them in the model or under the enum's name in the data");
        Doubtful { text: String, doubt: Doubt } => error(Code("csv-number"),
            format!("{subject} needs a plain number, but `{text}` {}", doubt.row().0), doubt.row().1);
        AmbiguousMember { name: String, members: [String; 2] } => error(Code("data-ambiguous-name"),
            format!("`{name}`, given for {subject}, could mean `{}` or `{}`", members[0], members[1]),
            "write the member exactly as the enum does");
    }
}

const GIVE_EACH_INDEX: &str = "give a list with one item for each index, or an object keyed by index";

fn needs(subject: &str, needed: &str, found: &str) -> String {
    format!("{subject} needs {needed}, but the data gives {found}")
}

fn suggested(near: &Option<String>, otherwise: &str) -> String {
    near.as_ref().map_or(otherwise.to_owned(), |near| format!("did you mean `{near}`?"))
}

impl ValueError {
    pub(super) fn diagnostic(self, subject: &str, span: Span, declaration: Span) -> Diag {
        let mut diagnostic = self.describe(subject).label(span, "").label(declaration, "declared here");
        diagnostic.labels.rotate_right(2);
        diagnostic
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
}

fn first_members(enumeration: &Enumeration) -> String {
    const SHOWN: usize = 8;
    let shown: Vec<_> = enumeration.members.iter().take(SHOWN).map(|member| shortened(member)).collect();
    format!("{{{}{}}}", shown.join(", "), if enumeration.members.len() > SHOWN { ", ..." } else { "" })
}

messages! {
    /// A mistake in a file of values for variables, above the level of one value.
    #[derive(Debug)]
    pub(super) enum AssignmentError {
        NotAnObject { span: Span, found: String } => error(Code("data-not-an-object"),
            format!("a solution must be an object keyed by variable, but this is {found}"),
            "write {\"name\": value}, or save what `cspc solve --format json` prints") at span;
        NoSolution { span: Span, status: String } => error(Code("result-without-solution"),
            format!("this result holds no solution: its status is `{status}`"),
            "use the result of a run that found a solution, and had no `--count`") at span;
        NoSheet { name: String } => error(Code("result-without-solution"),
            format!("no sheet of `{name}` is named after a variable"),
            "use a workbook that `cspc solve -o FILE.xlsx` wrote for a solution, or name a sheet after each variable");
        UnknownVariable { span: Span, name: String, suggestion: Option<String> } => error(Code("unknown-variable"),
            format!("the model has no variable `{name}`"),
            suggested(suggestion, "remove it; parameters are given with `-D` or `--data`")) at span;
        MissingVariable { span: Span, name: String, declaration: Span } => error(Code("missing-variable"),
            format!("the solution gives `{name}` no value"),
            "give every variable a value; `cspc solve --hint` completes a partial solution") at span, at declaration: "declared here";
        Skipped { first: String, others: usize } => warning(Code("hint-skipped"),
            format!("part of the hint is skipped: {first}{}", if *others == 0 { String::new() } else { format!(" (and {others} more)") }),
            "the rest is used; if the model has not changed since, check the spelling and the data");
    }
}
