//! Puts what the engine does into the textbook's order, and tells the listener.

use std::mem::take;

use rustc_hash::FxHashMap;

use super::blame::joint;
use super::{Aim, Cause, Failure, Listener, Reason, Removal, Step};
use crate::graph::{IntSet, VarId};
use crate::presolve::split::Subconstraint;

/// After this many skips in a row, or removals from one domain in one operation, the rest are told as one.
const LONGEST_RUN: usize = 64;

pub(super) type Excuses = Vec<(IntSet, Cause)>;
type Ranges = Vec<(i64, i64)>;

/// A call that has chosen its variable.
struct Call {
    variable: VarId,
    /// Its entries of `Recorder::ruled_out`, held here so that a deeper call on a wide domain repeats none.
    borrowed: Excuses,
    /// The values that the engine will not come to, and that are yet to be told as skipped.
    unmet: Excuses,
    trail_length: usize,
    has_tried: bool,
}

/// What has happened since a branch was taken. Whether it is told depends on how the branch turns out.
#[derive(Default)]
struct Attempt {
    values: IntSet,
    removals: Vec<Removal>,
    runs: FxHashMap<VarId, TraceRun>,
    failure: Option<Failure>,
}

/// An attempt's removals from one domain.
#[derive(Default)]
struct TraceRun {
    length: usize,
    /// The values of those beyond `LONGEST_RUN`, and what the last of them left.
    rest: Ranges,
    left: Option<(i64, i64)>,
}

#[derive(Default)]
pub(crate) struct Recorder<'a> {
    /// `None` once it has heard enough.
    listener: Option<Box<Listener<'a>>>,
    tells_removals: bool,
    /// For each variable the parts on it alone, and the part behind each of the network's other constraints.
    pub(in crate::engines::backtrack) unary: Vec<Vec<Subconstraint>>,
    pub(in crate::engines::backtrack) general: Vec<Subconstraint>,
    calls: Vec<Call>,
    /// The values that have left each domain untold, and whose entry was added when.
    ruled_out: FxHashMap<VarId, Excuses>,
    trail: Vec<VarId>,
    attempt: Attempt,
    /// The latest skips, which the next may join, and how many have been told in a row.
    skipping: Option<(Ranges, Failure)>,
    skips_told: usize,
    ranking: Vec<(i64, u128)>,
}

impl<'a> Recorder<'a> {
    pub(in crate::engines::backtrack) fn new(listener: Box<Listener<'a>>, tells_removals: bool) -> Self {
        Self { listener: Some(listener), tells_removals, ..Self::default() }
    }

    pub(super) fn is_heard(&self) -> bool {
        self.listener.is_some()
    }

    fn tell(&mut self, depth: usize, step: Step<'_>) {
        if self.listener.as_mut().is_some_and(|listener| listener(depth, step).is_break()) {
            self.listener = None;
        }
    }

    pub(super) fn start(&mut self, operation: u64, aim: Aim) {
        self.attempt = Attempt::default();
        self.tell(0, Step::Start { operation, aim });
    }

    /// `choose` is given these values again, so they are not kept.
    pub(super) fn foretell(&mut self, removal: &Removal) {
        self.tell(0, Step::RuleOut(removal));
    }

    pub(in crate::engines::backtrack) fn finish(&mut self) {
        self.end_skips();
        self.calls.clear();
        self.ruled_out.clear();
        self.trail.clear();
    }

    /// `forbidden` are the values of the domain that fail a one-variable factor.
    pub(super) fn choose(&mut self, variable: VarId, left: u64, reason: Reason, forbidden: Excuses) {
        self.tell(self.calls.len(), Step::Choose { variable, left, reason });
        let borrowed = self.ruled_out.remove(&variable).unwrap_or_default();
        let unmet = borrowed.iter().cloned().chain(forbidden).collect();
        self.calls.push(Call { variable, borrowed, unmet, trail_length: self.trail.len(), has_tried: false });
    }

    /// Skips the values below `limit` that the engine has passed over.
    pub(super) fn skip_below(&mut self, limit: i64) {
        let Some(call) = self.calls.last_mut() else { return };
        let (below, mut due) = (IntSet::range(i64::MIN, limit - 1), Vec::new());
        call.unmet.retain_mut(|(values, cause)| {
            let passed = values.intersection(&below);
            if passed.len() > 0 {
                *values = values.intersection(&IntSet::range(limit, i64::MAX));
                due.push((passed, cause.clone()));
            }
            values.len() > 0
        });
        due.sort_by_key(|(values, _)| values.bounds());
        due.into_iter().for_each(|(values, cause)| self.skip(&values, cause.into()));
    }

    fn skip(&mut self, values: &IntSet, mut failure: Failure) {
        if self.skips_told >= LONGEST_RUN && self.skipping.as_ref().is_none_or(|(_, own)| *own != failure) {
            failure = Cause::Various.into();
        }
        if self.skipping.as_ref().is_some_and(|(_, own)| *own != failure) {
            self.tell_skips();
        }
        extend(&mut self.skipping.get_or_insert((Vec::new(), failure)).0, values);
    }

    fn tell_skips(&mut self) {
        if let (Some((ranges, failure)), Some(call)) = (self.skipping.take(), self.calls.last()) {
            let (variable, values) = (call.variable, &IntSet::from_ranges(ranges));
            self.tell(self.calls.len() - 1, Step::Skip { variable, values, failure: &failure });
            self.skips_told += 1;
        }
    }

    fn end_skips(&mut self) {
        self.tell_skips();
        self.skips_told = 0;
    }

    pub(in crate::engines::backtrack) fn rank(&mut self, value: i64, left: u128) {
        self.ranking.push((value, left));
    }

    pub(in crate::engines::backtrack) fn tell_ranking(&mut self, variable: VarId) {
        let mut ranking = take(&mut self.ranking);
        if ranking.len() > 1 {
            self.end_skips();
            ranking.sort_by_key(|&(value, left)| (std::cmp::Reverse(left), value));
            self.tell(self.calls.len() - 1, Step::Order { variable, ranking: &ranking });
        }
    }

    /// The innermost call takes a branch with these values.
    pub(super) fn begin_attempt(&mut self, values: IntSet) {
        self.rewind();
        self.attempt = Attempt { values, ..Attempt::default() };
    }

    /// Forgets what the innermost call's last branch ruled out.
    fn rewind(&mut self) {
        for variable in self.trail.drain(self.calls.last().map_or(0, |call| call.trail_length)..) {
            self.ruled_out.entry(variable).or_default().pop();
        }
    }

    pub(super) fn remove(&mut self, removal: Removal) {
        let TraceRun { length, rest, left } = self.attempt.runs.entry(removal.variable).or_default();
        *length += 1;
        if *length <= LONGEST_RUN {
            self.attempt.removals.push(removal);
            return;
        }
        // A bound may creep through a billion values, so the ranges are joined before they take more room.
        if rest.len() == rest.capacity() {
            *rest = IntSet::from_ranges(take(rest)).ranges().to_vec();
            rest.reserve(rest.len() + LONGEST_RUN);
        }
        rest.extend(removal.values.ranges());
        *left = removal.left;
    }

    /// The causes of the attempt's removals from one domain.
    pub(super) fn causes(&self, variable: VarId) -> impl Iterator<Item = &Cause> {
        self.attempt.removals.iter().filter(move |it| it.variable == variable).map(|it| &it.cause)
    }

    /// The first failure of an attempt is the one that is told.
    pub(super) fn fail(&mut self, failure: Failure) {
        self.attempt.failure.get_or_insert(failure);
    }

    /// Only the bound on the weight fails with no factor to blame.
    fn take_failure(&mut self) -> Failure {
        self.attempt.failure.take().unwrap_or(Cause::Weight(None).into())
    }

    pub(super) fn skip_attempt(&mut self) {
        let (values, mut failure) = (take(&mut self.attempt.values), self.take_failure());
        // What a wider constraint has ruled out cannot be read off the assignment, so it shares the blame.
        if let Some(starved) = failure.starved.filter(|_| !self.general.is_empty()) {
            let earlier = self.ruled_out.get(&starved).into_iter().flatten().map(|it| &it.1);
            failure.cause = joint([&failure.cause].into_iter().chain(self.causes(starved)).chain(earlier));
        }
        if values.len() > 0 {
            self.skip(&values, failure);
        }
    }

    /// The attempt becomes a call.
    pub(in crate::engines::backtrack) fn descend(&mut self, operation: u64) {
        self.end_skips();
        let Some(call) = self.calls.last_mut() else { return };
        call.has_tried = true;
        let (variable, values) = (call.variable, &take(&mut self.attempt.values));
        self.tell(self.calls.len(), Step::Try { operation, variable, values });
    }

    /// Tells what the newest call has removed, and why it returns if it `fails`.
    pub(super) fn settle(&mut self, fails: bool) {
        let mut rests: Vec<_> = self.attempt.runs.drain().filter(|(_, run)| !run.rest.is_empty()).collect();
        rests.sort_unstable_by_key(|&(variable, _)| variable);
        let rests = rests.into_iter().map(|(variable, TraceRun { rest, left, .. })| Removal {
            variable,
            values: IntSet::from_ranges(rest),
            left,
            against: None,
            cause: Cause::Various,
        });
        let depth = self.calls.len();
        for removal in take(&mut self.attempt.removals).into_iter().chain(rests) {
            if self.tells_removals {
                self.tell(depth, Step::Remove(&removal));
            } else {
                self.tell(depth, Step::RuleOut(&removal));
                self.trail.push(removal.variable);
                self.ruled_out.entry(removal.variable).or_default().push((removal.values, removal.cause));
            }
        }
        if fails {
            let failure = self.take_failure();
            self.tell(depth, Step::Fail(&failure));
        }
    }

    pub(in crate::engines::backtrack) fn solution(&mut self, assignment: impl Iterator<Item = i64>) {
        self.tell(self.calls.len(), Step::Solution(&assignment.collect::<Vec<_>>()));
    }

    /// The innermost call has run out of values.
    pub(in crate::engines::backtrack) fn exhaust(&mut self) {
        self.skip_below(i64::MAX);
        self.end_skips();
        if let Some(&Call { variable, has_tried, .. }) = self.calls.last() {
            self.tell(self.calls.len() - 1, Step::Return { variable, is_dead_end: !has_tried });
        }
        self.leave();
    }

    pub(in crate::engines::backtrack) fn jump(&mut self, conflicts: &[VarId]) {
        if let Some(&Call { variable, .. }) = self.calls.last() {
            self.tell(self.calls.len() - 1, Step::Jump { variable, conflicts });
        }
        self.leave();
    }

    pub(in crate::engines::backtrack) fn leave(&mut self) {
        self.rewind();
        if let Some(call) = self.calls.pop() {
            self.ruled_out.insert(call.variable, call.borrowed);
        }
    }
}

/// Joins ranges that follow each other, so that a billion skipped values take no room.
fn extend(ranges: &mut Ranges, values: &IntSet) {
    for &(low, high) in values.ranges() {
        match ranges.last_mut() {
            Some(last) if last.1 + 1 == low => last.1 = high,
            _ => ranges.push((low, high)),
        }
    }
}
