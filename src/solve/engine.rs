//! Chooses the engines of the portfolio for a graph, and their first turns.

use super::heuristics;
use super::portfolio::{EnginePortfolio, budgeted};
use crate::base::Method;
use crate::engines::Settings;
use crate::engines::backtrack::{Backtrack, Strategies};
use crate::engines::bitset::Bitset;
use crate::engines::exact_cover::ExactCover;
use crate::engines::lcg::Lcg;
use crate::engines::local::{Local, LocalShare, Pace};
use crate::engines::wcsp::Wcsp;
use crate::graph::{Expr, Graph};
use crate::presolve::Presolved;

#[derive(Clone, Copy, Debug)]
pub(crate) enum EngineChoice {
    /// Whatever is fastest for the graph.
    Auto,
    /// The same, when one solution is enough.
    AutoForOne,
    /// The textbook search.
    Backtrack(Strategies),
    /// The same with no strategy, but with the bounds of the weighted search if the graph suits it.
    BoundedBacktrack,
    Learn,
    /// Local search, which proves nothing.
    Local(Pace),
}

/// What the statistics call the engine that ran.
#[derive(Clone, Debug)]
pub(crate) struct EngineName {
    pub(crate) name: &'static str,
    pub(crate) strategies: Vec<&'static str>,
}

pub(super) fn start<'a>(
    presolved: &'a Presolved<'a>,
    choice: EngineChoice,
    settings: &'a Settings,
) -> EnginePortfolio<'a> {
    let (graph, params) = (presolved.graph, settings.control.params());
    let turns = &params.solve;
    let lcg = || {
        let graph = presolved.clone();
        budgeted(Method::Lcg, &[], turns.solve_lcg_turn, move || Some(Lcg::new(graph, settings)))
    };
    let bitset = || {
        let graph = presolved.clone();
        budgeted(Method::Bitset, &["packed"], turns.solve_bitset_turn, move || Bitset::new(graph, settings))
    };
    let exact_cover = || {
        let graph = presolved.clone();
        budgeted(Method::ExactCover, &["dancing-links"], turns.solve_lcg_turn, move || {
            ExactCover::new(&graph, settings)
        })
    };
    let automatic = |widest, first_turn| {
        let graph = presolved.clone();
        budgeted(Method::Backtrack, &["automatic"], first_turn, move || {
            graph.domains.iter().all(|it| it.len() <= widest).then(|| Backtrack::automatic(graph, settings))
        })
    };
    let textbook = |strategies| {
        let graph = presolved.clone();
        budgeted(Method::Backtrack, &flags(strategies), u64::MAX, move || {
            Some(Backtrack::new(graph, strategies, settings))
        })
    };
    let wcsp = |first_turn| {
        let (may_suit, graph) =
            (graph.over.is_none() || matches!(choice, EngineChoice::AutoForOne), presolved.clone());
        budgeted(Method::Wcsp, &["edac", "elimination"], first_turn, move || {
            may_suit.then(|| Wcsp::new(graph, settings))?
        })
    };
    let local = |pace, first_turn| {
        let graph = presolved.clone();
        budgeted(Method::Local, &[], first_turn, move || Some(Local::new(graph, settings, pace)))
    };
    let mut engines = match choice {
        EngineChoice::Local(pace) => {
            let is_alone = !graph.optimizes() && presolved.routing(&settings.control).is_none();
            vec![local(pace, if is_alone { u64::MAX } else { turns.solve_lcg_turn })]
        }
        EngineChoice::Backtrack(strategies) => vec![textbook(strategies)],
        EngineChoice::BoundedBacktrack => vec![wcsp(u64::MAX), textbook(Strategies::default())],
        EngineChoice::Learn => vec![lcg()],
        _ if graph.optimizes() && !graph.hint.is_empty() => vec![lcg(), wcsp(turns.solve_wcsp_turn)],
        EngineChoice::AutoForOne if !graph.hint.is_empty() => vec![lcg()],
        // Learning bounds weights and large tables poorly, so it gets a turn only to get past hard constraints.
        _ if graph.weighted || (graph.optimizes() && is_mostly_tables(graph, turns.solve_table_ratio)) => {
            vec![wcsp(turns.solve_wcsp_lead_turn), lcg()]
        }
        _ if graph.optimizes() && has_sum_to_bound(graph) => vec![wcsp(turns.solve_wcsp_turn), lcg()],
        _ if graph.optimizes() => vec![lcg()],
        // Where solutions are easy to find, backtracking lists and counts them the faster.
        EngineChoice::Auto => {
            vec![
                bitset(),
                exact_cover(),
                automatic(turns.solve_widest_backtracked, turns.solve_backtrack_turn),
                lcg(),
            ]
        }
        EngineChoice::AutoForOne => vec![lcg(), bitset(), exact_cover()],
    };
    let is_auto = matches!(choice, EngineChoice::Auto | EngineChoice::AutoForOne);
    // Only min-conflicts knows when to give up.
    let is_local = matches!(choice, EngineChoice::Local(_)) && params.allows(Method::Local);
    if graph.optimizes() && (is_auto || is_local) {
        heuristics::join(&mut engines, presolved, settings, is_local);
    } else if params.allows(Method::Local)
        // Local search would claim a listing at its first solution, and could not finish it.
        && matches!(choice, EngineChoice::AutoForOne)
        && let share = LocalShare::at(graph, turns.solve_lcg_turn, &params.local)
        // Learning stays nearer to a hint, so it yields only a model that is too large for it.
        && (graph.hint.is_empty() || share.lead.is_some())
    {
        engines.iter_mut().for_each(|(_, budget)| budget.turn = budget.turn.max(share.lead.unwrap_or(0)));
        engines.insert(
            if share.lead.is_some() { 0 } else { engines.len() },
            local(share.pace, share.first_turn),
        );
    }
    if is_local || matches!(choice, EngineChoice::AutoForOne) || (is_auto && graph.optimizes()) {
        heuristics::join_routes(&mut engines, presolved, settings);
    }
    engines.retain(|(it, _)| params.allows(it.method));
    let last_resort = match choice {
        EngineChoice::Local(_) if params.allows(Method::Local) => None,
        EngineChoice::Backtrack(strategies) => Some(textbook(strategies)),
        // Backtracking cannot resume an optimisation, so there it gets one turn with no end.
        _ => Some(automatic(u64::MAX, if graph.optimizes() { u64::MAX } else { turns.solve_backtrack_turn })),
    };
    EnginePortfolio::new(engines, last_resort, graph, &settings.control)
}

/// Soft arc consistency moves costs between the terms of a sum. With one term it is not worth its tables.
fn has_sum_to_bound(Graph { exprs, objectives, .. }: &Graph) -> bool {
    let mut pending: Vec<_> = objectives.iter().map(|objective| objective.expr).collect();
    while let Some(id) = pending.pop() {
        match &exprs[id] {
            Expr::Linear(terms, _) if terms.len() > 1 => return true,
            Expr::Linear(terms, _) => pending.extend(terms.iter().map(|term| term.1)),
            Expr::Within(operand, ..) => pending.push(*operand),
            _ => {}
        }
    }
    false
}

fn is_mostly_tables(Graph { exprs, .. }: &Graph, ratio: usize) -> bool {
    let entries =
        exprs.ids().map(|id| if let Expr::Element(_, options) = &exprs[id] { options.len() } else { 0 });
    entries.sum::<usize>() > ratio * exprs.len()
}

impl EngineName {
    pub(super) fn new(method: Method, strategies: Vec<&'static str>) -> Self {
        let name = match method {
            Method::Lcg => "learn",
            _ if method.is_heuristic() => "local",
            _ => "backtrack",
        };
        Self { name, strategies }
    }

    pub(super) fn textbook(strategies: Strategies) -> Self {
        Self::new(Method::Backtrack, flags(strategies))
    }
}

fn flags(Strategies { mcv, lcv, forward_check, ac3, degree, backjump }: Strategies) -> Vec<&'static str> {
    let all = [
        (mcv, "mcv"),
        (lcv, "lcv"),
        (forward_check, "forward-check"),
        (ac3, "ac3"),
        (degree, "degree"),
        (backjump, "backjump"),
    ];
    all.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect()
}
