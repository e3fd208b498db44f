//! What a trace is made of.

use std::ops::ControlFlow;

use crate::graph::{IntSet, Origin, VarId};

/// Is told each step and the depth of the call that takes it, 0 for the first call. A break ends the trace,
/// but not the search.
pub(crate) type Listener<'a> = dyn FnMut(usize, Step<'_>) -> ControlFlow<()> + 'a;

/// `Start` and `Try` are the operations, numbered from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Step<'a> {
    /// The first call of a search. An optimisation runs several.
    Start {
        operation: u64,
        aim: Aim,
    },
    /// `left` counts the values that are consistent with the assignment.
    Choose {
        variable: VarId,
        left: u64,
        reason: Reason,
    },
    /// LCV's order: each value, and how many it leaves to the neighbours.
    Order {
        variable: VarId,
        ranking: &'a [(i64, u128)],
    },
    /// A call with one value assigned, or with a wide domain cut down to several.
    Try {
        operation: u64,
        variable: VarId,
        values: &'a IntSet,
    },
    Skip {
        variable: VarId,
        values: &'a IntSet,
        failure: &'a Failure,
    },
    /// AC-3 takes values from a domain.
    Remove(&'a Removal),
    /// Without AC-3: these values stay in their domain, and will be skipped.
    RuleOut(&'a Removal),
    /// The call returns at once.
    Fail(&'a Failure),
    /// The call has no more values to try. It is a dead end if it tried none.
    Return {
        variable: VarId,
        is_dead_end: bool,
    },
    /// The call ends with values untried, as its variable is not among those to blame.
    Jump {
        variable: VarId,
        conflicts: &'a [VarId],
    },
    Solution(&'a [i64]),
}

/// What a search looks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Aim {
    Solutions,
    /// The solutions that tie with the optimum.
    Ties,
    Objective(Target),
    Heavier,
}

/// An objective must lie in `low..=high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) objective: usize,
    pub(crate) low: i64,
    pub(crate) high: i64,
}

/// Why a variable is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reason {
    First,
    /// The variables of `solve over` come before the rest.
    FirstOfOver,
    /// `ties` others have as few values.
    Fewest {
        ties: usize,
    },
    /// It has so many unassigned neighbours, and with MCV `ties` others have as few values.
    Degree {
        neighbours: usize,
        ties: Option<usize>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// One constraint or factor, or several that do together what none does alone.
    Rules(Vec<Origin>),
    Objective(Target),
    /// The weight would fall short of the best so far, as this factor shows if one does.
    Weight(Option<Origin>),
    /// A long run of steps on a wide domain, told as one.
    Various,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Failure {
    pub(crate) cause: Cause,
    /// An unassigned variable that is left with no value.
    pub(crate) starved: Option<VarId>,
}

#[derive(Clone, Debug)]
pub(crate) struct Removal {
    pub(crate) variable: VarId,
    pub(crate) values: IntSet,
    /// The least and the greatest value that the factor leaves.
    pub(crate) left: Option<(i64, i64)>,
    /// The other end of the arc, where these values have no support. `None` if the factor is no arc.
    pub(crate) against: Option<VarId>,
    pub(crate) cause: Cause,
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        Self { cause, starved: None }
    }
}
