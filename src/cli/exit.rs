//! The exit statuses.

use crate::api::Status;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Exit {
    Done = 0,
    NoSolution = 1,
    Error = 2,
    Stopped = 3,
}

impl Exit {
    /// MiniZinc takes any status but 0 for a failure of the solver.
    pub(super) fn for_caller(self, is_solver_call: bool) -> Self {
        if is_solver_call && self != Self::Error { Self::Done } else { self }
    }
}

impl From<Status> for Exit {
    fn from(status: Status) -> Self {
        match status {
            Status::Satisfiable | Status::Optimal => Self::Done,
            Status::Unsatisfiable => Self::NoSolution,
            Status::Unknown => Self::Stopped,
        }
    }
}
