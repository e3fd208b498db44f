//! The report of a search, in any format.

use std::io::{self, Write};
use std::time::Duration;

use super::Format;
use super::csv::CsvReport;
use super::flatzinc::FlatZincReport;
use super::json::JsonReport;
use super::text::TextReport;
use super::workbook::WorkbookReport;
use crate::api::{Diagnostic, Found, Role, Summary};

/// All that is known at the end of a search.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Closing<'a> {
    /// How it ended.
    pub summary: &'a Summary,
    /// Whether to say that `cspc explain` shows why there is no solution.
    pub suggests_explain: bool,
    /// The time before the search.
    pub loading: Duration,
    /// The whole time.
    pub total: Duration,
}

impl<'a> Closing<'a> {
    /// With no times.
    pub fn new(summary: &'a Summary) -> Self {
        Self { summary, suggests_explain: false, loading: Duration::ZERO, total: Duration::ZERO }
    }
}

/// One format's part of a `SolveReport`.
pub(super) trait Report: Send {
    fn shows_improved(&self) -> bool {
        false
    }

    fn solution(&mut self, out: &mut dyn Write, found: &Found<'_>) -> io::Result<()>;

    fn close(&self, out: &mut dyn Write, closing: &Closing<'_>, notes: &[Diagnostic]) -> io::Result<()>;

    fn fail(&self, _: &mut dyn Write, _: &[Diagnostic]) -> io::Result<()> {
        Ok(())
    }
}

/// Writes solutions as they are found, and keeps none. In JSON, it is what `verify`, a hint and `merge` read.
pub struct SolveReport(Box<dyn Report>);

impl SolveReport {
    /// Text puts a number over each solution if `numbered`. JSON has the `statistics` in any case.
    pub fn new(format: Format, numbered: bool, statistics: bool) -> Self {
        Self(match format {
            Format::Text => Box::new(TextReport::new(numbered, statistics)),
            Format::Csv => Box::new(CsvReport::new(statistics)),
            Format::Json | Format::Jsonl => Box::new(JsonReport::new(format)),
        })
    }

    /// An `.xlsx` workbook of the first solution, which is written when the report is closed.
    pub fn workbook() -> Self {
        Self(Box::<WorkbookReport>::default())
    }

    /// That for a file whose name ends so, if there is one: `xlsx`, `csv`, `json`, `jsonl` or `txt`.
    pub fn for_extension(extension: &str) -> Option<Self> {
        // The writer of workbooks reads the system's clock, which WebAssembly lacks.
        if extension == "xlsx" && !cfg!(target_family = "wasm") {
            Some(Self::workbook())
        } else {
            Some(Self::new(Format::of_extension(extension)?, false, false))
        }
    }

    /// What MiniZinc expects of a solver, with the solutions on the way to the optimum if `improving`.
    pub fn flatzinc(improving: bool, statistics: bool) -> Self {
        Self(Box::new(FlatZincReport::new(improving, statistics)))
    }

    /// Whether this format shows a solution in that role.
    pub fn shows(&self, role: Role) -> bool {
        role != Role::Improved || self.0.shows_improved()
    }

    /// Writes a solution, if this format shows it.
    pub fn solution(&mut self, out: &mut dyn Write, found: &Found<'_>) -> io::Result<()> {
        if self.shows(found.role()) { self.0.solution(out, found) } else { Ok(()) }
    }

    /// Ends the report, with the warnings of the model and of the search.
    pub fn close(
        self,
        out: &mut dyn Write,
        closing: &Closing<'_>,
        warnings: &[Diagnostic],
    ) -> io::Result<()> {
        self.0.close(out, closing, warnings)
    }

    /// Ends the report after an error, which may follow some solutions.
    pub fn fail(self, out: &mut dyn Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
        self.0.fail(out, diagnostics)
    }
}
