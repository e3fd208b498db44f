//! The times that an activity would have without one of its machines, from which moves are estimated.

use super::longest_paths::{ShopNode, edge_of};
use super::{Seat, ShopGraph};
use crate::engines::schedule::project::{BACKWARD, FORWARD, LONG_AGO, Time};

impl ShopGraph {
    /// An activity's time if it did not wait for a seat's machine, and the greatest time among those that it then waits
    /// for. Another machine's edge from `neighbour` goes with the seat's.
    #[inline]
    pub(in crate::engines::schedule) fn apart_from(
        &self,
        direction: usize,
        seat: &Seat,
        neighbour: u32,
    ) -> (Time, Time) {
        let (paths, node) = (&self.paths[direction], seat.activity as usize);
        let ShopNode { edges, release, is_plain } = &paths.nodes[node];
        if *is_plain {
            return (paths.own_arrival(node, &edges[1]).max(*release), paths.times[edges[1].node as usize]);
        }
        let (mut ready, mut latest) = (*release, LONG_AGO);
        for (number, edge) in paths.edges(node).enumerate() {
            let is_of_machine = number != 1 && number <= self.widths[node];
            if number != edge_of(seat.number.into()) && !(is_of_machine && edge.node == neighbour) {
                ready = ready.max(paths.own_arrival(node, edge));
                if number < paths.ordered[node] as usize {
                    latest = latest.max(paths.times[edge.node as usize]);
                }
            }
        }
        (ready, latest)
    }

    /// When a seat could begin in each direction, apart from its machine, if it passed another activity and its
    /// other seats followed. `None` if a precedence may forbid that.
    pub(in crate::engines::schedule) fn followed(
        &self,
        seat: &Seat,
        direction: usize,
        passed: usize,
    ) -> Option<[Time; 2]> {
        let activity = seat.activity as usize;
        let mut ready = [FORWARD, BACKWARD].map(|it| self.paths[it].release(activity));
        for (side, paths) in self.paths.iter().enumerate() {
            let lags =
                paths.edges(activity).enumerate().filter(|it| it.0 == 1 || it.0 > self.widths[activity]);
            for (number, edge) in lags {
                let is_ahead = side != direction && number < paths.ordered[activity] as usize;
                if is_ahead && paths.times[edge.node as usize] >= paths.times[passed] {
                    return None;
                }
                ready[side] = ready[side].max(paths.own_arrival(activity, edge));
            }
        }
        let border = self.positions[passed] + u32::from(direction == FORWARD);
        for own in self.seats(activity, seat.mode).iter().filter(|it| it.number != seat.number) {
            let sequence = &self.sequences[own.machine as usize];
            let (before, after) = sequence
                .split_at(sequence.partition_point(|it| self.positions[it.activity as usize] < border));
            let is_other = |it: &&Seat| it.activity != seat.activity;
            for (side, other) in
                [before.iter().rfind(is_other), after.iter().find(is_other)].into_iter().enumerate()
            {
                // The passed activity's time is about to change, and the seat's own machine keeps them in order.
                if let Some(other) = other.filter(|it| it.activity as usize != passed) {
                    ready[side] = ready[side].max(self.end(side, other) - own.begin[side]);
                }
            }
        }
        Some([FORWARD, BACKWARD].map(|it| ready[it] + seat.begin[it]))
    }
}
