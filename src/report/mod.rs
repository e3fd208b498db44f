//! Shows solutions, summaries and diagnostics, to people and to programs.

mod comparison;
mod csv;
mod diagnostics;
mod drawing;
mod excerpt;
mod explanation;
mod findings;
mod flatzinc;
mod json;
mod json_value;
mod listing;
mod merged;
mod printable;
mod problem;
mod rounds;
mod solution;
mod summary;
mod table;
mod text;
mod trace;
mod verdict;

use std::io::{self, Write};
use std::time::Duration;

use crate::base::diagnostic::{Diagnostic, Sources};
use crate::solve::shard::Label;
use crate::solve::{Outcome, Role, Wanted};

pub(crate) use self::csv::CsvReport;
pub(crate) use comparison::{Comparison, Trial, TrialEnd};
pub(crate) use diagnostics::{Palette, render_diagnostics};
pub(crate) use drawing::Drawing;
pub(crate) use explanation::ExplanationReport;
pub(crate) use findings::Findings;
pub(crate) use flatzinc::FlatZincReport;
pub(crate) use json::{JsonLayout, JsonReport};
pub(crate) use listing::Listing;
pub(crate) use problem::Problem;
pub(crate) use solution::{Named, Presented};
pub(crate) use summary::{counted, describe_score};
pub(crate) use text::TextReport;
pub(crate) use trace::{Narrator, TracePage, trace_line};

/// All that is known at the end of `solve`.
pub(crate) struct Closing<'a> {
    pub(crate) outcome: &'a Outcome,
    pub(crate) wanted: Wanted,
    /// Whether the time limit or Ctrl-C cut the run short.
    pub(crate) stopped: bool,
    /// Whether `explain` takes this kind of file.
    pub(crate) is_explainable: bool,
    /// Present if the outcome speaks of one shard only.
    pub(crate) shard: Option<&'a Label>,
    /// The numbers of variables and of factors.
    pub(crate) size: (usize, usize),
    pub(crate) loading: Duration,
    pub(crate) total: Duration,
}

/// One format of standard output. No solution is kept once it is written.
pub(crate) trait Report: Send {
    /// Whether solutions in this role are shown at all.
    fn shows(&self, role: Role) -> bool;

    fn solution(&mut self, out: &mut dyn Write, role: Role, solution: &Presented<'_>) -> io::Result<()>;

    /// Ends the report of a search.
    fn close(&mut self, out: &mut dyn Write, closing: &Closing<'_>, notes: Notes<'_>) -> io::Result<()>;

    /// Ends the report of a model in which `check` found no error.
    fn approve(&mut self, out: &mut dyn Write, remark: &str, notes: Notes<'_>) -> io::Result<()>;

    /// Ends the report after an error, which may follow some solutions.
    fn fail(&mut self, out: &mut dyn Write, notes: Notes<'_>) -> io::Result<()>;
}

/// Diagnostics, with the texts that they point into.
#[derive(Clone, Copy)]
pub(crate) struct Notes<'a> {
    pub(crate) diagnostics: &'a [Diagnostic],
    pub(crate) sources: &'a Sources,
}
