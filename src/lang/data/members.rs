//! Finds an enum's members: in a list of them, or else in the keys of an array, or else in its uses.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::Declaration;
use super::document::{Datum, NodeForm, shortened};
use super::error::ValueError;
use super::misspellings;
use super::table::cell::{folded, is_error_value};
use super::typing::{Typing, part_named};
use crate::lang::check::ir::{Parts, SlotId, Type};

/// Parameters, each with the node that gives it.
type Users<'d, 'a> = [(Declaration<'d>, Datum<'a>)];

/// The members in a list. Meaningless if `typing` gained errors.
pub(super) fn listed<'a>(list: Datum<'a>, declared: &'a [String], typing: &mut Typing<'_>) -> Vec<&'a str> {
    if !matches!(list.form(), NodeForm::List | NodeForm::Set) {
        typing.fail(list, ValueError::NotMembers { found: list.describe() });
        return Vec::new();
    }
    let mut members = IndexMap::new();
    for item in list.items() {
        let error = match item.member_name() {
            None | Some("") => {
                Some(ValueError::NotMembers { found: format!("a list with {}", item.describe()) })
            }
            Some(name) if item.is_cell() && is_error_value(name) => {
                Some(ValueError::ErrorValue { text: shortened(name) })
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
pub(super) fn keyed<'a>(of: SlotId, declared: &[String], given: &Users<'_, 'a>) -> Option<Uses<'a>> {
    let mut search = UseFinder { enumeration: of, uses: Vec::new() };
    let (parameter, node) = given.iter().find(|(parameter, node)| {
        parameter.dimensions_over(of).into_iter().any(|dimension| search.keys(*node, dimension))
    })?;
    // Where each label stands once, two that differ only in case are two members.
    let merges_cells = node.form() == NodeForm::Rows && parameter.layout().0.len() > 1;
    Some(Uses::count(&search.uses, declared, merges_cells, *node))
}

/// The members that the given parameters use, in the order of the data.
pub(super) fn used<'a>(of: SlotId, declared: &[String], given: &Users<'_, 'a>) -> Option<Uses<'a>> {
    let mut search = UseFinder { enumeration: of, uses: Vec::new() };
    given.iter().for_each(|(parameter, node)| search.parameter(parameter, *node));
    Some(Uses::count(&search.uses, declared, true, *search.uses.first()?))
}

/// The names that the data uses for one enum.
pub(super) struct Uses<'a> {
    /// The first use of each, and the number of uses. What the model lists is spelt as the data has it.
    names: IndexMap<&'a str, (Datum<'a>, usize)>,
    /// Those of the names that only repeat a member which the model lists.
    repeated: FxHashSet<&'a str>,
    /// A cell that nothing shows to be one name or several.
    unsettled: Option<Datum<'a>>,
    /// A node in the file that gives the first of them.
    pub(super) origin: Datum<'a>,
}

impl<'a> Uses<'a> {
    fn count(uses: &[Datum<'a>], declared: &[String], merges_cells: bool, origin: Datum<'a>) -> Self {
        let mut this =
            Self { names: IndexMap::new(), repeated: FxHashSet::default(), unsettled: None, origin };
        let listed: FxHashSet<_> = declared.iter().map(|member| folded(member)).collect();
        let mut whole = listed.clone();
        if uses.iter().any(|node| node.form() == NodeForm::Phrase) {
            whole.extend(
                uses.iter().filter(|node| node.form() != NodeForm::Phrase).map(|node| folded(node.text())),
            );
        }
        let is_whole = |node: Datum<'_>| whole.contains(&folded(node.text()));
        let mut spellings = FxHashMap::default();
        let mut take = |node: Datum<'a>| {
            let mut name = node.text();
            if !this.names.contains_key(name) {
                let key = folded(name);
                if declared.iter().any(|member| member == name) || (node.is_cell() && listed.contains(&key)) {
                    this.repeated.insert(name);
                } else {
                    let first = *spellings.entry(key).or_insert(name);
                    name = if merges_cells && node.is_cell() { first } else { name };
                }
            }
            this.names.entry(name).or_insert((node, 0)).1 += 1;
        };
        for &node in uses {
            if node.form() != NodeForm::Phrase || is_whole(node) {
                take(node);
            } else if node.words().all(is_whole) {
                node.words().for_each(&mut take);
            } else if node.is_among_marks() {
                take(node);
            } else {
                this.unsettled.get_or_insert(node);
            }
        }
        this
    }

    /// Those that the model does not list.
    pub(super) fn members(&self) -> Vec<&'a str> {
        self.names.keys().copied().filter(|name| !self.repeated.contains(name)).collect()
    }

    /// Reports a name that may not be the member that it seems.
    pub(super) fn check(&self, typing: &mut Typing<'_>) {
        let counts: Vec<_> = self.names.iter().map(|(&name, &(_, count))| (name, count)).collect();
        if let Some(node) = self.unsettled {
            typing.fail(node, ValueError::OneOrSeveral { text: shortened(node.text()) });
        } else if let Some((rare, frequent)) =
            misspellings::find(&counts, |name| self.repeated.contains(name))
        {
            let (node, (frequent, uses)) = (self.names[rare].0, counts[frequent]);
            let (rare, frequent) = (shortened(node.text()), shortened(frequent));
            typing.fail(node, ValueError::Misspelt { rare, frequent, uses });
        }
    }
}

/// Whether a value of this type can hold members of the enum.
pub(super) fn mentions(ty: &Type, enumeration: SlotId) -> bool {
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
struct UseFinder<'a> {
    enumeration: SlotId,
    uses: Vec<Datum<'a>>,
}

impl<'a> UseFinder<'a> {
    /// Takes the keys of every object `depth` levels down, and says whether there was such an object.
    fn keys(&mut self, node: Datum<'a>, depth: usize) -> bool {
        if node.form() == NodeForm::Rows {
            node.items().filter_map(|row| row.items().nth(depth)).for_each(|index| self.take(index));
            return true;
        }
        let is_object = node.form() == NodeForm::Object;
        match depth {
            0 if is_object => node.pairs().for_each(|(key, _)| self.take(key)),
            0 => {}
            _ => return node.items().filter(|&item| self.keys(item, depth - 1)).count() > 0,
        }
        is_object
    }

    fn parameter(&mut self, parameter: &Declaration<'_>, node: Datum<'a>) {
        let (indexes, element) = parameter.layout();
        if node.form() == NodeForm::Rows || (parameter.is_sparse() && node.form() != NodeForm::Object) {
            let cells = node.items().flat_map(|row| row.items().zip(indexes.iter().chain([element])));
            cells.for_each(|(cell, ty)| self.value(cell, ty));
        } else {
            self.array(node, indexes, element);
        }
    }

    fn array(&mut self, node: Datum<'a>, indexes: &[Type], element: &Type) {
        match indexes {
            [] => self.value(node, element),
            [index, inner @ ..] if node.form() == NodeForm::Object => {
                for (key, item) in node.pairs() {
                    self.value(key, index);
                    self.array(item, inner, element);
                }
            }
            [_, inner @ ..] => node.items().for_each(|item| self.array(item, inner, element)),
        }
    }

    fn value(&mut self, node: Datum<'a>, ty: &Type) {
        match ty {
            Type::Member(slot) if *slot == self.enumeration => self.take(node),
            Type::Tuple(parts @ Parts { names: Some(names), .. }) if node.form() == NodeForm::Object => {
                let given = node
                    .pairs()
                    .filter_map(|(key, part)| Some((part, &parts[part_named(names, key.text())?])));
                given.for_each(|(part, ty)| self.value(part, ty));
            }
            Type::Tuple(parts) => node.items().zip(parts).for_each(|(part, ty)| self.value(part, ty)),
            Type::Set(item) | Type::Array { element: item, .. } => {
                node.items().for_each(|it| self.value(it, item))
            }
            _ => {}
        }
    }

    fn take(&mut self, node: Datum<'a>) {
        if node.member_name().is_some_and(|name| !name.is_empty()) {
            self.uses.push(node);
        }
    }
}
