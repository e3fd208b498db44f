//! The graph as one JSON object, or as one a line.

use std::io::{self, Write};

use super::{Drawing, Node};
use crate::graph::VarId;
use crate::lang::value::Sort;
use crate::report::json::{Object, write_object};
use crate::report::{JsonLayout, JsonReport};

impl Drawing<'_> {
    pub(crate) fn write_json(&self, out: &mut dyn Write, layout: JsonLayout) -> io::Result<()> {
        let mut report = JsonReport::new(layout);
        report
            .list(out, ["variables", "variable"], self.variables(), |object, it| self.variable(object, it))?;
        report.list(out, ["factors", "factor"], self.factors(), |object, it| self.factor(object, &it))?;
        report.list(out, ["objectives", "objective"], self.objectives(), |object, it| node(object, &it))?;
        let status = if self.control.is_cancelled() { "unknown" } else { "ok" };
        report.conclude(out, status, |object| object.notes(self.notes))
    }

    fn variable(&self, object: &mut Object<'_>, variable: VarId) -> io::Result<()> {
        let domain = &self.problem.graph().domains[variable.index()];
        object.field("id", &variable.0)?;
        object.field("name", &self.problem.variable_name(variable))?;
        write_object(object.key("domain")?, |object| {
            object.field("size", &domain.len())?;
            match self.problem.sort(variable) {
                Sort::Int => object.field("ranges", domain.ranges()),
                sort => {
                    object.field("values", &domain.iter().map(|code| sort.decode(code)).collect::<Vec<_>>())
                }
            }
        })
    }

    fn factor(&self, object: &mut Object<'_>, factor: &Node) -> io::Result<()> {
        node(object, factor)?;
        let out = object.key("citation")?;
        match &factor.citation {
            Some(citation) => write_object(out, |object| object.citation(citation, self.notes.sources)),
            None => out.write_all(b"null"),
        }
    }
}

fn node(object: &mut Object<'_>, Node { kind, scope, .. }: &Node) -> io::Result<()> {
    object.field("kind", kind.name())?;
    object.field("scope", &scope.iter().map(|variable| variable.0).collect::<Vec<_>>())
}
