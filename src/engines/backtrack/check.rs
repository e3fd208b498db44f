//! Judges a constraint when its variables are known only by their domains.

use smallvec::SmallVec;

use super::bisection::Entailment;
use super::domains::TrailedDomains;
use super::refute::refutes;
use crate::base::BacktrackParams;
use crate::graph::{Expr, ExprId, Exprs, Formula, Graph, Optional, Range, Relation, Valuation, VarId};
use crate::presolve::Affine;
use crate::presolve::split::Requirement;

#[derive(Clone, Copy, Debug)]
pub(super) enum Obligation {
    Rule(Requirement),
    /// The expression is defined, and lies in `low..=high`.
    Between(ExprId, i64, i64),
}

/// Demands that must all be met, ready to be evaluated.
#[derive(Debug)]
pub(super) struct Check {
    pub(super) formula: Formula,
    pub(super) demands: SmallVec<[Obligation; 1]>,
}

impl Check {
    pub(super) fn new(exprs: &Exprs, demands: impl IntoIterator<Item = Obligation>) -> Self {
        let demands: SmallVec<[Obligation; 1]> = demands.into_iter().collect();
        let mut roots = SmallVec::<[ExprId; 8]>::new();
        for demand in &demands {
            match *demand {
                Obligation::Rule(rule) => roots.extend(rule.roots()),
                Obligation::Between(id, ..) => roots.push(id),
            }
        }
        Self { formula: Formula::new(exprs, &roots), demands }
    }
}

/// Supposes that a variable ranges over all of `low..=high`, whatever its domain.
pub(super) type Pin = (VarId, (i64, i64));

/// What is known of each expression of the formula in hand.
#[derive(Clone, Copy)]
pub(super) struct RangeView<'a> {
    pub(super) exprs: &'a Exprs,
    pub(super) ranges: &'a [Range],
    pub(super) domains: &'a TrailedDomains,
    pub(super) pins: &'a [Pin],
    pub(super) params: &'a BacktrackParams,
}

impl RangeView<'_> {
    pub(super) fn range(self, id: ExprId) -> Range {
        self.ranges[id.index()]
    }

    pub(super) fn is_present<T>(self, item: &Optional<T>) -> bool {
        self.range(item.when).low == 1
    }

    pub(super) fn may_equal(self, id: ExprId, value: i64) -> bool {
        let in_domain = |(variable, offset): (VarId, i64)| {
            self.pin(variable).is_some() || self.domains.contains(variable, value - offset)
        };
        let Range { low, high, .. } = self.range(id);
        low <= value && value <= high && Affine::shift(self.exprs, id).is_none_or(in_domain)
    }

    fn pin(self, variable: VarId) -> Option<(i64, i64)> {
        self.pins.iter().find(|&&(pinned, _)| pinned == variable).map(|&(_, bounds)| bounds)
    }

    fn bounds(self, variable: VarId) -> (i64, i64) {
        self.pin(variable).unwrap_or_else(|| self.domains.bounds(variable))
    }

    fn are_apart(self, a: ExprId, b: ExprId) -> bool {
        let misses = |fixed, other| self.range(fixed).fixed().is_some_and(|it| !self.may_equal(other, it));
        misses(a, b) || misses(b, a)
    }

    /// Interval arithmetic, sharpened by the holes of the domains.
    fn range_of(self, expr: &Expr) -> Range {
        let is_total = |id| !self.range(id).partial;
        match *expr {
            Expr::Var(variable) => {
                let (low, high) = self.bounds(variable);
                Range::new(low, high)
            }
            Expr::Compare(Relation::Equal, a, b) if self.are_apart(a, b) => Range::new(0, 0),
            Expr::Compare(Relation::NotEqual, a, b) if is_total(a) && is_total(b) && self.are_apart(a, b) => {
                Range::new(1, 1)
            }
            Expr::Element(index, ref options) => {
                Range::of_element(index, options, |id| self.range(id), |at| self.may_equal(index, at))
            }
            Expr::Global(ref global) if refutes(global, self) => Range::new(0, 0),
            _ => Range::of(expr, |operand| self.range(operand)),
        }
    }

    fn judge(self, demand: Obligation) -> Entailment {
        let between = |id, low, high| {
            let range = self.range(id);
            let always = !range.partial && low <= range.low && range.high <= high;
            Entailment::new(always, range.low.max(low) > range.high.min(high))
        };
        let unless_absent = |items: &[Optional<ExprId>], range: Range| {
            let absent = items.iter().any(|it| self.range(it.when).high == 0);
            Entailment::new(
                absent || range.low == 1,
                range.high == 0 && items.iter().all(|it| self.is_present(it)),
            )
        };
        match demand {
            Obligation::Between(id, low, high) => between(id, low, high),
            Obligation::Rule(Requirement::Holds(condition)) => between(condition, 1, 1),
            Obligation::Rule(Requirement::Defined(it)) => {
                unless_absent(&[it], self.range_of(&Expr::Defined(it.item)))
            }
            Obligation::Rule(Requirement::Differ(a, b)) => {
                unless_absent(&[a, b], self.range_of(&Expr::Compare(Relation::NotEqual, a.item, b.item)))
            }
        }
    }
}

/// Room to evaluate one formula at a time.
#[derive(Debug)]
pub(super) struct RangeEvaluator<'a> {
    pub(super) exprs: &'a Exprs,
    pub(super) ranges: Vec<Range>,
    /// Working space for `Hc4Revise`.
    pub(super) narrowed: Vec<bool>,
    pub(super) valuation: Valuation,
    pub(super) assignment: Vec<i64>,
    pub(super) params: BacktrackParams,
}

impl<'a> RangeEvaluator<'a> {
    pub(super) fn new(graph: &'a Graph, params: &BacktrackParams) -> Self {
        let exprs = &graph.exprs;
        let ranges = exprs.ids().map(|id| exprs.range(id)).collect();
        Self {
            exprs,
            ranges,
            narrowed: vec![false; exprs.len()],
            valuation: Valuation::new(exprs),
            assignment: vec![0; graph.domains.len()],
            params: params.clone(),
        }
    }

    pub(super) fn view<'b>(&'b self, domains: &'b TrailedDomains, pins: &'b [Pin]) -> RangeView<'b> {
        RangeView { exprs: self.exprs, ranges: &self.ranges, domains, pins, params: &self.params }
    }

    /// Brings the formula's `ranges` up to date. No domain of its scope is empty.
    pub(super) fn bound(&mut self, formula: &Formula, domains: &TrailedDomains, pins: &[Pin]) {
        for &id in &formula.steps {
            self.ranges[id.index()] = self.view(domains, pins).range_of(&self.exprs[id]);
        }
    }

    /// Exact when every variable has one value. An `Unknown` leaves the formula's `ranges` up to date.
    pub(super) fn judge(&mut self, check: &Check, domains: &TrailedDomains, pins: &[Pin]) -> Entailment {
        let is_fixed = check.formula.scope.iter().all(|&variable| {
            let (low, high) = self.view(domains, pins).bounds(variable);
            self.assignment[variable.index()] = low;
            low == high
        });
        if is_fixed {
            check.formula.evaluate(self.exprs, &self.assignment, &mut self.valuation);
            let holds = check.demands.iter().all(|demand| match *demand {
                Obligation::Rule(rule) => rule.holds(&self.valuation),
                Obligation::Between(id, low, high) => {
                    self.valuation.int(id).is_some_and(|it| low <= it && it <= high)
                }
            });
            return Entailment::new(holds, !holds);
        }
        self.bound(&check.formula, domains, pins);
        let view = self.view(domains, pins);
        check.demands.iter().fold(Entailment::Always, |all, &demand| all.and(view.judge(demand)))
    }
}
