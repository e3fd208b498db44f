//! `.wcsp` and `.uai` files, through the commands.

use std::fs;

use serde_json::json;

use crate::run::{Run, assert_has, command, finish};

const COSTS: &str = "pair 2 3 2 10\n2 3\n1 0 0 1\n0 4\n2 0 1 3 2\n0 0 0\n1 2 10\n";
const WEIGHTS: &str = "BAYES\n2\n2 2\n2\n1 0\n2 0 1\n2 0.8 0.2\n4 0.9 0.1 0.25 0.75\n";

fn run(arguments: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let windows = format!("\u{feff}{}", COSTS.replace('\n', "\r\n"));
    let files: [(&str, &[u8]); 10] = [
        ("soft.wcsp", b"soft 3 2 2 99\n2 2 2\n2 2 0 0 1\n1 1 3\n1 1 2 1\n0 0\n"),
        ("pair.wcsp", COSTS.as_bytes()),
        ("WINDOWS.WCSP", windows.as_bytes()),
        ("tight.wcsp", b"tight 1 2 2 5\n2\n0 2 0\n1 0 3 1\n0 4\n"),
        ("pair.wcsp.gz", b"\x1f\x8b\x08\0"),
        ("rain.uai", WEIGHTS.as_bytes()),
        ("tiny.uai", b"MARKOV 1 3 1 1 0 3 1e-400 2e-400 0\n"),
        ("wet.evid", b"1 1 1\n"),
        ("wrong.evid", b"1\n1 2\n"),
        ("model.csp", b"solve all;"),
    ];
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let mut command = command(arguments);
    command.current_dir(folder.path());
    finish(command, "")
}

const ENGINES: [&str; 3] = ["auto", "backtrack", "learn"];

#[test]
fn a_wcsp_file_reports_its_cost() {
    for (file, engine) in ["pair.wcsp", "WINDOWS.WCSP"].iter().flat_map(|file| ENGINES.map(|it| (file, it))) {
        let report = run(&format!("solve {file} --all --engine {engine} --format json")).json();
        assert_has(&report, json!({"status": "optimal", "objective": [3], "count": 2}));
        let values = report["solutions"].as_array().unwrap().iter().map(|it| it["values"]["x"].to_string());
        let mut values: Vec<_> = values.collect();
        values.sort();
        assert_eq!(values, ["[1,0]", "[1,1]"]);
    }
}

#[test]
fn a_total_at_the_upper_bound_is_no_solution() {
    for engine in ENGINES {
        assert_eq!(run(&format!("solve tight.wcsp --engine {engine}")).exit, Some(1));
    }
}

#[test]
fn a_uai_file_reports_its_weight() {
    for (arguments, values, log10_weight) in [
        ("rain.uai", json!([0, 0]), 0.72_f64.log10()),
        ("rain.uai --evidence wet.evid", json!([1, 1]), 0.15_f64.log10()),
        ("tiny.uai", json!([1]), 2_f64.log10() - 400.0),
    ] {
        for engine in ENGINES {
            let report = run(&format!("solve {arguments} --all --engine {engine} --format json")).json();
            assert_has(&report, json!({"status": "optimal", "solutions": [{"values": {"x": values}}]}));
            assert!((report["log10_weight"].as_f64().unwrap() - log10_weight).abs() < 1e-9, "{report}");
        }
    }
}

#[test]
fn check_and_graph_show_cost_functions() {
    assert!(run("check soft.wcsp").stdout.ends_with("ok, 3 variables, 2 factors\n"));
    let cost = |scope: &[u8]| json!({"kind": "cost", "scope": scope, "citation": null});
    assert_has(&run("graph soft.wcsp --format json").json(), json!({"factors": [cost(&[0, 2]), cost(&[1])]}));
    let forbidding = json!({"kind": "constraint", "scope": [0, 1]});
    assert_has(
        &run("graph pair.wcsp --format json").json(),
        json!({"factors": [forbidding, cost(&[0]), cost(&[0, 1])]}),
    );
    assert_eq!(run("graph soft.wcsp").stdout.matches("label=\"cost\"").count(), 2);
}

#[test]
fn the_other_commands_read_these_files_and_their_evidence() {
    for name in ["check", "graph", "compare"] {
        for file in ["pair.wcsp", "rain.uai --evidence wet.evid"] {
            let run = run(&format!("{name} {file}"));
            assert_eq!((run.exit, run.stderr.as_str()), (Some(0), ""), "{name} {file}");
        }
        assert_has(
            &run(&format!("{name} rain.uai --evidence wrong.evid --format json")).json(),
            json!({"diagnostics": [{"code": "invalid-uai", "file": "wrong.evid", "line": 2, "column": 3}]}),
        );
    }
}

#[test]
fn what_does_not_apply_is_refused() {
    for (arguments, cause) in [
        ("solve pair.wcsp --evidence wet.evid", "only for a `.uai` file"),
        ("check model.csp --evidence wet.evid", "only for a `.uai` file"),
        ("solve rain.uai --evidence absent.evid", "no file `absent.evid`"),
        ("solve rain.uai -D n=1", "takes no data"),
        ("solve rain.uai --hint wet.evid", "only for a `.csp` model"),
        ("verify pair.wcsp wet.evid", "only for a `.csp` model"),
        ("explain pair.wcsp", "only a .csp model"),
        ("solve pair.wcsp.gz", "is compressed"),
    ] {
        let run = run(arguments);
        assert!(run.exit == Some(2) && run.stderr.contains(cause), "{arguments}: {}", run.stderr);
    }
}
