//! Makes a rule that stays broken dearer for a while, so that the search leaves a local minimum.

use std::collections::VecDeque;

use super::agenda::Rule;
use super::state::State;

/// What carries a weight.
#[derive(Clone, Copy)]
enum Bearer {
    Slot { group: u32, value: i64 },
    Gap(u32),
    Condition(u32),
}

#[derive(Default)]
pub(super) struct Rises {
    /// Oldest first.
    in_force: VecDeque<Bearer>,
    total: u64,
}

impl Rises {
    /// How many rises stay in force. Too few leave the search in its traps, and too many make it break more
    /// than it mends. Deep traps need more, so the base is doubled for a spell, half as often for each doubling.
    fn memory(&self, state: &State<'_>) -> usize {
        let doublings = (self.total / 256 + 1).trailing_zeros().min(5);
        (10 << doublings) + 5 * state.agenda.listed.len() / 2
    }

    /// Adds 1 to the weight of a broken rule, lets old rises lapse, and gives the new weight.
    pub(super) fn add(&mut self, state: &mut State<'_>, rule: Rule) -> u32 {
        let bearer = match rule {
            Rule::Item(at) => {
                let item = state.groups.items[at as usize];
                Bearer::Slot { group: item.group, value: item.value }
            }
            Rule::Gap(at) => Bearer::Gap(at),
            Rule::Condition(at) => Bearer::Condition(at),
        };
        self.in_force.push_back(bearer);
        self.total += 1;
        let lapsed = self.in_force.len().saturating_sub(self.memory(state)).min(2);
        for expired in self.in_force.drain(..lapsed) {
            adjust(state, expired, -1);
        }
        adjust(state, bearer, 1)
    }
}

fn adjust(state: &mut State<'_>, bearer: Bearer, by: i32) -> u32 {
    let weight = match bearer {
        Bearer::Slot { group, value } => {
            let slots = &mut state.groups.slots[group as usize];
            slots.update(value, |slot| slot.extra_weight = slot.extra_weight.saturating_add_signed(by));
            return slots.get(value).weight() as u32;
        }
        Bearer::Gap(at) => &mut state.gaps.weights[at as usize],
        Bearer::Condition(at) => &mut state.conditions[at as usize].weight,
    };
    *weight = weight.saturating_add_signed(by);
    *weight
}
