//! Reads the text of a model into a syntax tree, and recovers from its errors.

pub(crate) mod ast;
