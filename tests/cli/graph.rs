//! `cspc graph`.

use std::fs;

use serde_json::json;

use crate::run::{Run, assert_has, command, cspc, cspc_reading, finish};

const MODEL: &str = r#"enum Shift = {off, day};
var none[1..0]: bool; var works[{"ann"}, Shift]: bool; var flow[i in 1..2, j in i..2]: {1, 3, 4};
var shift: Shift; var word: {"a", "b"};
for i in 1..2 { constraint cap: flow[i, 2] < 4 or works["ann", off]; }
prefer shift == day penalty flow[1, 1];
maximize flow[2, 2] - penalty();
output it = word;"#;

fn graph(model: &str, format: &str) -> Run {
    cspc_reading(&format!("graph - --format {format}"), model)
}

#[test]
fn json_has_the_variables_factors_and_objectives() {
    let (bools, integers) =
        (json!({"values": [false, true]}), json!({"size": 3, "ranges": [[1, 1], [3, 4]]}));
    let cap = |i| json!({"name": "cap", "line": 4, "column": 17, "bindings": {"i": i}});
    let expected = json!({
        "status": "ok",
        "variables": [
            {"id": 0, "name": "works[\"ann\", off]", "domain": bools},
            {"name": "works[\"ann\", day]"},
            {"name": "flow[1, 1]", "domain": integers},
            {"name": "flow[1, 2]"},
            {"name": "flow[2, 2]"},
            {"name": "shift", "domain": {"values": ["off", "day"]}},
            {"id": 6, "name": "word", "domain": {"values": ["a", "b"]}},
        ],
        "factors": [
            {"kind": "constraint", "citation": cap(1), "scope": [0, 3]},
            {"kind": "constraint", "citation": cap(2), "scope": [0, 4]},
            {"kind": "prefer", "citation": {"name": null, "line": 5}, "scope": [2, 5]},
        ],
        "objectives": [{"kind": "maximize", "scope": [2, 4, 5]}],
    });
    assert_has(&graph(MODEL, "json").json(), expected);
    assert_has(&graph("", "json").json(), json!({"variables": [], "factors": [], "objectives": []}));
}

#[test]
fn json_lines_and_csv_hold_the_same_graph() {
    let lines = graph(MODEL, "jsonl").json_lines();
    let types: Vec<_> = lines.iter().map(|line| line["type"].as_str().unwrap()).collect();
    assert_eq!(types, [&["variable"; 7][..], &["factor"; 3], &["objective", "summary"]].concat());
    let csv = graph(MODEL, "csv").stdout;
    assert_eq!(csv.lines().count(), 1 + 9 + 2);
    assert!(
        csv.contains("\n1,constraint,\"cap, i = 2\",4,\"flow[2, 2]\"\n") && csv.ends_with("\n,,,,word\n"),
        "{csv}"
    );
}

#[test]
fn dot_is_the_default_and_has_an_edge_for_each_variable_of_each_factor() {
    let dot = cspc("graph examples/queens.csp -D n=4").stdout;
    assert_eq!(dot.matches(" -- ").count(), 12);
    for part in [r#"v3 [label="queen[4]\n1..4""#, r#"f5 [label="no_attack\ni = 3, j = 4""#, "v3 -- f5;"] {
        assert!(dot.contains(part), "{part} in {dot}");
    }
    for format in ["dot", "text"] {
        assert_eq!(cspc(&format!("graph examples/queens.csp -D n=4 --format {format}")).stdout, dot);
    }
    assert_eq!(cspc("solve examples/queens.csp --format dot").exit, Some(2));
}

#[test]
fn dot_describes_each_kind_of_domain() {
    let model = r#"enum Size = {s, m, l}; var a: Size; var b: m..l; var c: {1, 5, 6, 7}; var d: {"x"};
        var e: {i * i for i in 1..100}; var f: 0..10^12;"#;
    let dot = graph(model, "dot").stdout;
    for label in [
        r"a\nSize",
        r"b\n{m, l}",
        r"c\n{1, 5..7}",
        r#"d\n{\"x\"}"#,
        r"e\n{1, 4, 9, 16, 25, 36, ...}",
        r"f\n0..1000000000000",
    ] {
        assert!(dot.contains(&format!("label=\"{label}\"")), "{label} in {dot}");
    }
}

#[test]
fn names_from_data_stay_text_in_dot() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["</script>", "\"]; v0 -- v0", "end\\", "\\N", "two\nlines", "&lt;", &"é".repeat(20_000)];
    fs::write(folder.path().join("names.json"), json!({"Name": names}).to_string()).unwrap();
    let mut command = command("graph - --data");
    command.arg(folder.path().join("names.json"));
    let dot = finish(command, "enum Name; var x[Name]: bool; for n in Name { constraint c: x[n]; }").stdout;
    for label in ["</script>", r#"\"]; v0 -- v0"#, r"end\\", r"\\N", r"two\\nlines", "&amp;lt;"] {
        assert!(dot.contains(&format!(r#"[label="x[{label}]\nbool", "#)), "{label} in {dot}");
        assert!(dot.contains(&format!(r#"[label="c\nn = {label}", "#)), "{label} in {dot}");
    }
    assert!(dot.lines().all(|line| line.len() < 250));
}

#[test]
fn flatzinc_variables_take_the_names_of_outputs() {
    let folder = tempfile::tempdir().unwrap();
    let model = "var 1..3: a; var 1..3: b; var bool: on :: output_var;
        array [1..2] of var int: pair :: output_array([0..1]) = [7, b];
        constraint int_lt(a, b); solve satisfy;";
    fs::write(folder.path().join("model.fzn"), model).unwrap();
    let mut command = command("graph model.fzn --format json");
    command.current_dir(folder.path());
    let report = finish(command, "").json();
    let variables = report["variables"].as_array().unwrap();
    let name = |id: &serde_json::Value| variables[id.as_u64().unwrap() as usize]["name"].as_str().unwrap();
    let mut scope: Vec<_> = report["factors"][0]["scope"].as_array().unwrap().iter().map(name).collect();
    scope.sort_unstable();
    assert!(scope[0] == "pair[1]" && scope[1].starts_with('x'), "{scope:?}");
    assert!(variables.iter().any(|it| it["name"] == "on" && it["domain"]["values"] == json!([false, true])));
}

#[test]
fn a_faulty_model_gives_no_graph() {
    let run = graph("var x: 0..n;", "dot");
    assert_eq!((run.exit, run.stdout.as_str()), (Some(2), ""));
    assert!(run.stderr.contains("unknown-name"));
}
