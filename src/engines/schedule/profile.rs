//! The load of resources over time.
//!
//! A load is a word with a field for each of several resources. A field starts so full that any excess over the
//! capacity carries into its top bit, so one addition and one mask test them all.

use std::cell::Cell;

use super::project::{LONG_AGO, Time};

#[derive(Clone, Debug, Default)]
pub(super) struct LoadProfile {
    /// The load when nothing runs.
    idle: u64,
    /// The top bit of each field.
    guards: u64,
    /// If it is dense, there is a load for each time from `origin` on. Otherwise there is one for each of `times`.
    is_dense: bool,
    origin: Time,
    times: Vec<Time>,
    /// The last is always `idle`.
    loads: Vec<u64>,
    /// The loads passed over since it was cleared.
    steps: Cell<u64>,
}

impl LoadProfile {
    pub(super) fn new(is_dense: bool) -> Self {
        Self { is_dense, ..Self::default() }
    }

    /// Gives the position of the new field, if there is room for it.
    pub(super) fn add_field(&mut self, capacity: u32) -> Option<u32> {
        let (shift, width) = (u64::BITS - self.guards.leading_zeros(), u32::BITS - capacity.leading_zeros());
        (shift + width < u64::BITS).then(|| {
            self.idle |= ((1 << width) - 1 - u64::from(capacity)) << shift;
            self.guards |= 1 << (shift + width);
            shift
        })
    }

    /// Nothing will be asked about a time before `origin`. Gives the steps taken since the last time.
    pub(super) fn clear(&mut self, origin: Time) -> u64 {
        self.origin = origin;
        if self.is_dense {
            self.loads.fill(self.idle);
        } else {
            self.times.clear();
            self.times.push(LONG_AGO);
            self.loads.clear();
            self.loads.push(self.idle);
        }
        4 + self.steps.take()
    }

    /// The first time from `begin` on at which the demand fits for so long.
    #[inline]
    pub(super) fn earliest_fit(&self, begin: Time, length: Time, demand: u64) -> Time {
        let is_full = |load: u64| load.wrapping_add(demand) & self.guards != 0;
        if self.is_dense {
            // Counting the free run needs no branch but the last.
            let (mut time, mut run) = (begin, 0);
            for &load in self.loads.get((begin - self.origin) as usize..).unwrap_or_default() {
                run = std::hint::select_unpredictable(is_full(load), 0, run + 1);
                time += 1;
                if run == length {
                    break;
                }
            }
            self.steps.update(|it| it + u64::from(time.abs_diff(begin)));
            return time - run;
        }
        let (mut fit, first) = (begin, self.step_at(begin));
        self.steps.update(|it| it + (self.times.len() - first) as u64);
        for (&load, &next) in self.loads[first..].iter().zip(&self.times[first + 1..]) {
            fit = if is_full(load) { next } else { fit };
            if next - fit >= length {
                break;
            }
        }
        fit
    }

    /// A negated demand takes a booking back.
    #[inline]
    pub(super) fn book(&mut self, begin: Time, end: Time, demand: u64) {
        if self.is_dense {
            let (first, last) = ((begin - self.origin).max(0) as usize, (end - self.origin).max(0) as usize);
            if self.loads.len() <= last {
                self.loads.resize(last + 1, self.idle);
            }
            self.loads[first..last].iter_mut().for_each(|load| *load = load.wrapping_add(demand));
            return;
        }
        let first = self.split(self.step_at(begin), begin);
        let inside = self.times[first + 1..].iter().take_while(|&&time| time <= end).count();
        let last = self.split(first + inside, end);
        self.loads[first..last].iter_mut().for_each(|load| *load = load.wrapping_add(demand));
        for step in [last, first] {
            if self.loads[step] == self.loads[step - 1] {
                self.loads.remove(step);
                self.times.remove(step);
            }
        }
    }

    /// Lists run roughly in the order of time, so the step is near the end.
    fn step_at(&self, time: Time) -> usize {
        self.times.iter().rposition(|&it| it <= time).unwrap_or(0)
    }

    /// Makes a step begin at a time within this one, and gives it.
    fn split(&mut self, step: usize, time: Time) -> usize {
        if self.times[step] == time {
            return step;
        }
        self.times.insert(step + 1, time);
        self.loads.insert(step + 1, self.loads[step]);
        step + 1
    }
}
