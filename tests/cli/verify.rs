//! `cspc verify`.

use std::fs;

use serde_json::{Value, json};

use crate::run::{Run, assert_has, cspc, solve, with_solution};

const QUEENS: &str = "var queen[1..4]: 1..4;
for i in 1..4, j in i + 1..4 {
    constraint no_attack: queen[i] != queen[j] and abs(queen[i] - queen[j]) != j - i;
}";

fn verify(model: &str, solution: &str, flags: &str) -> Run {
    with_solution(&format!("verify model.csp solution.json {flags}"), model, solution)
}

fn verdict(model: &str, solution: &str) -> Value {
    verify(model, solution, "--format json").json()
}

#[track_caller]
fn assert_round_trip(model: &str) {
    let result = solve(model, "-n 2 --format json");
    let first = &result.json()["solutions"][0];
    let stream = solve(model, "-n 2 --format jsonl").stdout;
    for file in [&result.stdout, &stream, &first.to_string(), &first["values"].to_string()] {
        let found = verdict(model, file);
        assert_has(&found, json!({"status": "valid", "violated": []}));
        for key in ["objective", "log10_weight", "weight"] {
            assert_eq!(found[key], first[key], "{model}");
        }
        assert_eq!(found["broken"].as_array().map(Vec::len), first["broken"].as_array().map(Vec::len));
    }
}

#[test]
fn every_example_verifies_what_it_solves() {
    // The manual's transcript verifies the one that needs a workbook.
    for line in cspc("example").stdout.lines().filter(|line| !line.contains(".xlsx")) {
        let path = format!("{}/examples/{}.csp", env!("CARGO_MANIFEST_DIR"), line.split(' ').next().unwrap());
        assert_round_trip(&fs::read_to_string(path).unwrap());
    }
}

#[test]
fn every_kind_of_variable_is_read_back() {
    for model in [
        "solve all;",
        "enum C = {red, green, blue}; var c[C, 0..1]: green..blue; var on[1..2, C]: bool;",
        r#"var word[{"a b", "\"", "1"}]: {"x", "12", "true"}; var t[{false, true}]: bool;"#,
        r#"enum N = {a, b}; var f[(n, s, k) in {(a, "x", 2), (b, "y", -1)}]: k..5; var g[i in 1..3, j in 1..i]: N;"#,
        "var none[1..0]: bool; var flat[1..2, 1..0]: bool; var sparse[i in 1..2 where i > 2]: bool;",
        "var x[{-3, 7}]: {-4611686018427387904, 4611686018427387904};",
        r#"var s[i in 1..2]: if i == 1 then {"p", "q"} else {"r"}; var é, y: 1..3; solve all over y;"#,
        "var x[{((1, 2), 3)}]: 1..2;",
        r#"var status: {"optimal"}; var solutions[1..0]: bool; var values[0..1]: 1..2; var type: {"solution"};"#,
        "var status, complete, count, solutions, stats, values: 1..2;",
        "var x, y: 1..3; factor x / 7; factor y;",
    ] {
        assert_round_trip(model);
    }
}

#[test]
fn each_round_is_cited_once_with_the_values_to_blame() {
    let model = "var x[1..5]: 1..5;
        for i in 1..2 { constraint low: x[i] < 2; constraint both: x[i] > 4 and x[5] > 0 and x[3] > 4; }
        constraint all_different(x);";
    let expected = json!({"status": "invalid", "violated": [
        {"name": "low", "bindings": {"i": 1}}, {"name": "low", "bindings": {"i": 2}},
        {"name": "both", "bindings": {"i": 1}}, {"name": "both", "bindings": {"i": 2}},
        {"name": null, "line": 3, "kind": "constraint"},
    ]});
    let found = verdict(model, r#"{"x": [2, 3, 4, 2, 5]}"#);
    assert_has(&found, expected);
    assert_eq!(found["violated"][2]["values"], json!({"x[1]": 2, "x[3]": 4}));
    assert_eq!(found["violated"][4]["values"], json!({"x[1]": 2, "x[4]": 2}));
}

#[test]
fn a_long_sum_shows_the_terms_that_count() {
    let values: Vec<_> = (1..=100).map(|index| index > 98).collect();
    let found =
        verdict("var on[1..100]: bool; constraint count(on) <= 1;", &json!({"on": values}).to_string());
    assert_has(
        &found["violated"][0],
        json!({"values": {"on[99]": true, "on[100]": true}, "more_values": true}),
    );
    assert_eq!(found["violated"][0]["values"].as_object().unwrap().len(), 16);
}

#[test]
fn rules_are_not_judged_on_a_value_outside_its_domain() {
    let model =
        "var x: {1, 3};\nvar y: 1..3; constraint open: x * x * y > 1; constraint shut: x > 0 and y > 2;
        constraint fine: x > 1 or y == 1; maximize x;";
    for value in ["2", "0", "9223372036854775807", "-9223372036854775808", "1e40"] {
        let run = verify(model, &format!(r#"{{"x": {value}, "y": 1}}"#), "--format json");
        let violated = json!([{"name": "x", "kind": "domain", "line": 1}, {"name": "shut"}]);
        assert_has(&run.json(), json!({"violated": violated, "not_judged": [{"name": "open"}]}));
        assert_eq!((run.exit, run.json().get("objective")), (Some(1), None));
    }
    let model = r#"enum C = {r, g}; var c: {r}; var s: {"a"};"#;
    let violated = json!([{"values": {"c": "g"}}, {"values": {"s": "b"}}]);
    assert_has(&verdict(model, r#"{"c": "g", "s": "b"}"#), json!({"violated": violated}));
}

#[test]
fn zero_and_undefined_values_are_violations() {
    let model = "var x: 0..2; factor zero: x; factor ratio: 1 / (2 - x);";
    assert_has(
        &verdict(model, r#"{"x": 0}"#),
        json!({"violated": [{"name": "zero", "kind": "factor"}], "weight": 0.0}),
    );
    assert_has(&verdict(model, r#"{"x": 2}"#), json!({"violated": [{"name": "ratio", "kind": "undefined"}]}));
    let model = "var x: 0..2; prefer p: x > 1 penalty 6 div x; constraint x != 1;";
    assert_has(
        &verdict(model, r#"{"x": 0}"#),
        json!({"violated": [{"name": "p", "kind": "undefined"}], "broken": []}),
    );
    assert_has(
        &verdict(model, r#"{"x": 1}"#),
        json!({"status": "invalid", "broken": [{"penalty": 6}], "objective": [6]}),
    );
}

#[test]
fn a_mistake_in_the_file_is_one_located_error() {
    for (file, code, column) in [
        (r#"{"quen": [2, 4, 1, 3]}"#, "unknown-variable", 2),
        ("{}", "missing-variable", 1),
        (r#"{"queen": [2, 4, 1]}"#, "data-length", 11),
        (r#"{"queen": [2, null, 1, 3]}"#, "missing-element", 15),
        (r#"{"queen": [2, "4", 1, 3]}"#, "data-type", 15),
        (r#"{"queen": [2, 4, 1, 3], "queen": [2, 4, 1, 3]}"#, "given-twice", 25),
        (r#"{"status": "unsatisfiable", "solutions": []}"#, "result-without-solution", 12),
        ("[2, 4, 1, 3]", "data-not-an-object", 1),
        ("", "malformed-json", 1),
    ] {
        let run = verify(QUEENS, file, "--format json");
        assert_has(
            &run.json(),
            json!({"diagnostics": [{"code": code, "file": "solution.json", "column": column}]}),
        );
        assert_eq!(run.exit, Some(2));
    }
    assert!(verify(QUEENS, r#"{"quen": 1}"#, "").stderr.contains("did you mean `queen`?"));
    assert!(cspc("verify model.fzn solution.json").stderr.contains("FlatZinc"));
    assert!(cspc("verify - -").stderr.contains("only once"));
}

#[test]
fn a_stream_that_was_cut_gives_its_last_improvement() {
    let lines = [1, 2].map(|x| json!({"type": "improved", "values": {"x": x}}).to_string());
    let found = verdict("var x: 1..3; maximize x;", &format!("{}\n{{\"type\": \"impr", lines.join("\n")));
    assert_has(&found, json!({"objective": [2]}));
}

#[test]
fn text_and_csv_name_the_rounds_and_their_values() {
    let file = r#"{"queen": [1, 4, 1, 7]}"#;
    insta::assert_snapshot!(verify(QUEENS, file, "").stdout);
    let sheet = verify(QUEENS, file, "--format csv").stdout;
    assert!(
        sheet.contains("violated:,\"no_attack, i = 1, j = 3\",3,constraint,\"queen[1] = 1, queen[3] = 1\"\n")
    );
    assert_has(
        &verify(QUEENS, file, "--format jsonl").json(),
        json!({"type": "summary", "status": "invalid"}),
    );
    assert_eq!(verify(QUEENS, r#"{"queen": [2, 4, 1, 3]}"#, "").stdout, "Valid: every constraint holds\n");
}
