//! Runs a job, and writes what comes of it.

use std::io::{self, Write};
use std::ops::ControlFlow;

use serde_json::json;
use serde_json::value::RawValue;

use super::job::{Job, JobCommand, file};
use super::search::close;
use crate::api::text::one_line;
use crate::api::{
    Cancel, Code, Diagnostic, Document, Error, FileKind, Palette, Summary, now, render_diagnostics,
};
use crate::report::{self, Closing, Format, SolveReport};

pub(super) enum Mishap {
    Model(Error),
    /// A result does not fit its format, or the host no longer listens.
    Output(io::Error),
}

impl From<Error> for Mishap {
    fn from(error: Error) -> Self {
        Self::Model(error)
    }
}

impl From<io::Error> for Mishap {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub(super) fn written(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<String> {
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    String::from_utf8(bytes).map_err(io::Error::other)
}

/// The last line. `json` is passed on as it is, since it may hold integers of any size.
pub(super) fn conclude(
    out: &mut dyn Write,
    kind: &str,
    text: &str,
    json: &str,
    warnings: &[Diagnostic],
) -> io::Result<()> {
    let (text, json) = (json!(text.trim_end()), RawValue::from_string(json.replace('\n', " "))?);
    let warnings = json!(render_diagnostics(warnings, Palette::Plain).trim_end());
    writeln!(out, r#"{{"type": "{kind}", "text": {text}, "warnings": {warnings}, "json": {json}}}"#)
}

fn report(
    out: &mut dyn Write,
    warnings: &[Diagnostic],
    write: impl Fn(&mut dyn Write, Format) -> io::Result<()>,
) -> io::Result<()> {
    let (text, json) = (written(|out| write(out, Format::Text))?, written(|out| write(out, Format::Json))?);
    conclude(out, "report", &text, &json, warnings)
}

fn fail(out: &mut dyn Write, diagnostics: &[Diagnostic]) -> io::Result<()> {
    let json = written(|out| SolveReport::new(Format::Json, false, false).fail(out, diagnostics))?;
    conclude(out, "error", &render_diagnostics(diagnostics, Palette::Plain), &json, &[])
}

impl Job {
    /// Runs the job that a JSON object describes. It writes the lines as they come, and flushes after each solution.
    /// The time limit covers loading too.
    ///
    /// # Errors
    /// Only those of `out`, which also end the search.
    pub fn reply(json: &str, cancel: &Cancel, out: &mut dyn Write) -> io::Result<()> {
        match Self::parse(json).map_err(Mishap::Model).and_then(|job| job.attempt(cancel, out)) {
            Ok(()) => {}
            Err(Mishap::Model(error)) => fail(out, error.diagnostics())?,
            Err(Mishap::Output(error)) => fail(
                out,
                &[Diagnostic::error(Code("unwritable-output"), format!("cannot write the result: {error}"))],
            )?,
        }
        out.flush()
    }

    fn attempt(&self, cancel: &Cancel, out: &mut dyn Write) -> Result<(), Mishap> {
        let (loader, options, started) = (self.loader(cancel)?, self.options(cancel)?, now());
        if self.command == JobCommand::Read && FileKind::of(self.model().name()) == FileKind::Csp {
            let document = Document::open(&self.model(), &self.files());
            let has_error = document.diagnostics().iter().any(|it| it.is_error);
            return Ok(if has_error {
                fail(out, document.diagnostics())
            } else {
                conclude(out, "report", "", "{}", &[])
            }?);
        } else if matches!(self.command, JobCommand::Check | JobCommand::Read) {
            let checked = loader.check()?;
            return Ok(report(out, &checked.warnings, |out, format| {
                report::write_check(out, format, &checked)
            })?);
        }
        // Each strategy of a comparison has the whole limit.
        let limit = options.time_limit.filter(|_| self.command != JobCommand::Compare);
        let _timer = limit.map(|limit| cancel.cancel_after(limit)).transpose()?;
        let model = &match loader.load() {
            Err(error) if error.is_cancelled() && self.command == JobCommand::Solve => {
                return Ok(close(
                    SolveReport::new(Format::Jsonl, false, false),
                    &Closing::new(&Summary::unstarted(options.solutions)),
                    &[],
                    out,
                )?);
            }
            loaded => loaded?,
        };
        let warnings = model.warnings();
        Ok(match self.command {
            JobCommand::Explain => {
                let found = model.explain(&options)?;
                report(out, warnings, |out, format| {
                    report::write_explanation(out, format, model, &found, Palette::Plain)
                })
            }
            JobCommand::Why => {
                let found = model.why(&options)?;
                report(out, warnings, |out, format| report::write_why(out, format, model, &found))
            }
            JobCommand::Verify => {
                let found = model.verify(&file(&self.solution))?;
                let warnings = [warnings, &found.warnings].concat();
                report(out, &warnings, |out, format| {
                    report::write_verification(out, format, model, &found, Palette::Plain)
                })
            }
            JobCommand::Compare => {
                let trials = model.compare(&options)?;
                report(out, warnings, |out, format| {
                    report::write_comparison(out, format, model, &trials, options.time_limit)
                })
            }
            JobCommand::Propagate => {
                let mut steps = Vec::new();
                let found = model.propagate(&options, |step| {
                    steps.extend(
                        step.sentence().filter(|_| self.trace).map(|it| format!("{}\n", one_line(&it))),
                    );
                    if self.trace { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                })?;
                report(out, warnings, |out, format| {
                    steps
                        .iter()
                        .filter(|_| format == Format::Text)
                        .try_for_each(|it| out.write_all(it.as_bytes()))?;
                    report::write_propagation(out, format, model, &found)
                })
            }
            JobCommand::Marginals => {
                let found = model.marginals(&options)?;
                report(out, warnings, |out, format| report::write_marginals(out, format, model, &found))
            }
            JobCommand::Solve | JobCommand::Check | JobCommand::Read => {
                return self.solve(model, &options, started, out);
            }
        }?)
    }
}
