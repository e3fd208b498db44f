//! The analyses of a graph. Each is made when it is first needed, and is then shared by all engines and threads.

mod components;
mod facts;
mod linear;
mod small_scope;
pub(crate) mod split;
mod union_find;

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::graph::{ExprId, Graph};

pub(crate) use components::{Component, Components};
pub(crate) use facts::{Fact, conjuncts};
pub(crate) use linear::{Affine, LinearForm};
pub(crate) use small_scope::SmallScope;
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
    facts: OnceLock<Vec<Fact>>,
    small_scopes: OnceLock<Vec<SmallScope>>,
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

    pub(crate) fn small_scope(&self, id: ExprId) -> SmallScope {
        self.analyses.small_scopes.get_or_init(|| SmallScope::of_each(&self.exprs))[id.index()]
    }
}

impl SharedPresolved {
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
