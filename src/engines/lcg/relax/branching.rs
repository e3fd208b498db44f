//! Decisions from the optimum of the linear relaxation: reliability branching on pseudo-costs (Achterberg, Koch and
//! Martin 2005) for a proof, and fractional diving (Berthold 2006) for a solution.

use crate::engines::lcg::solver::{Literal, Trail, View};
use crate::lp::{Lp, LpStatus};
use crate::presolve::Meaning;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BranchingAim {
    Proof,
    Dive,
}

/// The mean rise of the bound for each unit by which a column was moved to one side.
#[derive(Clone, Copy, Debug, Default)]
struct PseudoCost {
    total: f64,
    count: u32,
}

impl PseudoCost {
    fn mean(self) -> Option<f64> {
        (self.count > 0).then(|| self.total / f64::from(self.count))
    }
}

/// A decision whose effect on the bound is not known yet.
#[derive(Clone, Copy, Debug)]
struct TakenBranch {
    column: usize,
    is_up: bool,
    distance: f64,
    objective: f64,
    level: usize,
}

#[derive(Debug)]
pub(super) struct Brancher {
    /// By column, down and up. The last entry is over all columns.
    costs: Vec<[PseudoCost; 2]>,
    /// By column: whether it says that a variable has some value.
    is_choice: Vec<bool>,
    taken: Option<TakenBranch>,
    /// At a whole optimum: the decisions that are still to be taken, last first.
    plan: Option<Vec<Literal>>,
}

impl Brancher {
    pub(super) fn new(meanings: &[Meaning]) -> Self {
        let is_choice = meanings.iter().map(|it| matches!(it, Meaning::Equals(..))).collect();
        Self { costs: vec![Default::default(); meanings.len() + 1], is_choice, taken: None, plan: None }
    }

    pub(super) fn note_solve(&mut self, status: LpStatus, objective: f64, trail: &Trail) {
        self.plan = None;
        if let Some(branch) =
            self.taken.take().filter(|it| it.level == trail.level() && status != LpStatus::Infeasible)
        {
            self.learn(branch.column, branch.is_up, (objective - branch.objective) / branch.distance);
        }
    }

    fn learn(&mut self, column: usize, is_up: bool, rise: f64) {
        for at in [column, self.is_choice.len()] {
            let cost = &mut self.costs[at][usize::from(is_up)];
            (cost.total, cost.count) = (cost.total + rise.max(0.0), cost.count + 1);
        }
    }

    /// The relaxation is at its optimum for the solver's bounds.
    pub(super) fn decide(
        &mut self,
        aim: BranchingAim,
        lp: &mut Lp,
        views: &[Option<View>],
        cutoff: f64,
        trail: &Trail,
    ) -> Option<Literal> {
        if self.plan.is_some() {
            return self.follow_plan(lp, views, trail);
        }
        let splittable = |column: usize| {
            let (view, value) = (views[column]?, lp.point()[column]);
            (trail.lower(view)..trail.upper(view))
                .contains(&(value.floor() as i64))
                .then_some((column, view, value))
        };
        let mut candidates: Vec<_> = lp.fractional().filter_map(splittable).collect();
        // A wide column is mostly a sum of the others, and whole once they are.
        let is_bit = |&(_, view, _): &(usize, View, f64)| trail.upper(view) - trail.lower(view) == 1;
        if candidates.iter().any(is_bit) {
            candidates.retain(is_bit);
        }
        let chosen = match aim {
            BranchingAim::Proof => self.most_telling(&candidates, lp, cutoff, trail),
            BranchingAim::Dive => self.nearest_above(&candidates),
        };
        let Some((at, is_up)) = chosen else { return self.follow_plan(lp, views, trail) };
        let (column, view, value) = candidates[at];
        let distance = if is_up { value.ceil() - value } else { value - value.floor() };
        self.taken = Some(TakenBranch {
            column,
            is_up,
            distance,
            objective: lp.objective(),
            level: trail.level() + 1,
        });
        Some(if is_up { view.at_least(value.ceil() as i64) } else { view.at_most(value.floor() as i64) })
    }

    /// Taking a value settles more than refusing one, so a dive rounds up, and the model's own choices first.
    fn nearest_above(&self, candidates: &[(usize, View, f64)]) -> Option<(usize, bool)> {
        let rank = |at: usize| candidates[at].2.rem_euclid(1.0) + f64::from(self.is_choice[candidates[at].0]);
        Some(((0..candidates.len()).max_by(|&a, &b| rank(a).total_cmp(&rank(b)))?, true))
    }

    /// The candidate with the greatest product of the rises on its two sides. Those with too short a record are tried.
    fn most_telling(
        &mut self,
        candidates: &[(usize, View, f64)],
        lp: &mut Lp,
        cutoff: f64,
        trail: &Trail,
    ) -> Option<(usize, bool)> {
        let (params, objective) = (trail.params(), lp.objective());
        let distances = |value: f64| [value - value.floor(), value.ceil() - value];
        let score = |rises: [f64; 2]| rises[0].max(1e-6) * rises[1].max(1e-6);
        let overall = self.costs[self.is_choice.len()].map(|it| it.mean().unwrap_or(1.0).max(1e-2));
        let estimate = |&(column, _, value): &(usize, View, f64)| {
            score([0, 1].map(|side| {
                self.costs[column][side].mean().unwrap_or(overall[side]) * distances(value)[side]
            }))
        };
        let mut ranked: Vec<_> = candidates.iter().map(estimate).enumerate().collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (mut best, mut trials) = (None::<(usize, f64)>, 0);
        for (at, mut rating) in ranked {
            let (column, view, value) = candidates[at];
            if self.costs[column].iter().any(|it| it.count < params.lp_reliability)
                && cutoff > objective + 0.01
            {
                if trials == params.lp_strong_trials {
                    continue;
                }
                trials += 1;
                let sides =
                    [(trail.lower(view), value.floor() as i64), (value.ceil() as i64, trail.upper(view))];
                let rises = sides
                    .map(|side| lp.try_branch(column, side, cutoff, params.lp_strong_pivots) - objective);
                for (side, rise) in rises.into_iter().enumerate() {
                    self.learn(column, side == 1, rise.min(cutoff - objective) / distances(value)[side]);
                }
                // The side that fails goes first, so that its conflict proves the other.
                if let Some(side) = rises.iter().position(|rise| rise.is_infinite()) {
                    return Some((at, side == 1));
                }
                rating = score(rises);
            }
            best = best.filter(|it| it.1 >= rating).or(Some((at, rating)));
        }
        best.map(|(at, _)| (at, true))
    }

    /// Fixes the columns to a whole optimum. The values that are taken go first, as they settle the most.
    fn follow_plan(&mut self, lp: &Lp, views: &[Option<View>], trail: &Trail) -> Option<Literal> {
        let plan = self.plan.get_or_insert_with(|| {
            let mut parts = [Vec::new(), Vec::new(), Vec::new()];
            for column in lp.open_columns().iter().rev().map(|&it| it as usize) {
                let Some(view) = views[column].filter(|&view| trail.fixed(view).is_none()) else { continue };
                let value = lp.point()[column].round() as i64;
                let part = if self.is_choice[column] { 1 + usize::from(value == 1) } else { 0 };
                parts[part].extend([view.at_least(value), view.at_most(value)]);
            }
            parts.concat()
        });
        std::iter::from_fn(|| plan.pop()).find(|&it| !trail.is_true(it) && !trail.is_false(it))
    }
}
