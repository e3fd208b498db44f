//! The scheduling constraints against their definitions.

use std::collections::BTreeSet;

use super::edge_finding::edge_finding;
use super::harness::{CaseMaker, Values, check_cases};
use super::no_overlap_2d::separate_many;
use super::task::pairs;
use super::timetable::{post_timetable, timetable};
use super::{Task, cumulative, no_overlap, no_overlap_2d};
use crate::base::Control;
use crate::engines::lcg::solver::{Literal, Solver, View};
use crate::graph::random::{Choices, for_all_slow, note};

/// A length or a demand, which is negative only while its task is absent.
fn amount(maker: &mut CaseMaker, present: Literal) -> View {
    if !maker.random.one_in(3) {
        return View::constant(maker.random.i64(0..=4).max(maker.random.i64(0..=1)));
    }
    let view = maker.within(-1, 3);
    maker.solver.add_clause([!present, view.at_least(0)]);
    view
}

fn task(maker: &mut CaseMaker, present: Literal) -> Task {
    Task { present, start: maker.far_within(-2, 5), length: amount(maker, present) }
}

fn some<T>(maker: &mut CaseMaker, most: usize, make: impl Fn(&mut CaseMaker, Literal) -> T) -> Vec<T> {
    let count = maker.random.usize(..=most).max(maker.random.usize(..=most));
    let make_one = |_| {
        let present = maker.mostly_true();
        make(maker, present)
    };
    (0..count).map(make_one).collect()
}

fn holds_moment(values: &Values, task: Task, moment: i128) -> bool {
    let start = values.of(task.start);
    values.holds(task.present) && (start..start + values.of(task.length)).contains(&moment)
}

fn is_valid(values: &Values, task: Task, amount: View) -> bool {
    !values.holds(task.present) || values.of(task.length).min(values.of(amount)) >= 0
}

fn meet(values: &Values, a: Task, b: Task) -> bool {
    let moment = values.of(a.start).max(values.of(b.start));
    holds_moment(values, a, moment) && holds_moment(values, b, moment)
}

fn fits(values: &Values, tasks: &[(Task, View)], capacity: View) -> bool {
    tasks.iter().all(|&(task, demand)| {
        let running = tasks.iter().filter(|other| holds_moment(values, other.0, values.of(task.start)));
        let load: i128 = running.map(|other| values.of(other.1)).sum();
        is_valid(values, task, demand) && load <= values.of(capacity)
    })
}

fn unit_demands(tasks: &[Task]) -> Vec<(Task, View)> {
    tasks.iter().map(|&task| (task, View::constant(1))).collect()
}

fn check_no_overlap(post: impl Fn(&mut Solver, &[Task])) {
    check_cases(80, |maker| {
        let tasks = some(maker, 4, task);
        post(&mut maker.solver, &tasks);
        move |values: &Values| fits(values, &unit_demands(&tasks), View::constant(1))
    });
}

fn check_no_overlap_2d(post: impl Fn(&mut Solver, &[[Task; 2]])) {
    check_cases(80, |maker| {
        let side = |maker: &mut CaseMaker, present| Task {
            present,
            start: maker.far_within(0, 2),
            length: amount(maker, present),
        };
        let boxes = some(maker, 3, |maker, present| [side(maker, present), side(maker, present)]);
        post(&mut maker.solver, &boxes);
        move |values: &Values| {
            boxes.iter().all(|&[x, y]| is_valid(values, x, y.length))
                && pairs(&boxes).all(|(a, b)| !meet(values, a[0], b[0]) || !meet(values, a[1], b[1]))
        }
    });
}

#[test]
fn no_overlap_meets_its_definition() {
    check_no_overlap(no_overlap);
}

#[test]
fn no_overlap_without_pairs_meets_its_definition() {
    check_no_overlap(|solver, tasks| {
        edge_finding(solver, tasks.to_vec());
        timetable(solver, unit_demands(tasks), View::constant(1));
    });
}

#[test]
fn a_lazy_timetable_keeps_tasks_apart() {
    check_no_overlap(|solver, tasks| post_timetable(solver, unit_demands(tasks), View::constant(1), true));
}

#[test]
fn resources_may_share_the_order_of_two_tasks() {
    check_no_overlap(|solver, tasks| {
        no_overlap_2d(solver, &tasks.iter().rev().map(|&task| [task; 2]).collect::<Vec<_>>());
        no_overlap(solver, tasks);
    });
}

#[test]
fn cumulative_meets_its_definition() {
    check_cumulative(cumulative);
}

#[test]
fn a_lazy_timetable_meets_the_definition_of_cumulative() {
    check_cumulative(|solver, tasks, capacity| post_timetable(solver, tasks.to_vec(), capacity, true));
}

fn check_cumulative(post: fn(&mut Solver, &[(Task, View)], View)) {
    check_cases(80, |maker| {
        let capacity = maker.within(0, 6);
        let tasks = some(maker, 4, |maker, present| (task(maker, present), amount(maker, present)));
        post(&mut maker.solver, &tasks, capacity);
        move |values: &Values| fits(values, &tasks, capacity)
    });
}

#[test]
fn no_overlap_2d_meets_its_definition() {
    check_no_overlap_2d(no_overlap_2d);
}

#[test]
fn no_overlap_2d_without_pairs_meets_its_definition() {
    check_no_overlap_2d(|solver, boxes| separate_many(solver, boxes.to_vec()));
}

/// Whether tasks of these lengths, which must end by the horizon, are refuted without much search.
fn is_refuted_quickly(lengths: &[i64], horizon: i64, post: impl FnOnce(&mut Solver, &[Task])) -> bool {
    let mut solver = Solver::new(&Control::default());
    let task = |&length| Task {
        present: Literal::TRUE,
        start: solver.new_variable(0, horizon - length).into(),
        length: View::constant(length),
    };
    let tasks: Vec<_> = lengths.iter().map(task).collect();
    post(&mut solver, &tasks);
    solver.audit(&[], 0).is_some_and(|solutions| solutions.is_empty())
}

#[test]
fn an_overloaded_machine_is_refuted_without_trying_its_orders() {
    assert!(is_refuted_quickly(&[1_000_000; 20], 19_999_999, no_overlap));
}

#[test]
fn an_overloaded_resource_is_refuted_without_trying_its_orders() {
    let post =
        |solver: &mut Solver, tasks: &[Task]| cumulative(solver, &unit_demands(tasks), View::constant(3));
    assert!(is_refuted_quickly(&[1_000_000; 30], 9_999_999, post));
}

/// Wider and tighter than the cases of `check`, so that sets of tasks matter: a resource with only its
/// timetable is the judge of one with all its propagators.
#[test]
fn redundant_propagators_keep_the_solutions_of_tight_schedules() {
    let mut solvable = 0;
    let cases = for_all_slow(10, |random| {
        let [plain, strengthened] = tight_solutions(random);
        if let Some((plain, strengthened)) = plain.zip(strengthened) {
            assert_eq!(plain, strengthened);
            solvable += u64::from(!plain.is_empty());
        }
    });
    assert!(solvable * 10 >= cases);
}

/// With only the timetable, and with all propagators.
fn tight_solutions(random: &Choices) -> [Option<BTreeSet<Vec<i64>>>; 2] {
    let capacity = random.i64(1..=3);
    let shapes: Vec<_> = (0..5).map(|_| (random.i64(1..=4), random.i64(1..=capacity))).collect();
    let horizon = shapes.iter().map(|(length, demand)| length * demand).sum::<i64>() / capacity + 2;
    let window = |&(length, _): &(i64, i64)| {
        let earliest = random.i64(-2..=2).max(0);
        (earliest, earliest.max(horizon - length - random.i64(0..=3)), random.one_in(6))
    };
    let windows: Vec<_> = shapes.iter().map(window).collect();
    note(format_args!("capacity {capacity}, lengths and demands {shapes:?}, starts {windows:?}"));
    [true, false].map(|is_plain| {
        let (mut solver, mut tasks, mut views) = (Solver::new(&Control::default()), Vec::new(), Vec::new());
        for (&(length, demand), &(earliest, latest, is_optional)) in shapes.iter().zip(&windows) {
            let start = solver.new_variable(earliest, latest).into();
            let present = if is_optional { solver.new_boolean() } else { Literal::TRUE };
            views.extend([start, solver.indicator(present)]);
            tasks.push((Task { present, start, length: View::constant(length) }, View::constant(demand)));
        }
        let capacity = View::constant(capacity);
        if is_plain {
            timetable(&mut solver, tasks, capacity)
        } else {
            cumulative(&mut solver, &tasks, capacity)
        }
        solver.audit(&views, random.seed())
    })
}
