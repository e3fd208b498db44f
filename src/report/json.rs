//! The reports for programs: one JSON object, or one a line.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::Format;
use super::solving::{Closing, Report};
use crate::api::text::is_command;
use crate::api::{BrokenPreference, Change, Citation, Diagnostic, Found, Location, Role, Score, Shortfall};

pub(super) struct JsonReport {
    /// Whether it is JSON Lines, and not one document.
    is_lines: bool,
    /// Whether the document has a list that is still open.
    listing: bool,
}

impl JsonReport {
    pub(super) fn new(format: Format) -> Self {
        Self { is_lines: format == Format::Jsonl, listing: false }
    }

    /// Writes a list under its plural name with an item a line, or else lines whose type is the singular.
    pub(super) fn list<T>(
        &mut self,
        out: &mut dyn Write,
        [plural, singular]: [&str; 2],
        items: impl IntoIterator<Item = T>,
        fill: impl Fn(&mut Object<'_>, T) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_lines {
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
        if !self.is_lines {
            return self.begin_solution(out).and_then(|()| out.write_all(object.as_bytes()));
        }
        let rest = object[1..].trim_start();
        writeln!(out, "{{\"type\": \"solution\"{}{rest}", if rest == "}" { "" } else { ", " })
    }

    /// Opens or resumes the object that holds the status, lets `fill` add to it, and ends the report.
    pub(super) fn conclude(
        &self,
        out: &mut dyn Write,
        status: &str,
        fill: impl FnOnce(&mut Object<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let (opening, separator, ending) = match (self.is_lines, self.listing) {
            (true, _) => ("{\"type\": \"summary\", ", ", ", "}"),
            (false, true) => ("\n  ],\n  ", ",\n  ", "\n}"),
            (false, false) => ("{\n  ", ",\n  ", "\n}"),
        };
        out.write_all(opening.as_bytes())?;
        let mut object = Object { out, separator, is_empty: true };
        object.field("status", status)?;
        fill(&mut object)?;
        writeln!(out, "{ending}")
    }
}

impl Report for JsonReport {
    fn shows_improved(&self) -> bool {
        self.is_lines
    }

    fn solution(&mut self, out: &mut dyn Write, solution: &Found<'_>) -> io::Result<()> {
        if !self.is_lines {
            self.begin_solution(out)?;
            return write_object(out, |object| object.solution(solution));
        }
        write_object(out, |object| {
            object.field("type", if solution.role() == Role::Improved { "improved" } else { "solution" })?;
            object.solution(solution)?;
            if solution.role() == Role::Improved {
                write!(object.key("seconds")?, "{:.6}", solution.elapsed().as_secs_f64())?;
                object.optional("bound", solution.bound())?;
                object.optional("method", solution.method())?;
            }
            Ok(())
        })?;
        writeln!(out)
    }

    fn close(&self, out: &mut dyn Write, closing: &Closing<'_>, notes: &[Diagnostic]) -> io::Result<()> {
        let summary = closing.summary;
        self.conclude(out, summary.status().name(), |object| {
            object.field("complete", &summary.is_complete())?;
            write!(object.key("count")?, "{}", summary.count_in_decimal())?;
            if !self.is_lines && !self.listing {
                object.key("solutions")?.write_all(b"[]")?;
            }
            object.score(summary.score())?;
            object.optional("bound", summary.bound_value())?;
            object.optional("least_changes", summary.least_changes())?;
            object.optional("shard", summary.shard_label())?;
            write_object(object.key("stats")?, |stats| stats.statistics(closing))?;
            object.any_diagnostics(notes)
        })
    }

    fn fail(&self, out: &mut dyn Write, notes: &[Diagnostic]) -> io::Result<()> {
        self.conclude(out, "error", |object| object.diagnostics(notes))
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
        Ok(value.serialize(&mut serde_json::Serializer::with_formatter(self.key(name)?, OneLine))?)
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

    fn solution(&mut self, solution: &Found<'_>) -> io::Result<()> {
        self.field("values", &JsonFields(&solution.values()))?;
        self.optional("output", solution.outputs().map(JsonFields))?;
        self.score(solution.score())?;
        self.broken(solution.broken().as_deref())?;
        self.optional("penalties", solution.penalties().as_deref().map(JsonFields))?;
        solution.changes().map_or(Ok(()), |changes| self.changes(&changes))
    }

    pub(super) fn changes(&mut self, changes: &[Change]) -> io::Result<()> {
        self.field("changes", changes)
    }

    pub(super) fn shortfall(&mut self, shortfall: Option<&Shortfall>) -> io::Result<()> {
        let Some(Shortfall { citation, needed, available, .. }) = shortfall else { return Ok(()) };
        write_object(self.key("shortfall")?, |object| {
            object.field("name", &citation.name())?;
            object.place(Some(&citation.location()))?;
            object.field("needed", needed)?;
            object.field("available", available)
        })
    }

    pub(super) fn score(&mut self, score @ Score { weight, .. }: &Score) -> io::Result<()> {
        self.optional("objective", Some(score.values()).filter(|it| !it.is_empty()))?;
        self.optional("log10_weight", weight.map(|weight| weight.log10))?;
        self.optional("weight", weight.and_then(|weight| weight.value))
    }

    pub(super) fn broken(&mut self, broken: Option<&[BrokenPreference]>) -> io::Result<()> {
        broken.map_or(Ok(()), |broken| self.preferences("broken", broken))
    }

    pub(super) fn preferences(&mut self, name: &str, broken: &[BrokenPreference]) -> io::Result<()> {
        self.objects(name, broken, |object, it| {
            object.citation(&it.citation)?;
            object.field("penalty", &it.penalty)
        })
    }

    pub(super) fn citations(&mut self, name: &str, citations: &[Citation]) -> io::Result<()> {
        self.objects(name, citations, |object, citation| object.citation(citation))
    }

    pub(super) fn citation(&mut self, citation: &Citation) -> io::Result<()> {
        self.field("name", &citation.name())?;
        self.place(Some(&citation.location()))?;
        self.field("text", citation.text())?;
        self.field("bindings", &JsonFields(&citation.bindings()))
    }

    fn place(&mut self, location: Option<&Location>) -> io::Result<()> {
        self.field("file", &location.map(|it| &it.file))?;
        self.field("line", &location.map(|it| it.line))?;
        self.field("column", &location.map(|it| it.column))?;
        self.optional("sheet", location.and_then(|it| it.sheet.as_ref()))?;
        self.optional("cell", location.and_then(|it| it.cell.as_ref()))
    }

    fn statistics(&mut self, Closing { summary, loading, total, .. }: &Closing<'_>) -> io::Result<()> {
        self.field("engine", &summary.engine())?;
        self.field("strategies", summary.strategies())?;
        self.field("operations", &summary.operations())?;
        self.field("first_solution_operations", &summary.first_solution_operations())?;
        summary.counters().try_for_each(|(name, value)| self.field(name, &value))?;
        write_object(self.key("methods")?, |object| {
            summary.methods().iter().try_for_each(|(name, it)| {
                let totals = [("work", it.work), ("solutions", it.solutions), ("bounds", it.bounds)];
                object.field(name, &JsonFields(&totals))
            })
        })?;
        write!(self.key("load_seconds")?, "{:.6}", loading.as_secs_f64())?;
        write!(self.key("seconds")?, "{:.6}", total.as_secs_f64())
    }

    pub(super) fn diagnostics(&mut self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        self.objects("diagnostics", diagnostics, |object, diagnostic| {
            object.field("severity", if diagnostic.is_error { "error" } else { "warning" })?;
            object.field("code", diagnostic.code)?;
            object.field("message", &diagnostic.message)?;
            object.field("help", &diagnostic.help)?;
            object.place(diagnostic.location.as_ref())
        })
    }

    /// The same, but with no key if there are none.
    pub(super) fn any_diagnostics(&mut self, diagnostics: &[Diagnostic]) -> io::Result<()> {
        if diagnostics.is_empty() { Ok(()) } else { self.diagnostics(diagnostics) }
    }
}

/// One line with a space after each `,` and `:`, and with escapes for all that commands a terminal.
struct OneLine;

impl Formatter for OneLine {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, command)) = text.char_indices().find(|&(_, character)| is_command(character)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(command))?;
            text = &text[at + command.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// An object with these names and values, in order.
pub(super) struct JsonFields<'a, Name, T>(pub(super) &'a [(Name, T)]);

impl<Name: Serialize, T: Serialize> Serialize for JsonFields<'_, Name, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}
