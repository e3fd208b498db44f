//! The factor graph of a problem, written out as it is walked.

mod dot;
mod json;

use std::io::{self, Write};

use super::Format;
use super::csv::{CsvReport, citation_cells, text_cell};
use crate::api::{Cancel, FactorKind, FactorNode, Model, VariableNode};

/// Writes a model's factor graph; its text is Graphviz's DOT. A cancel leaves out the nodes that are not yet written.
pub fn write_graph(out: &mut dyn Write, format: Format, model: &Model, cancel: &Cancel) -> io::Result<()> {
    let drawing = Drawing { model, cancel };
    match format {
        Format::Text => drawing.write_dot(out),
        Format::Json | Format::Jsonl => drawing.write_json(out, format),
        Format::Csv => drawing.write_csv(out),
    }
}

struct Drawing<'a> {
    model: &'a Model,
    cancel: &'a Cancel,
}

/// The keyword of its statement, if it has one.
fn kind_name(kind: FactorKind) -> &'static str {
    match kind {
        FactorKind::Constraint => "constraint",
        FactorKind::Weight => "factor",
        FactorKind::Preference => "prefer",
        FactorKind::Cost => "cost",
        FactorKind::Minimize => "minimize",
        FactorKind::Maximize => "maximize",
    }
}

impl Drawing<'_> {
    fn until_stopped<T>(&self, items: impl Iterator<Item = T>) -> impl Iterator<Item = T> {
        items.take_while(|_| !self.cancel.is_cancelled())
    }

    fn variables(&self) -> impl Iterator<Item = VariableNode<'_>> {
        self.until_stopped(self.model.variables())
    }

    fn factors_and_objectives(&self) -> impl Iterator<Item = FactorNode> {
        self.until_stopped(self.model.factors().chain(self.model.objectives()))
    }

    /// A row for each edge, and one for each node that has none.
    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut has_edge = vec![false; self.model.variables().len()];
        let name = |variable| text_cell(&self.model.variable(variable).name());
        CsvReport::new(false).section(out, |sheet| {
            sheet.row("factor", ["kind", "rule", "line", "variable"].map(String::from))?;
            for (id, FactorNode { kind, citation, scope }) in self.factors_and_objectives().enumerate() {
                let [rule, line] = citation.as_ref().map(citation_cells).unwrap_or_default();
                scope.iter().for_each(|&variable| has_edge[variable] = true);
                for variable in scope.iter().copied().map(name).chain(scope.is_empty().then(String::new)) {
                    let cells = [kind_name(kind).to_owned(), rule.clone(), line.clone(), variable];
                    sheet.row(&id.to_string(), cells)?;
                }
            }
            let mut alone = self.variables().map(VariableNode::id).filter(|&id| !has_edge[id]);
            alone.try_for_each(|id| sheet.row("", [String::new(), String::new(), String::new(), name(id)]))
        })
    }
}
