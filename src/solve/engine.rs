//! Chooses the engine for a graph.

use crate::backtrack::{Backtrack, Packed, Strategies};
use crate::graph::Graph;
use crate::search::{Engine, Settings};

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

pub(super) fn start<'a>(
    graph: &'a Graph,
    choice: EngineChoice,
    settings: &'a Settings,
) -> (Box<dyn Engine + 'a>, EngineName) {
    let backtrack = |strategies| EngineName { name: "backtrack", strategies };
    match choice {
        EngineChoice::Backtrack(strategies) => {
            (Box::new(Backtrack::new(graph, strategies, settings)), backtrack(flags(strategies)))
        }
        EngineChoice::Auto => match Packed::new(graph, settings) {
            Some(packed) => (Box::new(packed), backtrack(vec!["packed"])),
            None => (Box::new(Backtrack::automatic(graph, settings)), backtrack(vec!["automatic"])),
        },
    }
}

fn flags(Strategies { mcv, lcv, forward_check, ac3 }: Strategies) -> Vec<&'static str> {
    let all = [(mcv, "mcv"), (lcv, "lcv"), (forward_check, "forward-check"), (ac3, "ac3")];
    all.into_iter().filter_map(|(is_on, name)| is_on.then_some(name)).collect()
}
