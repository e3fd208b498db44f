//! Reads a sheet that holds one array: a line, a grid, or rows of indexes and a value.

use super::builder::DocWriter;
use super::error::{TableError, TableResult};
use super::field::{Field, Fit, Schema};
use super::grid;
use super::header::{CsvTable, named_columns, named_header, refuse_totals};
use super::list::{Line, line};
use super::sheet::{CsvCell, CsvRow};
use crate::lang::check::ir::Type;
use crate::lang::data::document::{Decimals, NodeForm};
use crate::lang::value::{Shape, Val};

pub(super) fn read(builder: &mut DocWriter<'_>, target: &Schema, shape: Option<&Shape>) -> TableResult<()> {
    match (target.indexes.len(), shape) {
        (1, _) => read_vector(builder, target, shape),
        (2, Some(Shape::Dense(sets))) => {
            grid::read(builder, target, Some([0, 1].map(|at| sets[at].len() as usize)))
        }
        (2, _) => grid::read(builder, target, None),
        _ => read_rows(builder, target),
    }
}

/// The rows from the first that has several cells.
pub(super) fn wide<'r, 'a>(rows: &'r [CsvRow<'a>]) -> &'r [CsvRow<'a>] {
    &rows[rows.iter().position(|row| row.width() > 1).unwrap_or(rows.len())..]
}

pub(super) fn all_are(fit: Fit, field: &Field, row: CsvRow<'_>) -> bool {
    row.filled().all(|cell| field.fit(cell) == fit)
}

fn read_vector(builder: &mut DocWriter<'_>, target: &Schema, shape: Option<&Shape>) -> TableResult<()> {
    let (rows, index, value, length) =
        (builder.rows, &target.indexes[0], &target.value, shape.map(Shape::len));
    let is_integers =
        |row: &CsvRow<'_>| row.width() == 2 && row.cells().all(|cell| cell.text.parse::<i64>().is_ok());
    let header = named_header(rows, &target.row_fields(), target).map(|at| rows[at]);
    // The row numbers of pandas are no index for an array that has no element 0.
    let lacks_zero = match shape {
        Some(Shape::Dense(sets)) if index.ty == Type::Int => !sets[0].contains(&Val::Int(0)),
        _ => rows.first().is_some_and(|row| index.fit(CsvCell { text: "0", ..row.cell(0) }) == Fit::No),
    };
    let is_numbered =
        header.is_some_and(|row| row.width() == 2) && CsvTable::headed(wide(rows)).counts_rows(0);
    match *wide(rows) {
        [row] if row.width() == 2 && value.fit(row.cell(0)) == Fit::No && !value.is_named(row.cell(0)) => {
            read_rows(builder, target)
        }
        // Labels above the values, perhaps after a corner.
        [labels, values]
            if !labels.cells().skip(1).any(|cell| value.is_named(cell) || index.is_named(cell))
                && labels.filled().count() > 1
                && index.ty != Type::Int
                && (!index.is_named(labels.cell(0)) || value.is_named(values.cell(0)))
                && (labels.width() > 2
                    || (header.is_none()
                        && all_are(Fit::No, value, labels)
                        && all_are(Fit::Yes, value, values))) =>
        {
            let has_corner =
                labels.cell(0).is_empty() || index.is_named(labels.cell(0)) || value.is_named(values.cell(0));
            let [labels, values] = [labels, values].map(|row| row.without(usize::from(has_corner)));
            refuse_totals(labels.cells(), target)?;
            values.require_width(labels.width())?;
            let pairs = (0..labels.width()).map(|at| (labels.cell(at), values.cell(at)));
            write_keyed(builder, labels.cell(0), pairs, target);
            Ok(())
        }
        // `1,5` may be an index and a value, or a number with a decimal comma.
        [_, _, ..]
            if value.ty == Type::Real
                && builder.sheet.decimals == Decimals::Point
                && wide(rows).iter().all(is_integers) =>
        {
            Err(builder.misfit(
                &target.name,
                "one row or one column with decimal points, or a header above its indexes and values",
            ))
        }
        [first, _, ..]
            if (first.width() == 2 || header.is_some() || wide(rows).len() > 2)
                && !(is_numbered && lacks_zero) =>
        {
            read_rows(builder, target)
        }
        _ => {
            let Line { mut cells, is_column, .. } = line(builder, target)?;
            let filled = cells.iter().filter(|cell| !cell.is_empty()).count();
            let end = cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
            cells.truncate(end.max(length.unwrap_or(0)));
            // Empty lines and a margin are no elements if the array is full without them.
            if length == Some(filled)
                && (is_column || cells[end - filled..].iter().all(|cell| !cell.is_empty()))
            {
                cells.retain(|cell| !cell.is_empty());
            }
            builder.list(builder.start(), cells.into_iter(), &value.ty);
            Ok(())
        }
    }
}

pub(super) fn read_rows(builder: &mut DocWriter<'_>, target: &Schema) -> TableResult<()> {
    let (fields, rank) = (target.row_fields(), target.indexes.len());
    let table = CsvTable::find(builder, &fields, target)?;
    let width = table.header.map_or(0, CsvRow::width);
    let named = table.header.and_then(|header| named_columns(header, &fields)[rank]);
    let columns = match named {
        Some(value) if width > rank + 1 => {
            [table.columns(&fields[..rank], value, &target.name)?, vec![value]].concat()
        }
        _ => table.columns(&fields, width, &target.name)?,
    };
    let unread = table.unread(&columns);
    if let Some(rival) =
        unread.iter().find(|cell| named.is_none() || target.value.goes_by(&target.name, **cell))
    {
        let name = target.name.clone();
        return Err(TableError::WhichColumn { span: rival.span, field: name.clone(), name });
    }
    table.check(fields.len(), &columns[..rank], target)?;
    unread.into_iter().for_each(|cell| builder.leave(cell, true));
    builder.indexed_rows(builder.start(), &table.body, &columns[..rank], columns[rank], &target.ty);
    Ok(())
}

/// An object of labels and their values, which messages place at `start`.
pub(super) fn write_keyed<'a>(
    builder: &mut DocWriter<'_>,
    start: CsvCell<'_>,
    pairs: impl Iterator<Item = (CsvCell<'a>, CsvCell<'a>)>,
    target: &Schema,
) {
    builder.group(NodeForm::Object, start.span, |builder| {
        for (label, cell) in
            pairs.filter(|(label, cell)| !(cell.is_empty() && (target.is_sparse || label.is_empty())))
        {
            builder.single(label);
            builder.value(cell, &target.ty);
        }
    });
}
