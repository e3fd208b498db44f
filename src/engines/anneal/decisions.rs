//! What moves choose: the value of each free variable, and the place of each token.
//!
//! Where exactly `k` of some Booleans hold, `k` *tokens* stand on those that do. A token's value is a position among
//! them, so a Boolean matrix gets the same moves as a list of integer variables.

use fastrand::Rng;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::definitions::Cardinality;
use super::drafts::{CellDrafts, CellSource};
use super::network::CellNetwork;
use super::sum::CellId;
use crate::graph::IntSet;

/// The widest family whose holders are listed.
const WIDEST_LISTED: i64 = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Decision {
    pub(super) value: i64,
    /// Its variable's cell, or for a token the start of its group's in `places`.
    base: u32,
    is_token: bool,
    domain: u32,
    /// Decisions with the same declared values are of one family, and may exchange them.
    pub(super) family: u32,
    /// Its position among the holders of its value.
    rank: u32,
    /// Some values that it has lately had.
    past: [i64; 4],
}

/// The decisions that set a cell.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Owner {
    pub(super) first: u32,
    pub(super) count: u32,
    /// For tokens, the value at which they stand on it.
    pub(super) position: Option<u32>,
}

struct DecisionFamily {
    low: i64,
    /// By value from `low`. Empty if they are not listed.
    holders: Vec<Vec<u32>>,
}

/// Decisions keep the order of declaration, so an array's neighbours are a fixed stride apart.
pub(super) struct Decisions {
    pub(super) all: Vec<Decision>,
    /// Those with a choice.
    pub(super) open: Vec<u32>,
    /// By cell.
    pub(super) owners: Vec<Owner>,
    places: Vec<CellId>,
    domains: Vec<IntSet>,
    families: Vec<DecisionFamily>,
    /// The decisions that the present move has changed, each with its value before.
    changed: SmallVec<[(u32, i64); 16]>,
    /// Whether it has left a domain.
    is_invalid: bool,
}

impl Decisions {
    /// `None` if some group has too few places. `place` must be called before any move.
    pub(super) fn new(drafts: &CellDrafts, groups: &[Cardinality], random: &mut Rng) -> Option<Self> {
        let mut cell_of = vec![None; drafts.domains.len()];
        for (draft, cell) in drafts.cells.iter().zip(0..) {
            if let CellSource::Variable(variable) = draft.source {
                cell_of[variable.index()] = Some(cell);
            }
        }
        let mut this = Self {
            all: Vec::new(),
            open: Vec::new(),
            owners: vec![Owner::default(); drafts.cells.len()],
            places: Vec::new(),
            domains: Vec::new(),
            families: Vec::new(),
            changed: SmallVec::new(),
            is_invalid: false,
        };
        let leaders: FxHashMap<_, _> = groups.iter().map(|it| (it.members[0].index(), it)).collect();
        let mut families = FxHashMap::default();
        for (variable, cell) in cell_of.iter().enumerate().filter_map(|(at, cell)| Some((at, (*cell)?))) {
            let first = this.all.len() as u32;
            if let Some(Cardinality { members, count }) = leaders.get(&variable) {
                let base = this.places.len() as u32;
                let (mut forced, mut free) = (Vec::new(), Vec::new());
                for (member, position) in members.iter().zip(0..) {
                    let cell = cell_of[member.index()]?;
                    this.places.push(cell);
                    this.owners[cell as usize] =
                        Owner { first, count: *count as u32, position: Some(position) };
                    match drafts.domains[member.index()].bounds()? {
                        (1, 1) => forced.push(i64::from(position)),
                        (0, 1) => free.push(i64::from(position)),
                        _ => {}
                    }
                }
                let (domain, family) =
                    (IntSet::from_ranges(free.iter().map(|&it| (it, it))), (0, members.len() as i64 - 1));
                random.shuffle(&mut free);
                let moving = free.get(..count.checked_sub(forced.len())?)?;
                let domains = forced.iter().map(|&it| IntSet::range(it, it)).chain(std::iter::repeat(domain));
                for (&value, domain) in forced.iter().chain(moving).zip(domains) {
                    let family = this.family(&mut families, family, true);
                    this.push(
                        Decision {
                            value,
                            base,
                            is_token: true,
                            domain: 0,
                            family,
                            rank: 0,
                            past: [value; 4],
                        },
                        domain,
                    );
                }
            } else if this.owners[cell as usize].count == 0 {
                let (domain, family) =
                    (&drafts.domains[variable], this.family(&mut families, drafts.bounds(cell), false));
                let value = any_value(domain, random);
                this.owners[cell as usize] = Owner { first, count: 1, position: None };
                this.push(
                    Decision {
                        value,
                        base: cell,
                        is_token: false,
                        domain: 0,
                        family,
                        rank: 0,
                        past: [value; 4],
                    },
                    domain.clone(),
                );
            }
        }
        Some(this)
    }

    fn family(
        &mut self,
        known: &mut FxHashMap<(i64, i64, bool), u32>,
        (low, high): (i64, i64),
        is_token: bool,
    ) -> u32 {
        let is_listed = high - low < WIDEST_LISTED && known.len() < 64;
        *known.entry((low, high, is_token)).or_insert_with(|| {
            let width = if is_listed { high - low + 1 } else { 0 };
            self.families.push(DecisionFamily { low, holders: vec![Vec::new(); width as usize] });
            self.families.len() as u32 - 1
        })
    }

    fn push(&mut self, decision: Decision, domain: IntSet) {
        let at = self.all.len() as u32;
        self.open.extend((domain.len() > 1).then_some(at));
        if self.domains.last() != Some(&domain) {
            self.domains.push(domain);
        }
        self.all.push(Decision { domain: self.domains.len() as u32 - 1, ..decision });
        self.enter(at);
    }

    /// Gives a new network the decisions' values.
    pub(super) fn place(&self, network: &mut CellNetwork<'_>) {
        for &cell in &self.places {
            network.add(cell, -network.cells[cell as usize].value);
        }
        for at in 0..self.all.len() as u32 {
            let (Decision { value, is_token, .. }, cell) = (self.all[at as usize], self.cell(at));
            network.add(cell, if is_token { 1 } else { value - network.cells[cell as usize].value });
        }
        network.propagate(f32::INFINITY);
        network.keep();
    }

    /// The value of each decision in a solution of the graph. `None` if it lies outside their domains.
    pub(super) fn values_in(&self, solution: &[i64], network: &CellNetwork<'_>) -> Option<Vec<i64>> {
        let value_of = |cell: CellId| match network.sources[cell as usize] {
            CellSource::Variable(variable) => solution[variable.index()],
            _ => 0,
        };
        let mut values = Vec::<i64>::new();
        for (decision, at) in self.all.iter().zip(0..) {
            let follows = at > 0 && self.all[at as usize - 1].domain == decision.domain;
            let after = values.last().filter(|_| follows && self.all[at as usize - 1].base == decision.base);
            let mut candidates = self.domain(at).iter().filter(|it| Some(it) > after);
            values.push(match decision.is_token {
                true => {
                    candidates.find(|&it| value_of(self.places[decision.base as usize + it as usize]) == 1)?
                }
                false => Some(value_of(decision.base)).filter(|&it| self.domain(at).contains(it))?,
            });
        }
        Some(values)
    }

    /// The reverse: sets the free variables of an assignment that is all 0.
    pub(super) fn write(&self, values: &[i64], network: &CellNetwork<'_>, assignment: &mut [i64]) {
        for (&Decision { base, is_token, .. }, &value) in self.all.iter().zip(values) {
            let (cell, value) =
                if is_token { (self.places[base as usize + value as usize], 1) } else { (base, value) };
            if let CellSource::Variable(variable) = network.sources[cell as usize] {
                assignment[variable.index()] = value;
            }
        }
    }

    pub(super) fn domain(&self, at: u32) -> &IntSet {
        &self.domains[self.all[at as usize].domain as usize]
    }

    pub(super) fn value(&self, at: u32) -> i64 {
        self.all[at as usize].value
    }

    /// One of the values that it has lately had, and perhaps its present one.
    pub(super) fn recall(&self, at: u32, random: &mut Rng) -> i64 {
        let past = &self.all[at as usize].past;
        past[random.usize(..past.len())]
    }

    pub(super) fn has_had(&self, at: u32, value: i64) -> bool {
        self.all[at as usize].past.contains(&value)
    }

    /// The decision that sets a variable's cell. For tokens, the one that stands on it, if any does.
    pub(super) fn occupant(&self, cell: CellId) -> Option<u32> {
        let Owner { first, count, .. } = self.owners[cell as usize];
        (first..first + count).find(|&it| self.cell(it) == cell)
    }

    /// By how much the present move has changed it.
    pub(super) fn shift(&self, at: u32) -> i64 {
        self.changed.iter().find(|it| it.0 == at).map_or(0, |it| self.value(at) - it.1)
    }

    /// Takes back what the network has worked out for the present move, so that the move can be extended.
    pub(super) fn rewind(&mut self, network: &mut CellNetwork<'_>) {
        let news: SmallVec<[_; 16]> = self.changed.iter().map(|it| (it.0, self.value(it.0))).collect();
        self.undo(network);
        news.into_iter().for_each(|(at, value)| self.set(at, value, network));
    }

    /// Its variable's cell, or the one on which it stands.
    pub(super) fn cell(&self, at: u32) -> CellId {
        let Decision { value, base, is_token, .. } = self.all[at as usize];
        if is_token { self.places[base as usize + value as usize] } else { base }
    }

    /// The decisions of this one's family that had the value before the present move.
    pub(super) fn holders(&self, at: u32, value: i64) -> &[u32] {
        let DecisionFamily { low, holders } = &self.families[self.all[at as usize].family as usize];
        holders.get((value - low) as usize).map_or(&[], Vec::as_slice)
    }

    fn holders_mut(&mut self, at: u32, value: i64) -> Option<&mut Vec<u32>> {
        let DecisionFamily { low, holders } = &mut self.families[self.all[at as usize].family as usize];
        holders.get_mut((value - *low) as usize)
    }

    fn enter(&mut self, at: u32) {
        if let Some(holders) = self.holders_mut(at, self.value(at)) {
            holders.push(at);
            self.all[at as usize].rank = holders.len() as u32 - 1;
        }
    }

    /// Part of a move. A value outside the domain makes the move invalid.
    #[inline]
    pub(super) fn set(&mut self, at: u32, value: i64, network: &mut CellNetwork<'_>) {
        let Decision { value: old, base, is_token, .. } = self.all[at as usize];
        if value == old {
            return;
        } else if !self.domain(at).contains(value) {
            return self.is_invalid = true;
        } else if is_token {
            network.add(self.places[base as usize + old as usize], -1);
            network.add(self.places[base as usize + value as usize], 1);
        } else {
            network.add(base, value - old);
        }
        self.changed.push((at, old));
        self.all[at as usize].value = value;
    }

    /// Whether the move changes something, keeps to the domains, and puts no two tokens on one place.
    pub(super) fn is_valid(&self, network: &CellNetwork<'_>) -> bool {
        let is_alone =
            |at: u32| !self.all[at as usize].is_token || network.cells[self.cell(at) as usize].value == 1;
        !self.is_invalid && !self.changed.is_empty() && self.changed.iter().all(|it| is_alone(it.0))
    }

    pub(super) fn undo(&mut self, network: &mut CellNetwork<'_>) {
        network.undo();
        self.is_invalid = false;
        while let Some((at, old)) = self.changed.pop() {
            self.all[at as usize].value = old;
        }
    }

    /// Calls `note` with each decision that has changed.
    pub(super) fn keep(&mut self, network: &mut CellNetwork<'_>, mut note: impl FnMut(u32)) {
        network.keep();
        for step in 0..self.changed.len() {
            let ((at, old), rank) =
                (self.changed[step], self.all[self.changed[step].0 as usize].rank as usize);
            note(at);
            let past = &mut self.all[at as usize].past;
            let stale = past.iter().position(|&it| it == old).unwrap_or(past.len() - 1);
            past[..=stale].rotate_right(1);
            past[0] = old;
            // A decision that changed twice is entered at its first change.
            if let Some(holders) = self.holders_mut(at, old).filter(|it| it.get(rank) == Some(&at)) {
                holders.swap_remove(rank);
                if let Some(&moved) = holders.get(rank) {
                    self.all[moved as usize].rank = rank as u32;
                }
                self.enter(at);
            }
        }
        self.changed.clear();
    }
}

pub(super) fn any_value(domain: &IntSet, random: &mut Rng) -> i64 {
    let (low, high) = match *domain.ranges() {
        [only] => only,
        ref several => several[random.usize(..several.len())],
    };
    random.i64(low..=high)
}
