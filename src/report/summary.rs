//! The closing lines of the report for people.

use std::fmt::Display;
use std::io::{self, Write};

use super::Closing;
use crate::solve::{Outcome, Score, Status, Weight};

/// Such as `1 solution` or `92 solutions`.
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// Such as `objective 4, 1` or `weight 0.3`; empty if nothing is optimised.
pub(crate) fn describe_score(score: &Score) -> String {
    match (score.weight, score.objective.as_slice()) {
        (Some(weight), _) => format!("weight {}", describe_weight(weight)),
        (None, []) => String::new(),
        (None, [only]) => format!("objective {only}"),
        (None, several) => format!("objectives {several:?}"),
    }
}

/// What the formats for programs call it.
pub(super) fn status_name(status: Status) -> &'static str {
    match status {
        Status::Satisfiable => "satisfiable",
        Status::Optimal => "optimal",
        Status::Unsatisfiable => "unsatisfiable",
        Status::Unknown => "unknown",
    }
}

/// Ten digits, beyond which weights tie.
pub(super) fn describe_weight(Weight { log10, value }: Weight) -> String {
    match value.and_then(|value| format!("{value:.9e}").parse::<f64>().ok()) {
        Some(rounded) if rounded.is_finite() => format!("{rounded:?}").trim_end_matches(".0").to_owned(),
        _ => format!("10^{log10:.6}"),
    }
}

pub(super) fn write_summary(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let Outcome { statistics, bound, .. } = closing.outcome;
    if let Some(shard) = closing.shard {
        write!(out, "In shard {}/{} alone: ", shard.index, shard.of)?;
    }
    write!(out, "{}", verdict(closing))?;
    if let Some(bound) = bound {
        write!(out, ", bound {bound}")?;
    }
    write!(out, ", {}", counted(statistics.operations, "operation"))?;
    if let Some(first) = statistics.first_solution_operations {
        write!(out, ", {first} to the first")?;
    }
    if closing.is_explainable && closing.outcome.status == Status::Unsatisfiable {
        write!(out, "; `cspc explain` shows why")?;
    }
    writeln!(out)
}

fn verdict(closing: &Closing<'_>) -> String {
    let Outcome { status, complete, count, score, .. } = closing.outcome;
    let score = describe_score(score);
    let found = match status {
        Status::Unsatisfiable => return "No solution".to_owned(),
        Status::Unknown if !closing.stopped => return "Gave up (there may be a solution)".to_owned(),
        Status::Unknown => return "Stopped before any answer".to_owned(),
        Status::Satisfiable if !score.is_empty() => {
            return format!(
                "{} {score}, not proved optimal",
                if closing.stopped { "Stopped at" } else { "Reached" }
            );
        }
        Status::Satisfiable => counted(count, "solution"),
        Status::Optimal => format!("{} with {score}", counted(count, "optimal solution")),
    };
    let at_limit = closing.wanted.limit.is_some_and(|limit| *count == limit.get().into());
    match (complete, closing.stopped && !at_limit) {
        (true, _) => found,
        (false, true) => format!("Stopped after {found} (there may be more)"),
        (false, false) => format!("{found} (there may be more)"),
    }
}

/// The counters of the model and of its engine, under the names that they have in JSON.
pub(super) fn counters(closing: &Closing<'_>) -> Vec<(&'static str, u64)> {
    let (variables, factors) = closing.size;
    let mut counters = vec![("variables", variables as u64), ("factors", factors as u64)];
    counters.extend(&closing.outcome.statistics.details);
    counters
}

pub(super) fn write_statistics(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let Outcome { engine, statistics, .. } = closing.outcome;
    let mut line = |name: &str, value: &dyn Display| writeln!(out, "{:<26} {value}", name.replace('_', " "));
    if let Some(engine) = engine {
        line("engine", &engine.name)?;
        let strategies = engine.strategies.join(", ");
        line("strategies", &if strategies.is_empty() { "none" } else { &strategies })?;
    }
    line("operations", &statistics.operations)?;
    if let Some(first) = statistics.first_solution_operations {
        line("first_solution_operations", &first)?;
    }
    for (name, value) in counters(closing) {
        line(name, &value)?;
    }
    line("load_seconds", &format_args!("{:.6}", closing.loading.as_secs_f64()))?;
    line("seconds", &format_args!("{:.6}", closing.total.as_secs_f64()))?;
    writeln!(out)
}
