//! The report for people. Its diagnostics go to standard error, so they are not written here.

use std::io::{self, Write};

use super::solving::{Closing, Report};
use super::statistics::{write_statistics, write_summary};
use super::table::{TextCell, write_table};
use crate::api::text::{one_line, with_layout};
use crate::api::{Array, BrokenPreference, Change, Diagnostic, Found, Role, Score, Value};

pub(super) struct TextReport {
    /// Whether solutions get a heading with their number.
    numbered: bool,
    statistics: bool,
    shown: u64,
}

impl TextReport {
    pub(super) fn new(numbered: bool, statistics: bool) -> Self {
        Self { numbered, statistics, shown: 0 }
    }

    /// What stands over the next solution. `unproved` is its score, if it is only the best so far.
    pub(super) fn heading(&mut self, out: &mut dyn Write, unproved: Option<&Score>) -> io::Result<()> {
        self.shown += 1;
        match unproved {
            Some(score) => writeln!(out, "Best solution so far ({score}), not proved optimal"),
            None if self.numbered => writeln!(out, "Solution {}", self.shown),
            None => Ok(()),
        }
    }
}

impl Report for TextReport {
    fn solution(&mut self, out: &mut dyn Write, solution: &Found<'_>) -> io::Result<()> {
        if solution.is_ranked() && solution.role() == Role::Answer {
            self.shown += 1;
            writeln!(out, "Solution {} ({})", self.shown, solution.score())?;
        } else {
            self.heading(out, (solution.role() == Role::Unproved).then(|| solution.score()))?;
        }
        match solution.outputs() {
            // A lone drawing needs no name.
            Some([(_, Value::Array(lines))]) if is_lines(lines) => write_lines(out, lines)?,
            Some(outputs) => outputs.iter().try_for_each(|(name, value)| match value {
                // An output's strings are laid out by the model, so they get no labels.
                Value::Array(lines) if is_lines(lines) => {
                    writeln!(out, "{name}:").and_then(|()| write_lines(out, lines))
                }
                _ => write_named(out, name, value),
            })?,
            None => solution.values().iter().try_for_each(|(name, value)| write_named(out, name, value))?,
        }
        write_broken(out, &solution.broken().unwrap_or_default())?;
        // With one label, the total is the objective or the sum of the lines above.
        if let Some(totals @ [_, _, ..]) = solution.penalties().as_deref() {
            let totals: Vec<_> = totals.iter().map(|(label, total)| format!("{label} {total}")).collect();
            writeln!(out, "Penalties: {}", totals.join(", "))?;
        }
        write_changes(out, "Changes:", &solution.changes().unwrap_or_default(), usize::MAX)?;
        writeln!(out)
    }

    fn close(&self, out: &mut dyn Write, closing: &Closing<'_>, _: &[Diagnostic]) -> io::Result<()> {
        if self.statistics {
            write_statistics(out, closing)?;
        }
        write_summary(out, closing)
    }
}

pub(super) fn write_named(out: &mut dyn Write, name: &str, value: &Value) -> io::Result<()> {
    match value {
        Value::Array(array) if !array.is_flat_list() => write_array(out, name, array),
        Value::String(text) if text.contains('\n') => writeln!(out, "{name}:\n{}", with_layout(text)),
        _ => writeln!(out, "{name} = {}", with_layout(&value.to_string())),
    }
}

fn is_lines(array: &Array) -> bool {
    matches!(array.axes()[..], [only] if only.counts_from_one())
        && array.elements().iter().any(|item| matches!(item, Value::String(_)))
}

fn write_lines(out: &mut dyn Write, array: &Array) -> io::Result<()> {
    array.elements().iter().try_for_each(|item| writeln!(out, "{}", with_layout(&item.to_string())))
}

/// The array is not empty. With two dimensions or more, there is a table of the last two for each choice of the
/// indexes before them.
fn write_array(out: &mut dyn Write, name: &str, array: &Array) -> io::Result<()> {
    let axes = array.axes();
    let [.., rows, columns] = axes[..] else {
        writeln!(out, "{name}:")?;
        let row =
            |(position, item)| array.indexes_at(position).iter().chain([item]).map(TextCell::from).collect();
        return write_table(out, None, &array.elements().iter().enumerate().map(row).collect::<Vec<_>>());
    };
    let leading = axes.len() - 2;
    let width = columns.indexes().len();
    let area = width * rows.indexes().len();
    for (number, grid) in array.elements().chunks(area).enumerate() {
        if leading == 0 {
            writeln!(out, "{name}:")?;
        } else {
            let key: Vec<_> = array.indexes_at(number * area)[..leading].iter().map(Value::quoted).collect();
            writeln!(out, "{name}[{}, _, _]:", one_line(&key.join(", ")))?;
        }
        let headings =
            std::iter::once(TextCell::default()).chain(columns.indexes().map(|index| TextCell::from(&index)));
        let line = |(index, items): (Value, &[Value])| {
            [&index].into_iter().chain(items).map(TextCell::from).collect()
        };
        let lines: Vec<_> = rows.indexes().zip(grid.chunks(width)).map(line).collect();
        write_table(out, Some(headings.collect()), &lines)?;
    }
    Ok(())
}

pub(super) fn write_broken(out: &mut dyn Write, broken: &[BrokenPreference]) -> io::Result<()> {
    write_preferences(out, "Broken preferences:", broken)
}

pub(super) fn write_changes(
    out: &mut dyn Write,
    heading: &str,
    changes: &[Change],
    most: usize,
) -> io::Result<()> {
    if !changes.is_empty() {
        writeln!(out, "{heading}")?;
    }
    for Change { variable, from, to } in changes.iter().take(most) {
        writeln!(out, "  {}", one_line(&format!("{variable}: {} -> {}", from.quoted(), to.quoted())))?;
    }
    match changes.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more; `--format json` lists all"),
    }
}

pub(super) fn write_preferences(
    out: &mut dyn Write,
    heading: &str,
    broken: &[BrokenPreference],
) -> io::Result<()> {
    if !broken.is_empty() {
        writeln!(out, "{heading}")?;
    }
    broken.iter().try_for_each(|BrokenPreference { citation, penalty }| {
        writeln!(
            out,
            "  {} ({}): penalty {penalty}",
            one_line(&citation.to_string()),
            one_line(&citation.place())
        )
    })
}
