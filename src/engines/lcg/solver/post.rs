//! Adds variables and constraints. All of it happens at the root.

use smallvec::SmallVec;

use super::Solver;
use super::atoms::Atom;
use super::edges::DifferenceEdge;
use super::literal::{Literal, Var, View};
use super::memory::{CLAUSE, TERM, TRIGGER};
use super::propagator::{Guide, Inferrer, Priority, Propagator};
use super::trail::Antecedent;
use crate::base::greatest_common_divisor;

impl Solver {
    /// `low <= high`, both within ±2^62.
    pub(crate) fn new_variable(&mut self, low: i64, high: i64) -> Var {
        self.hooks.extend([None, None]);
        self.trail.add_variable(low, high)
    }

    pub(crate) fn new_boolean(&mut self) -> Literal {
        self.new_variable(0, 1).at_least(1)
    }

    /// `TRUE` or `FALSE` if the root settles the literal.
    pub(crate) fn simplified(&self, literal: Literal) -> Literal {
        match (self.trail.is_true(literal), self.trail.is_false(literal)) {
            (true, _) => Literal::TRUE,
            (_, true) => Literal::FALSE,
            _ => literal,
        }
    }

    /// A view that is 1 if the literal holds, and otherwise 0.
    pub(crate) fn indicator(&mut self, literal: Literal) -> View {
        if let Some(known) = self.existing_indicator(literal) {
            return known;
        }
        let twin = self.new_boolean();
        self.add_clause([!twin, literal]);
        self.add_clause([twin, !literal]);
        self.indicators.insert(literal, twin.var);
        twin.var.into()
    }

    /// The same, if it needs no new variable.
    pub(crate) fn existing_indicator(&self, literal: Literal) -> Option<View> {
        let Literal { var, least } = self.simplified(literal);
        if var.unsigned() == Var::ZERO {
            return Some(View::constant(self.trail.is_true(literal).into()));
        }
        let is_boolean = self.trail.upper(var).abs_diff(self.trail.lower(var)) == 1;
        let twin = self.indicators.get(&literal).map(|&twin| twin.into());
        twin.or(is_boolean.then(|| View { var, offset: 1 - least }))
    }

    /// At least one of the literals holds.
    pub(crate) fn add_clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        if let Some(atoms) = self.open_atoms(literals) {
            self.clauses.add(&atoms);
            self.charge(CLAUSE + size_of_val(&atoms[..]) as u64);
        }
    }

    /// What is left of a clause to watch. One that needs no watching takes effect at once.
    pub(super) fn open_atoms(
        &mut self,
        literals: impl IntoIterator<Item = Literal>,
    ) -> Option<SmallVec<[Atom; 8]>> {
        debug_assert_eq!(self.trail.level(), 0);
        let mut open = SmallVec::<[Literal; 8]>::new();
        for literal in literals {
            if self.trail.is_true(literal) {
                return None;
            }
            if !self.trail.is_false(literal) {
                open.push(literal);
            }
        }
        // Of two bounds on one variable, only the weaker matters.
        open.sort_unstable();
        open.dedup_by_key(|literal| literal.var);
        if open.windows(2).any(|pair| pair[0].var == -pair[1].var && pair[1].least <= (!pair[0]).least) {
            return None;
        }
        match open[..] {
            [] => self.is_refuted = true,
            [only] => self.is_refuted |= self.trail.set(only, Antecedent::Decision).is_err(),
            _ => return Some(open.iter().map(|&it| self.trail.atom(it)).collect()),
        }
        None
    }

    /// `enforcer → Σ coefficient · view <= limit`. The magnitudes of the terms add up to less than 2^126,
    /// and the coefficients of one variable to at most 2^63 - 1.
    pub(crate) fn add_linear(
        &mut self,
        enforcer: Literal,
        terms: impl IntoIterator<Item = (i64, View)>,
        limit: i128,
    ) {
        let enforcer = self.simplified(enforcer);
        if enforcer == Literal::FALSE {
            return;
        }
        let (terms, limit) = self.normalised(terms, limit);
        self.charge(TERM * terms.len() as u64);
        let end = |pick: fn(&super::Trail, Var) -> i64| -> i128 {
            terms
                .iter()
                .map(|&(coefficient, var)| i128::from(coefficient) * i128::from(pick(&self.trail, var)))
                .sum()
        };
        match terms[..] {
            _ if end(super::Trail::upper) <= limit => {}
            _ if end(super::Trail::lower) > limit => self.add_clause([!enforcer]),
            [(_, var)] => self.add_clause([!enforcer, var.at_most(limit as i64)]),
            [(1, a), (1, b)] if let Ok(weight) = i64::try_from(-limit) => {
                self.add_edges(enforcer, a, weight, -b)
            }
            _ if let Some(clause) = self.as_clause(&terms, end(super::Trail::upper) - limit) => {
                self.add_clause(clause.into_iter().chain([!enforcer]));
            }
            _ => self.add_sum(enforcer, &terms, limit),
        }
    }

    /// `enforcer → before + gap <= after`
    pub(crate) fn add_precedence(&mut self, enforcer: Literal, before: View, gap: i64, after: View) {
        self.add_linear(enforcer, [(1, before), (-1, after)], -i128::from(gap));
    }

    /// Open and distinct variables, with coefficients above 0 that have no common divisor.
    fn normalised(
        &self,
        terms: impl IntoIterator<Item = (i64, View)>,
        mut limit: i128,
    ) -> (Vec<(i64, Var)>, i128) {
        let mut open = Vec::new();
        for (coefficient, view) in terms {
            let fixed = self.trail.fixed(view);
            limit -= i128::from(coefficient) * i128::from(fixed.unwrap_or(view.offset));
            if fixed.is_none() {
                open.push((
                    if view.var.is_negated() { -coefficient } else { coefficient },
                    view.var.unsigned(),
                ));
            }
        }
        open.sort_unstable_by_key(|&(_, var)| var);
        let merged = open
            .chunk_by(|a, b| a.1 == b.1)
            .map(|same| (same.iter().map(|term| term.0).sum::<i64>(), same[0].1));
        let mut terms: Vec<_> = merged
            .filter(|term| term.0 != 0)
            .map(|(by, var)| (by.abs(), if by < 0 { -var } else { var }))
            .collect();
        let divisor = greatest_common_divisor(terms.iter().map(|term| term.0.into())).max(1);
        terms.iter_mut().for_each(|term| term.0 /= divisor as i64);
        (terms, limit.div_euclid(divisor))
    }

    /// If any one term, by stepping down from its greatest value, removes the whole excess.
    fn as_clause(&self, terms: &[(i64, Var)], excess: i128) -> Option<Vec<Literal>> {
        let step_down = |&(coefficient, var): &(i64, Var)| {
            (i128::from(coefficient) >= excess).then(|| var.at_most(self.trail.upper(var) - 1))
        };
        terms.iter().map(step_down).collect()
    }

    fn add_edges(&mut self, enforcer: Literal, from: Var, weight: i64, to: Var) {
        for (from, to) in [(from, to), (-to, -from)] {
            let edge = DifferenceEdge { id: self.edges.len() as u32, from, to, weight, enforcer };
            self.edges.push(edge);
            self.hooks_mut(from).edges.push(edge);
            if enforcer != Literal::TRUE {
                self.hooks_mut(enforcer.var).edges.push(edge);
            }
            self.is_refuted |= edge.propagate(&mut self.trail).is_err();
        }
    }

    fn add_sum(&mut self, enforcer: Literal, terms: &[(i64, Var)], limit: i128) {
        let id = self.sums.add(terms, limit, enforcer, &self.trail);
        for &(coefficient, var) in terms {
            self.hooks_mut(var).sums.push((id, coefficient));
            // The events that still wait will be counted, though the slack has them already.
            let waiting = self.trail.before(self.counted as u32).lower(var);
            self.sums.undo(id, coefficient, waiting, self.trail.lower(var));
        }
        if enforcer != Literal::TRUE {
            self.hooks_mut(enforcer.var).sums.push((id, 0));
        }
    }

    /// It wakes when the lower bound of a trigger rises: `x` for a lower bound, `-x` for an upper one, and
    /// `literal.var` for a literal that may have become true. Gives its number.
    pub(crate) fn add_propagator(
        &mut self,
        triggers: Vec<Var>,
        priority: Priority,
        propagator: impl Propagator + 'static,
    ) -> u32 {
        self.add_inferrer(triggers, priority, Inferrer::Plain(Box::new(propagator)))
    }

    pub(crate) fn add_guide(&mut self, triggers: Vec<Var>, guide: impl Guide + 'static) {
        self.schedule.follow_guide();
        self.add_inferrer(triggers, Priority::Costly, Inferrer::Guide(Box::new(guide)));
    }

    /// Has the guide propagate again, as if its first trigger had fired.
    pub(crate) fn wake_guide(&mut self) {
        self.propagators.wake_guide();
    }

    /// For a *lazy* propagator, which leaves a variable's bounds stale when others change. The search wakes it for
    /// each variable that it is about to decide, as if that had changed.
    pub(crate) fn wake_before_decisions(&mut self, propagator: u32) {
        self.propagators.make_lazy(propagator);
    }

    fn add_inferrer(&mut self, triggers: Vec<Var>, priority: Priority, inferrer: Inferrer) -> u32 {
        self.charge(TRIGGER * triggers.len() as u64);
        let id = self.propagators.add(inferrer, priority, triggers.len());
        for (position, var) in (0..).zip(triggers) {
            if self.trail.fixed(var).is_none() {
                self.hooks_mut(var).wakes.push((id, position));
            }
        }
        id
    }
}
