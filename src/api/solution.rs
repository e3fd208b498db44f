//! Solutions in the model's own terms: as the search finds them, and as plain data to keep.

use std::cell::OnceCell;

use super::{BrokenPreference, Model, Role, Score, Value};
use crate::base::Control;
use crate::base::diagnostic::Diag;
use crate::lang::value::Val;
use crate::solve::Verified;

type NamedValues<'a> = Vec<(&'a str, Value)>;

/// A solution while the search waits for its callback. Each part is worked out only if it is asked for.
pub struct Found<'a> {
    pub(super) model: &'a Model,
    pub(super) role: Role,
    pub(super) verified: &'a Verified<'a>,
    pub(super) control: &'a Control,
    pub(super) outputs: OnceCell<Result<Option<NamedValues<'a>>, Diag>>,
}

fn named<'a>(values: Vec<(&'a str, Val)>) -> NamedValues<'a> {
    values.iter().map(|(name, value)| (*name, Value::new(value))).collect()
}

impl<'a> Found<'a> {
    /// Why it is reported.
    pub fn role(&self) -> Role {
        self.role
    }

    /// How good it is.
    pub fn score(&self) -> &Score {
        &self.verified.score
    }

    /// Each variable or array of variables, in the order of their declarations.
    pub fn values(&self) -> Vec<(&'a str, Value)> {
        named(self.model.problem().shown_values(self.verified))
    }

    /// Each `output`, in the model's order. `None` if the model has none, if a stop cut them short, or if they
    /// fail on a solution that is only [`Role::Improved`].
    pub fn outputs(&self) -> Option<&[(&'a str, Value)]> {
        self.evaluate_outputs().as_ref().ok()?.as_deref()
    }

    pub(super) fn evaluate_outputs(&self) -> &Result<Option<NamedValues<'a>>, Diag> {
        self.outputs.get_or_init(|| match self.model.compiled().filter(|model| model.has_outputs()) {
            Some(model) => Ok(model.outputs(self.verified.valuation, self.control)?.map(named)),
            None => Ok(None),
        })
    }

    /// The preferences that it breaks, in source order, then loop order. `None` if the model has no `prefer`.
    pub fn broken(&self) -> Option<Vec<BrokenPreference>> {
        let valuation = self.verified.valuation;
        // A price that is charged is defined in every solution.
        let mut broken = self.model.broken(valuation, |it| {
            (!valuation.holds(it.condition)).then(|| valuation.int(it.price).unwrap_or_default())
        })?;
        broken.sort_by_key(|it| it.citation.span());
        Some(broken)
    }

    /// A copy to keep.
    pub fn to_solution(&self) -> Solution {
        let own =
            |values: NamedValues<'_>| values.into_iter().map(|(name, it)| (name.to_owned(), it)).collect();
        let outputs = own(self.outputs().unwrap_or_default().to_vec());
        Solution { values: own(self.values()), outputs, score: self.score().clone() }
    }
}

/// One solution, checked against every rule of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    values: Vec<(String, Value)>,
    outputs: Vec<(String, Value)>,
    score: Score,
}

impl Solution {
    /// Each variable or array of variables, in the order of their declarations.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The variable or array of variables with this name.
    pub fn value(&self, name: &str) -> Option<&Value> {
        self.values().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// Each `output`, in the model's order.
    pub fn outputs(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.outputs.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// The `output` with this name.
    pub fn output(&self, name: &str) -> Option<&Value> {
        self.outputs().find_map(|(own, value)| (own == name).then_some(value))
    }

    /// The value of each objective, in the model's order.
    pub fn objective(&self) -> &[i64] {
        &self.score.objective
    }

    /// The logarithm of the product of the factors, if the model has any `factor`.
    pub fn log10_weight(&self) -> Option<f64> {
        self.score.weight.map(|weight| weight.log10)
    }
}
