//! The way in for the fuzz targets of the formats that only the command line reads.

use std::num::{NonZeroU64, NonZeroUsize};
use std::ops::ControlFlow;

use super::{Cancel, Error};
use crate::base::Control;
use crate::base::diagnostic::{Diagnostic, Sources};
use crate::base::input::Input;
use crate::base::stack::with_deep_stack;
use crate::formats::flatzinc;
use crate::formats::weighted::{self, Kind};
use crate::solve::{EngineChoice, Request, Wanted, solve};

/// Reads a `.wcsp` or `.uai` file, or under any other name FlatZinc, and looks for a few solutions on one
/// thread. It is no part of the library's API.
///
/// # Errors
/// The mistakes in the texts, or an engine's fault.
pub fn solve_foreign(name: &str, text: &str, evidence: Option<&str>, cancel: &Cancel) -> Result<(), Error> {
    let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
    let control = cancel.control();
    let outcome =
        with_deep_stack(|| read_and_solve(name, text, evidence, &control, &mut sources, &mut diagnostics));
    diagnostics.extend(outcome.err());
    if diagnostics.iter().any(Diagnostic::is_error) {
        Err(Error::new(&diagnostics, &sources))
    } else {
        Ok(())
    }
}

fn read_and_solve(
    name: &str,
    text: &str,
    evidence: Option<&str>,
    control: &Control,
    sources: &mut Sources,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<(), Diagnostic> {
    let mut add = |name: &str, text: &str| Input::Text { name: name.into(), text: text.into() }.read(sources);
    let (file, evidence) = (add(name, text)?, evidence.map(|text| add("evidence", text)).transpose()?);
    let graph = match Kind::of(name) {
        Some(kind) => weighted::read(kind, file, evidence, sources, control, diagnostics).map(|it| it.graph),
        None => flatzinc::read(file, sources.text(file), control, diagnostics).map(|it| it.graph),
    };
    let Some(graph) = graph else { return Ok(()) };
    let request = Request {
        engine: EngineChoice::Auto,
        // Other engines run for one solution than for several.
        wanted: Wanted { limit: NonZeroU64::new(1 + text.len() as u64 % 3), count_only: false },
        threads: Some(NonZeroUsize::MIN),
        seed: 0,
        control: control.clone(),
    };
    solve(&graph, &request, &mut |_, _| ControlFlow::Continue(())).map(drop)
}
