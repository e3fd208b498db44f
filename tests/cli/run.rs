//! Runs the binary from the root of the crate.

use std::fs;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

/// Only a hang reaches this.
pub(crate) const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Run {
    pub(crate) exit: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Run {
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// `arguments` are separated by spaces.
pub(crate) fn command(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cspc"));
    command.args(arguments.split_whitespace()).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

pub(crate) fn cspc(arguments: &str) -> Run {
    cspc_reading(arguments, "")
}

pub(crate) fn cspc_reading(arguments: &str, input: &str) -> Run {
    finish(command(arguments), input)
}

pub(crate) fn finish(command: Command, input: &str) -> Run {
    let output = assert_cmd::Command::from(command).write_stdin(input).timeout(PATIENCE).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { exit: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Runs in a folder that holds `model.csp` and `solution.json`.
pub(crate) fn with_solution(arguments: &str, model: &str, solution: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("model.csp"), model).unwrap();
    fs::write(folder.path().join("solution.json"), solution).unwrap();
    let mut command = command(arguments);
    command.current_dir(folder.path());
    finish(command, "")
}

/// The first run that is `far_enough`, under time limits that double. A slow machine only needs more tries.
pub(crate) fn with_enough_time(run: impl Fn(&str) -> Run, far_enough: impl Fn(&Run) -> bool) -> Run {
    let mut runs = (0..10).map(|doublings| run(&format!("--time-limit {}ms", 100 << doublings)));
    runs.find(far_enough).expect("a minute is enough")
}

pub(crate) fn solve(model: &str, flags: &str) -> Run {
    cspc_reading(&format!("solve - {flags}"), model)
}

pub(crate) fn solve_json(model: &str, flags: &str) -> Value {
    solve(model, &format!("{flags} --format json")).json()
}

/// Objects may have more keys than `expected` names.
#[track_caller]
pub(crate) fn assert_has(found: &Value, expected: Value) {
    assert!(contains(found, &expected), "expected {expected} in {found}");
}

fn contains(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().all(|(key, value)| found.get(key).is_some_and(|found| contains(found, value)))
        }
        (Value::Array(found), Value::Array(expected)) => {
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| contains(a, b))
        }
        _ => found == expected,
    }
}
