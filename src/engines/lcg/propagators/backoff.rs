//! Rations the runs of a propagator that only strengthens others, by how often it finds something.

use crate::base::LcgParams;

#[derive(Default)]
pub(super) struct Backoff {
    /// Grows with each fruitless run, and is halved by any other.
    doubt: u32,
    skipped: u32,
}

impl Backoff {
    pub(super) fn is_due(&mut self, params: &LcgParams) -> bool {
        self.skipped = if self.skipped >= self.doubt / params.backoff_runs { 0 } else { self.skipped + 1 };
        self.skipped == 0
    }

    pub(super) fn record(&mut self, was_fruitful: bool, params: &LcgParams) {
        let doubt = if was_fruitful { self.doubt / 2 } else { self.doubt + 1 };
        self.doubt = doubt.min(params.backoff_runs * params.backoff_longest);
    }
}
