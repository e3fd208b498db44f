//! Branch and bound. An objective's *cost* is its value, negated if it is to be maximised.

use std::ops::ControlFlow;

use super::bisection::middle;
use super::search::{Dfs, DfsGoal};
use super::trace::Tracing;
use crate::engines::{Ending, Progress};
use crate::graph::{LIMIT, Valuation, WEIGHT_TIE};

/// A smaller gain in log10 weight is taken for rounding.
const LEAST_GAIN: f64 = WEIGHT_TIE / 1000.0;

impl<'a, T: Tracing<'a>> Dfs<'a, T> {
    /// Turns a value into a cost, and back.
    fn signed(&self, objective: usize, value: i64) -> i64 {
        if self.graph.objectives[objective].maximize { -value } else { value }
    }

    /// No solution below the current node costs less.
    pub(super) fn least_cost(&mut self, objective: usize) -> i64 {
        let range = self.network.objective_range(objective);
        self.signed(objective, range.low).min(self.signed(objective, range.high))
    }

    fn limit_cost(&mut self, objective: usize, low: i64, high: i64) {
        let (low, high) = if self.graph.objectives[objective].maximize { (-high, -low) } else { (low, high) };
        self.network.limit_objective(objective, low, high);
    }

    /// Admits only the solutions that tie with `optimum`, or all if there is none.
    pub(super) fn restrict_to(&mut self, optimum: Option<&[i64]>) {
        let graph = self.graph;
        let valuation = optimum.filter(|_| graph.optimizes()).map(|it| Valuation::of(&graph.exprs, it));
        for (index, objective) in graph.objectives.iter().enumerate() {
            let value = valuation.as_ref().and_then(|it| it.int(objective.expr));
            self.network.limit_objective(index, value.unwrap_or(-LIMIT), value.unwrap_or(LIMIT));
        }
        let weight = valuation.and_then(|it| graph.log10_weight(&it));
        // The search adds the weights in another order, which shows once they are huge.
        let floor = |weight: f64| weight - WEIGHT_TIE.max(4.0 * f64::EPSILON * weight.abs());
        self.network.weights.floor = weight.map_or(f64::NEG_INFINITY, floor);
    }

    pub(super) fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.restrict_to(None);
        if self.graph.objectives.is_empty() {
            return self.find_heaviest(report);
        }
        // The best solution so far.
        let mut best = None;
        for objective in 0..self.graph.objectives.len() {
            if self.minimize(objective, &mut best, report) == Ending::Stopped {
                return Ending::Stopped;
            }
            let Some(cost) = self.cost(objective, &best) else { break };
            self.limit_cost(objective, cost, cost);
        }
        Ending::Exhausted
    }

    fn find_heaviest(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let mut solution = Vec::new();
        self.run(DfsGoal::Heavier, &mut |search| {
            search.read_solution(&mut solution);
            report(Progress::Improved(&solution));
            let network = &mut search.network;
            network.weights.floor = (network.weights.bound(&network.domains) + LEAST_GAIN).next_up();
            ControlFlow::Continue(())
        })
    }

    fn cost(&self, objective: usize, solution: &Option<Valuation>) -> Option<i64> {
        solution
            .as_ref()
            .map(|it| self.graph.objectives[objective].cost(it).expect("a limit keeps it defined"))
    }

    fn minimize(
        &mut self,
        objective: usize,
        best: &mut Option<Valuation>,
        report: &mut dyn FnMut(Progress<'_>),
    ) -> Ending {
        let (exprs, mark) = (&self.graph.exprs, self.network.domains.mark());
        let mut proved = self.network.start().ok().map(|()| self.least_cost(objective));
        self.network.domains.undo(mark);
        let mut ceiling = self.cost(objective, best).map_or(LIMIT, |cost| cost - 1);
        loop {
            if let Some(cost) = proved.filter(|_| objective == 0) {
                report(Progress::Bound(self.signed(objective, cost)));
            }
            let floor = proved.unwrap_or(-LIMIT);
            if self.cost(objective, best).is_some_and(|cost| cost <= floor) {
                return Ending::Exhausted;
            }
            // Looks for ever cheaper solutions in `floor..=ceiling`, until one meets the floor or patience runs out.
            let (mut solution, mut improvements) = (Vec::new(), 0);
            self.limit_cost(objective, floor, ceiling);
            let ending = self.run(DfsGoal::Lower(objective), &mut |search| {
                search.read_solution(&mut solution);
                report(Progress::Improved(&solution));
                best.get_or_insert_with(|| Valuation::new(exprs)).evaluate_all(exprs, &solution);
                let cost = search.cost(objective, best).expect("there is a solution");
                search.limit_cost(objective, floor, cost - 1);
                improvements += 1;
                let is_last =
                    cost == floor || improvements == search.control.params().backtrack.backtrack_patience;
                if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            if self.control.is_stopped() {
                return Ending::Stopped;
            }
            let Some(cost) = self.cost(objective, best) else { return Ending::Exhausted };
            let floor =
                if ending == Ending::Exhausted || cost == floor { cost.min(ceiling + 1) } else { floor };
            proved = Some(floor);
            ceiling = middle(floor, floor.max(cost - 1));
        }
    }
}
