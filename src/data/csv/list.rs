//! Reads a file that holds one value: an enum, a set, a list, a tuple or a single cell.

use rustc_hash::FxHashSet;

use super::Enums;
use super::cell::{boolean, folded};
use super::error::CsvError;
use super::sheet::{Cell, Row};
use super::table::TITLE_LIMIT;
use super::writer::Writer;
use crate::check::ir::{Name, Type};
use crate::data::document::Form;

pub(super) fn write(writer: &mut Writer<'_>, target: &Name, enums: &Enums) -> Result<(), CsvError> {
    let (Type::Set(item) | Type::Array { element: item, .. }) = &target.ty else {
        return write_single(writer, target, enums);
    };
    let start = writer.start();
    match &**item {
        Type::Tuple(parts) => write_tuples(writer, parts, enums),
        Type::Set(inner) | Type::Array { element: inner, .. } => {
            let rows = writer.rows();
            writer.group(Form::List, start, |writer| {
                rows.for_each(|row| writer.list(row.span(), row.cells(), inner))
            });
            Ok(())
        }
        _ => {
            let cells = line(writer, &target.text, item, enums)?;
            let above = writer
                .rows()
                .take_while(|row| cells.first().is_none_or(|first| row.span().end < first.span.start))
                .last();
            if let Some(row) = above.filter(|row| !is_name(row.cell(0), &target.text, item, enums)) {
                writer
                    .warnings
                    .push(CsvError::GuessedHeader { span: row.span(), types: target.text.clone() });
            }
            writer.list(start, cells.into_iter().filter(|cell| !cell.is_empty()), item);
            Ok(())
        }
    }
}

fn write_single(writer: &mut Writer<'_>, target: &Name, enums: &Enums) -> Result<(), CsvError> {
    if let (Type::Tuple(parts), Some(row)) = (&target.ty, writer.rows().last()) {
        let mut above = writer.rows().take(writer.rows().count() - 1);
        if above.all(|row| judge_row(row, parts, enums) == Fit::No) {
            return write_tuple(writer, row, parts, parts.len());
        }
    }
    match line(writer, &target.text, &target.ty, enums)?[..] {
        [cell] => writer.value(cell, &target.ty),
        _ => return Err(writer.misfit(&target.text, "one value")),
    }
    Ok(())
}

fn write_tuples(writer: &mut Writer<'_>, parts: &[Type], enums: &Enums) -> Result<(), CsvError> {
    let skipped = rows_above_tuples(writer, parts, enums);
    let header = skipped.checked_sub(1).and_then(|last| writer.rows().nth(last));
    writer.warnings.extend(header.into_iter().flat_map(Row::cells).skip(parts.len()).map(Cell::unread));
    let width = header.map_or(0, Row::width).max(parts.len());
    let mut rows =
        writer.rows().skip(skipped).filter(|row| !header.is_some_and(|header| row.repeats(header)));
    if let Some(last) =
        rows.clone().skip(1).last().filter(|last| judge(last.cell(0), &parts[0], enums) != Fit::Yes)
    {
        last.cell(0).refuse_total()?;
    }
    writer.group(Form::List, writer.start(), |writer| {
        rows.try_for_each(|row| write_tuple(writer, row, parts, width))
    })
}

fn is_name(cell: Cell<'_>, name: &str, item: &Type, enums: &Enums) -> bool {
    cell.is_named(name) || cell.is_named(&type_name(item, enums))
}

fn write_tuple<'a>(
    writer: &mut Writer<'a>,
    row: Row<'a>,
    parts: &[Type],
    width: usize,
) -> Result<(), CsvError> {
    row.require_width(width)?;
    writer.group(Form::List, row.span(), |writer| {
        parts.iter().enumerate().for_each(|(column, part)| writer.value(row.cell(column), part));
    });
    Ok(())
}

/// The cells of a file's one row or one column, without titles and header.
pub(super) fn line<'a>(
    writer: &Writer<'a>,
    name: &str,
    item: &Type,
    enums: &Enums,
) -> Result<Vec<Cell<'a>>, CsvError> {
    let is_name = |cell: Cell<'_>| is_name(cell, name, item, enums);
    let is_heading = |cell: Cell<'_>| {
        is_name(cell) || (!matches!(item, Type::Member(_)) && judge(cell, item, enums) == Fit::No)
    };
    let count = writer.rows().count();
    let Some(last) = writer.rows().last() else { return Ok(Vec::new()) };
    let mut above = writer.rows().take(count - 1);
    if last.width() > 1 && above.all(|row| row.filled() == 1 || row.cells().all(is_heading)) {
        if let Some(row) =
            writer.rows().take(count - 1).find(|row| judge(row.cell(0), item, enums) == Fit::Yes)
        {
            last.require_width(row.width())?;
        }
        return Ok(last.cells().skip(usize::from(is_name(last.cell(0)))).collect());
    }
    let mut top = writer.rows().take(TITLE_LIMIT.min(count - 1).max(1));
    let named = top
        .clone()
        .take_while(|row| judge(row.cell(0), item, enums) != Fit::Yes)
        .position(|row| row.width() == 1 && is_name(row.cell(0)));
    let first_value = top.position(|row| !is_heading(row.cell(0)));
    let skipped = named.map(|position| position + 1).or(first_value).unwrap_or(usize::from(count == 2));
    if writer.rows().skip(skipped).any(|row| row.width() > 1) {
        return Err(writer.misfit(name, "one row or one column"));
    }
    Ok(writer.rows().skip(skipped).map(|row| row.cell(0)).collect())
}

/// Whether something is a value of its type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    /// Any text would do.
    Unknown,
    No,
    Yes,
}

pub(super) fn judge(cell: Cell<'_>, ty: &Type, enums: &Enums) -> Fit {
    let fits = match ty {
        _ if cell.is_empty() => return Fit::Unknown,
        Type::Int | Type::Real => cell.is_numeric(),
        Type::Bool => boolean(cell.written).is_some(),
        Type::Member(slot) if enums.members.contains_key(slot) => {
            enums.members[slot].contains(&folded(cell.written))
        }
        Type::Set(item) | Type::Array { element: item, .. } if matches!(**item, Type::Int | Type::Real) => {
            cell.written.contains(|character: char| character.is_ascii_digit())
        }
        _ => return Fit::Unknown,
    };
    if fits { Fit::Yes } else { Fit::No }
}

/// One cell that fits makes a row data, so that a slip in the first row is reported and not skipped.
pub(super) fn judge_row(row: Row<'_>, parts: &[Type], enums: &Enums) -> Fit {
    row.cells().zip(parts).map(|(cell, part)| judge(cell, part, enums)).max().unwrap_or(Fit::Unknown)
}

fn type_name(ty: &Type, enums: &Enums) -> String {
    match ty {
        Type::Member(slot) => enums.names.get(slot).map_or("member", String::as_str),
        Type::Bool => "bool",
        Type::Int => "int",
        Type::Real => "real",
        Type::Str => "string",
        _ => "list",
    }
    .to_owned()
}

/// Counts the titles and the header.
fn rows_above_tuples(writer: &mut Writer<'_>, parts: &[Type], enums: &Enums) -> usize {
    let types: Vec<_> = parts.iter().map(|part| type_name(part, enums)).collect();
    let types_named =
        |row: &Row<'_>| row.cells().zip(&types).filter(|(cell, name)| cell.is_named(name)).count();
    let top: Vec<_> =
        writer.rows().take(TITLE_LIMIT).take_while(|&row| judge_row(row, parts, enums) != Fit::Yes).collect();
    if let Some(header) = top.iter().position(|row| types_named(row) == parts.len()) {
        return header + 1;
    }
    let is_heading = |row: Row<'_>| judge_row(row, parts, enums) == Fit::No;
    let is_full = |row: &Row<'_>| row.filled() >= parts.len();
    // One cell is evidence only if spelt exactly, since a member may differ from its enum in case alone.
    let has_type = |row: &Row<'_>| row.cells().zip(&types).any(|(cell, name)| cell.written == name);
    let named = top.iter().position(|row| is_full(row) && is_heading(*row) && has_type(row));
    let position = named
        .or_else(|| top.iter().position(is_full))
        .or_else(|| top.iter().rposition(|&row| is_heading(row)));
    let Some(position) = position else {
        // With nothing below them, short rows are faulty data rather than titles.
        let titles = top.iter().take_while(|row| row.filled() == 1).count();
        return if writer.rows().nth(titles).is_some() { titles } else { 0 };
    };
    let first = top[position];
    let own: FxHashSet<_> =
        first.cells().filter(|cell| !cell.is_empty()).map(|cell| folded(cell.written)).collect();
    let others = writer.rows().skip(position + 1).filter(|row| !(is_heading(first) && row.repeats(first)));
    let recurs = || others.flat_map(Row::cells).any(|cell| own.contains(&folded(cell.written)));
    let is_open = |part: &Type| judge(first.cell(0), part, enums) == Fit::Unknown;
    let is_guess = if is_heading(first) {
        parts.iter().any(is_open) && recurs()
    } else {
        parts.iter().all(is_open) && !recurs()
    };
    if is_guess {
        writer.warnings.push(CsvError::GuessedHeader { span: first.span(), types: types.join(",") });
    }
    position + usize::from(is_guess || is_heading(first))
}
