//! Breakout (Morris 1993): a rule that stays broken gets dearer, so the search leaves a local minimum. Here the
//! rises lapse after a while.

use std::collections::VecDeque;

use super::agenda::RuleId;
use super::state::Configuration;

/// What carries a weight.
#[derive(Clone, Copy)]
enum Bearer {
    Slot { group: u32, value: i64 },
    Gap(u32),
    Condition(u32),
}

#[derive(Default)]
pub(super) struct Breakout {
    /// Oldest first.
    in_force: VecDeque<Bearer>,
    total: u64,
}

impl Breakout {
    /// How many rises stay in force. Too few leave the search in its traps, and too many make it break more
    /// than it mends. Deep traps need more, so the base is doubled for a spell, half as often for each doubling.
    fn memory(&self, state: &Configuration<'_>) -> usize {
        let params = state.params;
        let doublings = (self.total / params.local_spell + 1).trailing_zeros().min(params.local_doublings);
        (params.local_memory << doublings) + params.local_memory_percent * state.agenda.listed.len() / 100
    }

    /// Adds 1 to the weight of a broken rule, lets old rises lapse, and gives the new weight.
    pub(super) fn add(&mut self, state: &mut Configuration<'_>, rule: RuleId) -> u32 {
        let bearer = match rule {
            RuleId::Item(at) => {
                let item = state.groups.items[at as usize];
                Bearer::Slot { group: item.group, value: item.value }
            }
            RuleId::Gap(at) => Bearer::Gap(at),
            RuleId::Condition(at) => Bearer::Condition(at),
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

fn adjust(state: &mut Configuration<'_>, bearer: Bearer, by: i32) -> u32 {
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
