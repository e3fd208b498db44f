//! What can go wrong once values are known.

use std::sync::Arc;

use super::inexact::Inexactness;
use super::limits::SizeLimit;
use crate::base::calendar::{Calendar, CalendarError};
use crate::base::diagnostic::{Code, Diag, Reported, Span, grouped, nearest};
use crate::lang::check::ir::{Program, SlotId};
use crate::lang::syntax::messages;
use crate::lang::value::{Enumeration, Set, Val};

pub(super) type Eval<T> = Result<T, Halt>;

/// Why an evaluation ended without a value.
#[derive(Debug)]
pub(super) enum Halt {
    Fault(Box<LocatedError>),
    /// It read a name that has no value, because of an earlier error or for lack of data.
    Unavailable,
    Stopped,
}

impl From<Reported> for Halt {
    fn from(_: Reported) -> Self {
        Self::Unavailable
    }
}

impl Halt {
    /// Whether this is an undefined value, which an output or a variable index absorbs.
    pub(super) fn is_undefined(&self) -> bool {
        use EvalError::*;
        let Self::Fault(fault) = self else { return false };
        matches!(
            fault.problem,
            IndexOutside { .. }
                | NoSuchElement { .. }
                | DivisionByZero
                | NoItems { .. }
                | NotAmong(_)
                | NoNeighbour { .. }
                | OutsideRealDomain { .. }
                | Undefined
        )
    }

    /// Adds context on the way out, so that success pays nothing for it.
    pub(super) fn with(mut self, add: impl FnOnce(&mut LocatedError)) -> Self {
        if let Self::Fault(fault) = &mut self {
            add(fault);
        }
        self
    }
}

#[derive(Debug)]
pub(super) struct LocatedError {
    pub(super) problem: EvalError,
    pub(super) span: Span,
    /// Innermost first.
    pub(super) bindings: Vec<(SlotId, Val)>,
    /// The calls of `def` functions that led here, innermost first.
    pub(super) calls: Vec<Span>,
    /// Within a loop over a collection: whether it arose in an expression that no element bears on.
    pub(super) is_constant: bool,
}

messages! {
    #[derive(Debug)]
    pub(super) enum EvalError(span: &Span, program: &Program, has_bindings: bool) {
        IndexOutside { array: Option<SlotId>, index: Val, indexes: Arc<Set> } => error(Code("index-out-of-range"),
            format!("the index {} is outside {}, which has the indexes {}", index.quoted(), array_name(program, *array), indexes.describe()),
            index_advice(&index.quoted(), indexes, has_bindings)) at span: &format!("this is {}", index.quoted());
        NoSuchElement { array: Option<SlotId>, key: Vec<Val> } => error(Code("missing-element"),
            format!("{} has no element [{}]", array_name(program, *array), Vec::from_iter(key.iter().map(Val::quoted)).join(", ")),
            "a sparse array has only the elements that its declaration picks; loop over `indexes(...)` of it, or repeat its `where`")
            at span: "no such element";
        DivisionByZero => error(Code("division-by-zero"),
            "division by zero",
            "guard the division, as in `if d == 0 then 0 else n div d`, or `require` a divisor other than 0") at span: "this is 0";
        NoItems { function: &'static str } => error(Code("no-items"),
            format!("`{function}` has no items to choose from"),
            format!("add a fallback item, as in `{function}([0] ++ [...])`, or guard it with `if`")) at span: "this has no items";
        NotAmong(value: String) => error(Code("missing-element"),
            format!("{value} is not in this list, so it has no position"),
            "test for it first, as in `if x in xs then position(xs, x) else 0`") at span: "no such element";
        NoNeighbour { member: Val, side: &'static str, end: &'static str } => error(Code("no-neighbour"),
            format!("no member comes {side} `{member}`"),
            format!("leave the {end} member out with a `where` or an `if`")) at span: &format!("`{member}` is the {end}");
        OutsideRealDomain { function: &'static str, value: f64 } => error(Code("undefined-real"),
            format!("`{function}` is undefined for {value}"),
            "`sqrt` needs a number that is 0 or more, and `log` one above 0") at span: "undefined";
        /// A value that is undefined in an output, where it is no error. Only `cycle` can give one elsewhere.
        Undefined => error(Code("not-a-cycle"),
            "these successors never return to the first index",
            "`cycle` needs successors that form a loop, as `circuit` makes them") at span: "no way back";
        IntegerOverflow => error(Code("integer-overflow"),
            "this value is beyond ±2^62",
            "integers are exact up to 2^62, about 4.6e18; use larger units") at span: "too large";
        RangeOverflow => error(Code("integer-overflow"),
            "over the declared domains, this can go beyond ±2^62",
            "integers are exact up to 2^62, about 4.6e18; narrow the domains of its variables") at span: "its range is too large";
        RealOverflow => error(Code("real-overflow"),
            "this value is too large for a real",
            "reals go up to about 1.8e308; split a large weight into several `factor` statements") at span: "too large";
        Inexact(cause: Inexactness) => error(Code("inexact-real"),
            match cause {
                Inexactness::Function(name) => format!("`{name}` is not exact, so only a `factor` or an `output` may use this"),
                Inexactness::VariableDivisor => "a division by a variable is not exact, so only a `factor` or an `output` may use this".into(),
                Inexactness::Constant => "this computes with a variable and a real that is not exact, such as a root or one of over 18 digits".into(),
                Inexactness::TooManyDigits => "to be exact over the declared domains, this needs integers beyond ±2^62".into(),
            },
            match cause {
                Inexactness::VariableDivisor => "multiply both sides by the divisor, as in `a == 2 * b`, or round, as in `round(a / b, 2)`; `div` drops the remainder",
                _ => "round the real to the digits that matter, as in `round(r, 2)`, which is exact",
            }) at span: "not exact";
        TooWideToRound(most: u64) => error(Code("inexact-real"),
            format!("a real that is not exact is rounded here, and its integers have more than {} combinations of values", grouped(*most)),
            "narrow the domains, or round each constant and each function on its own") at span;
        Digits(digits: i64) => error(Code("integer-overflow"),
            format!("a real cannot be rounded to {digits} digits"), "ask for between -18 and 18") at span;
        NotAMoment { text: String, calendar: Calendar, cause: CalendarError } => error(Code("invalid-date"),
            format!("a {} is needed, but `{text}` {cause}", calendar.name()),
            format!("write a {} such as {}", calendar.name(), calendar.example())) at span;
        NotAnInteger(text: String) => error(Code("not-an-integer"),
            format!("{text:?} does not spell an integer"),
            "`int` takes digits, perhaps after a sign; test for other text first, as in `if mark != \".\"`") at span;
        EmptySeparator => error(Code("empty-separator"),
            "`split` cannot take an empty separator", "`chars(s)` gives a list of a string's characters") at span;
        Step(step: i64) => error(Code("invalid-step"),
            format!("a step must be 1 or more, but this is {step}"),
            "a set has no direction; for a list that counts down, write `reverse(1..9 step 2)`") at span;
        NegativeExponent(exponent: i64) => error(Code("negative-exponent"),
            format!("the exponent {exponent} is negative"),
            "for a reciprocal, write `1 / x ^ n`") at span: "must be 0 or more";
        UnknownMember { enumeration: Arc<Enumeration>, name: String } => error(Code("member-not-in-data"),
            format!("`{name}` is not a member of `{}`", enumeration.name),
            match nearest(name, enumeration.members.iter().map(String::as_str)) {
                Some(member) => format!("did you mean `{member}`?"),
                None => format!("its members are {}", Set::all_members(enumeration.clone()).first_elements()),
            }) at span: "unknown member";
        EmptyDomain { variable: SlotId, domain: Arc<Set> } => error(Code("empty-domain"),
            format!("the domain of `{}` is empty", program.name(*variable).text),
            "a variable needs at least one value; in `a..b`, `a` must not be above `b`")
            at span: &domain.enumeration().map_or(format!("this is {}", domain.describe()), |_| "no members".into());
        RequirementFailed(message: Option<String>) => error(Code("requirement-failed"),
            message.as_deref().unwrap_or("a requirement does not hold"),
            "change the parameters so that the requirement holds") at span: "this is false";
        DefaultOutsideType { parameter: SlotId, value: String, allowed: String } => error(Code("default-outside-type"),
            format!("the default {value} of `{}` is outside {allowed}", program.name(*parameter).text),
            format!("give a value in {allowed}, or widen the parameter's type")) at span: &format!("this gives {value}");
        DefaultLength { parameter: SlotId, found: usize, wanted: u64 } => error(Code("default-length"),
            format!("the default of `{}` has {found} items where its indexes need {wanted}", program.name(*parameter).text),
            format!("give {wanted} items, or change the index set")) at span: &format!("{found} items");
        MissingParameter(name: String) => error(Code("missing-data"),
            format!("the parameter `{name}` has no value"),
            format!("pass `-D {name}=VALUE`, or `--data FILE`, or add a default: `= VALUE`"))
            at span: "no default, and no data gives it";
        MissingMembers(name: String) => error(Code("missing-data"),
            format!("the enum `{name}` has no members"),
            format!("pass `--data FILE` or `-D {name}=@FILE`, or list them: `enum {name} = {{a, b}};`"))
            at span: "no data gives them";
        /// With the value found, if the assignments were few enough to try.
        NegativeFactor(value: Option<f64>) => error(Code("negative-factor"),
            "this factor can be negative",
            "a weight is 0 or more; write `max(0, ...)` to rule such values out, or `exp(...)` to turn a score into a weight")
            at span: &value.map_or("its range goes below 0".into(), |value| format!("this can be {value}"));
        /// A variable decides which set or list this is, and the operation needs to know.
        VariableShape => error(Code("variable-shape"),
            "a variable decides which items this has",
            "loop over every candidate, and pick with `where`, as in `f(i) for i in All where i in sets[x]`")
            at span: "its items must be known here";
        TooLarge(limit: SizeLimit) => error(Code("model-too-large"),
            format!("the model needs more than {} {}", grouped(limit.row().0), limit.row().1),
            limit.row().2) at span: "the limit is passed here";
        AlwaysTrue => warning(Code("always-true"),
            "this constraint is always true",
            "every value of the domains meets it; check it for a slip, or remove it") at span;
        AlwaysFalse => warning(Code("always-false"),
            "this constraint is always false",
            "no value of the domains meets it, so the model has no solution") at span;
        LoopNeverRuns => warning(Code("loop-never-runs"),
            "this loop never runs",
            "a set is empty or the `where` is never true; `a..b` is empty when `a` is above `b`") at span;
    }
}

impl EvalError {
    pub(super) fn at(self, span: Span) -> Halt {
        Halt::Fault(Box::new(self.into_fault(span)))
    }

    pub(super) fn into_fault(self, span: Span) -> LocatedError {
        LocatedError { problem: self, span, bindings: Vec::new(), calls: Vec::new(), is_constant: false }
    }
}

/// Without bindings there is no loop to narrow.
fn index_advice(index: &str, indexes: &Set, has_bindings: bool) -> String {
    let (cause, guard) = match index {
        "0" if indexes.counts_from_one() => ("these indexes start at 1, not 0; ", "i > 1"),
        _ if index.starts_with('-') && indexes.counts_from_one() => {
            ("a negative index does not count from the end, and the last element is `a[size(a)]`; ", "i > 1")
        }
        _ => ("", "i < n"),
    };
    if has_bindings {
        format!(
            "{cause}narrow the loop, or guard it with a constant condition such as `where {guard}`; a condition on variables does not guard an index"
        )
    } else {
        format!("{cause}use an index in {}, or declare the array with other indexes", indexes.describe())
    }
}

fn array_name(program: &Program, array: Option<SlotId>) -> String {
    array.map_or("this array".into(), |slot| format!("`{}`", program.name(slot).text))
}

impl LocatedError {
    pub(super) fn diagnostic(&self, program: &Program) -> Diag {
        /// More would bury the message.
        const MOST_SHOWN: usize = 8;
        let mut diagnostic = self.problem.describe(&self.span, program, !self.bindings.is_empty());
        if let EvalError::IndexOutside { array: Some(slot), .. }
        | EvalError::NoSuchElement { array: Some(slot), .. }
        | EvalError::DefaultLength { parameter: slot, .. } = self.problem
        {
            diagnostic = diagnostic.label(program.name(slot).span, "declared here");
        }
        let simple = self.bindings.iter().filter(|(_, value)| is_simple(value)).take(MOST_SHOWN);
        let mut bindings: Vec<_> = simple
            .map(|(slot, value)| format!("{} = {}", program.name(*slot).text, value.quoted()))
            .collect();
        bindings.reverse();
        bindings.dedup();
        if !bindings.is_empty() {
            diagnostic.message += &format!(" (with {})", bindings.join(", "));
        }
        let outermost_calls = self.calls.iter().rev().take(3);
        outermost_calls.fold(diagnostic, |diagnostic, &call| diagnostic.label(call, "in this call"))
    }
}

/// Whether a value is a constant that is short enough to cite.
fn is_simple(value: &Val) -> bool {
    match value {
        Val::Tuple(parts) => parts.iter().all(is_simple),
        Val::Array(array) => array.items.len() <= 8 && array.items.iter().all(is_simple),
        Val::Set(set) => set.len() <= 8,
        Val::Symbolic(_) => false,
        _ => true,
    }
}
