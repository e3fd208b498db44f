//! Tells the variables whose values are mere names from those that are numbers.

use smallvec::SmallVec;

use crate::graph::{Expr, ExprId, Exprs, Global, IntSet, Optional, Relation, VarId};
use crate::presolve::{Presolved, SmallScope, UnionFind};

/// The `max` that the first objective rises with, if it is of plain variables, and those in ascending order.
pub(super) fn minimised_greatest(graph: &Presolved<'_>) -> Option<(ExprId, Vec<VarId>)> {
    let objective = graph.objectives.first()?;
    let (by, id) = match graph.exprs[objective.expr] {
        Expr::Linear(ref terms, _) if terms.len() == 1 => terms[0],
        _ => (1, objective.expr),
    };
    let Expr::Max(items) = &graph.exprs[id] else { return None };
    let variables =
        items.iter().map(|it| graph.exprs.as_variable(it.item).filter(|_| it.when == ExprId::TRUE));
    let mut variables: Vec<_> = variables.collect::<Option<_>>()?;
    variables.sort_unstable();
    ((by < 0) == objective.maximize && !variables.is_empty()).then_some((id, variables))
}

/// The items of an expression that asks only which of some plain variables are equal.
pub(super) fn equated(exprs: &Exprs, id: ExprId) -> Option<SmallVec<[Optional<VarId>; 2]>> {
    let plain = |it: &Optional<ExprId>| Some(Optional { when: it.when, item: exprs.as_variable(it.item)? });
    match exprs[id] {
        Expr::Compare(Relation::Equal | Relation::NotEqual, a, b) => {
            [a, b].map(Optional::always).iter().map(plain).collect()
        }
        Expr::CountDistinct(ref items) => items.iter().map(plain).collect(),
        Expr::Global(ref global) if let Global::AllDifferent(items) = &**global => {
            items.iter().map(plain).collect()
        }
        _ => None,
    }
}

/// By variable: the least of those that it is equated with, unless one of them is used as a number.
pub(super) fn value_classes(
    graph: &Presolved<'_>,
    domains: &[IntSet],
    greatest: Option<ExprId>,
    widest: u64,
) -> Vec<Option<usize>> {
    let (exprs, mut classes) = (&graph.exprs, UnionFind::new(domains.len()));
    let mut is_number: Vec<_> =
        domains.iter().map(|it| !(2..=widest).contains(&it.len()) || it.bounds() == Some((0, 1))).collect();
    for id in exprs.ids().filter(|&id| Some(id) != greatest) {
        if let Some(items) = equated(exprs, id) {
            items.windows(2).for_each(|pair| classes.union(pair[0].item.index(), pair[1].item.index()));
        } else if !matches!(exprs[id], Expr::Element(..))
            && !matches!(graph.small_scope(id), SmallScope::One(_))
        {
            exprs[id].for_each_operand(|operand| {
                exprs.as_variable(operand).into_iter().for_each(|it| is_number[it.index()] = true);
            });
        }
    }
    for variable in 0..domains.len() {
        is_number[classes.find(variable)] |= is_number[variable];
    }
    (0..domains.len()).map(|it| Some(classes.find(it)).filter(|&class| !is_number[class])).collect()
}
