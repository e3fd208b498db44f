//! The graph in Graphviz's language. Nodes are numbered, so a name occurs only inside a quoted label.

use std::io::{self, Write};

use super::{Drawing, Kind, Node};
use crate::graph::VarId;
use crate::lang::value::Sort;
use crate::report::printable::one_line;
use crate::report::solution::{bindings, title};

const OPENING: &str = r##"graph factors {
  graph [overlap=false, outputorder=edgesfirst];
  node [fontname="Helvetica", fontsize=11, style=filled, margin="0.06,0.03", width=0, height=0];
  edge [color="#777777"];
"##;

/// The characters in one line of a label.
const LONGEST_LINE: usize = 60;
/// The values or ranges that a label lists of a domain.
const MOST_LISTED: usize = 6;

impl Drawing<'_> {
    pub(crate) fn write_dot(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(OPENING.as_bytes())?;
        for variable in self.variables() {
            let label = label(&[self.problem.variable_name(variable), self.describe_domain(variable)]);
            writeln!(out, "  v{} [label={label}, shape=ellipse, fillcolor=\"#dbeafe\"];", variable.0)?;
        }
        for (id, node) in self.factors().chain(self.objectives()).enumerate() {
            let (node_style, edge_style) = styles(node.kind);
            writeln!(out, "  f{id} [label={}, {node_style}];", label(&self.caption(&node)))?;
            node.scope
                .iter()
                .try_for_each(|variable| writeln!(out, "  v{} -- f{id}{edge_style};", variable.0))?;
        }
        if self.control.is_cancelled() {
            writeln!(out, "  label=\"Stopped before the whole graph was written\";")?;
        }
        writeln!(out, "}}")
    }

    fn caption(&self, Node { kind, citation, .. }: &Node) -> Vec<String> {
        let Some(citation) = citation else { return vec![kind.name().to_owned()] };
        vec![title(citation, self.notes.sources), bindings(citation).collect::<Vec<_>>().join(", ")]
    }

    /// Such as `1..9`, `{1, 5..9}`, `Colour` or `{red, green}`.
    fn describe_domain(&self, variable: VarId) -> String {
        let domain = &self.problem.graph().domains[variable.index()];
        let name = |value| self.problem.value_name(variable, value);
        let range =
            |&(low, high): &(i64, i64)| if low == high { name(low) } else { format!("{low}..{high}") };
        let mut parts: Vec<_> = match (self.problem.sort(variable), domain.ranges()) {
            (Sort::Bool, [(0, 1)]) => return "bool".to_owned(),
            (Sort::Member(all), _) if domain.len() == all.members.len() as u64 => return all.name.clone(),
            (Sort::Int, [only]) => return range(only),
            (Sort::Int, ranges) => ranges.iter().take(MOST_LISTED + 1).map(range).collect(),
            _ => domain.iter().take(MOST_LISTED + 1).map(name).collect(),
        };
        if let Some(extra) = parts.get_mut(MOST_LISTED) {
            *extra = "...".to_owned();
        }
        format!("{{{}}}", parts.join(", "))
    }
}

/// The attributes of a node, and the attribute list of its edges.
fn styles(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Constraint => ("shape=box, fontsize=9, fillcolor=\"#eeeeee\"", ""),
        Kind::Weight => ("shape=box, fontsize=9, fillcolor=\"#dcfce7\", style=\"filled,rounded\"", ""),
        Kind::Preference | Kind::Cost => {
            ("shape=box, fontsize=9, fillcolor=\"#fef3c7\", style=\"filled,dashed\"", " [style=dashed]")
        }
        Kind::Minimize | Kind::Maximize => ("shape=hexagon, fillcolor=\"#fce7f3\"", " [style=dotted]"),
    }
}

/// Graphviz reads `\N` and the like, and `&lt;` and the like, even between quotes.
fn label(lines: &[String]) -> String {
    let escape = |line: &String| {
        let shown = match line.char_indices().nth(LONGEST_LINE) {
            Some((end, _)) => format!("{}...", &line[..end]),
            None => line.clone(),
        };
        one_line(&shown).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;")
    };
    let lines: Vec<_> = lines.iter().filter(|line| !line.is_empty()).map(escape).collect();
    format!("\"{}\"", lines.join(r"\n"))
}
