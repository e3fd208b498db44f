//! Simulated annealing on activity lists (Bouleimen and Lecocq 2003), for any objective and any side rules.
//!
//! Most moves reverse a wait for a resource on the chain of waits that leads to a costly or late activity, as van
//! Laarhoven, Aarts and Lenstra (1992) do on a critical path. Each cooling starts from the best schedule.

use super::cooling::ScheduleCooling;
use super::project::{FORWARD, Timing};
use super::workbench::{ScheduleSearch, Workbench};

pub(super) struct ListAnnealing {
    /// Its list is ordered by starts, unless that would decode to another schedule.
    current: Timing,
    candidate: Timing,
    /// The activities in what `current` breaks.
    culprits: Vec<u32>,
    positions: Vec<usize>,
    /// The positions of an activity and of one that it waits for on a resource.
    waits: Vec<(usize, usize)>,
    cooling: ScheduleCooling,
}

impl ListAnnealing {
    pub(super) fn new(bench: &mut Workbench<'_>) -> Self {
        let current = bench.random_timing();
        let count = current.list.len();
        let mut search = Self {
            candidate: current.clone(),

            current,
            culprits: Vec::new(),
            positions: vec![0; count],
            waits: Vec::new(),
            cooling: ScheduleCooling::new(bench),
        };
        search.accept(bench);
        search
    }

    /// The candidate was the last to be judged.
    fn accept(&mut self, bench: &mut Workbench<'_>) {
        std::mem::swap(&mut self.current, &mut self.candidate);
        self.culprits.clone_from(&bench.serial.culprits);
        if !bench.serial.is_guarded {
            bench.serial.sort(FORWARD, &mut self.current);
        }
        self.current.list.iter().enumerate().for_each(|(at, &it)| self.positions[it as usize] = at);
    }

    /// Follows the waits back from an activity, and notes those for resources.
    fn trace_waits(&mut self, mut activity: usize, bench: &mut Workbench<'_>) {
        let (project, Timing { list, modes, starts, .. }) = (&*bench.project, &self.current);
        self.waits.clear();
        loop {
            let (at, start) = (self.positions[activity], starts[activity]);
            let mut precedences = bench.serial.waits(FORWARD, activity).iter();
            if let Some(tight) = precedences.find(|it| starts[it.0 as usize] + it.1 >= start) {
                activity = tight.0 as usize;
                continue;
            }
            // A gap or a rule may stand between the two, so it is the last to end that counts, and not only a touch.
            let claims = &project.mode(activity, modes[activity]).claims;
            let mut blocker = None;
            for (before, other) in list[..at].iter().map(|&it| it as usize).enumerate().rev() {
                bench.steps += 4;
                let pairs = project.mode(other, modes[other]).claims.iter().flat_map(|theirs| {
                    claims
                        .iter()
                        .filter(|own| own.resource == theirs.resource)
                        .map(move |own| own.begin - theirs.end)
                });
                let idle = pairs.map(|margin| start + margin - starts[other]).filter(|&it| it >= 0).min();
                blocker = blocker.into_iter().chain(idle.map(|it| (it, before))).min();
                if idle == Some(0) {
                    break;
                }
            }
            let Some((_, before)) = blocker else { return };
            self.waits.push((at, before));
            activity = list[before] as usize;
        }
    }

    fn propose(&mut self, bench: &mut Workbench<'_>) {
        self.candidate.copy_from(&self.current);
        let mut at = bench.random.usize(..self.positions.len());
        let mut wait = None;
        if bench.random.f64() < bench.params.schedule_critical_moves
            && let Some(culprit) = bench.culprit(&self.current, &self.culprits)
        {
            bench.serial.set_lags(FORWARD, &self.current.modes);
            self.trace_waits(culprit, bench);
            wait = bench.random.choice(&self.waits).copied();
            // A broken rule may want a later start, which no such wait gives.
            if !self.culprits.is_empty() && bench.random.u8(..4) == 0 {
                wait = None;
            }
            at = wait.map_or(self.positions[culprit], |it| if bench.random.bool() { it.0 } else { it.1 });
        }
        let Timing { list, modes, .. } = &mut self.candidate;
        let activity = list[at] as usize;
        match wait {
            _ if bench.project.activities[activity].modes.len() > 1 && bench.random.bool() => {
                bench.change_mode(modes, activity);
                // A rule on choices may allow only an exchange.
                if bench.random.u8(..4) == 0 {
                    let other = bench.flexible[bench.random.usize(..bench.flexible.len())];
                    bench.change_mode(modes, other);
                }
            }
            Some((later, earlier)) => bench.shift(list, at, later + earlier - at),
            None => bench.shift_at_random(list, at),
        }
    }
}

impl ScheduleSearch for ListAnnealing {
    fn step(&mut self, bench: &mut Workbench<'_>) {
        self.propose(bench);
        bench.serial.decode(&mut self.candidate);
        bench.submit(&self.candidate);
        if self.cooling.accepts(self.current.fitness, self.candidate.fitness, bench) {
            self.accept(bench);
        }
        if self.cooling.tick() {
            let start = bench.best.clone().unwrap_or_else(|| bench.random_timing());
            self.adopt(&start, bench);
        }
    }

    fn adopt(&mut self, timing: &Timing, bench: &mut Workbench<'_>) {
        self.candidate.copy_from(timing);
        bench.serial.judge(&mut self.candidate);
        self.accept(bench);
    }
}
