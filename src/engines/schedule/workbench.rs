//! What the searches share: the decoder, the random numbers, the best schedule, and changes to an activity list.

use std::rc::Rc;

use fastrand::Rng;

use super::project::{BACKWARD, FORWARD, Fitness, LONGEST, Project, Time, Timing};
use super::serial::SerialScheme;
use crate::base::ScheduleParams;

/// So many activities are tried in search of one that matters to the objective.
const COSTLY_TRIALS: usize = 6;
/// Mending modes cannot pause, so it tries no more changes than this.
const MENDING_TRIALS: usize = 1000;

/// A search that can pause after any step.
pub(super) trait ScheduleSearch {
    /// Does a small amount of work, and submits what it finds.
    fn step(&mut self, bench: &mut Workbench<'_>);

    /// Tells of a best schedule that was found elsewhere.
    fn adopt(&mut self, timing: &Timing, bench: &mut Workbench<'_>);
}

pub(super) struct Workbench<'a> {
    pub(super) project: Rc<Project>,
    pub(super) params: &'a ScheduleParams,
    pub(super) serial: SerialScheme,
    pub(super) random: Rng,
    /// The best schedule with no violation.
    pub(super) best: Option<Timing>,
    pub(super) improvements: u64,
    /// Work that is not yet reported, in steps of about a nanosecond.
    pub(super) steps: u64,
    /// The activities that have several modes.
    pub(super) flexible: Vec<usize>,
    /// The last start of the last random schedule.
    length: Option<Time>,
    is_marked: Vec<bool>,
    dragged: Vec<u32>,
}

impl<'a> Workbench<'a> {
    pub(super) fn new(project: Project, params: &'a ScheduleParams, seed: u64) -> Self {
        let (count, project) = (project.activities.len(), Rc::new(project));
        Self {
            serial: SerialScheme::new(&project, params),
            flexible: (0..count).filter(|&it| project.activities[it].modes.len() > 1).collect(),
            project,
            params,
            random: Rng::with_seed(seed),
            best: None,
            improvements: 0,
            steps: 0,
            length: None,
            is_marked: vec![false; count],
            dragged: Vec::new(),
        }
    }

    pub(super) fn best_fitness(&self) -> Fitness {
        self.best.as_ref().map_or(Fitness::WORST, |it| it.fitness)
    }

    pub(super) fn submit(&mut self, timing: &Timing) {
        if timing.fitness.violation == 0 && timing.fitness < self.best_fitness() {
            self.best.get_or_insert_default().copy_from(timing);
            self.improvements += 1;
        }
    }

    /// Decodes a list of the latest-start rule, blurred by noise, with modes that tend to be light.
    pub(super) fn random_timing(&mut self) -> Timing {
        let project = Rc::clone(&self.project);
        let modes = project.activities.iter().map(|activity| {
            let energy = |&mode: &usize| -> i64 {
                activity.modes[mode]
                    .claims
                    .iter()
                    .map(|it| i64::from(it.end - it.begin) * i64::from(it.demand))
                    .sum()
            };
            [(); 3]
                .map(|()| self.random.usize(..activity.modes.len()))
                .into_iter()
                .min_by_key(energy)
                .unwrap_or(0) as u16
        });
        let (mut modes, count) = (modes.collect::<Vec<_>>(), project.activities.len());
        self.mend_modes(&mut modes);
        let mut starts = vec![0; count];
        for activity in (0..count).rev() {
            let mode = project.mode(activity, modes[activity]);
            let own = mode.calendar.deadline().min(self.length.unwrap_or(LONGEST) - mode.tail.max(0));
            let waits = self.serial.waits(BACKWARD, activity).iter();
            starts[activity] =
                waits.fold(own, |latest, &(next, lag)| latest.min(starts[next as usize] - lag));
        }
        let noise = self.length.map_or(0, |it| (f64::from(it.abs()) * self.params.schedule_noise) as Time);
        // Maximal lags are easiest to keep if each chain of precedences is placed in one go.
        let is_by_chains = project.has_maximal_lags() && self.random.bool();
        for (activity, key) in starts.iter_mut().enumerate() {
            let is_dragged = is_by_chains && !self.serial.waits(FORWARD, activity).is_empty();
            *key = if is_dragged { -2 * LONGEST } else { *key + self.random.i32(0..=noise) };
        }
        let mut timing = Timing { list: (0..count as u32).collect(), modes, starts, fitness: Fitness::WORST };
        self.serial.sort(FORWARD, &mut timing);
        self.serial.decode(&mut timing);
        self.length = timing.starts.iter().max().map(|&it| it.min(LONGEST));
        self.submit(&timing);
        timing
    }

    /// An activity that is worth moving: mostly one of those in what a schedule breaks, or else one that adds to its cost.
    pub(super) fn culprit(&mut self, timing: &Timing, culprits: &[u32]) -> Option<usize> {
        let Self { project, random, serial, .. } = self;
        if !culprits.is_empty() && random.u8(..4) > 0 {
            return random.choice(culprits).map(|&it| it as usize);
        }
        let priced = &serial.side_rules.priced;
        if project.has_makespan {
            let end = |it: usize| timing.starts[it] + project.mode(it, timing.modes[it]).tail;
            let (before, after) = priced.split_at(random.usize(..=priced.len()));
            return after
                .iter()
                .chain(before)
                .map(|&it| it as usize)
                .find(|&it| i64::from(end(it)) == timing.fitness.cost);
        }
        let candidates = [(); COSTLY_TRIALS].map(|()| random.choice(priced).copied());
        serial.side_rules.costly(timing, candidates.into_iter().flatten()).map(|it| it as usize)
    }

    /// Moves the activity at `from` to just beyond the one at `to`, with those between that must stay beyond it.
    pub(super) fn shift(&mut self, list: &mut [u32], from: usize, to: usize) {
        let (direction, window) =
            if to < from { (BACKWARD, &mut list[to..=from]) } else { (FORWARD, &mut list[from..=to]) };
        self.steps += 4 * window.len() as u64;
        if direction == BACKWARD {
            window.reverse();
        }
        let mut kept = 0;
        for at in 0..window.len() {
            let activity = window[at];
            if at == 0
                || self
                    .serial
                    .waits(direction, activity as usize)
                    .iter()
                    .any(|it| self.is_marked[it.0 as usize])
            {
                self.is_marked[activity as usize] = true;
                self.dragged.push(activity);
            } else {
                window[kept] = activity;
                kept += 1;
            }
        }
        window[kept..].copy_from_slice(&self.dragged);
        self.dragged.drain(..).for_each(|it| self.is_marked[it as usize] = false);
        if direction == BACKWARD {
            window.reverse();
        }
    }

    /// Shifts the activity at a position by a random distance, which is more often short than long.
    pub(super) fn shift_at_random(&mut self, list: &mut [u32], from: usize) {
        let reach = (list.len() >> self.random.usize(..4)).max(1);
        let to = self.random.usize(from.saturating_sub(reach)..list.len().min(from + reach + 1));
        self.shift(list, from, to);
    }

    /// Changes modes at random, and keeps the changes that bring the rules on choices nearer to holding.
    pub(super) fn mend_modes(&mut self, modes: &mut [u16]) {
        let mut violation = self.serial.side_rules.mode_violation(modes);
        for _ in 0..(4 * self.flexible.len()).min(MENDING_TRIALS) {
            if violation == 0 {
                break;
            }
            let activity = self.flexible[self.random.usize(..self.flexible.len())];
            let before = modes[activity];
            self.change_mode(modes, activity);
            match self.serial.side_rules.mode_violation(modes) {
                less if less < violation => violation = less,
                _ => modes[activity] = before,
            }
        }
    }

    /// Gives an activity another mode, if it has one.
    pub(super) fn change_mode(&mut self, modes: &mut [u16], activity: usize) {
        let count = self.project.activities[activity].modes.len() as u16;
        if count > 1 {
            modes[activity] = (modes[activity] + self.random.u16(1..count)) % count;
        }
    }
}
