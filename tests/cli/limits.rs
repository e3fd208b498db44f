//! Models that pass a stated limit, and stops that come while a model or its outputs are worked out.

use serde_json::json;

use crate::run::{assert_has, cspc_reading, solve, with_enough_time};

#[track_caller]
fn assert_refused(model: &str, limit: &str) {
    let run = solve(model, "--format json");
    assert_eq!(run.exit, Some(2), "{}", run.stderr);
    let report = run.json();
    let errors = report["diagnostics"].as_array().unwrap();
    let error = errors.iter().find(|error| error["severity"] == "error").unwrap();
    assert_has(error, json!({"code": "model-too-large", "line": 1}));
    assert!(error["message"].as_str().unwrap().contains(limit), "{error}");
}

#[test]
fn endless_loops_are_refused() {
    assert_refused("for i in 1..10^12 { }", "steps");
    assert_refused("for i in 1..10^6, j in 1..10^6 where i + j < 0 { }", "steps");
    assert_refused("for i in 1..10^6 { for j in 1..10^6 { } }", "steps");
    assert_refused("let s = sum(i * j for i in 1..10^6, j in 1..10^6);", "steps");
}

#[test]
fn a_loop_that_only_starts_wide_is_not_refused() {
    let model = "for i in 1..10^5 { for j in 1..(if i == 1 then 10^5 else 0) { require j > 0; } }
        output o = sum(1 for i in 1..10^5, j in 1..(if i == 1 then 10^5 else 0));";
    let report = solve(model, "--format json").json();
    assert_has(&report, json!({"solutions": [{"output": {"o": 100_000}}]}));
}

#[test]
fn huge_arrays_and_outputs_are_refused() {
    assert_refused("var x[1..10^6, 1..10^6]: bool;", "variables");
    assert_refused("output o[i in 1..1000] = 1..10^12;", "elements");
}

#[test]
fn lists_that_double_by_sharing_are_refused() {
    let doublings: String =
        (0..45).map(|level| format!("let a{} = [a{level}, a{level}];", level + 1)).collect();
    assert_refused(&format!("let a0 = [1]; {doublings} output o = a45 == a45;"), "elements");
}

#[test]
fn a_text_too_long_to_parse_is_refused() {
    assert_refused(&format!("let a = [{}];", "1,".repeat(4_000_000)), "words and symbols");
}

#[test]
#[ignore = "the limit is only reached by 50 MB of data"]
fn data_too_long_to_hold_is_refused() {
    let data = format!("{{\"n\": [{}1]}}", "1,".repeat(25_000_000));
    let run = cspc_reading("check examples/queens.csp --data - --format json", &data);
    assert_has(&run.json(), json!({"diagnostics": [{"code": "file-too-large", "line": 1}]}));
}

/// Without a stop, this runs for seconds and then passes the limit on steps.
const HEAVY: &str = "count(true for i in 1..10^6, j in i..10^6 where i + j < 0)";

#[test]
fn a_time_limit_stops_the_compiler() {
    let run = solve(&format!("let heavy = {HEAVY};"), "--time-limit 20ms --format json");
    assert_eq!(run.exit, Some(3));
    assert_has(&run.json(), json!({"status": "unknown"}));
}

#[test]
fn a_stop_in_a_heavy_output_still_shows_the_solution() {
    let model = format!("var x: 4..4; output o = x + {HEAVY};");
    let run =
        with_enough_time(|limit| solve(&model, &format!("{limit} --format json")), |run| run.exit != Some(3));
    assert_eq!(run.exit, Some(0));
    assert_has(
        &run.json(),
        json!({"solutions": [{"values": {"x": 4}}], "diagnostics": [{"code": "outputs-skipped"}]}),
    );
}

#[test]
fn lookups_in_one_array_do_not_each_spend_its_length() {
    let model = "param c[k in 1..40000]: int = 7 * k mod 40000; var x[1..3000]: 1..40000;
        for i in 1..3000 { constraint c[x[i]] == i; }
        output wrong = count(c[x[i]] != i for i in 1..3000);";
    let report = solve(model, "--engine learn --format json").json();
    assert_has(&report, json!({"solutions": [{"output": {"wrong": 0}}]}));
}

#[test]
fn lookups_in_the_rows_and_columns_of_one_array_are_told_apart() {
    let model = "param d[a in 1..40, b in 1..40]: int = 100 * a + b; var x[1..5]: 1..40;
        constraint d[1, x[1]] == 107 and d[x[2], 1] == 901 and d[2, x[3]] == 211 and d[x[4], x[5]] == 3938;";
    let report = solve(model, "--format json").json();
    assert_has(&report, json!({"solutions": [{"values": {"x": [7, 9, 11, 39, 38]}}]}));
}

#[test]
fn a_search_that_would_outgrow_its_model_is_refused() {
    let run =
        solve("var x[1..5000]: 1..9999; constraint not all_different(x);", "--engine learn --format json");
    assert_eq!(run.exit, Some(2), "{}", run.stderr);
    assert_has(&run.json()["diagnostics"][0], json!({"code": "model-too-large"}));
}
