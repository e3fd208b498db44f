//! Reads a graph as a vehicle routing problem, whether it has sequences or successors under a circuit.
//!
//! `substitution` writes out the variables that only name expressions. `frames` finds the variables that give the
//! order, and `reader` tabulates whatever reads only one of those: the costs of arcs, forbidden arcs, sums along a
//! route, and the rules between neighbours from which `clocks` makes loads and times. All else is kept as side rules
//! and side costs, so nothing of the model is lost.

mod clocks;
mod fleet;
mod frames;
mod partial;
mod reach;
mod reader;
mod substitution;

use std::sync::Arc;

use super::Presolved;
use crate::base::Control;
use crate::graph::{ExprId, Exprs, Graph, VarId};
pub(crate) use frames::RouteFrame;
pub(crate) use substitution::reached_from;

/// The cost of an arc that no solution takes. All real costs together stay below half of it.
pub(crate) const FORBIDDEN: i64 = 1 << 50;
/// The rise on an arc whose ends do not bear on each other.
pub(crate) const NO_RISE: i64 = -(1 << 52);
/// No cost, amount or rise is larger.
const MOST_AMOUNT: i128 = 1 << 36;
/// No level that a route reaches is larger.
const MOST_LEVEL: i64 = 1 << 50;

/// A condition, and the truth that it must have.
pub(crate) type RouteRule = (ExprId, bool);

/// A number for each tail and head.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ArcTable {
    pub(crate) size: usize,
    pub(crate) cells: Vec<i64>,
}

impl ArcTable {
    pub(crate) fn filled(size: usize, value: i64) -> Self {
        Self { size, cells: vec![value; size * size] }
    }

    #[inline]
    pub(crate) fn get(&self, from: u32, to: u32) -> i64 {
        self.cells[from as usize * self.size + to as usize]
    }

    #[inline]
    pub(crate) fn row(&self, from: u32) -> &[i64] {
        &self.cells[from as usize * self.size..][..self.size]
    }

    pub(crate) fn at(&mut self, from: u32, to: u32) -> &mut i64 {
        &mut self.cells[from as usize * self.size + to as usize]
    }
}

/// A level that rises from node to node by at least the arc's amount, and must keep to each node's window. It may
/// wait for a window to open, as a time does.
#[derive(Clone, Debug)]
pub(crate) struct Clock {
    pub(crate) rises: Arc<ArcTable>,
    /// By node. A route leaves at the opening of its start's, and must arrive by the close of its end's.
    pub(crate) windows: Vec<(i64, i64)>,
}

/// A clock whose levels are variables of the graph, or with a `sign` of -1 their negations.
#[derive(Clone, Debug)]
pub(crate) struct Levels {
    pub(crate) clock: Clock,
    pub(crate) variables: Vec<Option<VarId>>,
    pub(crate) sign: i64,
}

/// What vehicles of one make have in common.
#[derive(Debug)]
pub(crate) struct VehicleProfile {
    /// What it costs to be absent is taken off each stop's arcs. The arc from a start to its end is an empty route.
    pub(crate) costs: ArcTable,
    /// By node: an amount whose total on a route has a limit. Depots have none.
    pub(crate) loads: Vec<Vec<i64>>,
    pub(crate) clocks: Vec<Clock>,
    pub(crate) levels: Vec<Levels>,
}

#[derive(Clone, Debug)]
pub(crate) struct Vehicle {
    pub(crate) frame: usize,
    pub(crate) profile: usize,
    pub(crate) start: u32,
    pub(crate) end: u32,
    /// By load.
    pub(crate) limits: Vec<i64>,
    /// The first vehicle on which each route costs and breaks the same, side rules apart.
    pub(crate) kind: usize,
}

/// Each stop is on one route at most. Any node that is no stop is a depot.
#[derive(Debug)]
pub(crate) struct Routing {
    /// The graph's expressions and more, unless its own serve.
    exprs: Option<Exprs>,
    /// The variables that were written out, each with its value.
    pub(crate) defined: Vec<(VarId, ExprId)>,
    pub(crate) frames: Vec<RouteFrame>,
    pub(crate) stops: Vec<u32>,
    /// By node.
    pub(crate) is_required: Vec<bool>,
    pub(crate) vehicles: Vec<Vehicle>,
    pub(crate) profiles: Vec<VehicleProfile>,
    /// Arcs between depots that every plan has.
    pub(crate) pinned: Vec<[u32; 2]>,
    /// The cost is this, the costs of the arcs, and the side costs. It is the objective, negated if that is maximised.
    /// Several objectives are weighted so that the earlier decides, as far as the numbers allow.
    pub(crate) constant: i128,
    pub(crate) side_costs: Vec<(i64, ExprId)>,
    pub(crate) side_rules: Vec<RouteRule>,
}

impl Routing {
    /// `None` if the graph has no sequence and no circuit, or they are too large.
    pub(super) fn of(graph: &Presolved<'_>, control: &Control) -> Option<Self> {
        let orders =
            frames::find(graph, control.params().routing.routing_most_nodes).filter(|_| !graph.weighted)?;
        let model = substitution::substitute(graph, &orders);
        fleet::assemble(graph, orders, model, control)
    }

    /// Those that the side rules and the side costs are among.
    pub(crate) fn exprs<'a>(&'a self, graph: &'a Graph) -> &'a Exprs {
        self.exprs.as_ref().unwrap_or(&graph.exprs)
    }

    pub(crate) fn nodes(&self) -> usize {
        self.is_required.len()
    }

    /// Whether the costs tell one order from another.
    pub(crate) fn is_priced(&self) -> bool {
        self.profiles.iter().any(|profile| {
            self.stops.iter().any(|&from| {
                let mut costs =
                    self.stops.iter().map(|&to| profile.costs.get(from, to)).filter(|&it| it != FORBIDDEN);
                costs.next().is_some_and(|first| costs.any(|cost| cost != first))
            })
        })
    }
}
