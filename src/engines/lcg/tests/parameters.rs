//! No switch or number changes an answer, and the ledger shows just the methods that may run.

use std::collections::BTreeMap;

use super::portfolio::{alone, hurried, medium_graph, small_graph};
use super::{answer, priced, settings};
use crate::base::{Control, MethodTotals, Params};
use crate::engines::Settings;
use crate::engines::lcg::Lcg;
use crate::graph::random::{Choices, assert_agrees_with_enumeration, for_all, for_all_slow, note};

const SWITCHES: [&str; 5] = ["core_guided", "lns", "lp", "held_karp", "clause_exchange"];

#[test]
fn any_switches_give_the_same_answer_and_only_those_that_are_on_do_work() {
    let mut seen = BTreeMap::<&str, MethodTotals>::new();
    for_all_slow(40, |random| {
        let seed = random.seed();
        let graph = if random.one_in(3) {
            priced::tour(&priced::arc_costs(random, 8), None)
        } else {
            priced::medium(random)
        };
        let mut params = hurried();
        let off: Vec<_> = SWITCHES.into_iter().filter(|_| random.bool()).collect();
        note(format_args!("off: {off:?}"));
        off.iter().for_each(|name| params.set(name, "false").unwrap());
        let settings = Settings {
            threads: 1 + usize::from(random.one_in(5)),
            control: Control::new(params),
            ..settings(seed)
        };
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(seed)));
        assert_eq!(answer(&graph, &mut Lcg::new(&graph, &settings)), expected);
        for (name, totals) in settings.control.ledger().totals() {
            assert!(!off.contains(&name), "{name} ran");
            let sum = seen.entry(name).or_default();
            (sum.work, sum.solutions, sum.bounds) =
                (sum.work + totals.work, sum.solutions + totals.solutions, sum.bounds + totals.bounds);
        }
    });
    assert!(SWITCHES.iter().all(|name| seen[name].work > 0), "{seen:?}");
    assert!(["lcg", "lns"].iter().all(|name| seen[name].solutions > 0), "{seen:?}");
    assert!(["lcg", "lp", "held_karp"].iter().all(|name| seen[name].bounds > 0), "{seen:?}");
}

/// About a third of the parameters are at an end of their range.
fn extreme(random: &Choices) -> Settings {
    let mut params = hurried();
    for parameter in Params::default().list() {
        if let Some(end) = parameter.range.split("..").nth(5 - random.usize(..6)) {
            note(format_args!("{} = {end}", parameter.name));
            params.set(parameter.name, end).unwrap();
        }
    }
    Settings { threads: random.usize(1..=2), control: Control::new(params), ..settings(random.seed()) }
}

#[test]
fn the_ends_of_the_ranges_change_no_answer() {
    for_all(200, |random| {
        let graph = small_graph(random);
        assert_agrees_with_enumeration(&graph, &mut Lcg::new(&graph, &extreme(random)));
    });
    for_all_slow(8, |random| {
        let graph = medium_graph(random);
        let expected = answer(&graph, &mut Lcg::new(&graph, &alone(random.seed())));
        assert_eq!(answer(&graph, &mut Lcg::new(&graph, &extreme(random))), expected);
    });
}
