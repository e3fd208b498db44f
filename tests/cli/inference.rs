//! `cspc propagate`, `cspc marginals` and `solve --best`.

use std::fs;

use serde_json::{Value, json};

use crate::run::{Run, assert_has, command, cspc_reading, finish, solve, solve_json};

const RISING: &str = "var x, y, z: 1..4; constraint x < y; constraint y < z;";

fn ask(question: &str, model: &str, flags: &str) -> Run {
    cspc_reading(&format!("{question} - {flags}"), model)
}

#[track_caller]
fn assert_near(found: &Value, expected: f64) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn propagation_leaves_the_values_that_have_support() {
    let domains =
        |model, flags| ask("propagate", model, &format!("{flags} --format json")).json()["domains"].clone();
    assert_eq!(domains(RISING, ""), json!({"x": [1, 2], "y": [2, 3], "z": [3, 4]}));
    assert_eq!(domains(RISING, "--with x==2"), json!({"x": [2], "y": [3], "z": [4]}));
    let sum = "var a, b: {1, 5}; var c: 1..10; constraint a + b == c; minimize c;";
    assert_eq!(domains(sum, "")["c"], json!([2, 6, 10]));
    let wide = "var x: 1..5000; constraint x != 7;";
    assert_eq!(domains(wide, "")["x"], json!({"ranges": [[1, 6], [8, 5000]]}));
}

#[test]
fn arc_consistency_is_no_proof_of_a_solution() {
    let triangle = "var a, b, c: 1..2; constraint all_different([a, b, c]);";
    assert_eq!(ask("propagate", triangle, "").exit, Some(0));
    let run = ask("propagate", triangle, "--with a==1 --format json");
    assert_eq!((run.exit, &run.json()["status"]), (Some(1), &json!("unsatisfiable")));
}

#[test]
fn a_trace_of_propagation_stays_out_of_json() {
    assert!(ask("propagate", RISING, "--trace").stdout.contains("remove 4 from x"));
    let run = ask("propagate", RISING, "--trace --format json");
    assert!(run.stderr.contains("remove 4 from x"));
    assert_eq!(run.json()["status"], "ok");
}

#[test]
fn marginals_are_shares_of_the_weight() {
    let report = ask("marginals", RISING, "--format json").json();
    assert_near(&report["log10_total"], 4_f64.log10());
    assert_near(&report["marginals"]["x"]["1"], 0.75);
    assert_near(&report["marginals"]["x"]["4"], 0.0);
    let report = ask("marginals", "var x: 1..3; factor x;", "--format json").json();
    assert_near(&report["marginals"]["x"]["3"], 0.5);
}

#[test]
fn marginals_need_solutions_and_no_other_goal() {
    assert_eq!(ask("marginals", RISING, "--with x==3").exit, Some(1));
    for goal in ["minimize x;", "prefer x == 1;", "solve over x;"] {
        let run = ask("marginals", &format!("{RISING} {goal}"), "--format json");
        assert_has(&run.json(), json!({"status": "error", "diagnostics": [{"code": "invalid-argument"}]}));
    }
}

#[test]
fn an_observed_variable_keeps_all_its_values() {
    let folder = tempfile::tempdir().unwrap();
    let network = "BAYES 2 2 2 2 1 0 2 0 1 2 0.8 0.2 4 0.9 0.1 0.25 0.75\n";
    fs::write(folder.path().join("rain.uai"), network).unwrap();
    fs::write(folder.path().join("wet.evid"), "1 1 1\n").unwrap();
    let run = |format| {
        let mut command = command(&format!("marginals rain.uai --evidence wet.evid --format {format}"));
        command.current_dir(folder.path());
        finish(command, "")
    };
    let report = run("json").json();
    assert_near(&report["marginals"]["x"][0]["1"], 0.15 / 0.23);
    assert_near(&report["marginals"]["x"][1]["0"], 0.0);
    assert_near(&report["marginals"]["x"][1]["1"], 1.0);
    assert!(run("text").stdout.ends_with("Total weight: 0.23\n"));
}

#[test]
fn the_best_come_in_order_and_end_with_the_solutions() {
    let listed = |model: &str, count| {
        let report = solve_json(model, &format!("--best {count}"));
        assert_eq!(report["status"], "optimal");
        Vec::from_iter(report["solutions"].as_array().unwrap().iter().map(|it| it["values"]["x"].clone()))
    };
    assert_eq!(listed("var x: 1..9; minimize abs(3 * x - 13);", 3), [4, 5, 3]);
    assert_eq!(listed("var x: 1..3; factor x / 4;", 9), [3, 2, 1]);
    assert_has(&solve_json(RISING, "--best 3"), json!({"status": "satisfiable", "count": 3}));
    assert_eq!(solve(RISING, "--best 0").exit, Some(2));
}
