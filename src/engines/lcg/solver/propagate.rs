//! Runs clauses, edges, sums and propagators, in that order, to a fixed point; and undoes them.

use super::Solver;
use super::edges::{BoundSources, DifferenceEdge, find_rising_cycle};
use super::literal::{Literal, Var};
use super::trail::{Antecedent, Conflict, Event, NONE};

/// What depends on the lower bound of one signed variable.
#[derive(Clone, Debug, Default)]
pub(super) struct Hooks {
    /// Those from it, and those that it enforces.
    pub(super) edges: Vec<DifferenceEdge>,
    /// A sum and a coefficient.
    pub(super) sums: Vec<(u32, i64)>,
    /// A propagator and the position of its trigger.
    pub(super) wakes: Vec<(u32, u32)>,
}

impl Solver {
    pub(super) fn hooks_mut(&mut self, var: Var) -> &mut Hooks {
        self.hooks[var.index()].get_or_insert_default()
    }

    /// If the run is cancelled this gives `Ok` early, so a caller must ask before it trusts the state.
    pub(super) fn propagate(&mut self) -> Result<(), Conflict> {
        self.clauses.reserve(self.trail.atoms.len());
        let start = self.counted;
        let mut next_check = start + self.trail.params().cycle_check_first;
        loop {
            while let Some(atom) = self.trail.atoms.pending.pop_front() {
                self.clauses.propagate(atom, &mut self.trail)?;
            }
            if self.counted >= next_check {
                if self.trail.is_cancelled() {
                    return Ok(());
                }
                self.curb_creeping(start)?;
                next_check = self.counted
                    + (self.counted.saturating_sub(start)).clamp(
                        self.trail.params().cycle_check_first,
                        self.trail.params().cycle_check_longest,
                    );
            }
            if let Some(&event) = self.trail.events.get(self.counted) {
                self.count(&event);
                self.react(event.var)?;
            } else if let Some(outcome) = self.sums.run_one(&mut self.trail) {
                outcome?;
            } else if self.trail.is_cancelled() {
                return Ok(());
            } else if let Some(outcome) = self.propagators.run_one(&mut self.trail) {
                outcome?;
            } else {
                break;
            }
        }
        if self.trail.level() == 0 {
            self.trail.forget_root_events();
            self.counted = 0;
        }
        Ok(())
    }

    #[inline]
    fn count(&mut self, &Event { old, new, var, .. }: &Event) {
        self.counted += 1;
        self.counters.propagations += 1;
        let Some(hooks) = &self.hooks[var.index()] else { return };
        hooks.sums.iter().for_each(|&(sum, coefficient)| self.sums.raise(sum, coefficient, old, new));
    }

    /// The variable's event has just been counted. If it has a later one, that will do.
    #[inline]
    fn react(&mut self, var: Var) -> Result<(), Conflict> {
        let Some(hooks) = &self.hooks[var.index()] else { return Ok(()) };
        if self.trail.last_event(var).wrapping_add(1) as usize > self.counted {
            return Ok(());
        }
        hooks.wakes.iter().for_each(|&(propagator, trigger)| self.propagators.wake(propagator, trigger));
        hooks.edges.iter().try_for_each(|edge| edge.propagate(&mut self.trail))
    }

    /// Wakes the lazy propagators of a variable, and tells whether it has any.
    pub(super) fn wake_lazy(&mut self, var: Var) -> bool {
        let mut has_any = false;
        for &(propagator, trigger) in self.hooks[var.index()].iter().flat_map(|hooks| &hooks.wakes) {
            if self.propagators.is_lazy(propagator) {
                self.propagators.wake(propagator, trigger);
                has_any = true;
            }
        }
        has_any
    }

    /// Bounds that raise each other in a circle would take a step for each value of a wide domain.
    #[cold]
    fn curb_creeping(&mut self, start: usize) -> Result<(), Conflict> {
        let end = self.trail.events.len() as u32;
        let latest = end.saturating_sub(4)..end;
        if let Some(conditions) = latest.into_iter().find_map(|at| find_rising_cycle(&self.trail, self, at)) {
            return self.trail.fail(conditions);
        }
        let earlier = |&at: &u32| {
            Some(self.trail.events[at as usize].previous).filter(|&it| it != NONE && it as usize >= start)
        };
        if std::iter::successors(Some(end - 1), earlier).nth(self.trail.params().condense_rises).is_some() {
            let (waiting, mut pending) = (self.trail.events[self.counted..].to_vec(), Vec::new());
            for event in &waiting {
                self.count(event);
                pending.push(event.var);
            }
            self.trail.condense_level();
            // It may go on for very long, so whoever limits the work must hear of it.
            self.report_work(0);
            self.counted = self.trail.events.len();
            pending.into_iter().try_for_each(|var| self.react(var))?;
        }
        Ok(())
    }

    /// Opens a level in which an open literal is true.
    pub(super) fn decide(&mut self, literal: Literal) {
        self.trail.open_level();
        let outcome = self.trail.set(literal, Antecedent::Decision);
        debug_assert!(outcome.is_ok(), "a decision is not false");
    }

    /// Keeps at most `level` decisions.
    pub(crate) fn backtrack(&mut self, level: usize) {
        if level >= self.trail.level() {
            return;
        }
        let start = self.trail.level_start(level + 1);
        for event in self.trail.events.get(start..self.counted).unwrap_or_default() {
            let Some(hooks) = &self.hooks[event.var.index()] else { continue };
            hooks
                .sums
                .iter()
                .for_each(|&(sum, coefficient)| self.sums.undo(sum, coefficient, event.old, event.new));
        }
        self.counted = start;
        self.trail.backtrack(level, |atom| self.vsids.reopen(atom));
        self.sums.clear();
        self.propagators.clear();
    }

    /// Adds the literals that implied `wanted` just before an event.
    pub(super) fn explain(&self, wanted: Literal, reason: Antecedent, event: u32, into: &mut Vec<Literal>) {
        let (past, atoms) = (self.trail.before(event), &self.trail.atoms);
        match reason {
            Antecedent::Decision => unreachable!("a decision has no reason"),
            Antecedent::Atom(atom) => into.push(atoms.meaning(atom)),
            Antecedent::Clause(clause) => {
                into.extend(self.clauses.atoms(clause)[1..].iter().map(|&atom| atoms.meaning(!atom)))
            }
            Antecedent::Edge(edge) => self.edges[edge as usize].explain(wanted, into),
            Antecedent::BrokenEdge(edge) => self.edges[edge as usize].explain_broken(past, into),
            Antecedent::Sum(sum, term) => self.sums.explain(sum, term, wanted, past, into),
            Antecedent::Stored(start, end) => {
                into.extend_from_slice(&self.trail.stored[start as usize..end as usize])
            }
            Antecedent::Lazy(propagator, hint) => {
                self.propagators.get(propagator).explain(wanted, hint, past, into)
            }
        }
    }

    /// Adds true literals that cannot all be, for the inference that has just failed.
    pub(super) fn explain_conflict(&self, into: &mut Vec<Literal>) {
        let (Literal { var, .. }, reason) = self.trail.conflict;
        let wanted = var.at_least(self.trail.upper(var) + 1);
        self.explain(wanted, reason, self.trail.events.len() as u32, into);
        // These reasons cannot be weakened, so the other side is.
        let is_rigid = matches!(
            reason,
            Antecedent::Atom(_) | Antecedent::Clause(_) | Antecedent::Stored(..) | Antecedent::BrokenEdge(_)
        );
        into.push(if is_rigid { !self.trail.conflict.0 } else { !wanted });
    }
}

impl BoundSources for Solver {
    fn link(&self, event: u32, conditions: &mut Vec<Literal>) -> Option<Var> {
        match self.trail.events[event as usize].reason {
            Antecedent::Edge(edge) => {
                conditions.push(self.edges[edge as usize].enforcer);
                Some(self.edges[edge as usize].from)
            }
            Antecedent::Sum(sum, term) => self.sums.link(sum, term, event, &self.trail, conditions),
            _ => None,
        }
    }
}
