//! Reads a sheet that holds one value: an enum, a set, a list, a tuple or a single cell.

use super::builder::DocWriter;
use super::cell::is_same_name;
use super::error::TableResult;
use super::field::{Fit, Schema};
use super::header::{CsvTable, named_columns, named_header, refuse_totals};
use super::sheet::{CsvCell, CsvRow, InputSheet};
use crate::base::diagnostic::Span;
use crate::lang::check::ir::Type;
use crate::lang::data::document::NodeForm;

pub(super) fn read(builder: &mut DocWriter<'_>, target: &Schema) -> TableResult<()> {
    let rows = builder.rows;
    match &target.value.ty {
        _ if rows.is_empty() && target.ty == target.value.ty => {
            Err(builder.misfit(&target.name, "one value"))
        }
        Type::Tuple(_) => tuples(builder, target),
        Type::Set(item) | Type::Array { element: item, .. } => {
            let is_header = |row: &&CsvRow<'_>| row.width() == 1 && target.value.is_named(row.cell(0));
            let rows = &rows[rows.iter().take(1).filter(is_header).count()..];
            let is_numbered = !rows.is_empty() && CsvTable::headed(rows).counts_rows(0);
            let rows: Vec<_> =
                rows.iter().skip(is_numbered.into()).map(|row| row.without(is_numbered.into())).collect();
            refuse_totals(rows.iter().map(|row| row.cell(0)), target)?;
            let is_set = matches!(target.value.ty, Type::Set(_));
            builder.group(NodeForm::List, builder.start(), |builder| {
                for row in rows {
                    builder.list(row.span(), row.cells().filter(|cell| !(is_set && cell.is_empty())), item);
                }
            });
            Ok(())
        }
        _ => {
            let Line { cells, margin, .. } = line(builder, target)?;
            write_items(builder, builder.start(), &cells[margin..], target)
        }
    }
}

fn tuples(builder: &mut DocWriter<'_>, target: &Schema) -> TableResult<()> {
    let fields: Vec<_> = target.parts.iter().collect();
    let table = CsvTable::find(builder, &fields, target)?;
    let columns = table.columns(&fields, table.header.map_or(0, CsvRow::width), &target.name)?;
    let labels = columns.iter().zip(&fields).filter(|(_, field)| matches!(field.ty, Type::Member(_)));
    table.check(fields.len(), &labels.map(|(column, _)| *column).collect::<Vec<_>>(), target)?;
    table.unread(&columns).into_iter().for_each(|cell| builder.leave(cell, true));
    let write = |builder: &mut DocWriter<'_>, row: &CsvRow<'_>| {
        builder.group(NodeForm::List, row.span(), |builder| {
            for (&column, field) in columns.iter().zip(&fields) {
                builder.value(row.cell(column), &field.ty);
            }
        });
    };
    match (&target.ty, &table.body[..]) {
        (Type::Tuple(_), [row]) => write(builder, row),
        (Type::Tuple(_), _) => return Err(builder.misfit(&target.name, "one row")),
        (_, rows) => builder.group(NodeForm::List, builder.start(), |builder| {
            rows.iter().for_each(|row| write(builder, row))
        }),
    }
    Ok(())
}

/// Writes the cells of a row or a column as the items of a set or a list, or as the one value.
pub(super) fn write_items(
    builder: &mut DocWriter<'_>,
    span: Span,
    cells: &[CsvCell<'_>],
    target: &Schema,
) -> TableResult<()> {
    let mut filled = cells.iter().copied().filter(|cell| !cell.is_empty());
    match &target.ty {
        Type::Set(item) => builder.list(span, filled, item),
        Type::Array { element, .. } => {
            // Lists of several lengths may share a table, but where `x` is true, every empty cell is false.
            let is_ticked = **element == Type::Bool && filled.all(|cell| cell.text.eq_ignore_ascii_case("x"));
            let length =
                cells.iter().rposition(|cell| is_ticked || !cell.is_empty()).map_or(0, |last| last + 1);
            builder.list(span, cells[..length].iter().copied(), element);
        }
        ty => match (filled.next(), filled.next()) {
            (cell, None) => builder.value(cell.unwrap_or(CsvCell { span, text: "" }), ty),
            _ => return Err(builder.misfit(&target.name, "one value")),
        },
    }
    Ok(())
}

/// The cells of a column. In a table of one column, an empty line is how an empty cell is saved.
pub(super) fn column<'a>(sheet: &'a InputSheet, table: &CsvTable<'a>, position: usize) -> Vec<CsvCell<'a>> {
    let is_alone = table.header.is_none_or(|header| header.width() == 1);
    let (all, mut cells) = (sheet.all_rows(), Vec::new());
    let mut next = table.header.map_or(0, |header| header.number + 1);
    for row in &table.body {
        let gaps = all[next..row.number].iter().filter(|row| is_alone && row.width() == 0);
        cells.extend(gaps.map(|row| row.cell(0)).chain([row.cell(position)]));
        next = row.number + 1;
    }
    cells
}

/// The one row or the one column of a sheet, empty cells included.
pub(super) struct Line<'a> {
    pub(super) cells: Vec<CsvCell<'a>>,
    /// How many of the cells are empty lines at the top of the file.
    pub(super) margin: usize,
    pub(super) is_column: bool,
}

pub(super) fn line<'a>(builder: &mut DocWriter<'a>, target: &Schema) -> TableResult<Line<'a>> {
    let rows = builder.rows;
    let field = &target.value;
    let is_heading = |cell: CsvCell<'_>| field.is_named(cell) || field.fit(cell) == Fit::No;
    let named =
        named_header(rows, &[field], target).filter(|&at| at + 1 < rows.len() && rows[at].width() > 1);
    if let (None, [above @ .., last]) = (named, rows)
        && (last.width() > 1 || (above.is_empty() && last.margin + last.written_width() > 1))
    {
        let is_title = |row: &CsvRow<'_>| {
            row.filled().all(is_heading)
                || (row.width() == 1
                    && above.last().is_some_and(|it| it.is_apart_from(*last))
                    && field.fit(row.cell(0)) < Fit::Slip)
        };
        if !above.iter().all(is_title) {
            return Err(builder.misfit(&target.name, "one row or one column"));
        }
        refuse_totals(rows.iter().flat_map(|row| row.cells()), target)?;
        let mut row = *last;
        if field.is_named(row.cell(0)) {
            row = row.without(1);
        } else if above.is_empty() {
            row.margin = 0;
        }
        let cells = (0..row.written_width()).map(|column| row.cell(column)).collect();
        return Ok(Line { cells, margin: 0, is_column: false });
    }
    let is_names = matches!(field.ty, Type::Member(_) | Type::Str);
    let table = match rows {
        [first, _, ..]
            if is_names
                && is_same_name(first.cell(0).text, "name")
                && field.fit(first.cell(0)) != Fit::Yes =>
        {
            CsvTable::headed(rows)
        }
        _ => CsvTable::find(builder, &[field], target)?,
    };
    let by_name = table.header.and_then(|header| named_columns(header, &[field])[0]);
    let position = by_name.unwrap_or(usize::from(table.counts_rows(0)));
    if by_name.is_none() && table.header.iter().chain(&table.body).any(|row| row.width() > position + 1) {
        return Err(builder.misfit(&target.name, "one row or one column"));
    }
    if table.body.len() > 1 {
        table.check(1, &Vec::from_iter(0..=position), target)?;
    }
    table.body.iter().try_for_each(|row| row.require_width(table.header.map_or(1, CsvRow::width)))?;
    table.unread(&[position]).into_iter().for_each(|cell| builder.leave(cell, true));
    let cells = column(builder.sheet, &table, position);
    // `""` takes up room in the file: it is a cell that was left empty, and no margin.
    let is_margin = |cell: &&CsvCell<'_>| table.header.is_none() && cell.span.start == cell.span.end;
    let margin = cells.iter().take_while(is_margin).count();
    Ok(Line { cells, margin, is_column: table.header.is_none_or(|header| header.width() == 1) })
}
