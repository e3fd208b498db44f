//! Keeps characters that command a terminal from reaching it.

use std::borrow::Cow;

/// Control characters, and the marks that reorder the text around them.
pub(super) fn is_command(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes every commanding character as an escape.
pub(crate) fn one_line(text: &str) -> Cow<'_, str> {
    escape(text, is_command)
}

/// The same, but tabs and line breaks stay.
pub(super) fn with_layout(text: &str) -> Cow<'_, str> {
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
