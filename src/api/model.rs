//! A loaded problem. What can be done with one is in the files beside this.

use std::fmt;

use super::error::SharedTexts;
use super::problem::LoadedProblem;
use super::{BrokenPreference, Citation, Diagnostic, FileKind, Value};
use crate::base::stack::with_deep_stack;
use crate::graph::{Graph, Origin, Preference, Valuation};
use crate::lang::compile::{self, Compiled};

/// A problem with its data, ready to be solved any number of times, from any threads.
pub struct Model {
    /// `None` only while it is dropped.
    pub(super) problem: Option<LoadedProblem>,
    pub(super) kind: FileKind,
    /// Whether it has a hint or an earlier plan.
    pub(super) is_hinted: bool,
    /// So many of the texts bear on its answers. The others are of a hint.
    pub(super) decisive_texts: usize,
    pub(super) texts: SharedTexts,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Model {
    /// What is suspect in the model or its data, in order of place.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The format that it was read from.
    pub fn kind(&self) -> FileKind {
        self.kind
    }

    /// The name and the text of the file that it was read from.
    pub fn source(&self) -> (&str, &str) {
        let sources = &self.texts.0;
        sources.first().map(|file| (sources.name(file), sources.text(file))).unwrap_or_default()
    }

    /// The files that were read for it: its own, those that it includes, its data, and any hint or plan.
    pub fn paths(&self) -> impl Iterator<Item = &std::path::Path> {
        self.texts.0.paths.iter().map(AsRef::as_ref)
    }

    /// A heading for each dimension of a variable, or of an output. A single value and a list have none.
    pub fn index_names(&self, name: &str, is_output: bool) -> Vec<String> {
        self.compiled().map_or_else(Vec::new, |model| model.index_names(name, is_output))
    }

    /// Whether it has an objective, preferences or weights.
    pub fn optimizes(&self) -> bool {
        self.graph().optimizes()
    }

    /// Whether it says `solve all`.
    pub fn asks_for_all(&self) -> bool {
        self.compiled().is_some_and(|model| model.solve_all)
    }

    pub(super) fn problem(&self) -> &LoadedProblem {
        self.problem.as_ref().expect("a model has its problem until it is dropped")
    }

    pub(super) fn graph(&self) -> &Graph {
        self.problem().graph()
    }

    /// The model behind the graph, if it is in our own language.
    pub(super) fn compiled(&self) -> Option<&Compiled> {
        if let LoadedProblem::Csp(model) = self.problem() { Some(model) } else { None }
    }

    pub(super) fn cite(&self, origin: Origin) -> Option<Citation> {
        Some(self.with_texts(self.compiled().filter(|_| origin != Origin::GIVEN)?.citation(origin)))
    }

    /// In source order, then loop order.
    pub(super) fn cite_all(&self, mut rules: Vec<Origin>) -> Vec<Citation> {
        rules.sort_unstable();
        rules.dedup();
        let mut citations: Vec<_> = rules.into_iter().filter_map(|rule| self.cite(rule)).collect();
        citations.sort_by_key(Citation::span);
        citations
    }

    pub(super) fn with_texts(&self, cited: compile::Cited) -> Citation {
        Citation { cited, texts: self.texts.clone() }
    }

    /// By label. `None` if the model has no `prefer`.
    pub(super) fn penalties(&self, valuation: &Valuation) -> Option<Vec<(String, Value)>> {
        let totals = self.compiled().filter(|model| model.has_preferences)?.penalties(valuation);
        Some(totals.iter().map(|(label, total)| ((*label).to_owned(), Value::quantity(total))).collect())
    }

    /// The preferences for which `charge` gives a penalty. `None` if the model has no `prefer`.
    pub(super) fn broken(
        &self,
        valuation: &Valuation,
        charge: impl Fn(&Preference) -> Option<i64>,
    ) -> Option<Vec<BrokenPreference>> {
        let model = self.compiled().filter(|model| model.has_preferences)?;
        let rounds = model
            .graph
            .preferences
            .iter()
            .flat_map(|&it| model.rounds(it, valuation, |it| charge(it).is_some()));
        let broken = |(it, cited)| {
            let penalty = Value::quantity(&model.price(&it, charge(&it)?));
            Some(BrokenPreference { penalty, citation: self.with_texts(cited) })
        };
        Some(rounds.filter_map(broken).collect())
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        with_deep_stack(|| self.problem = None);
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Model").field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
