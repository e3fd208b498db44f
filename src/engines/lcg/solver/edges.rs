//! Inequalities of two variables, `enforcer → from + weight <= to`: the precedences of a schedule.

use super::literal::{Literal, Var};
use super::trail::{Antecedent, Conflict, NONE, Past, Trail};

/// Each inequality is two edges, as it also says that `-to + weight <= -from`.
#[derive(Clone, Copy, Debug)]
pub(super) struct DifferenceEdge {
    pub(super) id: u32,
    pub(super) from: Var,
    pub(super) to: Var,
    pub(super) weight: i64,
    pub(super) enforcer: Literal,
}

/// Most visits to an edge infer nothing, so their loop is kept small.
#[inline(never)]
fn infer(trail: &mut Trail, literal: Literal, reason: Antecedent) -> Result<(), Conflict> {
    trail.set(literal, reason)
}

impl DifferenceEdge {
    #[inline(always)]
    pub(super) fn propagate(&self, trail: &mut Trail) -> Result<(), Conflict> {
        let reached = self.to.at_least(trail.lower(self.from).saturating_add(self.weight));
        if trail.is_true(reached) {
            Ok(())
        } else if trail.is_true(self.enforcer) {
            infer(trail, reached, Antecedent::Edge(self.id))
        } else if trail.is_false(reached) && !trail.is_false(self.enforcer) {
            infer(trail, !self.enforcer, Antecedent::BrokenEdge(self.id))
        } else {
            Ok(())
        }
    }

    pub(super) fn explain(&self, wanted: Literal, reason: &mut Vec<Literal>) {
        reason.push(self.from.at_least(wanted.least.saturating_sub(self.weight)));
        if self.enforcer != Literal::TRUE {
            reason.push(self.enforcer);
        }
    }

    /// The slack goes to `from`, which has moved last.
    pub(super) fn explain_broken(&self, past: Past<'_>, reason: &mut Vec<Literal>) {
        let most = past.upper(self.to);
        reason.extend([self.to.at_most(most), self.from.at_least((most + 1).saturating_sub(self.weight))]);
    }
}

/// One step of a chain of bounds: `from` raised a variable by the same amount, given the conditions.
pub(super) trait BoundSources {
    /// Gives `from`, and adds the conditions, if the event is such a step.
    fn link(&self, event: u32, conditions: &mut Vec<Literal>) -> Option<Var>;
}

/// If the latest event comes from an earlier bound on its own variable, the same steps would raise it for
/// ever. Gives the conditions of those steps, which cannot all hold.
pub(super) fn find_rising_cycle(
    trail: &Trail,
    links: &impl BoundSources,
    mut at: u32,
) -> Option<Vec<Literal>> {
    let mut conditions = Vec::new();
    let mut visited = rustc_hash::FxHashMap::default();
    while at != NONE {
        if let Some(start) = visited.insert(trail.events[at as usize].var, conditions.len()) {
            return Some(conditions.split_off(start));
        }
        let from = links.link(at, &mut conditions)?;
        at = trail.event_of(from.at_least(trail.before(at).lower(from)));
    }
    None
}
