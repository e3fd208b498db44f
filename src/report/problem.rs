//! What a report needs to know of a problem, whichever kind of file it came from.

use std::sync::Arc;

use super::Named;
use crate::compile::Compiled;
use crate::formats::flatzinc::{FlatZinc, Output};
use crate::graph::{Graph, Valuation};
use crate::solve::Verified;
use crate::value::{Array, Set, Shape, Value};

pub(crate) trait Problem {
    fn graph(&self) -> &Graph;

    /// The variables that a solution is shown by.
    fn shown_values(&self, solution: &Verified<'_>) -> Named<'_>;

    /// The model behind the graph, if it is in our own language. Only that has outputs and preferences.
    fn model(&self) -> Option<&Compiled> {
        None
    }
}

impl Problem for Compiled {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn shown_values(&self, solution: &Verified<'_>) -> Named<'_> {
        self.values(solution.assignment)
    }

    fn model(&self) -> Option<&Compiled> {
        Some(self)
    }
}

impl Problem for FlatZinc {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn shown_values(&self, solution: &Verified<'_>) -> Named<'_> {
        self.outputs.iter().map(|output| (output.name.as_str(), value(output, solution.valuation))).collect()
    }
}

fn value(output: &Output, valuation: &Valuation) -> Value {
    let mut items = output.values.iter().map(|&expr| match valuation.int(expr) {
        Some(value) if output.is_bool => Value::Bool(value != 0),
        Some(value) => Value::Int(value),
        None => Value::Undefined,
    });
    let Some(dimensions) = &output.dimensions else { return items.next().unwrap_or(Value::Undefined) };
    let sets = dimensions.iter().map(|&(low, high)| Arc::new(Set::range(low, high))).collect();
    Array { shape: Arc::new(Shape::Dense(sets)), items: items.collect() }.into()
}
