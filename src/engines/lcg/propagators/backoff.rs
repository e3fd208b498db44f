//! Rations the runs of a propagator that only strengthens others, by how often it finds something.

/// Each so many fruitless runs lengthen the pause by one call.
const RUNS_FOR_EACH_SKIP: u32 = 8;
const LONGEST_PAUSE: u32 = 256;

#[derive(Default)]
pub(super) struct Backoff {
    /// Grows with each fruitless run, and is halved by any other.
    doubt: u32,
    skipped: u32,
}

impl Backoff {
    pub(super) fn is_due(&mut self) -> bool {
        self.skipped = if self.skipped >= self.doubt / RUNS_FOR_EACH_SKIP { 0 } else { self.skipped + 1 };
        self.skipped == 0
    }

    pub(super) fn record(&mut self, was_fruitful: bool) {
        let doubt = if was_fruitful { self.doubt / 2 } else { self.doubt + 1 };
        self.doubt = doubt.min(RUNS_FOR_EACH_SKIP * LONGEST_PAUSE);
    }
}
