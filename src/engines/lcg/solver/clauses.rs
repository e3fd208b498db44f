//! Clauses, each watched by two of its atoms (Moskewicz and others 2001). The search for a new watch goes on from
//! where the last one ended (Gent 2013).

use super::atoms::{Atom, Atoms};
use super::trail::{Antecedent, Conflict, NONE, Trail};
use crate::base::LcgParams;

/// In the arena a clause is its length, where its last search for a watch ended, its place in `learned`
/// or `NONE`, and then its atoms. The first two atoms are watched.
const HEADER: usize = 3;

#[derive(Clone, Copy, Debug)]
struct ClauseWatch {
    /// Another atom of the clause. While it is true the clause need not be read.
    blocker: Atom,
    /// `NONE` if the blocker is the rest of the clause.
    clause: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Learned {
    clause: u32,
    /// Its LBD when it was learned.
    pub(super) lbd: u32,
    pub(super) activity: f32,
    pub(super) is_used: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clauses {
    arena: Vec<Atom>,
    /// By the atom whose truth makes the watched one false.
    watches: Vec<Vec<ClauseWatch>>,
    learned: Vec<Learned>,
    bump: f32,
    learned_atoms: usize,
}

impl Clauses {
    pub(super) fn learned(&self) -> usize {
        self.learned.len()
    }

    /// The total length of the learned clauses.
    pub(super) fn learned_atoms(&self) -> usize {
        self.learned_atoms
    }

    pub(super) fn atoms(&self, clause: u32) -> &[Atom] {
        let at = clause as usize;
        &self.arena[at + HEADER..][..self.arena[at].index()]
    }

    fn watch(&mut self, atoms: [Atom; 2], clause: u32) {
        let needed = (atoms[0].max(atoms[1]).index() | 1) + 1;
        if self.watches.len() < needed {
            self.watches.resize_with(needed, Vec::new);
        }
        self.watches[(!atoms[0]).index()].push(ClauseWatch { blocker: atoms[1], clause });
        self.watches[(!atoms[1]).index()].push(ClauseWatch { blocker: atoms[0], clause });
    }

    fn store(&mut self, atoms: &[Atom], place: u32) -> u32 {
        let clause = self.arena.len() as u32;
        self.arena.extend([atoms.len() as u32, 2, place].map(Atom));
        self.arena.extend_from_slice(atoms);
        self.watch([atoms[0], atoms[1]], clause);
        clause
    }

    /// A clause of the model: two or more open atoms.
    pub(super) fn add(&mut self, atoms: &[Atom]) {
        match *atoms {
            [a, b] => self.watch([a, b], NONE),
            _ => drop(self.store(atoms, NONE)),
        }
    }

    /// The first atom is to be inferred, and the second is the last to have become false.
    pub(super) fn learn(&mut self, atoms: &[Atom], lbd: u32, params: &LcgParams) -> Antecedent {
        self.bump = self.bump.max(1.0) / params.clause_decay;
        if self.bump > 1e20 {
            self.learned.iter_mut().for_each(|it| it.activity /= self.bump);
            self.bump = 1.0;
        }
        let clause = self.store(atoms, self.learned.len() as u32);
        self.learned.push(Learned { clause, lbd, activity: self.bump, is_used: true });
        self.learned_atoms += atoms.len();
        Antecedent::Clause(clause)
    }

    /// Notes that a clause took part in a conflict.
    pub(super) fn touch(&mut self, clause: u32) {
        if let Some(learned) = self.learned.get_mut(self.arena[clause as usize + 2].index()) {
            learned.activity += self.bump;
            learned.is_used = true;
        }
    }

    /// Visits the clauses in which an atom that has become true makes a watched one false.
    pub(super) fn propagate(&mut self, atom: Atom, trail: &mut Trail) -> Result<(), Conflict> {
        let Some(list) = self.watches.get_mut(atom.index()).filter(|list| !list.is_empty()) else {
            return Ok(());
        };
        let mut watches = std::mem::take(list);
        let (mut kept, mut next, mut outcome) = (0, 0, Ok(()));
        while next < watches.len() {
            let mut watch = watches[next];
            next += 1;
            if !trail.atoms.is_true(watch.blocker) {
                let mut reason = Antecedent::Atom(atom);
                if watch.clause != NONE {
                    let Some(other) = self.move_watch(watch.clause, !atom, &trail.atoms) else { continue };
                    (watch.blocker, reason) = (other, Antecedent::Clause(watch.clause));
                }
                if !trail.atoms.is_true(watch.blocker) {
                    outcome = trail.set(trail.atoms.meaning(watch.blocker), reason);
                }
            }
            watches[kept] = watch;
            kept += 1;
            if outcome.is_err() {
                break;
            }
        }
        watches.drain(kept..next);
        self.watches[atom.index()] = watches;
        outcome
    }

    /// Watches another atom in place of a false one. If there is no need or none to find, gives the other
    /// watched atom, which is then the clause's first.
    #[inline]
    fn move_watch(&mut self, clause: u32, falsified: Atom, truth: &Atoms) -> Option<Atom> {
        let (header, rest) = self.arena[clause as usize..].split_at_mut(HEADER);
        let atoms = &mut rest[..header[0].index()];
        let other = Atom(atoms[0].0 ^ atoms[1].0 ^ falsified.0);
        (atoms[0], atoms[1]) = (other, falsified);
        if truth.is_true(other) {
            return Some(other);
        }
        let resume = header[1].index();
        let usable = |atom: &Atom| !truth.is_false(*atom);
        let later = atoms[resume..].iter().position(usable).map(|at| at + resume);
        let Some(at) = later.or_else(|| Some(atoms[2..resume].iter().position(usable)? + 2)) else {
            return Some(other);
        };
        header[1] = Atom(at as u32);
        atoms.swap(1, at);
        self.watches[(!atoms[1]).index()].push(ClauseWatch { blocker: other, clause });
        None
    }

    /// Makes room for every atom to be watched.
    pub(super) fn reserve(&mut self, atoms: usize) {
        if self.watches.len() < atoms {
            self.watches.resize_with(atoms, Vec::new);
        }
    }

    /// At a fixed point of the root: keeps the learned clauses that `select` leaves, and drops from all clauses
    /// what the root has settled.
    pub(super) fn reduce(&mut self, select: impl FnOnce(&mut Vec<Learned>), truth: &Atoms) {
        let mut ranked = std::mem::take(&mut self.learned);
        select(&mut ranked);
        for (index, watches) in self.watches.iter_mut().enumerate() {
            watches.retain(|it| {
                it.clause == NONE && truth.is_open(it.blocker) && truth.is_open(Atom(index as u32))
            });
            watches.shrink_to(2 * watches.len() + 8);
        }
        let old = Self { arena: std::mem::take(&mut self.arena), ..Self::default() };
        let mut open = Vec::new();
        let remainder = |clause: u32, open: &mut Vec<Atom>| {
            open.clear();
            open.extend(old.atoms(clause).iter().filter(|&&atom| truth.is_open(atom)));
            !old.atoms(clause).iter().any(|&atom| truth.is_true(atom))
        };
        for clause in old.stored() {
            if old.arena[clause as usize + 2].0 == NONE && remainder(clause, &mut open) {
                self.add(&open);
            }
        }
        self.learned_atoms = 0;
        for learned in ranked {
            if remainder(learned.clause, &mut open) {
                let clause = self.store(&open, self.learned.len() as u32);
                self.learned.push(Learned { clause, is_used: false, ..learned });
                self.learned_atoms += open.len();
            }
        }
    }

    fn stored(&self) -> impl Iterator<Item = u32> {
        let within = |at: usize| (at < self.arena.len()).then_some(at as u32);
        std::iter::successors(within(0), move |&at| {
            within(at as usize + HEADER + self.arena[at as usize].index())
        })
    }

    /// For each pair of atoms, whether some clause has one of them.
    pub(super) fn used_pairs(&self, atoms: usize) -> Vec<bool> {
        let mut is_used = vec![false; atoms / 2];
        let blockers = self.watches.iter().flatten().map(|watch| &watch.blocker);
        for atom in blockers.chain(self.stored().flat_map(|clause| self.atoms(clause))) {
            is_used[atom.pair()] = true;
        }
        is_used
    }
}
