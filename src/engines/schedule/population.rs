//! A steady-state population whose members keep a distance that shrinks to nothing over an epoch, after Constantino
//! and Segura (2022).
//!
//! The time limit is unknown, so each epoch is longer than the last. It starts afresh but for the best member.

use fastrand::Rng;

use super::project::Timing;

pub(super) struct Population {
    members: Vec<Timing>,
    size: usize,
    /// The children of this epoch so far, and in all.
    children: u64,
    epoch: u64,
    /// The first radius, as a part of the mean distance between the founders.
    spread: f64,
    first_radius: f64,
}

impl Population {
    pub(super) fn new(size: usize, epoch: u64, spread: f64) -> Self {
        Self { members: Vec::new(), size, children: 0, epoch, spread, first_radius: 0.0 }
    }

    pub(super) fn needs_founders(&self) -> bool {
        self.members.len() < self.size
    }

    /// Two different members, each the best of so many. No founders are needed.
    pub(super) fn parents(&self, tournament: usize, random: &mut Rng) -> [&Timing; 2] {
        let mut pick = |first: usize, count: usize| {
            let entrants = (0..tournament).map(|_| (first + random.usize(..count)) % self.size);
            entrants.min_by_key(|&it| self.members[it].fitness).unwrap_or(0)
        };
        let father = pick(0, self.size);
        [father, pick(father + 1, self.size - 1)].map(|it| &self.members[it])
    }

    /// Gives the steps that it took.
    pub(super) fn admit(&mut self, child: &Timing) -> u64 {
        if self.needs_founders() {
            self.members.push(child.clone());
            if !self.needs_founders() {
                let total: u64 = self.members.windows(2).map(|it| distance(&it[0], &it[1])).sum();
                self.first_radius = self.spread * total as f64 / (self.size - 1) as f64;
            }
            return child.starts.len() as u64;
        }
        let steps = self.compete(child);
        self.children += 1;
        if self.children >= self.epoch {
            self.members.sort_by_key(|it| it.fitness);
            self.members.truncate(1);
            (self.children, self.epoch, self.size) = (0, 2 * self.epoch, self.size + self.size / 4);
        }
        steps
    }

    /// A child competes with the members that are near it, or if there are none, with the worst.
    fn compete(&mut self, child: &Timing) -> u64 {
        let worst = (0..self.size).max_by_key(|&it| self.members[it].fitness).unwrap_or(0);
        let mut steps = self.size as u64;
        if child.fitness > self.members[worst].fitness {
            return steps;
        }
        let radius = (self.first_radius * (1.0 - self.children as f64 / self.epoch as f64)) as u64;
        let mut nearest = None;
        for (at, member) in self.members.iter().enumerate() {
            steps += 4 + child.starts.len() as u64 / 3;
            let distance = distance(member, child);
            if distance <= radius {
                if member.fitness < child.fitness {
                    return steps;
                }
                nearest = Some(nearest.unwrap_or((distance, at)).min((distance, at)));
            }
        }
        self.members[nearest.map_or(worst, |it| it.1)].copy_from(child);
        steps
    }
}

fn distance(a: &Timing, b: &Timing) -> u64 {
    a.starts.iter().zip(&b.starts).map(|(a, b)| u64::from((a - b).unsigned_abs())).sum()
}
