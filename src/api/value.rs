//! Values as plain data that a caller may keep.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Moment;
use crate::graph::Unit;
use crate::lang::value::{ArrayVal, Set, Shape, Sort, Val};

/// The value of a variable or an output. It displays as in a model's strings, and serializes as in data files.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `real`, always finite. An exact one is given as its nearest double.
    Real(f64),
    /// A `date`, a `time` or a `datetime`.
    Moment(Moment),
    /// A `string`.
    String(String),
    /// The name of a member of an enum.
    Member(String),
    /// The parts of a tuple.
    Tuple(Vec<Value>),
    /// The parts of a record, each with its name.
    Record(Vec<(String, Value)>),
    /// The elements of a set, ascending.
    Set(Vec<Value>),
    /// An array or a list.
    Array(Array),
    /// What an output gives for, say, an index out of range.
    Undefined,
}

impl Value {
    /// As a model would write it: as it displays, but a string is quoted.
    pub fn quoted(&self) -> String {
        if let Self::String(text) = self { format!("{text:?}") } else { self.to_string() }
    }

    /// A price, an objective or a bound, which is an integer if it is whole.
    pub(super) fn quantity(value: &Val) -> Self {
        match value {
            Val::Exact(real) if real.is_integer() => Self::Int(real.to_integer()),
            _ => Self::new(value),
        }
    }

    /// `None` for a count of changes, which is no objective of the model's.
    pub(super) fn of_objective(count: i64, unit: Option<Unit>) -> Option<Self> {
        (unit != Some(Unit::Change))
            .then(|| Self::quantity(&Sort::from(unit.unwrap_or(Unit::Whole)).decode(count)))
    }

    pub(super) fn new(value: &Val) -> Self {
        match value {
            Val::Bool(holds) => Self::Bool(*holds),
            Val::Int(number) => Self::Int(*number),
            Val::Real(number) => Self::Real(*number),
            Val::Exact(_) => value.as_real().map_or(Self::Undefined, Self::Real),
            Val::Moment(moment) => Self::Moment(*moment),
            Val::Record(record) => {
                Self::Record(record.0.iter().cloned().zip(record.1.iter().map(Self::new)).collect())
            }
            Val::Str(text) => Self::String(text.to_string()),
            Val::Member(..) => Self::Member(value.to_string()),
            Val::Tuple(parts) => Self::Tuple(parts.iter().map(Self::new).collect()),
            Val::Set(set) => Self::Set(set.iter().map(|element| Self::new(&element)).collect()),
            Val::Array(array) => Self::Array(Array {
                shared: Arc::clone(array),
                indexes: OnceLock::new(),
                elements: OnceLock::new(),
            }),
            Val::Undefined | Val::Symbolic(_) => Self::Undefined,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let joined = |parts: &[Self]| parts.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Bool(holds) => holds.fmt(out),
            Self::Int(number) => number.fmt(out),
            Self::Real(number) => write!(out, "{number:?}"),
            Self::String(text) | Self::Member(text) => text.fmt(out),
            Self::Moment(moment) => moment.fmt(out),
            Self::Record(parts) => {
                write!(
                    out,
                    "({})",
                    Vec::from_iter(parts.iter().map(|(name, it)| format!("{name}: {it}"))).join(", ")
                )
            }
            Self::Tuple(parts) => write!(out, "({})", joined(parts)),
            Self::Set(elements) => write!(out, "{{{}}}", joined(elements)),
            Self::Array(array) => Val::Array(Arc::clone(&array.shared)).fmt(out),
            Self::Undefined => "-".fmt(out),
        }
    }
}

/// An array of any dimension, dense or sparse.
#[derive(Clone)]
pub struct Array {
    /// It is displayed and serialized from here, and copied only for a caller who looks inside.
    pub(super) shared: Arc<ArrayVal>,
    /// The indexes of each element in turn.
    indexes: OnceLock<Box<[Value]>>,
    elements: OnceLock<Box<[Value]>>,
}

impl Array {
    /// The elements, row by row.
    pub fn elements(&self) -> &[Value] {
        self.elements.get_or_init(|| self.shared.items.iter().map(Value::new).collect())
    }

    /// The same, each after its indexes: one for each dimension.
    pub fn entries(&self) -> impl Iterator<Item = (&[Value], &Value)> {
        let all = || (0..self.shared.items.len()).flat_map(|position| self.indexes_at(position)).collect();
        self.indexes.get_or_init(all).chunks(self.shared.shape.rank()).zip(self.elements())
    }

    /// Whether it reads well on one line, without its indexes: it is empty, or a list with no string, array or record.
    pub fn is_flat_list(&self) -> bool {
        let ArrayVal { shape, items } = &*self.shared;
        let is_list = matches!(&**shape, Shape::Dense(sets) if sets.len() == 1 && sets[0].counts_from_one());
        let is_long = |item: &Val| matches!(item, Val::Str(_) | Val::Array(_) | Val::Record(_));
        items.is_empty() || (is_list && !items.iter().any(is_long))
    }

    /// The indexes of one element.
    ///
    /// # Panics
    /// If there are not that many elements.
    pub fn indexes_at(&self, position: usize) -> Vec<Value> {
        assert!(position < self.shared.items.len(), "the array has no element {position}");
        self.shared.shape.key(position).iter().map(Value::new).collect()
    }

    /// The indexes along each dimension; none if the array is sparse.
    pub fn axes(&self) -> Vec<Axis<'_>> {
        match &*self.shared.shape {
            Shape::Dense(sets) => sets.iter().map(|set| Axis(set)).collect(),
            Shape::Sparse { .. } => Vec::new(),
        }
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        self.shared.shape.rank() == other.shared.shape.rank() && self.entries().eq(other.entries())
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_map().entries(self.entries()).finish()
    }
}

/// One dimension of a dense array.
#[derive(Clone, Copy, Debug)]
pub struct Axis<'a>(&'a Set);

impl Axis<'_> {
    /// Its indexes, ascending.
    pub fn indexes(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator {
        (0..self.0.len() as usize).map(move |position| Value::new(&self.0.get(position as u64)))
    }

    /// Whether they are `1..n`, as in a list.
    pub fn counts_from_one(self) -> bool {
        self.0.counts_from_one()
    }
}
