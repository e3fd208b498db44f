//! Graphs given as tables: costs in `.wcsp` files, and weights in `.uai` files.

mod error;
mod evidence;
mod network;
#[cfg(test)]
mod tests;
mod tokens;
mod uai;
mod wcsp;

use crate::base::Control;
use crate::base::diagnostic::{Diag, FileId, Sources};
use crate::graph::{Graph, VarId};
use tokens::Tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Wcsp,
    Uai,
}

/// Its variables and their values are numbered as in the file, and a factor's origin is its table's position.
pub(crate) struct WeightedFile {
    pub(crate) graph: Graph,
    /// The variables of each cost function of a `.wcsp` file. The graph has only their sum, as its objective.
    pub(crate) cost_scopes: Vec<Vec<VarId>>,
    /// How many values the file gives each variable. Evidence leaves only one of them in the graph.
    pub(crate) sizes: Vec<i64>,
}

/// Only a `.uai` file takes evidence. Gives `None` after an error, which it reports, or a stop.
pub(crate) fn read(
    kind: Kind,
    file: FileId,
    evidence: Option<FileId>,
    sources: &Sources,
    control: &Control,
    diagnostics: &mut Vec<Diag>,
) -> Option<WeightedFile> {
    let tokens = |file| Tokens::new(file, sources.text(file), control);
    let read = match kind {
        Kind::Wcsp => wcsp::read(tokens(file)),
        Kind::Uai => uai::read(tokens(file), evidence.map(tokens), diagnostics),
    };
    let read = read.map_err(|error| diagnostics.extend(error.diagnostic(kind))).ok()?;
    diagnostics.extend(tokens(file).open_end().map(error::open_end_warning));
    Some(read)
}
