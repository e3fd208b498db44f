//! Gives the columns of the linear relaxation their views in a solver.

use super::Lowering;
use crate::engines::lcg::solver::{Solver, View};
use crate::graph::Expr;
use crate::presolve::{Meaning, Relaxation};

/// With this and the bounds of the columns, a certificate on the views' variables fits in 128 bits.
const FARTHEST_OFFSET: i64 = 1 << 40;

/// What lowering knew when it ended. Linking comes later, so that all solvers of a model start with the same variables.
pub(crate) struct Linker<'a>(pub(super) Lowering<'a>);

impl Linker<'_> {
    /// By column. `solver` is the one that was lowered, at its root.
    pub(crate) fn link(mut self, solver: &mut Solver, relaxation: &Relaxation) -> Vec<Option<View>> {
        std::mem::swap(&mut self.0.solver, solver);
        let link = |(&meaning, &(low, high)): (&Meaning, &(i64, i64))| {
            let view = self.view(meaning).filter(|view| view.offset.abs() <= FARTHEST_OFFSET)?;
            self.0.keep_within(view, low, high);
            Some(view)
        };
        let views = relaxation.meanings.iter().zip(&relaxation.program.bounds).map(link).collect();
        std::mem::swap(&mut self.0.solver, solver);
        views
    }

    fn view(&mut self, meaning: Meaning) -> Option<View> {
        match meaning {
            Meaning::Equals(variable, value) => {
                let equal = self.0.solver.equals(self.0.variables[variable.index()], value);
                Some(self.0.solver.indicator(equal))
            }
            // The negation of a global would have to be spelt out.
            Meaning::Value(id) if !matches!(self.0.exprs[id], Expr::Global(_)) => Some(self.0.view(id).0),
            Meaning::Value(_) | Meaning::Auxiliary => None,
        }
    }
}
