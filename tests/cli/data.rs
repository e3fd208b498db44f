//! CSV files as people save them: each gives the right value, or a message that names the cause.

use serde_json::{Value, json};

use crate::run::{Run, solve};

const TASKS: &str = "enum Task; param length[Task]: int; param hourly_rate[Task]: real = 0.5;
    output x = [(t, length[t], hourly_rate[t]) for t in Task];";
const TABLE: &str = "--data ";
const ONE: &str = "-D x=@";

fn run(model: &str, option: &str, name: &str, content: &[u8], format: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    solve(model, &format!("{option}{} --format {format}", path.display()))
}

fn value(model: &str, option: &str, name: &str, content: &[u8]) -> Value {
    let run = run(model, option, name, content, "json");
    assert_eq!(run.exit, Some(0), "{}: {}{}", String::from_utf8_lossy(content), run.stdout, run.stderr);
    run.json()["solutions"][0]["output"]["x"].clone()
}

#[track_caller]
fn assert_says(run: &Run, exit: i32, words: &[&str]) {
    assert_eq!(run.exit, Some(exit), "{words:?}: {}{}", run.stdout, run.stderr);
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{words:?}: {}", run.stderr);
}

#[test]
fn ordinary_tables_give_the_clean_result() {
    let expected = json!([["décor", -3, 1.5], ["dry out", 5, 0.5]]);
    let clean = "Task,length,hourly_rate\ndécor,-3,1.5\ndry out,5,\n";
    for text in [
        clean,
        "sep=;\r\nTask;Length;Hourly Rate\r\ndécor;-3,0;1,5\r\ndry out;5;\r\n",
        "Task,length,hourly_rate,,\ndécor,-3,1.5,,\n,,,,\ndry out,5",
        ",Task,length,hourly_rate\n,décor,-3,1.5\n,dry out,5,\n",
        "Task,\"hourly\nrate\",length,note\ndécor, \"1.5\" ,-3,\"two\nlines\"\ndry out,,5\n",
        "Task\tlength\thourly\u{a0}rate\ndécor\u{a0}\t−3\t1.5\ndry\u{a0}out\t5\n",
        "Plan, spring, draft\nSorted by;length\nTask;length;hourly_rate\ndécor;-3;1,5\ndry out;5;\n",
        "length\n\nTask,length,hourly_rate\ndécor,-3,1.5\nTask,length,hourly_rate\ndry out,5,\n",
        "```csv\nTask,length,hourly_rate\ndécor,-3,1.5\ndry out,5,\n```\n",
    ] {
        assert_eq!(value(TASKS, TABLE, "t.csv", text.as_bytes()), expected, "{text}");
    }
    for name in ["T.CSV", "t.tsv", "t.txt", "t"] {
        assert_eq!(value(TASKS, TABLE, name, clean.as_bytes()), expected, "{name}");
    }
    let legacy: Vec<_> = clean.chars().map(|character| character as u8).collect();
    let wide: Vec<_> = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [legacy, wide] {
        assert_eq!(value(TASKS, TABLE, "t.csv", &bytes), expected);
    }
}

#[test]
fn ambiguous_tables_are_refused_with_the_cause() {
    for (text, place, cause) in [
        ("Task,length\na,\"1,234\"", ":2:4", "thousands"),
        ("Task,length\na,1.000", ":2:3", "thousands"),
        ("Task;length;hourly_rate\na;1;1.234,5", ":2:5", "thousands"),
        ("Task;length;hourly_rate\na;1;1.234\nb;1;2,5", ":2:5", "thousands"),
        ("Task,length\na,1,234", ":2:5", "too many cells"),
        ("Task,length\na,2024-01-02", ":2:3", "date"),
        ("Task,length\na,12%", ":2:3", "percent"),
        ("Task,length\n\"a,1\nb,2", ":2:1", "not closed"),
        ("Task,length,Length\na,1,2", ":1:13", "twice"),
        ("Task,length\na,1\nb,2\nTotal,3", ":4:1", "totals"),
        ("Task,lenght\na,1", ":1:1", "`length`"),
        ("length,Task\n1,a", ":1:1", "index columns"),
    ] {
        assert_says(&run(TASKS, TABLE, "t.csv", text.as_bytes(), "text"), 2, &[place, cause]);
    }
    let model = "enum Task = {ab, AB}; param length[Task]: int = 0; output x = length;";
    assert_says(&run(model, TABLE, "t.csv", b"Task,length\nAb,1", "text"), 2, &["`ab` or `AB`"]);
}

#[test]
fn what_is_skipped_or_doubtful_gets_a_warning() {
    let misspelt = run(TASKS, TABLE, "t.csv", b"Task,length,hourly_rat\na,1,2", "text");
    assert_says(&misspelt, 0, &["nothing reads", "`hourly_rate`"]);
    let noted = run(TASKS, TABLE, "t.csv", b"Task,length\na,1\n\nSource: the office", "text");
    assert_says(&noted, 2, &["like a note"]);
    let model = "enum Town; param x: list of (Town, Town); output x = x;";
    assert_says(&run(model, ONE, "t.csv", b"from,to\nyork,hull", "text"), 0, &["taken for a header"]);
}

#[test]
fn other_formats_are_told_what_to_do() {
    for name in ["t.xlsx", "t.csv"] {
        assert_says(&run(TASKS, TABLE, name, b"PK\x03\x04\x14\0", "text"), 2, &["workbook", "CSV"]);
    }
    assert_says(&run(TASKS, TABLE, "t.dzn", b"length = [1];", "text"), 2, &["MiniZinc", "JSON"]);
}

#[test]
fn a_file_for_one_parameter_is_read_by_its_type() {
    for (declarations, text, expected) in [
        ("param x[1..3, 1..2]: int = 0", "1,\n,\n,2\n", json!([[1, 0], [0, 0], [0, 2]])),
        ("param x[1..2, 1..2]: int", "My grid\n\n1,2\n,\n3,4\n", json!([[1, 2], [3, 4]])),
        ("param x[1..3]: int = 0", ",4,\n", json!([0, 4, 0])),
        ("param x[1..3]: int = 0", "x\n1\n\n3\n", json!([1, 0, 3])),
        ("enum A; param x[A]: int", "item,kg\na,1\nb,2\n", json!({"a": 1, "b": 2})),
        ("enum A; param x[A, 1..2]: int", "Plan, draft\nA,2,1\na,5,6\n", json!({"a": [6, 5]})),
        ("enum A; param x[1..1, 1..2]: A", ",2,1\n1,p,q\n", json!([["q", "p"]])),
        (
            "enum A = {mary_ann, bo}; param x[1..2]: set of A",
            "Mary Ann\nbo mary_ann\n",
            json!([["mary_ann"], ["mary_ann", "bo"]]),
        ),
        ("param x: list of list of int", "1,2\n3\n", json!([[1, 2], [3]])),
        ("enum A; param x: list of (A, A)", "a,b\nB,c\n", json!([["a", "b"], ["b", "c"]])),
        ("enum A = {a, b}; param x: list of (A, A)", "a,b\n", json!([["a", "b"]])),
        ("enum A; param x: list of (A, int)", "Roads\nto,km,note\na,1,wet\n", json!([["a", 1]])),
    ] {
        let model = format!("{declarations}; output x = x;");
        assert_eq!(value(&model, ONE, "x.csv", text.as_bytes()), expected, "{model}");
    }
}

#[test]
fn a_faulty_first_row_is_not_skipped() {
    for (declarations, text, cause) in [
        ("enum A; param x: list of (A, int)", "to,km\na,five\nb,2\n", "five"),
        ("enum A = {ann, bob}; param x: list of (A, A)", "ann,bbo\nbob,ann\n", "bbo"),
        ("param x: list of int", "n/a\n2\n", "n/a"),
        ("param x[1..2]: real", "1,5\n2,5\n", "one row or one column"),
        ("param x[1..2, 1..2]: int = 0", "1,2,3\n4,5,6\n", "2 by 2"),
    ] {
        let model = format!("{declarations}; output x = x;");
        assert_says(&run(&model, ONE, "x.csv", text.as_bytes(), "text"), 2, &[cause]);
    }
}
