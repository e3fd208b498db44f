//! The steps of the textbook search.

mod narrator;

use super::{Citation, Model, VariableNode};
use crate::engines::backtrack::{Cause, Failure, Removal, Step};
use crate::graph::{IntSet, Origin, VarId};
use narrator::Narrator;

/// One step of the textbook search.
#[derive(Clone, Copy, Debug)]
pub struct TraceStep<'a> {
    /// What happens.
    pub kind: StepKind,
    /// The depth of the call that takes it, 0 for the first call.
    pub depth: usize,
    /// Its number from 1, if it is an operation: a start or a try.
    pub operation: Option<u64>,
    /// The variable that it concerns.
    pub variable: Option<VariableNode<'a>>,
    /// The codes of the values that are tried, skipped or taken away, as ranges.
    pub values: Option<&'a [(i64, i64)]>,
    /// The other end of an arc, or the variable that is left with no value.
    pub other: Option<VariableNode<'a>>,
    /// If it takes values away, the least and the greatest code that is left, if any is.
    pub left: Option<(i64, i64)>,
    cause: Option<&'a Cause>,
    model: &'a Model,
    step: Step<'a>,
}

/// What happens in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StepKind {
    /// The first call of a search. An optimisation runs several.
    Start,
    /// A variable is chosen.
    Choose,
    /// Its values are ordered, the least constraining first.
    Order,
    /// A call with one value assigned, or with a wide domain cut down to several.
    Try,
    /// Values are passed over.
    Skip,
    /// AC-3 takes values from a domain.
    Remove,
    /// Without AC-3, values stay in their domain, and will be skipped. The textbook counts no step here.
    RuleOut,
    /// A dead end.
    Fail,
    /// The call has no more values to try.
    Return,
    /// The call ends with values untried, as its variable is not to blame for the failure below it.
    Jump,
    /// Every variable has a value.
    Solution,
}

impl<'a> TraceStep<'a> {
    pub(super) fn new(model: &'a Model, depth: usize, step: Step<'a>) -> Self {
        let node = |variable: VarId| model.variable(variable.index());
        let (operation, variable, values, other, left, cause) = Default::default();
        let bare = |kind| Self { kind, depth, operation, variable, values, other, left, cause, model, step };
        let about = |kind, variable, values: Option<&'a IntSet>| Self {
            variable: Some(node(variable)),
            values: values.map(IntSet::ranges),
            ..bare(kind)
        };
        let removal =
            |kind, it: &'a Removal| Self { left: it.left, ..about(kind, it.variable, Some(&it.values)) };
        match step {
            Step::Start { operation, .. } => Self { operation: Some(operation), ..bare(StepKind::Start) },
            Step::Choose { variable, .. } => about(StepKind::Choose, variable, None),
            Step::Order { variable, .. } => about(StepKind::Order, variable, None),
            Step::Try { operation, variable, values } => {
                Self { operation: Some(operation), ..about(StepKind::Try, variable, Some(values)) }
            }
            Step::Skip { variable, values, failure: Failure { cause, starved } } => Self {
                other: starved.map(node),
                cause: Some(cause),
                ..about(StepKind::Skip, variable, Some(values))
            },
            Step::Remove(it) => {
                Self { other: it.against.map(node), cause: Some(&it.cause), ..removal(StepKind::Remove, it) }
            }
            Step::RuleOut(it) => removal(StepKind::RuleOut, it),
            Step::Fail(Failure { cause, starved }) => {
                Self { variable: starved.map(node), cause: Some(cause), ..bare(StepKind::Fail) }
            }
            Step::Return { variable, is_dead_end: true } => about(StepKind::Fail, variable, None),
            Step::Return { variable, .. } => about(StepKind::Return, variable, None),
            Step::Jump { variable, .. } => about(StepKind::Jump, variable, None),
            Step::Solution(_) => bare(StepKind::Solution),
        }
    }

    /// In the model's own terms, such as `try queen[1] = 2`. `None` for a [`StepKind::RuleOut`].
    pub fn sentence(&self) -> Option<String> {
        Narrator(self.model).sentence(self.step)
    }

    /// The rules behind a skip, a removal or a failed call; `None` for any other step. A bound has none to cite.
    pub fn causes(&self) -> Option<impl Iterator<Item = Citation>> {
        let origins: &[Origin] = match self.cause? {
            Cause::Rules(origins) => origins,
            Cause::Weight(origin) => origin.as_slice(),
            Cause::Objective(_) | Cause::Various => &[],
        };
        Some(origins.iter().filter_map(|&origin| self.model.cite(origin)))
    }
}
