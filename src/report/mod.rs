//! Writes results as the `cspc` command does: as text, JSON, JSON Lines, CSV or a workbook.
//!
//! Only the JSON formats hold errors and warnings. Beside the others, draw them with
//! [`render_diagnostics`](crate::render_diagnostics).

mod check;
mod comparison;
mod csv;
mod drawing;
mod explanation;
mod flatzinc;
mod inference;
mod json;
mod merged;
mod rounds;
mod solving;
mod statistics;
mod table;
mod text;
mod trace;
mod verdict;
mod why;
mod workbook;

pub use check::write_check;
pub use comparison::write_comparison;
pub use drawing::write_graph;
pub use explanation::write_explanation;
pub use inference::{write_marginals, write_propagation};
pub use merged::write_merged;
pub use solving::{Closing, SolveReport};
pub use trace::{TracePage, trace_line};
pub use verdict::write_verification;
pub use why::write_why;

/// The form of results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// For people.
    Text,
    /// One object. Solutions come before the status, which is not known until they are written.
    Json,
    /// An object on each line.
    Jsonl,
    /// For spreadsheets.
    Csv,
}

impl Format {
    /// That of a file whose name ends so.
    pub fn of_extension(extension: &str) -> Option<Self> {
        let known = [("txt", Self::Text), ("json", Self::Json), ("jsonl", Self::Jsonl), ("csv", Self::Csv)];
        known.into_iter().find(|it| it.0 == extension).map(|it| it.1)
    }

    /// Whether errors and warnings are among the results.
    pub fn lists_diagnostics(self) -> bool {
        matches!(self, Self::Json | Self::Jsonl)
    }
}
