//! How types relate to each other, and how messages name them.

use super::Checker;
use super::ir::{CollectionForm, Parts, Type};

pub(super) fn list_of(element: Type) -> Type {
    array_of(vec![Type::Int], element)
}

pub(super) fn array_of(indexes: Vec<Type>, element: Type) -> Type {
    Type::Array { indexes, element: Box::new(element) }
}

pub(super) fn set_of(element: Type) -> Type {
    Type::Set(Box::new(element))
}

/// The element type of a set or an array.
pub(super) fn element_of(ty: &Type) -> Option<&Type> {
    match ty {
        Type::Set(element) | Type::Array { element, .. } => Some(element),
        Type::Unknown => Some(ty),
        _ => None,
    }
}

pub(super) fn has_collection(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.iter().any(has_collection),
        Type::Array { element, .. } => has_collection(element),
        _ => matches!(ty, Type::Collection(..)),
    }
}

/// The type in an output, where each collection has its elements.
pub(crate) fn settled(ty: &Type) -> Type {
    match ty {
        Type::Tuple(parts) => Type::Tuple(parts.with(parts.iter().map(settled).collect())),
        Type::Array { element, .. } => with_element(ty, settled(element)),
        Type::Collection(CollectionForm::Set, element) => Type::Set(element.clone()),
        Type::Collection(_, element) => list_of((**element).clone()),
        _ => ty.clone(),
    }
}

/// The same container, with another element type.
pub(super) fn with_element(container: &Type, element: Type) -> Type {
    match container {
        Type::Set(_) => set_of(element),
        Type::Array { indexes, .. } => array_of(indexes.clone(), element),
        _ => Type::Unknown,
    }
}

pub(super) fn is_number(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Int | Type::Real | Type::Unknown)
}

/// Whether values of this type have an order: all but sets and arrays, and tuples that hold them.
pub(super) fn is_ordered(ty: &Type) -> bool {
    match ty {
        Type::Tuple(parts) => parts.iter().all(is_ordered),
        Type::Set(_) | Type::Array { .. } | Type::Collection(..) => false,
        _ => true,
    }
}

/// The dimensions that an index of this type stands for.
pub(super) fn spread(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Tuple(parts) => parts.iter().flat_map(spread).collect(),
        _ => vec![ty.clone()],
    }
}

pub(super) fn node_count(ty: &Type) -> usize {
    match ty {
        Type::Tuple(parts) => 1 + parts.iter().map(node_count).sum::<usize>(),
        Type::Set(element) | Type::Array { element, .. } => 1 + node_count(element),
        _ => 1,
    }
}

/// A plain tuple goes with any record of its length.
fn are_alike(a: &Parts<Type>, b: &Parts<Type>) -> bool {
    a.len() == b.len() && (a.names.is_none() || b.names.is_none() || a.names == b.names)
}

/// Whether a value of one type can stand where another is expected.
pub(super) fn fits(from: &Type, to: &Type) -> bool {
    match (from, to) {
        (Type::Unknown, _)
        | (_, Type::Unknown)
        | (Type::Bool, Type::Int | Type::Real)
        | (Type::Int, Type::Real)
        | (Type::Str, Type::Member(_) | Type::Calendar(_)) => true,
        (Type::Tuple(from), Type::Tuple(to)) => {
            are_alike(from, to) && from.iter().zip(to).all(|(from, to)| fits(from, to))
        }
        (Type::Set(from) | Type::Array { element: from, .. }, Type::Set(to)) => fits(from, to),
        (Type::Array { indexes, element }, Type::Array { indexes: to_indexes, element: to }) => {
            indexes == to_indexes && fits(element, to)
        }
        (Type::Collection(CollectionForm::Sequence, from), Type::Collection(CollectionForm::Set, to)) => {
            from == to
        }
        (Type::Set(from), Type::Collection(CollectionForm::Set, to))
        | (
            Type::Array { element: from, .. },
            Type::Collection(CollectionForm::Set | CollectionForm::Sequence, to),
        ) => fits(from, to),
        _ => from == to,
    }
}

/// The narrowest type that both fit.
pub(super) fn unify(left: &Type, right: &Type) -> Option<Type> {
    match (left, right) {
        (Type::Unknown, other) | (other, Type::Unknown) => Some(other.clone()),
        (Type::Tuple(left), Type::Tuple(right)) if are_alike(left, right) => {
            let parts = left.iter().zip(right).map(|(left, right)| unify(left, right));
            let named = if left.names.is_some() { left } else { right };
            Some(Type::Tuple(named.with(parts.collect::<Option<_>>()?)))
        }
        (Type::Array { indexes, element }, Type::Array { indexes: others, element: other }) => {
            (indexes == others).then_some(array_of(indexes.clone(), unify(element, other)?))
        }
        (Type::Collection(_, element), Type::Set(_)) | (Type::Set(_), Type::Collection(_, element)) => {
            Some(Type::Collection(CollectionForm::Set, element.clone()))
                .filter(|it| fits(left, it) && fits(right, it))
        }
        (Type::Set(element), other) | (other, Type::Set(element)) => {
            unify(element, element_of(other)?).map(set_of)
        }
        _ if fits(left, right) => Some(right.clone()),
        _ => fits(right, left).then(|| left.clone()),
    }
}

impl Checker<'_> {
    /// A phrase such as "a set of integers".
    pub(super) fn describe(&self, ty: &Type) -> String {
        let noun = self.noun(ty, "");
        let article = if noun.starts_with(['a', 'i']) { "an" } else { "a" };
        format!("{article} {noun}")
    }

    fn noun(&self, ty: &Type, plural: &str) -> String {
        match ty {
            Type::Bool => format!("condition{plural}"),
            Type::Int => format!("integer{plural}"),
            Type::Real => format!("real{plural}"),
            Type::Str => format!("string{plural}"),
            Type::Unknown => format!("value{plural}"),
            Type::Calendar(calendar) => format!("{}{plural}", calendar.name()),
            Type::Tuple(parts @ Parts { names: Some(names), .. }) => {
                let parts =
                    names.iter().zip(parts).map(|(name, part)| format!("{name}: {}", self.noun(part, "")));
                format!("record{plural} ({})", Vec::from_iter(parts).join(", "))
            }
            Type::Member(slot) => format!("member{plural} of `{}`", self.program.name(*slot).text),
            Type::Tuple(parts) => {
                let parts: Vec<String> = parts.iter().map(|part| self.noun(part, "")).collect();
                format!("tuple{plural} ({})", parts.join(", "))
            }
            Type::Set(element) => format!("set{plural} of {}", self.noun(element, "s")),
            Type::Collection(CollectionForm::Legs, _) => format!("list{plural} of legs"),
            Type::Collection(form, element) => {
                let word = if *form == CollectionForm::Set { "set" } else { "sequence" };
                format!("variable {word}{plural} of {}", self.noun(element, "s"))
            }
            Type::Array { indexes, element } => {
                let elements = self.noun(element, "s");
                match indexes.as_slice() {
                    [Type::Int] => format!("array{plural} of {elements}"),
                    [index] => format!("array{plural} of {elements}, indexed by {}", self.noun(index, "s")),
                    _ => format!("{}-dimensional array{plural} of {elements}", indexes.len()),
                }
            }
        }
    }
}

/// How to get from what was found, `$x`, to what is expected.
pub(super) fn advice(found: &Type, expected: &Type) -> &'static str {
    match (found, expected) {
        (Type::Int | Type::Real, Type::Bool) => {
            "a number is not a condition; compare it with something, as in `$x != 0`"
        }
        (Type::Collection(..), Type::Bool) => "test it, as in `size($x) > 0` or `x in $x`",
        (Type::Collection(..), Type::Int | Type::Real | Type::Member(_) | Type::Str) => {
            "take one value from it, as in `size($x)` or `sum(f(e) for e in $x)`; `x in $x` tests membership"
        }
        (Type::Collection(..), Type::Set(_) | Type::Array { .. }) => {
            "variables decide its elements, so it cannot stand here; loop over it, as in `for e in $x`"
        }
        (Type::Array { .. }, Type::Bool) => {
            "write `forall($x)` if all must hold, or `exists($x)` if one must, or pick one element"
        }
        (_, Type::Bool) => "compare it with something, using `==`, `!=` or `in`",
        (Type::Calendar(_), Type::Int | Type::Real) => {
            "dates and times are not numbers; subtract another for the days or minutes between them"
        }
        (Type::Calendar(_), Type::Calendar(_)) => {
            "`date(t)` and `time(t)` split a datetime, and `datetime(d, t)` makes one"
        }
        (Type::Int | Type::Real, Type::Calendar(_)) => {
            "write a date or a time in quotes, as in \"2027-03-01\" or \"09:30\", or add the number to one"
        }
        (Type::Real, Type::Int) => {
            "only a whole number fits here; divide with `div` rather than `/`, or use `round`, `floor` or `ceil`"
        }
        (Type::Member(_), Type::Int | Type::Real) => {
            "members are not numbers: `ord($x)` gives its position, and `next($x)` and `prev($x)` its neighbours"
        }
        (Type::Int | Type::Bool, Type::Member(_)) => {
            "write a member's name, or compare positions with `ord(m)`"
        }
        (Type::Member(_), Type::Member(_)) => {
            "members of two enums never mix; `ord(m)` gives a position to compare"
        }
        (Type::Str, Type::Int | Type::Real) => "write a number without quotes; to join strings, use `++`",
        (Type::Array { .. }, Type::Int | Type::Real | Type::Member(_) | Type::Str) => {
            "pick one element, as in `$x[i]`, or combine them all, as in `sum($x)`"
        }
        (Type::Set(_), Type::Int | Type::Real | Type::Member(_) | Type::Str) => {
            "test membership as in `x in 1..9`, with no brackets around the range; `size`, `min` and `max` give one value from a set"
        }
        (_, Type::Str) => "put the value in a string, as in \"{$x}\"",
        (_, Type::Set(_)) => "write a range such as `1..9`, a set such as `{1, 3}`, or an enum's name",
        (Type::Set(_), Type::Array { .. }) => "make a list of it, as in `[v for v in $x]`",
        (_, Type::Array { .. }) => "write a list such as `[a, b]`, or an array with the same kind of indexes",
        (_, Type::Tuple(_)) => "write a tuple with those parts, in that order",
        (Type::Tuple(Parts { names: Some(_), .. }), _) => "take one part of the record, as in `$x.name`",
        (Type::Tuple(_), _) => "take the tuple apart first, as in `let (a, b) = pair;`",
        _ => "use a value of the expected kind",
    }
}
