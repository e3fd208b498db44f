//! What each method has found and cost, for the statistics.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use super::Method;

/// The totals of one method, over all threads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MethodTotals {
    /// Its work, in units of about 2 µs that are the same on every machine.
    pub work: u64,
    /// The solutions that it found. In an optimisation, each was the best so far.
    pub solutions: u64,
    /// How often it improved the proved bound, or ended the proof.
    pub bounds: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Ledger(Mutex<BTreeMap<Method, MethodTotals>>);

impl Ledger {
    /// This takes a lock, so it is for the end of a turn and not for an inner loop.
    pub(crate) fn record(&self, method: Method, add: impl FnOnce(&mut MethodTotals)) {
        add(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(method).or_default());
    }

    /// The methods that ran, by the names of their switches.
    pub(crate) fn totals(&self) -> Vec<(&'static str, MethodTotals)> {
        let totals = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        totals.iter().map(|(method, &totals)| (method.name(), totals)).collect()
    }
}
