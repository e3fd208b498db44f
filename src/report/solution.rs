//! A verified solution in the model's own terms.

use super::Problem;
use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::lang::compile::{Citation, Compiled};
use crate::lang::value::Value;
use crate::solve::Verified;

pub(crate) type Named<'a> = Vec<(&'a str, Value)>;

pub(crate) struct Presented<'a> {
    pub(crate) problem: &'a dyn Problem,
    pub(crate) sources: &'a Sources,
    pub(crate) verified: &'a Verified<'a>,
    /// `None` until they are evaluated, if the model has none, and if a stop cut them short.
    pub(crate) outputs: Option<Named<'a>>,
}

pub(super) struct Broken {
    pub(super) citation: Citation,
    pub(super) penalty: i64,
}

/// A rule's name, or else its text.
pub(super) fn title(citation: &Citation, sources: &Sources) -> String {
    citation.name.clone().unwrap_or_else(|| as_title(sources.snippet(citation.span)))
}

pub(super) fn as_title(statement: &str) -> String {
    statement.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(';').to_owned()
}

/// Such as `i = 1`, for each loop around a rule.
pub(super) fn bindings(citation: &Citation) -> impl Iterator<Item = String> {
    citation.bindings.iter().map(|(name, value)| format!("{name} = {}", value.quoted()))
}

/// A rule's title, and then its loop bindings.
pub(super) fn describe(citation: &Citation, sources: &Sources) -> String {
    [title(citation, sources)].into_iter().chain(bindings(citation)).collect::<Vec<_>>().join(", ")
}

impl<'a> Presented<'a> {
    pub(crate) fn new(problem: &'a dyn Problem, sources: &'a Sources, verified: &'a Verified<'a>) -> Self {
        Self { problem, sources, verified, outputs: None }
    }

    pub(crate) fn evaluate_outputs(&mut self, control: &Control) -> Result<(), Diagnostic> {
        if let Some(model) = self.model_with_outputs() {
            self.outputs = model.outputs(self.verified.valuation, control)?;
        }
        Ok(())
    }

    fn model_with_outputs(&self) -> Option<&'a Compiled> {
        self.problem.model().filter(|model| model.has_outputs())
    }

    pub(crate) fn lacks_outputs(&self) -> bool {
        self.model_with_outputs().is_some() && self.outputs.is_none()
    }

    pub(crate) fn values(&self) -> Named<'a> {
        self.problem.shown_values(self.verified)
    }

    /// In source order, then loop order.
    pub(super) fn broken(&self) -> Vec<Broken> {
        let Some(model) = self.problem.model() else { return Vec::new() };
        let valuation = self.verified.valuation;
        let preferences = model.graph.preferences.iter();
        let mut broken: Vec<_> = preferences
            .filter(|preference| !valuation.holds(preference.condition))
            .map(|preference| Broken {
                citation: model.citation(preference.origin),
                // A price that is charged is defined in every solution.
                penalty: valuation.int(preference.price).unwrap_or_default(),
            })
            .collect();
        broken.sort_by_key(|broken| broken.citation.span);
        broken
    }
}
