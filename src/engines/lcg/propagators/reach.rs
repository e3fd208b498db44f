//! `∨ (guard[i] ∧ result <= option[i])`, on bounds: the disjunctive half of `maximum` and `element`.
//!
//! The result is at most the greatest option left, and an option left alone must reach the result.

use super::arithmetic::{bound_of, is_wide};
use crate::engines::lcg::solver::{Conflict, Literal, Past, Priority, Propagator, Solver, Trail, View};

/// The hint for the result's bound. Any other hint is the position of the only option left.
const RESULT: u32 = u32::MAX;
/// Added to a position whose guard is true, for the option's bound and for the result's.
const CHOSEN_OPTION: u32 = 1 << 30;
const CHOSEN_RESULT: u32 = 1 << 31;

struct Reach {
    options: Vec<View>,
    /// One for each option, or none at all.
    guards: Vec<Literal>,
    result: View,
    /// An option that could reach the result's upper bound, and another that could reach its lower.
    witnesses: [usize; 2],
}

/// Some option is at least the result. If there are guards, so is each option whose guard holds, and the
/// caller sees to it that some guard does, and that no other can unless the result is wide. A wide result
/// needs guards.
pub(super) fn reach(solver: &mut Solver, options: Vec<View>, guards: Vec<Literal>, result: View) {
    if is_wide(solver, result) {
        // The core refutes a cycle of edges at once, where a propagator would go round and round.
        for (&guard, &option) in guards.iter().zip(&options) {
            solver.add_precedence(guard, result, 0, option);
        }
    }
    let falling = options.iter().map(|option| -option.var).chain(guards.iter().map(|guard| -guard.var));
    let triggers = [result.var].into_iter().chain(falling).collect();
    solver.add_propagator(triggers, Priority::Cheap, Reach { options, guards, result, witnesses: [0; 2] });
}

impl Reach {
    fn guard(&self, at: usize) -> Literal {
        self.guards.get(at).copied().unwrap_or(Literal::TRUE)
    }

    fn can_reach(&self, trail: &Trail, at: usize, value: i64) -> bool {
        trail.upper(self.options[at]) >= value && !trail.is_false(self.guard(at))
    }

    fn drop_short_options(&self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        let least = trail.lower(self.result);
        let mut check = |at: usize| match (self.guards.get(at), self.options.get(at)) {
            (Some(&guard), Some(&option)) if trail.upper(option) < least => {
                let most = trail.upper(option);
                trail.infer(!guard, [option.at_most(most), self.result.at_least(most + 1)])
            }
            _ => Ok(()),
        };
        if changed.contains(&0) {
            (0..self.guards.len()).try_for_each(check)
        } else {
            changed.iter().try_for_each(|&trigger| check(trigger as usize - 1))
        }
    }

    /// A true guard is a far shorter reason than the fall of every rival.
    fn follow_chosen(&self, trail: &mut Trail, at: usize) -> Result<(), Conflict> {
        let option = self.options[at];
        trail.infer_lazily(option.at_least(trail.lower(self.result)), at as u32 + CHOSEN_OPTION)?;
        trail.infer_lazily(self.result.at_most(trail.upper(option)), at as u32 + CHOSEN_RESULT)
    }

    fn is_chosen(&self, trail: &Trail, at: usize) -> bool {
        self.guards.get(at).is_some_and(|&guard| trail.is_true(guard))
    }

    /// Adds why each option but one is below `value` or out of the running.
    fn explain_short(&self, value: i64, except: usize, past: Past<'_>, reason: &mut Vec<Literal>) {
        for (at, &option) in self.options.iter().enumerate() {
            if at != except && -past.root_lower(-option) >= value {
                let guard = self.guard(at);
                reason.push(if past.is_false(guard) { !guard } else { option.at_most(value - 1) });
            }
        }
    }
}

impl Propagator for Reach {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        if self.is_chosen(trail, self.witnesses[0]) {
            return self.follow_chosen(trail, self.witnesses[0]);
        }
        self.drop_short_options(trail, changed)?;
        let (least, most) = (trail.lower(self.result), trail.upper(self.result));
        let [first, second] = self.witnesses;
        if first != second && self.can_reach(trail, first, most) && self.can_reach(trail, second, least) {
            return Ok(());
        }
        let left = || (0..self.options.len()).filter(|&at| self.can_reach(trail, at, least));
        let Some(best) = left().max_by_key(|&at| trail.upper(self.options[at])) else {
            return trail.infer_lazily(self.result.at_most(least - 1), RESULT);
        };
        let other = left().find(|&at| at != best);
        self.witnesses = [best, other.unwrap_or(best)];
        if self.is_chosen(trail, best) {
            return self.follow_chosen(trail, best);
        }
        let (greatest, width) = (trail.upper(self.options[best]), most.abs_diff(least));
        let is_creeping = !self.guards.is_empty()
            && width > trail.params().widest_creeping
            && most.abs_diff(greatest) < width / trail.params().smallest_cut;
        if !is_creeping {
            trail.infer_lazily(self.result.at_most(greatest), RESULT)?;
        }
        match other {
            None => trail.infer_lazily(self.options[best].at_least(least), best as u32),
            Some(_) => Ok(()),
        }
    }

    fn explain(&self, wanted: Literal, hint: u32, past: Past<'_>, reason: &mut Vec<Literal>) {
        if hint == RESULT {
            return self.explain_short(1 - bound_of(-self.result, wanted), usize::MAX, past, reason);
        }
        let only = (hint % CHOSEN_OPTION) as usize;
        if hint >= CHOSEN_OPTION {
            let (raised, source) = (self.options[only], self.result);
            let (raised, source) = if hint >= CHOSEN_RESULT { (-source, -raised) } else { (raised, source) };
            return reason.extend([self.guards[only], source.at_least(bound_of(raised, wanted))]);
        }
        let rivals = (0..self.options.len()).filter(|&at| at != only && !past.is_false(self.guard(at)));
        let needed = bound_of(self.options[only], wanted);
        let least = rivals.map(|at| past.upper(self.options[at]) + 1).fold(needed, i64::max);
        reason.push(self.result.at_least(least));
        self.explain_short(least, only, past, reason);
    }
}
