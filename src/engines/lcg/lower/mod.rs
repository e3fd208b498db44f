//! Turns a factor graph into the solver's variables, clauses, sums and propagators.
//!
//! Every solution of the graph extends to the helper variables: a condition's literal takes the condition's
//! truth, and a helper integer the value of its expression, or of that expression's stand-in.

mod aliases;
mod choices;
mod comparisons;
mod conditions;
mod differences;
mod functions;
mod globals;
mod grids;
mod integers;
mod linear;
mod links;
mod logic;
mod lookups;
mod orders;
mod precedences;
#[cfg(test)]
mod size_tests;
mod structure;
mod sum;
#[cfg(test)]
mod tests;
mod top;
mod weights;

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::solver::{Literal, Solver, Trail, View};
use crate::base::Control;
use crate::graph::{ExprId, Exprs};
use crate::presolve::Presolved;
use conditions::Reified;
use integers::Partial;
pub(super) use links::Linker;
use lookups::Lookups;
pub(super) use structure::{MODEST, Structure};
pub(super) use sum::LinearSum;
use sum::SignTest;

pub(super) struct Lowered {
    pub(super) solver: Solver,
    /// One for each variable of the graph.
    pub(super) variables: Vec<View>,
    /// Each is to be minimised, and is fixed once the variables are.
    pub(super) objectives: Vec<View>,
    /// For a weighted graph.
    pub(super) cost: Option<WeightCost>,
    /// For a graph that optimises.
    pub(super) structure: Option<Structure>,
}

/// The scaled and rounded `-log10` of a solution's weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct WeightCost {
    pub(super) total: View,
    /// The total of a solution that ties with the heaviest is at most this much above the least total.
    pub(super) tolerance: i64,
}

/// What lowering derives from the graph alone. The first solver of a graph fills it, and the others read it.
#[derive(Default)]
pub(super) struct LoweringCache {
    aliases: OnceLock<Vec<aliases::Alias>>,
    weights: OnceLock<weights::WeightTables>,
}

/// For a graph that gets only one solver. `None` if the run is cancelled.
#[cfg(test)]
pub(super) fn lower(graph: &crate::graph::Graph, control: &Control) -> Option<Lowered> {
    Some(lower_with(&graph.into(), &LoweringCache::default(), control)?.0)
}

/// `None` if the run is cancelled.
pub(super) fn lower_with<'a>(
    graph: &Presolved<'a>,
    cache: &LoweringCache,
    control: &Control,
) -> Option<(Lowered, Linker<'a>)> {
    let mut lookups = Lookups::new(&control.params().lcg);
    let mut solver = Solver::new(control);
    solver.limit_memory(Some(graph.exprs.size()));
    lookups.plan(&graph.exprs);
    let variables =
        aliases::declare_variables(graph, cache.aliases.get_or_init(|| aliases::find(graph)), &mut solver);
    let mut lowering = Lowering::new(&graph.graph.exprs, solver, variables, lookups);
    lowering.structure = graph.optimizes().then(Structure::default);
    lowering.post_facts(graph.facts());
    let objectives = graph.objectives.iter().map(|objective| {
        let view = lowering.operand(Literal::TRUE, objective.expr);
        if objective.maximize { -view } else { view }
    });
    let objectives = objectives.collect();
    let cost = graph.weighted.then(|| lowering.cost(graph, &cache.weights));
    lowering.post_differences();
    lowering.add_orders(graph);
    lowering.post_shared_elements();
    let mut solver = std::mem::replace(&mut lowering.solver, Solver::new(control));
    let (variables, structure) = (lowering.variables.clone(), lowering.structure.take());
    solver.limit_memory(None);
    (!control.is_cancelled())
        .then_some((Lowered { solver, variables, objectives, cost, structure }, Linker(lowering)))
}

/// Once the run is cancelled its methods may leave their work undone.
struct Lowering<'a> {
    /// Copied when a global is first decomposed.
    exprs: Cow<'a, Exprs>,
    solver: Solver,
    variables: Vec<View>,
    /// By expression of the graph: how many others read it.
    readers: Vec<u8>,

    values: FxHashMap<ExprId, Partial>,
    /// The views made for sums.
    views: FxHashMap<LinearSum, View>,
    /// Variables that a constraint equates with an expression, and that can hold its result.
    results: FxHashMap<ExprId, View>,
    /// From dividend and divisor to quotient and remainder.
    divisions: FxHashMap<[View; 2], [View; 2]>,
    conditions: FxHashMap<ExprId, Reified>,
    tests: FxHashMap<SignTest, Reified>,
    decompositions: FxHashMap<ExprId, ExprId>,
    known_defined: FxHashSet<ExprId>,
    /// The conditions that have been posted outright, each with its truth.
    required: FxHashSet<(ExprId, bool)>,

    lookups: Lookups,
    differences: differences::Differences,
    precedences: precedences::Precedences,
    task_starts: Vec<View>,
    structure: Option<Structure>,
}

impl<'a> Lowering<'a> {
    fn new(exprs: &'a Exprs, solver: Solver, variables: Vec<View>, lookups: Lookups) -> Self {
        Self {
            exprs: Cow::Borrowed(exprs),
            solver,
            variables,
            readers: integers::count_readers(exprs),
            values: FxHashMap::default(),
            views: FxHashMap::default(),
            results: FxHashMap::default(),
            divisions: FxHashMap::default(),
            conditions: FxHashMap::default(),
            tests: FxHashMap::default(),
            decompositions: FxHashMap::default(),
            known_defined: FxHashSet::default(),
            required: FxHashSet::default(),
            lookups,
            differences: differences::Differences::default(),
            precedences: precedences::Precedences::default(),
            task_starts: Vec::new(),
            structure: None,
        }
    }

    fn is_cancelled(&self) -> bool {
        self.solver.trail.is_cancelled()
    }

    fn record(&mut self, note: impl FnOnce(&mut Structure, &Trail)) {
        if let Some(structure) = &mut self.structure {
            note(structure, &self.solver.trail);
        }
    }

    fn bounds(&self, view: View) -> (i64, i64) {
        (self.solver.trail.lower(view), self.solver.trail.upper(view))
    }
}
