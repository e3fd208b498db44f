//! A short tour by iterated local search (Martin, Otto and Felten 1991): 2-opt (Croes 1958) and the exchange of two
//! paths, with double bridges as kicks.
//!
//! The search needs a good tour early, as the bound can remove only those edges that are worse than the best known.

use fastrand::Rng;

use crate::base::{Control, LcgParams, Method};

const VISITS_IN_A_UNIT: u64 = 1000;
/// The cost of an arc that may not be taken. It is above any real tour's, and a tour of them still fits.
const FORBIDDEN: i64 = 1 << 52;

struct TourSearch {
    costs: Vec<Vec<i64>>,
    /// By node: the nearest that it can go to, nearest first.
    nearest: Vec<Vec<usize>>,
    is_reversible: bool,
    order: Vec<usize>,
    /// By node: its place in `order`.
    places: Vec<usize>,
    /// The nodes beside which the tour has changed.
    waiting: Vec<usize>,
    /// The nodes renumbered, which is most of the work.
    visits: u64,
}

/// The nodes in the order of their visits. There are at least 4, and at most 1024.
pub(super) fn find_tour(costs: &[Vec<Option<i64>>], seed: u64, control: &Control) -> Vec<usize> {
    let params = &control.params().lcg;
    let (mut search, mut random) = (TourSearch::new(costs, params), Rng::with_seed(seed));
    search.descend();
    let mut best = (search.length(), search.order.clone());
    for _ in (0..(costs.len().pow(2) / params.tour_arcs_for_a_kick).min(params.tour_most_kicks))
        .take_while(|_| !control.is_cancelled())
    {
        search.kick(&mut random, params);
        search.descend();
        if search.length() <= best.0 {
            best = (search.length(), search.order.clone());
        } else {
            search.order.clone_from(&best.1);
            search.renumber();
        }
    }
    control
        .ledger()
        .record(Method::TourHeuristic, |totals| totals.work += search.visits.div_ceil(VISITS_IN_A_UNIT));
    best.1
}

impl TourSearch {
    /// Starts from the tour that always goes to the nearest new node.
    fn new(costs: &[Vec<Option<i64>>], params: &LcgParams) -> Self {
        let costs: Vec<Vec<_>> =
            costs.iter().map(|row| row.iter().map(|it| it.unwrap_or(FORBIDDEN)).collect()).collect();
        let size = costs.len();
        let nearest = (0..size).map(|from| {
            let mut others: Vec<_> = (0..size).filter(|&to| to != from).collect();
            others.sort_by_key(|&to| costs[from][to]);
            others.into_iter().take(params.tour_neighbours).collect()
        });
        let mut order: Vec<_> = (0..size).collect();
        for at in 1..size {
            let next = (at..size).min_by_key(|&next| costs[order[at - 1]][order[next]]);
            order.swap(at, next.unwrap_or(at));
        }
        let is_reversible = (0..size).all(|a| (0..a).all(|b| costs[a][b] == costs[b][a]));
        let (nearest, waiting) = (nearest.collect(), order.clone());
        let mut search =
            Self { costs, nearest, is_reversible, order, places: vec![0; size], waiting, visits: 0 };
        search.renumber();
        search
    }

    fn renumber(&mut self) {
        self.visits += self.order.len() as u64;
        self.order.iter().enumerate().for_each(|(place, &node)| self.places[node] = place);
    }

    fn length(&self) -> i64 {
        self.order.iter().map(|&node| self.costs[node][self.after(node)]).sum()
    }

    fn after(&self, node: usize) -> usize {
        *self.order.get(self.places[node] + 1).unwrap_or(&self.order[0])
    }

    fn before(&self, node: usize) -> usize {
        self.order[self.places[node].checked_sub(1).unwrap_or(self.order.len() - 1)]
    }

    /// How many steps lead from one node to the other.
    fn steps(&self, from: usize, to: usize) -> usize {
        let (from, to) = (self.places[from], self.places[to]);
        if to < from { to + self.order.len() - from } else { to - from }
    }

    /// Changes the path of so many nodes that begins at `first`.
    fn rearrange(&mut self, first: usize, nodes: usize, change: impl FnOnce(&mut [usize])) {
        self.order.rotate_left(self.places[first]);
        change(&mut self.order[..nodes]);
        self.renumber();
    }

    fn descend(&mut self) {
        while let Some(node) = self.waiting.pop() {
            if !(self.is_reversible && self.reverse_a_path(node)) {
                self.exchange_paths(node);
            }
        }
    }

    /// 2-opt on either side of `a`.
    fn reverse_a_path(&mut self, a: usize) -> bool {
        let found = [true, false].into_iter().find_map(|is_forward| {
            let beside = |node| if is_forward { self.after(node) } else { self.before(node) };
            let (cost, b) = (|from: usize, to: usize| self.costs[from][to], beside(a));
            let mut nearer = self.nearest[a].iter().copied().take_while(|&c| cost(a, c) < cost(a, b));
            let c = nearer.find(|&c| cost(a, c) + cost(b, beside(c)) < cost(a, b) + cost(c, beside(c)))?;
            Some((if is_forward { [b, c] } else { [c, b] }, beside(c)))
        });
        let Some(([first, last], other)) = found else { return false };
        self.rearrange(first, self.steps(first, last) + 1, <[_]>::reverse);
        self.waiting.extend([a, first, last, other]);
        true
    }

    /// `a | b..c | d..e | f` becomes `a | d..e | b..c | f`, which reverses nothing.
    fn exchange_paths(&mut self, a: usize) {
        let (cost, b) = (|from: usize, to: usize| self.costs[from][to], self.after(a));
        let mut nearer = self.nearest[a].iter().copied().take_while(|&d| cost(a, d) < cost(a, b));
        let found = nearer.find_map(|d| {
            let c = self.before(d);
            let gain = cost(a, b) - cost(a, d) + cost(c, d);
            let mut nearer = self.nearest[c].iter().copied().take_while(|&f| cost(c, f) < gain);
            let closes = |&f: &usize| gain - cost(c, f) + cost(self.before(f), f) > cost(self.before(f), b);
            let f = nearer.find(|f| self.steps(b, *f) > self.steps(b, d) && closes(f))?;
            Some([c, d, self.before(f), f])
        });
        let Some([c, d, e, f]) = found else { return };
        let first_path = self.steps(b, d);
        self.rearrange(b, self.steps(b, f), |paths| paths.rotate_left(first_path));
        self.waiting.extend([a, b, c, d, e, f]);
    }

    /// Puts three paths that follow each other in the opposite order, which neither move can undo in one step.
    fn kick(&mut self, random: &mut Rng, params: &LcgParams) {
        let longest = params.tour_kick_length.min((self.order.len() - 1) / 3);
        let [a, b, c] = [(); 3].map(|()| random.usize(1..=longest));
        self.rearrange(random.usize(..self.order.len()), a + b + c, |paths| {
            paths.rotate_left(a);
            paths[..b + c].rotate_left(b);
        });
        for place in [0, c, c + b, c + b + a] {
            self.waiting.extend([self.order[place], self.before(self.order[place])]);
        }
    }
}
