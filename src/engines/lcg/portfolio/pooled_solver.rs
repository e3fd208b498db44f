//! A solver that shares through the pool. Lowering is deterministic, so all start with the same variables.

use std::sync::Arc;

use super::PortfolioTask;
use super::branch_and_cut::has_sum;
use super::pool::{Pool, PooledSolution, Standing};
use crate::base::{Control, LcgParams, Method, MethodTotals};
use crate::engines::lcg::hint;
use crate::engines::lcg::lower::{Lowered, Structure, lower_with};
use crate::engines::lcg::relax::{LinearRelaxation, RelaxedGoal, relax};
use crate::engines::lcg::solver::{CdclResult, ClauseExchange, Literal, View};
use crate::presolve::Presolved;

/// Whether a solver has the linear relaxation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LpUse {
    None,
    /// For as much of the work as it is worth, if the goal is a sum.
    Throttled,
    /// The same with only the rows on the columns of the goal, if they are few.
    PricedPart,
    AtEveryNode,
}

pub(super) struct PooledSolver {
    pub(super) lowered: Lowered,
    pub(super) goal: RelaxedGoal,
    /// The goal's lower bound by propagation alone.
    pub(super) plain_bound: i64,
    pub(super) linear: Option<LinearRelaxation>,
    pub(super) structure: Structure,
    pub(super) pool: Arc<Pool>,
    /// What it has given the pool in this turn.
    pub(super) found: MethodTotals,
    /// Without a goal, the solution counts when the caller gets it.
    has_goal: bool,
    number: usize,
    /// The signed variables that all solvers have.
    common: usize,
    /// The goal's value in the best solution that the solver has been told of.
    known: Option<i64>,
}

impl PooledSolver {
    /// `None` if the run is cancelled.
    pub(super) fn new(
        graph: &Presolved<'_>,
        task: &PortfolioTask,
        pool: &Arc<Pool>,
        lp_use: LpUse,
        control: &Control,
    ) -> Option<Self> {
        let (mut lowered, linker) = lower_with(graph, &task.cache, control)?;
        let goals = lowered.goals();
        for (earlier, &value) in goals.iter().zip(&task.kept) {
            lowered.solver.add_clause([earlier.at_most(value)]);
            lowered.solver.add_clause([earlier.at_least(value)]);
        }
        let view = goals.get(task.kept.len()).copied().unwrap_or(View::constant(0));
        let mut structure = lowered.structure.take().unwrap_or_default();
        let goal = relax(&mut lowered.solver, &structure, view);
        structure.drop_rows();
        let (number, common) = (pool.join(), lowered.solver.trail.width());
        let plain_bound = lowered.solver.trail.lower(view);
        let params = &control.params().lcg;
        let part;
        let relaxation = match lp_use {
            _ if !lowered.solver.allows(Method::Lp) => None,
            LpUse::AtEveryNode => Some(graph.relaxation(control)),
            _ if lp_use == LpUse::None || goal.tour.is_some() || !has_sum(graph) => None,
            LpUse::PricedPart if graph.exprs.size() > params.lp_part_model_size => None,
            LpUse::PricedPart => {
                part = graph.relaxation(control).priced_part(task.kept.len(), params.lp_part_size);
                part.as_ref()
            }
            _ => Some(graph.relaxation(control)),
        };
        let linear = relaxation.map(|relaxation| {
            let doubt = match lp_use {
                LpUse::Throttled => Some(params.lp_doubt),
                LpUse::PricedPart => Some(params.lp_part_doubt),
                _ => None,
            };
            LinearRelaxation::post(&mut lowered.solver, linker, relaxation, (&task.kept, view), doubt)
        });
        lowered.solver.seed(task.seed.wrapping_add(number as u64));
        lowered.solver.exchange.common =
            if control.params().allows(Method::ClauseExchange) { common } else { 0 };
        hint::follow(&mut lowered, graph);
        let pool = Arc::clone(pool);
        (!control.is_cancelled()).then_some(Self {
            lowered,
            goal,
            plain_bound,
            linear,
            structure,
            pool,
            found: MethodTotals::default(),
            has_goal: graph.optimizes(),
            number,
            common,
            known: None,
        })
    }

    pub(super) fn params(&self) -> &LcgParams {
        self.lowered.solver.params()
    }

    /// From now on it neither sends clauses nor gets any.
    pub(super) fn stop_exchange(&mut self) {
        self.lowered.solver.exchange = ClauseExchange::default();
    }

    pub(super) fn leave(mut self) -> Lowered {
        self.stop_exchange();
        self.pool.leave(self.number);
        self.lowered
    }

    /// Credits the turn to a method, and exchanges.
    pub(super) fn end_turn(&mut self, method: Method) -> Standing {
        let found = std::mem::take(&mut self.found);
        self.lowered.solver.record_turn(method, if self.has_goal { found } else { MethodTotals::default() });
        self.exchange()
    }

    fn exchange(&mut self) -> Standing {
        let (backlog, solver) = (self.params().exchange_backlog, &mut self.lowered.solver);
        let ClauseExchange { common, outbox, inbox, .. } = &mut solver.exchange;
        self.pool.exchange(self.number, solver.counters, outbox, (*common > 0).then_some(inbox), backlog)
    }

    /// Exchanges, and aims the solver at the best solution. If that is new, it is back at its root.
    pub(super) fn catch_up(&mut self) -> Standing {
        let standing = self.exchange();
        let solver = &mut self.lowered.solver;
        if let Some(best) = standing.best.as_ref().filter(|best| self.known != Some(best.value)) {
            self.known = Some(best.value);
            solver.backtrack(0);
            solver.aim_at(&best.snapshot);
        }
        standing
    }

    /// The solver's solution.
    pub(super) fn incumbent(&self) -> PooledSolution {
        let (solver, mut solution) = (&self.lowered.solver, Vec::new());
        self.lowered.read(&mut solution);
        PooledSolution {
            value: solver.trail.lower(self.goal.view),
            solution,
            snapshot: solver.snapshot(self.common),
        }
    }

    /// True if it is the best so far.
    pub(super) fn publish(&mut self, solution: PooledSolution) -> bool {
        let is_best = self.pool.publish(solution);
        self.found.solutions += u64::from(is_best);
        is_best
    }

    pub(super) fn raise(&mut self, bound: i64) {
        self.found.bounds += u64::from(self.pool.raise(bound));
    }

    /// Tells the pool what a search that was open to all better solutions has found.
    pub(super) fn tell(&mut self, verdict: CdclResult) {
        match verdict {
            CdclResult::Solved => drop(self.publish(self.incumbent())),
            CdclResult::Refuted(0) => {
                self.found.bounds += u64::from(self.pool.settle());
                return;
            }
            _ => {}
        }
        self.raise(self.lowered.solver.trail.root_lower(self.goal.view));
    }

    /// Seeks a solution with these literals, and publishes it. Gives its goals.
    pub(super) fn try_out(&mut self, literals: Vec<Literal>, conflicts: u64) -> Option<Vec<i64>> {
        let (verdict, goals) = self.lowered.search_with(literals, conflicts);
        self.tell(verdict);
        self.lowered.solver.release();
        goals
    }
}
