//! A small declarative language for constraint problems, and its solver.
#![allow(dead_code, unused_imports)]

mod backtrack;
mod check;
mod compile;
mod data;
mod diagnostic;
mod graph;
mod input;
mod search;
mod syntax;
mod value;
