//! VSIDS (Moskewicz, Madigan, Zhao, Zhang and Malik 2001) ranks atoms by their part in recent conflicts. It has the
//! growing bump and the heap of Eén and Sörensson (2003), but bumps only the atoms of the learned clause.

use super::atoms::{Atom, Atoms};
use super::trail::NONE;

/// Indexed by pair of atoms. One that no conflict has touched is never in the heap.
#[derive(Clone, Debug)]
pub(super) struct Vsids {
    scores: Vec<f64>,
    places: Vec<u32>,
    heap: Vec<u32>,
    /// What a bump adds, less 1. It grows, which is the same as all scores decaying.
    growth: f64,
    decay: f64,
}

impl Vsids {
    pub(super) fn new(decay: f64) -> Self {
        Self { scores: Vec::new(), places: Vec::new(), heap: Vec::new(), growth: 0.0, decay }
    }

    pub(super) fn set_decay(&mut self, decay: f64) {
        self.decay = decay;
    }

    pub(super) fn bump(&mut self, atom: Atom) {
        let pair = atom.pair();
        if self.scores.len() <= pair {
            self.scores.resize(pair + 1, 0.0);
            self.places.resize(pair + 1, NONE);
        }
        self.scores[pair] += self.growth + 1.0;
        if self.places[pair] != NONE {
            self.sift_up(self.places[pair] as usize);
        }
    }

    pub(super) fn decay(&mut self) {
        self.growth = (self.growth + 1.0) / self.decay - 1.0;
        if self.growth > 1e100 {
            // The floor keeps an atom that was ever active in the heap.
            self.scores
                .iter_mut()
                .filter(|score| **score > 0.0)
                .for_each(|score| *score = (*score / self.growth).max(1e-300));
            self.growth = 0.0;
        }
    }

    /// An atom has lost its value.
    #[inline]
    pub(super) fn reopen(&mut self, atom: Atom) {
        let pair = atom.pair();
        if self.places.get(pair) == Some(&NONE) && self.scores[pair] > 0.0 {
            self.heap.push(pair as u32);
            self.sift_up(self.heap.len() - 1);
        }
    }

    /// The most active pair that is open.
    pub(super) fn best(&mut self, atoms: &Atoms) -> Option<usize> {
        loop {
            let top = *self.heap.first()?;
            if atoms.is_open(Atom(2 * top)) {
                return Some(top as usize);
            }
            self.heap.swap_remove(0);
            self.places[top as usize] = NONE;
            self.sift_down();
        }
    }

    fn put(&mut self, place: usize, pair: u32) {
        self.heap[place] = pair;
        self.places[pair as usize] = place as u32;
    }

    fn score_at(&self, place: usize) -> f64 {
        self.scores[self.heap[place] as usize]
    }

    fn sift_up(&mut self, mut place: usize) {
        let (pair, score) = (self.heap[place], self.score_at(place));
        while place > 0 && self.score_at((place - 1) / 2) < score {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        self.put(place, pair);
    }

    fn sift_down(&mut self) {
        let Some(&pair) = self.heap.first() else { return };
        let (mut place, score) = (0, self.score_at(0));
        while 2 * place + 1 < self.heap.len() {
            let left = 2 * place + 1;
            let child = left
                + usize::from(left + 1 < self.heap.len() && self.score_at(left + 1) > self.score_at(left));
            if self.score_at(child) <= score {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, pair);
    }
}
