//! Reads what `solve --shard --format json` wrote.

use std::time::Duration;

use num_bigint::BigUint;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;

use super::error::{Flaw, MergeError};
use crate::engines::Statistics;
use crate::graph::Unit;
use crate::solve::shard::{FORMAT, Shard, ShardLabel};
use crate::solve::{Outcome, Score, Status, Weight};

/// One shard's result, whose parts agree with each other.
pub(super) struct ShardResult<'a> {
    pub(super) file: &'a str,
    pub(super) label: ShardLabel,
    pub(super) outcome: Outcome,
    /// Objects, as they were written.
    pub(super) solutions: Vec<&'a RawValue>,
    pub(super) warnings: Vec<SavedDiagnostic>,
    pub(super) size: (usize, usize),
    pub(super) loading: Duration,
    pub(super) total: Duration,
}

/// What says how the rest is to be read.
#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "type")]
    line_type: Option<IgnoredAny>,
    status: Option<String>,
    shard: Option<Version>,
    #[serde(default)]
    diagnostics: Vec<SavedDiagnostic>,
}

#[derive(Deserialize)]
struct Version {
    format: u64,
}

/// A diagnostic as JSON holds it.
#[derive(Clone, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub(crate) struct SavedDiagnostic {
    severity: String,
    pub(crate) code: String,
    pub(crate) message: String,
    pub(crate) help: Option<String>,
    pub(crate) file: Option<String>,
    pub(crate) line: Option<usize>,
    pub(crate) column: Option<usize>,
}

#[derive(Deserialize)]
struct Contents<'a> {
    shard: ShardLabel,
    status: String,
    complete: bool,
    /// It may have any number of digits.
    #[serde(borrow)]
    count: &'a RawValue,
    #[serde(borrow)]
    solutions: Vec<&'a RawValue>,
    #[serde(default)]
    objective: Vec<serde_json::Value>,
    log10_weight: Option<f64>,
    weight: Option<f64>,
    bound: Option<serde_json::Value>,
    stats: Totals,
}

#[derive(Deserialize)]
struct Totals {
    operations: u64,
    variables: usize,
    factors: usize,
    load_seconds: f64,
    seconds: f64,
}

/// A file holds one result, or several in a row. Gives its first flaw, but reads on as far as it can.
pub(super) fn read<'a>(
    file: &'a str,
    text: &'a str,
    shards: &mut Vec<ShardResult<'a>>,
) -> Result<(), MergeError> {
    let flawed = |flaw| MergeError::Flawed { file: file.to_owned(), flaw };
    if text.trim().is_empty() {
        return Err(flawed(Flaw::Empty));
    }
    let mut first_flaw = None;
    for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
        let unreadable = |error: serde_json::Error| {
            if error.is_eof() { Flaw::CutShort } else { Flaw::NotJson(error.to_string()) }
        };
        match document.map_err(unreadable).and_then(|document| result(file, document.get())) {
            Ok(saved) => shards.push(saved),
            Err(flaw) => first_flaw = first_flaw.or(Some(flaw)),
        }
    }
    first_flaw.map_or(Ok(()), |flaw| Err(flawed(flaw)))
}

fn result<'a>(file: &'a str, document: &'a str) -> Result<ShardResult<'a>, Flaw> {
    let warnings = open_envelope(document)?;
    let contents: Contents<'a> = serde_json::from_str(document).map_err(|error| {
        // The position counts from the start of this result, and not of the file.
        Flaw::Damaged(error.to_string().split(" at line ").next().unwrap_or_default().to_owned())
    })?;
    let damaged = |what: &str| Flaw::Damaged(what.to_owned());
    let Contents { shard: label, complete, solutions, objective, bound, stats, .. } = contents;
    let statuses = [Status::Satisfiable, Status::Optimal, Status::Unsatisfiable, Status::Unknown];
    let status = statuses.into_iter().find(|it| it.name() == contents.status);
    let status = status.ok_or_else(|| damaged("its `status` is not one that `solve` gives"))?;
    let count = contents.count.get().parse().map_err(|_| damaged("its `count` is not a whole number"))?;
    let weight = contents.log10_weight.map(|log10| Weight { log10, value: contents.weight });
    let statistics = Statistics { operations: stats.operations, ..Statistics::default() };
    let whole = |value: serde_json::Value| {
        value.as_i64().ok_or_else(|| damaged("its objective or its bound is not a whole number"))
    };
    let (score, bound) = match &label.counts {
        Some(counts)
            if counts.units.len() != label.objectives.len()
                || counts.units.iter().any(|it| matches!(it, Unit::Part(..=0))) =>
        {
            return Err(damaged("its units do not fit its objectives"));
        }
        Some(counts) if counts.objective.len() == counts.units.len() => {
            (Score::new(counts.objective.clone(), &counts.units, weight), counts.bound)
        }
        Some(counts) => (Score::default(), counts.bound),
        None => (
            Score::new(objective.into_iter().map(whole).collect::<Result<_, _>>()?, &[], weight),
            bound.map(whole).transpose()?,
        ),
    };
    let outcome = Outcome { status, complete, count, score, bound, engine: None, statistics };
    let time = |seconds| Duration::try_from_secs_f64(seconds).map_err(|_| damaged("a time is out of range"));
    let (loading, total) = (time(stats.load_seconds)?, time(stats.seconds)?);
    let size = (stats.variables, stats.factors);
    let saved = ShardResult { file, label, outcome, solutions, warnings, size, loading, total };
    saved.contradiction().map_or(Ok(saved), |what| Err(damaged(what)))
}

/// Gives the warnings of a result that can be read.
fn open_envelope(document: &str) -> Result<Vec<SavedDiagnostic>, Flaw> {
    let envelope = serde_json::from_str(document).ok().filter(|_| document.starts_with('{'));
    let Envelope { line_type, status, shard, diagnostics } = envelope.ok_or(Flaw::NotAShard)?;
    match (shard, status.as_deref()) {
        _ if line_type.is_some() => Err(Flaw::JsonLines),
        (Some(Version { format }), _) if format > FORMAT => Err(Flaw::Newer(format)),
        (_, Some("error")) => {
            let first = diagnostics.into_iter().find(|note| note.severity == "error");
            Err(Flaw::Failed(first.map_or_else(|| "no cause is given".to_owned(), |note| note.message)))
        }
        (Some(Version { format: 1.. }), _) => Ok(diagnostics),
        (None, Some("unknown")) => Err(Flaw::StoppedEarly),
        _ => Err(Flaw::NotAShard),
    }
}

impl ShardResult<'_> {
    pub(super) fn is_unfinished(&self) -> bool {
        !self.outcome.is_finished(self.label.wanted())
    }

    fn contradiction(&self) -> Option<&'static str> {
        let (label, Outcome { status, complete, count, score, .. }) = (&self.label, &self.outcome);
        let is_solved = *count != BigUint::ZERO;
        let status_fits = match status {
            Status::Satisfiable => is_solved && !(label.optimizes() && *complete),
            Status::Optimal => is_solved && label.optimizes(),
            Status::Unsatisfiable => !is_solved && *complete,
            Status::Unknown => !is_solved && !complete,
        };
        let scores = if is_solved { (label.objectives.len(), label.weighted) } else { (0, false) };
        let listed = if label.count_only { &BigUint::ZERO } else { count };
        let rules = [
            (Shard::new(label.index, label.of).is_some(), "its `index` and `of` name no shard"),
            (status_fits, "its `status` does not fit its `count` and `complete`"),
            (
                (score.ranks().count(), score.weight.is_some()) == scores,
                "its objective does not fit its `shard`",
            ),
            (*listed == self.solutions.len().into(), "its `count` is not the number of its `solutions`"),
            (self.solutions.iter().all(|it| it.get().starts_with('{')), "a solution is not an object"),
        ];
        rules.into_iter().find(|(holds, _)| !holds).map(|(_, what)| what)
    }
}
