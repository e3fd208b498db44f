//! The reports of `verify`, in each format.

use std::io::{self, Write};

use super::Format;
use super::csv::{CsvReport, CsvSheet, citation_cells, text_cell};
use super::json::{JsonFields, JsonReport, Object};
use super::text::write_broken;
use crate::api::text::{counted, one_line};
use crate::api::{
    Citation, Code, Diagnostic, Model, Palette, Verification, Violation, ViolationKind, render_diagnostics,
};

/// The text lists so many rounds of one statement, and counts the rest.
const MOST_ROUNDS: usize = 10;

/// Writes what an assignment breaks.
pub fn write_verification(
    out: &mut dyn Write,
    format: Format,
    model: &Model,
    found: &Verification,
    palette: Palette,
) -> io::Result<()> {
    let status = if found.is_valid() { "valid" } else { "invalid" };
    match format {
        Format::Text => write_text(out, found, palette),
        Format::Csv => CsvReport::new(false).section(out, |sheet| write_rows(sheet, status, found)),
        Format::Json | Format::Jsonl => JsonReport::new(format).conclude(out, status, |object| {
            write_fields(object, found)?;
            object.any_diagnostics(&[model.warnings(), &found.warnings].concat())
        }),
    }
}

fn write_text(out: &mut dyn Write, found: &Verification, palette: Palette) -> io::Result<()> {
    let Verification { violated, not_judged, broken, score, .. } = found;
    let broken = broken.as_deref().unwrap_or_default();
    let statements = violated.chunk_by(|a, b| is_same_statement(&a.citation, &b.citation));
    out.write_all(render_diagnostics(&statements.map(diagnostic).collect::<Vec<_>>(), palette).as_bytes())?;
    if !not_judged.is_empty() {
        writeln!(out, "Not judged, as they read a value that is outside its domain:")?;
    }
    for rounds in not_judged.chunk_by(is_same_statement) {
        let (first, cases) = (&rounds[0], counted(rounds.len(), "case"));
        let extent = if first.bindings().is_empty() { String::new() } else { format!(": {cases}") };
        writeln!(out, "  {} ({}){extent}", one_line(&first.title()), one_line(&first.place()))?;
    }
    write_broken(out, broken)?;
    if !(not_judged.is_empty() && broken.is_empty()) {
        writeln!(out)?;
    }
    let verdict = match violated.len() {
        0 => "Valid: every constraint holds".to_owned(),
        violations => format!("Invalid: {}", counted(violations, "violation")),
    };
    let broken = (!broken.is_empty()).then(|| counted(broken.len(), "broken preference"));
    writeln!(out, "{}", joined([verdict, broken.unwrap_or_default(), score.to_string()], ", "))
}

/// The violations of one statement.
fn diagnostic(rounds: &[Violation]) -> Diagnostic {
    let (Violation { kind, citation, .. }, values) = (&rounds[0], rounds[0].values().len());
    let subject = |noun| citation.name().map_or_else(|| format!("this {noun}"), |name| format!("`{name}`"));
    let mut message = match kind {
        _ if rounds.iter().any(|it| it.kind != *kind) => {
            format!("{} is 0 or undefined", subject("factor"))
        }
        ViolationKind::Domain if values == 1 => {
            format!("{} has a value outside its domain", subject("variable"))
        }
        ViolationKind::Domain => {
            format!("{} has {} values outside its domain", subject("variable"), values)
        }
        ViolationKind::Constraint => format!("{} does not hold", subject("constraint")),
        ViolationKind::ZeroFactor => format!("{} is 0", subject("factor")),
        ViolationKind::Undefined => format!("{} has an undefined value", subject("statement")),
    };
    if rounds.len() > 1 {
        message += &format!(" in {} cases", rounds.len());
    }
    for line in rounds.iter().take(MOST_ROUNDS).map(round).filter(|line| !line.is_empty()) {
        message += &format!("\n  {}", one_line(&line));
    }
    if rounds.len() > MOST_ROUNDS {
        message += &format!("\n  and {} more; `--format json` lists all", rounds.len() - MOST_ROUNDS);
    }
    Diagnostic::error(Code("violated"), message).with_label(citation, String::new())
}

/// Such as `i = 1, j = 3: queen[1] = 1, queen[3] = 1`.
fn round(violation: &Violation) -> String {
    joined([violation.citation.describe_bindings(), violation.describe_values()], ": ")
}

fn joined(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(separator)
}

fn kind_name(kind: ViolationKind) -> &'static str {
    match kind {
        ViolationKind::Domain => "domain",
        ViolationKind::Constraint => "constraint",
        ViolationKind::ZeroFactor => "factor",
        ViolationKind::Undefined => "undefined",
    }
}

fn write_fields(object: &mut Object<'_>, found: &Verification) -> io::Result<()> {
    object.objects("violated", &found.violated, |object, violation| {
        object.citation(&violation.citation)?;
        object.field("kind", kind_name(violation.kind))?;
        object.field("values", &JsonFields(&violation.values().collect::<Vec<_>>()))?;
        object.optional("more_values", violation.has_more_values.then_some(true))
    })?;
    if !found.not_judged.is_empty() {
        object.citations("not_judged", &found.not_judged)?;
    }
    object.broken(found.broken.as_deref())?;
    object.optional("penalties", found.penalties.as_deref().map(JsonFields))?;
    object.score(&found.score)
}

fn write_rows(sheet: &mut CsvSheet<'_>, status: &str, found: &Verification) -> io::Result<()> {
    sheet.fact("status", status)?;
    sheet.score(&found.score)?;
    for violation in &found.violated {
        let details = [kind_name(violation.kind).to_owned(), text_cell(&violation.describe_values())];
        sheet.row("violated:", citation_cells(&violation.citation).into_iter().chain(details))?;
    }
    found.not_judged.iter().try_for_each(|citation| sheet.row("not_judged:", citation_cells(citation)))?;
    found.broken.iter().flatten().try_for_each(|broken| sheet.broken(broken))
}

/// One `var` statement may declare several names, which are reported apart.
fn is_same_statement(a: &Citation, b: &Citation) -> bool {
    a.is_same_statement(b) && a.name() == b.name()
}
