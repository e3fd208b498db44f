//! Cuts the text of a CSV file into a sheet of located cells.

use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

use super::document::Decimals;
use super::error::SourceError;
use super::table::cell::{decimal_mark, is_space};
use super::table::{CsvRow, InputSheet};
use crate::base::diagnostic::{FileId, Span};

/// How many rows are tried with each separator.
const SAMPLE: usize = 100;

/// A header with names from the model shows which separator is meant, so `is_name` tells those.
pub(super) fn read(
    file: FileId,
    text: &str,
    is_name: impl Fn(&str) -> bool,
) -> Result<InputSheet, SourceError> {
    let (separator, start) = match declared_separator(text) {
        Some(declared) => declared,
        None => (best_separator(file, text, is_name)?, 0),
    };
    let mut sheet = InputSheet::new(file);
    fill(&mut sheet, text, start, separator, usize::MAX)?;
    let rows = sheet.all_rows();
    let has_commas = separator == b',' && rows.iter().any(|row| row.written_width() > 1);
    let cells = || rows.iter().flat_map(|row| row.cells()).map(|cell| cell.text);
    let decimals = if has_commas { Decimals::Point } else { decimal_mark(cells()) };
    sheet.decimals = decimals;
    Ok(sheet)
}

/// What a first line such as `sep=;` says, and where the next line starts.
fn declared_separator(text: &str) -> Option<(u8, usize)> {
    let line = text.split_inclusive('\n').next()?;
    let (key, [separator, rest @ ..]) = line.trim_matches(['"', '\n']).as_bytes().split_at_checked(4)? else {
        return None;
    };
    let is_declared = key.eq_ignore_ascii_case(b"sep=") && separator.is_ascii();
    (is_declared && rest.iter().all(|byte| [*separator, b' '].contains(byte)))
        .then_some((*separator, line.len()))
}

/// The one that sets apart the most names in a row, or else splits the most rows.
fn best_separator(file: FileId, text: &str, is_name: impl Fn(&str) -> bool) -> Result<u8, SourceError> {
    let mut scores = [b',', b';', b'\t'].map(|separator| {
        let mut sheet = InputSheet::new(file);
        // A wrong separator misplaces the quotes, which only cuts its sample short.
        let is_sound = fill(&mut sheet, text, 0, separator, SAMPLE).is_ok();
        let mut rows = sheet.all_rows();
        rows.retain(|&row| row.written_width() > 1 && !(separator == b',' && has_decimal_commas(row)));
        let names = |row: &CsvRow<'_>| row.cells().take(SAMPLE).filter(|cell| is_name(cell.text)).count();
        ((rows.iter().map(names).max().unwrap_or(0), rows.len(), is_sound), separator)
    });
    scores.sort_unstable();
    match scores {
        [.., ((_, 0, _), _)] => Ok(b','),
        [_, (second, other), (first, best)] if first == second && first.2 => Err(SourceError::Separator {
            span: Span::new(file, 0, 0),
            candidates: [other, best].map(char::from),
        }),
        [.., (_, best)] => Ok(best),
    }
}

/// Whether a row that was cut at commas holds another separator, and commas only between digits.
fn has_decimal_commas(row: CsvRow<'_>) -> bool {
    let mut neighbours = row.cells().zip(row.cells().skip(1));
    row.cells().any(|cell| cell.text.contains([';', '\t']))
        && neighbours.all(|(left, right)| {
            left.text.ends_with(char::is_numeric) && right.text.starts_with(char::is_numeric)
        })
}

/// Adds at most `limit` rows, from the offset `at` on.
fn fill(
    sheet: &mut InputSheet,
    text: &str,
    mut at: usize,
    separator: u8,
    mut limit: usize,
) -> Result<(), SourceError> {
    let mut reader = ReaderBuilder::new().delimiter(separator).terminator(Terminator::Any(b'\n')).build();
    let ends = [char::from(separator), '\n'];
    let (mut buffer, mut starts_row) = (vec![0; 256], true);
    while limit > 0 && (at < text.len() || !starts_row) {
        // The parser takes a quote after a space for text, and passes over empty lines.
        let rest = text[at..].trim_start_matches(|it| is_space(it) && !ends.contains(&it));
        let (start, mut length) = (text.len() - rest.len(), 0);
        at = start;
        starts_row = if starts_row && (rest.starts_with('\n') || rest.starts_with("```")) {
            // The fence around a table from Markdown is as good as an empty line.
            at += rest.find('\n').map_or(rest.len(), |end| end + 1);
            sheet.push(Span::new(sheet.file, start, start), "");
            true
        } else {
            let ends_row = loop {
                let (result, read, written) =
                    reader.read_field(&text.as_bytes()[at..], &mut buffer[length..]);
                (at, length) = (at + read, length + written);
                match result {
                    ReadFieldResult::InputEmpty => {}
                    ReadFieldResult::OutputFull => buffer.resize(buffer.len() * 2, 0),
                    ReadFieldResult::Field { record_end } => break record_end,
                    ReadFieldResult::End => break true,
                }
            };
            let field = &text[start..at];
            let span = inside(sheet.file, start, field.strip_suffix(ends).unwrap_or(field))?;
            sheet.push(span, &String::from_utf8_lossy(&buffer[..length]));
            ends_row
        };
        if starts_row {
            sheet.end_row();
            limit -= 1;
        }
    }
    Ok(())
}

/// The place of a field without outer spaces, or quotes around text. The parser lets a quote stay open.
fn inside(file: FileId, start: usize, field: &str) -> Result<Span, SourceError> {
    let field = field.trim_end_matches(is_space);
    let Some(quoted) = field.strip_prefix('"') else {
        return Ok(Span::new(file, start, start + field.len()));
    };
    match quoted.strip_suffix('"').filter(|inner| !inner.split("\"\"").any(|run| run.contains('"'))) {
        Some("") => Ok(Span::new(file, start, start + field.len())),
        Some(inner) => Ok(Span::new(file, start + 1, start + 1 + inner.len())),
        None => Err(SourceError::Quote { span: Span::new(file, start, start + 1) }),
    }
}
