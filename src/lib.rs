//! A small declarative language for constraint problems, and its solver.
#![allow(dead_code, unused_imports)]

mod backtrack;
mod check;
mod diagnostic;
mod graph;
mod search;
mod syntax;
mod value;
