//! Why results cannot be merged.

use thiserror::Error;

use crate::base::diagnostic::{Code, Diag};
use crate::solve::shard::FORMAT;

/// What is wrong with one file.
#[derive(Debug, Error)]
pub(super) enum Flaw {
    #[error("is empty")]
    Empty,
    #[error("is cut short")]
    CutShort,
    #[error("is not JSON: {0}")]
    NotJson(String),
    #[error("is in JSON Lines")]
    JsonLines,
    #[error("is not the result of a shard")]
    NotAShard,
    #[error("is damaged: {0}")]
    Damaged(String),
    #[error("holds an error: {0}")]
    Failed(String),
    #[error("is from a run that had no `--shard`, or was stopped before it had read the model")]
    StoppedEarly,
    #[error("has format {0}, and this cspc reads formats up to {FORMAT}")]
    Newer(u64),
}

#[derive(Debug, Error)]
pub(super) enum MergeError {
    #[error("`{file}` {flaw}")]
    Flawed { file: String, flaw: Flaw },
    #[error("`{file}` does not belong with `{other}`: {difference}")]
    Mismatched { file: String, other: String, difference: String },
    #[error("shard {index} is given more than once, in `{}` and in `{}`", files[0], files[1])]
    Repeated { index: u32, files: [String; 2] },
    #[error("there is no result for {} of {of}", shards(indexes))]
    Missing { indexes: Vec<u32>, of: u32 },
}

impl MergeError {
    pub(super) fn diagnostic(self) -> Diag {
        let (code, help) = match &self {
            Self::Flawed { flaw, .. } => match flaw {
                Flaw::Empty | Flaw::CutShort => (
                    Code("invalid-shard"),
                    "its run may have been killed, or may still be going; run it again",
                ),
                Flaw::NotJson(_) | Flaw::JsonLines | Flaw::NotAShard | Flaw::Damaged(_) => {
                    (Code("invalid-shard"), "give what `cspc solve --shard K/N --format json` printed")
                }
                Flaw::Failed(_) => (Code("failed-shard"), "mend the cause, and run that shard again"),
                Flaw::StoppedEarly => (Code("failed-shard"), "run that shard again, with more time"),
                Flaw::Newer(_) => (Code("newer-shard"), "merge with the version of cspc that wrote it"),
            },
            Self::Mismatched { .. } => (
                Code("mismatched-shard"),
                "run every shard with the same cspc, files and arguments, apart from K",
            ),
            Self::Repeated { .. } => (Code("repeated-shard"), "give one result for each shard"),
            Self::Missing { .. } => (Code("missing-shard"), "run what is missing, and merge all the results"),
        };
        Diag::error(code, self.to_string()).help(help)
    }
}

pub(super) fn unfinished(indexes: &[u32]) -> Diag {
    let message = format!("{} did not finish, so the result is not complete", shards(indexes));
    Diag::warning(Code("unfinished-shard"), message)
        .help("run it again with more time, and without `--engine local`, which proves nothing")
}

pub(super) fn undercounted(indexes: &[u32]) -> Diag {
    let message = format!(
        "more solutions of {} may tie with the heaviest than the results show, so the count is a lower limit",
        shards(indexes)
    );
    Diag::warning(Code("uncounted-ties"), message).help("solve the model in one run, without `--shard`")
}

/// Such as `shard 3` or `shards 1-4,9`, a list that `sbatch --array` takes. The indexes ascend.
fn shards(indexes: &[u32]) -> String {
    let runs = indexes.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    format!("shard{} {}", if indexes.len() == 1 { "" } else { "s" }, runs.collect::<Vec<_>>().join(","))
}
