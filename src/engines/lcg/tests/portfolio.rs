//! Portfolios whose methods and threads all start at once, and that exchange after each conflict or two.

use super::{answer, medium, priced, settings};
use crate::base::{Control, Params};
use crate::engines::lcg::Lcg;
use crate::engines::{Ending, Engine, Progress, Settings};
use crate::graph::random::{
    Choices, any_graph, assert_agrees_with_enumeration, assignments, far_graph, for_all, for_all_slow, note,
    noted,
};
use crate::graph::{Graph, Objective, Valuation};

pub(super) fn hurried() -> Params {
    let mut params = Params::default();
    for name in [
        "portfolio_alone",
        "portfolio_alone_by_size",
        "portfolio_set_up_by_size",
        "portfolio_own_course",
        "lns_delay",
        "lp_delay",
        "lp_delay_by_size",
    ] {
        params.set(name, "0").unwrap();
    }
    params.lcg.portfolio_turn = 2;
    params
}

fn eager(seed: u64, threads: usize) -> Settings {
    Settings { threads, control: Control::new(hurried()), ..settings(seed) }
}

pub(super) fn alone(seed: u64) -> Settings {
    let mut params = Params::default();
    params.lcg.portfolio_alone = 1 << 62;
    Settings { control: Control::new(params), ..settings(seed) }
}

pub(super) fn small_graph(random: &Choices) -> Graph {
    match random.u8(..5) {
        0 | 1 => priced::small(random),
        2 => far_graph(random).unwrap_or_else(|| any_graph(random)),
        _ => any_graph(random),
    }
}

pub(super) fn medium_graph(random: &Choices) -> Graph {
    if random.one_in(3) { priced::medium(random) } else { medium::graph(random) }
}

#[test]
fn small_models_agree_with_enumeration_on_one_thread_and_on_two() {
    for_all(400, |random| {
        let threads = random.usize(1..=2);
        let (graph, settings) = (small_graph(random), eager(random.seed(), threads));
        note(format_args!("{threads} threads"));
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &settings));
    });
}

#[test]
fn medium_models_agree_with_a_lone_search_on_any_number_of_threads() {
    for_all_slow(10, |random| {
        let seed = random.seed();
        let graph = medium_graph(random);
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(seed)));
        for threads in [1, 2, 4] {
            let settings = eager(seed, threads);
            assert_eq!(answer(&graph, &mut Lcg::new(&graph, &settings)), expected, "{threads} threads");
        }
    });
}

/// The improving solutions of a search that is stopped again and again, and is offered its own best each time.
fn in_turns(graph: &Graph, settings: &Settings) -> Vec<Vec<i64>> {
    let (mut engine, mut solutions) = (Lcg::new(graph, settings), Vec::<Vec<i64>>::new());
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
fn a_portfolio_goes_on_after_each_stop_and_one_thread_repeats_itself() {
    for_all_slow(15, |random| {
        let seed = random.seed();
        let graph = priced::medium(random);
        let mut valuation = Valuation::new(&graph.exprs);
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(seed))).and_then(|it| it.optimum);
        let [first, again, shared] = [1, 1, 2].map(|threads| in_turns(&graph, &eager(seed, threads)));
        assert_eq!(first, again);
        for solutions in [first, shared] {
            let values = solutions.iter().map(|it| {
                assert!(graph.is_solution(it, &mut valuation));
                graph.objective_values(&valuation)
            });
            let values: Vec<_> = values.flatten().collect();
            let improves =
                |a: &Vec<i64>, b: &Vec<i64>| if graph.objectives[0].maximize { a < b } else { a > b };
            assert!(values.is_sorted_by(improves) && values.last() == expected.as_ref(), "{values:?}");
        }
    });
}

/// Between short turns it is told of ever better solutions, as it is by another engine.
#[test]
fn offers_between_turns_never_bring_a_worse_report_or_hide_the_optimum() {
    for_all(200, |random| {
        let threads = random.usize(1..=2);
        let mut graph = noted(priced::packing(random, 7));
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
            solutions.iter().take(random.usize(..2)).flat_map(|it| &it.1).copied().map(Some).collect();
        let settings = eager(random.seed(), threads);
        let (mut engine, mut known) = (Lcg::new(&hinted, &settings), None);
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
                    assert!(merit(solution) > known, "{threads} threads");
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
        assert_eq!(known, solutions.pop().map(|it| it.0), "{threads} threads");
    });
}
