//! The reports of `verify`, in each format.

use std::io::{self, Write};

use super::csv::{CsvReport, citation_cells, text_cell};
use super::findings::{Fault, Findings, Violation};
use super::json_value::Fields;
use super::printable::one_line;
use super::solution::{bindings, title};
use super::text::write_broken;
use super::{JsonLayout, JsonReport, Notes, Palette, counted, describe_score, render_diagnostics};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::lang::compile::Citation;

/// The text lists so many rounds of one statement, and counts the rest.
const MOST_ROUNDS: usize = 10;

impl Findings<'_> {
    pub(crate) fn write_text(
        &self,
        out: &mut dyn Write,
        sources: &Sources,
        palette: Palette,
    ) -> io::Result<()> {
        let statements = self.violated.chunk_by(|a, b| is_same_statement(&a.citation, &b.citation));
        let diagnostics: Vec<_> = statements.map(|rounds| self.diagnostic(rounds)).collect();
        out.write_all(render_diagnostics(Notes { diagnostics: &diagnostics, sources }, palette).as_bytes())?;
        if !self.not_judged.is_empty() {
            writeln!(out, "Not judged, as they read a value that is outside its domain:")?;
        }
        for rounds in self.not_judged.chunk_by(is_same_statement) {
            let (line, _) = sources.position(rounds[0].span);
            let extent = if rounds[0].bindings.is_empty() {
                String::new()
            } else {
                format!(": {}", counted(rounds.len(), "case"))
            };
            writeln!(out, "  {} (line {line}){extent}", one_line(&title(&rounds[0], sources)))?;
        }
        write_broken(out, &self.broken, sources)?;
        if !(self.not_judged.is_empty() && self.broken.is_empty()) {
            writeln!(out)?;
        }
        writeln!(out, "{}", self.summary())
    }

    fn summary(&self) -> String {
        let verdict = match self.violated.len() {
            0 => "Valid: every constraint holds".to_owned(),
            violations => format!("Invalid: {}", counted(violations, "violation")),
        };
        let broken = (!self.broken.is_empty()).then(|| counted(self.broken.len(), "broken preference"));
        let score = Some(describe_score(&self.score)).filter(|score| !score.is_empty());
        [verdict].into_iter().chain(broken).chain(score).collect::<Vec<_>>().join(", ")
    }

    /// The violations of one statement.
    fn diagnostic(&self, rounds: &[Violation]) -> Diagnostic {
        let Violation { fault, citation, values, .. } = &rounds[0];
        let subject =
            |noun| citation.name.as_ref().map_or_else(|| format!("this {noun}"), |name| format!("`{name}`"));
        let mut message = match fault {
            _ if rounds.iter().any(|it| it.fault != *fault) => {
                format!("{} is 0 or undefined", subject("factor"))
            }
            Fault::Domain if values.len() == 1 => {
                format!("{} has a value outside its domain", subject("variable"))
            }
            Fault::Domain => {
                format!("{} has {} values outside its domain", subject("variable"), values.len())
            }
            Fault::Constraint => format!("{} does not hold", subject("constraint")),
            Fault::ZeroFactor => format!("{} is 0", subject("factor")),
            Fault::Undefined => format!("{} has an undefined value", subject("statement")),
        };
        if rounds.len() > 1 {
            message += &format!(" in {} cases", rounds.len());
        }
        for line in rounds.iter().take(MOST_ROUNDS).map(|it| self.round(it)).filter(|line| !line.is_empty()) {
            message += &format!("\n  {}", one_line(&line));
        }
        if rounds.len() > MOST_ROUNDS {
            message += &format!("\n  and {} more; `--format json` lists all", rounds.len() - MOST_ROUNDS);
        }
        Diagnostic::error(Code("violated"), message).label(citation.span, "")
    }

    /// Such as `i = 1, j = 3: queen[1] = 1, queen[3] = 1`.
    fn round(&self, violation: &Violation) -> String {
        let parts =
            [bindings(&violation.citation).collect::<Vec<_>>().join(", "), self.describe_values(violation)];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
    }

    pub(crate) fn write_json(
        &self,
        out: &mut dyn Write,
        layout: JsonLayout,
        notes: Notes<'_>,
    ) -> io::Result<()> {
        let sources = notes.sources;
        JsonReport::new(layout).conclude(out, self.status(), |object| {
            object.objects("violated", &self.violated, |object, violation| {
                let named =
                    violation.values.iter().map(|(it, value)| (self.model.variable_name(*it), value.clone()));
                object.citation(&violation.citation, sources)?;
                object.field("kind", violation.fault.name())?;
                object.field("values", &Fields(&named.collect::<Vec<_>>()))?;
                object.optional("more_values", violation.is_cut.then_some(true))
            })?;
            if !self.not_judged.is_empty() {
                object.objects("not_judged", &self.not_judged, |object, it| object.citation(it, sources))?;
            }
            if self.model.has_preferences {
                object.objects("broken", &self.broken, |object, it| object.broken(it, sources))?;
            }
            object.score(&self.score)?;
            if notes.diagnostics.is_empty() { Ok(()) } else { object.notes(notes) }
        })
    }

    pub(crate) fn write_csv(&self, out: &mut dyn Write, sources: &Sources) -> io::Result<()> {
        let cited = |it: &Citation| citation_cells(it, sources);
        CsvReport::new(false).section(out, |sheet| {
            sheet.fact("status", self.status())?;
            sheet.score(&self.score)?;
            for violation in &self.violated {
                let details =
                    [violation.fault.name().to_owned(), text_cell(&self.describe_values(violation))];
                sheet.row("violated:", cited(&violation.citation).into_iter().chain(details))?;
            }
            self.not_judged.iter().try_for_each(|citation| sheet.row("not_judged:", cited(citation)))?;
            self.broken.iter().try_for_each(|broken| sheet.broken(broken, sources))
        })
    }
}

/// One `var` statement may declare several names, which are reported apart.
fn is_same_statement(a: &Citation, b: &Citation) -> bool {
    a.span == b.span && a.name == b.name
}
