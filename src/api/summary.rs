//! How a search ended, and what it cost.

use std::fmt;

use serde::Serialize;

use super::text::counted;
use super::{Diagnostic, MethodTotals, Model, Score, Shard, Solutions, Status, Value, Weight};
use crate::graph::Unit;
use crate::solve::shard::ShardLabel;
use crate::solve::{Outcome, Request, Wanted};

/// How a search ended. It displays as a verdict, such as `92 solutions` or `No solution`.
#[derive(Clone, Debug)]
pub struct Summary {
    pub(super) outcome: Outcome,
    pub(super) wanted: Wanted,
    pub(super) is_stopped: bool,
    /// Whether it lists the best few, which need not tie.
    pub(super) is_ranked: bool,
    /// The numbers of variables and of factors.
    pub(super) size: (usize, usize),
    /// Of the first objective, unless that is whole.
    pub(super) unit: Option<Unit>,
    pub(super) methods: Vec<(&'static str, MethodTotals)>,
    pub(super) label: Option<ShardLabel>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Summary {
    pub(super) fn new(model: &Model, outcome: Outcome, Request { wanted, control, .. }: &Request) -> Self {
        let (size, methods) = ((model.variables().len(), model.factor_count()), control.ledger().totals());
        let is_stopped = control.is_cancelled();
        let unit = model.graph().units.first().copied();
        Self {
            outcome,
            wanted: *wanted,
            is_stopped,
            is_ranked: false,
            size,
            unit,
            methods,
            label: None,
            warnings: Vec::new(),
        }
    }

    /// Of a search that was stopped before it had a model.
    pub fn unstarted(solutions: Solutions) -> Self {
        let (outcome, wanted) = (Outcome::unknown(), solutions.wanted(false));
        let (size, unit, methods, label, warnings) = Default::default();
        Self { outcome, wanted, is_stopped: true, is_ranked: false, size, unit, methods, label, warnings }
    }

    /// What the search found out.
    pub fn status(&self) -> Status {
        self.outcome.status
    }

    /// Whether the count is that of all the optimal solutions. A search that reached its limit does not know.
    pub fn is_complete(&self) -> bool {
        self.outcome.complete
    }

    /// Whether it gave all that was asked for, so that more time would add nothing.
    pub fn is_finished(&self) -> bool {
        self.outcome.is_finished(self.wanted)
    }

    /// Whether the time limit or a cancel came before its end.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Whether it was asked only for a count.
    pub fn is_count_only(&self) -> bool {
        self.wanted.count_only
    }

    /// How many solutions were found, or `None` if the number needs more than 64 bits.
    pub fn count(&self) -> Option<u64> {
        u64::try_from(&self.outcome.count).ok()
    }

    /// The same number in decimal, however large.
    pub fn count_in_decimal(&self) -> String {
        self.outcome.count.to_string()
    }

    /// The objectives of the best solution; empty if the model has none, or no solution was found.
    pub fn objective(&self) -> &[i64] {
        &self.score().objective
    }

    /// The same, with its weight.
    pub fn score(&self) -> &Score {
        &self.outcome.score
    }

    /// The proved limit of the first objective, if the search was stopped before it proved an optimum.
    pub fn bound(&self) -> Option<i64> {
        self.outcome.bound.filter(|_| self.unit != Some(Unit::Change))
    }

    /// The same for an objective of any type.
    pub fn bound_value(&self) -> Option<Value> {
        Value::of_objective(self.outcome.bound?, self.unit)
    }

    /// No solution has fewer changes than this. It takes the place of the bound where few changes come first.
    pub fn least_changes(&self) -> Option<u64> {
        self.outcome.bound.filter(|_| self.unit == Some(Unit::Change)).map(i64::unsigned_abs)
    }

    /// What the search itself has to say, such as why it gave up.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The shard, if all this speaks of one alone.
    pub fn shard(&self) -> Option<Shard> {
        self.label.as_ref().and_then(|label| Shard::new(label.index, label.of))
    }

    /// What a shard's saved result holds under `shard`, by which `merge` tells that results belong together.
    pub fn shard_label(&self) -> Option<impl Serialize> {
        self.label.as_ref()
    }

    /// The engine that gave the answer, if one ran.
    pub fn engine(&self) -> Option<&'static str> {
        self.outcome.engine.as_ref().map(|engine| engine.name)
    }

    /// That engine's strategies.
    pub fn strategies(&self) -> &[&'static str] {
        self.outcome.engine.as_ref().map_or(&[], |engine| &engine.strategies)
    }

    /// The calls of the textbook's procedure, or another engine's decisions or moves.
    pub fn operations(&self) -> u64 {
        self.outcome.statistics.operations
    }

    /// The operations up to the first solution.
    pub fn first_solution_operations(&self) -> Option<u64> {
        self.outcome.statistics.first_solution_operations
    }

    /// `variables`, `factors`, and then the engine's own counters, such as `conflicts`.
    pub fn counters(&self) -> impl Iterator<Item = (&'static str, u64)> {
        let size = [("variables", self.size.0 as u64), ("factors", self.size.1 as u64)];
        size.into_iter().chain(self.outcome.statistics.details.iter().copied())
    }

    /// The methods that ran, by the names of their switches, with what each found and cost.
    pub fn methods(&self) -> &[(&'static str, MethodTotals)] {
        &self.methods
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Outcome { status, complete, count, score, .. } = &self.outcome;
        let found = match status {
            Status::Unsatisfiable => return out.write_str("No solution"),
            Status::Unknown if self.is_stopped => return out.write_str("Stopped before any answer"),
            Status::Unknown => return out.write_str("Gave up (there may be a solution)"),
            Status::Optimal if self.is_ranked => {
                let extent = if *complete { "all that there are" } else { "in order" };
                return write!(out, "The best {}, {extent}, from {score}", counted(count, "solution"));
            }
            Status::Satisfiable if self.is_ranked && *count > 1_u8.into() => {
                return write!(
                    out,
                    "Stopped after {}, from {score}; the list is not proved",
                    counted(count, "solution")
                );
            }
            Status::Satisfiable if *score != Score::default() => {
                let ending = if self.is_stopped { "Stopped at" } else { "Reached" };
                return write!(out, "{ending} {score}, not proved optimal");
            }
            Status::Satisfiable => counted(count, "solution"),
            Status::Optimal => format!("{} with {score}", counted(count, "optimal solution")),
        };
        let at_limit = self.wanted.limit.is_some_and(|limit| *count == limit.get().into());
        match (complete, self.is_stopped && !at_limit) {
            (true, _) => out.write_str(&found),
            (false, true) => write!(out, "Stopped after {found} (there may be more)"),
            (false, false) => write!(out, "{found} (there may be more)"),
        }
    }
}

impl Score {
    /// The value of each objective: an integer if it is whole, and otherwise a real, a date or a time.
    pub fn values(&self) -> Vec<Value> {
        let units = self.units.iter().copied().map(Some).chain(std::iter::repeat(None));
        self.ranks().zip(units).filter_map(|(count, unit)| Value::of_objective(count, unit)).collect()
    }
}

/// Such as `objective 4` or `weight 0.3`; empty if nothing is optimised.
impl fmt::Display for Score {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.values().iter().map(Value::to_string).collect();
        match (self.weight, &values[..]) {
            (Some(weight), _) => write!(out, "weight {weight}"),
            (None, []) => Ok(()),
            (None, [only]) => write!(out, "objective {only}"),
            (None, several) => write!(out, "objectives [{}]", several.join(", ")),
        }?;
        let separator = if values.is_empty() { "" } else { " and " };
        self.changes.map_or(Ok(()), |changes| write!(out, "{separator}{}", counted(changes, "change")))
    }
}

/// Ten digits, beyond which weights tie.
impl fmt::Display for Weight {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.value.and_then(|value| format!("{value:.9e}").parse::<f64>().ok()) {
            Some(rounded) if rounded.is_finite() => {
                out.write_str(format!("{rounded:?}").trim_end_matches(".0"))
            }
            _ => write!(out, "10^{:.6}", self.log10),
        }
    }
}
