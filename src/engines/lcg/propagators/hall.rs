//! If `b - a + 1` distinct items lie within `a..=b`, a Hall interval, then any other lies outside it.
//!
//! The sweep is that of López-Ortiz, Quimper, Tromp and van Beek (2003), and the explanations are those of
//! Downing, Feydy and Stuckey (2012). A fixed item is an interval of one value, so this alone is a full check.

use std::cmp::Reverse;

use super::backoff::Backoff;
use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail, View};

/// When it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Duty {
    /// At each change, as nothing else keeps the items distinct.
    Enforcing,
    /// As often as it pays.
    Redundant,
    AtRoot,
}

pub(super) fn hall_intervals(solver: &mut Solver, items: &[(Literal, View)], duty: Duty) {
    let mirrored = items.iter().map(|&(present, view)| (present, -view)).collect();
    for items in [items.to_vec(), mirrored] {
        let order: Vec<_> = (0..items.len()).map(|item| (0, item)).collect();
        let triggers = items.iter().flat_map(|&(present, view)| [present.var, view.var, -view.var]).collect();
        let propagator = Hall {
            duty,
            backoff: Backoff::default(),
            by_lower: order.clone(),
            by_upper: order,
            bucket_of: vec![0; items.len()],
            buckets: Vec::new(),
            intervals: Vec::new(),
            items,
        };
        solver.add_propagator(triggers, Priority::Moderate, propagator);
    }
}

/// The values from one item's lower bound up to the next, which are handed out in ascending order.
#[derive(Clone, Copy)]
struct HallBucket {
    /// Where the run of taken values that ends before `free` starts.
    run_start: i64,
    free: i64,
    end: i64,
    /// Itself, or a later bucket if it is full.
    overflow: usize,
}

/// Raises lower bounds only.
struct Hall {
    items: Vec<(Literal, View)>,
    duty: Duty,
    backoff: Backoff,
    /// A bound and its item. They stay nearly sorted between runs.
    by_lower: Vec<(i64, usize)>,
    by_upper: Vec<(i64, usize)>,
    bucket_of: Vec<usize>,
    buckets: Vec<HallBucket>,
    /// The widest Hall intervals so far, ascending.
    intervals: Vec<(i64, i64)>,
}

/// An insertion sort, which gives way to a general one if the order has changed much.
fn sort_again(order: &mut [(i64, usize)], bound: impl Fn(usize) -> i64) {
    order.iter_mut().for_each(|entry| entry.0 = bound(entry.1));
    let mut moves_left = 16 * order.len();
    for next in 1..order.len() {
        let (entry, mut at) = (order[next], next);
        while at > 0 && order[at - 1].0 > entry.0 {
            order[at] = order[at - 1];
            at -= 1;
        }
        order[at] = entry;
        let Some(left) = moves_left.checked_sub(next - at) else { return order.sort_by_key(|it| it.0) };
        moves_left = left;
    }
}

impl Hall {
    fn prepare(&mut self, trail: &Trail) {
        sort_again(&mut self.by_lower, |item| trail.lower(self.items[item].1));
        sort_again(&mut self.by_upper, |item| trail.upper(self.items[item].1));
        self.buckets.clear();
        self.intervals.clear();
        for same in self.by_lower.chunk_by(|a, b| a.0 == b.0) {
            let (free, overflow) = (same[0].0, self.buckets.len());
            if let Some(previous) = self.buckets.last_mut() {
                previous.end = free;
            }
            self.buckets.push(HallBucket { run_start: free, free, end: i64::MAX, overflow });
            same.iter().for_each(|&(_, item)| self.bucket_of[item] = overflow);
        }
    }

    fn first_with_room(&mut self, mut at: usize) -> usize {
        while self.buckets[at].overflow != at {
            let further = self.buckets[self.buckets[at].overflow].overflow;
            self.buckets[at].overflow = further;
            at = further;
        }
        at
    }

    /// Gives an item the least free value. No item so far has had a greater upper bound.
    fn place(&mut self, item: usize, upper: i64) {
        let mut at = self.first_with_room(self.bucket_of[item]);
        self.buckets[at].free += 1;
        let HallBucket { run_start, free, end, .. } = self.buckets[at];
        if free == end {
            self.buckets[at].overflow = at + 1;
            at = self.first_with_room(at);
            self.buckets[at].run_start = run_start;
        }
        if self.buckets[at].free > upper {
            self.intervals.truncate(self.intervals.partition_point(|interval| interval.0 < run_start));
            self.intervals.push((run_start, upper));
        }
    }

    /// The end of the Hall interval that holds a value.
    fn blocked_until(&self, value: i64) -> Option<i64> {
        let &(start, end) = self.intervals.get(self.intervals.partition_point(|it| it.1 < value))?;
        (start <= value).then_some(end)
    }

    /// Tells whether it inferred anything. A hint is twice the item, plus 1 if it is made absent.
    fn sweep(&mut self, trail: &mut Trail) -> Result<bool, Conflict> {
        self.prepare(trail);
        let (mut has_inferred, mut undecided) = (false, Vec::new());
        for at in 0..self.items.len() {
            let (upper, item) = self.by_upper[at];
            let (present, view) = self.items[item];
            if trail.is_true(present) {
                if let Some(end) = self.blocked_until(trail.lower(view)) {
                    has_inferred = true;
                    trail.infer_lazily(view.at_least(end + 1), 2 * item as u32)?;
                }
                self.place(item, upper);
            } else if !trail.is_false(present) {
                undecided.push(item);
            }
        }
        for item in undecided {
            let (present, view) = self.items[item];
            if self.blocked_until(trail.lower(view)).is_some_and(|end| end >= trail.upper(view)) {
                has_inferred = true;
                trail.infer_lazily(!present, 2 * item as u32 + 1)?;
            }
        }
        Ok(has_inferred)
    }

    /// Adds why the other items fill a narrow interval around `low..=high`, and gives that interval.
    fn explain_full(
        &self,
        item: usize,
        (low, high): (i64, i64),
        past: Past<'_>,
        reason: &mut Vec<Literal>,
    ) -> (i64, i64) {
        let others = self.items.iter().enumerate().filter(|&(at, it)| at != item && past.is_true(it.0));
        let mut others: Vec<_> = others.map(|(at, it)| (past.lower(it.1), past.upper(it.1), at)).collect();
        others.sort_unstable_by_key(|&(lower, ..)| Reverse(lower));
        let mut end = high;
        loop {
            let inside = others.iter().filter(|&&(_, upper, _)| upper <= end);
            let full = inside.clone().zip(0..).find(|&(other, more)| end - more <= low.min(other.0));
            if let Some((_, more)) = full {
                for &(.., other) in inside.take(more as usize + 1) {
                    let (present, view) = self.items[other];
                    reason.extend([present, view.at_least(end - more), view.at_most(end)]);
                }
                return (end - more, end);
            }
            let later = others.iter().map(|other| other.1).filter(|&upper| upper > end);
            end = later.min().expect("the sweep found a Hall interval");
        }
    }
}

impl Propagator for Hall {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        let is_due = trail.is_thorough()
            || self.duty == Duty::Enforcing
            || self.duty == Duty::Redundant && self.backoff.is_due(trail.params());
        if !is_due {
            return Ok(());
        }
        let outcome = self.sweep(trail);
        self.backoff.record(outcome != Ok(false), trail.params());
        outcome.map(|_| ())
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        let item = hint as usize / 2;
        let (present, view) = self.items[item];
        if hint % 2 == 1 {
            let (start, end) = self.explain_full(item, (past.lower(view), past.upper(view)), past, reason);
            reason.extend([view.at_least(start), view.at_most(end)]);
        } else {
            let skipped = (past.lower(view), wanted.least - 1 + view.offset);
            let (start, _) = self.explain_full(item, skipped, past, reason);
            reason.extend([present, view.at_least(start)]);
        }
    }
}
