//! Solutions in the model's own terms: as the search finds them, and as plain data to keep.

use std::cell::OnceCell;
use std::time::Duration;

use super::{BrokenPreference, Model, Role, Score, Value};
use crate::base::diagnostic::Diag;
use crate::base::{Control, clock};
use crate::lang::compile::ChangedValue;
use crate::lang::value::Val;
use crate::solve::Verified;

type NamedValues<'a> = Vec<(&'a str, Value)>;

/// A solution while the search waits for its callback. Each part is worked out only if it is asked for.
pub struct Found<'a> {
    pub(super) model: &'a Model,
    pub(super) role: Role,
    pub(super) verified: &'a Verified<'a>,
    pub(super) control: &'a Control,
    pub(super) started: Duration,
    pub(super) is_ranked: bool,
    pub(super) outputs: OnceCell<Result<Option<NamedValues<'a>>, Diag>>,
}

/// A variable, a set or a sequence with another value than before.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Change {
    /// Such as `shift[Ann, mon]`.
    pub variable: String,
    /// The earlier value, which may lie outside the domain.
    pub from: Value,
    /// The new one.
    pub to: Value,
}

impl From<ChangedValue> for Change {
    fn from((variable, from, to): ChangedValue) -> Self {
        Self { variable, from: Value::new(&from), to: Value::new(&to) }
    }
}

fn named<'a>(values: Vec<(&'a str, Val)>) -> NamedValues<'a> {
    values.iter().map(|(name, value)| (*name, Value::new(value))).collect()
}

impl<'a> Found<'a> {
    /// Why it is reported.
    pub fn role(&self) -> Role {
        self.role
    }

    /// Whether it is one of [`Solutions::Best`](super::Solutions::Best), which differ in their scores.
    pub fn is_ranked(&self) -> bool {
        self.is_ranked
    }

    /// What it is a solution of.
    pub fn model(&self) -> &'a Model {
        self.model
    }

    /// The time since the search began.
    pub fn elapsed(&self) -> Duration {
        clock::now().saturating_sub(self.started)
    }

    /// The limit of the first objective that is proved so far.
    pub fn bound(&self) -> Option<Value> {
        let graph = self.model.graph();
        Value::of_objective(
            self.control.ledger().bound().filter(|_| graph.unbounded.is_none())?,
            graph.units.first().copied(),
        )
    }

    /// The method that found it, by the name of its switch, if it is [`Role::Improved`].
    pub fn method(&self) -> Option<&'static str> {
        self.control.ledger().finder().filter(|_| self.role == Role::Improved)
    }

    /// The total price of the broken preferences of each label. `None` if the model has no `prefer`.
    pub fn penalties(&self) -> Option<Vec<(String, Value)>> {
        self.model.penalties(self.verified.valuation)
    }

    /// What it changes in the earlier plan, in the order of declaration. `None` if there is no such plan.
    pub fn changes(&self) -> Option<Vec<Change>> {
        Some(
            self.model.compiled()?.changes(self.verified.assignment)?.into_iter().map(Change::from).collect(),
        )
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
        let (penalties, changes) = (self.penalties().unwrap_or_default(), self.changes().unwrap_or_default());
        Solution { values: own(self.values()), outputs, penalties, changes, score: self.score().clone() }
    }
}

/// One solution, checked against every rule of the model.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    values: Vec<(String, Value)>,
    outputs: Vec<(String, Value)>,
    penalties: Vec<(String, Value)>,
    changes: Vec<Change>,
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

    /// The total price of the broken preferences of each label.
    pub fn penalties(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.penalties.iter().map(|(label, total)| (label.as_str(), total))
    }

    /// What it changes in the earlier plan, if there is one.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// How good it is. [`Score::values`] gives objectives of any type.
    pub fn score(&self) -> &Score {
        &self.score
    }

    /// The value of each objective that is an integer, in the model's order. Any other is a count of some unit.
    pub fn objective(&self) -> &[i64] {
        &self.score.objective
    }

    /// The logarithm of the product of the factors, if the model has any `factor`.
    pub fn log10_weight(&self) -> Option<f64> {
        self.score.weight.map(|weight| weight.log10)
    }
}
