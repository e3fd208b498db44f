//! What the tabu search may not undo, and its choice among the moves of an iteration.
//!
//! A move is tabu if it restores the order of a pair, or a mode, that a recent move changed (Dell'Amico and Trubian
//! 1993).

use fastrand::Rng;

use super::disjunctive::ShopMove;
use super::project::{FORWARD, Time};

/// Attributes are hashed to so many bits. A collision makes a move tabu for a while, and no more.
const BITS: u32 = 15;

#[derive(Clone, Copy)]
pub(super) struct TabuAttribute(usize);

impl TabuAttribute {
    fn of(parts: [usize; 3]) -> Self {
        let word = parts.into_iter().fold(0_u64, |word, part| (word << 21) ^ part as u64);
        Self((word.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - BITS)) as usize)
    }

    /// One activity comes before another in a direction.
    pub(super) fn order(direction: usize, first: usize, second: usize) -> Self {
        Self::of(if direction == FORWARD { [0, first, second] } else { [0, second, first] })
    }

    pub(super) fn mode(activity: usize, mode: u16) -> Self {
        Self::of([1, activity, mode.into()])
    }

    /// The move itself, which is then barred whatever its estimate.
    pub(super) fn whole(ShopMove { activity, mode, seat, place, .. }: ShopMove) -> Self {
        Self::of([2 + usize::from(mode) + (seat << 10), activity, place])
    }
}

pub(super) struct TabuList {
    /// By attribute, the first iteration at which it is free again.
    until: Vec<u64>,
    pub(super) iteration: u64,
}

impl TabuList {
    pub(super) fn new() -> Self {
        Self { until: vec![0; 1 << BITS], iteration: 0 }
    }

    pub(super) fn forbids(&self, attribute: TabuAttribute) -> bool {
        self.until[attribute.0] > self.iteration
    }

    pub(super) fn forbid(&mut self, attribute: TabuAttribute, tenure: u64) {
        self.until[attribute.0] = self.iteration + tenure;
    }
}

/// The best move so far, and a random one for when all are tabu.
pub(super) struct MoveChoice<'a> {
    pub(super) tabu: &'a TabuList,
    random: &'a mut Rng,
    /// A tabu move is allowed if its estimate is below this.
    aspiration: Time,
    /// An estimate of the lateness, and the change in the activity's length.
    score: (Time, Time),
    ties: u32,
    best: Option<ShopMove>,
    refused: u32,
    fallback: Option<ShopMove>,
    /// Of about a nanosecond, by all who try moves.
    pub(super) steps: u64,
}

impl<'a> MoveChoice<'a> {
    pub(super) fn new(tabu: &'a TabuList, aspiration: Time, random: &'a mut Rng) -> Self {
        let score = (Time::MAX, 0);
        Self { tabu, random, aspiration, score, ties: 0, best: None, refused: 0, fallback: None, steps: 0 }
    }

    /// Whether a move of this estimate could be chosen.
    pub(super) fn wants(&self, estimate: Time) -> bool {
        estimate <= self.score.0
    }

    pub(super) fn consider(&mut self, new: ShopMove, score: (Time, Time), is_tabu: bool) {
        self.steps += 25;
        if self.tabu.forbids(TabuAttribute::whole(new)) {
            return;
        }
        if is_tabu && score.0 >= self.aspiration {
            self.refused += 1;
            if self.best.is_none() && self.random.u32(..self.refused) == 0 {
                self.fallback = Some(new);
            }
        } else if score <= self.score {
            self.ties = if score < self.score { 1 } else { self.ties + 1 };
            if self.ties == 1 || self.random.u32(..self.ties) == 0 {
                (self.score, self.best) = (score, Some(new));
            }
        }
    }

    pub(super) fn chosen(&self) -> Option<ShopMove> {
        self.best.or(self.fallback)
    }
}
