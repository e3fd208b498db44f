//! Generators, `for` headers and the brackets of declarations.

use std::sync::Arc;

use super::collections::as_collection;
use super::convert::length;
use super::error::{Eval, Halt};
use super::evaluator::ModelEvaluator;
use super::limits::SizeLimit;
use super::terms::void;
use crate::base::diagnostic::Span;
use crate::graph::ExprId;
use crate::lang::check::ir::{IrExpr, LoopClause, Loops, Pattern, SlotId};
use crate::lang::value::{ArrayVal, CollectionVal, Shape, Symbolic, Val};

/// A loop of this many rounds is worth a look at the clauses inside it before it starts.
const LONG_LOOP: u64 = 100;

/// Whatever loops run on: the evaluator itself, or the compiler that owns it.
pub(super) trait Host<'a> {
    fn evaluator(&mut self) -> &mut ModelEvaluator<'a>;
}

impl<'a> Host<'a> for ModelEvaluator<'a> {
    fn evaluator(&mut self) -> &mut ModelEvaluator<'a> {
        self
    }
}

/// Where a loop stands.
#[derive(Clone, Default)]
pub(super) struct Round {
    /// The current element of each clause.
    elements: Vec<Val>,
    pub(super) steps: Vec<RoundStep>,
    /// What must hold of the variables for it to take place.
    pub(super) conditions: Vec<ExprId>,
}

/// Where one clause stands.
#[derive(Clone, Debug)]
pub(super) struct RoundStep {
    pub(super) collection: Option<Arc<CollectionVal>>,
    pub(super) position: u64,
}

/// Runs `body` for each binding of the clauses that no constant filter rules out.
pub(super) fn for_each_round<'a, H: Host<'a>>(
    host: &mut H,
    clauses: &[LoopClause],
    round: &mut Round,
    body: &mut impl FnMut(&mut H, &Round) -> Eval<()>,
) -> Eval<()> {
    let Some((clause, inner)) = clauses.split_first() else { return body(host, round) };
    let span = clause.source.span;
    let source = host.evaluator().evaluate(&clause.source)?;
    let length = length(&source, span)?;
    host.evaluator().spend(length, span)?;
    if length >= LONG_LOOP && !inner.is_empty() && clause.filter.is_none() {
        host.evaluator().unbind(&clause.pattern.slots());
        host.evaluator().foresee(length, inner)?;
    }
    let (open_conditions, collection) = (round.conditions.len(), as_collection(&source));
    for position in 0..length {
        let element = match &source {
            Val::Set(set) => set.get(position),
            _ if let Some(collection) = collection => {
                round
                    .conditions
                    .extend(Some(collection.conditions[position as usize]).filter(|&it| it != ExprId::TRUE));
                collection.items[position as usize].clone()
            }
            other => other.parts().map_or(Val::Undefined, |items| items[position as usize].clone()),
        };
        round.steps.push(RoundStep { collection: collection.cloned(), position });
        host.evaluator().collection_loops += usize::from(collection.is_some());
        let mut run = || {
            if host.evaluator().enter(clause, element.clone(), round)? {
                for_each_round(host, inner, round, body)?;
            }
            Ok(())
        };
        let outcome = run();
        host.evaluator().collection_loops -= usize::from(collection.is_some());
        outcome.map_err(|halt| host.evaluator().in_round(halt, &clause.pattern))?;
        round.elements.pop();
        round.steps.pop();
        round.conditions.truncate(open_conditions);
    }
    Ok(())
}

impl Loops {
    pub(super) fn slots(&self) -> Vec<SlotId> {
        self.clauses.iter().flat_map(|clause| clause.pattern.slots()).collect()
    }
}

/// Appends a value's parts, with tuples spread, as an array's indexes.
pub(super) fn spread(value: &Val, indexes: &mut impl Extend<Val>) {
    match value {
        Val::Tuple(parts) => parts.iter().for_each(|part| spread(part, indexes)),
        _ => indexes.extend([value.clone()]),
    }
}

impl ModelEvaluator<'_> {
    /// Refuses at once a loop that must pass the limit, because the sets inside it are the same in every round.
    pub(super) fn foresee<'c>(
        &mut self,
        mut rounds: u64,
        clauses: impl IntoIterator<Item = &'c LoopClause>,
    ) -> Eval<()> {
        for clause in clauses {
            let held = self.usage.elements;
            let source = self.evaluate(&clause.source);
            self.usage.elements = held;
            // Any failure comes again when the loop runs, with its bindings.
            let Ok(Val::Set(set)) = source else { break };
            rounds = rounds.saturating_mul(set.len());
            SizeLimit::Steps.check(rounds, clause.source.span)?;
            if clause.filter.is_some() {
                break;
            }
            self.unbind(&clause.pattern.slots());
        }
        Ok(())
    }

    /// Binds one element, and tells whether the round may take part.
    fn enter(&mut self, clause: &LoopClause, mut element: Val, round: &mut Round) -> Eval<bool> {
        self.spend(0, clause.source.span)?;
        if let Val::Symbolic(Symbolic::Optional(when, item)) = &element {
            round.conditions.push(*when);
            element = (**item).clone();
        }
        self.bind(&clause.pattern, &element);
        round.elements.push(element);
        match clause.filter.as_ref().map_or(Ok(ExprId::TRUE), |filter| self.condition(filter))? {
            ExprId::FALSE => return Ok(false),
            ExprId::TRUE => {}
            open => round.conditions.push(open),
        }
        Ok(true)
    }

    fn in_round(&self, halt: Halt, pattern: &Pattern) -> Halt {
        halt.with(|fault| fault.bindings.extend(self.bindings(&pattern.slots()).into_iter().rev()))
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, value: &Val) {
        match (pattern, value) {
            (Pattern::Ignore, _) => {}
            (Pattern::Bind(slot), _) => self.write(*slot, value.clone()),
            (Pattern::Tuple(patterns), Val::Tuple(parts)) => {
                patterns.iter().zip(&**parts).for_each(|(pattern, part)| self.bind(pattern, part));
            }
            (Pattern::Tuple(patterns), _) => {
                let undefined = if self.in_output { Val::Undefined } else { void() };
                patterns.iter().for_each(|pattern| self.bind(pattern, &undefined));
            }
        }
    }

    pub(super) fn unbind(&mut self, slots: &[SlotId]) {
        slots.iter().for_each(|slot| self.slots[slot.0 as usize] = None);
    }

    pub(super) fn generate(&mut self, item: &IrExpr, loops: &Loops) -> Eval<Vec<Val>> {
        let mut items = Vec::new();
        for_each_round(self, &loops.clauses, &mut Round::default(), &mut |this, round| {
            let value = this.evaluate_item(item)?;
            this.hold(if round.conditions.is_empty() { 1 } else { 3 }, loops.span)?;
            items.push(match &round.conditions[..] {
                [] => value,
                open => Val::Symbolic(Symbolic::Optional(this.graph.exprs.and(open), Arc::new(value))),
            });
            Ok(())
        })?;
        self.check_nested(&items, loops.span)?;
        Ok(items)
    }

    /// The indexes that a declaration's brackets give. `rank` is needed only if a sparse array is empty.
    pub(super) fn shape(&mut self, loops: &Loops, rank: usize) -> Eval<Arc<Shape>> {
        if !loops.sparse {
            let sets = loops.clauses.iter().map(|clause| self.constant_set(&clause.source));
            return Ok(Arc::new(Shape::Dense(sets.collect::<Eval<_>>()?)));
        }
        let (mut keys, mut rank) = (Vec::new(), rank);
        for_each_round(self, &loops.clauses, &mut Round::default(), &mut |this, round| {
            let before = keys.len();
            round.elements.iter().for_each(|element| spread(element, &mut keys));
            rank = keys.len() - before;
            this.hold(rank as u64, loops.span)
        })?;
        Ok(Arc::new(Shape::Sparse { rank, keys }))
    }

    /// Runs `body` for each element of a declaration, with its named indexes bound.
    pub(super) fn for_each_element<T>(
        &mut self,
        loops: &Loops,
        shape: &Shape,
        mut body: impl FnMut(&mut Self, usize) -> Eval<T>,
    ) -> Eval<Vec<T>> {
        self.hold(shape.len() as u64, loops.span)?;
        let mut results = Vec::with_capacity(shape.len());
        let Shape::Dense(sets) = shape else {
            for_each_round(self, &loops.clauses, &mut Round::default(), &mut |this, _| {
                body(this, results.len()).map(|result| results.push(result))
            })?;
            return Ok(results);
        };
        for position in 0..shape.len() {
            self.spend(1, loops.span)?;
            let mut rest = position as u64;
            for (clause, set) in loops.clauses.iter().zip(sets).rev() {
                self.bind(&clause.pattern, &set.get(rest % set.len()));
                rest /= set.len();
            }
            let in_rounds = |this: &Self, halt| {
                loops.clauses.iter().rev().fold(halt, |halt, clause| this.in_round(halt, &clause.pattern))
            };
            results.push(body(self, position).map_err(|halt| in_rounds(self, halt))?);
        }
        Ok(results)
    }

    /// One result for all elements if `body` reads none of the named indexes, and otherwise one for each.
    pub(super) fn once_or_for_each<T>(
        &mut self,
        array: Option<(&Loops, &Shape)>,
        mut body: impl FnMut(&mut Self) -> Eval<T>,
    ) -> Eval<Vec<T>> {
        let Some((loops, shape)) = array else { return Ok(vec![body(self)?]) };
        self.unbind(&loops.slots());
        match body(self) {
            Ok(result) => Ok(vec![result]),
            Err(halt) if shape.len() > 0 && !matches!(halt, Halt::Unavailable) => Err(halt),
            Err(_) => self.for_each_element(loops, shape, |this, _| body(this)),
        }
    }

    /// The value of a `let` or an `output`.
    pub(super) fn definition(
        &mut self,
        indexes: Option<&Loops>,
        rank: usize,
        value: &IrExpr,
        span: Span,
    ) -> Eval<Val> {
        let Some(loops) = indexes else { return self.evaluate(value) };
        let shape = self.shape(loops, rank)?;
        SizeLimit::Elements.check(shape.len() as u64, span)?;
        let items = self.for_each_element(loops, &shape, |this, _| this.evaluate_item(value))?;
        self.check_nested(&items, span)?;
        Ok(ArrayVal { shape, items }.into())
    }
}
