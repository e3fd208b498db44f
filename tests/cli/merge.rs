//! `merge` on saved results: those of format 1, and those of shards that did not finish.

use serde_json::{Value, json};

use crate::run::{assert_has, cspc};
use crate::shards::merge;

const SAVED: &str = "tests/cli/shards-format-1";

#[test]
fn results_in_format_1_are_merged() {
    let run = cspc(&format!("merge {SAVED}/1.json {SAVED}/2.json {SAVED}/3.json --format json"));
    assert_has(&run.json(), json!({"status": "optimal", "complete": true, "count": 4, "objective": [4, 2]}));
}

/// If this fails because the split has changed, raise `METHOD`, and keep the saved files as they are.
#[test]
fn a_method_and_a_fingerprint_mean_today_what_they_meant_when_saved() {
    let fresh = cspc(&format!("solve {SAVED}/model.csp -D n=4 --all --shard 2/3 --format json")).json();
    let saved: Value = serde_json::from_str(include_str!("shards-format-1/2.json")).unwrap();
    assert_eq!(fresh["shard"]["model"], saved["shard"]["model"]);
    if fresh["shard"]["method"] == saved["shard"]["method"] {
        assert_eq!((&fresh["shard"]["split"], &fresh["count"]), (&saved["shard"]["split"], &saved["count"]));
    }
}

/// Merges shards of `--count` that ended in these ways, with these directions for their objectives.
fn merged(objectives: &[&str], endings: &[Value]) -> (Option<i32>, Value) {
    let shard = |(index, ending): (u32, &Value)| {
        let mut result = json!({
            "solutions": [],
            "shard": {
                "format": 1, "index": index, "of": endings.len(), "method": 1, "split": "", "model": "",
                "limit": null, "count_only": true, "objectives": objectives,
                "weighted": endings[0].get("log10_weight").is_some(),
            },
            "stats": {"operations": 1, "variables": 1, "factors": 1, "load_seconds": 0, "seconds": 0},
        });
        result.as_object_mut().unwrap().extend(ending.as_object().unwrap().clone());
        result
    };
    let run = merge(&(1..).zip(endings).map(shard).collect::<Vec<_>>(), "--format json");
    (run.exit, run.json())
}

fn empty() -> Value {
    json!({"status": "unsatisfiable", "complete": true, "count": 0})
}

fn unknown(bound: Option<i64>) -> Value {
    json!({"status": "unknown", "complete": false, "count": 0, "bound": bound})
}

#[test]
fn an_unfinished_shard_leaves_a_count_open() {
    let found = |count, complete| json!({"status": "satisfiable", "complete": complete, "count": count});
    let (exit, result) = merged(&[], &[found(3, true), found(4, false), unknown(None)]);
    let warning = json!({"code": "unfinished-shard", "message": "shards 2-3 did not finish, so the result is not complete"});
    assert_has(
        &result,
        json!({"status": "satisfiable", "complete": false, "count": 7, "diagnostics": [warning]}),
    );
    assert_eq!(exit, Some(0));
    let (exit, result) = merged(&[], &[empty(), unknown(None)]);
    assert_has(&result, json!({"status": "unknown", "complete": false, "count": 0}));
    assert_eq!(exit, Some(3));
}

#[test]
fn an_optimum_is_proved_only_if_no_shard_can_beat_it() {
    for (direction, sign) in [("minimize", 1), ("maximize", -1)] {
        let optimal = |value: i64, count| json!({"status": "optimal", "complete": true, "count": count, "objective": [sign * value]});
        let stopped = |value: i64, bound: i64| json!({"status": "satisfiable", "complete": false, "count": 1, "objective": [sign * value], "bound": sign * bound});
        let cases = [
            ([optimal(5, 2), optimal(6, 10), optimal(5, 3)], "optimal", 5, Some(5), None),
            ([optimal(5, 2), stopped(9, 3), stopped(7, 4)], "satisfiable", 1, Some(5), Some(3)),
            ([optimal(5, 2), stopped(4, 2), empty()], "satisfiable", 1, Some(4), Some(2)),
            ([optimal(5, 2), unknown(Some(sign * 4)), empty()], "satisfiable", 1, Some(5), Some(4)),
            ([optimal(5, 2), unknown(None), empty()], "satisfiable", 1, Some(5), None),
            ([optimal(5, 2), stopped(9, 6), stopped(5, 5)], "optimal", 3, Some(5), None),
            ([unknown(Some(sign * 4)), unknown(Some(sign)), empty()], "unknown", 0, None, Some(1)),
        ];
        for (at, (endings, status, count, objective, bound)) in cases.into_iter().enumerate() {
            let (_, result) = merged(&[direction], &endings);
            assert_has(&result, json!({"status": status, "count": count, "complete": at == 0}));
            assert_eq!(result["objective"][0].as_i64(), objective.map(|value: i64| sign * value), "{at}");
            assert_eq!(result["bound"].as_i64(), bound.map(|value: i64| sign * value), "{at}");
        }
    }
}

#[test]
fn a_bound_that_only_ties_proves_nothing_of_a_second_objective() {
    let optimal = json!({"status": "optimal", "complete": true, "count": 2, "objective": [5, 1]});
    let result = |bound| merged(&["minimize", "maximize"], &[optimal.clone(), unknown(Some(bound))]).1;
    assert_has(&result(5), json!({"status": "satisfiable", "bound": 5}));
    assert_has(&result(6), json!({"status": "optimal", "complete": false, "count": 2}));
}

#[test]
fn weights_tie_with_the_heaviest_within_rounding() {
    let optimal = |log10: f64, count| json!({"status": "optimal", "complete": true, "count": count, "log10_weight": log10});
    let endings = [optimal(-3e-10, 1), optimal(-6e-10, 10), optimal(0.0, 100)];
    assert_has(&merged(&[], &endings).1, json!({"status": "optimal", "count": 101, "log10_weight": 0.0}));
    assert_has(
        &merged(&[], &[optimal(-1e-15, 10), optimal(0.0, 100)]).1,
        json!({"count": 110, "complete": true}),
    );
    assert_has(
        &merged(&[], &[optimal(-3e-10, 10), optimal(0.0, 100)]).1,
        json!({"count": 101, "complete": false, "diagnostics": [{"code": "uncounted-ties"}]}),
    );
    assert_has(
        &merged(&[], &[optimal(0.0, 5), unknown(None)]).1,
        json!({"status": "satisfiable", "count": 1}),
    );
}
