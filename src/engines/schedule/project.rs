//! A graph read as a project: activities with modes, the time lags between them, and renewable resources.
//!
//! Time can be read in two directions. Backwards it is negated, so that a deadline is a release and a successor is a
//! predecessor, and one routine serves both.

use std::cell::Cell;

use crate::graph::{ExprId, Exprs, Objective, VarId};

pub(super) type Time = i32;

/// No release, deadline or sum of all lengths and lags is larger, so a few of them add up without overflow.
pub(super) const LONGEST: Time = 1 << 25;
/// Earlier than any time, even after adding one.
pub(super) const LONG_AGO: Time = -(1 << 29);

/// The directions of time, as indexes.
pub(super) const FORWARD: usize = 0;
pub(super) const BACKWARD: usize = 1;

pub(super) struct Project {
    /// In an order that respects every lag that is a precedence.
    pub(super) activities: Vec<Activity>,
    pub(super) lags: Vec<TimeLag>,
    pub(super) resources: Vec<Renewable>,
    /// Whether the first objective rises with the greatest `start + tail`, and depends on nothing else.
    pub(super) has_makespan: bool,
    /// The graph's expressions, and copies of them in which each defined variable is written out.
    pub(super) exprs: Exprs,
    pub(super) objective: Objective,
    /// The conditions that none of the above expresses.
    pub(super) side_rules: Vec<ExprId>,
    pub(super) definitions: Vec<(VarId, ExprId)>,
    /// For each variable, the activity that decides it.
    pub(super) owners: Vec<Option<u32>>,
    /// An assignment that is right for the fixed variables.
    pub(super) base: Vec<i64>,
}

/// A start with the choices that go with it. One that claims no resource is an *event*, such as a makespan.
#[derive(Clone, Debug, Default)]
pub(super) struct Activity {
    /// `None` for a choice that belongs to no start.
    pub(super) start: Option<VarId>,
    pub(super) choices: Vec<VarId>,
    /// At least one.
    pub(super) modes: Vec<ActivityMode>,
}

#[derive(Clone, Debug)]
pub(super) struct ActivityMode {
    /// Of the activity's choices.
    pub(super) values: Vec<i64>,
    pub(super) claims: Vec<Claim>,
    pub(super) calendar: StartWindow,
    /// How long after the start the makespan is at least, or `LONG_AGO`.
    pub(super) tail: Time,
}

/// A positive demand for a positive time, which is counted from the activity's start.
#[derive(Clone, Copy, Debug)]
pub(super) struct Claim {
    pub(super) resource: usize,
    pub(super) begin: Time,
    pub(super) end: Time,
    pub(super) demand: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Renewable {
    pub(super) capacity: u32,
    /// The claims of tasks that cannot move, counted from time 0.
    pub(super) fixed: Vec<Claim>,
    /// Whether it is a *machine*: no two claims fit at once, and no mode has two.
    pub(super) is_machine: bool,
}

/// `start[from] + lag <= start[to]`
#[derive(Clone, Debug)]
pub(super) struct TimeLag {
    pub(super) from: usize,
    pub(super) to: usize,
    /// By the modes of `from` and `to`, with these strides.
    pub(super) lags: Vec<Time>,
    pub(super) strides: [usize; 2],
    /// Precedences form no cycle, and every activity list respects them. Any other lag is a *maximal* one.
    pub(super) is_precedence: bool,
}

/// When an activity may start, by direction.
#[derive(Clone, Debug, Default)]
pub(super) struct StartWindow {
    pub(super) release: [Time; 2],
    /// The forbidden starts `low..high` between the two releases, ascending and apart.
    pub(super) gaps: [Vec<(Time, Time)>; 2],
    /// Where the last search among the gaps ended. The next is likely to end near it.
    pub(super) cursor: [Cell<usize>; 2],
}

impl StartWindow {
    pub(super) fn deadline(&self) -> Time {
        -self.release[BACKWARD]
    }

    pub(super) fn has_gaps(&self) -> bool {
        !self.gaps[FORWARD].is_empty()
    }

    /// The first time from this one on that is in no gap.
    pub(super) fn skip_gap(&self, direction: usize, time: Time) -> Time {
        let (gaps, mut at) = (&self.gaps[direction], self.cursor[direction].get());
        while at > 0 && gaps[at - 1].1 > time {
            at -= 1;
        }
        while gaps.get(at).is_some_and(|gap| gap.1 <= time) {
            at += 1;
        }
        self.cursor[direction].set(at);
        match gaps.get(at) {
            Some(&(low, high)) if low <= time => high,
            _ => time,
        }
    }
}

impl Claim {
    /// Its begin and end, as seen in a direction.
    pub(super) fn span(&self, direction: usize) -> (Time, Time) {
        if direction == FORWARD { (self.begin, self.end) } else { (-self.end, -self.begin) }
    }
}

impl TimeLag {
    pub(super) fn between(&self, from_mode: u16, to_mode: u16) -> Time {
        self.lags[usize::from(from_mode) * self.strides[0] + usize::from(to_mode) * self.strides[1]]
    }

    pub(super) fn under(&self, modes: &[u16]) -> Time {
        self.between(modes[self.from], modes[self.to])
    }

    /// The activity that comes first in a direction, and the one that waits.
    pub(super) fn ends(&self, direction: usize) -> (usize, usize) {
        if direction == FORWARD { (self.from, self.to) } else { (self.to, self.from) }
    }
}

impl Project {
    pub(super) fn mode(&self, activity: usize, mode: u16) -> &ActivityMode {
        &self.activities[activity].modes[usize::from(mode)]
    }

    pub(super) fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.activities.iter().flat_map(|it| &it.modes).flat_map(|it| &it.claims)
    }

    pub(super) fn has_maximal_lags(&self) -> bool {
        self.lags.iter().any(|it| !it.is_precedence)
    }

    /// Gives an activity's variables their values.
    pub(super) fn assign(&self, activity: usize, mode: u16, start: Time, assignment: &mut [i64]) {
        let Activity { start: variable, choices, modes } = &self.activities[activity];
        variable.iter().for_each(|it| assignment[it.index()] = start.into());
        for (choice, &value) in choices.iter().zip(&modes[usize::from(mode)].values) {
            assignment[choice.index()] = value;
        }
    }
}

/// Lower is better. Only a schedule with no violation can be a solution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fitness {
    pub(super) violation: i64,
    /// The makespan if the project has one, and otherwise the first objective's cost.
    pub(super) cost: i64,
}

impl Fitness {
    pub(super) const WORST: Self = Self { violation: i64::MAX, cost: i64::MAX };
}

/// A schedule, with an activity list that leads to it.
#[derive(Clone, Debug, Default)]
pub(super) struct Timing {
    /// The activities, in an order that respects the precedences.
    pub(super) list: Vec<u32>,
    pub(super) modes: Vec<u16>,
    pub(super) starts: Vec<Time>,
    pub(super) fitness: Fitness,
}

impl Timing {
    /// As `clone_from`, which when derived would allocate.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.list.clone_from(&other.list);
        self.modes.clone_from(&other.modes);
        self.starts.clone_from(&other.starts);
        self.fitness = other.fitness;
    }
}
