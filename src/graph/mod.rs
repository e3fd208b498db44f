//! The factor graph: variables, domains, factors, where each came from, and what each means.

mod adjacency;
mod arithmetic;
mod audit;
mod branching;
mod build;
mod collections;
mod decompose;
mod evaluate;
mod expr;
mod formula;
mod globals;
mod int_set;
#[cfg(test)]
pub(crate) mod random;
mod range;
mod real_range;
mod scopes;
mod unbounded;

use std::sync::Arc;

use crate::base::calendar::Calendar;

pub(crate) use adjacency::Adjacency;
pub(crate) use arithmetic::{LIMIT, within_limit};
pub(crate) use audit::{Audit, Involved};
pub(crate) use branching::{Branching, Choice, Selection};
pub(crate) use build::Exprs;
pub(crate) use collections::{Collection, CollectionKind, CollectionPart, SequenceViews};
pub(crate) use evaluate::Valuation;
pub(crate) use expr::{
    Arithmetic, Automaton, Expr, ExprId, Global, Interval, Optional, Real, RealBinary, RealUnary, Relation,
    Rounding, Table,
};
pub(crate) use formula::{Formula, for_each_tuple};
pub(crate) use int_set::IntSet;
pub(crate) use range::Range;
pub(crate) use scopes::Scopes;
pub(crate) use unbounded::{Bounds, Unbounded, Window};

/// Two weights tie when the lighter is within a relative 1e-9 of the heavier. This is that gap in log10.
pub(crate) const WEIGHT_TIE: f64 = 1e-9 * std::f64::consts::LOG10_E;

/// Variables are numbered in declaration order. An *assignment* is a slice with a value for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VarId(pub(crate) u32);

impl VarId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// Names the statement, and the round of its loops, that made a factor. Only the front end can read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Origin(pub(crate) u32);

impl Origin {
    /// Of the last constraint of a shard's graph, which keeps the search within the shard.
    pub(crate) const SHARD: Self = Self(u32::MAX);
    /// Of a constraint that a question takes for granted, so that it is never cited.
    pub(crate) const GIVEN: Self = Self(u32::MAX - 1);
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Factor {
    pub(crate) expr: ExprId,
    pub(crate) origin: Origin,
}

/// A rule that may be broken. Its price is already part of an objective, so engines need not read it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Preference {
    pub(crate) condition: ExprId,
    pub(crate) price: ExprId,
    pub(crate) origin: Origin,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective {
    pub(crate) maximize: bool,
    /// An integer expression. The constraints keep it defined.
    pub(crate) expr: ExprId,
}

/// What the values of an objective count. Engines need not read it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Unit {
    Whole,
    /// One over this.
    Part(i64),
    Calendar(Calendar),
    /// A variable that differs from an earlier plan. Such an objective is not the model's own.
    Change,
}

impl Objective {
    /// What is minimised: its value, negated if it is maximised.
    pub(crate) fn cost(&self, valuation: &Valuation) -> Option<i64> {
        valuation.int(self.expr).map(|value| if self.maximize { -value } else { value })
    }
}

/// A solution gives each variable a value of its domain, so that every constraint holds and every weight
/// is defined and above 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct Graph {
    /// Indexed by variable. None is empty, and all lie within `±LIMIT`.
    pub(crate) domains: Vec<IntSet>,
    pub(crate) exprs: Exprs,
    /// The sets and sequences that some of the variables stand for, in the order of their origins.
    pub(crate) collections: Vec<Arc<Collection>>,
    /// Conditions.
    pub(crate) constraints: Vec<Factor>,
    /// Integer or real expressions, never negative, whose product is to be greatest.
    pub(crate) weights: Vec<Factor>,
    /// Whether solutions are ranked by weight, even if there are no weights. Then there is no objective.
    pub(crate) weighted: bool,
    pub(crate) preferences: Vec<Preference>,
    /// Optimised in this order.
    pub(crate) objectives: Vec<Objective>,
    /// One for each objective, or none if all are whole.
    pub(crate) units: Vec<Unit>,
    /// Solutions that agree on these variables, which are ascending and distinct, count as one.
    pub(crate) over: Option<Vec<VarId>>,
    /// To be followed in turn.
    pub(crate) branchings: Vec<Branching>,
    /// Whether the learning engine keeps to the branchings, and does not mix them with its own choices.
    pub(crate) keeps_to_branchings: bool,
    /// Values to start from, each in its domain: empty, or an entry for each variable. No verdict, count or
    /// optimum depends on them.
    pub(crate) hint: Vec<Option<i64>>,
    /// The whole problem, if some of the domains are only a window on it. Engines see the window alone.
    pub(crate) unbounded: Option<Arc<dyn Unbounded>>,
}

impl Graph {
    /// Declares a variable, and gives the one expression that stands for it.
    pub(crate) fn add_variable(&mut self, domain: IntSet) -> ExprId {
        let (low, high) = domain.bounds().expect("a domain is not empty");
        self.domains.push(domain);
        self.exprs.variable(VarId(self.domains.len() as u32 - 1), low, high)
    }

    /// Keeps only these of a variable's values, of which it has at least one. The ranges of the expressions that
    /// read it stay as wide as they were.
    pub(crate) fn narrow(&mut self, variable: VarId, values: &IntSet) {
        let domain = &mut self.domains[variable.index()];
        *domain = domain.intersection(values);
        self.exprs.narrow(variable, domain.bounds().expect("a domain is not empty"));
        if let Some(hint) = self.hint.get_mut(variable.index()) {
            hint.take_if(|value| !domain.contains(*value));
        }
    }

    /// Whether solutions that differ in this variable count separately.
    pub(crate) fn distinguishes(&self, variable: VarId) -> bool {
        self.over.as_ref().is_none_or(|over| over.binary_search(&variable).is_ok())
    }

    pub(crate) fn shard_condition(&self) -> Option<ExprId> {
        self.constraints.last().filter(|last| last.origin == Origin::SHARD).map(|last| last.expr)
    }

    pub(crate) fn optimizes(&self) -> bool {
        self.weighted || !self.objectives.is_empty()
    }

    /// The plain definition of a solution. It leaves the value of every expression in `valuation`.
    pub(crate) fn is_solution(&self, assignment: &[i64], valuation: &mut Valuation) -> bool {
        if assignment.len() != self.domains.len() {
            return false;
        }
        valuation.evaluate_all(&self.exprs, assignment);
        self.domains.iter().zip(assignment).all(|(domain, &value)| domain.contains(value))
            && self.constraints.iter().all(|constraint| valuation.holds(constraint.expr))
            && self.weights.iter().all(|weight| valuation.log10_weight(&self.exprs, weight.expr).is_some())
    }

    /// The hint, if it is whole and a solution.
    pub(crate) fn hinted_solution(&self) -> Option<Vec<i64>> {
        let values: Vec<_> = self.hint.iter().copied().collect::<Option<_>>()?;
        (!values.is_empty() && self.is_solution(&values, &mut Valuation::new(&self.exprs))).then_some(values)
    }

    /// The objectives of the solution that `valuation` was evaluated for.
    pub(crate) fn objective_values(&self, valuation: &Valuation) -> Option<Vec<i64>> {
        self.objectives.iter().map(|objective| valuation.int(objective.expr)).collect()
    }

    /// The logarithm of the product of the weights, or `None` if one is 0 or undefined.
    pub(crate) fn log10_weight(&self, valuation: &Valuation) -> Option<f64> {
        // Compensated summation: the rounding of 100,000 plain additions would exceed `WEIGHT_TIE`.
        let (mut total, mut lost) = (0.0_f64, 0.0);
        for weight in &self.weights {
            let term = valuation.log10_weight(&self.exprs, weight.expr)?;
            let sum = total + term;
            lost += if total.abs() >= term.abs() { (total - sum) + term } else { (term - sum) + total };
            total = sum;
        }
        Some(total + lost)
    }
}
