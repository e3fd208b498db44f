//! Values in JSON, in the forms that data files take.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::lang::value::{Set, Shape, Val};

impl Serialize for super::Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(holds) => serializer.serialize_bool(*holds),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::Real(value) => serializer.serialize_f64(*value),
            Self::String(text) | Self::Member(text) => serializer.serialize_str(text),
            Self::Moment(moment) => serializer.collect_str(moment),
            Self::Record(parts) => serializer.collect_map(parts.iter().map(|(name, part)| (name, part))),
            Self::Tuple(parts) | Self::Set(parts) => serializer.collect_seq(parts),
            Self::Array(array) => Val::Array(Arc::clone(&array.shared)).serialize(serializer),
            Self::Undefined => serializer.serialize_none(),
        }
    }
}

/// The elements of an array are written from the compiler's own values, with no copy.
impl Serialize for Val {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(holds) => serializer.serialize_bool(*holds),
            Self::Int(value) => serializer.serialize_i64(*value),
            Self::Real(value) => serializer.serialize_f64(*value),
            Self::Exact(_) => self.as_real().serialize(serializer),
            Self::Moment(moment) => serializer.collect_str(moment),
            Self::Record(record) => serializer.collect_map(record.0.iter().zip(&record.1)),
            Self::Str(text) => serializer.serialize_str(text),
            Self::Member(enumeration, ordinal) => serializer.serialize_str(enumeration.member_name(*ordinal)),
            Self::Tuple(parts) => serializer.collect_seq(parts.iter()),
            Self::Set(set) => serializer.collect_seq(set.iter()),
            Self::Array(array) => match &*array.shape {
                Shape::Dense(sets) => DensePart { sets, items: &array.items }.serialize(serializer),
                Shape::Sparse { rank, keys } => {
                    let rows = keys.chunks(*rank).zip(&array.items);
                    serializer.collect_seq(rows.map(|(key, item)| Vec::from_iter(key.iter().chain([item]))))
                }
            },
            Self::Undefined | Self::Symbolic(_) => serializer.serialize_none(),
        }
    }
}

/// The part of a dense array that is left when its first indexes are fixed.
struct DensePart<'a> {
    sets: &'a [Arc<Set>],
    items: &'a [Val],
}

impl Serialize for DensePart<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some((first, sets)) = self.sets.split_first() else { return self.items[0].serialize(serializer) };
        let length = first.len() as usize;
        let stride = self.items.len().checked_div(length).unwrap_or(0);
        let parts =
            (0..length).map(|position| DensePart { sets, items: &self.items[position * stride..][..stride] });
        if first.counts_from_one() {
            serializer.collect_seq(parts)
        } else {
            serializer.collect_map(first.iter().map(|index| index.to_string()).zip(parts))
        }
    }
}
