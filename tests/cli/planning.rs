//! Workbooks in and out, what-if options, and planning again.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::{Format, Workbook, Worksheet};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::run::{Run, assert_has, command, finish};

struct Desk(TempDir);

impl Desk {
    fn with(model: &str) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.save("model.csp", model);
        desk
    }

    fn save(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// A cell is a number if it reads as one.
    fn save_sheet(&self, name: &str, rows: &[&[&str]], finish: impl FnOnce(&mut Worksheet)) {
        let mut book = Workbook::new();
        let sheet = book.add_worksheet().set_name(name).unwrap();
        for (cells, row) in rows.iter().zip(0..) {
            for (text, column) in cells.iter().zip(0..) {
                match text.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number),
                    Err(_) => sheet.write(row, column, *text),
                }
                .unwrap();
            }
        }
        finish(sheet);
        self.save("book.xlsx", book.save_to_buffer().unwrap());
    }

    /// `|` separates arguments that hold spaces from the rest.
    fn run(&self, arguments: &str) -> Run {
        let mut parts = arguments.split('|');
        let mut command = command(parts.next().unwrap());
        command.args(parts).current_dir(self.0.path());
        finish(command, "")
    }

    fn json(&self, arguments: &str) -> Value {
        self.run(&format!("{arguments}|--format=json")).json()
    }
}

const AWKWARD: &str = r#"
enum Name; enum Task = {total, mon};
let Days = date("2027-03-01")..date("2027-03-02");
var who[Days, Task]: Name;
var task[Task]: Task;
var at: time("25:00")..time("25:30");
var met[0..1, 0..1]: datetime("1899-12-31 23:59")..datetime("1900-03-01 00:00");
var History: 2 ^ 60..2 ^ 60 + 1;
var history[1..2, Task, Days]: bool;
var a_name_that_is_longer_than_any_sheet_may_have[i in 1..3, j in i..3]: -1..1;
var team[1..2]: set of Name;
var queue: sequence of Name;
var nobody: set of 1..3;
constraint all_different(who) and partition(team) and size(team[1]) == 3 and size(queue) == 5 and size(nobody) == 0;
constraint task[total] == mon and at > "25:29" and sum(m - "1900-01-01" for m in met) == 90000 and History > 2 ^ 60;
constraint count(history) == 3 and sum(a_name_that_is_longer_than_any_sheet_may_have) == 1;
output at = (name: "=1+1", share: 1 / 8);
"#;

#[test]
fn a_result_workbook_is_typed_and_reads_back_whole() {
    let desk = Desk::with(AWKWARD);
    desk.save("names.json", r#"{"Name": ["=1+1", "007", "Lee, Ann", "'t Hooft", "TRUE"]}"#);
    let solved = desk.json("solve model.csp --data names.json -o plan.xlsx");
    let again = desk.json("solve model.csp --data names.json --near plan.xlsx --max-changes 0");
    assert_has(&again["solutions"][0], json!({"values": solved["solutions"][0]["values"], "changes": []}));
    assert_eq!(
        desk.json("verify model.csp plan.xlsx --data names.json"),
        json!({"status": "valid", "violated": []})
    );

    let mut book = Xlsx::new(Cursor::new(desk.read("plan.xlsx"))).unwrap();
    assert_eq!(book.sheet_names()[..3], ["Summary", "at (2)", "who"]);
    let output = book.worksheet_range("at (2)").unwrap();
    assert_eq!([&output[(1, 0)], &output[(1, 1)]], [&Data::String("=1+1".into()), &Data::Float(0.125)]);
    assert!(book.worksheet_formula("at (2)").unwrap().is_empty());
    assert!(
        matches!(book.worksheet_range("who").unwrap()[(1, 0)], Data::DateTime(it) if it.as_f64() == 46447.0)
    );
}

#[test]
fn a_plan_that_is_edited_by_hand_is_judged() {
    let desk = Desk::with("enum Day = {mon, tue}; var hours[Day]: 0..8; constraint week: sum(hours) <= 12;");
    desk.save_sheet("Hours", &[&["Day", "hours"], &["mon", "8"], &["tue", "5"]], |_| {});
    assert_has(
        &desk.json("verify model.csp book.xlsx"),
        json!({"status": "invalid", "violated": [{"name": "week"}]}),
    );
    desk.save_sheet("Hours", &[&["Day", "hours"], &["mon", "8"], &["tue", "lots"]], |_| {});
    assert_has(
        &desk.json("verify model.csp book.xlsx"),
        json!({"diagnostics": [{"sheet": "Hours", "cell": "B3"}]}),
    );
}

#[test]
fn a_merged_cell_counts_in_each_of_its_places_unless_it_is_a_title() {
    let desk = Desk::with("enum Job; param hours[Job]: int = 0; output hours = hours;");
    desk.save_sheet("Sheet1", &[&[], &["Job", "hours"], &["dig"], &["pour"]], |sheet| {
        sheet.merge_range(0, 0, 0, 1, "Spring", &Format::new()).unwrap();
        sheet.merge_range(2, 1, 3, 1, "3", &Format::new()).unwrap();
    });
    let output = json!({"hours": {"dig": 3, "pour": 3}});
    assert_has(&desk.json("solve model.csp --data book.xlsx"), json!({"solutions": [{"output": output}]}));
    assert_has(
        &desk.json("solve model.csp --data book.xlsx -D hours[pour]=1")["solutions"][0]["output"],
        json!({"hours": {"pour": 1}}),
    );
}

#[test]
fn a_workbook_past_a_limit_is_refused() {
    let desk = Desk::with("param n: int; output n = n;");
    let refusal = || desk.json("solve model.csp --data book.xlsx")["diagnostics"][0]["message"].to_string();
    desk.save_sheet("n", &[&["3"]], |sheet| drop(sheet.write(1_048_575, 16_383, "stray")));
    assert!(refusal().contains("limit of 20,000,000 cells"), "{}", refusal());

    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file("xl/workbook.xml", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(b"<workbook/>").unwrap();
    let mut bytes = archive.finish().unwrap().into_inner();
    let directory = bytes.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(1_u32 << 30).to_le_bytes());
    desk.save("book.xlsx", bytes);
    assert!(refusal().contains("limit of 512 MiB"), "{}", refusal());
}

#[test]
fn each_column_settles_its_own_order_of_day_and_month() {
    let desk = Desk::with("param trips: list of (out: date, back: date); output first = trips[1];");
    let first = |rows: &str| {
        desk.save("trips.csv", format!("out,back\n{}{rows}", "3/1/2027,3/1/2027\n".repeat(30)));
        desk.json("solve model.csp -D trips=@trips.csv")
    };
    let read = json!({"first": {"out": "2027-03-01", "back": "2027-01-03"}});
    assert_has(&first("3/15/2027,15/3/2027"), json!({"solutions": [{"output": read}]}));
    for unsettled in ["3/15/2027,2027-03-15", "3/15/2027,15/3/2027\n15/3/2027,15/3/2027"] {
        assert_has(&first(unsettled)["diagnostics"][0], json!({"code": "invalid-date", "line": 2}));
    }
}

#[test]
fn a_member_that_has_left_counts_as_a_change() {
    let desk = Desk::with(
        "enum Nurse = {ann, bob}; var duty[1..2]: Nurse; var team: set of Nurse; constraint size(team) == 2 and duty[1] != duty[2];",
    );
    desk.save("plan.json", r#"{"duty": ["zed", "ann"], "team": ["ann"]}"#);
    let changes = json!([{"variable": "duty[1]", "from": "zed", "to": "bob"}, {"variable": "team", "from": ["ann"], "to": ["ann", "bob"]}]);
    assert_has(
        &desk.json("solve model.csp --near plan.json"),
        json!({"status": "optimal", "solutions": [{"changes": changes}]}),
    );
    assert_has(
        &desk.json("solve model.csp --near plan.json --max-changes 1"),
        json!({"status": "unsatisfiable"}),
    );
}

#[test]
fn the_result_file_replaces_no_file_that_was_read() {
    let desk = Desk::with("include \"rules.txt\";");
    desk.save("rules.txt", "var x: 1..2; minimize x;");
    desk.save("plan.json", "{\"x\": 2}");
    for (flags, name) in
        [("", "rules.txt"), ("--near plan.json", "plan.json"), ("--hint plan.json", "plan.json")]
    {
        let before = desk.read(name);
        assert_has(
            &desk.json(&format!("solve model.csp {flags} -o {name}")),
            json!({"diagnostics": [{"code": "unwritable-output"}]}),
        );
        assert_eq!(desk.read(name), before);
    }
    desk.run("solve model.csp -o plan.json");
    assert_has(&serde_json::from_slice(&desk.read("plan.json")).unwrap(), json!({"objective": [1]}));
    assert_eq!(fs::read_dir(desk.0.path()).unwrap().count(), 3);
}

#[test]
fn shards_with_exact_objectives_merge_to_the_whole_answer() {
    let desk = Desk::with(
        "var x, y: 1..6; var d: date(\"2027-03-01\")..date(\"2027-03-04\"); constraint x + y >= 7; minimize x / 3 + 0.5 * y; maximize d;",
    );
    for index in 1..=3 {
        desk.run(&format!("solve model.csp --shard {index}/3 -o {index}.json"));
    }
    assert_has(
        &desk.json("merge 1.json 2.json 3.json"),
        json!({"status": "optimal", "objective": [2.5, "2027-03-04"]}),
    );
}

#[test]
fn a_price_that_is_a_real_may_follow_the_objective() {
    let desk = Desk::with(
        "var x: 1..2; minimize penalty(a) div 2; minimize penalty(); prefer a: x == 1 penalty 3; prefer b: x == 2 penalty 0.25;",
    );
    let lines = desk.run("solve model.csp --format jsonl").json_lines();
    assert!(
        lines[0]["seconds"].is_f64() && lines[0]["bound"].is_i64() && lines[0]["method"].is_string(),
        "{}",
        lines[0]
    );
    assert_has(
        &lines[lines.len() - 2],
        json!({"objective": [0, 0.25], "penalties": {"a": 0, "b": 0.25}, "broken": [{"penalty": 0.25}]}),
    );
}

#[test]
fn the_bundled_workbook_is_the_example_file() {
    let output = command("example ward.xlsx").output().unwrap();
    assert_eq!(
        output.stdout,
        fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/ward.xlsx")).unwrap()
    );
}
