//! The current bounds, the order in which they were found, and why each holds.

use std::collections::BTreeMap;

use super::atoms::{Atom, Atoms};
use super::literal::{Literal, Var, View};
use crate::base::{Control, LcgParams, Method, MethodTotals};

pub(super) const NONE: u32 = u32::MAX;

/// An inference contradicted the bounds. The trail keeps the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Conflict;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Antecedent {
    Decision,
    /// A clause of two atoms, by the one that made the other true.
    Atom(Atom),
    Clause(u32),
    /// An edge raised its target.
    Edge(u32),
    /// An edge cannot hold, so its enforcer is false.
    BrokenEdge(u32),
    /// A sum, and the term that it bounded; `NONE` for its enforcer.
    Sum(u32, u32),
    /// A range of `Trail::stored`.
    Stored(u32, u32),
    /// A propagator and its hint.
    Lazy(u32, u32),
}

/// A lower bound rose from `old` to `new`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Event {
    pub(super) old: i64,
    pub(super) new: i64,
    pub(super) var: Var,
    /// The variable's event before this one.
    pub(super) previous: u32,
    pub(super) level: u32,
    pub(super) reason: Antecedent,
}

#[derive(Clone, Copy, Debug)]
struct BoundState {
    lower: i64,
    last_event: u32,
    /// For a variable of two values, the atom that says it has the greater; otherwise `NONE`.
    atom: u32,
}

#[derive(Clone, Copy, Debug)]
struct LevelStart {
    events: usize,
    stored: usize,
    overwritten: usize,
}

/// An integer of a propagator's own, which backtracking restores.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrailedInt(u32);

#[derive(Clone, Debug)]
pub(crate) struct Trail {
    /// By signed variable.
    states: Vec<BoundState>,
    /// The lower bounds that need no decision.
    roots: Vec<i64>,
    pub(super) atoms: Atoms,
    pub(super) events: Vec<Event>,
    levels: Vec<LevelStart>,
    pub(super) stored: Vec<Literal>,
    cells: Vec<i64>,
    overwritten: Vec<(TrailedInt, i64)>,
    /// The inference that failed.
    pub(super) conflict: (Literal, Antecedent),
    /// The propagator that is running.
    pub(super) author: u32,
    pub(crate) control: Control,
    /// Redundant propagators skip no call while there are at most so many decisions.
    pub(crate) thorough_levels: usize,
    /// What propagators have done that no event shows, in the units of `Control`.
    pub(crate) extra_work: u64,
    /// What each relaxation has done in this turn. Its work is part of `extra_work`.
    pub(crate) relaxations: BTreeMap<Method, MethodTotals>,
}

impl Trail {
    pub(super) fn new(control: Control) -> Self {
        let mut trail = Self {
            states: Vec::new(),
            roots: Vec::new(),
            atoms: Atoms::default(),
            events: Vec::new(),
            levels: Vec::new(),
            stored: Vec::new(),
            cells: Vec::new(),
            overwritten: Vec::new(),
            conflict: (Literal::FALSE, Antecedent::Decision),
            author: NONE,
            control,
            thorough_levels: 0,
            extra_work: 0,
            relaxations: BTreeMap::new(),
        };
        trail.add_variable(0, 0);
        trail
    }

    pub(super) fn add_variable(&mut self, low: i64, high: i64) -> Var {
        let var = Var(self.states.len() as u32);
        let atom = (high.abs_diff(low) == 1).then(|| self.atoms.allocate(var.at_least(high)));
        let state = |lower, atom: Option<Atom>| BoundState {
            lower,
            last_event: NONE,
            atom: atom.map_or(NONE, |it| it.0),
        };
        self.states.extend([state(low, atom), state(-high, atom.map(|atom| !atom))]);
        self.roots.extend([low, -high]);
        var
    }

    pub(crate) fn params(&self) -> &LcgParams {
        &self.control.params().lcg
    }

    /// The number of signed variables.
    pub(crate) fn width(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn lower(&self, view: impl Into<View>) -> i64 {
        let View { var, offset } = view.into();
        self.states[var.index()].lower + offset
    }

    pub(crate) fn upper(&self, view: impl Into<View>) -> i64 {
        let View { var, offset } = view.into();
        offset - self.states[(-var).index()].lower
    }

    pub(crate) fn fixed(&self, view: impl Into<View>) -> Option<i64> {
        let view = view.into();
        Some(self.lower(view)).filter(|&lower| lower == self.upper(view))
    }

    /// The lower bound that needs no decision. A reason need not mention it.
    pub(crate) fn root_lower(&self, view: impl Into<View>) -> i64 {
        let View { var, offset } = view.into();
        self.roots[var.index()] + offset
    }

    pub(crate) fn is_true(&self, literal: Literal) -> bool {
        self.states[literal.var.index()].lower >= literal.least
    }

    pub(crate) fn is_false(&self, literal: Literal) -> bool {
        -self.states[(-literal.var).index()].lower < literal.least
    }

    /// A propagator that can run long asks this, and then returns at once with its work undone.
    pub(crate) fn is_cancelled(&self) -> bool {
        self.control.is_cancelled()
    }

    /// Makes a literal true, because all of `reason` are.
    pub(crate) fn infer(
        &mut self,
        literal: Literal,
        reason: impl IntoIterator<Item = Literal>,
    ) -> Result<(), Conflict> {
        if self.is_true(literal) {
            return Ok(());
        }
        let start = self.stored.len();
        self.stored.extend(reason);
        debug_assert!(self.stored[start..].iter().all(|&it| self.is_true(it)), "a reason must hold");
        if self.levels.is_empty() {
            // The root needs no reasons.
            self.stored.truncate(start);
        }
        self.set(literal, Antecedent::Stored(start as u32, self.stored.len() as u32))
    }

    /// Makes a literal true. If a conflict needs the reason, `Propagator::explain` is given the hint.
    pub(crate) fn infer_lazily(&mut self, literal: Literal, hint: u32) -> Result<(), Conflict> {
        self.set(literal, Antecedent::Lazy(self.author, hint))
    }

    /// Stops the run, for a propagator whose memory has outgrown the model.
    pub(crate) fn refuse(&self) {
        self.control.refuse();
    }

    /// Reports that `reason`, all of which are true, cannot all be.
    pub(crate) fn fail(&mut self, reason: impl IntoIterator<Item = Literal>) -> Result<(), Conflict> {
        self.infer(Literal::FALSE, reason)
    }

    #[inline]
    pub(super) fn set(&mut self, literal: Literal, reason: Antecedent) -> Result<(), Conflict> {
        let Literal { var, least } = literal;
        let BoundState { lower: old, last_event: previous, atom } = self.states[var.index()];
        if old >= least {
            return Ok(());
        }
        if self.is_false(literal) {
            self.conflict = (literal, reason);
            return Err(Conflict);
        }
        self.states[var.index()] = BoundState { lower: least, last_event: self.events.len() as u32, atom };
        self.events.push(Event { old, new: least, var, previous, level: self.levels.len() as u32, reason });
        match atom {
            NONE => self.atoms.climb(var, least),
            _ => self.atoms.set(Atom(atom)),
        }
        Ok(())
    }

    pub(crate) fn new_cell(&mut self, value: i64) -> TrailedInt {
        self.cells.push(value);
        TrailedInt(self.cells.len() as u32 - 1)
    }

    pub(crate) fn read(&self, cell: TrailedInt) -> i64 {
        self.cells[cell.0 as usize]
    }

    pub(crate) fn write(&mut self, cell: TrailedInt, value: i64) {
        let old = std::mem::replace(&mut self.cells[cell.0 as usize], value);
        if old != value && !self.levels.is_empty() {
            self.overwritten.push((cell, old));
        }
    }

    pub(super) fn find_atom(&self, literal: Literal) -> Option<Atom> {
        match self.states[literal.var.index()].atom {
            NONE => self.atoms.find(literal),
            atom => Some(Atom(atom)),
        }
    }

    /// The literal is open at the root.
    pub(super) fn atom(&mut self, literal: Literal) -> Atom {
        self.find_atom(literal).unwrap_or_else(|| {
            let truth = Some(self.is_true(literal)).filter(|&holds| holds || self.is_false(literal));
            self.atoms.add_rung(literal, truth)
        })
    }

    pub(super) fn last_event(&self, var: Var) -> u32 {
        self.states[var.index()].last_event
    }

    /// The event that first made a true literal true, or `NONE` if it holds at the root.
    pub(super) fn event_of(&self, literal: Literal) -> u32 {
        let mut at = self.last_event(literal.var);
        while at != NONE && self.events[at as usize].old >= literal.least {
            at = self.events[at as usize].previous;
        }
        at
    }

    /// The number of decisions.
    pub(crate) fn level(&self) -> usize {
        self.levels.len()
    }

    pub(crate) fn is_thorough(&self) -> bool {
        self.level() <= self.thorough_levels
    }

    /// Where the events of a level above the root start.
    pub(super) fn level_start(&self, level: usize) -> usize {
        self.levels.get(level - 1).map_or(self.events.len(), |it| it.events)
    }

    pub(super) fn open_level(&mut self) {
        self.levels.push(LevelStart {
            events: self.events.len(),
            stored: self.stored.len(),
            overwritten: self.overwritten.len(),
        });
    }

    /// Keeps `level` decisions, which is fewer than there are.
    pub(super) fn backtrack(&mut self, level: usize, mut reopen: impl FnMut(Atom)) {
        let LevelStart { events, stored, overwritten } = self.levels[level];
        for Event { old, var, previous, .. } in self.events.drain(events..).rev() {
            let state = &mut self.states[var.index()];
            (state.lower, state.last_event) = (old, previous);
            if state.atom == NONE {
                self.atoms.descend(var, old, &mut reopen);
            } else {
                self.atoms.unset(Atom(state.atom));
                reopen(Atom(state.atom));
            }
        }
        for (cell, value) in self.overwritten.drain(overwritten..).rev() {
            self.cells[cell.0 as usize] = value;
        }
        self.levels.truncate(level);
        self.stored.truncate(stored);
        self.atoms.pending.clear();
    }

    /// At the root no reason is ever needed.
    pub(super) fn forget_root_events(&mut self) {
        for Event { var, .. } in self.events.drain(..) {
            self.states[var.index()].last_event = NONE;
            self.roots[var.index()] = self.states[var.index()].lower;
        }
        self.stored.clear();
    }

    pub(super) fn decisions(&self) -> impl Iterator<Item = Literal> {
        let firsts = (1..)
            .zip(&self.levels)
            .filter_map(|(level, it)| self.events.get(it.events).filter(|it| it.level == level));
        firsts.map(|event| event.var.at_least(event.new))
    }

    /// Replaces the inferences of the current level with one event for each variable, whose reason is the
    /// decisions. Bounds that creep toward each other would otherwise fill the memory.
    pub(super) fn condense_level(&mut self) {
        let Some(&LevelStart { events, stored, .. }) = self.levels.last() else {
            return self.forget_root_events();
        };
        let decisions: Vec<_> = self.decisions().collect();
        self.stored.truncate(stored);
        self.stored.extend(decisions);
        let reason = Antecedent::Stored(stored as u32, self.stored.len() as u32);
        let mut firsts = self.events.split_off(events + 1);
        firsts.retain(|event| event.previous == NONE || event.previous as usize <= events);
        for event in firsts {
            let state = &mut self.states[event.var.index()];
            state.last_event = self.events.len() as u32;
            self.events.push(Event { new: state.lower, reason, ..event });
        }
    }

    /// The bounds as they were before an event.
    pub(super) fn before(&self, event: u32) -> Past<'_> {
        Past { trail: self, event }
    }
}

/// The bounds at the moment of an inference.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    trail: &'a Trail,
    event: u32,
}

impl Past<'_> {
    pub(crate) fn lower(self, view: impl Into<View>) -> i64 {
        let View { var, offset } = view.into();
        let BoundState { mut lower, last_event: mut at, .. } = self.trail.states[var.index()];
        while at != NONE && at >= self.event {
            Event { old: lower, previous: at, .. } = self.trail.events[at as usize];
        }
        lower + offset
    }

    pub(crate) fn upper(self, view: impl Into<View>) -> i64 {
        -self.lower(-view.into())
    }

    pub(crate) fn root_lower(self, view: impl Into<View>) -> i64 {
        self.trail.root_lower(view)
    }

    pub(crate) fn is_true(self, literal: Literal) -> bool {
        self.lower(literal.var) >= literal.least
    }

    pub(crate) fn is_false(self, literal: Literal) -> bool {
        self.is_true(!literal)
    }
}
