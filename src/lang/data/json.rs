//! Reads JSON into a document. `serde_json` hands over each value as a slice of the text, which is its place.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::DEPTH_LIMIT;
use super::document::{DataTree, NodeForm};
use super::error::SourceError;
use crate::base::diagnostic::{FileId, Span};

pub(super) fn read(file: FileId, text: &str) -> Result<DataTree, SourceError> {
    read_part(file, text, 0..text.len())
}

pub(super) fn read_part(file: FileId, text: &str, part: Range<usize>) -> Result<DataTree, SourceError> {
    let mut reader = JsonReader { file, text, document: DataTree::new(file) };
    let part = &text[part];
    let root = serde_json::from_str(part).map_err(|error| reader.malformed(part, &error))?;
    reader.value(root, NodeForm::Quoted, 0)?;
    Ok(reader.document)
}

struct JsonReader<'a> {
    file: FileId,
    text: &'a str,
    document: DataTree,
}

impl JsonReader<'_> {
    /// The place of a slice of the text.
    fn span(&self, slice: &str) -> Span {
        let start = slice.as_ptr().addr() - self.text.as_ptr().addr();
        Span::new(self.file, start, start + slice.len())
    }

    /// A string is added in the form `string`.
    fn value(&mut self, value: &RawValue, string: NodeForm, depth: usize) -> Result<(), SourceError> {
        let written = value.get();
        let span = self.span(written);
        match written.as_bytes()[0] {
            b'[' | b'{' if depth == DEPTH_LIMIT => {
                return Err(SourceError::TooDeep { span: self.span(&written[..1]) });
            }
            bracket @ (b'[' | b'{') => {
                let items = serde_json::Deserializer::from_str(written).deserialize_any(RawItems);
                let items = items.map_err(|error| self.malformed(written, &error))?;
                let node = self
                    .document
                    .open(if bracket == b'{' { NodeForm::Object } else { NodeForm::List }, span.start);
                for (at, item) in items.into_iter().enumerate() {
                    let is_key = bracket == b'{' && at % 2 == 0;
                    self.value(item, if is_key { NodeForm::Word } else { NodeForm::Quoted }, depth + 1)?;
                }
                self.document.close(node, span.end);
            }
            b'"' if written.is_ascii() && !written.contains('\\') => self.document.push_written(string, span),
            b'"' => {
                let decoded: String = serde_json::from_str(written).map_err(|_| SourceError::Json {
                    span,
                    cause: "a `\\u` escape in this string is half of a character".to_owned(),
                    fix: "write the character itself, or both halves of its surrogate pair",
                })?;
                self.document.push_text(string, span, &decoded);
            }
            b't' | b'f' => self.document.push_written(NodeForm::Bool, span),
            b'n' => self.document.push_written(NodeForm::Null, span),
            _ => self.document.push_written(NodeForm::Number, span),
        }
        Ok(())
    }

    /// The parser's own complaint, at the character where it stopped.
    fn malformed(&self, part: &str, error: &serde_json::Error) -> SourceError {
        let line: usize = part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let start =
            part.floor_char_boundary((line + error.column()).min(part.trim_end().len()).saturating_sub(1));
        let found = &part[start..part.ceil_char_boundary(start + 1)];
        let fix = match found {
            _ if error.is_eof() => "write an object such as {\"n\": 8}, and close every string, `[` and `{`",
            "]" | "}" if part[..start].trim_end().ends_with(',') => "remove the comma after the last item",
            "/" | "#" | "%" => "JSON has no comments; remove this one",
            "'" | "“" | "”" | "‘" | "’" => "use straight double quotes: \"",
            _ => "write JSON as in {\"n\": 0.5, \"on\": true, \"names\": [\"a\", \"b\"]}",
        };
        let place = format!(" at line {} column {}", error.line(), error.column());
        SourceError::Json { span: self.span(found), cause: error.to_string().replace(&place, ""), fix }
    }
}

/// Collects the items of a list, or the keys and values of an object in turn.
struct RawItems;

impl<'a> Visitor<'a> for RawItems {
    type Value = Vec<&'a RawValue>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a list or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| list.next_element().transpose()).collect()
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let mut items = Vec::new();
        while let Some((key, value)) = object.next_entry::<&RawValue, &RawValue>()? {
            items.extend([key, value]);
        }
        Ok(items)
    }
}
