//! The values that each variable has left, with a trail to take changes back.

use crate::graph::{IntSet, VarId};

/// A domain whose ends are further apart than this is kept as ranges, and any other as bits.
const WIDEST_BITS: u64 = 4096;

/// No solution lies below the current node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inconsistency;

pub(super) type Propagated = Result<(), Inconsistency>;

pub(super) fn conflict_if(fails: bool) -> Propagated {
    if fails { Err(Inconsistency) } else { Ok(()) }
}

#[derive(Clone, Copy, Debug)]
struct DomainSummary {
    low: i64,
    high: i64,
    size: u64,
}

const EMPTY: DomainSummary = DomainSummary { low: 1, high: 0, size: 0 };

/// Bit `i` of the cells `start..start + words` stands for the value `base + i`.
#[derive(Clone, Copy, Debug)]
pub(super) struct BitLayout {
    pub(super) base: i64,
    pub(super) words: usize,
    start: usize,
}

#[derive(Debug)]
enum Members {
    Bits(BitLayout),
    Ranges(IntSet),
}

#[derive(Debug)]
enum Undo {
    Summary(VarId, DomainSummary),
    Cell(usize, u64),
    Ranges(VarId, Box<IntSet>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct DomainMark(usize);

/// A change that empties a domain is made all the same, and gives a conflict.
#[derive(Debug, Default)]
pub(super) struct TrailedDomains {
    summaries: Vec<DomainSummary>,
    members: Vec<Members>,
    /// The bits of the domains, and any other state that must follow the search back.
    cells: Vec<u64>,
    trail: Vec<Undo>,
    /// The epoch in which each summary was last saved, so that it is saved once between marks.
    saved_in: Vec<u64>,
    epoch: u64,
    changed: Vec<VarId>,
}

impl TrailedDomains {
    pub(super) fn new(declared: &[IntSet]) -> Self {
        let mut domains = Self { saved_in: vec![0; declared.len()], epoch: 1, ..Self::default() };
        for set in declared {
            let summary = summary_of(set);
            let span = summary.high.abs_diff(summary.low) + 1;
            let members = if span > WIDEST_BITS {
                Members::Ranges(set.clone())
            } else {
                let words = span.div_ceil(64) as usize;
                let start = domains.add_cells(words, 0);
                write_bits(set, summary.low, &mut domains.cells[start..]);
                Members::Bits(BitLayout { base: summary.low, words, start })
            };
            domains.summaries.push(summary);
            domains.members.push(members);
        }
        domains
    }

    /// Gives the index of the first.
    pub(super) fn add_cells(&mut self, count: usize, content: u64) -> usize {
        self.cells.resize(self.cells.len() + count, content);
        self.cells.len() - count
    }

    pub(super) fn cell(&self, index: usize) -> u64 {
        self.cells[index]
    }

    pub(super) fn set_cell(&mut self, index: usize, content: u64) {
        if self.cells[index] != content {
            self.trail.push(Undo::Cell(index, std::mem::replace(&mut self.cells[index], content)));
        }
    }

    pub(super) fn mark(&mut self) -> DomainMark {
        self.epoch += 1;
        DomainMark(self.trail.len())
    }

    pub(super) fn undo(&mut self, mark: DomainMark) {
        self.epoch += 1;
        self.changed.clear();
        for undo in self.trail.drain(mark.0..).rev() {
            match undo {
                Undo::Summary(variable, summary) => self.summaries[variable.index()] = summary,
                Undo::Cell(index, content) => self.cells[index] = content,
                Undo::Ranges(variable, set) => self.members[variable.index()] = Members::Ranges(*set),
            }
        }
    }

    /// Takes one of the variables whose domains have shrunk. They may repeat.
    pub(super) fn next_changed(&mut self) -> Option<VarId> {
        self.changed.pop()
    }

    pub(super) fn forget_changes(&mut self) {
        self.changed.clear();
    }

    pub(super) fn size(&self, variable: VarId) -> u64 {
        self.summaries[variable.index()].size
    }

    pub(super) fn bounds(&self, variable: VarId) -> (i64, i64) {
        let DomainSummary { low, high, .. } = self.summaries[variable.index()];
        (low, high)
    }

    /// The least value of each variable, which at a solution is its only one.
    pub(super) fn least_values(&self) -> impl Iterator<Item = i64> {
        self.summaries.iter().map(|summary| summary.low)
    }

    pub(super) fn layout(&self, variable: VarId) -> Option<BitLayout> {
        if let Members::Bits(layout) = self.members[variable.index()] { Some(layout) } else { None }
    }

    pub(super) fn bits(&self, layout: BitLayout) -> &[u64] {
        &self.cells[layout.start..][..layout.words]
    }

    pub(super) fn contains(&self, variable: VarId, value: i64) -> bool {
        self.at_or_above(variable, value) == Some(value)
    }

    /// The least value left that is not below `value`.
    pub(super) fn at_or_above(&self, variable: VarId, value: i64) -> Option<i64> {
        let DomainSummary { low, high, size } = self.summaries[variable.index()];
        if size == 0 || value > high {
            return None;
        }
        match &self.members[variable.index()] {
            _ if value <= low => Some(low),
            Members::Ranges(set) => set.at_or_above(value),
            Members::Bits(layout) => {
                let (bits, position) = (self.bits(*layout), (value - layout.base) as usize);
                let mut word = position / 64;
                let mut rest = bits[word] & (u64::MAX << (position % 64));
                while rest == 0 {
                    word += 1;
                    rest = bits[word];
                }
                Some(layout.base + word as i64 * 64 + i64::from(rest.trailing_zeros()))
            }
        }
    }

    pub(super) fn values(&self, variable: VarId) -> impl Iterator<Item = i64> + Clone {
        let first = self.at_or_above(variable, i64::MIN);
        std::iter::successors(first, move |&value| self.at_or_above(variable, value + 1))
    }

    pub(super) fn to_set(&self, variable: VarId) -> IntSet {
        let DomainSummary { low, high, size } = self.summaries[variable.index()];
        match &self.members[variable.index()] {
            Members::Ranges(set) => set.clone(),
            Members::Bits(_) if size == high.abs_diff(low) + 1 => IntSet::range(low, high),
            Members::Bits(_) => self.values(variable).collect(),
        }
    }

    /// How many of the values left are in `set`.
    pub(super) fn count_in(&self, variable: VarId, set: &IntSet) -> u64 {
        match &self.members[variable.index()] {
            Members::Ranges(own) => own.intersection(set).len(),
            Members::Bits(_) => self.values(variable).filter(|&value| set.contains(value)).count() as u64,
        }
    }

    pub(super) fn restrict(&mut self, variable: VarId, low: i64, high: i64) -> Propagated {
        let (least, greatest) = self.bounds(variable);
        if low <= least && greatest <= high {
            return conflict_if(least > greatest);
        }
        match self.layout(variable) {
            Some(layout) => self.mask(variable, layout, |first| word_of_range(low, high, first)),
            None => self.keep(variable, &IntSet::range(low, high)),
        }
    }

    pub(super) fn remove(&mut self, variable: VarId, value: i64) -> Propagated {
        match self.layout(variable) {
            _ if !self.contains(variable, value) => Ok(()),
            Some(layout) => self.mask(variable, layout, |first| !word_of_range(value, value, first)),
            None => self.remove_all(variable, &IntSet::range(value, value)),
        }
    }

    pub(super) fn keep(&mut self, variable: VarId, set: &IntSet) -> Propagated {
        match &self.members[variable.index()] {
            Members::Bits(layout) => self.mask(variable, *layout, |first| word_of_set(set, first)),
            Members::Ranges(own) => self.replace_ranges(variable, own.intersection(set)),
        }
    }

    pub(super) fn remove_all(&mut self, variable: VarId, set: &IntSet) -> Propagated {
        match &self.members[variable.index()] {
            Members::Bits(layout) => self.mask(variable, *layout, |first| !word_of_set(set, first)),
            Members::Ranges(own) => self.replace_ranges(variable, own.difference(set)),
        }
    }

    /// Keeps the bits of `kept(first)` in the word whose lowest bit stands for the value `first`.
    pub(super) fn mask(
        &mut self,
        variable: VarId,
        layout: BitLayout,
        kept: impl Fn(i64) -> u64,
    ) -> Propagated {
        let mut summary = EMPTY;
        for word in 0..layout.words {
            let first = layout.base + word as i64 * 64;
            let bits = self.cells[layout.start + word] & kept(first);
            self.set_cell(layout.start + word, bits);
            if bits != 0 {
                if summary.size == 0 {
                    summary.low = first + i64::from(bits.trailing_zeros());
                }
                summary.high = first + i64::from(bits.ilog2());
                summary.size += u64::from(bits.count_ones());
            }
        }
        self.summarize(variable, summary)
    }

    fn replace_ranges(&mut self, variable: VarId, set: IntSet) -> Propagated {
        let summary = summary_of(&set);
        if summary.size != self.size(variable)
            && let Members::Ranges(own) = &mut self.members[variable.index()]
        {
            let old = std::mem::replace(own, set);
            if self.saved_in[variable.index()] != self.epoch {
                self.trail.push(Undo::Ranges(variable, Box::new(old)));
            }
        }
        self.summarize(variable, summary)
    }

    fn summarize(&mut self, variable: VarId, summary: DomainSummary) -> Propagated {
        if summary.size != self.size(variable) {
            let old = std::mem::replace(&mut self.summaries[variable.index()], summary);
            if std::mem::replace(&mut self.saved_in[variable.index()], self.epoch) != self.epoch {
                self.trail.push(Undo::Summary(variable, old));
            }
            self.changed.push(variable);
        }
        conflict_if(summary.size == 0)
    }
}

fn summary_of(set: &IntSet) -> DomainSummary {
    set.bounds().map_or(EMPTY, |(low, high)| DomainSummary { low, high, size: set.len() })
}

/// Bit `i` tells whether `first + i` is in `low..=high`.
fn word_of_range(low: i64, high: i64, first: i64) -> u64 {
    let (low, high) = (low.max(first), high.min(first + 63));
    if low > high { 0 } else { (u64::MAX >> (63 - (high - low))) << (low - first) }
}

fn word_of_set(set: &IntSet, first: i64) -> u64 {
    let ranges = &set.ranges()[set.ranges().partition_point(|&(_, high)| high < first)..];
    let meeting = ranges.iter().take_while(|&&(low, _)| low < first + 64);
    meeting.fold(0, |word, &(low, high)| word | word_of_range(low, high, first))
}

pub(super) fn write_bits(set: &IntSet, base: i64, words: &mut [u64]) {
    for (index, word) in words.iter_mut().enumerate() {
        *word = word_of_set(set, base + index as i64 * 64);
    }
}

#[cfg(test)]
mod tests {
    use super::TrailedDomains;
    use crate::graph::random::{for_all, note};
    use crate::graph::{IntSet, VarId};

    #[test]
    fn changes_and_their_undoing_agree_with_plain_sets() {
        for_all(180, |random| {
            let reach = random.pick(&[5, 150, 5000]);
            let mut expected = IntSet::range(-reach, reach);
            let (mut domains, variable) = (TrailedDomains::new(std::slice::from_ref(&expected)), VarId(0));
            let mut history = Vec::new();
            for _ in 0..6 {
                note(format_args!("{expected:?}"));
                history.push((domains.mark(), expected.clone()));
                let [low, high, value] = [-reach..=0, 0..=reach, -reach..=reach].map(|it| random.i64(it));
                let set = IntSet::from_ranges([(low, low / 2), (high / 2, high)]);
                let (outcome, left) = match random.u8(0..4) {
                    0 => (domains.restrict(variable, low, high), IntSet::range(low, high)),
                    1 => (domains.remove(variable, value), expected.difference(&IntSet::range(value, value))),
                    2 => (domains.keep(variable, &set), set),
                    _ => (domains.remove_all(variable, &set), expected.difference(&set)),
                };
                expected = expected.intersection(&left);
                assert_eq!(
                    (domains.to_set(variable), outcome.is_err()),
                    (expected.clone(), expected.bounds().is_none())
                );
                if expected.bounds().is_none() {
                    break;
                }
            }
            for (mark, before) in history.into_iter().rev() {
                domains.undo(mark);
                assert_eq!(
                    (domains.size(variable), domains.values(variable).collect()),
                    (before.len(), before)
                );
            }
        });
    }
}
