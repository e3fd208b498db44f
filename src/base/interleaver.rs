//! Lets searches take turns on one thread, by stride scheduling (Waldspurger and Weihl 1995).
//!
//! Each has a time at which it is due, and the earliest goes next. Time is counted in work or in rounds, and never on
//! a clock, so a run repeats exactly.

/// What a search has been given so far, and what it gets next.
#[derive(Clone, Copy, Debug)]
pub(crate) struct EffortBudget {
    due: f64,
    /// The length of its next turn, in the owner's unit.
    pub(crate) turn: u64,
    first_turn: u64,
}

impl EffortBudget {
    /// It is due at once, after those that were added before it.
    pub(crate) fn new(first_turn: u64) -> Self {
        Self { due: 0.0, turn: first_turn, first_turn }
    }

    /// Keeps it waiting until the others have reached this time.
    pub(crate) fn postpone(&mut self, until: f64) {
        self.due = self.due.max(until);
    }

    /// Ends a turn among searches that split the work in proportion to their shares.
    pub(crate) fn charge(&mut self, work: u64, share: f64) {
        self.due += work as f64 / share;
    }

    /// Ends a turn among searches that each get one in a round, twice as long as the last.
    pub(crate) fn end_round(&mut self) {
        self.end_turn(0, 1.0, u64::MAX);
    }

    /// Ends a turn among searches whose shares are their first turns times their merits, so that time is counted in
    /// first turns. The next is twice as long, up to `longest`.
    pub(crate) fn end_turn(&mut self, work: u64, merit: f64, longest: u64) {
        self.charge(work.max(self.turn), self.first_turn as f64 * merit);
        self.turn = self.turn.saturating_mul(2).min(longest).max(self.turn);
    }
}

/// The subsolvers with their budgets, in the order that settles ties.
#[derive(Debug)]
pub(crate) struct Interleaver<S>(pub(crate) Vec<(S, EffortBudget)>);

impl<S> Interleaver<S> {
    /// The position of the one whose turn it is. There is at least one.
    pub(crate) fn next_due(&self) -> usize {
        let positions = 0..self.0.len();
        positions
            .min_by(|&a, &b| self.0[a].1.due.total_cmp(&self.0[b].1.due))
            .expect("some subsolver is left")
    }

    pub(crate) fn next_turn(&mut self) -> &mut (S, EffortBudget) {
        let at = self.next_due();
        &mut self.0[at]
    }
}

#[cfg(test)]
mod tests {
    use super::{EffortBudget, Interleaver};

    #[test]
    fn rounds_go_in_order_and_double_up_to_a_limit() {
        let mut interleaver = Interleaver(vec![('a', EffortBudget::new(1)), ('b', EffortBudget::new(10))]);
        let turns = [(); 4].map(|()| {
            let (name, budget) = interleaver.next_turn();
            let turn = (*name, budget.turn);
            budget.end_turn(0, 1.0, 15);
            turn
        });
        assert_eq!(turns, [('a', 1), ('b', 10), ('a', 2), ('b', 15)]);
    }

    #[test]
    fn work_is_split_by_share() {
        let mut interleaver = Interleaver([1.0, 4.0].map(|share| ((share, 0), EffortBudget::new(8))).into());
        for _ in 0..500 {
            let ((share, turns), budget) = interleaver.next_turn();
            *turns += 1;
            budget.charge(budget.turn, *share);
        }
        assert_eq!([interleaver.0[0].0.1, interleaver.0[1].0.1], [100, 400]);
    }
}
