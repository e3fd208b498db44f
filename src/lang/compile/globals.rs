//! Global constraints, from the language's arguments to the graph's.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::aggregates::{have_codes, optional};
use super::convert::unknown_shape;
use super::error::{Eval, EvalError};
use super::evaluator::ModelEvaluator;

use super::terms::is_constant;
use crate::base::diagnostic::Span;
use crate::graph::{Adjacency, Automaton, ExprId, Global, Interval, Optional, Relation};
use crate::lang::check::ir::Builtin;
use crate::lang::value::{Set, Sort, Val};

/// A nested tuple as an array's index, which has no nesting.
fn flattened(value: &Val) -> Val {
    fn leaves(value: &Val) -> Vec<Val> {
        value.parts().map_or_else(|| vec![value.clone()], |parts| parts.iter().flat_map(leaves).collect())
    }
    if value.parts().is_some() { Val::Tuple(leaves(value).into()) } else { value.clone() }
}

impl ModelEvaluator<'_> {
    pub(super) fn global(&mut self, builtin: Builtin, arguments: &[Val], span: Span) -> Eval<ExprId> {
        let first = &arguments[0];
        let items = self.items(first, span)?;
        let interval = |start, length| Interval { start, length };
        let global = match builtin {
            Builtin::AllDifferent if self.share_codes(&items) => {
                Global::AllDifferent(self.encode_optional(&items, span)?.0)
            }
            Builtin::AllDifferent if let Some(codes) = self.tuple_codes(&items) => {
                Global::AllDifferent(codes)
            }
            Builtin::AllDifferent => return self.all_different_by_pairs(&items, span),
            Builtin::AllEqual => return self.neighbours(Relation::Equal, &items, span),
            Builtin::Increasing => return self.neighbours(Relation::LessOrEqual, &items, span),
            Builtin::Decreasing => {
                return self.neighbours(
                    Relation::LessOrEqual,
                    &Vec::from_iter(items.iter().rev().cloned()),
                    span,
                );
            }
            Builtin::Connected => self.connected(first, &items, &arguments[1], span)?,
            Builtin::LexLess | Builtin::LexLessEq => {
                let (others, strict) = (self.items(&arguments[1], span)?, builtin == Builtin::LexLess);
                if !have_codes(&items) || !have_codes(&others) {
                    let relation = if strict { Relation::Less } else { Relation::LessOrEqual };
                    let [left, right] = [items, others].map(|it| Val::list(it.into_owned()));
                    return self.compare(relation, &left, &right, span);
                }
                let (mut left, _) = self.encode(items.iter().chain(&*others), span)?;
                Global::Lex { right: left.split_off(items.len()), left, strict }
            }
            Builtin::Inverse => {
                let f = self.positions(first, &arguments[1], span)?;
                let g = self.positions(&arguments[1], first, span)?;
                if f.len() != g.len() {
                    return Ok(ExprId::FALSE);
                }
                Global::Inverse(f, g)
            }
            Builtin::Circuit => Global::Circuit(self.positions(first, first, span)?),
            Builtin::Subcircuit => Global::Subcircuit(self.positions(first, first, span)?),
            Builtin::NoOverlap => {
                Global::NoOverlap(self.tasks(&items, span, |[start, length]| interval(start, length))?)
            }
            Builtin::NoOverlap2d => Global::NoOverlap2d(self.tasks(
                &items,
                span,
                |[x, y, width, height]| [interval(x, width), interval(y, height)],
            )?),
            Builtin::Cumulative => Global::Cumulative {
                tasks: self
                    .tasks(&items, span, |[start, length, demand]| (interval(start, length), demand))?,
                capacity: self.integer(&arguments[1], span)?,
            },
            _ => self.regular(&items, &arguments[1..], span)?,
        };
        Ok(self.graph.exprs.global(global))
    }

    /// If the items are all variables of tuples: a code for each, which is the same for equal tuples.
    fn tuple_codes(&mut self, items: &[Val]) -> Option<Vec<Optional<ExprId>>> {
        let variable =
            |item| self.tuple_variables.get(&optional(item).item.parts()?.as_ptr().addr()).cloned();
        let variables: Vec<_> = items.iter().map(variable).collect::<Option<_>>()?;
        let mut domains: Vec<_> = variables.iter().map(|it| &it.2).collect();
        domains.dedup_by(|a, b| Arc::ptr_eq(a, b));
        let all = Set::from_values(domains.into_iter().flat_map(|it| it.iter().cloned()).collect());
        let codes = items.iter().zip(&variables).map(|(item, (_, id, own))| {
            let positions = own.iter().map(|it| all.position(it).map(|at| at as i64));
            Optional {
                when: optional(item).when,
                item: if own.len() as u64 == all.len() { *id } else { self.look_up(*id, positions) },
            }
        });
        Some(codes.collect())
    }

    /// An optional edge becomes a node between its ends, which is chosen if they are and it takes part.
    fn connected(&mut self, nodes: &Val, items: &[Val], edges: &Val, span: Span) -> Eval<Global> {
        let (indexes, mut chosen) = match nodes {
            Val::Set(all) => (all.clone(), vec![ExprId::TRUE; items.len()]),
            _ => (self.indexes(nodes, span)?, self.conditions(items, false, span)?),
        };
        let position = |end: &Val| {
            let outside =
                || EvalError::IndexOutside { array: None, index: end.clone(), indexes: indexes.clone() };
            let flat = if matches!(nodes, Val::Set(_)) { end.clone() } else { flattened(end) };
            indexes.position(&flat).map(|at| at as usize).ok_or_else(|| outside().at(span))
        };
        let mut links = Vec::new();
        for Optional { when, item } in self.copies(edges, span)?.iter().map(optional) {
            let Some([a, b]) = item.parts().filter(|_| is_constant(item)) else {
                return Err(unknown_shape(item, span));
            };
            let (a, b) = (position(a)?, position(b)?);
            if when == ExprId::TRUE {
                links.push((a, b));
            } else {
                links.extend([(a, chosen.len()), (chosen.len(), b)]);
                chosen.push(self.graph.exprs.and(&[when, chosen[a], chosen[b]]));
            }
        }
        let adjacency = Arc::new(Adjacency::new(chosen.len(), links));
        Ok(Global::Connected(chosen, adjacency))
    }

    fn all_different_by_pairs(&mut self, items: &[Val], span: Span) -> Eval<ExprId> {
        if items.iter().all(is_constant) {
            let distinct = Set::from_values(items.to_vec()).len() == items.len() as u64;
            return Ok(self.graph.exprs.constant(distinct.into()));
        }
        let (firsts, known) = self.first_occurrences(items, span)?;
        let exprs = &mut self.graph.exprs;
        let each = items.iter().zip(firsts).map(|(item, first)| exprs.implies(optional(item).when, first));
        let parts: Vec<_> = each.chain([known]).collect();
        Ok(exprs.and(&parts))
    }

    /// The condition that each item stands in a relation to the next.
    fn neighbours(&mut self, relation: Relation, items: &[Val], span: Span) -> Eval<ExprId> {
        if let [only] = items {
            return self.all_defined(only, span);
        }
        let links = items.windows(2).map(|pair| self.compare(relation, &pair[0], &pair[1], span));
        let links = links.collect::<Eval<Vec<_>>>()?;
        let all = self.graph.exprs.and(&links);
        Ok(self.undivided(all))
    }

    /// The position of each of `pointers` among the indexes of `target`.
    fn positions(&mut self, pointers: &Val, target: &Val, span: Span) -> Eval<Vec<ExprId>> {
        let indexes = self.indexes(target, span)?;
        self.items(pointers, span)?.iter().map(|pointer| self.position_in(&indexes, pointer, span)).collect()
    }

    /// Optional tuples of integers.
    fn tasks<const PARTS: usize, T>(
        &mut self,
        items: &[Val],
        span: Span,
        build: impl Fn([ExprId; PARTS]) -> T,
    ) -> Eval<Vec<Optional<T>>> {
        let each = items.iter().map(optional).map(|Optional { when, item }| {
            let mut ids = [ExprId::UNDEFINED; PARTS];
            for (id, part) in ids.iter_mut().zip(item.parts().unwrap_or_default()) {
                *id = self.integer(part, span)?;
            }
            Ok(Optional { when, item: build(ids) })
        });
        each.collect()
    }

    /// `automaton` is the moves, the first state and the accepting states.
    fn regular(&mut self, word: &[Val], automaton: &[Val], span: Span) -> Eval<Global> {
        let (listed, accepting) = (self.as_set(&automaton[0], span)?, self.as_set(&automaton[2], span)?);
        if !is_constant(&automaton[1]) {
            return Err(unknown_shape(&automaton[1], span));
        }
        self.spend(listed.len(), span)?;
        // A real or a tuple has no code, so its position among the letters of the moves stands for it.
        let letter = |row: Val| row.parts()?.get(1).cloned();
        let alphabet =
            (!have_codes(word)).then(|| Set::from_values(listed.iter().filter_map(letter).collect()));
        let (letters, sort) = match &alphabet {
            Some(set) => {
                (word.iter().map(|it| self.position_in(set, it, span)).collect::<Eval<_>>()?, Sort::Int)
            }
            None => self.encode(word.iter(), span)?,
        };
        let code = |letter: &Val| match &alphabet {
            Some(set) => set.position(letter).map(|at| at as i64),
            None => sort.code(letter),
        };
        let mut states = BTreeMap::from([(automaton[1].clone(), 0)]);
        let mut number = |state: &Val| {
            let next = states.len();
            *states.entry(state.clone()).or_insert(next)
        };
        let moves = listed.iter().filter_map(|row| match row.parts()? {
            [from, letter, to] => Some((number(from), code(letter)?, number(to))),
            _ => None,
        });
        let moves = moves.collect();
        let mut automaton = Automaton { first: 0, accepting: vec![false; states.len()], moves };
        states.iter().for_each(|(state, &number)| automaton.accepting[number] = accepting.contains(state));
        Ok(Global::Regular(letters, Arc::new(automaton)))
    }
}
