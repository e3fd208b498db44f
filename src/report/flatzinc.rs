//! The output that the FlatZinc specification asks of a solver. Diagnostics go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use super::printable::one_line;
use super::summary::{counters, write_summary};
use super::{Closing, Notes, Presented, Report};
use crate::lang::value::{Shape, Value};
use crate::solve::{Outcome, Role, Status};

pub(crate) struct FlatZincReport {
    /// Whether solutions on the way to the optimum are shown.
    improving: bool,
    statistics: bool,
    /// The objective of the last of those. The answer repeats that solution, so it is not shown.
    last_improved: Option<Vec<i64>>,
}

impl FlatZincReport {
    pub(crate) fn new(improving: bool, statistics: bool) -> Self {
        Self { improving, statistics, last_improved: None }
    }
}

impl Report for FlatZincReport {
    fn shows(&self, role: Role) -> bool {
        role != Role::Improved || self.improving
    }

    fn solution(&mut self, out: &mut dyn Write, role: Role, solution: &Presented<'_>) -> io::Result<()> {
        let objective = &solution.verified.score.objective;
        if role == Role::Improved {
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

    fn close(&mut self, out: &mut dyn Write, closing: &Closing<'_>, _: Notes<'_>) -> io::Result<()> {
        if closing.wanted.count_only || closing.shard.is_some() {
            write!(out, "% ")?;
            write_summary(out, closing)?;
        }
        if let Some(line) = status_line(closing) {
            writeln!(out, "{line}")?;
        }
        if self.statistics { write_statistics(out, closing) } else { Ok(()) }
    }

    fn approve(&mut self, out: &mut dyn Write, remark: &str, _: Notes<'_>) -> io::Result<()> {
        writeln!(out, "% {}", one_line(remark))
    }

    fn fail(&mut self, _: &mut dyn Write, _: Notes<'_>) -> io::Result<()> {
        Ok(())
    }
}

fn write_assignment(out: &mut dyn Write, name: &str, value: &Value) -> io::Result<()> {
    write!(out, "{} = ", one_line(name))?;
    if let Value::Array(array) = value
        && let Shape::Dense(sets) = &*array.shape
    {
        write!(out, "array{}d(", sets.len())?;
        for set in sets {
            match set.len() {
                0 => write!(out, "1..0, ")?,
                length => write!(out, "{}..{}, ", set.get(0), set.get(length - 1))?,
            }
        }
        return writeln!(out, "{value});");
    }
    writeln!(out, "{value};")
}

/// There is none after solutions that may not be all, or the best.
fn status_line(closing: &Closing<'_>) -> Option<&'static str> {
    match closing.outcome.status {
        Status::Unsatisfiable => Some("=====UNSATISFIABLE====="),
        Status::Unknown => Some("=====UNKNOWN====="),
        Status::Optimal => Some("=========="),
        Status::Satisfiable => closing.outcome.complete.then_some("=========="),
    }
}

/// Under MiniZinc's standard names, where it has them.
fn write_statistics(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let Outcome { statistics, score, bound, .. } = closing.outcome;
    let mut line = |name: &str, value: &dyn Display| writeln!(out, "%%%mzn-stat: {name}={value}");
    if let Some(objective) = score.objective.first() {
        line("objective", objective)?;
    }
    if let Some(bound) = bound {
        line("objectiveBound", bound)?;
    }
    line("nodes", &statistics.operations)?;
    for (name, value) in counters(closing) {
        line(if name == "conflicts" { "failures" } else { name }, &value)?;
    }
    let searching = closing.total.saturating_sub(closing.loading);
    line("initTime", &format_args!("{:.6}", closing.loading.as_secs_f64()))?;
    line("solveTime", &format_args!("{:.6}", searching.as_secs_f64()))?;
    writeln!(out, "%%%mzn-stat-end")
}
