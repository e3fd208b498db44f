//! Lower bounds on a goal from a relaxation of the model: a linear program, or Held and Karp's for a tour.
//!
//! Floating point only chooses multipliers. They are rounded to integers, and all that is inferred follows in exact
//! arithmetic from the inequality that they give, so no rounding error can cut off a solution.

mod branching;
mod cuts;
mod expansion;
mod held_karp;
mod linear;
mod throttle;
mod tour;

use super::lower::Structure;
use super::solver::{Solver, View};
pub(super) use branching::BranchingAim;
pub(super) use expansion::Expansion;
pub(super) use linear::LinearRelaxation;
pub(super) use tour::Tour;

/// What a goal is made of.
pub(super) struct RelaxedGoal {
    pub(super) view: View,
    pub(super) expansion: Expansion,
    /// If the goal has the costs of a circuit.
    pub(super) tour: Option<Tour>,
}

impl RelaxedGoal {
    /// Whether it has several terms, and they are not the arcs of a tour.
    pub(super) fn is_sum(&self) -> bool {
        self.expansion.sum.terms.len() > 1 && self.tour.is_none()
    }
}

/// Posts the bound on a tour, if the goal is the length of one. The solver is at its root.
pub(super) fn relax(solver: &mut Solver, structure: &Structure, view: View) -> RelaxedGoal {
    let is_open =
        solver.trail.fixed(view).is_none() && solver.propagate_and_learn() && !solver.trail.is_cancelled();
    let expansion = Expansion::of(view, structure, &solver.trail);
    if !is_open || expansion.sum.terms.is_empty() || !expansion.is_modest(view, &solver.trail) {
        return RelaxedGoal { view, expansion, tour: None };
    }
    let mut tour = structure.circuits.iter().find_map(|it| Tour::new(it, &expansion.sum, structure, solver));
    if let Some(tour) = &mut tour {
        held_karp::post(solver, tour, view);
    }
    RelaxedGoal { view, expansion, tour }
}
