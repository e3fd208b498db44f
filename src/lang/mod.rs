//! The way from a model's text and its data to a factor graph.

pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod data;
mod length;
mod syntax;
pub(crate) mod value;

use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::input::Input;
use crate::lang::check::check;
use crate::lang::compile::{Compiled, Incomplete, MissingData, compile};
use crate::lang::data::{Data, DataInputs};
use crate::lang::length::Length;
use crate::lang::syntax::parse;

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
    let file = match model.read(&mut sources).and_then(|file| Length::MODEL.check(file, sources.text(file))) {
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
