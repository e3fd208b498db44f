//! Steers the search for a first solution toward values that the user gave.
//!
//! The first decisions take the hinted values in turn, and pass over those that are ruled out by then. The
//! values that were kept may leave a hard problem with no solution, so each restart lets go of the last of them.

use super::Solver;
use super::literal::{Literal, Var, View};
use super::trail::TrailedInt;

#[derive(Debug)]
pub(super) struct Hint {
    followed: Vec<(Var, i64)>,
    /// How many at the front are taken or ruled out.
    settled: TrailedInt,
    /// If the values are a solution, none is let go.
    is_solution: bool,
    /// By signed variable, released or not.
    values: Vec<Option<i64>>,
}

impl Hint {
    pub(super) fn loosen(&mut self, one_in: usize) {
        if !self.is_solution {
            self.followed.truncate(self.followed.len() - self.followed.len().div_ceil(one_in));
        }
    }
}

impl Solver {
    /// The values that are most worth keeping come first. The solver is at its root.
    pub(crate) fn follow_hint(&mut self, hinted: impl Iterator<Item = (View, i64)>, is_solution: bool) {
        let possible = hinted
            .filter(|&(view, value)| (self.trail.lower(view)..=self.trail.upper(view)).contains(&value));
        let followed: Vec<_> = possible.map(|(view, value)| (view.var, value - view.offset)).collect();
        let mut values = vec![None; self.trail.width()];
        for &(var, value) in followed.iter().rev() {
            (values[var.index()], values[(-var).index()]) = (Some(value), Some(-value));
        }
        self.hint = Some(Hint { followed, settled: self.trail.new_cell(0), is_solution, values });
    }

    pub(crate) fn has_hint(&self) -> bool {
        self.hint.is_some()
    }

    /// A hint has done its job once there is a solution.
    pub(crate) fn drop_hint(&mut self) {
        self.hint = None;
    }

    /// The value to try first. The bold turns ignore it, so that a bad hint cannot stall the search.
    pub(super) fn hinted_value(&self, var: Var) -> Option<i64> {
        *self.hint.as_ref().filter(|_| !self.is_bold())?.values.get(var.index())?
    }

    pub(super) fn next_hinted(&mut self) -> Option<Literal> {
        let Hint { followed, settled, .. } = self.hint.as_ref()?;
        let mut rest = followed.iter().enumerate().skip(self.trail.read(*settled) as usize);
        let next = rest.find_map(|(at, &(var, value))| Some((at, self.step_toward(var, value)?)));
        self.trail.write(*settled, next.map_or(followed.len(), |(at, _)| at) as i64);
        next.map(|(_, decision)| decision)
    }

    /// An open literal that `var == value` implies. `None` if the value is taken or ruled out.
    fn step_toward(&self, var: Var, value: i64) -> Option<Literal> {
        let steps = [self.existing_equality(var, value), Some(var.at_least(value)), Some(var.at_most(value))];
        let mut steps = steps.into_iter().flatten();
        if steps.clone().any(|step| self.trail.is_false(step)) {
            return None;
        }
        steps.find(|&step| !self.trail.is_true(step))
    }
}
