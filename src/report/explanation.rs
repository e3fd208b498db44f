//! The report of `explain`.

use std::io::{self, Write};

use super::Format;
use super::csv::{CsvReport, CsvSheet, citation_cells};
use super::json::JsonReport;
use super::rounds::{binding_lines, by_statement};
use crate::api::text::{counted, one_line};
use crate::api::{
    Citation, Code, Diagnostic, Explanation, Model, Palette, Shortfall, Status, render_diagnostics,
};

/// A conflict is drawn over at most so many statements.
const MOST_STATEMENTS: usize = 40;

/// Writes a conflict, and the constraints to drop.
pub fn write_explanation(
    out: &mut dyn Write,
    format: Format,
    model: &Model,
    explanation: &Explanation,
    palette: Palette,
) -> io::Result<()> {
    let Explanation { status, conflict, is_minimal, drop, drop_bound, .. } = explanation;
    match (format, status) {
        (Format::Json | Format::Jsonl, _) => JsonReport::new(format).conclude(out, status.name(), |object| {
            if *status == Status::Unsatisfiable {
                object.citations("conflict", conflict)?;
                object.field("minimal", is_minimal)?;
                object.shortfall(explanation.shortfall.as_ref())?;
                drop.iter().try_for_each(|rules| object.citations("drop", rules))?;
                object.field("drop_bound", drop_bound)?;
            }
            object.any_diagnostics(model.warnings())
        }),
        (Format::Csv, _) => CsvReport::new(false).section(out, |sheet| write_rows(sheet, explanation)),
        (_, Status::Unsatisfiable) => {
            out.write_all(render_diagnostics(&[drawn(explanation)], palette).as_bytes())?;
            explanation.shortfall.iter().try_for_each(|it| writeln!(out, "{}\n", shortfall_sentence(it)))?;
            write_repair(out, explanation)
        }
        (_, Status::Unknown) => writeln!(out, "Stopped before it was known whether there is a solution"),
        _ => writeln!(out, "The model has a solution, so there is no conflict"),
    }
}

pub(super) fn shortfall_sentence(Shortfall { citation, is_demand, needed, available }: &Shortfall) -> String {
    let rule = citation
        .name()
        .map_or_else(|| format!("the rule at {}", one_line(&citation.place())), |name| format!("`{name}`"));
    if *is_demand {
        format!("In all, {needed} are needed by {rule}, but only {available} are available.")
    } else {
        format!("In all, {needed} are needed, but only {available} are available under {rule}.")
    }
}

fn write_rows(sheet: &mut CsvSheet<'_>, explanation: &Explanation) -> io::Result<()> {
    sheet.fact("status", explanation.status.name())?;
    if explanation.status == Status::Unsatisfiable {
        sheet.fact("minimal", explanation.is_minimal)?;
        sheet.fact("drop_bound", explanation.drop_bound)?;
    }
    if let Some(shortfall) = &explanation.shortfall {
        sheet.fact("needed", shortfall.needed)?;
        sheet.fact("available", shortfall.available)?;
    }
    explanation.conflict.iter().try_for_each(|rule| sheet.row("conflict:", citation_cells(rule)))?;
    explanation.drop.iter().flatten().try_for_each(|rule| sheet.row("drop:", citation_cells(rule)))
}

fn drawn(Explanation { conflict: rules, is_minimal, .. }: &Explanation) -> Diagnostic {
    let mut message = match rules.len() {
        1 => "no values of the variables satisfy this constraint".to_owned(),
        2 => "these 2 constraints cannot both hold".to_owned(),
        many => format!("these {many} constraints cannot all hold"),
    };
    let mut help = match (is_minimal, rules.len()) {
        (false, _) => "some of them may take no part; allow more time for a minimal conflict",
        (true, 1) => "change it, or widen the domains of its variables",
        (true, _) => "each of them takes part: without any one, the others can hold together",
    }
    .to_owned();
    if !is_minimal {
        message += " (stopped early: not minimal)";
    }
    let statements: Vec<_> = by_statement(rules).collect();
    if statements.len() > MOST_STATEMENTS {
        let unshown = counted(statements.len() - MOST_STATEMENTS, "more statement");
        help += &format!("\n{unshown} not shown; `--format json` lists all");
    }
    let report = Diagnostic::error(Code("conflict"), message).with_help(help);
    statements.iter().take(MOST_STATEMENTS).fold(report, |report, rounds| {
        report.with_label(&rounds[0], caption(rounds[0].name().map(str::to_owned), rounds).join("\n"))
    })
}

fn write_repair(
    out: &mut dyn Write,
    Explanation { drop, is_fewest, drop_bound: least, .. }: &Explanation,
) -> io::Result<()> {
    let Some(rules) = drop else {
        return writeln!(out, "Stopped before finding which constraints to drop for a solution");
    };
    let number = counted(rules.len(), "constraint");
    if *is_fewest {
        writeln!(out, "For a solution, drop {number}. No fewer will do, though others may:")?;
    } else {
        writeln!(
            out,
            "For a solution, drop {number}. At least {least} must go; a longer `--time-limit` may find fewer:"
        )?;
    }
    by_statement(rules).try_for_each(|rounds| write_rounds(out, rounds))
}

/// The name goes on the line of the bindings if there is only one.
fn caption(name: Option<String>, rounds: &[Citation]) -> Vec<String> {
    let lines = binding_lines(rounds);
    let is_one_line = lines.len() <= 1;
    let parts = name.into_iter().chain(lines).map(|part| one_line(&part).into_owned());
    if is_one_line { vec![parts.collect::<Vec<_>>().join(", ")] } else { parts.collect() }
}

pub(super) fn write_rounds(out: &mut dyn Write, rounds: &[Citation]) -> io::Result<()> {
    let lines = caption(Some(rounds[0].title()), rounds);
    writeln!(out, "  {} ({})", lines[0], one_line(&rounds[0].place()))?;
    lines[1..].iter().try_for_each(|bindings| writeln!(out, "    {bindings}"))
}
