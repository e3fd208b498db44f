//! What can go wrong once values are known.

use std::sync::Arc;

use super::limits::Limit;
use crate::base::diagnostic::{Code, Diagnostic, Reported, Span, nearest};
use crate::lang::check::ir::{Program, Slot};
use crate::lang::value::{Enumeration, Set, Value};

pub(super) type Outcome<T> = Result<T, Halt>;

/// Why an evaluation ended without a value.
#[derive(Debug)]
pub(super) enum Halt {
    Fault(Box<Fault>),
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
        matches!(self, Self::Fault(fault) if matches!(fault.problem, Problem::Undefined(_)))
    }

    /// Adds context on the way out, so that success pays nothing for it.
    pub(super) fn with(mut self, add: impl FnOnce(&mut Fault)) -> Self {
        if let Self::Fault(fault) = &mut self {
            add(fault);
        }
        self
    }
}

#[derive(Debug)]
pub(super) struct Fault {
    pub(super) problem: Problem,
    pub(super) span: Span,
    /// Innermost first.
    pub(super) bindings: Vec<(Slot, Value)>,
    /// The calls of `def` functions that led here, innermost first.
    pub(super) calls: Vec<Span>,
}

#[derive(Debug)]
pub(super) enum Undefined {
    IndexOutside {
        array: Option<Slot>,
        index: Value,
        indexes: Arc<Set>,
    },
    NoSuchElement {
        array: Option<Slot>,
        key: Vec<Value>,
    },
    DivisionByZero,
    NoItems {
        function: &'static str,
    },
    NoNeighbour {
        member: Value,
        after: bool,
    },
    OutsideRealDomain {
        function: &'static str,
        value: f64,
    },
    NotACycle,
    /// A value that an output has found undefined before.
    Inherited,
}

#[derive(Debug)]
pub(super) enum Problem {
    Undefined(Undefined),
    IntegerOverflow {
        variable: bool,
    },
    RealOverflow,
    NegativeExponent(i64),
    UnknownMember {
        enumeration: Arc<Enumeration>,
        name: String,
    },
    EmptyDomain {
        variable: Slot,
        domain: Arc<Set>,
    },
    RequirementFailed(Option<String>),
    DefaultOutsideType {
        parameter: Slot,
        value: Value,
        allowed: Arc<Set>,
    },
    DefaultLength {
        parameter: Slot,
        found: usize,
        wanted: u64,
    },
    MissingParameter(Slot),
    MissingMembers(Slot),
    /// With the value found, if the assignments were few enough to try.
    NegativeFactor(Option<f64>),
    /// A variable decides which set or list this is, and the operation needs to know.
    VariableShape,
    TooLarge(Limit),
    AlwaysTrue,
    AlwaysFalse,
    LoopNeverRuns,
}

impl Undefined {
    pub(super) fn at(self, span: Span) -> Halt {
        Problem::Undefined(self).at(span)
    }

    fn describe(&self, span: Span, program: &Program, has_bindings: bool) -> Diagnostic {
        let error = |code, message: String, label: &str| Diagnostic::error(code, message).label(span, label);
        let named = |array: &Option<Slot>| array.map_or("this array".into(), |slot| quoted(program, slot));
        match self {
            Self::IndexOutside { array, index, indexes } => {
                let (index, range) = (index.quoted(), indexes.describe());
                let message = format!("the index {index} is outside {}, which has the indexes {range}", named(array));
                let help = index_advice(&index, indexes, has_bindings);
                declared(error(Code("index-out-of-range"), message, &format!("this is {index}")), *array, program).help(help)
            }
            Self::NoSuchElement { array, key } => {
                let key: Vec<_> = key.iter().map(Value::quoted).collect();
                let message = format!("{} has no element [{}]", named(array), key.join(", "));
                declared(error(Code("missing-element"), message, "no such element"), *array, program)
                    .help("a sparse array has only the elements that its declaration picks; loop over `indexes(...)` of it, or repeat its `where`")
            }
            Self::DivisionByZero => error(Code("division-by-zero"), "division by zero".into(), "this is 0")
                .help("guard the division, as in `if d == 0 then 0 else n div d`, or `require` a divisor other than 0"),
            Self::NoItems { function } => {
                error(Code("no-items"), format!("`{function}` has no items to choose from"), "this has no items")
                    .help(format!("add a fallback item, as in `{function}([0] ++ [...])`, or guard it with `if`"))
            }
            Self::NoNeighbour { member, after } => {
                let (side, end) = if *after { ("after", "last") } else { ("before", "first") };
                error(Code("no-neighbour"), format!("no member comes {side} `{member}`"), &format!("`{member}` is the {end}"))
                    .help(format!("leave the {end} member out with a `where` or an `if`"))
            }
            Self::OutsideRealDomain { function, value } => {
                error(Code("undefined-real"), format!("`{function}` is undefined for {value}"), "undefined")
                    .help("`sqrt` needs a number that is 0 or more, and `log` one above 0")
            }
            Self::NotACycle | Self::Inherited => {
                error(Code("not-a-cycle"), "these successors never return to the first index".into(), "no way back")
                    .help("`cycle` needs successors that form a loop, as `circuit` makes them")
            }
        }
    }
}

impl Problem {
    pub(super) fn at(self, span: Span) -> Halt {
        Halt::Fault(Box::new(self.into_fault(span)))
    }

    pub(super) fn into_fault(self, span: Span) -> Fault {
        Fault { problem: self, span, bindings: Vec::new(), calls: Vec::new() }
    }

    fn describe(&self, span: Span, program: &Program, has_bindings: bool) -> Diagnostic {
        let error = |code, message: &str, label: &str| Diagnostic::error(code, message).label(span, label);
        let warning = |code, message: &str| Diagnostic::warning(code, message).label(span, "");
        let name = |slot: &Slot| &program.name(*slot).text;
        match self {
            Self::Undefined(undefined) => undefined.describe(span, program, has_bindings),
            Self::IntegerOverflow { variable: false } => {
                error(Code("integer-overflow"), "this value is beyond ±2^62", "too large")
                    .help("integers are exact up to 2^62, about 4.6e18; use larger units")
            }
            Self::IntegerOverflow { variable: true } => {
                error(Code("integer-overflow"), "over the declared domains, this can go beyond ±2^62", "its range is too large")
                    .help("integers are exact up to 2^62, about 4.6e18; narrow the domains of its variables")
            }
            Self::RealOverflow => error(Code("real-overflow"), "this value is too large for a real", "too large")
                .help("reals go up to about 1.8e308; split a large weight into several `factor` statements"),
            Self::NegativeExponent(exponent) => {
                error(Code("negative-exponent"), &format!("the exponent {exponent} is negative"), "must be 0 or more")
                    .help("for a reciprocal, write `1 / x ^ n`")
            }
            Self::UnknownMember { enumeration, name } => {
                let help = match nearest(name, enumeration.members.iter().map(String::as_str)) {
                    Some(member) => format!("did you mean `{member}`?"),
                    None => format!("its members are {}", first_members(enumeration)),
                };
                error(Code("member-not-in-data"), &format!("`{name}` is not a member of `{}`", enumeration.name), "unknown member").help(help)
            }
            Self::EmptyDomain { variable, domain } => {
                let message = format!("the domain of `{}` is empty", name(variable));
                let label = if domain.enumeration().is_some() { "no members".into() } else { format!("this is {}", domain.describe()) };
                error(Code("empty-domain"), &message, &label)
                    .help("a variable needs at least one value; in `a..b`, `a` must not be above `b`")
            }
            Self::RequirementFailed(message) => {
                error(Code("requirement-failed"), message.as_deref().unwrap_or("a requirement does not hold"), "this is false")
                    .help("change the parameters so that the requirement holds")
            }
            Self::DefaultOutsideType { parameter, value, allowed } => {
                let (value, allowed) = (value.quoted(), allowed.describe());
                let message = format!("the default {value} of `{}` is outside {allowed}", name(parameter));
                error(Code("default-outside-type"), &message, &format!("this gives {value}"))
                    .help(format!("give a value in {allowed}, or widen the parameter's type"))
            }
            Self::DefaultLength { parameter, found, wanted } => {
                let message = format!("the default of `{}` has {found} items where its indexes need {wanted}", name(parameter));
                declared(error(Code("default-length"), &message, &format!("{found} items")), Some(*parameter), program)
                    .help(format!("give {wanted} items, or change the index set"))
            }
            Self::MissingParameter(slot) => {
                let name = name(slot);
                error(Code("missing-data"), &format!("the parameter `{name}` has no value"), "no default, and no data gives it")
                    .help(format!("pass `-D {name}=VALUE`, or `--data FILE`, or add a default: `= VALUE`"))
            }
            Self::MissingMembers(slot) => {
                let name = name(slot);
                error(Code("missing-data"), &format!("the enum `{name}` has no members"), "no data gives them")
                    .help(format!("pass `--data FILE` or `-D {name}=@FILE`, or list them: `enum {name} = {{a, b}};`"))
            }
            Self::NegativeFactor(value) => {
                let label = value.map_or("its range goes below 0".into(), |value| format!("this can be {value}"));
                error(Code("negative-factor"), "this factor can be negative", &label)
                    .help("a weight is 0 or more; write `max(0, ...)` to rule such values out, or `exp(...)` to turn a score into a weight")
            }
            Self::VariableShape => {
                error(Code("variable-shape"), "a variable decides which items this has", "its items must be known here")
                    .help("loop over every candidate, and pick with `where`, as in `f(i) for i in All where i in sets[x]`")
            }
            Self::TooLarge(limit) => too_large(*limit, span),
            Self::AlwaysTrue => warning(Code("always-true"), "this constraint is always true")
                .help("every value of the domains meets it; check it for a slip, or remove it"),
            Self::AlwaysFalse => warning(Code("always-false"), "this constraint is always false")
                .help("no value of the domains meets it, so the model has no solution"),
            Self::LoopNeverRuns => warning(Code("loop-never-runs"), "this loop never runs")
                .help("a set is empty or the `where` is never true; `a..b` is empty when `a` is above `b`"),
        }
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

fn too_large(limit: Limit, span: Span) -> Diagnostic {
    let (what, help) = match limit {
        Limit::Variables => ("variables", "check the sizes of the index sets"),
        Limit::Rules => (
            "constraints, preferences and factors",
            "check the loops' ranges; one global constraint, such as `all_different`, can replace many pairs",
        ),
        Limit::GraphSize => (
            "terms in its unrolled constraints",
            "check the loops' ranges, and name a repeated expression once with `let`",
        ),
        Limit::Depth => (
            "levels in one expression, with each `let` and `def` written out",
            "use `sum`, `forall` or `max` for a long chain, or put a variable part way along it",
        ),
        Limit::Elements => (
            "elements in its lists, arrays and tables",
            "check the sizes of the sets; a sparse array stores only the elements that exist",
        ),
        Limit::Steps => (
            "steps to unroll its loops",
            "check the loops' ranges, and move what does not change out of them with `let`",
        ),
        Limit::Calls => (
            "calls of `def` functions",
            "a function that calls another twice doubles the work at each level; name the repeated call with `let`",
        ),
    };
    let message =
        format!("the model needs more than {} {what}", crate::base::diagnostic::grouped(limit.most()));
    Diagnostic::error(Code("model-too-large"), message).label(span, "the limit is passed here").help(help)
}

fn quoted(program: &Program, slot: Slot) -> String {
    format!("`{}`", program.name(slot).text)
}

fn declared(diagnostic: Diagnostic, slot: Option<Slot>, program: &Program) -> Diagnostic {
    match slot {
        Some(slot) => diagnostic.label(program.name(slot).span, "declared here"),
        None => diagnostic,
    }
}

fn first_members(enumeration: &Arc<Enumeration>) -> String {
    Set::all_members(enumeration.clone()).first_elements()
}

impl Fault {
    pub(super) fn diagnostic(&self, program: &Program) -> Diagnostic {
        /// More would bury the message.
        const MOST_SHOWN: usize = 8;
        let mut diagnostic = self.problem.describe(self.span, program, !self.bindings.is_empty());
        let simple = self.bindings.iter().filter(|(_, value)| is_simple(value)).take(MOST_SHOWN);
        let mut bindings: Vec<_> = simple
            .map(|(slot, value)| format!("{} = {}", program.name(*slot).text, value.quoted()))
            .collect();
        bindings.reverse();
        if !bindings.is_empty() {
            diagnostic.message += &format!(" (with {})", bindings.join(", "));
        }
        let outermost_calls = self.calls.iter().rev().take(3);
        outermost_calls.fold(diagnostic, |diagnostic, &call| diagnostic.label(call, "in this call"))
    }
}

/// Whether a value is a constant that is short enough to cite.
fn is_simple(value: &Value) -> bool {
    match value {
        Value::Tuple(parts) => parts.iter().all(is_simple),
        Value::Array(array) => array.items.len() <= 8 && array.items.iter().all(is_simple),
        Value::Set(set) => set.len() <= 8,
        Value::Symbolic(_) => false,
        _ => true,
    }
}
