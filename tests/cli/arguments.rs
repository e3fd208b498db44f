//! Commands, flags and exit statuses.

use serde_json::json;

use crate::run::{assert_has, cspc, cspc_reading, solve, solve_json};

const DIGIT: &str = "var x: 0..9;";

#[test]
fn the_exit_status_tells_the_outcome() {
    assert_eq!(solve(DIGIT, "").exit, Some(0));
    assert_eq!(solve("var x, y: 0..9; constraint x < y and y < x;", "").exit, Some(1));
    assert_eq!(solve("var x: 0..n;", "").exit, Some(2));
    assert_eq!(cspc("solve no_such_file.csp").exit, Some(2));
    assert_eq!(cspc("").exit, Some(2));
    assert_eq!(cspc("--help").exit, Some(0));
}

#[test]
fn a_bad_flag_is_an_error_in_the_format_asked_for() {
    let bad_limits =
        ["--time-limit -1", "--time-limit NaN", "--time-limit soon", "--time-limit 99999999999999999999y"];
    let others = ["-n -1", "-n 99999999999999999999", "--threads -1", "--seed -1", "--fast", "--data -"];
    for flags in bad_limits.into_iter().chain(others) {
        let text = solve(DIGIT, flags);
        assert_eq!((text.exit, text.stdout.as_str()), (Some(2), ""), "{flags}");
        assert!(text.stderr.contains("error"), "{flags}");
        for format in ["--format json", "--format=jsonl"] {
            let run = solve(DIGIT, &format!("{flags} {format}"));
            assert_eq!(run.exit, Some(2), "{flags}");
            assert_has(
                &run.json(),
                json!({"status": "error", "diagnostics": [{"code": "invalid-argument"}]}),
            );
        }
    }
}

#[test]
fn extreme_flags_are_harmless() {
    for flags in ["--time-limit 1e300", "--time-limit inf", "--time-limit 2h", "--threads 1000000"] {
        let run = cspc(&format!("solve examples/queens.csp -D n=11 --count --format json {flags}"));
        assert_has(&run.json(), json!({"count": 2680, "complete": true}));
    }
}

#[test]
fn flags_override_what_the_model_asks_for() {
    let all = "var x: 0..9; solve all;";
    for (model, flags, count, listed, complete) in [
        (DIGIT, "", 1, 1, false),
        (DIGIT, "--all", 10, 10, true),
        (DIGIT, "-n 0 -p 0", 10, 10, true),
        (DIGIT, "--count", 10, 0, true),
        (DIGIT, "--count -n 4", 4, 0, false),
        (all, "", 10, 10, true),
        (all, "-n 10", 10, 10, false),
        (all, "-n 11", 10, 10, true),
    ] {
        let report = solve_json(model, flags);
        assert_has(&report, json!({"status": "satisfiable", "count": count, "complete": complete}));
        assert_eq!(report["solutions"].as_array().unwrap().len(), listed, "{flags}");
    }
}

#[test]
fn check_needs_all_the_data_or_none() {
    let model = "param low: int; param high: int; var x: low..high;";
    for (flags, exit, status) in [("", 0, "ok"), ("-D low=1", 2, "error"), ("-D low=1 -D high=2", 0, "ok")] {
        let run = cspc_reading(&format!("check - --format json {flags}"), model);
        assert_eq!((run.exit, &run.json()["status"]), (Some(exit), &json!(status)), "{flags}");
    }
    assert_eq!(solve(model, "").exit, Some(2));
}

#[test]
fn data_may_come_from_standard_input() {
    let run = cspc_reading("solve examples/queens.csp --data - --count --format json", r#"{"n": 6}"#);
    assert_has(&run.json(), json!({"count": 4}));
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(cspc(&format!("completions {shell}")).stdout.contains("forward-check"), "{shell}");
    }
}

#[test]
fn a_listed_parameter_is_taken_and_any_other_is_refused() {
    assert!(cspc("params").stdout.lines().any(|line| line.starts_with("lns=true ")));
    for command in ["solve", "explain", "compare"] {
        let run = |setting| {
            cspc(&format!("{command} examples/queens.csp -D n=4 --param lp=false --param {setting}"))
        };
        assert_eq!(run("lns=false").exit, Some(0));
        for (setting, cause) in
            [("lns", "NAME=VALUE"), ("lns=2", "cannot be `2`"), ("lnss=true", "no parameter")]
        {
            let run = run(setting);
            assert!(run.exit == Some(2) && run.stderr.contains(cause), "{}", run.stderr);
        }
    }
}
