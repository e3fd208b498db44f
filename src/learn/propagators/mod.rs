//! Constraints that clauses and linear inequalities cannot express well, one to a file.

#[cfg(test)]
mod harness;

mod all_different;
mod at_most_one;
mod backoff;
mod circuit;
mod hall;
mod inverse;
mod not_equal;
mod operand;
mod regular;
mod table;

pub(super) use all_different::all_different;
pub(super) use circuit::{circuit, subcircuit};
pub(super) use inverse::inverse;
pub(super) use not_equal::not_equal;
pub(super) use regular::regular;
pub(super) use table::table;
