//! Tells the format of a data file, from its name or else from its content.

use super::csv::{self, Sheet};
use super::declarations::Declarations;
use super::document::Document;
use super::error::SourceError;
use super::json;
use crate::diagnostic::{Diagnostic, Sources, Span};
use crate::input::Input;
use crate::length::Length;

pub(super) enum Content {
    Json(Document),
    Csv(Sheet),
}

pub(super) fn read(
    input: &Input,
    declarations: &Declarations<'_>,
    sources: &mut Sources,
) -> Result<Content, Diagnostic> {
    let extension = input.extension();
    let is_csv = matches!(extension.as_str(), "csv" | "tsv" | "tab");
    let is_json = |start: &[u8]| {
        extension == "json" || (!is_csv && matches!(start.trim_ascii_start(), [b'{' | b'[', ..]))
    };
    let file = input.read_data(sources, |bytes| !is_json(bytes))?;
    let text = sources.text(file);
    Length::DATA.check(file, text)?;
    if extension == "dzn" || (!is_csv && starts_with_assignment(text)) {
        let span = Span::new(file, 0, text.find('\n').unwrap_or(text.len()));
        return Err(SourceError::MiniZinc { span }.into());
    }
    if !is_csv {
        match json::read(file, text) {
            Ok(document) => return Ok(Content::Json(document)),
            Err(error) if is_json(text.as_bytes()) => return Err(error.into()),
            Err(_) => {}
        }
    }
    csv::read_sheet(file, text, declarations).map(Content::Csv)
}

/// As in `n = 12;`, after any comments.
fn starts_with_assignment(text: &str) -> bool {
    let line = text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('%'));
    line.and_then(|line| line.split_once('=')).is_some_and(|(name, value)| {
        let is_name = name.trim().chars().all(|character| character.is_alphanumeric() || character == '_');
        is_name && !name.eq_ignore_ascii_case("sep") && (value.ends_with(';') || value.contains('['))
    })
}
