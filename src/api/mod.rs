//! All that a front end can do. Only plain data from the folders below shows in it.

mod cancel;
mod citation;
mod compare;
mod error;
mod excerpt;
mod explain;
mod file_kind;
mod graph;
mod listing;
mod loader;
mod merge;
mod model;
mod options;
mod problem;
mod render;
mod search;
mod serialize;
mod solution;
mod summary;
pub(crate) mod text;
mod trace;
mod value;
mod verify;
mod why;

pub use cancel::Cancel;
pub use citation::{BrokenPreference, Citation};
pub use compare::{Trial, TrialEnd};
pub use error::{Diagnostic, Error, Location};
pub use explain::{Explanation, Shortfall};
pub use file_kind::FileKind;
pub use graph::{FactorKind, FactorNode, VariableNode};
pub use listing::DataEntry;
pub use loader::{CheckedModel, Loader};
pub use merge::{Merged, merge};
pub use model::Model;
pub use options::{EngineKind, Options, Parameters, Solutions, Textbook};
pub use render::{Palette, render_diagnostics};
pub use solution::{Change, Found, Solution};
pub use summary::Summary;
pub use trace::{StepKind, TraceStep};
pub use value::{Array, Axis, Value};
pub use verify::{Verification, Violation, ViolationKind};

pub use why::{Answer, Case, Why};

pub use crate::base::calendar::{Calendar, Moment};
pub use crate::base::diagnostic::Code;
pub use crate::base::input::Input;
pub use crate::base::{Files, MethodTotals, Parameter};
pub use crate::lang::compile::ChangeLimit;
pub use crate::solve::shard::Shard;
pub use crate::solve::{Role, Score, Status, Timer, Weight};
