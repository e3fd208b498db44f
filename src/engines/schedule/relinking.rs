//! Tabu search with path relinking (Peng, Lü and Cheng 2015): each run starts on the way from one member of a small
//! population to another.
//!
//! The way is walked on activity lists and not on machines, so that no step closes a cycle and none needs repair.

use super::population::Population;
use super::project::{FORWARD, Timing};
use super::tabu::ShopTabu;
use super::workbench::{ScheduleSearch, Workbench};

/// So many ever shorter walks are tried, while their ends break maximal lags.
const WALKS: i32 = 6;
/// A walk cannot pause, so it tries no more swaps than this.
const MOST_TRIALS: usize = 1 << 23;

pub(super) struct PathRelinking {
    tabu: ShopTabu,
    is_running: bool,
    population: Population,
    /// Where the next run starts, if a schedule has come from elsewhere.
    adopted: Option<Timing>,
}

impl PathRelinking {
    pub(super) fn new(bench: &Workbench<'_>) -> Self {
        let params = bench.params;
        Self {
            tabu: ShopTabu::new(bench),
            is_running: false,
            population: Population::new(
                params.schedule_relinking_size,
                params.schedule_relinking_epoch,
                params.schedule_relinking_spread,
            ),
            adopted: None,
        }
    }

    fn start_run(&mut self, bench: &mut Workbench<'_>) -> bool {
        if let Some(adopted) = self.adopted.take() {
            return self.tabu.start(&adopted, bench);
        }
        let (founder, best);
        let [from, to] = if self.population.needs_founders() {
            founder = bench.random_timing();
            if self.tabu.start(&founder, bench) {
                return true;
            }
            // Where maximal lags defeat random lists, a part of the way to one may still keep them.
            best = bench.best.clone();
            [best.as_ref().unwrap_or(&founder), &founder]
        } else {
            self.population.parents(1, &mut bench.random)
        };
        let share = 0.25 + 0.25 * bench.random.f64();
        (0..WALKS).any(|halvings| {
            let mut child = walk(from, to, share / 2_f64.powi(halvings), bench);
            // Members can come to coincide, and a run from one of them should still lead somewhere new.
            let at = bench.random.usize(..child.list.len());
            if halvings == 0 {
                bench.shift_at_random(&mut child.list, at);
            }
            self.tabu.start(&child, bench)
        })
    }
}

impl ScheduleSearch for PathRelinking {
    fn step(&mut self, bench: &mut Workbench<'_>) {
        if !self.is_running {
            self.is_running = self.start_run(bench);
        } else if !self.tabu.iterate(bench) {
            self.is_running = false;
            bench.serial.sort(FORWARD, &mut self.tabu.best);
            bench.steps += self.population.admit(&self.tabu.best);
        }
    }

    fn adopt(&mut self, timing: &Timing, _: &mut Workbench<'_>) {
        self.adopted = Some(timing.clone());
    }
}

/// Goes about a share of the way, by random swaps of neighbours. What both ends agree on stays as it is.
fn walk(from: &Timing, to: &Timing, share: f64, bench: &mut Workbench<'_>) -> Timing {
    let (mut child, mut goals) = (from.clone(), vec![0; to.list.len()]);
    to.list.iter().enumerate().for_each(|(at, &it)| goals[it as usize] = at);
    let list = &mut child.list;
    // The count of inversions lies between this sum and its half.
    let displacement: usize = list.iter().enumerate().map(|(at, &it)| goals[it as usize].abs_diff(at)).sum();
    let mut swaps = (0.75 * share * displacement as f64) as usize;
    for _ in 0..MOST_TRIALS {
        if swaps == 0 {
            break;
        }
        let at = bench.random.usize(1..list.len());
        bench.steps += 8;
        if goals[list[at - 1] as usize] > goals[list[at] as usize] {
            list.swap(at - 1, at);
            swaps -= 1;
        }
    }
    for (own, &other) in child.modes.iter_mut().zip(&to.modes) {
        *own = if bench.random.f64() < share { other } else { *own };
    }
    bench.mend_modes(&mut child.modes);
    child
}
