//! The acceptance rule of simulated annealing (Kirkpatrick, Gelatt and Vecchi 1983), for any scale of costs.
//!
//! The temperature is a falling part of the median loss by a move. The time limit is unknown, so each cooling is longer
//! than the last.

use super::project::Fitness;
use super::workbench::Workbench;

/// The price of violation and the median loss change by this factor at a move.
const ADAPTATION: f64 = 1.002;
const PRICES: (f64, f64) = (1e-3, 1e15);

pub(super) struct ScheduleCooling {
    /// The moves of this cooling so far, and in all.
    moves: u64,
    length: u64,
    median_loss: f64,
    /// Of a unit of violation. It rises while something is broken, and falls while nothing is.
    price: f64,
}

impl ScheduleCooling {
    pub(super) fn new(bench: &Workbench<'_>) -> Self {
        let length = bench.params.schedule_cooling * bench.project.activities.len() as u64;
        Self { moves: 0, length, median_loss: 1.0, price: 1.0 }
    }

    pub(super) fn accepts(&mut self, old: Fitness, new: Fitness, bench: &mut Workbench<'_>) -> bool {
        let factor = |rises| if rises { ADAPTATION } else { ADAPTATION.recip() };
        let loss = new.cost as f64 - old.cost as f64;
        if loss > 0.0 {
            self.median_loss *= factor(loss > self.median_loss);
        }
        self.price = (self.price * factor(old.violation > 0)).clamp(PRICES.0, PRICES.1);
        let (hot, cold) = (bench.params.schedule_first_heat, bench.params.schedule_last_heat);
        let temperature = self.median_loss * hot * (cold / hot).powf(self.moves as f64 / self.length as f64);
        bench.steps += 100;
        loss + self.price * (new.violation - old.violation) as f64 <= -temperature * bench.random.f64().ln()
    }

    /// Counts a move, and tells whether the next cooling begins.
    pub(super) fn tick(&mut self) -> bool {
        self.moves += 1;
        let is_over = self.moves >= self.length;
        if is_over {
            (self.moves, self.length) = (0, 2 * self.length);
        }
        is_over
    }
}
