//! The table of `cspc compare`.

use std::io::{self, Write};
use std::time::Duration;

use super::Format;
use super::csv::{CsvReport, CsvSheet};
use super::json::{JsonReport, Object};
use super::table::{TextCell, write_table};
use crate::api::{Model, Score, Status, Trial, TrialEnd};

/// Writes a row for each trial. `time_limit` is the one that each of them had.
pub fn write_comparison(
    out: &mut dyn Write,
    format: Format,
    model: &Model,
    trials: &[Trial],
    time_limit: Option<Duration>,
) -> io::Result<()> {
    match format {
        Format::Text => {
            write_text(out, trials, model.optimizes())?;
            let remarks = remarks(trials, time_limit);
            if remarks.is_empty() { Ok(()) } else { writeln!(out, "\n{}", remarks.join("\n")) }
        }
        Format::Csv => CsvReport::new(false).section(out, |sheet| write_rows(sheet, trials)),
        Format::Json | Format::Jsonl => {
            let mut report = JsonReport::new(format);
            report.list(out, ["strategies", "strategy"], trials, write_fields)?;
            let is_interrupted = trials.iter().any(|trial| trial.end == TrialEnd::Interrupted);
            let status = if is_interrupted { "unknown" } else { "ok" };
            report.conclude(out, status, |object| object.diagnostics(model.warnings()))
        }
    }
}

fn end_name(end: TrialEnd) -> &'static str {
    match end {
        TrialEnd::Finished => "finished",
        TrialEnd::TimeLimit => "time-limit",
        TrialEnd::Interrupted => "interrupted",
        TrialEnd::GaveUp => "gave-up",
    }
}

fn write_text(out: &mut dyn Write, trials: &[Trial], optimizes: bool) -> io::Result<()> {
    let is_weighted = trials.iter().any(|trial| trial.summary.score().weight.is_some());
    let goal = optimizes.then_some(if is_weighted { "weight" } else { "objective" });
    let figures = ["operations", "saving", "to the first", "time", ""];
    let headings = ["strategy", "solutions"].into_iter().chain(goal).chain(figures);
    let rows: Vec<_> = trials.iter().map(|trial| cells(trial, optimizes)).collect();
    write_table(out, Some(headings.map(TextCell::text).collect()), &rows)
}

fn cells(Trial { name, summary, time, end, saving }: &Trial, optimizes: bool) -> Vec<TextCell> {
    let figure = |text: Option<String>| TextCell::number(text.unwrap_or_else(|| "-".to_owned()));
    let mut cells = vec![TextCell::text(name), TextCell::number(summary.count_in_decimal())];
    cells.extend(optimizes.then(|| figure(score_text(summary.score()))));
    cells.extend([
        TextCell::number(summary.operations().to_string()),
        figure(saving.map(percentage)),
        figure(summary.first_solution_operations().map(|first| first.to_string())),
        TextCell::number(format!("{:.1} ms", time.as_secs_f64() * 1e3)),
    ]);
    let ending = if *end == TrialEnd::Finished { "" } else { end_name(*end) };
    cells.push(TextCell::text(&ending.replace('-', " ")));
    cells
}

fn remarks(trials: &[Trial], time_limit: Option<Duration>) -> Vec<String> {
    let mut remarks = Vec::new();
    if trials.iter().any(|trial| trial.summary.status() == Status::Unsatisfiable) {
        remarks.push("There is no solution.".to_owned());
    }
    if let Some(limit) = time_limit.filter(|_| trials.iter().any(|trial| trial.end == TrialEnd::TimeLimit)) {
        let limit = humantime::format_duration(limit);
        remarks.push(format!("A strategy that reached the time limit of {limit} shows how far it got."));
    }
    if trials.first().is_some_and(|plain| plain.end != TrialEnd::Finished) {
        remarks.push("Plain backtracking did not finish, so no saving is known.".to_owned());
    }
    remarks
}

fn write_fields(
    object: &mut Object<'_>,
    Trial { name, summary, time, end, saving }: &Trial,
) -> io::Result<()> {
    object.field("name", name)?;
    object.field("end", end_name(*end))?;
    object.field("status", summary.status().name())?;
    object.field("complete", &summary.is_complete())?;
    write!(object.key("count")?, "{}", summary.count_in_decimal())?;
    object.score(summary.score())?;
    object.optional("bound", summary.bound())?;
    object.field("operations", &summary.operations())?;
    object.field("saving", saving)?;
    object.field("first_solution_operations", &summary.first_solution_operations())?;
    write!(object.key("seconds")?, "{:.6}", time.as_secs_f64())
}

fn write_rows(sheet: &mut CsvSheet<'_>, trials: &[Trial]) -> io::Result<()> {
    let headings = [
        "end",
        "status",
        "count",
        "objective",
        "operations",
        "saving",
        "first_solution_operations",
        "seconds",
    ];
    sheet.row("name", headings.map(String::from))?;
    trials.iter().try_for_each(|Trial { name, summary, time, end, saving }| {
        let cells = [
            end_name(*end).to_owned(),
            summary.status().name().to_owned(),
            summary.count_in_decimal(),
            score_text(summary.score()).unwrap_or_default(),
            summary.operations().to_string(),
            saving.map(|saving| saving.to_string()).unwrap_or_default(),
            summary.first_solution_operations().map(|first| first.to_string()).unwrap_or_default(),
            format!("{:.6}", time.as_secs_f64()),
        ];
        sheet.row(name, cells)
    })
}

/// The score without the word in front.
fn score_text(score: &Score) -> Option<String> {
    score.to_string().split_once(' ').map(|(_, figures)| figures.to_owned())
}

/// Only a search with no operations at all saves 100%.
fn percentage(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share })
}
