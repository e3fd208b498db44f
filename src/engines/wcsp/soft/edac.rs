//! EDAC, existential directional arc consistency (de Givry, Heras, Zytnicki and Larrosa 2005).
//!
//! Costs move from tables to values and on to the lower bound, and no assignment's total changes. Each value
//! has a support in every table, a full one toward later variables; and each variable has a value of cost 0
//! with full supports all round.

use std::collections::BinaryHeap;

use super::arc::{Arc, Support};
use super::state::{SoftDomains, Wipeout};
use super::wide::{Scratch, Wide};
use crate::base::Control;
use crate::engines::UniqueQueue;
use crate::engines::wcsp::network::CostNetwork;
use crate::engines::wcsp::table::{Cost, MOST_IN_ALL};

pub(super) struct Edac {
    pub(super) state: SoftDomains,
    /// In pairs, so that `arc ^ 1` is the reverse.
    arcs: Vec<Arc>,
    wides: Vec<Wide>,
    /// By variable: the arcs from it, each with its other variable; and its wide tables.
    outgoing: Vec<Vec<(usize, usize)>>,
    wides_of: Vec<Vec<usize>>,
    /// The variables, those closed first, and the place of each there. A closed variable has one value,
    /// and has handed its rows over.
    variables: Vec<usize>,
    ranks: Vec<usize>,
    closed: usize,
    /// By variable: the value last found to have full supports.
    pub(super) existential_supports: Vec<usize>,
    /// By pair of arcs, 1 more than the wipeouts that it has caused; and by variable, the sum over its tables
    /// with an open variable.
    conflict_weights: Vec<u64>,
    pub(super) degrees: Vec<u64>,
    /// The variables on which earlier ones need new full supports, and whether each is among them.
    behind: BinaryHeap<usize>,
    is_behind: Vec<bool>,
    /// The variables whose neighbours may have lost their favourites, and those that may have.
    unsettling: UniqueQueue,
    unsettled: UniqueQueue,
    stale_wides: UniqueQueue,
    moves_left: usize,
    needs: Vec<(usize, Cost)>,
    scratch: Scratch,
    /// Roughly in nanoseconds, but the same in every run.
    pub(super) effort: u64,
}

/// A point to return to.
#[derive(Clone, Copy)]
pub(super) struct EdacMark {
    trail: usize,
    closed: usize,
}

impl Edac {
    /// No two tables have the same scope. `None` if there is plainly no solution.
    pub(super) fn new(CostNetwork { sizes, tables, ceiling }: &CostNetwork) -> Option<Self> {
        let (count, mut state) = (sizes.len(), SoftDomains::new(sizes, *ceiling));
        let (mut arcs, mut wides) = (Vec::new(), Vec::new());
        let (mut outgoing, mut wides_of) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        for table in tables {
            match table.scope[..] {
                [only] => {
                    let first = state.cost_cell(only, 0);
                    state.cells[first..][..sizes[only]].copy_from_slice(&table.costs);
                }
                [a, b] => {
                    outgoing[b].push((arcs.len(), a));
                    outgoing[a].push((arcs.len() + 1, b));
                    arcs.extend(Arc::pair([a, b], &table.costs, &mut state));
                }
                _ => {
                    table.scope.iter().for_each(|&variable| wides_of[variable].push(wides.len()));
                    wides.push(Wide::new(table.clone(), &mut state));
                }
            }
        }
        (0..count).try_for_each(|variable| state.settle(variable)).ok()?;
        Some(Self {
            state,
            variables: (0..count).collect(),
            ranks: (0..count).collect(),
            closed: 0,
            existential_supports: vec![0; count],
            conflict_weights: vec![1; arcs.len() / 2],
            degrees: (0..count).map(|it| (outgoing[it].len() + wides_of[it].len()) as u64).collect(),
            behind: BinaryHeap::new(),
            is_behind: vec![false; count],
            unsettling: UniqueQueue::full(count),
            unsettled: UniqueQueue::full(count),
            stale_wides: UniqueQueue::full(wides.len()),
            moves_left: 0,
            needs: Vec::new(),
            scratch: Scratch::default(),
            effort: 0,
            arcs,
            wides,
            outgoing,
            wides_of,
        })
    }

    pub(super) fn open(&self) -> &[usize] {
        &self.variables[self.closed..]
    }

    pub(super) fn is_open(&self, variable: usize) -> bool {
        self.ranks[variable] >= self.closed
    }

    pub(super) fn mark(&self) -> EdacMark {
        EdacMark { trail: self.state.mark(), closed: self.closed }
    }

    pub(super) fn undo(&mut self, EdacMark { trail, closed }: EdacMark) {
        self.effort += 2 * (self.state.mark() - trail) as u64;
        self.state.undo(trail);
        for &variable in &self.variables[closed..self.closed] {
            self.outgoing[variable]
                .iter()
                .for_each(|&(arc, other)| self.degrees[other] += self.conflict_weights[arc / 2]);
        }
        self.closed = closed;
        self.behind.drain().for_each(|variable| self.is_behind[variable] = false);
        [&mut self.unsettling, &mut self.unsettled, &mut self.stale_wides]
            .into_iter()
            .for_each(UniqueQueue::clear);
    }

    /// If the run is cancelled this gives `Ok` early, so a caller must ask before it trusts the state.
    pub(super) fn propagate(&mut self, control: &Control) -> Result<(), Wipeout> {
        self.moves_left = control.params().wcsp.wcsp_edac_moves * (self.arcs.len() / 2 + self.wides.len());
        while !control.is_cancelled() {
            self.effort += 10;
            if let Some(variable) = self.state.shrunk.pop() {
                self.mend_simple_supports(variable)?;
            } else if let Some(variable) = self.state.raised.pop() {
                self.note_raised(variable);
            } else if let Some(variable) = self.behind.pop() {
                self.is_behind[variable] = false;
                self.mend_arcs_from(variable, Support::Full, |other| other < variable)?;
            } else if let Some(wide) = self.stale_wides.pop() {
                self.mend_wide(wide, control.params().wcsp.wcsp_wide_entries)?;
            } else if self.state.settle_all(&self.variables[self.closed..])? {
                self.effort += 2 * self.open().len() as u64;
            } else if let Some(variable) = self.unsettled.pop() {
                self.mend_favourite(variable)?;
            } else if !self.unsettle_neighbours() {
                break;
            }
        }
        Ok(())
    }

    fn note_raised(&mut self, variable: usize) {
        if self.is_open(variable) {
            self.unsettling.push(variable);
            self.wides_of[variable].iter().for_each(|&wide| self.stale_wides.push(wide));
            if !std::mem::replace(&mut self.is_behind[variable], true) {
                self.behind.push(variable);
            }
        }
    }

    /// False if there is none to.
    fn unsettle_neighbours(&mut self) -> bool {
        let mut any = false;
        while let Some(variable) = self.unsettling.pop() {
            self.unsettled.push(variable);
            // Earlier neighbours have full supports here already.
            let later = self.outgoing[variable].iter().filter(|&&(_, other)| other > variable);
            later.for_each(|&(_, other)| self.unsettled.push(other));
            self.effort += 2 * self.outgoing[variable].len() as u64;
            any = true;
        }
        any
    }

    fn mend_simple_supports(&mut self, variable: usize) -> Result<(), Wipeout> {
        self.wides_of[variable].iter().for_each(|&wide| self.stale_wides.push(wide));
        if self.state.size(variable) > 1 {
            return self.mend_arcs_from(variable, Support::Simple, |other| other > variable);
        }
        if !self.is_open(variable) {
            return Ok(());
        }
        let (rank, first) = (self.ranks[variable], self.variables[self.closed]);
        self.variables.swap(rank, self.closed);
        self.ranks.swap(variable, first);
        self.closed += 1;
        self.outgoing[variable]
            .iter()
            .for_each(|&(arc, other)| self.degrees[other] -= self.conflict_weights[arc / 2]);
        let value = self.state.value_at(self.state.places(variable).start);
        for at in 0..self.outgoing[variable].len() {
            let (arc, other) = self.outgoing[variable][at];
            self.effort += 4 + 4 * self.state.size(other) as u64;
            if self.is_open(other) && self.arcs[arc ^ 1].hand_over(value, &mut self.state) {
                self.settle_after(arc)?;
            }
        }
        Ok(())
    }

    fn mend_arcs_from(
        &mut self,
        variable: usize,
        support: Support,
        is_due: impl Fn(usize) -> bool,
    ) -> Result<(), Wipeout> {
        if !self.is_open(variable) {
            return Ok(());
        }
        for at in 0..self.outgoing[variable].len() {
            let (arc, other) = self.outgoing[variable][at];
            self.effort += 2;
            if is_due(other) && self.is_open(other) && self.mend_arc(arc, support) {
                self.settle_after(arc)?;
            }
        }
        Ok(())
    }

    /// True if the variable that it points to must be settled.
    fn mend_arc(&mut self, arc: usize, support: Support) -> bool {
        let support = if self.moves_left == 0 { Support::Simple } else { support };
        let drawn = self.arcs[arc].support(support, &mut self.state, &mut self.needs, &mut self.effort);
        self.note_move(drawn)
    }

    fn note_move(&mut self, drawn: Option<Cost>) -> bool {
        let Some(drawn) = drawn else { return false };
        // What is drawn on values must stay small enough to add up.
        self.moves_left = if drawn > MOST_IN_ALL { 0 } else { self.moves_left.saturating_sub(1) };
        self.effort += 30;
        true
    }

    fn settle_after(&mut self, arc: usize) -> Result<(), Wipeout> {
        let Arc { to, from, .. } = self.arcs[arc];
        self.state.settle(to).inspect_err(|_| {
            self.conflict_weights[arc / 2] += 1;
            self.degrees[to] += u64::from(self.is_open(from));
            self.degrees[from] += u64::from(self.is_open(to));
        })
    }

    fn mend_wide(&mut self, wide: usize, most_entries: usize) -> Result<(), Wipeout> {
        let (wide, support) =
            (&self.wides[wide], if self.moves_left == 0 { Support::Simple } else { Support::Full });
        let drawn = wide.support(support, most_entries, &mut self.state, &mut self.scratch, &mut self.effort);
        let drawn = drawn.inspect_err(|_| wide.table.scope.iter().for_each(|&it| self.degrees[it] += 1))?;
        self.note_move(drawn);
        Ok(())
    }

    /// If no value has full supports all round, drawing on every neighbour raises the bound.
    fn mend_favourite(&mut self, variable: usize) -> Result<(), Wipeout> {
        if !self.is_open(variable) || self.moves_left == 0 {
            return Ok(());
        }
        let Self { state, arcs, outgoing, ranks, closed, effort, .. } = self;
        let mut is_supported = |&value: &usize| {
            // The arcs from later variables have full supports already.
            let mut earlier =
                outgoing[variable].iter().filter(|&&(_, other)| other < variable && ranks[other] >= *closed);
            state.cost(variable, value) == 0
                && earlier.all(|&(arc, _)| arcs[arc ^ 1].least(value, Support::Full, state, effort) == 0)
        };
        let last = self.existential_supports[variable];
        let last_first = state.contains(variable, last).then_some(last).into_iter();
        if let Some(value) =
            last_first.chain(state.values(variable).filter(|&it| it != last)).find(&mut is_supported)
        {
            self.existential_supports[variable] = value;
            return Ok(());
        }
        let mut culprit = None;
        for at in 0..self.outgoing[variable].len() {
            let (arc, other) = self.outgoing[variable][at];
            if other < variable && self.is_open(other) && self.mend_arc(arc ^ 1, Support::Full) {
                culprit = Some(arc ^ 1);
            }
        }
        culprit.map_or(Ok(()), |arc| self.settle_after(arc))
    }
}
