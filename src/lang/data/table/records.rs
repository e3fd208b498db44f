//! Reads a sheet of records, whose columns are found by the names of their parts.

use super::TITLE_LIMIT;
use super::builder::DocWriter;
use super::error::{TableError, TableResult};
use super::field::{Field, Schema};
use super::header::{CsvTable, require_titles};
use super::sheet::{CsvCell, CsvRow};
use crate::lang::check::ir::Type;
use crate::lang::data::document::NodeForm;
use crate::lang::data::table::cell::{folded, is_same_name};

/// The columns that a part may have: those with its very name, or else those that say it in another way.
fn candidates(header: CsvRow<'_>, name: &str) -> Vec<usize> {
    let tests: [fn(&str, &str) -> bool; 3] = [|a, b| a == b, |a, b| folded(a) == folded(b), is_same_name];
    let found =
        tests.map(|test| Vec::from_iter((0..header.width()).filter(|&at| test(header.cell(at).text, name))));
    found.into_iter().find(|it| !it.is_empty()).unwrap_or_default()
}

pub(super) fn read(builder: &mut DocWriter<'_>, target: &Schema) -> TableResult<()> {
    let (rows, parts) = (builder.rows, Vec::from_iter(&target.parts));
    let named =
        |&at: &usize| parts.iter().filter(|part| !candidates(rows[at], part.name()).is_empty()).count();
    let Some(at) = (0..rows.len().min(TITLE_LIMIT)).rev().max_by_key(named) else {
        return write(builder, target, &[], &[], &[]);
    };
    let (header, table, mut columns) = (rows[at], CsvTable::headed(&rows[at..]), Vec::new());
    for part in &parts {
        let (span, name, field) = (header.span(), target.name.clone(), part.name().to_owned());
        match candidates(header, part.name())[..] {
            [] => return Err(TableError::MissingColumn { span, field, name }),
            [column] if !columns.contains(&column) => columns.push(column),
            [.., column] => {
                return Err(TableError::WhichColumn { span: header.cell(column).span, field, name });
            }
        }
    }
    let placed: Vec<(usize, &Field)> = columns.iter().copied().zip(parts.iter().copied()).collect();
    require_titles(&rows[..=at], &placed)?;
    let first = columns.iter().copied().min().unwrap_or(0);
    let indexes = table.columns(&Vec::from_iter(&target.indexes), first, &target.name)?;
    let labels = placed.iter().filter(|it| matches!(it.1.ty, Type::Member(_) | Type::Str)).map(|it| it.0);
    table.check(0, &Vec::from_iter(labels.chain(indexes.iter().copied())), target)?;
    table.unread(&[&indexes[..], &columns].concat()).into_iter().for_each(|cell| builder.leave(cell, true));
    write(builder, target, &table.body, &indexes, &columns)
}

fn write(
    builder: &mut DocWriter<'_>,
    target: &Schema,
    rows: &[CsvRow<'_>],
    indexes: &[usize],
    columns: &[usize],
) -> TableResult<()> {
    // A row may be filled only beside the table.
    let is_filled =
        |row: &&CsvRow<'_>| indexes.iter().chain(columns).any(|&at| !CsvCell::is_empty(row.cell(at)));
    let rows: Vec<_> = rows.iter().filter(is_filled).collect();
    let record = |builder: &mut DocWriter<'_>, row: &CsvRow<'_>| {
        builder.group(NodeForm::List, row.span(), |builder| {
            columns.iter().zip(&target.parts).for_each(|(&at, part)| builder.value(row.cell(at), &part.ty));
        });
    };
    match (&target.ty, &rows[..]) {
        _ if target.is_array() => builder.group(NodeForm::Rows, builder.start(), |builder| {
            for row in &rows {
                builder.group(NodeForm::List, row.span(), |builder| {
                    indexes.iter().for_each(|&at| builder.single(row.cell(at)));
                    record(builder, row);
                });
            }
        }),
        (Type::Tuple(_), [row]) => record(builder, row),
        (Type::Tuple(_), _) => return Err(builder.misfit(&target.name, "a header and one row")),
        _ => builder.group(NodeForm::List, builder.start(), |builder| {
            rows.iter().for_each(|row| record(builder, row))
        }),
    }
    Ok(())
}
