//! Reads CSV. `scan` cuts the text into a `sheet` of cells; `table`, `array` and `list` each recognise a
//! layout, and `writer` copies its cells into a document. `cell` reads one cell once its type is known.

mod array;
pub(super) mod cell;
mod error;
mod list;
mod scan;
mod sheet;
pub(super) mod table;
mod writer;

use rustc_hash::{FxHashMap, FxHashSet};

use super::declarations::{Declaration, Declarations};
use super::document::Document;
use crate::check::ir::Slot;
use crate::diagnostic::{Diagnostic, FileId};
use crate::value::Shape;
pub(super) use array::Array;
pub(super) use sheet::Sheet;
use writer::Writer;

/// What the model and the other data say about enums, which tells a header from a row of members.
#[derive(Debug, Default)]
pub(super) struct Enums {
    pub(super) names: FxHashMap<Slot, String>,
    /// The folded members of each enum that is complete without the file being read.
    pub(super) members: FxHashMap<Slot, FxHashSet<String>>,
}

/// Reads the file of `-D name=@FILE` for anything but an array.
pub(super) fn read_value(
    sheet: &Sheet,
    text: &str,
    target: &Declaration<'_>,
    enums: &Enums,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Document, Diagnostic> {
    let mut writer = Writer::new(sheet, text);
    list::write(&mut writer, target.name, enums)?;
    Ok(writer.finish(warnings))
}

/// Reads the file of `-D name=@FILE` for an array. Without a `shape` it may have to guess the layout.
pub(super) fn read_array(
    sheet: &Sheet,
    text: &str,
    target: &Array,
    shape: Option<&Shape>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Document, Diagnostic> {
    let mut writer = Writer::new(sheet, text);
    array::write(&mut writer, target, shape)?;
    Ok(writer.finish(warnings))
}

/// Cuts a file into cells. A header that names a parameter shows which separator is meant.
pub(super) fn read_sheet(
    file: FileId,
    text: &str,
    declarations: &Declarations<'_>,
) -> Result<Sheet, Diagnostic> {
    let names: FxHashSet<_> = declarations.iter().map(|declared| cell::folded(&declared.name.text)).collect();
    Ok(Sheet::read(file, text, &names)?)
}
