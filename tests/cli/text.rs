//! The report for people.

use crate::run::{cspc, solve};

/// The text of the only solution, without the summary.
fn shown(model: &str) -> String {
    let run = solve(model, "");
    run.stdout.split_once("\n\n").unwrap_or_else(|| panic!("{}", run.stderr)).0.to_owned()
}

#[test]
fn queens_are_drawn_and_then_summed_up() {
    let run = cspc("solve examples/queens.csp --ac3");
    assert!(run.stdout.starts_with("Solution 1\nQ.......\n....Q...\n"), "{}", run.stdout);
    assert!(run.stdout.ends_with("\n\n92 solutions, 769 operations, 21 to the first\n"), "{}", run.stdout);
    assert_eq!((run.stdout.matches('Q').count(), run.stderr.as_str()), (92 * 8, ""));
}

#[test]
fn every_variable_is_shown_if_there_is_no_output() {
    let model = "enum Side = {left, right};
        var x: 4..4; var list[i in 1..3]: i..i; var by[Side]: 1..1; var sparse[i in 9..10, j in i..10]: j..j;";
    let expected = "x = 4\nlist = [1, 2, 3]\nby:\n  left   1\n  right  1\nsparse:\n   9   9   9\n   9  10  10\n  10  10  10";
    assert_eq!(shown(model), expected);
}

#[test]
fn an_output_of_strings_keeps_its_labels_unless_it_is_a_list() {
    let model =
        r#"enum Side = {left, right}; output a[s in Side] = " {s}|"; output b = [" {s}|" for s in Side];"#;
    assert_eq!(shown(model), "a:\n  left    left|\n  right   right|\nb:\n left|\n right|");
}

#[test]
fn tables_are_aligned_by_display_width() {
    let model = "enum City = {東京, Oslo}; output t[c in City, d in 1..2] = ord(c) * 7 * d;";
    assert_eq!(shown(model), "t:\n         1   2\n  東京   7  14\n  Oslo  14  28");
}

#[test]
fn more_dimensions_give_several_tables() {
    let expected = "t[1, _, _]:\n     1\n  0  1\nt[2, _, _]:\n     1\n  0  2";
    assert_eq!(shown("output t[a in 1..2, b in 0..0, c in 1..1] = a;"), expected);
}

#[test]
fn broken_preferences_follow_the_values() {
    let model = "var x: 0..0;\nfor i in 1..1 { prefer high: x > i penalty 4; }";
    assert_eq!(shown(model), "x = 0\nBroken preferences:\n  high, i = 1 (line 2): penalty 4");
}

#[test]
fn statistics_come_on_request() {
    let has_engine =
        |flags| solve("var x: bool;", flags).stdout.lines().any(|line| line.starts_with("engine"));
    assert_eq!((has_engine(""), has_engine("--stats")), (false, true));
}

#[test]
fn an_error_shows_its_line_on_standard_error() {
    let run = solve("var height: 1..3;\nconstraint heigth > 1;", "");
    assert_eq!(run.stdout, "");
    assert!(
        run.stderr.contains("<stdin>:2:12") && run.stderr.contains("constraint heigth > 1;"),
        "{}",
        run.stderr
    );
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let text = "\"\u{1b}[2J\u{9b}\u{202e}\"";
    let sound =
        format!("var s: {{{text}}}; output a = s; output b = [s]; output c[i in {{{text}}}, j in 1..1] = s;");
    let faulty = format!("require false, {text};");
    for (model, exit) in [(sound, 0), (faulty, 2)] {
        for format in ["text", "json"] {
            let run = solve(&model, &format!("--format {format}"));
            let all = run.stdout + &run.stderr;
            assert_eq!(run.exit, Some(exit), "{all}");
            assert!(all.contains("[2J") && !all.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{all:?}");
        }
    }
}
