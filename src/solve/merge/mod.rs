//! Joins the saved results of shards into the result of the whole search. It needs no model.

mod combine;
mod error;
mod saved;
mod share;
mod validate_shards;

use std::num::NonZeroU64;

use crate::base::diagnostic::{Diag, FileId, Sources};
pub(crate) use combine::Combined;
use error::{Flaw, MergeError};

/// `limit` may lower the number of solutions that the shards were asked for. Gives `None` after an error,
/// also one that `diagnostics` holds already.
pub(crate) fn merge<'a>(
    files: &[FileId],
    sources: &'a Sources,
    limit: Option<NonZeroU64>,
    diagnostics: &mut Vec<Diag>,
) -> Option<Combined<'a>> {
    let (mut shards, mut errors) = (Vec::new(), Vec::new());
    for &file in files {
        errors.extend(saved::read(sources.name(file), sources.text(file), &mut shards).err());
    }
    shards.sort_by_key(|shard| shard.label.index);
    // The results that could be read tell which shards to run again. One in a newer format needs no new run.
    let is_newer = |error: &MergeError| matches!(error, MergeError::Flawed { flaw: Flaw::Newer(_), .. });
    if !shards.is_empty() && !errors.iter().any(is_newer) {
        errors.extend(validate_shards::validate_shards(&shards));
    }
    let is_one_search =
        errors.iter().all(|it| matches!(it, MergeError::Flawed { .. } | MergeError::Missing { .. }));
    diagnostics.extend(errors.into_iter().map(MergeError::diagnostic));
    let unfinished = combine::unfinished(&shards);
    if is_one_search && !unfinished.is_empty() {
        diagnostics.push(error::unfinished(&unfinished));
    }
    if diagnostics.iter().any(Diag::is_error) {
        return None;
    }
    let merged = combine::combine(&shards, limit);
    if !merged.undercounted.is_empty() {
        diagnostics.push(error::undercounted(&merged.undercounted));
    }
    Some(merged)
}
