//! Reads a sheet that holds an array of two dimensions.

use super::TITLE_LIMIT;
use super::array::{all_are, read_rows, wide, write_keyed};
use super::builder::DocWriter;

use super::error::{TableError, TableResult};
use super::field::{Field, Fit, Schema};
use super::header::{CsvTable, header_of, named_header, refuse_totals};
use super::sheet::{CsvCell, CsvRow};

use crate::lang::data::document::NodeForm;

/// Tells rows of indexes and a value from a grid. `size` is `None` for a sparse array, and while unknown.
pub(super) fn read(
    builder: &mut DocWriter<'_>,
    target: &Schema,
    size: Option<[usize; 2]>,
) -> TableResult<()> {
    let (rows, fields, value) = (builder.rows, target.row_fields(), &target.value);
    let names_column = |row: &CsvRow<'_>| {
        let is_name =
            |cell| fields[..2].iter().any(|index| index.is_named(cell)) || value.goes_by(&target.name, cell);
        let start = 1 + usize::from(row.cell(0).is_empty());
        row.filled().count() > 2 && row.cells().skip(start).any(is_name)
    };
    if named_header(rows, &fields, target).is_some_and(|at| names_column(&rows[at])) {
        return read_rows(builder, target);
    }
    let mut grid = from_labels(rows, target).to_vec();
    let Some(&top) = grid.first() else { return read_unlabelled(builder, rows, target, size) };
    let has_labels_at =
        |column, rows: &[CsvRow<'_>]| rows[1..].iter().all(|row| value.fit(row.cell(column)) == Fit::No);
    if CsvTable::headed(&grid).counts_rows(0)
        && (is_corner(top.cell(1), target) || has_labels_at(1, &grid) || all_are(Fit::No, fields[1], top))
    {
        grid.iter_mut().for_each(|row| *row = row.without(1));
    }
    let (top, is_numbered) = (grid[0], fields[..2].iter().all(|index| !index.needs_labels()));
    if top.width() == 3 && grid.len() > 1 && !top.cell(0).is_empty() {
        let is_header = value.fit(top.cell(2)) < Fit::Slip && fields[1].fit(top.cell(2)) < Fit::Slip;
        let has_no_labels =
            all_are(Fit::No, fields[1], top.without(1)) && !is_transposed(top.cell(0), target);
        let could_be_rows = is_header
            && grid[1..].iter().all(|row| matches!(fields[1].fit(row.cell(1)), Fit::Yes | Fit::Unknown));
        let could_be_grid = match size {
            _ if is_header && has_labels_at(1, &grid) => false,
            Some(size) if is_numbered => size == [grid.len() - 1, 3],
            _ => !has_no_labels,
        };
        // A sparse array's grid needs labels, so a first row that fits is data.
        let is_plain_row = target.is_sparse
            && value.fit(top.cell(2)) >= Fit::Slip
            && !is_corner(top.cell(0), target)
            && fields[0].fit(top.cell(0)) != Fit::No;
        if (could_be_rows && !could_be_grid) || is_plain_row {
            return read_rows(builder, target);
        }
        // The name of one index alone may as well head its column, so it does not mark a grid.
        let corner = top.cell(0);
        let marks_grid =
            is_corner(corner, target) && !target.indexes.iter().any(|index| index.is_named(corner));
        if could_be_rows && !marks_grid {
            return Err(TableError::GridOrRows { span: top.span(), header: header_of(&fields) });
        }
    }
    let is_integer = |cell: CsvCell<'_>| cell.text.parse::<i64>().is_ok();
    let has_labels = match size {
        _ if !is_numbered || target.is_sparse => true,
        Some(mut size) => {
            size.rotate_left(usize::from(is_transposed(top.cell(0), target)));
            grid.len() == size[0] + 1 && grid.iter().map(|row| row.width()).max() == Some(size[1] + 1)
        }
        None => {
            !is_integer(top.cell(0))
                && top.cells().skip(1).all(is_integer)
                && grid[1..].iter().all(|row| is_integer(row.cell(0)))
        }
    };
    if !has_labels {
        let below_numbers = grid[0].margin > rows[0].margin;
        return read_unlabelled(builder, if below_numbers { &grid } else { rows }, target, size);
    }
    if !is_numbered && value.fit(top.cell(0)) == Fit::Yes && !is_corner(top.cell(0), target) {
        return Err(builder.misfit(&target.name, "a grid with row and column labels"));
    }
    read_labelled(builder, &grid, target)
}

/// A corner such as `Nurse` or `Nurse \ Day` starts with the name of what runs down.
fn runs_down(corner: CsvCell<'_>, index: &Field) -> bool {
    index.is_named(corner.part(0, corner.text.find(['\\', '/']).unwrap_or(corner.text.len())))
}

fn is_transposed(corner: CsvCell<'_>, target: &Schema) -> bool {
    runs_down(corner, &target.indexes[1]) && !runs_down(corner, &target.indexes[0])
}

fn is_corner(cell: CsvCell<'_>, target: &Schema) -> bool {
    cell.is_empty()
        || target.value.is_named(cell)
        || target.indexes.iter().any(|index| runs_down(cell, index))
}

/// The rows from the column labels on. A title is a lone cell, or a shorter row of words above a corner.
fn from_labels<'r, 'a>(rows: &'r [CsvRow<'a>], target: &Schema) -> &'r [CsvRow<'a>] {
    let rows = wide(rows);
    let is_title = |row: &CsvRow<'_>, labels: CsvRow<'_>| {
        let is_shorter = row.width() < labels.width() || row.is_apart_from(labels);
        is_shorter && row.cells().skip(1).all(|cell| target.value.fit(cell) != Fit::Yes)
    };
    let has_labels = |&at: &usize| {
        rows[at].width() > 1
            && is_corner(rows[at].cell(0), target)
            && rows[..at].iter().all(|row| is_title(row, rows[at]))
    };
    &rows[(0..rows.len().min(TITLE_LIMIT)).rfind(has_labels).unwrap_or(0)..]
}

fn read_labelled(builder: &mut DocWriter<'_>, grid: &[CsvRow<'_>], target: &Schema) -> TableResult<()> {
    let (top, table) = (grid[0], CsvTable::headed(grid));
    refuse_totals(top.cells().skip(1), target)?;
    let mut labels = top.cells().skip(1).chain(table.body.iter().map(|row| row.cell(0)));
    if labels
        .any(|label| target.indexes.iter().any(|index| index.set_names.iter().any(|name| name == label.text)))
    {
        return Err(builder.misfit(&target.name, "a grid with one row and one column of labels"));
    }
    table.check(0, &[], target)?;
    // The margins of a pivot table in pandas.
    if let Some(last) = table.body.last().map(|row| row.cell(0))
        && [last, top.cell(top.width() - 1)].iter().all(|label| label.text == "All")
        && !target.listed.contains("all")
    {
        return Err(TableError::Total { span: last.span, text: last.shown() });
    }
    let (body, columns) = (&table.body, 1..top.width());
    builder.group(NodeForm::Object, top.span(), |builder| {
        let mut write_line = |label, pairs: &mut dyn Iterator<Item = _>| {
            builder.single(label);
            write_keyed(builder, label, pairs, target);
        };
        if is_transposed(top.cell(0), target) {
            for at in columns.filter(|&at| body.iter().chain([&top]).any(|row| !row.cell(at).is_empty())) {
                write_line(top.cell(at), &mut body.iter().map(|row| (row.cell(0), row.cell(at))));
            }
        } else {
            for row in body {
                write_line(row.cell(0), &mut columns.clone().map(|at| (top.cell(at), row.cell(at))));
            }
        }
    });
    Ok(())
}

/// A grid whose size must be the array's.
fn read_unlabelled<'a>(
    builder: &mut DocWriter<'a>,
    rows: &[CsvRow<'a>],
    target: &Schema,
    size: Option<[usize; 2]>,
) -> TableResult<()> {
    if target.is_sparse || target.indexes.iter().any(Field::needs_labels) {
        return Err(builder.misfit(&target.name, "a grid with row and column labels"));
    }
    let is_title = |row: &&CsvRow<'_>| {
        let is_phrase =
            row.width() == 1 && row.cell(0).text.contains(' ') && !all_are(Fit::Yes, &target.value, **row);
        all_are(Fit::No, &target.value, **row) || (is_phrase && wide(rows).len() > 1)
    };
    let (titles, filled) = rows.split_at(rows.iter().take_while(is_title).count());
    let widest = filled.iter().map(|row| row.width()).max().unwrap_or(0);
    let [height, width] = size.unwrap_or([filled.len(), widest]);
    // A row of separators alone may be a row of empty cells, as in a sudoku, and so may a column.
    let mut spaced = builder.sheet.all_rows().split_off(titles.last().map_or(0, |title| title.number + 1));
    spaced.retain(|row| row.width() > 0 || row.written_width() >= width);
    let unspaced: Vec<_> = spaced.iter().copied().filter(|row| row.width() > 0).collect();
    let fits = |rows: &&[CsvRow<'_>]| {
        rows.len() == height
            && rows.iter().all(|row| row.width() <= width)
            && (size.is_none() || rows.iter().any(|row| row.written_width() >= width))
    };
    let Some(rows) = [&spaced[..], &unspaced, filled].into_iter().find(fits) else {
        let expected =
            format!("a grid of {height} by {width}, or of {} by {} with labels", height + 1, width + 1);
        return Err(builder.misfit(&target.name, expected));
    };
    let labels = titles.last().filter(|row| row.width() > 1);
    refuse_totals(labels.into_iter().flat_map(|row| row.cells()), target)?;
    builder.group(NodeForm::List, builder.start(), |builder| {
        rows.iter()
            .for_each(|row| builder.list(row.span(), (0..width).map(|column| row.cell(column)), &target.ty));
    });
    Ok(())
}
