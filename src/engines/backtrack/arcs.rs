//! The two-variable factors, merged for each pair of variables and tabulated on demand.

use super::bisection::{Entailment, bisect, candidates, questions_for};
use super::check::{Check, Obligation, Pin, RangeEvaluator};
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

#[derive(Debug)]
struct Pair {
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
    pairs: Vec<Pair>,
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
                pairs.push(Pair { parts: parts.len()..parts.len() + merged.len(), cache: None });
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

    /// Has those of the target's `values` that go with some value of the source, if only `check` is heeded.
    pub(super) fn supported_under(
        &self,
        check: &Check,
        source: VarId,
        link: DirectedArc,
        values: &IntSet,
        domains: &TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> IntSet {
        Revision { graph: self.graph, control: &self.control, check, source, target: link.target }
            .supported(values, domains, evaluator)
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
            return Revision { graph, control, check: &make_check(), source, target }
                .by_bisection(domains, evaluator);
        };
        let revision = Revision { graph, control, check, source, target };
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
                return revision.by_table(table, layouts, &mut self.supported, domains, evaluator);
            }
        }
        revision.by_bisection(domains, evaluator)
    }
}

fn spend(words_left: &mut usize, words: usize) -> bool {
    words_left.checked_sub(words).map(|rest| *words_left = rest).is_some()
}

struct Revision<'a> {
    graph: &'a Graph,
    control: &'a Control,
    check: &'a Check,
    source: VarId,
    target: VarId,
}

impl Revision<'_> {
    fn judge(
        &self,
        source: (i64, i64),
        target: (i64, i64),
        domains: &TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> Entailment {
        let pin = |variable, (low, high)| Pin { variable, low, high };
        evaluator.judge(self.check, domains, &[pin(self.source, source), pin(self.target, target)])
    }

    fn by_table(
        &self,
        table: &mut [u64],
        (from, to): (BitLayout, BitLayout),
        supported: &mut Vec<u64>,
        domains: &mut TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> Propagated {
        supported.clear();
        supported.resize(to.words, 0);
        for value in domains.values(self.source) {
            let row = &mut table[(value - from.base) as usize * (to.words + 1)..][..=to.words];
            if row[0] == 0 {
                let test = |low, high| self.judge((value, value), (low, high), domains, evaluator);
                let bisected = bisect(&self.graph.domains[self.target.index()], u64::MAX, self.control, test);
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

    fn by_bisection(&self, domains: &mut TrailedDomains, evaluator: &mut RangeEvaluator<'_>) -> Propagated {
        let kept = self.supported(&domains.to_set(self.target), domains, evaluator);
        domains.keep(self.target, &kept)
    }

    fn supported(
        &self,
        targets: &IntSet,
        domains: &TrailedDomains,
        evaluator: &mut RangeEvaluator<'_>,
    ) -> IntSet {
        let sources = domains.to_set(self.source);
        let (least, greatest) = domains.bounds(self.source);
        let test = |low, high| {
            let mut judge = |from, to| self.judge((from, to), (low, high), domains, evaluator);
            match judge(least, greatest) {
                Entailment::Unknown if least == greatest => Entailment::Unknown,
                Entailment::Unknown if low == high => {
                    let found =
                        candidates(&sources, questions_for(&sources, self.control), self.control, judge)
                            .next();
                    Entailment::new(found.is_some(), found.is_none())
                }
                Entailment::Unknown => Entailment::new(
                    [least, greatest].iter().any(|&end| judge(end, end) == Entailment::Always),
                    false,
                ),
                verdict => verdict,
            }
        };
        bisect(targets, questions_for(targets, self.control), self.control, test).kept
    }
}
