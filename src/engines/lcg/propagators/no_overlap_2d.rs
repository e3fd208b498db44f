//! No two boxes share a cell: of each two, one lies left of, right of, below or above the other.
//!
//! The boxes over each point of one axis must also fit along the other, which is a `cumulative`
//! (Aggoun and Beldiceanu 1993).

use super::energy::energy;
use super::task::{Task, pairs, precedes};
use super::timetable::timetable;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};
use crate::graph::LIMIT;

/// A box's extent along each axis. The two have the same `present`.
type Rectangle = [Task; 2];

pub(crate) fn no_overlap_2d(solver: &mut Solver, boxes: &[Rectangle]) {
    let mut boxes = boxes.to_vec();
    boxes.retain(|sides| sides.iter().all(|side| side.may_run(&solver.trail)));
    for axis in 0..2 {
        project(solver, &boxes, axis);
    }
    if boxes.len() > solver.params().paired_tasks {
        return separate_many(solver, boxes);
    }
    for (a, b) in pairs(&boxes) {
        if (0..2).all(|axis| a[axis].may_meet(&b[axis], &solver.trail)) {
            let apart = arrangements(a, b).map(|(first, second)| precedes(solver, first, second));
            solver.add_clause(apart.into_iter().chain(emptiness(a, b)));
        }
    }
}

/// The four ways to be apart, each a side that ends before another starts.
fn arrangements(a: Rectangle, b: Rectangle) -> [(Task, Task); 4] {
    [(a[0], b[0]), (b[0], a[0]), (a[1], b[1]), (b[1], a[1])]
}

/// The ways in which one of two boxes has no cell.
fn emptiness(a: Rectangle, b: Rectangle) -> impl Iterator<Item = Literal> {
    a.into_iter().chain(b).flat_map(|side| side.idle())
}

fn project(solver: &mut Solver, boxes: &[Rectangle], axis: usize) {
    let across = || boxes.iter().map(|sides| sides[1 - axis]);
    let low = across().map(|side| solver.trail.lower(side.start)).min();
    let high = across().map(|side| side.latest_end(&solver.trail)).max();
    let total: i128 = across().map(|side| i128::from(solver.trail.upper(side.length))).sum();
    let Some(span) = high.zip(low).map(|(high, low)| i128::from(high) - i128::from(low)) else { return };
    if high < Some(i64::MAX) && span < total.min(LIMIT.into()) {
        let tasks: Vec<_> = boxes.iter().map(|sides| (sides[axis], sides[1 - axis].length)).collect();
        energy(solver, tasks.clone(), View::constant(span as i64));
        timetable(solver, tasks, View::constant(span as i64));
    }
}

/// The same reasoning by pairs, in linear memory.
pub(super) fn separate_many(solver: &mut Solver, boxes: Vec<Rectangle>) {
    let triggers = boxes.iter().flatten().flat_map(Task::triggers).collect();
    solver.add_propagator(triggers, Priority::Moderate, Separation { boxes });
}

struct Separation {
    boxes: Vec<Rectangle>,
}

const TRIGGERS_PER_BOX: u32 = 8;

/// How many are possible, given the earliest end and the latest start of each side.
fn count_arrangements(a: [(i64, i64); 2], b: [(i64, i64); 2]) -> u8 {
    a.iter().zip(b).map(|(a, b)| u8::from(a.0 <= b.1) + u8::from(b.0 <= a.1)).sum()
}

/// If one arrangement is left, it holds.
fn separate(trail: &mut Trail, a: Rectangle, b: Rectangle) -> Result<(), Conflict> {
    let is_possible =
        |&(first, second): &(Task, Task)| first.earliest_end(trail) <= trail.upper(second.start);
    let mut possible = arrangements(a, b).into_iter().filter(is_possible);
    let (only, None) = (possible.next(), possible.next()) else { return Ok(()) };
    if only.is_some_and(|(first, second)| is_settled(trail, first, second))
        || !emptiness(a, b).all(|empty| trail.is_false(empty))
    {
        return Ok(());
    }
    let mut reason: Vec<_> = emptiness(a, b).map(|empty| !empty).collect();
    for (first, second) in arrangements(a, b).into_iter().filter(|it| !is_possible(it)) {
        let (latest, length) = (trail.upper(second.start), trail.lower(first.length));
        let ends_late = first.start.at_least(latest + 1 - length);
        reason.extend([second.start.at_most(latest), first.length.at_least(length), ends_late]);
    }
    let Some((first, second)) = only else { return trail.fail(reason) };
    let (earliest, latest) = (trail.lower(first.start), trail.upper(second.start));
    let length = trail.lower(first.length);
    reason.push(first.length.at_least(length));
    let because = |bound| reason.iter().copied().chain([bound]);
    trail.infer(second.start.at_least(earliest + length), because(first.start.at_least(earliest)))?;
    trail.infer(first.start.at_most(latest - length), because(second.start.at_most(latest)))
}

/// Whether putting one before the other would move no bound.
fn is_settled(trail: &Trail, first: Task, second: Task) -> bool {
    first.earliest_end(trail) <= trail.lower(second.start)
        && trail.upper(first.start).saturating_add(trail.lower(first.length)) <= trail.upper(second.start)
}

impl Propagator for Separation {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        let mut moved: Vec<_> = changed.iter().map(|trigger| (trigger / TRIGGERS_PER_BOX) as usize).collect();
        moved.sort_unstable();
        moved.dedup();
        // Bounds read once rule out most pairs. If they move meanwhile, there is another call.
        let read = |side: Task| (side.earliest_end(trail), trail.upper(side.start));
        let limits: Vec<_> = self.boxes.iter().map(|sides| sides.map(read)).collect();
        for at in moved {
            if trail.is_cancelled() {
                break;
            }
            for (other, &theirs) in limits.iter().enumerate() {
                if count_arrangements(limits[at], theirs) <= 1 && other != at {
                    separate(trail, self.boxes[at], self.boxes[other])?;
                }
            }
        }
        Ok(())
    }
}
