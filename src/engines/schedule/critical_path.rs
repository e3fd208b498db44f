//! A longest path to a node of the disjunctive graph, and its *blocks*: the stretches that lie on one machine.

use std::ops::Range;

use fastrand::Rng;

use super::disjunctive::ShopGraph;
use super::project::FORWARD;

pub(super) struct CriticalPath {
    /// From the end back.
    pub(super) nodes: Vec<usize>,
    /// A machine, and two or more places on it.
    pub(super) blocks: Vec<(usize, Range<usize>)>,
    /// Maximal lags can close a cycle of tight edges.
    is_on_path: Vec<bool>,
}

impl CriticalPath {
    pub(super) fn new(activities: usize) -> Self {
        Self { nodes: Vec::new(), blocks: Vec::new(), is_on_path: vec![false; activities + 1] }
    }

    /// Of several paths it takes one at random. Gives the steps that it took.
    pub(super) fn trace(&mut self, graph: &ShopGraph, end: usize, random: &mut Rng) -> u64 {
        let heads = &graph.paths[FORWARD];
        self.nodes.drain(..).for_each(|it| self.is_on_path[it] = false);
        self.blocks.clear();
        let (mut next, mut machine) = (Some(end), None);
        while let Some(node) = next.take() {
            self.nodes.push(node);
            self.is_on_path[node] = true;
            // After a gap no edge is tight, and the one that comes nearest counts.
            let (mut latest, mut ties, mut taken) = (heads.release(node), 0, 0);
            for (number, edge) in heads.edges(node).enumerate() {
                let arrival = heads.own_arrival(node, edge);
                if arrival >= latest && !self.is_on_path[edge.node as usize] {
                    (ties, latest) = (if arrival > latest { 1 } else { ties + 1 }, arrival);
                    if ties == 1 || random.u32(..ties) == 0 {
                        (next, taken) = (Some(edge.node as usize), number);
                    }
                }
            }
            let seat = next.and_then(|_| graph.seat_of_edge(node, taken));
            match (seat, self.blocks.last_mut()) {
                (Some(seat), Some(block)) if machine == Some(seat.machine) => block.1.start -= 1,
                (Some(seat), _) => {
                    let place = graph.place_of(seat);
                    self.blocks.push((seat.machine as usize, place - 1..place + 1));
                }
                (None, _) => {}
            }
            machine = seat.map(|it| it.machine);
        }
        100 + 20 * self.nodes.len() as u64
    }
}
