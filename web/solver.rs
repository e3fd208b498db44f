//! The solver for `src/worker.js`. The host asks for room with `reserve`, fills it with JSON, and calls `solve` or
//! `assist`. The answers come back through `emit`, as whole lines.
#![cfg(target_family = "wasm")]

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::Duration;

use cspc::request::Job;
use cspc::{Cancel, Document, Input, MemoryFiles, format_model};
use serde::Deserialize;
use serde_json::{Value, json};

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    safe fn emit(start: *const u8, length: usize);
    safe fn milliseconds() -> f64;
}

thread_local!(static INPUT: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });

#[derive(Default)]
struct Host(Vec<u8>);

impl Write for Host {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        emit(self.0.as_ptr(), self.0.len());
        self.0.clear();
        Ok(())
    }
}

fn input() -> String {
    cspc::set_clock(|| Duration::from_secs_f64(milliseconds() / 1e3));
    String::from_utf8_lossy(&INPUT.take()).into_owned()
}

/// Gives the address of room for the next request.
#[unsafe(no_mangle)]
pub extern "C" fn reserve(length: usize) -> *mut u8 {
    INPUT.set(vec![0; length]);
    INPUT.with_borrow_mut(|room| room.as_mut_ptr())
}

/// Runs a `Job`.
#[unsafe(no_mangle)]
pub extern "C" fn solve() {
    Job::reply(&input(), &Cancel::default(), &mut Host::default()).expect("the host takes every line");
}

/// What the editor asks. Its offsets count UTF-16 units.
#[derive(Deserialize)]
struct Question {
    ask: String,
    name: String,
    text: String,
    files: BTreeMap<String, String>,
    #[serde(default)]
    offset: usize,
}

/// Answers a `Question`.
#[unsafe(no_mangle)]
pub extern "C" fn assist() {
    let answer = serde_json::from_str(&input()).map_or(Value::Null, answer).to_string();
    emit(answer.as_ptr(), answer.len());
}

fn answer(Question { ask, name, text, files: held, offset }: Question) -> Value {
    let mut files = MemoryFiles::default();
    held.into_iter().for_each(|(name, text)| files.insert(name, text));
    let document = Document::new(&name, &text, &files);
    let units = |bytes: &std::ops::Range<usize>| {
        [bytes.start, bytes.end].map(|at| document.text()[..at].encode_utf16().count())
    };
    let offset = String::from_utf16_lossy(&Vec::from_iter(document.text().encode_utf16().take(offset))).len();
    match ask.as_str() {
        "format" => json!(format_model(&Input::text(&name, &text)).ok().map(|it| it.0)),
        "complete" => json!(document.completions(offset)),
        "hover" => json!(document.hover(offset).map(|it| json!({"range": units(&it.bytes), "code": it.code, "text": it.text}))),
        _ => Value::from_iter(document.diagnostics().iter().take(MOST_MARKED).map(|it| {
            let place = it.excerpts().next().filter(|it| it.0.file == name).map(|it| units(&it.0.bytes));
            let fixes = document.fixes(it).into_iter().map(|fix| json!({"title": fix.title, "range": units(&fix.bytes), "text": fix.text}));
            json!({"range": place.unwrap_or_default(), "isError": it.is_error, "message": it.message, "help": it.help, "fixes": Value::from_iter(fixes)})
        })),
    }
}

/// The fixes of each mistake take a check of their own.
const MOST_MARKED: usize = 30;
