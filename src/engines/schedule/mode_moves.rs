//! Moves of an activity to another mode, at the best place on that mode's first machine (Mastrolilli and Gambardella
//! 2000). The estimates use the heads and tails as they are, with the activity still in its old place.

use super::disjunctive::{Seat, ShopGraph, ShopMove};
use super::project::{BACKWARD, FORWARD, LONG_AGO, Project, Time};
use super::tabu_list::{MoveChoice, TabuAttribute};

pub(super) fn try_modes(project: &Project, graph: &ShopGraph, activity: usize, choice: &mut MoveChoice<'_>) {
    let (present, count) = (graph.modes[activity], project.activities[activity].modes.len() as u16);
    let length = |mode| graph.seats(activity, mode).first().map_or(0, |it| it.length);
    for mode in (0..count).filter(|&it| it != present) {
        let mut ready = [graph.release(FORWARD, activity, mode), graph.release(BACKWARD, activity, mode)];
        for lag in graph.incident[activity].iter().map(|&it| &project.lags[it]) {
            let (direction, other, lag) = if lag.to == activity {
                (FORWARD, lag.from, lag.between(graph.modes[lag.from], mode))
            } else {
                (BACKWARD, lag.to, lag.between(mode, graph.modes[lag.to]))
            };
            ready[direction] = ready[direction].max(graph.paths[direction].times[other] + lag);
        }
        choice.steps += 35;
        let (mut estimate, mut place) = (ready[FORWARD] + ready[BACKWARD], 0);
        if let Some(seat) = graph.seats(activity, mode).first().filter(|_| choice.wants(estimate)) {
            choice.steps += 70;
            (estimate, place) =
                best_place(graph, seat, [FORWARD, BACKWARD].map(|it| ready[it] + seat.begin[it]));
        }
        if choice.wants(estimate) {
            let change = ShopMove { activity, mode, seat: 0, place, is_followed: true };
            let is_tabu = choice.tabu.forbids(TabuAttribute::mode(activity, mode));
            choice.consider(change, (estimate, length(mode) - length(present)), is_tabu);
        }
    }
}

/// The least lateness of a path through a new seat, and the place for it. `ready` is when it could begin.
fn best_place(graph: &ShopGraph, seat: &Seat, ready: [Time; 2]) -> (Time, usize) {
    let sequence = &graph.sequences[seat.machine as usize];
    // The activity may be on that machine already, and places are counted without it.
    let own = graph.present_place(seat).unwrap_or(usize::MAX);
    let free = |direction: usize, at: usize| {
        let other = sequence.get(at.saturating_add(usize::from(own <= at)));
        other.map_or(LONG_AGO, |it| graph.end(direction, it)).max(ready[direction])
    };
    // Between these two places lies a best one, and none of them closes a cycle.
    let early = sequence.partition_point(|it| graph.end(FORWARD, it) <= ready[FORWARD]);
    let urgent = sequence.partition_point(|it| graph.end(BACKWARD, it) > ready[BACKWARD]);
    let [first, last] = [early.min(urgent), early.max(urgent)].map(|it| it - usize::from(own < it));
    let mut best = (Time::MAX, 0);
    for at in first..last + 1 {
        let begin = free(FORWARD, at.wrapping_sub(1));
        let begin = if seat.has_gaps { graph.skip_seat_gap(FORWARD, seat, begin) } else { begin };
        best = best.min((begin + seat.length + free(BACKWARD, at), at));
    }
    best
}
