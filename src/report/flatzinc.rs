//! The output that the FlatZinc specification asks of a solver. Diagnostics go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use super::solving::{Closing, Report};
use super::statistics::write_summary;
use crate::api::text::one_line;
use crate::api::{Diagnostic, Found, Role, Status, Summary, Value};

pub(super) struct FlatZincReport {
    /// Whether solutions on the way to the optimum are shown.
    improving: bool,
    statistics: bool,
    /// The objective of the last of those. The answer repeats that solution, so it is not shown.
    last_improved: Option<Vec<i64>>,
}

impl FlatZincReport {
    pub(super) fn new(improving: bool, statistics: bool) -> Self {
        Self { improving, statistics, last_improved: None }
    }
}

impl Report for FlatZincReport {
    fn shows_improved(&self) -> bool {
        self.improving
    }

    fn solution(&mut self, out: &mut dyn Write, solution: &Found<'_>) -> io::Result<()> {
        let objective = &solution.score().objective;
        if solution.role() == Role::Improved {
            if self.last_improved.as_ref() == Some(objective) {
                return Ok(());
            }
            self.last_improved = Some(objective.clone());
        } else if self.last_improved.is_some() {
            return Ok(());
        }
        solution.values().iter().try_for_each(|(name, value)| write_assignment(out, name, value))?;
        writeln!(out, "----------")
    }

    fn close(&self, out: &mut dyn Write, closing: &Closing<'_>, _: &[Diagnostic]) -> io::Result<()> {
        if closing.summary.is_count_only() || closing.summary.shard().is_some() {
            write!(out, "% ")?;
            write_summary(out, closing)?;
        }
        if let Some(line) = status_line(closing.summary) {
            writeln!(out, "{line}")?;
        }
        if self.statistics { write_statistics(out, closing) } else { Ok(()) }
    }
}

fn write_assignment(out: &mut dyn Write, name: &str, value: &Value) -> io::Result<()> {
    write!(out, "{} = ", one_line(name))?;
    if let Value::Array(array) = value {
        let axes = array.axes();
        write!(out, "array{}d(", axes.len())?;
        for axis in axes {
            match axis.indexes().next().zip(axis.indexes().next_back()) {
                Some((first, last)) => write!(out, "{first}..{last}, ")?,
                None => write!(out, "1..0, ")?,
            }
        }
        return writeln!(out, "{value});");
    }
    writeln!(out, "{value};")
}

/// There is none after solutions that may not be all, or the best.
fn status_line(summary: &Summary) -> Option<&'static str> {
    match summary.status() {
        Status::Unsatisfiable => Some("=====UNSATISFIABLE====="),
        Status::Unknown => Some("=====UNKNOWN====="),
        Status::Optimal => Some("=========="),
        Status::Satisfiable => summary.is_complete().then_some("=========="),
    }
}

/// Under MiniZinc's standard names, where it has them.
fn write_statistics(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let summary = closing.summary;
    let mut line = |name: &str, value: &dyn Display| writeln!(out, "%%%mzn-stat: {name}={value}");
    if let Some(objective) = summary.objective().first() {
        line("objective", objective)?;
    }
    if let Some(bound) = summary.bound() {
        line("objectiveBound", &bound)?;
    }
    line("nodes", &summary.operations())?;
    for (name, value) in summary.counters() {
        line(if name == "conflicts" { "failures" } else { name }, &value)?;
    }
    let searching = closing.total.saturating_sub(closing.loading);
    line("initTime", &format_args!("{:.6}", closing.loading.as_secs_f64()))?;
    line("solveTime", &format_args!("{:.6}", searching.as_secs_f64()))?;
    writeln!(out, "%%%mzn-stat-end")
}
