//! The closing lines of the report for people.

use std::fmt::Display;
use std::io::{self, Write};

use super::Closing;
use super::table::{TextCell, write_table};
use crate::api::text::counted;
use crate::api::{MethodTotals, Status};

pub(super) fn write_summary(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let summary = closing.summary;
    if let Some(shard) = summary.shard() {
        write!(out, "In shard {}/{} alone: ", shard.index(), shard.of())?;
    }
    write!(out, "{summary}")?;
    if let Some(least) = summary.least_changes() {
        write!(out, ", at least {}", counted(least, "change"))?;
    }
    if let Some(bound) = summary.bound_value() {
        write!(out, ", bound {bound}")?;
    }
    write!(out, ", {}", counted(summary.operations(), "operation"))?;
    if let Some(first) = summary.first_solution_operations() {
        write!(out, ", {first} to the first")?;
    }
    if closing.suggests_explain && summary.status() == Status::Unsatisfiable {
        write!(out, "; `cspc explain` shows why")?;
    }
    writeln!(out)
}

/// Tells `line` each statistic, under the name that it has in JSON.
pub(super) fn each_statistic(
    Closing { summary, loading, total, .. }: &Closing<'_>,
    strategies: &str,
    mut line: impl FnMut(&str, &dyn Display) -> io::Result<()>,
) -> io::Result<()> {
    if let Some(engine) = summary.engine() {
        line("engine", &engine)?;
        line("strategies", &strategies)?;
    }
    line("operations", &summary.operations())?;
    if let Some(first) = summary.first_solution_operations() {
        line("first_solution_operations", &first)?;
    }
    summary.counters().try_for_each(|(name, value)| line(name, &value))?;
    line("load_seconds", &format_args!("{:.6}", loading.as_secs_f64()))?;
    line("seconds", &format_args!("{:.6}", total.as_secs_f64()))
}

pub(super) fn write_statistics(out: &mut dyn Write, closing: &Closing<'_>) -> io::Result<()> {
    let (strategies, methods) = (closing.summary.strategies().join(", "), closing.summary.methods());
    let strategies = if strategies.is_empty() { "none" } else { &strategies };
    each_statistic(closing, strategies, |name, value| {
        writeln!(out, "{:<26} {value}", name.replace('_', " "))
    })?;
    if !methods.is_empty() {
        let row = |&(name, MethodTotals { work, solutions, bounds }): &(&str, _)| {
            let figures = [work, solutions, bounds].map(|figure| TextCell::number(figure.to_string()));
            [TextCell::text(name)].into_iter().chain(figures).collect()
        };
        let headings = ["method", "work", "solutions", "bounds"].map(TextCell::text);
        writeln!(out)?;
        write_table(out, Some(headings.into()), &methods.iter().map(row).collect::<Vec<_>>())?;
    }
    writeln!(out)
}
