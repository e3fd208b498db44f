//! The whole engine, against plain enumeration and against backtracking.

mod bounds;
mod medium;
mod parameters;
mod portfolio;
mod priced;
mod reductions;

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::Lcg;
use super::lower::lower;
use crate::base::Control;
use crate::engines::backtrack::Backtrack;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{
    any_graph, assert_agrees_with_enumeration, far_graph, for_all, for_all_slow, lone_condition,
    optimal_solutions,
};
use crate::graph::{Graph, Valuation};

/// Of a medium model with more solutions than this, only so many are checked.
const MOST_SOLUTIONS: usize = 500;
/// A medium model on which backtracking needs more operations is passed over.
const MOST_OPERATIONS: u64 = 20_000;

fn settings(seed: u64) -> Settings {
    Settings { threads: 1, seed, control: Control::default() }
}

#[test]
fn each_kind_of_expression_is_lowered_to_its_definition() {
    let mut audited = 0;
    let cases = for_all(300, |random| {
        let graph = lone_condition(random);
        let mut lowered = lower(&graph, &Control::default()).expect("nothing cancels it");
        if let Some(found) = lowered.solver.audit(&lowered.variables, random.seed()) {
            assert_eq!(Vec::from_iter(found), optimal_solutions(&graph));
            audited += 1;
        }
    });
    assert!(audited * 10 >= cases * 9, "only {audited} of {cases} searches ended");
}

#[test]
fn small_models_agree_with_enumeration() {
    for_all(500, |random| {
        let (graph, settings) = (any_graph(random), settings(random.seed()));
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
    });
}

#[test]
fn values_near_the_limit_agree_with_enumeration() {
    for_all(400, |random| {
        let Some(graph) = far_graph(random) else { return };
        let settings = settings(random.seed());
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
    });
}

#[derive(Debug, PartialEq, Eq)]
struct Answer {
    optimum: Option<Vec<i64>>,
    /// `None` if there are too many.
    solutions: Option<BTreeSet<Vec<i64>>>,
}

/// `None` if the engine was stopped. Asserts that each solution is valid, optimal and new.
fn answer(graph: &Graph, engine: &mut dyn Engine) -> Option<Answer> {
    let mut valuation = Valuation::new(&graph.exprs);
    let mut score = |solution: &[i64]| {
        assert!(graph.is_solution(solution, &mut valuation), "{solution:?}");
        graph.objective_values(&valuation)
    };
    let (mut best, mut optimum, mut solutions) = (None, None, BTreeSet::new());
    if graph.optimizes() {
        let ending = engine.optimize(&mut |progress| {
            if let Progress::Improved(solution) = progress {
                (best, optimum) = (Some(solution.to_vec()), score(solution));
            }
        });
        if ending == Ending::Stopped || best.is_none() {
            return (ending == Ending::Exhausted).then_some(Answer { optimum, solutions: Some(solutions) });
        }
    }
    let ending = engine.enumerate(best.as_deref(), &mut |solution| {
        assert_eq!(score(solution), Some(optimum.clone().unwrap_or_default()));
        assert!(solutions.insert(solution.to_vec()), "{solution:?} comes twice");
        if solutions.len() > MOST_SOLUTIONS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    let solutions = (solutions.len() <= MOST_SOLUTIONS).then_some(solutions);
    (ending == Ending::Exhausted || solutions.is_none()).then_some(Answer { optimum, solutions })
}

#[test]
fn medium_models_agree_with_backtracking() {
    let (mut compared, mut conflicts) = (0, 0);
    let cases = for_all_slow(6, |random| {
        let seed = random.seed();
        let graph = medium::graph(random);
        let [limited, unlimited] = [settings(seed), settings(seed)];
        limited.control.limit_turn(Some(MOST_OPERATIONS));
        let Some(expected) = answer(&graph, &mut Backtrack::automatic(&graph, &limited)) else { return };
        let mut engine = Lcg::new(&graph, &unlimited);
        assert_eq!(answer(&graph, &mut engine), Some(expected));
        compared += 1;
        conflicts += engine.statistics().details.iter().find(|it| it.0 == "conflicts").map_or(0, |it| it.1);
    });
    println!("{compared} of {cases} models compared, with {conflicts} conflicts");
    assert!(compared * 2 >= cases && conflicts >= 10 * compared, "the models are too hard or too easy");
}
