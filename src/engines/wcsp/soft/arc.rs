//! Moves costs between a table of two variables and their values.
//!
//! The table itself never changes. Each value has a cell for what has been moved out of its row.

use super::state::SoftDomains;
use crate::engines::wcsp::table::{Cost, FORBIDDEN};

/// A table as seen from one of its variables, `to`.
pub(super) struct Arc {
    pub(super) to: usize,
    pub(super) from: usize,
    /// A row for each value of `to`.
    costs: Vec<Cost>,
    width: usize,
    /// The first cell of the amounts moved to the values of `to`, and of `from`.
    moved_to: usize,
    moved_from: usize,
    /// For each value of `to`, the value of `from` that was last found cheapest with it.
    supports: Vec<u32>,
}

/// Whether the costs of the values of `from` count toward a support, and may be drawn on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Support {
    Simple,
    Full,
}

impl Arc {
    /// The arcs to the first variable and to the second.
    pub(super) fn pair([a, b]: [usize; 2], costs: &[Cost], state: &mut SoftDomains) -> [Self; 2] {
        let (rows, columns) = (state.size(a), state.size(b));
        let (moved_a, moved_b) = (state.new_cells(rows), state.new_cells(columns));
        let turned =
            (0..columns).flat_map(|column| costs[column..].iter().step_by(columns).copied()).collect();
        let arc = |to, from, costs: Vec<_>, width, moved_to, moved_from| Self {
            to,
            from,
            supports: vec![0; costs.len() / width],
            costs,
            width,
            moved_to,
            moved_from,
        };
        [arc(a, b, costs.to_vec(), columns, moved_a, moved_b), arc(b, a, turned, rows, moved_b, moved_a)]
    }

    fn cost(&self, own: usize, other: usize, state: &SoftDomains) -> Cost {
        self.costs[own * self.width + other]
            - state.cells[self.moved_to + own]
            - state.cells[self.moved_from + other]
    }

    /// The least that a value of `to` costs with any value of `from`.
    #[inline]
    pub(super) fn least(
        &mut self,
        own: usize,
        support: Support,
        state: &SoftDomains,
        effort: &mut u64,
    ) -> Cost {
        let (row, moved) = (&self.costs[own * self.width..][..self.width], state.cells[self.moved_to + own]);
        let moved_from = &state.cells[self.moved_from..][..self.width];
        let unary = &state.cells[state.cost_cell(self.from, 0)..][..self.width];
        let cost = |other: usize| {
            row[other] - moved_from[other] + if support == Support::Full { unary[other] } else { 0 }
        };
        let last = self.supports[own] as usize;
        *effort += 4;
        if cost(last) == moved && state.contains(self.from, last) {
            return 0;
        }
        let mut best = (Cost::MAX, last);
        for other in state.values(self.from) {
            *effort += 2;
            if cost(other) < best.0 {
                best = (cost(other), other);
                if best.0 == moved {
                    break;
                }
            }
        }
        self.supports[own] = best.1 as u32;
        best.0.min(moved + FORBIDDEN) - moved
    }

    /// Gives each value of `to` a support. The result is `None` if nothing has changed, and otherwise the
    /// most that has been drawn on any value of `from`, in all. Then the caller must `settle` `to`.
    pub(super) fn support(
        &mut self,
        support: Support,
        state: &mut SoftDomains,
        needs: &mut Vec<(usize, Cost)>,
        effort: &mut u64,
    ) -> Option<Cost> {
        let mut has_changed = false;
        needs.clear();
        for place in state.places(self.to).rev() {
            let own = state.value_at(place);
            let least = self.least(own, support, state, effort);
            if least > 0 {
                has_changed = true;
                needs.extend(state.charge(self.to, own, least).then_some((own, least)));
            }
        }
        let mut drawn = 0;
        for place in state.places(self.from).filter(|_| support == Support::Full && !needs.is_empty()) {
            let other = state.value_at(place);
            if state.cost(self.from, other) == 0 {
                continue;
            }
            let lack =
                needs.iter().fold(0, |lack, &(own, need)| lack.max(need - self.cost(own, other, state)));
            *effort += 2 * needs.len() as u64;
            if lack > 0 {
                state.add(self.moved_from + other, -lack);
                state.add(state.cost_cell(self.from, other), -lack);
                drawn = drawn.max(-state.cells[self.moved_from + other]);
            }
        }
        needs.iter().for_each(|&(own, need)| state.add(self.moved_to + own, need));
        has_changed.then_some(drawn)
    }

    /// `to` has one value left, so its row goes to `from` for good. True if the caller must `settle` `from`.
    pub(super) fn hand_over(&self, own: usize, state: &mut SoftDomains) -> bool {
        let mut has_changed = false;
        for place in state.places(self.from).rev() {
            let other = state.value_at(place);
            let cost = self.cost(own, other, state);
            if cost > 0 {
                state.charge(self.from, other, cost);
                has_changed = true;
            }
        }
        has_changed
    }
}
