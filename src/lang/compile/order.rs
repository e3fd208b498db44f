//! `sort`, `argmin` and `argmax`.

use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;
use super::terms::is_constant;
use crate::base::diagnostic::Span;
use crate::graph::{Expr, Optional, Relation};
use crate::lang::value::Val;

/// The pairs of positions that Batcher's merge exchange (1968) compares, in order.
fn comparators(size: usize) -> impl Iterator<Item = (usize, usize)> {
    let top = size.next_power_of_two() / 2;
    let halving = |from: usize| std::iter::successors(Some(from), |it| Some(it / 2)).take_while(|&it| it > 0);
    halving(top).flat_map(move |bit| {
        let merges = halving(top).take_while(move |&it| it > bit).map(move |it| (it - bit, bit));
        [(bit, 0)].into_iter().chain(merges).flat_map(move |(distance, side)| {
            (0..size - distance).filter(move |at| at & bit == side).map(move |at| (at, at + distance))
        })
    })
}

impl ModelEvaluator<'_> {
    /// Variables go through a sorting network of `min` and `max`. For each threshold that is a cardinality network, so
    /// bounds propagate from the items to the ranks and back (Eén and Sörensson 2006).
    pub(super) fn sort(&mut self, list: &Val, span: Span) -> Eval<Val> {
        let mut items = self.copies(list, span)?.into_owned();
        if self.in_output || items.iter().all(is_constant) {
            items.iter().try_for_each(|item| self.all_defined(item, span).map(drop))?;
            items.sort();
            return Ok(Val::list(items));
        }
        for (low, high) in comparators(items.len()) {
            self.spend(8, span)?;
            let pair = [items[low].clone(), items[high].clone()];
            (items[low], items[high]) = (self.extreme(&pair, false, span)?, self.extreme(&pair, true, span)?);
            self.all_defined(&items[high], span).and_then(|it| self.check_size(it, span))?;
        }
        Ok(Val::list(items))
    }

    pub(super) fn extreme_index(&mut self, array: &Val, greatest: bool, span: Span) -> Eval<Val> {
        let (indexes, items) = (self.indexes(array, span)?, self.items(array, span)?);
        if items.is_empty() {
            return Err(EvalError::NoItems { function: if greatest { "argmax" } else { "argmin" } }.at(span));
        }
        let extreme = self.extreme(&items, greatest, span)?;
        if let Some(at) = items.iter().position(|it| is_constant(&extreme) && *it == extreme) {
            return Ok(indexes.get(at as u64));
        }
        let positions = (0..).zip(&*items).map(|(at, item)| {
            Ok(Optional {
                when: self.compare(Relation::Equal, item, &extreme, span)?,
                item: self.graph.exprs.constant(at),
            })
        });
        let positions = positions.collect::<Eval<_>>()?;
        let first = self.graph.exprs.add(Expr::Min(positions));
        self.select(first, &Vec::from_iter(indexes.iter()), span)
    }
}

#[test]
fn the_network_sorts_every_list_of_zeros_and_ones() {
    for size in 0..=11 {
        for bits in 0..1_u32 << size {
            let mut items: Vec<_> = (0..size).map(|at| bits >> at & 1).collect();
            comparators(size)
                .for_each(|(a, b)| (items[a], items[b]) = (items[a].min(items[b]), items[a].max(items[b])));
            assert!(items.is_sorted(), "{size} items, {bits:b}");
        }
    }
}
