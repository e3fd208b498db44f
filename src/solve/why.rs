//! Solves a graph with a condition true, and with it false.

use std::cmp::Ordering;
use std::ops::ControlFlow;
use std::time::Duration;

use super::{Request, Score, Status, Timer, Wanted, solve};
use crate::base::diagnostic::Diag;
use crate::graph::{ExprId, Factor, Graph, Objective, Origin, Relation, Unit, Valuation};

/// What the search of one side has found.
pub(crate) struct CaseSearch {
    pub(crate) graph: Graph,
    pub(crate) status: Status,
    pub(crate) best: Option<(Vec<i64>, Score)>,
}

impl CaseSearch {
    fn new(whole: &Graph, condition: ExprId, holds: bool) -> Self {
        let mut graph = whole.clone();
        let expr = if holds { condition } else { graph.exprs.not(condition) };
        graph.constraints.push(Factor { expr, origin: Origin::GIVEN });
        Self { graph, status: Status::Unknown, best: None }
    }

    /// Whether more time would add nothing.
    pub(crate) fn is_settled(&self) -> bool {
        self.status != Status::Unknown && (self.status != Status::Satisfiable || !self.graph.optimizes())
    }

    fn start_at(&mut self, solution: &[i64]) {
        self.graph.hint = solution.iter().copied().map(Some).collect();
    }

    /// Searches for this share of the time that is left.
    fn search(&mut self, request: &Request, share: f64, is_one_enough: bool) -> Result<(), Diag> {
        let control = request.control.part(u64::MAX);
        let timer = request.control.seconds_left().filter(|_| share < 1.0).map(|seconds| {
            let control = control.clone();
            Timer::calling(Duration::try_from_secs_f64(share * seconds).unwrap_or(Duration::MAX), move || {
                control.stop()
            })
        });
        let timer = timer.transpose()?;
        timer.iter().filter_map(|it| it.deadline).for_each(|time| control.expect_stop_at(time));
        let request = Request { wanted: Wanted::by_model(false), gap: None, control, ..request.clone() };
        let (graph, best) = (&self.graph, &mut self.best);
        let outcome = solve(graph, &request, &mut |_, found| {
            if best.as_ref().is_none_or(|best| found.score.compare(&best.1, graph).is_ge()) {
                *best = Some((found.assignment.to_vec(), found.score.clone()));
            }
            if is_one_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        self.status = if outcome.status == Status::Unknown { self.status } else { outcome.status };
        Ok(())
    }

    /// Among the solutions that are as good as its own, seeks for a moment one that differs less from this.
    fn approach(&mut self, other: &[i64], request: &Request) -> Result<(), Diag> {
        let Some((own, score)) = self.best.as_mut().filter(|_| !self.graph.weighted) else { return Ok(()) };
        let (mut graph, valuation) = (self.graph.clone(), Valuation::of(&self.graph.exprs, own));
        for objective in std::mem::take(&mut graph.objectives) {
            let value = graph.exprs.constant(valuation.int(objective.expr).unwrap_or_default());
            graph.constraints.push(Factor {
                expr: graph.exprs.compare(Relation::Equal, objective.expr, value),
                origin: Origin::GIVEN,
            });
        }
        let variables: Vec<_> =
            graph.exprs.ids().filter_map(|id| Some((id, graph.exprs.as_variable(id)?))).collect();
        let differences = variables.into_iter().map(|(id, variable)| {
            let value = graph.exprs.constant(other[variable.index()]);
            (1, graph.exprs.compare(Relation::NotEqual, id, value))
        });
        let differences: Vec<_> = differences.collect();
        graph.objectives.push(Objective { maximize: false, expr: graph.exprs.linear(&differences, 0) });
        (graph.units, graph.hint) = (vec![Unit::Change], own.iter().copied().map(Some).collect());
        let control = request.control.part(request.control.params().lcg.repair_work / 8);
        let request = Request { wanted: Wanted::by_model(false), gap: None, control, ..request.clone() };
        let distance = |solution: &[i64]| solution.iter().zip(other).filter(|(a, b)| a != b).count();
        debug_assert_eq!(Score::of(&self.graph, &valuation).as_ref(), Some(&*score));
        let nearer = solve(&graph, &request, &mut |_, found| {
            if distance(found.assignment) < distance(own) {
                *own = found.assignment.to_vec();
            }
            ControlFlow::Continue(())
        });
        nearer.map(drop)
    }
}

/// The side on which the condition holds, then the other, and how the first compares if both have a solution. Each is
/// optimised only if the other has a solution too. Needs a deep stack.
pub(crate) fn both_sides(
    graph: &Graph,
    condition: ExprId,
    request: &Request,
) -> Result<([CaseSearch; 2], Option<Ordering>), Diag> {
    let mut sides = [true, false].map(|holds| CaseSearch::new(graph, condition, holds));
    for (at, share) in [(0, 0.3), (1, 0.5), (0, 0.5)] {
        if sides[at].status == Status::Unknown {
            sides[at].search(request, share, true)?;
        }
    }
    for (at, share) in [(0, 0.5), (1, 1.0), (0, 1.0)] {
        let has_rival = sides[1 - at].status != Status::Unsatisfiable;
        if !sides[at].is_settled()
            && (has_rival || sides[at].best.is_none())
            && !request.control.is_cancelled()
        {
            let start = [&sides[1 - at], &sides[at]]
                .into_iter()
                .filter(|it| it.status == Status::Optimal)
                .find_map(|it| it.best.clone());
            start.into_iter().for_each(|it| sides[at].start_at(&it.0));
            sides[at].search(request, share, !has_rival)?;
        }
    }
    let [Some((_, with)), Some((_, without))] = sides.each_ref().map(|it| it.best.as_ref()) else {
        return Ok((sides, None));
    };
    let order = with.compare(without, graph);
    let better = usize::from(order.is_lt());
    let leader = sides[better].best.clone().map(|it| it.0).unwrap_or_default();
    sides[1 - better].approach(&leader, request)?;
    Ok((sides, Some(order)))
}
