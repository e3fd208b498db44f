//! The built-in functions: their names, and the checks of all but the global constraints.

use std::ops::RangeInclusive;

use super::error::{CheckError, Need};
use super::ir::{Builtin, ExprKind, Type};
use super::operator::arithmetic_type;
use super::typed::{Traits, Typed, expressions};
use super::types::{advice, element_of, is_number, is_ordered, list_of, set_of};
use super::{Checked, Checker, StatementContext, SymbolRole, all};
use crate::base::diagnostic::Span;

/// A function, how it is called, and how many arguments it takes.
pub(super) struct BuiltinEntry(Builtin, &'static str, RangeInclusive<usize>);

static BUILTINS: [BuiltinEntry; 39] = [
    BuiltinEntry(Builtin::Sum, "sum(xs)", 1..=1),
    BuiltinEntry(Builtin::Product, "product(xs)", 1..=1),
    BuiltinEntry(Builtin::Min, "min(xs)", 1..=usize::MAX),
    BuiltinEntry(Builtin::Max, "max(xs)", 1..=usize::MAX),
    BuiltinEntry(Builtin::Abs, "abs(x)", 1..=1),
    BuiltinEntry(Builtin::Count, "count(conditions)", 1..=1),
    BuiltinEntry(Builtin::Forall, "forall(conditions)", 1..=1),
    BuiltinEntry(Builtin::Exists, "exists(conditions)", 1..=1),
    BuiltinEntry(Builtin::CountDistinct, "count_distinct(xs)", 1..=1),
    BuiltinEntry(Builtin::Size, "size(xs)", 1..=1),
    BuiltinEntry(Builtin::Indexes, "indexes(array)", 1..=1),
    BuiltinEntry(Builtin::Union, "union(a, b)", 2..=2),
    BuiltinEntry(Builtin::Intersection, "intersection(a, b)", 2..=2),
    BuiltinEntry(Builtin::Difference, "difference(a, b)", 2..=2),
    BuiltinEntry(Builtin::Ord, "ord(member)", 1..=1),
    BuiltinEntry(Builtin::Next, "next(member)", 1..=1),
    BuiltinEntry(Builtin::Prev, "prev(member)", 1..=1),
    BuiltinEntry(Builtin::Round, "round(r)", 1..=1),
    BuiltinEntry(Builtin::Floor, "floor(r)", 1..=1),
    BuiltinEntry(Builtin::Ceil, "ceil(r)", 1..=1),
    BuiltinEntry(Builtin::Sqrt, "sqrt(r)", 1..=1),
    BuiltinEntry(Builtin::Exp, "exp(r)", 1..=1),
    BuiltinEntry(Builtin::Log, "log(r)", 1..=1),
    BuiltinEntry(Builtin::Join, "join(xs, separator)", 1..=2),
    BuiltinEntry(Builtin::Chars, "chars(s)", 1..=1),
    BuiltinEntry(Builtin::Cycle, "cycle(successor, first)", 2..=2),
    BuiltinEntry(Builtin::Penalty, "penalty()", 0..=0),
    BuiltinEntry(Builtin::AllDifferent, "all_different(xs)", 1..=1),
    BuiltinEntry(Builtin::AllEqual, "all_equal(xs)", 1..=1),
    BuiltinEntry(Builtin::Increasing, "increasing(xs)", 1..=1),
    BuiltinEntry(Builtin::LexLess, "lex_less(xs, ys)", 2..=2),
    BuiltinEntry(Builtin::LexLessEq, "lex_less_eq(xs, ys)", 2..=2),
    BuiltinEntry(Builtin::Inverse, "inverse(f, g)", 2..=2),
    BuiltinEntry(Builtin::Circuit, "circuit(successor)", 1..=1),
    BuiltinEntry(Builtin::Subcircuit, "subcircuit(successor)", 1..=1),
    BuiltinEntry(Builtin::NoOverlap, "no_overlap(tasks)", 1..=1),
    BuiltinEntry(Builtin::NoOverlap2d, "no_overlap_2d(boxes)", 1..=1),
    BuiltinEntry(Builtin::Cumulative, "cumulative(tasks, capacity)", 2..=2),
    BuiltinEntry(Builtin::Regular, "regular(xs, moves, first, accepting)", 4..=4),
];

/// Those whose first argument may have optional items.
const TAKE_OPTIONAL_ITEMS: [Builtin; 12] = [
    Builtin::Sum,
    Builtin::Product,
    Builtin::Min,
    Builtin::Max,
    Builtin::Count,
    Builtin::Forall,
    Builtin::Exists,
    Builtin::CountDistinct,
    Builtin::AllDifferent,
    Builtin::NoOverlap,
    Builtin::NoOverlap2d,
    Builtin::Cumulative,
];

impl BuiltinEntry {
    fn name(&self) -> &'static str {
        self.1.split('(').next().unwrap_or(self.1)
    }
}

pub(super) fn find(name: &str) -> Option<&'static BuiltinEntry> {
    BUILTINS.iter().find(|entry| entry.1.strip_prefix(name).is_some_and(|rest| rest.starts_with('(')))
}

/// Those that take this many arguments.
pub(super) fn names<'n>(arguments: usize) -> impl Iterator<Item = &'n str> {
    BUILTINS.iter().filter(move |entry| entry.2.contains(&arguments)).map(|entry| entry.name())
}

/// The checked arguments of a call, and the type of its result.
pub(super) type Signature = (Vec<Typed>, Type);

impl Checker<'_> {
    pub(super) fn call_builtin(
        &mut self,
        entry: &BuiltinEntry,
        arguments: Vec<Typed>,
        span: Span,
    ) -> Checked<Typed> {
        let BuiltinEntry(builtin, usage, counts) = entry;
        if !counts.contains(&arguments.len()) {
            let (name, usage) = (entry.name().to_owned(), (*usage).to_owned());
            let help = match &arguments[..] {
                [first, .., last] if *builtin == Builtin::Count && first.ty == Type::Bool => {
                    Some(format!("write `count([{}])`", self.written(first.expr.span.to(last.expr.span))))
                }
                _ => self.translated(span).map(|(help, _)| help),
            };
            return Err(self.fail_with(
                span,
                CheckError::ArgumentCount { name, given: arguments.len(), usage },
                help,
            ));
        }
        let several = matches!(builtin, Builtin::Min | Builtin::Max) && arguments.len() > 1;
        let mut arguments = all(arguments.into_iter().enumerate().map(|(at, argument)| {
            let allowed =
                at == 0 && !several && argument.traits.optional && TAKE_OPTIONAL_ITEMS.contains(builtin);
            if allowed { Ok(argument) } else { self.plain(argument) }
        }))?;
        if several {
            arguments = vec![self.list(arguments, span)?];
        }
        let (arguments, ty) = self.signature(*builtin, arguments, span)?;
        let traits = match builtin {
            Builtin::Size | Builtin::Indexes => Traits::varying(arguments[0].traits.chosen),
            Builtin::Penalty => Traits::varying(self.place != StatementContext::Output),
            _ => Traits::computed(&arguments),
        };
        Ok(Typed::new(ExprKind::Builtin(*builtin, expressions(arguments), ty.clone()), span, ty, traits))
    }

    fn signature(&mut self, builtin: Builtin, mut arguments: Vec<Typed>, span: Span) -> Checked<Signature> {
        let ty = match builtin {
            Builtin::Sum | Builtin::Product => {
                arithmetic_type(self.elements(&arguments[0], "numbers", is_number)?)
            }
            Builtin::Min | Builtin::Max => {
                let element = self.single_values(&arguments[0])?;
                let ty = if *element == Type::Bool { Type::Int } else { element.clone() };
                return Ok((vec![self.convert_elements(arguments.remove(0), ty.clone())?], ty));
            }
            Builtin::Count => self.conditions(&arguments[0]).map(|()| Type::Int)?,
            Builtin::Forall | Builtin::Exists => self.conditions(&arguments[0]).map(|()| Type::Bool)?,
            Builtin::CountDistinct => self.single_values(&arguments[0]).map(|_| Type::Int)?,
            Builtin::Size => self.elements(&arguments[0], "values", |_| true).map(|_| Type::Int)?,
            Builtin::Indexes => self.index_set_type(&arguments[0])?,
            Builtin::Union | Builtin::Intersection | Builtin::Difference => {
                let sets = all(arguments.into_iter().map(|set| self.constant_set(set, Need::Set)))?;
                return self.unified(sets);
            }
            Builtin::Ord => self.member_type(&arguments[0]).map(|_| Type::Int)?,
            Builtin::Next | Builtin::Prev => self.member_type(&arguments[0])?,
            Builtin::Abs => self.expect_number(&arguments[0]).map(|()| arithmetic_type(&arguments[0].ty))?,
            Builtin::Round | Builtin::Floor | Builtin::Ceil => {
                self.expect_number(&arguments[0]).map(|()| Type::Int)?
            }
            Builtin::Sqrt | Builtin::Exp | Builtin::Log => {
                self.expect_number(&arguments[0]).map(|()| Type::Real)?
            }
            Builtin::Join | Builtin::Chars => return self.text_function(builtin, arguments),
            Builtin::Cycle => return self.cycle(arguments),
            Builtin::Penalty if self.place == StatementContext::Model => {
                return Err(self.fail(span, CheckError::MisplacedPenalty));
            }
            Builtin::Penalty => {
                self.findings.penalty = true;
                Type::Int
            }
            _ => return Ok((self.global(builtin, arguments)?, Type::Bool)),
        };
        Ok((arguments, ty))
    }

    /// The element type of a set or an array whose elements are of the kind that `accepts` tests for.
    pub(super) fn elements<'t>(
        &mut self,
        xs: &'t Typed,
        kind: &str,
        accepts: fn(&Type) -> bool,
    ) -> Checked<&'t Type> {
        let help = match element_of(&xs.ty) {
            Some(element) if accepts(element) => return Ok(element),
            Some(Type::Array { .. }) => "loop over the inner lists too, as in `v for row in rows, v in row`",
            Some(_) if kind == "conditions" => "test each element, as in `v > 0 for v in $x`",
            Some(element) => advice(element, &Type::Int),
            None if xs.ty == Type::Str => "`chars(s)` gives a list of a string's characters",
            None if matches!(xs.expr.kind, ExprKind::Slot(slot) if self.facts(slot).role == SymbolRole::Binding) => {
                "pass an array, a list or a generator; a loop over an array gives single elements, so take a row as `a[r, _]`"
            }
            None => {
                "pass a whole array, a list such as `[a, b]`, or a generator such as `x[i] for i in 1..n`"
            }
        };
        Err(self.mismatch(xs, format!("an array, a set or a generator of {kind}"), help))
    }

    pub(super) fn single_values<'t>(&mut self, xs: &'t Typed) -> Checked<&'t Type> {
        self.elements(xs, "numbers, members or strings", is_ordered)
    }

    fn conditions(&mut self, xs: &Typed) -> Checked<()> {
        self.elements(xs, "conditions", |element| matches!(element, Type::Bool | Type::Unknown)).map(|_| ())
    }

    fn index_set_type(&mut self, array: &Typed) -> Checked<Type> {
        match &array.ty {
            Type::Array { indexes, .. } if indexes.len() == 1 => Ok(set_of(indexes[0].clone())),
            Type::Array { indexes, .. } => Ok(set_of(Type::Tuple(indexes.clone()))),
            Type::Unknown => Ok(set_of(Type::Unknown)),
            _ => Err(self.mismatch(
                array,
                "an array",
                "only arrays and lists have indexes; loop over a set itself",
            )),
        }
    }

    fn member_type(&mut self, value: &Typed) -> Checked<Type> {
        let help = match value.ty {
            Type::Member(_) | Type::Unknown => return Ok(value.ty.clone()),
            Type::Str => "name the enum too, as in `Color.red`",
            _ => "this function works on an enum's members; for an integer, write `x + 1` or `x - 1`",
        };
        Err(self.mismatch(value, "a member of an enum", help))
    }

    fn text_function(&mut self, builtin: Builtin, arguments: Vec<Typed>) -> Checked<Signature> {
        let (strings, ty) = if builtin == Builtin::Join {
            self.elements(&arguments[0], "values", |_| true)?;
            (&arguments[1..], Type::Str)
        } else {
            (&arguments[..], list_of(Type::Str))
        };
        strings.iter().try_for_each(|string| self.expect(string, &Type::Str))?;
        Ok((all(arguments.into_iter().map(|argument| self.constant(argument, Need::Text)))?, ty))
    }

    fn cycle(&mut self, mut arguments: Vec<Typed>) -> Checked<Signature> {
        let (successor, index) = self.successor(arguments.remove(0))?;
        let first = self.convert(arguments.remove(0), &index)?;
        Ok((vec![self.constant(successor, Need::Cycle)?, self.constant(first, Need::Cycle)?], list_of(index)))
    }
}
