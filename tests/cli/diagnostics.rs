//! The list of codes in the manual, and the message that each kind of mistake gets.
//!
//! To add a code, add a row to docs/errors.md. To add a habit, add a line to mistakes.txt. Then run these
//! tests with `INSTA_UPDATE=always`, and read the snapshots that changed.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::run::{command, finish};

/// These depend on the system, the clock, the calling program or other formats, so no model provokes them.
const BEYOND_MODELS: &[&str] = &[
    "cancelled",
    "unknown-sheet",
    "unread-sheet",
    "file-too-large",
    "install-failed",
    "internal-error",
    "invalid-flatzinc",
    "invalid-uai",
    "invalid-wcsp",
    "conflict",
    "missing-variable",
    "no-timer",
    "stopped",
    "outputs-skipped",
    "unbounded-variable",
    "unended-file",
    "unread-evidence",
    "unsupported-flatzinc",
    "unsupported-wcsp",
    "violated",
    "failed-shard",
    "invalid-shard",
    "mismatched-shard",
    "missing-shard",
    "newer-shard",
    "repeated-shard",
    "uncounted-ties",
    "unfinished-shard",
];

#[derive(Default)]
struct Example {
    model: Vec<u8>,
    options: String,
    /// The text of the file that the options name last.
    data: String,
}

impl Example {
    fn of(model: impl Into<Vec<u8>>) -> Self {
        Self { model: model.into(), ..Self::default() }
    }

    /// What `cspc solve` writes to standard error.
    fn messages(&self) -> String {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("model.csp"), &self.model).unwrap();
        if !self.data.is_empty() {
            let name = self.options.rsplit([' ', '@']).next().unwrap();
            fs::write(folder.path().join(name), &self.data).unwrap();
        }
        let mut command = command(&format!("solve model.csp {}", self.options));
        command.current_dir(folder.path());
        finish(command, "").stderr.lines().map(|line| format!("{}\n", line.trim_end())).collect()
    }
}

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

fn code_spans(cell: &str) -> Vec<&str> {
    cell.split('`').skip(1).step_by(2).collect()
}

/// Each row of the manual's tables: its code, and its example if that is written out.
fn documented() -> Vec<(String, Option<Example>)> {
    let manual = read("docs/errors.md");
    let rows = manual.lines().filter(|line| line.starts_with("| `"));
    rows.map(|row| {
        let cells: Vec<&str> = row.split(" | ").collect();
        let input = cells.get(3).map(|cell| code_spans(cell)).unwrap_or_default();
        let example = cells[2].starts_with('`').then(|| Example {
            model: code_spans(cells[2]).join("\n").into(),
            options: input.first().copied().unwrap_or_default().to_owned(),
            data: input.iter().skip(1).map(|line| format!("{line}\n")).collect(),
        });
        (code_spans(cells[0])[0].to_owned(), example)
    })
    .collect()
}

/// The examples that the manual gives in words, because they are long or invisible.
fn described(code: &str) -> Example {
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(1_000), close.repeat(1_000));
    match code {
        "unusual-space" => Example::of("let\u{a0}n = 1;"),
        "binary-file" => Example::of("let n = 1;\0\0\0"),
        "invalid-encoding" => Example::of(*b"let caf\xe9 = 1;"),
        "nested-too-deeply" => Example::of(format!("let n = {};", nested("(", ")"))),
        "too-many-errors" => Example::of("x == 1;\n".repeat(300)),
        "too-complex" => Example::of(format!("let t = ({});", "1, ".repeat(2_000))),
        "data-too-deep" => Example {
            options: "--data d.json".to_owned(),
            data: format!("{{\"_n\": {}}}", nested("[", "]")),
            ..Example::of("param _n: int = 1;")
        },
        "spreadsheet-file" => Example {
            options: "--data t.numbers".to_owned(),
            data: "PK\x03\x04\0\0".to_owned(),
            ..Example::of("solve all;")
        },
        _ => panic!("docs/errors.md needs an example of `{code}`"),
    }
}

fn collect_codes(path: &Path, codes: &mut BTreeSet<String>) {
    if path.is_dir() {
        for entry in fs::read_dir(path).unwrap() {
            collect_codes(&entry.unwrap().path(), codes);
        }
    } else if path.extension().is_some_and(|end| end == "rs") && !path.ends_with("tests.rs") {
        let text = fs::read_to_string(path).unwrap();
        let product = text.split("mod tests {").next().unwrap();
        let literals = product.split("Code(\"").skip(1);
        codes.extend(literals.map(|rest| rest.split('"').next().unwrap().to_owned()));
    }
}

fn raised(messages: &str) -> Vec<&str> {
    let headings =
        messages.lines().filter_map(|line| line.strip_prefix("error[").or(line.strip_prefix("warning[")));
    headings.map(|rest| rest.trim_end_matches(']')).collect()
}

#[test]
fn the_manual_lists_exactly_the_codes_in_the_source() {
    let mut in_source = BTreeSet::new();
    collect_codes(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut in_source);
    let listed: BTreeSet<String> = documented().into_iter().map(|(code, _)| code).collect();
    let (unlisted, stale): (Vec<_>, Vec<_>) =
        (in_source.difference(&listed).collect(), listed.difference(&in_source).collect());
    assert!(
        unlisted.is_empty() && stale.is_empty(),
        "docs/errors.md lacks {unlisted:?}, and should drop {stale:?}"
    );
}

#[test]
fn each_example_in_the_manual_raises_its_code() {
    let mut wrong = Vec::new();
    for (code, example) in
        documented().into_iter().filter(|(code, _)| !BEYOND_MODELS.contains(&code.as_str()))
    {
        let code = code.as_str();
        let example = example.unwrap_or_else(|| described(code));
        let messages = example.messages();
        match code {
            // Only the first errors are drawn, and this one is the last.
            "too-many-errors" => {
                let error = cspc::Loader::text("model.csp", String::from_utf8(example.model).unwrap()).load();
                assert_eq!(error.err().unwrap().diagnostics().last().unwrap().code, code);
            }
            // The cause is in the system's words.
            "unreadable-file" => assert!(!cfg!(unix) || raised(&messages) == [code], "{messages}"),
            _ if raised(&messages) == [code] => insta::assert_snapshot!(code, messages, code),
            _ => wrong.push(format!("{code}:\n{messages}")),
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// What the mistakes refer to.
const PRELUDE: &str =
    "param n: int = 3;\nvar x, y: 1..9;\nvar a[1..n], g[1..n, 1..n]: 0..9;\noutput all = (x, y, a, g);\n\n\n";

#[test]
fn each_common_mistake_gets_one_message_with_a_fix() {
    for group in read("tests/cli/mistakes.txt").replace('\r', "").split("\n# ").skip(1) {
        let mut lines = group.lines().filter(|line| !line.is_empty());
        let title = lines.next().unwrap();
        let mut transcript = String::new();
        for line in lines {
            let (codes, mistake) = line.split_once(": ").unwrap();
            let messages = Example::of(format!("{PRELUDE}{}\n", mistake.replace('¶', "\n"))).messages();
            let found = raised(&messages);
            assert_eq!(found.join(" "), codes, "{mistake}\n{messages}");
            assert_eq!(messages.matches("  help: ").count(), found.len(), "{messages}");
            transcript += &messages;
        }
        insta::assert_snapshot!(format!("mistakes-{title}"), transcript, title);
    }
}
