//! Linear programming, with no knowledge of search.

mod simplex;

pub(crate) use simplex::{LpStatus, Simplex};
