//! Checks what an engine reports against the graph's plain definitions.

use std::cmp::Ordering;

use super::error::EngineFault;
use crate::graph::{Graph, Unit, Valuation, WEIGHT_TIE};

/// The relative error allowed in a logarithm, which engines sum in an order of their own.
const ROUNDING: f64 = 1e-12;

/// How good a solution is.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Score {
    /// One value for each objective. That of a real, a date or a time is a count of some unit, and
    /// [`Score::values`] gives what it stands for.
    pub objective: Vec<i64>,
    /// How many variables differ from the earlier plan, if there is one.
    pub changes: Option<u64>,
    /// As the graph has them.
    pub(crate) units: Vec<Unit>,
    /// Present if the model has weights.
    pub weight: Option<Weight>,
}

/// The product of a solution's factors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Weight {
    /// Its logarithm.
    pub log10: f64,
    /// `None` if no double holds it.
    pub value: Option<f64>,
}

impl Weight {
    /// The plain product is the more exact, so that 3 reads as 3, unless it left a double's range on the way.
    fn of(graph: &Graph, valuation: &Valuation) -> Option<Self> {
        let log10 = graph.log10_weight(valuation)?;
        let product = graph.weights.iter().try_fold(1.0, |product: f64, weight| {
            let factor = valuation.number(&graph.exprs, weight.expr)?;
            Some(product * factor).filter(|product| factor.is_normal() && product.is_normal())
        });
        let value = product.unwrap_or_else(|| 10_f64.powf(log10));
        Some(Self { log10, value: value.is_normal().then_some(value) })
    }
}

impl Score {
    /// `None` if an objective is undefined, or a weight is not above 0.
    pub(crate) fn of(graph: &Graph, valuation: &Valuation) -> Option<Self> {
        let objective = graph.objective_values(valuation)?;
        let weight = if graph.weighted { Some(Weight::of(graph, valuation)?) } else { None };
        Some(Self::new(objective, &graph.units, weight))
    }

    /// From a value for each of the graph's objectives.
    pub(crate) fn new(mut objective: Vec<i64>, units: &[Unit], weight: Option<Weight>) -> Self {
        let changes = units.iter().position(|&it| it == Unit::Change).map(|at| objective.remove(at) as u64);
        Self { objective, changes, units: units.to_vec(), weight }
    }

    /// The reverse.
    pub(crate) fn ranks(&self) -> impl Iterator<Item = i64> {
        let (before, after) =
            self.objective.split_at(self.units.iter().position(|&it| it == Unit::Change).unwrap_or(0));
        before.iter().copied().chain(self.changes.map(|it| it as i64)).chain(after.iter().copied())
    }

    /// `Greater` if this is better than `other`, and `Equal` if they tie.
    pub(super) fn compare(&self, other: &Self, graph: &Graph) -> Ordering {
        self.compare_by(other, graph.objectives.iter().map(|objective| objective.maximize))
    }

    /// The same, given whether each objective is maximised.
    pub(crate) fn compare_by(&self, other: &Self, maximize: impl Iterator<Item = bool>) -> Ordering {
        if let (Some(own), Some(other)) = (self.weight, other.weight) {
            let tie = WEIGHT_TIE + ROUNDING * other.log10.abs().max(1.0);
            let gap = own.log10 - other.log10;
            return if gap.abs() <= tie { Ordering::Equal } else { gap.total_cmp(&0.0) };
        }
        let pairs = maximize.zip(self.ranks().zip(other.ranks()));
        let mut orders =
            pairs.map(|(maximize, (own, other))| if maximize { own.cmp(&other) } else { other.cmp(&own) });
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    }
}

/// An assignment that is known to be a solution.
pub(crate) struct Verified<'a> {
    pub(crate) assignment: &'a [i64],
    /// The value of every expression under it.
    pub(crate) valuation: &'a Valuation,
    pub(crate) score: Score,
}

impl<'a> Verified<'a> {
    pub(super) fn check(
        graph: &Graph,
        assignment: &'a [i64],
        valuation: &'a mut Valuation,
    ) -> Result<Self, EngineFault> {
        let score = graph.is_solution(assignment, valuation).then(|| Score::of(graph, valuation)).flatten();
        Ok(Self { assignment, valuation, score: score.ok_or(EngineFault::NotASolution)? })
    }
}
