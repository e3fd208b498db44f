//! The values of the language, shared by data, the compiler and reports.

mod array;
mod collection;
pub(crate) mod exact;
mod set;
mod symbolic;

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;

use crate::base::calendar::Moment;
pub(crate) use array::{ArrayVal, Shape};
pub(crate) use collection::CollectionVal;
pub(crate) use set::Set;
pub(crate) use symbolic::{Sort, Symbolic};

/// An enum with all of its members, in order.
#[derive(Debug)]
pub(crate) struct Enumeration {
    pub(crate) name: String,
    pub(crate) members: IndexSet<String>,
}

impl Enumeration {
    pub(crate) fn member(self: &Arc<Self>, name: &str) -> Option<Val> {
        self.members.get_index_of(name).map(|index| Val::Member(self.clone(), index as u32 + 1))
    }

    pub(crate) fn member_name(&self, ordinal: u32) -> &str {
        &self.members[ordinal as usize - 1]
    }
}

/// Constants of one type are totally ordered, as the language orders them; bools and numbers mix.
#[derive(Clone, Debug)]
pub(crate) enum Val {
    Bool(bool),
    Int(i64),
    Exact(exact::Fraction),
    /// A real that is not exact. It is always finite.
    Real(f64),
    Moment(Moment),
    Str(Arc<str>),
    /// An enum and a position in it, from 1.
    Member(Arc<Enumeration>, u32),
    Tuple(Arc<[Val]>),
    Set(Arc<Set>),
    Array(Arc<ArrayVal>),
    /// A tuple with the names of its parts. Like the next, it occurs only in what is shown.
    Record(Arc<(Arc<[String]>, Vec<Val>)>),
    Undefined,
    /// Depends on variables, so it occurs only while compiling.
    Symbolic(Symbolic),
}

impl Val {
    pub(crate) fn list(items: Vec<Val>) -> Self {
        ArrayVal::list(items).into()
    }

    /// The integer that stands for a bool, an integer, a member, a date or a time in the factor graph.
    pub(crate) fn as_int(&self) -> Option<i64> {
        match *self {
            Self::Bool(holds) => Some(i64::from(holds)),
            Self::Int(value) | Self::Moment(Moment { count: value, .. }) => Some(value),
            Self::Member(_, ordinal) => Some(i64::from(ordinal)),
            _ => None,
        }
    }

    /// The same, or a real that is a whole number.
    pub(crate) fn as_whole(&self) -> Option<i64> {
        match *self {
            Self::Real(real) => (real.fract() == 0.0).then_some(real as i64),
            Self::Exact(real) => real.is_integer().then(|| real.to_integer()),
            _ => self.as_int(),
        }
    }

    pub(crate) fn as_real(&self) -> Option<f64> {
        match *self {
            Self::Real(value) => Some(value),
            Self::Exact(value) => Some(exact::approximated(value)),
            _ => self.as_int().map(|value| value as f64),
        }
    }

    /// The parts of a tuple, or the items of an array.
    pub(crate) fn parts(&self) -> Option<&[Val]> {
        match self {
            Self::Tuple(parts) => Some(parts),
            Self::Record(record) => Some(&record.1),
            Self::Array(array) => Some(&array.items),
            _ => None,
        }
    }

    /// The value as a model would write it: like `Display`, but a string is quoted.
    pub(crate) fn quoted(&self) -> String {
        match self {
            Self::Str(text) => format!("{text:?}"),
            other => other.to_string(),
        }
    }
}

impl From<Set> for Val {
    fn from(set: Set) -> Self {
        Self::Set(Arc::new(set))
    }
}

impl From<ArrayVal> for Val {
    fn from(array: ArrayVal) -> Self {
        Self::Array(Arc::new(array))
    }
}

impl Ord for Val {
    fn cmp(&self, other: &Self) -> Ordering {
        if let (Some(a), Some(b)) = (self.as_int(), other.as_int()) {
            return a.cmp(&b);
        }
        match (self, other) {
            (Self::Str(a), Self::Str(b)) => a.cmp(b),
            (Self::Tuple(a), Self::Tuple(b)) => a.cmp(b),
            (Self::Record(a), Self::Record(b)) => a.1.cmp(&b.1),
            (Self::Set(a), Self::Set(b)) => a.compare(b),
            (Self::Array(a), Self::Array(b)) => a.items.cmp(&b.items),
            (Self::Undefined, Self::Undefined) => Ordering::Equal,
            (Self::Undefined, _) => Ordering::Greater,
            (_, Self::Undefined) => Ordering::Less,
            _ if let Some((a, b)) = self.as_fraction().zip(other.as_fraction()) => a.cmp(&b),
            _ => self.as_real().partial_cmp(&other.as_real()).unwrap_or(Ordering::Equal),
        }
    }
}

impl PartialOrd for Val {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Val {}

/// The text that a string insertion gives.
impl fmt::Display for Val {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(holds) => write!(out, "{holds}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Real(value) => write!(out, "{value:?}"),
            Self::Exact(value) => Self::Real(exact::approximated(*value)).fmt(out),
            Self::Moment(moment) => moment.fmt(out),
            Self::Record(record) => write_items(
                out,
                ["(", ")"],
                record.0.iter().zip(&record.1).map(|(name, it)| format!("{name}: {it}")),
            ),
            Self::Str(text) => out.write_str(text),
            Self::Member(enumeration, ordinal) => out.write_str(enumeration.member_name(*ordinal)),
            Self::Tuple(parts) => write_items(out, ["(", ")"], parts.iter()),
            Self::Set(set) => set.fmt(out),
            Self::Array(array) => write_items(out, ["[", "]"], array.items.iter()),
            Self::Undefined => out.write_str("-"),
            Self::Symbolic(_) => out.write_str("?"),
        }
    }
}

fn write_items(
    out: &mut fmt::Formatter<'_>,
    [open, close]: [&str; 2],
    items: impl Iterator<Item = impl fmt::Display>,
) -> fmt::Result {
    out.write_str(open)?;
    for (position, item) in items.enumerate() {
        write!(out, "{}{item}", if position == 0 { "" } else { ", " })?;
    }
    out.write_str(close)
}
