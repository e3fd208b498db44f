//! The ways in which an engine can contradict the graph. Each is a bug in the engine.

use thiserror::Error;

use crate::base::diagnostic::{Code, Diag};

#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub(super) enum EngineFault {
    #[error("the search gave an assignment that is not a solution")]
    NotASolution,
    #[error("the search called a solution an improvement, though an earlier one is better")]
    NoImprovement,
    #[error("the search gave a solution that does not tie with its optimum")]
    NoTie,
    #[error("the search proved an optimum, and then found no solution that reaches it")]
    OptimumLost,
}

impl From<EngineFault> for Diag {
    fn from(fault: EngineFault) -> Self {
        Self::error(Code("internal-error"), format!("internal error: {fault}")).help(
            "this is a bug in cspc, so please report it with the model; another `--engine` may avoid it",
        )
    }
}
