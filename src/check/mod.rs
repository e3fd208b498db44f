//! Resolves names and checks types, without data.

pub(crate) mod ir;
