//! Finds cubes that hold no solution, by interval arithmetic, within a fixed amount of work.

use rustc_hash::FxHashSet;

use super::cubes::Ends;
use super::links::{Incidence, ScopedFactor};
use crate::graph::{Expr, ExprId, Formula, Global, Graph, Range, VarId};

/// In operands read. Every shard spends this anew, so it is a fraction of a second.
const BUDGET: usize = 1 << 25;
/// What it costs to put an expression into a test, next to reading it.
const SET_UP_COST: usize = 8;

/// Conditions that a cube has to pass.
#[derive(Default)]
pub(super) struct CubeTest {
    conditions: Vec<ExprId>,
    /// The expressions below them that read a cut variable, ascending.
    steps: Vec<ExprId>,
    cost: usize,
}

pub(super) struct Pruner<'a> {
    graph: &'a Graph,
    /// For each variable that has been cut, its bounds in the cube under test.
    bounds: Vec<Option<Ends>>,
    ranges: Vec<Range>,
    budget: usize,
}

impl<'a> Pruner<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        let ranges = graph.exprs.ids().map(|id| graph.exprs.range(id)).collect();
        Self { graph, bounds: vec![None; graph.domains.len()], ranges, budget: BUDGET }
    }

    /// Whether the budget allowed it. Once it is spent, every cube passes.
    pub(super) fn spend(&mut self, work: usize) -> bool {
        self.budget = self.budget.saturating_sub(work);
        self.budget > 0
    }

    pub(super) fn set(&mut self, variable: VarId, bounds: Ends) {
        self.bounds[variable.index()] = Some(bounds);
    }

    /// The conditions on a variable that is about to be cut: those that read no other cut variable, and so are
    /// the same in every cube, and the rest.
    pub(super) fn tests(&mut self, variable: VarId, links: &Incidence) -> [CubeTest; 2] {
        self.bounds[variable.index()] = self.graph.domains[variable.index()].bounds();
        let is_alone = |link: &&ScopedFactor| {
            link.scope.iter().all(|&it| it == variable || self.bounds[it.index()].is_none())
        };
        let (alone, shared): (Vec<_>, Vec<_>) = links.of(variable).partition(is_alone);
        [alone, shared].map(|links| self.test(links.iter().filter_map(|link| link.condition).collect()))
    }

    fn test(&mut self, conditions: Vec<ExprId>) -> CubeTest {
        if self.budget == 0 {
            return CubeTest::default();
        }
        let exprs = &self.graph.exprs;
        let (mut test, mut affected) = (CubeTest::default(), FxHashSet::default());
        for id in Formula::new(exprs, &conditions).steps {
            let mut is_affected = exprs.as_variable(id).is_some_and(|it| self.bounds[it.index()].is_some());
            let mut cost = 1;
            exprs[id].for_each_operand(|operand| {
                is_affected |= affected.contains(&operand);
                cost += 1;
            });
            self.spend(SET_UP_COST * cost);
            if let Expr::Global(global) = &exprs[id]
                && let Global::Table(_, table) = &**global
            {
                cost += table.rows().len();
            }
            if is_affected {
                affected.insert(id);
                test.steps.push(id);
                test.cost += cost;
            }
        }
        CubeTest { conditions, ..test }
    }

    /// False only if no solution lies within the bounds that are set.
    pub(super) fn passes(&mut self, test: &CubeTest) -> bool {
        if !self.spend(test.cost) {
            return true;
        }
        for &id in &test.steps {
            let range = |id: ExprId| self.ranges[id.index()];
            self.ranges[id.index()] = match &self.graph.exprs[id] {
                Expr::Var(variable) if let Some((low, high)) = self.bounds[variable.index()] => {
                    Range::new(low, high)
                }
                Expr::Global(global) if plainly_fails(global, range) => Range::new(0, 0),
                other => Range::of(other, range),
            };
        }
        test.conditions.iter().all(|condition| self.ranges[condition.index()].high > 0)
    }
}

fn plainly_fails(global: &Global, range: impl Fn(ExprId) -> Range) -> bool {
    let repeats = |items: &[ExprId]| Range::have_repeat(items.iter().map(|&id| range(id)));
    match global {
        Global::AllDifferent(items) => {
            Range::have_repeat(items.iter().filter(|it| range(it.when).low == 1).map(|it| range(it.item)))
        }
        Global::Circuit(next) | Global::Subcircuit(next) => repeats(next),
        Global::Inverse(f, g) => repeats(f) || repeats(g),
        Global::Table(operands, table) => !table.rows().any(|row| {
            operands.iter().zip(row).all(|(&id, value)| (range(id).low..=range(id).high).contains(value))
        }),
        _ => false,
    }
}
