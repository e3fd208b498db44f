//! Joins the saved results of shards into the result of the whole search. It needs no model.

mod combine;
mod error;
mod roll;
mod saved;

use std::num::NonZeroU64;

use crate::diagnostic::{Diagnostic, FileId, Sources};
pub(crate) use combine::Merged;
use error::MergeError;

/// `limit` may lower the number of solutions that the shards were asked for. Gives `None` after an error.
pub(crate) fn merge<'a>(
    files: &[FileId],
    sources: &'a Sources,
    limit: Option<NonZeroU64>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Merged<'a>> {
    let (mut shards, mut errors) = (Vec::new(), Vec::new());
    for &file in files {
        errors.extend(saved::read(sources.name(file), sources.text(file), &mut shards).err());
    }
    // A file that cannot be read is not also a missing shard.
    if errors.is_empty() {
        shards.sort_by_key(|shard| shard.label.index);
        errors = roll::call(&shards);
    }
    if !errors.is_empty() {
        diagnostics.extend(errors.into_iter().map(MergeError::diagnostic));
        return None;
    }
    let merged = combine::combine(&shards, limit);
    if !merged.unfinished.is_empty() {
        diagnostics.push(error::unfinished(&merged.unfinished));
    }
    Some(merged)
}
