//! Values in JSON, in the forms that data files take.

use std::io::{self, Write};
use std::sync::Arc;

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::printable::is_command;
use crate::lang::value::{Set, Shape, Value};

pub(super) fn write_json(out: &mut dyn Write, value: &(impl Serialize + ?Sized)) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, OneLine))?)
}

/// One line with a space after each `,` and `:`, and with escapes for all that commands a terminal.
struct OneLine;

impl Formatter for OneLine {
    fn begin_array_value<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if first { Ok(()) } else { out.write_all(b", ") }
    }

    fn begin_object_key<W: Write + ?Sized>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: Write + ?Sized>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }

    fn write_string_fragment<W: Write + ?Sized>(&mut self, out: &mut W, mut text: &str) -> io::Result<()> {
        while let Some((at, command)) = text.char_indices().find(|&(_, character)| is_command(character)) {
            write!(out, "{}\\u{:04x}", &text[..at], u32::from(command))?;
            text = &text[at + command.len_utf8()..];
        }
        out.write_all(text.as_bytes())
    }
}

/// An object with these names and values, in order.
pub(super) struct Fields<'a, Name>(pub(super) &'a [(Name, Value)]);

impl<Name: Serialize> Serialize for Fields<'_, Name> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(holds) => serializer.serialize_bool(*holds),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::Real(value) => serializer.serialize_f64(*value),
            Self::Str(text) => serializer.serialize_str(text),
            Self::Member(enumeration, ordinal) => serializer.serialize_str(enumeration.member_name(*ordinal)),
            Self::Tuple(parts) => serializer.collect_seq(parts.iter()),
            Self::Set(set) => serializer.collect_seq(set.iter()),
            Self::Array(array) => match &*array.shape {
                Shape::Dense(sets) => Dense { sets, items: &array.items }.serialize(serializer),
                Shape::Sparse { rank, keys } => {
                    let rows = keys.chunks(*rank).zip(&array.items);
                    serializer.collect_seq(rows.map(|(key, item)| SparseRow { key, item }))
                }
            },
            Self::Undefined | Self::Symbolic(_) => serializer.serialize_none(),
        }
    }
}

/// The part of a dense array that is left when its first indexes are fixed.
struct Dense<'a> {
    sets: &'a [Arc<Set>],
    items: &'a [Value],
}

impl Serialize for Dense<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some((first, sets)) = self.sets.split_first() else { return self.items[0].serialize(serializer) };
        let length = first.len() as usize;
        let stride = self.items.len().checked_div(length).unwrap_or(0);
        let parts =
            (0..length).map(|position| Dense { sets, items: &self.items[position * stride..][..stride] });
        if first.counts_from_one() {
            serializer.collect_seq(parts)
        } else {
            serializer.collect_map(first.iter().map(|index| index.to_string()).zip(parts))
        }
    }
}

struct SparseRow<'a> {
    key: &'a [Value],
    item: &'a Value,
}

impl Serialize for SparseRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.key.iter().chain([self.item]))
    }
}
