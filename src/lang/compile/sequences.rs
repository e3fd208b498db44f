//! Operations that read the order of a sequence, or of a list.

use std::sync::Arc;

use super::collections::as_collection;
use super::error::{Eval, EvalError};
use super::evaluator::{ModelEvaluator, defined};
use super::terms::{is_constant, term, void};
use crate::base::diagnostic::Span;
use crate::graph::{Collection, Expr, ExprId, IntSet, LIMIT, Optional, Relation};
use crate::lang::check::ir::{Builtin, CollectionForm, SequenceUses};
use crate::lang::value::{CollectionVal, Set, Sort, Val};

impl From<SequenceUses> for crate::graph::SequenceViews {
    fn from(SequenceUses { legs, positions, places, ends }: SequenceUses) -> Self {
        let (links, ranks) = (legs || !(positions || places), positions || places);
        Self { links, ranks, places: places || (ends && !links) }
    }
}

/// Turns the number of an element into the element.
enum Decoder {
    /// The numbers from `least` on are shifted.
    Shift {
        least: i64,
        by: i64,
        sort: Sort,
    },
    Lookup(Arc<[ExprId]>, Sort),
}

fn as_sequence(value: &Val) -> Option<(&CollectionVal, &Collection)> {
    as_collection(value).and_then(|it| Some((&**it, &**it.sequence.as_ref()?)))
}

impl ModelEvaluator<'_> {
    /// With `end` for the number 0, which is otherwise undefined.
    fn decoder(&mut self, collection: &CollectionVal, end: Option<&Val>, span: Span) -> Eval<Decoder> {
        if let Set::Range { of, low, .. } = &*collection.base
            && end.is_none_or(|end| end.as_int() == Some(low - 1))
        {
            let sort = of.clone();
            return Ok(Decoder::Shift { least: end.is_none().into(), by: low - 1, sort });
        }
        self.spend(collection.items.len() as u64, span)?;
        let none = void();
        let (ids, sort) = self.encode([end.unwrap_or(&none)].into_iter().chain(&*collection.items), span)?;
        Ok(Decoder::Lookup(self.graph.exprs.options(ids.into()), sort))
    }

    fn decode(&mut self, decoder: &Decoder, number: ExprId, span: Span) -> Eval<Val> {
        match decoder {
            Decoder::Shift { least, by, sort } => {
                let number = self.graph.exprs.within(number, *least, LIMIT);
                Ok(term(self.graph.exprs.shifted(number, *by), sort.clone()))
            }
            Decoder::Lookup(ids, sort) => self.select_encoded(number, ids.clone(), sort.clone(), span),
        }
    }

    fn element_numbered(&mut self, collection: &CollectionVal, number: ExprId, span: Span) -> Eval<Val> {
        if collection.items.is_empty() {
            return Ok(void());
        }
        let decoder = self.decoder(collection, None, span)?;
        self.decode(&decoder, number, span)
    }

    /// The option at a position from 0.
    fn among(&mut self, position: ExprId, options: &[ExprId], span: Span) -> Eval<ExprId> {
        if let Some(at) = self.graph.exprs.as_constant(position) {
            return Ok(options.get(at as usize).copied().unwrap_or(ExprId::UNDEFINED));
        }
        self.spend(options.len() as u64, span)?;
        Ok(self.graph.exprs.element(position, options.into()))
    }

    pub(super) fn element_at(&mut self, collection: &CollectionVal, place: &Val, span: Span) -> Eval<Val> {
        let (place, places) =
            (self.integer(place, span)?, collection.sequence.as_ref().map_or(&[][..], |it| &it.places));
        let position = self.graph.exprs.shifted(place, -1);
        let number = self.among(position, places, span)?;
        self.element_numbered(collection, number, span)
    }

    /// `first` or `last`.
    pub(super) fn end_of(&mut self, list: &Val, builtin: Builtin, span: Span) -> Eval<Val> {
        let is_first = builtin == Builtin::First;
        let Some((collection, Collection { links, size, .. })) = as_sequence(list) else {
            let items = self.items(list, span)?;
            let (item, function) = if is_first { (items.first(), "first") } else { (items.last(), "last") };
            return defined(item.cloned().ok_or_else(|| EvalError::NoItems { function }.at(span))?, span);
        };
        let exprs = &mut self.graph.exprs;
        let number = match links.split_first() {
            None => {
                return self.element_at(
                    collection,
                    &term(if is_first { ExprId::TRUE } else { *size }, Sort::Int),
                    span,
                );
            }
            Some((&first, _)) if is_first => first,
            Some((_, links)) => {
                let ends = (1..)
                    .zip(links)
                    .map(|(at, &link)| (at, exprs.compare(Relation::Equal, link, ExprId::FALSE)));
                let ends: Vec<_> = ends.collect();
                let sum = exprs.linear(&ends, 0);
                exprs.within(sum, 0, links.len() as i64)
            }
        };
        self.element_numbered(collection, number, span)
    }

    pub(super) fn position(&mut self, list: &Val, wanted: &Val, span: Span) -> Eval<Val> {
        if let Some((collection, sequence)) = as_sequence(list) {
            let position = self.position_in(&collection.base, wanted, span)?;
            let rank = self.among(position, &sequence.ranks, span)?;
            return Ok(term(self.graph.exprs.within(rank, 1, LIMIT), Sort::Int));
        }
        let items = self.items(list, span)?;
        if self.in_output || (is_constant(list) && is_constant(wanted)) {
            let at = items.iter().position(|item| item == wanted);
            return at
                .map(|at| Val::Int(at as i64 + 1))
                .ok_or_else(|| EvalError::NotAmong(wanted.quoted()).at(span));
        }
        let places = items.iter().zip(1..).map(|(item, place)| {
            Ok(Optional {
                when: self.compare(Relation::Equal, item, wanted, span)?,
                item: self.graph.exprs.constant(place),
            })
        });
        let places = places.collect::<Eval<_>>()?;
        Ok(term(self.graph.exprs.add(Expr::Min(places)), Sort::Int))
    }

    /// `ends` are where it starts from and where it goes to, or there are none.
    pub(super) fn legs(&mut self, list: &Val, ends: &[Val], span: Span) -> Eval<Val> {
        let leg = |from: &Val, to: Val| Val::Tuple([from.clone(), to].into());
        let Some((collection, sequence)) = as_sequence(list) else {
            let items = self.items(list, span)?;
            self.make(3 * (items.len() as u64 + 1), span)?;
            let ends = if items.is_empty() { &[] } else { ends };
            let stops = || ends.first().into_iter().chain(&*items).chain(ends.last());
            return Ok(Val::list(
                stops().zip(stops().skip(1)).map(|(from, to)| leg(from, to.clone())).collect(),
            ));
        };
        self.make(4 * sequence.links.len() as u64, span)?;
        let decoder = self.decoder(collection, ends.last(), span)?;
        let (mut items, mut conditions) = (Vec::new(), Vec::new());
        for (at, from) in (1..).zip(&*collection.items) {
            let (link, member) = (sequence.links[at], sequence.members[at - 1]);
            let others =
                IntSet::from_ranges([(1, at as i64 - 1), (at as i64 + 1, collection.items.len() as i64)]);
            conditions.push(if ends.is_empty() { self.graph.exprs.is_in(link, others) } else { member });
            items.push(leg(from, self.decode(&decoder, link, span)?));
        }
        if let Some((from, &first)) = ends.first().zip(sequence.links.first()) {
            let exprs = &mut self.graph.exprs;
            let is_used = exprs.range(first).low > 0;
            conditions.push(if is_used {
                ExprId::TRUE
            } else {
                exprs.compare(Relation::NotEqual, first, ExprId::FALSE)
            });
            items.push(leg(from, self.decode(&decoder, first, span)?));
        }
        let like = CollectionVal { form: CollectionForm::Legs, ..collection.clone() };
        Ok(self.derived_collection(&like, items, conditions).into())
    }

    /// Whether a sequence has the elements of another, or of a list, in the same order.
    pub(super) fn same_order(&mut self, a: &Val, b: &Val, span: Span) -> Eval<ExprId> {
        let (own, other) = if as_sequence(a).is_some() { (a, b) } else { (b, a) };
        let (size, expected): (_, Vec<_>) = match as_sequence(other) {
            Some((collection, sequence)) => {
                let ranked = collection.optional_items().zip(&sequence.ranks);
                (sequence.size, ranked.map(|(it, &rank)| (it.when, it.item.clone(), rank)).collect())
            }
            None => {
                let (items, exprs) = (self.items(other, span)?, &mut self.graph.exprs);
                let placed = items
                    .iter()
                    .zip(1..)
                    .map(|(item, place)| (ExprId::TRUE, item.clone(), exprs.constant(place)));
                let placed = placed.collect();
                (exprs.constant(items.len() as i64), placed)
            }
        };
        self.spend(expected.len() as u64, span)?;
        let own_size = as_collection(own).map_or(ExprId::UNDEFINED, |it| it.size);
        let mut parts = vec![self.graph.exprs.compare(Relation::Equal, own_size, size)];
        for (when, item, place) in expected {
            let position = self.position(own, &item, span)?;
            let is_there = self.compare(Relation::Equal, &position, &term(place, Sort::Int), span)?;
            parts.push(self.graph.exprs.implies(when, is_there));
        }
        Ok(self.graph.exprs.and(&parts))
    }
}
