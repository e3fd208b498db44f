//! Checks that results are the shards of one search, each exactly once.

use super::error::MergeError;
use super::saved::ShardResult;
use crate::solve::shard::ShardLabel;

/// `shards` is not empty, and ascends by index.
pub(super) fn validate_shards(shards: &[ShardResult<'_>]) -> Vec<MergeError> {
    let usual = usual(shards);
    let mismatch = |shard: &ShardResult<'_>| {
        let difference = difference(&shard.label, &usual.label)?;
        Some(MergeError::Mismatched { file: shard.file.to_owned(), other: usual.file.to_owned(), difference })
    };
    let mut errors: Vec<_> = shards.iter().filter_map(mismatch).collect();
    if !errors.is_empty() {
        return errors;
    }
    let of = usual.label.of;
    for same in shards.chunk_by(|a, b| a.label.index == b.label.index).filter(|same| same.len() > 1) {
        let files = [&same[0], &same[1]].map(|shard| shard.file.to_owned());
        errors.push(MergeError::Repeated { index: same[0].label.index, files });
    }
    let is_missing = |index: &u32| shards.binary_search_by_key(index, |shard| shard.label.index).is_err();
    let indexes: Vec<_> = (1..=of).filter(is_missing).collect();
    errors.extend((!indexes.is_empty()).then_some(MergeError::Missing { indexes, of }));
    errors
}

/// One that agrees with most of the others, if any does, so that a stray file gets the blame.
/// This is the majority vote of Boyer and Moore (1991).
fn usual<'s, 'a>(shards: &'s [ShardResult<'a>]) -> &'s ShardResult<'a> {
    let (mut leader, mut lead) = (&shards[0], 0);
    for shard in shards {
        if lead == 0 {
            leader = shard;
        }
        lead += if difference(&shard.label, &leader.label).is_none() { 1 } else { -1 };
    }
    leader
}

fn difference(one: &ShardLabel, other: &ShardLabel) -> Option<String> {
    if (&one.model, &one.objectives, one.weighted) != (&other.model, &other.objectives, other.weighted) {
        Some("their models or their data differ".to_owned())
    } else if one.of != other.of {
        Some(format!("it is one of {} shards, not of {}", one.of, other.of))
    } else if (one.limit, one.count_only) != (other.limit, other.count_only) {
        Some(format!("it answers `{}`, not `{}`", question(one), question(other)))
    } else if (one.method, &one.split) != (other.method, &other.split) {
        Some("they come from versions of cspc that split this model differently".to_owned())
    } else {
        None
    }
}

fn question(label: &ShardLabel) -> String {
    match (label.count_only, label.limit) {
        (true, None) => "--count".to_owned(),
        (true, Some(limit)) => format!("--count -n {limit}"),
        (false, None) => "--all".to_owned(),
        (false, Some(limit)) => format!("-n {limit}"),
    }
}
