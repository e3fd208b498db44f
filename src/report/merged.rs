//! The report of `merge`. With no model at hand, solutions are shown as their shards wrote them.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::printable::{one_line, with_layout};
use super::solution::as_title;
use super::summary::describe_score;
use super::{Closing, JsonLayout, JsonReport, Notes, Report, TextReport};
use crate::base::diagnostic::{Code, Diagnostic};
use crate::solve::merge::{Merged, Note};

type Fields<'a> = IndexMap<String, &'a RawValue>;

#[derive(Deserialize)]
struct Solution<'a> {
    #[serde(borrow)]
    values: Fields<'a>,
    #[serde(borrow)]
    output: Option<Fields<'a>>,
    #[serde(default, borrow)]
    broken: Vec<Broken<'a>>,
}

#[derive(Deserialize)]
struct Broken<'a> {
    name: Option<String>,
    text: String,
    line: u64,
    #[serde(borrow)]
    bindings: Fields<'a>,
    penalty: i64,
}

impl Merged<'_> {
    fn closing(&self) -> Closing<'_> {
        Closing {
            outcome: &self.outcome,
            wanted: self.wanted,
            stopped: !self.unfinished.is_empty(),
            is_explainable: false,
            shard: None,
            size: self.size,
            loading: self.loading,
            total: self.total,
        }
    }

    pub(crate) fn write_json(
        &self,
        out: &mut dyn Write,
        layout: JsonLayout,
        notes: Notes<'_>,
    ) -> io::Result<()> {
        let mut report = JsonReport::new(layout);
        for solution in &self.solutions {
            report.saved_solution(out, &unbroken(solution))?;
        }
        let own = notes.diagnostics.iter().map(Note::from);
        let all: Vec<_> = self.warnings.iter().cloned().chain(own).collect();
        report.close_with(out, &self.closing(), |object| {
            object.optional("diagnostics", (!all.is_empty()).then_some(&all))
        })
    }

    /// The shards' warnings, for people. With no text to point into, each names its place.
    pub(crate) fn shard_warnings(&self) -> Vec<Diagnostic> {
        let drawable = |note: &Note| {
            let message = match (&note.file, note.line, note.column) {
                (Some(file), Some(line), Some(column)) => format!("{file}:{line}:{column}: {}", note.message),
                _ => note.message.clone(),
            };
            // A code lives as long as the program, and this one may be of another release.
            let code = Code(one_line(&note.code).into_owned().leak());
            Diagnostic { help: note.help.clone(), ..Diagnostic::warning(code, message) }
        };
        self.warnings.iter().map(drawable).collect()
    }

    pub(crate) fn write_text(
        &self,
        out: &mut dyn Write,
        statistics: bool,
        notes: Notes<'_>,
    ) -> io::Result<()> {
        for (number, solution) in (1_u64..).zip(&self.solutions) {
            if self.is_unproved {
                let score = describe_score(&self.outcome.score);
                writeln!(out, "Best solution so far ({score}), not proved optimal")?;
            } else if !self.wanted.is_one() {
                writeln!(out, "Solution {number}")?;
            }
            match serde_json::from_str(solution.get()) {
                Ok(solution) => write_solution(out, &solution)?,
                Err(_) => writeln!(out, "{}", one_line(&unbroken(solution)))?,
            }
            writeln!(out)?;
        }
        TextReport::new(false, statistics).close(out, &self.closing(), notes)
    }
}

/// On one line, even if another program has laid the file out. No JSON string holds a line break.
fn unbroken(json: &RawValue) -> String {
    json.get().lines().map(str::trim).collect()
}

/// A string without its quotes, and anything else as JSON.
fn plain(value: &RawValue) -> String {
    serde_json::from_str(value.get()).unwrap_or_else(|_| unbroken(value))
}

fn write_solution(out: &mut dyn Write, Solution { values, output, broken }: &Solution<'_>) -> io::Result<()> {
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
    broken.iter().try_for_each(|Broken { name, text, line, bindings, penalty }| {
        let title = name.clone().unwrap_or_else(|| as_title(text));
        let bindings = bindings.iter().map(|(name, value)| format!("{name} = {}", plain(value)));
        let description = [title].into_iter().chain(bindings).collect::<Vec<_>>().join(", ");
        writeln!(out, "  {} (line {line}): penalty {penalty}", one_line(&description))
    })
}
