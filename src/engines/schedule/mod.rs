//! Local search for schedules.
//!
//! `recognize` reads the graph as a `project`. A makespan on machines goes to `tabu` search on the `disjunctive` graph,
//! under path `relinking`, and one on other resources to a `genetic` algorithm. Any other objective, and whatever
//! those two serve only in part, goes to `annealing`. The last two decode activity lists by the `serial` scheme.

mod annealing;
mod block_moves;
mod cooling;
mod critical_path;
mod disjunctive;
mod genetic;
mod incumbent;

mod mode_moves;
mod population;
mod profile;
mod project;
mod recognize;
mod relinking;
mod serial;

mod side_rules;
mod tabu;
mod tabu_list;
#[cfg(test)]
mod tests;
mod workbench;

use crate::base::{EffortBudget, Interleaver};
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::presolve::Presolved;
use annealing::ListAnnealing;
use genetic::ListGenetic;
use incumbent::{BestPlan, timing_of};
use project::Timing;
use relinking::PathRelinking;

use workbench::{ScheduleSearch, Workbench};

/// A step is about a nanosecond. So many make a unit of work.
const STEPS_PER_WORK: u64 = 2000;
/// Work is reported, and a stop noticed, after about so many steps.
const BATCH: u64 = 16 * STEPS_PER_WORK;
/// The steps of checking a solution, for each unit of the graph's size.
const CHECKING_STEPS: u64 = 4;

/// One of the searches that take turns.
struct SearchEntry {
    search: Box<dyn ScheduleSearch>,
    /// Its share of the work is the product of these two. The weight is fixed.
    weight: f64,
    /// It is 1 after a turn that improved on the best schedule, and decays with the others'.
    share: f64,
    /// The count of improvements that it knows of.
    seen: u64,
}

/// It proves nothing, so every search ends `Stopped`. An *operation* is a move or a decoded list.
pub(crate) struct Schedule<'a> {
    settings: &'a Settings,
    bench: Workbench<'a>,
    searches: Interleaver<SearchEntry>,
    /// The work done in the turn of the search that is due, and whether that has found an improvement.
    turn: (u64, bool),
    plan: BestPlan<'a>,
    /// The schedule of `plan`, to go back to if a better one turns out to be no solution.
    checked: Option<Timing>,
    checking_work: u64,
    statistics: Statistics,
    work: u64,
    /// The work at its last report.
    improved_at: u64,
    /// The stall that counts as long, given the size of the project.
    patience: u64,
    /// Its merit before any stall.
    standing: f64,
}

impl<'a> Schedule<'a> {
    /// `None` if the graph is no optimisation of a schedule.
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, settings: &'a Settings) -> Option<Self> {
        let (graph, params) = (graph.into(), &settings.control.params().schedule);
        let project = recognize::recognize(&graph, params)?;
        let claims = project.claims().count() as f64;
        let plan = BestPlan::new(graph.graph, &project);
        let mut bench = Workbench::new(project, params, settings.seed);
        let searches = searches(&mut bench).into_iter().enumerate().map(|(at, search)| {
            let weight = if at == 0 { 1.0 } else { params.schedule_second_weight };
            (SearchEntry { search, weight, share: 1.0, seen: 0 }, EffortBudget::new(params.schedule_turn))
        });
        Some(Self {
            settings,
            searches: Interleaver(searches.collect()),
            bench,
            turn: (0, false),
            plan,
            checked: None,
            checking_work: CHECKING_STEPS * graph.exprs.size() / STEPS_PER_WORK,
            statistics: Statistics::default(),
            work: 0,
            improved_at: 0,
            patience: (claims.powi(4) * params.schedule_stall).clamp(1e3, params.schedule_longest_stall)
                as u64,

            standing: 1.0,
        })
    }

    /// The work since the last improvement, as a multiple of what counts as long.
    fn stall(&self) -> f64 {
        (self.work - self.improved_at) as f64 / self.patience.max(self.improved_at) as f64
    }

    fn run_batch(&mut self) {
        let (bench, (entry, budget)) = (&mut self.bench, self.searches.next_turn());
        if entry.seen != bench.improvements {
            bench.best.clone().iter().for_each(|best| entry.search.adopt(best, bench));
        }
        let (before, mut operations) = (bench.improvements, 0);
        while bench.steps < BATCH {
            entry.search.step(bench);
            bench.steps += 1 + bench.serial.take_steps();
            operations += 1;
        }
        let work = bench.steps / STEPS_PER_WORK;
        bench.steps %= STEPS_PER_WORK;
        entry.seen = bench.improvements;
        self.turn = (self.turn.0 + work, self.turn.1 || bench.improvements > before);
        if self.turn.0 >= budget.turn {
            let (work, has_improved) = std::mem::take(&mut self.turn);
            budget.charge(work, entry.share * entry.weight);
            if has_improved {
                let (decay, least) = (bench.params.schedule_share_decay, bench.params.schedule_least_share);
                entry.share = 1.0 / decay;
                self.searches.0.iter_mut().for_each(|(it, _)| it.share = least.max(it.share * decay));
            }
        }
        self.work += work;
        self.statistics.operations += operations;
        self.settings.control.add_work(operations, work);
    }

    /// Reports the best schedule, if it is new and passes the graph's own check.
    fn report_best(&mut self, report: &mut dyn FnMut(Progress<'_>)) {
        let known = self.checked.as_ref().map(|it| it.fitness);
        let Some(best) = self.bench.best.as_ref().filter(|it| Some(it.fitness) != known) else { return };
        self.bench.steps += self.checking_work * STEPS_PER_WORK;
        if self.plan.assignment(&self.bench.project, best).is_some_and(|it| self.plan.improve(&it)) {
            self.checked.clone_from(&self.bench.best);
            self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
            self.improved_at = self.work;
            self.standing = self.bench.params.schedule_most_merit;
            report(Progress::Improved(&self.plan.solution));
        } else {
            self.bench.best.clone_from(&self.checked);
        }
    }
}

/// At least one, and the most promising first.
fn searches(bench: &mut Workbench<'_>) -> Vec<Box<dyn ScheduleSearch>> {
    let project = &*bench.project;
    let on_machines = project.claims().filter(|it| project.resources[it.resource].is_machine).count();
    let elsewhere = project.claims().count() - on_machines;
    // Machines are worth a graph of their own even if a few other resources span all their tasks.
    let has_shop = project.has_makespan && 3 * on_machines >= elsewhere;
    let has_pools = project.has_makespan && elsewhere > 0;

    let is_served = project.side_rules.is_empty() && !project.has_maximal_lags() && has_shop != has_pools;
    let mut searches = Vec::<Box<dyn ScheduleSearch>>::new();

    if has_shop {
        searches.push(Box::new(PathRelinking::new(bench)));
    }
    if has_pools {
        searches.push(Box::new(ListGenetic::new(bench)));
    }

    if !is_served {
        searches.push(Box::new(ListAnnealing::new(bench)));
    }
    searches
}

impl Engine for Schedule<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let (params, mut due_at) = (self.bench.params, 0);
        while !self.settings.control.is_stopped() {
            self.run_batch();
            // A report costs passes over the graph, so a quick run of improvements shows only some.
            if self.work >= due_at {
                self.report_best(report);
                due_at = self.work + 32 * self.checking_work;
            }
        }
        self.report_best(report);
        if self.statistics.first_solution_operations.is_none() {
            self.standing *= params.schedule_merit_decay;
        }
        Ending::Stopped
    }

    fn offer(&mut self, solution: &[i64]) {
        if !self.plan.improve(solution) {
            return;
        }
        let timing = timing_of(solution, &mut self.bench);
        // A gain in a later objective takes nothing from a search for the first.
        if timing.as_ref().is_none_or(|it| it.fitness < self.bench.best_fitness()) {
            self.standing *= self.bench.params.schedule_merit_decay;
        }
        timing.iter().for_each(|it| self.bench.submit(it));
        self.checked.clone_from(&self.bench.best);
    }

    fn merit(&self) -> f64 {
        (self.standing / (1.0 + self.stall().powi(2))).max(self.bench.params.schedule_least_merit)
    }

    /// It is used only to optimise.
    fn enumerate(&mut self, _: Option<&[i64]>, _: OnSolution<'_>) -> Ending {
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        self.statistics.clone()
    }
}
