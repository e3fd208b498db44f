//! Who holds each value of one `all_different`.

use fastrand::Rng;
use rustc_hash::FxHashMap;

use crate::base::LocalParams;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct ValueSlot {
    pub(super) count: u32,
    /// The exclusive or of the items here, which names the item if there is one.
    pub(super) holders: u32,
    /// Each item after the first costs 1 more than this.
    pub(super) extra_weight: u32,
}

impl ValueSlot {
    pub(super) fn weight(self) -> i64 {
        1 + i64::from(self.extra_weight)
    }
}

pub(super) enum Slots {
    Dense(DenseSlots),
    Sparse(FxHashMap<i64, ValueSlot>),
}

/// The slots of `low`, `low + step` and so on.
pub(super) struct DenseSlots {
    low: i64,
    step: u64,
    slots: Vec<ValueSlot>,
    /// Two bits for each slot, `HELD` and `RAISED`. They answer most questions, and stay in the cache.
    summary: Vec<u8>,
    vacancies: Option<Vacancies>,
}

const HELD: u8 = 1;
const RAISED: u8 = 2;

/// Kept where empty slots are too rare to come upon by chance.
struct Vacancies {
    /// All the empty slots, and some that have filled since. They start in random order.
    listed: Vec<u32>,
    is_listed: Vec<bool>,
    /// They are offered in turn, which spares a trip to memory for each.
    next: usize,
}

fn bits(summary: &[u8], at: usize) -> u8 {
    summary[at / 4] >> (at % 4 * 2) & (HELD | RAISED)
}

impl DenseSlots {
    fn position(&self, value: i64) -> usize {
        let offset = value.abs_diff(self.low);
        (if self.step > 1 { offset / self.step } else { offset }) as usize
    }

    fn store(&mut self, at: usize, slot: ValueSlot) {
        let new = u8::from(slot.count > 0) * HELD + u8::from(slot.extra_weight > 0) * RAISED;
        self.summary[at / 4] ^= (new ^ bits(&self.summary, at)) << (at % 4 * 2);
        self.slots[at] = slot;
        if let Some(Vacancies { listed, is_listed, .. }) = &mut self.vacancies
            && slot.count == 0
            && !std::mem::replace(&mut is_listed[at], true)
        {
            listed.push(at as u32);
        }
    }
}

impl Slots {
    /// For so many items with values in `low..=high`, any two a multiple of `step` apart.
    pub(super) fn new(
        items: usize,
        low: i64,
        high: i64,
        step: u64,
        params: &LocalParams,
        random: &mut Rng,
    ) -> Self {
        let span = high.abs_diff(low) / step + 1;
        if span > params.local_dense_span * items as u64 {
            return Self::Sparse(FxHashMap::default());
        }
        let span = span as usize;
        let vacancies = (100 * span <= params.local_tight_percent * items).then(|| {
            let mut listed: Vec<_> = (0..span as u32).collect();
            random.shuffle(&mut listed);
            Vacancies { listed, is_listed: vec![true; span], next: 0 }
        });
        let (slots, summary) = (vec![ValueSlot::default(); span], vec![0; span.div_ceil(4)]);
        Self::Dense(DenseSlots { low, step, slots, summary, vacancies })
    }

    pub(super) fn is_tight(&self) -> bool {
        matches!(self, Self::Dense(DenseSlots { vacancies: Some(_), .. }))
    }

    pub(super) fn get(&self, value: i64) -> ValueSlot {
        match self {
            Self::Dense(dense) => dense.slots[dense.position(value)],
            Self::Sparse(slots) => slots.get(&value).copied().unwrap_or_default(),
        }
    }

    /// What one more item would cost here.
    #[inline]
    pub(super) fn price(&self, value: i64) -> i64 {
        if let Self::Dense(dense) = self
            && let held @ ..RAISED = bits(&dense.summary, dense.position(value))
        {
            return held.into();
        }
        let slot = self.get(value);
        i64::from(slot.count > 0) * slot.weight()
    }

    /// Gives the slot as it was.
    pub(super) fn update(&mut self, value: i64, change: impl FnOnce(&mut ValueSlot)) -> ValueSlot {
        // A slot that is known to be empty need not be fetched from memory.
        let is_blank = matches!(self, Self::Dense(dense) if bits(&dense.summary, dense.position(value)) == 0);
        let old = if is_blank { ValueSlot::default() } else { self.get(value) };
        let mut new = old;
        change(&mut new);
        match self {
            Self::Dense(dense) => dense.store(dense.position(value), new),
            Self::Sparse(slots) if new == ValueSlot::default() => drop(slots.remove(&value)),
            Self::Sparse(slots) => drop(slots.insert(value, new)),
        }
        old
    }

    /// Some value that no item holds, if they are listed.
    pub(super) fn vacancy(&mut self) -> Option<i64> {
        let Self::Dense(DenseSlots { low, step, summary, vacancies: Some(vacancies), .. }) = self else {
            return None;
        };
        let Vacancies { listed, is_listed, next } = vacancies;
        loop {
            *next = if *next < listed.len() { *next } else { 0 };
            let at = *listed.get(*next)? as usize;
            if bits(summary, at) & HELD == 0 {
                *next += 1;
                return Some(low.wrapping_add_unsigned(at as u64 * *step));
            }
            is_listed[at] = false;
            listed.swap_remove(*next);
        }
    }
}
