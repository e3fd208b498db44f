//! Text for people. Characters that command a terminal are kept from reaching it.

use std::borrow::Cow;
use std::fmt::Display;

pub(crate) use crate::base::diagnostic::shortened;
pub(crate) use crate::lang::data::sheet_names;

/// Control characters, and the marks that reorder the text around them.
pub(crate) fn is_command(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes every commanding character as an escape.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_command)
}

/// The same, but tabs and line breaks stay.
pub(crate) fn with_layout(text: &str) -> Cow<'_, str> {
    escape(text, |character| is_command(character) && !matches!(character, '\n' | '\t'))
}

fn escape(text: &str, needs_escape: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&needs_escape) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if needs_escape(character) {
            escaped.extend(character.escape_default());
        } else {
            escaped.push(character);
        }
    }
    Cow::Owned(escaped)
}

/// Such as `1 solution` or `92 solutions`.
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A statement on one line, without its semicolon.
pub(crate) fn as_title(statement: &str) -> String {
    statement.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(';').to_owned()
}
