//! `f[i] == j ↔ g[j] == i`
//!
//! Both sides of each equivalence are one literal. If there are too many, fixed values are passed across.

use super::all_different::all_different;
use super::operand::restrict_to_positions;
use crate::engines::lcg::solver::{Conflict, Literal, Priority, Propagator, Solver, Trail, View};

pub(crate) fn inverse(solver: &mut Solver, f: &[View], g: &[View]) {
    if f.len() != g.len() {
        return solver.add_clause([]);
    }
    let are_small = [f, g].map(|views| restrict_to_positions(solver, views, f.len()));
    if are_small == [true; 2] { share_literals(solver, f, g) } else { pass_fixed_values(solver, f, g) }
}

fn share_literals(solver: &mut Solver, f: &[View], g: &[View]) {
    for (from, to) in [(f, g), (g, f)] {
        for (position, &view) in (0..).zip(from) {
            if solver.trail.is_cancelled() {
                return;
            }
            for (value, equal) in solver.values(view) {
                // A value can be out of range only when the root is refuted.
                if let Some(&image) = to.get(value as usize) {
                    solver.equate(image, position, equal);
                }
            }
        }
    }
}

fn pass_fixed_values(solver: &mut Solver, f: &[View], g: &[View]) {
    for (from, to) in [(f, g), (g, f)] {
        all_different(solver, &from.iter().map(|&view| (Literal::TRUE, view)).collect::<Vec<_>>());
        let triggers = from.iter().flat_map(|view| [view.var, -view.var]).collect();
        solver.add_propagator(triggers, Priority::Cheap, Preimage { from: from.to_vec(), to: to.to_vec() });
    }
}

/// `from[i] == j → to[j] == i`
struct Preimage {
    from: Vec<View>,
    to: Vec<View>,
}

impl Propagator for Preimage {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        for position in changed.iter().map(|trigger| trigger / 2) {
            let view = self.from[position as usize];
            let Some(value) = trail.fixed(view) else { continue };
            let (image, reason) = (self.to[value as usize], [view.at_least(value), view.at_most(value)]);
            trail.infer(image.at_least(position.into()), reason)?;
            trail.infer(image.at_most(position.into()), reason)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::harness::{Values, check};
    use super::{Solver, View, inverse, pass_fixed_values, restrict_to_positions};

    fn check_pairs(post: fn(&mut Solver, &[View], &[View])) {
        check(|maker| {
            let count = maker.random.usize(..5);
            let low = -i64::from(maker.random.u8(..4) == 0);
            let f = maker.list(count, low, count as i64 - 1 - low);
            let g = if maker.random.bool() { f.clone() } else { maker.list(count, 0, count as i64 - 1) };
            post(&mut maker.solver, &f, &g);
            move |values: &Values| {
                let g = values.all(&g);
                (0..).zip(values.all(&f)).all(|(i, j)| usize::try_from(j).is_ok_and(|j| g.get(j) == Some(&i)))
            }
        });
    }

    #[test]
    fn it_meets_its_definition() {
        check_pairs(inverse);
    }

    #[test]
    fn passing_fixed_values_meets_the_definition() {
        check_pairs(|solver, f, g| {
            restrict_to_positions(solver, &[f, g].concat(), f.len());
            pass_fixed_values(solver, f, g);
        });
    }
}
