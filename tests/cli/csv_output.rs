//! The layout of `--format csv`, which spreadsheets and scripts rely on.

use crate::run::{cspc_reading, solve};

/// What follows the byte-order mark.
fn sheet(model: &str, flags: &str) -> String {
    let run = solve(model, &format!("{flags} --format csv"));
    run.stdout.strip_prefix('\u{feff}').expect(&run.stderr).to_owned()
}

#[test]
fn every_shape_has_its_rows() {
    let model = "enum Town = {Århus, 東京};
        output number = -3; output undefined = 1 div 0; output few = {1, 3};
        output list[t in Town] = ord(t);
        output grid[t in Town, d in 1..2] = ord(t) * d;
        output cube[a in 0..0, t in Town, d in 5..6] = d;
        output sparse[i in 1..2, j in i..2] = i == j;";
    let rows = "solution:,1\nnumber,-3\nundefined,\nfew,\"{1, 3}\"\nlist,Århus,1\nlist,東京,2\n\
        grid,,1,2\ngrid,Århus,1,2\ngrid,東京,2,4\ncube,,,5,6\ncube,0,Århus,5,6\ncube,0,東京,5,6\n\
        sparse,1,1,true\nsparse,1,2,false\nsparse,2,2,true\n\n";
    assert_eq!(sheet(model, "").split_once("status:").unwrap().0, rows);
}

#[test]
fn solutions_are_numbered_and_the_summary_is_last() {
    let summary = "status:,satisfiable\ncount:,2\ncomplete:,true\n";
    assert_eq!(sheet("var x: 1..2;", "--all"), format!("solution:,1\nx,1\n\nsolution:,2\nx,2\n\n{summary}"));
    assert_eq!(sheet("var x: 1..2;", "--count"), summary);
}

#[test]
fn a_solution_has_its_objective_and_broken_preferences() {
    let found = sheet("var x: 1..2;\nfor i in 3..3 { prefer high: x >= i penalty x; }", "");
    assert!(found.starts_with("solution:,1\nobjective:,1\nx,1\nbroken:,\"high, i = 3\",2,1\n\n"), "{found}");
}

#[test]
fn text_stays_text() {
    for text in ["=SUM(A1)", "+1", "-1", "@a", " =1", "\tx", "'a", "007", "1e5", "3/4"] {
        let found = sheet(&format!("output o[t in {{{text:?}}}] = t;"), "");
        assert!(found.contains(&format!("\no,'{text},'{text}\n")), "{found}");
    }
    assert!(sheet(r#"output o = "101";"#, "").contains("\no,101\n"));
}

#[test]
fn check_gives_a_status_and_errors_go_to_standard_error() {
    assert_eq!(cspc_reading("check - --format csv", "var x: 1..2;").stdout, "\u{feff}status:,ok\n");
    let run = solve("constraint missing;", "--format csv");
    assert_eq!((run.exit, run.stdout.as_str()), (Some(2), "\u{feff}status:,error\n"));
    assert!(run.stderr.contains("missing"));
}

#[test]
fn no_format_or_message_passes_on_a_control_character() {
    let commands = "\u{1b}\u{9b}\u{202e}\u{2066}\u{7}";
    let models = [
        format!("let s = \"a{commands}\"; output o = s; output g[i in {{s}}, j in {{s}}] = [s];"),
        format!("var x: 1..1; for s in {{\"a{commands}\"}} {{ prefer x > 1 or s == \"{commands}\"; }}"),
        format!("require false, \"a{commands}\";"),
        format!("var x{commands}: 1..2;"),
    ];
    for model in &models {
        for format in ["text", "json", "jsonl", "csv"] {
            let run = solve(model, &format!("--format {format}"));
            let shown = run.stdout + &run.stderr;
            assert!(!shown.is_empty() && !shown.contains(|c| commands.contains(c)), "{format}: {shown:?}");
        }
    }
}
