//! The report of `explain`.

use std::io::{self, Write};

use super::csv::{CsvReport, citation_cells};
use super::json::{JsonLayout, JsonReport};
use super::printable::one_line;
use super::rounds::{binding_lines, by_statement};
use super::solution::title;
use super::summary::{counted, status_name};
use super::{Notes, Palette, render_diagnostics};
use crate::base::diagnostic::{Code, Diagnostic, Sources};
use crate::graph::Origin;
use crate::lang::compile::{Citation, Compiled};
use crate::solve::Status;
use crate::solve::explain::{Conflict, Explanation, Repair};

/// A conflict is drawn over at most so many statements.
const MOST_STATEMENTS: usize = 40;

pub(crate) struct ExplanationReport<'a> {
    pub(crate) explanation: &'a Explanation,
    pub(crate) model: &'a Compiled,
    pub(crate) notes: Notes<'a>,
}

impl ExplanationReport<'_> {
    fn status(&self) -> &'static str {
        status_name(match self.explanation {
            Explanation::Satisfiable => Status::Satisfiable,
            Explanation::Unknown => Status::Unknown,
            Explanation::Unsatisfiable(..) => Status::Unsatisfiable,
        })
    }

    /// In source order, then loop order.
    fn citations(&self, rules: &[Origin]) -> Vec<Citation> {
        let mut rules = rules.to_vec();
        rules.sort_unstable_by_key(|&rule| (self.model.statement(rule), rule));
        rules.into_iter().map(|rule| self.model.citation(rule)).collect()
    }

    pub(crate) fn write_json(&self, out: &mut dyn Write, layout: JsonLayout) -> io::Result<()> {
        let sources = self.notes.sources;
        JsonReport::new(layout).conclude(out, self.status(), |object| {
            if let Explanation::Unsatisfiable(conflict, repair) = self.explanation {
                object.objects("conflict", &self.citations(&conflict.rules), |it, rule| {
                    it.citation(rule, sources)
                })?;
                object.field("minimal", &conflict.is_minimal)?;
                if let Some(rules) = &repair.rules {
                    object.objects("drop", &self.citations(rules), |it, rule| it.citation(rule, sources))?;
                }
                object.field("drop_bound", &repair.bound)?;
            }
            if self.notes.diagnostics.is_empty() { Ok(()) } else { object.notes(self.notes) }
        })
    }

    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let sources = self.notes.sources;
        CsvReport::new(false).section(out, |sheet| {
            sheet.fact("status", self.status())?;
            let Explanation::Unsatisfiable(conflict, repair) = self.explanation else { return Ok(()) };
            sheet.fact("minimal", conflict.is_minimal)?;
            sheet.fact("drop_bound", repair.bound)?;
            for (name, rules) in
                [("conflict:", &conflict.rules), ("drop:", repair.rules.as_ref().unwrap_or(&Vec::new()))]
            {
                for rule in self.citations(rules) {
                    sheet.row(name, citation_cells(&rule, sources))?;
                }
            }
            Ok(())
        })
    }

    pub(crate) fn write_text(&self, out: &mut dyn Write, palette: Palette) -> io::Result<()> {
        match self.explanation {
            Explanation::Satisfiable => writeln!(out, "The model has a solution, so there is no conflict"),
            Explanation::Unknown => writeln!(out, "Stopped before it was known whether there is a solution"),
            Explanation::Unsatisfiable(conflict, repair) => {
                let notes = Notes { diagnostics: &[self.drawn(conflict)], ..self.notes };
                out.write_all(render_diagnostics(notes, palette).as_bytes())?;
                self.write_repair(out, repair)
            }
        }
    }

    fn drawn(&self, Conflict { rules, is_minimal }: &Conflict) -> Diagnostic {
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
        let citations = self.citations(rules);
        let statements: Vec<_> = by_statement(&citations).collect();
        if statements.len() > MOST_STATEMENTS {
            let unshown = counted(statements.len() - MOST_STATEMENTS, "more statement");
            help += &format!("\n{unshown} not shown; `--format json` lists all");
        }
        let report = Diagnostic::error(Code("conflict"), message).help(help);
        statements.iter().take(MOST_STATEMENTS).fold(report, |report, rounds| {
            report.label(rounds[0].span, caption(rounds[0].name.clone(), rounds).join("\n"))
        })
    }

    fn write_repair(&self, out: &mut dyn Write, repair: &Repair) -> io::Result<()> {
        let Some(rules) = &repair.rules else {
            return writeln!(out, "Stopped before finding which constraints to drop for a solution");
        };
        let number = counted(rules.len(), "constraint");
        if repair.is_fewest() {
            writeln!(out, "For a solution, drop {number}. No fewer will do, though others may:")?;
        } else {
            let least = repair.bound;
            writeln!(
                out,
                "For a solution, drop {number}. At least {least} must go; a longer `--time-limit` may find fewer:"
            )?;
        }
        by_statement(&self.citations(rules))
            .try_for_each(|rounds| write_rounds(out, rounds, self.notes.sources))
    }
}

/// The name goes on the line of the bindings if there is only one.
fn caption(name: Option<String>, rounds: &[Citation]) -> Vec<String> {
    let lines = binding_lines(rounds);
    let is_one_line = lines.len() <= 1;
    let parts = name.into_iter().chain(lines).map(|part| one_line(&part).into_owned());
    if is_one_line { vec![parts.collect::<Vec<_>>().join(", ")] } else { parts.collect() }
}

fn write_rounds(out: &mut dyn Write, rounds: &[Citation], sources: &Sources) -> io::Result<()> {
    let (line, _) = sources.position(rounds[0].span);
    let lines = caption(Some(title(&rounds[0], sources)), rounds);
    writeln!(out, "  {} (line {line})", lines[0])?;
    lines[1..].iter().try_for_each(|bindings| writeln!(out, "    {bindings}"))
}
