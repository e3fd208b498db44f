//! The reports for programs.

use serde_json::json;

use crate::run::{assert_has, cspc, solve, solve_json};

#[test]
fn a_report_has_values_outputs_and_statistics() {
    let expected = json!({
        "status": "satisfiable", "complete": true, "count": 2,
        "solutions": [
            {"values": {"queen": [2, 4, 1, 3]}, "output": {"board": [".Q..", "...Q", "Q...", "..Q."]}},
            {"values": {"queen": [3, 1, 4, 2]}, "output": {"board": ["..Q.", "Q...", "...Q", ".Q.."]}},
        ],
        "stats": {"engine": "backtrack", "strategies": ["ac3"], "operations": 11, "first_solution_operations": 6},
    });
    assert_has(&cspc("solve examples/queens.csp -D n=4 --ac3 --format json").json(), expected);
}

#[test]
fn arrays_take_the_forms_of_data() {
    let model = "enum Side = {left, right};
        var a[Side, 1..2]: 1..1; var b[0..1]: {left}; var c[i in 1..2, j in i..2]: 7..7; var d[1..2, 1..0]: bool;";
    let expected = json!({
        "a": {"left": [1, 1], "right": [1, 1]}, "b": {"0": "left", "1": "left"},
        "c": [[1, 1, 7], [1, 2, 7], [2, 2, 7]], "d": [[], []],
    });
    assert_eq!(solve_json(model, "")["solutions"][0]["values"], expected);
}

#[test]
fn a_large_count_is_written_in_full() {
    let run = solve("var digit[1..30]: 0..9;", "--count --format json");
    assert!(run.stdout.contains(&format!("\"count\": 1{},", "0".repeat(30))), "{}", run.stdout);
}

#[test]
fn broken_preferences_are_cited_in_source_order_then_loop_order() {
    let model = "var x: 0..0;\nfor i in 1..2 {\n  prefer high: x > i penalty i;\n  prefer x < 0;\n}";
    let expected = json!({"objective": [5], "solutions": [{"broken": [
        {"name": "high", "file": "<stdin>", "line": 3, "column": 3, "bindings": {"i": 1}, "penalty": 1},
        {"name": "high", "bindings": {"i": 2}, "penalty": 2},
        {"name": null, "line": 4, "bindings": {"i": 1}},
        {"name": null, "line": 4, "bindings": {"i": 2}},
    ]}]});
    assert_has(&solve_json(model, ""), expected);
}

#[test]
fn a_weight_is_given_only_where_a_double_holds_it() {
    assert_has(&solve_json("var x: 1..3; factor x;", ""), json!({"status": "optimal", "weight": 3.0}));
    let tiny = solve_json("var x[1..2]: 1..1; for i in 1..2 { factor 1e-300 * x[i]; }", "");
    assert_eq!(tiny.get("weight"), None);
    assert!((tiny["log10_weight"].as_f64().unwrap() + 600.0).abs() < 1e-9);
}

#[test]
fn json_lines_give_improvements_then_solutions_then_a_summary() {
    let lines = solve("var x: 1..3; var y: bool; maximize x;", "--all --format jsonl").json_lines();
    let (improved, rest) = lines.split_at(lines.len() - 3);
    assert!(improved.iter().all(|line| line["type"] == "improved"));
    assert_has(improved.last().unwrap(), json!({"objective": [3]}));
    let solution = json!({"type": "solution", "values": {"x": 3}, "objective": [3]});
    assert_has(
        &json!(rest),
        json!([solution, solution, {"type": "summary", "status": "optimal", "count": 2}]),
    );
}

#[test]
fn errors_are_listed_in_order_of_place() {
    let run = solve("var é: 1..3;\nconstraint é > y;\nconstraint é +;", "--format json");
    assert_eq!((run.exit, run.stderr.as_str()), (Some(2), ""));
    let expected = json!([{"severity": "error", "file": "<stdin>", "line": 2, "column": 16}, {"line": 3}]);
    assert_has(&run.json(), json!({"status": "error", "diagnostics": expected}));
}

#[test]
fn an_output_that_fails_after_some_solutions_leaves_valid_json() {
    let model = "var x: 1..2; output big = product(x for _ in 1..70);";
    let run = solve(model, "--all --engine backtrack --format json");
    assert_eq!(run.exit, Some(2));
    let expected =
        json!({"status": "error", "solutions": [{"output": {"big": 1}}], "diagnostics": [{"line": 1}]});
    assert_has(&run.json(), expected);
}
