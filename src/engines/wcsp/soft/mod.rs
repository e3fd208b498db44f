//! Branch and bound with soft arc consistency at every node.
//!
//! The search is hybrid best-first (Allouche, de Givry, Katsirelos, Schiex and Zytnicki 2015): short depth-first
//! probes, each from the open node with the least bound. So it has a rising bound, and can pause.

mod arc;
mod edac;
mod state;
mod wide;

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::effort::Effort;
use super::network::CostNetwork;
use super::table::Cost;
use crate::base::WcspParams;
use edac::{Edac, EdacMark};
use state::Wipeout;

/// The variable's value is within a range, or outside it.
#[derive(Clone, Copy)]
struct DomainSplit {
    variable: u32,
    low: u32,
    high: u32,
    is_within: bool,
}

impl DomainSplit {
    fn negated(self) -> Self {
        Self { is_within: !self.is_within, ..self }
    }
}

/// The first decisions of a probe's path, and then the other side of the next.
struct OpenNode {
    path: Rc<[DomainSplit]>,
    depth: usize,
}

/// Is told of each solution and its cost, and gives the new ceiling or ends the search.
type Visit<'a> = dyn FnMut(&[usize], Cost) -> ControlFlow<(), Cost> + 'a;

#[derive(Default)]
pub(super) struct HybridBestFirst {
    /// `None` if the root has no solution.
    edac: Option<Edac>,
    /// By bound, then the deepest, then the newest.
    open: BTreeMap<(Cost, Reverse<usize>, Reverse<u64>), Option<OpenNode>>,
    /// The variable of the last decision that failed at once. It is chosen until it has a value.
    last_conflict: Option<usize>,
    /// The values to try first.
    target: Vec<usize>,
    backtrack_limit: u64,
    nodes: u64,
    /// The decisions taken again to reach open nodes.
    replayed: u64,
}

impl HybridBestFirst {
    pub(super) fn new(network: &CostNetwork) -> Self {
        let open = BTreeMap::from([((0, Reverse(0), Reverse(0)), None)]);
        Self { edac: Edac::new(network), open, backtrack_limit: 1, ..Self::default() }
    }

    pub(super) fn aim_at(&mut self, solution: &[usize]) {
        self.target = solution.to_vec();
    }

    /// Goes on until the effort is spent or `visit` ends it. Gives a lower bound on the solutions below the
    /// ceiling that are not yet visited, or `None` if there are none.
    pub(super) fn run(
        &mut self,
        ceiling: Cost,
        effort: &mut Effort<'_>,
        visit: &mut Visit<'_>,
    ) -> Option<Cost> {
        let mut edac = self.edac.take()?;
        edac.state.ceiling = ceiling;
        let params = &effort.control.params().wcsp;
        loop {
            edac.propagate(effort.control).ok()?;
            let bound = self.open.first_key_value()?.0.0.max(edac.state.bound());
            if bound >= edac.state.ceiling {
                return None;
            }
            let root = edac.mark();
            if effort.is_over() || self.probe(&mut edac, effort, visit).is_break() {
                self.edac = Some(edac);
                return Some(bound);
            }
            edac.undo(root);
            if self.replayed > self.nodes / params.wcsp_replay_share {
                self.backtrack_limit = (self.backtrack_limit * 2).min(params.wcsp_probe_backtracks);
            } else if self.replayed < self.nodes / (2 * params.wcsp_replay_share) {
                self.backtrack_limit = self.backtrack_limit.div_ceil(2);
            }
        }
    }

    /// Searches from the best open node. After a `Break` the search cannot go on.
    fn probe(&mut self, edac: &mut Edac, effort: &mut Effort<'_>, visit: &mut Visit<'_>) -> ControlFlow<()> {
        let Some(((bound, ..), node)) = self.open.pop_first() else { return ControlFlow::Continue(()) };
        let mut path: Vec<_> = node.map_or(Vec::new(), |OpenNode { path, depth }| {
            [&path[..depth], &[path[depth].negated()]].concat()
        });
        let params = &effort.control.params().wcsp;
        self.replayed += path.len() as u64;
        // The decisions whose other side is not yet searched: the depth, the state and the bound before each.
        let (mut forks, mut backtracks) = (Vec::<(usize, EdacMark, Cost)>::new(), 0);
        let mut outcome = self.enter(&path, edac, effort);
        loop {
            if effort.control.is_cancelled() {
                return ControlFlow::Break(());
            }
            if outcome.is_ok()
                && let Some(decision) = self.choose(edac, params)
            {
                forks.push((path.len(), edac.mark(), edac.state.bound().max(bound)));
                path.push(decision);
                outcome = self.enter(&[decision], edac, effort);
                self.last_conflict =
                    if outcome.is_err() { Some(decision.variable as usize) } else { self.last_conflict };
                continue;
            }
            if outcome.is_ok() {
                let state = &edac.state;
                self.target =
                    (0..edac.degrees.len()).map(|it| state.value_at(state.places(it).start)).collect();
                edac.state.ceiling = visit(&self.target, state.bound())?;
            }
            backtracks += 1;
            if (backtracks > self.backtrack_limit && self.open.len() < params.wcsp_open_nodes)
                || effort.is_over()
            {
                // The sides not yet searched become open nodes.
                let path: Rc<[_]> = path.into();
                for (depth, mark, bound) in forks.into_iter().rev() {
                    edac.undo(mark);
                    if self.enter(&[path[depth].negated()], edac, effort).is_ok() {
                        let key = (bound.max(edac.state.bound()), Reverse(depth), Reverse(self.nodes));
                        self.open.insert(key, Some(OpenNode { path: Rc::clone(&path), depth }));
                    }
                }
                return ControlFlow::Continue(());
            }
            let Some((depth, mark, _)) = forks.pop() else { return ControlFlow::Continue(()) };
            edac.undo(mark);
            path.truncate(depth + 1);
            path[depth] = path[depth].negated();
            outcome = self.enter(&path[depth..], edac, effort);
        }
    }

    /// One operation.
    fn enter(
        &mut self,
        decisions: &[DomainSplit],
        edac: &mut Edac,
        effort: &mut Effort<'_>,
    ) -> Result<(), Wipeout> {
        let state = &mut edac.state;
        let narrowed = decisions.iter().try_for_each(|&DomainSplit { variable, low, high, is_within }| {
            let variable = variable as usize;
            for place in state.places(variable).rev() {
                let value = state.value_at(place);
                if (low..=high).contains(&(value as u32)) != is_within {
                    state.remove(variable, value);
                }
            }
            state.settle(variable)
        });
        let outcome = narrowed.and_then(|()| edac.propagate(effort.control));
        self.nodes += 1;
        effort.spend_on_node(std::mem::take(&mut edac.effort));
        outcome
    }

    /// The variable with the fewest values for its weighted degree. `None` if all are closed.
    fn choose(&mut self, edac: &mut Edac, params: &WcspParams) -> Option<DomainSplit> {
        edac.effort += 3 * edac.open().len().min(params.wcsp_choice_window) as u64;
        let state = &edac.state;
        self.last_conflict.take_if(|variable| !edac.is_open(*variable));
        let urgency = |variable: usize| {
            (
                ((edac.degrees[variable] + 1) as f32 / state.size(variable) as f32).to_bits(),
                state.dearest(variable),
            )
        };
        let open = edac.open().iter().copied().take(params.wcsp_choice_window);
        let variable = self.last_conflict.or_else(|| open.max_by_key(|&variable| urgency(variable)))?;
        let is_favourite = |value| value == edac.existential_supports[variable];
        let cheapest =
            || state.values(variable).min_by_key(|&it| (state.cost(variable, it), !is_favourite(it)));
        let aimed_at = self.target.get(variable).copied().filter(|&it| state.contains(variable, it));
        let value = aimed_at.or_else(cheapest)?;
        let (low, high) = if state.size(variable) <= params.wcsp_values_tried {
            (value, value)
        } else {
            let (low, high) = (state.values(variable).min()?, state.values(variable).max()?);
            let middle = low.midpoint(high);
            if value <= middle { (low, middle) } else { (middle + 1, high) }
        };
        Some(DomainSplit { variable: variable as u32, low: low as u32, high: high as u32, is_within: true })
    }
}
