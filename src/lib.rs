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

mod api;
mod base;
mod cli;
mod engines;
mod formats;
mod graph;
mod lang;
mod lp;
mod presolve;
mod report;
mod solve;

#[doc(hidden)]
pub use api::solve_foreign;
pub use api::{
    Array, Cancel, Diagnostic, Error, Loader, Location, Model, Options, Solution, Solutions, Summary, Value,
};
#[doc(hidden)]
pub use cli::run_command_line;
pub use solve::Status;
