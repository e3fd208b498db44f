//! What a propagator is, and the queue in which it waits.

use std::collections::VecDeque;

use super::literal::{Literal, Var};
use super::trail::{Conflict, Past, Trail};

/// A costly propagator runs only when all cheaper ones are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cost {
    Cheap,
    Moderate,
    Costly,
}

/// It must fail, at the latest, when its variables are all fixed and break its constraint. It need not
/// reach a fixed point, as its own inferences wake it again.
pub(crate) trait Propagator {
    /// It wakes when the lower bound of one of these rises: `x` for a lower bound, `-x` for an upper one,
    /// and `literal.var` for a literal that may have become true.
    fn triggers(&self) -> Vec<Var>;

    fn cost(&self) -> Cost {
        Cost::Cheap
    }

    /// Whether it leaves a variable's bounds stale when others change. The search then wakes it for each
    /// variable that it is about to decide, as if that had changed.
    fn is_lazy(&self) -> bool {
        false
    }

    /// `changed` has the positions of the triggers that have risen since the last call, perhaps with
    /// repeats. The first call has them all.
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict>;

    /// Adds to `reason` literals that held in `past` and imply `wanted`, which is the literal given to
    /// `Trail::infer_lazily` or a weaker one on the same variable. A weaker reason makes a better clause.
    fn explain(&self, _wanted: Literal, _hint: u32, _past: Past<'_>, _reason: &mut Vec<Literal>) {
        unreachable!("this propagator gives its reasons at once");
    }

    /// For a guide: whether its bound is good enough for the search to follow it.
    fn is_strong(&self) -> bool {
        false
    }

    /// For a guide: an open literal to decide next.
    fn suggest(&self, _trail: &Trail) -> Option<Literal> {
        None
    }
}

struct Slot {
    propagator: Box<dyn Propagator>,
    cost: Cost,
    /// Not empty exactly when it is queued, except before its first call.
    changed: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Propagators {
    slots: Vec<Slot>,
    queues: [VecDeque<u32>; 3],
    pub(super) has_lazy: bool,
}

impl Propagators {
    /// Gives its number.
    pub(super) fn add(&mut self, propagator: Box<dyn Propagator>, triggers: usize) -> u32 {
        let (id, cost) = (self.slots.len() as u32, propagator.cost());
        self.has_lazy |= propagator.is_lazy();
        self.slots.push(Slot { propagator, cost, changed: (0..triggers as u32).collect() });
        self.queues[cost as usize].push_back(id);
        id
    }

    pub(super) fn len(&self) -> usize {
        self.slots.len()
    }

    pub(super) fn get(&self, id: u32) -> &dyn Propagator {
        &*self.slots[id as usize].propagator
    }

    pub(super) fn wake(&mut self, id: u32, trigger: u32) {
        let slot = &mut self.slots[id as usize];
        if slot.changed.is_empty() {
            self.queues[slot.cost as usize].push_back(id);
        }
        slot.changed.push(trigger);
    }

    /// Runs the cheapest that waits, if any does.
    pub(super) fn run_one(&mut self, trail: &mut Trail) -> Option<Result<(), Conflict>> {
        trail.author = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        let slot = &mut self.slots[trail.author as usize];
        let outcome = slot.propagator.propagate(trail, &slot.changed);
        slot.changed.clear();
        Some(outcome)
    }

    pub(super) fn clear(&mut self) {
        for id in self.queues.iter_mut().flat_map(|queue| queue.drain(..)) {
            self.slots[id as usize].changed.clear();
        }
    }
}
