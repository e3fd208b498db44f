//! A verified solution in the model's own terms.

use crate::compile::{Citation, Compiled};
use crate::diagnostic::{Code, Diagnostic, Sources};
use crate::search::Control;
use crate::solve::Verified;
use crate::value::{Set, Value};

/// A range such as `1..10^12` costs nothing until it has to be written out.
const LARGEST_SHOWN_SET: u64 = 10_000_000;

pub(crate) type Named<'a> = Vec<(&'a str, Value)>;

pub(crate) struct Presented<'a> {
    pub(crate) model: &'a Compiled,
    pub(crate) sources: &'a Sources,
    pub(crate) verified: &'a Verified<'a>,
    /// `None` until they are evaluated, and if the model has none.
    pub(crate) outputs: Option<Named<'a>>,
}

pub(super) struct Broken {
    pub(super) citation: Citation,
    pub(super) penalty: i64,
}

impl<'a> Presented<'a> {
    pub(crate) fn new(model: &'a Compiled, sources: &'a Sources, verified: &'a Verified<'a>) -> Self {
        Self { model, sources, verified, outputs: None }
    }

    pub(crate) fn evaluate_outputs(&mut self, control: &Control) -> Result<(), Diagnostic> {
        if !self.model.has_outputs() {
            return Ok(());
        }
        let outputs = self.model.outputs(self.verified.valuation, control)?;
        if let Some((name, _)) = outputs.iter().find(|(_, value)| holds_vast_set(value)) {
            let message = format!("output `{name}` holds a set of more than {LARGEST_SHOWN_SET} elements");
            return Err(Diagnostic::error(Code("output-too-large"), message)
                .help("show its `size`, `min` or `max` instead"));
        }
        self.outputs = Some(outputs);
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

fn holds_vast_set(value: &Value) -> bool {
    match value {
        Value::Set(set) => match &**set {
            Set::Items(items) => items.iter().any(holds_vast_set),
            ranges => ranges.len() > LARGEST_SHOWN_SET,
        },
        Value::Tuple(parts) => parts.iter().any(holds_vast_set),
        Value::Array(array) => array.items.iter().any(holds_vast_set),
        _ => false,
    }
}
