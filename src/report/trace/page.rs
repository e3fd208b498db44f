//! A trace as one page that needs nothing else.

use std::collections::BTreeSet;
use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::grid::{range_label, ranks, remains, rows};
use super::narrator::{Narrator, shortened};
use crate::engines::backtrack::{Cause, Step};
use crate::graph::{IntSet, Origin, VarId};
use crate::report::printable::{one_line, with_layout};
use crate::solve::Outcome;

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

#[derive(Default)]
pub(crate) struct TracePage {
    /// JSON objects, separated by commas.
    events: String,
    steps: usize,
    is_cut: bool,
    variables: BTreeSet<VarId>,
    cited_lines: BTreeSet<usize>,
}

impl TracePage {
    /// Whether a page starts with this text.
    pub(crate) fn starts(opening: &str) -> bool {
        opening.starts_with("<!doctype html>") && opening.contains("<title>cspc trace</title>")
    }

    /// Whether a step has been left out, as all later ones will be.
    pub(crate) fn is_cut(&self) -> bool {
        self.is_cut
    }

    pub(crate) fn steps(&self) -> usize {
        self.steps
    }

    pub(crate) fn add(&mut self, narrator: &mut Narrator<'_>, depth: usize, step: Step<'_>) {
        self.is_cut |= self.steps >= MOST_STEPS || self.events.len() >= MOST_BYTES;
        if self.is_cut {
            return;
        }
        let Parts { kind, variable, values, other, cause } = Parts::of(step);
        let mut event = json!({"kind": kind, "depth": depth});
        if let Some(sentence) = narrator.sentence(step) {
            self.steps += 1;
            event["text"] = one_line(&sentence).into();
            if let Some(cause) = cause {
                event["lines"] = self.cite(narrator, cause).into();
            }
        }
        for (key, variable) in [("variable", variable), ("other", other)] {
            if let Some(variable) = variable {
                self.variables.insert(variable);
                event[key] = variable.0.into();
            }
        }
        if let Some((variable, values)) = variable.zip(values) {
            event["ranks"] = json!(ranks(&narrator.problem.graph().domains[variable.index()], values));
            if let (Step::Try { .. }, Some(bounds)) = (step, values.bounds()) {
                event["label"] = range_label(narrator.problem, variable, bounds).into();
            }
        }
        if let Step::Remove(removal) | Step::RuleOut(removal) = step
            && let Some(remains) = remains(narrator.problem, removal)
        {
            event["remains"] = remains;
        }
        self.events += if self.events.is_empty() { "" } else { ",\n" };
        self.events += &event.to_string();
    }

    /// The lines of the statements behind a cause.
    fn cite(&mut self, narrator: &Narrator<'_>, cause: &Cause) -> Vec<usize> {
        let origins: &[Origin] = match cause {
            Cause::Rules(origins) => origins,
            Cause::Weight(origin) => origin.as_slice(),
            Cause::Objective(_) | Cause::Various => &[],
        };
        let Some(model) = narrator.problem.model() else { return Vec::new() };
        let lines = origins.iter().flat_map(|&origin| {
            let span = model.citation(origin).span;
            let (first, _) = narrator.sources.position(span);
            first..first + narrator.sources.snippet(span).lines().count()
        });
        let lines: Vec<_> = lines.take(MOST_LINES_CITED).collect();
        self.cited_lines.extend(&lines);
        lines
    }

    fn source(&self, narrator: &Narrator<'_>) -> Vec<Json> {
        let Some(file) = narrator.problem.model().and(narrator.sources.first()) else { return Vec::new() };
        let is_shown =
            |line| line <= FIRST_LINES || self.cited_lines.range(line - 2..=line + 2).next().is_some();
        let lines = (1..).zip(narrator.sources.text(file).lines()).filter(|&(number, _)| is_shown(number));
        lines.map(|(number, text)| json!([number, with_layout(&shortened(text, LONGEST_LINE))])).collect()
    }

    /// `outcome` is `None` if the search ended in an error.
    pub(crate) fn write(
        self,
        out: &mut dyn Write,
        narrator: &Narrator<'_>,
        outcome: Option<&Outcome>,
        stopped: bool,
    ) -> io::Result<()> {
        let (problem, sources, source) = (narrator.problem, narrator.sources, self.source(narrator));
        let (rows, domains) = rows(problem, self.variables);
        let about = json!({
            "title": sources.first().map(|file| one_line(sources.name(file))),
            "strategies": outcome.and_then(|it| it.engine.as_ref()).map_or(&[][..], |it| &it.strategies),
            "operations": outcome.map(|it| it.statistics.operations),
            "isCut": self.is_cut,
            "isStopped": stopped,
            "variables": problem.graph().domains.len(),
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

/// What the page draws of a step.
#[derive(Default)]
struct Parts<'a> {
    kind: &'static str,
    variable: Option<VarId>,
    values: Option<&'a IntSet>,
    /// The other end of an arc, or the variable that is left with no value.
    other: Option<VarId>,
    cause: Option<&'a Cause>,
}

impl<'a> Parts<'a> {
    fn of(step: Step<'a>) -> Self {
        let bare = |kind| Self { kind, ..Self::default() };
        let about = |kind, variable, values| Self { variable: Some(variable), values, ..bare(kind) };
        match step {
            Step::Start { .. } => bare("start"),
            Step::Choose { variable, .. } => about("choose", variable, None),
            Step::Order { variable, .. } => about("order", variable, None),
            Step::Try { variable, values, .. } => about("try", variable, Some(values)),
            Step::Skip { variable, values, failure } => Self {
                other: failure.starved,
                cause: Some(&failure.cause),
                ..about("skip", variable, Some(values))
            },
            Step::Remove(removal) => Self {
                other: removal.against,
                cause: Some(&removal.cause),
                ..about("remove", removal.variable, Some(&removal.values))
            },
            Step::RuleOut(removal) => about("ruleOut", removal.variable, Some(&removal.values)),
            Step::Fail(failure) => {
                Self { variable: failure.starved, cause: Some(&failure.cause), ..bare("fail") }
            }
            Step::Return { variable, is_dead_end } => {
                about(if is_dead_end { "fail" } else { "return" }, variable, None)
            }
            Step::Solution(_) => bare("solution"),
        }
    }
}
