//! The way from a model's text and its data to a factor graph.

pub(crate) mod check;
pub(crate) mod compile;
pub(crate) mod data;
mod include;
mod length;
pub(crate) mod outline;
mod syntax;
mod tabulated;
pub(crate) mod value;
pub(crate) mod what_if;

pub(crate) use syntax::{format, parse};

use crate::base::Control;
use crate::base::diagnostic::{Diag, Sources};
use crate::base::input::Input;
use crate::lang::check::check;
use crate::lang::compile::{Compiled, Incomplete, MissingData, compile};
use crate::lang::data::{Data, DataInputs};
use crate::lang::what_if::{Amendments, WhatIf};

/// Runs every stage even after an error, so that one run reports all mistakes. They end in order of place, with an
/// error among them exactly when the result is `Faulty`. Needs a deep stack.
pub(crate) fn load(
    model: &Input,
    data: &DataInputs,
    what_if: &WhatIf,
    missing: MissingData,
    control: &Control,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diag>,
) -> Result<Compiled, Incomplete> {
    let text = include::read(model, sources, diagnostics).map_err(|error| diagnostics.push(error));
    let text = text.or(Err(Incomplete::Faulty))?;
    let amendments = what_if.parse(sources, diagnostics);
    let unchecked = diagnostics.len();
    let mut program = check(&text, (&Amendments::default(), &[]), sources, diagnostics);
    // The amendments may name members that only the data has, so they wait for it.
    let text = (!what_if.is_empty()).then_some(text);
    diagnostics.truncate(if text.is_some() { unchecked } else { usize::MAX });
    let data = Data::load(&program, data, sources, diagnostics);
    if let Some(text) = text {
        program = check(&text, (&amendments, &data.all_members()), sources, diagnostics);
    }
    let compiled = compile(program, &data, sources, missing, control, diagnostics);
    diagnostics.sort_by_key(Diag::span);
    diagnostics.dedup();
    if diagnostics.iter().any(Diag::is_error) { Err(Incomplete::Faulty) } else { compiled }
}
