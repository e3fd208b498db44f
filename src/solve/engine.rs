//! Chooses the engine for a graph.

use super::turns::{Contender, Turns};
use crate::backtrack::{Backtrack, Packed, Strategies, Weighted};
use crate::graph::{Expr, Graph};
use crate::learn::Learn;
use crate::search::Settings;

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
}

/// What the statistics call the engine that ran.
#[derive(Clone, Debug)]
pub(crate) struct EngineName {
    pub(crate) name: &'static str,
    pub(crate) strategies: Vec<&'static str>,
}

/// Backtracking steps through a domain's values, so on a wider one a single operation may never end.
const WIDEST_FOR_BACKTRACKING: u64 = 1 << 12;

pub(super) fn start<'a>(graph: &'a Graph, choice: EngineChoice, settings: &'a Settings) -> Turns<'a> {
    let backtrack = |strategies| EngineName { name: "backtrack", strategies };
    // The first turns last a few milliseconds each.
    let learn = || {
        Contender::new(EngineName { name: "learn", strategies: Vec::new() }, 1 << 14, || {
            Some(Learn::new(graph, settings))
        })
    };
    let packed = || Contender::new(backtrack(vec!["packed"]), 1 << 16, || Packed::new(graph, settings));
    let automatic = || {
        let is_narrow = || graph.domains.iter().all(|domain| domain.len() <= WIDEST_FOR_BACKTRACKING);
        Contender::new(backtrack(vec!["automatic"]), 1 << 8, move || {
            is_narrow().then(|| Backtrack::automatic(graph, settings))
        })
    };
    let textbook = |strategies| {
        let start = move || Some(Backtrack::new(graph, strategies, settings));
        Contender::new(EngineName::textbook(strategies), u64::MAX, start)
    };
    let weighted = |first_turn| {
        let may_suit = graph.over.is_none() || matches!(choice, EngineChoice::AutoForOne);
        Contender::new(backtrack(vec!["edac", "elimination"]), first_turn, move || {
            may_suit.then(|| Weighted::new(graph, settings))?
        })
    };
    let contenders = match choice {
        EngineChoice::Backtrack(strategies) => vec![textbook(strategies)],
        EngineChoice::BoundedBacktrack => vec![weighted(u64::MAX), textbook(Strategies::default())],
        EngineChoice::Learn => vec![learn()],
        _ if graph.optimizes() && !graph.hint.is_empty() => vec![learn(), weighted(1 << 15)],
        // Learning bounds weights and large tables poorly, so it gets a turn only to get past hard constraints.
        _ if graph.weighted || (graph.optimizes() && is_mostly_tables(graph)) => {
            vec![weighted(1 << 19), learn()]
        }
        _ if graph.optimizes() => vec![weighted(1 << 15), learn()],
        // Where solutions are easy to find, backtracking lists and counts them the faster.
        EngineChoice::Auto => vec![packed(), automatic(), learn()],
        EngineChoice::AutoForOne => vec![learn(), packed()],
    };
    Turns::new(contenders, &settings.control)
}

fn is_mostly_tables(Graph { exprs, .. }: &Graph) -> bool {
    let entries =
        exprs.ids().map(|id| if let Expr::Element(_, options) = &exprs[id] { options.len() } else { 0 });
    entries.sum::<usize>() > 16 * exprs.len()
}

impl EngineName {
    pub(super) fn textbook(strategies: Strategies) -> Self {
        Self { name: "backtrack", strategies: flags(strategies) }
    }
}

fn flags(Strategies { mcv, lcv, forward_check, ac3 }: Strategies) -> Vec<&'static str> {
    let all = [(mcv, "mcv"), (lcv, "lcv"), (forward_check, "forward-check"), (ac3, "ac3")];
    all.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect()
}
