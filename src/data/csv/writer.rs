//! Copies cells of a sheet into a document.

use unicode_normalization::is_nfc;

use super::error::CsvError;
use super::scan::trimmed;
use super::sheet::{Cell, Row, Sheet};
use crate::check::ir::Type;
use crate::data::ERROR_LIMIT;
use crate::data::document::{Decimals, Document, Form};
use crate::diagnostic::{Diagnostic, Span};

pub(super) struct Writer<'a> {
    pub(super) document: Document,
    pub(super) sheet: &'a Sheet,
    pub(super) text: &'a str,
    pub(super) warnings: Vec<CsvError>,
}

impl<'a> Writer<'a> {
    pub(super) fn new(sheet: &'a Sheet, text: &'a str) -> Self {
        let mut document = Document::new(sheet.file);
        document.decimals = sheet.decimals;
        Self { document, sheet, text, warnings: Vec::new() }
    }

    pub(super) fn finish(self, warnings: &mut Vec<Diagnostic>) -> Document {
        warnings.extend(self.warnings.into_iter().take(ERROR_LIMIT).map(Diagnostic::from));
        self.document
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'a>> + Clone + use<'a> {
        self.sheet.rows(self.text)
    }

    /// Where a message about the whole file points.
    pub(super) fn start(&self) -> Span {
        self.rows().next().map_or(Span::new(self.sheet.file, 0, 0), |row| row.cell(0).span)
    }

    pub(super) fn misfit(&self, name: &str, expected: impl Into<String>) -> CsvError {
        let (rows, columns) = (self.rows().count(), self.rows().map(Row::width).max().unwrap_or(0));
        CsvError::Layout {
            span: self.start(),
            name: name.to_owned(),
            expected: expected.into(),
            rows,
            columns,
        }
    }

    pub(super) fn group<T>(&mut self, form: Form, span: Span, fill: impl FnOnce(&mut Self) -> T) -> T {
        let node = self.document.open(form, span.start);
        let result = fill(self);
        self.document.close(node, span.end);
        result
    }

    pub(super) fn list(&mut self, span: Span, cells: impl Iterator<Item = Cell<'a>>, item: &Type) {
        self.group(Form::List, span, |writer| cells.for_each(|cell| writer.value(cell, item)));
    }

    /// One of the items of `Form::Rows`: the first `rank` cells of the row, then the value.
    pub(super) fn indexed(&mut self, row: Row<'a>, rank: usize, column: usize, element: &Type) {
        self.group(Form::List, row.span(), |writer| {
            (0..rank).for_each(|index| writer.single(row.cell(index)));
            writer.value(row.cell(column), element);
        });
    }

    pub(super) fn value(&mut self, cell: Cell<'a>, ty: &Type) {
        match ty {
            _ if cell.is_empty() => self.single(cell),
            Type::Set(item) | Type::Array { element: item, .. } => {
                self.group(Form::List, cell.span, |writer| writer.items(cell, item));
            }
            Type::Tuple(_) => self.group(Form::List, cell.span, |writer| writer.items(cell, &Type::Str)),
            _ => self.single(cell),
        }
    }

    fn items(&mut self, cell: Cell<'a>, item: &Type) {
        let is_bracketed = [('{', '}'), ('[', ']'), ('(', ')')]
            .iter()
            .any(|&(opening, closing)| cell.written.starts_with(opening) && cell.written.ends_with(closing));
        let cell = if is_bracketed { part(cell, 1, cell.written.len() - 1) } else { cell };
        let keeps_commas = *item == Type::Real && self.sheet.decimals != Decimals::Point;
        let is_mark = |character| character == '|' || (character == ',' && !keeps_commas);
        let has_marks = cell.written.contains(is_mark);
        for piece in pieces(cell, is_mark) {
            let words = pieces(piece, char::is_whitespace);
            match item {
                Type::Str if has_marks => self.single(piece),
                Type::Member(_) if piece.written.contains(char::is_whitespace) => {
                    self.group(Form::Phrase, piece.span, |writer| words.for_each(|word| writer.single(word)));
                }
                _ => words
                    .for_each(|word| self.single(part(word, 0, word.written.trim_end_matches(',').len()))),
            }
        }
    }

    pub(super) fn single(&mut self, cell: Cell<'_>) {
        const HARD_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];
        let written = cell.written;
        if cell.is_empty() {
            self.document.push_written(Form::Blank, cell.span);
        } else if !written.contains('"')
            && (written.is_ascii() || (is_nfc(written) && !written.contains(HARD_SPACES)))
        {
            self.document.push_written(Form::Cell, cell.span);
        } else {
            let text = written.replace("\"\"", "\"").replace(HARD_SPACES, " ");
            self.document.push_text(Form::Cell, cell.span, &text);
        }
    }
}

fn part(cell: Cell<'_>, start: usize, end: usize) -> Cell<'_> {
    let range = trimmed(cell.written, start..end);
    let offset = cell.span.start as usize;
    Cell {
        span: Span::new(cell.span.file, offset + range.start, offset + range.end),
        written: &cell.written[range],
    }
}

/// The parts between marks, except the empty ones.
fn pieces(cell: Cell<'_>, is_mark: impl Fn(char) -> bool + Copy) -> impl Iterator<Item = Cell<'_>> {
    let mut start = 0;
    let all = cell.written.split_inclusive(is_mark).map(move |piece| {
        let found = part(cell, start, start + piece.trim_end_matches(is_mark).len());
        start += piece.len();
        found
    });
    all.filter(|piece| !piece.is_empty())
}
