//! Branch and bound. An objective's *cost* is its value, negated if it is to be maximised.

use std::ops::ControlFlow;

use super::bisection::middle;
use super::search::{Dfs, DfsGoal};
use super::trace::Tracing;
use crate::engines::{Ending, Progress};
use crate::graph::{LIMIT, Valuation, WEIGHT_TIE};

/// A smaller gain in log10 weight is taken for rounding.
const LEAST_GAIN: f64 = WEIGHT_TIE / 1000.0;

/// The best solution so far.
struct BestSoFar<'r> {
    /// One for each objective; `None` until there is a solution.
    costs: Option<Vec<i64>>,
    valuation: Valuation,
    solution: Vec<i64>,
    report: &'r mut dyn FnMut(Progress<'_>),
}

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
        let valuation = optimum.filter(|_| graph.optimizes()).map(|solution| {
            let mut valuation = Valuation::new(&graph.exprs);
            valuation.evaluate_all(&graph.exprs, solution);
            valuation
        });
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
        let valuation = Valuation::new(&self.graph.exprs);
        let mut incumbent = BestSoFar { costs: None, valuation, solution: Vec::new(), report };
        for objective in 0..self.graph.objectives.len() {
            if self.minimize(objective, &mut incumbent) == Ending::Stopped {
                return Ending::Stopped;
            }
            let Some(costs) = &incumbent.costs else { break };
            self.limit_cost(objective, costs[objective], costs[objective]);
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

    fn least_cost_at_root(&mut self, objective: usize) -> Option<i64> {
        let mark = self.network.domains.mark();
        let cost = self.network.start().ok().map(|()| self.least_cost(objective));
        self.network.domains.undo(mark);
        cost
    }

    fn minimize(&mut self, objective: usize, incumbent: &mut BestSoFar<'_>) -> Ending {
        let best = |incumbent: &BestSoFar<'_>| incumbent.costs.as_ref().map(|costs| costs[objective]);
        let mut proved = self.least_cost_at_root(objective);
        let mut ceiling = best(incumbent).map_or(LIMIT, |cost| cost - 1);
        loop {
            if let Some(cost) = proved.filter(|_| objective == 0) {
                (incumbent.report)(Progress::Bound(self.signed(objective, cost)));
            }
            let floor = proved.unwrap_or(-LIMIT);
            if best(incumbent).is_some_and(|cost| cost <= floor) {
                return Ending::Exhausted;
            }
            let ending = self.descend(objective, floor, ceiling, incumbent);
            if self.control.is_stopped() {
                return Ending::Stopped;
            }
            let Some(cost) = best(incumbent) else { return Ending::Exhausted };
            let floor =
                if ending == Ending::Exhausted || cost == floor { cost.min(ceiling + 1) } else { floor };
            proved = Some(floor);
            ceiling = middle(floor, floor.max(cost - 1));
        }
    }

    /// Looks for ever cheaper solutions in `floor..=ceiling`, until one meets the floor or patience runs out.
    fn descend(
        &mut self,
        objective: usize,
        floor: i64,
        ceiling: i64,
        incumbent: &mut BestSoFar<'_>,
    ) -> Ending {
        let mut improvements = 0;
        self.limit_cost(objective, floor, ceiling);
        self.run(DfsGoal::Lower(objective), &mut |search| {
            let cost = search.record(incumbent)[objective];
            search.limit_cost(objective, floor, cost - 1);
            improvements += 1;
            if cost == floor || improvements == search.control.params().backtrack.backtrack_patience {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Makes the solution being visited the incumbent, and gives its costs.
    fn record<'i>(&self, incumbent: &'i mut BestSoFar<'_>) -> &'i [i64] {
        self.read_solution(&mut incumbent.solution);
        (incumbent.report)(Progress::Improved(&incumbent.solution));
        incumbent.valuation.evaluate_all(&self.graph.exprs, &incumbent.solution);
        let values =
            self.graph.objective_values(&incumbent.valuation).expect("a limit keeps each one defined");
        incumbent
            .costs
            .insert(values.iter().enumerate().map(|(index, &value)| self.signed(index, value)).collect())
    }
}
