//! What puzzles need of the language, under every complete engine.

use crate::run::{solve, solve_json};

#[track_caller]
fn assert_counts(model: &str, count: u64) {
    for engine in ["auto", "backtrack", "learn"] {
        let report = solve_json(model, &format!("--count --engine {engine}"));
        assert_eq!(report["count"], count, "{engine}: {report}");
    }
}

const K4: &str = "let Edges = {(a, b) for a in 1..4, b in a + 1..4}; var used[Edges]: bool;";

#[test]
fn connected_takes_optional_edges() {
    let joined = "connected(1..4, [e for e in Edges where used[e]])";
    assert_counts(&format!("{K4} constraint {joined};"), 38);
    assert_counts(&format!("{K4} constraint not {joined};"), 64 - 38);
    // Cayley's formula.
    assert_counts(&format!("{K4} constraint {joined} and count(used) == 3;"), 16);
    // An edge to a node that is not chosen is neither a bridge nor a part of its own.
    let ends =
        "let chosen[i in 1..4] = i <= 2; constraint connected(chosen, [e for e in Edges where used[e]]);";
    assert_counts(&format!("{K4} {ends}"), 32);
}

#[test]
fn the_ends_of_an_edge_may_be_nested_but_not_variable() {
    let path = "let Links = {((1, 1), (1, 2)), ((1, 2), (1, 3)), ((1, 3), (1, 4))}; var used[Links]: bool;
        constraint connected(used, {((a, b), (c, d)) for (a, b) in Links, (c, d) in Links where b == c});";
    assert_counts(path, 7);
    let loose = "var x: 1..2; var b: bool; constraint connected(1..2, [(i, x) for i in 1..2 where b]);";
    assert_eq!(solve(loose, "").exit, Some(2));
}

#[test]
fn a_circuit_runs_over_a_grid() {
    let grid = |rule, reach| {
        format!(
            "var after[r in 1..2, c in 1..3]: {{(a, b) for a in 1..2, b in 1..3 where abs(a - r) + abs(b - c) in {reach}}};
            constraint {rule}(after);"
        )
    };
    assert_counts(&grid("circuit", "{1}"), 2);
    // No loop, seven there and back, and two squares and the border both ways round.
    assert_counts(&grid("subcircuit", "0..1"), 1 + 7 + 6);
}

#[test]
fn a_tuple_is_one_value() {
    assert_counts("var a, b: {(1, 2), (2, 4), (3, 1)}; constraint all_different([a, b]);", 6);
    assert_counts("var at: {(1, 2), (2, 4), (3, 1)}; let (r, c) = at; constraint c == 2 * r;", 2);
}

#[test]
fn sorting_and_ranking_take_variables() {
    assert_counts("var x[1..3]: 1..3; constraint sort(x) == [1, 1, 3];", 3);
    assert_counts("var x[1..3]: 1..3; constraint argmax(x) == 1;", 1 + 4 + 9);
    assert_counts("var x[1..3]: 1..5 step 2; constraint decreasing(x) and increasing(reverse(x));", 10);
}

#[test]
fn a_variable_string_has_characters_and_a_length() {
    assert_counts(
        r#"var w: split("a,ab,ba,bab", ","); var i: 1..3; constraint w[i] == "b" and size(w) > 1;"#,
        4,
    );
}

#[test]
fn a_skip_cites_each_rule_that_took_a_value() {
    let model = "var a, b, c, d: 1..3; constraint differ: b != c; constraint small: a + c + d <= 3;";
    let trace = solve(model, "--trace").stdout;
    let skip = trace.lines().find(|line| line.contains("leaves c no value")).unwrap();
    assert!(skip.contains("differ") && skip.contains("small"), "{skip}");
}
