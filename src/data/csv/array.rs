//! Reads a file that holds one array: a line, a grid, or rows of indexes and a value.

use super::Enums;
use super::error::CsvError;
use super::list::{Fit, judge, judge_row, line};
use super::sheet::{Cell, Row};
use super::table::TITLE_LIMIT;
use super::writer::Writer;
use crate::check::ir::Type;
use crate::data::declarations::{Declaration, Declarations};
use crate::data::document::{Decimals, Form};
use crate::value::Shape;

/// What the layout depends on in an array's declaration.
#[derive(Debug)]
pub(in crate::data) struct Array {
    name: String,
    indexes: Vec<Type>,
    element: Type,
    is_sparse: bool,
    /// The members that the model lists for the indexes.
    listed: Vec<String>,
}

impl Array {
    /// `None` for anything but an array.
    pub(in crate::data) fn of(declared: &Declaration<'_>, declarations: &Declarations<'_>) -> Option<Self> {
        let (indexes, element) = declared.layout();
        (!indexes.is_empty()).then(|| Self {
            name: declared.name.text.clone(),
            indexes: indexes.to_vec(),
            element: element.clone(),
            is_sparse: declared.is_sparse(),
            listed: indexes.iter().flat_map(|index| declarations.members_of(index)).cloned().collect(),
        })
    }

    pub(in crate::data) fn has_members(&self) -> bool {
        fn has_members(ty: &Type) -> bool {
            match ty {
                Type::Tuple(parts) => parts.iter().any(has_members),
                Type::Set(item) | Type::Array { element: item, .. } => has_members(item),
                _ => matches!(ty, Type::Member(_)),
            }
        }
        self.indexes.iter().chain([&self.element]).any(has_members)
    }

    /// Looks at the last of several labels.
    fn refuse_total<'a>(&self, labels: impl Iterator<Item = Cell<'a>>) -> Result<(), CsvError> {
        let last =
            labels.skip(1).last().filter(|last| !self.listed.iter().any(|member| last.is_named(member)));
        last.map_or(Ok(()), Cell::refuse_total)
    }
}

pub(super) fn write(writer: &mut Writer<'_>, array: &Array, shape: Option<&Shape>) -> Result<(), CsvError> {
    let rank = array.indexes.len();
    let sizes: Vec<_> = match shape {
        Some(Shape::Dense(sets)) => sets.iter().map(|set| set.len() as usize).collect(),
        _ => Vec::new(),
    };
    let named = writer.rows().take(TITLE_LIMIT).enumerate().filter_map(|(position, row)| {
        Some((position, row, rank + row.cells().skip(rank).position(|cell| cell.is_named(&array.name))?))
    });
    let is_table = |&(position, row, _): &(usize, Row<'_>, usize)| {
        let is_full = |row: Row<'_>| (0..rank).all(|column| !row.cell(column).is_empty());
        (rank == 1 || is_full(row))
            && writer.rows().nth(position + 1).is_none_or(|next| next.width() <= row.width())
    };
    if let Some((position, header, column)) = named.into_iter().find(is_table) {
        let unread = header.cells().enumerate().skip(rank).filter(|(other, _)| *other != column);
        for (_, cell) in unread {
            if cell.is_named(&array.name) {
                return Err(writer.misfit(&array.name, "only one column with its name"));
            }
            writer.warnings.push(cell.unread());
        }
        return write_rows(writer, array, position + 1, column, header.width());
    }
    let count = writer.rows().count();
    let width = writer.rows().skip(titles(writer)).map(Row::width).max().unwrap_or(0);
    let has_corner = writer.rows().nth(titles(writer)).is_some_and(|row| row.cell(0).is_empty());
    // `1,5` may be an index and a value, or a number with a decimal comma.
    let may_be_decimals = array.element == Type::Real
        && writer.sheet.decimals == Decimals::Point
        && writer
            .rows()
            .skip(titles(writer))
            .flat_map(Row::cells)
            .all(|cell| cell.written.parse::<i64>().is_ok());
    match rank {
        1 if width == 2 && !may_be_decimals && count - titles(writer) > 1 && !has_corner => {
            write_plain_rows(writer, array)
        }
        1 if width > 2 && count - titles(writer) == 2 && array.indexes[0] != Type::Int => {
            write_pairs(writer, array)
        }
        1 => write_line(writer, array, shape.map(Shape::len)),
        2 if array.is_sparse && width <= 3 && !has_corner => write_plain_rows(writer, array),
        2 if array.is_sparse
            || array.indexes.iter().any(|index| matches!(index, Type::Member(_) | Type::Str)) =>
        {
            write_labelled(writer, array, grid_header(writer, array))
        }
        2 => write_numbered_grid(writer, array, &sizes),
        _ => write_plain_rows(writer, array),
    }
}

/// Counts the rows at the top that hold one text, above a row that holds more.
fn titles(writer: &Writer<'_>) -> usize {
    writer.rows().take(TITLE_LIMIT).position(|row| row.width() > 1 || row.cell(0).is_numeric()).unwrap_or(0)
}

/// Rows of indexes and a value, perhaps below a header that does not name the parameter.
fn write_plain_rows(writer: &mut Writer<'_>, array: &Array) -> Result<(), CsvError> {
    let parts = [array.indexes.as_slice(), std::slice::from_ref(&array.element)].concat();
    let titles = titles(writer);
    let header =
        writer.rows().nth(titles).filter(|&row| judge_row(row, &parts, &Enums::default()) == Fit::No);
    write_rows(writer, array, titles + usize::from(header.is_some()), parts.len() - 1, parts.len())
}

fn write_rows(
    writer: &mut Writer<'_>,
    array: &Array,
    skipped: usize,
    column: usize,
    width: usize,
) -> Result<(), CsvError> {
    let rows = writer.rows().skip(skipped);
    rows.clone().try_for_each(|row| row.require_width(width))?;
    array.refuse_total(rows.clone().map(|row| row.cell(0)))?;
    writer.group(Form::Rows, writer.start(), |writer| {
        rows.for_each(|row| writer.indexed(row, array.indexes.len(), column, &array.element));
    });
    Ok(())
}

/// A row of labels above a row of values.
fn write_pairs(writer: &mut Writer<'_>, array: &Array) -> Result<(), CsvError> {
    let rows: Vec<_> = writer.rows().skip(titles(writer)).collect();
    let first = usize::from(rows[0].cell(0).is_empty() || rows[1].cell(0).is_named(&array.name));
    array.refuse_total(rows[0].cells())?;
    write_keyed(writer, array, rows[0], rows[1], first)
}

/// The row's values from the column `first` on, keyed by the labels above them.
fn write_keyed<'a>(
    writer: &mut Writer<'a>,
    array: &Array,
    labels: Row<'a>,
    row: Row<'a>,
    first: usize,
) -> Result<(), CsvError> {
    row.require_width(labels.width())?;
    writer.group(Form::Object, row.span(), |writer| {
        for (column, label) in labels.cells().enumerate().skip(first) {
            let cell = row.cell(column);
            if !(cell.is_empty() && (array.is_sparse || label.is_empty())) {
                writer.single(label);
                writer.value(cell, &array.element);
            }
        }
    });
    Ok(())
}

/// Empty cells count as elements where that gives the array its length.
fn write_line(writer: &mut Writer<'_>, array: &Array, length: Option<usize>) -> Result<(), CsvError> {
    let mut cells = line(writer, &array.name, &array.element, &Enums::default())?;
    if let Some(length) = length {
        let rows = writer.sheet.all_rows(writer.text);
        let spaced: Vec<_> = match writer.rows().last() {
            Some(_) if writer.rows().count() == 1 && rows.clone().any(|row| row.written_width() > 1) => {
                let row = rows.clone().find(|row| row.width() > 0);
                row.into_iter()
                    .flat_map(|row| (0..row.written_width()).map(move |column| row.cell(column)))
                    .collect()
            }
            _ => {
                let is_value =
                    |cell: &Cell<'_>| cells.first().is_some_and(|first| cell.span.start >= first.span.start);
                let column: Vec<_> = rows.map(|row| row.cell(0)).collect();
                let heading = column.iter().rposition(|cell| !cell.is_empty() && !is_value(cell));
                column[heading.map_or(0, |last| last + 1)..].to_vec()
            }
        };
        let filled = |cells: &[Cell<'_>]| cells.iter().filter(|cell| !cell.is_empty()).count();
        if cells.len() < length && spaced.len() >= length && filled(&spaced[..length]) == filled(&cells) {
            cells = spaced[..length].to_vec();
        }
    }
    writer.list(writer.start(), cells.into_iter(), &array.element);
    Ok(())
}

/// The position of the row of column labels: the last wide row above the first that holds a value.
fn grid_header(writer: &Writer<'_>, array: &Array) -> usize {
    let titles = writer.rows().take(TITLE_LIMIT).position(|row| row.width() > 1).unwrap_or(0);
    let top = || writer.rows().take(TITLE_LIMIT).skip(titles);
    let width = top().last().map_or(0, Row::width);
    let is_title = |(row, next): &(Row<'_>, Row<'_>)| {
        let is_label = |cell: Cell<'_>| judge(cell, &array.element, &Enums::default()) == Fit::No;
        let has_labels = next.width() > 1 && (next.cell(0).is_empty() || next.cells().skip(1).all(is_label));
        !row.cell(0).is_empty()
            && (row.width() < width || has_labels)
            && (has_labels || next.width() > row.width())
            && (row.width() < next.width() || next.cell(0).is_empty() || next.width() > 2)
    };
    let is_header = |row: Row<'_>| row.cell(0).is_empty();
    match top().take(3).position(is_header) {
        Some(position)
            if top()
                .take(position)
                .all(|row| row.cells().skip(1).all(|cell| !cell.is_numeric()) || row.width() < width) =>
        {
            titles + position
        }
        _ => titles + top().zip(top().skip(1)).take_while(is_title).count(),
    }
}

fn write_labelled(writer: &mut Writer<'_>, array: &Array, header: usize) -> Result<(), CsvError> {
    let Some(labels) = writer.rows().nth(header).filter(|labels| labels.width() > 1) else {
        return Err(writer.misfit(&array.name, "a grid with row and column labels"));
    };
    let mut rows = writer.rows().skip(header + 1).filter(|row| !row.repeats(labels));
    array.refuse_total(labels.cells().skip(1))?;
    array.refuse_total(rows.clone().map(|row| row.cell(0)))?;
    writer.group(Form::Object, labels.span(), |writer| {
        rows.try_for_each(|row| {
            writer.single(row.cell(0));
            write_keyed(writer, array, labels, row, 1)
        })
    })
}

/// A grid over integers, whose size tells whether it has labels. `sizes` is empty while unknown.
fn write_numbered_grid(writer: &mut Writer<'_>, array: &Array, sizes: &[usize]) -> Result<(), CsvError> {
    let is_title = |row: &Row<'_>| {
        let fits = || row.cells().map(|cell| judge(cell, &array.element, &Enums::default()));
        let is_alone = row.width() == 1 && row.cell(0).written.contains(' ');
        (is_alone && fits().all(|fit| fit != Fit::Yes))
            || (!row.cell(0).is_empty() && fits().max() == Some(Fit::No))
    };
    let titles = writer.rows().take_while(is_title).count();
    let filled: Vec<_> = writer.rows().skip(titles).collect();
    let width = filled.iter().map(|row| row.width()).max().unwrap_or(0);
    let &[height, columns] = sizes else {
        let is_label = |cell: Cell<'_>| cell.written.parse::<i64>().is_ok();
        let has_labels =
            filled.first().is_some_and(|row| !is_label(row.cell(0)) && row.cells().skip(1).all(is_label))
                && filled.iter().skip(1).all(|row| is_label(row.cell(0)));
        return if has_labels {
            write_labelled(writer, array, titles)
        } else {
            write_unlabelled(writer, array, &filled, width)
        };
    };
    if filled.len() == height + 1 && width == columns + 1 {
        return write_labelled(writer, array, titles);
    }
    // A row of separators alone may be a row of empty cells, as in a sudoku.
    let start = titles.checked_sub(1).and_then(|last| writer.rows().nth(last)).map(|title| title.span().end);
    let below =
        writer.sheet.all_rows(writer.text).filter(|row| start.is_none_or(|start| row.span().start > start));
    let spaced: Vec<_> = below.filter(|row| row.width() > 0 || row.written_width() >= columns).collect();
    let unspaced: Vec<_> = spaced.iter().copied().filter(|row| row.width() > 0).collect();
    let fits = |rows: &[Row<'_>]| {
        rows.len() == height
            && rows.iter().all(|row| row.width() <= columns)
            && rows.iter().any(|row| row.written_width() >= columns)
    };
    match [&spaced, &unspaced, &filled].into_iter().find(|rows| fits(rows)) {
        Some(rows) => write_unlabelled(writer, array, rows, columns),
        None => Err(writer.misfit(
            &array.name,
            format!("a grid of {height} by {columns}, or of {} by {} with labels", height + 1, columns + 1),
        )),
    }
}

fn write_unlabelled<'a>(
    writer: &mut Writer<'a>,
    array: &Array,
    rows: &[Row<'a>],
    width: usize,
) -> Result<(), CsvError> {
    writer.group(Form::List, writer.start(), |writer| {
        for &row in rows {
            writer.list(row.span(), (0..width).map(|column| row.cell(column)), &array.element);
        }
    });
    Ok(())
}
