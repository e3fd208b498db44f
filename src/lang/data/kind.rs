//! A parameter's type, with its sets evaluated.

use std::sync::Arc;

use crate::lang::check::ir::{Parts, ValueType};
use crate::lang::value::{Set, Val};

pub(crate) type DataType = ValueType<Arc<Set>>;

impl DataType {
    /// For defaults: the first part of the value that lies outside its set, and that set.
    pub(crate) fn misfit(&self, value: &Val) -> Option<(Val, Arc<Set>)> {
        match (self, value) {
            (Self::Within(set), _) => (!set.contains(value)).then(|| (value.clone(), set.clone())),
            (Self::Tuple(kinds), Val::Tuple(parts)) => {
                kinds.iter().zip(parts.iter()).find_map(|(kind, part)| kind.misfit(part))
            }
            (Self::Set(kind) | Self::List(kind), Val::Set(set)) => kind.misfit_among(set),
            (Self::Set(kind) | Self::List(kind), Val::Array(array)) => {
                array.items.iter().find_map(|item| kind.misfit(item))
            }
            _ => None,
        }
    }

    /// Compares ranges whole, since `1..10^12` is too wide to walk.
    fn misfit_among(&self, items: &Set) -> Option<(Val, Arc<Set>)> {
        let Some(codes) = items.codes() else { return items.iter().find_map(|item| self.misfit(&item)) };
        let Self::Within(allowed) = self else { return None };
        let Some(allowed_codes) = allowed.codes() else {
            return items.iter().find_map(|item| self.misfit(&item));
        };
        let (outside, _) = codes.difference(&allowed_codes).bounds()?;
        Some((items.get(items.position(&Val::Int(outside))?), allowed.clone()))
    }

    /// The widest kind with the same type as a constant.
    pub(crate) fn like(sample: &Val) -> Self {
        match sample {
            Val::Bool(_) => Self::Bool,
            Val::Exact(_) | Val::Real(_) => Self::Real,
            Val::Moment(moment) => Self::Calendar(moment.calendar),
            Val::Str(_) => Self::Str,
            Val::Member(enumeration, _) => Self::Within(Arc::new(Set::all_members(enumeration.clone()))),
            Val::Tuple(parts) => Self::Tuple(parts.iter().map(Self::like).collect()),
            Val::Set(set) => Self::Set(Box::new(Self::like_elements(set))),
            Val::Array(array) => Self::List(Box::new(array.items.last().map_or(Self::Int, Self::like))),
            Val::Int(_) | Val::Record(_) | Val::Undefined | Val::Symbolic(_) => Self::Int,
        }
    }

    /// The last element is the sample, because an empty set or list, which shows no type, sorts first.
    pub(crate) fn like_elements(set: &Set) -> Self {
        set.len().checked_sub(1).map_or(Self::Int, |last| Self::like(&set.get(last)))
    }

    /// What a message calls a value of this kind.
    pub(super) fn describe(&self) -> String {
        match self {
            Self::Bool => "`true` or `false`".to_owned(),
            Self::Int => "an integer".to_owned(),
            Self::Real => "a number".to_owned(),
            Self::Str => "a string".to_owned(),
            Self::Calendar(calendar) => format!("a {}", calendar.name()),
            Self::Tuple(Parts { names: Some(names), .. }) => format!("a record of `{}`", names.join("`, `")),
            Self::Within(set) => format!("one of {}", set.describe()),
            Self::Tuple(parts) => format!("a tuple of {} parts", parts.len()),
            Self::Set(_) => "a set".to_owned(),
            Self::List(_) => "a list".to_owned(),
        }
    }

    /// How to write a value of this kind, in a form that both JSON and `-D` take.
    pub(super) fn example(&self) -> String {
        match self {
            Self::Bool => "true".to_owned(),
            Self::Int => "12".to_owned(),
            Self::Real => "0.5".to_owned(),
            Self::Str => "\"text\"".to_owned(),
            Self::Calendar(calendar) => calendar.example().to_owned(),
            Self::Within(set) => match set.iter().next() {
                Some(member @ (Val::Member(..) | Val::Moment(_))) => format!("\"{member}\""),
                Some(single @ (Val::Int(_) | Val::Exact(_) | Val::Real(_) | Val::Str(_))) => single.quoted(),
                _ => Self::like_elements(set).example(),
            },
            Self::Tuple(parts) => {
                format!("[{}]", parts.iter().map(Self::example).collect::<Vec<_>>().join(", "))
            }
            Self::Set(item) | Self::List(item) => format!("[{}, ...]", item.example()),
        }
    }
}
