//! Chooses the engine for a graph.

use super::turns::{Contender, Turns};
use crate::backtrack::{Backtrack, Packed, Strategies};
use crate::graph::Graph;
use crate::search::Settings;

#[derive(Clone, Copy, Debug)]
pub(crate) enum EngineChoice {
    /// Whatever is fastest for the graph.
    Auto,
    /// The textbook search.
    Backtrack(Strategies),
}

/// What the statistics call the engine that ran.
#[derive(Clone, Debug)]
pub(crate) struct EngineName {
    pub(crate) name: &'static str,
    pub(crate) strategies: Vec<&'static str>,
}

pub(super) fn start<'a>(graph: &'a Graph, choice: EngineChoice, settings: &'a Settings) -> Turns<'a> {
    let backtrack = |strategies| EngineName { name: "backtrack", strategies };
    // The first turns last a millisecond or two each.
    let contenders = match choice {
        EngineChoice::Backtrack(strategies) => {
            let start = move || Some(Backtrack::new(graph, strategies, settings));
            vec![Contender::new(backtrack(flags(strategies)), u64::MAX, start)]
        }
        EngineChoice::Auto => vec![
            Contender::new(backtrack(vec!["packed"]), 1 << 15, || Packed::new(graph, settings)),
            Contender::new(backtrack(vec!["automatic"]), 1 << 9, || {
                Some(Backtrack::automatic(graph, settings))
            }),
        ],
    };
    Turns::new(contenders, &settings.control)
}

fn flags(Strategies { mcv, lcv, forward_check, ac3 }: Strategies) -> Vec<&'static str> {
    let all = [(mcv, "mcv"), (lcv, "lcv"), (forward_check, "forward-check"), (ac3, "ac3")];
    all.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect()
}
