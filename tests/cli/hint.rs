//! `cspc solve --hint`.

use serde_json::{Value, json};

use crate::run::{Run, assert_has, with_solution};

const QUEENS: &str = "var queen[1..8]: 1..8;
for i in 1..8, j in i + 1..8 { constraint queen[i] != queen[j] and abs(queen[i] - queen[j]) != j - i; }";
const PLACED: [i64; 8] = [5, 7, 2, 6, 3, 1, 4, 8];

fn solve_from(model: &str, hint: Value, flags: &str) -> Run {
    with_solution(&format!("solve model.csp --hint solution.json {flags}"), model, &hint.to_string())
}

fn first_values(run: &Run) -> Value {
    run.json()["solutions"][0]["values"].clone()
}

#[test]
fn a_valid_hint_comes_first_and_changes_no_count() {
    let hint = json!({"queen": PLACED});
    for (flags, count) in [("", 1), ("-n 3", 3), ("--all", 92)] {
        let run = solve_from(QUEENS, hint.clone(), &format!("--format json {flags}"));
        assert_has(&run.json(), json!({"count": count, "stats": {"engine": "learn"}}));
        assert_eq!(first_values(&run), hint);
    }
    assert_has(&solve_from(QUEENS, hint, "--count --format json").json(), json!({"count": 92}));
}

#[test]
fn one_wrong_or_missing_value_is_put_right() {
    for row in 0..8 {
        for wrong in [json!(PLACED[row] % 8 + 1), json!(99), json!(1e30), Value::Null] {
            let mut hint = json!({"queen": PLACED});
            hint["queen"][row] = wrong;
            assert_eq!(first_values(&solve_from(QUEENS, hint, "--format json")), json!({"queen": PLACED}));
        }
    }
}

#[test]
fn an_optimisation_starts_at_the_hint_and_keeps_it_if_it_is_best() {
    let model = "var x, y: 0..100; var z: 0..200; constraint z == y + 7 and x + y <= 120; maximize x;";
    let lines = solve_from(model, json!({"x": 40, "y": 13, "z": 20}), "--format jsonl").json_lines();
    assert_has(&lines[0], json!({"type": "improved", "values": {"x": 40, "y": 13}}));
    assert_has(lines.last().unwrap(), json!({"status": "optimal", "objective": [100]}));
    let best = json!({"x": 100, "y": 13, "z": 20});
    assert_eq!(first_values(&solve_from(model, best.clone(), "--format json")), best);
    assert_has(&first_values(&solve_from(model, json!({"z": 20}), "--format json")), json!({"y": 13}));
}

#[test]
fn what_the_model_no_longer_has_is_skipped_with_a_warning() {
    let model = "enum Nurse = {Ada, Ben, Cy}; enum Shift = {off, day, night};
        var works[Nurse, 1..2]: Shift; var lead[n in Nurse where n != Ben]: 1..9;";
    let hint = json!({
        "gone": 1,
        "lead": [["Ben", 2], ["Cy", 7]],
        "works": {"Ada": ["night", "day", "day"], "Ben": ["late", "night"], "Cy": ["day"], "Zed": ["off", "off"]},
    });
    let run = solve_from(model, hint, "--format json");
    let works = json!({"Ada": ["night", "day"], "Ben": ["off", "night"], "Cy": ["day", "off"]});
    assert_eq!(first_values(&run), json!({"works": works, "lead": [["Ada", 1], ["Cy", 7]]}));
    let report = run.json();
    let notes = report["diagnostics"].as_array().unwrap().iter().filter(|it| it["file"] == "solution.json");
    assert_eq!(
        notes.map(|it| &it["code"]).collect::<Vec<_>>(),
        ["unknown-variable", "hint-skipped", "hint-skipped"]
    );
    assert_eq!(run.exit, Some(0));
}

#[test]
fn a_wrong_type_and_the_textbook_search_are_refused() {
    for (hint, flags, code) in
        [(json!({"queen": "a"}), "", "data-type"), (json!({}), "--mcv", "invalid-argument")]
    {
        let run = solve_from(QUEENS, hint, flags);
        assert!(run.exit == Some(2) && run.stderr.contains(code), "{}", run.stderr);
    }
}
