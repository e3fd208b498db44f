//! Overload checking for `cumulative`: the tasks that lie within a span of time need no more than its length
//! times the capacity (Wolf and Schrader 2005). It only adds to the timetable.

use super::backoff::Backoff;
use super::task::{Task, resource_triggers};
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};
use crate::graph::LIMIT;

/// A present task at its least length and demand, which lies within `from..to`.
#[derive(Clone, Copy)]
struct Work {
    task: usize,
    from: i64,
    to: i64,
    length: i64,
    demand: i64,
}

impl Work {
    fn energy(&self) -> i128 {
        i128::from(self.length) * i128::from(self.demand)
    }

    /// How much of it surely lies within a span, wherever it starts.
    fn within(self, from: i64, to: i64) -> Self {
        let (earliest_end, latest_start) = (self.from + self.length, self.to - self.length);
        let length = self.length.min(to - from).min(earliest_end - from).min(to - latest_start);
        Self { length: length.max(0), ..self }
    }
}

struct Energy {
    tasks: Vec<(Task, View)>,
    capacity: View,
    backoff: Backoff,
    /// By descending `from`.
    works: Vec<Work>,
    ends: Vec<i64>,
}

pub(super) fn energy(solver: &mut Solver, tasks: Vec<(Task, View)>, capacity: View) {
    let trail = &solver.trail;
    let is_near = |(task, _): &(Task, View)| task.latest_end(trail).max(-trail.lower(task.start)) < LIMIT / 4;
    if tasks.len() > 2 && tasks.iter().all(is_near) {
        let triggers = resource_triggers(&tasks, capacity);
        let propagator = Energy { tasks, capacity, backoff: Backoff::default(), works: vec![], ends: vec![] };
        solver.add_propagator(triggers, Priority::Costly, propagator);
    }
}

impl Energy {
    fn read_works(&mut self, trail: &Trail) {
        self.works.clear();
        for (at, &(task, need)) in self.tasks.iter().enumerate() {
            let (length, demand) = (trail.lower(task.length), trail.lower(need));
            if task.must_run(trail) && demand > 0 {
                let (from, to) = (trail.lower(task.start), trail.upper(task.start) + length);
                self.works.push(Work { task: at, from, to, length, demand });
            }
        }
        self.works.sort_unstable_by_key(|work| -work.from);
        self.ends.clear();
        self.ends.extend(self.works.iter().map(|work| work.to));
        self.ends.sort_unstable_by_key(|&end| -end);
        self.ends.dedup();
    }

    /// A span whose tasks need more than the capacity gives. A task that may end after it counts in part.
    fn overloaded_span(&self, capacity: i64, most_ends: usize) -> Option<(i64, i64)> {
        self.ends.iter().step_by(self.ends.len().div_ceil(most_ends).max(1)).find_map(|&to| {
            let mut energy = 0;
            let first = self.works.iter().skip_while(|work| work.from >= to).find(|work| {
                energy += work.within(work.from, to).energy();
                energy > i128::from(to - work.from) * i128::from(capacity)
            });
            first.map(|work| (work.from, to))
        })
    }

    /// The same with tasks that may start before the span too, as in energetic reasoning (Baptiste, Le Pape and
    /// Nuijten 1999). As a span's start moves back, a task's part of it grows at the rate of its demand, and then stays.
    fn overloaded_span_by_sweep(&self, capacity: i64, most_ends: usize) -> Option<(i64, i64)> {
        let mut changes = Vec::new();
        self.ends.iter().step_by(self.ends.len().div_ceil(most_ends).max(1)).find_map(|&to| {
            changes.clear();
            for work in &self.works {
                let (end, part) = (to.min(work.from + work.length), work.within(work.from, to).length);
                if part > 0 {
                    changes.extend([(end, work.demand), (end - part, -work.demand)]);
                }
            }
            changes.sort_unstable_by_key(|&(moment, _)| -moment);
            let (mut excess, mut rate, mut last) = (0, -i128::from(capacity), to);
            changes.iter().find_map(|&(from, change)| {
                excess += rate * i128::from(last - from);
                (rate, last) = (rate + i128::from(change), from);
                (excess > 0).then_some((from, to))
            })
        })
    }

    fn explain_overload(&self, from: i64, to: i64, capacity: i64) -> Vec<Literal> {
        let mut room = i128::from(to - from) * i128::from(capacity);
        let mut reason = vec![self.capacity.at_most(capacity)];
        for work in &self.works {
            let ((task, need), part) = (self.tasks[work.task], work.within(from, to));
            if part.length > 0 && room >= 0 {
                room -= part.energy();
                reason.extend([task.present, task.length.at_least(work.length), need.at_least(work.demand)]);
                reason.push(task.start.at_least(from + part.length - work.length));
                reason.push(task.start.at_most(to - part.length));
            }
        }
        reason
    }
}

impl Propagator for Energy {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if !trail.is_thorough()
            && (self.tasks.len() > trail.params().eager_tasks || !self.backoff.is_due(trail.params()))
        {
            return Ok(());
        }
        self.read_works(trail);
        let capacity = trail.upper(self.capacity);
        let most_ends = trail.params().energy_ends;
        let mut span = self.overloaded_span(capacity, most_ends);
        if trail.level() > 0 && trail.is_thorough() {
            trail.extra_work += (self.works.len() * self.ends.len().min(most_ends) / 200) as u64;
            // Shaving, at the second level, makes too many calls for the sweep.
            if span.is_none() && trail.level() == 1 {
                trail.extra_work += (self.works.len() * self.ends.len().min(most_ends) / 40) as u64;
                span = self.overloaded_span_by_sweep(capacity, most_ends);
            }
        }
        self.backoff.record(span.is_some(), trail.params());
        span.map_or(Ok(()), |(from, to)| trail.fail(self.explain_overload(from, to, capacity)))
    }
}
