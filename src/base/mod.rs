//! What every other folder may use: texts and diagnostics, stopping, effort and parameters.

pub(crate) mod calendar;
pub(crate) mod clock;
mod control;
pub(crate) mod diagnostic;
mod files;
mod gcd;
pub(crate) mod input;
mod interleaver;
mod ledger;
mod params;
pub(crate) mod stack;

pub(crate) use control::{Control, cores};
pub use files::{Files, MemoryFiles};
pub(crate) use gcd::greatest_common_divisor;
pub(crate) use interleaver::{EffortBudget, Interleaver};
pub(crate) use ledger::Ledger;
pub use ledger::MethodTotals;
pub use params::Parameter;
pub(crate) use params::*;
