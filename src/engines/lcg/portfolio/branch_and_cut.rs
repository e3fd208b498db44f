//! Branch and cut (Padberg and Rinaldi 1991) on a solver of its own, which solves the linear relaxation at every node.
//!
//! Cuts are made at the root only. The search then goes round: a dive, a neighbourhood in which the relaxation and
//! the best solution agree (RINS, by Danna, Rothberg and Le Pape 2005), a try at raising the bound, and the whole tree.
//! Its share of the work follows how much of the gap the relaxation closes.

use super::pool::Regret;
use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::Method;
use crate::engines::lcg::relax::{BranchingAim, LinearRelaxation};
use crate::engines::lcg::solver::{CdclResult, Literal};
use crate::graph::{Expr, ExprId, Graph, Range, Relation, VarId};
use crate::lp::{CutKind, INTEGRALITY, LpStatus, Separator};
use crate::presolve::{LinearForm, Meaning, Presolved};

const CUTS: [(Method, CutKind); 6] = [
    (Method::SubtourCuts, CutKind::Subtour),
    (Method::CliqueCuts, CutKind::Clique),
    (Method::CoverCuts, CutKind::Cover),
    (Method::ZeroHalfCuts, CutKind::ZeroHalf),
    (Method::MirCuts, CutKind::Mir),
    (Method::GomoryCuts, CutKind::Gomory),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum CutPhase {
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
    /// The columns that say whether a variable has a value, each with the value that it has if they are 0.
    choices: Vec<(usize, VarId, i64, Option<i64>)>,
    stage: CutPhase,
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
    /// Whether the relaxation goes most of the way from the plain bound to the best solution.
    is_strong: bool,
    /// The bound and the work at the last success.
    mark: Option<(f64, u64)>,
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

/// Whether an objective is a sum, or a variable that an equation ties to one, as in FlatZinc.
pub(super) fn has_sum(graph: &Graph) -> bool {
    let terms = |id| LinearForm::expanded(&graph.exprs, 1, id).map(|form| form.terms).unwrap_or_default();
    let is_tied = |variable: ExprId| {
        graph.constraints.iter().any(|it| match graph.exprs[it.expr] {
            Expr::Compare(Relation::Equal, a, b) => {
                let all = [terms(a), terms(b)].concat();
                all.len() > 3 && all.iter().any(|term| term.1 == variable)
            }
            _ => false,
        })
    };
    graph.objectives.iter().any(|objective| match terms(objective.expr)[..] {
        [] => false,
        [(_, only)] => graph.exprs.as_variable(only).is_some() && is_tied(only),
        _ => true,
    })
}

fn start(graph: &Presolved<'_>, pooled: &mut PooledSolver) -> Box<dyn Subsolver> {
    let solver = &mut pooled.lowered.solver;
    let kinds = CUTS.iter().filter(|it| solver.allows(it.0)).map(|it| it.1).collect();
    solver.follow_guide_only();
    let meanings = graph.relaxation(solver.control()).meanings.iter().enumerate();
    let choices = meanings.filter_map(|(column, meaning)| {
        let (variable, value) = match *meaning {
            Meaning::Equals(variable, value) => (variable, value),
            Meaning::Value(id) if graph.exprs.range(id) == Range::new(0, 1) => {
                (graph.exprs.as_variable(id)?, 1)
            }
            _ => return None,
        };
        let domain = &graph.domains[variable.index()];
        Some((column, variable, value, domain.iter().find(|&it| it != value).filter(|_| domain.len() == 2)))
    });
    Box::new(BranchAndCut {
        relaxation: pooled.linear.clone().expect("this method's solver has the relaxation"),
        separator: Separator::new(&graph.relaxation(solver.control()).program, kinds),
        choices: choices.collect(),
        stage: CutPhase::Root,
        assumed: None,
        ends: (0, 0),
        rounds: 0,
        plain_bound: pooled.plain_bound,
        values: Vec::new(),
        root_point: Vec::new(),
        cut_below: i64::MAX,
        is_strong: false,
        mark: None,
    })
}

impl Subsolver for BranchAndCut {
    fn advance(&mut self, pooled: &mut PooledSolver, _conflicts: u64) -> bool {
        let standing = pooled.catch_up();
        let (solver, goal) = (&mut pooled.lowered.solver, pooled.goal.view);
        if solver.trail.level() == 0 {
            solver.add_clause([!goal.at_least(standing.best.as_ref().map_or(i64::MAX, |best| best.value))]);
        }
        if self.stage == CutPhase::Root {
            self.strengthen_root(pooled);
        } else {
            self.search(pooled);
        }
        pooled.lowered.solver.trail.extra_work += self.relaxation.0.borrow_mut().take_work();
        let (params, solver) = (pooled.params(), &pooled.lowered.solver);
        let (bound, plain) = (solver.trail.root_lower(goal) as f64, self.plain_bound as f64);
        let best = standing.best.map(|best| best.value as f64);
        self.is_strong = best.is_some_and(|best| {
            bound - plain >= params.relax_strong * (best - plain)
                && best - bound <= params.lp_narrow_gap * best.abs()
        });
        let mark = self.mark.get_or_insert((bound, solver.work())).0;
        let gap = best.map_or(bound.abs(), |best| best - mark);
        // Without a solution, a bound that creeps up is of no use to anyone.
        let is_wanted = best.is_some() || self.rounds == 0;
        let has_risen = is_wanted && pooled.found.bounds > 0 && params.lp_gap_parts * (bound - mark) > gap;
        let is_success = has_risen || pooled.found.solutions > 0;
        if is_success {
            self.mark = Some((bound, solver.work()));
        }
        is_success
    }

    /// The first round and the first cuts are hurried while they get somewhere. Later, a tree search pays where the relaxation is tight and
    /// a node is cheap.
    fn least_share(&self, pooled: &PooledSolver) -> Option<f64> {
        let (params, work) = (pooled.params(), pooled.lowered.solver.work());
        let is_early = self.rounds == 0 || (self.rounds == 1 && self.stage == CutPhase::Root);
        if is_early && work < params.lp_first_work {
            let is_idle = self.mark.is_some_and(|mark| work - mark.1 > params.lp_idle_work + mark.1 / 2);
            let share = params.lp_first_share / (1.0 + work as f64 / params.lp_fading_work);
            return Some(if is_idle { params.lp_idle_share } else { share });
        }
        let is_small = self.relaxation.0.borrow().lp.open_columns().len() <= params.lp_most_searched;
        (self.is_strong && is_small).then_some(params.lp_strong_share)
    }
}

impl BranchAndCut {
    /// One solve, and perhaps a round of cuts.
    fn strengthen_root(&mut self, pooled: &mut PooledSolver) {
        let solver = &mut pooled.lowered.solver;
        self.relaxation.0.borrow_mut().status = LpStatus::Unfinished;
        solver.wake_guide();
        let result = solver.search(&[], 0);
        pooled.tell(result);
        let (linked, params) = (&mut *self.relaxation.0.borrow_mut(), pooled.params());
        let value = linked.lp.objective();
        if linked.status != LpStatus::Optimal {
            self.values = vec![value];
            return;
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
        if is_done {
            let costs = linked.lp.reduced_costs();
            let regrets = self.choices.iter().flat_map(|&(column, variable, value, other)| {
                let sides = [(Some(value), costs[column]), (other, -costs[column])].into_iter();
                sides.filter_map(move |(value, cost)| {
                    Some(Regret { variable, value: value?, cost: cost.max(0.0) })
                })
            });
            pooled.pool.set_regrets(regrets.collect());
        }
        if is_done || self.separator.separate(&mut linked.lp) == 0 {
            self.cut_below =
                if self.rounds == 0 { i64::MAX } else { pooled.lowered.solver.trail.upper(pooled.goal.view) };
            self.stage = CutPhase::Dive;
            self.ends = (0, 0);
        }
    }

    /// A slice of the stage's search.
    fn search(&mut self, pooled: &mut PooledSolver) {
        if self.ends == (0, 0) && !self.begin(pooled) {
            return self.end(pooled);
        }
        let solver = &mut pooled.lowered.solver;
        let slice = solver.work() + solver.params().lp_solve_work;
        let conflicts = self.ends.1.saturating_sub(solver.counters.conflicts);
        let result = solver.search_until(self.assumed.as_slice(), conflicts, slice.min(self.ends.0));
        let is_spent = solver.work() >= self.ends.0 || solver.counters.conflicts >= self.ends.1;
        pooled.tell(result);
        match result {
            CdclResult::Solved if self.stage != CutPhase::Dive => pooled.lowered.solver.backtrack(0),
            CdclResult::Paused | CdclResult::Stopped if !is_spent => {}
            _ => self.end(pooled),
        }
    }

    /// Sets the stage up. False if it has nothing to do.
    fn begin(&mut self, pooled: &mut PooledSolver) -> bool {
        let (best, goal) = (pooled.pool.standing().best, pooled.goal.view);
        let (solver, linked) = (&mut pooled.lowered.solver, &mut *self.relaxation.0.borrow_mut());
        let params = solver.params();
        let work = params.lp_stage_work << self.rounds.min(20);
        let (method, work, conflicts) = match self.stage {
            CutPhase::Dive => (Method::Diving, params.lp_tree_turns * work, params.lp_dive_conflicts),
            CutPhase::Rins => (Method::Rins, work, u64::MAX),
            CutPhase::Probe => (Method::Lp, work, u64::MAX),
            // A tiny tree is searched sooner than cuts are found.
            CutPhase::Tree if self.rounds == 0 => (Method::Lp, work, u64::MAX),
            CutPhase::Root | CutPhase::Tree => (Method::Lp, params.lp_tree_turns * work, u64::MAX),
        };
        self.ends = (solver.work().saturating_add(work), solver.counters.conflicts.saturating_add(conflicts));
        linked.aim = if self.stage == CutPhase::Dive || (self.rounds == 0 && self.stage != CutPhase::Tree) {
            BranchingAim::Dive
        } else {
            BranchingAim::Proof
        };
        let (low, high) = (solver.trail.lower(goal), solver.trail.upper(goal));
        let is_large = linked.lp.open_columns().len() > params.lp_most_searched;
        match self.stage {
            _ if !solver.allows(method) => return false,
            CutPhase::Probe | CutPhase::Tree if is_large => return false,
            CutPhase::Probe if best.is_none() || high.abs_diff(low) < 2 => return false,
            CutPhase::Probe => self.assumed = Some(goal.at_most(low + (high.abs_diff(low) / 4) as i64)),
            CutPhase::Rins => {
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
            CutPhase::Root | CutPhase::Dive | CutPhase::Tree => {}
        }
        true
    }

    fn end(&mut self, pooled: &mut PooledSolver) {
        pooled.lowered.solver.release();
        (self.assumed, self.ends) = (None, (0, 0));
        let upper = pooled.pool.standing().best.map_or(i64::MAX - 1, |best| best.value - 1);
        self.stage = match self.stage {
            CutPhase::Root | CutPhase::Dive => CutPhase::Rins,
            CutPhase::Rins if self.rounds > 0 => CutPhase::Probe,
            CutPhase::Rins | CutPhase::Probe => CutPhase::Tree,
            CutPhase::Tree => {
                self.rounds += 1;
                self.values.clear();
                if upper < self.cut_below { CutPhase::Root } else { CutPhase::Dive }
            }
        };
    }
}
