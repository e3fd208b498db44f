//! Overload checking, edge finding and detectable precedences for tasks that share no moment, each in
//! O(n log n) (Vilím 2007). It only adds to what enforces the constraint.

use super::backoff::Backoff;
use super::task::Task;
use super::theta_tree::{ThetaRole, ThetaTree};
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};

/// The magnitude of any start, plus all lengths, stays below this, so no sum overflows.
const LATEST_MOMENT: i128 = 1 << 60;

/// A task at its least length, with time running forward or backward.
#[derive(Clone, Copy)]
struct TaskWindow {
    task: Task,
    start: View,
    earliest: i64,
    latest: i64,
    length: i64,
    is_present: bool,
}

impl TaskWindow {
    fn deadline(&self) -> i64 {
        self.latest + self.length
    }

    fn is_long(&self) -> Literal {
        self.task.length.at_least(self.length)
    }

    /// It runs, and starts within `from..=to`.
    fn starts_within(&self, from: i64, to: i64) -> [Literal; 4] {
        [self.task.present, self.is_long(), self.start.at_least(from), self.start.at_most(to)]
    }
}

#[derive(Default)]
struct EdgeFinding {
    tasks: Vec<Task>,
    backoff: Backoff,
    /// By ascending earliest start, as the leaves of the tree are.
    windows: Vec<TaskWindow>,
    tree: ThetaTree,
    /// Positions in `windows`.
    by_end: Vec<usize>,
    by_latest: Vec<usize>,
    reason: Vec<Literal>,
}

pub(super) fn edge_finding(solver: &mut Solver, tasks: Vec<Task>) {
    let trail = &solver.trail;
    let farthest = tasks.iter().map(|task| trail.upper(task.start).max(-trail.lower(task.start))).max();
    let total: i128 = tasks.iter().map(|task| i128::from(trail.upper(task.length))).sum();
    if tasks.len() > 2 && total + i128::from(farthest.unwrap_or(0)) < LATEST_MOMENT {
        let triggers = tasks.iter().flat_map(Task::triggers).collect();
        solver.add_propagator(triggers, Priority::Costly, EdgeFinding { tasks, ..EdgeFinding::default() });
    }
}

impl EdgeFinding {
    fn read_windows(&mut self, trail: &Trail, is_backward: bool) {
        self.windows.clear();
        for &task in &self.tasks {
            let length = trail.lower(task.length);
            if length > 0 && !trail.is_false(task.present) {
                let start = if is_backward { -task.start + -length } else { task.start };
                let (earliest, latest) = (trail.lower(start), trail.upper(start));
                let is_present = trail.is_true(task.present);
                self.windows.push(TaskWindow { task, start, earliest, latest, length, is_present });
            }
        }
        self.windows.sort_unstable_by_key(|window| window.earliest);
        for order in [&mut self.by_end, &mut self.by_latest] {
            order.clear();
            order.extend(0..self.windows.len());
        }
    }

    fn assign(&mut self, at: usize, role: ThetaRole) {
        self.tree.set(at, role, self.windows[at].earliest, self.windows[at].length);
    }

    /// The members from a position on.
    fn members(&self, first: usize) -> impl Iterator<Item = (usize, &TaskWindow)> {
        self.windows.iter().enumerate().skip(first).filter(|&(at, _)| self.tree.is_member(at))
    }

    /// The last position from which the members, with `extra` among them, cannot end before `end`.
    fn critical(&self, extra: Option<usize>, end: i64) -> usize {
        let mut length = 0;
        let mut taken = (0..self.windows.len()).filter(|&at| self.tree.is_member(at) || extra == Some(at));
        let first = taken.rfind(|&at| {
            length += self.windows[at].length;
            extra.is_none_or(|extra| at <= extra) && self.windows[at].earliest + length >= end
        });
        first.expect("the tree found such a set")
    }

    /// Says that the members from `first` on lie in a span too short for them and `extra_length`, and that
    /// those from `late` on start no sooner than it. Gives the span's first and last moment.
    fn explain_overload(&mut self, first: usize, late: usize, extra_length: i64) -> (i64, i64) {
        let from = self.windows[first].earliest;
        let to = from + extra_length + self.members(first).map(|(_, it)| it.length).sum::<i64>() - 1;
        let mut reason = std::mem::take(&mut self.reason);
        reason.clear();
        for (at, window) in self.members(first) {
            let from = if at >= late { self.windows[late].earliest } else { from };
            reason.extend(window.starts_within(from, to - window.length));
        }
        self.reason = reason;
        (from, to)
    }

    /// The task does not fit among the members before the deadline: it follows them all, or is absent.
    fn exclude(&mut self, trail: &mut Trail, at: usize, deadline: i64) -> Result<(), Conflict> {
        let (window, end) = (self.windows[at], self.tree.end());
        if !window.is_present {
            let first = self.critical(Some(at), deadline + 1);
            let (from, to) = self.explain_overload(first, first, window.length);
            self.reason.extend(&window.starts_within(from, to - window.length)[1..]);
            return trail.infer(!window.task.present, self.reason.drain(..));
        }
        if end <= trail.lower(window.start) {
            return Ok(());
        }
        let late = self.critical(None, end);
        let first = self.critical(Some(at), deadline + 1).min(late);
        let (from, _) = self.explain_overload(first, late, window.length);
        self.reason.extend([window.task.present, window.is_long(), window.start.at_least(from)]);
        trail.infer(window.start.at_least(end), self.reason.drain(..))
    }

    fn find_edges(&mut self, trail: &mut Trail) -> Result<(), Conflict> {
        self.by_end.sort_unstable_by_key(|&at| self.windows[at].deadline());
        self.tree.reset(self.windows.len());
        for at in 0..self.windows.len() {
            self.assign(
                at,
                if self.windows[at].is_present { ThetaRole::Member } else { ThetaRole::Candidate },
            );
        }
        for rank in (0..self.windows.len()).rev() {
            let last = self.by_end[rank];
            let deadline = self.windows[last].deadline();
            if self.tree.end() > deadline {
                let first = self.critical(None, deadline + 1);
                self.explain_overload(first, first, 0);
                return trail.fail(self.reason.drain(..));
            }
            while let Some(at) = self.tree.overrunning_candidate(deadline)
                && !trail.is_cancelled()
            {
                self.exclude(trail, at, deadline)?;
                self.assign(at, ThetaRole::Outside);
            }
            self.assign(
                last,
                if self.windows[last].is_present { ThetaRole::Candidate } else { ThetaRole::Outside },
            );
        }
        Ok(())
    }

    /// A task follows all those that must start before it can end.
    fn detect_precedences(&mut self, trail: &mut Trail) -> Result<(), Conflict> {
        self.by_end.sort_unstable_by_key(|&at| self.windows[at].earliest + self.windows[at].length);
        self.by_latest.retain(|&at| self.windows[at].is_present);
        self.by_latest.sort_unstable_by_key(|&at| self.windows[at].latest);
        self.tree.reset(self.windows.len());
        let mut added = 0;
        for rank in 0..self.windows.len() {
            let at = self.by_end[rank];
            let window = self.windows[at];
            while let Some(&next) = self.by_latest.get(added)
                && self.windows[next].latest < window.earliest + window.length
            {
                self.assign(next, ThetaRole::Member);
                added += 1;
            }
            if self.tree.end() > window.earliest && !trail.is_cancelled() {
                let role = if self.tree.is_member(at) { ThetaRole::Member } else { ThetaRole::Outside };
                self.assign(at, ThetaRole::Outside);
                self.follow_members(trail, window)?;
                self.assign(at, role);
            }
        }
        Ok(())
    }

    fn follow_members(&self, trail: &mut Trail, window: TaskWindow) -> Result<(), Conflict> {
        let end = self.tree.end();
        if end <= if window.is_present { trail.lower(window.start) } else { window.latest } {
            return Ok(());
        }
        let first = self.critical(None, end);
        let from = self.windows[first].earliest;
        let latest = self.members(first).map(|(_, member)| member.latest).fold(from, i64::max);
        let members = self.members(first).flat_map(|(_, member)| member.starts_within(from, latest));
        let reason = members.chain([window.is_long(), window.start.at_least(latest + 1 - window.length)]);
        if window.is_present {
            trail.infer(window.start.at_least(end), reason.chain([window.task.present]))
        } else {
            trail.infer(!window.task.present, reason.chain([window.start.at_most(end - 1)]))
        }
    }
}

impl Propagator for EdgeFinding {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if !trail.is_thorough()
            && (self.tasks.len() > trail.params().eager_tasks || !self.backoff.is_due(trail.params()))
        {
            return Ok(());
        }
        let outcome = [false, true].into_iter().try_for_each(|is_backward| {
            self.read_windows(trail, is_backward);
            self.find_edges(trail)?;
            self.detect_precedences(trail)
        });
        if trail.level() > 0 && trail.is_thorough() {
            trail.extra_work += self.tasks.len() as u64 / 4;
        }
        self.backoff.record(outcome.is_err(), trail.params());
        outcome
    }
}
