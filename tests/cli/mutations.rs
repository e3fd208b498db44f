//! The examples with a token dropped, swapped or repeated still load, or fail with errors that lie in the file.

use std::fs;
use std::path::Path;
use std::sync::mpsc;
use std::thread;

use cspc::{Diagnostic, Loader};

use crate::choices::{Choices, for_all};
use crate::run::PATIENCE;

/// Words and single symbols, each with the space before it. Comments are left out.
fn tokens(text: &str) -> Vec<String> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut tokens: Vec<String> = Vec::new();
    let code = text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with('#'));
    for next in code.flat_map(str::chars) {
        match tokens.last_mut() {
            Some(last) if last.ends_with(char::is_whitespace) || last.ends_with(in_word) && in_word(next) => {
                last.push(next)
            }
            _ => tokens.push(next.to_string()),
        }
    }
    tokens
}

/// One to three changes. A space goes before each moved token, so that digits never join into a huge size.
fn mutated(tokens: &[String], random: &Choices) -> String {
    let mut tokens = tokens.to_vec();
    for _ in random.rounds(1, 3) {
        let (at, other) = (random.usize(..tokens.len()), random.usize(..tokens.len()));
        let apart = |token: &str| format!(" {token} ");
        match random.u8(..3) {
            0 => tokens[at] = " ".to_owned(),
            1 => (tokens[at], tokens[other]) = (apart(&tokens[other]), apart(&tokens[at])),
            _ => tokens.insert(at, apart(&tokens[at])),
        }
    }
    tokens.concat()
}

/// Loads on a thread of its own, so that a hang fails the test and names the text.
fn diagnostics(text: &str) -> Vec<Diagnostic> {
    let (sender, receiver) = mpsc::channel();
    let loader = Loader::text("mutant.csp", text);
    thread::spawn(move || {
        let found = match loader.load() {
            Ok(model) => model.warnings().to_vec(),
            Err(error) => {
                assert!(error.diagnostics().iter().any(|diagnostic| diagnostic.is_error));
                error.diagnostics().to_vec()
            }
        };
        sender.send(found).unwrap();
    });
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|cause| panic!("a panic or a hang ({cause}) on:\n{text}"))
}

fn lies_in(text: &str, diagnostic: &Diagnostic) -> bool {
    diagnostic.location.as_ref().is_some_and(|place| {
        let line = text.split('\n').nth(place.line - 1);
        line.is_some_and(|line| (1..=line.chars().count() + 1).contains(&place.column))
    })
}

#[test]
fn mutated_examples_get_located_errors_and_never_a_panic() {
    let folder = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let mut paths: Vec<_> = folder.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|end| end == "csp"));
    paths.sort();
    let examples: Vec<_> = paths.iter().map(|path| tokens(&fs::read_to_string(path).unwrap())).collect();
    let mut refused = 0;
    let tried = for_all(300, |random| {
        let text = mutated(random.choice(&examples).unwrap(), random);
        let found = diagnostics(&text);
        for diagnostic in &found {
            assert!(lies_in(&text, diagnostic) && diagnostic.help.is_some(), "{diagnostic:?} on:\n{text}");
        }
        refused += u64::from(found.iter().any(|diagnostic| diagnostic.is_error));
    });
    assert!((tried / 2..=tried - tried / 100).contains(&refused), "{refused} of {tried} were refused");
}
