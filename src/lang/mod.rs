//! The way from a model's text and its data to a factor graph.

pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod data;
mod length;
mod syntax;
mod tabulated;
pub(crate) mod value;

use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources};
use crate::base::input::Input;
use crate::lang::check::check;
use crate::lang::compile::{Compiled, Incomplete, MissingData, compile};
use crate::lang::data::{Data, DataInputs};
use crate::lang::length::Length;
use crate::lang::syntax::parse;

/// Runs every stage even after an error, so that one run reports all mistakes. They end in order of place, with an
/// error among them exactly when the result is `Faulty`. Needs a deep stack.
pub(crate) fn load(
    model: &Input,
    data: &DataInputs,
    missing: MissingData,
    control: &Control,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diag>,
) -> Result<Compiled, Incomplete> {
    let file = model.read(sources).and_then(|file| Length::MODEL.check(file, sources.text(file)));
    let file = file.map_err(|error| diagnostics.push(error)).or(Err(Incomplete::Faulty))?;
    let tree = parse(file, sources.text(file), diagnostics);
    let program = check(&tree, diagnostics);
    drop(tree);
    let data = Data::load(&program, data, sources, diagnostics);
    let compiled = compile(program, &data, sources, missing, control, diagnostics);
    diagnostics.sort_by_key(Diag::span);
    diagnostics.dedup();
    if diagnostics.iter().any(Diag::is_error) { Err(Incomplete::Faulty) } else { compiled }
}
