//! No switch or number changes an answer, and the ledger shows just the methods that may run.

use std::collections::BTreeMap;

use super::portfolio::{alone, hurried, medium_graph, small_graph};
use super::{answer, priced, settings};
use crate::base::{Control, MethodTotals, Params};
use crate::engines::Settings;
use crate::engines::lcg::Lcg;
use crate::graph::random::{assert_agrees_with_enumeration, models};

const SWITCHES: [&str; 6] = ["core_guided", "lns", "lp", "held_karp", "tour_heuristic", "clause_exchange"];

#[test]
fn any_switches_give_the_same_answer_and_only_those_that_are_on_do_work() {
    let mut seen = BTreeMap::<&str, MethodTotals>::new();
    for seed in 0..models(64).max(64) {
        let graph = if seed % 3 == 0 {
            priced::tour(&priced::arc_costs(seed, 8), None)
        } else {
            priced::medium(seed)
        };
        let (mut params, case) = (hurried(), format!("seed {seed}"));
        let off: Vec<_> =
            (0..).zip(SWITCHES).filter(|(bit, _)| seed >> bit & 1 == 1).map(|it| it.1).collect();
        off.iter().for_each(|name| params.set(name, "false").unwrap());
        let settings = Settings {
            threads: 1 + usize::from(seed % 5 == 0),
            control: Control::new(params),
            ..settings(seed)
        };
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(seed)), &case);
        assert_eq!(answer(&graph, &mut Lcg::new(&graph, &settings), &case), expected, "{case}");
        for (name, totals) in settings.control.ledger().totals() {
            assert!(!off.contains(&name), "{case}: {name} ran");
            let sum = seen.entry(name).or_default();
            (sum.work, sum.solutions, sum.bounds) =
                (sum.work + totals.work, sum.solutions + totals.solutions, sum.bounds + totals.bounds);
        }
    }
    assert!(SWITCHES.iter().all(|name| seen[name].work > 0), "{seen:?}");
    assert!(["lcg", "lns", "tour_heuristic"].iter().all(|name| seen[name].solutions > 0), "{seen:?}");
    assert!(["lcg", "lp", "held_karp"].iter().all(|name| seen[name].bounds > 0), "{seen:?}");
}

/// About a third of the parameters are at an end of their range.
fn extreme(seed: u64) -> Settings {
    let (mut params, mut random) = (hurried(), fastrand::Rng::with_seed(seed));
    for parameter in Params::default().list() {
        if let Some(end) = parameter.range.split("..").nth(random.usize(..6)) {
            params.set(parameter.name, end).unwrap();
        }
    }
    Settings { threads: random.usize(1..=2), control: Control::new(params), ..settings(seed) }
}

#[test]
fn the_ends_of_the_ranges_change_no_answer() {
    for seed in 0..models(300) {
        let graph = small_graph(seed);
        assert_agrees_with_enumeration(
            &graph,
            &mut Lcg::new(&graph, &extreme(seed)),
            &format!("seed {seed}"),
        );
    }
    for seed in 0..models(30) {
        let (graph, case) = (medium_graph(seed), format!("seed {seed}"));
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(seed)), &case);
        assert_eq!(answer(&graph, &mut Lcg::new(&graph, &extreme(seed)), &case), expected, "{case}");
    }
}
