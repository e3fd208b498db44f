//! The disjunctive graph (Roy and Sussmann 1964) of a project's machines and lags, under one order on each machine.
//!
//! Heads and tails are kept up to date along a topological order, of which a move changes one window (Nowicki and
//! Smutnicki 2005). A *head* is the earliest start. A *tail* is the latest start, negated, that meets the deadlines
//! and a target for the makespan. So head plus tail is a lateness, and a schedule with none beats the target.

mod estimates;
mod longest_paths;
mod moves;
mod times;

use std::rc::Rc;

use fastrand::Rng;

use super::project::{BACKWARD, FORWARD, LONG_AGO, LONGEST, Project, Time, Timing};
use crate::graph::Formula;
use longest_paths::{LongestPaths, ShopEdge, ShopNode};

/// The target while there is no solution. Every deadline is tighter.
pub(super) const NO_TARGET: Time = 2 * LONGEST;

/// A mode's claim on a machine.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seat {
    pub(super) activity: u32,
    pub(super) machine: u32,
    pub(super) mode: u16,
    /// Among the seats of its mode.
    pub(super) number: u16,
    pub(super) has_gaps: bool,
    /// By direction, and counted from the activity's time.
    pub(super) begin: [Time; 2],
    pub(super) length: Time,
}

/// Puts an activity in a mode, and one seat of that mode at a place among the others on its machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ShopMove {
    pub(super) activity: usize,
    pub(super) mode: u16,
    pub(super) seat: usize,
    pub(super) place: usize,
    /// Whether its other seats follow it along the topological order. If not, they do so only to avoid a cycle.
    pub(super) is_followed: bool,
}

pub(super) struct ShopGraph {
    project: Rc<Project>,
    /// By activity and mode.
    seats: Vec<Vec<Vec<Seat>>>,
    /// For each activity, the most seats of a mode.
    pub(super) widths: Vec<usize>,
    /// For each activity, the lags at which it is either end.
    pub(super) incident: Vec<Vec<usize>>,
    /// For each lag, the number of its edge in each direction.
    lag_edges: Vec<[usize; 2]>,
    /// In the order of the activities that they leave.
    maximal_lags: Vec<usize>,
    /// The activities whose lateness may exceed that of all their successors.
    finals: Vec<usize>,
    has_gaps: bool,
    most_passes: usize,
    pub(super) paths: [LongestPaths; 2],
    /// By resource, in the topological order.
    pub(super) sequences: Vec<Vec<Seat>>,
    pub(super) order: Vec<u32>,
    positions: Vec<u32>,
    pub(super) modes: Vec<u16>,
    pub(super) target: Time,
    /// Made-up tails, or `LONG_AGO`, by which side rules hurry activities. `set_target` takes note of a change.
    pub(super) urgencies: Vec<Time>,
    pub(super) lateness: Time,
    moves: u64,
    is_marked: Vec<bool>,
    /// Room for the two parts of a reordered window, and for what a move may have to restore.
    parts: [Vec<u32>; 2],
    saved: (Vec<u32>, Vec<Time>),
    /// Of about a nanosecond, until the owner takes the count.
    pub(super) steps: u64,
}

impl ShopGraph {
    /// It holds no schedule until one is loaded.
    pub(super) fn new(project: &Rc<Project>, most_passes: usize) -> Self {
        let count = project.activities.len();
        let seats: Vec<_> = (0..count).map(|it| seats_by_mode(project, it)).collect();
        let widths: Vec<_> = seats.iter().map(|it| it.iter().map(Vec::len).fold(1, usize::max)).collect();
        let (mut incident, mut lag_edges) = (vec![Vec::new(); count], vec![[0; 2]; project.lags.len()]);
        let mut lags: Vec<_> = project.lags.iter().enumerate().collect();
        lags.sort_by_key(|it| (!it.1.is_precedence, it.1.from));
        lags.iter().for_each(|(number, it)| {
            [it.from, it.to].into_iter().for_each(|end| incident[end].push(*number))
        });
        let has_gaps =
            |activity: usize| project.activities[activity].modes.iter().any(|it| it.calendar.has_gaps());
        let mut is_in_rule = vec![false; count];
        let scope = Formula::new(&project.exprs, &project.side_rules).scope;
        scope
            .iter()
            .filter_map(|it| project.owners[it.index()])
            .for_each(|it| is_in_rule[it as usize] = true);
        let missing = ShopEdge { node: count as u32, lag: 0 };
        let paths = [FORWARD, BACKWARD].map(|direction| {
            let mut more: Vec<_> = widths.iter().map(|width| vec![missing; width - 1]).collect();
            let (mut ordered, mut has_first) =
                (Vec::from_iter(widths.iter().map(|&it| it as u32 + 1)), vec![false; count]);
            for &(number, lag) in &lags {
                let node = lag.ends(direction).1;
                lag_edges[number][direction] =
                    if lag.is_precedence && !std::mem::replace(&mut has_first[node], true) {
                        1
                    } else {
                        more[node].push(missing);
                        ordered[node] += u32::from(lag.is_precedence);
                        more[node].len() + 1
                    };
            }
            let node = |it: usize| ShopNode {
                edges: [missing; 2],
                release: 0,
                is_plain: more[it].is_empty() && !has_gaps(it),
            };
            let nodes = (0..count).map(node).collect();
            LongestPaths {
                nodes,
                more,
                ordered,
                times: vec![LONG_AGO; count + 1],
                stale: Vec::new(),
                has_maximal_lags: project.has_maximal_lags(),
            }
        });
        Self {
            project: Rc::clone(project),
            seats,
            widths,
            finals: (0..count).filter(|&it| is_in_rule[it] || is_final(project, it, &incident[it])).collect(),
            incident,
            lag_edges,
            maximal_lags: lags.iter().filter(|it| !it.1.is_precedence).map(|it| it.0).collect(),
            has_gaps: (0..count).any(has_gaps),
            most_passes,
            paths,
            sequences: vec![Vec::new(); project.resources.len()],
            order: Vec::new(),
            positions: vec![0; count],
            modes: vec![0; count],
            target: NO_TARGET,
            urgencies: vec![LONG_AGO; count],
            lateness: 0,
            moves: 0,
            is_marked: vec![false; count + 1],
            parts: Default::default(),
            saved: Default::default(),
            steps: 0,
        }
    }

    pub(super) fn seats(&self, activity: usize, mode: u16) -> &[Seat] {
        &self.seats[activity][usize::from(mode)]
    }

    /// The seat whose machine an edge comes from, if it comes from one.
    pub(super) fn seat_of_edge(&self, activity: usize, edge: usize) -> Option<&Seat> {
        self.seats(activity, self.modes[activity]).get(edge.saturating_sub(1)).filter(|_| edge != 1)
    }

    /// Where a seat is, or would be by the topological order.
    pub(super) fn place_of(&self, seat: &Seat) -> usize {
        let position = self.positions[seat.activity as usize];
        self.sequences[seat.machine as usize]
            .partition_point(|it| self.positions[it.activity as usize] < position)
    }

    pub(super) fn begin(&self, direction: usize, seat: &Seat) -> Time {
        self.paths[direction].times[seat.activity as usize] + seat.begin[direction]
    }

    pub(super) fn end(&self, direction: usize, seat: &Seat) -> Time {
        self.begin(direction, seat) + seat.length
    }

    /// Where a seat's activity is on that seat's machine, if it is on it in its present mode.
    pub(super) fn present_place(&self, seat: &Seat) -> Option<usize> {
        let present = self.seats(seat.activity as usize, self.modes[seat.activity as usize]);
        present.iter().find(|it| it.machine == seat.machine).map(|it| self.place_of(it))
    }

    pub(super) fn heads(&self) -> &[Time] {
        &self.paths[FORWARD].times[..self.order.len()]
    }

    /// One of the activities at which a critical path ends.
    pub(super) fn latest(&self, random: &mut Rng) -> usize {
        let ([heads, tails], (before, after)) =
            (&self.paths, self.finals.split_at(random.usize(..self.finals.len())));
        let is_latest = |&it: &usize| heads.times[it] + tails.release(it) == self.lateness;
        after.iter().chain(before).copied().find(is_latest).expect("the lateness is that of a final activity")
    }

    /// Orders each machine as the list does. False if the maximal lags then cannot hold.
    pub(super) fn load(&mut self, list: &[u32], modes: &[u16]) -> bool {
        self.set_order(list);
        self.modes.copy_from_slice(modes);
        self.sequences.iter_mut().for_each(Vec::clear);
        for activity in list.iter().map(|&it| it as usize) {
            for seat in 0..self.widths[activity] {
                self.join(None, Some((activity, seat)), 0);
                self.join(Some((activity, seat)), None, 0);
            }
            self.set_mode(activity, modes[activity]);
            (0..self.seats(activity, modes[activity]).len())
                .for_each(|seat| self.link_in_order(activity, seat));
        }
        self.steps += 100 * list.len() as u64;
        self.update()
    }

    /// Leaves the fitness as it is.
    pub(super) fn store(&self, timing: &mut Timing) {
        timing.list.clone_from(&self.order);
        timing.modes.clone_from(&self.modes);
        timing.starts.clear();
        timing.starts.extend(self.heads());
    }

    /// The list keeps the order on every machine.
    fn set_order(&mut self, list: &[u32]) {
        self.order.clear();
        self.order.extend(list);
        list.iter().zip(0..).for_each(|(&activity, at)| self.positions[activity as usize] = at);
    }

    /// Orders the nodes by their heads as far as the edges allow, which keeps the windows of moves short.
    pub(super) fn sort(&mut self) {
        let (mut list, mut keys) = std::mem::take(&mut self.saved);
        let heads = &self.paths[FORWARD];
        keys.clone_from(&heads.times);
        for node in self.order.iter().map(|&it| it as usize) {
            let edges = heads.edges(node).take(heads.ordered[node] as usize);
            keys[node] = edges.fold(keys[node], |key, it| key.max(keys[it.node as usize]));
        }
        list.clone_from(&self.order);
        list.sort_by_key(|&it| keys[it as usize]);
        self.set_order(&list);
        self.steps += 20 * list.len() as u64;
        self.saved = (list, keys);
    }

    pub(super) fn set_target(&mut self, target: Time) {
        self.target = target;
        (0..self.order.len()).for_each(|activity| self.set_releases(activity));
        self.measure_lateness();
        self.update_times(BACKWARD, 0);
    }

    pub(super) fn release(&self, direction: usize, activity: usize, mode: u16) -> Time {
        let mode = self.project.mode(activity, mode);
        mode.calendar.release[direction].max(if direction == FORWARD {
            LONG_AGO
        } else {
            mode.tail.max(self.urgencies[activity]) - self.target
        })
    }

    /// Tails see the gaps as they lie in the present schedule, and not in one that meets the target.
    fn skip_gap(&self, direction: usize, activity: usize, mode: u16, time: Time) -> Time {
        let shift = if direction == FORWARD { 0 } else { self.lateness };
        self.project.mode(activity, mode).calendar.skip_gap(direction, time - shift) + shift
    }

    /// The same for the time at which a seat begins.
    pub(super) fn skip_seat_gap(&self, direction: usize, seat: &Seat, time: Time) -> Time {
        let begin = seat.begin[direction];
        self.skip_gap(direction, seat.activity as usize, seat.mode, time - begin) + begin
    }
}

fn seats_by_mode(project: &Project, activity: usize) -> Vec<Vec<Seat>> {
    let modes = project.activities[activity].modes.iter().zip(0..).map(|(mode, mode_number)| {
        let claims = mode.claims.iter().filter(|it| project.resources[it.resource].is_machine);
        let seats = claims.zip(0..=u16::MAX).map(|(claim, number)| Seat {
            activity: activity as u32,
            machine: claim.resource as u32,
            mode: mode_number,
            number,
            has_gaps: mode.calendar.has_gaps(),
            begin: [FORWARD, BACKWARD].map(|direction| claim.span(direction).0),
            length: claim.end - claim.begin,
        });
        seats.collect()
    });
    modes.collect()
}

/// Whether no successor is always at least as late.
fn is_final(project: &Project, activity: usize, lags: &[usize]) -> bool {
    let mut leaving =
        lags.iter().map(|&it| &project.lags[it]).filter(|it| it.is_precedence && it.from == activity);
    let modes = |activity: usize| project.activities[activity].modes.iter().zip(0..);
    !leaving.any(|lag| {
        modes(activity).all(|(own, a)| {
            modes(lag.to).all(|(next, b)| {
                let lag = lag.between(a, b);
                own.tail <= next.tail + lag && own.calendar.deadline() + lag >= next.calendar.deadline()
            })
        })
    })
}
