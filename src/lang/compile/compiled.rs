//! A compiled model, and what it calls the graph's variables and their values.

use std::ops::Range;
use std::sync::Arc;

use super::origins::{Cited, Origins};
use crate::base::diagnostic::Span;
use crate::graph::{Graph, Origin, VarId};
use crate::lang::check::ir::{Program, SlotId};
use crate::lang::value::{ArrayVal, Shape, Sort, Val};

/// The variables of one `var` statement.
#[derive(Debug)]
pub(super) struct Variables {
    pub(super) slot: SlotId,
    pub(super) ids: Range<usize>,
    pub(super) shape: Option<Arc<Shape>>,
    /// One for all elements, or one for each.
    pub(super) sorts: Vec<Sort>,
}

impl Variables {
    pub(super) fn value(&self, assignment: &[i64]) -> Val {
        let codes = assignment[self.ids.clone()].iter().zip(self.sorts.iter().cycle());
        assembled(self.shape.clone(), codes.map(|(&code, sort)| sort.decode(code)).collect())
    }
}

/// An array, or with no shape the one item.
pub(super) fn assembled(shape: Option<Arc<Shape>>, mut items: Vec<Val>) -> Val {
    match shape {
        Some(shape) => ArrayVal { shape, items }.into(),
        None => items.pop().unwrap_or(Val::Undefined),
    }
}

/// A model's factor graph, and what is needed to show a solution in the model's own terms.
#[derive(Debug)]
pub(crate) struct Compiled {
    pub(crate) graph: Graph,
    pub(crate) solve_all: bool,
    /// Whether the text has a `prefer`, even one in a loop that never runs.
    pub(crate) has_preferences: bool,
    pub(super) program: Program,
    /// Each parameter and enum, with the file or option that gives it.
    pub(super) inputs: Vec<(SlotId, Option<String>)>,
    pub(super) origins: Origins,
    pub(super) variables: Vec<Variables>,
    /// The value of each top-level name.
    pub(super) slots: Vec<Option<Val>>,
    /// The top-level names whose values may depend on variables.
    pub(super) symbolic_slots: Vec<SlotId>,
    pub(super) penalty: Option<Val>,
}

impl Compiled {
    pub(crate) fn citation(&self, origin: Origin) -> Cited {
        self.origins.citation(origin, &self.program)
    }

    /// The same for every round of a statement, and ordered as the source is.
    pub(crate) fn statement(&self, origin: Origin) -> Span {
        self.origins.span(origin)
    }

    /// The name, source and value of each parameter and enum, in order. A default has no source.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (&str, Option<&str>, &Val)> {
        self.inputs.iter().filter_map(|(slot, source)| {
            let value = self.slots[slot.0 as usize].as_ref()?;
            Some((self.program.name(*slot).text.as_str(), source.as_deref(), value))
        })
    }

    /// The value of each declared variable or array, in order.
    pub(crate) fn values(&self, assignment: &[i64]) -> Vec<(&str, Val)> {
        let named = |variables: &Variables| self.program.name(variables.slot).text.as_str();
        self.variables.iter().map(|variables| (named(variables), variables.value(assignment))).collect()
    }

    /// Such as `queen[3]` or `works[ann, sat]`.
    pub(crate) fn variable_name(&self, variable: VarId) -> String {
        let (declared, position) = self.declaration(variable);
        let name = &self.program.name(declared.slot).text;
        declared.shape.as_ref().map_or_else(|| name.clone(), |shape| shape.element_name(name, position))
    }

    /// What the variable's values stand for.
    pub(crate) fn sort(&self, variable: VarId) -> &Sort {
        let (declared, position) = self.declaration(variable);
        &declared.sorts[position % declared.sorts.len()]
    }

    /// The statement that declares a variable, and its position among that statement's variables.
    fn declaration(&self, variable: VarId) -> (&Variables, usize) {
        let index = variable.index();
        let declared = &self.variables[self.variables.partition_point(|declared| declared.ids.end <= index)];
        (declared, index - declared.ids.start)
    }
}
