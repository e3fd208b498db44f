//! A genetic algorithm on activity lists (Hartmann 1998) for a makespan, with peak crossover and double justification
//! (Valls, Ballestín and Quintanilla 2008). As in Debels and Vanhoucke (2007), a peak is one window of high load, and
//! children are decoded in either direction.

use std::ops::Range;

use super::population::Population;
use super::project::{ActivityMode, FORWARD, Project, Time, Timing};
use super::workbench::{ScheduleSearch, Workbench};

pub(super) struct ListGenetic {
    population: Population,
    child: Timing,
    /// For each mode of each activity, its claims as shares of their resources, times their lengths.
    energies: Vec<Vec<f32>>,
    /// Whether each activity is before, in or after the peak.
    parts: Vec<u8>,
}

impl ListGenetic {
    pub(super) fn new(Workbench { project, params, .. }: &Workbench<'_>) -> Self {
        let count = project.activities.len();
        let epoch = params.schedule_genetic_epoch * count as u64;
        Self {
            population: Population::new(params.schedule_genetic_size, epoch, params.schedule_genetic_spread),
            child: Timing::default(),
            energies: energies(project),
            parts: vec![0; count],
        }
    }

    /// The busiest of a few windows in a list that is ordered by starts.
    fn peak(&self, Timing { list, modes, starts, .. }: &Timing, bench: &mut Workbench<'_>) -> Range<usize> {
        let length = bench.random.usize(list.len() / 4..=3 * list.len() / 4).max(1);
        let windows = (0..bench.params.schedule_peak_trials).map(|_| {
            let first = bench.random.usize(..=list.len() - length);
            let inside = &list[first..first + length];
            let energy: f32 =
                inside.iter().map(|&it| self.energies[it as usize][usize::from(modes[it as usize])]).sum();
            let time = starts[inside[length - 1] as usize].abs_diff(starts[inside[0] as usize]) + 1;
            (energy / time as f32, first)
        });
        let first = windows.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |it| it.1);
        first..first + length
    }

    /// The father's peak splits his list in three. Either the peak or the rest takes the mother's order and modes.
    fn cross(&mut self, bench: &mut Workbench<'_>) {
        let [father, mother] = self.population.parents(bench.params.schedule_tournament, &mut bench.random);
        let peak = self.peak(father, bench);
        for (at, &activity) in father.list.iter().enumerate() {
            self.parts[activity as usize] = u8::from(at >= peak.start) + u8::from(at >= peak.end);
        }
        self.child.copy_from(father);
        let mut places = [0, peak.start, peak.end];
        let keeps_peak = bench.random.bool();
        for &activity in &mother.list {
            let (index, part) = (activity as usize, usize::from(self.parts[activity as usize]));
            if (part != 1) == keeps_peak {
                self.child.list[places[part]] = activity;
                self.child.modes[index] = mother.modes[index];
                places[part] += 1;
            }
        }
        bench.steps += 10 * mother.list.len() as u64;
    }

    fn mutate(&mut self, bench: &mut Workbench<'_>) {
        for _ in 0..bench.random.usize(..=bench.params.schedule_mutations) {
            let at = bench.random.usize(..self.child.list.len());
            if bench.random.bool() {
                bench.change_mode(&mut self.child.modes, self.child.list[at] as usize);
            }
            bench.shift_at_random(&mut self.child.list, at);
        }
    }
}

impl ScheduleSearch for ListGenetic {
    fn step(&mut self, bench: &mut Workbench<'_>) {
        if self.population.needs_founders() {
            self.child = bench.random_timing();
            bench.serial.justify(&mut self.child);
        } else {
            self.cross(bench);
            self.mutate(bench);
            let child = &mut self.child;
            if bench.random.bool() {
                bench.serial.decode_backwards(child, child.fitness.cost as Time);
            } else {
                bench.serial.decode(child);
                bench.submit(child);
                bench.serial.justify(child);
            }
        }

        bench.serial.sort(FORWARD, &mut self.child);
        bench.submit(&self.child);
        bench.steps += self.population.admit(&self.child);
    }

    fn adopt(&mut self, timing: &Timing, bench: &mut Workbench<'_>) {
        bench.steps += self.population.admit(timing);
    }
}

fn energies(project: &Project) -> Vec<Vec<f32>> {
    let energy = |mode: &ActivityMode| {
        let shares = mode
            .claims
            .iter()
            .map(|it| (it, it.demand as f32 / project.resources[it.resource].capacity as f32));
        shares.map(|(claim, share)| share * (claim.end - claim.begin) as f32).sum()
    };
    project.activities.iter().map(|it| it.modes.iter().map(energy).collect()).collect()
}
