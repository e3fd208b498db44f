//! How large a model may grow. Together the limits keep a compilation under 4 GB.

use super::error::{Halt, Outcome, Problem};
use super::evaluate::Evaluator;
use crate::base::diagnostic::Span;
use crate::lang::value::{Set, Symbolic, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    Variables,
    /// Constraints, preferences and factors, after unrolling.
    Rules,
    /// Operands in the factor graph, an operator counting as four.
    GraphSize,
    /// Operators on one path of an expression, with each `let` and `def` written out.
    Depth,
    /// Elements of lists, sets, arrays and tables that are held at one time.
    Elements,
    /// Rounds of loops, operators applied and elements read.
    Steps,
    Calls,
}

impl Limit {
    pub(super) const fn most(self) -> u64 {
        match self {
            Self::Variables => 5_000_000,
            Self::Rules => 5_000_000,
            Self::GraphSize => 80_000_000,
            Self::Depth => 10_000,
            Self::Elements => 30_000_000,
            Self::Steps => 100_000_000,
            Self::Calls => 30_000_000,
        }
    }

    pub(super) fn check(self, amount: u64, span: Span) -> Outcome<()> {
        if amount > self.most() { Err(Problem::TooLarge(self).at(span)) } else { Ok(()) }
    }
}

/// What has been used so far.
#[derive(Debug, Default)]
pub(super) struct Usage {
    pub(super) steps: u64,
    pub(super) calls: u64,
    /// How many more rounds may run after a request to stop.
    pub(super) grace: u64,
    /// Whoever drops the values that it made puts this back as it was.
    pub(super) elements: u64,
}

impl Evaluator<'_> {
    /// Accounts for work before it is done. Every long loop comes through here, so it also heeds a stop.
    pub(super) fn spend(&mut self, steps: u64, span: Span) -> Outcome<()> {
        if self.control.is_cancelled() {
            self.usage.grace = self.usage.grace.checked_sub(1).ok_or(Halt::Stopped)?;
        }
        self.usage.steps = self.usage.steps.saturating_add(steps);
        Limit::Steps.check(self.usage.steps, span)
    }

    /// Accounts for elements before they are stored.
    pub(super) fn hold(&mut self, elements: u64, span: Span) -> Outcome<()> {
        self.usage.elements = self.usage.elements.saturating_add(elements);
        Limit::Elements.check(self.usage.elements, span)
    }

    /// Lists share their parts, so a few of them can stand for more elements than could ever be compared or
    /// shown. Refuses the items of a new container if they do.
    pub(super) fn check_nested(&mut self, items: &[Value], span: Span) -> Outcome<()> {
        let mut nested = 0;
        count_nested(items, &mut nested, span)?;
        self.spend(nested, span)
    }

    pub(super) fn hold_text(&mut self, bytes: usize, span: Span) -> Outcome<()> {
        let elements = bytes as u64 / 16 + 1;
        self.hold(elements, span)?;
        self.spend(elements, span)
    }
}

fn count_nested(items: &[Value], count: &mut u64, span: Span) -> Outcome<()> {
    for item in items {
        let parts: &[Value] = match item {
            Value::Tuple(parts) => parts,
            Value::Array(array) => &array.items,
            Value::Set(set) if let Set::Items(members) = &**set => members,
            Value::Symbolic(Symbolic::Choice(_, options)) => options,
            Value::Symbolic(Symbolic::Optional(_, item)) => std::slice::from_ref(item),
            _ => continue,
        };
        *count += parts.len() as u64;
        Limit::Elements.check(*count, span)?;
        count_nested(parts, count, span)?;
    }
    Ok(())
}
