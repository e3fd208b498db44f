//! The result as a workbook: a summary, a sheet for each output and variable, and the broken preferences.
//!
//! A variable's sheet has a layout that data may have, so the file can be read back.

use std::io::{self, Write};

use rust_xlsxwriter::{Format as CellFormat, Workbook, Worksheet, XlsxError};
use unicode_width::UnicodeWidthStr;

use super::solving::{Closing, Report};
use crate::api::text::sheet_names;
use crate::api::{Array, Calendar, Diagnostic, Found, Moment, Role, Value};

/// A spreadsheet rounds an integer of more digits, so that is written as text.
const LARGEST_NUMBER: i64 = 999_999_999_999_999;
/// The serial number of 1970-01-01, and the counts of days that a spreadsheet shows rightly.
const EPOCH_SERIAL: f64 = 25_569.0;
const SHOWN_DAYS: std::ops::Range<f64> = 61.0..2_958_466.0;
const WIDEST: usize = 60;

/// The first row holds the headings.
struct ResultTable {
    rows: Vec<Vec<Value>>,
    /// So many columns on the left hold labels.
    labels: usize,
}

/// It holds the first solution.
#[derive(Default)]
pub(super) struct WorkbookReport {
    variables: Vec<(String, ResultTable)>,
    others: Vec<(String, ResultTable)>,
    /// How many of `others` are outputs.
    outputs: usize,
    facts: Vec<Vec<Value>>,
}

fn text(text: impl ToString) -> Value {
    Value::String(text.to_string())
}

fn plain_table(headings: &[&str], rows: impl Iterator<Item = Vec<Value>>) -> ResultTable {
    ResultTable { rows: [headings.iter().map(text).collect()].into_iter().chain(rows).collect(), labels: 0 }
}

/// A record or a tuple takes a column for each part.
fn cells(value: &Value) -> Vec<Value> {
    match value {
        Value::Record(parts) => parts.iter().map(|it| it.1.clone()).collect(),
        Value::Tuple(parts) => parts.clone(),
        _ => vec![value.clone()],
    }
}

fn headings(name: &str, values: &[Value]) -> Vec<Value> {
    match values.iter().find(|it| **it != Value::Undefined) {
        Some(Value::Record(parts)) => parts.iter().map(|it| text(&it.0)).collect(),
        Some(Value::Tuple(parts)) => (1..=parts.len()).map(|at| text(format!("{name} {at}"))).collect(),
        _ => vec![text(name)],
    }
}

fn grid(array: &Array, indexes: &[String]) -> Option<ResultTable> {
    let [rows, columns] = array.axes()[..] else { return None };
    let width = Some(columns.indexes().len()).filter(|width| (1..16_384).contains(width))?;
    let top = [text(indexes.join(" \\ "))].into_iter().chain(columns.indexes()).collect();
    let lines =
        rows.indexes().zip(array.elements().chunks(width)).map(|(label, items)| [&[label], items].concat());
    Some(ResultTable { rows: [top].into_iter().chain(lines).collect(), labels: 1 })
}

/// `indexes` has a name for each dimension that the model declares.
fn table(name: &str, value: &Value, indexes: &[String]) -> ResultTable {
    let items = match value {
        Value::Array(array) if !indexes.is_empty() => {
            return grid(array, indexes).unwrap_or_else(|| {
                let top = indexes.iter().map(text).chain(headings(name, array.elements())).collect();
                let lines = array.entries().map(|(key, item)| [key, &cells(item)].concat());
                ResultTable { rows: [top].into_iter().chain(lines).collect(), labels: indexes.len() }
            });
        }
        Value::Array(list) => list.elements(),
        Value::Set(elements) => elements,
        single => std::slice::from_ref(single),
    };
    ResultTable {
        rows: [headings(name, items)].into_iter().chain(items.iter().map(cells)).collect(),
        labels: 0,
    }
}

/// A set or a list in one cell, with quotes around what could be taken for several items.
fn joined(brackets: [char; 2], items: &[Value]) -> String {
    let item = |value: &Value| match value.to_string() {
        name if matches!(value, Value::Member(_) | Value::String(_))
            && !name.chars().all(|it| it.is_alphanumeric() || it == '_') =>
        {
            if name.contains('"') {
                format!("'{name}'")
            } else {
                format!("\"{name}\"")
            }
        }
        other => other,
    };
    format!("{}{}{}", brackets[0], Vec::from_iter(items.iter().map(item)).join(", "), brackets[1])
}

/// The number that a spreadsheet holds for it, if there is one.
fn serial(Moment { calendar, count }: Moment) -> Option<f64> {
    let days = if calendar == Calendar::Date { count as f64 } else { count as f64 / 1440.0 };
    match calendar {
        Calendar::Time => (0.0..10_000.0).contains(&days).then_some(days),
        _ => Some(days + EPOCH_SERIAL).filter(|it| SHOWN_DAYS.contains(it)),
    }
}

fn write_table(sheet: &mut Worksheet, ResultTable { rows, labels }: &ResultTable) -> Result<(), XlsxError> {
    let styles = [CellFormat::new(), CellFormat::new().set_bold()].map(|style| {
        ["General", "yyyy-mm-dd", "hh:mm", "yyyy-mm-dd hh:mm", "[hh]:mm"]
            .map(|it| style.clone().set_num_format(it))
    });
    let mut widths = Vec::new();
    for (values, row) in rows.iter().zip(0..) {
        widths.resize(widths.len().max(values.len()), 0);
        for (at, value) in values.iter().enumerate() {
            let (column, styles) =
                (at.try_into().or(Err(XlsxError::RowColumnLimitError))?, &styles[usize::from(row == 0)]);
            let shown = match value {
                Value::Set(items) => joined(['{', '}'], items),
                Value::Array(list) => joined(['[', ']'], list.elements()),
                _ => value.to_string(),
            };
            widths[at] = widths[at].max(shown.width());
            match *value {
                Value::Undefined => continue,
                Value::Bool(holds) => sheet.write_boolean_with_format(row, column, holds, &styles[0]),
                Value::Int(number) if number.abs() <= LARGEST_NUMBER => {
                    sheet.write_number_with_format(row, column, number as f64, &styles[0])
                }
                Value::Real(number) => sheet.write_number_with_format(row, column, number, &styles[0]),
                Value::Moment(moment) if let Some(serial) = serial(moment) => {
                    let is_long = moment.calendar == Calendar::Time && serial >= 1.0;
                    sheet.write_number_with_format(
                        row,
                        column,
                        serial,
                        &styles[if is_long { 4 } else { 1 + moment.calendar as usize }],
                    )
                }
                _ => sheet.write_string_with_format(row, column, shown, &styles[0]),
            }?;
        }
    }
    for (width, column) in widths.into_iter().zip(0..) {
        sheet.set_column_width(column, (width.clamp(6, WIDEST) + 2) as f64)?;
    }
    sheet.set_freeze_panes(1, *labels as u16).map(drop)
}

impl WorkbookReport {
    fn save(&self, summary: &ResultTable) -> Result<Vec<u8>, XlsxError> {
        // The variables choose first, since a reader knows only their names.
        let wanted = self.variables.iter().chain(&self.others).map(|it| it.0.as_str()).chain(["Summary"]);
        let tables = self.variables.iter().chain(&self.others).map(|it| &it.1).chain([summary]);
        let mut sheets: Vec<_> = sheet_names(wanted).into_iter().zip(tables).collect();
        sheets[..self.variables.len() + self.outputs].rotate_right(self.outputs);
        sheets.rotate_right(1);
        let mut book = Workbook::new();
        for (name, table) in sheets {
            write_table(book.add_worksheet().set_name(name)?, table)?;
        }
        book.save_to_buffer()
    }
}

impl Report for WorkbookReport {
    fn solution(&mut self, _: &mut dyn Write, found: &Found<'_>) -> io::Result<()> {
        if !self.facts.is_empty() {
            return Ok(());
        }
        let sheet = |is_output| {
            move |(name, value): &(&str, Value)| {
                ((*name).to_owned(), table(name, value, &found.model().index_names(name, is_output)))
            }
        };
        self.variables = found.values().iter().map(sheet(false)).collect();
        self.others = found.outputs().unwrap_or_default().iter().map(sheet(true)).collect();
        self.outputs = self.others.len();
        if let Some(broken) = found.broken() {
            let rows = broken.into_iter().map(|it| {
                let (rule, place) = (&it.citation, it.citation.location());
                vec![
                    text(rule.title()),
                    text(rule.describe_bindings()),
                    it.penalty,
                    text(place.file),
                    Value::Int(place.line as i64),
                ]
            });
            self.others.push((
                "Broken preferences".to_owned(),
                plain_table(&["preference", "for", "penalty", "file", "line"], rows),
            ));
        }
        if let Some(changes) = found.changes() {
            let rows = changes.into_iter().map(|it| vec![text(it.variable), it.from, it.to]);
            self.others.push(("Changes".to_owned(), plain_table(&["variable", "from", "to"], rows)));
        }
        let shown =
            if found.role() == Role::Unproved { "the best so far, not proved optimal" } else { "the first" };
        self.facts.push(vec![text("solution shown"), text(shown)]);
        let penalties = found.penalties().unwrap_or_default().into_iter();
        self.facts.extend(penalties.map(|(label, total)| vec![text(format!("penalty of {label}")), total]));
        Ok(())
    }

    fn close(
        &self,
        out: &mut dyn Write,
        Closing { summary, .. }: &Closing<'_>,
        _: &[Diagnostic],
    ) -> io::Result<()> {
        let score = summary.score();
        let count = summary
            .count()
            .and_then(|it| it.try_into().ok())
            .map_or_else(|| text(summary.count_in_decimal()), Value::Int);
        let facts = [
            ("status", vec![text(summary.status().name())]),
            ("objective", score.values()),
            ("bound", summary.bound_value().into_iter().collect()),
            ("weight", score.weight.and_then(|it| it.value).map(Value::Real).into_iter().collect()),
            ("changes", score.changes.map(|it| Value::Int(it as i64)).into_iter().collect()),
            ("solutions found", vec![count]),
        ];
        let rows = facts
            .into_iter()
            .filter(|it| !it.1.is_empty())
            .map(|(name, values)| [vec![text(name)], values].concat());
        let book = self.save(&plain_table(&["result", "value"], rows.chain(self.facts.iter().cloned())));
        out.write_all(&book.map_err(io::Error::other)?)
    }
}
