//! The report for spreadsheets. Its diagnostics go to standard error, so they are not written here.
//!
//! A row starts with the name of its value, or with a word and a colon, which no name can hold.

mod text;

use std::io::{self, Write};

use csv::{ErrorKind, WriterBuilder};

use super::solution::{Broken, describe};
use super::summary::{counters, status_name};
use super::{Closing, Notes, Presented, Report};
use crate::base::diagnostic::Sources;
use crate::lang::compile::Citation;
use crate::lang::value::{Array, Set, Shape, Value};
use crate::solve::{Role, Score};
pub(super) use text::text_cell;

/// Without it Excel reads the file in the system's legacy encoding.
const BYTE_ORDER_MARK: &str = "\u{feff}";

pub(crate) struct CsvReport {
    statistics: bool,
    shown: u64,
}

impl CsvReport {
    pub(crate) fn new(statistics: bool) -> Self {
        Self { statistics, shown: 0 }
    }

    /// Writes a solution or the summary, after an empty row unless it is the first.
    pub(super) fn section(
        &self,
        out: &mut dyn Write,
        fill: impl FnOnce(&mut Sheet<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        out.write_all(if self.shown == 0 { BYTE_ORDER_MARK.as_bytes() } else { b"\n" })?;
        let mut sheet = Sheet(WriterBuilder::new().flexible(true).from_writer(Unflushed(out)));
        fill(&mut sheet)?;
        sheet.0.flush()
    }
}

impl Report for CsvReport {
    fn shows(&self, role: Role) -> bool {
        role != Role::Improved
    }

    fn solution(&mut self, out: &mut dyn Write, role: Role, solution: &Presented<'_>) -> io::Result<()> {
        self.section(out, |sheet| {
            let remark = (role == Role::Unproved).then(|| "not proved optimal".to_owned());
            sheet.row("solution:", [(self.shown + 1).to_string()].into_iter().chain(remark))?;
            sheet.score(&solution.verified.score)?;
            for (name, value) in solution.outputs.clone().unwrap_or_else(|| solution.values()) {
                sheet.value(&text_cell(name), &value)?;
            }
            solution.broken().iter().try_for_each(|broken| sheet.broken(broken, solution.sources))
        })?;
        self.shown += 1;
        Ok(())
    }

    fn close(&mut self, out: &mut dyn Write, closing: &Closing<'_>, _: Notes<'_>) -> io::Result<()> {
        let outcome = closing.outcome;
        self.section(out, |sheet| {
            sheet.fact("status", status_name(outcome.status))?;
            sheet.fact("count", &outcome.count)?;
            sheet.fact("complete", outcome.complete)?;
            sheet.score(&outcome.score)?;
            sheet.optional("bound", outcome.bound)?;
            if let Some(shard) = closing.shard {
                sheet.row("shard:", [shard.index, shard.of].map(|number| number.to_string()))?;
            }
            if self.statistics { sheet.statistics(closing) } else { Ok(()) }
        })
    }

    fn approve(&mut self, out: &mut dyn Write, _: &str, _: Notes<'_>) -> io::Result<()> {
        self.section(out, |sheet| sheet.fact("status", "ok"))
    }

    fn fail(&mut self, out: &mut dyn Write, _: Notes<'_>) -> io::Result<()> {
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

pub(super) struct Sheet<'a>(csv::Writer<Unflushed<'a>>);

impl Sheet<'_> {
    pub(super) fn row(&mut self, name: &str, cells: impl IntoIterator<Item = String>) -> io::Result<()> {
        let record = [name.to_owned()].into_iter().chain(cells);
        // The crate's own conversion would hide that the failure is a closed pipe.
        self.0.write_record(record).map_err(|error| match error.kind() {
            ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => error.into(),
        })
    }

    pub(super) fn fact(&mut self, name: &str, value: impl ToString) -> io::Result<()> {
        self.row(&format!("{name}:"), [value.to_string()])
    }

    fn optional(&mut self, name: &str, value: Option<impl ToString>) -> io::Result<()> {
        value.map_or(Ok(()), |value| self.fact(name, value))
    }

    pub(super) fn score(&mut self, Score { objective, weight }: &Score) -> io::Result<()> {
        if !objective.is_empty() {
            self.row("objective:", objective.iter().map(i64::to_string))?;
        }
        self.optional("log10_weight", weight.map(|weight| Value::Real(weight.log10)))?;
        self.optional("weight", weight.and_then(|weight| weight.value).map(Value::Real))
    }

    fn value(&mut self, name: &str, value: &Value) -> io::Result<()> {
        let array = match value {
            Value::Array(array) if !array.items.is_empty() => array,
            _ => return self.row(name, [cell(value)]),
        };
        if let Shape::Dense(sets) = &*array.shape
            && let [_, .., columns] = sets.as_slice()
        {
            return self.grid(name, array, columns);
        }
        array.items.iter().enumerate().try_for_each(|(position, item)| {
            self.row(name, array.shape.key(position).iter().chain([item]).map(cell))
        })
    }

    /// The last dimension runs across, and the others down.
    fn grid(&mut self, name: &str, array: &Array, columns: &Set) -> io::Result<()> {
        let (labels, width) = (array.shape.rank() - 1, columns.len() as usize);
        let corner = std::iter::repeat_n(String::new(), labels);
        self.row(name, corner.chain(columns.iter().map(|index| cell(&index))))?;
        array.items.chunks(width).enumerate().try_for_each(|(row, items)| {
            self.row(name, array.shape.key(row * width)[..labels].iter().chain(items).map(cell))
        })
    }

    pub(super) fn broken(&mut self, broken: &Broken, sources: &Sources) -> io::Result<()> {
        self.row(
            "broken:",
            citation_cells(&broken.citation, sources).into_iter().chain([broken.penalty.to_string()]),
        )
    }

    fn statistics(&mut self, closing: &Closing<'_>) -> io::Result<()> {
        let (engine, statistics) = (closing.outcome.engine.as_ref(), &closing.outcome.statistics);
        self.optional("engine", engine.map(|engine| engine.name))?;
        self.optional("strategies", engine.map(|engine| engine.strategies.join(" ")))?;
        self.fact("operations", statistics.operations)?;
        self.optional("first_solution_operations", statistics.first_solution_operations)?;
        counters(closing).into_iter().try_for_each(|(name, value)| self.fact(name, value))?;
        self.fact("load_seconds", format_args!("{:.6}", closing.loading.as_secs_f64()))?;
        self.fact("seconds", format_args!("{:.6}", closing.total.as_secs_f64()))
    }
}

/// What a rule is called, and its line.
pub(super) fn citation_cells(citation: &Citation, sources: &Sources) -> [String; 2] {
    [text_cell(&describe(citation, sources)), sources.position(citation.span).0.to_string()]
}

fn cell(value: &Value) -> String {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Real(_) => value.to_string(),
        Value::Undefined => String::new(),
        _ => text_cell(&value.to_string()),
    }
}
