//! Finds large cliques among disequalities, within a budget: a largest by exact search, and further ones greedily.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::max_clique::enlarge_clique;
use crate::base::{Control, LcgParams, Method};

const STEPS_IN_A_UNIT: usize = 1000;

/// Every edge lies in a clique or in the rest.
#[derive(Debug)]
pub(crate) struct CliqueCover<T> {
    pub(crate) cliques: Vec<Vec<T>>,
    pub(crate) rest: Vec<[T; 2]>,
}

struct Finder {
    /// By node, ascending.
    neighbours: Vec<Vec<usize>>,
    /// The edges in no chosen clique, each with its lesser node first.
    uncovered: FxHashSet<[usize; 2]>,
    /// All false between uses.
    is_candidate: Vec<bool>,
    budget: usize,
}

fn edge(a: usize, b: usize) -> [usize; 2] {
    [a.min(b), a.max(b)]
}

/// The largest clique found comes first. Further ones are at least half its size, and mostly new edges. The `groups`
/// are cliques that are posted already, and the first clique may use their edges.
pub(crate) fn cover_by_cliques<T: Copy + Ord>(
    pairs: &[[T; 2]],
    groups: &[Vec<T>],
    control: &Control,
) -> CliqueCover<T> {
    let params = &control.params().lcg;
    let mut vars = [pairs.concat(), groups.concat()].concat();
    vars.sort_unstable();
    vars.dedup();
    let node = |var: T| vars.partition_point(|&other| other < var);
    let edges: Vec<_> = pairs.iter().map(|&[a, b]| edge(node(a), node(b))).collect();
    let mut finder = Finder::new(vars.len(), &edges, params);
    let groups: Vec<Vec<_>> = groups.iter().map(|it| it.iter().map(|&var| node(var)).collect()).collect();
    let cliques = finder.cliques(&groups, control);
    let rest = edges.into_iter().filter(|edge| finder.uncovered.remove(edge));
    CliqueCover {
        cliques: cliques.iter().map(|clique| clique.iter().map(|&node| vars[node]).collect()).collect(),
        rest: rest.map(|edge| edge.map(|node| vars[node])).collect(),
    }
}

impl Finder {
    fn new(nodes: usize, edges: &[[usize; 2]], params: &LcgParams) -> Self {
        let uncovered: FxHashSet<_> = edges.iter().copied().collect();
        let mut neighbours = vec![Vec::new(); nodes];
        for &[a, b] in &uncovered {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        neighbours.iter_mut().for_each(|list| list.sort_unstable());
        Self { neighbours, uncovered, is_candidate: vec![false; nodes], budget: params.clique_budget }
    }

    fn cliques(&mut self, groups: &[Vec<usize>], control: &Control) -> Vec<Vec<usize>> {
        let params = &control.params().lcg;
        let mut seeds: Vec<_> = (0..self.neighbours.len()).collect();
        seeds.sort_by_key(|&node| Reverse(self.neighbours[node].len()));
        let greedy = self.largest(&seeds);
        let smallest = params.clique_smallest_further.max(greedy.len().div_ceil(2));
        let mut cliques = Vec::from_iter(self.larger(&greedy, groups, control).into_iter().chain([greedy]));
        cliques.retain(|clique| clique.len() >= params.clique_smallest_first);
        if cliques.is_empty() {
            return cliques;
        }
        cliques.iter().for_each(|clique| _ = self.take(clique));
        self.budget = params.clique_budget;
        for seed in seeds {
            while self.budget > 0 {
                let is_open = |other: &&usize| self.uncovered.contains(&edge(seed, **other));
                let Some(&partner) = self.neighbours[seed].iter().find(is_open) else { break };
                let clique = self.grown(vec![seed, partner]);
                if clique.len() < smallest || !self.take(&clique) {
                    break;
                }
                cliques.push(clique);
            }
        }
        cliques
    }

    fn largest(&mut self, seeds: &[usize]) -> Vec<usize> {
        let mut best = Vec::new();
        for &seed in seeds {
            if self.budget == 0 || self.neighbours[seed].len() < best.len() {
                break;
            }
            let clique = self.grown(vec![seed]);
            if clique.len() > best.len() {
                best = clique;
            }
        }
        best
    }

    /// A clique that is larger than `known` and than every group, by exact search.
    fn larger(&self, known: &[usize], groups: &[Vec<usize>], control: &Control) -> Option<Vec<usize>> {
        if !control.params().allows(Method::MaxClique) || (self.uncovered.is_empty() && groups.len() < 2) {
            return None;
        }
        let (params, mut neighbours) = (&control.params().bounds, self.neighbours.clone());
        let mut edges = self.uncovered.len();
        for group in groups {
            edges += group.len().pow(2) / 2;
            if edges <= params.max_clique_edges {
                group.iter().for_each(|&a| neighbours[a].extend(group.iter().filter(|&&b| b != a)));
            }
        }
        for list in &mut neighbours {
            list.sort_unstable();
            list.dedup();
        }
        let mut best = groups.iter().map(Vec::as_slice).chain([known]).max_by_key(|it| it.len())?.to_vec();
        let (size, steps) =
            (best.len(), params.max_clique_most_steps.min(params.max_clique_steps.saturating_mul(edges)));
        let mut budget = steps;
        enlarge_clique(&neighbours, &mut best, &mut budget);
        let work = (edges + steps - budget).div_ceil(STEPS_IN_A_UNIT) as u64;
        control.ledger().record(Method::MaxClique, |totals| totals.work += work);
        best.sort_unstable();
        (best.len() > size).then_some(best)
    }

    /// Covers a clique's edges, if at least half of them are new.
    fn take(&mut self, clique: &[usize]) -> bool {
        let edges =
            || (0..clique.len()).flat_map(|at| clique[..at].iter().map(move |&b| edge(clique[at], b)));
        self.budget = self.budget.saturating_sub(clique.len() * clique.len());
        let is_worthwhile = 2 * edges().filter(|it| self.uncovered.contains(it)).count() >= edges().count();
        if is_worthwhile {
            edges().for_each(|it| _ = self.uncovered.remove(&it));
        }
        is_worthwhile
    }

    /// Adds the candidate with most neighbours among the candidates, again and again.
    fn grown(&mut self, mut clique: Vec<usize>) -> Vec<usize> {
        let mut candidates = self.neighbours[clique[0]].clone();
        self.budget = self.budget.saturating_sub(candidates.len());
        clique[1..].iter().for_each(|&member| self.keep_neighbours(&mut candidates, member));
        while !candidates.is_empty() {
            let degrees = self.degrees_among(&candidates);
            let ranked = || candidates.iter().copied().zip(degrees.iter().copied());
            // Those that neighbour all the others can join at once.
            let (central, others): (Vec<_>, Vec<_>) = ranked().partition(|it| it.1 + 1 == candidates.len());
            clique.extend(central.iter().map(|it| it.0));
            let Some(&(best, _)) = others.iter().min_by_key(|it| Reverse(it.1)) else { break };
            clique.push(best);
            candidates = others.iter().map(|it| it.0).collect();
            self.keep_neighbours(&mut candidates, best);
            if self.budget == 0 {
                break;
            }
        }
        clique.sort_unstable();
        clique
    }

    fn keep_neighbours(&self, candidates: &mut Vec<usize>, member: usize) {
        candidates.retain(|other| self.neighbours[member].binary_search(other).is_ok());
    }

    fn degrees_among(&mut self, nodes: &[usize]) -> Vec<usize> {
        nodes.iter().for_each(|&node| self.is_candidate[node] = true);
        let degrees = nodes.iter().map(|&node| {
            self.budget = self.budget.saturating_sub(self.neighbours[node].len());
            self.neighbours[node].iter().filter(|&&other| self.is_candidate[other]).count()
        });
        let degrees = degrees.collect();
        nodes.iter().for_each(|&node| self.is_candidate[node] = false);
        degrees
    }
}
