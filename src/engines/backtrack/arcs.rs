//! The two-variable factors, merged for each pair of variables and tabulated on demand.

use super::bisection::{Entailment, bisect, candidates, questions_for};
use super::check::{Check, Obligation, RangeEvaluator};
use super::domains::{BitLayout, Propagated, TrailedDomains, write_bits};
use crate::base::Control;
use crate::graph::{Graph, IntSet, VarId};
use crate::presolve::split::Subconstraint;

/// Roughly the words of a pair's cached formula.
const CHECK_COST: usize = 32;

/// The factor that ties a variable to `target`.
#[derive(Clone, Copy, Debug)]
pub(super) struct DirectedArc {
    pub(super) target: VarId,
    pair: u32,
}

impl DirectedArc {
    /// The arc the other way, given the source of this one.
    pub(super) fn toward(self, source: VarId) -> Self {
        Self { target: source, ..self }
    }
}

#[derive(Debug)]
struct ArcPair {
    parts: std::ops::Range<usize>,
    cache: Option<Box<Cache>>,
}

#[derive(Debug)]
struct Cache {
    check: Check,
    /// For each direction, empty or a row for each value of the source: a word that tells whether the row is
    /// filled in, then the bits of the target's values that go with it.
    tables: [Vec<u64>; 2],
}

#[derive(Debug)]
pub(super) struct Arcs<'a> {
    graph: &'a Graph,
    control: Control,
    links: Vec<Vec<DirectedArc>>,
    pairs: Vec<ArcPair>,
    parts: Vec<Subconstraint>,
    words_left: usize,
    supported: Vec<u64>,
}

impl<'a> Arcs<'a> {
    /// Takes, for each variable, its parts with a later variable. Gives `None` if it is stopped.
    pub(super) fn new(
        graph: &'a Graph,
        binary: Vec<Vec<(VarId, Subconstraint)>>,
        control: &Control,
    ) -> Option<Self> {
        let (mut links, mut pairs, mut parts) = (vec![Vec::new(); binary.len()], Vec::new(), Vec::new());
        for (first, mut own) in (0..).map(VarId).zip(binary) {
            if control.is_stopped() {
                return None;
            }
            own.sort_by_key(|&(second, _)| second);
            for merged in own.chunk_by(|a, b| a.0 == b.0) {
                let (second, pair) = (merged[0].0, pairs.len() as u32);
                links[first.index()].push(DirectedArc { target: second, pair });
                links[second.index()].push(DirectedArc { target: first, pair });
                pairs.push(ArcPair { parts: parts.len()..parts.len() + merged.len(), cache: None });
                parts.extend(merged.iter().map(|&(_, part)| part));
            }
        }
        let (words_left, control) = (control.params().backtrack.backtrack_table_words, control.clone());
        Some(Self { graph, control, links, pairs, parts, words_left, supported: Vec::new() })
    }

    pub(super) fn links(&self, source: VarId) -> &[DirectedArc] {
        &self.links[source.index()]
    }

    /// The parts that were merged into a link's factor.
    pub(super) fn parts(&self, link: DirectedArc) -> &[Subconstraint] {
        &self.parts[self.pairs[link.pair as usize].parts.clone()]
    }

    /// Removes the target's values that go with no value of the source, whose domain is not empty.
    /// Only a target with more than `LARGEST_EXACT` values may keep some.
    pub(super) fn revise(
        &mut self,
        source: VarId,
        link: DirectedArc,
        domains: &mut TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> Propagated {
        let (graph, control, target) = (self.graph, &self.control, link.target);
        let pair = &mut self.pairs[link.pair as usize];
        let parts = &self.parts[pair.parts.clone()];
        let make_check = || Check::new(&graph.exprs, parts.iter().map(|part| Obligation::Rule(part.rule)));
        if pair.cache.is_none() && spend(&mut self.words_left, CHECK_COST) {
            pair.cache = Some(Box::new(Cache { check: make_check(), tables: Default::default() }));
        }
        let Some(Cache { check, tables }) = pair.cache.as_deref_mut() else {
            return Revision { control, check: &make_check(), source, target, evaluator }
                .by_bisection(domains);
        };
        let mut revision = Revision { control, check, source, target, evaluator };
        let table = &mut tables[usize::from(source < target)];
        if let Some(layouts) = domains.layout(source).zip(domains.layout(target)) {
            if table.is_empty() {
                let rows = graph.domains[source.index()].bounds().map_or(0, |(low, high)| high - low + 1);
                let words = rows as usize * (layouts.1.words + 1);
                if words <= control.params().backtrack.backtrack_largest_table
                    && spend(&mut self.words_left, words)
                {
                    *table = vec![0; words];
                }
            }
            if !table.is_empty() {
                let declared = &graph.domains[target.index()];
                return revision.by_table(table, layouts, declared, &mut self.supported, domains);
            }
        }
        revision.by_bisection(domains)
    }
}

fn spend(words_left: &mut usize, words: usize) -> bool {
    words_left.checked_sub(words).map(|rest| *words_left = rest).is_some()
}

pub(super) struct Revision<'a, 'g> {
    pub(super) control: &'a Control,
    pub(super) check: &'a Check,
    pub(super) source: VarId,
    pub(super) target: VarId,
    pub(super) evaluator: &'a mut RangeEvaluator<'g>,
}

impl Revision<'_, '_> {
    fn judge(&mut self, source: (i64, i64), target: (i64, i64), domains: &TrailedDomains) -> Entailment {
        self.evaluator.judge(self.check, domains, &[(self.source, source), (self.target, target)])
    }

    fn by_table(
        &mut self,
        table: &mut [u64],
        (from, to): (BitLayout, BitLayout),
        declared: &IntSet,
        supported: &mut Vec<u64>,
        domains: &mut TrailedDomains,
    ) -> Propagated {
        let control = self.control;
        supported.clear();
        supported.resize(to.words, 0);
        for value in domains.values(self.source) {
            let row = &mut table[(value - from.base) as usize * (to.words + 1)..][..=to.words];
            if row[0] == 0 {
                let test = |low, high| self.judge((value, value), (low, high), domains);
                let bisected = bisect(declared, u64::MAX, control, test);
                write_bits(&bisected.kept, to.base, &mut row[1..]);
                row[0] = bisected.exact.into();
            }
            let mut lacking = 0;
            for ((all, allowed), left) in supported.iter_mut().zip(&row[1..]).zip(domains.bits(to)) {
                *all |= allowed;
                lacking |= left & !*all;
            }
            if lacking == 0 {
                return Ok(());
            }
        }
        domains.mask(self.target, to, |first| supported[(first - to.base) as usize / 64])
    }

    fn by_bisection(&mut self, domains: &mut TrailedDomains) -> Propagated {
        let kept = self.supported(&domains.to_set(self.target), domains);
        domains.keep(self.target, &kept)
    }

    /// Has those of the `targets` that go with some value of the source.
    pub(super) fn supported(&mut self, targets: &IntSet, domains: &TrailedDomains) -> IntSet {
        let (sources, control) = (domains.to_set(self.source), self.control);
        let (least, greatest) = domains.bounds(self.source);
        let test = |low, high| {
            let mut judge = |from, to| self.judge((from, to), (low, high), domains);
            match judge(least, greatest) {
                Entailment::Unknown if least == greatest => Entailment::Unknown,
                Entailment::Unknown if low == high => {
                    let found = candidates(&sources, questions_for(&sources, control), control, judge).next();
                    Entailment::new(found.is_some(), found.is_none())
                }
                Entailment::Unknown => Entailment::new(
                    [least, greatest].iter().any(|&end| judge(end, end) == Entailment::Always),
                    false,
                ),
                verdict => verdict,
            }
        };
        bisect(targets, questions_for(targets, control), control, test).kept
    }
}
