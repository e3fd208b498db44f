//! A small declarative language for constraint problems, and its solver.
//!
//! A [`Loader`] turns a model and its data into a [`Model`], which is solved with a callback:
//!
//! ```
//! use std::ops::ControlFlow;
//!
//! use cspc::{Loader, Options, Solutions, Status, Value};
//!
//! let text = "param total: int; var x, y: 1..9; constraint x + y == total; maximize x * y;";
//! let model = Loader::text("split.csp", text).define("total", 7).load()?;
//!
//! let mut options = Options::default();
//! options.solutions = Solutions::All;
//! let mut choices = Vec::new();
//! let summary = model.solve(&options, |solution| {
//!     if let Some(&Value::Int(x)) = solution.value("x") {
//!         choices.push(x);
//!     }
//!     ControlFlow::Continue(())
//! })?;
//!
//! choices.sort();
//! assert_eq!(choices, [3, 4]);
//! assert_eq!(summary.status(), Status::Optimal);
//! assert_eq!(summary.objective(), [12]);
//! # Ok::<(), cspc::Error>(())
//! ```
//!
//! A model can also be [searched](Model::search) for improving solutions, [traced](Model::trace),
//! [explained](Model::explain), [verified](Model::verify), [compared](Model::compare) and read as a
//! [factor graph](Model::factors). [`report`] writes each result in the formats of the `cspc` command.

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuide;

mod api;
mod base;
#[cfg(feature = "cli")]
mod cli;
mod engines;
mod formats;
mod graph;
mod lang;
mod lp;
#[cfg(feature = "cli")]
mod lsp;
mod presolve;
pub mod report;
pub mod request;
mod solve;

pub use api::*;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run_command_line;
