//! Turns a `sheet` of located cells, whatever file it came from, into a document.
//!
//! `columns` and `settings` read the tables of `--data`; `array`, `grid` and `list` read a sheet that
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
mod settings;
mod sheet;

use super::ERROR_LIMIT;
use super::declarations::Declarations;
use super::document::Document;
use crate::base::diagnostic::{Diag, Span};
use crate::lang::value::Shape;
use builder::DocWriter;
pub(super) use field::{KnownMembers, Schema};
pub(super) use sheet::{CsvRow, InputSheet};

/// How far down the header may be.
const TITLE_LIMIT: usize = 50;

/// A name in a file under which nothing is read.
pub(super) struct Unread {
    pub(super) span: Span,
    pub(super) name: String,
    pub(super) is_column: bool,
}

impl Unread {
    pub(super) fn column_warning(&self) -> Diag {
        error::TableError::UnreadColumn { span: self.span, text: self.name.clone() }.into()
    }
}

/// Reads the file of `--data` into an object keyed by name, which is empty if no header names anything.
pub(super) fn read_named(
    sheet: &InputSheet,
    declarations: &Declarations<'_>,
) -> Result<(Document, Vec<Unread>), Diag> {
    let rows = sheet.rows();
    let mut builder = DocWriter::new(sheet, &rows);
    if settings::are_settings(&rows, declarations) {
        settings::read(&mut builder, declarations)?;
    } else {
        columns::read(&mut builder, declarations)?;
    }
    Ok((builder.document, builder.unread))
}

/// Reads the file of `-D name=@FILE`. Without its `shape`, an array is good only for finding members.
pub(super) fn read_one(
    sheet: &InputSheet,
    target: &Schema,
    shape: Option<&Shape>,
    warnings: &mut Vec<Diag>,
) -> Result<Document, Diag> {
    let rows = sheet.rows();
    let mut builder = DocWriter::new(sheet, &rows);
    if target.indexes.is_empty() {
        list::read(&mut builder, target)?;
    } else {
        array::read(&mut builder, target, shape)?;
    }
    warnings.extend(builder.guessed_header.map(Diag::from));
    warnings.extend(builder.unread.iter().take(ERROR_LIMIT).map(Unread::column_warning));
    Ok(builder.document)
}
