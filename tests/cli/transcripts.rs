//! Runs the `console` blocks of the README and the manual, and compares what they print with the page.
//!
//! A block that follows the words "as `NAME`:" is saved under that name. A line `...` stands for any lines.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::run::finish;

#[test]
fn the_readme_shows_what_its_commands_print() {
    follow("README.md");
}

#[test]
fn the_tutorial_shows_what_its_commands_print() {
    follow("docs/tutorial.md");
}

#[test]
fn the_page_on_scaling_shows_what_its_commands_print() {
    follow("docs/scaling.md");
}

#[test]
fn only_times_and_elided_lines_may_differ() {
    let matches = |shown, printed| fits(&masked(shown), &masked(printed));
    assert!(matches("a\n...\nplain 7   1.5 ms", "a\nb\nc\nplain 7  10.0 ms\n"));
    assert!(!matches("plain 7  1.5 ms", "plain 8  1.5 ms"));
    assert!(!matches("a\n...\nc", "a\nc\nd"));
    assert!(!matches("a", "  a") && !matches("", "a"));
}

fn follow(page: &str) {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap();
    let (folder, mut commands) = (tempfile::tempdir().unwrap(), 0);
    for pair in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        if let Some((_, name)) = pair[0].trim_end().strip_suffix("`:").and_then(|it| it.rsplit_once("as `")) {
            fs::write(folder.path().join(name), block).unwrap();
        } else if language == "console" {
            for step in block.strip_prefix("$ ").unwrap().split("\n$ ") {
                let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
                let printed = in_shell(line, folder.path());
                assert!(fits(&masked(shown), &masked(&printed)), "{page}: `{line}` prints\n{printed}");
                commands += 1;
            }
        }
    }
    assert!(commands > 0);
}

/// Standard output and standard error together, as a terminal shows them.
fn in_shell(line: &str, folder: &Path) -> String {
    let mut shell = Command::new("sh");
    let script = format!("cspc() {{ \"$CSPC\" \"$@\"; }}; exec 2>&1; {line}");
    shell.args(["-c", &script]).env("CSPC", env!("CARGO_BIN_EXE_cspc")).current_dir(folder);
    finish(shell, "").stdout
}

/// The lines, without a closing time or its heading, and without the padding that depends on it.
fn masked(text: &str) -> Vec<&str> {
    let is_time = |character: char| character.is_ascii_digit() || character == '.';
    let lines = text.trim_end().lines().map(|line| match line.strip_suffix(" ms") {
        Some(rest) => rest.trim_end_matches(is_time),
        None => line.strip_suffix("  time").unwrap_or(line),
    });
    lines.map(str::trim_end).collect()
}

fn fits(shown: &[&str], printed: &[&str]) -> bool {
    match shown {
        [] => printed.is_empty(),
        ["...", rest @ ..] => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        [line, rest @ ..] => printed.first() == Some(line) && fits(rest, &printed[1..]),
    }
}
