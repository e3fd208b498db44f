//! Tests that run the binary or use the library, as one program to keep link time down.

mod arguments;
mod docs;
mod examples;
mod json;
mod library;
mod run;
mod stopping;
mod text;
