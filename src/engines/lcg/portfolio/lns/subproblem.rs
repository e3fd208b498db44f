//! Solves a neighbourhood as a problem of its own, which is presolved small and has its own relaxation and cuts.
//!
//! One further neighbourhood keeps only the values that the relaxation prices low, as in kernel search (Angelelli,
//! Mansini and Speranza 2010).

use fastrand::Rng;

use crate::base::{Control, Method, Params};
use crate::engines::lcg::Lcg;
use crate::engines::lcg::portfolio::pool::Regret;
use crate::engines::lcg::portfolio::pooled_solver::PooledSolver;
use crate::engines::lcg::solver::{CdclResult, Literal};
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::{Graph, IntSet};
use crate::presolve::Restriction;

/// So many terms of a graph are restricted in a unit of work, and so many lowered.
const TERMS_IN_A_UNIT: [u64; 2] = [200, 16];

pub(super) struct Subproblems {
    whole: Graph,
    params: Params,
}

impl Subproblems {
    pub(super) fn new(whole: &Graph, control: &Control) -> Self {
        let mut params = control.params().clone();
        [Method::Lns, Method::Subproblems, Method::Leaps].into_iter().for_each(|it| params.switch_off(it));
        Self { whole: whole.clone(), params }
    }

    /// Searches the domains that the solver has at its present level, for so much work. Gives whether that was enough,
    /// and a solution that is better than `start`.
    pub(super) fn solve(
        &self,
        pooled: &mut PooledSolver,
        start: &[i64],
        work: u64,
        seed: u64,
    ) -> (CdclResult, Option<Vec<i64>>) {
        let solver = &mut pooled.lowered.solver;
        let domains: Vec<IntSet> = pooled.lowered.variables.iter().map(|&it| solver.domain(it)).collect();
        let mut restriction = Restriction::of(&self.whole, &domains);
        restriction.graph.hint = restriction.part_of(start).map(Some).collect();
        let (graph, control) = (&restriction.graph, Control::new(self.params.clone()));
        let set_up = graph.exprs.size() / TERMS_IN_A_UNIT[1];
        let settings = Settings { threads: 1, seed, control: control.clone() };
        let (mut engine, mut best, mut verdict) = (Lcg::new(graph, &settings), None, CdclResult::Paused);
        while verdict == CdclResult::Paused && set_up + control.work() < work {
            control.limit_turn(Some((work - set_up - control.work()).min(solver.params().lp_solve_work)));
            let ending = engine.optimize(&mut |progress| {
                if let Progress::Improved(part) = progress {
                    best = Some(restriction.whole_of(part)).filter(|it| it != start);
                }
            });
            if ending == Ending::Exhausted {
                verdict = CdclResult::Refuted(1);
            } else if solver.control().is_cancelled() {
                verdict = CdclResult::Stopped;
            }
        }
        solver.trail.extra_work +=
            self.whole.exprs.size() / TERMS_IN_A_UNIT[0] + set_up.min(work) + control.work();
        (verdict, best)
    }
}

/// Rules out the dearest of the values that the solution does not take, and leaves about `share` of them.
pub(super) fn kernel(
    pooled: &PooledSolver,
    regrets: &[Regret],
    solution: &[i64],
    share: f64,
    random: &mut Rng,
) -> Vec<Literal> {
    let (solver, views) = (&pooled.lowered.solver, &pooled.lowered.variables);
    let others = regrets.iter().filter(|it| solution[it.variable.index()] != it.value);
    let open = others.filter_map(|it| {
        let is_taken = solver.known_equality(views[it.variable.index()], it.value)?;
        // Noise makes each kernel another.
        let price = (it.cost + f64::EPSILON) * random.f64();
        (!solver.trail.is_false(is_taken)).then_some((price, !is_taken))
    });
    let mut priced: Vec<_> = open.collect();
    priced.sort_by(|a, b| a.0.total_cmp(&b.0));
    priced.drain((share * priced.len() as f64) as usize..).map(|it| it.1).collect()
}
