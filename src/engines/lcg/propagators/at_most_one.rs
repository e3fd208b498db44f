//! `Σ literal <= 1`: a clause for each pair of a short list, and a propagator for a long one.

use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail};

pub(super) fn at_most_one(solver: &mut Solver, literals: &[Literal]) {
    let literals: Vec<_> = literals.iter().copied().filter(|&it| !solver.trail.is_false(it)).collect();
    if let Some(chosen) = literals.iter().position(|&it| solver.trail.is_true(it)) {
        (0..literals.len()).filter(|&at| at != chosen).for_each(|at| solver.add_clause([!literals[at]]));
    } else if literals.len() <= solver.params().at_most_one_paired {
        for (at, &literal) in literals.iter().enumerate() {
            literals[..at].iter().for_each(|&other| solver.add_clause([!literal, !other]));
        }
    } else {
        let triggers = literals.iter().map(|literal| literal.var).collect();
        solver.add_propagator(triggers, Priority::Cheap, AtMostOne::new(literals));
    }
}

struct AtMostOne {
    literals: Vec<Literal>,
    /// Those that are not false at the root, with their positions.
    open: Vec<(u32, Literal)>,
}

impl AtMostOne {
    fn new(literals: Vec<Literal>) -> Self {
        Self { open: (0..).zip(literals.iter().copied()).collect(), literals }
    }
}

impl Propagator for AtMostOne {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        if trail.level() == 0 {
            self.open.retain(|&(_, literal)| !trail.is_false(literal));
        }
        let Some(&chosen) = changed.iter().find(|&&at| trail.is_true(self.literals[at as usize])) else {
            return Ok(());
        };
        let mut others = self.open.iter().filter(|&&(at, _)| at != chosen);
        others.try_for_each(|&(_, other)| trail.infer_lazily(!other, chosen))
    }

    fn explain(&self, _: Literal, chosen: u32, _: Past<'_>, reason: &mut Vec<Literal>) {
        reason.push(self.literals[chosen as usize]);
    }
}

#[test]
fn the_propagator_meets_its_definition() {
    super::harness::check(|maker| {
        let literals: Vec<_> = (0..maker.random.usize(..6)).map(|_| maker.literal()).collect();
        let triggers = literals.iter().map(|literal| literal.var).collect();
        maker.solver.add_propagator(triggers, Priority::Cheap, AtMostOne::new(literals.clone()));
        move |values| literals.iter().filter(|&&it| values.holds(it)).count() <= 1
    });
}
