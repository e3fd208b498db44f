//! Tests that run the binary or use the library, as one program to keep link time down.

mod arguments;
#[path = "../../src/graph/random/choices.rs"]
#[expect(dead_code, reason = "the unit tests use the rest")]
mod choices;
mod compare;
mod csv_output;
mod data;
mod diagnostics;
mod docs;
mod examples;
mod explain;
mod flatzinc;
mod formatting;
mod graph;
mod hint;
mod inference;
mod json;
mod library;
mod limits;
mod local;
mod merge;
mod mutations;
mod planning;
mod puzzles;
mod run;
mod shards;
mod stopping;
mod text;
mod trace;
#[cfg(unix)]
mod transcripts;
mod verify;
mod weighted;
