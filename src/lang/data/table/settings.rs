//! Reads a table with a parameter's name and its value in each row.

use super::TITLE_LIMIT;
use super::builder::DocWriter;
use super::error::{TableError, TableResult};
use super::field::{Fit, KnownMembers, Schema};
use super::header::CsvTable;
use super::sheet::CsvRow;
use crate::lang::data::declarations::{Declaration, Declarations};
use crate::lang::data::document::NodeForm;

/// The parameter that a row starts with, unless it is an array or an enum.
fn setting<'d>(row: CsvRow<'_>, declarations: &Declarations<'d>) -> Option<Declaration<'d>> {
    declarations.headed(row.cell(0).text).first().copied().filter(|it| !it.is_array() && !it.is_enum())
}

/// Without the row numbers of pandas, if the first row heads such a column.
fn unnumbered<'a>(rows: &[CsvRow<'a>]) -> Vec<CsvRow<'a>> {
    let is_numbered =
        rows.first().is_some_and(|row| row.width() > 2) && CsvTable::headed(rows).counts_rows(0);
    rows.iter().map(|row| row.without(usize::from(is_numbered))).collect()
}

/// Whether the names of parameters run down the first column, and not along a header.
pub(super) fn are_settings(rows: &[CsvRow<'_>], declarations: &Declarations<'_>) -> bool {
    let mut rows = unnumbered(rows);
    rows.truncate(TITLE_LIMIT);
    let is_setting = |row: &CsvRow<'_>| setting(*row, declarations).is_some();
    let has_name = |row: &CsvRow<'_>| row.filled().any(|cell| !declarations.headed(cell.text).is_empty());
    let Some((at, declared)) =
        rows.iter().enumerate().find_map(|(at, &row)| Some((at, setting(row, declarations)?)))
    else {
        return false;
    };
    let (above, first, below) = (&rows[..at], rows[at], &rows[at + 1..]);
    if rows.iter().all(|row| row.width() < 2) {
        return false;
    }
    // A header such as `Setting,Value` may name a parameter by chance.
    if above.iter().any(has_name) {
        let mut wide = above.iter().filter(|row| row.width() > 1);
        let is_header = wide.next().is_none_or(|row| declarations.headed(row.cell(0).text).is_empty());
        return is_header
            && wide.next().is_none()
            && first.width() > 1
            && !has_name(&first.without(1))
            && below.iter().all(is_setting);
    }
    if has_name(&first.without(1)) || first.width() < 2 {
        let is_pair = |row: &CsvRow<'_>| is_setting(row) && row.width() > 1 && !has_name(&row.without(1));
        return below.iter().any(is_pair);
    }
    let fit = Schema::of(&declared, declarations, &KnownMembers::default()).value.fit(first.cell(1));
    let is_below_header = fit == Fit::Unknown && above.last().is_some_and(|row| row.width() == first.width());
    let has_other = below.iter().any(|row| is_setting(row) && !row.repeats(first));
    below.is_empty() || fit >= Fit::Slip || has_other || (is_below_header && !declared.is_collection())
}

pub(super) fn read(builder: &mut DocWriter<'_>, declarations: &Declarations<'_>) -> TableResult<()> {
    let rows = unnumbered(builder.rows);
    let first = rows.iter().position(|&row| setting(row, declarations).is_some()).unwrap_or(0);
    let is_title = |row: &&CsvRow<'_>| {
        let has_value = row.cell(1).text.contains(char::is_numeric) && !row.cell(0).is_empty();
        !has_value
            && (row.width() < 2 || declarations.slip_of(row.cell(0).text, |it| !it.is_array()).is_none())
    };
    let (titles, strangers): (Vec<CsvRow<'_>>, Vec<CsvRow<'_>>) = rows[..first].iter().partition(is_title);
    let header = titles.last().filter(|row| row.width() > 1);
    header.into_iter().flat_map(|row| row.without(2).filled()).for_each(|cell| builder.leave(cell, true));
    let body = strangers
        .iter()
        .chain(&rows[first..])
        .filter(|row| !header.is_some_and(|header| row.repeats(*header)));
    builder.group(NodeForm::Object, builder.start(), |builder| {
        for &row in body {
            let name = row.filled().next().unwrap_or(row.cell(0));
            if let Some(declared) = setting(row, declarations) {
                row.require_width(header.map_or(2, |header| header.width()))?;
                builder.document.push_text(NodeForm::Word, name.span, &declared.name.text);
                builder.value(row.cell(1), &declared.name.ty);
            } else if row
                .filled()
                .any(|cell| declarations.headed(cell.text).iter().any(Declaration::is_array))
            {
                let span = rows[first].cell(0).span;
                return Err(TableError::Misplaced { span, name: rows[first].cell(0).shown() });
            } else {
                builder.leave(name, false);
            }
        }
        Ok(())
    })
}
