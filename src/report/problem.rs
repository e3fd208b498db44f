//! What a report needs to know of a problem, whichever kind of file it came from.

use std::sync::Arc;

use super::Named;
use crate::formats::flatzinc::{FlatZinc, Output};
use crate::formats::weighted::WeightedFile;
use crate::graph::{Graph, Valuation, VarId};
use crate::lang::compile::Compiled;
use crate::lang::value::{Array, Set, Shape, Sort, Value};
use crate::solve::Verified;

pub(crate) trait Problem {
    fn graph(&self) -> &Graph;

    /// The variables that a solution is shown by.
    fn shown_values(&self, solution: &Verified<'_>) -> Named<'_>;

    /// Such as `queen[3]`. It may hold any character, since data can name members.
    fn variable_name(&self, variable: VarId) -> String;

    /// What the variable's values stand for.
    fn sort(&self, variable: VarId) -> &Sort;

    /// A value within the bounds of the variable's domain, as the model would write it.
    fn value_name(&self, variable: VarId, value: i64) -> String {
        self.sort(variable).decode(value).quoted()
    }

    /// The variables of each factor that the graph holds only as terms of its objective.
    fn cost_scopes(&self) -> &[Vec<VarId>] {
        &[]
    }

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

    fn variable_name(&self, variable: VarId) -> String {
        Compiled::variable_name(self, variable)
    }

    fn sort(&self, variable: VarId) -> &Sort {
        Compiled::sort(self, variable)
    }

    fn value_name(&self, variable: VarId, value: i64) -> String {
        Compiled::value_name(self, variable, value)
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

    fn variable_name(&self, variable: VarId) -> String {
        let Some((output, position)) = self.place(variable) else { return format!("x{}", variable.0) };
        shape(output).map_or_else(|| output.name.clone(), |shape| shape.element_name(&output.name, position))
    }

    fn sort(&self, variable: VarId) -> &Sort {
        if self.place(variable).is_some_and(|(output, _)| output.is_bool) { &Sort::Bool } else { &Sort::Int }
    }
}

impl Problem for WeightedFile {
    fn graph(&self) -> &Graph {
        &self.graph
    }

    fn shown_values(&self, solution: &Verified<'_>) -> Named<'_> {
        vec![("x", Array::list(solution.assignment.iter().copied().map(Value::Int).collect()).into())]
    }

    fn variable_name(&self, variable: VarId) -> String {
        format!("x{}", variable.0)
    }

    fn sort(&self, _: VarId) -> &Sort {
        &Sort::Int
    }

    fn cost_scopes(&self) -> &[Vec<VarId>] {
        &self.cost_scopes
    }
}

fn value(output: &Output, valuation: &Valuation) -> Value {
    let mut items = output.values.iter().map(|&expr| match valuation.int(expr) {
        Some(value) if output.is_bool => Value::Bool(value != 0),
        Some(value) => Value::Int(value),
        None => Value::Undefined,
    });
    let Some(shape) = shape(output) else { return items.next().unwrap_or(Value::Undefined) };
    Array { shape: Arc::new(shape), items: items.collect() }.into()
}

fn shape(output: &Output) -> Option<Shape> {
    let dimensions = output.dimensions.as_ref()?;
    Some(Shape::Dense(dimensions.iter().map(|&(low, high)| Arc::new(Set::range(low, high))).collect()))
}
