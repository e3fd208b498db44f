//! Branch and cut (Padberg and Rinaldi 1991) on a solver of its own, which solves the linear relaxation at every node.
//!
//! Cuts are made at the root only. The search then goes round: a dive, a neighbourhood in which the relaxation and
//! the best solution agree (RINS, by Danna, Rothberg and Le Pape 2005), a try at raising the bound, and the whole tree.
//! Its share of the work follows how much of the gap the relaxation closes.

use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::{LcgParams, Method};
use crate::engines::lcg::relax::{Aim, LinearRelaxation, STEPS_IN_A_UNIT};
use crate::engines::lcg::solver::{CdclResult, Literal};
use crate::graph::{Graph, Objective};
use crate::lp::{CutKind, INTEGRALITY, LpStatus, Separator};
use crate::presolve::{LinearForm, Presolved};

const CUTS: [(Method, CutKind); 6] = [
    (Method::SubtourCuts, CutKind::Subtour),
    (Method::CliqueCuts, CutKind::Clique),
    (Method::CoverCuts, CutKind::Cover),
    (Method::ZeroHalfCuts, CutKind::ZeroHalf),
    (Method::MirCuts, CutKind::Mir),
    (Method::GomoryCuts, CutKind::Gomory),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Root,
    Dive,
    Rins,
    /// Seeks a solution in the better half of the gap.
    Probe,
    Tree,
}

struct BranchAndCut {
    relaxation: LinearRelaxation,
    separator: Separator,
    stage: Stage,
    /// What the stage assumes, and the work and the count of conflicts at which it ends.
    assumed: Option<Literal>,
    ends: (u64, u64),
    /// How often the search has gone round.
    rounds: u32,
    /// The goal's bound without the relaxation.
    plain_bound: i64,
    /// The relaxation's value after each round of cuts since the root was last entered.
    values: Vec<f64>,
    root_point: Vec<f64>,
    /// The goal's upper bound when cuts were last sought.
    cut_below: i64,
    /// How much of the way from the plain bound to the best solution the relaxation goes.
    strength: f64,
}

pub(super) fn recipe(graph: &Graph, lead: &PooledSolver) -> Option<Recipe> {
    let solver = &lead.lowered.solver;
    (solver.allows(Method::Lp) && !graph.weighted && !graph.keeps_to_branchings && solver.fits_times(2)).then(
        || Recipe {
            method: Method::Lp,
            delay: if lead.goal.tour.is_none() && has_sum(graph) {
                0
            } else {
                lead.params().lp_delay + lead.params().lp_delay_by_size * graph.exprs.size() / 16
            },
            needs_solution: false,
            shares: [lead.params().lp_weak_share, lead.params().lp_most_share],
            start,
        },
    )
}

pub(super) fn has_sum(graph: &Graph) -> bool {
    let terms =
        |it: &Objective| LinearForm::expanded(&graph.exprs, 1, it.expr).map_or(0, |form| form.terms.len());
    graph.objectives.iter().any(|objective| terms(objective) > 1)
}

fn start(graph: &Presolved<'_>, pooled: &mut PooledSolver) -> Box<dyn Subsolver> {
    let solver = &mut pooled.lowered.solver;
    let kinds = CUTS.iter().filter(|it| solver.allows(it.0)).map(|it| it.1).collect();
    solver.follow_guide_only();
    Box::new(BranchAndCut {
        relaxation: pooled.linear.clone().expect("this method's solver has the relaxation"),
        separator: Separator::new(&graph.relaxation(solver.control()).program, kinds),
        stage: Stage::Root,
        assumed: None,
        ends: (0, 0),
        rounds: 0,
        plain_bound: pooled.plain_bound,
        values: Vec::new(),
        root_point: Vec::new(),
        cut_below: i64::MAX,
        strength: 0.0,
    })
}

impl Subsolver for BranchAndCut {
    fn advance(&mut self, pooled: &mut PooledSolver, _conflicts: u64) -> bool {
        let standing = pooled.catch_up();
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        if solver.trail.level() == 0 {
            solver.add_clause([!goal.at_least(standing.best.as_ref().map_or(i64::MAX, |best| best.value))]);
        }
        let is_success =
            if self.stage == Stage::Root { self.strengthen_root(pooled) } else { self.search(pooled) };
        pooled.lowered.solver.trail.extra_work += self.relaxation.0.borrow_mut().take_work();
        let bound = pooled.lowered.solver.trail.root_lower(goal) as f64;
        let best = standing.best.map_or(f64::INFINITY, |best| best.value as f64);
        self.strength = (bound - self.plain_bound as f64) / (best - self.plain_bound as f64).max(1.0);
        is_success
    }

    /// No bound comes before the first solve. Later, a tree search pays where the relaxation is tight and a node is cheap.
    fn least_share(&self, params: &LcgParams) -> Option<f64> {
        if self.root_point.is_empty()
            && self.relaxation.0.borrow().lp.steps() < params.lp_first_work * STEPS_IN_A_UNIT
        {
            return Some(params.lp_first_share);
        }
        let is_small = self.relaxation.0.borrow().lp.open_columns().len() <= params.lp_most_searched;
        (self.strength >= params.relax_strong && is_small).then_some(params.lp_strong_share)
    }
}

impl BranchAndCut {
    /// One solve, and perhaps a round of cuts. True while the bound rises.
    fn strengthen_root(&mut self, pooled: &mut PooledSolver) -> bool {
        let solver = &mut pooled.lowered.solver;
        self.relaxation.0.borrow_mut().status = LpStatus::Unfinished;
        solver.wake_guide();
        let result = solver.search(&[], 0);
        pooled.tell(result);
        let (linked, params) = (&mut *self.relaxation.0.borrow_mut(), pooled.params());
        let value = linked.lp.objective();
        if linked.status != LpStatus::Optimal {
            let has_risen = self.values.last().is_none_or(|&last| value > last);
            self.values = vec![value];
            return has_risen;
        }
        self.root_point = linked.lp.point().to_vec();
        self.values.push(value);
        // The last few rounds must have closed some of the gap, or have gained a fair part of what all have.
        let room = linked.cutoff(&pooled.lowered.solver.trail) - value;
        let is_stalled = match self.values[..] {
            [first, ..] if let Some(at) = self.values.len().checked_sub(1 + params.lp_cut_patience) => {
                value - self.values[at] <= params.lp_cut_gain * room.min(10.0 * (value - first)) + INTEGRALITY
            }
            _ => false,
        };
        // The first dive goes before any cut, as a solution fixes columns and makes every later solve cheaper.
        let is_done = self.rounds == 0 || is_stalled || self.values.len() > params.lp_cut_rounds;
        if is_done || self.separator.separate(&mut linked.lp) == 0 {
            self.cut_below =
                if self.rounds == 0 { i64::MAX } else { pooled.lowered.solver.trail.upper(pooled.goal.view) };
            self.stage = Stage::Dive;
            self.ends = (0, 0);
        }
        !is_stalled
    }

    /// A slice of the stage's search. True if it finds the best solution so far.
    fn search(&mut self, pooled: &mut PooledSolver) -> bool {
        if self.ends == (0, 0) && !self.begin(pooled) {
            self.end(pooled);
            return false;
        }
        let (solver, before) = (&mut pooled.lowered.solver, pooled.found);
        let slice = solver.work() + solver.params().lp_solve_work;
        let conflicts = self.ends.1.saturating_sub(solver.counters.conflicts);
        let result = solver.search_until(self.assumed.as_slice(), conflicts, slice.min(self.ends.0));
        let is_spent = solver.work() >= self.ends.0 || solver.counters.conflicts >= self.ends.1;
        pooled.tell(result);
        match result {
            CdclResult::Solved if self.stage != Stage::Dive => pooled.lowered.solver.backtrack(0),
            CdclResult::Paused | CdclResult::Stopped if !is_spent => {}
            _ => self.end(pooled),
        }
        pooled.found != before
    }

    /// Sets the stage up. False if it has nothing to do.
    fn begin(&mut self, pooled: &mut PooledSolver) -> bool {
        let (best, goal) = (pooled.pool.standing().best, pooled.goal.view);
        let (solver, linked) = (&mut pooled.lowered.solver, &mut *self.relaxation.0.borrow_mut());
        let params = solver.params();
        let work = params.lp_stage_work << self.rounds.min(20);
        let (method, work, conflicts) = match self.stage {
            Stage::Dive => (Method::Diving, params.lp_tree_turns * work, params.lp_dive_conflicts),
            Stage::Rins => (Method::Rins, work, u64::MAX),
            Stage::Probe => (Method::Lp, work, u64::MAX),
            Stage::Root | Stage::Tree => (Method::Lp, params.lp_tree_turns * work, u64::MAX),
        };
        self.ends = (solver.work().saturating_add(work), solver.counters.conflicts.saturating_add(conflicts));
        linked.aim = if self.stage == Stage::Dive || self.rounds == 0 { Aim::Dive } else { Aim::Proof };
        let (low, high) = (solver.trail.lower(goal), solver.trail.upper(goal));
        let is_large = linked.lp.open_columns().len() > params.lp_most_searched;
        match self.stage {
            _ if !solver.allows(method) => return false,
            Stage::Probe | Stage::Tree if is_large => return false,
            Stage::Probe if best.is_none() || high.abs_diff(low) < 2 => return false,
            Stage::Probe => self.assumed = Some(goal.at_most(low + (high.abs_diff(low) / 4) as i64)),
            Stage::Rins => {
                let mut kept = Vec::new();
                for (view, &value) in
                    linked.views.iter().zip(&self.root_point).filter_map(|(view, it)| Some(((*view)?, it)))
                {
                    let (whole, is_open) = (value.round() as i64, solver.trail.fixed(view).is_none());
                    let known = best.as_ref().and_then(|best| best.snapshot.get(view));
                    if is_open
                        && view.var.unsigned() != goal.var.unsigned()
                        && (value - whole as f64).abs() < INTEGRALITY
                        && known.or(best.is_none().then_some(whole)) == Some(whole)
                    {
                        kept.extend([view.at_least(whole), view.at_most(whole)]);
                    }
                }
                let guard = solver.new_boolean();
                solver.confine(guard, kept);
                self.assumed = Some(guard);
            }
            Stage::Root | Stage::Dive | Stage::Tree => {}
        }
        true
    }

    fn end(&mut self, pooled: &mut PooledSolver) {
        pooled.lowered.solver.release();
        (self.assumed, self.ends) = (None, (0, 0));
        let upper = pooled.pool.standing().best.map_or(i64::MAX - 1, |best| best.value - 1);
        self.stage = match self.stage {
            Stage::Root | Stage::Dive => Stage::Rins,
            Stage::Rins if self.rounds > 0 => Stage::Probe,
            Stage::Probe => Stage::Tree,
            Stage::Rins | Stage::Tree => {
                self.rounds += 1;
                self.values.clear();
                if upper < self.cut_below { Stage::Root } else { Stage::Dive }
            }
        };
    }
}
