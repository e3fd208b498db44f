//! Rows of cells, each with its text and its place.

use super::cell::is_space;
use super::error::{TableError, TableResult};
use crate::base::diagnostic::{FileId, Span};
use crate::lang::data::document::{Decimals, shortened};
use crate::lang::syntax::normalised;

#[derive(Debug)]
pub(in crate::lang::data) struct InputSheet {
    pub(in crate::lang::data) file: FileId,
    pub(in crate::lang::data) decimals: Decimals,
    /// Whether the file tells text from numbers, so that no apostrophe has to.
    pub(in crate::lang::data) is_typed: bool,
    /// The texts of all cells, one after another.
    text: String,
    /// The range of each cell in the file, and in `text`.
    cells: Vec<[(u32, u32); 2]>,
    /// Where each row starts in `cells`, and where the last ends.
    bounds: Vec<u32>,
}

impl InputSheet {
    pub(in crate::lang::data) fn new(file: FileId) -> Self {
        Self {
            file,
            decimals: Decimals::Point,
            is_typed: false,
            text: String::new(),
            cells: Vec::new(),
            bounds: vec![0],
        }
    }

    /// Adds a cell to the open row, trimmed, in NFC and with plain spaces.
    pub(in crate::lang::data) fn push(&mut self, span: Span, text: &str) {
        let (start, text) = (self.text.len() as u32, text.trim_matches(is_space));
        if text.is_ascii() {
            self.text += text;
        } else {
            self.text += &normalised(text).replace(['\u{a0}', '\u{202f}'], " ");
        }
        self.cells.push([(span.start, span.end), (start, self.text.len() as u32)]);
    }

    /// A row needs a cell, though that may be empty.
    pub(in crate::lang::data) fn end_row(&mut self) {
        self.bounds.push(self.cells.len() as u32);
    }

    pub(in crate::lang::data) fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The first cell that holds something.
    pub(in crate::lang::data) fn start(&self) -> Span {
        let first = self.cells.iter().find(|[_, (from, to)]| from < to);
        first.map_or(Span::new(self.file, 0, 0), |&[(start, end), _]| Span { file: self.file, start, end })
    }

    /// Empty rows and columns too.
    pub(in crate::lang::data) fn all_rows(&self) -> Vec<CsvRow<'_>> {
        (0..self.bounds.len() - 1).map(|number| CsvRow { sheet: self, number, margin: 0 }).collect()
    }

    /// The rows that hold something, without the empty columns on the left.
    pub(super) fn rows(&self) -> Vec<CsvRow<'_>> {
        let mut rows = self.all_rows();
        rows.retain(|row| row.width() > 0);
        let margin = rows.iter().filter_map(|row| row.cells().position(|cell| !cell.is_empty())).min();
        rows.into_iter().map(|row| row.without(margin.unwrap_or(0))).collect()
    }
}

#[derive(Clone, Copy)]
pub(in crate::lang::data) struct CsvRow<'a> {
    sheet: &'a InputSheet,
    /// Counts from 0, and counts empty rows too.
    pub(super) number: usize,
    /// How many columns on the left are out of view.
    pub(super) margin: usize,
}

impl<'a> CsvRow<'a> {
    /// A short row goes on with empty cells.
    pub(super) fn cell(self, column: usize) -> CsvCell<'a> {
        let InputSheet { file, text, cells, bounds, .. } = self.sheet;
        let cells = &cells[bounds[self.number] as usize..bounds[self.number + 1] as usize];
        let last = cells[cells.len() - 1][0].1;
        let [(start, end), (from, to)] = *cells.get(self.margin + column).unwrap_or(&[(last, last), (0, 0)]);
        CsvCell { span: Span { file: *file, start, end }, text: &text[from as usize..to as usize] }
    }

    /// Up to the last that holds something.
    pub(in crate::lang::data) fn cells(self) -> impl Iterator<Item = CsvCell<'a>> + Clone {
        (0..self.width()).map(move |column| self.cell(column))
    }

    pub(super) fn filled(self) -> impl Iterator<Item = CsvCell<'a>> + Clone {
        self.cells().filter(|cell| !cell.is_empty())
    }

    pub(super) fn width(self) -> usize {
        (0..self.written_width()).rfind(|&column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Counts empty cells at the end too.
    pub(in crate::lang::data) fn written_width(self) -> usize {
        let bounds = &self.sheet.bounds;
        ((bounds[self.number + 1] - bounds[self.number]) as usize).saturating_sub(self.margin)
    }

    pub(super) fn span(self) -> Span {
        self.cell(0).span.to(self.cell(self.width().saturating_sub(1)).span)
    }

    pub(super) fn without(self, columns: usize) -> Self {
        Self { margin: self.margin + columns, ..self }
    }

    pub(super) fn repeats(self, other: Self) -> bool {
        self.cells().map(|cell| cell.text).eq(other.cells().map(|cell| cell.text))
    }

    /// Whether an empty row lies between this and the next that holds something.
    pub(super) fn is_apart_from(self, next: Self) -> bool {
        next.number > self.number + 1
    }

    /// A cell too many usually means that a separator inside a value has shifted the others.
    pub(super) fn require_width(self, expected: usize) -> TableResult<()> {
        match self.without(expected).filled().next() {
            Some(extra) => Err(TableError::ExtraCell { span: extra.span, text: extra.shown(), expected }),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
pub(in crate::lang::data) struct CsvCell<'a> {
    pub(super) span: Span,
    pub(in crate::lang::data) text: &'a str,
}

impl CsvCell<'_> {
    pub(super) fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    pub(super) fn shown(self) -> String {
        shortened(self.text)
    }

    /// A part of the text, trimmed, with the place of the whole cell.
    pub(super) fn part(self, start: usize, end: usize) -> Self {
        Self { text: self.text[start..end].trim(), ..self }
    }
}
