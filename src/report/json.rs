//! The reports for programs: one JSON object, or one a line.

use std::io::{self, Write};

use serde::Serialize;

use super::json_value::{Fields, write_json};
use super::solution::Broken;
use super::summary::{counters, status_name};
use super::{Closing, Notes, Presented, Report};
use crate::base::diagnostic::{Diagnostic, Sources, Span};
use crate::lang::compile::Citation;
use crate::solve::{Role, Score};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsonLayout {
    /// One object. Solutions come before the status, which is not known until they are written.
    Document,
    Lines,
}

pub(crate) struct JsonReport {
    layout: JsonLayout,
    /// Whether the document has a list that is still open.
    listing: bool,
}

impl JsonReport {
    pub(crate) fn new(layout: JsonLayout) -> Self {
        Self { layout, listing: false }
    }

    /// Writes a list under its plural name with an item a line, or else lines whose type is the singular.
    pub(super) fn list<T>(
        &mut self,
        out: &mut dyn Write,
        [plural, singular]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        fill: impl Fn(&mut Object<'_>, T) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.layout == JsonLayout::Lines {
            return items.into_iter().try_for_each(|item| {
                write_object(out, |object| object.field("type", singular).and_then(|()| fill(object, item)))?;
                writeln!(out)
            });
        }
        let opening = if std::mem::replace(&mut self.listing, true) { "\n  ]," } else { "{" };
        write!(out, "{opening}\n  \"{plural}\": [")?;
        items.into_iter().enumerate().try_for_each(|(position, item)| {
            write!(out, "{}\n    ", if position == 0 { "" } else { "," })?;
            write_object(out, |object| fill(object, item))
        })
    }

    fn begin_solution(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let is_later = std::mem::replace(&mut self.listing, true);
        out.write_all(if is_later { b",\n    " } else { b"{\n  \"solutions\": [\n    " })
    }

    /// Passes on a solution that another run wrote, as an object on one line.
    pub(super) fn saved_solution(&mut self, out: &mut dyn Write, object: &str) -> io::Result<()> {
        if self.layout == JsonLayout::Document {
            return self.begin_solution(out).and_then(|()| out.write_all(object.as_bytes()));
        }
        let rest = object[1..].trim_start();
        writeln!(out, "{{\"type\": \"solution\"{}{rest}", if rest == "}" { "" } else { ", " })
    }

    /// Ends the report of a search with what `fill` adds.
    pub(super) fn close_with(
        &self,
        out: &mut dyn Write,
        closing: &Closing<'_>,
        fill: impl FnOnce(&mut Object<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let outcome = closing.outcome;
        self.conclude(out, status_name(outcome.status), |object| {
            object.field("complete", &outcome.complete)?;
            write!(object.key("count")?, "{}", outcome.count)?;
            if self.layout == JsonLayout::Document && !self.listing {
                object.key("solutions")?.write_all(b"[]")?;
            }
            object.score(&outcome.score)?;
            object.optional("bound", outcome.bound)?;
            object.optional("shard", closing.shard)?;
            write_object(object.key("stats")?, |stats| stats.statistics(closing))?;
            fill(object)
        })
    }

    /// Opens or resumes the object that holds the status, lets `fill` add to it, and ends the report.
    pub(super) fn conclude(
        &self,
        out: &mut dyn Write,
        status: &str,
        fill: impl FnOnce(&mut Object<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (opening, separator, ending) = match (self.layout, self.listing) {
            (JsonLayout::Lines, _) => ("{\"type\": \"summary\", ", ", ", "}"),
            (JsonLayout::Document, true) => ("\n  ],\n  ", ",\n  ", "\n}"),
            (JsonLayout::Document, false) => ("{\n  ", ",\n  ", "\n}"),
        };
        out.write_all(opening.as_bytes())?;
        let mut object = Object { out, separator, is_empty: true };
        object.field("status", status)?;
        fill(&mut object)?;
        writeln!(out, "{ending}")
    }
}

impl Report for JsonReport {
    fn shows(&self, role: Role) -> bool {
        role != Role::Improved || self.layout == JsonLayout::Lines
    }

    fn solution(&mut self, out: &mut dyn Write, role: Role, solution: &Presented<'_>) -> io::Result<()> {
        if self.layout == JsonLayout::Document {
            self.begin_solution(out)?;
            return write_object(out, |object| object.solution(solution));
        }
        write_object(out, |object| {
            object.field("type", if role == Role::Improved { "improved" } else { "solution" })?;
            object.solution(solution)
        })?;
        writeln!(out)
    }

    fn close(&mut self, out: &mut dyn Write, closing: &Closing<'_>, notes: Notes<'_>) -> io::Result<()> {
        self.close_with(
            out,
            closing,
            |object| if notes.diagnostics.is_empty() { Ok(()) } else { object.notes(notes) },
        )
    }

    fn approve(&mut self, out: &mut dyn Write, _: &str, notes: Notes<'_>) -> io::Result<()> {
        self.conclude(out, "ok", |object| object.notes(notes))
    }

    fn fail(&mut self, out: &mut dyn Write, notes: Notes<'_>) -> io::Result<()> {
        self.conclude(out, "error", |object| object.notes(notes))
    }
}

/// Writes the fields of an object as they come, between braces that are written elsewhere.
pub(super) struct Object<'a> {
    out: &'a mut dyn Write,
    separator: &'static str,
    is_empty: bool,
}

pub(super) fn write_object(
    out: &mut dyn Write,
    fill: impl FnOnce(&mut Object<'_>) -> io::Result<()>,
) -> io::Result<()> {
    out.write_all(b"{")?;
    fill(&mut Object { out, separator: ", ", is_empty: true })?;
    out.write_all(b"}")
}

impl Object<'_> {
    /// The caller writes the value. The name needs no escapes.
    pub(super) fn key(&mut self, name: &str) -> io::Result<&mut dyn Write> {
        let separator = if std::mem::take(&mut self.is_empty) { "" } else { self.separator };
        write!(self.out, "{separator}\"{name}\": ")?;
        Ok(self.out)
    }

    pub(super) fn field(&mut self, name: &str, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
        write_json(self.key(name)?, value)
    }

    pub(super) fn optional(&mut self, name: &str, value: Option<impl Serialize>) -> io::Result<()> {
        value.map_or(Ok(()), |value| self.field(name, &value))
    }

    pub(super) fn objects<T>(
        &mut self,
        name: &str,
        items: &[T],
        fill: impl Fn(&mut Object<'_>, &T) -> io::Result<()>,
    ) -> io::Result<()> {
        let out = self.key(name)?;
        out.write_all(b"[")?;
        for (position, item) in items.iter().enumerate() {
            out.write_all(if position == 0 { b"" } else { b", " })?;
            write_object(out, |object| fill(object, item))?;
        }
        out.write_all(b"]")
    }

    fn solution(&mut self, solution: &Presented<'_>) -> io::Result<()> {
        self.field("values", &Fields(&solution.values()))?;
        self.optional("output", solution.outputs.as_deref().map(Fields))?;
        self.score(&solution.verified.score)?;
        if solution.problem.model().is_some_and(|model| model.has_preferences) {
            self.objects("broken", &solution.broken(), |object, broken| {
                object.broken(broken, solution.sources)
            })?;
        }
        Ok(())
    }

    pub(super) fn score(&mut self, Score { objective, weight }: &Score) -> io::Result<()> {
        self.optional("objective", (!objective.is_empty()).then_some(objective))?;
        self.optional("log10_weight", weight.map(|weight| weight.log10))?;
        self.optional("weight", weight.and_then(|weight| weight.value))
    }

    pub(super) fn broken(
        &mut self,
        Broken { citation, penalty }: &Broken,
        sources: &Sources,
    ) -> io::Result<()> {
        self.citation(citation, sources)?;
        self.field("penalty", penalty)
    }

    pub(super) fn citation(&mut self, citation: &Citation, sources: &Sources) -> io::Result<()> {
        self.field("name", &citation.name)?;
        self.place(Some(citation.span), sources)?;
        self.field("text", sources.snippet(citation.span))?;
        self.field("bindings", &Fields(&citation.bindings))
    }

    fn place(&mut self, span: Option<Span>, sources: &Sources) -> io::Result<()> {
        let (line, column) = span.map(|span| sources.position(span)).unzip();
        self.field("file", &span.map(|span| sources.name(span.file)))?;
        self.field("line", &line)?;
        self.field("column", &column)
    }

    fn statistics(&mut self, closing: &Closing<'_>) -> io::Result<()> {
        let (engine, statistics) = (closing.outcome.engine.as_ref(), &closing.outcome.statistics);
        self.field("engine", &engine.map(|engine| engine.name))?;
        self.field("strategies", engine.map_or(&[][..], |engine| &engine.strategies))?;
        self.field("operations", &statistics.operations)?;
        self.field("first_solution_operations", &statistics.first_solution_operations)?;
        for (name, value) in counters(closing) {
            self.field(name, &value)?;
        }
        write!(self.key("load_seconds")?, "{:.6}", closing.loading.as_secs_f64())?;
        write!(self.key("seconds")?, "{:.6}", closing.total.as_secs_f64())
    }

    pub(super) fn notes(&mut self, Notes { diagnostics, sources }: Notes<'_>) -> io::Result<()> {
        self.objects("diagnostics", diagnostics, |object, diagnostic| object.diagnostic(diagnostic, sources))
    }

    fn diagnostic(&mut self, diagnostic: &Diagnostic, sources: &Sources) -> io::Result<()> {
        self.field("severity", if diagnostic.is_error() { "error" } else { "warning" })?;
        self.field("code", diagnostic.code.0)?;
        self.field("message", &diagnostic.message)?;
        self.field("help", &diagnostic.help)?;
        self.place(diagnostic.span(), sources)
    }
}
