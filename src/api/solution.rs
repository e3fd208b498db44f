//! Solutions as plain data that a caller may keep.

use crate::lang::value;
use crate::report::{Named, Presented};

/// One solution, checked against every rule of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    values: Vec<(String, Value)>,
    outputs: Vec<(String, Value)>,
    objective: Vec<i64>,
    log10_weight: Option<f64>,
}

impl Solution {
    pub(super) fn new(solution: &Presented<'_>) -> Self {
        let own = |named: &Named<'_>| {
            named.iter().map(|(name, value)| (name.to_string(), Value::new(value))).collect()
        };
        let score = &solution.verified.score;
        Self {
            values: own(&solution.values()),
            outputs: solution.outputs.as_ref().map_or_else(Vec::new, own),
            objective: score.objective.clone(),
            log10_weight: score.weight.map(|weight| weight.log10),
        }
    }

    /// Each variable or array of variables, in the order of their declarations.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The variable or array of variables with this name.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// Each `output`, in the model's order.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.outputs.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The `output` with this name.
    pub fn output(&self, name: &str) -> Option<&Value> {
        self.outputs().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// The value of each objective, in the model's order.
    pub fn objective(&self) -> &[i64] {
        &self.objective
    }

    /// The logarithm of the product of the factors, if the model has any `factor`.
    pub fn log10_weight(&self) -> Option<f64> {
        self.log10_weight
    }
}

/// The value of a variable or an output.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// An `int`.
    Int(i64),
    /// A `real`, always finite.
    Real(f64),
    /// A `string`.
    String(String),
    /// The name of a member of an enum.
    Member(String),
    /// The parts of a tuple.
    Tuple(Vec<Value>),
    /// The elements of a set, ascending.
    Set(Vec<Value>),
    /// An array or a list.
    Array(Array),
    /// What an output gives for, say, an index out of range.
    Undefined,
}

impl Value {
    fn new(value: &value::Value) -> Self {
        match value {
            value::Value::Bool(holds) => Self::Bool(*holds),
            value::Value::Int(number) => Self::Int(*number),
            value::Value::Real(number) => Self::Real(*number),
            value::Value::Str(text) => Self::String(text.to_string()),
            value::Value::Member(..) => Self::Member(value.to_string()),
            value::Value::Tuple(parts) => Self::Tuple(parts.iter().map(Self::new).collect()),
            value::Value::Set(set) => Self::Set(set.iter().map(|element| Self::new(&element)).collect()),
            value::Value::Array(array) => Self::Array(Array::new(array)),
            value::Value::Undefined | value::Value::Symbolic(_) => Self::Undefined,
        }
    }
}

/// An array of any dimension, dense or sparse.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    rank: usize,
    /// The indexes of each element in turn, `rank` at a time.
    indexes: Vec<Value>,
    elements: Vec<Value>,
}

impl Array {
    fn new(array: &value::Array) -> Self {
        let indexes = (0..array.items.len()).flat_map(|position| array.shape.key(position));
        Self {
            rank: array.shape.rank(),
            indexes: indexes.map(|index| Value::new(&index)).collect(),
            elements: array.items.iter().map(Value::new).collect(),
        }
    }

    /// The elements, row by row.
    pub fn elements(&self) -> &[Value] {
        &self.elements
    }

    /// The same, each after its indexes: one for each dimension.
    pub fn entries(&self) -> impl Iterator<Item = (&[Value], &Value)> {
        self.indexes.chunks(self.rank).zip(&self.elements)
    }
}
