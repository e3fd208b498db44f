//! The library's public face. No type from the rest of the crate shows in it, except `Status`.

mod cancel;
mod error;
mod fuzzing;
mod loader;
mod model;
mod options;
mod solution;

pub use cancel::Cancel;
pub use error::{Diagnostic, Error, Location};
pub use fuzzing::solve_foreign;
pub use loader::Loader;
pub use model::{Model, Summary};
pub use options::{Options, Solutions};
pub use solution::{Array, Solution, Value};
