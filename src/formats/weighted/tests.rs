//! The readers against the plain meaning of each format, on every assignment.

use std::collections::BTreeMap;

use super::Kind::{self, Uai, Wcsp};
use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources};
use crate::graph::random::for_all;
use crate::graph::{Expr, Graph, Valuation};

const COSTS: &str = "demo 3 3 3 50\n2 3 3\n-2 0 1 4 2\n0 0 50\n1 2 11\n2 0 2 4 -1\n1 2 0 1\n1 25\n";
const WEIGHTS: &str = "MARKOV\n2\n2 13\n2\n1 0\n2 0 0\n2 0.5 1e-3\n4 1 2 3 0.125\n";

struct Reading {
    graph: Option<Graph>,
    diagnostics: Vec<Diag>,
    sources: Sources,
}

fn read_under(control: &Control, kind: Kind, text: &str, evidence: Option<&str>) -> Reading {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let file = sources.add("file", text.to_owned());
    let evidence = evidence.map(|text| sources.add("evidence", text.to_owned()));
    let graph = super::read(kind, file, evidence, &sources, control, &mut diagnostics).map(|it| it.graph);
    Reading { graph, diagnostics, sources }
}

fn read(kind: Kind, text: &str, evidence: Option<&str>) -> Reading {
    read_under(&Control::default(), kind, text, evidence)
}

impl Reading {
    #[track_caller]
    fn graph(self) -> Graph {
        self.graph.unwrap_or_else(|| panic!("{:?}", self.diagnostics))
    }

    #[track_caller]
    fn assert_refused(&self, place: &str, cause: &str) {
        let [error] = &self.diagnostics[..] else { panic!("{cause}: {:?}", self.diagnostics) };
        assert!(self.graph.is_none() && error.message.contains(cause), "{cause}: {error:?}");
        assert_eq!(self.sources.snippet(error.span().unwrap()), place, "{cause}");
    }
}

fn valuation(graph: &Graph, assignment: &[i64]) -> Option<Valuation> {
    let mut valuation = Valuation::new(&graph.exprs);
    graph.is_solution(assignment, &mut valuation).then_some(valuation)
}

fn cost(graph: &Graph, assignment: &[i64]) -> Option<i64> {
    Some(graph.objective_values(&valuation(graph, assignment)?).unwrap()[0])
}

fn log10_weight(graph: &Graph, assignment: &[i64]) -> Option<f64> {
    graph.log10_weight(&valuation(graph, assignment)?)
}

/// In ascending order, the last place fastest.
fn tuples(sizes: &[i64]) -> Vec<Vec<i64>> {
    sizes.iter().fold(vec![Vec::new()], |starts, &size| {
        starts.iter().flat_map(|start| (0..size).map(move |value| [start, &[value][..]].concat())).collect()
    })
}

fn spaced<T: ToString>(items: &[T]) -> String {
    items.iter().map(T::to_string).collect::<Vec<_>>().join(" ")
}

fn select(values: &[i64], scope: &[usize]) -> Vec<i64> {
    scope.iter().map(|&variable| values[variable]).collect()
}

#[test]
fn random_costs_are_the_sum_of_their_tables() {
    let (mut sparse, mut allowed) = (0, 0);
    let cases = for_all(400, |random| {
        let sizes: Vec<_> = (0..4).map(|_| random.i64(1..4)).collect();
        let (assignments, bound) = (tuples(&sizes), random.i64(0..25));
        let mut totals = vec![0; assignments.len()];
        let mut text = format!("random 4 3 3 {bound} {}\n", spaced(&sizes));
        for _ in 0..3 {
            // Repeats make a scope wide enough for the sparse form.
            let arity = [0, 1, 2, 3, 70][random.usize(0..5)];
            let scope: Vec<_> = (0..arity).map(|_| random.usize(0..4)).collect();
            let (default, count) = (random.i64(0..10), random.usize(0..9));
            text += &format!("{arity} {} {default} {count}\n", spaced(&scope));
            let mut listed = BTreeMap::new();
            for _ in 0..count {
                let tuple = select(random.choice(&assignments).unwrap(), &scope);
                let cost = random.i64(0..14);
                text += &format!("{} {cost}\n", spaced(&tuple));
                listed.insert(tuple, cost);
            }
            for (total, assignment) in totals.iter_mut().zip(&assignments) {
                *total += listed.get(&select(assignment, &scope)).unwrap_or(&default);
            }
        }
        let graph = read(Wcsp, &text, None).graph();
        sparse += graph.exprs.ids().filter(|&id| matches!(graph.exprs[id], Expr::Global(_))).count();
        for (&total, assignment) in totals.iter().zip(&assignments) {
            assert_eq!(
                cost(&graph, assignment),
                (total < bound).then_some(total),
                "{assignment:?} in {text}"
            );
            allowed += usize::from(total < bound);
        }
    });
    assert!(sparse as u64 * 4 >= cases && allowed as u64 >= 2 * cases, "{sparse} {allowed}");
}

#[test]
fn random_weights_are_the_product_of_their_tables() {
    for_all(300, |random| {
        let sizes: Vec<_> = (0..4).map(|_| random.i64(1..4)).collect();
        let assignments = tuples(&sizes);
        let mut products = vec![1.0; assignments.len()];
        let (mut scopes, mut tables) = (String::new(), String::new());
        for _ in 0..3 {
            let scope: Vec<_> = (0..random.usize(0..4)).map(|_| random.usize(0..4)).collect();
            let rows = tuples(&select(&sizes, &scope));
            let entries: Vec<_> = rows.iter().map(|_| f64::from(random.u8(0..9)) / 4.0).collect();
            scopes += &format!("{} {}\n", scope.len(), spaced(&scope));
            tables += &format!("{} {}\n", entries.len(), spaced(&entries));
            for (product, assignment) in products.iter_mut().zip(&assignments) {
                *product *= entries[rows.binary_search(&select(assignment, &scope)).unwrap()];
            }
        }
        let text = format!("BAYES 4 {} 3\n{scopes}{tables}", spaced(&sizes));
        let graph = read(Uai, &text, None).graph();
        for (&product, assignment) in products.iter().zip(&assignments) {
            let found = log10_weight(&graph, assignment).map_or(0.0, |log| 10_f64.powf(log));
            assert!((found - product).abs() < 1e-12, "{assignment:?} in {text}");
        }
    });
}

#[test]
fn shared_functions_repeat_their_tuples() {
    let graph = read(Wcsp, COSTS, None).graph();
    let costs = [[1, 2, 2], [1, 0, 1], [0, 1, 0], [0, 1, 2]].map(|assignment| cost(&graph, &assignment));
    assert_eq!(costs, [Some(22), Some(33), None, Some(8)]);
    let narrow = read(Wcsp, "p 2 2 2 99 2 2 -1 0 7 1 0 3 1 1 1 -1", None).graph();
    assert_eq!(cost(&narrow, &[0, 1]), Some(3 + 7));
    let wide = read(Wcsp, "p 2 2 2 99 2 2 -4 0 0 0 0 7 1 0 0 0 0 3 4 1 1 1 1 1 -1", None).graph();
    assert_eq!(cost(&wide, &[0, 1]), Some(3 + 1));
}

#[test]
fn the_largest_integers_forbid_and_an_interval_is_a_domain() {
    let text = format!("p 1 9 1 {0} -4000000000 1 0 {0} 2 5 {1} 3999999999 1", i64::MAX, 1_i64 << 61);
    let graph = read(Wcsp, &text, None).graph();
    assert_eq!([0, 5, 3_999_999_999].map(|value| cost(&graph, &[value])), [None, Some(1 << 61), Some(1)]);
}

#[test]
fn a_few_tuples_on_a_wide_domain_make_a_small_graph() {
    let graph = read(Kind::Wcsp, "wide 1 1000000 1 5 1000000 1 0 1 1 999999 0\n", None).graph();
    assert!(graph.exprs.size() < 100, "{}", graph.exprs.size());
    assert_eq!([0, 999_999].map(|value| cost(&graph, &[value])), [Some(1), Some(0)]);
}

#[test]
fn weights_beyond_a_double_keep_their_value() {
    let long = format!("0.{}25", "0".repeat(399));
    let quarter = 2.5_f64.log10();
    let cases =
        [("1e-400", -400.0), ("+250.E398", 400.0 + quarter), ("1e-320", -320.0), (&long, quarter - 400.0)];
    for (numeral, expected) in cases {
        let graph = read(Uai, &format!("MARKOV 1 3 1 1 0 3 {numeral} 0e-999 -0.0"), None).graph();
        assert!((log10_weight(&graph, &[0]).unwrap() - expected).abs() < 1e-11, "{numeral}");
        assert_eq!([1, 2].map(|value| log10_weight(&graph, &[value])), [None, None]);
    }
}

#[test]
fn evidence_in_either_layout_narrows_domains() {
    let (free, both) = ([(0, 1), (0, 12)], [(1, 1), (12, 12)]);
    for (evidence, expected) in [
        ("0", free),
        ("1\n0\n", free),
        ("1\n1 0\n", [(0, 1), (0, 0)]),
        ("1\n1 1 0", [(0, 1), (0, 0)]),
        ("2 0 1 1 12", both),
        ("1\n2 1 12 0 1\n", both),
        ("2\n1 0\n1 0\n", [(0, 1), (0, 0)]),
        ("3\n0\n1\n1\n12\n0\n1\n", both),
    ] {
        let reading = read(Uai, WEIGHTS, Some(evidence));
        assert_eq!(reading.diagnostics, [], "{evidence}");
        let bounds: Vec<_> = reading.graph().domains.iter().map(|domain| domain.bounds().unwrap()).collect();
        assert_eq!(bounds, expected, "{evidence}");
    }
}

#[test]
fn mistakes_in_a_wcsp_file_are_located() {
    for (text, place, cause) in [
        ("", "", "ends before the name"),
        ("p 1 2 0 -5 2", "-5", "upper bound cannot be negative"),
        ("p 1 2 0 9223372036854775808 2", "9223372036854775808", "out of range"),
        ("p 1 2 0 9 0", "0", "size 0"),
        ("p 1 2 0 9 -9223372036854775808", "-9223372036854775808", "out of range"),
        ("p 1 2 0 9 2 é", "é", "goes on"),
        ("p 9000000000000000000 2 0 9 3", "3", "ends before a domain size"),
        ("p 1 2 1 9 2 -9223372036854775808 0", "0", "ends before the number of a variable"),
        ("p 1 2 1 9 2 0 0 9000000000000000000 4", "4", "ends before the cost"),
        ("p 1 2 1 9 2 1 7 0 0", "7", "no variable 7"),
        ("p 1 2 1 9 2 1 0 0 1 2 5", "2", "no value 2"),
        ("p 1 2 1 9 2 1 0 0 1 1 -5", "-5", "cannot be negative"),
        ("p 1 2 1 9 2 1 0 0 1 1 1.5", "1.5", "expected the cost"),
        ("p 1 2 1 9 2 1 0 -1 0", "-1", "cannot be negative"),
        ("p 2 2 1 9 2 2 2 0 1 -1 salldiff var 1", "salldiff", "`salldiff` is not supported"),
        ("p 2 2 1 9 2 2 2 0 1 -1 >= 0 0", ">=", "`>=` is not supported"),
        ("p 1 2 1 9 2 -1 0 0 -1", "-1", "not defined"),
        ("p 2 3 2 9 2 3 -1 0 0 0 1 1 0 -1", "-1", "domain sizes"),
        ("p 1 2 1 9223372036854775807 2 1 0 9223372036854775806 0", "1", "2^62"),
        ("p 1 2 2 9223372036854775807 2 0 4611686018427387904 0 1 0 4611686018427387904 0", "1", "2^62"),
    ] {
        read(Wcsp, text, None).assert_refused(place, cause);
    }
}

#[test]
fn mistakes_in_a_uai_file_or_its_evidence_are_located() {
    for (text, place, cause) in [
        ("MRF 1 2 0", "MRF", "`MARKOV` or `BAYES`"),
        ("MARKOV 1 -2 0", "-2", "cannot be negative"),
        ("MARKOV 1 2 1 1 0 3 1 1 1", "3", "needs 2"),
        ("MARKOV 1 4000000000 1 3 0 0 0 8", "8", "more than 2^63"),
        ("MARKOV 1 4000000000000 1 1 0 4000000000000 0.5", "0.5", "ends before a weight"),
        ("MARKOV 1 2 1 1 0 2 1 1 7", "7", "goes on"),
    ] {
        read(Uai, text, None).assert_refused(place, cause);
    }
    let weights = [("-1", "negative"), ("-1e-400", "negative"), ("1e-99999999999999999999", "out of range")];
    for (weight, cause) in weights.into_iter().chain(["NaN", "inf", "0,5", "1e"].map(|it| (it, "expected"))) {
        read(Uai, &format!("MARKOV 1 1 1 1 0 1 {weight}"), None).assert_refused(weight, cause);
    }
    for (evidence, place, cause) in [
        ("", "", "ends before"),
        ("1 5 0\n", "5", "no variable 5"),
        ("1 1 13\n", "13", "no value 13"),
        ("2 1 4 1 5\n", "5", "both 4 and 5"),
        ("2\n1 0 1\n1 0 0\n", "2", "2 samples"),
        ("2\n1 0 1\n0\n", "2", "2 samples"),
        ("0 7", "7", "goes on"),
    ] {
        read(Uai, WEIGHTS, Some(evidence)).assert_refused(place, cause);
    }
}

#[test]
fn a_file_cut_at_any_byte_is_refused_or_doubted() {
    for (kind, text) in [(Wcsp, COSTS), (Uai, WEIGHTS)] {
        assert_eq!(read(kind, text, None).diagnostics, []);
        let last_word = text.trim_end().rfind(' ').unwrap() + 1;
        for end in 0..text.len() {
            let Reading { graph, diagnostics, .. } = read(kind, &text[..end], None);
            assert!(diagnostics[0].span().is_some() && (graph.is_none() || end > last_word), "{end}");
        }
    }
    for evidence in ["2 0 1 1 12", "1\n2 0 1 1 12", "1 0 1", "1\n2\n1 1\n0 1"] {
        for end in 0..evidence.len() {
            assert_ne!(read(Uai, WEIGHTS, Some(&evidence[..end])).diagnostics, [], "{:?}", &evidence[..end]);
        }
    }
}

#[test]
fn a_stop_ends_the_reading_with_no_error() {
    let control = Control::default();
    control.stop();
    for (kind, text) in [(Wcsp, COSTS), (Uai, WEIGHTS)] {
        let reading = read_under(&control, kind, text, None);
        assert!(reading.graph.is_none() && reading.diagnostics.is_empty());
    }
}
