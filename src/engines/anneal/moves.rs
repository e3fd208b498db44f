//! The kinds of move, and the bandit that draws them by what they have lately achieved for their work.

use fastrand::Rng;

use super::decisions::{Decisions, Owner, any_value};
use super::lines::LineDirection;
use super::network::CellNetwork;
use crate::base::AnnealParams;

/// The holders of a value that one move looks through.
const MOST_ASKED: usize = 24;

/// A number is the position of a direction. A *stride* extends a move over a run of neighbours in an array.
#[derive(Clone, Copy, Debug)]
pub(super) enum MoveKind {
    Change,
    /// To a value nearby.
    Nudge,
    /// To any value, or along a line of positions. One of its holders takes the old value.
    Exchange(Option<usize>),
    /// A token moves along a line of positions, and so do all its fellows that are some strides away.
    Carry(usize, u32),
    /// An exchange in which a second holder of either value goes along.
    UnevenExchange,
    /// One holder of the new value moves on to a third: an ejection chain (Glover 1996) of two links.
    Eject,
    /// The same, and a holder of that third value takes the first.
    Cycle,
    /// An exchange, after which each decision that is in the way of one that moved goes the opposite way: a Kempe
    /// chain, as in Thompson and Dowsland (1996).
    Kempe(Option<usize>),
    /// Two decisions on a line exchange their values.
    Swap(usize),
    /// So do the runs that start at them.
    SwapRuns(usize, u32),
    /// So do two pairs of runs, which can keep the totals of both lines.
    SwapTwice(usize, u32),
    /// A run takes one value.
    Fill(u32),
}

struct MoveRecord {
    kind: MoveKind,
    /// Whether a new value is one that its decision has lately had. When cold, few others have a chance.
    recalls: bool,
    reward: f64,
    steps: f64,
}

pub(super) struct Moves {
    directions: Vec<LineDirection>,
    records: Vec<MoveRecord>,
    /// Each kind, as often as it is to be drawn.
    urn: Vec<u8>,
    longest_run: u32,
    longest_chain: u32,
}

/// What a move acts on.
pub(super) struct Mover<'m, 'a> {
    pub(super) decisions: &'m mut Decisions,
    pub(super) network: &'m mut CellNetwork<'a>,
    pub(super) random: &'m mut Rng,
    pub(super) recalls: bool,
}

impl Moves {
    /// The position of `MoveKind::Change`.
    pub(super) const CHANGE: usize = 0;
    const URN: f64 = 256.0;

    pub(super) fn new(network: &CellNetwork<'_>, decisions: &Decisions, params: &AnnealParams) -> Self {
        let directions = LineDirection::all(&network.sources, decisions, params.anneal_directions);
        let widest = decisions.open.iter().map(|&it| decisions.domain(it).len()).max().unwrap_or(0);
        let mut kinds =
            vec![MoveKind::Change, MoveKind::Exchange(None), MoveKind::UnevenExchange, MoveKind::Kempe(None)];
        kinds.extend((widest > 2).then_some(MoveKind::Eject));
        kinds.extend((widest > 8).then_some(MoveKind::Nudge));
        let strides: Vec<_> =
            directions.iter().filter(|it| !it.is_within).map(|it| it.stride).take(2).collect();
        kinds.extend(strides.iter().map(|&stride| MoveKind::Fill(stride)));
        for (at, direction) in directions.iter().enumerate() {
            if direction.is_within {
                kinds.push(MoveKind::Exchange(Some(at)));
                kinds.push(MoveKind::Kempe(Some(at)));
                let across = directions.iter().filter(|it| it.is_within && it.stride > direction.stride);
                kinds.extend(across.map(|it| MoveKind::Carry(at, it.stride)));
            } else {
                kinds.push(MoveKind::Swap(at));
                kinds.extend(
                    strides.iter().flat_map(|&it| [MoveKind::SwapRuns(at, it), MoveKind::SwapTwice(at, it)]),
                );
            }
        }
        let recalling = [MoveKind::Change, MoveKind::Exchange(None), MoveKind::Eject, MoveKind::Cycle];
        let recalling = recalling.into_iter().filter(|_| widest > 5).map(|kind| (kind, true));
        let all = kinds.into_iter().map(|kind| (kind, false)).chain(recalling);
        let records =
            all.map(|(kind, recalls)| MoveRecord { kind, recalls, reward: 1.0, steps: 1.0 }).collect();
        let mut moves = Self {
            directions,
            records,
            urn: Vec::new(),
            longest_run: params.anneal_longest_run,
            longest_chain: params.anneal_longest_chain,
        };
        moves.adapt(params);
        moves
    }

    pub(super) fn draw(&self, random: &mut Rng) -> usize {
        self.urn[random.usize(..self.urn.len())].into()
    }

    pub(super) fn record(&mut self, kind: usize, reward: f64, steps: u64) {
        self.records[kind].reward += reward;
        self.records[kind].steps += steps as f64;
    }

    /// Probability matching (Goldberg 1990), on rewards that fade.
    pub(super) fn adapt(&mut self, params: &AnnealParams) {
        let rate = |it: &MoveRecord| (it.reward / it.steps).powf(params.anneal_greed);
        let total = self.records.iter().map(rate).sum::<f64>().max(f64::MIN_POSITIVE);
        self.urn.clear();
        for (record, at) in self.records.iter_mut().zip(0..) {
            self.urn.extend(std::iter::repeat_n(at, 1 + (Self::URN * rate(record) / total) as usize));
            record.reward *= params.anneal_move_memory;
            record.steps = 1.0 + record.steps * params.anneal_move_memory;
        }
    }

    /// Makes the changes of a move that starts at a decision, and that prefers to give it the value `wish`.
    pub(super) fn make(
        &self,
        kind: usize,
        at: u32,
        wish: Option<i64>,
        mover: &mut Mover<'_, '_>,
    ) -> Option<()> {
        let own = mover.decisions.value(at);
        let target = |mover: &mut Mover<'_, '_>| wish.unwrap_or_else(|| mover.other_value(at));
        mover.recalls = self.records[kind].recalls;
        match self.records[kind].kind {
            MoveKind::Change => {
                let value = target(mover);
                mover.set(at, value);
            }
            MoveKind::Nudge => {
                let (low, high) = mover.decisions.domain(at).bounds()?;
                let reach = (high - low).max(1) >> mover.random.u32(..=(high - low).max(1).ilog2());
                let value = own + mover.random.i64(1..=reach) * if mover.random.bool() { 1 } else { -1 };
                mover.set(at, value);
            }
            kind @ (MoveKind::Exchange(direction) | MoveKind::Kempe(direction)) => {
                let value = match direction {
                    Some(direction) => self.position_near(direction, at, mover)?,
                    None => target(mover),
                };
                mover.exchange(at, value);
                if matches!(kind, MoveKind::Kempe(_)) {
                    mover.make_way(self.longest_chain)?;
                }
            }
            MoveKind::Carry(direction, stride) => {
                let offset = self.position_near(direction, at, mover)? - own;
                let Owner { first, count, .. } = mover.decisions.owners[mover.decisions.cell(at) as usize];
                for fellow in first..first + count {
                    let value = mover.decisions.value(fellow);
                    if (value - own) % i64::from(stride) == 0
                        && mover.decisions.domain(fellow).contains(value + offset)
                    {
                        mover.exchange(fellow, value + offset);
                    }
                }
            }
            MoveKind::UnevenExchange => {
                let value = target(mover);
                let (from, to) = if mover.random.bool() { (own, value) } else { (value, own) };
                let (holder, third) = (mover.holder(at, value)?, mover.holder(at, from)?);
                [(at, value), (holder, own), (third, to)]
                    .into_iter()
                    .for_each(|(at, value)| mover.set(at, value));
            }
            kind @ (MoveKind::Eject | MoveKind::Cycle) => {
                let value = target(mover);
                let holder = mover.holder(at, value)?;
                let further = mover.other_value(holder);
                mover.set(at, value);
                mover.set(holder, further);
                if matches!(kind, MoveKind::Cycle) {
                    let third = mover.taker(at, further, own)?;
                    mover.set(third, own);
                }
            }
            MoveKind::Swap(direction) => {
                let partner = self.partner(direction, at, mover)?;
                mover.swap_runs([at, partner], 0, 1, 1);
            }
            MoveKind::SwapRuns(direction, stride) => {
                let (partner, length) =
                    (self.partner(direction, at, mover)?, mover.random.u32(2..=self.longest_run));
                let start = -i64::from(mover.random.u32(..length));
                mover.swap_runs([at, partner], start, length, stride);
            }
            MoveKind::SwapTwice(direction, stride) => {
                let (partner, length) = (self.partner(direction, at, mover)?, mover.random.u32(1..=3));
                let away = i64::from(mover.random.u32(length..=length + 3 * self.longest_run));
                let start = if mover.random.bool() { away } else { -away };
                mover.swap_runs([at, partner], 0, length, stride);
                mover.swap_runs([at, partner], start, length, stride);
            }
            MoveKind::Fill(stride) => {
                let (value, length) = (target(mover), mover.random.i64(2..=4));
                let start = -mover.random.i64(0..length);
                for step in start..start + length {
                    mover.beside(at, step, stride).into_iter().for_each(|it| mover.set(it, value));
                }
            }
        }
        Some(())
    }

    fn position_near(&self, direction: usize, at: u32, mover: &mut Mover<'_, '_>) -> Option<i64> {
        self.directions[direction].sibling(mover.decisions.cell(at), mover.random).map(i64::from)
    }

    fn partner(&self, direction: usize, at: u32, mover: &mut Mover<'_, '_>) -> Option<u32> {
        let sibling = self.directions[direction].sibling(mover.decisions.cell(at), mover.random)?;
        let owner = mover.decisions.owners[sibling as usize];
        Some(owner.first + if owner.count > 1 { mover.random.u32(..owner.count) } else { 0 })
    }
}

impl Mover<'_, '_> {
    fn set(&mut self, at: u32, value: i64) {
        self.decisions.set(at, value, self.network);
    }

    /// One of the value's holders, if it has any, takes the old one.
    fn exchange(&mut self, at: u32, value: i64) {
        let own = self.decisions.value(at);
        self.set(at, value);
        let holder = self.taker(at, value, own).filter(|&it| it != at && self.decisions.value(it) == value);
        holder.into_iter().for_each(|holder| self.set(holder, own));
    }

    /// Extends the move by at most so many links, until it makes no rule worse.
    fn make_way(&mut self, links: u32) -> Option<()> {
        for _ in 0..links {
            self.decisions.is_valid(self.network).then_some(())?;
            let worsened =
                self.network.propagate(0.0).is_none().then(|| self.network.first_worsened()).flatten();
            let Some(worsened) = worsened else {
                self.decisions.rewind(self.network);
                break;
            };
            let [mover, blocker] = [true, false].map(|is_moved| {
                self.decisions.occupant(self.network.culprit(worsened, is_moved, self.random)?)
            });
            let (blocker, shift) = (blocker?, self.decisions.shift(mover?));
            self.decisions.rewind(self.network);
            let value = self.decisions.value(blocker) - shift;
            self.decisions.domain(blocker).contains(value).then(|| self.exchange(blocker, value))?;
        }
        Some(())
    }

    /// Mostly not its present one.
    fn other_value(&mut self, at: u32) -> i64 {
        if self.recalls {
            return self.decisions.recall(at, self.random);
        }
        let (domain, own) = (self.decisions.domain(at), self.decisions.value(at));
        match *domain.ranges() {
            [(low, high)] if low < high => {
                Some(self.random.i64(low..high)).filter(|&it| it != own).unwrap_or(high)
            }
            _ => any_value(domain, self.random),
        }
    }

    fn holder(&mut self, at: u32, value: i64) -> Option<u32> {
        self.random.choice(self.decisions.holders(at, value)).copied()
    }

    /// A holder of a value that is to take another. If the move recalls, one that has lately had it, if any is at hand.
    fn taker(&mut self, at: u32, held: i64, offered: i64) -> Option<u32> {
        let (decisions, holders) = (&*self.decisions, self.decisions.holders(at, held));
        let (before, after) = holders.split_at(self.random.choice(0..holders.len())?);
        let mut asked = after.iter().chain(before).copied().take(if self.recalls { MOST_ASKED } else { 0 });
        Some(asked.find(|&it| decisions.has_had(it, offered)).unwrap_or(after[0]))
    }

    /// The decision so many strides away, if it is of the same family.
    fn beside(&self, at: u32, steps: i64, stride: u32) -> Option<u32> {
        let other = u32::try_from(i64::from(at) + steps * i64::from(stride)).ok()?;
        (self.decisions.all.get(other as usize)?.family == self.decisions.all[at as usize].family)
            .then_some(other)
    }

    fn swap_runs(&mut self, [a, b]: [u32; 2], start: i64, length: u32, stride: u32) {
        for step in start..start + i64::from(length) {
            if let Some((a, b)) = self.beside(a, step, stride).zip(self.beside(b, step, stride)) {
                let values = [a, b].map(|it| self.decisions.value(it));
                self.set(a, values[1]);
                self.set(b, values[0]);
            }
        }
    }
}
