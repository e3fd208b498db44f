//! The tasks of a schedule, and the Booleans that order two of them.

use crate::engines::lcg::solver::{Literal, Solver, Trail, Var, View};

/// If present, it holds the moments `start..start + length`, and its length is not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Task {
    pub(crate) present: Literal,
    pub(crate) start: View,
    pub(crate) length: View,
}

impl Task {
    /// Whether it can hold any moment.
    pub(super) fn may_run(&self, trail: &Trail) -> bool {
        !trail.is_false(self.present) && trail.upper(self.length) > 0
    }

    /// The two ways in which it holds no moment.
    pub(super) fn idle(&self) -> [Literal; 2] {
        [!self.present, self.length.at_most(0)]
    }

    pub(super) fn must_run(&self, trail: &Trail) -> bool {
        trail.is_true(self.present) && trail.lower(self.length) > 0
    }

    pub(super) fn earliest_end(&self, trail: &Trail) -> i64 {
        trail.lower(self.start).saturating_add(trail.lower(self.length))
    }

    pub(super) fn latest_end(&self, trail: &Trail) -> i64 {
        trail.upper(self.start).saturating_add(trail.upper(self.length))
    }

    pub(super) fn may_meet(&self, other: &Self, trail: &Trail) -> bool {
        self.latest_end(trail) > trail.lower(other.start) && other.latest_end(trail) > trail.lower(self.start)
    }

    /// The bounds that leave other tasks less room.
    pub(super) fn triggers(&self) -> [Var; 4] {
        [self.start.var, -self.start.var, self.length.var, self.present.var]
    }
}

/// Among the `resource_triggers`.
pub(super) const TRIGGERS_OF_A_TASK: usize = 5;

/// The bounds that leave a resource less room. Each task comes with its demand.
pub(super) fn resource_triggers(tasks: &[(Task, View)], capacity: View) -> Vec<Var> {
    let of_tasks = tasks.iter().flat_map(|(task, demand)| task.triggers().into_iter().chain([demand.var]));
    of_tasks.chain([-capacity.var]).collect()
}

/// `enforcer → first ends before second starts`
fn add_sequence(solver: &mut Solver, enforcer: Literal, first: Task, second: Task) {
    solver.add_linear(enforcer, [(1, first.start), (1, first.length), (-1, second.start)], 0);
}

/// Where all resources find the literal of `precedes`.
fn key(first: Task, second: Task) -> [(Literal, View, View); 2] {
    [first, second].map(|task| (task.present, task.start, task.length))
}

/// A literal that implies that both are present, and that the first ends before the second starts.
pub(super) fn precedes(solver: &mut Solver, first: Task, second: Task) -> Literal {
    if let Some(&known) = solver.sequences.get(&key(first, second)) {
        return known;
    }
    if first.earliest_end(&solver.trail) > solver.trail.upper(second.start) {
        return Literal::FALSE;
    }
    let literal = solver.new_boolean();
    add_sequence(solver, literal, first, second);
    solver.add_clause([!literal, first.present]);
    solver.add_clause([!literal, second.present]);
    solver.sequences.insert(key(first, second), literal);
    literal
}

/// The two share no moment. If both must run, one Boolean stands for both orders.
pub(super) fn keep_apart(solver: &mut Solver, a: Task, b: Task) {
    if !a.may_meet(&b, &solver.trail) {
        return;
    }
    let a_first = precedes(solver, a, b);
    if a.must_run(&solver.trail) && b.must_run(&solver.trail) && !solver.sequences.contains_key(&key(b, a)) {
        add_sequence(solver, !a_first, b, a);
        solver.sequences.insert(key(b, a), !a_first);
        return;
    }
    let b_first = precedes(solver, b, a);
    solver.add_clause([a_first, b_first].into_iter().chain(a.idle()).chain(b.idle()));
    solver.add_clause([!a_first, !b_first, a.length.at_most(0), b.length.at_most(0)]);
}

/// Each two items, once.
pub(super) fn pairs<T: Copy>(items: &[T]) -> impl Iterator<Item = (T, T)> {
    items.iter().enumerate().flat_map(|(at, &second)| items[..at].iter().map(move |&first| (first, second)))
}
