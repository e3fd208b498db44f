//! Evaluates constants, unrolls loops and builds the factor graph.
//!
//! One evaluator does all of it. A value that depends on variables is a `Val::Symbolic`, and operating
//! on one adds to the graph. Outputs run through the same evaluator, with every variable replaced by its value.
//!
//! Files import only from earlier ones: `limits` with `error`, `index_cache`, `evaluator`, the operations (a file for
//! each kind, with `evaluate` to walk an expression), `origins`, `compiled`, `compiler`, and then the statements.

mod aggregates;
mod arithmetic;
mod assignment;
mod builtins;
mod calendar;
mod collections;
mod compare;
mod compiled;
mod compiler;
mod convert;
mod declarations;
mod error;
mod evaluate;
mod evaluator;
mod exact;
mod globals;
mod index;
mod index_cache;
mod inexact;
mod limits;
mod loops;
mod membership;

mod near;
mod order;
mod origins;
mod outputs;
mod penalties;
mod rounds;
mod rules;
mod sequences;
mod statements;
mod strings;
mod terms;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use assignment::{Assignment, Blamed};
pub(crate) use compiled::Compiled;
pub(crate) use compiler::{MissingData, compile};
pub use near::ChangeLimit;
pub(crate) use near::ChangedValue;
pub(crate) use origins::Cited;
pub(crate) use statements::Incomplete;
