//! What the searches of a team have found between them.
//!
//! All that is shared holds in every solution better than the best one here, which is all that any of them seeks.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::engines::lcg::solver::{Counters, SharedClause, Snapshot};

/// A search that falls further behind misses the oldest.
const MOST_CLAUSES: usize = 1 << 14;

#[derive(Debug)]
pub(in crate::engines::lcg) struct Incumbent {
    /// Of the task's goal.
    pub(in crate::engines::lcg) value: i64,
    /// The value of each variable of the graph.
    pub(in crate::engines::lcg) solution: Vec<i64>,
    pub(super) snapshot: Snapshot,
}

#[derive(Clone, Debug, Default)]
pub(in crate::engines::lcg) struct Standing {
    pub(in crate::engines::lcg) best: Option<Arc<Incumbent>>,
    /// No solution's goal is less.
    pub(in crate::engines::lcg) bound: Option<i64>,
    /// Whether the best is optimal, or there is no solution.
    pub(in crate::engines::lcg) is_settled: bool,
}

#[derive(Debug, Default)]
struct Board {
    standing: Standing,
    /// Each with the seat that sent it.
    clauses: VecDeque<(usize, SharedClause)>,
    /// How many have ever been sent.
    sent: u64,
    /// By seat: its counters, and how many clauses had been sent at its last visit.
    seats: Vec<(Counters, u64)>,
}

#[derive(Debug, Default)]
pub(super) struct Pool(Mutex<Board>);

impl Standing {
    fn compare_ends(&mut self) {
        if let Some(best) = self.best.as_ref().filter(|best| self.bound >= Some(best.value)) {
            (self.bound, self.is_settled) = (Some(best.value), true);
        }
    }
}

impl Pool {
    /// A thread's panic surfaces when it is joined, and leaves the board whole.
    fn board(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Gives the number of a new seat.
    pub(super) fn join(&self) -> usize {
        let mut board = self.board();
        board.seats.push(Default::default());
        board.seats.len() - 1
    }

    pub(super) fn standing(&self) -> Standing {
        self.board().standing.clone()
    }

    /// True if it is the best so far.
    pub(super) fn publish(&self, found: Incumbent) -> bool {
        let standing = &mut self.board().standing;
        let is_best = standing.best.as_ref().is_none_or(|best| found.value < best.value);
        if is_best {
            standing.best = Some(Arc::new(found));
            standing.compare_ends();
        }
        is_best
    }

    /// Notes that no solution better than the best has a goal below `bound`.
    pub(super) fn raise(&self, bound: i64) {
        let standing = &mut self.board().standing;
        standing.bound = standing.bound.max(Some(bound));
        standing.compare_ends();
    }

    /// Notes that no solution is better than the best.
    pub(super) fn settle(&self) {
        self.board().standing.is_settled = true;
    }

    /// Takes a seat's counters and the clauses of its outbox, and fills its inbox, if it has one, with the others'.
    pub(super) fn exchange(
        &self,
        seat: usize,
        counters: Counters,
        outbox: &mut Vec<SharedClause>,
        inbox: Option<&mut Vec<SharedClause>>,
    ) -> Standing {
        let board = &mut *self.board();
        if let Some(inbox) = inbox {
            let unread = board.clauses.len().min((board.sent - board.seats[seat].1) as usize);
            let news =
                board.clauses.range(board.clauses.len() - unread..).filter(|(sender, _)| *sender != seat);
            inbox.extend(news.map(|(_, clause)| clause.clone()));
        }
        board.sent += outbox.len() as u64;
        board.clauses.extend(outbox.drain(..).map(|clause| (seat, clause)));
        board.clauses.drain(..board.clauses.len().saturating_sub(MOST_CLAUSES));
        board.seats[seat] = (counters, board.sent);
        board.standing.clone()
    }

    /// Takes a seat's counters out of the total.
    pub(super) fn leave(&self, seat: usize) {
        self.board().seats[seat].0 = Counters::default();
    }

    pub(super) fn counters(&self) -> Counters {
        let mut total = Counters::default();
        self.board().seats.iter().for_each(|&(counters, _)| total += counters);
        total
    }
}
