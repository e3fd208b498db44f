//! The way from a model's text and its data to a factor graph.

use crate::check::check;
use crate::compile::{Compiled, Incomplete, MissingData, compile};
use crate::data::{Data, DataInputs};
use crate::diagnostic::{Code, Diagnostic, FileId, Sources, Span, grouped};
use crate::input::Input;
use crate::search::Control;
use crate::syntax::parse;

/// Parsing takes up to 250 bytes for each word or symbol.
const MOST_WORDS: usize = 8_000_000;

pub(crate) struct Loaded {
    pub(crate) sources: Sources,
    /// In order of place. There is an error among them exactly when `compiled` is `Faulty`.
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) compiled: Result<Compiled, Incomplete>,
}

/// Runs every stage even after an error, so that one run reports all mistakes. Needs a deep stack.
pub(crate) fn load(model: &Input, data: &DataInputs, missing: MissingData, control: &Control) -> Loaded {
    let mut sources = Sources::default();
    let mut diagnostics = Vec::new();
    let file = match model.read(&mut sources).and_then(|file| check_length(file, sources.text(file))) {
        Ok(file) => file,
        Err(error) => return Loaded { sources, diagnostics: vec![error], compiled: Err(Incomplete::Faulty) },
    };
    let tree = parse(file, sources.text(file), &mut diagnostics);
    let program = check(&tree, &mut diagnostics);
    drop(tree);
    let data = Data::load(&program, data, &mut sources, &mut diagnostics);
    let mut compiled = compile(program, &data, &sources, missing, control, &mut diagnostics);
    if diagnostics.iter().any(Diagnostic::is_error) {
        compiled = Err(Incomplete::Faulty);
    }
    diagnostics.sort_by_key(Diagnostic::span);
    diagnostics.dedup();
    Loaded { sources, diagnostics, compiled }
}

/// Refuses a text that the parser could not hold in memory.
fn check_length(file: FileId, text: &str) -> Result<FileId, Diagnostic> {
    let mut in_word = false;
    let mut starts = text.char_indices().filter(|&(_, character)| {
        let was_in_word = std::mem::replace(&mut in_word, character.is_alphanumeric() || character == '_');
        !(character.is_ascii_whitespace() || (was_in_word && in_word))
    });
    let Some((offset, character)) = starts.nth(MOST_WORDS) else { return Ok(file) };
    let message = format!("the model has more than {} words and symbols", grouped(MOST_WORDS as u64));
    Err(Diagnostic::error(Code("model-too-large"), message)
        .label(Span::new(file, offset, offset + character.len_utf8()), "the limit is passed here")
        .help("move long lists to a data file, and write repeated statements as a `for` loop"))
}
