//! `cspc explain`.

use serde_json::json;

use crate::run::{assert_has, cspc_reading, solve};

const WARD: &str = "enum Nurse = {ana, ben};
var works[Nurse, 1..14]: bool;
for n in Nurse {
    constraint contract: 7 <= count(works[n, _]) <= 9;
    for d in 1..9 { constraint five_in_a_row: not forall(works[n, d..d + 5]); }
}
for d in 1..8 { constraint booked_off: not works[ana, d]; }
prefer works[ben, 1];
";

#[test]
fn rounds_are_grouped_under_the_fewest_statements() {
    let run = cspc_reading("explain -", WARD);
    assert_eq!(run.exit, Some(1));
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn separate_conflicts_each_need_a_drop() {
    let model = "var x[1..40]: 1..3;\nfor i in 1..40 { constraint x[i] > 1; constraint x[i] < 2; }";
    let result = cspc_reading("explain - --format json", model).json();
    assert_has(&result, json!({"status": "unsatisfiable", "minimal": true, "drop_bound": 40}));
    let length = |key: &str| result[key].as_array().unwrap().len();
    assert_eq!((length("conflict"), length("drop")), (2, 40));
    assert!(cspc_reading("explain -", model).stdout.contains("drop 40 constraints. No fewer"));
}

#[test]
fn a_factor_that_is_zero_is_cited() {
    let model =
        "var x: 1..3;\nconstraint low: x < 3;\nfactor only_three: if x == 3 then 0.5 else 0.0;\nfactor x;";
    let result = cspc_reading("explain - --format json", model).json();
    assert_has(&result, json!({"conflict": [{"name": "low"}, {"name": "only_three"}]}));
    let sheet = cspc_reading("explain - --format csv", model).stdout;
    assert!(sheet.contains("conflict:,low,2\nconflict:,only_three,3\n"), "{sheet}");
}

#[test]
fn a_model_with_a_solution_has_no_conflict() {
    let run = cspc_reading("explain -", "var x: 1..3; maximize x;");
    assert_eq!(
        (run.exit, run.stdout.as_str()),
        (Some(0), "The model has a solution, so there is no conflict\n")
    );
}

#[test]
fn solve_names_the_command() {
    assert!(solve(WARD, "").stdout.ends_with("; `cspc explain` shows why\n"));
}
