//! Which variable is cut next.

use std::cmp::Reverse;

use super::links::Incidence;
use crate::graph::{Graph, IntSet, VarId};
use crate::presolve::{Components, Presolved};

/// A domain of no more values is cut into single ones.
pub(super) const NARROW: u64 = 64;

/// The least comes next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A shard's constraint joins the components that it reads, whose counts are then no longer multiplied. So a
    /// component is cut only when those before it are down to single assignments.
    component: usize,
    cuts: u32,
    is_not_branched_on: bool,
    is_wide: bool,
    /// Neighbours of cut variables give the most to prune, and keep the shard's constraint local.
    links_to_cut: Reverse<usize>,
    neighbours: Reverse<usize>,
}

pub(super) struct CutOrder {
    /// By variable. `None` for those that do not tell solutions apart, or have one value in every cube.
    ranks: Vec<Option<Rank>>,
    /// From here on, a component is a variable that nothing reads.
    first_free: usize,
}

impl CutOrder {
    pub(super) fn new(graph: &Presolved<'_>, links: &Incidence) -> Self {
        let rank = |(variable, domain): (_, &IntSet)| {
            (domain.len() > 1 && graph.distinguishes(variable)).then(|| Rank {
                component: 0,
                cuts: 0,
                is_not_branched_on: true,
                is_wide: domain.len() > NARROW,
                links_to_cut: Reverse(0),
                neighbours: Reverse(links.of(variable).map(|link| link.scope.len() - 1).sum()),
            })
        };
        let mut order =
            Self { ranks: (0..).map(VarId).zip(&graph.domains).map(rank).collect(), first_free: 1 };
        let branched = graph.branchings.iter().flat_map(|branching| &branching.on);
        for variable in branched.filter_map(|&id| graph.exprs.as_variable(id)) {
            order.change(variable, |rank| rank.is_not_branched_on = false);
        }
        if let Some(components) = Components::of(graph) {
            order.place(components, graph);
        }
        order
    }

    /// The component that is optimised comes first, and then the largest.
    fn place(&mut self, Components { mut free, parts }: Components, graph: &Graph) {
        let mut parts: Vec<_> =
            parts.iter().map(|it| ((it.is_ranked, it.assignments), it.variables(graph))).collect();
        parts.sort_by_key(|(size, variables)| Reverse((*size, variables.len())));
        free.sort_by_key(|variable| Reverse(graph.domains[variable.index()].len()));
        self.first_free = parts.len();
        let groups = parts.iter().map(|(_, variables)| &variables[..]).chain(free.chunks(1));
        for (component, variables) in groups.enumerate() {
            variables.iter().for_each(|&variable| self.change(variable, |rank| rank.component = component));
        }
    }

    fn change(&mut self, variable: VarId, change: impl FnMut(&mut Rank)) {
        self.ranks[variable.index()].iter_mut().for_each(change);
    }

    /// The next variable, and whether nothing reads it. Of those that tie it is the middle one, since arrays
    /// often follow a line or a grid, whose middle constrains the most.
    pub(super) fn next(&self) -> Option<(VarId, bool)> {
        let least = *self.ranks.iter().flatten().min()?;
        let tied: Vec<_> = (0..).zip(&self.ranks).filter(|(_, rank)| **rank == Some(least)).collect();
        Some((VarId(tied[tied.len() / 2].0), least.component >= self.first_free))
    }

    /// `is_settled` if the variable now has one value in each cube.
    pub(super) fn record_cut(&mut self, variable: VarId, is_settled: bool, links: &Incidence) {
        self.change(variable, |rank| rank.cuts += 1);
        self.ranks[variable.index()].take_if(|_| is_settled);
        for &neighbour in links.of(variable).flat_map(|link| &link.scope) {
            self.change(neighbour, |rank| rank.links_to_cut.0 += 1);
        }
    }
}
