//! The schedule in a solution, for a Gantt chart.

use serde::Serialize;

use super::{Found, Value};
use crate::graph::{Expr, Global, Interval};
use crate::lang::value::Sort;
use crate::presolve::{Affine, conjuncts};

/// The tasks of one `no_overlap` or `cumulative`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Timeline {
    /// The values of the loops around the constraint, or else its name.
    pub name: String,
    /// Those that take part and have a length.
    pub tasks: Vec<TimedTask>,
}

/// One bar of a chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TimedTask {
    /// The variable that is its start, if there is just one.
    pub name: Option<String>,
    /// As a count of days or minutes, if it is a date or a time.
    pub start: i64,
    /// In the same unit.
    pub length: i64,
    /// The start as the model would write it.
    pub begins: Value,
}

impl Found<'_> {
    /// One for each `no_overlap` and `cumulative` that must hold.
    pub fn timelines(&self) -> Vec<Timeline> {
        let (graph, problem, valuation) = (self.model.graph(), self.model.problem(), self.verified.valuation);
        let task = |Interval { start, length }| {
            let variable = Affine::shift(&graph.exprs, start).map(|it| it.0);
            let (start, length) = (valuation.int(start)?, valuation.int(length).filter(|&it| it > 0)?);
            let sort = variable.map(|it| problem.sort(it)).filter(|it| matches!(it, Sort::Calendar(_)));
            let begins = Value::new(&sort.unwrap_or(&Sort::Int).decode(start));
            Some(TimedTask { name: variable.map(|it| problem.variable_name(it)), start, length, begins })
        };
        let timelines = conjuncts(graph).into_iter().filter_map(|fact| {
            let Expr::Global(global) = &graph.exprs[fact.expr] else { return None };
            let intervals: Vec<_> = match &**global {
                Global::NoOverlap(tasks) => tasks.iter().map(|it| (it.when, it.item)).collect(),
                Global::Cumulative { tasks, .. } => tasks.iter().map(|it| (it.when, it.item.0)).collect(),
                _ => return None,
            };
            let name = self.model.cite(fact.origin).map_or_else(String::new, |citation| {
                let values: Vec<_> = citation.bindings().iter().map(|it| it.1.to_string()).collect();
                if values.is_empty() {
                    citation.name().map_or_else(|| citation.place(), str::to_owned)
                } else {
                    values.join(", ")
                }
            });
            let present = intervals.into_iter().filter(|it| valuation.holds(it.0));
            Some(Timeline { name, tasks: present.filter_map(|it| task(it.1)).collect() })
        });
        timelines.collect()
    }
}
