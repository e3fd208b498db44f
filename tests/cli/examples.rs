//! Each bundled example, against an answer that was found by brute force or by another solver.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::run::{assert_has, cspc, solve_json};

fn answer(name: &str, flags: &str) -> Value {
    let report = solve_json(&cspc(&format!("example {name}")).stdout, flags);
    assert_eq!(report.get("diagnostics"), None);
    report
}

#[test]
fn every_example_is_bundled_and_listed() {
    let list = cspc("example").stdout;
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let models: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "csp")).collect();
    assert_eq!(list.lines().count(), models.len());
    for path in models {
        let name = path.file_stem().unwrap().to_str().unwrap();
        assert_eq!(cspc(&format!("example {name}")).stdout, fs::read_to_string(&path).unwrap());
    }
    assert_eq!(cspc("example kings").exit, Some(2));
}

#[test]
fn queens() {
    assert_has(&answer("queens", ""), json!({"count": 92, "complete": true}));
    assert_has(
        &answer("queens", "--ac3")["solutions"][0],
        json!({"values": {"queen": [1, 5, 8, 6, 3, 7, 2, 4]}}),
    );
}

#[test]
fn map_colouring() {
    assert_has(&answer("map_colouring", "--count"), json!({"count": 4608}));
    assert_has(&answer("map_colouring", ""), json!({"status": "satisfiable"}));
    assert_has(&answer("map_colouring", "-D palette=red..blue"), json!({"status": "unsatisfiable"}));
}

#[test]
fn sudoku() {
    let rows = "365897241 784152639 192346587 547283196 639514872 218769354 873421965 426935718 951678423";
    let cells: Vec<Vec<u8>> =
        rows.split(' ').map(|row| row.bytes().map(|digit| digit - b'0').collect()).collect();
    assert_has(&answer("sudoku", "--all"), json!({"solutions": [{"values": {"cell": cells}}]}));
    let stats = json!({"operations": 90, "first_solution_operations": 88});
    assert_has(&answer("sudoku", "--count --ac3"), json!({"count": 1, "stats": stats}));
}

#[test]
fn send_more() {
    let digits = json!({"S": 9, "E": 5, "N": 6, "D": 7, "M": 1, "O": 0, "R": 8, "Y": 2});
    assert_has(&answer("send_more", ""), json!({"complete": true, "solutions": [{"values": digits}]}));
}

#[test]
fn zebra() {
    let output = json!({"drinks_water": "Norwegian", "owns_zebra": "Japanese"});
    assert_has(&answer("zebra", ""), json!({"complete": true, "solutions": [{"output": output}]}));
}

#[test]
fn courses() {
    let report = answer("courses", "--all");
    let term = json!({
        "programming": "autumn", "algebra": "winter", "statistics": "autumn", "algorithms": "never",
        "databases": "winter", "learning": "spring", "graphics": "spring",
    });
    assert_has(&report, json!({"status": "optimal", "solutions": [{"values": {"term": term}}]}));
    assert!((report["weight"].as_f64().unwrap() - 20.16).abs() < 1e-9);
}

#[test]
fn knapsack() {
    let packed = ["tent", "stove", "blanket", "camera", "lantern", "kettle", "map"];
    assert_has(
        &answer("knapsack", "--all"),
        json!({"objective": [330], "solutions": [{"output": {"packed": packed}}]}),
    );
}

#[test]
fn job_shop() {
    assert_has(&answer("job_shop", "--all"), json!({"status": "optimal", "objective": [9], "count": 36}));
}

#[test]
fn roster() {
    assert_has(&answer("roster", "--all"), json!({"status": "optimal", "objective": [5], "count": 3}));
}

#[test]
fn denoise() {
    let report = answer("denoise", "");
    assert_has(&report, json!({"status": "optimal"}));
    assert_eq!(report["solutions"][0]["output"]["after"][2], ".##########.");
    assert!((report["log10_weight"].as_f64().unwrap() - 59.4586).abs() < 1e-4);
    let trusting = &answer("denoise", "-D smoothness=1.2")["solutions"][0]["output"];
    assert_eq!(trusting["after"], trusting["before"]);
}

#[test]
fn routes_and_orders() {
    for (name, optimum) in [("deliveries", 192), ("pickup_delivery", 136), ("set_ups", 135)] {
        assert_has(&answer(name, ""), json!({"status": "optimal", "objective": [optimum]}));
    }
}

#[test]
fn bin_packing() {
    assert_has(&answer("bin_packing", ""), json!({"status": "optimal", "objective": [4]}));
}

#[test]
fn golfers() {
    assert_has(&answer("golfers", ""), json!({"status": "satisfiable"}));
    assert_has(&answer("golfers", "--count -D groups=2 -D group_size=2 -D weeks=3"), json!({"count": 48}));
}

#[test]
fn crossword() {
    // The second filling is the first one turned over its diagonal.
    assert_has(&answer("crossword", "--count"), json!({"count": 2}));
}

#[test]
fn nonogram() {
    let picture = [".##.##.", "#######", "#######", ".#####.", "..###..", "...#..."];
    assert_has(&answer("nonogram", "--all"), json!({"solutions": [{"output": {"picture": picture}}]}));
}

#[test]
fn hitori() {
    let shaded = ["#2#53", "2314#", "#1#35", "1#5#2", "54321"];
    assert_has(&answer("hitori", "--all"), json!({"solutions": [{"output": {"answer": shaded}}]}));
}

#[test]
fn knights_tour() {
    let report = answer("knights_tour", "");
    let rows: Vec<Vec<usize>> =
        serde_json::from_value(report["solutions"][0]["output"]["move"].clone()).unwrap();
    let moves = rows.concat();
    let square = |number| moves.iter().position(|&it| it == number).unwrap();
    for number in 1..=36 {
        let (a, b) = (square(number), square(number % 36 + 1));
        assert_eq!((a / 6).abs_diff(b / 6) * (a % 6).abs_diff(b % 6), 2, "{rows:?}");
    }
    assert_has(&answer("knights_tour", "-D n=4"), json!({"status": "unsatisfiable"}));
}

#[test]
fn magic_square() {
    assert_has(&answer("magic_square", "--count -D n=3"), json!({"count": 8}));
}

#[test]
fn pentominoes() {
    // Two tilings, each in four orientations.
    assert_has(&answer("pentominoes", "--count"), json!({"count": 8}));
}

#[test]
fn golomb() {
    assert_has(&answer("golomb", ""), json!({"status": "optimal", "objective": [25]}));
}

#[test]
fn alarm_and_minesweeper() {
    let marginals = |name| cspc(&format!("marginals examples/{name}.csp --format json")).json();
    let is_near = |found: &Value, expected: f64| (found.as_f64().unwrap() - expected).abs() < 1e-9;
    assert!(is_near(&marginals("alarm")["marginals"]["burglary"]["true"], 0.284_171_835));
    let field = marginals("minesweeper");
    assert!(is_near(&field["log10_total"], 192_f64.log10()));
    assert!(is_near(&field["marginals"]["mine"][0][2]["true"], 120.0 / 192.0));
    assert!(is_near(&field["marginals"]["mine"][3][0]["true"], 66.0 / 192.0));
}
