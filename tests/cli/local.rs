//! `--engine local`, and its turns under `auto`.

use serde_json::json;

use crate::run::{assert_has, solve, solve_json, with_solution};

const QUEENS: &str = "param n: int; var q[1..n]: 1..n; constraint all_different(q);
    constraint all_different(q[i] + i for i in 1..n); constraint all_different(q[i] - i for i in 1..n);";
const PIGEONS: &str = "var x[1..3]: 1..2; constraint all_different(x);";
const IMPATIENT: &str = "--engine local --param local_long_stall=10000";

#[test]
fn solves_models_of_many_kinds() {
    let models = [
        "var q[1..40]: 1..40;
         for i in 1..40, j in i + 1..40 { constraint q[i] != q[j] and abs(q[i] - q[j]) != j - i; }",
        "var c[1..15, 1..15]: 1..15;
         for i in 1..15 { constraint all_different(c[i, _]) and all_different(c[_, i]) and c[i, i] == i; }",
        "var c[1..4, 1..4]: 1..16; constraint all_different(c);
         for i in 1..4 { constraint sum(c[i, _]) == 34 and sum(c[_, i]) == 34; }",
        "var x[1..300]: 1..3; for i in 2..300 { constraint x[i] != x[i - 1]; }
         for c in 1..3 { constraint count(x[i] == c for i in 1..300) == 100; }",
        "var x, y, z: 0..1000000000000; constraint x + y + z == 1234567890123 and x == y + 7;",
    ];
    for model in models {
        let expected = json!({"status": "satisfiable", "complete": false, "stats": {"engine": "local"}});
        assert_has(&solve_json(model, "--engine local"), expected);
    }
}

#[test]
fn auto_starts_with_it_only_on_a_large_model_of_which_one_solution_is_wanted() {
    for (flags, engine) in [("-D n=5000", "local"), ("-D n=20", "learn")] {
        assert_has(&solve_json(QUEENS, flags), json!({"status": "satisfiable", "stats": {"engine": engine}}));
    }
    let chain = "var x[1..30000]: 1..2; for i in 2..30000 { constraint x[i] != x[i - 1]; }";
    assert_has(&solve_json(chain, ""), json!({"count": 1, "stats": {"engine": "local"}}));
    assert_has(&solve_json(chain, "-n 3"), json!({"count": 2, "complete": true}));
}

#[test]
fn a_large_model_keeps_it_in_a_shard_and_with_a_hint() {
    let chain = "var x[1..30000]: 1..3; for i in 2..30000 { constraint x[i] != x[i - 1]; }";
    let expected = json!({"status": "satisfiable", "stats": {"engine": "local"}});
    assert_has(&solve_json(chain, "--shard 2/3"), expected.clone());
    let command = "solve model.csp --hint solution.json --format json";
    assert_has(&with_solution(command, chain, r#"{"x": [1]}"#).json(), expected);
}

#[test]
#[ignore = "`auto` starts with local search only on a model that is slow unoptimised"]
fn it_hands_a_large_hinted_optimisation_over_for_the_proof() {
    let chain =
        "var x[1..20000]: 0..3; for i in 2..20000 { constraint x[i] + x[i - 1] >= 2; } minimize sum(x);";
    let hint = json!({"x": vec![3; 20000]}).to_string();
    let run = with_solution("solve model.csp --hint solution.json --format json", chain, &hint);
    assert_has(&run.json(), json!({"status": "optimal", "objective": [20000]}));
}

#[test]
#[ignore = "`auto` starts with local search only on a model that is slow unoptimised"]
fn auto_still_proves_what_local_search_cannot() {
    let ring = "var x[0..<30001]: 1..k; for i in 0..<30001 { constraint x[i] != x[(i + 1) mod 30001]; }";
    assert_has(&solve_json(&format!("let k = 2; {ring}"), ""), json!({"status": "unsatisfiable"}));
    let fewest = solve_json(&format!("let k = 9; {ring} minimize max(x);"), "");
    assert_has(&fewest, json!({"status": "optimal", "objective": [3]}));
}

#[test]
fn gives_up_without_a_verdict() {
    for model in [PIGEONS, "var x: 1..2; constraint x > 2;"] {
        assert_has(&solve_json(model, "--engine local"), json!({"status": "unknown", "complete": false}));
        let run = solve(model, "--engine local");
        assert_eq!(run.exit, Some(3));
        assert!(run.stdout.starts_with("Gave up (there may be a solution)"), "{}", run.stdout);
    }
}

#[test]
fn goes_on_until_a_time_limit() {
    let run = solve(PIGEONS, "--engine local --time-limit 300ms");
    assert!(run.stdout.starts_with("Stopped before any answer"), "{}", run.stdout);
}

#[test]
fn improves_but_proves_no_optimum() {
    let model = "var x, y: 1..9; constraint x + y == 7; maximize x * y;";
    let lines = solve(model, &format!("{IMPATIENT} --format jsonl")).json_lines();
    assert_has(&lines[0], json!({"type": "improved"}));
    assert_has(lines.last().unwrap(), json!({"status": "satisfiable", "objective": [12], "complete": false}));
    let text = solve(model, IMPATIENT).stdout;
    assert!(text.contains("Reached objective 12, not proved optimal"), "{text}");
}

#[test]
fn lists_distinct_solutions_and_never_calls_the_list_complete() {
    assert_has(
        &solve_json(QUEENS, &format!("-D n=4 {IMPATIENT} --all")),
        json!({"count": 2, "complete": false}),
    );
    assert_has(&solve_json(QUEENS, "-D n=30 --engine local -n 5"), json!({"count": 5, "complete": false}));
}

#[test]
fn a_seed_repeats_its_solution() {
    let found = |seed| solve_json(QUEENS, &format!("-D n=200 --engine local -r {seed}"))["solutions"].clone();
    assert_eq!(found(1), found(1));
    assert_ne!(found(1), found(2));
}

#[test]
fn starts_from_a_hint() {
    let model = "var x[1..4]: 1..1000; constraint all_different(x) and x[4] == x[3] + 1;";
    let run = with_solution(
        "solve model.csp --engine local --hint solution.json --format json",
        model,
        r#"{"x": [17, 400, 93, null]}"#,
    );
    let values = &run.json()["solutions"][0]["values"]["x"];
    assert_eq!((&values[0], &values[1]), (&json!(17), &json!(400)));
}

#[test]
fn refuses_to_count_to_trace_and_to_follow_strategies() {
    for flag in ["--count", "--trace", "--mcv"] {
        let run = solve(PIGEONS, &format!("--engine local {flag}"));
        assert_eq!(run.exit, Some(2));
        assert!(run.stderr.contains("`--engine local`"), "{}", run.stderr);
    }
}
