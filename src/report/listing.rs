//! What `check` shows of the data that it read.

use std::io::{self, Write};

use indexmap::IndexMap;
use serde::Serialize;

use super::table::{Cell, write_table};
use super::{JsonLayout, JsonReport, Notes};
use crate::lang::compile::Compiled;
use crate::lang::value::Value;

/// How many values of each name are shown, and how many characters of each.
const SHOWN: usize = 5;
const LONGEST: usize = 40;

/// Each parameter and enum, in the model's order.
pub(crate) struct Listing<'a>(IndexMap<&'a str, Entry<'a>>);

#[derive(Serialize)]
struct Entry<'a> {
    source: &'a str,
    size: u64,
    /// The first values, as the model would write them.
    first: Vec<String>,
}

impl<'a> Listing<'a> {
    pub(crate) fn of(model: &'a Compiled) -> Self {
        let entries = model.inputs().map(|(name, source, value)| {
            let (size, first) = match value {
                Value::Array(array) => {
                    (array.items.len() as u64, array.items.iter().take(SHOWN).map(brief).collect())
                }
                Value::Set(set) => (set.len(), set.iter().take(SHOWN).map(|item| brief(&item)).collect()),
                single => (1, vec![brief(single)]),
            };
            (name, Entry { source: source.unwrap_or("default"), size, first })
        });
        Self(entries.collect())
    }

    pub(crate) fn write_text(&self, out: &mut dyn Write) -> io::Result<()> {
        let row = |(name, Entry { source, size, first }): (&&str, &Entry<'_>)| {
            let values = first.join(", ") + if *size > SHOWN as u64 { ", ..." } else { "" };
            vec![Cell::text(name), Cell::text(source), Cell::number(size.to_string()), Cell::text(&values)]
        };
        let headings = ["name", "source", "size", "first values"].map(Cell::text);
        write_table(out, Some(headings.into()), &self.0.iter().map(row).collect::<Vec<_>>())
    }

    pub(crate) fn write_json(
        &self,
        out: &mut dyn Write,
        layout: JsonLayout,
        notes: Notes<'_>,
    ) -> io::Result<()> {
        JsonReport::new(layout).conclude(out, "ok", |object| {
            object.field("data", &self.0)?;
            object.notes(notes)
        })
    }
}

/// A set may be too wide to write out, wherever it is nested.
fn brief(value: &Value) -> String {
    let some = |items: &[Value]| {
        let shown: Vec<_> = items.iter().take(SHOWN).map(brief).collect();
        shown.join(", ") + if items.len() > SHOWN { ", ..." } else { "" }
    };
    let text = match value {
        Value::Set(set) => format!("{{{}}}", some(&set.iter().take(SHOWN + 1).collect::<Vec<_>>())),
        Value::Array(array) => format!("[{}]", some(&array.items)),
        Value::Tuple(parts) => format!("({})", some(parts)),
        _ => value.quoted(),
    };
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
