//! Finds an enum's members: in a list of them, or else in the keys of an array, or else in its uses.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::csv::cell::folded;
use super::declarations::Declaration;
use super::document::{Form, Node, shortened};
use super::error::ValueError;
use super::typing::Typing;
use crate::check::ir::{Slot, Type};

/// The members in a list. Meaningless if `typing` gained errors.
pub(super) fn listed<'a>(list: Node<'a>, declared: &'a [String], typing: &mut Typing<'_>) -> Vec<&'a str> {
    if !matches!(list.form(), Form::List | Form::Set) {
        typing.fail(list, ValueError::NotMembers { found: list.describe() });
        return Vec::new();
    }
    let mut members = IndexMap::new();
    for item in list.items() {
        let error = match item.member_name() {
            None | Some("") => {
                Some(ValueError::NotMembers { found: format!("a list with {}", item.describe()) })
            }
            Some(name) => {
                let is_meant = |member: &&String| item.is_cell() && folded(member) == folded(name);
                let meant =
                    declared.iter().find(|member| *member == name).or_else(|| declared.iter().find(is_meant));
                let name = meant.map_or(name, String::as_str);
                let first = members.insert(name, item.span());
                first.map(|first| ValueError::MemberTwice { name: shortened(name), first })
            }
        };
        if let Some(error) = error {
            typing.fail(item, error);
        }
    }
    members.into_keys().collect()
}

/// The members of an enum that no data lists, from the first of the given arrays that is keyed by it.
pub(super) fn keyed<'a>(
    enumeration: Slot,
    declared: &[String],
    given: &[(Declaration<'_>, Node<'a>)],
) -> Option<Vec<&'a str>> {
    let mut search = Search::new(enumeration, declared);
    let is_keyed = given.iter().any(|(parameter, node)| {
        // Where each label stands once, two that differ only in case are two members.
        search.merges_cells = node.form() == Form::Rows && parameter.layout().0.len() > 1;
        parameter.dimensions_over(enumeration).into_iter().any(|dimension| search.keys(*node, dimension))
    });
    is_keyed.then(|| search.found.into_iter().collect())
}

/// The members that the given parameters use, in the order of the data.
pub(super) fn used<'a>(
    enumeration: Slot,
    declared: &[String],
    given: &[(Declaration<'_>, Node<'a>)],
) -> Option<Vec<&'a str>> {
    let mut search = Search::new(enumeration, declared);
    given.iter().for_each(|(parameter, node)| search.parameter(parameter, *node));
    search.has_any.then(|| search.found.into_iter().collect())
}

/// Whether a value of this type can hold members of the enum.
pub(super) fn mentions(ty: &Type, enumeration: Slot) -> bool {
    match ty {
        Type::Member(slot) => *slot == enumeration,
        Type::Tuple(parts) => parts.iter().any(|part| mentions(part, enumeration)),
        Type::Set(item) => mentions(item, enumeration),
        Type::Array { indexes, element } => {
            indexes.iter().chain([&**element]).any(|ty| mentions(ty, enumeration))
        }
        _ => false,
    }
}

/// Passes over whatever has the wrong form, which is reported when the parameter is read.
struct Search<'a> {
    enumeration: Slot,
    found: IndexSet<&'a str>,
    /// Folded names that a cell repeats rather than adds.
    taken: FxHashSet<String>,
    merges_cells: bool,
    has_any: bool,
}

impl<'a> Search<'a> {
    fn new(enumeration: Slot, declared: &[String]) -> Self {
        let taken = declared.iter().map(|member| folded(member)).collect();
        Self { enumeration, found: IndexSet::new(), taken, merges_cells: true, has_any: false }
    }

    /// Takes the keys of every object `depth` levels down, and says whether there was such an object.
    fn keys(&mut self, node: Node<'a>, depth: usize) -> bool {
        if node.form() == Form::Rows {
            node.items().filter_map(|row| row.items().nth(depth)).for_each(|index| self.take(index));
            return true;
        }
        let is_object = node.form() == Form::Object;
        match depth {
            0 if is_object => node.pairs().for_each(|(key, _)| self.take(key)),
            0 => {}
            _ => return node.items().filter(|&item| self.keys(item, depth - 1)).count() > 0,
        }
        is_object
    }

    fn parameter(&mut self, parameter: &Declaration<'_>, node: Node<'a>) {
        let (indexes, element) = parameter.layout();
        if node.form() == Form::Rows || (parameter.is_sparse() && node.form() != Form::Object) {
            let cells = node.items().flat_map(|row| row.items().zip(indexes.iter().chain([element])));
            cells.for_each(|(cell, ty)| self.value(cell, ty));
        } else {
            self.array(node, indexes, element);
        }
    }

    fn array(&mut self, node: Node<'a>, indexes: &[Type], element: &Type) {
        match indexes {
            [] => self.value(node, element),
            [index, inner @ ..] if node.form() == Form::Object => {
                for (key, item) in node.pairs() {
                    self.value(key, index);
                    self.array(item, inner, element);
                }
            }
            [_, inner @ ..] => node.items().for_each(|item| self.array(item, inner, element)),
        }
    }

    fn value(&mut self, node: Node<'a>, ty: &Type) {
        match ty {
            Type::Member(slot) if *slot == self.enumeration => self.take(node),
            Type::Tuple(parts) => node.items().zip(parts).for_each(|(part, ty)| self.value(part, ty)),
            Type::Set(element) | Type::Array { element, .. } => {
                // Spaces separate members only in a cell that has no other separator.
                let is_spaced =
                    |item: Node<'_>| item.form() == Form::Phrase && !node.written().contains([',', '|']);
                for item in node.items() {
                    self.value(
                        item,
                        if is_spaced(item) && !self.taken.contains(&folded(item.text())) {
                            ty
                        } else {
                            element
                        },
                    );
                }
            }
            _ => {}
        }
    }

    fn take(&mut self, node: Node<'a>) {
        let Some(name) = node.member_name().filter(|name| !name.is_empty() && !self.found.contains(name))
        else {
            return;
        };
        self.has_any = true;
        let is_new = if self.merges_cells {
            self.taken.insert(folded(name))
        } else {
            !self.taken.contains(&folded(name))
        };
        if is_new || !node.is_cell() {
            self.found.insert(name);
        }
    }
}
