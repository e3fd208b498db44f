//! trycmd runs the `console` blocks of the README and the manual, and compares what they print with the page.
//!
//! A block that follows the words "as `NAME`:" is saved under that name. A line `...` stands for any lines.

use std::fs;
use std::path::Path;

#[test]
fn the_readme_shows_what_its_commands_print() {
    follow("README.md", include_str!("../../README.md"));
}

#[test]
fn the_manual_shows_what_its_commands_print() {
    let mut followed = 0;
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap().map(Result::unwrap)
    {
        let name = entry.file_name().into_string().unwrap();
        let text = if name.ends_with(".md") { fs::read_to_string(entry.path()).unwrap() } else { continue };
        if text.contains("```console") {
            follow(&name, &text);
            followed += 1;
        }
    }
    assert!(followed >= 2);
}

#[test]
#[should_panic(expected = "1 of 1 tests failed")]
fn only_the_time_of_a_row_may_differ() {
    follow("wrong-on-purpose.md", "```console\n$ echo 'plain 8  1.5 ms'\nplain 7  1.5 ms\n```\n");
}

/// Runs a copy of the page in trycmd's dialect, in a folder with the files that the page says to save.
fn follow(name: &str, text: &str) {
    assert!(text.contains("```console\n$ "), "{name} has no transcript");
    let scratch = tempfile::tempdir().unwrap();
    let (page, mut blocks) = (scratch.path().join(name), String::new());
    let folder = page.with_extension("in");
    fs::create_dir(&folder).unwrap();
    for pair in text.split("```").collect::<Vec<_>>().chunks_exact(2) {
        let (language, block) = pair[1].split_once('\n').unwrap();
        let named = pair[0].trim_end().strip_suffix("`:").and_then(|it| it.rsplit_once('`'));
        if let Some((_, file)) = named.filter(|it| it.0.ends_with("as ")) {
            fs::write(folder.join(file), block).unwrap();
        } else if language == "console" {
            blocks.extend(block.strip_prefix("$ ").unwrap().split("\n$ ").map(step));
        }
    }
    fs::write(&page, blocks).unwrap();
    let cspc = env!("CARGO_BIN_EXE_cspc");
    trycmd::TestCases::new().register_bin("sh", Path::new("/bin/sh")).env("CSPC", cspc).case(page).run();
}

/// trycmd has no pipes or loops, so a shell gets the command. Pages show no exit status or trailing
/// space, and times vary. trycmd turns each backslash of the output into a slash.
fn step(text: &str) -> String {
    let (command, shown) = text.split_once('\n').unwrap_or((text, ""));
    let output = format!("{{ {command}; }} 2>&1 | sed 's/ *$//'");
    let script = format!(r#"cspc() {{ "$CSPC" "$@"; }}; printf %s "$({output})""#).replace('\'', r"'\''");
    let lines = shown.lines().map(|line| {
        let timed = line.strip_suffix(" ms").map(|it| it.trim_end_matches(|c| matches!(c, '0'..='9' | '.')));
        match timed.or(line.strip_suffix("  time")) {
            Some(rest) => format!("{} [..]\n", rest.trim_end()),
            None => format!("{}\n", line.replace('\\', "/")),
        }
    });
    format!("```console\n$ sh -c '{script}'\n{}```\n", lines.collect::<String>())
}
