//! Random model texts under every engine and `explain`, against their meaning on constants.

use std::collections::BTreeSet;
use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;

use super::compiled;
use super::generator::{Generated, generate};
use super::oracle::{Answers, answers};
use crate::base::Control;
use crate::engines::backtrack::Strategies;
use crate::engines::local::{Local, Pace};
use crate::engines::{Engine, Progress, Settings};
use crate::graph::Graph;
use crate::graph::random::{Choices, for_all, note};
use crate::lang::compile::Compiled;
use crate::solve::explain::tests::assert_is_explained;
use crate::solve::{EngineChoice, Request, Role, Status, Wanted, solve};

/// The errors that a well-typed model may have in its values.
const FAULTS_IN_VALUES: [&str; 9] = [
    "division-by-zero",
    "index-out-of-range",
    "integer-overflow",
    "no-neighbour",
    "missing-element",
    "negative-factor",
    "no-items",
    "real-overflow",
    "undefined-real",
];

const ALL: Wanted = Wanted { limit: None, count_only: false };
const COUNT: Wanted = Wanted { limit: None, count_only: true };
const ONE: Wanted = Wanted { limit: Some(NonZeroU64::MIN), count_only: false };

fn runs() -> Vec<(EngineChoice, Wanted)> {
    let textbook = [0b0000, 0b0001, 0b0010, 0b0100, 0b1000, 0b11_1011].map(|bits: u8| {
        let [mcv, lcv, forward_check, ac3, degree, backjump] =
            [0, 1, 2, 3, 4, 5].map(|bit| bits >> bit & 1 == 1);
        EngineChoice::Backtrack(Strategies { mcv, lcv, forward_check, ac3, degree, backjump })
    });
    let others = [EngineChoice::BoundedBacktrack, EngineChoice::Learn, EngineChoice::Auto];
    let listings = textbook.into_iter().chain(others).map(|engine| (engine, ALL));
    listings.chain([(EngineChoice::Auto, COUNT), (EngineChoice::Auto, ONE)]).collect()
}

/// Asserts that every complete engine lists the optimal solutions, one for each `key`.
pub(super) fn assert_engines_find<K: Ord + std::fmt::Debug>(
    graph: &Graph,
    optimal: &[Vec<i64>],
    key: impl Fn(&[i64]) -> K,
) {
    let distinct = Vec::from_iter(BTreeSet::from_iter(optimal.iter().map(|it| key(it))));
    let status = match (optimal.is_empty(), graph.optimizes()) {
        (true, _) => Status::Unsatisfiable,
        (false, true) => Status::Optimal,
        (false, false) => Status::Satisfiable,
    };
    for run @ (engine, wanted) in runs() {
        let threads = Some(NonZeroUsize::MIN);
        let request = Request { engine, wanted, threads, seed: 0, gap: None, control: Control::default() };
        let mut found = Vec::new();
        let outcome = solve(graph, &request, &mut |role, solution| {
            if role != Role::Improved {
                let solution = solution.assignment;
                assert!(optimal.iter().any(|it| it == solution), "{run:?}: {solution:?} is not optimal");
                found.push(key(solution));
            }
            ControlFlow::Continue(())
        });
        let outcome = outcome.unwrap_or_else(|error| panic!("{run:?}: {}", error.message));
        let count = if wanted.is_one() { distinct.len().min(1) } else { distinct.len() };
        assert_eq!((outcome.status, outcome.count), (status, count.into()), "{run:?}");
        assert!(wanted.is_one() || outcome.complete, "{run:?}");
        found.sort();
        assert!(wanted.is_one() || wanted.count_only || found == distinct, "{run:?}: {found:?}");
    }
}

/// Local search may miss solutions, so this takes one short turn of it.
fn assert_local_search_is_sound(graph: &Graph, solutions: &[Vec<i64>]) {
    let settings = Settings { threads: 1, seed: 0, control: Control::default() };
    let mut engine = Local::new(graph, &settings, Pace::Sharing { idle_turns: 0, stall: 16 });
    let check = |found: &[i64]| assert!(solutions.iter().any(|it| it == found), "local search: {found:?}");
    if graph.optimizes() {
        engine.optimize(&mut |progress| {
            if let Progress::Improved(found) = progress {
                check(found);
            }
        });
    } else {
        engine.enumerate(None, &mut |found| {
            check(found);
            ControlFlow::Continue(())
        });
    }
}

fn assert_agrees(generated: &Generated, model: &Compiled, Answers { solutions, optimal }: &Answers) {
    let is_listed = |name: &str| generated.over.is_empty() || generated.over.contains(&name);
    let listed = model.variables.iter().filter(|it| is_listed(&model.program.name(it.slot).text));
    let listed: Vec<_> = listed.flat_map(|it| it.ids.clone()).collect();
    assert_engines_find(&model.graph, optimal, |it| Vec::from_iter(listed.iter().map(|&at| it[at])));
    assert_local_search_is_sound(&model.graph, solutions);
    assert_is_explained(&model.graph);
}

/// Gives the number of solutions, or `None` if the model has a fault in its values.
fn check(random: &Choices) -> Option<usize> {
    let generated = generate(random);
    note(&generated.text);
    let (model, diagnostics) = compiled(&generated.text);
    for error in diagnostics.iter().filter(|it| it.is_error()) {
        assert!(FAULTS_IN_VALUES.contains(&error.code.0), "{error:?}");
    }
    let model = model?;
    let answers = answers(&generated, &model)?;
    assert_agrees(&generated, &model, &answers);
    Some(answers.solutions.len())
}

#[test]
fn random_texts_mean_the_same_under_every_engine() {
    let (mut compared, mut solvable) = (0, 0);
    let models = for_all(100, |random| {
        let solutions = check(random);
        compared += u64::from(solutions.is_some());
        solvable += u64::from(solutions > Some(0));
    });
    println!("{compared} of {models} models compared, of which {solvable} have a solution");

    assert!(
        compared * 4 >= models * 3 && solvable * 3 >= compared,
        "too many models are faulty or unsolvable"
    );
}
