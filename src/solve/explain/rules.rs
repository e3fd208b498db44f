//! A graph as a list of rules that can be left out. A *rule* is all the factors of one origin.

use crate::graph::{Expr, ExprId, Factor, Graph, IntSet, Objective, Origin, Real, Valuation, VarId};

pub(super) struct OriginRules<'a> {
    whole: &'a Graph,
    /// Ascending. A rule is known by its position here.
    pub(super) origins: Vec<Origin>,
    /// The graph with some of its rules, and no objective.
    part: Graph,
}

/// A weight forbids the assignments that make it 0 or undefined.
fn may_forbid(graph: &Graph, weight: &Factor) -> bool {
    let range = graph.exprs.range(weight.expr);
    graph.exprs.is_real(weight.expr) || range.partial || range.low <= 0
}

impl<'a> OriginRules<'a> {
    pub(super) fn new(whole: &'a Graph) -> Self {
        let weights = whole.weights.iter().filter(|weight| may_forbid(whole, weight));
        let mut origins: Vec<_> = whole.constraints.iter().chain(weights).map(|it| it.origin).collect();
        origins.retain(|&origin| !whole.is_structural(origin));
        origins.sort_unstable();
        origins.dedup();
        let part = Graph { domains: whole.domains.clone(), exprs: whole.exprs.clone(), ..Graph::default() };
        Self { whole, origins, part }
    }

    pub(super) fn len(&self) -> usize {
        self.origins.len()
    }

    fn rule_of(&self, factor: &Factor) -> Option<usize> {
        self.origins.binary_search(&factor.origin).ok()
    }

    pub(super) fn is_rule(&self, factor: &Factor) -> bool {
        self.rule_of(factor).is_some()
    }

    pub(super) fn is_weighted(&self) -> bool {
        self.whole.weights.iter().any(|it| self.is_rule(it))
    }

    /// The graph that counts how many of these rules break, which are ascending, and keeps the others. `None` if
    /// weights are among the rules.
    pub(super) fn softened(&self, soft: &[usize]) -> Option<Graph> {
        (!self.is_weighted()).then_some(())?;
        let (mut graph, mut parts) =
            (Graph { constraints: Vec::new(), ..self.part.clone() }, vec![Vec::new(); soft.len()]);
        for factor in &self.whole.constraints {
            match self.rule_of(factor).and_then(|rule| soft.binary_search(&rule).ok()) {
                Some(at) => parts[at].push(factor.expr),
                None => graph.constraints.push(*factor),
            }
        }
        let exprs = &mut graph.exprs;
        let holding: Vec<_> = parts.iter().map(|parts| exprs.and(parts)).collect();
        let broken: Vec<_> = holding.into_iter().map(|it| (1, exprs.not(it))).collect();
        graph.objectives.push(Objective { maximize: false, expr: exprs.linear(&broken, 0) });
        Some(graph)
    }

    pub(super) fn only(&mut self, kept: &[usize]) -> &Graph {
        let mut is_kept = vec![false; self.len()];
        kept.iter().for_each(|&rule| is_kept[rule] = true);
        let keep = |factors: &[Factor]| -> Vec<_> {
            let stays = |it: &Factor| {
                self.rule_of(it).map_or(self.whole.is_structural(it.origin), |rule| is_kept[rule])
            };
            factors.iter().copied().filter(stays).collect()
        };
        (self.part.constraints, self.part.weights) =
            (keep(&self.whole.constraints), keep(&self.whole.weights));
        self.part.weighted = !self.part.weights.is_empty();
        &self.part
    }

    /// The graph in which each rule holds only if its switch is on, and the switches.
    pub(super) fn switched(&self) -> (Graph, Vec<VarId>) {
        let mut graph = Graph { constraints: Vec::new(), weights: Vec::new(), ..self.part.clone() };
        graph
            .constraints
            .extend(self.whole.constraints.iter().filter(|it| self.whole.is_structural(it.origin)));
        let first = graph.domains.len();
        let switches: Vec<_> = self.origins.iter().map(|_| graph.add_variable(IntSet::range(0, 1))).collect();
        let with_switch = |factor: &Factor| Some((*factor, switches[self.rule_of(factor)?]));
        for (factor, switch) in self.whole.constraints.iter().filter_map(with_switch) {
            graph.constraints.push(Factor { expr: graph.exprs.implies(switch, factor.expr), ..factor });
        }
        let real_one = graph.exprs.add(Expr::Real(Real::Const(1.0)));
        for (factor, switch) in self.whole.weights.iter().filter_map(with_switch) {
            let one = if graph.exprs.is_real(factor.expr) { real_one } else { ExprId::TRUE };
            graph.weights.push(Factor { expr: graph.exprs.choose(switch, factor.expr, one), ..factor });
        }
        graph.weighted = !graph.weights.is_empty();
        let switches = (first..graph.domains.len()).map(|variable| VarId(variable as u32)).collect();
        (graph, switches)
    }

    /// The rules, ascending, that an assignment breaks by their plain definitions.
    pub(super) fn broken_by(&self, assignment: &[i64]) -> Vec<usize> {
        let Graph { exprs, constraints, weights, .. } = self.whole;
        let valuation = Valuation::of(exprs, assignment);
        let constraints = constraints.iter().filter(|it| !valuation.holds(it.expr));
        let weights = weights.iter().filter(|it| valuation.log10_weight(exprs, it.expr).is_none());
        let mut broken: Vec<_> = constraints.chain(weights).filter_map(|it| self.rule_of(it)).collect();
        broken.sort_unstable();
        broken.dedup();
        broken
    }
}
