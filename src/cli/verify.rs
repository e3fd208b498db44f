//! `cspc verify`.

use std::io;
use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::arguments::{Format, ModelArguments};
use super::console::{Console, palette};
use super::{Exit, fail, fail_early};
use crate::base::Control;
use crate::base::diagnostic::Diagnostic;
use crate::lang::compile::MissingData;
use crate::lang::data::Purpose;
use crate::lang::{self, Loaded};
use crate::report::{Findings, JsonLayout, Notes};

#[derive(Debug, Args)]
#[command(mut_arg("file", |file| file.index(1).help("The model, or - for standard input")))]
#[command(mut_arg("evidence", |evidence| evidence.hide(true)))]
pub(super) struct VerifyArguments {
    #[command(flatten)]
    model: ModelArguments,
    /// What `solve` printed as JSON, an object keyed by variable, or - for standard input
    #[arg(value_name = "SOLUTION.json", value_hint = ValueHint::FilePath, index = 2)]
    solution: PathBuf,
}

pub(super) fn run(arguments: &VerifyArguments, console: &Console) -> Exit {
    try_run(arguments, console).unwrap_or_else(|error| fail_early(error, arguments.model.format, console))
}

fn try_run(arguments: &VerifyArguments, console: &Console) -> Result<Exit, Diagnostic> {
    let format = arguments.model.format;
    let (model, data) = arguments.model.inputs()?;
    let solution = arguments.model.solution_input(&arguments.solution)?;
    let Loaded { mut sources, mut diagnostics, compiled } =
        lang::load(&model, &data, MissingData::Error, &Control::default());
    let findings = compiled.as_ref().ok().and_then(|model| {
        let assignment = model.read_assignment(&solution, Purpose::Solution, &mut sources, &mut diagnostics);
        Some(Findings::new(model, assignment.ok()?))
    });
    let notes = Notes { diagnostics: &diagnostics, sources: &sources };
    let Some(findings) = findings else { return Ok(fail(notes, format, console)) };
    console.tell(format, notes);
    console.write(|out| match format {
        Format::Text => findings.write_text(out, &sources, palette(&io::stdout())),
        Format::Json => findings.write_json(out, JsonLayout::Document, notes),
        Format::Jsonl => findings.write_json(out, JsonLayout::Lines, notes),
        Format::Csv => findings.write_csv(out, &sources),
    });
    Ok(if findings.is_valid() { Exit::Done } else { Exit::NoSolution })
}
