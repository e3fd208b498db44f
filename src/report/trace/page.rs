//! A trace as one page that needs nothing else.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::grid::{bounds, range_label, ranks, remains, rows};
use crate::api::text::{one_line, shortened, with_layout};
use crate::api::{Citation, FileKind, Model, StepKind, Summary, TraceStep};

/// The page is cut after this many steps, or once they take this many bytes. A browser stays quick with these.
const MOST_STEPS: usize = 30_000;
const MOST_BYTES: usize = 16_000_000;
/// Later lines of the model are shown only near those that a step cites.
const FIRST_LINES: usize = 1000;
const LONGEST_LINE: usize = 400;
const MOST_LINES_CITED: usize = 40;

const TEMPLATE: &str = include_str!("page.html");
const STYLE: &str = include_str!("page.css");
const SCRIPTS: [&str; 5] = [
    include_str!("script/search.js"),
    include_str!("script/grid.js"),
    include_str!("script/tree.js"),
    include_str!("script/source.js"),
    include_str!("script/player.js"),
];

/// Gathers the steps of a search for a page on which to step and play through them.
#[derive(Debug, Default)]
pub struct TracePage {
    /// JSON objects, separated by commas.
    events: String,
    steps: usize,
    is_cut: bool,
    variables: BTreeSet<usize>,
    cited_lines: BTreeSet<usize>,
}

impl TracePage {
    /// Whether a page starts with this text.
    pub fn starts(opening: &str) -> bool {
        opening.starts_with("<!doctype html>") && opening.contains("<title>cspc trace</title>")
    }

    /// Whether a step has been left out, as all later ones will be.
    pub fn is_cut(&self) -> bool {
        self.is_cut
    }

    /// How many steps it holds.
    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Takes the next step, unless the page is full.
    pub fn add(&mut self, step: &TraceStep<'_>) {
        self.is_cut |= self.steps >= MOST_STEPS || self.events.len() >= MOST_BYTES;
        if self.is_cut {
            return;
        }
        let mut event = json!({"kind": kind_name(step.kind), "depth": step.depth});
        if let Some(sentence) = step.sentence() {
            self.steps += 1;
            event["text"] = one_line(&sentence).into();
            if let Some(causes) = step.causes() {
                event["lines"] = self.cite(causes).into();
            }
        }
        for (key, variable) in [("variable", step.variable), ("other", step.other)] {
            if let Some(variable) = variable {
                self.variables.insert(variable.id());
                event[key] = variable.id().into();
            }
        }
        if let Some((variable, values)) = step.variable.zip(step.values) {
            event["ranks"] = json!(ranks(variable.ranges(), variable.size(), values));
            if let (StepKind::Try, Some(bounds)) = (step.kind, bounds(values)) {
                event["label"] = range_label(variable, bounds).into();
            }
            if matches!(step.kind, StepKind::Remove | StepKind::RuleOut)
                && let Some(remains) = remains(variable, step.left)
            {
                event["remains"] = remains;
            }
        }
        self.events += if self.events.is_empty() { "" } else { ",\n" };
        self.events += &event.to_string();
    }

    /// The lines of the statements behind a cause.
    fn cite(&mut self, causes: impl Iterator<Item = Citation>) -> Vec<usize> {
        let lines = causes
            .filter(Citation::is_in_model)
            .flat_map(|cause| (cause.location().line..).take(cause.text().lines().count()));
        let lines: Vec<_> = lines.take(MOST_LINES_CITED).collect();
        self.cited_lines.extend(&lines);
        lines
    }

    fn source(&self, model: &Model) -> Vec<Json> {
        let text = if model.kind() == FileKind::Csp { model.source().1 } else { "" };
        let is_shown =
            |line| line <= FIRST_LINES || self.cited_lines.range(line - 2..=line + 2).next().is_some();
        let lines = (1..).zip(text.lines()).filter(|&(number, _)| is_shown(number));
        lines.map(|(number, text)| json!([number, with_layout(&shortened(text, LONGEST_LINE))])).collect()
    }

    /// `summary` is `None` if an error left none.
    pub fn write(self, out: &mut dyn Write, model: &Model, summary: Option<&Summary>) -> io::Result<()> {
        let source = self.source(model);
        let (rows, domains) = rows(model, self.variables);
        let about = json!({
                   "title": one_line(model.source().0),
                   "strategies": summary.map(Summary::strategies).unwrap_or_default(),
                   "operations": summary.map(Summary::operations),
                   "verdict": summary.map(|it| one_line(&it.to_string()).into_owned()),
        "isCut": self.is_cut,
                   "isStopped": summary.is_some_and(Summary::is_stopped),
                   "variables": model.variables().len(),
                   "rows": rows,
                   "domains": domains,
                   "source": source,
               });
        // With no `<`, nothing in the data can end its element or open a comment.
        let data = format!("{{\"about\":{about},\n\"events\":[{}]}}", self.events).replace('<', "\\u003c");
        // The data goes in last, so that no text of the user's is taken for a placeholder.
        let page = TEMPLATE.replace("/* style */", STYLE).replace("/* script */", &script());
        out.write_all(page.replace("\"data goes here\"", &data).as_bytes())
    }
}

/// The modules as one, since the page can load no file. Each import takes one line.
fn script() -> String {
    let lines = SCRIPTS.iter().flat_map(|module| module.lines()).filter(|line| !line.starts_with("import "));
    lines.collect::<Vec<_>>().join("\n")
}

fn kind_name(kind: StepKind) -> &'static str {
    match kind {
        StepKind::Start => "start",
        StepKind::Choose => "choose",
        StepKind::Order => "order",
        StepKind::Try => "try",
        StepKind::Skip => "skip",
        StepKind::Remove => "remove",
        StepKind::RuleOut => "ruleOut",
        StepKind::Fail => "fail",
        StepKind::Return | StepKind::Jump => "return",
        StepKind::Solution => "solution",
    }
}
