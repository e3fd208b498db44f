//! At each moment, the demands of the tasks that hold it add up to at most the capacity.
//!
//! A timetable enforces it. Tasks too large to run together are also kept apart by pairs.

use super::edge_finding::edge_finding;
use super::energy::energy;
use super::no_overlap::no_overlap;
use super::task::{Task, keep_apart, pairs};
use super::timetable::timetable;
use crate::engines::lcg::solver::{Literal, Solver, View};

/// Each task comes with its demand. Neither the capacity nor a present task's demand is negative.
pub(crate) fn cumulative(solver: &mut Solver, tasks: &[(Task, View)], capacity: View) {
    let mut tasks = tasks.to_vec();
    tasks.retain(|(task, demand)| task.may_run(&solver.trail) && solver.trail.upper(*demand) > 0);
    for &(task, demand) in &tasks {
        fit_alone(solver, task, demand, capacity);
    }
    let total: i128 = tasks.iter().map(|&(_, demand)| i128::from(solver.trail.upper(demand))).sum();
    if total <= solver.trail.lower(capacity).into() {
        return;
    }
    let exclusive = exclusive_tasks(solver, &tasks, capacity);
    if exclusive.len() == tasks.len() {
        return no_overlap(solver, &exclusive);
    }
    if tasks.len() <= solver.params().paired_tasks {
        for ((a, a_demand), (b, b_demand)) in pairs(&tasks) {
            if are_too_large(solver, [a_demand, b_demand], capacity) {
                keep_apart(solver, a, b);
            }
        }
    }
    edge_finding(solver, exclusive);
    energy(solver, tasks.clone(), capacity);
    timetable(solver, tasks, capacity);
}

/// `task runs → demand <= capacity`
fn fit_alone(solver: &mut Solver, task: Task, demand: View, capacity: View) {
    if solver.trail.upper(demand) > solver.trail.lower(capacity) {
        let fits = if task.must_run(&solver.trail) { Literal::TRUE } else { solver.new_boolean() };
        solver.add_clause(task.idle().into_iter().chain([fits]));
        solver.add_precedence(fits, demand, 0, capacity);
    }
}

fn are_too_large(solver: &Solver, demands: [View; 2], capacity: View) -> bool {
    let [a, b] = demands.map(|demand| solver.trail.lower(demand));
    a.saturating_add(b) > solver.trail.upper(capacity)
}

/// The most tasks of which no two fit together.
fn exclusive_tasks(solver: &Solver, tasks: &[(Task, View)], capacity: View) -> Vec<Task> {
    let mut tasks = tasks.to_vec();
    tasks.sort_by_key(|&(_, demand)| -solver.trail.lower(demand));
    let clashes = tasks.windows(2).take_while(|two| are_too_large(solver, [two[0].1, two[1].1], capacity));
    tasks.iter().take(clashes.count() + 1).map(|&(task, _)| task).collect()
}
