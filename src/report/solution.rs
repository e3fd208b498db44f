//! A verified solution in the model's own terms.

use crate::compile::{Citation, Compiled};
use crate::diagnostic::{Diagnostic, Sources};
use crate::search::Control;
use crate::solve::Verified;
use crate::value::Value;

pub(crate) type Named<'a> = Vec<(&'a str, Value)>;

pub(crate) struct Presented<'a> {
    pub(crate) model: &'a Compiled,
    pub(crate) sources: &'a Sources,
    pub(crate) verified: &'a Verified<'a>,
    /// `None` until they are evaluated, if the model has none, and if a stop cut them short.
    pub(crate) outputs: Option<Named<'a>>,
}

pub(super) struct Broken {
    pub(super) citation: Citation,
    pub(super) penalty: i64,
}

impl Broken {
    /// Its name, or else its text, and then its loop bindings.
    pub(super) fn describe(&self, sources: &Sources) -> String {
        let citation = &self.citation;
        let words = || sources.snippet(citation.span).split_whitespace().collect::<Vec<_>>().join(" ");
        let mut parts =
            vec![citation.name.clone().unwrap_or_else(|| words().trim_end_matches(';').to_owned())];
        parts.extend(citation.bindings.iter().map(|(name, value)| format!("{name} = {}", value.quoted())));
        parts.join(", ")
    }
}

impl<'a> Presented<'a> {
    pub(crate) fn new(model: &'a Compiled, sources: &'a Sources, verified: &'a Verified<'a>) -> Self {
        Self { model, sources, verified, outputs: None }
    }

    pub(crate) fn evaluate_outputs(&mut self, control: &Control) -> Result<(), Diagnostic> {
        if self.model.has_outputs() {
            self.outputs = self.model.outputs(self.verified.valuation, control)?;
        }
        Ok(())
    }

    pub(crate) fn values(&self) -> Named<'a> {
        self.model.values(self.verified.assignment)
    }

    /// In source order, then loop order.
    pub(super) fn broken(&self) -> Vec<Broken> {
        let valuation = self.verified.valuation;
        let preferences = self.model.graph.preferences.iter();
        let mut broken: Vec<_> = preferences
            .filter(|preference| !valuation.holds(preference.condition))
            .map(|preference| Broken {
                citation: self.model.citation(preference.origin),
                // A price that is charged is defined in every solution.
                penalty: valuation.int(preference.price).unwrap_or_default(),
            })
            .collect();
        broken.sort_by_key(|broken| broken.citation.span);
        broken
    }
}
