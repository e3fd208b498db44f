//! The factor graph of a problem, written out as it is walked.

mod dot;
mod json;

use std::io::{self, Write};

use super::csv::text_cell;
use super::solution::describe;
use super::{CsvReport, Notes, Problem};
use crate::base::Control;
use crate::graph::{ExprId, Scopes, VarId};
use crate::lang::compile::Citation;

pub(crate) struct Drawing<'a> {
    pub(crate) problem: &'a dyn Problem,
    pub(crate) notes: Notes<'a>,
    /// A stop leaves out the nodes that are not yet written.
    pub(crate) control: &'a Control,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Constraint,
    Weight,
    Preference,
    Cost,
    Minimize,
    Maximize,
}

impl Kind {
    /// The keyword of its statement, if it has one.
    fn name(self) -> &'static str {
        match self {
            Self::Constraint => "constraint",
            Self::Weight => "factor",
            Self::Preference => "prefer",
            Self::Cost => "cost",
            Self::Minimize => "minimize",
            Self::Maximize => "maximize",
        }
    }
}

/// A factor or an objective, with its edges.
struct Node {
    kind: Kind,
    /// Only the factors of a model have one.
    citation: Option<Citation>,
    scope: Vec<VarId>,
}

impl Drawing<'_> {
    fn until_stopped<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| !self.control.is_cancelled())
    }

    fn variables(&self) -> impl Iterator<Item = VarId> {
        self.until_stopped((0..self.problem.graph().domains.len() as u32).map(VarId))
    }

    /// Constraints, then weights, preferences and cost functions.
    fn factors(&self) -> impl Iterator<Item = Node> {
        let graph = self.problem.graph();
        let constraints =
            graph.constraints.iter().map(|it| (Kind::Constraint, it.origin, [it.expr, ExprId::TRUE]));
        let weights = graph.weights.iter().map(|it| (Kind::Weight, it.origin, [it.expr, ExprId::TRUE]));
        let preferences =
            graph.preferences.iter().map(|it| (Kind::Preference, it.origin, [it.condition, it.price]));
        let mut scopes = Scopes::new(&graph.exprs);
        let stated = constraints.chain(weights).chain(preferences).map(move |(kind, origin, roots)| Node {
            kind,
            citation: self.problem.model().map(|model| model.citation(origin)),
            scope: scopes.of(&roots),
        });
        let cost = |scope: &Vec<VarId>| Node { kind: Kind::Cost, citation: None, scope: scope.clone() };
        self.until_stopped(stated.chain(self.problem.cost_scopes().iter().map(cost)))
    }

    fn objectives(&self) -> impl Iterator<Item = Node> {
        let graph = self.problem.graph();
        let mut scopes = Scopes::new(&graph.exprs);
        self.until_stopped(graph.objectives.iter()).map(move |objective| Node {
            kind: if objective.maximize { Kind::Maximize } else { Kind::Minimize },
            citation: None,
            scope: scopes.of(&[objective.expr]),
        })
    }

    /// A row for each edge, and one for each node that has none.
    pub(crate) fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let sources = self.notes.sources;
        let mut has_edge = vec![false; self.problem.graph().domains.len()];
        let name = |variable| text_cell(&self.problem.variable_name(variable));
        CsvReport::new(false).section(out, |sheet| {
            sheet.row("factor", ["kind", "rule", "line", "variable"].map(String::from))?;
            for (id, Node { kind, citation, scope }) in self.factors().chain(self.objectives()).enumerate() {
                let cited = citation
                    .map(|it| (text_cell(&describe(&it, sources)), sources.position(it.span).0.to_string()));
                let (rule, line) = cited.unwrap_or_default();
                scope.iter().for_each(|variable| has_edge[variable.index()] = true);
                for variable in scope.iter().copied().map(name).chain(scope.is_empty().then(String::new)) {
                    sheet.row(
                        &id.to_string(),
                        [kind.name().to_owned(), rule.clone(), line.clone(), variable],
                    )?;
                }
            }
            let mut alone = self.variables().filter(|variable| !has_edge[variable.index()]);
            alone.try_for_each(|variable| {
                sheet.row("", [String::new(), String::new(), String::new(), name(variable)])
            })
        })
    }
}
