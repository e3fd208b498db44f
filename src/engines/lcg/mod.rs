//! Lazy clause generation (Ohrimenko, Stuckey and Codish 2009): the clause-learning engine.
//!
//! `lower` turns the graph into clauses, inequalities and `propagators`, which `solver` searches. `relax` adds a
//! bound on the goal, and `portfolio` runs several searches at once.

mod enumerate;
mod hint;
mod incremental;
mod lower;
mod oll;
mod optimize;
mod portfolio;
mod propagators;
mod relax;
mod solver;
#[cfg(test)]
mod tests;

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::base::{Method, MethodTotals};
use crate::engines::{Ending, Engine, Progress, Settings, Statistics};
use crate::graph::{Valuation, WEIGHT_TIE};
use crate::presolve::Presolved;
pub(crate) use incremental::{IncrementalSolver, Satisfiability};
use lower::{Lowered, LoweringCache};
use portfolio::{Portfolio, PortfolioTask, lone_solver};
use solver::{CdclResult, Counters, Literal, View};

/// An *operation* is a decision.
pub(crate) struct Lcg<'a> {
    graph: Presolved<'a>,
    settings: &'a Settings,
    cache: Arc<LoweringCache>,
    /// Searches that were stopped and may go on, kept with all that they have learned: for the optimum or a first
    /// solution, and for the solutions that tie with the optimum.
    portfolio: Option<Portfolio<'a>>,
    paused: Option<Lowered>,
    /// The least value of each goal that has been minimised.
    kept: Vec<i64>,
    /// The best solution that the caller knows, from here or elsewhere, and whether the portfolio has seen it.
    known: Option<Vec<i64>>,
    is_adopted: bool,
    /// The next goal's value in that solution.
    reported: Option<i64>,
    /// On the first objective, from elsewhere.
    bound: Option<i64>,
    /// Of the searches that are over.
    counters: Counters,
    first_solution_operations: Option<u64>,
}

impl Lowered {
    /// The value of each of the graph's variables, when all are fixed.
    fn read(&self, solution: &mut Vec<i64>) {
        solution.clear();
        solution.extend(self.variables.iter().map(|&view| self.solver.trail.lower(view)));
    }

    /// What is minimised, in order.
    fn goals(&self) -> Vec<View> {
        self.objectives.iter().copied().chain(self.cost.as_ref().map(|cost| cost.total)).collect()
    }

    /// The literals that give each of the graph's variables its value.
    fn fixings(&self, solution: &[i64]) -> Vec<Literal> {
        let values = self.variables.iter().zip(solution);
        values.flat_map(|(view, &value)| [view.at_least(value), view.at_most(value)]).collect()
    }

    /// Seeks a solution with these literals, and gives its goals too. The caller is to release the solver.
    fn search_with(&mut self, literals: Vec<Literal>, conflicts: u64) -> (CdclResult, Option<Vec<i64>>) {
        self.solver.backtrack(0);
        let guard = self.solver.new_boolean();
        self.solver.confine(guard, literals);
        let verdict = self.solver.search_confined(conflicts);
        let goals = self.goals().into_iter().map(|goal| self.solver.trail.lower(goal));
        (verdict, (verdict == CdclResult::Solved).then(|| goals.collect()))
    }
}

impl<'a> Lcg<'a> {
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, settings: &'a Settings) -> Self {
        Self {
            graph: graph.into(),
            settings,
            cache: Arc::default(),
            portfolio: None,
            paused: None,
            kept: Vec::new(),
            known: None,
            is_adopted: false,
            reported: None,
            bound: None,
            counters: Counters::default(),
            first_solution_operations: None,
        }
    }

    fn task(&self, kept: &[i64]) -> PortfolioTask {
        PortfolioTask { kept: kept.to_vec(), seed: self.settings.seed, cache: Arc::clone(&self.cache) }
    }

    /// The portfolio that was stopped, or a new one for the next goal.
    fn portfolio(&mut self) -> Option<Portfolio<'a>> {
        self.portfolio
            .take()
            .or_else(|| Portfolio::new(self.graph.clone(), self.settings, self.task(&self.kept)))
    }

    /// A solver that is at a solution, or on its way to one, or refuted. `None` if the run is stopped.
    fn first_solution(&mut self) -> Option<Lowered> {
        let mut portfolio = self.portfolio()?;
        if !portfolio.race() {
            self.portfolio = Some(portfolio);
            return None;
        }
        let (lowered, others) = portfolio.disband();
        self.counters += others;
        Some(lowered)
    }

    /// A solver that is kept to the goals of an optimum. `None` if the run is stopped.
    fn ties_with(&mut self, optimum: &[i64]) -> Option<Lowered> {
        self.portfolio.take().into_iter().for_each(|portfolio| self.counters += portfolio.counters());
        let mut lowered = lone_solver(&self.graph, &self.task(&[]), &self.settings.control)?;
        let (_, Some(values)) = lowered.search_with(lowered.fixings(optimum), u64::MAX) else { return None };
        let solver = &mut lowered.solver;
        solver.aim_at(&solver.snapshot(solver.trail.width()));
        solver.release();
        let tolerance = lowered.cost.as_ref().map_or(0, |cost| cost.tolerance);
        for (goal, value) in lowered.goals().into_iter().zip(values) {
            lowered.solver.add_clause([goal.at_most(value.saturating_add(tolerance))]);
            lowered.solver.add_clause([goal.at_least(value.saturating_sub(tolerance))]);
        }
        Some(lowered)
    }

    /// Ends a search, or keeps it for the next turn.
    fn set_aside(&mut self, mut lowered: Lowered, may_resume: bool) {
        if may_resume {
            lowered.solver.backtrack(0);
            self.paused = Some(lowered);
        } else {
            self.counters += lowered.solver.counters;
        }
    }

    fn note_solution(&mut self, lowered: &Lowered) {
        let operations = self.counters.decisions + lowered.solver.counters.decisions;
        self.first_solution_operations.get_or_insert(operations);
    }

    fn log10_weight(&self, solution: &[i64], valuation: &mut Valuation) -> f64 {
        valuation.evaluate_all(&self.graph.exprs, solution);
        self.graph.log10_weight(valuation).unwrap_or(f64::NEG_INFINITY)
    }
}

impl Engine for Lcg<'_> {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.optimize_in_stages(report)
    }

    fn offer(&mut self, solution: &[i64]) {
        (self.known, self.is_adopted) = (Some(solution.to_vec()), false);
    }

    fn offer_bound(&mut self, bound: i64) {
        self.bound = Some(bound);
    }

    fn enumerate(
        &mut self,
        optimum: Option<&[i64]>,
        report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>,
    ) -> Ending {
        let lowered = self.paused.take().or_else(|| match optimum {
            Some(optimum) => self.ties_with(optimum),
            None if self.graph.optimizes() => {
                lone_solver(&self.graph, &self.task(&[]), &self.settings.control)
            }
            None => self.first_solution(),
        });
        let Some(mut lowered) = lowered else { return Ending::Stopped };
        // Costs are rounded, so the true weights decide which solutions tie.
        let mut lightest = optimum.filter(|_| self.graph.weighted).map(|optimum| {
            let mut valuation = Valuation::new(&self.graph.exprs);
            (self.log10_weight(optimum, &mut valuation) - WEIGHT_TIE, valuation)
        });
        let distinguished: Vec<_> = match &self.graph.over {
            Some(over) => over.iter().map(|variable| lowered.variables[variable.index()]).collect(),
            None => lowered.variables.clone(),
        };
        let (mut solution, mut totals) = (Vec::new(), MethodTotals::default());
        let ending = enumerate::for_each_solution(&mut lowered, distinguished, &mut |lowered| {
            lowered.read(&mut solution);
            if let Some((least, valuation)) = &mut lightest
                && self.log10_weight(&solution, valuation) < *least
            {
                return None;
            }
            totals.solutions += 1;
            self.note_solution(lowered);
            Some(report(&solution))
        });
        totals.bounds = u64::from(ending == Ending::Exhausted);
        lowered.solver.record_turn(Method::Lcg, totals);
        self.set_aside(lowered, ending == Ending::Stopped && totals.solutions == 0);
        ending
    }

    fn statistics(&self) -> Statistics {
        let mut total = self.counters;
        total += self.paused.as_ref().map(|lowered| lowered.solver.counters).unwrap_or_default();
        total += self.portfolio.as_ref().map(Portfolio::counters).unwrap_or_default();
        Statistics {
            operations: total.decisions,
            first_solution_operations: self.first_solution_operations,
            details: vec![
                ("conflicts", total.conflicts),
                ("propagations", total.propagations),
                ("restarts", total.restarts),
                ("learned_literals", total.learned_literals),
            ],
        }
    }
}
