//! Places the values of nested lists, objects and rows at a parameter's elements.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::document::{Datum, NodeForm};
use super::error::ValueError;
use super::typing::Typing;
use super::{DataType, ParamSpec};
use crate::base::diagnostic::{Reported, Span};
use crate::lang::value::{Shape, Val};

/// One entry for each element; `None` takes the default. Meaningless if `typing` gained errors.
pub(super) fn read<'a>(node: Datum<'_>, wanted: &ParamSpec<'a>, typing: &mut Typing<'a>) -> Vec<Option<Val>> {
    let values = read_once(node, wanted, typing);
    if !typing.has_waited {
        return values;
    }
    (typing.errors, typing.skipped, typing.is_patient) = (Vec::new(), None, false);
    read_once(node, wanted, typing)
}

fn read_once<'a>(node: Datum<'_>, wanted: &ParamSpec<'a>, typing: &mut Typing<'a>) -> Vec<Option<Val>> {
    let Some(shape) = wanted.shape else {
        let takes_default = matches!(node.form(), NodeForm::Null | NodeForm::Blank) && wanted.has_default;
        return vec![if takes_default { None } else { typing.value(node, &wanted.kinds[0]).ok() }];
    };
    let mut filling = Filling { shape, wanted, typing, values: vec![None; shape.len()], prefix: Vec::new() };
    match (shape, node.form()) {
        (Shape::Sparse { .. }, NodeForm::List | NodeForm::Set) | (_, NodeForm::Rows) => filling.rows(node),
        _ => filling.block(node, 0..shape.len()),
    }
    filling.values
}

/// Where each block was given, by its identity.
type Seen = FxHashMap<usize, Span>;

/// A block is the run of elements whose first indexes are `prefix`.
struct Filling<'a, 'b> {
    shape: &'a Shape,
    wanted: &'b ParamSpec<'a>,
    typing: &'b mut Typing<'a>,
    values: Vec<Option<Val>>,
    prefix: Vec<Val>,
}

impl Filling<'_, '_> {
    fn block(&mut self, node: Datum<'_>, block: Range<usize>) {
        match node.form() {
            _ if self.typing.is_saturated() => {}
            NodeForm::Blank if self.wanted.has_default => {}
            NodeForm::Null => self.require_given(node, block),
            _ if self.prefix.len() == self.shape.rank() => self.element(node, block.start),
            NodeForm::List => self.list(node, block),
            NodeForm::Object => self.object(node, block),
            _ => {
                let takes_rows = matches!(self.shape, Shape::Sparse { .. }) && self.prefix.is_empty();
                let error = match takes_rows {
                    true => ValueError::BadRow { rank: self.shape.rank(), found: node.describe() },
                    false => ValueError::NotAnArray { length: self.width(&block), found: node.describe() },
                };
                self.fail(node, error);
            }
        }
    }

    fn element(&mut self, node: Datum<'_>, position: usize) {
        let kind = self.wanted.kinds.get(position).unwrap_or(&self.wanted.kinds[0]);
        self.typing.element = Some((self.shape, position));
        self.values[position] = self.typing.value(node, kind).ok();
        self.typing.element = None;
    }

    fn list(&mut self, node: Datum<'_>, block: Range<usize>) {
        let (expected, found) = (self.width(&block), node.items().count());
        if expected != found {
            let set = match self.shape {
                Shape::Dense(sets) => Some(sets[self.prefix.len()].describe()),
                Shape::Sparse { .. } => None,
            };
            self.fail(node, ValueError::WrongLength { expected, found, set });
            // A hint for fewer or more days still serves for the days that both have.
            if !self.typing.purpose.may_have_gaps() {
                return;
            }
        }
        let mut start = block.start;
        for (position, item) in node.items().take(expected).enumerate() {
            self.prefix.push(match self.shape {
                Shape::Dense(sets) => sets[self.prefix.len()].get(position as u64),
                Shape::Sparse { rank, keys } => keys[start * rank + self.prefix.len()].clone(),
            });
            let end = match self.shape {
                Shape::Dense(_) => start + block.len() / expected,
                Shape::Sparse { .. } => self.shape.starting_with(&self.prefix).end,
            };
            self.block(item, start..end);
            self.prefix.pop();
            start = end;
        }
    }

    fn object(&mut self, node: Datum<'_>, block: Range<usize>) {
        let errors = self.typing.errors.len();
        let kind = self.index_kind(self.prefix.len());
        let mut seen = FxHashMap::default();
        for (key, item) in node.pairs() {
            if self.typing.is_saturated() {
                return;
            }
            let Ok(index) = self.typing.index(key, &kind, self.prefix.len()) else { continue };
            self.prefix.push(index);
            if let Ok(inner) = self.claim(key, &mut seen) {
                self.block(item, inner);
            }
            self.prefix.pop();
        }
        // After a misspelt key, the element that it meant is not a second mistake.
        if self.typing.errors.len() == errors {
            self.require_given(node, block);
        }
    }

    /// Reads `[index, ..., value]` rows.
    fn rows(&mut self, node: Datum<'_>) {
        let kinds: Vec<_> = (0..self.shape.rank()).map(|dimension| self.index_kind(dimension)).collect();
        let mut seen = FxHashMap::default();
        for row in node.items() {
            if self.typing.is_saturated() {
                return;
            }
            if let Ok(value) = self.row_indexes(row, &kinds)
                && let Ok(element) = self.claim(row, &mut seen)
            {
                self.block(value, element);
            }
            self.prefix.clear();
        }
        if self.typing.errors.is_empty() {
            self.require_given(node, 0..self.shape.len());
        }
    }

    /// Makes the row's indexes the prefix, and returns its value.
    fn row_indexes<'n>(&mut self, row: Datum<'n>, kinds: &[DataType]) -> Result<Datum<'n>, Reported> {
        let (rank, length) = (kinds.len(), row.items().count());
        let is_list = row.form() == NodeForm::List;
        let Some(value) = row.items().last().filter(|_| is_list && length == rank + 1) else {
            let found = if is_list { format!("a list of {length}") } else { row.describe() };
            return Err(self.fail(row, ValueError::BadRow { rank, found }));
        };
        if self.values.is_empty() {
            return Err(self.fail(row, ValueError::NoSuchElement));
        }
        for (dimension, (index, kind)) in row.items().zip(kinds).enumerate() {
            self.prefix.push(self.typing.index(index, kind, dimension)?);
        }
        Ok(value)
    }

    /// The block of the prefix, which must not have been `seen` before.
    fn claim(&mut self, node: Datum<'_>, seen: &mut Seen) -> Result<Range<usize>, Reported> {
        let (identity, block) = self.locate().ok_or_else(|| self.fail(node, ValueError::NoSuchElement))?;
        match seen.insert(identity, node.place()) {
            Some(first) => Err(self.fail(node, ValueError::GivenTwice { first })),
            None => Ok(block),
        }
    }

    /// A number that tells the prefix from the others of its length, and its block.
    fn locate(&self) -> Option<(usize, Range<usize>)> {
        let Shape::Dense(sets) = self.shape else {
            let block = self.shape.starting_with(&self.prefix);
            return (!block.is_empty()).then_some((block.start, block));
        };
        let (mut identity, mut size) = (0_usize, self.shape.len());
        for (set, index) in sets.iter().zip(&self.prefix) {
            // Only an array with no elements can have more prefixes than a `usize` counts.
            identity = identity.wrapping_mul(set.len() as usize).wrapping_add(set.position(index)? as usize);
            size /= set.len() as usize;
        }
        Some((identity, identity * size..identity * size + size))
    }

    /// How many values the next index takes in a block.
    fn width(&self, block: &Range<usize>) -> usize {
        let depth = self.prefix.len();
        match self.shape {
            Shape::Dense(sets) => sets[depth].len() as usize,
            Shape::Sparse { rank, keys } => {
                let index = |position: usize| &keys[position * rank + depth];
                block.clone().filter(|&at| at == block.start || index(at) != index(at - 1)).count()
            }
        }
    }

    fn index_kind(&self, dimension: usize) -> DataType {
        match self.shape {
            Shape::Dense(sets) => DataType::Within(sets[dimension].clone()),
            Shape::Sparse { keys, .. } => keys.get(dimension).map_or(DataType::Str, DataType::like),
        }
    }

    fn require_given(&mut self, node: Datum<'_>, block: Range<usize>) {
        if self.wanted.has_default {
            return;
        }
        let mut missing = block.filter(|&position| self.values[position].is_none());
        if let Some(first) = missing.next() {
            let element = self.shape.element_name(self.typing.name, first);
            self.typing.fail_in(&element, node, ValueError::Missing { others: missing.count() });
        }
    }

    /// Reports an error in the current block, which messages write as a slice: `cost[2, _]`.
    fn fail(&mut self, node: Datum<'_>, error: ValueError) -> Reported {
        let name = self.typing.name;
        if self.prefix.is_empty() {
            return self.typing.fail_in(name, node, error);
        }
        let mut indexes: Vec<_> = self.prefix.iter().map(Val::quoted).collect();
        indexes.resize(self.shape.rank(), "_".to_owned());
        self.typing.fail_in(&format!("{name}[{}]", indexes.join(", ")), node, error)
    }
}
