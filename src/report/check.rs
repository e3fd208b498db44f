//! The report of `check`.

use std::io::{self, Write};

use super::Format;
use super::csv::CsvReport;
use super::json::{JsonFields, JsonReport};
use super::table::{TextCell, write_table};
use crate::api::text::{counted, one_line};
use crate::api::{CheckedModel, DataEntry};

/// Writes that a model has no error, and what data it was given.
pub fn write_check(out: &mut dyn Write, format: Format, checked: &CheckedModel) -> io::Result<()> {
    let data = checked.model.as_ref().filter(|_| checked.has_data).map(|model| model.data());
    match format {
        Format::Json | Format::Jsonl => JsonReport::new(format).conclude(out, "ok", |object| {
            object.optional("data", data.as_deref().map(JsonFields))?;
            object.diagnostics(&checked.warnings)
        }),
        Format::Csv => CsvReport::new(false).section(out, |sheet| sheet.fact("status", "ok")),
        Format::Text => {
            let extent = checked.model.as_ref().map(|model| {
                [counted(model.variables().len(), "variable"), counted(model.factor_count(), "factor")]
                    .join(", ")
            });
            let extent = extent.as_deref().unwrap_or("as far as it can be checked without its data");
            writeln!(out, "{}: ok, {extent}", one_line(&checked.name))?;
            data.map_or(Ok(()), |data| write_data(out, &data))
        }
    }
}

fn write_data(out: &mut dyn Write, data: &[(&str, DataEntry<'_>)]) -> io::Result<()> {
    let row = |(name, DataEntry { source, size, first }): &(&str, DataEntry<'_>)| {
        let values = first.join(", ") + if *size > first.len() as u64 { ", ..." } else { "" };
        let size = TextCell::number(size.to_string());
        vec![TextCell::text(name), TextCell::text(source), size, TextCell::text(&values)]
    };
    let headings = ["name", "source", "size", "first values"].map(TextCell::text);
    write_table(out, Some(headings.into()), &data.iter().map(row).collect::<Vec<_>>())
}
