//! A graph on narrower domains, without all that those decide.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::graph::{Expr, ExprId, Exprs, Factor, Graph, IntSet, Objective, Range, Relation};

/// Its solutions are those of the whole graph within the domains, and have the same objectives.
pub(crate) struct Restriction {
    pub(crate) graph: Graph,
    /// By variable of the whole graph: its value, unless it is still open. The open ones keep their order.
    fixed: Vec<Option<i64>>,
}

impl Restriction {
    /// The graph has no weights. Each of `domains` is a part of its variable's, and is not empty.
    pub(crate) fn of(whole: &Graph, domains: &[IntSet]) -> Self {
        let only_value = |domain: &IntSet| domain.bounds().filter(|it| it.0 == it.1).map(|it| it.0);
        let fixed: Vec<_> = domains.iter().map(only_value).collect();
        let (mut graph, mut new) = (Graph::default(), Vec::<ExprId>::with_capacity(whole.exprs.len()));
        let mut lists = FxHashMap::<_, Arc<[ExprId]>>::default();
        for id in whole.exprs.ids() {
            new.push(match whole.exprs[id] {
                Expr::Var(variable) => match fixed[variable.index()] {
                    Some(value) => graph.exprs.constant(value),
                    None => graph.add_variable(domains[variable.index()].clone()),
                },
                Expr::Element(index, ref options) => match graph.exprs.as_constant(new[index.index()]) {
                    Some(at) => options.get(at as usize).map_or(ExprId::UNDEFINED, |it| new[it.index()]),
                    None => {
                        let copy = || graph.exprs.options(options.iter().map(|it| new[it.index()]).collect());
                        let copy = lists.entry(options.as_ptr()).or_insert_with(copy).clone();
                        graph.exprs.element(new[index.index()], copy)
                    }
                },
                ref other => folded(&mut graph, other.clone().map_operands(|it| new[it.index()])),
            });
        }
        let constraints = whole.constraints.iter().map(|it| Factor { expr: new[it.expr.index()], ..*it });
        graph.constraints = constraints.filter(|it| it.expr != ExprId::TRUE).collect();
        let objectives = whole.objectives.iter().map(|it| Objective { expr: new[it.expr.index()], ..*it });
        graph.objectives = objectives.collect();
        Self { graph, fixed }
    }

    /// The values of the open variables in an assignment of the whole graph.
    pub(crate) fn part_of(&self, whole: &[i64]) -> impl Iterator<Item = i64> {
        whole.iter().zip(&self.fixed).filter(|it| it.1.is_none()).map(|it| *it.0)
    }

    /// The reverse.
    pub(crate) fn whole_of(&self, part: &[i64]) -> Vec<i64> {
        let mut part = part.iter().copied();
        self.fixed.iter().filter_map(|value| value.or_else(|| part.next())).collect()
    }
}

/// Adds an expression, or what is left of it.
fn folded(Graph { exprs, domains, .. }: &mut Graph, expr: Expr) -> ExprId {
    let excludes = |exprs: &Exprs, a, b| {
        let pair = exprs.as_variable(a).zip(exprs.as_constant(b));
        pair.is_some_and(|(variable, value)| !domains[variable.index()].contains(value))
    };
    if let Some(value) = Range::of(&expr, |it| exprs.range(it)).fixed() {
        return exprs.constant(value);
    }
    match expr {
        Expr::Undefined => ExprId::UNDEFINED,
        Expr::Linear(terms, offset) => exprs.linear(&terms, offset),
        Expr::Arithmetic(crate::graph::Arithmetic::Multiply, a, b) => exprs.multiply(a, b),
        Expr::Within(operand, low, high) => exprs.within(operand, low, high),
        Expr::If(test, then, otherwise) => exprs.choose(test, then, otherwise),
        Expr::And(parts) => exprs.and(&parts),
        Expr::Or(parts) => exprs.or(&parts),
        Expr::Global(global) => exprs.global(*global),
        Expr::Compare(relation @ (Relation::Equal | Relation::NotEqual), a, b)
            if excludes(exprs, a, b) || excludes(exprs, b, a) =>
        {
            exprs.constant((relation == Relation::NotEqual).into())
        }
        other => exprs.add(other),
    }
}

#[test]
fn a_restriction_has_the_solutions_within_its_domains() {
    use crate::graph::Valuation;
    use crate::graph::random::{any_graph, assignments, for_all};

    for_all(400, |random| {
        let whole = any_graph(random);
        if whole.weighted {
            return;
        }
        let narrowed = |domain: &IntSet| {
            let kept = random.choice(domain.iter().collect::<Vec<_>>());
            domain.iter().filter(|&value| Some(value) == kept || random.one_in(3)).collect::<IntSet>()
        };
        let restriction = Restriction::of(&whole, &whole.domains.iter().map(narrowed).collect::<Vec<_>>());
        let score = |graph: &Graph, assignment: &[i64]| {
            let mut valuation = Valuation::new(&graph.exprs);
            graph.is_solution(assignment, &mut valuation).then(|| graph.objective_values(&valuation))
        };
        for part in assignments(&restriction.graph) {
            let assignment = restriction.whole_of(&part);
            assert!(restriction.part_of(&assignment).eq(part.iter().copied()));
            assert_eq!(score(&restriction.graph, &part), score(&whole, &assignment));
        }
    });
}
