//! An assignment, and what it breaks.

use fastrand::Rng;

use super::agenda::{Agenda, Penalty, RuleId, UNIT, UNPLACED};
use super::distance::{distance, for_each_input, grade, stride};
use super::domains::AllowedValues;
use super::gaps::Gaps;
use super::goal::ObjectiveCut;
use super::groups::Groups;
use super::invariants::Invariants;
use super::rules::{Expectation, RuleSet};
use super::wiring::{Watcher, Wiring};
use crate::base::LocalParams;
use crate::graph::{ExprId, Graph, Optional, VarId};
use crate::presolve::Presolved;

pub(super) struct Condition {
    /// `None` for the goal.
    pub(super) source: Option<(ExprId, Expectation)>,
    stride: f64,
    pub(super) grade: u64,
    pub(super) weight: u32,
}

/// Gaps and direct items ignore a variable that is unplaced. The network has a value for it all the same.
pub(super) struct Configuration<'a> {
    pub(super) graph: &'a Graph,
    pub(super) params: &'a LocalParams,
    pub(super) domains: AllowedValues,
    pub(super) assignment: Vec<i64>,
    pub(super) groups: Groups,
    pub(super) gaps: Gaps,
    pub(super) network: Invariants<'a>,
    /// The last is the goal.
    pub(super) conditions: Vec<Condition>,
    pub(super) goal: ObjectiveCut<'a>,
    pub(super) agenda: Agenda,
    /// The sum over the conditions.
    grades: u128,
    has_indirect_items: bool,
    /// Whether the last change in the network concerned some rules, and left them all kept.
    pub(super) is_clean: bool,
}

impl<'a> Configuration<'a> {
    pub(super) fn new(presolved: &Presolved<'a>, params: &'a LocalParams, random: &mut Rng) -> Self {
        let (graph, reach) = (presolved.graph, (params.local_levels, params.local_few_parts));
        let (exprs, variables) = (&graph.exprs, graph.domains.len());
        let RuleSet { domains, groups, gaps, conditions } = RuleSet::of(presolved);
        let (groups, gaps) =
            (Groups::new(exprs, &groups, variables, params, random), Gaps::new(gaps, variables));
        let mut watched = Vec::new();
        for (item, at) in groups.items.iter().zip(0..).filter(|(item, _)| !item.is_direct) {
            watched.extend([item.source.when, item.source.item].map(|id| (id, Watcher::Item(at))));
        }
        let has_indirect_items = !watched.is_empty();
        for (&(id, demand), at) in conditions.iter().zip(0..) {
            let mut watch = |input| watched.push((input, Watcher::Condition(at)));
            if demand == Expectation::Weight {
                watch(id)
            } else {
                for_each_input(exprs, id, reach, &mut watch)
            }
        }
        watched.extend(ObjectiveCut::inputs(graph).zip((0..).map(Watcher::Goal)));
        let wiring =
            Wiring::new(graph, conditions.iter().map(|&(id, _)| id), &watched, params.local_few_operands);
        let mut network = Invariants::new(graph, wiring, |variable| match graph.hint.get(variable.index()) {
            Some(&Some(hinted)) => hinted,
            _ => domains.any(variable, random),
        });
        network.alerted.extend(watched.iter().map(|&(_, watcher)| watcher));
        network.alerted.extend((0..conditions.len() as u32).map(Watcher::Condition));
        let conditions = conditions.into_iter().map(Some).chain([None]).map(|source| {
            let stride = source.map_or(1.0, |(id, _)| stride(exprs, id, params.local_levels, true));
            Condition { source, stride, grade: 0, weight: 1 }
        });
        let conditions: Vec<_> = conditions.collect();
        let mut state = Self {
            graph,
            params,
            domains,
            assignment: vec![UNPLACED; variables],
            agenda: Agenda::new(groups.items.len(), gaps.all.len(), conditions.len()),
            groups,
            gaps,
            network,
            conditions,
            goal: ObjectiveCut::new(graph, params.local_levels),
            grades: 0,
            has_indirect_items,
            is_clean: false,
        };
        state.answer_alerts();
        state
    }

    /// The sum of the grades of all rules, without their weights.
    pub(super) fn violation(&self) -> u128 {
        self.grades + u128::from(self.groups.surplus + self.gaps.broken) * u128::from(UNIT)
    }

    /// Whether a move within the domains could break a rule that reads the network.
    pub(super) fn heeds_network(&self) -> bool {
        self.conditions.len() > 1 || self.has_indirect_items || !self.goal.is_assured
    }

    /// Whether a change in the network could lower the cost.
    pub(super) fn may_gain_in_network(&self) -> bool {
        self.grades > 0 || (self.has_indirect_items && self.groups.surplus > 0)
    }

    pub(super) fn is_broken(&self, rule: RuleId) -> bool {
        match rule {
            RuleId::Item(item) => self.groups.is_broken(item),
            RuleId::Gap(gap) => self.gaps.is_broken(gap, &self.assignment),
            RuleId::Condition(at) => self.conditions[at as usize].grade > 0,
        }
    }

    pub(super) fn draw_broken(&mut self, random: &mut Rng) -> Option<RuleId> {
        while let Some(at) = self.agenda.draw(self.params, random) {
            if self.is_broken(self.agenda.listed[at]) {
                return Some(self.agenda.listed[at]);
            }
            self.agenda.remove(at);
        }
        None
    }

    /// How many gaps and direct items a variable has.
    pub(super) fn degree(&self, variable: VarId) -> usize {
        self.groups.degree(variable) + self.gaps.degree(variable)
    }

    /// The weight of the gaps and direct items that a value would break.
    pub(super) fn price(&mut self, variable: VarId, value: i64) -> i64 {
        self.network.steps += 1 + self.degree(variable) as u64;
        self.groups.price(variable, value, value == self.assignment[variable.index()])
            + self.gaps.price(variable, value, &self.assignment)
    }

    /// Gives the change in cost. The value lies in the declared domain.
    pub(super) fn assign(&mut self, variable: VarId, value: i64) -> Penalty {
        self.network.steps += 4 + self.degree(variable) as u64;
        let direct = self.groups.shift(variable, value, &mut self.agenda)
            + self.gaps.shift(variable, value, &self.assignment, &mut self.agenda);
        self.assignment[variable.index()] = value;
        Penalty::from(direct) * Penalty::from(UNIT) + self.assign_in_network(variable, value)
    }

    /// The part of `assign` that `price` does not foresee. Whoever tries a value must put the old one back.
    pub(super) fn assign_in_network(&mut self, variable: VarId, value: i64) -> Penalty {
        self.network.set(variable, value);
        self.is_clean = false;
        if self.network.alerted.is_empty() { 0 } else { self.answer_alerts() }
    }

    fn answer_alerts(&mut self) -> Penalty {
        let mut alerted = std::mem::take(&mut self.network.alerted);
        self.network.steps += 2 * alerted.len() as u64;
        alerted.sort_unstable();
        alerted.dedup();
        let mut change = 0;
        for &watcher in &alerted {
            let valuation = &self.network.valuation;
            match watcher {
                Watcher::Item(at) => {
                    let Optional { when, item } = self.groups.items[at as usize].source;
                    let value = valuation.int(item).filter(|_| valuation.holds(when)).unwrap_or(UNPLACED);
                    change +=
                        Penalty::from(self.groups.put(at, value, &mut self.agenda)) * Penalty::from(UNIT);
                }
                Watcher::Condition(at) => change += self.regrade(at as usize),
                Watcher::Goal(input) => self.goal.update(input as usize, valuation),
            }
        }
        if let Some(Watcher::Goal(_)) = alerted.last() {
            change += self.regrade(self.conditions.len() - 1);
        }
        self.is_clean = !alerted.iter().any(|&watcher| {
            self.is_broken(match watcher {
                Watcher::Item(at) => RuleId::Item(at),
                Watcher::Condition(at) => RuleId::Condition(at),
                Watcher::Goal(_) => RuleId::Condition(self.conditions.len() as u32 - 1),
            })
        });
        alerted.clear();
        self.network.alerted = alerted;
        change
    }

    pub(super) fn fresh_grade(&self, condition: &Condition) -> u64 {
        match condition.source {
            Some((id, Expectation::Truth(truth))) => {
                let reach = (self.params.local_levels, self.params.local_few_parts);
                grade(distance(&self.network, id, truth, reach).into(), condition.stride)
            }
            Some((id, Expectation::Weight)) => {
                self.network.valuation.log10_weight(&self.graph.exprs, id).map_or(UNIT, |_| 0)
            }
            None => self.goal.grade(),
        }
    }

    fn regrade(&mut self, at: usize) -> Penalty {
        let new = self.fresh_grade(&self.conditions[at]);
        let old = std::mem::replace(&mut self.conditions[at].grade, new);
        if old == 0 && new > 0 {
            self.agenda.add(RuleId::Condition(at as u32));
        }
        self.grades = self.grades + u128::from(new) - u128::from(old);
        (Penalty::from(new) - Penalty::from(old)) * Penalty::from(self.conditions[at].weight)
    }

    /// Makes the present assignment the one to beat. It may then lie outside the domains.
    pub(super) fn raise_goal(&mut self) {
        self.goal.raise(&mut self.domains);
        self.regrade(self.conditions.len() - 1);
    }
}
