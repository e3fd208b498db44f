//! Held and Karp's bound (1970, 1971) on the length of a circuit, as a propagator.
//!
//! Subgradient steps move the penalties until the cheapest 1-tree is nearly a tour. Its reduced costs give a cut,
//! and its crowded nodes suggest decisions. If direction matters, each node is split in two, one to arrive at and one
//! to leave from, with an edge between them that every tour takes (Jonker and Volgenant 1983).

use super::cuts::Cuts;
use super::throttle::Throttle;
use super::tour::Tour;
use crate::base::Method;
use crate::engines::lcg::solver::{
    Conflict, Guide, Literal, Past, Propagator, Solver, Trail, TrailedInt, Var, View,
};
use crate::presolve::{AscentSchedule, EdgeState, MOST_PENALTY, OneTree, SCALED_COST, TourEdge};

const STEPS_IN_A_UNIT: usize = 1000;

#[derive(Debug)]
struct HeldKarp {
    tree: OneTree,
    /// By edge of the tree: 1 if the tour has it.
    taken: Vec<View>,
    /// Costs are multiplied by this.
    scale: i64,
    /// `costs + Σ rest <= limit`, where the goal is among the rest. It is scaled too.
    rest: Vec<(i64, Var)>,
    limit: i128,
    goal: Var,
    /// The penalties of each ascent on the way from the root, and how many of them backtracking has left.
    history: Vec<Vec<i64>>,
    depth: TrailedInt,
    /// The number of the ascent that the tree is from, and that of the last that backtracking has left.
    ascents: i64,
    standing: TrailedInt,
    /// The slack that the last ascent aimed to use up.
    room: i128,
    root_rounds: usize,
    /// The gap that steps aim at while no good tour is known.
    widest_gap: Option<i64>,
    has_tree: bool,
    reduced: Vec<i64>,
    cuts: Cuts,
    throttle: Throttle,
}

pub(super) fn post(solver: &mut Solver, tour: &mut Tour, goal: View) {
    let size = tour.successors.len();
    if !solver.allows(Method::HeldKarp) || size > solver.params().held_karp_nodes {
        return;
    }
    let (nodes, edges) = if tour.is_symmetric() {
        (size, undirected(solver, tour))
    } else {
        (2 * size, directed(solver, tour))
    };
    let costs = edges.iter().map(|(_, cost, _)| cost.abs());
    let largest = costs.chain(tour.rest.terms.iter().map(|term| term.0.abs() as i64)).max();
    let scale = (SCALED_COST / largest.unwrap_or(1).max(1)).max(1);
    let rest = tour.rest.terms.iter().map(|&(by, var)| (by as i64 * scale, var));
    let scaled = edges.iter().map(|&([a, b], cost, _)| TourEdge {
        ends: [a.min(b), a.max(b)],
        cost: cost * scale,
        state: EdgeState::Open,
    });
    let trail = &mut solver.trail;
    let propagator = HeldKarp {
        tree: OneTree::new(nodes, scaled.collect()),
        taken: edges.iter().map(|edge| edge.2).collect(),
        scale,
        rest: rest.chain([(-scale, goal.var)]).collect(),
        limit: i128::from(scale) * (i128::from(goal.offset) - tour.rest.constant),
        goal: goal.var,
        history: vec![vec![0; nodes]],
        depth: trail.new_cell(1),
        ascents: 0,
        standing: trail.new_cell(-1),
        room: 0,
        root_rounds: trail.params().held_karp_root_rounds + trail.params().held_karp_node_rounds * nodes,
        widest_gap: None,
        has_tree: false,
        reduced: Vec::new(),
        cuts: Cuts::new(goal.var, trail),
        throttle: Throttle::new(Method::HeldKarp, goal.var.into(), trail.params().held_karp_doubt, trail),
    };
    let rest = propagator.rest.iter().map(|&(by, var)| if by > 0 { var } else { -var });
    let triggers = propagator.taken.iter().flat_map(|taken| [taken.var, -taken.var]).chain(rest).collect();
    solver.add_guide(triggers, propagator);
}

/// Makes a Boolean for each two nodes that may be neighbours. Each node has two.
fn undirected(solver: &mut Solver, tour: &mut Tour) -> Vec<([usize; 2], i64, View)> {
    let (mut edges, mut around) = (Vec::new(), vec![Vec::new(); tour.successors.len()]);
    for (a, b) in (0..tour.successors.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let Some(cost) = tour.costs[a][b].or(tour.costs[b][a]) else { continue };
        let [to, fro] = [(a, b), (b, a)].map(|(from, to)| solver.equals(tour.successors[from], to as i64));
        let link = solver.new_boolean();
        [[!to, link], [!fro, link]].into_iter().for_each(|clause| solver.add_clause(clause));
        solver.add_clause([!link, to, fro]);
        let taken = View::from(link.var);
        [a, b].into_iter().for_each(|end| around[end].push(taken));
        tour.links.push((link, [a, b]));
        edges.push(([a, b], cost, taken));
    }
    for (edges, sign) in around.iter().flat_map(|edges| [(edges, 1), (edges, -1)]) {
        solver.add_linear(Literal::TRUE, edges.iter().map(|&taken| (sign, taken)), (2 * sign).into());
    }
    edges
}

fn directed(solver: &mut Solver, tour: &Tour) -> Vec<([usize; 2], i64, View)> {
    let size = tour.successors.len();
    let mut edges: Vec<_> = (0..size).map(|node| ([node, size + node], 0, View::constant(1))).collect();
    for (from, to) in (0..size).flat_map(|from| (0..size).map(move |to| (from, to))) {
        if let Some(cost) = tour.costs[from][to] {
            let arc = solver.equals(tour.successors[from], to as i64);
            edges.push(([from, size + to], cost, solver.indicator(arc)));
        }
    }
    edges
}

impl HeldKarp {
    fn state(&self, edge: usize, trail: &Trail) -> EdgeState {
        match trail.fixed(self.taken[edge]) {
            None => EdgeState::Open,
            Some(0) => EdgeState::Refused,
            Some(_) => EdgeState::Taken,
        }
    }

    /// Reads the states of the edges. True if the last tree is still the cheapest.
    fn read_edges(&mut self, trail: &Trail) -> bool {
        let mut is_current = self.has_tree && trail.read(self.standing) == self.ascents;
        let mut taken = 0;
        for edge in 0..self.taken.len() {
            self.tree.edges[edge].state = self.state(edge, trail);
            taken += usize::from(self.tree.edges[edge].state == EdgeState::Taken);
        }
        if is_current {
            let states = || self.tree.members().map(|edge| self.tree.edges[edge].state);
            is_current = states().all(|it| it != EdgeState::Refused)
                && states().filter(|&it| it == EdgeState::Taken).count() == taken;
        }
        is_current
    }

    /// At the root, an edge that is refused is gone for good.
    fn drop_refused_edges(&mut self) {
        let mut edges = self.tree.edges.iter();
        self.taken.retain(|_| edges.next().is_some_and(|edge| edge.state != EdgeState::Refused));
        self.tree.edges.retain(|edge| edge.state != EdgeState::Refused);
    }

    /// The links keep their weights, but one that is taken is priced no higher than its replacement, so that the cut
    /// gives the tree's bound. That cut refuses edges. If every link is priced as its replacement, the cut takes them.
    fn impose_cuts(&mut self, trail: &mut Trail, slack: i64) -> Result<(), Conflict> {
        let replacements = self.tree.replacements();
        let weights: Vec<_> = self.tree.members().map(|edge| self.tree.weight(edge)).collect();
        let mut prices: Vec<_> =
            weights.iter().zip(&replacements).map(|(&own, &other)| own.min(other)).collect();
        self.impose_cut(&prices, trail)?;
        let mut is_needed = false;
        for (node, edge) in self.tree.members().enumerate() {
            let enough = weights[node].saturating_add(slack).saturating_add(1);
            if self.tree.edges[edge].state == EdgeState::Open
                && replacements[node] >= enough
                && slack < MOST_PENALTY
            {
                (prices[node], is_needed) = (enough, true);
            }
        }
        if is_needed { self.impose_cut(&prices, trail) } else { Ok(()) }
    }

    fn impose_cut(&mut self, prices: &[i64], trail: &mut Trail) -> Result<(), Conflict> {
        let base = self.tree.reduce(prices, &mut self.reduced);
        let edges = self.reduced.iter().zip(&self.taken);
        let offsets: i128 = edges.clone().map(|(&by, taken)| i128::from(by) * i128::from(taken.offset)).sum();
        let terms = edges.map(|(&by, taken)| (by, taken.var)).chain(self.rest.iter().copied());
        self.tree.steps += 4 * self.taken.len();
        self.cuts.impose(trail, terms, self.limit - i128::from(base) - offsets)
    }

    fn bound(&mut self, trail: &mut Trail) -> Result<(), Conflict> {
        let least = |&(by, var): &(i64, Var)| {
            i128::from(by) * i128::from(if by > 0 { trail.lower(var) } else { trail.upper(var) })
        };
        let room = self.limit - self.rest.iter().map(least).sum::<i128>();
        if self.read_edges(trail) && room == self.room {
            return Ok(());
        }
        let params = trail.params();
        let mut ascent = AscentSchedule {
            rounds: params.held_karp_rounds,
            stride: 1.0,
            patience: params.held_karp_patience,
        };
        self.history.truncate(trail.read(self.depth) as usize);
        self.tree.penalties.clone_from(&self.history[self.history.len() - 1]);
        if trail.level() == 0 {
            self.drop_refused_edges();
            self.history.clear();
            ascent = AscentSchedule {
                rounds: ascent.rounds + self.root_rounds,
                stride: 1.0,
                patience: ascent.patience + self.root_rounds / params.held_karp_root_patience,
            };
            self.root_rounds = (self.root_rounds as f64 * params.held_karp_root_decay) as usize;
        }
        self.tree.read_states();
        let most = room.clamp((-1_i64 << 61).into(), (1_i64 << 61).into()) as i64;
        let gap = |tree: &OneTree, last, best: i64| {
            (most - best).min(*self.widest_gap.get_or_insert_with(|| tree.usual_gap(last))) + self.scale
        };
        let bound = self.tree.ascend(ascent, most, gap, &trail.control);
        (self.has_tree, self.room, self.ascents) = (bound.is_some(), room, self.ascents + 1);
        self.history.push(self.tree.penalties.clone());
        trail.write(self.depth, self.history.len() as i64);
        trail.write(self.standing, self.ascents);
        // The circuit's own propagators refute a graph that has fallen apart.
        let Some(bound) = bound else { return Ok(()) };
        if trail.level() == 0 {
            let slack = (room - i128::from(bound)) as f64 / self.scale as f64;
            self.throttle.note_root_bound(trail.upper(self.goal) as f64 - slack, trail);
        }
        self.impose_cuts(trail, most - bound)
    }
}

impl Propagator for HeldKarp {
    fn propagate(&mut self, trail: &mut Trail, _changed: &[u32]) -> Result<(), Conflict> {
        if !self.throttle.is_due(trail) && trail.level() > 0 {
            return Ok(());
        }
        let result = self.bound(trail);
        let steps = std::mem::take(&mut self.tree.steps) + self.taken.len();
        self.throttle.spend(steps.div_ceil(STEPS_IN_A_UNIT) as u64, result.is_err(), trail);
        result
    }

    fn explain(&self, wanted: Literal, hint: u32, _past: Past<'_>, reason: &mut Vec<Literal>) {
        self.cuts.explain(wanted, hint, reason);
    }
}

impl Guide for HeldKarp {
    fn is_strong(&self, trail: &Trail) -> bool {
        self.throttle.is_strong(trail)
    }

    /// The dearest open edge of the tree at its most crowded node.
    fn suggest(&mut self, trail: &Trail) -> Option<Literal> {
        let open = self
            .has_tree
            .then(|| self.tree.members())?
            .filter(|&edge| self.state(edge, trail) == EdgeState::Open);
        let crowding =
            |edge: usize| self.tree.edges[edge].ends.map(|end| self.tree.degrees[end]).into_iter().max();
        let edge = open.max_by_key(|&edge| (crowding(edge), self.tree.weight(edge)))?;
        Some(self.taken[edge].at_least(1))
    }
}
