//! Teams whose methods and threads all start at once, and that exchange after each conflict or two.

use super::{answer, medium, priced, settings};
use crate::engines::lcg::Lcg;
use crate::engines::lcg::portfolio::Pace;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{any_graph, assert_agrees_with_enumeration, assignments, far_graph, models};
use crate::graph::{Graph, Objective, Valuation};

fn eager<'a>(graph: &'a Graph, settings: &'a Settings) -> Lcg<'a> {
    Lcg {
        pace: Pace {
            slice: 2,
            alone: 0,
            alone_by_size: 0,
            set_up_by_size: 0,
            before_neighbourhoods: 0,
            own_course: 0,
        },
        ..Lcg::new(graph, settings)
    }
}

fn alone<'a>(graph: &'a Graph, settings: &'a Settings) -> Lcg<'a> {
    Lcg { pace: Pace { alone: u64::MAX, alone_by_size: 0, ..Pace::USUAL }, ..Lcg::new(graph, settings) }
}

fn small_graph(seed: u64) -> Graph {
    match seed % 5 {
        0 | 1 => priced::small(seed),
        2 => far_graph(seed).unwrap_or_else(|| any_graph(seed)),
        _ => any_graph(seed),
    }
}

fn medium_graph(seed: u64) -> Graph {
    if seed.is_multiple_of(3) { priced::medium(seed) } else { medium::graph(seed) }
}

#[test]
fn small_models_agree_with_enumeration_on_one_thread_and_on_two() {
    for (seed, threads) in (0..models(1000)).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let (graph, settings) = (small_graph(seed), Settings { threads, ..settings(seed) });
        let case = format!("seed {seed}, {threads} threads");
        assert_agrees_with_enumeration(&graph, &mut eager(&graph, &settings), &case);
    }
}

#[test]
fn medium_models_agree_with_a_lone_search_on_any_number_of_threads() {
    for seed in 0..models(90) {
        let (graph, case) = (medium_graph(seed), format!("seed {seed}"));
        let expected = answer(&graph, &mut alone(&graph, &settings(seed)), &case);
        for threads in [1, 2, 4] {
            let settings = Settings { threads, ..settings(seed) };
            assert_eq!(
                answer(&graph, &mut eager(&graph, &settings), &case),
                expected,
                "{case}, {threads} threads"
            );
        }
    }
}

/// The improving solutions of a search that is stopped again and again, and is offered its own best each time.
fn in_turns(graph: &Graph, settings: &Settings) -> Vec<Vec<i64>> {
    let (mut engine, mut solutions) = (eager(graph, settings), Vec::<Vec<i64>>::new());
    loop {
        settings.control.limit_turn(Some(100));
        solutions.last().into_iter().for_each(|best| engine.offer(best));
        let ending = engine.optimize(&mut |progress| {
            if let Progress::Improved(solution) = progress {
                solutions.push(solution.to_vec());
            }
        });
        if ending == Ending::Exhausted {
            return solutions;
        }
    }
}

#[test]
fn a_team_goes_on_after_each_stop_and_one_thread_repeats_itself() {
    for seed in 0..models(40) {
        let graph = priced::medium(seed);
        let mut valuation = Valuation::new(&graph.exprs);
        let expected = answer(&graph, &mut alone(&graph, &settings(seed)), "alone").and_then(|it| it.optimum);
        let [first, again, shared] =
            [1, 1, 2].map(|threads| in_turns(&graph, &Settings { threads, ..settings(seed) }));
        assert_eq!(first, again, "seed {seed}");
        for solutions in [first, shared] {
            let values = solutions.iter().map(|it| {
                assert!(graph.is_solution(it, &mut valuation), "seed {seed}");
                graph.objective_values(&valuation)
            });
            let values: Vec<_> = values.flatten().collect();
            let improves =
                |a: &Vec<i64>, b: &Vec<i64>| if graph.objectives[0].maximize { a < b } else { a > b };
            assert!(
                values.is_sorted_by(improves) && values.last() == expected.as_ref(),
                "seed {seed}: {values:?}"
            );
        }
    }
}

/// Between short turns it is told of ever better solutions, as it is by another engine.
#[test]
fn offers_between_turns_never_bring_a_worse_report_or_hide_the_optimum() {
    for (seed, threads) in (0..models(150)).flat_map(|seed| [(seed, 1), (seed, 2)]) {
        let (mut graph, mut random) = (priced::packing(seed, 7), fastrand::Rng::with_seed(seed));
        let first = graph.exprs.ids().find(|&id| graph.exprs.as_variable(id).is_some()).unwrap();
        graph.objectives.insert(0, Objective { maximize: true, expr: first });
        let mut valuation = Valuation::new(&graph.exprs);
        let mut merit =
            |it: &[i64]| graph.is_solution(it, &mut valuation).then(|| graph.objective_values(&valuation))?;
        let mut solutions: Vec<_> =
            assignments(&graph).into_iter().filter_map(|it| Some((merit(&it)?, it))).collect();
        solutions.sort_unstable();
        let mut hinted = graph.clone();
        hinted.hint =
            solutions.iter().take(seed as usize % 2).flat_map(|it| &it.1).copied().map(Some).collect();
        let settings = Settings { threads, ..settings(seed) };
        let (mut engine, mut known) = (eager(&hinted, &settings), None);
        loop {
            let better = solutions.iter().filter(|it| Some(&it.0) > known.as_ref());
            if let Some((value, solution)) = random.choose_multiple(better.take(4), 1).pop() {
                known = Some(value.clone());
                engine.offer(solution);
            }
            let mut left = 2;
            settings.control.limit_turn(None);
            let ending = engine.optimize(&mut |progress| {
                if let Progress::Improved(solution) = progress {
                    assert!(merit(solution) > known, "seed {seed}, {threads} threads");
                    known = merit(solution);
                }
                left -= 1;
                if left == 0 {
                    settings.control.limit_turn(Some(1));
                    settings.control.add_work(0, 1);
                }
            });
            if ending == Ending::Exhausted {
                break;
            }
        }
        assert_eq!(known, solutions.pop().map(|it| it.0), "seed {seed}, {threads} threads");
    }
}
