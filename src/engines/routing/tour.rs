//! One long tour: chained Lin-Kernighan (Lin and Kernighan 1973; Martin, Otto and Felten 1991).
//!
//! A chain of 2-opt moves needs costs that are the same both ways. The exchange of two paths that follow each other,
//! of which Or-opt is the short case, reverses nothing and serves for any costs.

use fastrand::Rng;

use crate::base::RoutingParams;
use crate::presolve::routing::{ArcTable, FORBIDDEN};

/// At each depth of a chain: the choices that are tried. Further down there is one.
const BREADTHS: [usize; 3] = [5, 3, 2];

pub(super) struct TourSearch<'a> {
    costs: &'a ArcTable,
    params: &'a RoutingParams,
    /// By node: the nearest that it can go to with their costs, nearest first.
    nearest: Vec<Vec<(i64, u32)>>,
    is_symmetric: bool,
    order: Vec<u32>,
    /// By node: its place in `order`.
    places: Vec<u32>,
    /// Whether `order` is read from right to left.
    is_backward: bool,
    /// The paths that have been reversed since the last kick, each by its ends as they were.
    flips: Vec<[u32; 2]>,
    /// The nodes beside which the tour has changed.
    waiting: Vec<u32>,
    is_waiting: Vec<bool>,
    /// The edges that the present chain has added.
    added: Vec<[u32; 2]>,
    pub(super) length: i64,
    /// In about nanoseconds.
    pub(super) steps: u64,
}

impl<'a> TourSearch<'a> {
    /// `order` has every node, and there are at least 8.
    pub(super) fn new(costs: &'a ArcTable, order: Vec<u32>, params: &'a RoutingParams) -> Self {
        let nodes = || 0..costs.size as u32;
        let nearest = nodes().map(|from| {
            let mut others: Vec<_> =
                nodes().filter(|&to| to != from).map(|to| (costs.get(from, to), to)).collect();
            let count = params.tour_neighbours.min(others.len() - 1);
            others.select_nth_unstable(count).0.sort_unstable();
            others[..count].iter().copied().filter(|it| it.0 != FORBIDDEN).collect()
        });
        let mut search = Self {
            costs,
            params,
            nearest: nearest.collect(),
            is_symmetric: nodes().all(|a| (0..a).all(|b| costs.get(a, b) == costs.get(b, a))),
            order: Vec::new(),
            places: vec![0; costs.size],
            is_backward: false,
            flips: Vec::new(),
            waiting: Vec::new(),
            is_waiting: vec![false; costs.size],
            added: Vec::new(),
            length: 0,
            steps: 0,
        };
        search.reset(order);
        search
    }

    /// Takes on a tour, and goes down to a local optimum.
    pub(super) fn reset(&mut self, order: Vec<u32>) {
        order.iter().zip(0..).for_each(|(&node, place)| self.places[node as usize] = place);
        (self.order, self.is_backward) = (order, false);
        self.length = self.order.iter().map(|&node| self.costs.get(node, self.next(node))).sum();
        (0..self.order.len() as u32).for_each(|node| self.wake(node));
        self.descend();
    }

    /// The other nodes, in their order from one.
    pub(super) fn after(&self, first: u32) -> Vec<u32> {
        std::iter::successors(Some(self.next(first)), |&it| Some(self.next(it)))
            .take(self.order.len() - 1)
            .collect()
    }

    #[inline]
    fn beside(&self, node: u32, is_right: bool) -> u32 {
        let (place, last) = (self.places[node as usize] as usize, self.order.len() - 1);
        self.order[match is_right {
            true if place == last => 0,
            true => place + 1,
            false if place == 0 => last,
            false => place - 1,
        }]
    }

    fn next(&self, node: u32) -> u32 {
        self.beside(node, !self.is_backward)
    }

    fn previous(&self, node: u32) -> u32 {
        self.beside(node, self.is_backward)
    }

    /// How many arcs lead from one node to the other.
    fn arcs(&self, from: u32, to: u32) -> usize {
        let (from, to) = if self.is_backward { (to, from) } else { (from, to) };
        let (from, to) = (self.places[from as usize] as usize, self.places[to as usize] as usize);
        if to < from { to + self.order.len() - from } else { to - from }
    }

    fn wake(&mut self, node: u32) {
        if !std::mem::replace(&mut self.is_waiting[node as usize], true) {
            self.waiting.push(node);
        }
    }

    /// Reverses the path from one node to another, or if that is shorter all the rest and the way of reading.
    fn reverse(&mut self, first: u32, last: u32) {
        let (size, mut nodes, mut ends) = (self.order.len(), self.arcs(first, last) + 1, [first, last]);
        let was_backward = self.is_backward;
        if 2 * nodes > size {
            (nodes, ends) = (size - nodes, [self.next(last), self.previous(first)]);
            self.is_backward ^= true;
        }
        let [mut left, mut right] =
            [was_backward, !was_backward].map(|end| self.places[ends[usize::from(end)] as usize] as usize);
        for _ in 0..nodes / 2 {
            let (a, b) = (self.order[left], self.order[right]);
            (self.order[left], self.order[right]) = (b, a);
            (self.places[b as usize], self.places[a as usize]) = (left as u32, right as u32);
            left = if left + 1 == size { 0 } else { left + 1 };
            right = right.checked_sub(1).unwrap_or(size - 1);
        }
        self.steps += 15 + nodes as u64 * 3 / 4;
    }

    fn flip(&mut self, first: u32, last: u32) {
        self.reverse(first, last);
        self.flips.push([first, last]);
    }

    /// Takes back all but so many flips.
    fn unflip(&mut self, kept: usize) {
        while self.flips.len() > kept
            && let Some([first, last]) = self.flips.pop()
        {
            self.reverse(last, first);
        }
    }

    /// Turns the whole tour round, which is the flip of all its nodes.
    fn turn(&mut self, node: u32) {
        self.flip(node, self.previous(node));
    }

    fn descend(&mut self) {
        while let Some(node) = self.waiting.pop() {
            self.is_waiting[node as usize] = false;
            let mut gain = 0;
            for side in 0..if self.is_symmetric { 2 } else { 0 } {
                if side == 1 {
                    self.turn(node);
                }
                gain = self.chain(node, self.costs.get(node, self.next(node)), 0, 0);
                if gain > 0 {
                    break;
                }
            }
            self.length -= if gain > 0 { gain } else { self.exchange_paths(node) };
        }
    }

    /// Goes on with a chain that has gained so much, apart from the edge that follows `base`. Gives the greatest gain
    /// above `best` that closing it can make, and leaves the tour so; or else gives 0, and leaves it as it was.
    fn chain(&mut self, base: u32, gained: i64, best: i64, depth: usize) -> i64 {
        let loose = self.next(base);
        let mut choices = smallvec::SmallVec::<[(i64, u32, u32); 12]>::new();
        for &(cost, to) in self.nearest[loose as usize].iter().take_while(|it| gained - it.0 > best) {
            let freed = self.previous(to);
            if to != base
                && freed != loose
                && !self.added.iter().any(|&it| it == [to, freed] || it == [freed, to])
            {
                choices.push((cost - self.costs.get(freed, to), to, freed));
            }
            self.steps += 12;
        }
        choices.sort_unstable();
        for &(loss, to, freed) in choices.iter().take(BREADTHS.get(depth).map_or(1, |&it| it)) {
            let (flips, closed) = (self.flips.len(), gained - loss - self.costs.get(base, freed));
            let may_go_on = depth < self.params.tour_depth
                && self.nearest[freed as usize]
                    .first()
                    .is_some_and(|it| gained - loss - it.0 > best.max(closed));
            if closed <= best && !may_go_on {
                continue;
            }
            self.flip(loose, freed);
            self.added.push([loose, to]);
            let deeper =
                if may_go_on { self.chain(base, gained - loss, best.max(closed), depth + 1) } else { 0 };
            self.added.pop();
            if deeper > 0 || closed > best {
                [base, loose, to, freed].into_iter().for_each(|node| self.wake(node));
                return deeper.max(closed);
            }
            self.unflip(flips);
        }
        0
    }

    /// `a | b..c | d..e | f` becomes `a | d..e | b..c | f`. Gives the gain.
    fn exchange_paths(&mut self, a: u32) -> i64 {
        let (cost, b) = (|from: u32, to: u32| self.costs.get(from, to), self.next(a));
        let mut nearer = self.nearest[a as usize].iter().take_while(|it| it.0 < cost(a, b));
        let found = nearer.find_map(|&(to_d, d)| {
            let c = self.previous(d);
            let gained = cost(a, b) - to_d + cost(c, d);
            self.nearest[c as usize].iter().take_while(|it| it.0 < gained).find_map(|&(to_f, f)| {
                let e = self.previous(f);
                let gain = gained - to_f + cost(e, f) - cost(e, b);
                (gain > 0 && self.arcs(b, f) > self.arcs(b, d)).then_some((gain, [c, d, e, f]))
            })
        });
        self.steps += 100;
        let Some((gain, [c, d, e, f])) = found else { return 0 };
        [[b, c], [d, e], [c, d]].into_iter().for_each(|[first, last]| self.flip(first, last));
        [a, b, c, d, e, f].into_iter().for_each(|node| self.wake(node));
        gain
    }

    /// Puts three short paths that follow each other in the opposite order, which no one move can undo, and descends.
    /// The result stays unless it is longer by more than the allowance.
    pub(super) fn kick(&mut self, allowance: f64, random: &mut Rng) {
        let (size, before) = (self.order.len(), self.length);
        let (longest, mut place) = (self.params.tour_kick_length.min((size - 2) / 3), random.usize(..size));
        self.flips.clear();
        // Each cut is a node and its successor.
        let [[a, b], [c, d], [e, f], [g, h]] = [(); 4].map(|()| {
            let step = random.usize(1..=longest);
            place = (if self.is_backward { place + size - step } else { place + step }) % size;
            [self.order[place], self.next(self.order[place])]
        });
        let total = |arcs: [[u32; 2]; 4]| arcs.iter().map(|arc| self.costs.get(arc[0], arc[1])).sum::<i64>();
        self.length += total([[a, f], [g, d], [e, b], [c, h]]) - total([[a, b], [c, d], [e, f], [g, h]]);
        [[b, g], [g, f], [e, d], [c, b]].into_iter().for_each(|[first, last]| self.flip(first, last));
        [a, b, c, d, e, f, g, h].into_iter().for_each(|node| self.wake(node));
        self.descend();
        if (self.length - before) as f64 > allowance {
            self.unflip(0);
            self.length = before;
        }
    }
}
