//! The report of `merge`. With no model at hand, solutions are shown as their shards wrote them.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::Format;
use super::json::JsonReport;
use super::solving::{Closing, Report};
use super::text::TextReport;
use crate::api::Merged;
use crate::api::text::{as_title, one_line, with_layout};

type SavedFields<'a> = IndexMap<String, &'a RawValue>;

#[derive(Deserialize)]
struct SavedSolution<'a> {
    #[serde(borrow)]
    values: SavedFields<'a>,
    #[serde(borrow)]
    output: Option<SavedFields<'a>>,
    #[serde(default, borrow)]
    broken: Vec<SavedPreference<'a>>,
}

#[derive(Deserialize)]
struct SavedPreference<'a> {
    name: Option<String>,
    text: String,
    line: u64,
    #[serde(borrow)]
    bindings: SavedFields<'a>,
    penalty: serde_json::Number,
}

/// Writes the result of a whole search. A saved result does not hold the shapes that CSV needs, so that gives text.
pub fn write_merged(
    out: &mut dyn Write,
    format: Format,
    merged: &Merged,
    statistics: bool,
) -> io::Result<()> {
    let summary = &merged.summary;
    let closing = Closing { loading: merged.loading, total: merged.total, ..Closing::new(summary) };
    if format.lists_diagnostics() {
        let mut report = JsonReport::new(format);
        merged.solutions.iter().try_for_each(|solution| report.saved_solution(out, solution))?;
        return report.close(out, &closing, summary.warnings());
    }
    let mut report = TextReport::new(merged.is_listing, statistics);
    for solution in &merged.solutions {
        report.heading(out, merged.is_unproved.then(|| summary.score()))?;
        match serde_json::from_str(solution) {
            Ok(solution) => write_solution(out, &solution)?,
            Err(_) => writeln!(out, "{}", one_line(solution))?,
        }
        writeln!(out)?;
    }
    report.close(out, &closing, summary.warnings())
}

/// A string without its quotes, and anything else as JSON.
fn plain(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| value.get().to_owned())
}

fn write_solution(
    out: &mut dyn Write,
    SavedSolution { values, output, broken }: &SavedSolution<'_>,
) -> io::Result<()> {
    let shown = output.as_ref().unwrap_or(values);
    for (name, value) in shown {
        match serde_json::from_str::<Vec<String>>(value.get()) {
            Ok(lines) if output.is_some() && !lines.is_empty() => {
                if shown.len() > 1 {
                    writeln!(out, "{}:", one_line(name))?;
                }
                lines.iter().try_for_each(|line| writeln!(out, "{}", with_layout(line)))?;
            }
            _ => writeln!(out, "{} = {}", one_line(name), with_layout(&plain(value)))?,
        }
    }
    if !broken.is_empty() {
        writeln!(out, "Broken preferences:")?;
    }
    broken.iter().try_for_each(|SavedPreference { name, text, line, bindings, penalty }| {
        let title = name.clone().unwrap_or_else(|| as_title(text));
        let bindings = bindings.iter().map(|(name, value)| format!("{name} = {}", plain(value)));
        let description = [title].into_iter().chain(bindings).collect::<Vec<_>>().join(", ");
        writeln!(out, "  {} (line {line}): penalty {penalty}", one_line(&description))
    })
}
