//! `solve --shard`, and `merge` on what it prints.

use std::fs;

use serde_json::{Value, json};

use crate::run::{Run, assert_has, command, cspc, cspc_reading, finish, solve, solve_json, with_solution};

const PERMUTATIONS: &str = "var x[1..4]: 1..4; constraint all_different(x);";

fn shards(model: &str, flags: &str, of: u32) -> Vec<String> {
    let shard = |index| {
        let run = solve(model, &format!("{flags} --shard {index}/{of} --format json"));
        assert_eq!(run.exit, Some(0), "{}", run.stdout);
        run.stdout
    };
    (1..=of).map(shard).collect()
}

/// Each text is a file of its own, numbered from 1.
pub(crate) fn merge(results: &[impl ToString], flags: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(&format!("merge {flags}"));
    for (number, result) in (1..).zip(results) {
        fs::write(folder.path().join(format!("{number}.json")), result.to_string()).unwrap();
        command.arg(format!("{number}.json"));
    }
    command.current_dir(folder.path());
    finish(command, "")
}

/// All that does not depend on the way to it.
fn answer(mut result: Value) -> Value {
    result["solutions"].as_array_mut().unwrap().sort_by_key(Value::to_string);
    result.as_object_mut().unwrap().retain(|key, _| key != "stats");
    result
}

#[test]
fn merged_shards_give_the_answer_of_one_run() {
    let goals = [
        "",
        "solve over x;var y: 1..3; constraint y < x[1];",
        "constraint x[1] + x[2] == 2 * x[1] + 4;",
        "minimize x[1] + x[2]; maximize x[3];",
        "factor 0.1 * x[1]; factor 0.3 * x[2];",
        "for i in 1..4 { prefer x[i] > 2; }",
        "var y[1..2]: 1..3; constraint y[1] < y[2];",
    ];
    let mut models = goals.map(|goal| format!("{PERMUTATIONS} {goal}")).to_vec();
    models.push("output n = 1;".to_owned());
    for (model, of) in models.iter().zip([30, 3, 2, 5, 4, 3, 3, 2]) {
        for flags in ["--all", "--count"] {
            let whole = solve(model, &format!("{flags} --format json"));
            let merged = merge(&shards(model, flags, of), "--format json");
            assert_eq!((merged.exit, answer(merged.json())), (whole.exit, answer(whole.json())), "{model}");
        }
    }
}

#[test]
fn weights_that_nearly_tie_count_as_in_one_run() {
    let mut counts = Vec::new();
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        // No sum of these steps is near the edge of a tie.
        let mut weights = || format!("{:?}", [(); 4].map(|()| 1.0 - 3e-10 * f64::from(random.u8(..5))));
        let model = format!(
            "var x, y: 1..4; var _free: bool; let a = {}; let b = {}; factor a[x]; factor b[y];",
            weights(),
            weights()
        );
        for flags in ["--all", "--count", "--count -n 7"] {
            let whole = answer(solve_json(&model, flags));
            let merged = answer(merge(&shards(&model, flags, 4), "--format json").json());
            for key in ["status", "count", "complete", "solutions", "diagnostics"] {
                assert_eq!(merged[key], whole[key], "{model} {flags}");
            }
            counts.push(whole["count"].as_u64().unwrap());
        }
    }
    assert!(counts.iter().any(|count| (8..32).contains(count)), "{counts:?}");
}

#[test]
fn the_warnings_of_the_shards_are_passed_on_once() {
    let model = format!("{PERMUTATIONS}\nparam spare: int = 1;");
    let (results, whole) = (shards(&model, "--count", 3), solve_json(&model, "--count"));
    assert_has(&whole, json!({"diagnostics": [{"severity": "warning", "line": 2}]}));
    for format in ["json", "jsonl"] {
        assert_eq!(
            merge(&results, &format!("--format {format}")).json()["diagnostics"],
            whole["diagnostics"]
        );
    }
    let text = merge(&results, "").stderr;
    assert!(text.matches("warning[").count() == 1 && text.contains("<stdin>:2:7: "), "{text}");
}

#[test]
fn files_that_cannot_be_read_leave_a_list_to_run_again() {
    let mut results = shards(PERMUTATIONS, "--count", 6);
    results[1].clear();
    results[2].truncate(40);
    results[4] = "\0".repeat(40);
    let run = merge(&results, "");
    assert_eq!(run.exit, Some(2));
    for part in ["`2.json` is empty", "`3.json` is cut short", "5.json", "shards 2-3,5 of 6"] {
        assert!(run.stderr.contains(part), "{}", run.stderr);
    }
    let in_a_row = format!("{}{{\"status\": \"unknown\"}}{}", results[0], results[3]);
    assert!(merge(&[in_a_row], "").stderr.contains("shards 2-3,5-6 of 6"));
    assert_eq!(merge(&[""], "").exit, Some(2));
}

#[test]
fn files_of_other_formats_are_split_too() {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("a.wcsp", "pair 2 3 2 10\n2 3\n1 0 0 1\n0 4\n2 0 1 3 2\n0 0 0\n1 2 10\n"),
        ("a.uai", "MARKOV\n2\n2 2\n1\n2 0 1\n4 0.9 0.1 0.25 0.9\n"),
        ("a.fzn", "var 1..4: x :: output_var;\nvar 1..4: y;\nconstraint int_lt(x, y);\nsolve satisfy;\n"),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
        let run = |flags: &str| {
            let mut command = command(&format!("solve {name} --all {flags}"));
            command.current_dir(folder.path());
            finish(command, "")
        };
        let results = [1, 2, 3].map(|index| run(&format!("--format json --shard {index}/3")).stdout);
        assert_eq!(answer(merge(&results, "--format json").json()), answer(run("--format json").json()));
        assert!(run("--shard 2/3").stdout.contains("In shard 2/3 alone: "), "{name}");
    }
}

#[test]
fn a_count_of_any_size_stays_exact() {
    let merged = merge(&shards("var _x[1..3]: 1..10 ^ 12;", "--count", 3), "--format json");
    assert!(merged.stdout.contains(&format!("\"count\": 1{},", "0".repeat(36))), "{}", merged.stdout);
}

#[test]
fn the_split_depends_on_no_setting() {
    let shard = |flags: &str| {
        let run = with_solution(
            &format!("solve model.csp --all --shard 2/5 --format json {flags}"),
            PERMUTATIONS,
            r#"{"x": [4, 3, 2, 1]}"#,
        );
        answer(run.json())
    };
    let plain = shard("");
    assert!(plain["count"].as_u64() > Some(0));
    for flags in ["--engine learn --seed 7", "--mcv --ac3", "--threads 3", "--hint solution.json"] {
        assert_eq!(shard(flags), plain, "{flags}");
    }
}

#[test]
fn a_limit_holds_for_the_merged_result() {
    let results = shards(PERMUTATIONS, "-n 10", 3);
    for (flags, count) in [("", 10), ("-n 4", 4), ("-n 20", 10)] {
        let merged = merge(&results, &format!("{flags} --format json")).json();
        assert_has(&merged, json!({"count": count, "complete": false}));
        assert_eq!(merged["solutions"].as_array().unwrap().len(), count);
    }
    let merged = merge(&shards(PERMUTATIONS, "-n 25", 3), "--format jsonl").json_lines();
    assert_has(&merged[23], json!({"type": "solution", "values": {}}));
    assert_has(&merged[24], json!({"type": "summary", "count": 24, "complete": true}));
}

#[test]
fn verify_and_hint_read_a_merged_result() {
    let model = format!("{PERMUTATIONS} maximize x[1] - x[4];");
    let merged = cspc_reading("merge - --format json", &shards(&model, "", 4).concat());
    assert_has(&merged.json(), json!({"status": "optimal", "objective": [3], "count": 1}));
    for arguments in ["verify model.csp solution.json", "solve model.csp --hint solution.json"] {
        let run = with_solution(arguments, &model, &merged.stdout);
        assert_eq!((run.exit, run.stderr.as_str()), (Some(0), ""));
    }
}

#[test]
fn merged_text_reads_like_that_of_solve() {
    let rule = "var x: 1..3; for i in 2..3 { prefer x > i + 1; } prefer least: x < 2;";
    for outputs in ["", "output bar = [\"-\", \"{x}\"];", "output bar = [\"{x}\"]; output name = \"x\";"] {
        let model = format!("{rule} {outputs}");
        let solutions = |run: Run| run.stdout.rsplit_once(", ").map(|(text, _)| text.to_owned()).unwrap();
        let (merged, whole) =
            (solutions(merge(&shards(&model, "--all", 2), "")), solve(&model, "--all").stdout);
        assert!(
            merged.ends_with("1 optimal solution with objective 2") && whole.starts_with(&merged),
            "{merged}"
        );
    }
}

#[test]
fn a_shard_speaks_of_its_part_and_succeeds_exactly_when_it_finishes() {
    let empty = solve("var x: 1..2; output y = x;", "--shard 3/3");
    assert_eq!(empty.exit, Some(0));
    assert!(empty.stdout.starts_with("In shard 3/3 alone: No solution") && !empty.stdout.contains("explain"));
    assert!(solve(PERMUTATIONS, "--shard 2/3 --format csv").stdout.contains("\nshard:,2,3\n"));

    let long = |index| {
        let arguments = format!("solve examples/queens.csp -D n=30 --count --format json --shard {index}/2");
        crate::run::with_enough_time(
            |limit| cspc(&format!("{arguments} {limit}")),
            |run| run.json()["shard"].is_object(),
        )
    };
    let runs = [long(1), long(2)];
    assert_eq!(runs.each_ref().map(|run| run.exit), [Some(3); 2]);
    let merged = merge(&runs.map(|run| run.stdout), "--format json").json();
    assert_has(&merged, json!({"complete": false, "diagnostics": [{"code": "unfinished-shard"}]}));
}

#[test]
fn a_wrong_shard_is_refused() {
    for flags in ["0/4", "5/4", "1/0", "3", "a/b", "1/65537", "1/2/3", "1/2 --trace"] {
        let result = solve_json(PERMUTATIONS, &format!("--shard {flags}"));
        assert_has(&result, json!({"status": "error", "diagnostics": [{"code": "invalid-argument"}]}));
    }
}

#[test]
fn results_that_do_not_add_up_to_one_search_are_refused() {
    let good = shards(PERMUTATIONS, "--count", 6);
    let refusal = |results: &[String], code: &str, message: &str| {
        let run = merge(results, "--format json");
        assert_eq!(run.exit, Some(2), "{message}");
        assert_has(&run.json(), json!({"status": "error"}));
        assert_eq!(run.json()["diagnostics"][0]["code"], code);
        assert!(
            run.json()["diagnostics"][0]["message"].as_str().unwrap().contains(message),
            "{}",
            run.stdout
        );
    };
    refusal(&[good[3].clone(), good[4].clone()], "missing-shard", "shards 1-3,6 of 6");
    refusal(&[&good[..], &good[1..2]].concat(), "repeated-shard", "in `2.json` and in `7.json`");

    let first = |model, flags| solve(model, &format!("{flags} --format json")).stdout;
    let edited = |old, new| good[0].replacen(old, new, 1);
    let strays = [
        (
            first("var x[1..4]: 1..4;", "--count --shard 1/6"),
            "mismatched-shard",
            "models or their data differ",
        ),
        (first(PERMUTATIONS, "--count --shard 1/7"), "mismatched-shard", "one of 7 shards, not of 6"),
        (first(PERMUTATIONS, "--shard 1/6"), "mismatched-shard", "answers `-n 1`, not `--count`"),
        (edited("\"method\": ", "\"method\": 9"), "mismatched-shard", "split this model differently"),
        (edited("\"split\": \"", "\"split\": \"0"), "mismatched-shard", "split this model differently"),
        (String::new(), "invalid-shard", "`1.json` is empty"),
        (good[0][..good[0].len() - 3].to_owned(), "invalid-shard", "is cut short"),
        ("24 solutions".to_owned(), "invalid-shard", "is not the result of a shard"),
        ("In shard 1/6".to_owned(), "invalid-shard", "is not JSON"),
        (first(PERMUTATIONS, "--count"), "invalid-shard", "is not the result of a shard"),
        (merge(&good, "--format json").stdout, "invalid-shard", "is not the result of a shard"),
        (solve(PERMUTATIONS, "--shard 1/6 --format jsonl").stdout, "invalid-shard", "JSON Lines"),
        (edited("\"count\": ", "\"count\": -"), "invalid-shard", "not a whole number"),
        (edited("\"index\": 1", "\"index\": 7"), "invalid-shard", "name no shard"),
        (edited("\"limit\": null, ", ""), "invalid-shard", "missing field `limit`"),
        (edited("\"satisfiable", "\"unsatisfiable"), "invalid-shard", "does not fit"),
        (
            edited("\"count_only\": true", "\"count_only\": false"),
            "invalid-shard",
            "number of its `solutions`",
        ),
        (first("var x: 1..3; constraint y;", "--shard 1/6"), "failed-shard", "`y`"),
        (r#"{"status": "unknown"}"#.to_owned(), "failed-shard", "stopped before"),
        (r#"{"status": "new", "shard": {"format": 3}}"#.to_owned(), "newer-shard", "has format 3"),
    ];
    for (stray, code, message) in strays {
        refusal(&[&[stray], &good[1..]].concat(), code, message);
    }
}

#[test]
fn other_data_is_another_model() {
    let model = "param top: int; var x: 1..9; output y = x + top;";
    let results = [&shards(model, "-D top=1", 2)[0], &shards(model, "-D top=2", 2)[1]];
    assert!(merge(&results, "").stderr.starts_with("error[mismatched-shard]"));
}
