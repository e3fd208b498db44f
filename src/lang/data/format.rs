//! Reads a data file in the format that its extension says.

use super::declarations::Declarations;
use super::document::DataTree;
use super::error::SourceError;
use super::table::InputSheet;
use super::{DataInputs, csv, json, workbook};
use crate::base::diagnostic::{Code, Diag, Sources, Span};
use crate::base::input::Input;
use crate::lang::length::Length;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DataFormat {
    Json,
    Csv,
}

pub(super) enum Content {
    Json(DataTree),
    Table(InputSheet),
    /// Each sheet with its name.
    Workbook(Vec<(String, InputSheet)>),
}

pub(super) fn read(
    input: &Input,
    inputs: &DataInputs,
    declarations: &Declarations<'_>,
    sources: &mut Sources,
) -> Result<Content, Diag> {
    if input.is_workbook() {
        return workbook::read(input, sources).map(Content::Workbook);
    }
    let file = input.read_data(inputs.encoding, sources)?;
    let text = sources.text(file);
    Length::DATA.check(file, text)?;
    let is_assumed = matches!(input, Input::Stdin) && inputs.format.is_none();
    let format = match (input.extension().as_str(), inputs.format) {
        ("json", _) => DataFormat::Json,
        ("csv" | "tsv" | "tab", _) | ("txt", None) => DataFormat::Csv,
        ("dzn", _) => {
            let span = Span::new(file, 0, text.find('\n').unwrap_or(text.len()));
            return Err(SourceError::MiniZinc { span }.into());
        }
        (_, Some(format)) => format,
        _ if is_assumed => DataFormat::Json,
        _ => {
            let message = format!("the name `{}` does not tell the format of the data", input.name());
            return Err(Diag::error(Code("unknown-format"), message).help(
                "end the name with `.json`, `.csv` or `.xlsx`, or add `--data-format json` or `--data-format csv`",
            ));
        }
    };
    match format {
        DataFormat::Csv => {
            Ok(Content::Table(csv::read(file, text, |cell| !declarations.headed(cell).is_empty())?))
        }
        DataFormat::Json => json::read(file, text).map(Content::Json).map_err(|error| {
            let mut error = Diag::from(error);
            if let Some(help) = error.help.as_mut().filter(|_| is_assumed) {
                *help += "; for CSV on standard input, add `--data-format csv`";
            }
            error
        }),
    }
}
