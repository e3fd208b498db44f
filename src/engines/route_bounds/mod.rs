//! Bounds on the cost of routes. They read the `relaxed` problem, so they need no variable for each vehicle's arcs.
//!
//! `q_routes` and the `tree_bound` are quick at any size. On up to a few hundred stops, a `tree` search then goes on
//! until its bound meets the best plan. Floating point only chooses multipliers, and each bound follows from them in
//! integers.

mod cuts;
mod q_routes;
mod relaxed;
#[cfg(test)]
mod tests;
mod tree;
mod tree_bound;

use crate::base::Method;
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::graph::{Graph, Objective, Valuation, within_limit};
use crate::presolve::Presolved;
use relaxed::RelaxedRoutes;
use tree::ArcTree;

const STEPS_IN_A_UNIT: u64 = 800;
/// Its merit when it has nothing left to do. A turn then only compares the bound with the best plan.
const IDLE_MERIT: f64 = 1.0;

/// It finds no solution, and can only end an optimisation in which others have found the best.
pub(crate) struct RouteBounds<'a> {
    graph: &'a Graph,
    settings: &'a Settings,
    objective: Objective,
    routes: RelaxedRoutes,
    is_started: bool,
    tree: Option<ArcTree>,
    /// Costs, which are negated objectives if that is maximised.
    bound: Option<i128>,
    best: Option<i128>,
}

impl<'a> RouteBounds<'a> {
    /// `None` if the graph does not suit.
    pub(crate) fn new(graph: &Presolved<'a>, settings: &'a Settings) -> Option<Self> {
        let (problem, &[objective]) = (graph.routing(&settings.control)?, &graph.objectives[..]) else {
            return None;
        };
        let routes = RelaxedRoutes::of(problem, problem.exprs(graph)).filter(|it| it.costs.size > 2)?;
        Some(Self {
            graph: graph.graph,
            settings,
            objective,
            routes,
            is_started: false,
            tree: None,
            bound: None,
            best: None,
        })
    }

    /// Enters a method's work and its bound on the routes.
    fn record(&mut self, method: Method, bound: Option<i128>, steps: u64) {
        let (bound, work) = (bound.map(|it| it + self.routes.rest), steps.div_ceil(STEPS_IN_A_UNIT));
        self.settings.control.ledger().record(method, |totals| {
            totals.work += work;
            totals.bounds += u64::from(bound > self.bound);
        });
        self.bound = self.bound.max(bound);
        self.settings.control.add_work(0, work);
    }

    fn start(&mut self) {
        let (control, params) = (&self.settings.control, self.settings.control.params());
        if params.allows(Method::QRoutes) && !(self.routes.loads.is_empty() && self.routes.clocks.is_empty())
        {
            let (bound, steps) = q_routes::bound(&self.routes, control);
            self.record(Method::QRoutes, bound.map(i128::from), steps);
        }
        if params.allows(Method::HeldKarp) && (self.bound.is_none() || self.routes.vehicles == 1) {
            let (bound, steps) = tree_bound::bound(&self.routes, control);
            self.record(Method::HeldKarp, bound.map(i128::from), steps);
        }
        let has_tree = params.allows(Method::RouteCuts);
        self.tree =
            has_tree.then(|| ArcTree::new(&self.routes, params.routing.route_cuts_most_columns)).flatten();
    }
}

impl Engine for RouteBounds<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let control = &self.settings.control;
        if !std::mem::replace(&mut self.is_started, true) {
            self.start();
        }
        let is_proved = |it: &Self| it.best.is_some() && it.bound >= it.best;
        while !control.is_stopped()
            && !is_proved(self)
            && let Some(tree) = &mut self.tree
        {
            let before = tree.steps();
            self.best.into_iter().for_each(|best| tree.note_cost(best - self.routes.rest));
            tree.advance(&self.routes, control);
            let (Some(bound), steps) = (tree.bound(), tree.steps() - before) else {
                return Ending::Exhausted;
            };
            self.tree.take_if(|tree| tree.is_done());
            self.record(Method::RouteCuts, Some(bound), steps as u64);
        }
        let bound = self.bound.and_then(within_limit);
        bound
            .into_iter()
            .for_each(|it| report(Progress::Bound(if self.objective.maximize { -it } else { it })));
        if is_proved(self) { Ending::Exhausted } else { Ending::Stopped }
    }

    fn offer(&mut self, solution: &[i64]) {
        self.best = self.objective.cost(&Valuation::of(&self.graph.exprs, solution)).map(i128::from);
    }

    /// A tree search pays only if the gap is small.
    fn merit(&self) -> f64 {
        let params = &self.settings.control.params().routing;
        let gap = self
            .best
            .zip(self.bound)
            .map(|(best, bound)| (best - bound) as f64 / (best as f64).abs().max(1.0));
        let earned = params.route_cuts_merit
            / (1.0 + (gap.unwrap_or(params.route_cuts_gap) / params.route_cuts_gap).powi(2));
        if self.tree.is_some() { earned.max(params.routing_least_merit) } else { IDLE_MERIT }
    }

    fn enumerate(&mut self, _: Option<&[i64]>, _: OnSolution<'_>) -> Ending {
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        Statistics::default()
    }
}
