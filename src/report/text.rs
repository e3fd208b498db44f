//! The report for people. Its diagnostics go to standard error, so they are not written here.

use std::io::{self, Write};
use std::sync::Arc;

use super::printable::{one_line, with_layout};
use super::solution::{Broken, describe};
use super::summary::{describe_score, write_statistics, write_summary};
use super::table::{Cell, write_table};
use super::{Closing, Notes, Presented, Report};
use crate::base::diagnostic::Sources;
use crate::lang::value::{Array, Set, Shape, Value};
use crate::solve::Role;

pub(crate) struct TextReport {
    /// Whether solutions get a heading with their number.
    numbered: bool,
    statistics: bool,
    shown: u64,
}

impl TextReport {
    pub(crate) fn new(numbered: bool, statistics: bool) -> Self {
        Self { numbered, statistics, shown: 0 }
    }
}

impl Report for TextReport {
    fn shows(&self, role: Role) -> bool {
        role != Role::Improved
    }

    fn solution(&mut self, out: &mut dyn Write, role: Role, solution: &Presented<'_>) -> io::Result<()> {
        self.shown += 1;
        if role == Role::Unproved {
            let score = describe_score(&solution.verified.score);
            writeln!(out, "Best solution so far ({score}), not proved optimal")?;
        } else if self.numbered {
            writeln!(out, "Solution {}", self.shown)?;
        }
        match solution.outputs.as_deref() {
            // A lone drawing needs no name.
            Some([(_, Value::Array(lines))]) if is_lines(lines) => write_lines(out, lines)?,
            Some(outputs) => outputs.iter().try_for_each(|(name, value)| write_output(out, name, value))?,
            None => solution.values().iter().try_for_each(|(name, value)| write_named(out, name, value))?,
        }
        write_broken(out, &solution.broken(), solution.sources)?;
        writeln!(out)
    }

    fn close(&mut self, out: &mut dyn Write, closing: &Closing<'_>, _: Notes<'_>) -> io::Result<()> {
        if self.statistics {
            write_statistics(out, closing)?;
        }
        write_summary(out, closing)
    }

    fn approve(&mut self, out: &mut dyn Write, remark: &str, _: Notes<'_>) -> io::Result<()> {
        writeln!(out, "{}", one_line(remark))
    }

    fn fail(&mut self, _: &mut dyn Write, _: Notes<'_>) -> io::Result<()> {
        Ok(())
    }
}

/// An output's strings are laid out by the model, so they get no labels.
fn write_output(out: &mut dyn Write, name: &str, value: &Value) -> io::Result<()> {
    match value {
        Value::Array(lines) if is_lines(lines) => {
            writeln!(out, "{name}:").and_then(|()| write_lines(out, lines))
        }
        _ => write_named(out, name, value),
    }
}

fn write_named(out: &mut dyn Write, name: &str, value: &Value) -> io::Result<()> {
    match value {
        Value::Array(array) if !array.items.is_empty() && !is_flat_list(array) => {
            write_array(out, name, array)
        }
        Value::Str(text) if text.contains('\n') => writeln!(out, "{name}:\n{}", with_layout(text)),
        _ => writeln!(out, "{name} = {}", with_layout(&value.to_string())),
    }
}

/// The index set of a dense array of one dimension.
fn only_dimension(array: &Array) -> Option<&Set> {
    match &*array.shape {
        Shape::Dense(sets) if sets.len() == 1 => Some(&sets[0]),
        _ => None,
    }
}

/// Whether an array reads well on one line, without its indexes.
fn is_flat_list(array: &Array) -> bool {
    only_dimension(array).is_some_and(Set::counts_from_one)
        && !array.items.iter().any(|item| matches!(item, Value::Str(_) | Value::Array(_)))
}

fn is_lines(array: &Array) -> bool {
    only_dimension(array).is_some() && array.items.iter().any(|item| matches!(item, Value::Str(_)))
}

fn write_lines(out: &mut dyn Write, array: &Array) -> io::Result<()> {
    array.items.iter().try_for_each(|item| match item {
        Value::Str(line) => writeln!(out, "{}", with_layout(line)),
        other => writeln!(out, "{}", with_layout(&other.to_string())),
    })
}

/// The array is not empty.
fn write_array(out: &mut dyn Write, name: &str, array: &Array) -> io::Result<()> {
    if let Shape::Dense(sets) = &*array.shape
        && let [leading @ .., rows, columns] = sets.as_slice()
    {
        return write_grids(out, name, array, leading.len(), [rows, columns]);
    }
    writeln!(out, "{name}:")?;
    let row = |(position, item)| array.shape.key(position).iter().chain([item]).map(Cell::from).collect();
    write_table(out, None, &array.items.iter().enumerate().map(row).collect::<Vec<_>>())
}

/// A table of the last two dimensions for each choice of the `leading` indexes before them.
fn write_grids(
    out: &mut dyn Write,
    name: &str,
    array: &Array,
    leading: usize,
    [rows, columns]: [&Arc<Set>; 2],
) -> io::Result<()> {
    let width = columns.len() as usize;
    let area = width * rows.len() as usize;
    for (number, grid) in array.items.chunks(area).enumerate() {
        if leading == 0 {
            writeln!(out, "{name}:")?;
        } else {
            let key: Vec<_> = array.shape.key(number * area)[..leading].iter().map(Value::quoted).collect();
            writeln!(out, "{name}[{}, _, _]:", one_line(&key.join(", ")))?;
        }
        let headings = std::iter::once(Cell::default()).chain(columns.iter().map(|index| Cell::from(&index)));
        let line =
            |(index, items): (Value, &[Value])| [&index].into_iter().chain(items).map(Cell::from).collect();
        let lines: Vec<_> = rows.iter().zip(grid.chunks(width)).map(line).collect();
        write_table(out, Some(headings.collect()), &lines)?;
    }
    Ok(())
}

pub(super) fn write_broken(out: &mut dyn Write, broken: &[Broken], sources: &Sources) -> io::Result<()> {
    if !broken.is_empty() {
        writeln!(out, "Broken preferences:")?;
    }
    for preference in broken {
        let (line, _) = sources.position(preference.citation.span);
        writeln!(
            out,
            "  {} (line {line}): penalty {}",
            one_line(&describe(&preference.citation, sources)),
            preference.penalty
        )?;
    }
    Ok(())
}
