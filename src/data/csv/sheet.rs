//! The cells of a CSV file, as places in its text.

use rustc_hash::FxHashSet;

use super::cell::folded;
use super::error::CsvError;
use super::scan::{BadQuote, Scanner};
use crate::data::document::{Decimals, shortened};
use crate::diagnostic::{FileId, Span};

#[derive(Debug)]
pub(in crate::data) struct Sheet {
    pub(in crate::data) file: FileId,
    pub(super) decimals: Decimals,
    cells: Vec<(u32, u32)>,
    /// Where each row starts in `cells`, and where the last ends.
    bounds: Vec<u32>,
    /// How many columns on the left are empty throughout.
    margin: usize,
}

impl Sheet {
    pub(super) fn read(file: FileId, text: &str, names: &FxHashSet<String>) -> Result<Self, CsvError> {
        let mut scanner = Scanner::new(text, names);
        let (mut cells, mut bounds) = (Vec::new(), vec![0]);
        let unclosed = |BadQuote(at)| CsvError::Quote { span: Span::new(file, at, at + 1) };
        while scanner.row(|cell| cells.push((cell.start as u32, cell.end as u32))).map_err(unclosed)? {
            // A table that was copied from Markdown has a fence above and below it.
            let first = bounds[bounds.len() - 1] as usize;
            if matches!(cells[first..], [(start, end)] if text[start as usize..end as usize].starts_with("```"))
            {
                cells.pop();
            } else {
                bounds.push(cells.len() as u32);
            }
        }
        let has_decimal_comma = |&(start, end): &(u32, u32)| {
            let halves = text[start as usize..end as usize].split_once(',');
            halves.is_some_and(|(whole, fraction)| {
                whole.parse::<i64>().is_ok() && fraction.parse::<u64>().is_ok()
            })
        };
        let decimals = match scanner.separator() {
            b';' if cells.iter().any(has_decimal_comma) => Decimals::Comma,
            b';' => Decimals::Either,
            _ => Decimals::Point,
        };
        let mut sheet = Self { file, decimals, cells, bounds, margin: 0 };
        let indents = sheet.all_rows(text).filter_map(|row| row.cells().position(|cell| !cell.is_empty()));
        sheet.margin = indents.min().unwrap_or(0);
        Ok(sheet)
    }

    /// Empty rows and columns too.
    pub(super) fn all_rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row<'a>> + Clone {
        self.bounds.windows(2).map(move |bounds| Row {
            file: self.file,
            text,
            cells: &self.cells[bounds[0] as usize..bounds[1] as usize],
        })
    }

    /// The rows that hold something, without the empty columns on the left.
    pub(super) fn rows<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Row<'a>> + Clone {
        self.all_rows(text).filter(|row| row.width() > 0).map(|row| row.without(self.margin))
    }
}

/// Has at least one cell, perhaps empty.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    file: FileId,
    text: &'a str,
    cells: &'a [(u32, u32)],
}

impl<'a> Row<'a> {
    /// A short row goes on with empty cells.
    pub(super) fn cell(self, column: usize) -> Cell<'a> {
        let last = self.cells[self.cells.len() - 1].1;
        let (start, end) = self.cells.get(column).copied().unwrap_or((last, last));
        Cell { span: Span { file: self.file, start, end }, written: &self.text[start as usize..end as usize] }
    }

    /// Up to the last that holds something.
    pub(super) fn cells(self) -> impl Iterator<Item = Cell<'a>> + Clone {
        (0..self.width()).map(move |column| self.cell(column))
    }

    pub(super) fn width(self) -> usize {
        self.cells.iter().rposition(|(start, end)| start < end).map_or(0, |last| last + 1)
    }

    /// Counts empty cells at the end too.
    pub(super) fn written_width(self) -> usize {
        self.cells.len()
    }

    pub(super) fn filled(self) -> usize {
        self.cells.iter().filter(|(start, end)| start < end).count()
    }

    pub(super) fn span(self) -> Span {
        self.cell(0).span.to(self.cell(self.width().saturating_sub(1)).span)
    }

    fn without(self, columns: usize) -> Self {
        Self { cells: &self.cells[columns..], ..self }
    }

    pub(super) fn repeats(self, other: Self) -> bool {
        self.cells().map(|cell| cell.written).eq(other.cells().map(|cell| cell.written))
    }

    /// A cell too many usually means that a separator inside a value has shifted the others.
    pub(super) fn require_width(self, expected: usize) -> Result<(), CsvError> {
        match self.cells().skip(expected).find(|cell| !cell.is_empty()) {
            Some(extra) => Err(CsvError::ExtraCell { span: extra.span, text: extra.shown(), expected }),
            None => Ok(()),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Cell<'a> {
    pub(super) span: Span,
    /// Without outer quotes and spaces, but with inner quotes still doubled.
    pub(super) written: &'a str,
}

impl Cell<'_> {
    pub(super) fn is_empty(self) -> bool {
        self.written.is_empty()
    }

    pub(super) fn shown(self) -> String {
        shortened(self.written)
    }

    pub(super) fn is_named(self, name: &str) -> bool {
        folded(self.written) == folded(name)
    }

    /// Stands where a number should: one that is perhaps mistyped, or a mark for a missing one.
    pub(super) fn is_numeric(self) -> bool {
        const MISSING: [&str; 9] = ["", "?", "n/a", "#n/a", "na", "nan", "null", "inf", "infinity"];
        let unsigned = self.written.trim_start_matches(['-', '+', '−', '.', '$', '€', '£']);
        unsigned.starts_with(char::is_numeric)
            || (!self.is_empty() && MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(unsigned)))
    }

    /// The warning for a column with this header.
    pub(super) fn unread(self) -> CsvError {
        CsvError::UnreadColumn { span: self.span, text: self.shown(), suggestion: None }
    }

    /// For the last label of a table or a grid, which would otherwise become a member.
    pub(super) fn refuse_total(self) -> Result<(), CsvError> {
        const TOTALS: [&str; 8] =
            ["total", "totals", "grand_total", "sum", "subtotal", "summe", "gesamt", "totaal"];
        if TOTALS.contains(&folded(self.written.trim_end_matches(':')).as_str()) {
            return Err(CsvError::Total { span: self.span, text: self.shown() });
        }
        Ok(())
    }
}
