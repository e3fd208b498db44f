//! Local search for routes, on sequences and on successors under a circuit alike.
//!
//! Simulated annealing takes the `walk` over a `plan`, by `ruin` and recreate and by small `moves`. One long `tour`
//! with no rule on its order has a search of its own. The `side` rules are first checked only on the best plans. Once
//! one of those breaks a rule, or if there are side costs, they are evaluated at every step.

mod live;
mod map;
mod mend;
mod moves;
mod plan;
mod ruin;
mod side;
#[cfg(test)]
mod tests;
mod tour;
mod variables;
mod walk;

use super::runs::RunSchedule;
use crate::base::{Method, RoutingParams};
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::{Graph, Valuation};
use crate::presolve::Presolved;
use crate::presolve::routing::{FORBIDDEN, Routing};
use side::RouteRules;
use tour::TourSearch;
use variables::RouteVariables;
use walk::{KeptPlan, RouteWalk};

/// A step is about a nanosecond. So many make a unit of work.
const STEPS_PER_WORK: u64 = 2000;
/// The steps of checking a solution, for each unit of the graph's size.
const CHECKING_STEPS: u64 = 3;

/// It proves nothing, so every search ends `Stopped`. An *operation* is a move, a ruin or a kick.
pub(crate) struct RouteSearch<'a> {
    graph: &'a Graph,
    settings: &'a Settings,
    params: &'a RoutingParams,
    walk: RouteWalk<'a>,
    tour: Option<TourSearch<'a>>,
    /// Turns a plan into a solution.
    checker: RouteRules<'a>,
    /// `None` until there is a first plan.
    runs: Option<RunSchedule>,
    /// The best solution, from here or elsewhere: its costs in the objectives, and its plan if it has one.
    known: Option<(Vec<i64>, Option<KeptPlan>)>,
    /// The cost of the last plan that was checked, and the work before which no other is.
    checked: Option<i128>,
    check_due: u64,
    /// Whether this run has found the best solution, and how many in a row have not.
    has_succeeded: bool,
    stalls: i32,
    work: u64,
    first_solution_operations: Option<u64>,
}

impl<'a> RouteSearch<'a> {
    /// `None` if the graph does not suit.
    pub(crate) fn new(graph: &'a Presolved<'a>, settings: &'a Settings) -> Option<Self> {
        let (problem, params): (&Routing, _) =
            (graph.routing(&settings.control)?, &settings.control.params().routing);
        Some(Self {
            graph,
            settings,
            params,
            checker: RouteRules::new(graph, problem, params)?,
            walk: RouteWalk::new(problem, params, settings.seed),
            tour: None,
            runs: None,
            known: None,
            checked: None,
            check_due: 0,
            has_succeeded: false,
            stalls: 0,
            work: 0,
            first_solution_operations: None,
        })
    }

    fn problem(&self) -> &'a Routing {
        self.walk.plan.problem
    }

    /// From now on the walk evaluates the side rules at every step.
    fn watch_side_rules(&mut self) {
        self.tour = None;
        self.walk.side = RouteRules::new(self.graph, self.problem(), self.params);
        self.walk
            .side
            .iter_mut()
            .for_each(|side| side.set_price(self.walk.scale * self.params.routing_first_side_price));
        let stops: Vec<_> = self.walk.plan.routes.iter().map(|it| it.stops().to_vec()).collect();
        self.walk.plan.reset(&stops);
    }

    fn start(&mut self) {
        let problem = self.problem();
        if self.walk.best.is_none() {
            self.walk.complete();
        }
        if !problem.side_costs.is_empty() {
            self.watch_side_rules();
            self.walk.best = self.known.as_ref().and_then(|it| it.1.clone());
        }
        self.walk.begin_run();
        if let ([vehicle], [profile], None) = (&problem.vehicles[..], &problem.profiles[..], &self.walk.side)
            && vehicle.start == vehicle.end
            && (profile.loads.is_empty() && profile.clocks.is_empty())
            && self.walk.plan.routes[0].stops().len() == problem.nodes() - 1
            && (problem.nodes() >= 8 && problem.stops.iter().all(|&it| problem.is_required[it as usize]))
            && self.settings.control.params().allows(Method::LinKernighan)
        {
            self.tour = Some(TourSearch::new(
                &profile.costs,
                self.walk.plan.routes[0].nodes[1..].to_vec(),
                self.params,
            ));
        }
    }

    /// Some steps at one temperature. Gives their work.
    fn run_batch(&mut self, progress: f64) -> u64 {
        let (params, walk) = (self.params, &mut self.walk);
        let (hot, cold) = if self.tour.is_some() {
            (params.tour_hot, params.tour_cold)
        } else {
            (params.routing_hot, params.routing_cold)
        };
        let temperature = walk.scale * hot * (cold / hot).powf(progress);
        let batch = params.routing_batch * STEPS_PER_WORK;
        while let Some(tour) = self.tour.as_mut().filter(|_| walk.plan.steps < batch) {
            let cost = walk.plan.problem.constant + i128::from(tour.length);
            if tour.length < FORBIDDEN / 2 && walk.best.as_ref().is_none_or(|best| cost < best.cost) {
                let stops = vec![tour.after(walk.plan.problem.vehicles[0].start)];
                tour.steps += 3 * stops[0].len() as u64;
                walk.best = Some(KeptPlan { cost, stops, choices: Vec::new() });
            }
            tour.kick(-temperature * (1.0 - walk.random.f64()).ln(), &mut walk.random);
            walk.plan.steps += std::mem::take(&mut tour.steps);
            walk.operations += 1;
        }
        if self.tour.is_none() {
            while walk.plan.steps < batch {
                walk.step(temperature);
            }
            walk.adapt_prices();
        }
        std::mem::take(&mut walk.plan.steps) / STEPS_PER_WORK
    }

    fn begin_run(&mut self) {
        self.walk.begin_run();
        if let Some(tour) = &mut self.tour
            && let Some(best) = &self.walk.best
        {
            tour.reset([&best.stops[0][..], &[self.walk.plan.problem.vehicles[0].start]].concat());
        }
    }

    /// `None` if it is no solution.
    fn costs_of(&self, solution: &[i64]) -> Option<Vec<i64>> {
        let mut valuation = Valuation::new(&self.graph.exprs);
        self.graph
            .is_solution(solution, &mut valuation)
            .then(|| self.graph.objectives.iter().map(|it| it.cost(&valuation)).collect())?
    }

    fn load_checker(&mut self, stops: &[Vec<u32>], choices: &[i64]) {
        let routes = self
            .problem()
            .vehicles
            .iter()
            .zip(stops)
            .map(|(it, stops)| [&[it.start], &stops[..], &[it.end]].concat());
        let routes: Vec<_> = routes.collect();
        self.checker.choose(choices);
        self.checker.write(routes.iter().map(Vec::as_slice).enumerate());
    }

    /// The walk's best plan as a solution, if it is new, passes the graph's own check and is the best so far.
    fn check_best(&mut self) -> Option<Vec<i64>> {
        let mut best = self.walk.best.clone().filter(|it| Some(it.cost) != self.checked)?;
        self.load_checker(&best.stops, &best.choices);
        let steps = self.checker.mend(self.params.routing_final_mending, &mut self.walk.random);
        let work = (steps + CHECKING_STEPS * self.graph.exprs.size()) / STEPS_PER_WORK;
        (self.checked, self.check_due) =
            (Some(best.cost), self.work + self.params.routing_check_ratio * work);
        self.settings.control.add_work(0, work);
        let solution = self.checker.assignment();
        let Some(costs) = self.costs_of(&solution) else {
            if self.walk.side.is_none() {
                self.watch_side_rules();
            }
            self.walk.best = self.known.as_ref().and_then(|it| it.1.clone());
            self.checked = self.walk.best.as_ref().map(|it| it.cost);
            self.walk.adapt_prices();
            return None;
        };
        best.choices = self.checker.choices();
        self.known.as_ref().is_none_or(|known| costs < known.0).then(|| {
            (self.known, self.has_succeeded) = (Some((costs, Some(best))), true);
            self.first_solution_operations.get_or_insert(self.walk.operations);
            solution
        })
    }

    /// Searches until the turn ends, or until it has a better solution.
    fn search(&mut self) -> Option<Vec<i64>> {
        let control = &self.settings.control;
        let mut runs = self.runs.take().unwrap_or_else(|| {
            self.start();
            let length = self.params.routing_first_run * (self.problem().stops.len() as f64).powf(1.5);
            RunSchedule::new(length as u64 + 1, control)
        });
        let mut found = None;
        while found.is_none() && !control.is_stopped() {
            let before = self.walk.operations;
            let work = self.run_batch(runs.progress);
            self.work += work;
            runs.advance(work, 1.0, self.merit(), control);
            if self.work >= self.check_due || runs.progress >= 1.0 {
                found = self.check_best();
            }
            if runs.progress >= 1.0 {
                self.stalls = if std::mem::take(&mut self.has_succeeded) { 0 } else { self.stalls + 1 };
                runs.begin_run(control);
                self.begin_run();
                // A small problem is soon proved, now that there is a good plan to beat.
                control.limit_turn(Some(0));
            }
            control.add_work(self.walk.operations - before, work);
        }
        self.runs = Some(runs);
        found.or_else(|| control.is_cancelled().then(|| self.check_best())?)
    }
}

impl Engine for RouteSearch<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.runs.iter_mut().for_each(RunSchedule::begin_turn);
        while let Some(solution) = self.search() {
            report(Progress::Improved(&solution));
        }
        Ending::Stopped
    }

    fn offer(&mut self, solution: &[i64]) {
        let Some(costs) =
            self.costs_of(solution).filter(|costs| self.known.as_ref().is_none_or(|known| *costs < known.0))
        else {
            return;
        };
        let (problem, choices) = (self.problem(), self.checker.choices_in(solution));
        let plan = RouteVariables::new(self.graph, problem).read(solution).map(|stops| {
            self.load_checker(&stops, &choices);
            let arcs = problem.vehicles.iter().zip(&stops).flat_map(|(vehicle, stops)| {
                let arcs = [&vehicle.start].into_iter().chain(stops).zip(stops.iter().chain([&vehicle.end]));
                arcs.map(|(&from, &to)| i128::from(problem.profiles[vehicle.profile].costs.get(from, to)))
            });
            KeptPlan { cost: problem.constant + arcs.sum::<i128>() + self.checker.cost(), stops, choices }
        });
        if let Some(plan) =
            plan.as_ref().filter(|it| self.walk.best.as_ref().is_none_or(|best| it.cost < best.cost))
        {
            (self.walk.best, self.checked) = (Some(plan.clone()), Some(plan.cost));
        }
        self.known = Some((costs, plan));
    }

    fn merit(&self) -> f64 {
        let most = if self.walk.is_priced {
            self.params.routing_most_merit
        } else {
            self.params.routing_unpriced_merit
        };
        (most / self.params.routing_stall_loss.powi(self.stalls)).max(self.params.routing_least_merit)
    }

    /// It lists one solution, and then no more.
    fn enumerate(&mut self, _: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        if let Some(solution) = self.known.is_none().then(|| self.search()).flatten() {
            let _ = report(&solution);
        }
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        Statistics {
            operations: self.walk.operations,
            first_solution_operations: self.first_solution_operations,
            details: Vec::new(),
        }
    }
}
