//! Turns cost functions into the terms of one objective, and forbidden tuples into constraints.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{CostFunction, TupleCost};
use crate::formats::weighted::error::Malformed;
use crate::formats::weighted::network::TableGraph;
use crate::graph::{ExprId, Factor, Global, Graph, LIMIT, Objective, Origin, Relation, Table};

/// A table with no more entries than this for each listed tuple is always written out.
const ENTRIES_PER_TUPLE: i64 = 16;
/// A sparser one is written out up to this length, while all such tables stay within the total.
const LONGEST_SPARSE_TABLE: i64 = 1 << 20;
const SPARSE_ENTRIES_IN_TOTAL: i64 = 1 << 25;
/// Nor is it written out over a wider domain than this, for each value of which learning would make a literal.
const WIDEST_SPARSE_DOMAIN: i64 = 1 << 14;

pub(super) struct WcspLowering {
    pub(super) network: TableGraph,
    terms: Vec<(i64, ExprId)>,
    /// The most that the terms add to the objective, and the most that they take from it.
    gains: i64,
    losses: i64,
    sparse_entries_left: i64,
}

impl WcspLowering {
    pub(super) fn new(network: TableGraph) -> Self {
        Self { network, terms: Vec::new(), gains: 0, losses: 0, sparse_entries_left: SPARSE_ENTRIES_IN_TOTAL }
    }

    pub(super) fn add(&mut self, function: &CostFunction, origin: Origin) -> Result<(), Malformed> {
        if function.tuples.costs.is_empty() {
            let cost = self.constant(function.default)?;
            return self.charge(cost, origin);
        }
        let Some(length) = self.reserve_full_table(function) else {
            return self.add_exceptions(function, origin);
        };
        let cost = self.full_table(function, length)?;
        self.charge(cost, origin)
    }

    pub(super) fn finish(mut self, upper_bound: i64, origin: Origin) -> Graph {
        let exprs = &mut self.network.graph.exprs;
        let total = exprs.linear(&self.terms, 0);
        if exprs.range(total).high >= upper_bound {
            let bound = exprs.constant(upper_bound);
            let below = exprs.compare(Relation::Less, total, bound);
            self.require(below, origin);
        }
        Graph { objectives: vec![Objective { maximize: false, expr: total }], ..self.network.graph }
    }

    /// The length of the function's full table, if it is worth writing out.
    fn reserve_full_table(&mut self, function: &CostFunction) -> Option<usize> {
        let length = self.network.sizes.entries(&function.scope)?;
        if length > ENTRIES_PER_TUPLE * function.tuples.costs.len() as i64 {
            let is_wide = |&variable: &usize| self.network.sizes.of(variable) > WIDEST_SPARSE_DOMAIN;
            if length > LONGEST_SPARSE_TABLE.min(self.sparse_entries_left)
                || function.scope.iter().any(is_wide)
            {
                return None;
            }
            self.sparse_entries_left -= length;
        }
        usize::try_from(length).ok()
    }

    fn full_table(&mut self, function: &CostFunction, length: usize) -> Result<ExprId, Malformed> {
        let mut entries = vec![self.constant(function.default)?; length];
        for (values, cost) in function.rows() {
            let sizes = function.scope.iter().map(|&variable| self.network.sizes.of(variable));
            let position = sizes.zip(values).fold(0, |position, (size, value)| position * size + value);
            entries[position as usize] = self.constant(cost)?;
        }
        Ok(self.network.lookup(&function.scope, entries.into()))
    }

    /// The default, and for each other cost the difference times whether the tuple is one of those with it.
    fn add_exceptions(&mut self, function: &CostFunction, origin: Origin) -> Result<(), Malformed> {
        let last_costs: FxHashMap<&[i64], TupleCost> = function.rows().collect();
        let mut by_cost = BTreeMap::<TupleCost, Vec<i64>>::new();
        for (values, cost) in last_costs.into_iter().filter(|&(_, cost)| cost != function.default) {
            by_cost.entry(cost).or_default().extend(values);
        }
        if function.default.is_none() {
            let allowed: Vec<_> = by_cost.values().flatten().copied().collect();
            let is_allowed = self.is_among(&function.scope, &allowed);
            self.require(is_allowed, origin);
        }
        let base = function.default.unwrap_or(0);
        self.add_term(base, ExprId::TRUE)?;
        for (cost, rows) in by_cost.into_iter().filter(|&(cost, _)| cost != Some(base)) {
            let is_listed = self.is_among(&function.scope, &rows);
            if let Some(cost) = cost {
                self.add_term(cost - base, is_listed)?;
            } else {
                let is_allowed = self.network.graph.exprs.not(is_listed);
                self.require(is_allowed, origin);
            }
        }
        Ok(())
    }

    fn is_among(&mut self, scope: &[usize], rows: &[i64]) -> ExprId {
        if rows.is_empty() {
            return ExprId::FALSE;
        }
        let operands = self.network.operands(scope);
        let exprs = &mut self.network.graph.exprs;
        let table = exprs.table(Table::new(scope.len(), rows));
        exprs.global(Global::Table(operands, table))
    }

    fn constant(&mut self, cost: TupleCost) -> Result<ExprId, Malformed> {
        match cost {
            None => Ok(ExprId::UNDEFINED),
            Some(cost @ ..=LIMIT) => Ok(self.network.graph.exprs.constant(cost)),
            Some(_) => Err(Malformed::CostsTooLarge),
        }
    }

    /// Adds a cost that is undefined for the forbidden tuples.
    fn charge(&mut self, cost: ExprId, origin: Origin) -> Result<(), Malformed> {
        if self.network.graph.exprs.range(cost).is_empty() {
            self.require(ExprId::FALSE, origin);
            return Ok(());
        }
        let is_allowed = self.network.graph.exprs.defined(cost);
        self.require(is_allowed, origin);
        self.add_term(1, cost)
    }

    /// The operand is never negative.
    fn add_term(&mut self, coefficient: i64, operand: ExprId) -> Result<(), Malformed> {
        let extent = coefficient.abs().saturating_mul(self.network.graph.exprs.range(operand).high);
        let total = if coefficient < 0 { &mut self.losses } else { &mut self.gains };
        *total = total.checked_add(extent).filter(|&total| total <= LIMIT).ok_or(Malformed::CostsTooLarge)?;
        self.terms.push((coefficient, operand));
        Ok(())
    }

    fn require(&mut self, condition: ExprId, origin: Origin) {
        if condition != ExprId::TRUE {
            self.network.graph.constraints.push(Factor { expr: condition, origin });
        }
    }
}
