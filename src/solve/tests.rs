//! The protocol, against an engine that plays back a script, right or wrong.

use std::num::NonZeroU64;
use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::error::EngineFault;
use super::run::search;
use super::{Outcome, Role, Status, Wanted};
use crate::base::Control;
use crate::engines::{Ending, Engine, Progress, Statistics};
use crate::graph::{Graph, IntSet, Objective};

const ALL: Wanted = Wanted { limit: None, count_only: false };

struct Script {
    improved: Vec<[i64; 2]>,
    bound: Option<i64>,
    first_ending: Ending,
    ties: Vec<[i64; 2]>,
    second_ending: Ending,
}

fn script(improved: &[[i64; 2]], ties: &[[i64; 2]]) -> Script {
    let (improved, ties) = (improved.to_vec(), ties.to_vec());
    Script { improved, bound: None, first_ending: Ending::Exhausted, ties, second_ending: Ending::Exhausted }
}

impl Engine for Script {
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        self.improved.iter().for_each(|assignment| report(Progress::Improved(assignment)));
        self.bound.into_iter().for_each(|bound| report(Progress::Bound(bound)));
        self.first_ending
    }

    fn enumerate(&mut self, _: Option<&[i64]>, report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Ending {
        let flow = self.ties.iter().try_for_each(|assignment| report(assignment));
        if flow.is_break() { Ending::Stopped } else { self.second_ending }
    }

    fn count(&mut self, _: Option<&[i64]>) -> (BigUint, Ending) {
        (self.ties.len().into(), self.second_ending)
    }

    fn statistics(&self) -> Statistics {
        Statistics::default()
    }
}

type Shown = Vec<(Role, Vec<i64>)>;

/// Maximises the first of two digits.
fn play(mut script: Script, wanted: Wanted) -> Result<(Outcome, Shown), EngineFault> {
    let mut graph = Graph::default();
    let expr = graph.add_variable(IntSet::range(0, 9));
    graph.add_variable(IntSet::range(0, 9));
    graph.objectives.push(Objective { maximize: true, expr });
    let mut shown = Vec::new();
    let request = super::Request {
        engine: super::EngineChoice::Auto,
        wanted,
        threads: None,
        seed: 0,
        gap: None,
        control: Control::default(),
    };
    let outcome = search(&graph, &mut script, &request, &mut |role, solution| {
        if role != Role::Improved {
            shown.push((role, solution.assignment.to_vec()));
        }
        ControlFlow::Continue(())
    })?;
    Ok((outcome, shown))
}

#[test]
fn an_engine_that_contradicts_the_graph_is_caught() {
    let fault = |script| play(script, ALL).err();
    assert_eq!(fault(script(&[[10, 0], [9, 0]], &[[9, 0]])), Some(EngineFault::NotASolution));
    assert_eq!(fault(script(&[[9, 0]], &[[9, 10]])), Some(EngineFault::NotASolution));
    assert_eq!(fault(script(&[[5, 0], [4, 0]], &[])), Some(EngineFault::NoImprovement));
    assert_eq!(fault(script(&[[9, 0]], &[[8, 0]])), Some(EngineFault::NoTie));
    assert_eq!(fault(script(&[[8, 0]], &[[9, 0]])), Some(EngineFault::NoTie));
    assert_eq!(fault(script(&[[9, 0]], &[])), Some(EngineFault::OptimumLost));
}

#[test]
fn a_stopped_optimisation_gives_its_best_and_the_tightest_bound() {
    for (reported, bound) in [(None, 9), (Some(7), 7), (Some(20), 9)] {
        let stopped =
            Script { bound: reported, first_ending: Ending::Stopped, ..script(&[[2, 0], [5, 1]], &[]) };
        let (outcome, shown) = play(stopped, ALL).unwrap();
        assert_eq!(
            (outcome.status, outcome.complete, outcome.bound),
            (Status::Satisfiable, false, Some(bound))
        );
        assert_eq!(shown, [(Role::Unproved, vec![5, 1])]);
    }
}

#[test]
fn the_optimum_survives_a_stop_in_the_second_search() {
    let (outcome, shown) =
        play(Script { second_ending: Ending::Stopped, ..script(&[[9, 3]], &[]) }, ALL).unwrap();
    assert_eq!((outcome.status, outcome.complete, outcome.bound), (Status::Optimal, false, None));
    assert_eq!(shown, [(Role::Answer, vec![9, 3])]);
}

#[test]
fn reaching_the_limit_is_never_complete() {
    for (limit, count, complete) in [(1, 1_u8, false), (2, 2, false), (3, 2, true)] {
        let wanted = Wanted { limit: NonZeroU64::new(limit), ..ALL };
        let (outcome, shown) = play(script(&[[9, 3]], &[[9, 0], [9, 3]]), wanted).unwrap();
        assert_eq!((outcome.count, outcome.complete, shown.len()), (count.into(), complete, count.into()));
    }
}
