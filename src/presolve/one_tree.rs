//! The cheapest 1-tree (Held and Karp 1970), by the algorithm of Prim (1957): a spanning tree of all nodes but node 0,
//! and two edges at that node. Every tour is one.
//!
//! An edge's *weight* is its cost and the penalties of its two ends. A tour pays each penalty twice, so any
//! penalties give a bound.

use crate::base::Control;

/// Costs are scaled up to about this, so that whole penalties are fine enough.
pub(crate) const SCALED_COST: i64 = 1 << 24;
/// With costs within 2^44 and at most 2^13 nodes, every sum of weights then fits in 61 bits.
pub(crate) const MOST_PENALTY: i64 = 1 << 46;
/// Taken from the weight of an edge that must be in the tour, so that the tree has it. Weights are far smaller.
const HEAD_START: i64 = 1 << 61;
const NO_EDGE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EdgeState {
    Open,
    Taken,
    Refused,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TourEdge {
    /// The lesser first.
    pub(crate) ends: [usize; 2],
    pub(crate) cost: i64,
    pub(crate) state: EdgeState,
}

/// How long the penalties are improved for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AscentSchedule {
    pub(crate) rounds: usize,
    /// The length of a step, as a share of the one that would close the gap if the bound were linear.
    pub(crate) stride: f64,
    /// The stride is halved after so many rounds with no better bound.
    pub(crate) patience: usize,
}

#[derive(Clone, Copy, Debug)]
struct Spoke {
    /// With the head start.
    cost: i64,
    to: u32,
    edge: u32,
}

#[derive(Debug)]
pub(crate) struct OneTree {
    pub(crate) edges: Vec<TourEdge>,
    /// By node.
    pub(crate) penalties: Vec<i64>,
    pub(crate) degrees: Vec<i64>,
    spokes: Vec<Vec<Spoke>>,
    /// By node: its edge toward node 1, and the node at the other end. Nodes 0 and 1 hold the edges at node 0.
    links: Vec<(u32, u32)>,
    depths: Vec<u32>,
    /// The nodes that the tree has reached but not taken, each with its least weight; and by node, its place there.
    frontier: Vec<(i64, u32)>,
    places: Vec<u32>,
    /// Roughly, the edges visited since the caller last took this.
    pub(crate) steps: usize,
}

impl OneTree {
    /// There are at least 3 nodes.
    pub(crate) fn new(nodes: usize, edges: Vec<TourEdge>) -> Self {
        Self {
            edges,
            penalties: vec![0; nodes],
            degrees: vec![0; nodes],
            spokes: vec![Vec::new(); nodes],
            links: vec![(NO_EDGE, 0); nodes],
            depths: vec![0; nodes],
            frontier: Vec::new(),
            places: vec![0; nodes],
            steps: 0,
        }
    }

    /// To be called when the edges or their states have changed.
    pub(crate) fn read_states(&mut self) {
        self.spokes.iter_mut().for_each(Vec::clear);
        for (edge, &TourEdge { ends: [a, b], cost, state }) in (0..).zip(&self.edges) {
            if state != EdgeState::Refused {
                let cost = if state == EdgeState::Taken { cost - HEAD_START } else { cost };
                self.spokes[a].push(Spoke { cost, to: b as u32, edge });
                self.spokes[b].extend((a != 0).then_some(Spoke { cost, to: a as u32, edge }));
            }
        }
        self.steps += 2 * self.edges.len();
    }

    pub(crate) fn weight(&self, edge: usize) -> i64 {
        let TourEdge { ends: [a, b], cost, .. } = self.edges[edge];
        cost + self.penalties[a] + self.penalties[b]
    }

    /// The edges of the last tree.
    pub(crate) fn members(&self) -> impl Iterator<Item = usize> {
        self.links.iter().map(|&(edge, _)| edge as usize)
    }

    /// Prim's algorithm. Gives the bound on the cost of a tour, or `None` if there is no 1-tree.
    pub(crate) fn span(&mut self) -> Option<i64> {
        const UNREACHED: u32 = u32::MAX;
        const IN_TREE: u32 = u32::MAX - 1;
        self.places.fill(UNREACHED);
        self.frontier.clear();
        let mut node = 1;
        for _ in 2..self.spokes.len() {
            self.places[node] = IN_TREE;
            for &Spoke { cost, to, edge } in &self.spokes[node] {
                let weight = cost + self.penalties[node] + self.penalties[to as usize];
                match self.places[to as usize] {
                    IN_TREE => continue,
                    UNREACHED => {
                        self.places[to as usize] = self.frontier.len() as u32;
                        self.frontier.push((weight, to));
                    }
                    place if weight < self.frontier[place as usize].0 => {
                        self.frontier[place as usize].0 = weight
                    }
                    _ => continue,
                }
                self.links[to as usize] = (edge, node as u32);
            }
            self.steps += self.spokes[node].len() + self.frontier.len() / 2 + 8;
            let (place, _) = self.frontier.iter().enumerate().min_by_key(|(_, reached)| reached.0)?;
            node = self.frontier.swap_remove(place).1 as usize;
            if let Some(&(_, moved)) = self.frontier.get(place) {
                self.places[moved as usize] = place as u32;
            }
            self.depths[node] = self.depths[self.links[node].1 as usize] + 1;
        }
        for slot in 0..2 {
            let others = self.spokes[0].iter().filter(|spoke| slot == 0 || spoke.edge != self.links[0].0);
            self.links[slot].0 =
                others.min_by_key(|spoke| spoke.cost + self.penalties[spoke.to as usize])?.edge;
        }
        self.degrees.fill(0);
        let mut bound = 0;
        for &(edge, _) in &self.links {
            let TourEdge { ends, cost, .. } = self.edges[edge as usize];
            ends.into_iter().for_each(|end| self.degrees[end] += 1);
            bound += cost;
        }
        Some(
            bound
                + self.degrees.iter().zip(&self.penalties).map(|(degree, by)| (degree - 2) * by).sum::<i64>(),
        )
    }

    /// Leaves the tree of the best penalties found, and gives its bound. It stops at a bound above `room`.
    /// Steps aim to gain what `gap` gives for the last bound and the best.
    pub(crate) fn ascend(
        &mut self,
        AscentSchedule { rounds, mut stride, patience }: AscentSchedule,
        room: i64,
        mut gap: impl FnMut(&Self, i64, i64) -> i64,
        control: &Control,
    ) -> Option<i64> {
        let mut best = (i64::MIN, Vec::new());
        let (mut directions, mut failures) = (vec![0.0; self.penalties.len()], 0);
        for round in 1..=rounds {
            let bound = self.span()?;
            let is_best = bound > best.0;
            if bound > room || (is_best && round == rounds) || self.degrees.iter().all(|&degree| degree == 2)
            {
                return Some(bound);
            }
            failures = if is_best { 0 } else { failures + 1 };
            if is_best {
                best.0 = bound;
                best.1.clone_from(&self.penalties);
            } else if failures % patience == 0 {
                stride /= 2.0;
            }
            if stride < control.params().lcg.held_karp_least_stride || control.is_cancelled() {
                break;
            }
            let mut norm = 0.0;
            for (direction, &degree) in directions.iter_mut().zip(&self.degrees) {
                *direction = (degree - 2) as f64 + control.params().lcg.held_karp_momentum * *direction;
                norm += *direction * *direction;
            }
            let step = stride * gap(self, bound, best.0) as f64 / norm;
            for (penalty, direction) in self.penalties.iter_mut().zip(&directions) {
                *penalty =
                    penalty.saturating_add((step * direction) as i64).clamp(-MOST_PENALTY, MOST_PENALTY);
            }
        }
        self.penalties = best.1;
        self.span()
    }

    /// Half of what a tree costs above as many of the cheapest edge. It stands in for the gap to an unknown tour.
    pub(crate) fn usual_gap(&self, bound: i64) -> i64 {
        let cheapest = self.edges.iter().map(|edge| edge.cost).min().unwrap_or(0);
        (bound - cheapest * self.penalties.len() as i64) / 2
    }

    /// Visits each node whose link is on the tree's path between the ends of an edge. Gives how many there are.
    fn for_each_on_path(&self, edge: usize, mut visit: impl FnMut(usize)) -> usize {
        let ([mut a, mut b], mut length) = (self.edges[edge].ends, 0);
        while a != b {
            if self.depths[a] < self.depths[b] {
                (a, b) = (b, a);
            }
            visit(a);
            (a, length) = (self.links[a].1 as usize, length + 1);
        }
        length
    }

    /// By node: the least weight of an open edge that could take the place of its link.
    pub(crate) fn replacements(&mut self) -> Vec<i64> {
        let mut least = vec![i64::MAX; self.links.len()];
        for (edge, &TourEdge { ends: [a, b], state, .. }) in self.edges.iter().enumerate() {
            let is_member = [a, b, 1].iter().any(|&node| self.links[node].0 as usize == edge);
            let weight = self.weight(edge);
            match (state, a) {
                (EdgeState::Open, 0) if !is_member => {
                    (0..2).for_each(|slot| least[slot] = least[slot].min(weight))
                }
                (EdgeState::Open, _) if !is_member => {
                    self.steps += self.for_each_on_path(edge, |node| least[node] = least[node].min(weight));
                }
                _ => {}
            }
        }
        least
    }

    /// Fills in a reduced cost for each edge, and gives a base: every tour costs at least the base and the reduced
    /// costs of its edges. This holds for any `prices` of the links, as the tree is the cheapest if each other edge
    /// is priced like the dearest link that it could replace.
    pub(crate) fn reduce(&mut self, prices: &[i64], reduced: &mut Vec<i64>) -> i64 {
        let at_first_node = prices[0].max(prices[1]);
        reduced.clear();
        for edge in 0..self.edges.len() {
            let mut price = i64::MIN;
            match self.edges[edge].ends[0] {
                0 => price = at_first_node,
                _ => self.steps += self.for_each_on_path(edge, |node| price = price.max(prices[node])),
            }
            reduced.push(self.weight(edge) - price);
        }
        prices[2..].iter().sum::<i64>() + 2 * at_first_node - 2 * self.penalties.iter().sum::<i64>()
    }
}
