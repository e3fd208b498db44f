//! Finds the variables that give the order of the stops.

use std::cmp::Reverse;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{Collection, CollectionKind, Expr, ExprId, Exprs, Global, Relation, VarId};
use crate::presolve::{Fact, Presolved};

/// One sequence, or one circuit. Its own nodes are the numbers of the elements and 0, or the circuit's positions.
#[derive(Debug)]
pub(crate) struct RouteFrame {
    /// By own node: the variable that gives the next one, and what to add to its value for that. It has none if the
    /// next is fixed, or if the sequence has no links.
    pub(crate) links: Vec<Option<(VarId, i64)>>,
    /// From its own nodes to those of the problem.
    pub(crate) nodes: Vec<u32>,
    pub(crate) collection: Option<Arc<Collection>>,
    /// By own node, in a circuit: the next one, if that is fixed.
    pub(super) fixed: Vec<Option<i64>>,
}

impl RouteFrame {
    /// The own node that follows one in a solution.
    pub(crate) fn next(&self, node: usize, solution: &[i64]) -> Option<u32> {
        let linked = self.links[node].map(|(link, offset)| solution[link.index()] + offset);
        linked.or(self.fixed[node]).map(|next| next as u32)
    }
}

pub(super) struct Orders {
    pub(super) frames: Vec<RouteFrame>,
    /// By node of the problem. A subcircuit's are not known yet.
    pub(super) is_required: Vec<bool>,
    /// The facts that are left to read.
    pub(super) facts: Vec<Fact>,
    /// By variable: whether it belongs to a frame.
    pub(super) is_order: Vec<bool>,
}

pub(super) fn find(graph: &Presolved<'_>, most_nodes: usize) -> Option<Orders> {
    let is_sequence = |it: &&Arc<Collection>| it.kind != CollectionKind::Set && !it.members.is_empty();
    let sequences: Vec<_> = graph.collections.iter().filter(is_sequence).collect();
    let orders = if sequences.is_empty() { of_circuit(graph)? } else { of_sequences(graph, &sequences) };
    (orders.is_required.len() <= most_nodes).then_some(orders)
}

/// The variable and the offset of a successor. Values that are no position are ruled out later.
fn shift(exprs: &Exprs, id: ExprId) -> Option<(VarId, i64)> {
    match exprs[id] {
        Expr::Var(variable) => Some((variable, 0)),
        Expr::Linear(ref terms, offset) if let [(1, inner)] = terms[..] => {
            shift(exprs, inner).and_then(|(variable, own)| Some((variable, own.checked_add(offset)?)))
        }
        Expr::Within(inner, ..) => shift(exprs, inner),
        _ => None,
    }
}

/// The longest.
fn of_circuit(graph: &Presolved<'_>) -> Option<Orders> {
    let circuits = graph.facts().iter().enumerate().filter_map(|(at, fact)| match &graph.exprs[fact.expr] {
        Expr::Global(global) if let (Global::Circuit(next), true) = (&**global, fact.holds) => {
            Some((at, next, true))
        }
        Expr::Global(global) if let (Global::Subcircuit(next), true) = (&**global, fact.holds) => {
            Some((at, next, false))
        }
        _ => None,
    });
    let (at, next, is_whole) = circuits.min_by_key(|it| Reverse(it.1.len())).filter(|it| it.1.len() > 2)?;
    let (mut is_order, mut links) = (vec![false; graph.domains.len()], Vec::new());
    let fixed: Vec<_> = next.iter().map(|&id| graph.exprs.as_constant(id)).collect();
    for (&id, fixed) in next.iter().zip(&fixed) {
        let link = if fixed.is_some() { None } else { Some(shift(&graph.exprs, id)?) };
        if link.is_some_and(|(variable, _)| std::mem::replace(&mut is_order[variable.index()], true)) {
            return None;
        }
        links.push(link);
    }
    let (frame, mut facts) = (
        RouteFrame { links, nodes: (0..next.len() as u32).collect(), collection: None, fixed },
        graph.facts().to_vec(),
    );
    facts.remove(at);
    Some(Orders { frames: vec![frame], is_required: vec![is_whole; next.len()], facts, is_order })
}

/// Elements of which at most one is there, as under `partition` or `disjoint`, are one stop. Node 0 is the depot.
fn of_sequences(graph: &Presolved<'_>, sequences: &[&Arc<Collection>]) -> Orders {
    let (exprs, mut is_order, mut slots) =
        (&graph.exprs, vec![false; graph.domains.len()], FxHashMap::default());
    let mut frames = Vec::new();
    for (at, &sequence) in sequences.iter().enumerate() {
        is_order[sequence.variables.clone()].fill(true);
        slots.extend(
            sequence
                .members
                .iter()
                .zip(1..)
                .filter(|it| *it.0 != ExprId::TRUE)
                .map(|(&id, element)| (id, (at, element))),
        );
        let size = sequence.members.len() + 1;
        let links = (0..size).map(|node| Some((exprs.as_variable(*sequence.links.get(node)?)?, 0))).collect();
        frames.push(RouteFrame {
            links,
            nodes: vec![0; size],
            collection: Some(sequence.clone()),
            fixed: vec![None; size],
        });
    }
    let (mut is_required, own) = (vec![true], FxHashSet::from_iter(sequences.iter().map(|it| it.origin)));
    let mut facts: Vec<_> = graph.facts().iter().copied().filter(|it| !own.contains(&it.origin)).collect();
    facts.retain(|fact| {
        let (Expr::Compare(relation @ (Relation::Equal | Relation::LessOrEqual), sum, ExprId::TRUE), true) =
            (&exprs[fact.expr], fact.holds)
        else {
            return true;
        };
        let terms = if let Expr::Linear(terms, 0) = &exprs[*sum] { terms.to_vec() } else { vec![(1, *sum)] };
        let rivals: Vec<(usize, usize)> = terms.iter().filter_map(|it| slots.get(&it.1).copied()).collect();
        let is_stop = terms.iter().all(|&(by, id)| by == 1 && exprs.range(id).low >= 0)
            && rivals.iter().all(|&(frame, element)| frames[frame].nodes[element] == 0)
            && rivals.iter().map(|it| it.0).collect::<FxHashSet<_>>().len() == rivals.len();
        if !is_stop || rivals.is_empty() {
            return true;
        }
        rivals.iter().for_each(|&(frame, element)| frames[frame].nodes[element] = is_required.len() as u32);
        is_required.push(rivals.len() == terms.len() && *relation == Relation::Equal);
        rivals.len() < terms.len()
    });
    for (frame, sequence) in frames.iter_mut().zip(sequences) {
        for node in frame.nodes[1..].iter_mut().filter(|node| **node == 0) {
            *node = is_required.len() as u32;
            is_required.push(sequence.kind == CollectionKind::Permutation);
        }
    }
    Orders { frames, is_required, facts, is_order }
}
