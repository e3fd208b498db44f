//! The arcs `i → successors[i]` form one loop: of all the nodes, or in a subcircuit of those that are not
//! their own successors.
//!
//! The successors are all different, and fixed arcs are joined into paths. A path may not close while a
//! node outside it must be visited: the check and prevent algorithms (Caseau and Laburthe 1997), explained
//! as by Francis and Stuckey (2014).

use super::all_different::all_different;
use super::operand::{Operand, restrict_to_positions};
use super::strongly_connected::strongly_connected;
use crate::engines::lcg::solver::{
    Conflict, Literal, Past, Priority, Propagator, Solver, Trail, TrailedInt, View,
};

const NO_NODE: i64 = -1;
const BOUND: u32 = 1 << 31;

pub(crate) fn circuit(solver: &mut Solver, successors: &[View]) {
    forbid_staying(solver, successors);
    one_loop(solver, successors, false);
}

fn forbid_staying(solver: &mut Solver, successors: &[View]) {
    if successors.len() > 1 {
        for (node, &successor) in (0..).zip(successors) {
            let stays = solver.equals(successor, node);
            solver.add_clause([!stays]);
        }
    }
}

pub(crate) fn subcircuit(solver: &mut Solver, successors: &[View]) {
    one_loop(solver, successors, true);
}

fn one_loop(solver: &mut Solver, successors: &[View], may_skip: bool) {
    let is_small = restrict_to_positions(solver, successors, successors.len());
    all_different(solver, &successors.iter().map(|&view| (Literal::TRUE, view)).collect::<Vec<_>>());
    if solver.trail.is_cancelled() {
        return;
    }
    join_paths(solver, successors, may_skip, is_small);
    if is_small {
        strongly_connected(solver, successors);
    }
}

fn join_paths(solver: &mut Solver, successors: &[View], may_skip: bool, with_literals: bool) {
    let new_node = |(node, &view)| CircuitNode {
        successor: Operand::new(solver, view, with_literals),
        stays: if may_skip { solver.equals(view, node) } else { Literal::FALSE },
        predecessor: solver.trail.new_cell(NO_NODE),
        other_end: solver.trail.new_cell(node),
        arcs: solver.trail.new_cell(0),
        last_joined: solver.trail.new_cell(NO_NODE),
        next: 0,
        path: FixedPath { start: 0, arcs: 0, outsider: Literal::TRUE },
    };
    let nodes: Vec<_> = (0..).zip(successors).map(new_node).collect();
    let triggers = nodes.iter().flat_map(|node| node.successor.triggers()).collect();
    solver.add_propagator(triggers, Priority::Cheap, Circuit { nodes, may_skip });
}

#[derive(Clone, Copy)]
struct FixedPath {
    start: usize,
    arcs: usize,
    /// Says that some node outside the path is visited.
    outsider: Literal,
}

struct CircuitNode {
    successor: Operand,
    /// Says that it is not visited. A wide successor has no other literal for a value.
    stays: Literal,
    predecessor: TrailedInt,
    /// For a node at either end of a path.
    other_end: TrailedInt,
    /// For a node that starts a path.
    arcs: TrailedInt,
    /// For a node that ends a path which may not close: the node whose arc completed that.
    last_joined: TrailedInt,
    /// While its arc is joined: where that leads, and the path that it completed.
    next: usize,
    path: FixedPath,
}

/// A hint is the node whose arc was joined, plus `BOUND` if it moved a bound off the arc that would close the path.
struct Circuit {
    nodes: Vec<CircuitNode>,
    may_skip: bool,
}

impl Circuit {
    fn walk(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), |&node| Some(self.nodes[node].next))
    }

    /// The nodes other than the first `count` from `start`.
    fn outside(&self, start: usize, count: usize) -> impl Iterator<Item = (i64, &Operand)> {
        let mut is_inside = vec![false; self.nodes.len()];
        self.walk(start).take(count).for_each(|node| is_inside[node] = true);
        (0..).zip(self.nodes.iter().map(|node| &node.successor)).filter(move |it| !is_inside[it.0 as usize])
    }

    fn join(&mut self, trail: &mut Trail, from: usize, to: usize) -> Result<(), Conflict> {
        let rival = trail.read(self.nodes[to].predecessor);
        if rival == from as i64 {
            return Ok(());
        }
        if rival != NO_NODE {
            let why = |node: usize| self.nodes[node].successor.why_fixed(to as i64, |it| trail.is_true(it));
            let reason: Vec<_> = why(from).chain(why(rival as usize)).collect();
            return trail.fail(reason);
        }
        trail.write(self.nodes[to].predecessor, from as i64);
        self.nodes[from].next = to;
        let [start, end] = [from, to].map(|node| trail.read(self.nodes[node].other_end) as usize);
        let so_far = trail.read(self.nodes[start].arcs) + 1;
        let arcs = if start == to { so_far } else { so_far + trail.read(self.nodes[to].arcs) };
        self.nodes[from].path = FixedPath { start, arcs: arcs as usize, outsider: Literal::TRUE };
        if start == to {
            return self.close(trail, from);
        }
        trail.write(self.nodes[start].arcs, arcs);
        trail.write(self.nodes[start].other_end, end as i64);
        trail.write(self.nodes[end].other_end, start as i64);
        self.keep_open(trail, from, end)
    }

    /// A loop has closed, so no node outside it is visited.
    fn close(&self, trail: &mut Trail, joined: usize) -> Result<(), Conflict> {
        let FixedPath { start, arcs, .. } = self.nodes[joined].path;
        if arcs == 1 {
            return Ok(());
        }
        self.outside(start, arcs).try_for_each(|(node, successor)| {
            if !self.may_skip {
                return trail.infer_lazily(Literal::FALSE, joined as u32);
            }
            let bounds = [successor.view.at_least(node), successor.view.at_most(node)];
            let mut stays = successor.equality(node).into_iter().chain(bounds);
            stays.try_for_each(|literal| trail.infer_lazily(literal, joined as u32))
        })
    }

    fn keep_open(&mut self, trail: &mut Trail, joined: usize, end: usize) -> Result<(), Conflict> {
        let FixedPath { start, arcs, .. } = self.nodes[joined].path;
        let closes = self.nodes[end].successor.equality(start as i64);
        trail.write(self.nodes[end].last_joined, NO_NODE);
        if arcs + 1 >= self.nodes.len() || self.nodes[end].successor.why_not(trail, start as i64).is_some() {
            return Ok(());
        }
        if self.may_skip {
            let outsider = self.outside(start, arcs + 1).find_map(|(node, successor)| {
                let visited = Some(!self.nodes[node as usize].stays).filter(|&it| trail.is_true(it));
                visited.or_else(|| successor.why_not(trail, node))
            });
            let Some(outsider) = outsider else { return Ok(()) };
            self.nodes[joined].path.outsider = outsider;
        }
        if let Some(closes) = closes {
            return trail.infer_lazily(!closes, joined as u32);
        }
        trail.write(self.nodes[end].last_joined, joined as i64);
        self.step_past_start(trail, end)
    }

    /// With no literal for the arc that would close a path, that arc can go only while it is a bound.
    fn step_past_start(&self, trail: &mut Trail, end: usize) -> Result<(), Conflict> {
        let Ok(joined) = u32::try_from(trail.read(self.nodes[end].last_joined)) else { return Ok(()) };
        let (view, start) = (self.nodes[end].successor.view, self.nodes[joined as usize].path.start as i64);
        let past_start = match start {
            _ if start == trail.lower(view) => view.at_least(start + 1),
            _ if start == trail.upper(view) => view.at_most(start - 1),
            _ => return Ok(()),
        };
        trail.infer_lazily(past_start, joined + BOUND)
    }
}

impl Propagator for Circuit {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        for from in changed.iter().map(|&trigger| trigger as usize / 2) {
            match trail.fixed(self.nodes[from].successor.view) {
                Some(to) => self.join(trail, from, to as usize)?,
                None => self.step_past_start(trail, from)?,
            }
        }
        Ok(())
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let FixedPath { start, arcs, outsider } = self.nodes[(hint % BOUND) as usize].path;
        // The bound that was wanted lies one past the start.
        reason.extend((hint >= BOUND).then(|| wanted.var.at_least(wanted.least - 1)));
        for node in self.walk(start).take(arcs).map(|node| &self.nodes[node]) {
            reason.extend(node.successor.why_fixed(node.next as i64, |it| past.is_true(it)));
        }
        reason.push(outsider);
    }
}

#[cfg(test)]
mod tests {
    use super::super::harness::{Values, check};
    use super::{Solver, View, circuit, forbid_staying, join_paths, restrict_to_positions, subcircuit};

    fn is_one_loop(next: &[i128], may_skip: bool) -> bool {
        let visited: Vec<_> = (0..next.len()).filter(|&at| !may_skip || next[at] != at as i128).collect();
        let Some(&first) = visited.first() else { return true };
        let step = |&at: &usize| usize::try_from(next[at]).ok().filter(|&to| to < next.len());
        let mut walk = std::iter::successors(Some(first), step).skip(1).take(visited.len());
        walk.position(|at| at == first) == Some(visited.len() - 1)
    }

    fn check_loops(may_skip: bool, post: fn(&mut Solver, &[View])) {
        check(|maker| {
            let count = maker.random.usize(..8);
            let low = -i64::from(maker.random.u8(..4) == 0);
            let successors = maker.list(count, low, count as i64 - 1 - low);
            post(&mut maker.solver, &successors);
            move |values: &Values| is_one_loop(&values.all(&successors), may_skip)
        });
    }

    #[test]
    fn a_circuit_meets_its_definition() {
        check_loops(false, circuit);
    }

    #[test]
    fn a_subcircuit_meets_its_definition() {
        check_loops(true, subcircuit);
    }

    #[test]
    fn bounds_alone_meet_the_definition() {
        check_loops(true, |solver, successors| {
            restrict_to_positions(solver, successors, successors.len());
            join_paths(solver, successors, true, false);
        });
        check_loops(false, |solver, successors| {
            restrict_to_positions(solver, successors, successors.len());
            forbid_staying(solver, successors);
            join_paths(solver, successors, false, false);
        });
    }

    #[test]
    fn two_islands_are_refuted_without_a_decision() {
        let mut solver = Solver::new(&crate::base::Control::default());
        let islands = (0..20).map(|node| node / 10 * 10);
        let successors: Vec<_> = islands.map(|first| solver.new_variable(first, first + 9).into()).collect();
        circuit(&mut solver, &successors);
        assert!(!solver.propagate_and_learn());
    }

    #[test]
    fn a_complete_graph_has_all_its_loops() {
        // 5! tours; and the empty loop with Σ C(6, k) · (k - 1)! for k from 2.
        for (post, expected) in [(circuit as fn(&mut Solver, &[View]), 120), (subcircuit, 410)] {
            let mut solver = Solver::new(&crate::base::Control::default());
            let successors = [(); 6].map(|()| solver.new_variable(-1_000_000_000_000, 9).into());
            post(&mut solver, &successors);
            assert_eq!(solver.audit(&successors, 0).map(|found| found.len()), Some(expected));
        }
    }
}
