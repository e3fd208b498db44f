//! FlatZinc files, MiniZinc's protocol, and the files that make MiniZinc use cspc.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::run::{Run, assert_has, command, finish, solve};

const DIGIT: &str = "var 1..3: x :: output_var;\nsolve satisfy;";
const IMPOSSIBLE: &str = "var 1..3: x :: output_var;\nconstraint int_lt(x, 1);\nsolve satisfy;";
const CLIMB: &str = "var 1..4: x :: output_var;
    solve :: int_search([x], input_order, indomain_min, complete) maximize x;";
const ARRAYS: &str = "var bool: b :: output_var;
    var -2..5: x;
    array [1..4] of var int: grid :: output_array([0..1, 3..4]) = [x, 7, 8, x];
    array [1..0] of var int: none :: output_array([1..0]) = [];
    constraint bool_eq(b, true);
    constraint int_le(x, -2);
    solve satisfy;";

/// A command that runs in a new folder, with `text` in the file that `arguments` name last.
fn prepare(arguments: &str, text: &str) -> (Command, TempDir) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join(arguments.rsplit(' ').next().unwrap()), text).unwrap();
    let mut command = command(arguments);
    command.current_dir(folder.path());
    (command, folder)
}

fn run(arguments: &str, text: &str) -> Run {
    let (command, _folder) = prepare(arguments, text);
    finish(command, "")
}

/// How many solutions were shown, and whether the search is marked as complete.
fn extent(run: &Run) -> (usize, bool) {
    (run.stdout.matches("----------\n").count(), run.stdout.ends_with("\n==========\n"))
}

#[test]
fn a_solution_has_the_form_of_the_specification() {
    let expected =
        "b = true;\ngrid = array2d(0..1, 3..4, [-2, 7, 8, -2]);\nnone = array1d(1..0, []);\n----------\n";
    for arguments in ["m.fzn", "solve m.fzn", "-f -p 2 -r 7 -t 100000 m.fzn"] {
        let run = run(arguments, ARRAYS);
        assert_eq!((run.exit, run.stdout.as_str(), run.stderr.as_str()), (Some(0), expected, ""));
    }
}

#[test]
fn only_a_finished_enumeration_is_marked_complete() {
    for (flags, expected) in [
        ("", (1, false)),
        ("-i", (1, false)),
        ("-a", (3, true)),
        ("-n 2", (2, false)),
        ("-a -n 2", (2, false)),
        ("-n 4", (3, true)),
        ("solve --all", (3, true)),
    ] {
        assert_eq!(extent(&run(&format!("{flags} m.fzn"), DIGIT)), expected, "{flags}");
    }
    assert!(run("solve --count m.fzn", DIGIT).stdout.starts_with("% 3 solutions"));
}

#[test]
fn an_optimisation_shows_the_way_only_if_asked() {
    for flags in ["", "-n 2", "-f"] {
        assert_eq!(run(&format!("{flags} m.fzn"), CLIMB).stdout, "x = 4;\n----------\n==========\n");
    }
    for flags in ["-a", "-i"] {
        let run = run(&format!("{flags} m.fzn"), CLIMB);
        let values: Vec<_> = run.stdout.lines().filter(|line| line.starts_with("x = ")).collect();
        assert!(values.is_sorted_by(|a, b| a < b), "{values:?}");
        assert_eq!((values.last(), extent(&run)), (Some(&"x = 4;"), (values.len(), true)));
    }
}

#[test]
fn a_verdict_is_no_failure_to_minizinc() {
    for (arguments, text, exit, stdout) in [
        ("m.fzn", IMPOSSIBLE, 0, "=====UNSATISFIABLE=====\n"),
        ("solve m.fzn", IMPOSSIBLE, 1, "=====UNSATISFIABLE=====\n"),
        ("-t 0 m.fzn", &pigeons("satisfy", 1), 0, "=====UNKNOWN=====\n"),
        ("solve --time-limit 0 m.fzn", &pigeons("satisfy", 1), 3, "=====UNKNOWN=====\n"),
        ("m.fzn", "var 1..3 x;", 2, ""),
    ] {
        let run = run(arguments, text);
        assert_eq!((run.exit, run.stdout.as_str()), (Some(exit), stdout), "{arguments}");
    }
}

#[test]
fn statistics_are_comments_and_the_log_is_apart() {
    let run = run("-s -v m.fzn", CLIMB);
    let (_, statistics) = run.stdout.split_once("==========\n").unwrap();
    assert!(statistics.starts_with("%%%mzn-stat: objective=4\n"), "{statistics}");
    assert!(statistics.contains("%%%mzn-stat: solveTime=") && statistics.ends_with("%%%mzn-stat-end\n"));
    assert!(run.stderr.contains("found objective 4"), "{}", run.stderr);
}

#[test]
fn the_usual_formats_and_check_take_flatzinc() {
    let values = json!({"b": true, "grid": {"0": {"3": -2, "4": 7}, "1": {"3": 8, "4": -2}}, "none": []});
    assert_has(&run("solve --format json m.fzn", ARRAYS).json(), json!({"solutions": [{"values": values}]}));
    assert_has(&run("check --format json m.fzn", IMPOSSIBLE).json(), json!({"status": "ok"}));
    assert_has(
        &run("check --format json m.fzn", "var 1..3: x;\nconstraint int_le(x, y);\nsolve satisfy;").json(),
        json!({"status": "error", "diagnostics": [{"file": "m.fzn", "line": 2}]}),
    );
}

#[test]
fn the_json_form_is_read_too() {
    let text = json!({
        "version": "1.0",
        "variables": {"x": {"type": "int", "domain": [[1, 3]]}},
        "arrays": {},
        "constraints": [{"id": "int_lt", "args": [2, "x"]}],
        "output": ["x"],
        "solve": {"method": "satisfy"},
    });
    assert_eq!(run("-a m.fzn.json", &text.to_string()).stdout, "x = 3;\n----------\n==========\n");
}

#[test]
fn options_for_the_other_kind_of_file_are_refused() {
    for run in [run("solve -D n=1 m.fzn", DIGIT), solve("var x: 1..3;", "-t 5")] {
        assert_eq!(run.exit, Some(2));
        assert!(run.stderr.contains("invalid-argument"), "{}", run.stderr);
    }
}

/// The values of `x` in the solutions, in the order shown.
fn values_of_x(run: &Run) -> Vec<i64> {
    run.stdout.lines().filter_map(|line| line.strip_prefix("x = ")?.strip_suffix(';')?.parse().ok()).collect()
}

#[test]
fn values_are_tried_in_the_order_of_the_annotation() {
    let cases: [(&str, &str, &str, &[i64]); 7] = [
        ("indomain_median", "{1, 2, 3, 8, 20}", "-a", &[3, 2, 8, 1, 20]),
        ("indomain_middle", "{1, 2, 3, 8, 20}", "-a", &[8, 3, 2, 1, 20]),
        ("indomain_median", "1..4", "-a", &[2, 3, 1, 4]),
        ("indomain_max", "1..4", "-n 2", &[4, 3]),
        ("indomain_middle", "-10..1000000", "", &[499_995]),
        ("indomain_median", "{1, 2, 3, 1000000}", "", &[2]),
        ("outdomain_median", "1..3", "-a", &[3, 1, 2]),
    ];
    for (choice, domain, flags, expected) in cases {
        let text = format!(
            "var {domain}: x :: output_var; solve :: int_search([x], input_order, {choice}, complete) satisfy;"
        );
        assert_eq!(values_of_x(&run(&format!("{flags} m.fzn"), &text)), expected, "{choice} {domain}");
    }
}

#[test]
fn variables_are_taken_in_the_order_of_the_annotation() {
    for (selection, domain, expected) in [
        ("input_order", "1..2", 1),
        ("max_regret", "{1, 5}", 2),
        ("occurrence", "1..5", 2),
        ("most_constrained", "1..2", 2),
    ] {
        let text = format!(
            "var 1..2: x :: output_var; var {domain}: y; var 1..9: z; constraint int_ne(x, y); constraint int_le(y, z);
             solve :: int_search([x, y], {selection}, indomain_min, complete) satisfy;"
        );
        assert_eq!(values_of_x(&run("m.fzn", &text)), [expected], "{selection}");
    }
}

#[test]
fn a_warm_start_gives_the_first_solution() {
    let text = "var 1..9: x :: output_var; var 1..9: y; constraint int_lt(x, y); solve :: warm_start([x], [6]) satisfy;";
    assert_eq!(values_of_x(&run("m.fzn", text)), [6]);
    assert_eq!(extent(&run("-a m.fzn", text)), (8, true));
}

/// `x` is 5, 6 or 10^10, which only a search can tell.
const FAR: &str = "var int: x :: output_var; var 1..9: n; var bool: p; var bool: q; constraint bool_or(p, q);
    constraint set_in_reif(x, 5..6, p); constraint int_eq_reif(x, 10000000000, q);";

#[test]
fn an_objective_without_a_limit_has_no_optimum_and_a_warning() {
    let run = run("m.fzn", "var int: x :: output_var; solve maximize x;");
    assert_eq!(extent(&run), (1, false));
    assert!(run.stderr.contains("unbounded-variable"), "{}", run.stderr);
}

#[test]
fn shards_hold_what_lies_beyond_the_first_window() {
    for (goal, flags, expected) in [
        ("maximize x", "", json!({"status": "optimal", "objective": [10_000_000_000_i64]})),
        ("minimize x", "", json!({"status": "optimal", "objective": [5]})),
        ("satisfy", "--count", json!({"complete": true, "count": 3})),
        ("satisfy", "--all", json!({"complete": true, "count": 3})),
    ] {
        let text = format!("{FAR} solve {goal};");
        assert_has(&run(&format!("solve --format json {flags} m.fzn"), &text).json(), expected.clone());
        let shard =
            |index| run(&format!("solve --format json {flags} --shard {index}/3 m.fzn"), &text).stdout;
        assert_has(
            &run("merge --format json all.json", &(1..=3).map(shard).collect::<String>()).json(),
            expected,
        );
    }
}

/// 21 pigeons take different holes from `first` to 20. With 0, which any number may take, the goal may count
/// those that are `placed`. Plain backtracking needs 20! steps to prove that one is left over.
fn pigeons(goal: &str, first: i64) -> String {
    let mut text = "var 0..21: placed :: output_var;\n".to_owned();
    text.extend((0..21).map(|i| format!("var {first}..20: h{i};\nvar 0..1: p{i};\n")));
    for i in 0..21 {
        text += &format!("constraint int_min(h{i}, 1, p{i});\n");
        text.extend((0..i).map(|j| format!("constraint cspc_all_different_except_0([h{i}, h{j}]);\n")));
    }
    let placed: String = (0..21).map(|i| format!(", p{i}")).collect();
    format!("{text}constraint int_lin_eq([-1{}], [placed{placed}], 0);\nsolve {goal};", ", 1".repeat(21))
}

#[cfg(unix)]
#[test]
fn a_signal_gives_the_best_solution_so_far() {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    for signal in ["INT", "TERM"] {
        let (mut command, _folder) = prepare("-v --engine backtrack m.fzn", &pigeons("maximize placed", 0));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
        let first = log.find(|line| line.contains("found")).unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let last = log.filter(|line| line.contains("found")).last().unwrap_or(first);
        let expected = format!("placed = {};\n----------\n", last.rsplit(' ').next().unwrap());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), String::from_utf8(output.stdout).unwrap()), (Some(0), expected));
    }
}

fn files(folder: &Path) -> BTreeMap<OsString, String> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), fs::read_to_string(entry.path()).unwrap())).collect()
}

#[track_caller]
fn assert_installed(folder: &Path) {
    let configuration: Value = serde_json::from_slice(&fs::read(folder.join("cspc.msc")).unwrap()).unwrap();
    let path = |key: &str| folder.join(configuration[key].as_str().unwrap()).canonicalize().unwrap();
    assert_eq!(path("executable"), Path::new(env!("CARGO_BIN_EXE_cspc")).canonicalize().unwrap());
    assert_eq!(
        files(&path("mznlib")),
        files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("minizinc/library"))
    );
}

#[test]
fn install_writes_the_whole_library_or_says_why_not() {
    let home = tempdir().unwrap();
    let install = |flags: &str| {
        let mut command = command(&format!("minizinc install {flags}"));
        command.current_dir(home.path()).env("HOME", home.path()).env("APPDATA", home.path());
        finish(command, "")
    };
    for _again in 0..2 {
        assert_eq!(install("--dir new/solvers").exit, Some(0));
        assert_installed(&home.path().join("new/solvers"));
    }
    assert_eq!(install("").exit, Some(0));
    assert_installed(&home.path().join(if cfg!(windows) { "MiniZinc/solvers" } else { ".minizinc/solvers" }));
    let blocked = install("--dir new/solvers/cspc.msc");
    assert_eq!(blocked.exit, Some(2));
    assert!(blocked.stderr.contains("install-failed"), "{}", blocked.stderr);
}
