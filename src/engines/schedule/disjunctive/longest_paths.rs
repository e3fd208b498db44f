//! The edges of the disjunctive graph in one direction of time, laid out for the pass that computes its longest paths.

use crate::engines::schedule::project::Time;

/// A node's own delay is looked for so many edges away.
const ECHO_DEPTH: u32 = 4;

/// A node waits for another. A missing one is the node after the last, whose time is `LONG_AGO`.
#[derive(Clone, Copy, Debug)]
pub(in crate::engines::schedule) struct ShopEdge {
    pub(in crate::engines::schedule) node: u32,
    pub(super) lag: Time,
}

/// In a plain job shop, all that a node's time depends on.
#[derive(Clone, Debug)]
pub(super) struct ShopNode {
    /// From the machine of its first seat, and by its first precedence.
    pub(super) edges: [ShopEdge; 2],
    pub(super) release: Time,
    /// It has no further edges, and no gaps in any mode.
    pub(super) is_plain: bool,
}

/// The edges and times of one direction. A node's edges are numbered: those in `nodes` first, and then `more`.
#[derive(Clone, Debug)]
pub(in crate::engines::schedule) struct LongestPaths {
    pub(super) nodes: Vec<ShopNode>,
    /// From the machines of its other seats, by its other precedences, and by its maximal lags.
    pub(super) more: Vec<Vec<ShopEdge>>,
    /// How many of the edges, from the first on, the topological order respects.
    pub(super) ordered: Vec<u32>,
    pub(in crate::engines::schedule) times: Vec<Time>,
    /// The nodes whose edges have changed since the times were right.
    pub(super) stale: Vec<u32>,
    pub(super) has_maximal_lags: bool,
}

impl LongestPaths {
    pub(in crate::engines::schedule) fn edges(&self, node: usize) -> impl Iterator<Item = &ShopEdge> {
        self.nodes[node].edges.iter().chain(&self.more[node])
    }

    pub(super) fn set_edge(&mut self, node: usize, number: usize, edge: ShopEdge) {
        *if number < 2 { &mut self.nodes[node].edges[number] } else { &mut self.more[node][number - 2] } =
            edge;
        self.stale.push(node as u32);
    }

    pub(in crate::engines::schedule) fn release(&self, node: usize) -> Time {
        self.nodes[node].release
    }

    pub(super) fn arrival(&self, edge: &ShopEdge) -> Time {
        self.times[edge.node as usize] + edge.lag
    }

    /// The arrival by one of a node's edges, without any delay that the node itself causes through a maximal lag.
    #[inline]
    pub(in crate::engines::schedule) fn own_arrival(&self, node: usize, edge: &ShopEdge) -> Time {
        if self.has_maximal_lags { self.arrival_without(node, edge, ECHO_DEPTH) } else { self.arrival(edge) }
    }

    fn arrival_without(&self, node: usize, edge: &ShopEdge, depth: u32) -> Time {
        let other = edge.node as usize;
        let is_echo = |it: &ShopEdge| it.node as usize == node && self.arrival(it) >= self.times[other];
        if depth == 0 || other == self.nodes.len() || !self.edges(other).any(is_echo) {
            return self.arrival(edge);
        }
        let rest = self.edges(other).filter(|it| it.node as usize != node);
        edge.lag
            + rest.map(|it| self.arrival_without(other, it, depth - 1)).fold(self.release(other), Time::max)
    }
}

/// The number of the edge from a seat's machine.
pub(super) fn edge_of(seat: usize) -> usize {
    if seat == 0 { 0 } else { seat + 1 }
}
