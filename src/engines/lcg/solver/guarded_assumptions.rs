//! Confines a search to a part of the space, at the price of one decision.
//!
//! A guard is assumed, and many literals are laid down with it. Analysis treats their level as the root and cites
//! the guard alone, so clauses stay short, and all of them lapse when the guard is made false.

use super::Solver;
use super::analyze::Nogood;
use super::cdcl::CdclResult;
use super::literal::Literal;
use super::trail::Antecedent;

#[derive(Debug)]
pub(super) struct GuardedAssumptions {
    guard: Literal,
    literals: Vec<Literal>,
}

impl Solver {
    /// The guard is open at the root, and nothing depends on it.
    pub(crate) fn confine(&mut self, guard: Literal, literals: Vec<Literal>) {
        self.backtrack(0);
        self.guarded = Some(GuardedAssumptions { guard, literals });
    }

    pub(crate) fn confine_further(&mut self, literal: Literal) {
        self.backtrack(0);
        self.guarded.iter_mut().for_each(|guarded| guarded.literals.push(literal));
    }

    /// `Refuted(1)` means that the confined part has no solution.
    pub(crate) fn search_confined(&mut self, conflicts: u64) -> CdclResult {
        let guard = self.guarded.as_ref().map(|guarded| guarded.guard);
        self.search(guard.as_slice(), conflicts)
    }

    /// Assumes the guard, and propagates. False if that fails.
    pub(crate) fn enter_confinement(&mut self) -> bool {
        let guard = self.guarded.as_ref().map(|guarded| guarded.guard);
        if let Some(guard) = guard.filter(|&it| self.propagate_and_learn() && !self.trail.is_false(it)) {
            self.step(guard);
            self.assume_guarded();
        }
        self.propagate_and_learn() && self.trail.level() == 1 && !self.trail.is_cancelled()
    }

    /// Returns to the root, with the whole space open again.
    pub(crate) fn release(&mut self) {
        self.backtrack(0);
        if let Some(GuardedAssumptions { guard, .. }) = self.guarded.take() {
            self.add_clause([!guard]);
        }
    }

    /// The first decision has just been taken.
    pub(super) fn assume_guarded(&mut self) {
        let Some(GuardedAssumptions { guard, ref literals }) = self.guarded else { return };
        if literals.iter().try_for_each(|&literal| self.trail.set(literal, Antecedent::Decision)).is_err() {
            self.backtrack(0);
            self.add_clause([!guard]);
        }
    }

    /// How many events at the start of the trail the guard stands for.
    pub(super) fn guarded_events(&self) -> u32 {
        if self.guarded.is_some() { self.trail.level_start(2) as u32 } else { 0 }
    }

    /// Adds the guard to a nogood that leaves those events out.
    pub(super) fn guarded(&self, nogood: Option<Nogood>) -> Option<Nogood> {
        let Some(GuardedAssumptions { guard, .. }) = self.guarded else { return nogood };
        let Some(mut nogood) = nogood else {
            return Some(Nogood { literals: vec![guard], backjump_level: 0, lbd: 1 });
        };
        nogood.literals.push(guard);
        nogood.backjump_level = nogood.backjump_level.max(1);
        Some(nogood)
    }
}
