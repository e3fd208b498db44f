//! A compiled model, and what it calls the graph's variables and their values.

use std::ops::Range;
use std::sync::Arc;

use super::origins::{Cited, Origins};
use super::rounds::RoundsByOrigin;
use crate::base::diagnostic::Span;
use crate::graph::{Collection, CollectionKind, CollectionPart, ExprId, Graph, Origin, Unit, VarId};
use crate::lang::check::ir::{Program, SlotId, StatementKind, Type};
use crate::lang::value::{ArrayVal, Set, Shape, Sort, Val};

/// The variables of one `var` statement.
#[derive(Debug)]
pub(super) struct Variables {
    pub(super) slot: SlotId,
    pub(super) ids: Range<usize>,
    pub(super) shape: Option<Arc<Shape>>,
    /// One for all elements, or one for each.
    pub(super) sorts: Vec<Sort>,
    /// If its elements are sets or sequences: each with its base. `sorts` is then that of their variables.
    pub(super) collections: Option<Vec<(Arc<Collection>, Arc<Set>)>>,
}

/// `code` gives the value of a variable.
pub(super) fn collection_value(
    graph: &Graph,
    (collection, base): &(Arc<Collection>, Arc<Set>),
    code: impl Fn(VarId) -> i64,
) -> Val {
    let elements = collection.read(|id| graph.exprs.as_variable(id).map_or(0, &code));
    let elements = elements.into_iter().map(|element| base.get(element as u64 - 1)).collect();
    if collection.kind == CollectionKind::Set {
        Set::from_values(elements).into()
    } else {
        Val::list(elements)
    }
}

impl Variables {
    /// The position of the element that a variable is, or is a part of.
    pub(super) fn position(&self, variable: VarId) -> usize {
        let among = |all: &Vec<(Arc<Collection>, _)>| {
            all.partition_point(|it| it.0.variables.end <= variable.index())
        };
        self.collections.as_ref().map_or(variable.index() - self.ids.start, among)
    }

    /// The variables of the element at a position.
    pub(super) fn element_ids(&self, position: usize) -> Range<usize> {
        let own = self.ids.start + position;
        self.collections.as_ref().map_or(own..own + 1, |all| all[position].0.variables.clone())
    }

    pub(super) fn element_count(&self) -> usize {
        self.shape.as_ref().map_or(1, |shape| shape.len())
    }

    pub(super) fn element(&self, graph: &Graph, position: usize, code: impl Fn(VarId) -> i64) -> Val {
        match &self.collections {
            Some(all) => collection_value(graph, &all[position], code),
            None => self.sorts[position % self.sorts.len()]
                .decode(code(VarId((self.ids.start + position) as u32))),
        }
    }

    fn value(&self, graph: &Graph, assignment: &[i64]) -> Val {
        let elements =
            (0..self.element_count()).map(|at| self.element(graph, at, |it| assignment[it.index()]));
        assembled(self.shape.clone(), elements.collect())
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
    pub(super) rounds: RoundsByOrigin,
    pub(super) variables: Vec<Variables>,
    /// The value of each top-level name.
    pub(super) slots: Vec<Option<Val>>,
    /// The top-level names whose values may depend on variables.
    pub(super) symbolic_slots: Vec<SlotId>,
    /// Of all preferences, and then of each label.
    pub(super) penalties: Vec<Val>,
    /// Of the prices that are not whole.
    pub(super) price_units: rustc_hash::FxHashMap<Origin, Unit>,
    pub(super) in_other_units: rustc_hash::FxHashSet<ExprId>,
    /// The condition that `why` asks about.
    pub(crate) question: Option<ExprId>,
    /// The earlier plan, if changes to one count.
    pub(super) plan: Option<Vec<super::near::Planned>>,
}

impl Compiled {
    pub(crate) fn citation(&self, origin: Origin) -> Cited {
        self.origins.citation(origin, &self.program, |value| value)
    }

    /// The same for every round of a statement, and ordered as the source is.
    pub(crate) fn statement(&self, origin: Origin) -> Span {
        self.origins.span(origin)
    }

    /// Whether a comparison is of the very numbers that the model writes.
    pub(crate) fn is_plain(&self, comparison: ExprId) -> bool {
        !self.in_other_units.contains(&comparison)
    }

    /// A heading for each dimension of a variable or an output, or none for a single value or a list.
    pub(crate) fn index_names(&self, name: &str, is_output: bool) -> Vec<String> {
        let found = self.program.statements.iter().find_map(|statement| match &statement.kind {
            StatementKind::Output { name: own, indexes, ty, .. } if is_output && own == name => {
                Some((indexes, ty))
            }
            StatementKind::Var { slot, indexes, .. }
                if !is_output && self.program.name(*slot).text == name =>
            {
                Some((indexes, &self.program.name(*slot).ty))
            }
            _ => None,
        });
        let Some((loops, Type::Array { indexes, .. })) = found else { return Vec::new() };
        let mut names = loops.as_ref().map_or_else(Vec::new, |it| it.index_names(&self.program));
        if names.len() != indexes.len() {
            names = vec![
                (None, None);
                if loops.is_none() && indexes[..] == [Type::Int] { 0 } else { indexes.len() }
            ];
        }
        let heading = |((own, set), ty): ((Option<&str>, Option<&str>), &Type)| match ty {
            _ if let Some(name) = set.or(own) => name.to_owned(),
            Type::Member(slot) => self.program.name(*slot).text.clone(),
            _ => ty.keyword().to_owned(),
        };
        names.into_iter().zip(indexes).map(heading).collect()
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
        self.variables
            .iter()
            .map(|variables| (named(variables), variables.value(&self.graph, assignment)))
            .collect()
    }

    /// The same shapes, with `one` of each variable, or `several` of those that stand for a collection.
    pub(crate) fn arranged(
        &self,
        one: &dyn Fn(VarId) -> Val,
        several: &dyn Fn(Range<usize>) -> Val,
    ) -> Vec<(&str, Val)> {
        let each = self.variables.iter().map(|declared| {
            let elements = (0..declared.element_count()).map(|at| declared.element_ids(at));
            let items = elements.map(|ids| {
                if declared.collections.is_some() { several(ids) } else { one(VarId(ids.start as u32)) }
            });
            (
                self.program.name(declared.slot).text.as_str(),
                assembled(declared.shape.clone(), items.collect()),
            )
        });
        each.collect()
    }

    /// Such as `queen[3]` or `works[ann, sat]`. The parts of a collection are such as `3 in team` or `route.after[3]`.
    pub(crate) fn variable_name(&self, variable: VarId) -> String {
        let (declared, position) = self.declaration(variable);
        let name = self.element_name(declared, position);
        let Some((collection, base)) = declared.collections.as_ref().map(|all| &all[position]) else {
            return name;
        };
        let element = |number: usize| base.get(number as u64 - 1).quoted();
        match collection.part(variable.index() - collection.variables.start) {
            CollectionPart::Member(number) => format!("{} in {name}", element(number)),
            CollectionPart::Link(0) => format!("{name}.first"),
            CollectionPart::Link(number) => format!("{name}.after[{}]", element(number)),
            CollectionPart::Rank(number) => format!("{name}.position[{}]", element(number)),
            CollectionPart::Place(place) => format!("{name}[{place}]"),
        }
    }

    pub(crate) fn element_key(&self, variable: VarId) -> Option<(&str, Vec<Val>)> {
        let (declared, position) = self.declaration(variable);
        let shape = declared.shape.as_ref().filter(|_| declared.collections.is_none())?;
        Some((&self.program.name(declared.slot).text, shape.key(position)))
    }

    pub(super) fn element_name(&self, declared: &Variables, position: usize) -> String {
        let name = &self.program.name(declared.slot).text;
        declared.shape.as_ref().map_or_else(|| name.clone(), |shape| shape.element_name(name, position))
    }

    /// What the variable's values stand for.
    pub(crate) fn sort(&self, variable: VarId) -> &Sort {
        let (declared, position) = self.declaration(variable);
        &declared.sorts[position % declared.sorts.len()]
    }

    /// The statement that declares a variable, and the position of its element there.
    pub(super) fn declaration(&self, variable: VarId) -> (&Variables, usize) {
        let index = variable.index();
        let declared = &self.variables[self.variables.partition_point(|declared| declared.ids.end <= index)];
        (declared, declared.position(variable))
    }
}
