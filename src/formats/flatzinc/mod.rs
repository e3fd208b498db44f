//! FlatZinc, as text and as JSON. Both parsers fill the same `Items`, which are then lowered to a graph.

mod annotations;
mod arithmetic;
mod builtins;
mod error;
mod globals;
mod items;
mod json;
mod lexer;
mod lower;
mod predicates;
mod relax;
#[cfg(test)]
mod tests;
mod text;
mod unbounded;

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use crate::base::Control;
use crate::base::diagnostic::{Diag, FileId};
use crate::graph::{ExprId, Graph, VarId};

pub(crate) struct FlatZinc {
    pub(crate) graph: Graph,
    pub(crate) outputs: Vec<Output>,
    /// For each variable that is shown, the first output that holds it and its position there.
    places: OnceLock<FxHashMap<VarId, (usize, usize)>>,
}

impl FlatZinc {
    /// The first output that holds a variable, and its position there.
    pub(crate) fn place(&self, variable: VarId) -> Option<(&Output, usize)> {
        let places = self.places.get_or_init(|| {
            let mut places = FxHashMap::default();
            for (index, output) in self.outputs.iter().enumerate() {
                for (position, &expr) in output.values.iter().enumerate() {
                    if let Some(variable) = self.graph.exprs.as_variable(expr) {
                        places.entry(variable).or_insert((index, position));
                    }
                }
            }
            places
        });
        places.get(&variable).map(|&(index, position)| (&self.outputs[index], position))
    }
}

/// A variable or an array that each solution shows.
pub(crate) struct Output {
    pub(crate) name: String,
    pub(crate) is_bool: bool,
    /// The first and last index on each axis; `None` for a scalar.
    pub(crate) dimensions: Option<Vec<(i64, i64)>>,
    /// Each is a variable or a constant.
    pub(crate) values: Vec<ExprId>,
}

/// Reads JSON if the text starts with `{`. Gives `None` after an error, which it reports, or a stop.
pub(crate) fn read(
    file: FileId,
    text: &str,
    control: &Control,
    diagnostics: &mut Vec<Diag>,
) -> Option<FlatZinc> {
    let parse = if text.trim_start().starts_with('{') { json::parse } else { text::parse };
    let items = parse(file, text, control);
    let lowered = items.and_then(|items| unbounded::lower_first(items.without_names(), control));
    let lower::FznGraph { graph, outputs, .. } =
        lowered.map_err(|error| diagnostics.extend(error.diagnostic())).ok()?;
    Some(FlatZinc { graph, outputs, places: OnceLock::new() })
}
