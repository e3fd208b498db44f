//! The serial schedule generation scheme (Kelley 1963), and forward-backward improvement (Li and Willis 1992; Valls,
//! Ballestín and Quintanilla 2005).
//!
//! Each activity of a list starts as early as its lags, its calendar, the resources and the short side rules allow.
//! Whatever stays broken, as a deadline may, is counted as violation.

mod guarded;

use std::ops::Range;
use std::rc::Rc;

use super::profile::LoadProfile;
use super::project::{BACKWARD, Claim, FORWARD, Fitness, LONG_AGO, Project, Time, Timing};
use super::side_rules::SideRules;
use crate::base::ScheduleParams;

/// Steps of about a nanosecond: for placing an activity, for each of its bookings, and for evaluating an expression.
const PLACING_STEPS: u64 = 12;
const BOOKING_STEPS: u64 = 25;
const SORTING_STEPS: u64 = 12;
const EXPRESSION_STEPS: u64 = 6;

/// The claims of a mode that share a profile and a span, as one word.
#[derive(Clone, Copy, Debug)]
struct Booking {
    profile: usize,
    /// By direction.
    begin: [Time; 2],
    length: Time,
    demand: u64,
}

/// What the inner loop needs of a mode.
#[derive(Clone, Debug)]
struct ModeRow {
    bookings: Range<usize>,
    release: [Time; 2],
    tail: Time,
    /// The latest end of a claim, counted from the start.
    reach: Time,
    has_gaps: bool,
}

/// For each activity, those that it waits for, with the lags under the modes last decoded.
#[derive(Default)]
struct WaitLists {
    first: Vec<u32>,
    waits: Vec<(u32, Time)>,
    /// The positions in `waits` of the lags that depend on modes, with their numbers.
    varying: Vec<(usize, usize)>,
}

impl WaitLists {
    fn new(project: &Project, direction: usize) -> Self {
        let mut lags: Vec<_> = project.lags.iter().enumerate().filter(|it| it.1.is_precedence).collect();
        lags.sort_by_key(|it| it.1.ends(direction).1);
        let first = |activity| lags.partition_point(|it| it.1.ends(direction).1 < activity) as u32;
        let varying = lags.iter().enumerate().filter(|(_, it)| it.1.lags.len() > 1);
        Self {
            first: (0..=project.activities.len()).map(first).collect(),
            waits: lags.iter().map(|(_, it)| (it.ends(direction).0 as u32, it.lags[0])).collect(),
            varying: varying.map(|(at, it)| (at, it.0)).collect(),
        }
    }

    fn of(&self, activity: usize) -> &[(u32, Time)] {
        &self.waits[self.first[activity] as usize..self.first[activity + 1] as usize]
    }
}

pub(super) struct SerialScheme {
    project: Rc<Project>,
    pub(super) side_rules: SideRules,
    profiles: Vec<LoadProfile>,
    fixed: Vec<Booking>,
    bookings: Vec<Booking>,
    rows: Vec<ModeRow>,
    first_row: Vec<usize>,
    precedences: [WaitLists; 2],
    /// For each activity, the maximal lags at which it is either end.
    maximal_lags: Vec<Vec<usize>>,
    /// Whether a forward pass must look at maximal lags or short side rules.
    pub(super) is_guarded: bool,
    unscheduling_rounds: usize,
    /// The least begin of a claim by direction, counted from the start.
    least_begin: [Time; 2],
    releases: Vec<Time>,
    positions: Vec<u32>,
    keys: Vec<Time>,
    counts: Vec<u32>,
    spare_list: Vec<u32>,
    /// The activities in what the last schedule broke.
    pub(super) culprits: Vec<u32>,
    steps: u64,
}

impl SerialScheme {
    pub(super) fn new(project: &Rc<Project>, params: &ScheduleParams) -> Self {
        let count = project.activities.len();
        let is_dense = is_dense(project, params);
        let mut profiles: Vec<LoadProfile> = Vec::new();
        let mut fields = Vec::new();
        for resource in &project.resources {
            // Resources that share a sparse profile would each have to step through the other's changes.
            let shared =
                profiles.last_mut().filter(|_| is_dense).and_then(|it| it.add_field(resource.capacity));
            let shift = shared.unwrap_or_else(|| {
                profiles.push(LoadProfile::new(is_dense));
                profiles.last_mut().and_then(|it| it.add_field(resource.capacity)).expect("one field fits")
            });
            fields.push((profiles.len() - 1, shift));
        }
        let booking = |claim: &Claim| Booking {
            profile: fields[claim.resource].0,
            begin: [FORWARD, BACKWARD].map(|direction| claim.span(direction).0),
            length: claim.end - claim.begin,
            demand: u64::from(claim.demand) << fields[claim.resource].1,
        };
        let (mut bookings, mut rows, mut first_row) = (Vec::<Booking>::new(), Vec::new(), Vec::new());
        for activity in &project.activities {
            first_row.push(rows.len());
            for mode in &activity.modes {
                let first = bookings.len();
                for (at, claim) in mode.claims.iter().enumerate() {
                    let new = booking(claim);
                    // Two demands in one field could exceed the capacity, and would then fit nowhere.
                    let is_repeat = at > 0 && mode.claims[at - 1].resource == claim.resource;
                    let span = |it: &Booking| (it.profile, it.begin, it.length);
                    match bookings[first..].iter_mut().find(|it| !is_repeat && span(it) == span(&new)) {
                        Some(known) => known.demand = known.demand.wrapping_add(new.demand),
                        None => bookings.push(new),
                    }
                }
                rows.push(ModeRow {
                    bookings: first..bookings.len(),
                    release: mode.calendar.release,
                    tail: mode.tail,
                    reach: mode.claims.iter().map(|it| it.end).max().unwrap_or(0),
                    has_gaps: mode.calendar.has_gaps(),
                });
            }
        }
        let mut maximal_lags = vec![Vec::new(); count];
        for (number, lag) in project.lags.iter().enumerate().filter(|it| !it.1.is_precedence) {
            [lag.from, lag.to].into_iter().for_each(|end| maximal_lags[end].push(number));
        }
        let side_rules = SideRules::new(project, params);
        Self {
            project: Rc::clone(project),
            is_guarded: project.has_maximal_lags() || (0..count).any(|it| side_rules.watches(it)),
            side_rules,
            profiles,
            fixed: project.resources.iter().flat_map(|it| &it.fixed).map(booking).collect(),
            least_begin: [FORWARD, BACKWARD]
                .map(|it| bookings.iter().map(|b| b.begin[it]).min().unwrap_or(0)),
            bookings,
            rows,
            first_row,
            precedences: [FORWARD, BACKWARD].map(|direction| WaitLists::new(project, direction)),
            maximal_lags,
            unscheduling_rounds: params.schedule_unscheduling,
            releases: vec![0; count],
            positions: vec![0; count],
            keys: vec![0; count],
            counts: Vec::new(),
            spare_list: Vec::new(),
            culprits: Vec::new(),
            steps: 0,
        }
    }

    pub(super) fn take_steps(&mut self) -> u64 {
        std::mem::take(&mut self.steps) + EXPRESSION_STEPS * std::mem::take(&mut self.side_rules.steps)
    }

    /// The activities that one waits for in a direction. The lags are those last set or decoded.
    pub(super) fn waits(&self, direction: usize, activity: usize) -> &[(u32, Time)] {
        self.precedences[direction].of(activity)
    }

    fn row(&self, activity: usize, modes: &[u16]) -> &ModeRow {
        &self.rows[self.first_row[activity] + usize::from(modes[activity])]
    }

    /// Sets the starts and the fitness from the list and the modes.
    pub(super) fn decode(&mut self, timing: &mut Timing) {
        for activity in 0..self.releases.len() {
            self.releases[activity] = self.row(activity, &timing.modes).release[FORWARD];
        }
        self.prepare(FORWARD, &timing.modes);
        if self.is_guarded {
            self.guarded_pass(timing);
        } else {
            self.pass::<FORWARD>(timing);
        }
        self.judge(timing);
    }

    /// Shifts a schedule to the right and back to the left, and so closes gaps. The project has a makespan.
    pub(super) fn justify(&mut self, timing: &mut Timing) {
        self.sort(BACKWARD, timing);
        self.decode_backwards(timing, timing.fitness.cost as Time);
    }

    /// Schedules the list from its end, to finish at `makespan`, and then forwards in the order that results.
    pub(super) fn decode_backwards(&mut self, timing: &mut Timing, makespan: Time) {
        let last = timing.starts.iter().copied().max().unwrap_or(0).max(makespan);
        for activity in 0..self.releases.len() {
            let row = self.row(activity, &timing.modes);
            self.releases[activity] = row.release[BACKWARD].max(row.tail - makespan).max(-last);
        }
        self.prepare(BACKWARD, &timing.modes);
        timing.list.reverse();
        self.pass::<BACKWARD>(timing);
        timing.list.reverse();
        timing.starts.iter_mut().for_each(|start| *start = -*start);
        self.sort(FORWARD, timing);
        self.decode(timing);
    }

    /// Orders the list by starts, or backwards by ends, as far as the precedences allow.
    pub(super) fn sort(&mut self, direction: usize, Timing { list, modes, starts, .. }: &mut Timing) {
        self.steps += SORTING_STEPS * list.len() as u64;
        let (mut low, mut high) = (Time::MAX, Time::MIN);
        for activity in list.iter().map(|&it| it as usize) {
            let own =
                starts[activity] + if direction == FORWARD { 0 } else { self.row(activity, modes).reach };
            let key =
                self.waits(FORWARD, activity).iter().fold(own, |key, it| key.max(self.keys[it.0 as usize]));
            (self.keys[activity], low, high) = (key, low.min(key), high.max(key));
        }
        let range = high.abs_diff(low) as usize;
        if range > 16 * list.len() {
            return list.sort_by_key(|&it| self.keys[it as usize]);
        }
        self.counts.clear();
        self.counts.resize(range + 2, 0);
        self.keys.iter().for_each(|key| self.counts[(key - low) as usize + 1] += 1);
        self.counts.iter_mut().fold(0, |before, count| {
            *count += before;
            *count
        });
        self.spare_list.clone_from(list);
        for &activity in &self.spare_list {
            let place = &mut self.counts[(self.keys[activity as usize] - low) as usize];
            list[*place as usize] = activity;
            *place += 1;
        }
    }

    pub(super) fn set_lags(&mut self, direction: usize, modes: &[u16]) {
        let WaitLists { waits, varying, .. } = &mut self.precedences[direction];
        varying.iter().for_each(|&(at, lag)| waits[at].1 = self.project.lags[lag].under(modes));
    }

    fn prepare(&mut self, direction: usize, modes: &[u16]) {
        self.set_lags(direction, modes);
        let users =
            self.first_row.iter().zip(modes).map(|(first, &mode)| &self.rows[first + usize::from(mode)]);
        let releases = users.zip(&self.releases).filter(|it| !it.0.bookings.is_empty()).map(|it| *it.1);
        let origin = releases.min().unwrap_or(0) + self.least_begin[direction];
        self.steps += self.profiles.iter_mut().map(|it| it.clear(origin)).sum::<u64>();
        for &Booking { profile, begin, length, demand } in &self.fixed {
            self.profiles[profile].book(begin[direction], begin[direction] + length, demand);
        }
    }

    fn pass<const DIRECTION: usize>(&mut self, Timing { list, modes, starts, .. }: &mut Timing) {
        for activity in list.iter().map(|&it| it as usize) {
            let ready = self.ready(DIRECTION, activity, starts);
            starts[activity] = self.fit(DIRECTION, activity, modes, ready);
            self.book(DIRECTION, activity, modes, starts[activity], false);
        }
    }

    #[inline(always)]
    fn ready(&self, direction: usize, activity: usize, starts: &[Time]) -> Time {
        let waits = self.waits(direction, activity).iter();
        waits.fold(self.releases[activity], |ready, &(other, lag)| ready.max(starts[other as usize] + lag))
    }

    /// The first start from this one on that the calendar and the resources allow.
    #[inline(always)]
    fn fit(&self, direction: usize, activity: usize, modes: &[u16], mut start: Time) -> Time {
        let row = self.row(activity, modes);
        let bookings = &self.bookings[row.bookings.clone()];
        loop {
            if row.has_gaps {
                start = self.project.mode(activity, modes[activity]).calendar.skip_gap(direction, start);
            }
            let before = start;
            for &Booking { profile, begin, length, demand } in bookings {
                let begin = begin[direction];
                start = self.profiles[profile].earliest_fit(start + begin, length, demand) - begin;
            }
            if (bookings.len() == 1 && !row.has_gaps) || start == before {
                return start;
            }
        }
    }

    #[inline(always)]
    fn book(&mut self, direction: usize, activity: usize, modes: &[u16], start: Time, is_undone: bool) {
        let bookings = &self.bookings[self.row(activity, modes).bookings.clone()];
        self.steps += PLACING_STEPS + BOOKING_STEPS * bookings.len() as u64;
        for &Booking { profile, begin, length, demand } in bookings {
            let (begin, demand) =
                (start + begin[direction], if is_undone { demand.wrapping_neg() } else { demand });
            self.profiles[profile].book(begin, begin + length, demand);
        }
    }

    /// Sets the fitness of starts that obey the precedences, the releases, the gaps and the resources.
    pub(super) fn judge(&mut self, timing: &mut Timing) {
        self.culprits.clear();
        self.steps += 2 * timing.starts.len() as u64;
        let (mut violation, mut makespan) = (0, LONG_AGO);
        for (activity, &start) in timing.starts.iter().enumerate() {
            let &ModeRow { release, tail, .. } = self.row(activity, &timing.modes);
            makespan = makespan.max(start + tail);
            let late = start + release[BACKWARD];
            if late > 0 {
                violation += i64::from(late);
                self.culprits.push(activity as u32);
            }
        }
        for lag in self.project.lags.iter().take_while(|_| self.is_guarded).filter(|it| !it.is_precedence) {
            let late = timing.starts[lag.from] + lag.under(&timing.modes) - timing.starts[lag.to];
            if late > 0 {
                violation += i64::from(late);
                self.culprits.push(lag.from as u32);
            }
        }
        timing.fitness = Fitness { violation, cost: makespan.into() };
        self.side_rules.judge(timing, &mut self.culprits);
    }
}

/// Whether a load for each time is faster than a list of changes: the claims are short, and none waits for long.
fn is_dense(project: &Project, params: &ScheduleParams) -> bool {
    let (count, total) =
        project.claims().fold((0, 0), |(count, total), it| (count + 1, total + i64::from(it.end - it.begin)));
    let users = project.activities.iter().flat_map(|it| &it.modes).filter(|it| !it.claims.is_empty());
    let widest = [FORWARD, BACKWARD].map(|it| users.clone().map(|mode| mode.calendar.release[it]).min());
    let horizon = -widest.into_iter().flatten().map(i64::from).sum::<i64>();
    let fixed =
        project.resources.iter().flat_map(|it| &it.fixed).map(|it| i64::from(it.begin.abs().max(it.end)));
    total <= params.schedule_dense_length * count
        && horizon.max(fixed.max().unwrap_or(0)) <= 4 * params.schedule_dense_length * count
}
