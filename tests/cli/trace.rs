//! `solve --trace` and `--trace-html`. tests/browser/ tries the page itself.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::run::{Run, assert_has, command, cspc, finish, solve, solve_json};

const STRATEGIES: [&str; 7] =
    ["", "--mcv", "--lcv", "--forward-check", "--ac3", "--mcv --ac3", "--mcv --lcv --forward-check --ac3"];

fn operations(trace: &str) -> u64 {
    let numbers: Vec<u64> = trace.lines().filter_map(|line| line.get(..6)?.trim().parse().ok()).collect();
    assert!(numbers.iter().copied().eq(1..=numbers.len() as u64), "{trace}");
    numbers.len() as u64
}

fn trace(model: &str, flags: &str) -> String {
    solve(model, &format!("{flags} --trace --format json")).stderr
}

#[track_caller]
fn assert_tells(trace: &str, sentence: &str) {
    assert!(trace.lines().any(|line| line.ends_with(sentence)), "no `{sentence}` in\n{trace}");
}

/// Runs in a folder of its own, which has `files`, and gives the folder back.
fn in_folder(files: &[(&str, &str)], arguments: &str) -> (Run, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = command(arguments);
    command.current_dir(folder.path());
    (finish(command, ""), folder)
}

fn page(model: &str, flags: &str) -> (Run, String) {
    let (run, folder) = in_folder(&[("m.csp", model)], &format!("solve m.csp --trace-html t.html {flags}"));
    (run, fs::read_to_string(folder.path().join("t.html")).unwrap())
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn queens_are_traced_with_the_published_operations() {
    for (flags, expected) in
        [("", 2057), ("--mcv", 1361), ("--forward-check", 1165), ("--ac3", 769), ("--mcv --ac3", 739)]
    {
        let (run, page) =
            page(include_str!("../../examples/queens.csp"), &format!("{flags} --trace --format json"));
        assert_has(
            &run.json(),
            json!({"count": 92, "stats": {"engine": "backtrack", "operations": expected}}),
        );
        assert_eq!(operations(&run.stderr), expected);
        let data = data(&page);
        let calls = data["events"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["kind"] == "try" || it["kind"] == "start");
        assert_eq!((calls.count() as u64, &data["about"]["isCut"]), (expected, &json!(false)));
    }
}

#[test]
fn every_kind_of_model_is_traced_with_the_operations_of_an_untraced_run() {
    for (model, wanted) in [
        ("var x, y, z: 1..4; constraint x + y + z == 7;", "--all"),
        ("var x, y, z: 1..4; constraint x + y != z; minimize x - y; maximize z;", "--all"),
        ("var x, y: 0..2; factor x + 1; factor if x == y then 3 else y;", "--all"),
        ("var x, y, z: 1..3; constraint x < z; solve all over y, z;", ""),
        ("var a, b, c, d: 1..3; constraint a < b; constraint c != d;", "--count"),
        ("var x, y, z: 0..1000000000000; constraint x + y + z == 1000; maximize x - 2 * y;", ""),
        ("var x, y, z: 1..2; constraint all_different([x, y, z]);", ""),
        ("solve all;", ""),
    ] {
        for strategies in STRATEGIES {
            let flags = format!("{wanted} {strategies}");
            let plain = solve_json(model, &format!("{flags} --engine backtrack"));
            let traced = solve(model, &format!("{flags} --trace --format json"));
            let result = traced.json();
            // With neither a strategy nor a trace, the weighted search may take the model.
            let is_textbook = plain["stats"]["strategies"] == result["stats"]["strategies"];
            assert!(is_textbook || (strategies.is_empty() && model.contains("factor")), "{model} {flags}");
            let expected = &(if is_textbook { &plain } else { &result })["stats"]["operations"];
            assert_has(&result, json!({"solutions": plain["solutions"], "stats": {"operations": expected}}));
            assert_eq!(json!(operations(&traced.stderr)), *expected, "{model} {flags}");
        }
    }
}

#[test]
fn the_text_shows_the_steps_among_the_results() {
    let runs = ["", "--mcv --ac3", "--lcv --forward-check"]
        .map(|flags| cspc(&format!("solve examples/queens.csp -D n=4 -n 1 --trace {flags}")).stdout);
    insta::assert_snapshot!(runs.join("\n"));
}

#[test]
fn of_the_constraints_on_a_pair_the_one_at_fault_is_cited() {
    let model = "var x, y: 1..3;\nconstraint apart: x != y;\nconstraint near: y <= x + 1;";
    let skips = trace(model, "--all");
    assert_tells(&skips, "skip y = 1: breaks apart (line 2)");
    assert_tells(&skips, "skip y = 3: breaks near (line 3)");
    let model = "var w, x, y: 1..2;\nconstraint a: x >= w;\nconstraint b: x != y;\nconstraint c: x + y < 9;\nconstraint d: x <= y;";
    assert_tells(&trace(model, "--ac3 --all"), "remove 2 from x: arc x -> y, by b (line 3)");
    let model = "var w: 1..1; var x: 1..3; var y: 1..3;\nconstraint a: x > w;\nconstraint b: x != y;\nconstraint c: x + y < 9;\nconstraint d: x <= y;";
    assert_tells(
        &trace(model, "--ac3"),
        "remove 2 from y: arc y -> x, by b (line 3) together with d (line 5)",
    );
}

#[test]
fn ac3_prunes_in_the_first_call() {
    let model = "var x, y: 1..3;\nconstraint high: x > 1;\nconstraint rising: x < y;";
    let steps = [
        "    1  start",
        "       | remove 1 from x: by high (line 2)",
        "       | remove 1, 2 from y: arc y -> x, by rising (line 3)",
        "       | remove 3 from x: arc x -> y, by rising (line 3)",
        "       | choose x: the first unassigned variable",
    ];
    let (run, page) = page(model, "--ac3 --trace");
    assert_eq!(run.stdout.lines().take(5).collect::<Vec<_>>(), steps);
    assert_has(&data(&page)["events"][1], json!({"kind": "remove", "depth": 0, "lines": [2]}));

    let emptied = trace(&format!("{model} constraint low: x < 2;"), "--ac3");
    assert_tells(&emptied, "dead end: x has no value left");
    assert_eq!(operations(&emptied), 1);
}

#[test]
fn values_have_their_names() {
    let model = "enum C = {red, blue}; var c[C]: C; var on: bool;\nconstraint lit: on;\nfor k in C { constraint own: c[k] != k; }";
    let trace = trace(model, "");
    assert_tells(&trace, "skip c[red] = red: breaks own, k = red (line 3)");
    assert_tells(&trace, "skip on = false: breaks lit (line 2)");
    assert_tells(&trace, "solution: c[red] = blue, c[blue] = red, on = true");
}

#[test]
fn wide_domains_and_deep_searches_do_not_flood() {
    let wide = trace("var x, y: 0..1000000000000;\nconstraint far: y > x + 999999999990;", "");
    assert_tells(&wide, "skip y = 0..999999999990: breaks far (line 2)");
    let creeping = "var w: 1..1; var x, y, z: 0..400; constraint w < x and x < y and y < z and z < x;";
    let alternating = "var x: 1..5000; constraint x mod 2 == 0; constraint x mod 2 == 1 or x == 5000;";
    let starving = "var x, y: 0..5000; constraint y > 5000 - x + 4999;";
    for (model, flags) in [(creeping, "--ac3"), (alternating, ""), (starving, "--forward-check")] {
        assert!(trace(model, flags).lines().count() < 300, "{model}");
    }
    assert!(trace("var x[1..2000]: bool;", "").lines().all(|line| line.len() < 400));
}

#[test]
fn the_learning_engine_is_not_traced() {
    let run = solve("var x: bool;", "--trace --engine learn");
    assert_eq!((run.exit, run.stdout.as_str()), (Some(2), ""));
    assert!(run.stderr.contains("only the textbook search can be traced"), "{}", run.stderr);
}

#[test]
fn a_reader_that_leaves_ends_the_run() {
    for format in ["text", "json"] {
        let mut command =
            command(&format!("solve examples/queens.csp -D n=30 --count --trace --format {format}"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let trace: Box<dyn Read> = if format == "text" {
            Box::new(child.stdout.take().unwrap())
        } else {
            Box::new(child.stderr.take().unwrap())
        };
        assert_eq!(BufReader::new(trace).lines().next().unwrap().unwrap(), "    1  start");
        let output = child.wait_with_output().unwrap();
        assert!(matches!(output.status.code(), Some(0 | 3)) && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn a_long_page_is_cut_and_the_search_goes_on() {
    let (run, page) = page("var x, y: 1..200;", "--count --format json");
    assert_has(&run.json(), json!({"count": 40_000, "complete": true}));
    assert!(run.stdout.contains("the page shows only the first 30000 steps"), "{}", run.stdout);
    assert_has(&data(&page)["about"], json!({"isCut": true, "operations": 40_201}));
}

#[test]
fn names_cannot_leave_the_data_of_the_page_or_command_a_terminal() {
    let model = "var x: {\"</script><!--\", \"data goes here\", \"\u{202e}\"}; solve all;";
    let (run, page) = page(model, "--trace");
    assert_eq!((page.matches("</script>").count(), page.matches("<!--").count()), (2, 0));
    assert!(data(&page)["about"]["domains"][0]["labels"][0].as_str().unwrap().contains("</script><!--"));
    assert!(!run.stdout.contains('\u{202e}'));
}

#[test]
fn the_page_replaces_no_input_and_a_bad_path_stops_the_run_before_the_search() {
    let files = [
        ("model", "param n: int; param k: int; var x: n..k;"),
        ("n.txt", "n,1"),
        ("k.txt", "2"),
        ("other.csp", "#"),
        ("pair.WCSP", "pair 2 3 2 10"),
        ("export.xls", "<!doctype html><table>"),
        ("renamed.html", "PK"),
        ("notes", "Ask about the night shift."),
    ];
    for target in files.map(|(name, _)| name).into_iter().chain(["./n.txt", "absent/t.html", ".", "-"]) {
        let (run, folder) =
            in_folder(&files, &format!("solve model --data n.txt -D k=@k.txt --trace --trace-html {target}"));
        assert_eq!((run.exit, run.stdout.as_str()), (Some(2), ""), "{target}");
        assert!(run.stderr.contains("unwritable-trace"), "{}", run.stderr);
        for (name, text) in files {
            assert_eq!(fs::read_to_string(folder.path().join(name)).unwrap(), text);
        }
    }
}

#[test]
fn the_page_replaces_an_earlier_one() {
    let (_, earlier) = page("solve all;", "");
    for (name, text) in [("t.HTM", "\n<html>"), ("any.name", earlier.as_str()), ("empty", "")] {
        let files = [("new.csp", "solve all;"), (name, text)];
        let (run, folder) = in_folder(&files, &format!("solve new.csp --trace-html {name}"));
        assert_eq!(run.exit, Some(0), "{}", run.stderr);
        assert_eq!(data(&fs::read_to_string(folder.path().join(name)).unwrap())["about"]["title"], "new.csp");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_judged_by_the_file_that_it_leads_to() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    fs::write(path("m.csp"), "solve all;").unwrap();
    for (link, target, arguments, is_replaced) in [
        ("a.html", "plan.xml", "solve m.csp --trace-html a.html", false),
        ("b.html", "old.html", "solve m.csp --trace-html b.html", true),
        ("cspc.msc", "other.msc", "minizinc install --dir .", false),
    ] {
        fs::write(path(target), "<mine>").unwrap();
        std::os::unix::fs::symlink(target, path(link)).unwrap();
        let mut command = command(arguments);
        command.current_dir(folder.path());
        assert_eq!(finish(command, "").exit, Some(if is_replaced { 0 } else { 2 }), "{link}");
        assert_eq!(fs::read_to_string(path(target)).unwrap() != "<mine>", is_replaced, "{link}");
        assert!(path(link).is_symlink());
    }
}
