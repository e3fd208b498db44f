//! Time limits, interrupts and closed pipes. Each run here would otherwise never end.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::run::{assert_has, command, solve};

/// Placing all pigeons but one is easy. Plain backtracking needs 20! steps to prove that this is the best.
const PIGEONS: &str = "var hole[1..21]: 0..20;
    for i in 1..21, j in i + 1..21 { constraint hole[i] == 0 or hole[i] != hole[j]; }
    maximize count(hole[i] > 0 for i in 1..21);";

fn spawn(arguments: &str) -> Child {
    command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// Returns once the first line of results has come.
fn start_solving(model: &str, flags: &str) -> (Child, BufReader<ChildStdout>) {
    let mut child = spawn(&format!("solve - {flags}"));
    child.stdin.take().unwrap().write_all(model.as_bytes()).unwrap();
    let mut results = BufReader::new(child.stdout.take().unwrap());
    assert_ne!(results.read_line(&mut String::new()).unwrap(), 0);
    (child, results)
}

#[test]
fn a_time_limit_before_any_answer_gives_unknown() {
    let model = format!("{PIGEONS} for i in 1..21 {{ constraint hole[i] > 0; }}");
    for limit in ["0", "50ms"] {
        let run = solve(&model, &format!("--engine backtrack --time-limit {limit} --format json"));
        assert_eq!(run.exit, Some(3));
        assert_has(&run.json(), json!({"status": "unknown", "complete": false, "count": 0, "solutions": []}));
    }
}

#[test]
fn a_time_limit_holds_while_waiting_for_input() {
    let mut child = spawn("solve - --time-limit 10ms --format json");
    let _never_closed = child.stdin.take();
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(3));
    assert_has(&serde_json::from_slice(&output.stdout).unwrap(), json!({"status": "unknown"}));
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_the_best_solution_so_far() {
    let (mut child, mut results) = start_solving(PIGEONS, "--engine backtrack --format jsonl");
    let signal = std::process::Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status();
    assert!(signal.unwrap().success());
    let mut rest = String::new();
    results.read_to_string(&mut rest).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(0));
    let last: Vec<Value> =
        rest.lines().rev().take(2).map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_has(&last[0], json!({"status": "satisfiable", "complete": false, "count": 1, "bound": 21}));
    assert_has(&last[1], json!({"type": "solution", "objective": last[0]["objective"]}));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let model = "var digit[1..30]: 0..9; output digits = join(digit);";
    for format in ["text", "json", "jsonl", "csv"] {
        let (child, results) = start_solving(model, &format!("--all --format {format}"));
        drop(results);
        let output = child.wait_with_output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{format}");
        assert_eq!(output.status.code(), Some(0), "{format}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    let output = command("solve examples/queens.csp").stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot write"));
}
