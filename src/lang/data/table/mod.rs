//! Turns a `sheet` of located cells, whatever file it came from, into a document.
//!
//! `columns` and `settings` read the tables of `--data`; `array`, `grid`, `list` and `records` read a sheet that
//! holds one parameter. They share the rules of `header`, which rest on what a `field` says of a cell. `builder` copies
//! cells into the document, and `cell` reads one once its type is known.

mod array;
mod builder;
pub(super) mod cell;
mod columns;
mod error;
mod field;
mod grid;
mod header;
mod list;
mod objects;
mod records;
mod settings;
mod sheet;

use super::ERROR_LIMIT;
use super::declarations::{Declaration, Declarations};
use super::document::DataTree;
use crate::base::diagnostic::{Diag, Span};
use crate::lang::value::Shape;
use builder::DocWriter;
pub(crate) use field::KnownMembers;
pub(super) use field::Schema;
pub(super) use objects::sheet_of;
pub(super) use sheet::{CsvRow, InputSheet};

/// How far down the header may be.
const TITLE_LIMIT: usize = 50;

/// A name in a file under which nothing is read.
pub(super) struct Unread {
    pub(super) span: Span,
    pub(super) name: String,
    pub(super) kind: UnreadKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnreadKind {
    Key,
    Column,
    Sheet,
    /// A cell of such a sheet, which matters only if it is a slip for a name.
    Note,
}

impl Unread {
    pub(super) fn warning(&self) -> Diag {
        let (span, text) = (self.span, self.name.clone());
        match self.kind {
            UnreadKind::Sheet => error::TableError::UnreadSheet { span, text }.into(),
            _ => error::TableError::UnreadColumn { span, text }.into(),
        }
    }
}

/// The parameter or enum that a sheet is named after, unless its header names another parameter.
pub(super) fn owner<'d>(
    name: &str,
    sheet: &InputSheet,
    declarations: &Declarations<'d>,
) -> Option<Declaration<'d>> {
    let [declared] = declarations.headed(name)[..] else { return None };
    let (rows, target) = (sheet.rows(), Schema::of(&declared, declarations, &KnownMembers::default()));
    let is_other = |cell: sheet::CsvCell<'_>| {
        let is_own = target.indexes.iter().chain(&target.parts).any(|field| field.is_named(cell));
        !is_own && declarations.headed(cell.text).iter().any(|it| !it.is_enum() && it.slot != declared.slot)
    };
    let has_other =
        columns::find_header(&rows, declarations).is_some_and(|at| rows[at].filled().any(is_other));
    (!has_other && (declared.is_collection() || !settings::are_settings(&rows, declarations)))
        .then_some(declared)
}

/// Reads the file of `--data` into an object keyed by name, which is empty if no header names anything.
pub(super) fn read_named(
    sheet: &InputSheet,
    declarations: &Declarations<'_>,
) -> Result<(DataTree, Vec<Unread>), Diag> {
    let rows = sheet.rows();
    let mut builder = DocWriter::new(sheet, &rows);
    if settings::are_settings(&rows, declarations) {
        settings::read(&mut builder, declarations)?;
    } else {
        columns::read(&mut builder, declarations)?;
    }
    Ok((builder.document, builder.unread))
}

/// Reads a sheet that holds one parameter. Without its `shape`, an array is good only for finding members.
pub(super) fn read_one(
    sheet: &InputSheet,
    target: &Schema,
    shape: Option<&Shape>,
    warnings: &mut Vec<Diag>,
) -> Result<DataTree, Diag> {
    let rows = sheet.rows();
    let mut builder = DocWriter::new(sheet, &rows);
    if target.is_of_records {
        records::read(&mut builder, target)?;
    } else if target.indexes.is_empty() {
        list::read(&mut builder, target)?;
    } else {
        array::read(&mut builder, target, shape)?;
    }
    warnings.extend(builder.guessed_header.map(Diag::from));
    warnings.extend(builder.unread.iter().take(ERROR_LIMIT).map(Unread::warning));
    Ok(builder.document)
}
