//! The rules of a model, as results refer to them.

use std::fmt;

use super::error::SharedTexts;
use super::text::as_title;
use super::{Location, Value};
use crate::base::diagnostic::Span;
use crate::lang::compile;

/// One statement in one round of the `for` blocks around it. It displays as its title and then its bindings.
#[derive(Clone, Debug)]
pub struct Citation {
    pub(super) cited: compile::Cited,
    pub(super) texts: SharedTexts,
}

/// A `prefer` that does not hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct BrokenPreference {
    /// Which one.
    pub citation: Citation,
    /// What it costs.
    pub penalty: Value,
}

impl Citation {
    /// The name that the model gives the rule.
    pub fn name(&self) -> Option<&str> {
        self.cited.name.as_deref()
    }

    /// The whole statement, as written.
    pub fn text(&self) -> &str {
        self.texts.0.snippet(self.span())
    }

    /// Its name, or else its text on one line.
    pub fn title(&self) -> String {
        self.name().map_or_else(|| as_title(self.text()), str::to_owned)
    }

    /// Where it starts.
    pub fn location(&self) -> Location {
        self.texts.locate(self.span())
    }

    /// The same in a few words, such as `line 7`. It names the file only if that is not the model's own.
    pub fn place(&self) -> String {
        let Location { file, line, .. } = self.location();
        match file.as_str() {
            _ if self.is_in_model() => format!("line {line}"),
            "--with" => file,
            _ => format!("{file}, line {line}"),
        }
    }

    /// Whether it stands in the model's own file, and not in one that is included or on the command line.
    pub fn is_in_model(&self) -> bool {
        let sources = &self.texts.0;
        sources.first().is_some_and(|own| sources.name(own) == sources.name(self.span().file))
    }

    /// The name and the value of each loop around it, the outermost first.
    pub fn bindings(&self) -> Vec<(&str, Value)> {
        self.cited.bindings.iter().map(|(name, value)| (name.as_str(), Value::new(value))).collect()
    }

    /// Such as `i = 1, j = 3`; empty outside loops.
    pub fn describe_bindings(&self) -> String {
        let each = self.cited.bindings.iter().map(|(name, value)| format!("{name} = {}", value.quoted()));
        each.collect::<Vec<_>>().join(", ")
    }

    /// Whether two citations of one model are rounds of the same statement.
    pub fn is_same_statement(&self, other: &Self) -> bool {
        self.span() == other.span()
    }

    pub(super) fn span(&self) -> Span {
        self.cited.span
    }
}

impl fmt::Display for Citation {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.cited.bindings.is_empty() { "" } else { ", " };
        write!(out, "{}{separator}{}", self.title(), self.describe_bindings())
    }
}
