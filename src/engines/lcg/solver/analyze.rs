//! Turns a conflict into a clause: resolution to the first unique implication point (Zhang and others 2001), then recursive
//! minimisation (Sörensson and Biere 2009). Each step asks only for the bound that it needs.

use super::Solver;
use super::literal::Literal;
use super::trail::{Antecedent, NONE};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum LiteralStatus {
    #[default]
    Unseen,
    /// Part of the nogood.
    Cited,
    /// Implied by the nogood's earlier literals.
    Implied,
    NotImplied,
}

/// What is known of an event, for bounds up to `least`.
#[derive(Clone, Copy, Debug, Default)]
struct AnalysisMark {
    least: i64,
    status: LiteralStatus,
}

/// Working space, which is blank between conflicts.
#[derive(Debug, Default)]
pub(super) struct Analysis {
    /// By event.
    marks: Vec<AnalysisMark>,
    marked: Vec<u32>,
    /// The cited events below the conflict's level.
    earlier: Vec<u32>,
    /// By signed variable: its one event in the nogood.
    citations: Vec<u32>,
    /// By level: whether the nogood has a literal of it.
    has_level: Vec<bool>,
    /// A stack of reasons.
    reasons: Vec<Literal>,
    /// The events before this one need no citing.
    given: u32,
    /// The literals of reasons that minimisation has read.
    read: usize,
}

impl Analysis {
    /// `NONE`, for the root, is given too.
    fn is_given(&self, event: u32) -> bool {
        event.wrapping_add(1) <= self.given
    }
}

/// True literals that cannot all be. The first is the only one of its level, and the second is of the next
/// highest level.
pub(super) struct Nogood {
    pub(super) literals: Vec<Literal>,
    pub(super) backjump_level: usize,
    pub(super) lbd: u32,
}

impl Solver {
    /// `None` if the conflict needs no decision. If the run is cancelled, the result means nothing.
    pub(super) fn analyze(&mut self) -> Option<Nogood> {
        if self.trail.level() == 0 {
            return None;
        }
        let mut work = std::mem::take(&mut self.analysis);
        work.marks.resize(work.marks.len().max(self.trail.events.len()), AnalysisMark::default());
        work.citations.resize(self.trail.width(), NONE);
        work.has_level.resize(work.has_level.len().max(self.trail.level() + 1), false);
        (work.given, work.read) = (self.guarded_events(), 0);
        let nogood = self.resolve(&mut work).map(|first| self.minimise(first, &mut work));
        work.marked.drain(..).for_each(|event| work.marks[event as usize] = AnalysisMark::default());
        work.reasons.clear();
        self.analysis = work;
        self.guarded(nogood)
    }

    fn level_of(&self, event: u32) -> u32 {
        self.trail.events[event as usize].level
    }

    fn cited(&self, event: u32, work: &Analysis) -> Literal {
        self.trail.events[event as usize].var.at_least(work.marks[event as usize].least)
    }

    /// Gives the implication point, and leaves the rest of the nogood in `earlier`.
    fn resolve(&mut self, work: &mut Analysis) -> Option<u32> {
        self.explain_conflict(&mut work.reasons);
        let mut reason = self.trail.conflict.1;
        // A weak reason may need nothing of the current level.
        let mut at =
            work.reasons.iter().map(|&it| self.trail.event_of(it)).filter(|&it| !work.is_given(it)).max()?;
        let level = self.level_of(at);
        let mut open = 0;
        loop {
            if let Antecedent::Clause(clause) = reason {
                self.clauses.touch(clause);
            }
            open += self.cite(level, work);
            while work.marks[at as usize].status != LiteralStatus::Cited {
                at -= 1;
            }
            let wanted = self.cited(at, work);
            open -= 1;
            if open == 0 {
                return Some(at);
            }
            if let Some(atom) = self.trail.find_atom(wanted) {
                self.vsids.bump(atom);
            }
            if self.trail.is_cancelled() {
                work.earlier.clear();
                return None;
            }
            work.marks[at as usize].status = LiteralStatus::Unseen;
            reason = self.trail.events[at as usize].reason;
            self.explain(wanted, reason, at, &mut work.reasons);
        }
    }

    /// Moves the reasons into the nogood. Gives how many new events of `level` they bring.
    fn cite(&self, level: u32, work: &mut Analysis) -> u32 {
        let mut fresh = 0;
        for at in 0..work.reasons.len() {
            let literal = work.reasons[at];
            debug_assert!(self.trail.is_true(literal), "a reason must hold");
            let event = self.trail.event_of(literal);
            if work.is_given(event) {
                continue;
            }
            let mark = &mut work.marks[event as usize];
            if mark.status == LiteralStatus::Cited {
                mark.least = mark.least.max(literal.least);
                continue;
            }
            *mark = AnalysisMark { least: literal.least, status: LiteralStatus::Cited };
            work.marked.push(event);
            if self.level_of(event) == level {
                fresh += 1;
            } else {
                work.earlier.push(event);
            }
        }
        work.reasons.clear();
        fresh
    }

    fn minimise(&mut self, first: u32, work: &mut Analysis) -> Nogood {
        let mut events = std::mem::take(&mut work.earlier);
        events.push(first);
        events.sort_unstable_by(|a, b| b.cmp(a));
        // Of two bounds on one variable, the later implies the other.
        events.retain(|&event| {
            let citation = &mut work.citations[self.trail.events[event as usize].var.index()];
            if *citation == NONE {
                *citation = event;
                work.has_level[self.level_of(event) as usize] = true;
            } else {
                work.marks[event as usize].status = LiteralStatus::Unseen;
            }
            *citation == event
        });
        let (mut literals, mut lbd, mut backjump_level, mut last_level) = (Vec::new(), 0, 0, NONE);
        for &event in &events {
            let literal = self.cited(event, work);
            if event != first && self.follows_from_nogood(literal, event, 0, work) {
                if let Some(atom) = self.trail.find_atom(literal) {
                    self.vsids.bump(atom);
                }
                continue;
            }
            let level = self.level_of(event);
            lbd += u32::from(std::mem::replace(&mut last_level, level) != level);
            if literals.len() == 1 {
                backjump_level = level as usize;
            }
            literals.push(literal);
        }
        for event in events.drain(..) {
            work.citations[self.trail.events[event as usize].var.index()] = NONE;
            work.has_level[self.level_of(event) as usize] = false;
        }
        work.earlier = events;
        Nogood { literals, backjump_level, lbd }
    }

    /// Whether the nogood's literals from before `event` imply the reason for `wanted`.
    fn follows_from_nogood(&self, wanted: Literal, event: u32, depth: u32, work: &mut Analysis) -> bool {
        let reason = self.trail.events[event as usize].reason;
        if reason == Antecedent::Decision
            || depth > self.trail.params().minimise_depth
            || work.read > self.trail.params().minimise_literals
            || self.trail.is_cancelled()
        {
            return false;
        }
        let start = work.reasons.len();
        self.explain(wanted, reason, event, &mut work.reasons);
        let end = work.reasons.len();
        work.read += end - start;
        let follows = (start..end).all(|at| self.is_implied(work.reasons[at], event, depth, work));
        work.reasons.truncate(start);
        follows
    }

    fn is_implied(&self, literal: Literal, before: u32, depth: u32, work: &mut Analysis) -> bool {
        let citation = work.citations[literal.var.index()];
        if citation < before && work.marks[citation as usize].least >= literal.least {
            return true;
        }
        let event = self.trail.event_of(literal);
        if work.is_given(event) {
            return true;
        }
        match work.marks[event as usize] {
            AnalysisMark { status: LiteralStatus::Implied, least } if least >= literal.least => return true,
            AnalysisMark { status: LiteralStatus::Cited | LiteralStatus::NotImplied, .. } => return false,
            _ if !work.has_level[self.level_of(event) as usize] => return false,
            _ => {}
        }
        let implied = self.follows_from_nogood(literal, event, depth + 1, work);
        let status = if implied { LiteralStatus::Implied } else { LiteralStatus::NotImplied };
        work.marks[event as usize] = AnalysisMark { least: literal.least, status };
        work.marked.push(event);
        implied
    }
}
