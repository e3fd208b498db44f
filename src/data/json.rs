//! Reads JSON into a document.
//!
//! `serde_json` judges the syntax and decodes escapes, but gives no positions. So one more pass over the
//! text, by then known to be valid, notes where each value lies. Neither pass recurses.

use std::ops::Range;

use serde::de::IgnoredAny;
use unicode_normalization::is_nfc;

use super::DEPTH_LIMIT;
use super::document::{Document, Form, shortened};
use super::error::SourceError;
use crate::diagnostic::{FileId, Span};

pub(super) fn read(file: FileId, text: &str) -> Result<Document, SourceError> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| explain(file, text, &error))?;
    read_valid(file, text, 0..text.len())
}

/// Reads a part of a text that is known to be one valid JSON value.
pub(super) fn read_valid(file: FileId, text: &str, part: Range<usize>) -> Result<Document, SourceError> {
    let bytes = &text.as_bytes()[..part.end];
    let mut document = Document::new(file);
    let mut open = Vec::new();
    let mut start = part.start;
    while let Some(&first) = bytes.get(start) {
        let end = token_end(bytes, start);
        let span = Span::new(file, start, end);
        match first {
            b'[' | b'{' if open.len() == DEPTH_LIMIT => return Err(SourceError::TooDeep { span }),
            b'[' => open.push(document.open(Form::List, span.start)),
            b'{' => open.push(document.open(Form::Object, span.start)),
            b']' | b'}' => open.pop().into_iter().for_each(|node| document.close(node, span.end)),
            b'"' => {
                let is_key = text[end..].trim_ascii_start().starts_with(':');
                push_string(&mut document, if is_key { Form::Word } else { Form::Quoted }, span, text)?;
            }
            b't' | b'f' => document.push_written(Form::Bool, span),
            b'n' => document.push_written(Form::Null, span),
            b'-' | b'0'..=b'9' => document.push_written(Form::Number, span),
            _ => {}
        }
        start = end;
    }
    Ok(document)
}

fn token_end(bytes: &[u8], start: usize) -> usize {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'+' | b'.');
    if bytes[start] != b'"' {
        return start + bytes[start..].iter().take_while(|byte| in_word(byte)).count().max(1);
    }
    let mut at = start + 1;
    while bytes[at] != b'"' {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

fn push_string(document: &mut Document, form: Form, span: Span, text: &str) -> Result<(), SourceError> {
    let written = &text[span.start as usize..span.end as usize];
    if !written.contains('\\') && (written.is_ascii() || is_nfc(written)) {
        document.push_written(form, span);
        return Ok(());
    }
    let decoded: String = serde_json::from_str(written).map_err(|_| SourceError::Json {
        span,
        cause: "a `\\u` escape in this string is half of a character".to_owned(),
        fix: "write the character itself, or both halves of its surrogate pair",
    })?;
    document.push_text(form, span, &decoded);
    Ok(())
}

/// Names the likely slip, from the parser's complaint and the text where it stopped.
fn explain(file: FileId, text: &str, error: &serde_json::Error) -> SourceError {
    let complaint = error.to_string();
    let complaint = complaint.split(" at line ").next().unwrap_or_default();
    let (start, end) = if error.is_eof() { last_character(text) } else { word_at(text, offset(text, error)) };
    let (found, before) = (&text[start..end], text[..start].trim_end());
    let at = |(start, end), cause: &str, fix| SourceError::Json {
        span: Span::new(file, start, end),
        cause: cause.to_owned(),
        fix,
    };
    let here = |cause: &str, fix| at((start, end), cause, fix);
    match found {
        "" if text.trim().is_empty() => here("the file is empty", "write an object, such as {\"n\": 8}"),
        _ if error.is_eof() => here("the file ends too soon", "close every string, `[` and `{`"),
        _ if complaint.contains("escape") => {
            here("this is not an escape", "write a backslash inside a string as `\\\\`")
        }
        _ if complaint.contains("control character") => here(
            "a string holds a line break or another control character",
            "close the string with `\"`, or use an escape such as `\\n` or `\\t`",
        ),
        "]" | "}" if before.ends_with(',') => {
            at(last_character(before), "a comma follows the last item", "remove the comma")
        }
        "/" | "#" | "%" => here("JSON has no comments", "remove the comment"),
        "'" | "“" | "”" | "‘" | "’" => {
            here("these are not JSON's quotes", "use straight double quotes: \"")
        }
        _ if complaint.starts_with("key must be") => {
            here("a key needs quotes", "write it as \"name\": value")
        }
        _ if complaint.starts_with("trailing characters") => {
            here("more text follows the end of the data", "put everything inside one pair of brackets")
        }
        _ if complaint.starts_with("expected `,`") => here(complaint, "add the missing comma or bracket"),
        _ if complaint.starts_with("expected `:`") => here(complaint, "write it as \"name\": value"),
        _ => here(
            &format!("`{}` is not a value", shortened(found)),
            "write a number such as 0.5, a string in double quotes, true, false, null, [...] or {...}",
        ),
    }
}

/// The offset of the last byte that the parser looked at.
fn offset(text: &str, error: &serde_json::Error) -> usize {
    let line_start: usize =
        text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = text.floor_char_boundary((line_start + error.column()).saturating_sub(1));
    // A word that is cut short, such as `tru`, is noticed only at the character after it.
    let is_cut_short = error.to_string().starts_with("expected ident") || text[at..].starts_with('\n');
    if is_cut_short { text.floor_char_boundary(at.saturating_sub(1)) } else { at }
}

fn last_character(text: &str) -> (usize, usize) {
    let end = text.trim_end().len();
    (text.floor_char_boundary(end.saturating_sub(1)), end)
}

/// The word or number around an offset, or else the one character there.
fn word_at(text: &str, offset: usize) -> (usize, usize) {
    let in_word = |character: char| character.is_alphanumeric() || "_-+.".contains(character);
    let (before, rest) = text.split_at(offset);
    match rest.len() - rest.trim_start_matches(in_word).len() {
        0 => (offset, text.ceil_char_boundary(offset + 1)),
        length => (before.trim_end_matches(in_word).len(), offset + length),
    }
}
