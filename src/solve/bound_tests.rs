//! The bounds that a stopped run reports, and the proofs that they make short.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;

use super::{EngineChoice, Outcome, Request, Status, Wanted, solve};
use crate::base::{Control, Params};
use crate::engines::backtrack::Strategies;
use crate::engines::lcg::Lcg;
use crate::engines::local::Pace;
use crate::engines::{Engine, Progress, Settings};
use crate::graph::random::{any_graph, assert_agrees_with_enumeration, for_all, for_all_slow};
use crate::graph::{
    Expr, ExprId, Factor, Global, Graph, IntSet, Interval, Objective, Optional, Origin, Relation,
};

fn require(graph: &mut Graph, expr: ExprId) {
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}

fn minimize(graph: &mut Graph, of: fn(Box<[Optional<ExprId>]>) -> Expr, items: &[ExprId]) {
    let expr = graph.exprs.add(of(items.iter().copied().map(Optional::always).collect()));
    graph.objectives.push(Objective { maximize: false, expr });
}

/// Probing starts at once, in short turns.
fn eager(is_on: bool) -> Settings {
    let mut params = Params::default();
    for name in [
        "portfolio_alone",
        "portfolio_alone_by_size",
        "portfolio_set_up_by_size",
        "probe_delay",
        "probe_bisection_delay",
    ] {
        params.set(name, "0").unwrap();
    }
    (params.lcg.portfolio_turn, params.bounds.probe_first_work) = (1, 2);
    params.bounds.probe_least_share = 10.0;
    ["objective_probing", "max_clique"].iter().for_each(|name| params.set(name, &is_on.to_string()).unwrap());
    Settings { threads: 1, seed: 0, control: Control::new(params) }
}

/// The bound after the bisection alone.
fn first_bound(graph: &Graph, mut params: Params) -> Option<i64> {
    params.bounds.probe_bisection_delay = 0;
    let (settings, mut bound) = (Settings { control: Control::new(params), ..eager(true) }, None);
    Lcg::new(graph, &settings).optimize(&mut |progress| {
        if let Progress::Bound(it) = progress {
            bound.get_or_insert(it);
            settings.control.stop();
        }
    });
    bound
}

/// Each task is a release, a length, a demand and a tail.
fn schedule(tasks: &[[i64; 4]], capacity: i64, latest: i64) -> Graph {
    let (mut graph, mut ends, mut items) = (Graph::default(), Vec::new(), Vec::new());
    for &[release, length, demand, tail] in tasks {
        let start = graph.add_variable(IntSet::range(release, latest));
        ends.push(graph.exprs.shifted(start, length + tail));
        let [length, demand] = [length, demand].map(|it| graph.exprs.constant(it));
        items.push(Optional::always((Interval { start, length }, demand)));
    }
    let capacity = graph.exprs.constant(capacity);
    let fits = graph.exprs.global(Global::Cumulative { tasks: items, capacity });
    require(&mut graph, fits);
    minimize(&mut graph, Expr::Max, &ends);
    graph
}

/// Each group is an `all_different`, or a `!=` if it is a pair.
fn colouring(nodes: usize, colours: i64, groups: &[Vec<usize>], is_counted: bool) -> Graph {
    let mut graph = Graph::default();
    let colour: Vec<_> = (0..nodes).map(|_| graph.add_variable(IntSet::range(1, colours))).collect();
    for group in groups {
        let differ = match group[..] {
            [a, b] => graph.exprs.compare(Relation::NotEqual, colour[a], colour[b]),
            _ => graph
                .exprs
                .global(Global::AllDifferent(group.iter().map(|&it| Optional::always(colour[it])).collect())),
        };
        require(&mut graph, differ);
    }
    minimize(&mut graph, if is_counted { Expr::CountDistinct } else { Expr::Max }, &colour);
    graph
}

#[test]
fn probing_and_cliques_change_no_answer() {
    let mut raised = 0;
    for_all(300, |random| {
        let graph = match random.u8(..3) {
            0 => any_graph(random),
            1 => schedule(&[(); 4].map(|()| [0..3, 1..4, 1..3, 0..4].map(|it| random.i64(it))), 3, 5),
            _ => {
                let groups = [2, 2, 2, 2, 2, 3, 3].map(|size| random.choose_multiple(0..5, size));
                colouring(5, 4, &groups, random.bool())
            }
        };
        for is_on in [true, false] {
            let settings = eager(is_on);
            assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
            let totals = settings.control.ledger().totals();
            let own = totals.iter().find(|it| it.0 == "objective_probing");
            assert!(is_on || own.is_none());
            raised += own.map_or(0, |it| it.1.bounds);
        }
    });
    assert!(raised > 0);
}

#[test]
fn shaving_and_probes_keep_the_optimum_of_larger_schedules() {
    for_all_slow(40, |random| {
        let graph = schedule(&[(); 8].map(|()| [0..9, 2..9, 2..6, 0..9].map(|it| random.i64(it))), 8, 70);
        let [on, off] = [true, false].map(|is_on| {
            run(&graph, EngineChoice::Learn, eager(is_on).control, ControlFlow::Continue(())).score.objective
        });
        assert_eq!(on, off);
    });
}

#[test]
fn bisection_gives_the_bounds_of_one_machine_and_of_energy() {
    let mut tasks = vec![[10, 7, 1, 20]; 30];
    tasks.push([0, 1, 1, 0]);
    assert_eq!(first_bound(&schedule(&tasks, 1, 1000), Params::default()), Some(10 + 30 * 7 + 20));
    assert_eq!(first_bound(&schedule(&tasks, 3, 1000), Params::default()), Some(10 + 30 * 7 / 3 + 20));
}

#[test]
fn a_clique_across_groups_bounds_the_greatest_colour_and_the_number_of_colours() {
    let groups = [Vec::from_iter(0..8), Vec::from_iter(4..12), Vec::from_iter((0..4).chain(8..12))];
    for is_counted in [false, true] {
        let (graph, mut off) = (colouring(14, 14, &groups, is_counted), Params::default());
        off.set("max_clique", "false").unwrap();
        assert_eq!(first_bound(&graph, Params::default()), Some(12));
        assert_eq!(first_bound(&graph, off), Some(8));
    }
}

fn run(graph: &Graph, engine: EngineChoice, control: Control, flow: ControlFlow<()>) -> Outcome {
    let request = Request {
        engine,
        wanted: Wanted::by_model(false),
        threads: Some(NonZeroUsize::MIN),
        seed: 0,
        gap: None,
        control,
    };
    solve(graph, &request, &mut |_, _| flow).expect("no engine is at fault")
}

#[test]
fn no_engine_reports_a_bound_outside_the_range_of_the_objective() {
    let engines = [
        EngineChoice::Auto,
        EngineChoice::Learn,
        EngineChoice::BoundedBacktrack,
        EngineChoice::Backtrack(Strategies::default()),
        EngineChoice::Local(Pace::Alone),
    ];
    let mut stopped = 0;
    for_all(300, |random| {
        let (graph, control) = (any_graph(random), Control::default);
        let Some(&Objective { maximize, expr }) = graph.objectives.first() else { return };
        let (range, is_solvable) = (
            graph.exprs.range(expr),
            run(&graph, EngineChoice::Learn, control(), ControlFlow::Continue(())).status == Status::Optimal,
        );
        for (engine, is_late) in engines.into_iter().flat_map(|it| [(it, false), (it, is_solvable)]) {
            let control = control();
            if !is_late {
                control.stop();
            }
            let outcome = run(&graph, engine, control, ControlFlow::Break(()));
            if matches!(outcome.status, Status::Satisfiable | Status::Unknown) {
                let bound = outcome.bound.expect("a stopped run has a bound");
                assert!(if maximize { bound <= range.high } else { bound >= range.low }, "{engine:?}");
                stopped += 1;
            }
        }
    });
    assert!(stopped > 100, "only {stopped} runs were stopped");
}
