//! Joins the saved results of shards.

use std::num::NonZeroU64;
use std::time::Duration;

use super::error::SharedTexts;
use super::loader::check_stdin;
use super::{Code, Diagnostic, Error, Input, Location, Summary};
use crate::base::diagnostic::Sources;
use crate::solve;

/// The result of a whole search, worked out from those of its shards.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Merged {
    /// Its warnings are those of the shards, each once, and then those of the merging.
    pub summary: Summary,
    /// JSON objects on one line each, as their shards wrote them. With no model at hand, they cannot be typed.
    pub solutions: Vec<String>,
    /// Whether there is one solution, which is the best so far and not proved optimal.
    pub is_unproved: bool,
    /// Whether more than one solution was asked for.
    pub is_listing: bool,
    /// The time that the shards took to load, summed.
    pub loading: Duration,
    /// The whole of their time, summed.
    pub total: Duration,
}

/// Reads what each shard of one search wrote as JSON. `limit` may lower the number of solutions that they were asked for.
///
/// # Errors
/// A result is missing, repeated or damaged, or belongs to another search.
pub fn merge(results: &[Input], limit: Option<NonZeroU64>) -> Result<Merged, Error> {
    if results.is_empty() {
        return Err(Error::invalid_argument("there are no results to merge", "give one for each shard"));
    }
    check_stdin(results.iter(), "give `-` once; it may hold several results in a row")?;
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let read = |input: &Input| input.read(&mut sources).map_err(|error| diagnostics.push(error)).ok();
    let files: Vec<_> = results.iter().filter_map(read).collect();
    let texts = SharedTexts(sources.into());
    let Some(whole) = solve::merge::merge(&files, &texts.0, limit, &mut diagnostics) else {
        return Err(texts.error(diagnostics));
    };
    let saved = whole.warnings.into_iter().map(|saved| {
        let place = saved.file.zip(saved.line).zip(saved.column);
        let location =
            place.map(|((file, line), column)| Location { file, line, column, sheet: None, cell: None });
        // A code lives as long as the program, and this one may be of another release.
        Diagnostic {
            help: saved.help,
            location,
            ..Diagnostic::warning(Code(saved.code.leak()), saved.message)
        }
    });
    let summary = Summary {
        outcome: whole.outcome,
        wanted: whole.wanted,
        is_stopped: !whole.unfinished.is_empty(),
        is_ranked: false,

        size: whole.size,
        unit: whole.unit,
        methods: Vec::new(),
        label: None,
        warnings: saved.chain(texts.attach(diagnostics)).collect(),
    };
    Ok(Merged {
        summary,
        // Another program may have laid the file out. No JSON string holds a line break.
        solutions: whole.solutions.iter().map(|json| json.get().lines().map(str::trim).collect()).collect(),
        is_unproved: whole.is_unproved,
        is_listing: !whole.wanted.is_one(),
        loading: whole.loading,
        total: whole.total,
    })
}
