//! Makes a move: relinks an activity's seats, and mends the topological order.

use super::longest_paths::{ShopEdge, ShopNode, edge_of};
use super::{ShopGraph, ShopMove};
use crate::engines::schedule::project::{BACKWARD, FORWARD, Time};

/// The order is sorted once in so many moves.
const SORTING_PERIOD: u64 = 128;

impl ShopGraph {
    /// False, and nothing changes, if the move would close a cycle or break a maximal lag for good.
    pub(in crate::engines::schedule) fn apply(
        &mut self,
        ShopMove { activity, mode, seat, place, is_followed }: ShopMove,
    ) -> bool {
        let old_mode = self.modes[activity];
        if !self.maximal_lags.is_empty() {
            self.saved.0.clone_from(&self.order);
            self.saved.1.clone_from(&self.paths[FORWARD].times);
        }
        let mut is_alone = is_followed || mode != old_mode;
        if is_alone {
            self.unlink_all(activity, None);
            self.set_mode(activity, mode);
        } else {
            self.unlink(activity, seat);
        }
        let count = self.seats(activity, mode).len();
        let mut is_acyclic = true;
        if count > 0 {
            self.link(activity, seat, place);
            is_acyclic = self.reorder(activity, seat);

            if !is_acyclic && !is_alone && count > 1 {
                self.unlink_all(activity, Some(seat));
                (is_alone, is_acyclic) = (true, self.reorder(activity, seat));
            }
        }
        if is_alone {
            (0..count).filter(|&it| it != seat).for_each(|it| self.link_in_order(activity, it));
        }
        self.steps += 250;
        if is_acyclic && self.update() {
            self.moves += 1;
            if self.moves.is_multiple_of(SORTING_PERIOD) {
                self.sort();
            }
            return true;
        }
        self.unlink_all(activity, None);
        if is_acyclic {
            let (order, heads) = std::mem::take(&mut self.saved);
            self.set_order(&order);
            self.paths[FORWARD].times.clone_from(&heads);
            self.saved = (order, heads);
        }
        self.set_mode(activity, old_mode);
        (0..self.seats(activity, old_mode).len()).for_each(|it| self.link_in_order(activity, it));
        self.paths.iter_mut().for_each(|it| it.stale.clear());
        false
    }

    pub(super) fn set_releases(&mut self, activity: usize) {
        for direction in [FORWARD, BACKWARD] {
            self.paths[direction].nodes[activity].release =
                self.release(direction, activity, self.modes[activity]);
        }
    }

    pub(super) fn set_mode(&mut self, activity: usize, mode: u16) {
        self.modes[activity] = mode;
        self.set_releases(activity);
        for (direction, paths) in self.paths.iter_mut().enumerate() {
            paths.stale.push(activity as u32);
            for &number in &self.incident[activity] {
                let lag = &self.project.lags[number];
                let (first, waiting) = lag.ends(direction);
                let edge = ShopEdge { node: first as u32, lag: lag.under(&self.modes) };
                paths.set_edge(waiting, self.lag_edges[number][direction], edge);
            }
        }
    }

    /// Makes two seats neighbours. Each is an activity and a number.
    pub(super) fn join(&mut self, first: Option<(usize, usize)>, second: Option<(usize, usize)>, lag: Time) {
        for (direction, waiting, other) in [(FORWARD, second, first), (BACKWARD, first, second)] {
            let Some((activity, seat)) = waiting else { continue };
            let node = other.map_or(self.positions.len(), |it| it.0) as u32;
            self.paths[direction].set_edge(activity, edge_of(seat), ShopEdge { node, lag });
        }
    }

    /// Joins the seat at a place with the one before it. Either may be missing.
    fn join_at(&mut self, machine: usize, place: usize) {
        let sequence = &self.sequences[machine];
        let (first, second) = (sequence.get(place.wrapping_sub(1)), sequence.get(place));
        let lag = first.zip(second).map_or(0, |(a, b)| a.begin[FORWARD] + a.length - b.begin[FORWARD]);
        let [first, second] = [first, second].map(|it| it.map(|it| (it.activity as usize, it.number.into())));
        self.join(first, second, lag);
    }

    fn link(&mut self, activity: usize, seat: usize, place: usize) {
        let seat = self.seats(activity, self.modes[activity])[seat];
        self.sequences[seat.machine as usize].insert(place, seat);
        [place, place + 1].into_iter().for_each(|it| self.join_at(seat.machine as usize, it));
    }

    pub(super) fn link_in_order(&mut self, activity: usize, seat: usize) {
        self.link(activity, seat, self.place_of(&self.seats(activity, self.modes[activity])[seat]));
    }

    fn unlink(&mut self, activity: usize, seat: usize) {
        let machine = self.seats(activity, self.modes[activity])[seat].machine as usize;
        let place = self.sequences[machine].iter().position(|it| it.activity as usize == activity);
        let place = place.expect("the seat is linked");
        self.sequences[machine].remove(place);
        self.join_at(machine, place);
        self.join(None, Some((activity, seat)), 0);
        self.join(Some((activity, seat)), None, 0);
    }

    fn unlink_all(&mut self, activity: usize, except: Option<usize>) {
        let seats = 0..self.seats(activity, self.modes[activity]).len();
        seats.filter(|&it| Some(it) != except).for_each(|it| self.unlink(activity, it));
    }

    /// Mends the order after a seat was linked, which broke it at one edge at most. False if there is a cycle.
    fn reorder(&mut self, activity: usize, seat: usize) -> bool {
        let from = self.positions[activity] as usize;
        let misplaced = [FORWARD, BACKWARD].into_iter().find_map(|direction| {
            let neighbour = self.paths[direction].edges(activity).nth(edge_of(seat))?.node;
            let to = *self.positions.get(neighbour as usize)? as usize;
            ((to > from) == (direction == FORWARD)).then_some((direction, to))
        });
        let Some((direction, to)) = misplaced else { return true };
        let position = |step: usize| if direction == FORWARD { from + step } else { from - step };
        // The activity passes its new neighbour, and takes along all that waits for it.
        let (paths, [passed, dragged]) = (&self.paths[direction], &mut self.parts);
        passed.clear();
        for step in 0..=from.abs_diff(to) {
            let node = self.order[position(step)] as usize;
            let ShopNode { edges: [a, b], is_plain, .. } = &paths.nodes[node];
            let is_marked = |edge: &ShopEdge| self.is_marked[edge.node as usize];
            let waits = (step == 0) | is_marked(a) | is_marked(b)
                || (!is_plain && paths.edges(node).take(paths.ordered[node] as usize).any(is_marked));
            self.is_marked[node] = waits;
            if waits { &mut *dragged } else { &mut *passed }.push(node as u32);
        }
        self.steps += 6 * from.abs_diff(to) as u64;
        let is_acyclic = !self.is_marked[self.order[to] as usize];
        if is_acyclic {
            for (step, &node) in passed.iter().chain(&*dragged).enumerate() {
                (self.order[position(step)], self.positions[node as usize]) = (node, position(step) as u32);
            }
        }
        dragged.drain(..).for_each(|node| self.is_marked[node as usize] = false);
        is_acyclic
    }
}
