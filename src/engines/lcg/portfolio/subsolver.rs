//! What a method must offer to take turns with branch and bound.
//!
//! To add one, give it a file with a [`Subsolver`] and a [`Recipe`], list the recipe here, and name it in `Method`.

use super::pooled_solver::PooledSolver;
use super::{core_guided, leaps, lns, objective_probing};
use crate::base::Method;
use crate::graph::Graph;
use crate::presolve::Presolved;

/// A search on a solver of its own.
pub(super) trait Subsolver {
    /// One short turn, of about so many conflicts. True after a success, which earns it a larger share.
    fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64) -> bool;

    /// Its share after long failure, if it knows better than its recipe.
    fn least_share(&self, _pooled: &PooledSolver) -> Option<f64> {
        None
    }
}

/// When a method runs, and how it starts.
pub(super) struct Recipe {
    pub(super) method: Method,
    /// The work of branch and bound before its first turn, besides what pays for its lowering.
    pub(super) delay: u64,
    pub(super) needs_solution: bool,
    /// Its work for each unit that branch and bound does: after long failure, and just after a success.
    pub(super) shares: [f64; 2],
    pub(super) start: fn(&Presolved<'_>, &mut PooledSolver) -> Box<dyn Subsolver>,
}

/// The methods that suit the graph and a thread, given its first solver. The threads are `0..=last`.
pub(super) fn recipes(graph: &Graph, lead: &PooledSolver, thread: usize, last: usize) -> Vec<Recipe> {
    let all = [
        core_guided::recipe(lead, thread, last),
        objective_probing::recipe(graph, lead, thread, last),
        lns::recipe(graph, lead, thread),
        lns::subproblem_recipe(graph, lead),
        leaps::recipe(graph, lead, thread),
    ];
    all.into_iter().flatten().filter(|it| lead.lowered.solver.allows(it.method)).collect()
}
