//! Chooses the engine for a graph.

use super::turns::{Contender, Turns};
use crate::engines::Settings;
use crate::engines::backtrack::{Backtrack, Strategies};
use crate::engines::bitset::Bitset;
use crate::engines::lcg::Lcg;
use crate::engines::local::{Local, Pace, Seat};
use crate::engines::wcsp::Wcsp;
use crate::graph::{Expr, Graph};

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

/// Backtracking steps through a domain's values, so on a wider one a single operation may never end.
const WIDEST_FOR_BACKTRACKING: u64 = 1 << 12;

const FIRST_LEARNING_TURN: u64 = 1 << 14;
const WEIGHTED: [&str; 2] = ["edac", "elimination"];

pub(super) fn start<'a>(graph: &'a Graph, choice: EngineChoice, settings: &'a Settings) -> Turns<'a> {
    let backtrack = |strategies| EngineName { name: "backtrack", strategies };
    // The first turns last a few milliseconds each.
    let learn = || {
        Contender::new(EngineName { name: "learn", strategies: Vec::new() }, FIRST_LEARNING_TURN, move || {
            Some(Lcg::new(graph, settings))
        })
    };
    let packed = || Contender::new(backtrack(vec!["packed"]), 1 << 16, || Bitset::new(graph, settings));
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
        Contender::new(backtrack(WEIGHTED.into()), first_turn, move || {
            may_suit.then(|| Wcsp::new(graph, settings))?
        })
    };
    let local = |pace, first_turn| {
        let start = move || Some(Local::new(graph, settings, pace));
        Contender::new(EngineName { name: "local", strategies: Vec::new() }, first_turn, start)
    };
    let mut contenders = match choice {
        EngineChoice::Local(pace) => vec![local(pace, u64::MAX)],
        EngineChoice::Backtrack(strategies) => vec![textbook(strategies)],
        EngineChoice::BoundedBacktrack => vec![weighted(u64::MAX), textbook(Strategies::default())],
        EngineChoice::Learn => vec![learn()],
        _ if graph.optimizes() && !graph.hint.is_empty() => vec![learn(), weighted(1 << 15)],
        EngineChoice::AutoForOne if !graph.hint.is_empty() => vec![learn()],
        // Learning bounds weights and large tables poorly, so it gets a turn only to get past hard constraints.
        _ if graph.weighted || (graph.optimizes() && is_mostly_tables(graph)) => {
            vec![weighted(1 << 19), learn()]
        }
        _ if graph.optimizes() && has_sum_to_bound(graph) => vec![weighted(1 << 15), learn()],
        _ if graph.optimizes() => vec![learn()],
        // Where solutions are easy to find, backtracking lists and counts them the faster.
        EngineChoice::Auto => vec![packed(), automatic(), learn()],
        EngineChoice::AutoForOne => vec![learn(), packed()],
    };
    // Local search would claim a listing at its first solution, and could not finish it.
    let may_be_local = matches!(choice, EngineChoice::AutoForOne)
        || (matches!(choice, EngineChoice::Auto) && graph.optimizes());
    if let Some(seat) = may_be_local.then(|| Seat::at(graph, FIRST_LEARNING_TURN)).flatten()
        // Learning stays nearer to a hint, so it yields only a model that is too large for it.
        && (graph.hint.is_empty() || seat.lead.is_some())
    {
        contenders.iter_mut().for_each(|it| it.lengthen_turn(seat.lead.unwrap_or(0)));
        // The weighted search solves a narrow graph outright, however large it is.
        let after_weighted =
            contenders.iter().position(|it| it.name().strategies == WEIGHTED).map_or(0, |at| at + 1);
        let place = if seat.lead.is_some() { after_weighted } else { contenders.len() };
        contenders.insert(place, local(seat.pace, seat.first_turn));
    }
    Turns::new(contenders, &settings.control)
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
