//! No two tasks share a moment: `end[i] <= start[j] ∨ end[j] <= start[i]` for each two that run.
//!
//! A Boolean for each pair gives the search its decisions and the clauses their words. Edge finding adds
//! what only sets of tasks show.

use super::edge_finding::edge_finding;
use super::task::{Task, keep_apart, pairs};
use super::timetable::timetable;
use crate::engines::lcg::solver::{Solver, View};

pub(crate) fn no_overlap(solver: &mut Solver, tasks: &[Task]) {
    let tasks: Vec<_> = tasks.iter().copied().filter(|task| task.may_run(&solver.trail)).collect();
    if tasks.len() <= solver.params().paired_tasks {
        pairs(&tasks).for_each(|(a, b)| keep_apart(solver, a, b));
    } else {
        let one = View::constant(1);
        timetable(solver, tasks.iter().map(|&task| (task, one)).collect(), one);
    }
    edge_finding(solver, tasks);
}
