//! `-o FILE`: the result in a file too, in the format that its extension says.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use super::destination::{Destination, refuse_clash};
use crate::api::{Code, Diagnostic, Error, Found, Model};
use crate::report::{Closing, Format, SolveReport};

#[derive(Clone, Debug)]
pub(super) struct ResultPath {
    path: PathBuf,
    /// `None` for a workbook.
    pub(super) format: Option<Format>,
}

pub(super) fn result_path(text: &str) -> Result<ResultPath, &'static str> {
    let format =
        match Path::new(text).extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "xlsx" => None,
            other => Some(
                Format::of_extension(other)
                    .ok_or("expected a name that ends in .xlsx, .csv, .json, .jsonl or .txt")?,
            ),
        };
    Ok(ResultPath { path: text.into(), format })
}

/// It takes the place of an earlier file only when it is closed.
pub(super) struct ResultFile<'a> {
    path: &'a Path,
    report: SolveReport,
    out: BufWriter<super::destination::OpenFile>,
    failure: Option<io::Error>,
}

fn unwritable(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(
        Code("unwritable-output"),
        format!("cannot write the result to `{}`: {reason}", path.display()),
    )
    .with_help("give `-o` a file of its own, in a folder that you can write to")
}

impl<'a> ResultFile<'a> {
    /// Checks the file, so that no search is spent on one that cannot be written.
    pub(super) fn new(
        ResultPath { path, .. }: &'a ResultPath,
        report: SolveReport,
        model: &Model,
    ) -> Result<Self, Error> {
        refuse_clash(path, model).map_err(|reason| unwritable(path, reason))?;
        let file = Destination::new(path, &|_, _| true).and_then(Destination::open);
        Ok(Self {
            path,
            report,
            out: BufWriter::new(file.map_err(|error| unwritable(path, error))?),
            failure: None,
        })
    }

    pub(super) fn add(&mut self, found: &Found<'_>) {
        if self.failure.is_none() {
            self.failure = self.report.solution(&mut self.out, found).err();
        }
    }

    pub(super) fn close(self, closing: &Closing<'_>, notes: &[Diagnostic]) -> Result<(), Box<Diagnostic>> {
        let Self { path, report, mut out, failure } = self;
        let written = failure
            .map_or(Ok(()), Err)
            .and_then(|()| report.close(&mut out, closing, notes))
            .and_then(|()| out.flush());
        written.and_then(|()| out.into_parts().0.finish()).map_err(|error| Box::new(unwritable(path, error)))
    }
}
