//! Timetabling for `cumulative`: a task surely holds the moments from its latest start to its earliest end,
//! and no other fits where these compulsory parts leave too little. The explanations are those of Schutt,
//! Feydy, Stuckey and Wallace (2011), made only on demand.

use super::arithmetic::{bound_of, saturated};
use super::task::{TRIGGERS_OF_A_TASK, Task, resource_triggers};
use crate::engines::lcg::solver::{
    Conflict, Literal, Past, Priority, Propagator, Solver, Trail, TrailedInt, View,
};

/// With more, which take about 500 MB, the run is refused.
const MOST_CLASHES: usize = 10_000_000;

/// The moments `from..to`, all in the same compulsory parts, whose demands add up to `load`.
#[derive(Clone, Copy)]
struct Segment {
    from: i64,
    to: i64,
    load: i64,
}

/// What is sure of a task. Shorter and smaller tasks fit wherever the real ones do.
#[derive(Clone, Copy, Default)]
struct TaskBounds {
    earliest: i64,
    latest: i64,
    length: i64,
    demand: i64,
    /// The compulsory part is `latest..sure_end`.
    sure_end: i64,
}

/// What an inference changed.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PushedBound {
    Capacity,
    Earliest,
    Latest,
    /// Either bound of a start, past many obstacles. The clash has no moments.
    Leap,
    Presence,
    Length,
    Demand,
}

/// A task of this length and demand cannot meet the moments `from..to`.
#[derive(Clone, Copy)]
struct Clash {
    target: PushedBound,
    task: usize,
    from: i64,
    to: i64,
    length: i64,
    demand: i64,
}

struct Timetable {
    tasks: Vec<(Task, View)>,
    capacity: View,
    /// Whether any length, demand or presence is open at the root.
    is_flexible: bool,
    /// Whether it narrows only the tasks that have changed, each past all its obstacles in one inference.
    is_lazy: bool,
    /// By hint; an absence has several in a row. The first `clash_count` are of standing inferences.
    clashes: Vec<Clash>,
    clash_count: TrailedInt,
    bounds: Vec<TaskBounds>,
    /// A moment, and how the load changes at it.
    changes: Vec<(i64, i64)>,
    profile: Vec<Segment>,
}

/// Enforces `cumulative` by itself.
pub(super) fn timetable(solver: &mut Solver, tasks: Vec<(Task, View)>, capacity: View) {
    let is_lazy = tasks.len() > solver.params().eager_tasks;
    post_timetable(solver, tasks, capacity, is_lazy);
}

pub(super) fn post_timetable(
    solver: &mut Solver,
    mut tasks: Vec<(Task, View)>,
    capacity: View,
    is_lazy: bool,
) {
    let trail = &mut solver.trail;
    // Explanations take tasks from the front, so they name few.
    tasks.sort_by_key(|&(_, demand)| -trail.lower(demand));
    let is_rigid = |&(task, demand): &(Task, View)| {
        trail.is_true(task.present) && trail.fixed(task.length).and(trail.fixed(demand)).is_some()
    };
    let timetable = Timetable {
        is_flexible: !tasks.iter().all(is_rigid),
        is_lazy,
        bounds: vec![TaskBounds::default(); tasks.len()],
        tasks,
        capacity,
        clashes: Vec::new(),
        clash_count: trail.new_cell(0),
        changes: Vec::new(),
        profile: Vec::new(),
    };
    let triggers = resource_triggers(&timetable.tasks, timetable.capacity);
    let id = solver.add_propagator(triggers, Priority::Moderate, timetable);
    if is_lazy {
        solver.wake_before_decisions(id);
    }
}

impl Timetable {
    fn read_bounds(&mut self, trail: &Trail, at: usize) {
        let (task, demand) = self.tasks[at];
        let (earliest, latest) = (trail.lower(task.start), trail.upper(task.start));
        let (length, demand) = (trail.lower(task.length).max(0), trail.lower(demand).max(0));
        let counts = demand > 0 && trail.is_true(task.present);
        let sure_end = if counts { earliest.saturating_add(length) } else { latest };
        self.bounds[at] = TaskBounds { earliest, latest, length, demand, sure_end };
    }

    /// Gives the highest segment, if there is any.
    fn build_profile(&mut self, trail: &Trail) -> Option<Segment> {
        self.changes.clear();
        for at in 0..self.tasks.len() {
            self.read_bounds(trail, at);
            let TaskBounds { latest, sure_end, demand, .. } = self.bounds[at];
            if latest < sure_end {
                self.changes.extend([(latest, demand), (sure_end, -demand)]);
            }
        }
        self.changes.sort_unstable_by_key(|&(moment, _)| moment);
        self.profile.clear();
        let mut load = 0;
        for two in self.changes.windows(2) {
            let ((from, change), (to, _)) = (two[0], two[1]);
            load += i128::from(change);
            if from < to && load > 0 {
                self.profile.push(Segment { from, to, load: saturated(load) });
            }
        }
        self.profile.iter().copied().max_by_key(|segment| segment.load)
    }

    /// Drops the clashes that no standing inference needs.
    fn next_hint(&mut self, trail: &Trail) -> u32 {
        self.clashes.truncate(trail.read(self.clash_count) as usize);
        // Bounds that creep through a huge domain leave a clash at each step.
        if self.clashes.len() > MOST_CLASHES {
            trail.refuse();
        }
        self.clashes.len() as u32
    }

    fn infer(&mut self, trail: &mut Trail, literal: Literal, clash: Clash) -> Result<(), Conflict> {
        if trail.is_true(literal) {
            return Ok(());
        }
        let hint = self.next_hint(trail);
        self.clashes.push(clash);
        trail.write(self.clash_count, self.clashes.len() as i64);
        trail.infer_lazily(literal, hint)
    }

    fn clash(&self, target: PushedBound, task: usize, from: i64, to: i64) -> Clash {
        let TaskBounds { length, demand, .. } = self.bounds[task];
        Clash { target, task, from, to, length, demand }
    }

    /// The load of all tasks but one.
    fn load_of_others(&self, at: usize, segment: Segment) -> i64 {
        let TaskBounds { latest, sure_end, demand, .. } = self.bounds[at];
        if latest <= segment.from && segment.from < sure_end { segment.load - demand } else { segment.load }
    }

    /// The first segment that a task starting at `start` would meet, in which the others need more than `room`.
    fn obstacle(&self, at: usize, start: i64, room: i64) -> Option<Segment> {
        let end = start.saturating_add(self.bounds[at].length);
        let later = &self.profile[self.profile.partition_point(|segment| segment.to <= start)..];
        let mut met = later.iter().copied().take_while(|segment| segment.from < end);
        met.find(|&segment| self.load_of_others(at, segment) > room)
    }

    /// An optional task is absent if a chain of obstacles rules out all its starts.
    fn narrow_presence(&mut self, trail: &mut Trail, at: usize, room: i64) -> Result<(), Conflict> {
        let TaskBounds { mut earliest, latest, length, .. } = self.bounds[at];
        let hint = self.next_hint(trail);
        while earliest <= latest {
            let Some(segment) = self.obstacle(at, earliest, room) else { return Ok(()) };
            let to = segment.to.min(latest.max(segment.from) + 1);
            let from = to.min(earliest.saturating_add(length)) - 1;
            self.clashes.push(self.clash(PushedBound::Presence, at, from, to));
            earliest = to;
        }
        trail.write(self.clash_count, self.clashes.len() as i64);
        trail.infer_lazily(!self.tasks[at].0.present, hint)
    }

    /// Moves a present task off the segments in which the others need more than `room`.
    fn narrow_start(&mut self, trail: &mut Trail, at: usize, room: i64) -> Result<(), Conflict> {
        let TaskBounds { mut earliest, mut latest, length, .. } = self.bounds[at];
        let start = self.tasks[at].0.start;
        while let Some(segment) = self.obstacle(at, earliest, room) {
            earliest = segment.to;
            if !self.is_lazy {
                let clash = self.clash(PushedBound::Earliest, at, segment.from, segment.to);
                self.infer(trail, start.at_least(earliest), clash)?;
            }
        }
        let mut next = self.profile.partition_point(|segment| segment.from < latest.saturating_add(length));
        while let Some(&segment) = self.profile[..next].last()
            && segment.to > latest
        {
            if self.load_of_others(at, segment) > room {
                latest = segment.from - length;
                if !self.is_lazy {
                    let clash = self.clash(PushedBound::Latest, at, segment.from, segment.to);
                    self.infer(trail, start.at_most(latest), clash)?;
                }
            }
            next -= 1;
        }
        let leap = self.clash(PushedBound::Leap, at, 0, 0);
        self.infer(trail, start.at_least(earliest), leap)?;
        self.infer(trail, start.at_most(latest), leap)
    }

    /// Limits the length and demand of a present task by the segments from its latest start on.
    fn narrow_shape(&mut self, trail: &mut Trail, at: usize, capacity: i64) -> Result<(), Conflict> {
        let TaskBounds { earliest, latest, length, demand, .. } = self.bounds[at];
        let (task, need) = self.tasks[at];
        for next in self.profile.partition_point(|segment| segment.to <= latest)..self.profile.len() {
            let moment = self.profile[next].from.max(latest);
            // The task holds the moment if it is longer than this.
            let distance = moment.saturating_sub(earliest);
            if distance >= trail.upper(task.length) {
                break;
            }
            let room = capacity - self.load_of_others(at, self.profile[next]);
            let clash =
                Clash { length: distance + 1, ..self.clash(PushedBound::Length, at, moment, moment + 1) };
            if demand > room {
                return self.infer(trail, task.length.at_most(distance), clash);
            } else if distance < length {
                let clash = Clash { target: PushedBound::Demand, length, demand: room + 1, ..clash };
                self.infer(trail, need.at_most(room), clash)?;
            }
        }
        Ok(())
    }

    /// Adds why tasks other than `clash.task` need `load` or more throughout the clash. Gives the excess.
    fn explain_load(&self, clash: &Clash, load: i128, past: Past<'_>, reason: &mut Vec<Literal>) -> i128 {
        let mut missing = load;
        for (at, &(task, need)) in self.tasks.iter().enumerate() {
            if missing <= 0 {
                break;
            }
            if at == clash.task || past.upper(task.start) > clash.from {
                continue;
            }
            let (length, demand) = (past.lower(task.length), past.lower(need));
            let lasts = task.start.at_least(clash.to.saturating_sub(length));
            if demand > 0 && past.is_true(lasts) && past.is_true(task.present) {
                missing -= i128::from(demand);
                reason.extend([task.start.at_most(clash.from), lasts]);
                if self.is_flexible {
                    reason.extend([task.present, task.length.at_least(length), need.at_least(demand)]);
                }
            }
        }
        debug_assert!(missing <= 0, "the profile was this high");
        -missing
    }

    /// Adds why the other tasks leave too little of the capacity throughout the clash.
    fn explain_obstacle(&self, clash: &Clash, past: Past<'_>, reason: &mut Vec<Literal>) {
        let capacity = i128::from(past.upper(self.capacity));
        let excess = self.explain_load(clash, capacity + 1 - i128::from(clash.demand), past, reason);
        reason.push(self.capacity.at_most(saturated(capacity + excess)));
    }

    /// Adds the compulsory parts that the task would meet at some start that it has leapt over.
    fn explain_leap(&self, clash: &Clash, wanted: Literal, past: Past<'_>, reason: &mut Vec<Literal>) {
        let (own, need) = self.tasks[clash.task];
        let (first, last, origin) = if wanted.var == own.start.var {
            let first = past.lower(own.start);
            (first, bound_of(own.start, wanted) - 1, own.start.at_least(first))
        } else {
            let last = past.upper(own.start);
            (1 - bound_of(-own.start, wanted), last, own.start.at_most(last))
        };
        reason.extend([origin, own.present, own.length.at_least(clash.length), need.at_least(clash.demand)]);
        reason.push(self.capacity.at_most(past.upper(self.capacity)));
        for (_, &(task, need)) in self.tasks.iter().enumerate().filter(|&(at, _)| at != clash.task) {
            let (earliest, latest) = (past.lower(task.start), past.upper(task.start));
            let length = past.lower(task.length);
            let meets =
                latest.max(first) < earliest.saturating_add(length).min(last.saturating_add(clash.length));
            if meets && past.is_true(task.present) {
                reason.extend([task.start.at_least(earliest), task.start.at_most(latest), task.present]);
                reason.extend([task.length.at_least(length), need.at_least(past.lower(need))]);
            }
        }
    }

    /// The fewest moments of a clash that still give the wanted bound.
    fn narrowed(&self, mut clash: Clash, wanted: Literal, past: Past<'_>) -> Clash {
        let start = self.tasks[clash.task].0.start;
        if clash.target == PushedBound::Earliest {
            clash.to = bound_of(start, wanted).max(clash.from + 1);
            clash.from = clash.to.min(past.lower(start).saturating_add(clash.length)) - 1;
        } else if clash.target == PushedBound::Latest {
            clash.from = clash.length.saturating_sub(bound_of(-start, wanted)).min(clash.to - 1);
            clash.to = clash.from.max(past.upper(start)) + 1;
        }
        clash
    }
}

impl Propagator for Timetable {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        let Some(peak) = self.build_profile(trail) else { return Ok(()) };
        let middle = peak.from.midpoint(peak.to - 1);
        let clash = Clash { task: usize::MAX, ..self.clash(PushedBound::Capacity, 0, middle, middle + 1) };
        self.infer(trail, self.capacity.at_least(peak.load), clash)?;
        let capacity = trail.upper(self.capacity);
        let (all, changed) = if self.is_lazy { (0..0, changed) } else { (0..self.tasks.len(), &[][..]) };
        // The capacity's trigger comes last, and belongs to no task.
        let last = self.tasks.len() - 1;
        let changed = changed.iter().map(|&trigger| (trigger as usize / TRIGGERS_OF_A_TASK).min(last));
        for (round, at) in all.chain(changed).enumerate() {
            let TaskBounds { earliest, latest, length, demand, .. } = self.bounds[at];
            let (task, need) = self.tasks[at];
            if round % 1024 == 1023 && trail.is_cancelled() {
                break;
            }
            let is_tight = length > 0 && demand > capacity - peak.load;
            if !trail.is_true(task.present) {
                if is_tight && !trail.is_false(task.present) {
                    self.narrow_presence(trail, at, capacity - demand)?;
                }
                continue;
            }
            if is_tight && earliest < latest {
                self.narrow_start(trail, at, capacity - demand)?;
            }
            if self.is_flexible && trail.upper(need) > capacity - peak.load {
                self.narrow_shape(trail, at, capacity)?;
            }
        }
        Ok(())
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let clash = self.clashes[hint as usize];
        let span = match clash.target {
            PushedBound::Capacity => {
                self.explain_load(&clash, bound_of(self.capacity, wanted).into(), past, reason);
                return;
            }
            PushedBound::Leap => return self.explain_leap(&clash, wanted, past, reason),
            PushedBound::Presence => {
                let latest = past.upper(self.tasks[clash.task].0.start);
                let chain = &self.clashes[hint as usize..];
                let last =
                    chain.iter().position(|link| link.to > latest).expect("it passed the latest start");
                chain[..=last].iter().for_each(|link| self.explain_obstacle(link, past, reason));
                Clash { to: chain[last].to, ..clash }
            }
            _ => {
                let clash = self.narrowed(clash, wanted, past);
                self.explain_obstacle(&clash, past, reason);
                clash
            }
        };
        let (task, need) = self.tasks[span.task];
        let meeting = [
            (PushedBound::Earliest, task.start.at_most(span.to - 1)),
            (PushedBound::Latest, task.start.at_least(span.from + 1 - span.length)),
            (PushedBound::Presence, task.present),
            (PushedBound::Length, task.length.at_least(span.length)),
            (PushedBound::Demand, need.at_least(span.demand)),
        ];
        reason.extend(meeting.iter().filter(|part| part.0 != span.target).map(|part| part.1));
    }
}
