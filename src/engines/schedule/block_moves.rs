//! Moves within a critical block: the neighbourhood N7 (Zhang, Li, Guan and Rao 2007), with the estimates and the
//! test for cycles of Balas and Vazacopoulos (1998).

use std::ops::Range;

use super::critical_path::CriticalPath;
use super::disjunctive::{Seat, ShopGraph, ShopMove};
use super::project::{BACKWARD, FORWARD, LONG_AGO, Time};
use super::tabu_list::{MoveChoice, TabuAttribute};

#[derive(Clone, Copy)]
struct BlockSeat {
    seat: Seat,
    /// By direction: when the seat could begin if it did not wait for this machine.
    ready: [Time; 2],
    /// By direction: the greatest time of an activity that it otherwise waits for.
    awaited: [Time; 2],
}

/// One block at a time.
#[derive(Default)]
pub(super) struct BlockMoves {
    /// In the direction that is being tried.
    seats: Vec<BlockSeat>,
    places: Range<usize>,
    /// By direction: when the machine is free for the block.
    free: [Time; 2],
    /// By how much paths through the block fall short of the lateness, as they do before a gap.
    slack: Time,
}

impl BlockMoves {
    pub(super) fn try_all(&mut self, graph: &ShopGraph, path: &CriticalPath, choice: &mut MoveChoice<'_>) {
        for (machine, places) in &path.blocks {
            self.read(graph, &graph.sequences[*machine], places.clone());
            let last = self.seats.len() - 1;
            // At an end of the path, another first seat is of use only if it could begin earlier.
            let ends = [(FORWARD, 0, path.nodes.last()), (BACKWARD, last, path.nodes.first())];
            let may_change = ends.map(|(direction, end, node)| {
                let seat = &self.seats[end].seat;
                node != Some(&(seat.activity as usize))
                    || self.seats.iter().any(|it| it.ready[direction] < graph.begin(direction, seat))
            });
            choice.steps += 50 + 15 * self.seats.len() as u64;
            for direction in [FORWARD, BACKWARD] {
                // The first seat goes inwards or to the end, and then each inner one goes to the end.
                for number in 1..2 * last {
                    let (from, to) = (number.saturating_sub(last), number.min(last));
                    let is_useful =
                        (from == 0 && may_change[direction]) || (to == last && may_change[1 - direction]);
                    // A swap of neighbours is the same move in both directions.
                    if is_useful && (direction == FORWARD || to - from > 1) {
                        self.try_shift(graph, direction, from, to, choice);
                    }
                }
                self.seats.reverse();
            }
        }
    }

    fn read(&mut self, graph: &ShopGraph, sequence: &[Seat], places: Range<usize>) {
        let (block, mut longest) = (&sequence[places.clone()], LONG_AGO);
        self.seats.clear();
        for (at, seat) in block.iter().enumerate() {
            let apart = |direction: usize, beside: usize| {
                graph.apart_from(direction, seat, block.get(beside).map_or(u32::MAX, |it| it.activity))
            };
            let (ahead, behind) = (apart(FORWARD, at.wrapping_sub(1)), apart(BACKWARD, at + 1));
            let ready = [ahead.0 + seat.begin[FORWARD], behind.0 + seat.begin[BACKWARD]];
            self.seats.push(BlockSeat { seat: *seat, ready, awaited: [ahead.1, behind.1] });
            longest = longest.max(graph.end(FORWARD, seat) + graph.begin(BACKWARD, seat));
        }
        let free =
            |direction, beside: usize| sequence.get(beside).map_or(LONG_AGO, |it| graph.end(direction, it));
        self.free = [free(FORWARD, places.start.wrapping_sub(1)), free(BACKWARD, places.end)];
        (self.places, self.slack) = (places, graph.lateness - longest);
    }

    /// Tries the seat at `from` just after the one at `to`.
    #[inline(always)]
    fn try_shift(
        &self,
        graph: &ShopGraph,
        direction: usize,
        from: usize,
        to: usize,
        choice: &mut MoveChoice<'_>,
    ) {
        let (moved, passed, opposite) = (&self.seats[from], &self.seats[from + 1..=to], 1 - direction);
        let (activity, farthest) = (moved.seat.activity as usize, self.seats[to].seat.activity as usize);
        // A path from the moved activity to the farthest one that it passes would become a cycle.
        let alone = (moved.awaited[opposite] < graph.paths[opposite].times[farthest]).then_some(moved.ready);
        let mut followed = None;
        if graph.widths[activity] > 1 {
            choice.steps += 50 * graph.widths[activity] as u64;
            followed = graph.followed(&moved.seat, direction, farthest);
        }
        if alone.is_none() && followed.is_none() {
            return;
        }
        let free = |side: usize, beside: usize| {
            self.seats.get(beside).map_or(self.free[side], |it| graph.end(side, &it.seat))
        };
        let end = |seat: &Seat, begin: Time| {
            seat.length + if seat.has_gaps { graph.skip_seat_gap(direction, seat, begin) } else { begin }
        };
        // Every path that changes enters the machine at one of these seats, and leaves it at the same or a later one.
        let (mut time, mut longest) = (free(direction, from.wrapping_sub(1)), LONG_AGO);
        for next in passed {
            time = end(&next.seat, time.max(next.ready[direction]));
            longest = longest.max(time + next.ready[opposite]);
        }
        choice.steps += 12 + 3 * passed.len() as u64;
        for (ready, is_followed) in [(alone, false), (followed, true)] {
            let Some(ready) = ready else { continue };
            let own =
                end(&moved.seat, time.max(ready[direction])) + ready[opposite].max(free(opposite, to + 1));
            let estimate = self.slack + longest.max(own);
            if choice.wants(estimate) {
                let place =
                    if direction == FORWARD { self.places.start + to } else { self.places.end - 1 - to };
                let mut orders = passed
                    .iter()
                    .map(|it| TabuAttribute::order(direction, it.seat.activity as usize, activity));
                let is_tabu = orders.any(|it| choice.tabu.forbids(it));
                let (mode, seat) = (moved.seat.mode, moved.seat.number.into());
                choice.consider(
                    ShopMove { activity, mode, seat, place, is_followed },
                    (estimate, 0),
                    is_tabu,
                );
            }
        }
    }
}
