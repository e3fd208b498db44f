//! Reads a table in which each column that is headed with a parameter's name gives that parameter.

use super::builder::DocWriter;
use super::cell::is_same_name;
use super::error::{TableError, TableResult};
use super::field::{Fit, KnownMembers, Schema};
use super::header::{CsvTable, named_columns, require_titles};
use super::sheet::{CsvCell, CsvRow};
use super::{TITLE_LIMIT, list};
use crate::lang::check::ir::Type;
use crate::lang::data::declarations::{DataRole, Declaration, Declarations};
use crate::lang::data::document::NodeForm;
use crate::lang::data::members::mentions;

/// A column that gives a parameter or an enum.
struct ParamColumn<'d> {
    position: usize,
    declared: Declaration<'d>,
    target: Schema,
    /// The column of each index.
    indexes: Vec<usize>,
}

pub(super) fn read(builder: &mut DocWriter<'_>, declarations: &Declarations<'_>) -> TableResult<()> {
    let rows = builder.rows;
    let Some(at) = find_header(rows, declarations) else {
        let top = rows.iter().take(TITLE_LIMIT).flat_map(|row| row.filled().take(TITLE_LIMIT));
        top.for_each(|cell| builder.leave(cell, true));
        return builder.group(NodeForm::Object, builder.start(), |_| Ok(()));
    };
    let (header, table) = (rows[at], CsvTable::headed(&rows[at..]));
    let columns = columns(&table, header, declarations)?;
    check_titles(&rows[..=at], &columns, declarations)?;
    let mut read: Vec<_> = columns.iter().flat_map(|column| column.indexes.iter().copied()).collect();
    read.sort_unstable();
    read.dedup();
    if table.body.len() > 1 || !read.is_empty() {
        // Without indexes, any column in front of the values may hold the labels of the rows.
        let labels = if read.is_empty() { (0..columns[0].position).collect() } else { read.clone() };
        table.check(0, &labels, &columns[0].target)?;
    }
    table.body.iter().try_for_each(|row| row.require_width(header.width()))?;
    read.extend(columns.iter().map(|column| column.position));
    table.unread(&read).into_iter().for_each(|cell| builder.leave(cell, true));
    if let [ParamColumn { position: 0, target, .. }] = &columns[..]
        && matches!(target.ty, Type::Str | Type::Member(_))
        && header.width() == 2
        && !target.is_array()
        && target.value.fit(header.cell(1)) == Fit::Unknown
    {
        return Err(TableError::HeaderOrSetting { span: header.span(), name: target.name.clone() });
    }
    builder.group(NodeForm::Object, header.span(), |builder| {
        for ParamColumn { position, declared, target, indexes } in &columns {
            let span = header.cell(*position).span;
            builder.document.push_text(NodeForm::Word, span, &target.name);
            if target.is_array() {
                builder.indexed_rows(span, &table.body, indexes, *position, &target.ty);
            } else if matches!(declared.role, DataRole::Faulty) {
                builder.single(CsvCell { span, text: "" });
            } else {
                list::write_items(builder, span, &list::column(builder.sheet, &table, *position), target)?;
            }
        }
        Ok(())
    })
}

/// The first of the rows that name the most, arrays first.
pub(super) fn find_header(rows: &[CsvRow<'_>], declarations: &Declarations<'_>) -> Option<usize> {
    let score = |row: &CsvRow<'_>| {
        let named: Vec<_> =
            row.filled().filter_map(|cell| declarations.headed(cell.text).first().copied()).collect();
        (
            row.width() > 1 && named.iter().any(Declaration::is_array),
            named.len(),
            named.len().min(1) * row.width().min(2),
        )
    };
    let scores = rows.iter().take(TITLE_LIMIT).map(score).enumerate();
    scores.rev().max_by_key(|&(_, score)| score).filter(|(_, score)| score.1 > 0).map(|(at, _)| at)
}

/// There is at least one, since the header names something.
fn columns<'d>(
    table: &CsvTable<'_>,
    header: CsvRow<'_>,
    declarations: &Declarations<'d>,
) -> TableResult<Vec<ParamColumn<'d>>> {
    let mut columns = Vec::new();
    for (position, cell) in header.cells().enumerate() {
        match declarations.headed(cell.text)[..] {
            [] => {}
            [declared] => {
                let target = Schema::of(&declared, declarations, &KnownMembers::default());
                columns.push(ParamColumn { position, declared, target, indexes: Vec::new() });
            }
            [first, second, ..] => {
                let names = [first, second].map(|declared| declared.name.text.clone());
                return Err(TableError::AmbiguousHeader { span: cell.span, text: cell.shown(), names });
            }
        }
    }
    if columns.iter().any(|column| !column.declared.is_enum()) {
        columns.retain(|column| !column.declared.is_enum());
    }
    let Some(last) = columns.iter().rfind(|column| column.target.is_array()) else { return Ok(columns) };
    // A header may name a parameter and yet stand above an index, as `Shift` or `name` may.
    let (position, fields) = (last.position, last.target.indexes.iter().collect::<Vec<_>>());
    let named = named_columns(header, &fields);
    let leading = named.iter().filter(|column| column.is_none()).count();
    columns.retain(|column| {
        let is_label =
            column.position < leading && (!column.target.is_array() || column.target.ty == Type::Str);
        column.position == position || !(is_label || named.contains(&Some(column.position)))
    });
    let first_value = columns[0].position;
    for column in columns.iter_mut().filter(|column| !matches!(column.declared.role, DataRole::Faulty)) {
        let Schema { name, indexes, .. } = &column.target;
        column.indexes = table.columns(&indexes.iter().collect::<Vec<_>>(), first_value, name)?;
        for (field, &index) in indexes.iter().zip(&column.indexes) {
            let cell = header.cell(index);
            let is_other_enum =
                |declared: &Declaration<'_>| declared.is_enum() && matches!(field.ty, Type::Member(_));
            if index == column.position
                || (!field.is_named(cell) && declarations.headed(cell.text).iter().any(is_other_enum))
            {
                let (field, name) = (field.name().to_owned(), name.clone());
                return Err(TableError::WhichColumn { span: cell.span, field, name });
            }
        }
        if indexes.is_empty() {
            let span = header.cell(column.position).span;
            return Err(TableError::Misplaced { span, name: name.clone() });
        }
    }
    Ok(columns)
}

/// A title may name a parameter only if it stands alone and says what the table holds.
fn check_titles(
    rows: &[CsvRow<'_>],
    columns: &[ParamColumn<'_>],
    declarations: &Declarations<'_>,
) -> TableResult<()> {
    let (titles, header) = (&rows[..rows.len() - 1], rows[rows.len() - 1]);
    for (row, cell) in titles.iter().flat_map(|row| row.filled().map(move |cell| (row, cell))) {
        let name = cell.text.split([':', '=']).next().unwrap_or_default();
        let Some(&declared) = declarations.headed(name).first() else { continue };
        let is_caption = header.cells().any(|other| is_same_name(other.text, name))
            || columns.iter().any(|column| mentions(&column.declared.name.ty, declared.slot));
        if !is_caption || (row.filled().count() > 1 && !declared.is_enum()) {
            return Err(TableError::Misplaced { span: cell.span, name: declared.name.text.clone() });
        }
    }
    let fields = columns.iter().flat_map(|ParamColumn { position, target, indexes, .. }| {
        indexes.iter().copied().zip(&target.indexes).chain([(*position, &target.value)])
    });
    require_titles(rows, &fields.collect::<Vec<_>>())
}
