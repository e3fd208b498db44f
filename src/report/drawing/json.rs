//! The graph as one JSON object, or as one a line.

use std::io::{self, Write};

use super::{Drawing, kind_name};
use crate::api::{FactorNode, VariableNode};
use crate::report::Format;
use crate::report::json::{JsonReport, Object, write_object};

impl Drawing<'_> {
    pub(super) fn write_json(&self, out: &mut dyn Write, format: Format) -> io::Result<()> {
        let (mut report, model) = (JsonReport::new(format), self.model);
        report.list(out, ["variables", "variable"], self.variables(), variable)?;
        report.list(out, ["factors", "factor"], self.until_stopped(model.factors()), factor)?;
        let objectives = self.until_stopped(model.objectives());
        report.list(out, ["objectives", "objective"], objectives, |object, it| node(object, &it))?;
        let status = if self.cancel.is_cancelled() { "unknown" } else { "ok" };
        report.conclude(out, status, |object| object.diagnostics(model.warnings()))
    }
}

fn variable(object: &mut Object<'_>, variable: VariableNode<'_>) -> io::Result<()> {
    object.field("id", &variable.id())?;
    object.field("name", &variable.name())?;
    write_object(object.key("domain")?, |object| {
        object.field("size", &variable.size())?;
        if variable.is_integer() {
            object.field("ranges", variable.ranges())
        } else {
            object.field("values", &variable.values().collect::<Vec<_>>())
        }
    })
}

fn factor(object: &mut Object<'_>, factor: FactorNode) -> io::Result<()> {
    node(object, &factor)?;
    let out = object.key("citation")?;
    match &factor.citation {
        Some(citation) => write_object(out, |object| object.citation(citation)),
        None => out.write_all(b"null"),
    }
}

fn node(object: &mut Object<'_>, FactorNode { kind, scope, .. }: &FactorNode) -> io::Result<()> {
    object.field("kind", kind_name(*kind))?;
    object.field("scope", scope)
}
