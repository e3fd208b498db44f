//! Propagates bounds over all the integers, through the constraints that have an unbounded variable.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::super::builtins::fixed;
use super::super::items::{Constraint, FznItems, FznValue};
use super::super::predicates::{FznKind, FznOp, GlobalKind, Reification};
use super::functions;
use super::rows::{IntRow, eliminate};
use crate::graph::{Bounds, IntSet, LIMIT, Relation};

/// A cycle can move a finite bound for ever, so only so many of a variable's moves are passed on.
const MOST_MOVES: u32 = 32;

/// An end at the limit is how `infinity` is read.
pub(super) fn bounds_of_set(set: &IntSet) -> Bounds {
    let Some((low, high)) = set.bounds() else { return Bounds::between(1, 0) };
    let low = if low == -LIMIT { -Bounds::INFINITY } else { low.into() };
    Bounds::new(low, if high == LIMIT { Bounds::INFINITY } else { high.into() })
}

pub(super) fn declared_bounds(items: &FznItems) -> Vec<Bounds> {
    items.variables.iter().map(|it| it.domain.as_ref().map_or(Bounds::ALL, bounds_of_set)).collect()
}

/// Narrows the bounds of the variables without losing a solution. `None` if there is none.
pub(super) fn infer(items: &FznItems, bounds: Vec<Bounds>) -> Option<Vec<Bounds>> {
    if bounds.iter().any(|it| it.is_empty()) {
        return None;
    }
    let mut inference =
        BoundsInference { items, rules: Vec::new(), store: Store { bounds, moved: Vec::new() } };
    for constraint in items.constraints.iter().filter(|it| items.has_unbounded(it)) {
        inference.add(constraint)?;
    }
    inference.propagate()?;
    let rows =
        inference.rules.iter().filter_map(|it| if let BoundsRule::Row(row) = it { Some(row) } else { None });
    let implied = eliminate(rows, &inference.store.bounds);
    if !implied.is_empty() {
        inference.rules.extend(implied.into_iter().map(BoundsRule::Row));
        inference.propagate()?;
    }
    Some(inference.store.bounds)
}

pub(super) struct Store {
    pub(super) bounds: Vec<Bounds>,
    /// The variables that have narrowed, each with whether it lost an infinite end.
    moved: Vec<(usize, bool)>,
}

impl Store {
    pub(super) fn of(&self, value: FznValue) -> Bounds {
        value
            .variable()
            .map_or_else(|| Bounds::between(fixed(value), fixed(value)), |index| self.bounds[index])
    }

    /// `None`, here and in all that narrows, means that no value is left.
    pub(super) fn narrow(&mut self, value: FznValue, to: Bounds) -> Option<()> {
        match value.variable() {
            Some(index) => self.narrow_variable(index, to),
            None => to.contains(fixed(value).into()).then_some(()),
        }
    }

    pub(super) fn narrow_variable(&mut self, index: usize, to: Bounds) -> Option<()> {
        let (old, new) = (self.bounds[index], self.bounds[index].intersection(to));
        if new != old {
            let infinite = |it: Bounds| [it.low, it.high].map(|end| end.abs() == Bounds::INFINITY);
            self.moved.push((index, infinite(old) != infinite(new)));
            self.bounds[index] = new;
        }
        (!new.is_empty()).then_some(())
    }
}

enum BoundsRule<'a> {
    Row(IntRow),
    Function(FznOp, &'a [FznValue]),
}

struct BoundsInference<'a> {
    items: &'a FznItems<'a>,
    rules: Vec<BoundsRule<'a>>,
    store: Store,
}

impl<'a> BoundsInference<'a> {
    /// Adds what is certain of a constraint, which is nothing if it depends on an open Boolean.
    fn add(&mut self, constraint: &Constraint) -> Option<()> {
        let (items, kind) = (self.items, constraint.predicate.kind);
        let (arguments, holds) = match (constraint.predicate.form, items.slice(constraint.arguments)) {
            (Reification::Plain, arguments) => (arguments, true),
            (_, [arguments @ .., flag]) if self.store.of(*flag).low == 1 => (arguments, true),
            (Reification::Reified, [arguments @ .., flag]) if self.store.of(*flag).high == 0 => {
                (arguments, false)
            }
            _ => return Some(()),
        };
        match kind {
            FznKind::Compare(relation) | FznKind::Linear(relation) => {
                self.add_relation(&items.difference(kind, arguments), relation, holds);
            }
            _ if !holds => {}
            FznKind::In => self.store.narrow(arguments[0], bounds_of_set(items.set(arguments[1])?))?,
            FznKind::Function(FznOp::Plus) => {
                let terms = [(1, arguments[0]), (1, arguments[1]), (-1, arguments[2])];
                self.add_relation(&terms, Relation::Equal, true);
            }
            FznKind::Function(function) => {
                let (result, operands) = function.split(arguments);
                // The result is at least each operand, at most each, or at least the magnitude.
                let signs: &[(i64, i64)] = match function {
                    FznOp::Max | FznOp::ArrayMax => &[(1, -1)],
                    FznOp::Min | FznOp::ArrayMin => &[(-1, 1)],
                    FznOp::Abs | FznOp::Times if operands.first() == operands.last() => &[(1, -1), (-1, -1)],
                    _ => &[],
                };
                for &(own, other) in signs {
                    for &operand in operands.iter().flat_map(|it| items.elements(it)) {
                        self.add_relation(&[(own, operand), (other, result)], Relation::LessOrEqual, true);
                    }
                }
                self.rules.push(BoundsRule::Function(function, arguments));
            }
            FznKind::Global(global) => self.add_global(global, arguments)?,
            _ => {}
        }
        Some(())
    }

    /// Says whether a sum has this relation to 0.
    fn add_relation(&mut self, terms: &[(i64, FznValue)], relation: Relation, holds: bool) {
        let sides: &[(i128, i128)] = match (relation, holds) {
            (Relation::LessOrEqual, true) => &[(1, 0)],
            (Relation::Less, true) => &[(1, -1)],
            (Relation::LessOrEqual, false) => &[(-1, -1)],
            (Relation::Less, false) => &[(-1, 0)],
            (Relation::Equal, true) | (Relation::NotEqual, false) => &[(1, 0), (-1, 0)],
            (Relation::Equal, false) | (Relation::NotEqual, true) => &[],
        };
        self.rules.extend(
            sides.iter().filter_map(|&(sign, most)| IntRow::of(terms, sign, most)).map(BoundsRule::Row),
        );
    }

    fn add_global(&mut self, global: GlobalKind, arguments: &[FznValue]) -> Option<()> {
        let (items, store) = (self.items, &mut self.store);
        let mut narrow =
            |at: usize, to| items.elements(&arguments[at]).iter().try_for_each(|&it| store.narrow(it, to));
        let indices = |array: usize| {
            let first = i128::from(fixed(arguments[array + 1]));
            Bounds::new(first, first + items.elements(&arguments[array]).len() as i128 - 1)
        };
        match global {
            GlobalKind::Circuit | GlobalKind::Subcircuit => narrow(0, indices(0)),
            GlobalKind::Inverse => narrow(0, indices(2)).and_then(|()| narrow(2, indices(0))),
            GlobalKind::Regular => narrow(0, Bounds::between(1, fixed(arguments[2]))),
            GlobalKind::NoOverlap => narrow(1, Bounds::at_least(0)),
            GlobalKind::NoOverlap2d => (2..4).try_for_each(|at| narrow(at, Bounds::at_least(0))),
            GlobalKind::Cumulative => (1..4).try_for_each(|at| narrow(at, Bounds::at_least(0))),
            GlobalKind::Table => {
                let (operands, cells) = (items.elements(&arguments[0]), items.elements(&arguments[1]));
                operands.iter().enumerate().try_for_each(|(at, &operand)| {
                    let column = cells.iter().skip(at).step_by(operands.len());
                    let hull = column.map(|&cell| store.of(cell)).reduce(Bounds::hull)?;
                    store.narrow(operand, hull)
                })
            }
            GlobalKind::AllDifferent | GlobalKind::AllDifferentExceptZero | GlobalKind::Lex { .. } => {
                Some(())
            }
        }
    }

    fn variables(&self, rule: &BoundsRule) -> Vec<usize> {
        match rule {
            BoundsRule::Row(row) => row.terms.iter().map(|term| term.0).collect(),
            BoundsRule::Function(_, arguments) => self.items.variables_in(arguments).collect(),
        }
    }

    /// Short rules go first, so that a long sum waits until a chain of them has settled.
    fn propagate(&mut self) -> Option<()> {
        let (mut users, mut ranks) = (vec![Vec::new(); self.store.bounds.len()], Vec::new());
        for (at, rule) in self.rules.iter().enumerate() {
            let variables = self.variables(rule);
            ranks.push((variables.len() | 3).ilog2());
            variables.into_iter().for_each(|index| users[index].push(at));
        }
        let mut queue: BinaryHeap<_> = (0..ranks.len()).map(|at| Reverse((ranks[at], at, at))).collect();
        let (mut is_queued, mut moves, mut clock) =
            (vec![true; ranks.len()], vec![0; users.len()], ranks.len());
        while let Some(Reverse((_, _, at))) = queue.pop() {
            is_queued[at] = false;
            match &self.rules[at] {
                BoundsRule::Row(row) => row.narrow(&mut self.store)?,
                BoundsRule::Function(function, arguments) => {
                    functions::narrow(*function, arguments, self.items, &mut self.store)?;
                }
            }
            for (index, is_leap) in self.store.moved.drain(..) {
                moves[index] = if is_leap { 0 } else { moves[index] + 1 };
                for &user in users[index].iter().take_while(|_| moves[index] <= MOST_MOVES) {
                    if !std::mem::replace(&mut is_queued[user], true) {
                        clock += 1;
                        queue.push(Reverse((ranks[user], clock, user)));
                    }
                }
            }
        }
        Some(())
    }
}
