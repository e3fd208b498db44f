//! What a propagator is, and the queue in which it waits.

use std::collections::VecDeque;

use super::literal::Literal;
use super::trail::{Conflict, Past, Trail};

/// A costly propagator runs only when all cheaper ones are done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Priority {
    Cheap,
    Moderate,
    Costly,
}

/// It must fail, at the latest, when its variables are all fixed and break its constraint. It need not
/// reach a fixed point, as its own inferences wake it again.
pub(crate) trait Propagator {
    /// `changed` has the positions of the triggers that have risen since the last call, perhaps with
    /// repeats. The first call has them all.
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict>;

    /// Adds to `reason` literals that held in `past` and imply `wanted`, which is the literal given to
    /// `Trail::infer_lazily` or a weaker one on the same variable. A weaker reason makes a better clause.
    fn explain(&self, _wanted: Literal, _hint: u32, _past: Past<'_>, _reason: &mut Vec<Literal>) {
        unreachable!("this propagator gives its reasons at once");
    }
}

/// A propagator whose relaxation also suggests decisions.
pub(crate) trait Guide: Propagator {
    /// Whether its bound is good enough for the search to follow it.
    fn is_strong(&self, trail: &Trail) -> bool;

    /// An open literal to decide next.
    fn suggest(&mut self, trail: &Trail) -> Option<Literal>;
}

pub(super) enum Inferrer {
    Plain(Box<dyn Propagator>),
    Guide(Box<dyn Guide>),
}

struct PostedPropagator {
    inferrer: Inferrer,
    priority: Priority,
    is_lazy: bool,
    /// Not empty exactly when it is queued, except before its first call.
    changed: Vec<u32>,
}

#[derive(Default)]
pub(super) struct Propagators {
    slots: Vec<PostedPropagator>,
    queues: [VecDeque<u32>; 3],
    /// The last that was added.
    guide: Option<u32>,
    pub(super) has_lazy: bool,
}

impl Propagators {
    /// Gives its number.
    pub(super) fn add(&mut self, inferrer: Inferrer, priority: Priority, triggers: usize) -> u32 {
        let id = self.slots.len() as u32;
        self.guide = matches!(inferrer, Inferrer::Guide(_)).then_some(id).or(self.guide);
        self.slots.push(PostedPropagator {
            inferrer,
            priority,
            is_lazy: false,
            changed: (0..triggers as u32).collect(),
        });
        self.queues[priority as usize].push_back(id);
        id
    }

    pub(super) fn make_lazy(&mut self, id: u32) {
        (self.slots[id as usize].is_lazy, self.has_lazy) = (true, true);
    }

    pub(super) fn is_lazy(&self, id: u32) -> bool {
        self.slots[id as usize].is_lazy
    }

    pub(super) fn get(&self, id: u32) -> &dyn Propagator {
        match &self.slots[id as usize].inferrer {
            Inferrer::Plain(propagator) => &**propagator,
            Inferrer::Guide(guide) => &**guide,
        }
    }

    pub(super) fn guide(&mut self) -> Option<&mut dyn Guide> {
        let Inferrer::Guide(guide) = &mut self.slots[self.guide? as usize].inferrer else { return None };
        Some(&mut **guide)
    }

    pub(super) fn wake_guide(&mut self) {
        self.guide.into_iter().for_each(|guide| self.wake(guide, 0));
    }

    pub(super) fn wake(&mut self, id: u32, trigger: u32) {
        let slot = &mut self.slots[id as usize];
        if slot.changed.is_empty() {
            self.queues[slot.priority as usize].push_back(id);
        }
        slot.changed.push(trigger);
    }

    /// Runs the cheapest that waits, if any does.
    pub(super) fn run_one(&mut self, trail: &mut Trail) -> Option<Result<(), Conflict>> {
        trail.author = self.queues.iter_mut().find_map(VecDeque::pop_front)?;
        let slot = &mut self.slots[trail.author as usize];
        let outcome = match &mut slot.inferrer {
            Inferrer::Plain(propagator) => propagator.propagate(trail, &slot.changed),
            Inferrer::Guide(guide) => guide.propagate(trail, &slot.changed),
        };
        slot.changed.clear();
        Some(outcome)
    }

    pub(super) fn clear(&mut self) {
        for id in self.queues.iter_mut().flat_map(|queue| queue.drain(..)) {
            self.slots[id as usize].changed.clear();
        }
    }
}
