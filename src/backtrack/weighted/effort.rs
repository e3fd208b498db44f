//! A clock that runs the same on every machine, by which searches take turns.

use crate::search::Control;

/// So much effort counts as one operation toward the end of the engine's own turn.
const EFFORT_OF_AN_OPERATION: u64 = 2000;

/// Effort is counted in steps of roughly a nanosecond.
pub(super) struct Effort<'a> {
    pub(super) control: &'a Control,
    pub(super) spent: u64,
    pub(super) nodes: u64,
    limit: u64,
    unreported: u64,
}

impl<'a> Effort<'a> {
    pub(super) fn new(control: &'a Control) -> Self {
        Self { control, spent: 0, nodes: 0, limit: 0, unreported: 0 }
    }

    pub(super) fn allow(&mut self, more: u64) {
        self.limit = self.spent.saturating_add(more);
    }

    pub(super) fn is_over(&self) -> bool {
        self.spent >= self.limit || self.control.is_stopped()
    }

    pub(super) fn spend(&mut self, effort: u64) {
        self.spent += effort;
        self.unreported += effort;
        if self.unreported >= 64 * EFFORT_OF_AN_OPERATION {
            self.control.add_operations(std::mem::take(&mut self.unreported) / EFFORT_OF_AN_OPERATION);
        }
    }

    pub(super) fn spend_on_node(&mut self, effort: u64) {
        self.nodes += 1;
        self.spend(effort);
    }
}
