//! Held and Karp's bound (1970, 1971) for a tour of any size.
//!
//! The ascent sees only a few edges at each node. After each phase it is given the cheapest 1-tree of the whole graph,
//! which makes its bound exact. If direction matters, each node is split in two (Jonker and Volgenant 1983).

use rustc_hash::FxHashSet;

use super::relaxed::RelaxedRoutes;
use crate::base::Control;
use crate::presolve::{AscentSchedule, EdgeState, OneTree, TourEdge};

struct WholeGraph<'a> {
    routes: &'a RelaxedRoutes,
    /// With a copy of the depot for each vehicle.
    size: usize,
    is_split: bool,
    scale: i64,
}

/// The least cost of a tour, and the steps that it took.
pub(super) fn bound(routes: &RelaxedRoutes, control: &Control) -> (Option<i64>, u64) {
    let (size, params) = (routes.costs.size + routes.vehicles - 1, &control.params().bounds);
    let differs = |a, b| routes.cost(a, b).zip(routes.cost(b, a)).is_some_and(|(to, fro)| to != fro);
    let is_split = (0..size).any(|a| (0..a).any(|b| differs(a, b)));
    let whole = WholeGraph { routes, size, is_split, scale: routes.scale() };
    let nodes = if is_split { 2 * size } else { size };
    let (mut tree, mut known) = (OneTree::new(nodes, Vec::new()), FxHashSet::default());
    let (mut best, mut stride, mut first_gap) = (None, 1.0, None);
    for phase in 0..=params.tree_phases {
        let ends = whole.promising_edges(&tree.penalties, params.tree_neighbours, control);
        tree.edges.extend(
            ends.into_iter().filter(|&ends| known.insert(ends)).filter_map(|[a, b]| whole.edge(a, b)),
        );
        tree.steps += 4 * nodes * nodes;
        tree.read_states();
        let Some(exact) = tree.span().filter(|_| !control.is_cancelled()) else { break };
        best = best.max(Some(exact));
        if phase == params.tree_phases || tree.degrees.iter().all(|&degree| degree == 2) {
            break;
        }
        let gap =
            *first_gap.get_or_insert_with(|| tree.usual_gap(exact) / params.tree_gap_parts + whole.scale);
        let schedule = AscentSchedule { rounds: params.tree_rounds, stride, patience: params.tree_patience };
        tree.ascend(schedule, 1 << 61, |_, _, _| gap, control);
        stride *= params.tree_stride_decay;
    }
    (best.map(|bound: i64| -(-bound).div_euclid(whole.scale)), tree.steps as u64)
}

impl WholeGraph<'_> {
    fn edge(&self, a: usize, b: usize) -> Option<TourEdge> {
        let (a, b, size) = (a.min(b), a.max(b), self.size);
        let (cost, state) = match self.is_split {
            false if a == b => return None,
            false => (self.routes.cost(a, b).or_else(|| self.routes.cost(b, a))?, EdgeState::Open),
            true if a >= size || b < size => return None,
            true if b == a + size => (0, EdgeState::Taken),
            true => (self.routes.cost(a, b - size)?, EdgeState::Open),
        };
        Some(TourEdge { ends: [a, b], cost: cost * self.scale, state })
    }

    /// The edges of a cheapest 1-tree, by Prim's algorithm, and the lightest few at each node, which are at least 2.
    fn promising_edges(&self, penalties: &[i64], few: usize, control: &Control) -> Vec<[usize; 2]> {
        let (mut edges, mut around) = (Vec::new(), Vec::new());
        // By node outside the tree: its lightest edge into it.
        let mut links = vec![None::<(i64, usize)>; penalties.len()];
        let mut is_outside = vec![true; penalties.len()];
        let mut next = Some(0);
        while let Some(node) = next.filter(|_| !control.is_cancelled()) {
            is_outside[node] = false;
            edges.extend(links[node].take().map(|(_, other)| [node.min(other), node.max(other)]));
            around.clear();
            for other in 0..penalties.len() {
                let Some(TourEdge { cost, state, .. }) = self.edge(node, other) else { continue };
                let weight = if state == EdgeState::Taken {
                    i64::MIN
                } else {
                    cost + penalties[node] + penalties[other]
                };
                around.push((weight, other));
                if node > 0 && is_outside[other] && links[other].is_none_or(|it| weight < it.0) {
                    links[other] = Some((weight, node));
                }
            }
            if around.len() > few {
                around.select_nth_unstable(few);
            }
            edges.extend(around.iter().take(few).map(|&(_, other)| [node.min(other), node.max(other)]));
            let reached =
                links.iter().enumerate().filter_map(|(other, link)| Some((link.as_ref()?.0, other)));
            next = if node == 0 { Some(1) } else { reached.min().map(|it| it.1) };
        }
        edges
    }
}
