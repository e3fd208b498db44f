//! Operations on sets and sequences in which order plays no part. They take constants and collections alike.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::error::Eval;
use super::evaluator::ModelEvaluator;
use super::terms::{is_constant, term};
use crate::base::diagnostic::Span;
use crate::graph::{Collection, CollectionKind, ExprId, Optional, Relation};
use crate::lang::check::ir::{Builtin, CollectionForm};
use crate::lang::value::{CollectionVal, Set, Sort, Symbolic, Val};

pub(super) fn as_collection(value: &Val) -> Option<&Arc<CollectionVal>> {
    if let Val::Symbolic(Symbolic::Collection(collection)) = value { Some(collection) } else { None }
}

impl From<CollectionVal> for Val {
    fn from(collection: CollectionVal) -> Self {
        Self::Symbolic(Symbolic::Collection(Arc::new(collection)))
    }
}

/// What tells one set or array from every other, for as long as it lives.
pub(super) fn address(value: &Val) -> Option<usize> {
    match value {
        Val::Set(set) => Some(Arc::<Set>::as_ptr(set).addr()),
        Val::Array(array) => Some(Arc::as_ptr(array).addr()),
        _ => None,
    }
}

impl ModelEvaluator<'_> {
    /// The value of a declared collection. `items` are the elements of `base`.
    pub(super) fn declared_collection(
        &mut self,
        variables: Arc<Collection>,
        base: Arc<Set>,
        items: Arc<[Val]>,
    ) -> CollectionVal {
        let (conditions, size) = (self.graph.exprs.options(variables.members[..].into()), variables.size);
        let sequence = Some(variables).filter(|it| it.kind != CollectionKind::Set);
        let form = if sequence.is_some() { CollectionForm::Sequence } else { CollectionForm::Set };
        if let Some(&first) = sequence.as_ref().and_then(|it| it.links.first()) {
            self.sequence_sizes.insert(size, first);
        }
        CollectionVal { form, base, items, conditions, size, sequence }
    }

    /// Its size follows from the conditions.
    pub(super) fn derived_collection(
        &mut self,
        like: &CollectionVal,
        items: Vec<Val>,
        conditions: Vec<ExprId>,
    ) -> CollectionVal {
        let size = self.graph.exprs.linear(&conditions.iter().map(|&it| (1, it)).collect::<Vec<_>>(), 0);
        let conditions = self.graph.exprs.options(conditions.into());
        CollectionVal { items: items.into(), conditions, size, ..like.clone() }
    }

    /// Its items as a list in which each is optional.
    pub(super) fn optional_list(&mut self, collection: &CollectionVal, span: Span) -> Eval<Val> {
        self.make(3 * collection.items.len() as u64, span)?;
        let wrap = |Optional { when, item }: Optional<&Val>| {
            Val::Symbolic(Symbolic::Optional(when, Arc::new(item.clone())))
        };
        Ok(Val::list(collection.optional_items().map(wrap).collect()))
    }

    /// What a set, an array or a collection may hold.
    fn candidates(&mut self, container: &Val, span: Span) -> Eval<Vec<Optional<Val>>> {
        let Some(collection) = as_collection(container) else {
            return Ok(self.items(container, span)?.iter().cloned().map(Optional::always).collect());
        };
        self.spend(collection.items.len() as u64, span)?;
        Ok(collection.optional_items().map(|it| Optional { when: it.when, item: it.item.clone() }).collect())
    }

    pub(super) fn collection_contains(
        &mut self,
        collection: &CollectionVal,
        item: &Val,
        span: Span,
    ) -> Eval<ExprId> {
        if collection.form == CollectionForm::Legs {
            self.spend(collection.items.len() as u64, span)?;
            let each = collection.optional_items().map(|leg| {
                let is_it = self.compare(Relation::Equal, item, leg.item, span)?;
                Ok(self.graph.exprs.and(&[leg.when, is_it]))
            });
            return each.collect::<Eval<Vec<_>>>().map(|each| self.graph.exprs.or(&each));
        } else if is_constant(item) {
            return Ok(collection
                .base
                .position(item)
                .map_or(ExprId::FALSE, |at| collection.conditions[at as usize]));
        }
        let position = self.position_in(&collection.base, item, span)?;
        let member = self.select_encoded(position, collection.conditions.clone(), Sort::Bool, span)?;
        self.as_condition(&member, span)
    }

    pub(super) fn subset(&mut self, part: &Val, whole: &Val, span: Span) -> Eval<ExprId> {
        if let (Val::Set(part), Val::Set(whole)) = (part, whole) {
            let rest = self.combine_sets(Builtin::Difference, part, whole, span)?;
            return Ok(self.graph.exprs.constant(rest.is_empty().into()));
        }
        let mut parts = vec![self.all_defined(part, span)?, self.all_defined(whole, span)?];
        for Optional { when, item } in self.candidates(part, span)? {
            let is_inside = self.contains(whole, &item, span)?;
            parts.push(self.graph.exprs.implies(when, is_inside));
        }
        Ok(self.graph.exprs.and(&parts))
    }

    /// `==` or `!=` on a collection and a set, an array or another collection.
    pub(super) fn compare_collections(
        &mut self,
        relation: Relation,
        a: &Val,
        b: &Val,
        span: Span,
    ) -> Eval<ExprId> {
        let is_set = |it: &Val| {
            matches!(it, Val::Set(_)) || as_collection(it).is_some_and(|it| it.form == CollectionForm::Set)
        };
        let is_legs = |it: &Val| as_collection(it).is_some_and(|it| it.form == CollectionForm::Legs);
        // The legs of a sequence can be put in only one order.
        let same = if is_set(a) || is_set(b) || is_legs(a) {
            let both = [self.subset(a, b, span)?, self.subset(b, a, span)?];
            self.graph.exprs.and(&both)
        } else {
            self.same_order(a, b, span)?
        };
        let holds = if relation == Relation::Equal { same } else { self.graph.exprs.not(same) };
        let parts = [self.all_defined(a, span)?, self.all_defined(b, span)?, holds];
        Ok(self.graph.exprs.and(&parts))
    }

    /// The elements that a value may hold. An output has only its elements, so there the evaluator keeps its base.
    fn base_of(&mut self, value: &Val, span: Span) -> Eval<Arc<Set>> {
        match (as_collection(value), address(value).and_then(|it| self.bases.get(&it))) {
            (Some(collection), _) => Ok(collection.base.clone()),
            (_, Some((_, base))) => Ok(base.clone()),
            _ => self.as_set(value, span),
        }
    }

    /// In an output, gives a value that is made from others the base that it would have outside.
    pub(super) fn pass_base(&mut self, from: &Val, to: &Val) {
        if let Some(((_, base), to_address)) =
            address(from).and_then(|it| self.bases.get(&it)).cloned().zip(address(to))
        {
            self.bases.insert(to_address, (to.clone(), base));
        }
    }

    /// `union`, `intersection` or `difference`.
    pub(super) fn set_operation(&mut self, operation: Builtin, a: &Val, b: &Val, span: Span) -> Eval<Val> {
        let base = |this: &mut Self| {
            let (left, right) = (this.base_of(a, span)?, this.base_of(b, span)?);
            if operation == Builtin::Difference {
                Ok(left)
            } else {
                this.combine_sets(operation, &left, &right, span).map(Arc::new)
            }
        };
        let Some(like) = as_collection(a).or(as_collection(b)) else {
            let (left, right) = (self.as_set(a, span)?, self.as_set(b, span)?);
            let result = Val::from(self.combine_sets(operation, &left, &right, span)?);
            if [a, b].into_iter().filter_map(address).any(|it| self.bases.contains_key(&it)) {
                let base = base(self)?;
                self.bases.extend(address(&result).map(|it| (it, (result.clone(), base))));
            }
            return Ok(result);
        };
        let base = base(self)?;
        self.make(base.len(), span)?;
        let mut conditions = Vec::new();
        for element in base.iter() {
            let (left, right) = (self.contains(a, &element, span)?, self.contains(b, &element, span)?);
            let exprs = &mut self.graph.exprs;
            let right = if operation == Builtin::Difference { exprs.not(right) } else { right };
            conditions.push(if operation == Builtin::Union {
                exprs.or(&[left, right])
            } else {
                exprs.and(&[left, right])
            });
        }
        let like = CollectionVal { form: CollectionForm::Set, base, sequence: None, ..(**like).clone() };
        Ok(self.derived_collection(&like, like.base.iter().collect(), conditions).into())
    }

    /// `disjoint`, or with `covers` `partition`.
    pub(super) fn exclusive(&mut self, family: &Val, covers: bool, span: Span) -> Eval<ExprId> {
        let mut holders = BTreeMap::<Val, Vec<(i64, ExprId)>>::new();
        for member in self.items(family, span)?.iter() {
            let base = self.base_of(member, span)?;
            let set = if as_collection(member).is_some() {
                member.clone()
            } else {
                Val::Set(self.as_set(member, span)?)
            };
            self.make(base.len(), span)?;
            for element in base.iter() {
                let is_there = self.contains(&set, &element, span)?;
                holders.entry(element).or_default().push((1, is_there));
            }
        }
        let (exprs, relation) =
            (&mut self.graph.exprs, if covers { Relation::Equal } else { Relation::LessOrEqual });
        let each = holders.into_values().filter(|it| covers || it.len() > 1).map(|holders| {
            let count = exprs.linear(&holders, 0);
            exprs.compare(relation, count, ExprId::TRUE)
        });
        let each: Vec<_> = each.collect();
        Ok(exprs.and(&each))
    }

    pub(super) fn collection_size(&self, collection: &CollectionVal) -> Val {
        term(collection.size, Sort::Int)
    }

    /// A comparison of a sequence's size that only asks whether it is empty, as one of its first element. A fixed
    /// cost for each route is then a cost of its first leg.
    pub(super) fn emptiness(&mut self, relation: Relation, a: ExprId, b: ExprId) -> Option<ExprId> {
        let (size, other) = if self.sequence_sizes.contains_key(&a) { (a, b) } else { (b, a) };
        let (first, other) = (*self.sequence_sizes.get(&size)?, self.graph.exprs.as_constant(other)?);
        let most = Some(self.graph.exprs.range(size)).filter(|it| it.low == 0)?.high;
        let holds = |it: i64| if size == a { relation.holds(it, other) } else { relation.holds(other, it) };
        let splits_at_zero = [1, most, other.clamp(1, most)].into_iter().all(|it| holds(it) != holds(0));
        let relation = if holds(0) { Relation::Equal } else { Relation::NotEqual };
        splits_at_zero.then(|| self.graph.exprs.compare(relation, first, ExprId::FALSE))
    }
}
