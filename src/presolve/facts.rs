//! Splits the constraints at their conjunctions.

use crate::graph::{Expr, ExprId, Graph, Origin};

/// A condition, and the truth value that it has in every solution.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fact {
    pub(crate) expr: ExprId,
    pub(crate) holds: bool,
    /// Of the first constraint that states it.
    pub(crate) origin: Origin,
}

/// Splits only at `and`, as the textbook does, so each fact holds.
pub(crate) fn conjuncts(graph: &Graph) -> Vec<Fact> {
    split(graph, false)
}

/// Also looks through `not`, and splits an `or` that fails.
pub(super) fn facts(graph: &Graph) -> Vec<Fact> {
    split(graph, true)
}

/// In the order of the constraints, and each fact once.
fn split(graph: &Graph, by_de_morgan: bool) -> Vec<Fact> {
    let constraints = graph.constraints.iter().rev();
    let mut waiting: Vec<_> =
        constraints.map(|it| Fact { expr: it.expr, holds: true, origin: it.origin }).collect();
    let (mut is_seen, mut facts) = (vec![[false; 2]; graph.exprs.len()], Vec::new());
    while let Some(fact) = waiting.pop() {
        match (&graph.exprs[fact.expr], fact.holds) {
            _ if std::mem::replace(&mut is_seen[fact.expr.index()][usize::from(fact.holds)], true) => {}
            (&Expr::Not(expr), holds) if by_de_morgan => waiting.push(Fact { expr, holds: !holds, ..fact }),
            (Expr::And(parts), true) | (Expr::Or(parts), false) => {
                waiting.extend(parts.iter().rev().map(|&expr| Fact { expr, ..fact }));
            }
            _ => facts.push(fact),
        }
    }
    facts
}
