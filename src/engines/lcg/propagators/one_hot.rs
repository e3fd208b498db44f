//! `equal[value] ↔ var == value`, with a Boolean for each value, of which exactly one is true.
//!
//! The solver's own literals for values exclude each other by way of the bounds, which then fill the
//! learned clauses. These do so directly, and the bounds follow afterwards: better where order means nothing.

use super::at_most_one::at_most_one;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, Var};

/// Does nothing if the variable has literals for values already.
pub(super) fn one_hot(solver: &mut Solver, var: Var) {
    let var = var.unsigned();
    // Two values are a Boolean already.
    if (3..=solver.params().one_hot_values).contains(&solver.domain(var.into()).len())
        && let Some(values) = solver.unlinked_values(var)
    {
        let literals: Vec<_> = values.iter().map(|&(_, equal)| equal).collect();
        at_most_one(solver, &literals);
        solver.add_clause(literals);
        let vars = values.iter().map(|(_, equal)| equal.var).chain([var]);
        let triggers = vars.flat_map(|var| [var, -var]).collect();
        solver.add_propagator(triggers, Priority::Moderate, Channel { var, values });
    }
}

struct Channel {
    var: Var,
    /// Ascending, and without those that the root has lost.
    values: Vec<(i64, Literal)>,
}

/// Raises a lower bound past the values that are lost, and rules out those below it.
fn align(
    trail: &mut Trail,
    var: Var,
    ascending: impl Iterator<Item = (i64, Literal)> + Clone,
) -> Result<(), Conflict> {
    let lower = trail.lower(var);
    for (value, equal) in ascending.clone() {
        if trail.is_false(equal) {
            continue;
        }
        if value >= lower {
            let lost = ascending.skip_while(|it| it.0 < lower).take_while(|it| it.0 < value);
            return trail.infer(var.at_least(value), lost.map(|it| !it.1).chain([var.at_least(lower)]));
        }
        trail.infer(!equal, [var.at_least(value + 1)])?;
    }
    Ok(())
}

impl Propagator for Channel {
    fn propagate(&mut self, trail: &mut Trail, _: &[u32]) -> Result<(), Conflict> {
        if trail.level() == 0 {
            self.values.retain(|&(_, equal)| !trail.is_false(equal));
        }
        let (var, fixed) = (self.var, trail.fixed(self.var));
        match self.values.iter().find(|&&(value, equal)| trail.is_true(equal) || fixed == Some(value)) {
            Some(&(value, equal)) => {
                let bounds = [var.at_least(value), var.at_most(value)];
                trail.infer(equal, bounds)?;
                bounds.into_iter().try_for_each(|bound| trail.infer(bound, [equal]))
            }
            None => {
                align(trail, var, self.values.iter().copied())?;
                align(trail, -var, self.values.iter().rev().map(|&(value, equal)| (-value, equal)))
            }
        }
    }
}

#[test]
fn the_literals_follow_the_value() {
    super::harness::check(|maker| {
        let (view, value) = (maker.within(-3, 4), maker.random.i64(-3..=4));
        let flag = maker.literal();
        one_hot(&mut maker.solver, view.var);
        maker.solver.equate(view, value, flag);
        move |values| values.holds(flag) == (values.of(view) == value.into())
    });
}
