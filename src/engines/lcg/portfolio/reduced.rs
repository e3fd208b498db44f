//! Branch and bound on the problem with its dominated variables fixed and its symmetries broken.
//!
//! That problem keeps an optimum but not every solution, so its solver exchanges no clauses. Its solutions, bounds and
//! refutations hold for all. The other searches keep the solutions that it drops, and so find good ones more easily.

use super::branch_and_bound::BranchAndBound;
use super::pooled_solver::PooledSolver;
use super::subsolver::{Recipe, Subsolver};
use crate::base::{Control, Method};
use crate::engines::lcg::lower::Lowered;
use crate::engines::lcg::solver::Literal;
use crate::presolve::{Exchange, Presolved};

struct ReducedSearch(BranchAndBound);

/// Makes the analyses. `None` if they find too little.
pub(super) fn recipe(graph: &Presolved<'_>, control: &Control) -> Option<Recipe> {
    let params = &control.params().reductions;
    let fixed = graph.dual_fixings(control).iter().filter(|it| it.is_read).count();
    let method = if graph.symmetries(control).swaps.len() >= params.symmetry_fewest {
        Method::Symmetry
    } else if fixed as f64 > params.dominance_fewest * graph.domains.len() as f64 {
        Method::Dominance
    } else {
        return None;
    };
    let shares = [params.reduced_least_share, params.reduced_most_share];
    Some(Recipe { method, delay: 0, needs_solution: false, shares, start })
}

fn start(graph: &Presolved<'_>, pooled: &mut PooledSolver) -> Box<dyn Subsolver> {
    pooled.stop_exchange();
    pooled.lowered.solver.drop_hint();
    reduce(&mut pooled.lowered, graph);
    Box::new(ReducedSearch(BranchAndBound::new(false)))
}

pub(crate) fn reduce(lowered: &mut Lowered, graph: &Presolved<'_>) {
    let control = lowered.solver.control().clone();
    for fixing in graph.dual_fixings(&control) {
        let view = lowered.variables[fixing.variable.index()];
        lowered.solver.add_clause([view.at_least(fixing.value)]);
        lowered.solver.add_clause([view.at_most(fixing.value)]);
    }
    graph.symmetries(&control).swaps.iter().for_each(|swap| post_lex_leader(lowered, swap));
}

/// The assignment does not come after its image.
fn post_lex_leader(Lowered { solver, variables, .. }: &mut Lowered, swap: &[Exchange]) {
    // True if the two agree on all earlier variables.
    let mut tied = Literal::TRUE;
    for (at, Exchange { variable, source, renamed }) in swap.iter().enumerate() {
        let (own, other) = (variables[variable.index()], variables[source.index()]);
        let next = if at + 1 == swap.len() { Literal::TRUE } else { solver.new_boolean() };
        if renamed.is_empty() {
            let allowance = solver.indicator(next);
            solver.add_linear(tied, [(1, own), (-1, other), (-1, allowance)], -1);
        } else if variable == source {
            let mut is_decided = Vec::new();
            for &(value, image) in renamed {
                let is_taken = solver.equals(own, value);
                if image < value { solver.add_clause([!tied, !is_taken]) } else { is_decided.push(is_taken) }
            }
            solver.add_clause(is_decided.into_iter().chain([!tied, next]));
        } else {
            for (value, is_taken) in solver.values(other) {
                let image = renamed.binary_search_by_key(&value, |it| it.0).map_or(value, |at| renamed[at].1);
                solver.add_clause([!tied, !is_taken, own.at_most(image)]);
                solver.add_clause([!tied, !is_taken, !own.at_least(image), next]);
            }
        }
        tied = next;
    }
}

impl Subsolver for ReducedSearch {
    fn advance(&mut self, pooled: &mut PooledSolver, conflicts: u64) -> bool {
        let control = pooled.lowered.solver.control().clone();
        self.0.advance(pooled, conflicts, &control);
        pooled.found.solutions + pooled.found.bounds > 0
    }
}
