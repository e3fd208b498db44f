//! The factor graph: variables, domains, factors, where each came from, and what each means.

mod expr;
mod int_set;

pub(crate) use expr::*;
pub(crate) use int_set::IntSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct VarId(pub(crate) u32);
