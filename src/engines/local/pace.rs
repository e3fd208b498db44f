//! When local search is worth a turn, and when it stops trying.
//!
//! Amounts are in the units of `Control::add_work`.

use crate::base::LocalParams;
use crate::graph::{Expr, Global, Graph, Relation};
use crate::presolve::Affine;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Pace {
    /// Goes on until it is stopped.
    Tireless,
    /// Gives up after a stall that is long, and longer than all the work before it.
    Alone,
    /// Sits out some turns, then ends each one at a stall. The stall that it allows grows more slowly than
    /// the turns do, so its share shrinks while it gets nowhere.
    Sharing { idle_turns: u32, stall: u64 },
}

impl Pace {
    /// Starts a turn, and gives the stall that ends it. `None` if the turn is sat out.
    pub(super) fn next_turn(&mut self, graph: &Graph, params: &LocalParams) -> Option<u64> {
        match self {
            Self::Tireless => Some(u64::MAX),
            Self::Alone => {
                let assignments = graph.domains.iter().fold(1_u64, |all, it| all.saturating_mul(it.len()));
                let stall = assignments
                    .saturating_mul(params.local_stall_per_assignment)
                    .min(params.local_long_stall);
                Some(stall.max(params.local_stall_per_expression * graph.exprs.len() as u64))
            }
            Self::Sharing { idle_turns: 0, stall } => {
                Some(std::mem::replace(stall, stall.saturating_add(*stall / 2)))
            }
            Self::Sharing { idle_turns, .. } => {
                *idle_turns -= 1;
                None
            }
        }
    }
}

/// How local search takes turns with the complete searches, when one solution is enough.
pub(crate) struct LocalShare {
    pub(crate) pace: Pace,
    pub(crate) first_turn: u64,
    /// If it goes first, the least that the first turns of the others should last.
    pub(crate) lead: Option<u64>,
}

impl LocalShare {
    /// `rival_turn` is the first turn of the main complete search.
    pub(crate) fn at(graph: &Graph, rival_turn: u64, params: &LocalParams) -> Self {
        let (size, bulk) = (graph.exprs.len() as u64, promising_bulk(graph, params));
        if let Some(bulk) = bulk.filter(|&bulk| bulk >= params.local_large) {
            let pace = Pace::Sharing { idle_turns: 0, stall: bulk.min(params.local_lead_stall * size) / 2 };
            return Self {
                pace,
                first_turn: bulk.saturating_mul(params.local_lead_turn),
                lead: Some(params.local_rival_turn * size),
            };
        }
        // It waits until the others have done far more work than its setting up will take.
        let (wait, share) = if bulk.is_some() {
            (size, params.local_share)
        } else {
            (params.local_poor_wait * size, params.local_poor_share)
        };
        let idle_turns = (wait / rival_turn + 1).ilog2();
        let pace = Pace::Sharing { idle_turns, stall: (rival_turn << idle_turns) / params.local_stall_share };
        Self { pace, first_turn: rival_turn / share, lead: None }
    }
}

/// What speaks for min-conflicts in an optimisation.
pub(crate) struct Prospect {
    pub(crate) is_bottleneck: bool,
    /// Whether it is likely to have a solution before a complete search is set up.
    pub(crate) is_large: bool,
}

impl Prospect {
    pub(crate) fn of(graph: &Graph, params: &LocalParams) -> Self {
        let bulk = promising_bulk(graph, params).filter(|_| !graph.weighted);
        Self {
            is_bottleneck: bulk.is_some() && is_bottleneck(graph),
            is_large: bulk >= Some(params.local_large) && graph.domains.len() >= params.local_many_variables,
        }
    }
}

/// Whether the objective is the worst of some variables. To beat a solution is then only to narrow their domains.
fn is_bottleneck(Graph { exprs, objectives, .. }: &Graph) -> bool {
    let [objective] = objectives[..] else { return false };
    matches!((&exprs[objective.expr], objective.maximize), (Expr::Max(items), false) | (Expr::Min(items), true)
        if items.iter().all(|it| Affine::of(exprs, it.item).is_some()))
}

/// About how much a complete search has to set up. `None` if local search is unlikely to do well: where the
/// model steers the search, has globals without running counts, or ties many variables down by equations.
fn promising_bulk(
    graph @ Graph { exprs, constraints, domains, branchings, .. }: &Graph,
    params: &LocalParams,
) -> Option<u64> {
    let mut bulk = exprs.len() as u64;
    // A shard only restricts a few variables.
    for id in exprs.ids().filter(|&id| Some(id) != graph.shard_condition()) {
        if let Expr::Global(global) = &exprs[id] {
            let Global::AllDifferent(items) = &**global else { return None };
            bulk = bulk.saturating_add((items.len() as u64).pow(2) / 16);
        }
    }
    let is_leaf = |id| matches!(exprs[id], Expr::Var(_) | Expr::Const(_));
    let equations = constraints.iter().filter(
        |it| matches!(exprs[it.expr], Expr::Compare(Relation::Equal, a, b) if !(is_leaf(a) && is_leaf(b))),
    );
    (branchings.is_empty() && params.local_variables_per_equation * equations.count() <= domains.len())
        .then_some(bulk)
}
