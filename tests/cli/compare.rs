//! `cspc compare`.

use serde_json::{Value, json};

use crate::run::{Run, assert_has, cspc, cspc_reading};

/// Plain backtracking needs 20! steps to refute it, and the learning engine none.
const PIGEONS: &str = "var hole[1..21]: 1..20; constraint all_different(hole);";

fn compare(model: &str, flags: &str) -> Run {
    cspc_reading(&format!("compare - {flags}"), model)
}

fn column(report: &Value, key: &str) -> Vec<Value> {
    report["strategies"].as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

#[test]
fn queens_take_the_published_operations() {
    let report = cspc("compare examples/queens.csp --format json").json();
    assert_eq!(
        column(&report, "name"),
        ["plain", "mcv", "forward-check", "ac3", "mcv+ac3", "degree", "backjump", "learn"]
    );
    assert_eq!(column(&report, "count"), [92; 8]);
    assert_eq!(column(&report, "end"), ["finished"; 8]);
    assert_eq!(column(&report, "operations")[..5], [2057, 1361, 1165, 769, 739]);
    assert_eq!(column(&report, "first_solution_operations")[..5], [114, 76, 54, 21, 21]);
    assert!((report["strategies"][3]["saving"].as_f64().unwrap() - 1288.0 / 2057.0).abs() < 1e-12);
}

#[test]
fn every_format_has_a_row_for_each_strategy() {
    let run = |format| cspc(&format!("compare examples/queens.csp --format {format}"));
    let text = run("text").stdout;
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split_whitespace().collect()).collect();
    assert_eq!((rows.len(), &rows[4][..5]), (9, &["ac3", "92", "769", "62.6%", "21"][..]));
    let lines = run("jsonl").json_lines();
    assert_has(&lines[3], json!({"type": "strategy", "name": "ac3", "operations": 769}));
    assert_has(&lines[8], json!({"type": "summary", "status": "ok"}));
    let csv = run("csv").stdout;
    assert_eq!(csv.lines().count(), 9);
    assert!(csv.contains("\nplain,finished,satisfiable,92,,2057,0,114,"), "{csv}");
}

#[test]
fn the_model_and_the_flags_say_how_many_solutions() {
    let (one, all) = ("var x: 0..9;", "var x: 0..9; solve all;");
    for (model, flags, count) in
        [(one, "", 1), (one, "--all", 10), (one, "--count", 10), (all, "", 10), (all, "-n 3", 3)]
    {
        let report = compare(model, &format!("{flags} --format json")).json();
        assert_eq!(column(&report, "count"), [count; 8], "{model} {flags}");
        assert_eq!(column(&report, "end"), ["finished"; 8], "{model} {flags}");
    }
}

#[test]
fn an_optimisation_shows_its_objective_or_weight() {
    let model = "var x, y: 0..9; constraint x != y; maximize 10 * x + y;";
    assert_eq!(column(&compare(model, "--format json").json(), "objective"), vec![json!([98]); 8]);
    assert_eq!(compare(model, "").stdout.matches(" 98  ").count(), 8);
    let weighted = compare("var x: 1..3; factor x / 4;", "").stdout;
    assert_eq!((weighted.matches("weight").count(), weighted.matches("0.75").count()), (1, 8));
}

#[test]
fn no_solution_is_an_answer_and_a_faulty_model_is_an_error() {
    let run = compare("var x, y: 0..9; constraint x < y and y < x;", "");
    assert_eq!(run.exit, Some(0));
    assert!(run.stdout.contains("There is no solution"));
    let run = compare("var x: 0..n;", "--format json");
    assert_eq!((run.exit, &run.json()["status"]), (Some(2), &json!("error")));
}

#[test]
fn nothing_is_saved_against_a_plain_search_that_did_not_finish() {
    let run = crate::run::with_enough_time(
        |limit| compare(PIGEONS, &format!("{limit} --format json")),
        |run| run.json()["strategies"][7]["end"] == "finished",
    );
    let report = run.json();
    assert_has(&report["strategies"][0], json!({"end": "time-limit", "status": "unknown"}));
    assert_has(&report["strategies"][7], json!({"end": "finished", "status": "unsatisfiable"}));
    assert_eq!((run.exit, column(&report, "saving")), (Some(0), vec![Value::Null; 8]));
}

#[test]
fn with_no_answer_from_any_strategy_the_run_counts_as_stopped() {
    let run = compare(PIGEONS, "--time-limit 0");
    assert_eq!(run.exit, Some(3));
    assert!(run.stdout.lines().nth(1).unwrap().ends_with("time limit"), "{}", run.stdout);
    assert!(!run.stdout.contains('%'));
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_the_rows_so_far() {
    use std::io::{Read, Write};
    use std::process::{Command, Stdio};

    let mut command = crate::run::command("compare - --time-limit 1h");
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The warning about this parameter tells that loading is over.
    write!(child.stdin.take().unwrap(), "param unused: int = 1; {PIGEONS}").unwrap();
    child.stderr.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    assert!(
        Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    let table = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert!(table.lines().nth(1).unwrap().ends_with("interrupted") && !table.contains("mcv"), "{table}");
}
