//! The analyses of a graph. Each is made when it is first needed, and is then shared by all engines and threads.

mod clique_cover;
mod components;
mod dominance;
mod facts;
mod gates;
mod linear;
mod max_clique;
mod one_tree;
mod relaxation;
mod restriction;
pub(crate) mod routing;
mod small_scope;
pub(crate) mod split;
mod symmetry;
mod union_find;

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::base::Control;
use crate::graph::{ExprId, Graph};

pub(crate) use clique_cover::cover_by_cliques;
pub(crate) use components::{Component, Components};
pub(crate) use dominance::DualFixing;
pub(crate) use facts::{Fact, conjuncts};
pub(crate) use gates::Gated;
pub(crate) use linear::{Affine, LinearForm};
pub(crate) use one_tree::{AscentSchedule, EdgeState, MOST_PENALTY, OneTree, SCALED_COST, TourEdge};
pub(crate) use relaxation::{Form, Meaning, Relaxation};
pub(crate) use restriction::Restriction;
use routing::Routing;
pub(crate) use small_scope::SmallScope;
pub(crate) use symmetry::{Exchange, Symmetries};
pub(crate) use union_find::UnionFind;

/// A graph with its analyses. A clone is another handle on the same.
#[derive(Clone, Debug)]
pub(crate) struct Presolved<'a> {
    pub(crate) graph: &'a Graph,
    analyses: Arc<Analyses>,
}

#[derive(Debug, Default)]
struct Analyses {
    conjuncts: OnceLock<Vec<Fact>>,
    dual_fixings: OnceLock<Vec<DualFixing>>,
    facts: OnceLock<Vec<Fact>>,
    gated: OnceLock<Option<Gated>>,
    relaxation: OnceLock<Relaxation>,
    routing: OnceLock<Option<Routing>>,
    small_scopes: OnceLock<Vec<SmallScope>>,
    symmetries: OnceLock<Symmetries>,
}

/// The same with a copy of the graph, for threads that outlive a call.
#[derive(Clone, Debug)]
pub(crate) struct SharedPresolved(Arc<Graph>, Arc<Analyses>);

impl<'a> From<&'a Graph> for Presolved<'a> {
    fn from(graph: &'a Graph) -> Self {
        Self { graph, analyses: Arc::default() }
    }
}

impl Presolved<'_> {
    pub(crate) fn share(&self) -> SharedPresolved {
        SharedPresolved(Arc::new(self.graph.clone()), Arc::clone(&self.analyses))
    }

    /// The constraints, split only at `and`, so each fact holds.
    pub(crate) fn conjuncts(&self) -> &[Fact] {
        self.analyses.conjuncts.get_or_init(|| conjuncts(self))
    }

    /// The constraints, split at every conjunction however it is spelt.
    pub(crate) fn facts(&self) -> &[Fact] {
        self.analyses.facts.get_or_init(|| facts::facts(self))
    }

    pub(crate) fn gated(&self) -> Option<&Gated> {
        self.analyses.gated.get_or_init(|| Gated::of(self)).as_ref()
    }

    pub(crate) fn relaxation(&self, control: &Control) -> &Relaxation {
        self.analyses.relaxation.get_or_init(|| Relaxation::of(self, control))
    }

    /// For a graph without weights. They keep an optimum, but not every solution.
    pub(crate) fn dual_fixings(&self, control: &Control) -> &[DualFixing] {
        self.analyses.dual_fixings.get_or_init(|| dominance::dual_fixings(self, control))
    }

    /// For a graph without weights: those that are left once the dual fixings are made.
    pub(crate) fn symmetries(&self, control: &Control) -> &Symmetries {
        self.analyses.symmetries.get_or_init(|| Symmetries::of(self, control))
    }

    pub(crate) fn routing(&self, control: &Control) -> Option<&Routing> {
        self.analyses.routing.get_or_init(|| Routing::of(self, control)).as_ref()
    }

    pub(crate) fn small_scope(&self, id: ExprId) -> SmallScope {
        self.analyses.small_scopes.get_or_init(|| SmallScope::of_each(&self.exprs))[id.index()]
    }
}

impl SharedPresolved {
    fn new(graph: Graph) -> Self {
        Self(Arc::new(graph), Arc::default())
    }

    pub(crate) fn get(&self) -> Presolved<'_> {
        Presolved { graph: &self.0, analyses: Arc::clone(&self.1) }
    }
}

impl Deref for Presolved<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.graph
    }
}
