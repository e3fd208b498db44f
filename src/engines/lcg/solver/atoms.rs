//! Numbers for the literals that clauses use, so that a clause is small and its literals quick to test.
//!
//! An atom is made when a clause first needs it. A wide domain therefore costs only the bounds that the
//! search has talked about.

use std::collections::VecDeque;
use std::ops::Not;

use super::literal::{Literal, Var};

/// An atom and its negation differ in the lowest bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Atom(pub(super) u32);

impl Atom {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The same for an atom and its negation, counting from 0.
    pub(super) fn pair(self) -> usize {
        self.index() / 2
    }
}

impl Not for Atom {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// The atoms on one signed variable, weakest first.
#[derive(Clone, Debug, Default)]
struct Ladder {
    /// Values that are made in order join one ladder at its top, and its negation at its foot.
    rungs: VecDeque<(i64, Atom)>,
    /// How many of them hold.
    climbed: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Atoms {
    /// 1 for true, -1 for false, 0 for open.
    truth: Vec<i8>,
    meanings: Vec<Literal>,
    /// For each pair, whether its even atom was true when it last had a value.
    phases: Vec<bool>,
    /// The truth of each atom in the fullest recent assignment that had it.
    fullest: Vec<i8>,
    /// By signed variable. A variable of two values has one atom, and uses no ladder.
    ladders: Vec<Ladder>,
    /// The atoms that have become true, and whose clauses are still to be visited.
    pub(super) pending: VecDeque<Atom>,
    free: Vec<Atom>,
}

impl Atoms {
    pub(super) fn len(&self) -> usize {
        self.truth.len()
    }

    pub(super) fn in_use(&self) -> usize {
        self.len() / 2 - self.free.len()
    }

    pub(super) fn is_true(&self, atom: Atom) -> bool {
        self.truth[atom.index()] > 0
    }

    pub(super) fn is_false(&self, atom: Atom) -> bool {
        self.truth[atom.index()] < 0
    }

    pub(super) fn is_open(&self, atom: Atom) -> bool {
        self.truth[atom.index()] == 0
    }

    pub(super) fn meaning(&self, atom: Atom) -> Literal {
        self.meanings[atom.index()]
    }

    /// Whichever of the pair was last true.
    pub(super) fn last_true(&self, pair: usize) -> Atom {
        Atom(pair as u32 * 2 + u32::from(!self.phases[pair]))
    }

    /// Whichever of the pair was true in the fullest recent assignment, or else last.
    pub(super) fn most_promising(&self, pair: usize) -> Atom {
        match self.fullest.get(2 * pair) {
            None | Some(0) => self.last_true(pair),
            Some(&truth) => Atom(pair as u32 * 2 + u32::from(truth < 0)),
        }
    }

    pub(super) fn remember_as_fullest(&mut self) {
        self.fullest.resize(self.truth.len(), 0);
        self.fullest
            .iter_mut()
            .zip(&self.truth)
            .for_each(|(kept, &now)| *kept = if now == 0 { *kept } else { now });
    }

    /// An open atom on no ladder. The even one of the pair is on the unsigned variable.
    pub(super) fn allocate(&mut self, literal: Literal) -> Atom {
        let even = self.free.pop().unwrap_or_else(|| {
            self.truth.extend([0, 0]);
            self.meanings.extend([literal; 2]);
            self.phases.push(false);
            Atom(self.len() as u32 - 2)
        });
        self.truth[even.index()..][..2].fill(0);
        let atom = if literal.var.is_negated() { !even } else { even };
        self.meanings[atom.index()] = literal;
        self.meanings[(!atom).index()] = !literal;
        atom
    }

    pub(super) fn find(&self, literal: Literal) -> Option<Atom> {
        let rungs = &self.ladders.get(literal.var.index())?.rungs;
        rungs.binary_search_by_key(&literal.least, |&(least, _)| least).ok().map(|at| rungs[at].1)
    }

    /// A new atom on its variable's ladder. `truth` is the literal's, if it has one.
    pub(super) fn add_rung(&mut self, literal: Literal, truth: Option<bool>) -> Atom {
        let atom = self.allocate(literal);
        let needed = (literal.var.index() | 1) + 1;
        if self.ladders.len() < needed {
            self.ladders.resize_with(needed, Ladder::default);
        }
        for (atom, literal, holds) in [(atom, literal, Some(true)), (!atom, !literal, Some(false))] {
            let ladder = &mut self.ladders[literal.var.index()];
            let at = ladder.rungs.partition_point(|&(least, _)| least < literal.least);
            ladder.rungs.insert(at, (literal.least, atom));
            if truth == holds {
                ladder.climbed += 1;
                self.truth[atom.index()] = 1;
                self.truth[(!atom).index()] = -1;
            }
        }
        atom
    }

    pub(super) fn set(&mut self, atom: Atom) {
        self.truth[atom.index()] = 1;
        self.truth[(!atom).index()] = -1;
        self.pending.push_back(atom);
    }

    pub(super) fn unset(&mut self, atom: Atom) {
        self.truth[atom.index()] = 0;
        self.truth[(!atom).index()] = 0;
        self.phases[atom.pair()] = atom.0 & 1 == 0;
    }

    pub(super) fn climb(&mut self, var: Var, lower: i64) {
        let Some(ladder) = self.ladders.get_mut(var.index()) else { return };
        while let Some(&(_, atom)) = ladder.rungs.get(ladder.climbed).filter(|&&(least, _)| least <= lower) {
            ladder.climbed += 1;
            self.truth[atom.index()] = 1;
            self.truth[(!atom).index()] = -1;
            self.pending.push_back(atom);
        }
    }

    pub(super) fn descend(&mut self, var: Var, lower: i64, reopen: &mut impl FnMut(Atom)) {
        let Some(Ladder { rungs, climbed }) = self.ladders.get_mut(var.index()) else { return };
        while let Some(&(_, atom)) = rungs.get(climbed.wrapping_sub(1)).filter(|&&(least, _)| least > lower) {
            *climbed -= 1;
            self.truth[atom.index()] = 0;
            self.truth[(!atom).index()] = 0;
            self.phases[atom.pair()] = atom.0 & 1 == 0;
            reopen(atom);
        }
    }

    /// At the root, frees the rungs whose pairs are not in use. A free atom counts as true, so that
    /// nothing branches on it.
    pub(super) fn collect_garbage(&mut self, is_used: &[bool]) {
        for ladder in &mut self.ladders {
            ladder.climbed =
                ladder.rungs.range(..ladder.climbed).filter(|(_, atom)| is_used[atom.pair()]).count();
            for &(_, atom) in ladder.rungs.iter().filter(|(_, atom)| !is_used[atom.pair()]) {
                self.truth[atom.index()] = 1;
                self.free.extend((atom.0 & 1 == 0).then_some(atom));
            }
            ladder.rungs.retain(|(_, atom)| is_used[atom.pair()]);
        }
    }
}
