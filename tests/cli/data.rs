//! Data files as people save them: each gives the right value, or a message that names the cause.

use serde_json::{Value, json};

use crate::run::{Run, assert_has, command, cspc_reading, finish};

const TASKS: &str = "enum Task; param length[Task]: int; param hourly_rate[Task]: real = 0.5;
    output x = [(t, length[t], hourly_rate[t]) for t in Task];";
const TABLE: &str = "--data t.csv";
const ONE: &str = "-D x=@t.csv";

/// Runs in a folder that holds the model and the file.
fn run_with(model: &str, arguments: &str, name: &str, content: &[u8]) -> Run {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("m.csp"), model).unwrap();
    std::fs::write(folder.path().join(name), content).unwrap();
    let mut command = command(arguments);
    command.current_dir(folder.path());
    finish(command, "")
}

/// The output `x`, or else the first error as `code at line: message`. Without an output, `x` is shown.
fn read(model: &str, option: &str, content: impl AsRef<[u8]>) -> Result<Value, String> {
    let model = if model.contains("output") { model.to_owned() } else { format!("{model}; output x = x;") };
    let name = option.rsplit([' ', '@']).next().unwrap();
    let report =
        run_with(&model, &format!("solve m.csp {option} --format json"), name, content.as_ref()).json();
    let mut diagnostics = report["diagnostics"].as_array().into_iter().flatten();
    match diagnostics.find(|it| it["severity"] == "error") {
        Some(it) => Err(format!("{} at {}: {}", it["code"].as_str().unwrap(), it["line"], it["message"])),
        None => Ok(report["solutions"][0]["output"]["x"].clone()),
    }
}

/// Each case is a model, a file, and the value in JSON or the start of the error.
#[track_caller]
fn check(option: &str, cases: &[(&str, &str, &str)]) {
    let wrong = cases.iter().filter_map(|&(model, text, expected)| {
        let found = read(model, option, text);
        let is_right = match &found {
            Ok(value) => serde_json::from_str::<Value>(expected).is_ok_and(|expected| expected == *value),
            Err(error) => error.starts_with(expected),
        };
        (!is_right).then(|| format!("{model}: {text:?} gave {found:?}, not {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[track_caller]
fn assert_says(run: &Run, exit: i32, words: &[&str]) {
    assert_eq!(run.exit, Some(exit), "{words:?}: {}{}", run.stdout, run.stderr);
    assert!(words.iter().all(|word| run.stderr.contains(word)), "{words:?}: {}", run.stderr);
}

const CLEAN: &str = "Task,length,hourly_rate\ndécor,-3,1.5\ndry out,5,\n";
const CLEAN_VALUE: &str = r#"[["décor", -3, 1.5], ["dry out", 5, 0.5]]"#;

#[test]
fn ordinary_tables_give_the_clean_result() {
    let texts = [
        CLEAN,
        "sep=;\r\nTask;Length;Hourly Rate\r\ndécor;-3,0;1,5\r\ndry out;5;\r\n",
        "Task,length,hourly_rate,,\ndécor,-3,1.5,,\n,,,,\ndry out,5",
        ",Task,length,hourly_rate\n,décor,-3,1.5\n,dry out,5,\n",
        "Task,\"hourly\nrate\",length,note\ndécor, \"1.5\" ,-3,\"two\nlines\"\ndry out,,5\n",
        "Task\tlength\thourly\u{a0}rate\ndécor\u{a0}\t−3\t1.5\ndry\u{a0}out\t5\n",
        "Plan, spring, draft\nMade by;Ann\nTask;length;hourly_rate\ndécor;-3;1,5\ndry out;5;\n",
        "length\n\nTask,length,hourly_rate\ndécor,-3,1.5\nTask,length,hourly_rate\ndry out,5,\n",
        "```csv\nTask,length,hourly_rate\ndécor,-3,1.5\ndry out,5,\n```\n",
        "Lengths,id,Hourly rates,Tasks\n-3,7,1.5,décor\n5,9,,dry out\n",
        ",name,length,hourly_rate\n0,décor,-3.0,1.5\n1,dry out,5.0,\n",
        ",Unnamed: 0,name,length,hourly_rate\n0,0,décor,-3,1.5\n1,1,dry out,5,\n",
        "\"\",\"Task\",\"length\",\"hourly_rate\"\n\"1\",\"décor\",-3,1.5\n\"2\",\"dry out\",5,\n",
    ];
    check(TABLE, &texts.map(|text| (TASKS, text, CLEAN_VALUE)));
}

#[test]
fn doubtful_tables_are_refused_with_the_cause() {
    let cases = [
        ("Task,length\na,\"1,234\"", "csv-number at 2"),
        ("Task,length\na,1.000", "csv-number at 2"),
        ("Task;length;hourly_rate\na;1;1.234,5", "csv-number at 2"),
        ("Task;length;hourly_rate\na;1;1.234\nb;1;2,5", "csv-number at 2"),
        ("Task\tlength\thourly_rate\na\t1\t1,234", "csv-number at 2"),
        ("Task,length\na,2024-01-02", "csv-number at 2"),
        ("Task,length\na,12%", "csv-number at 2"),
        ("Task,length\na,1,234", "csv-extra-cell at 2"),
        ("Task,length\n\"a,1\nb,2", "csv-quote at 2"),
        ("Task,length\n\"a,1\n\"b\",2", "csv-quote at 2"),
        ("Task,length,Length\na,1,2", "given-twice at 1"),
        ("Task,length\na,1\nTOTAL:,1\nb,2", "csv-total at 3"),
        ("Task,length\na,1\na Total,1\nb,2", "csv-total at 3"),
        ("Task,length\n#REF!,1", "data-type at 2"),
        ("Task,lenght\na,1", "unknown-data-name at 1"),
        ("Task,length,hourly_rate (EUR)\na,1,2", "unknown-data-name at 1"),
        ("who,what\na,1", "csv-no-header at 1"),
        ("length,name\n1,a", "csv-layout at 1"),
        (",name,length\n3,a,1\n7,b,2", "csv-layout at 1"),
        ("a,1\nTask,length\nb,2", "csv-ambiguous at 1"),
        ("hourly_rate,3\nTask,length\nb,2", "csv-layout at 1"),
        ("Task,length\na,1\n\nSource: the office", "csv-ambiguous at 4"),
    ];
    check(TABLE, &cases.map(|(text, expected)| (TASKS, text, expected)));
}

#[test]
fn index_columns_are_found_by_name_and_else_by_position() {
    let weeks = "let Week = 1..2; let Day = 1..2; param x[Week, Day]: int = 0";
    let legs = "param x[from in 1..2, to in 1..2]: int = 0";
    let two = "enum A; enum B; param p[A]: int; param q[B]: int; output x = (p, q);";
    let shifts = "enum N; enum Shift; param shift: int = 1; param x[N, Shift]: int";
    let cases = [
        (weeks, "Days,Weeks,x\n2,1,30", "[[0, 30], [0, 0]]"),
        (weeks, "when,Week,x\n2,1,30", "[[0, 30], [0, 0]]"),
        (weeks, "id,when,Week,x\n1,2,1,30", "csv-layout at 1"),
        (legs, "x,to,from\n30,2,1", "[[0, 30], [0, 0]]"),
        ("param x[0..1]: int", ",note,x\n0,a,5\n1,b,6", r#"{"0": 5, "1": 6}"#),
        (shifts, "Shift,N,x\nlate,ann,2", r#"{"ann": {"late": 2}}"#),
    ];
    check(TABLE, &cases);
    check(ONE, &cases);
    check(
        TABLE,
        &[
            (two, "A,p,B,q\na,1,b,2\nc,3,,", r#"[{"a": 1, "c": 3}, {"b": 2}]"#),
            (two, "A,p,q\na,1,2", "csv-layout"),
        ],
    );
}

#[test]
fn settings_run_down_and_columns_run_across() {
    let model = r#"param budget: int = 5; param city: string = "none"; param value[1..1]: int = 0;
        output x = (budget, city, value);"#;
    let cases = [
        ("budget,100\ncity,New York", r#"[100, "New York", [0]]"#),
        ("budget,city\n100,New York", r#"[100, "New York", [0]]"#),
        ("My plan\nSetting,Value,Unit\nCity,York,\nBudget,100,EUR", r#"[100, "York", [0]]"#),
        (",0\nbudget,100\ncity,York", r#"[100, "York", [0]]"#),
        (",name,amount\n0,budget,100\n1,city,York", r#"[100, "York", [0]]"#),
        ("budget,\ncity,York", r#"[5, "York", [0]]"#),
        ("budget,100\nauthor,me", r#"[100, "none", [0]]"#),
        ("budget,note\n100,tight", r#"[100, "none", [0]]"#),
        ("budgte,100\ncity,York", "unknown-data-name at 1"),
        ("cty,York\nbudget,100", "unknown-data-name at 1"),
        ("budget,1,200\ncity,York", "csv-extra-cell at 1"),
        ("city,York\nauthor,me", "csv-ambiguous at 1"),
        ("budget,1\nbudget,2", "given-twice at 2"),
        ("budget,100\n\ni,value\n1,3", "csv-layout at 1"),
        ("i,value\n1,3\n\nbudget,100", "data-type at 4"),
    ];
    check(TABLE, &cases.map(|(text, expected)| (model, text, expected)));
}

#[test]
fn a_list_keeps_its_values_in_place() {
    let (list, names) = ("param x: list of int", "enum x; output x = [m for m in x];");
    let gaps = "param x[1..3]: int = 0";
    check(
        ONE,
        &[
            (list, "4,6,,\n", "[4, 6]"),
            (list, "x,4,6\n", "[4, 6]"),
            (list, "\nMy loads\nkg\n4\n6\n\n", "[4, 6]"),
            (list, ",0\n0,4\n1,6\n", "[4, 6]"),
            (list, "item,x\na,4\nb,6\n", "[4, 6]"),
            (list, "mon,tue\n4,6\n", "[4, 6]"),
            (list, ",4,6\n", "missing-element at 1"),
            (list, "4\n\n6\n", "missing-element at 2"),
            (list, "x\n4\n\"\"\n6\n", "missing-element at 3"),
            (list, "\"\"\n4\n6\n", "missing-element at 1"),
            (list, "n/a\n2\n", "data-type at 1"),
            (list, "l2\n2\n", "data-type at 1"),
            (list, "a,b,Total\n4,6,10\n", "csv-total at 1"),
            ("param x: set of int", "4\n\n6\n", "[4, 6]"),
            ("param x: list of real", "1.200\n950\n", "csv-number at 1"),
            ("param x: list of real", "1.200\n0.5\n", "[1.2, 0.5]"),
            ("param x: list of list of int", "1,2\n3\n", "[[1, 2], [3]]"),
            ("param x: list of list of int", "1,,2\n3\n", "missing-element at 1"),
            (names, "Name\nMary Ann\nbob\n", r#"["Mary Ann", "bob"]"#),
            (names, "'007\n'Mar 1\n't Hooft\n\"a;'=1\"\nb\n", r#"["007", "Mar 1", "'t Hooft", "a;=1", "b"]"#),
            (names, "Our staff\n\nann\nbob\n", "csv-ambiguous at 1"),
            (names, "ann\nx\nbob\n", "csv-ambiguous at 1"),
            (names, "ann\nbob\nTotal\n", "csv-total at 3"),
            (gaps, ",x\n0,4\n1,5\n2,6\n", "[4, 5, 6]"),
            ("param x: list of list of int", ",0,1\n0,5,6\n1,7,\n", "[[5, 6], [7]]"),
            ("param x: int = 1", "", "csv-layout"),
            (list, "id,job,x\n1,a,5\n2,Total,5\n", "csv-total at 3"),
            (gaps, ",4,\n", "[0, 4, 0]"),
            (gaps, "x\n1\n\n3\n", "[1, 0, 3]"),
            (gaps, "1\n\n2\n3\n", "[1, 2, 3]"),
            (gaps, "1,,2,3\n", "data-length at 1"),
        ],
    );
    check(TABLE, &[("param x: list of bool", "who,x\na,\nb,x\nc,\n", "[false, true, false]")]);
}

#[test]
fn a_first_row_is_skipped_only_if_it_cannot_be_data() {
    let (roads, pairs) = ("enum Town; param x: list of (Town, Town, int)", "enum A; param x: list of (A, A)");
    let (weights, coming) = ("enum Item; param x[Item]: int", "enum Guest; param x[Guest]: bool");
    check(
        ONE,
        &[
            (roads, "Roads\nfrom,to,km,note\na,b,1,wet\n", r#"[["a", "b", 1]]"#),
            (roads, "from,Town,km\na,b,1\n", r#"[["a", "b", 1]]"#),
            (roads, "km,Towns,Towns\n1,a,b\n", r#"[["a", "b", 1]]"#),
            (roads, ",0,1,2\n0,a,b,1\n", r#"[["a", "b", 1]]"#),
            (roads, "a,b,6o\nc,d,1\n", "data-type at 1"),
            (roads, "a,b,sixty\nb,d,1\n", "data-type at 1"),
            (roads, "a,b,\nc,d,1\n", "csv-ambiguous at 1"),
            (roads, "from,to,km\na,b,five\nc,d,2\n", "data-type at 2"),
            (pairs, "a,b\nB,c\n", r#"[["a", "b"], ["b", "c"]]"#),
            (pairs, "from,to\nyork,hull\n", "csv-ambiguous at 1"),
            (
                "enum A = {ann, bob}; param x: list of (A, A)",
                "ann,bbo\nbob,ann\n",
                "data-unknown-member at 1",
            ),
            (weights, "thing,kg\na,1\nb,2\n", r#"{"a": 1, "b": 2}"#),
            (weights, "a,1\n", r#"{"a": 1}"#),
            (weights, ",0\na,1\nb,2\n", r#"{"a": 1, "b": 2}"#),
            (weights, "a,b\n1,2\n", r#"{"a": 1, "b": 2}"#),
            (weights, ",a,b\n0,1,2\n", r#"{"a": 1, "b": 2}"#),
            (weights, "a,tbd\nb,2\n", "data-type at 1"),
            (weights, "Item,kg,price\na,1,2\nb,3,4\n", "csv-layout at 1"),
            (coming, "Guest,coming\nann,\nbob,x\n", r#"{"ann": false, "bob": true}"#),
            (coming, "ann,maybe\nbob,yes\n", "csv-ambiguous at 1"),
            (coming, "ann,\nbob,x\n", "csv-ambiguous at 1"),
            ("enum G = {ann, bob}; param x[G]: bool", "ann,\nbob,x\n", r#"{"ann": false, "bob": true}"#),
            ("param x[1..2]: real", "1,5\n2,5\n", "csv-layout at 1"),
            (weights, "Lee, Ann;3\nRoy, Bob;4\n", "csv-ambiguous at 1"),
        ],
    );
}

#[test]
fn a_header_that_is_one_cell_from_data_is_named_in_a_warning() {
    let run = |text: &str| {
        run_with(
            "enum Item; param x[Item]: int; output y = x;",
            "solve m.csp -D x=@t.csv",
            "t.csv",
            text.as_bytes(),
        )
    };
    assert_says(&run("ann,lots\nbob,3\n"), 0, &["`ann,lots` is skipped", "`Item,x`"]);
    assert!(!run("Item,kg\nbob,3\n").stderr.contains("skipped"));
}

#[test]
fn grids_and_rows_are_not_taken_for_each_other() {
    let (hours, clue) =
        ("enum Nurse; enum Ward; param x[Nurse, Ward]: int = 0", "param x[1..3, 1..2]: int = 0");
    let (both, square) = (r#"{"ann": {"e": 1, "w": 2}}"#, "param x[1..3, 1..3]: int = 0");
    let sparse = "param x[i in 1..2, j in i..2]: int = 0; output x = [x[1, 1], x[1, 2], x[2, 2]];";
    check(
        ONE,
        &[
            (hours, ",e,w\nann,1,2\n", both),
            (hours, "Plan, draft\nNurses \\ Wards,e,w\nann,1,2\n", both),
            ("enum Nurse; enum Ward = {e, w}; param x[Nurse, Ward]: int", "Nurses,e,w\nann,1,2\n", both),
            (hours, "Nurse,Room no,Hours worked\nann,101,3\n", "csv-ambiguous at 1"),
            (hours, "Nurse,Zimmer,Stunden\nann,101,3\nbob,102,4\n", "csv-ambiguous at 1"),
            (hours, "Ward \\ Nurse,ann\ne,1\nw,2\n", both),
            (hours, ",Nurse,e,w\n0,ann,1,2\n", "csv-ambiguous at 1"),
            (hours, ",Nurse,e,w,n\n0,ann,1,2,3\n", r#"{"ann": {"e": 1, "w": 2, "n": 3}}"#),
            (hours, "who,where,hours\nann,e,1\nann,w,2\n", both),
            (hours, ",Ward,Nurse,hours\n0,e,ann,1\n1,w,ann,2\n", both),
            (hours, "who,room,hours\nann,101,3\n", "csv-ambiguous at 1"),
            (hours, "Nurse,Ward no,hours\nann,101,3\n", "csv-ambiguous at 1"),
            (hours, "Ward,e,w,n\nNurse,,,\nann,1,2,3\n", "csv-layout"),
            (
                "enum N; enum Day; enum S; param x[N, Day]: S",
                ",a,b,c\nn,day,day,day\n",
                r#"{"n": {"a": "day", "b": "day", "c": "day"}}"#,
            ),
            (hours, "1,2,3\n4,5,6\n", "csv-layout at 1"),
            (hours, ",e,All\nann,1,1\nAll,1,1\n", "csv-total at 3"),
            (clue, "1,\n,\n,2\n", "[[1, 0], [0, 0], [0, 2]]"),
            (clue, "My grid\n\n1,2\n,\n3,4\n5,6\n", "[[1, 2], [3, 4], [5, 6]]"),
            (clue, ",a,b\n0,1,2\n1,3,4\n2,5,6\n", "[[1, 2], [3, 4], [5, 6]]"),
            (clue, "from,to,km\n1,2,50\n", "[[0, 50], [0, 0], [0, 0]]"),
            (clue, "1,2,3\n4,5,6\n", "csv-layout at 1"),
            (square, "1,2,5\n2,3,7\n3,1,9\n", "[[1, 2, 5], [2, 3, 7], [3, 1, 9]]"),
            (square, "from,to,km\n1,2,5\n2,3,7\n3,1,9\n", "csv-ambiguous at 1"),
            (sparse, "1,2,30\n2,2,40\n", "[0, 30, 40]"),
            (sparse, ",1,2\n1,20,30\n2,,40\n", "[20, 30, 40]"),
            ("enum A; param x[1..1, 1..2]: A", ",2,1\n1,p,q\n", r#"[["q", "p"]]"#),
        ],
    );
}

#[test]
fn a_cell_is_split_only_where_it_stands_for_several_values() {
    let (team, numbers) = ("enum P; param x[1..2]: set of P = {}", "param x[1..1]: list of int");
    check(
        TABLE,
        &[
            (team, "i,x\n1,Mary Ann\n2,Bob;Cy\n", r#"[["Mary Ann"], ["Bob", "Cy"]]"#),
            (team, "i,x\n1,\"['Lee, Ann', \"\"O'Hara\"\"]\"\n2,set()\n", r#"[["Lee, Ann", "O'Hara"], []]"#),
            (team, "i,x\n1,Ann Bob\n", "data-ambiguous-name at 2"),
            (
                "enum P = {mary_ann, bo}; param x[1..2]: set of P",
                "i,x\n1,Mary Ann\n2,bo mary_ann\n",
                r#"[["mary_ann"], ["mary_ann", "bo"]]"#,
            ),
            ("param x[1..1]: list of string", "i,x\n1,New York\n", r#"[["New York"]]"#),
            (
                "param x[1..1]: list of (int, string)",
                "i,x\n1,\"[(1, 'a b'), (2, 'c')]\"\n",
                r#"[[[1, "a b"], [2, "c"]]]"#,
            ),
            ("param x[1..1]: list of real", "i;x\n1;0,5 1,5\n", "[[0.5, 1.5]]"),
            (numbers, "i,x\n1,\"101,102 7\"\n", "[[101, 102, 7]]"),
            (numbers, "i,x\n1,\"1,200\"\n", "csv-number at 2"),
            (numbers, "i,x\n1,4||6\n", "missing-element at 2"),
        ],
    );
}

#[test]
fn a_rare_name_beside_a_frequent_one_is_a_slip() {
    let towns = "enum Town; param x: list of Town";
    check(
        "-D x=@t.json",
        &[
            (towns, "[\"York\", \"York\",\n\"Yrok\"]", "data-misspelt-member at 2"),
            (
                "enum Town = {Yrok, ...}; param x: list of Town",
                r#"["York", "York", "Yrok"]"#,
                r#"["York", "York", "Yrok"]"#,
            ),
            (towns, r#"["room1", "room1", "room2", "room12"]"#, r#"["room1", "room1", "room2", "room12"]"#),
            (towns, r#"["Ward A", "Ward A", "Ward B"]"#, r#"["Ward A", "Ward A", "Ward B"]"#),
        ],
    );
    let long = "enum N; param x[N, 1..3]: int = 0";
    check(TABLE, &[(long, "N,day,x\nMary,1,1\nMary,2,1\nMray,3,1\n", "data-misspelt-member at 4")]);
}

#[test]
fn bytes_are_utf8_unless_a_mark_or_the_option_says_otherwise() {
    let expected = Ok(serde_json::from_str::<Value>(CLEAN_VALUE).unwrap());
    let legacy: Vec<_> = CLEAN.chars().map(|character| character as u8).collect();
    let wide: Vec<_> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(TASKS, "--encoding windows-1252 --data t.csv", &legacy), expected);
    assert_eq!(read(TASKS, "--encoding windows-1252 --data t.csv", &wide), expected);
    assert_says(&run_with(TASKS, "check m.csp --data t.csv", "t.csv", &legacy), 2, &[":2:2", "--encoding"]);
    assert_says(&run_with(TASKS, "check m.csp --encoding klingon", "t.csv", b""), 2, &["windows-1252"]);
}

#[test]
fn the_extension_or_the_option_tells_the_format() {
    for option in ["--data T.CSV", "--data t.tsv", "--data t.txt", "--data-format csv --data t"] {
        check(option, &[(TASKS, CLEAN, CLEAN_VALUE)]);
    }
    for (name, code) in [("t", "unknown-format"), ("t.xlsx", "broken-workbook"), ("t.dzn", "dzn-file")] {
        check(&format!("--data {name}"), &[(TASKS, CLEAN, code)]);
    }
    let piped = |flags| cspc_reading(&format!("solve examples/queens.csp --data - --count {flags}"), "n,6");
    assert_has(&piped("--data-format csv --format json").json(), json!({"count": 4}));
    assert_says(&piped(""), 2, &["--data-format"]);
}

#[test]
fn files_of_other_tools_are_named() {
    for name in ["a.cfn", "a.WCNF", "a.mzn"] {
        assert_says(&run_with("", &format!("solve {name}"), name, b"p wcnf"), 2, &["is not a model"]);
    }
    let folder = tempfile::tempdir().unwrap();
    let network = folder.path().join("coin.uai");
    std::fs::write(&network, "MARKOV 1 2 1 1 0 2 0.8 0.2\n").unwrap();
    std::fs::write(folder.path().join("coin.uai.evid"), "1 0 1\n").unwrap();
    assert_says(&cspc_reading(&format!("solve {}", network.display()), ""), 0, &["unread-evidence"]);
}

#[test]
fn check_shows_what_was_read() {
    let model = format!("param days: set of int; param rate: int = 2; {TASKS}");
    let run = |format| {
        let arguments = format!("check m.csp --data t.csv -D days=1..1000000000 --format {format}");
        run_with(&model, &arguments, "t.csv", CLEAN.as_bytes())
    };
    let data = json!({
        "days": {"source": "-D", "size": 1_000_000_000},
        "rate": {"source": "default", "size": 1, "first": ["2"]},
        "Task": {"source": "t.csv", "size": 2},
        "length": {"source": "t.csv", "size": 2, "first": ["-3", "5"]},
    });
    assert_has(&run("json").json(), json!({"status": "ok", "data": data}));
    let text = run("text").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("days -D 1000000000 1, 2, 3, 4, 5, ... rate default 1 2"), "{text}");
}
