//! Large-neighbourhood search, or LNS (Shaw 1998): keeps most of the best solution, and searches the rest for a better one.
//!
//! Neighbourhoods are drawn by their success (Ropke and Pisinger 2006).
//! Each has its own size, which grows when a search ends within its conflicts and shrinks when
//! it does not. It is searched in place, with all that has been learned, or as a `subproblem`. Once better solutions grow rare, some rounds move to another solution that is just as good.

mod neighbourhoods;
mod subproblem;
mod variables;

use fastrand::Rng;

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::{LcgParams, Method};
use crate::engines::lcg::solver::{CdclResult, Snapshot, Var};
use crate::graph::Graph;
use neighbourhoods::{Neighbourhood, Neighbourhoods};
use subproblem::Subproblems;
use variables::{FixingStyle, LnsVariables};

struct LnsOperator {
    /// `None` for the kernel of the relaxation.
    neighbourhood: Option<Neighbourhood>,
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
    /// `None` if it searches in place.
    subproblems: Option<Subproblems>,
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
        start: |graph, pooled| Box::new(Lns::new(graph, pooled, None)),
    })
}

/// A subproblem gains most from its own relaxation, so it is for a sum.
pub(super) fn subproblem_recipe(graph: &Graph, lead: &PooledSolver) -> Option<Recipe> {
    let (params, suits) = (lead.params(), lead.goal.is_sum() && !lead.structure.has_tasks);
    let is_large = graph.domains.len() >= params.subproblem_fewest;
    (graph.objectives.len() == 1 && suits && is_large && lead.lowered.solver.fits_times(4)).then_some(
        Recipe {
            method: Method::Subproblems,
            delay: params.subproblem_delay,
            needs_solution: true,
            shares: [params.subproblem_least_share, params.subproblem_most_share],
            start: |graph, pooled| {
                Box::new(Lns::new(
                    graph,
                    pooled,
                    Some(Subproblems::new(graph, pooled.lowered.solver.control())),
                ))
            },
        },
    )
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
        let (mut kept, mut change) = (Vec::new(), None);
        if let Some(neighbourhood) = neighbourhood {
            let (layout, random) = (&self.layout, &mut self.random);
            let is_free = self.neighbourhoods.pick(neighbourhood, size, layout, &current, random);
            if self.subproblems.is_none()
                && self.stalled > self.params.lns_sideways_after
                && random.f64() < self.params.lns_sideways_share
            {
                change = layout.change(style, &is_free, &current, &solver.trail, random);
            }
            kept = layout.kept(style, &is_free, &current, random);
        } else {
            kept.extend(subproblem::kernel(
                pooled,
                &pooled.pool.regrets(),
                &best.solution,
                size,
                &mut self.random,
            ));
        }
        let solver = &mut pooled.lowered.solver;
        kept.retain(|&literal| !solver.trail.is_false(literal));
        kept.extend(self.subproblems.is_none().then(|| change.unwrap_or(!goal.at_least(value))));
        solver.trail.extra_work += kept.len() as u64 / 100;
        solver.confine(self.clock.at_most(solver.trail.lower(self.clock)), kept);

        self.current = Some((value, current));
        let (verdict, is_best) = if self.subproblems.is_some() {
            self.solve_apart(pooled, &best.solution)
        } else {
            self.search(pooled)
        };
        if verdict != CdclResult::Stopped {
            self.adapt(chosen, change.is_none().then_some(verdict), is_best);
        }
        is_best
    }

    fn least_share(&self, pooled: &PooledSolver) -> Option<f64> {
        if self.subproblems.is_none() {
            return (pooled.lowered.solver.work() > self.params.lns_long_work)
                .then_some(self.params.lns_odd_least_share);
        }
        let standing = pooled.pool.standing();
        let (best, bound) = (standing.best?.value as f64, standing.bound? as f64);
        (best - bound <= self.params.subproblem_narrow_gap * best.abs())
            .then_some(self.params.subproblem_narrow_share)
    }
}

impl Lns {
    fn new(graph: &Graph, pooled: &mut PooledSolver, subproblems: Option<Subproblems>) -> Self {
        // The others' clauses rule out solutions that are only as good.
        pooled.stop_exchange();
        let layout = LnsVariables::new(graph, pooled);
        let neighbourhoods = Neighbourhoods::new(graph, &layout, pooled);
        let params = pooled.params().clone();
        let styles = if subproblems.is_some() { vec![FixingStyle::Values] } else { layout.styles() };
        let has_kernel = subproblems.is_some() && !pooled.pool.regrets().is_empty();
        let operators = styles.into_iter().flat_map(|style| {
            neighbourhoods.all().map(Some).chain(has_kernel.then_some(None)).map(move |neighbourhood| {
                LnsOperator {
                    neighbourhood,
                    style,
                    size: params.lns_first_size,
                    rounds: 0,
                    merit: params.lns_first_merit,
                }
            })
        });
        let solver = &mut pooled.lowered.solver;
        Self {
            operators: operators.collect(),
            clock: solver.new_variable(0, crate::graph::LIMIT),
            random: solver.fork_random(),
            layout,
            neighbourhoods,
            subproblems,
            current: None,
            conflicts: params.lns_least_conflicts,
            stalled: 0,
            params,
        }
    }

    /// As `search`, from the best solution.
    fn solve_apart(&mut self, pooled: &mut PooledSolver, best: &[i64]) -> (CdclResult, bool) {
        let work = (self.conflicts * self.params.subproblem_conflict_work) as u64;
        let (verdict, found) = match &self.subproblems {
            Some(it) if pooled.lowered.solver.enter_confinement() => {
                it.solve(pooled, best, work, self.random.u64(..))
            }
            _ => (CdclResult::Refuted(1), None),
        };
        pooled.lowered.solver.release();
        if let Some(found) = found {
            pooled.try_out(pooled.lowered.fixings(&found), u64::MAX);
        }
        (verdict, pooled.found.solutions > 0)
    }

    /// Searches the confined solver. Gives the last verdict, and whether the best solution so far was found.
    fn search(&mut self, pooled: &mut PooledSolver) -> (CdclResult, bool) {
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
