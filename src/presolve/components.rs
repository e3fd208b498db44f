//! Splits a graph into components that share no variable, in time linear in its size.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Fact, Presolved, UnionFind};
use crate::graph::{Expr, ExprId, Factor, Graph, Objective, VarId};

/// The constant 0 is never joined as an operand, so its class can stand for the objectives and the weights.
const RANKING: ExprId = ExprId::FALSE;

/// A solution of the graph is a solution of each component with any values for the free variables, and
/// it is optimal when its share of the ranked component is.
pub(crate) struct Components {
    /// The variables that nothing reads, other than those of one value.
    pub(crate) free: Vec<VarId>,
    pub(crate) parts: Vec<Component>,
}

#[derive(Default)]
pub(crate) struct Component {
    /// Ascending, and without the expressions that `is_fixed`.
    exprs: Vec<ExprId>,
    constraints: Vec<Factor>,
    /// Whether it has the objectives and the weights, which all lie in one component.
    pub(crate) is_ranked: bool,
    /// The number of assignments to its variables, or `u64::MAX`.
    pub(crate) assignments: u64,
}

/// Such an expression has the same value in every component, so it joins none.
fn is_fixed(graph: &Graph, id: ExprId) -> bool {
    match graph.exprs[id] {
        Expr::Const(_) | Expr::Undefined => true,
        Expr::Var(_) => graph.exprs.range(id).fixed().is_some(),
        _ => false,
    }
}

impl Components {
    /// `None` if splitting would gain nothing.
    pub(crate) fn of(graph: &Presolved<'_>) -> Option<Self> {
        let (constraints, size) = (graph.conjuncts(), graph.exprs.len());
        // The expressions that are in use, joined with those that they read.
        let (mut classes, mut is_used) = (UnionFind::new(size), vec![false; size]);
        constraints.iter().for_each(|constraint| is_used[constraint.expr.index()] = true);
        is_used[RANKING.index()] = true;
        let ranked = graph.objectives.iter().map(|it| it.expr).chain(graph.weights.iter().map(|it| it.expr));
        for id in ranked.filter(|&id| !is_fixed(graph, id)) {
            is_used[id.index()] = true;
            classes.union(RANKING.index(), id.index());
        }
        // For each list of options that has been joined: one of them that is not fixed.
        let mut delegates = FxHashMap::<_, Option<ExprId>>::default();
        for id in graph.exprs.ids().rev() {
            if !is_used[id.index()] {
                continue;
            }
            let mut join = |operand: ExprId| {
                if !is_fixed(graph, operand) {
                    is_used[operand.index()] = true;
                    classes.union(id.index(), operand.index());
                }
            };
            match &graph.exprs[id] {
                Expr::Element(index, options) => {
                    let delegate = *delegates.entry(options.as_ptr()).or_insert_with(|| {
                        options.iter().copied().for_each(&mut join);
                        options.iter().copied().find(|&option| !is_fixed(graph, option))
                    });
                    delegate.into_iter().chain([*index]).for_each(join);
                }
                expr => expr.for_each_operand(join),
            }
        }
        let components = Self::gathered(graph, |id| is_used[id.index()].then(|| classes.find(id.index())));
        let open = components.parts.iter().filter(|part| part.assignments > 1).count();
        (open > 1 || !components.free.is_empty()).then_some(components)
    }

    fn gathered(graph: &Presolved<'_>, mut class: impl FnMut(ExprId) -> Option<usize>) -> Self {
        let (mut free, mut parts, mut places) = (Vec::new(), Vec::new(), vec![None; graph.exprs.len()]);
        let mut place = |parts: &mut Vec<Component>, id| {
            Some(*places[class(id)?].get_or_insert_with(|| {
                parts.push(Component { assignments: 1, ..Component::default() });
                parts.len() - 1
            }))
        };
        for id in graph.exprs.ids().filter(|&id| !is_fixed(graph, id)) {
            let variable = graph.exprs.as_variable(id);
            let Some(at) = place(&mut parts, id) else {
                free.extend(variable);
                continue;
            };
            let values = variable.map_or(1, |variable| graph.domains[variable.index()].len());
            parts[at].assignments = parts[at].assignments.saturating_mul(values);
            parts[at].exprs.push(id);
        }
        for &Fact { expr, origin, .. } in graph.conjuncts() {
            let at = place(&mut parts, expr).expect("a constraint has a class");
            parts[at].constraints.push(Factor { expr, origin });
        }
        if let Some(at) = graph.optimizes().then(|| place(&mut parts, RANKING)).flatten() {
            parts[at].is_ranked = true;
        }
        Self { free, parts }
    }
}

impl Component {
    pub(crate) fn variables(&self, whole: &Graph) -> Vec<VarId> {
        self.exprs.iter().filter_map(|&id| whole.exprs.as_variable(id)).collect()
    }

    /// The component as a graph of its own.
    pub(crate) fn graph(&self, whole: &Graph) -> Graph {
        let mut copier = Copier {
            whole,
            old: &self.exprs,
            new: Vec::new(),
            lists: FxHashMap::default(),
            graph: Graph::default(),
        };
        copier.graph.over = whole.over.as_ref().map(|_| Vec::new());
        self.exprs.iter().for_each(|&id| copier.add(id));
        copier.graph.constraints = copier.factors(&self.constraints);
        if self.is_ranked {
            let objectives = whole.objectives.iter().map(|it| Objective { expr: copier.id(it.expr), ..*it });
            copier.graph.objectives = objectives.collect();
            copier.graph.weights = copier.factors(&whole.weights);
            copier.graph.weighted = whole.weighted;
        }
        copier.graph
    }
}

struct Copier<'a> {
    whole: &'a Graph,
    old: &'a [ExprId],
    /// The copies of the first of `old`.
    new: Vec<ExprId>,
    /// The copies of lists of options, by the address of the original.
    lists: FxHashMap<*const ExprId, Arc<[ExprId]>>,
    graph: Graph,
}

impl Copier<'_> {
    fn id(&mut self, old: ExprId) -> ExprId {
        match (self.old.binary_search(&old), self.whole.exprs.range(old).fixed()) {
            (Ok(at), _) => self.new[at],
            (Err(_), Some(value)) => self.graph.exprs.constant(value),
            (Err(_), None) => ExprId::UNDEFINED,
        }
    }

    fn factors(&mut self, old: &[Factor]) -> Vec<Factor> {
        old.iter().map(|it| Factor { expr: self.id(it.expr), ..*it }).collect()
    }

    fn add(&mut self, old: ExprId) {
        let new = match self.whole.exprs[old] {
            Expr::Var(variable) => {
                if let Some(over) = self.graph.over.as_mut().filter(|_| self.whole.distinguishes(variable)) {
                    over.push(VarId(self.graph.domains.len() as u32));
                }
                self.graph.hint.extend(self.whole.hint.get(variable.index()));
                self.graph.add_variable(self.whole.domains[variable.index()].clone())
            }
            Expr::Element(index, ref options) => {
                let index = self.id(index);
                let copy = self
                    .lists
                    .get(&options.as_ptr())
                    .cloned()
                    .unwrap_or_else(|| options.iter().map(|&option| self.id(option)).collect());
                let copy = self.graph.exprs.options(copy);
                self.lists.insert(options.as_ptr(), copy.clone());
                self.graph.exprs.element(index, copy)
            }
            ref other => {
                let copy = other.clone().map_operands(|operand| self.id(operand));
                self.graph.exprs.add(copy)
            }
        };
        self.new.push(new);
    }
}
