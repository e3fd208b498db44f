//! Turns `-D` arguments and data files into the values of a model's parameters and enums.
//!
//! A reader for each format (`json`, `constant`, and `table` for the cells that `csv` or `workbook` finds) builds an untyped
//! `document` with spans. `load` decides which node gives each name, and `members` completes the enums. The compiler then asks for parameters one
//! by one, since their index sets and types may depend on earlier ones: `elements` lays a node over an
//! array, and `typing` reads each value. `assignment` reads values for variables in the same way.

mod assignment;
mod change;
mod constant;
mod csv;
mod declarations;
mod document;
mod elements;
mod error;
#[cfg(test)]
mod fixture;
mod format;
mod json;
mod kind;
mod load;
mod members;
mod misspellings;
mod number;

mod table;
#[cfg(test)]
mod tests;
mod typing;
mod workbook;

use encoding_rs::Encoding;
use rustc_hash::FxHashMap;

use crate::base::diagnostic::{Diag, FileId, Reported, Sources, Span};
use crate::base::input::Input;
use crate::lang::check::ir::SlotId;
use crate::lang::value::{Shape, Val};
pub(crate) use assignment::{AssignedModel, DecisionVar, DecisionVars, read_assignment};
use document::{DataTree, Datum, NodeId};
pub(crate) use format::DataFormat;
pub(crate) use kind::DataType;
pub(crate) use typing::Purpose;
use typing::Typing;
pub(crate) use workbook::sheet_names;

/// The most errors for one parameter, and the most unknown names for one file.
const ERROR_LIMIT: usize = 10;
/// How deep brackets may nest in data.
const DEPTH_LIMIT: usize = 128;

#[derive(Clone, Debug, Default)]
pub(crate) struct DataInputs {
    /// Each is `NAME=VALUE`.
    pub(crate) defines: Vec<String>,
    pub(crate) files: Vec<Input>,
    /// Of the files without a byte-order mark, if not UTF-8.
    pub(crate) encoding: Option<&'static Encoding>,
    /// Of the files whose names do not tell it.
    pub(crate) format: Option<DataFormat>,
}

/// A parameter as the compiler has evaluated its declaration.
pub(crate) struct ParamSpec<'a> {
    pub(crate) slot: SlotId,
    /// Small enough to hold a value for each element.
    pub(crate) shape: Option<&'a Shape>,
    /// One for all elements, or one for each.
    pub(crate) kinds: &'a [DataType],
    pub(crate) has_default: bool,
}

/// The node that gives a name its value.
#[derive(Debug)]
struct Given {
    name: String,
    declaration: Span,
    document: usize,
    node: NodeId,
}

/// All data of one run. The default is no data.
#[derive(Debug, Default)]
pub(crate) struct Data {
    documents: Vec<DataTree>,
    given: FxHashMap<SlotId, Result<Given, Reported>>,
    /// With the file that gives the first of them.
    members: FxHashMap<SlotId, Result<(Vec<String>, FileId), Reported>>,
    /// The elements that `-D` changes, in order.
    changes: FxHashMap<SlotId, Vec<Given>>,
    /// The texts of the values that follow `-D name=`.
    in_place: Vec<FileId>,
    /// Arrays with a sheet of their own, whose layout depends on their shape.
    sheets: FxHashMap<SlotId, (table::InputSheet, table::Schema)>,
    /// An input could not be read, so it may have held whatever is missing.
    is_incomplete: bool,
}

impl Data {
    /// All members of an open enum, those the model lists first. `Ok(None)`: no data says anything about it.
    pub(crate) fn members(&self, slot: SlotId) -> Result<Option<Vec<String>>, Reported> {
        Ok(self.members.get(&slot).cloned().transpose()?.map(|(members, _)| members))
    }

    /// Those of each enum that data has given any.
    pub(crate) fn all_members(&self) -> Vec<(SlotId, Vec<String>)> {
        let mut all: Vec<_> =
            self.members.iter().filter_map(|(&slot, it)| Some((slot, it.clone().ok()?.0))).collect();
        all.sort_unstable_by_key(|it| it.0.0);
        all
    }

    /// The name of the file that gives a parameter or an enum, or `-D` for a value in place.
    pub(crate) fn source<'a>(&self, slot: SlotId, sources: &'a Sources) -> Option<&'a str> {
        let file = match (self.given.get(&slot), self.members.get(&slot)) {
            (Some(Ok(given)), _) => self.node(given, sources).span().file,
            (_, Some(Ok((_, file)))) => *file,
            _ => return None,
        };
        Some(if self.in_place.contains(&file) { "-D" } else { sources.name(file) })
    }

    /// `Ok(None)`: no data gives it. Otherwise one entry for each element, or one if there is no shape.
    /// A `None` entry takes the default, and occurs only if there is one.
    pub(crate) fn parameter(
        &self,
        wanted: &ParamSpec<'_>,
        sources: &Sources,
        diagnostics: &mut Vec<Diag>,
    ) -> Result<Option<Vec<Option<Val>>>, Reported> {
        let given = match self.given.get(&wanted.slot) {
            Some(Ok(given)) => given,
            None if !self.is_incomplete => return Ok(None),
            _ => return Err(Reported),
        };
        let mut typing = Typing::new(&given.name, given.declaration);
        let values = match self.sheets.get(&wanted.slot) {
            Some((sheet, array)) => {
                let document = table::read_one(sheet, array, wanted.shape, diagnostics).map_err(|error| {
                    diagnostics.push(error.label(given.declaration, "declared here"));
                    Reported
                })?;
                elements::read(document.node(NodeId::default(), sources), wanted, &mut typing)
            }
            None => elements::read(self.node(given, sources), wanted, &mut typing),
        };
        typing.finish(Some(values), diagnostics)
    }

    fn node<'a>(&'a self, given: &Given, sources: &'a Sources) -> Datum<'a> {
        self.documents[given.document].node(given.node, sources)
    }
}
