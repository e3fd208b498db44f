//! Lists solutions by flipping the last decision. No clause blocks a solution, so memory stays flat.

use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use super::lower::Lowered;
use super::solver::{CdclResult, Literal, Solver, Var, View};
use crate::engines::Ending;

/// The way from the root to the part of the space that is being searched, as the solver's assumptions.
#[derive(Default)]
struct DecisionPath {
    literals: Vec<Literal>,
    /// For each literal, whether the other side is done.
    is_flipped: Vec<bool>,
}

impl DecisionPath {
    fn push(&mut self, literal: Literal) {
        self.literals.push(literal);
        self.is_flipped.push(false);
    }

    /// Nothing is left under the first `depth` literals. False if nothing is left at all.
    fn advance(&mut self, depth: usize, solver: &mut Solver) -> bool {
        let Some(last) = self.is_flipped[..depth].iter().rposition(|&is_flipped| !is_flipped) else {
            return false;
        };
        self.literals.truncate(last + 1);
        self.is_flipped.truncate(last + 1);
        (self.literals[last], self.is_flipped[last]) = (!self.literals[last], true);
        solver.backtrack(last);
        true
    }

    /// Grows until it fixes the views to their values in the solver's solution. The solver's own decisions
    /// serve for as long as they speak of nothing else.
    fn pin(&mut self, views: &[View], own: &FxHashSet<Var>, solver: &mut Solver) {
        while let Some(decision) =
            solver.decision(self.literals.len() + 1).filter(|it| own.contains(&it.var.unsigned()))
        {
            self.push(decision);
        }
        if self.literals.len() == solver.trail.level() {
            return;
        }
        let values: Vec<_> = views.iter().map(|&view| solver.trail.lower(view)).collect();
        solver.backtrack(self.literals.len());
        for (view, value) in views.iter().zip(values) {
            for bound in [view.at_most(value), view.at_least(value)] {
                if !solver.trail.is_true(bound) {
                    self.push(bound);
                    solver.step_toward_solution(bound);
                }
            }
        }
    }
}

/// Visits one solution for each assignment of the `distinguished` views. If `visit` gives `None` the
/// solution does not count, and others with the same assignment are tried.
pub(super) fn for_each_solution(
    lowered: &mut Lowered,
    distinguished: Vec<View>,
    visit: &mut dyn FnMut(&Lowered) -> Option<ControlFlow<()>>,
) -> Ending {
    let own = lowered.solver.with_equalities(&distinguished);
    let mut path = DecisionPath::default();
    loop {
        let depth = match lowered.solver.search(&path.literals, u64::MAX) {
            CdclResult::Paused | CdclResult::Stopped => return Ending::Stopped,
            CdclResult::Refuted(depth) => depth,
            CdclResult::Solved => match visit(lowered) {
                Some(ControlFlow::Break(())) => return Ending::Stopped,
                Some(ControlFlow::Continue(())) => {
                    lowered.solver.drop_hint();
                    path.pin(&distinguished, &own, &mut lowered.solver);
                    path.literals.len()
                }
                None => {
                    exclude_solution(lowered);
                    continue;
                }
            },
        };
        if !path.advance(depth, &mut lowered.solver) {
            return Ending::Exhausted;
        }
    }
}

/// Rare: only a weight within a rounding error of a tie needs it.
fn exclude_solution(lowered: &mut Lowered) {
    let mut values = Vec::new();
    lowered.read(&mut values);
    lowered.solver.backtrack(0);
    let sides = lowered
        .variables
        .iter()
        .zip(values)
        .map(|(view, value)| [!view.at_least(value), !view.at_most(value)]);
    lowered.solver.add_clause(sides.flatten());
}
