//! Large-neighbourhood search, or LNS (Shaw 1998): keeps most of the best solution, and searches the rest for a better one.
//!
//! Neighbourhoods are drawn by their success (Ropke and Pisinger 2006).
//! Each has its own size, which grows when a search ends within its conflicts and shrinks when
//! it does not. Once better solutions grow rare, some rounds move to another solution that is just as good.

mod neighbourhoods;
mod variables;

use fastrand::Rng;

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::{LcgParams, Method};
use crate::engines::lcg::solver::{CdclResult, Literal, Snapshot, Var};
use crate::graph::Graph;
use neighbourhoods::{Neighbourhood, Neighbourhoods};
use variables::{FixingStyle, LnsVariables};

struct LnsOperator {
    neighbourhood: Neighbourhood,
    style: FixingStyle,
    /// The share of the variables that it frees.
    size: f64,
    rounds: u32,
    /// The recent share of its rounds that found a better solution.
    merit: f64,
}

struct Lns {
    layout: LnsVariables,
    neighbourhoods: Neighbourhoods,
    operators: Vec<LnsOperator>,
    /// The guard of a round is that this is no more than the number of the round.
    clock: Var,
    /// As good as the best, with its goal.
    current: Option<(i64, Snapshot)>,
    /// For one round.
    conflicts: f64,
    /// The rounds since the last better solution.
    stalled: u32,
    random: Rng,
    params: LcgParams,
}

pub(super) fn recipe(graph: &Graph, lead: &PooledSolver, thread: usize) -> Option<Recipe> {
    let params = lead.params();
    let shares = [
        [params.lns_least_share, params.lns_most_share],
        [params.lns_odd_least_share, params.lns_odd_most_share],
    ];
    graph.optimizes().then(|| Recipe {
        method: Method::Lns,
        delay: params.lns_delay,
        needs_solution: true,
        shares: shares[thread % 2],
        start: |graph, pooled| Box::new(Lns::new(graph, pooled)),
    })
}

impl Subsolver for Lns {
    /// One round, of as many conflicts as have served it best. True if it finds the best solution so far.
    fn advance(&mut self, pooled: &mut PooledSolver, _: u64) -> bool {
        let Some(best) = pooled.pool.standing().best else { return false };
        let (value, current) = match self.current.take() {
            Some(current) if current.0 == best.value => current,
            _ => (best.value, best.snapshot.clone()),
        };
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        solver.add_clause([goal.at_most(value)]);
        solver.aim_at(&current);

        let chosen = self.choose_operator();
        let LnsOperator { neighbourhood, style, size, .. } = self.operators[chosen];
        let is_free = self.neighbourhoods.pick(neighbourhood, size, &self.layout, &current, &mut self.random);
        let is_sideways = self.stalled > self.params.lns_sideways_after
            && self.random.f64() < self.params.lns_sideways_share;
        let change = is_sideways
            .then(|| self.layout.change(style, &is_free, &current, &solver.trail, &mut self.random))
            .flatten();
        let mut kept = self.layout.kept(style, &is_free, &current, &mut self.random);
        kept.retain(|&literal| !solver.trail.is_false(literal));
        kept.push(change.unwrap_or(!goal.at_least(value)));
        solver.trail.extra_work += kept.len() as u64 / 100;

        self.current = Some((value, current));
        let (verdict, is_best) = self.search(pooled, kept);
        if verdict != CdclResult::Stopped {
            self.adapt(chosen, change.is_none().then_some(verdict), is_best);
        }
        is_best
    }

    fn least_share(&self, pooled: &PooledSolver) -> Option<f64> {
        (pooled.lowered.solver.work() > self.params.lns_long_work).then_some(self.params.lns_odd_least_share)
    }
}

impl Lns {
    fn new(graph: &Graph, pooled: &mut PooledSolver) -> Self {
        // The others' clauses rule out solutions that are only as good.
        pooled.stop_exchange();
        let layout = LnsVariables::new(graph, pooled);
        let neighbourhoods = Neighbourhoods::new(graph, &layout, pooled);
        let params = pooled.params().clone();
        let operators = layout.styles().into_iter().flat_map(|style| {
            neighbourhoods.all().map(move |neighbourhood| LnsOperator {
                neighbourhood,
                style,
                size: params.lns_first_size,
                rounds: 0,
                merit: params.lns_first_merit,
            })
        });
        let solver = &mut pooled.lowered.solver;
        Self {
            operators: operators.collect(),
            clock: solver.new_variable(0, crate::graph::LIMIT),
            random: solver.fork_random(),
            layout,
            neighbourhoods,
            current: None,
            conflicts: params.lns_least_conflicts,
            stalled: 0,
            params,
        }
    }

    /// Gives the last verdict, and whether the best solution so far was found.
    fn search(&mut self, pooled: &mut PooledSolver, kept: Vec<Literal>) -> (CdclResult, bool) {
        let solver = &mut pooled.lowered.solver;
        solver.confine(self.clock.at_most(solver.trail.lower(self.clock)), kept);
        let (mut found, mut verdict) = (None, CdclResult::Paused);
        for _ in 0..self.params.lns_most_solutions {
            verdict = pooled.lowered.solver.search_confined(self.conflicts as u64);
            if verdict != CdclResult::Solved {
                break;
            }
            let (solution, solver) = (found.insert(pooled.incumbent()), &mut pooled.lowered.solver);
            solver.aim_at(&solution.snapshot);
            solver.confine_further(!pooled.goal.view.at_least(solution.value));
            if self
                .current
                .replace((solution.value, solution.snapshot.clone()))
                .is_some_and(|it| it.0 == solution.value)
            {
                break;
            }
        }
        pooled.lowered.solver.release();
        (verdict, found.is_some_and(|found| pooled.publish(found)))
    }

    fn choose_operator(&mut self) -> usize {
        let chance = |operator: &LnsOperator| operator.merit + self.params.lns_least_merit;
        let mut draw = self.random.f64() * self.operators.iter().map(chance).sum::<f64>();
        let is_drawn = |operator: &LnsOperator| {
            draw -= chance(operator);
            draw <= 0.0
        };
        self.operators.iter().position(is_drawn).unwrap_or(0)
    }

    /// A round that moves sideways says nothing about the size, and has no verdict here.
    fn adapt(&mut self, chosen: usize, verdict: Option<CdclResult>, is_best: bool) {
        let (operator, params) = (&mut self.operators[chosen], &self.params);
        operator.merit += params.lns_merit_smoothing * (f64::from(is_best) - operator.merit);
        if let Some(verdict) = verdict {
            operator.rounds += 1;
            let step =
                1.0 + (params.lns_first_step / f64::from(operator.rounds).sqrt()).max(params.lns_least_step);
            let odds = operator.size / (1.0 - operator.size)
                * if verdict == CdclResult::Paused { 1.0 / step } else { step };
            operator.size = (odds / (1.0 + odds)).clamp(1e-6, params.lns_most_size);
        }
        self.stalled = if is_best { 0 } else { self.stalled.saturating_add(1) };
        let growth = if is_best { params.lns_conflicts_shrink } else { params.lns_conflicts_growth };
        self.conflicts =
            (self.conflicts * growth).clamp(params.lns_least_conflicts, params.lns_most_conflicts);
    }
}
