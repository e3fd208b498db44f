//! An estimate of the solver's memory. It decides which encodings are affordable, and when a model is refused.

use super::{Solver, View};

/// About how many bytes each of these takes, with the slack of the vectors that hold it.
const SIGNED_VARIABLE: u64 = 48;
const ATOM: u64 = 80;
const EVENT: u64 = 64;
pub(super) const CLAUSE: u64 = 32;
pub(super) const TERM: u64 = 96;
pub(super) const TRIGGER: u64 = 48;
/// A Boolean for one value, with the bounds and clauses that tie it to its variable.
const VALUE_LITERAL: u64 = 512;

/// What the constraints may take beyond their share for the model's size. So may the trail.
const MOST_EXTRA: u64 = 3 << 29;
/// The share for each unit of `Exprs::size`.
const FOR_A_UNIT: u64 = 256;

#[derive(Default)]
pub(super) struct Memory {
    /// Of clauses, sums and propagators.
    constraints: u64,
    /// While the model is being lowered.
    most: Option<u64>,
}

impl Solver {
    /// Without the trail and what is learned.
    pub(crate) fn bytes(&self) -> u64 {
        let (variables, atoms) = (self.trail.width() as u64, self.trail.atoms.len() as u64);
        self.memory.constraints.saturating_add(variables * SIGNED_VARIABLE + atoms * ATOM)
    }

    /// Limits the constraints to what suits a model of some `Exprs::size`, or lifts the limit.
    pub(crate) fn limit_memory(&mut self, size: Option<u64>) {
        self.memory.most = size.map(|size| MOST_EXTRA + FOR_A_UNIT * size);
    }

    /// Accounts for memory. Past the limit the run is refused, and so cancelled.
    pub(crate) fn charge(&mut self, bytes: u64) {
        self.memory.constraints = self.memory.constraints.saturating_add(bytes);
        self.foresee(0);
    }

    /// Refuses the run at once if so many more literals would pass the limit.
    pub(crate) fn foresee(&self, literals: u64) {
        let bytes = self.bytes().saturating_add(literals.saturating_mul(VALUE_LITERAL));
        if self.memory.most.is_some_and(|most| bytes > most) {
            self.trail.control.refuse();
        }
    }

    /// Refuses the run if the trail has outgrown the model.
    pub(super) fn check_trail(&self) {
        let reasons = size_of_val(&self.trail.stored[..]) as u64;
        if self.trail.events.len() as u64 * EVENT + reasons > MOST_EXTRA + 4 * self.bytes() {
            self.trail.control.refuse();
        }
    }

    /// At most how many of a view's values have no literal yet.
    pub(crate) fn missing_literals(&self, view: View) -> u64 {
        let made = self.encoding.between(view.var.unsigned(), i64::MIN, i64::MAX).len();
        self.domain(view).len().saturating_sub(made as u64)
    }

    /// Whether there is room for so many more literals for values. There always is for a few.
    pub(crate) fn can_afford(&self, literals: u64) -> bool {
        literals <= self.params().always_affordable
            || self.bytes().saturating_add(literals.saturating_mul(VALUE_LITERAL))
                <= self.params().comfortable_bytes
    }

    /// Whether so many solvers like this one fit side by side.
    pub(crate) fn fits_times(&self, copies: u64) -> bool {
        (self.bytes() + self.trail.events.capacity() as u64 * EVENT) * copies <= self.params().portfolio_bytes
    }
}
