//! Forgets half of the learned clauses whenever there are too many.
//!
//! A clause's *LBD* is the number of decision levels in it (Audemard and Simon 2009). It sorts the clauses into three
//! tiers (Oh 2015). Unlike there, no tier is kept for ever, and half of the room goes to the most active of any tier.

use super::Solver;
use super::clauses::Learned;
use crate::base::LcgParams;

pub(super) struct DatabaseLimits {
    clauses: usize,
    /// Unused atoms are freed when there are this many in all.
    atoms: usize,
}

impl DatabaseLimits {
    pub(super) fn new(params: &LcgParams) -> Self {
        Self { clauses: params.reduce_first_limit, atoms: params.reduce_first_atom_limit }
    }
}

fn keep_better_half(learned: &mut Vec<Learned>, params: &LcgParams) {
    let tier = |it: &Learned| match it.lbd {
        lbd if lbd <= params.core_lbd => 0,
        lbd if lbd <= params.tier2_lbd && it.is_used => 1,
        _ => 2,
    };
    let kept = learned.len() / 2;
    learned.sort_unstable_by(|a, b| b.activity.total_cmp(&a.activity));
    learned[kept / 2..].sort_by_key(tier);
    learned.truncate(kept);
}

impl Solver {
    pub(super) fn is_reduction_due(&self) -> bool {
        self.clauses.learned() >= self.limits.clauses
            || self.clauses.learned_atoms() >= self.params().reduce_most_atoms
    }

    /// At the root no clause is a reason, so any may go.
    pub(super) fn reduce_db(&mut self) {
        let params = self.trail.params();
        self.clauses.reduce(|learned| keep_better_half(learned, params), &self.trail.atoms);
        self.limits.clauses = (self.limits.clauses + params.reduce_limit_step).min(params.reduce_last_limit);
        if self.trail.atoms.in_use() >= self.limits.atoms {
            self.trail.atoms.collect_garbage(&self.clauses.used_pairs(self.trail.atoms.len()));
            self.limits.atoms = 2 * self.trail.atoms.in_use();
        }
    }
}
