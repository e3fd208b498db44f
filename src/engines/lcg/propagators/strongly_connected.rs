//! In a loop, each visited node can reach every other: the arcs that are left must connect them strongly.
//!
//! It searches forward and backward from one visited node. The reason for a node that is not found is that
//! no arc leaves those that are (Francis and Stuckey 2014). It runs as often as it pays.

use super::backoff::Backoff;
use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail, View};

/// The successors have small domains of positions.
pub(super) fn strongly_connected(solver: &mut Solver, successors: &[View]) {
    let mut arcs = [(); 2].map(|()| vec![Vec::new(); successors.len()]);
    let mut skipped = vec![Literal::FALSE; successors.len()];
    for (from, &view) in successors.iter().enumerate() {
        for (to, equal) in solver.values(view) {
            // A value can be out of range only when the root is refuted.
            match usize::try_from(to) {
                Ok(to) if to == from => skipped[from] = equal,
                Ok(to) if to < successors.len() => {
                    arcs[0][from].push((to, equal));
                    arcs[1][to].push((from, equal));
                }
                _ => {}
            }
        }
    }
    for arcs in arcs {
        let triggers = arcs.iter().flatten().map(|arc| &arc.1).chain(&skipped).map(|it| -it.var).collect();
        let propagator = Reachable { arcs, skipped: skipped.clone(), backoff: Backoff::default() };
        solver.add_propagator(triggers, Priority::Costly, propagator);
    }
}

/// A hint is the node that the search started from.
struct Reachable {
    /// By node, all in the same direction.
    arcs: Vec<Vec<(usize, Literal)>>,
    skipped: Vec<Literal>,
    backoff: Backoff,
}

impl Reachable {
    fn reached(&self, root: usize, is_false: impl Fn(Literal) -> bool) -> Vec<bool> {
        let (mut is_reached, mut waiting) = (vec![false; self.arcs.len()], vec![root]);
        is_reached[root] = true;
        while let Some(node) = waiting.pop() {
            for &(next, arc) in &self.arcs[node] {
                if !is_reached[next] && !is_false(arc) {
                    is_reached[next] = true;
                    waiting.push(next);
                }
            }
        }
        is_reached
    }

    /// Tells whether it inferred anything.
    fn skip_unreached(&self, trail: &mut Trail) -> Result<bool, Conflict> {
        let Some(root) = self.skipped.iter().position(|&it| trail.is_false(it)) else { return Ok(false) };
        let mut has_inferred = false;
        for (is_reached, &skipped) in
            self.reached(root, |it| trail.is_false(it)).into_iter().zip(&self.skipped)
        {
            if !is_reached && !trail.is_true(skipped) {
                has_inferred = true;
                trail.infer_lazily(skipped, root as u32)?;
            }
        }
        Ok(has_inferred)
    }
}

impl Propagator for Reachable {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if trail.level() > 0 && !self.backoff.is_due(trail.params()) {
            return Ok(());
        }
        let outcome = self.skip_unreached(trail);
        self.backoff.record(outcome != Ok(false), trail.params());
        outcome.map(|_| ())
    }

    fn explain(&self, _: Literal, root: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let is_reached = self.reached(root as usize, |it| past.is_false(it));
        let inside = self.arcs.iter().zip(&is_reached).filter(|node| *node.1).flat_map(|node| node.0);
        reason.extend(inside.filter(|arc| !is_reached[arc.0]).map(|arc| !arc.1));
        reason.push(!self.skipped[root as usize]);
    }
}
