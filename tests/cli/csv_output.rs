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
    assert!(
        found.starts_with("solution:,1\nobjective:,1\nx,1\nbroken:,\"high, i = 3\",2,1\npenalty:,high,1\n\n"),
        "{found}"
    );
}

/// How each text is written, which is the same as an index and as a value.
fn written(texts: &[&str]) -> Vec<String> {
    let outputs = texts.iter().enumerate().map(|(at, text)| format!("output o{at}[t in {{{text:?}}}] = t;"));
    let found = sheet(&outputs.collect::<String>(), "");
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(found.as_bytes());
    let rows = reader.records().take(texts.len()).map(Result::unwrap);
    rows.inspect(|row| assert_eq!(row[1], row[2])).map(|row| row[1].to_owned()).collect()
}

#[test]
fn text_stays_text() {
    let texts = "=SUM(A1)|+1|-a|@a| =1|＝A1|\tx|'a|#N/A|007|1e5|3/4|1-2|50%|.5|$5|(5)|1 000|12:30 PM|1 Mar| 7|\
        1234567890123456|TRUE|false |Wahr|Mar 1|SEPT2|March 1, 2020|Mon, Mar 1 2021 5:00 pm|Okt-20|févr. 2021";
    let texts: Vec<_> = texts.split('|').collect();
    assert_eq!(written(&texts), texts.iter().map(|text| format!("'{text}")).collect::<Vec<_>>());
}

#[test]
fn ordinary_names_are_not_marked() {
    let texts = "101|0|Ada|New York|room1|Room 101|may|mon1|Mark 2|mar_1|jan[1]|May shift 2|e5|a=1|a;b|#..#|\
        (1, 2)|[1, 2]|truth|東京1";
    let texts: Vec<_> = texts.split('|').collect();
    assert_eq!(written(&texts), texts);
}

#[test]
fn text_stays_text_under_another_separator() {
    assert_eq!(
        written(&["a;=1+1", "a\t@b", "a\n-b", "=a; +b;TRUE;1", "a;\"=1\"", "a;'b"]),
        ["a;'=1+1", "a\t'@b", "a\n'-b", "'=a;' +b;'TRUE;'1", "a;'\"=1\"", "a;''b"]
    );
}

#[test]
fn names_and_headings_stay_text_too() {
    let found = sheet("enum E = {mar1, b}; output TRUE = true; output dec2[i in 1..1, e in E] = i;", "");
    assert!(found.contains("\n'TRUE,true\n'dec2,,'mar1,b\n'dec2,1,1,1\n"), "{found}");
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
