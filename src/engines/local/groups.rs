//! Counts for `all_different`. A *group* is one such constraint.

use fastrand::Rng;

use super::agenda::{Agenda, RuleId, UNPLACED};
use super::slots::Slots;
use crate::base::LocalParams;
use crate::base::greatest_common_divisor;
use crate::engines::lists::Lists;
use crate::graph::{ExprId, Exprs, Optional, VarId};
use crate::presolve::Affine;

#[derive(Clone, Copy)]
pub(super) struct GroupItem {
    pub(super) source: Optional<ExprId>,
    pub(super) group: u32,
    /// Whether it follows from one variable, without the network.
    pub(super) is_direct: bool,
    /// `UNPLACED` while it takes no part.
    pub(super) value: i64,
}

/// A direct item, as its variable sees it.
#[derive(Clone, Copy)]
struct ItemLink {
    affine: Affine,
    item: u32,
    group: u32,
}

pub(super) struct Groups {
    pub(super) slots: Vec<Slots>,
    /// Group by group.
    pub(super) items: Vec<GroupItem>,
    links: Lists<ItemLink>,
    /// How many items would have to leave for the rest to differ.
    pub(super) surplus: u64,
    links_tried: usize,
}

fn direct_form(exprs: &Exprs, source: Optional<ExprId>) -> Option<Affine> {
    Affine::of(exprs, source.item).filter(|_| source.when == ExprId::TRUE)
}

/// A number that divides the distance from `low` of every value of the items.
fn common_step(exprs: &Exprs, sources: &[Optional<ExprId>], low: i64) -> u64 {
    let mut step = 0;
    for &source in sources {
        let Some(affine) = direct_form(exprs, source).filter(|_| step != 1) else { return 1 };
        let offset = i128::from(affine.offset) - i128::from(low);
        step = greatest_common_divisor([step, affine.coefficient.into(), offset]);
    }
    step.max(1) as u64
}

impl Groups {
    pub(super) fn new(
        exprs: &Exprs,
        groups: &[&[Optional<ExprId>]],
        variables: usize,
        params: &LocalParams,
        random: &mut Rng,
    ) -> Self {
        let mut items = Vec::with_capacity(groups.iter().map(|group| group.len()).sum());
        let mut slots = Vec::new();
        for (sources, group) in groups.iter().zip(0..) {
            let ranges = sources.iter().map(|it| exprs.range(it.item)).map(|range| (range.low, range.high));
            let (low, high) = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
            let step = common_step(exprs, sources, low);
            slots.push(Slots::new(sources.len(), low, high, step, params, random));
            items.extend(sources.iter().map(|&source| GroupItem {
                source,
                group,
                is_direct: direct_form(exprs, source).is_some(),
                value: UNPLACED,
            }));
        }
        let links = items.iter().zip(0..).filter_map(|(&GroupItem { source, group, .. }, item)| {
            direct_form(exprs, source)
                .map(|affine| (affine.variable.index(), ItemLink { affine, item, group }))
        });
        Self {
            links: Lists::new(variables, links),
            slots,
            items,
            surplus: 0,
            links_tried: params.local_groups_tried,
        }
    }

    pub(super) fn degree(&self, variable: VarId) -> usize {
        self.links.of(variable.index()).len()
    }

    pub(super) fn is_broken(&self, item: u32) -> bool {
        let GroupItem { group, value, .. } = self.items[item as usize];
        value != UNPLACED && self.slots[group as usize].get(value).count > 1
    }

    /// The item that this one clashes with, if there is just one.
    pub(super) fn rival(&self, item: u32) -> Option<u32> {
        let GroupItem { group, value, .. } = self.items[item as usize];
        let slot = self.slots[group as usize].get(value);
        (slot.count == 2).then_some(slot.holders ^ item)
    }

    /// The weight of the clashes that the variable's direct items would have at this value.
    pub(super) fn price(&self, variable: VarId, value: i64, is_current: bool) -> i64 {
        let prices = self.links.of(variable.index()).iter().map(|link| {
            let (slots, at) = (&self.slots[link.group as usize], link.affine.at(value));
            if is_current && slots.get(at).count == 1 { 0 } else { slots.price(at) }
        });
        prices.sum()
    }

    /// Moves the variable's direct items, and gives the change in the weight of clashes.
    pub(super) fn shift(&mut self, variable: VarId, value: i64, agenda: &mut Agenda) -> i64 {
        let changes = (0..self.degree(variable)).map(|at| {
            let link = self.links.of(variable.index())[at];
            self.put(link.item, link.affine.at(value), agenda)
        });
        changes.sum()
    }

    /// Moves one item, and gives the change in the weight of clashes.
    pub(super) fn put(&mut self, item: u32, new: i64, agenda: &mut Agenda) -> i64 {
        let GroupItem { group, value: old, .. } = self.items[item as usize];
        self.items[item as usize].value = new;
        let (slots, mut change) = (&mut self.slots[group as usize], 0);
        if old != UNPLACED {
            let left = slots.update(old, |it| (it.count, it.holders) = (it.count - 1, it.holders ^ item));
            if left.count > 1 {
                self.surplus -= 1;
                change -= left.weight();
            }
        }
        if new != UNPLACED {
            let met = slots.update(new, |it| (it.count, it.holders) = (it.count + 1, it.holders ^ item));
            if met.count == 1 {
                agenda.add(RuleId::Item(met.holders));
            }
            if met.count > 0 {
                agenda.add(RuleId::Item(item));
                self.surplus += 1;
                change += met.weight();
            }
        }
        change
    }

    /// One of the variable's direct items in a group with few values to spare.
    fn tight_link(&self, variable: VarId, random: &mut Rng) -> Option<ItemLink> {
        let links = self.links.of(variable.index());
        let (front, back) = links.split_at(random.usize(..links.len().max(1)));
        back.iter()
            .chain(front)
            .take(self.links_tried)
            .find(|link| self.slots[link.group as usize].is_tight())
            .copied()
    }

    /// A value, perhaps outside the domain, that takes an item of the variable to a vacancy of a tight group.
    pub(super) fn vacancy(&mut self, variable: VarId, random: &mut Rng) -> Option<i64> {
        let ItemLink { affine, group, .. } = self.tight_link(variable, random)?;
        let vacancy = self.slots[group as usize].vacancy()?;
        Some(affine.preimage(vacancy, vacancy).0)
    }

    /// The one variable that stands in the way of this value, in a tight group.
    pub(super) fn occupant(
        &self,
        exprs: &Exprs,
        variable: VarId,
        value: i64,
        random: &mut Rng,
    ) -> Option<VarId> {
        let ItemLink { affine, group, .. } = self.tight_link(variable, random)?;
        let slot = Some(self.slots[group as usize].get(affine.at(value))).filter(|slot| slot.count == 1)?;
        let occupant = direct_form(exprs, self.items[slot.holders as usize].source)?.variable;
        (occupant != variable).then_some(occupant)
    }
}
