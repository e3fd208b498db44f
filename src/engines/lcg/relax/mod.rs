//! Lower bounds on a goal from a relaxation of the model: a linear program, or Held and Karp's for a tour.
//!
//! Floating point only chooses multipliers. They are rounded to integers, and all that is inferred follows in exact
//! arithmetic from the inequality that they give, so no rounding error can cut off a solution.

mod cuts;
mod expansion;
mod held_karp;
mod linear;
mod one_tree;
mod point;
mod rows;
mod throttle;
mod tour;
mod tour_heuristic;

use super::lower::Structure;
use super::solver::{Solver, View};
use crate::base::Method;
pub(super) use expansion::Expansion;
pub(super) use tour::Tour;

/// What a goal is made of.
pub(super) struct RelaxedGoal {
    pub(super) view: View,
    pub(super) expansion: Expansion,
    /// If the goal has the costs of a circuit.
    pub(super) tour: Option<Tour>,
}

/// Posts the relaxation that suits a goal, if any does. `variables` are the graph's. The solver is at its root.
pub(super) fn relax(
    solver: &mut Solver,
    structure: &Structure,
    variables: &[View],
    view: View,
) -> RelaxedGoal {
    let is_open =
        solver.trail.fixed(view).is_none() && solver.propagate_and_learn() && !solver.trail.is_cancelled();
    let expansion = Expansion::of(view, structure, &solver.trail);
    if !is_open || expansion.sum.terms.is_empty() || !expansion.is_modest(view, &solver.trail) {
        return RelaxedGoal { view, expansion, tour: None };
    }
    let mut tour = structure.circuits.iter().find_map(|it| Tour::new(it, &expansion.sum, structure, solver));
    match &mut tour {
        Some(tour) => held_karp::post(solver, tour, view),
        None => {
            if solver.allows(Method::Lp)
                && let Some(rows) = rows::gather(solver, structure, variables, &expansion.sum, view)
            {
                linear::post(solver, &rows, &expansion.sum, view);
            }
        }
    }
    RelaxedGoal { view, expansion, tour }
}
