//! The table of `cspc compare`.

use std::io::{self, Write};
use std::time::Duration;

use super::json::Object;
use super::summary::{describe_weight, status_name};
use super::table::{Cell, write_table};
use super::{CsvReport, JsonLayout, JsonReport, Notes};
use crate::solve::{Outcome, Score, Status};

/// The run of one strategy.
pub(crate) struct Trial {
    pub(crate) name: &'static str,
    pub(crate) outcome: Outcome,
    pub(crate) time: Duration,
    pub(crate) end: TrialEnd,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TrialEnd {
    /// It found all that was asked for, or proved that there is no more.
    Finished,
    TimeLimit,
    Interrupted,
    /// It searched as far as the values of an unbounded variable can go.
    GaveUp,
}

impl TrialEnd {
    fn name(self) -> &'static str {
        match self {
            Self::Finished => "finished",
            Self::TimeLimit => "time-limit",
            Self::Interrupted => "interrupted",
            Self::GaveUp => "gave-up",
        }
    }
}

pub(crate) struct Comparison<'a> {
    /// Not empty. The first is plain backtracking.
    pub(crate) trials: &'a [Trial],
    pub(crate) optimizes: bool,
    pub(crate) time_limit: Duration,
    pub(crate) notes: Notes<'a>,
}

impl Comparison<'_> {
    /// The share of the plain search's operations that a trial did without, if both finished.
    fn saving(&self, trial: &Trial) -> Option<f64> {
        let operations =
            |it: &Trial| (it.end == TrialEnd::Finished).then_some(it.outcome.statistics.operations as f64);
        let plain = operations(&self.trials[0]).filter(|&plain| plain > 0.0)?;
        Some((plain - operations(trial)?) / plain)
    }

    pub(crate) fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let is_weighted = self.trials.iter().any(|trial| trial.outcome.score.weight.is_some());
        let goal = self.optimizes.then_some(if is_weighted { "weight" } else { "objective" });
        let figures = ["operations", "saving", "to the first", "time", ""];
        let headings = ["strategy", "solutions"].into_iter().chain(goal).chain(figures);
        let rows: Vec<_> = self.trials.iter().map(|trial| self.cells(trial)).collect();
        write_table(out, Some(headings.map(Cell::text).collect()), &rows)?;
        let remarks = self.remarks();
        if remarks.is_empty() { Ok(()) } else { writeln!(out, "\n{}", remarks.join("\n")) }
    }

    fn cells(&self, trial: &Trial) -> Vec<Cell> {
        let Outcome { count, score, statistics, .. } = &trial.outcome;
        let figure = |text: Option<String>| Cell::number(text.unwrap_or_else(|| "-".to_owned()));
        let mut cells = vec![Cell::text(trial.name), Cell::number(count.to_string())];
        cells.extend(self.optimizes.then(|| figure(score_text(score))));
        cells.extend([
            Cell::number(statistics.operations.to_string()),
            figure(self.saving(trial).map(percentage)),
            figure(statistics.first_solution_operations.map(|first| first.to_string())),
            Cell::number(format!("{:.1} ms", trial.time.as_secs_f64() * 1e3)),
            Cell::text(match trial.end {
                TrialEnd::Finished => "",
                TrialEnd::TimeLimit => "time limit",
                TrialEnd::Interrupted => "interrupted",
                TrialEnd::GaveUp => "gave up",
            }),
        ]);
        cells
    }

    fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        if self.trials.iter().any(|trial| trial.outcome.status == Status::Unsatisfiable) {
            remarks.push("There is no solution.".to_owned());
        }
        if self.trials.iter().any(|trial| trial.end == TrialEnd::TimeLimit) {
            let limit = humantime::format_duration(self.time_limit);
            remarks.push(format!("A strategy that reached the time limit of {limit} shows how far it got."));
        }
        if self.trials[0].end != TrialEnd::Finished {
            remarks.push("Plain backtracking did not finish, so no saving is known.".to_owned());
        }
        remarks
    }

    pub(crate) fn write_json(&self, out: &mut dyn Write, layout: JsonLayout) -> io::Result<()> {
        let mut report = JsonReport::new(layout);
        report
            .list(out, ["strategies", "strategy"], self.trials, |object, trial| self.fields(object, trial))?;
        let is_interrupted = self.trials.iter().any(|trial| trial.end == TrialEnd::Interrupted);
        report.conclude(out, if is_interrupted { "unknown" } else { "ok" }, |object| object.notes(self.notes))
    }

    fn fields(&self, object: &mut Object<'_>, trial: &Trial) -> io::Result<()> {
        let Outcome { status, complete, count, score, bound, statistics, .. } = &trial.outcome;
        object.field("name", trial.name)?;
        object.field("end", trial.end.name())?;
        object.field("status", status_name(*status))?;
        object.field("complete", complete)?;
        write!(object.key("count")?, "{count}")?;
        object.score(score)?;
        object.optional("bound", *bound)?;
        object.field("operations", &statistics.operations)?;
        object.field("saving", &self.saving(trial))?;
        object.field("first_solution_operations", &statistics.first_solution_operations)?;
        write!(object.key("seconds")?, "{:.6}", trial.time.as_secs_f64())
    }

    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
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
        CsvReport::new(false).section(out, |sheet| {
            sheet.row("name", headings.map(String::from))?;
            self.trials.iter().try_for_each(|trial| {
                let Outcome { status, count, score, statistics, .. } = &trial.outcome;
                let cells = [
                    trial.end.name().to_owned(),
                    status_name(*status).to_owned(),
                    count.to_string(),
                    score_text(score).unwrap_or_default(),
                    statistics.operations.to_string(),
                    self.saving(trial).map(|saving| saving.to_string()).unwrap_or_default(),
                    statistics.first_solution_operations.map(|first| first.to_string()).unwrap_or_default(),
                    format!("{:.6}", trial.time.as_secs_f64()),
                ];
                sheet.row(trial.name, cells)
            })
        })
    }
}

fn score_text(score: &Score) -> Option<String> {
    match (score.weight, score.objective.as_slice()) {
        (Some(weight), _) => Some(describe_weight(weight)),
        (None, []) => None,
        (None, [only]) => Some(only.to_string()),
        (None, several) => Some(format!("{several:?}")),
    }
}

/// Only a search with no operations at all saves 100%.
fn percentage(share: f64) -> String {
    format!("{:.1}%", 100.0 * if share < 1.0 { share.min(0.999) } else { share })
}
