//! Columns aligned by their width on a terminal.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use crate::api::Value;
use crate::api::text::one_line;

const GAP: usize = 2;

#[derive(Default)]
pub(super) struct TextCell {
    text: String,
    is_number: bool,
}

impl TextCell {
    pub(super) fn text(text: &str) -> Self {
        Self { text: one_line(text).into_owned(), is_number: false }
    }

    pub(super) fn number(text: String) -> Self {
        Self { text, is_number: true }
    }
}

impl From<&Value> for TextCell {
    fn from(value: &Value) -> Self {
        let is_number = matches!(value, Value::Int(_) | Value::Real(_) | Value::Undefined);
        Self { text: one_line(&value.to_string()).into_owned(), is_number }
    }
}

/// Rows have equal lengths. A column goes to the right if all its cells below the headings are numbers.
pub(super) fn write_table(
    out: &mut dyn Write,
    headings: Option<Vec<TextCell>>,
    rows: &[Vec<TextCell>],
) -> io::Result<()> {
    let lines = || headings.iter().chain(rows);
    let columns: Vec<(usize, bool)> = (0..rows.first().map_or(0, Vec::len))
        .map(|column| {
            let width = lines().map(|line| line[column].text.width()).max().unwrap_or(0);
            (width, rows.iter().all(|row| row[column].is_number))
        })
        .collect();
    let mut text = String::new();
    for line in lines() {
        text.clear();
        for (cell, &(width, to_the_right)) in line.iter().zip(&columns) {
            let slack = width - cell.text.width();
            let before = if to_the_right { slack } else { 0 };
            text.extend(std::iter::repeat_n(' ', GAP + before));
            text.push_str(&cell.text);
            text.extend(std::iter::repeat_n(' ', slack - before));
        }
        writeln!(out, "{}", text.trim_end_matches(' '))?;
    }
    Ok(())
}
