//! Says a conflict in numbers, if it is one of counting: the rounds of one statement ask for more in all than the
//! other rules can give, or allow less than they take.

use std::ops::ControlFlow;

use super::repair::optimum;
use super::rules::OriginRules;
use crate::base::Control;
use crate::graph::{Expr, ExprId, Exprs, Global, Graph, IntSet, Objective, Origin, Relation, within_limit};
use crate::solve::Status;

/// So many statements of a conflict are tried.
const MOST_TRIED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Imbalance {
    /// The first round of the statement.
    pub(crate) rule: Origin,
    /// Whether the statement is what needs, and not what limits.
    pub(crate) is_demand: bool,
    pub(crate) needed: i64,
    pub(crate) available: i64,
}

/// The sum and the number in a condition that the one is at least the other, or without `is_demand` at most.
fn as_quota(exprs: &Exprs, id: ExprId, is_demand: bool) -> Option<(ExprId, i64)> {
    let Expr::Compare(relation, left, right) = exprs[id] else { return None };
    let (sum, number) = match relation {
        Relation::Equal if exprs.as_constant(left).is_some() => (right, left),
        Relation::LessOrEqual | Relation::Less if is_demand => (right, left),
        Relation::NotEqual => return None,
        _ => (left, right),
    };
    let margin = i64::from(relation == Relation::Less) * if is_demand { 1 } else { -1 };
    let is_total =
        matches!(&exprs[sum], Expr::Linear(terms, 0..) if terms.len() > 1 && terms.iter().all(|it| it.0 > 0));
    Some((sum, exprs.as_constant(number)? + margin)).filter(|_| is_total && !exprs.range(sum).partial)
}

/// The numbers of variables and of values in a lone `all_different`.
fn pigeonholes(graph: &Graph, id: ExprId) -> Option<(i64, i64)> {
    let Expr::Global(global) = &graph.exprs[id] else { return None };
    let Global::AllDifferent(items) = &**global else { return None };
    let values = items.iter().try_fold(IntSet::default(), |values, it| {
        let variable = graph.exprs.as_variable(it.item).filter(|_| it.when == ExprId::TRUE)?;
        Some(values.union(&graph.domains[variable.index()]))
    })?;
    Some((items.len() as i64, values.len().try_into().ok()?)).filter(|it| it.0 > it.1)
}

/// `statements` are the rules of a conflict, by statement. `is_plain` tells a comparison of whole numbers from one in
/// other units.
pub(super) fn find(
    rules: &mut OriginRules<'_>,
    statements: &[Vec<usize>],
    is_plain: impl Fn(ExprId) -> bool,
    control: &Control,
) -> Option<Imbalance> {
    let tried = statements.iter().take(MOST_TRIED);
    let mut attempts =
        [true, false].into_iter().flat_map(|is_demand| tried.clone().map(move |own| (own, is_demand)));
    attempts.find_map(|(own, is_demand)| {
        let (rule, conditions) =
            (rules.origins[own[0]], Vec::from_iter(rules.only(own).constraints.iter().copied()));
        let conditions: Vec<_> = conditions.iter().filter(|it| rules.is_rule(it)).map(|it| it.expr).collect();
        let others: Vec<_> = statements.iter().flatten().copied().filter(|it| !own.contains(it)).collect();
        let mut graph =
            Some(rules.only(&others)).filter(|it| !it.weighted && conditions.len() == own.len())?.clone();
        if let [only] = conditions[..]
            && let Some((needed, available)) = pigeonholes(&graph, only)
        {
            return Some(Imbalance { rule, is_demand: true, needed, available });
        }
        let quotas =
            conditions.iter().map(|&it| as_quota(&graph.exprs, it, is_demand).filter(|_| is_plain(it)));
        let quotas: Vec<_> = quotas.collect::<Option<_>>()?;
        let reach = |id| i128::from(graph.exprs.range(id).high.abs().max(graph.exprs.range(id).low.abs()));
        within_limit(quotas.iter().map(|it| reach(it.0) + i128::from(it.1).abs()).sum())?;
        let expr = graph.exprs.linear(&Vec::from_iter(quotas.iter().map(|it| (1, it.0))), 0);
        graph.objectives = vec![Objective { maximize: is_demand, expr }];
        let outcome =
            optimum(&graph, control.params().lcg.repair_work / 8, control, |_| ControlFlow::Continue(()))?;
        let other =
            if outcome.status == Status::Optimal { outcome.score.objective[0] } else { outcome.bound? };
        let own = quotas.iter().map(|it| it.1).sum();
        let (needed, available) = if is_demand { (own, other) } else { (other, own) };
        (needed > available).then_some(Imbalance { rule, is_demand, needed, available })
    })
}
