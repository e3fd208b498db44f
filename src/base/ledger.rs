//! What each method has found and cost, for the statistics.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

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
pub(crate) struct Ledger(Mutex<Accounts>);

#[derive(Debug, Default)]
struct Accounts {
    totals: BTreeMap<Method, MethodTotals>,
    /// Of the latest solution.
    finder: Option<Method>,
    /// The latest on the first objective.
    bound: Option<i64>,
}

impl Ledger {
    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// This takes a lock, so it is for the end of a turn and not for an inner loop.
    pub(crate) fn record(&self, method: Method, add: impl FnOnce(&mut MethodTotals)) {
        let mut accounts = self.accounts();
        let totals = accounts.totals.entry(method).or_default();
        let before = totals.solutions;
        add(totals);
        if totals.solutions > before {
            accounts.finder = Some(method);
        }
    }

    /// For a method that reports a solution before it records its turn.
    pub(crate) fn note_finder(&self, method: Method) {
        self.accounts().finder = Some(method);
    }

    pub(crate) fn finder(&self) -> Option<&'static str> {
        self.accounts().finder.map(Method::name)
    }

    pub(crate) fn note_bound(&self, bound: Option<i64>) {
        self.accounts().bound = bound;
    }

    pub(crate) fn bound(&self) -> Option<i64> {
        self.accounts().bound
    }

    /// The methods that ran, by the names of their switches.
    pub(crate) fn totals(&self) -> Vec<(&'static str, MethodTotals)> {
        self.accounts().totals.iter().map(|(method, &totals)| (method.name(), totals)).collect()
    }
}
