//! Sets and sequences, as integer variables that every engine can search.
//!
//! The elements of the base are numbered from 1, and 0 stands for none. Each value of a collection is exactly one
//! assignment of its variables that keeps its structural constraints, so counts need no correction.

use std::ops::Range;

use super::{ExprId, Exprs, Factor, Global, Graph, IntSet, Optional, Origin, Relation};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum CollectionKind {
    Set,
    Sequence,
    Permutation,
}

/// The ways in which a sequence is written out. It has links or ranks, and places only beside ranks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SequenceViews {
    pub(crate) links: bool,
    pub(crate) ranks: bool,
    pub(crate) places: bool,
}

/// What one variable of a collection says about the element or the place with this number.
#[derive(Clone, Copy, Debug)]
pub(crate) enum CollectionPart {
    Member(usize),
    Link(usize),
    Rank(usize),
    Place(usize),
}

#[derive(Debug)]
pub(crate) struct Collection {
    pub(crate) kind: CollectionKind,
    /// Of its structural constraints, which are part of its domain and no rule of the model.
    pub(crate) origin: Origin,
    /// A set's members, or a sequence's links, ranks and places.
    pub(crate) variables: Range<usize>,
    /// From element 1 on: the condition that it is there.
    pub(crate) members: Vec<ExprId>,
    pub(crate) size: ExprId,
    /// From 0 on: the next element. That of 0 is the first, and an absent element is its own.
    pub(crate) links: Vec<ExprId>,
    /// From element 1 on: its place from 1, or 0.
    pub(crate) ranks: Vec<ExprId>,
    /// From place 1 on: its element.
    pub(crate) places: Vec<ExprId>,
}

impl SequenceViews {
    /// The variables of a sequence on a base of this size.
    pub(crate) fn variables(self, base: u64) -> u64 {
        base.saturating_add(1)
            .saturating_mul(u64::from(self.links) + u64::from(self.ranks) + u64::from(self.places))
    }
}

impl Graph {
    pub(crate) fn add_collection(
        &mut self,
        kind: CollectionKind,
        base: usize,
        views: SequenceViews,
        origin: Origin,
    ) -> Collection {
        let (first, is_whole) = (self.domains.len(), kind == CollectionKind::Permutation);
        let has = |view: bool| if view && kind != CollectionKind::Set { base } else { 0 };
        let numbers = |low: bool| IntSet::range(low.into(), base as i64);
        let link =
            |at: usize| numbers(false).difference(&is_whole.then_some(at as i64).into_iter().collect());
        let links: Vec<_> =
            (0..has(views.links) + has(views.links).min(1)).map(|at| self.add_variable(link(at))).collect();
        let [ranks, places]: [Vec<_>; 2] = [views.ranks, views.places]
            .map(|view| (0..has(view)).map(|_| self.add_variable(numbers(is_whole))).collect());
        let members = (1..=base).map(|element| match kind {
            CollectionKind::Set => self.add_variable(IntSet::range(0, 1)),
            CollectionKind::Permutation => ExprId::TRUE,
            CollectionKind::Sequence if views.links => differs(&mut self.exprs, links[element], element),
            CollectionKind::Sequence => differs(&mut self.exprs, ranks[element - 1], 0),
        });
        let members: Vec<_> = members.collect();
        let size = self.exprs.linear(&members.iter().map(|&it| (1, it)).collect::<Vec<_>>(), 0);
        let variables = first..self.domains.len();
        let collection = Collection { kind, origin, variables, members, size, links, ranks, places };
        let rules = collection.structure(&mut self.exprs).into_iter().filter(|&it| it != ExprId::TRUE);
        self.constraints.extend(rules.map(|expr| Factor { expr, origin }));
        collection
    }

    /// Whether the factors of this origin are no rules: they are given, or make a collection's variables stand for one.
    pub(crate) fn is_structural(&self, origin: Origin) -> bool {
        origin == Origin::GIVEN || self.collections.binary_search_by_key(&origin, |it| it.origin).is_ok()
    }
}

fn differs(exprs: &mut Exprs, id: ExprId, number: usize) -> ExprId {
    let number = exprs.constant(number as i64);
    exprs.compare(Relation::NotEqual, id, number)
}

impl Collection {
    fn structure(&self, exprs: &mut Exprs) -> Vec<ExprId> {
        let mut rules = Vec::new();
        if let Some(&first) = self.links.first() {
            if self.kind == CollectionKind::Permutation {
                rules.push(exprs.global(Global::Circuit(self.links.clone())));
            } else {
                // The loop passes through 0.
                let is_used = differs(exprs, first, 0);
                rules.push(exprs.global(Global::Subcircuit(self.links.clone())));
                rules.extend(self.members.iter().map(|&member| exprs.implies(member, is_used)));
            }
            self.rank_along_links(exprs, &mut rules);
        } else if !self.ranks.is_empty() {
            let present = self.members.iter().zip(&self.ranks).map(|(&when, &item)| Optional { when, item });
            rules.push(exprs.global(Global::AllDifferent(present.collect())));
            let bounded = self.ranks.iter().filter(|_| self.kind == CollectionKind::Sequence);
            rules.extend(bounded.map(|&rank| exprs.compare(Relation::LessOrEqual, rank, self.size)));
        }
        self.invert_ranks(exprs, &mut rules);
        rules
    }

    fn rank_along_links(&self, exprs: &mut Exprs, rules: &mut Vec<ExprId>) {
        if self.ranks.is_empty() {
            return;
        }
        let ranks = exprs.options([ExprId::FALSE].iter().chain(&self.ranks).copied().collect());
        for (at, &link) in self.links.iter().enumerate() {
            let (next, expected) = (exprs.element(link, ranks.clone()), exprs.shifted(ranks[at], 1));
            let follows = exprs.compare(Relation::Equal, next, expected);
            let ends = exprs.is_in(link, [0, at as i64].into_iter().collect());
            rules.push(exprs.or(&[ends, follows]));
        }
        for (&member, &rank) in self.members.iter().zip(&self.ranks) {
            let is_ranked = differs(exprs, rank, 0);
            rules.push(exprs.compare(Relation::Equal, member, is_ranked));
        }
    }

    fn invert_ranks(&self, exprs: &mut Exprs, rules: &mut Vec<ExprId>) {
        if self.places.is_empty() {
            return;
        } else if self.kind == CollectionKind::Permutation {
            let [f, g] = [&self.ranks, &self.places]
                .map(|list| list.iter().map(|&it| exprs.shifted(it, -1)).collect());
            return rules.push(exprs.global(Global::Inverse(f, g)));
        }
        for (pointers, targets) in [(&self.ranks, &self.places), (&self.places, &self.ranks)] {
            let targets = exprs.options([ExprId::FALSE].iter().chain(targets).copied().collect());
            for (&pointer, own) in pointers.iter().zip(1..) {
                let (back, own) = (exprs.element(pointer, targets.clone()), exprs.constant(own));
                let (points, returns) =
                    (differs(exprs, pointer, 0), exprs.compare(Relation::Equal, back, own));
                rules.push(exprs.implies(points, returns));
            }
        }
    }

    /// What the variable at this offset in `variables` says.
    pub(crate) fn part(&self, offset: usize) -> CollectionPart {
        match offset.checked_sub(self.links.len()) {
            _ if self.kind == CollectionKind::Set => CollectionPart::Member(offset + 1),
            None => CollectionPart::Link(offset),
            Some(at) if at < self.ranks.len() => CollectionPart::Rank(at + 1),
            Some(at) => CollectionPart::Place(at - self.ranks.len() + 1),
        }
    }

    /// Its elements in their order, in an assignment that keeps its structure. `value` gives a variable's.
    pub(crate) fn read(&self, value: impl Fn(ExprId) -> i64) -> Vec<usize> {
        let all = 1..=self.members.len();
        if !self.links.is_empty() {
            let next = |&at: &usize| Some(value(self.links[at]) as usize).filter(|&next| next != 0);
            return std::iter::successors(next(&0), next).take(self.members.len()).collect();
        }
        let keys = if self.kind == CollectionKind::Set { &self.members } else { &self.ranks };
        let mut elements: Vec<_> = all.filter(|element| value(keys[element - 1]) != 0).collect();
        elements.sort_by_key(|element| value(keys[element - 1]));
        elements
    }

    /// The values of its variables for these elements of the base. `None` if they are no value of its domain.
    pub(crate) fn encode(&self, elements: &[usize]) -> Option<Vec<i64>> {
        let base = self.members.len();
        let (mut ranks, mut links) = (vec![0; base], Vec::from_iter(0..self.links.len() as i64));
        for (&element, place) in elements.iter().zip(1..) {
            (std::mem::replace(&mut ranks[element - 1], place) == 0).then_some(())?;
        }
        let stops = || elements.iter().copied();
        for (from, to) in [0].into_iter().chain(stops()).zip(stops().chain([0])) {
            links.get_mut(from).into_iter().for_each(|link| *link = to as i64);
        }
        let places = stops().map(|it| it as i64).chain(std::iter::repeat(0)).take(self.places.len());
        match self.kind {
            CollectionKind::Set => Some(ranks.iter().map(|&rank| rank.min(1)).collect()),
            CollectionKind::Permutation if elements.len() < base => None,
            _ => Some(
                links.into_iter().chain(ranks.into_iter().take(self.ranks.len())).chain(places).collect(),
            ),
        }
    }
}

#[test]
fn each_value_is_exactly_one_solution() {
    use super::Valuation;
    use CollectionKind::{Permutation, Sequence, Set};

    let ways = [
        (true, false, false),
        (true, true, false),
        (false, true, false),
        (false, true, true),
        (true, true, true),
    ];
    for (kind, counts) in [(Set, [1, 2, 4, 8]), (Sequence, [1, 2, 5, 16]), (Permutation, [1, 1, 2, 6])] {
        for ((links, ranks, places), base) in
            ways.into_iter().flat_map(|way| (0..4).map(move |base| (way, base)))
        {
            // All three views of three elements have a million assignments.
            if links && places && base == 3 {
                continue;
            }
            let mut graph = Graph::default();
            let collection =
                graph.add_collection(kind, base, SequenceViews { links, ranks, places }, Origin(0));
            let (mut solutions, mut valuation) =
                (super::random::assignments(&graph), Valuation::new(&graph.exprs));
            solutions.retain(|it| graph.is_solution(it, &mut valuation));
            assert_eq!(solutions.len(), counts[base]);
            for solution in solutions {
                let elements = collection.read(|id| solution[graph.exprs.as_variable(id).unwrap().index()]);
                assert_eq!(collection.encode(&elements), Some(solution));
            }
        }
    }
}
