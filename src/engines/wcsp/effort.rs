//! A clock that runs the same on every machine, by which searches take turns.

use crate::base::Control;

/// So much effort is a unit of the work that ends the engine's own turn.
pub(super) const EFFORT_OF_A_UNIT: u64 = 1000;

/// Effort is counted in steps of roughly a nanosecond.
pub(super) struct Effort<'a> {
    pub(super) control: &'a Control,
    pub(super) spent: u64,
    pub(super) nodes: u64,
    limit: u64,
    /// The nodes and the effort that the control has been told of.
    reported: (u64, u64),
}

impl<'a> Effort<'a> {
    pub(super) fn new(control: &'a Control) -> Self {
        Self { control, spent: 0, nodes: 0, limit: 0, reported: (0, 0) }
    }

    pub(super) fn allow(&mut self, more: u64) {
        self.limit = self.spent.saturating_add(more);
    }

    pub(super) fn is_over(&self) -> bool {
        self.spent >= self.limit || self.control.is_stopped()
    }

    pub(super) fn spend(&mut self, effort: u64) {
        self.spent += effort;
        if self.spent - self.reported.1 >= 64 * EFFORT_OF_A_UNIT {
            let (nodes, spent) = std::mem::replace(&mut self.reported, (self.nodes, self.spent));
            self.control.add_work(self.nodes - nodes, (self.spent - spent) / EFFORT_OF_A_UNIT);
        }
    }

    pub(super) fn spend_on_node(&mut self, effort: u64) {
        self.nodes += 1;
        self.spend(effort);
    }
}
