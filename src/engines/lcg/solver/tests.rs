use std::collections::BTreeSet;

use super::{CdclResult, Literal, Solver, View};
use crate::base::Control;
use crate::graph::random::{Choices, for_all, for_all_slow, note};
use crate::graph::{Choice, IntSet, Selection};

type Definition = Box<dyn Fn(&[i64]) -> bool>;

/// Random clauses, equalities, holes and enforced inequalities, with the plain meaning of each.
fn random_problem(random: &Choices, size: usize) -> (Solver, Vec<View>, Vec<Definition>) {
    let mut solver = Solver::new(&Control::default());
    let views: Vec<_> = (0..size).map(|_| View { var: -solver.new_variable(-1, 2), offset: 1 }).collect();
    let mut definitions = Vec::<Definition>::new();
    for _ in random.rounds(size, 4 * size - 1) {
        let (a, b, value) = (random.usize(..size), random.usize(..size), random.i64(-1..3));
        let terms: Vec<_> =
            (0..random.usize(1..5)).map(|_| (random.i64(-2..3), random.usize(..size))).collect();
        let limit = random.i64(-2..3);
        note(format_args!("a {a}, b {b}, value {value}, terms {terms:?}, limit {limit}"));
        if random.one_in(12) {
            solver.restrict(views[a], &IntSet::range(-1, 2).difference(&IntSet::range(value, value)));
            definitions.push(Box::new(move |x| x[a] != value));
        } else if random.bool() {
            let clause = [!solver.equals(views[a], value), !solver.equals(views[b], limit)];
            solver.add_clause(clause);
            definitions.push(Box::new(move |x| x[a] != value || x[b] != limit));
        } else {
            let enforcer = solver.equals(views[a], value);
            solver.add_linear(enforcer, terms.iter().map(|&(by, at)| (by, views[at])), limit.into());
            let total = move |x: &[i64]| terms.iter().map(|&(by, at)| by * x[at]).sum::<i64>();
            definitions.push(Box::new(move |x| x[a] != value || total(x) <= limit));
        }
    }
    (solver, views, definitions)
}

fn plain_solutions(size: usize, definitions: &[Definition]) -> BTreeSet<Vec<i64>> {
    let all = (0..1_i64 << (2 * size))
        .map(|code| (0..size).map(|at| (code >> (2 * at) & 3) - 1).collect::<Vec<_>>());
    all.filter(|values| definitions.iter().all(|holds| holds(values))).collect()
}

#[test]
fn propagation_and_explanations_follow_from_the_constraints() {
    for_all(300, |random| {
        let (mut solver, views, definitions) = random_problem(random, 4);
        assert_eq!(solver.audit(&views, random.seed()), Some(plain_solutions(4, &definitions)));
    });
}

#[test]
fn learning_loses_no_solution() {
    for_all_slow(20, |random| {
        let (mut solver, views, definitions) = random_problem(random, 6);
        let mut found = BTreeSet::new();
        while solver.search(&[], u64::MAX) == CdclResult::Solved {
            let values: Vec<_> = views.iter().map(|&view| solver.trail.lower(view)).collect();
            solver.backtrack(0);
            solver.add_clause(
                views
                    .iter()
                    .zip(&values)
                    .flat_map(|(view, value)| [view.at_most(value - 1), view.at_least(value + 1)]),
            );
            assert!(found.insert(values));
        }
        assert_eq!(found, plain_solutions(6, &definitions));
    });
}

#[test]
fn forgetting_clauses_keeps_the_verdict() {
    let mut solver = Solver::new(&Control::default());
    let pigeons: Vec<_> = (0..9).map(|_| View::from(solver.new_variable(1, 8))).collect();
    for (at, &pigeon) in pigeons.iter().enumerate() {
        for (&other, hole) in pigeons[..at].iter().flat_map(|other| (1..=8).map(move |hole| (other, hole))) {
            let clause = [!solver.equals(pigeon, hole), !solver.equals(other, hole)];
            solver.add_clause(clause);
        }
    }
    assert_eq!(solver.search(&[], u64::MAX), CdclResult::Refuted(0));
    assert!(solver.counters.conflicts > solver.clauses.learned() as u64 + 1000);
}

#[test]
fn a_cycle_of_precedences_is_refuted_without_stepping_through_wide_domains() {
    let mut solver = Solver::new(&Control::default());
    let [x, y] = [(); 2].map(|()| View::from(solver.new_variable(0, 1 << 60)));
    let length = View::from(solver.new_variable(1, 3));
    let choice = solver.new_boolean();
    solver.add_precedence(Literal::TRUE, x, 0, y);
    solver.add_precedence(choice, y, 1, x);
    solver.add_linear(!choice, [(1, y), (1, length), (-1, x)], 0);
    assert_eq!(solver.search(&[], u64::MAX), CdclResult::Refuted(0));
}

#[test]
fn bounds_that_creep_do_not_fill_the_trail() {
    let mut solver = Solver::new(&Control::default());
    let [x, y] = [(); 2].map(|()| View::from(solver.new_variable(0, 300_000)));
    let choice = solver.new_boolean();
    solver.add_linear(!choice, [(2, x), (-3, y)], -1);
    solver.add_linear(!choice, [(3, y), (-2, x)], 0);
    solver.add_order(&[choice.var.into()], Selection::First, Choice::Least);
    assert_eq!(solver.search(&[], u64::MAX), CdclResult::Solved);
    assert!(solver.trail.is_true(choice));
    assert!(solver.trail.events.capacity() <= 1 << 14);
}
