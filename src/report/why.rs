//! The report of `why`.

use std::io::{self, Write};

use super::Format;
use super::csv::{CsvReport, CsvSheet, citation_cells};
use super::explanation::{shortfall_sentence, write_rounds};
use super::json::{JsonReport, Object};
use super::rounds::by_statement;
use super::text::{write_changes, write_preferences};
use crate::api::{Answer, Case, Model, Score, Why};

/// The text lists so many changes, and counts the rest.
const MOST_CHANGES: usize = 40;

/// Writes whether a condition is forced, impossible, better or worse, and why.
pub fn write_why(out: &mut dyn Write, format: Format, model: &Model, why: &Why) -> io::Result<()> {
    let status =
        if matches!(why.answer, Answer::NoSolution | Answer::Unknown) { why.answer.name() } else { "ok" };
    match format {
        Format::Text => write_text(out, why),
        Format::Csv => CsvReport::new(false).section(out, |sheet| write_rows(sheet, status, why)),
        Format::Json | Format::Jsonl => JsonReport::new(format).conclude(out, status, |object| {
            object.optional("answer", (status == "ok").then(|| why.answer.name()))?;
            write_fields(object, why)?;
            object.any_diagnostics(model.warnings())
        }),
    }
}

fn cases(why: &Why) -> impl Iterator<Item = (&'static str, &Case)> {
    [("with", &why.with), ("without", &why.without)]
        .into_iter()
        .filter_map(|(side, case)| Some((side, case.as_ref()?)))
}

fn write_fields(object: &mut Object<'_>, why: &Why) -> io::Result<()> {
    if let Answer::Forced | Answer::Impossible = why.answer {
        object.citations("conflict", &why.conflict)?;
        object.field("minimal", &why.is_minimal)?;
        return object.shortfall(why.shortfall.as_ref());
    }
    for (side, Case { score, is_proved, broken }) in cases(why) {
        object.optional(&format!("objective_{side}"), Some(score.values()).filter(|it| !it.is_empty()))?;
        object.optional(&format!("log10_weight_{side}"), score.weight.map(|it| it.log10))?;
        object.field(&format!("proved_{side}"), is_proved)?;
        object.preferences(&format!("broken_only_{side}"), broken)?;
    }
    if cases(why).count() == 2 {
        object.field("changes_from", if why.is_with_first { "with" } else { "without" })?;
        object.changes(&why.changes)?;
    }
    Ok(())
}

fn write_rows(sheet: &mut CsvSheet<'_>, status: &str, why: &Why) -> io::Result<()> {
    sheet.fact("status", status)?;
    if status == "ok" {
        sheet.fact("answer", why.answer.name())?;
    }
    why.conflict.iter().try_for_each(|rule| sheet.row("conflict:", citation_cells(rule)))?;
    for (side, case) in cases(why).filter(|it| !it.1.score.objective.is_empty()) {
        sheet.row(&format!("objective_{side}:"), case.score.values().iter().map(ToString::to_string))?;
    }
    why.changes.iter().try_for_each(|change| sheet.change(change))
}

fn write_text(out: &mut dyn Write, why: &Why) -> io::Result<()> {
    let cause = |verb| match (why.conflict.len(), why.is_minimal) {
        (0, _) => format!("the domains of its variables {verb} it."),
        (1, _) => format!("this rule {verb}s it:"),
        (many, true) => format!("these {many} rules together {verb} it:"),
        (many, false) => format!("these {many} rules together {verb} it, though fewer may:"),
    };
    let is_ranked = cases(why).any(|it| it.1.score != Score::default());
    match why.answer {
        Answer::Forced => writeln!(out, "Every solution has it, because {}", cause("force")),
        Answer::Impossible => writeln!(out, "No solution has it, because {}", cause("forbid")),
        Answer::Better => writeln!(out, "Every optimal solution has it: the best without it is worse."),
        Answer::Worse => writeln!(out, "No optimal solution has it: it is possible, but worse."),
        Answer::Either if is_ranked => {
            writeln!(out, "It makes no difference: there are optimal solutions with it and without it.")
        }
        Answer::Either => writeln!(out, "It is open: there are solutions with it and without it."),
        Answer::NoSolution => writeln!(out, "The model has no solution at all; `cspc explain` shows why."),
        Answer::Unknown => writeln!(out, "Stopped before the answer was known."),
    }?;
    by_statement(&why.conflict).try_for_each(|rounds| write_rounds(out, rounds))?;
    why.shortfall.iter().try_for_each(|it| writeln!(out, "{}", shortfall_sentence(it)))?;
    for (side, case) in [("with it:   ", &why.with), ("without it:", &why.without)] {
        match case {
            Some(Case { score, is_proved: true, .. }) if is_ranked => writeln!(out, "  {side} {score}")?,
            Some(Case { score, .. }) if is_ranked => writeln!(out, "  {side} {score}, not proved optimal")?,
            Some(_) if why.answer == Answer::Unknown => writeln!(out, "  {side} a solution")?,
            None if why.answer == Answer::Unknown => writeln!(out, "  {side} no solution found")?,
            _ => {}
        }
    }
    let (Some(with), Some(without)) = (&why.with, &why.without) else { return Ok(()) };
    let (side, first, other) =
        if why.is_with_first { ("Without it", with, without) } else { ("With it", without, with) };
    writeln!(out)?;
    write_preferences(out, &format!("{side}, these preferences break:"), &other.broken)?;
    write_preferences(out, &format!("{side}, these preferences hold:"), &first.broken)?;
    write_changes(out, &format!("{side}, these variables change:"), &why.changes, MOST_CHANGES)
}
