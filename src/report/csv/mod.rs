//! The report for spreadsheets. Its diagnostics go to standard error, so they are not written here.
//!
//! A row starts with the name of its value, or with a word and a colon, which no name can hold.

mod text;

use std::io::{self, Write};

use csv::{ErrorKind, WriterBuilder};

use super::solving::{Closing, Report};
use super::statistics::each_statistic;
use crate::api::{
    Array, Axis, BrokenPreference, Calendar, Change, Citation, Diagnostic, Found, Role, Score, Value,
};
pub(super) use text::text_cell;

/// Without it Excel reads the file in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(super) struct CsvReport {
    statistics: bool,
    shown: u64,
}

impl CsvReport {
    pub(super) fn new(statistics: bool) -> Self {
        Self { statistics, shown: 0 }
    }

    /// Writes a solution or the summary, after an empty row unless it is the first.
    pub(super) fn section(
        &self,
        out: &mut dyn Write,
        fill: impl FnOnce(&mut CsvSheet<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        out.write_all(if self.shown == 0 { BYTE_ORDER_MARK.as_bytes() } else { b"\n" })?;
        let mut sheet = CsvSheet(WriterBuilder::new().flexible(true).from_writer(Unflushed(out)));
        fill(&mut sheet)?;
        sheet.0.flush()
    }
}

impl Report for CsvReport {
    fn solution(&mut self, out: &mut dyn Write, solution: &Found<'_>) -> io::Result<()> {
        self.section(out, |sheet| {
            let remark = (solution.role() == Role::Unproved).then(|| "not proved optimal".to_owned());
            sheet.row("solution:", [(self.shown + 1).to_string()].into_iter().chain(remark))?;
            sheet.score(solution.score())?;
            let mut write = |all: &[(&str, Value)]| {
                all.iter().try_for_each(|(name, it)| sheet.value(&text_cell(name), it))
            };
            match solution.outputs() {
                Some(outputs) => write(outputs)?,
                None => write(&solution.values())?,
            }
            solution.broken().iter().flatten().try_for_each(|broken| sheet.broken(broken))?;
            for (label, total) in solution.penalties().unwrap_or_default() {
                sheet.row("penalty:", [text_cell(&label), cell(&total)])?;
            }
            solution.changes().iter().flatten().try_for_each(|change| sheet.change(change))
        })?;
        self.shown += 1;
        Ok(())
    }

    fn close(&self, out: &mut dyn Write, closing: &Closing<'_>, _: &[Diagnostic]) -> io::Result<()> {
        let summary = closing.summary;
        self.section(out, |sheet| {
            sheet.fact("status", summary.status().name())?;
            sheet.fact("count", summary.count_in_decimal())?;
            sheet.fact("complete", summary.is_complete())?;
            sheet.score(summary.score())?;
            sheet.optional("bound", summary.bound_value())?;
            if let Some(shard) = summary.shard() {
                sheet.row("shard:", [shard.index(), shard.of()].map(|number| number.to_string()))?;
            }
            if self.statistics {
                each_statistic(closing, &summary.strategies().join(" "), |name, value| {
                    sheet.fact(name, value)
                })?;
            }
            Ok(())
        })
    }

    fn fail(&self, out: &mut dyn Write, _: &[Diagnostic]) -> io::Result<()> {
        self.section(out, |sheet| sheet.fact("status", "error"))
    }
}

/// Keeps the end of each section from emptying the console's buffer too.
struct Unflushed<'a>(&'a mut dyn Write);

impl Write for Unflushed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) struct CsvSheet<'a>(csv::Writer<Unflushed<'a>>);

impl CsvSheet<'_> {
    pub(super) fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        let record = [name.to_owned()].into_iter().chain(cells);
        // The crate's own conversion would hide that the failure is a closed pipe.
        self.0.write_record(record).map_err(|error| match error.kind() {
            ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub(super) fn values(&mut self, name: &str, values: &[Value]) -> io::Result<()> {
        self.row(&text_cell(name), values.iter().map(cell))
    }

    pub(super) fn fact(&mut self, name: &str, value: impl ToString) -> io::Result<()> {
        self.row(&format!("{name}:"), [value.to_string()])
    }

    fn optional(&mut self, name: &str, value: Option<impl ToString>) -> io::Result<()> {
        value.map_or(Ok(()), |value| self.fact(name, value))
    }

    pub(super) fn score(&mut self, score @ Score { objective, weight, .. }: &Score) -> io::Result<()> {
        if !objective.is_empty() {
            self.row("objective:", score.values().iter().map(cell))?;
        }
        self.optional("log10_weight", weight.map(|weight| Value::Real(weight.log10)))?;
        self.optional("weight", weight.and_then(|weight| weight.value).map(Value::Real))
    }

    fn value(&mut self, name: &str, value: &Value) -> io::Result<()> {
        let array = match value {
            Value::Array(array) if !array.elements().is_empty() => array,
            _ => return self.row(name, [cell(value)]),
        };
        if let [_, .., columns] = array.axes()[..] {
            return self.grid(name, array, columns);
        }
        array.elements().iter().enumerate().try_for_each(|(position, item)| {
            self.row(name, array.indexes_at(position).iter().chain([item]).map(cell))
        })
    }

    /// The last dimension runs across, and the others down.
    fn grid(&mut self, name: &str, array: &Array, columns: Axis<'_>) -> io::Result<()> {
        let (labels, width) = (array.axes().len() - 1, columns.indexes().len());
        let corner = std::iter::repeat_n(String::new(), labels);
        self.row(name, corner.chain(columns.indexes().map(|index| cell(&index))))?;
        array.elements().chunks(width).enumerate().try_for_each(|(row, items)| {
            self.row(name, array.indexes_at(row * width)[..labels].iter().chain(items).map(cell))
        })
    }

    pub(super) fn change(&mut self, Change { variable, from, to }: &Change) -> io::Result<()> {
        self.row("change:", [text_cell(variable), cell(from), cell(to)])
    }

    pub(super) fn broken(&mut self, broken: &BrokenPreference) -> io::Result<()> {
        self.row("broken:", citation_cells(&broken.citation).into_iter().chain([broken.penalty.to_string()]))
    }
}

/// What a rule is called, and its line.
pub(super) fn citation_cells(citation: &Citation) -> [String; 2] {
    [text_cell(&citation.to_string()), citation.location().line.to_string()]
}

fn cell(value: &Value) -> String {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Real(_) => value.to_string(),
        Value::Moment(moment) if moment.count >= 0 || moment.calendar != Calendar::Time => value.to_string(),
        Value::Undefined => String::new(),
        _ => text_cell(&value.to_string()),
    }
}
