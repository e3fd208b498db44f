//! A loaded problem, whichever kind of file it came from.

use std::ops::Range;
use std::sync::Arc;

use crate::formats::flatzinc::{FlatZinc, Output};
use crate::formats::weighted::WeightedFile;
use crate::graph::{Graph, Valuation, VarId};
use crate::lang::compile::Compiled;
use crate::lang::value::{ArrayVal, Set, Shape, Sort, Val};
use crate::solve::Verified;

pub(super) enum LoadedProblem {
    Csp(Box<Compiled>),
    FlatZinc(Box<FlatZinc>),
    Weighted(Box<WeightedFile>),
}

impl LoadedProblem {
    pub(super) fn graph(&self) -> &Graph {
        match self {
            Self::Csp(model) => &model.graph,
            Self::FlatZinc(file) => &file.graph,
            Self::Weighted(file) => &file.graph,
        }
    }

    /// The variables that a solution is shown by.
    pub(super) fn shown_values(&self, solution: &Verified<'_>) -> Vec<(&str, Val)> {
        match self {
            Self::Csp(model) => model.values(solution.assignment),
            Self::FlatZinc(file) => {
                file.outputs.iter().map(|it| (it.name.as_str(), value(it, solution.valuation))).collect()
            }
            Self::Weighted(_) => {
                vec![("x", Val::list(solution.assignment.iter().copied().map(Val::Int).collect()))]
            }
        }
    }

    /// The same shapes, with `one` of each variable, or `several` of those that stand for a collection.
    pub(super) fn arranged(
        &self,
        one: &dyn Fn(VarId) -> Val,
        several: &dyn Fn(Range<usize>) -> Val,
    ) -> Vec<(&str, Val)> {
        let graph = self.graph();
        match self {
            Self::Csp(model) => model.arranged(one, several),
            Self::FlatZinc(file) => {
                let show = |it: &Output| {
                    assembled(
                        it,
                        it.values.iter().map(|&id| graph.exprs.as_variable(id).map_or(Val::Undefined, one)),
                    )
                };
                file.outputs.iter().map(|it| (it.name.as_str(), show(it))).collect()
            }
            Self::Weighted(_) => {
                vec![("x", Val::list((0..graph.domains.len() as u32).map(VarId).map(one).collect()))]
            }
        }
    }

    /// Such as `queen[3]`. It may hold any character, since data can name members.
    pub(super) fn variable_name(&self, variable: VarId) -> String {
        match self {
            Self::Csp(model) => model.variable_name(variable),
            Self::FlatZinc(file) if let Some((output, at)) = file.place(variable) => shape(output)
                .map_or_else(|| output.name.clone(), |shape| shape.element_name(&output.name, at)),
            _ => format!("x{}", variable.0),
        }
    }

    /// What the variable's values stand for.
    pub(super) fn sort(&self, variable: VarId) -> &Sort {
        match self {
            Self::Csp(model) => model.sort(variable),
            Self::FlatZinc(file) if file.place(variable).is_some_and(|(output, _)| output.is_bool) => {
                &Sort::Bool
            }
            _ => &Sort::Int,
        }
    }

    /// A value within the bounds of the variable's domain, as the model would write it.
    pub(super) fn value_name(&self, variable: VarId, value: i64) -> String {
        self.sort(variable).decode(value).quoted()
    }

    /// The variables of each factor that the graph holds only as terms of its objective.
    pub(super) fn cost_scopes(&self) -> &[Vec<VarId>] {
        if let Self::Weighted(file) = self { &file.cost_scopes } else { &[] }
    }
}

fn value(output: &Output, valuation: &Valuation) -> Val {
    let items = output.values.iter().map(|&expr| match valuation.int(expr) {
        Some(value) if output.is_bool => Val::Bool(value != 0),
        Some(value) => Val::Int(value),
        None => Val::Undefined,
    });
    assembled(output, items)
}

fn assembled(output: &Output, mut items: impl Iterator<Item = Val>) -> Val {
    let Some(shape) = shape(output) else { return items.next().unwrap_or(Val::Undefined) };
    ArrayVal { shape: Arc::new(shape), items: items.collect() }.into()
}

fn shape(output: &Output) -> Option<Shape> {
    let dimensions = output.dimensions.as_ref()?;
    Some(Shape::Dense(dimensions.iter().map(|&(low, high)| Arc::new(Set::range(low, high))).collect()))
}
