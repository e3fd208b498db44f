//! The chosen nodes of a graph hang together (De Uña, Gange, Schachte and Stuckey 2016).
//!
//! A node that a chosen one cannot reach is left out. A node that alone joins two chosen ones, an articulation point
//! (Hopcroft and Tarjan 1973), is chosen. The reason for each is the ring of left-out nodes that cuts a part off.

use std::sync::Arc;

use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail};
use crate::graph::Adjacency;

/// It is required only if the enforcer holds.
pub(crate) fn connected(
    solver: &mut Solver,
    enforcer: Literal,
    chosen: Vec<Literal>,
    adjacency: Arc<Adjacency>,
) {
    let triggers = chosen.iter().flat_map(|it| [it.var, -it.var]).chain([enforcer.var]).collect();
    solver.add_propagator(triggers, Priority::Costly, Connectivity { enforcer, chosen, adjacency });
}

/// A hint is the root of the search.
struct Connectivity {
    enforcer: Literal,
    chosen: Vec<Literal>,
    adjacency: Arc<Adjacency>,
}

/// What a depth-first search through the nodes that are not left out finds.
struct Exploration {
    /// In order of discovery, so the nodes below one are a run.
    nodes: Vec<usize>,
    /// Each articulation point, with the run that it cuts off from the root.
    cuts: Vec<(usize, std::ops::Range<usize>)>,
    /// By node: its position in `nodes`.
    ranks: Vec<Option<usize>>,
}

impl Connectivity {
    fn explore(&self, root: usize, trail: &Trail) -> Exploration {
        let mut found =
            Exploration { nodes: vec![root], cuts: Vec::new(), ranks: vec![None; self.chosen.len()] };
        found.ranks[root] = Some(0);
        // Each node on the path, with its neighbours to come and the lowest rank that its subtree touches.
        let mut path = vec![(root, self.adjacency.neighbours(root).iter(), 0)];
        while let Some((node, rest, lowest)) = path.last_mut() {
            match rest.find(|&&it| !trail.is_false(self.chosen[it])) {
                Some(&next) if let Some(rank) = found.ranks[next] => *lowest = rank.min(*lowest),
                Some(&next) => {
                    path.push((next, self.adjacency.neighbours(next).iter(), found.nodes.len()));
                    found.ranks[next] = Some(found.nodes.len());
                    found.nodes.push(next);
                }
                None => {
                    let (first, lowest) = (found.ranks[*node].unwrap_or_default(), *lowest);
                    path.pop();
                    let Some((parent, _, own)) = path.last_mut() else { break };
                    *own = lowest.min(*own);
                    if Some(lowest) >= found.ranks[*parent] && !trail.is_true(self.chosen[*parent]) {
                        found.cuts.push((*parent, first..found.nodes.len()));
                    }
                }
            }
        }
        found
    }

    /// That the neighbours of these nodes which are left out are so.
    fn ring(&self, nodes: impl Iterator<Item = usize>, is_false: impl Fn(Literal) -> bool) -> Vec<Literal> {
        let mut around: Vec<_> = nodes
            .flat_map(|it| self.adjacency.neighbours(it))
            .filter(|&&it| is_false(self.chosen[it]))
            .collect();
        around.sort_unstable();
        around.dedup();
        around.into_iter().map(|&it| !self.chosen[it]).collect()
    }
}

impl Propagator for Connectivity {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        let root = self.chosen.iter().position(|&it| trail.is_true(it));
        let Some(root) = root.filter(|_| !trail.is_false(self.enforcer)) else { return Ok(()) };
        let Exploration { nodes, cuts, ranks } = self.explore(root, trail);
        let unreached = || self.chosen.iter().zip(&ranks).filter(|it| it.1.is_none()).map(|it| *it.0);
        if let Some(stranded) = unreached().find(|&it| trail.is_true(it)) {
            let ring = self.ring(nodes.into_iter(), |it| trail.is_false(it));
            return trail.infer(!self.enforcer, ring.into_iter().chain([self.chosen[root], stranded]));
        } else if !trail.is_true(self.enforcer) {
            return Ok(());
        }
        for (point, run) in cuts {
            let below = || nodes[run.clone()].iter().copied();
            if let Some(needed) = below().map(|it| self.chosen[it]).find(|&it| trail.is_true(it)) {
                let ring = self.ring(below(), |it| trail.is_false(it));
                trail.infer(
                    self.chosen[point],
                    ring.into_iter().chain([self.enforcer, self.chosen[root], needed]),
                )?;
            }
        }
        unreached()
            .try_for_each(|it| if trail.is_false(it) { Ok(()) } else { trail.infer_lazily(!it, root as u32) })
    }

    fn explain(&self, _: Literal, root: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let mut is_reached = vec![false; self.chosen.len()];
        self.adjacency.spread(root as usize, |it| !past.is_false(self.chosen[it]), &mut is_reached);
        reason.extend(self.ring((0..is_reached.len()).filter(|&it| is_reached[it]), |it| past.is_false(it)));
        reason.extend([self.enforcer, self.chosen[root as usize]]);
    }
}

#[test]
fn the_propagator_meets_its_definition() {
    super::harness::check(|maker| {
        let (size, enforcer) =
            (maker.random.usize(1..9), if maker.random.bool() { Literal::TRUE } else { maker.literal() });
        let chosen: Vec<_> = (0..size).map(|_| maker.literal()).collect();
        let edges = (0..size + 2).map(|_| (maker.random.usize(..size), maker.random.usize(..size)));
        let adjacency = Arc::new(Adjacency::new(size, edges));
        connected(&mut maker.solver, enforcer, chosen.clone(), adjacency.clone());
        move |values| {
            let is_chosen = |node: usize| values.holds(chosen[node]);
            !values.holds(enforcer) || adjacency.pieces(is_chosen, is_chosen) <= 1
        }
    });
}
