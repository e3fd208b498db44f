//! The graph in Graphviz's language. Nodes are numbered, so a name occurs only inside a quoted label.

use std::io::{self, Write};

use super::{Drawing, kind_name};
use crate::api::text::{one_line, shortened};
use crate::api::{FactorKind, FactorNode};

const OPENING: &str = r##"graph factors {
  graph [overlap=false, outputorder=edgesfirst];
  node [fontname="Helvetica", fontsize=11, style=filled, margin="0.06,0.03", width=0, height=0];
  edge [color="#777777"];
"##;

/// The characters in one line of a label.
const LONGEST_LINE: usize = 60;

impl Drawing<'_> {
    pub(super) fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(OPENING.as_bytes())?;
        for variable in self.variables() {
            let label = label(&[variable.name(), variable.describe_domain()]);
            writeln!(out, "  v{} [label={label}, shape=ellipse, fillcolor=\"#dbeafe\"];", variable.id())?;
        }
        for (id, node) in self.factors_and_objectives().enumerate() {
            let (node_style, edge_style) = styles(node.kind);
            writeln!(out, "  f{id} [label={}, {node_style}];", label(&caption(&node)))?;
            node.scope
                .iter()
                .try_for_each(|variable| writeln!(out, "  v{variable} -- f{id}{edge_style};"))?;
        }
        if self.cancel.is_cancelled() {
            writeln!(out, "  label=\"Stopped before the whole graph was written\";")?;
        }
        writeln!(out, "}}")
    }
}

fn caption(FactorNode { kind, citation, .. }: &FactorNode) -> Vec<String> {
    let Some(citation) = citation else { return vec![kind_name(*kind).to_owned()] };
    vec![citation.title(), citation.describe_bindings()]
}

/// The attributes of a node, and the attribute list of its edges.
fn styles(kind: FactorKind) -> (&'static str, &'static str) {
    match kind {
        FactorKind::Constraint => ("shape=box, fontsize=9, fillcolor=\"#eeeeee\"", ""),
        FactorKind::Weight => ("shape=box, fontsize=9, fillcolor=\"#dcfce7\", style=\"filled,rounded\"", ""),
        FactorKind::Preference | FactorKind::Cost => {
            ("shape=box, fontsize=9, fillcolor=\"#fef3c7\", style=\"filled,dashed\"", " [style=dashed]")
        }
        FactorKind::Minimize | FactorKind::Maximize => {
            ("shape=hexagon, fillcolor=\"#fce7f3\"", " [style=dotted]")
        }
    }
}

/// Graphviz reads `\N` and the like, and `&lt;` and the like, even between quotes.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        one_line(&shortened(line, LONGEST_LINE))
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let lines: Vec<_> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join(r"\n"))
}
