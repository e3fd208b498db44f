//! The best few solutions, best first: the optimal ones, then the optimal ones among the rest, and so on.

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use super::{Observer, Outcome, Request, Role, Score, Status, Wanted, solve};
use crate::base::diagnostic::{Code, Diag};
use crate::graph::{ExprId, Factor, Graph, Origin, Relation};

/// The graph optimises. The outcome is complete if there are no other solutions at all.
pub(crate) fn solve_best(
    whole: &Graph,
    count: NonZeroU64,
    request: &Request,
    observer: &mut Observer<'_>,
) -> Result<Outcome, Diag> {
    if whole.unbounded.is_some() {
        return Err(Diag::error(Code("invalid-argument"), "`--best` needs bounds on every integer")
            .help("declare a range for each"));
    }
    // With `over`, a solution that has been listed may come again with a worse completion.
    let is_cut_by_score = !whole.weighted && whole.over.is_none();
    let (mut graph, mut total, mut listed, mut is_declined) = (whole.clone(), None::<Outcome>, 0, false);
    while let Some(rest) = NonZeroU64::new(count.get() - listed) {
        let (request, mut ties) = (
            Request { wanted: Wanted { limit: Some(rest), count_only: false }, ..request.clone() },
            Vec::new(),
        );
        let round = solve(&graph, &request, &mut |role, found| {
            if role == Role::Improved && total.is_some() {
                return ControlFlow::Continue(());
            } else if role != Role::Improved {
                listed += 1;
                ties.extend((!is_cut_by_score).then(|| found.assignment.to_vec()));
            }
            let flow = observer(role, found);
            is_declined |= flow.is_break();
            flow
        })?;
        let is_last = round.status != Status::Optimal || !round.complete || is_declined;
        let rules = if is_last {
            Vec::new()
        } else if is_cut_by_score {
            vec![worse_than(&mut graph, &round.score)]
        } else {
            exclusions(&mut graph, &ties)
        };
        graph.constraints.extend(rules.into_iter().map(|expr| Factor { expr, origin: Origin::GIVEN }));
        let (status, operations) = (round.status, total.as_ref().map_or(0, |_| round.statistics.operations));
        let total = total.get_or_insert(round);
        total.statistics.operations += operations;
        (total.count, total.complete) = (listed.into(), status == Status::Unsatisfiable);
        let is_proved = total.complete || (status == Status::Optimal && (listed == count.get() || !is_last));
        if total.status == Status::Optimal && !is_proved {
            total.status = Status::Satisfiable;
        }
        if is_last {
            break;
        }
    }
    Ok(total.expect("there is a first round"))
}

fn worse_than(graph: &mut Graph, score: &Score) -> ExprId {
    let ranks: Vec<_> = score.ranks().collect();
    graph.objectives.iter().zip(ranks).rfold(ExprId::FALSE, |later, (objective, value)| {
        let (exprs, own) = (&mut graph.exprs, objective.expr);
        let value = exprs.constant(value);
        let (a, b) = if objective.maximize { (own, value) } else { (value, own) };
        let [worse, no_better] = [Relation::Less, Relation::LessOrEqual].map(|it| exprs.compare(it, a, b));
        let settled = exprs.or(&[worse, later]);
        exprs.and(&[no_better, settled])
    })
}

/// For each solution, that some variable differs from it.
fn exclusions(graph: &mut Graph, solutions: &[Vec<i64>]) -> Vec<ExprId> {
    let variables = graph.exprs.ids().filter_map(|id| Some((id, graph.exprs.as_variable(id)?)));
    let variables: Vec<_> = variables.filter(|it| graph.distinguishes(it.1)).collect();
    let exclusion = |solution: &Vec<i64>| {
        let differences = variables.iter().map(|&(id, variable)| {
            let value = graph.exprs.constant(solution[variable.index()]);
            graph.exprs.compare(Relation::NotEqual, id, value)
        });
        let differences: Vec<_> = differences.collect();
        graph.exprs.or(&differences)
    };
    solutions.iter().map(exclusion).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::num::{NonZeroU64, NonZeroUsize};
    use std::ops::ControlFlow;

    use crate::base::Control;
    use crate::graph::random::{any_graph, assignments, for_all};
    use crate::graph::{Valuation, VarId};
    use crate::solve::{EngineChoice, Request, Role, Score, Status, Wanted};

    #[test]
    fn the_list_agrees_with_plain_enumeration() {
        for_all(300, |random| {
            let Some(graph) = (0..20).map(|_| any_graph(random)).find(|it| it.optimizes()) else { return };
            let key = |values: &[i64]| {
                Vec::from_iter(
                    (0..).zip(values).filter(|it| graph.distinguishes(VarId(it.0))).map(|it| *it.1),
                )
            };
            let mut valuation = Valuation::new(&graph.exprs);
            let scored = assignments(&graph).into_iter().filter_map(|it| {
                graph
                    .is_solution(&it, &mut valuation)
                    .then(|| Score::of(&graph, &valuation))?
                    .map(|score| (key(&it), score))
            });
            let (mut all, mut seen) = (scored.collect::<Vec<_>>(), BTreeSet::new());
            all.sort_by(|a, b| b.1.compare(&a.1, &graph));
            all.retain(|it| seen.insert(it.0.clone()));
            let (count, mut found) = (random.usize(1..6), Vec::new());
            let engine =
                random.pick(&[EngineChoice::Auto, EngineChoice::Learn, EngineChoice::BoundedBacktrack]);
            let (wanted, threads, control) =
                (Wanted::by_model(false), Some(NonZeroUsize::MIN), Control::default());
            let request = Request { engine, wanted, threads, seed: 0, gap: None, control };
            let outcome = super::solve_best(
                &graph,
                NonZeroU64::new(count as u64).unwrap(),
                &request,
                &mut |role, it| {
                    found.extend((role != Role::Improved).then(|| (key(it.assignment), it.score.clone())));
                    ControlFlow::Continue(())
                },
            );
            assert_eq!(
                outcome.unwrap().status,
                if all.is_empty() { Status::Unsatisfiable } else { Status::Optimal }
            );
            assert_eq!(found.len(), all.len().min(count));
            assert_eq!(BTreeSet::from_iter(found.iter().map(|it| &it.0)).len(), found.len());
            assert!(found.iter().zip(&all).all(|(a, b)| a.1.compare(&b.1, &graph).is_eq()), "{found:?}");
        });
    }
}
