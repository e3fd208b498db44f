//! How the runs have fared against the other engines, and the share of the work that this earns.

use crate::base::AnnealParams;

#[derive(Debug, Default)]
pub(super) struct TrackRecord {
    /// Whether every decision is a yes or a no. Moves then keep no structure, and any bound counts as near.
    is_binary: bool,
    /// The least cost that a run has come down to by itself.
    own: Option<i64>,
    /// By how much the run that reached it beat the runs before. The next may gain as much again.
    gain: f64,
    /// The runs since.
    stalls: i32,
    /// The cost of the solution from which this run began.
    start: Option<i64>,
    /// No solution costs less.
    bound: Option<i64>,
    /// The share of the gap that the bound has lately closed in a turn.
    pace: f64,
    /// All its work, and that up to its last best solution.
    work: u64,
    succeeded: u64,
}

impl TrackRecord {
    pub(super) fn new(is_binary: bool) -> Self {
        Self { is_binary, ..Self::default() }
    }

    pub(super) fn spend(&mut self, work: u64, has_succeeded: bool) {
        self.work += work;
        if has_succeeded {
            self.succeeded = self.work;
        }
    }

    /// `best` is the least cost that any engine has found, here and below.
    pub(super) fn begin_run(&mut self, best: Option<i64>) {
        self.start = best;
    }

    pub(super) fn end_run(&mut self, lowest: Option<i64>) {
        // A run that ends where it began may never have left.
        let lowest =
            lowest.filter(|&lowest| Some(lowest) != self.start && self.own.is_none_or(|own| lowest < own));
        match lowest {
            Some(lowest) => {
                self.gain = self.own.map_or(lowest.abs() as f64 / 2.0, |own| (own - lowest) as f64);
                (self.own, self.stalls) = (Some(lowest), 0);
            }
            None => self.stalls += 1,
        }
    }

    /// Once for each turn.
    pub(super) fn note_bound(&mut self, bound: i64, best: Option<i64>, params: &AnnealParams) {
        self.pace *= params.anneal_pace_memory;
        if let Some((before, best)) = self.bound.zip(best).filter(|it| it.0 < bound) {
            self.pace =
                self.pace.max((bound as f64 - before as f64) / (best as f64 - before as f64).max(1.0));
        }
        self.bound = self.bound.max(Some(bound));
    }

    /// What it has earned, unless the bound rises fast. Then a relaxation is being solved, and may soon end the search.
    pub(super) fn merit(&self, best: Option<i64>, is_priced: bool, params: &AnnealParams) -> f64 {
        // A lead may only show that the others have had no time, and each further second gains less than the last.
        let fair = (params.anneal_most_merit / (1.0 + self.work as f64 / params.anneal_fading_work)).max(1.0);
        let most = if self.pace > params.anneal_fast_pace { params.anneal_yielding_merit } else { fair };
        self.earned(best, is_priced, params).min(most)
    }

    pub(super) fn earned(&self, best: Option<i64>, is_priced: bool, params: &AnnealParams) -> f64 {
        let gap = best.zip(self.bound).map(|(best, bound)| best as f64 - bound as f64);
        let within = |share: f64| gap.filter(|&gap| Some(gap) < best.map(|it| share * it.abs() as f64));
        // A near bound comes from a tight relaxation, which is as good a guide, and for yes or no a better one.
        let is_near = within(params.anneal_narrow_gap).is_some();
        let tight = if self.is_binary { gap } else { within(params.anneal_tight_gap).filter(|_| !is_near) };
        let (first, later) = match (self.is_binary && gap.is_some(), is_near) {
            (true, true) => (0.0, 0.0),
            (true, false) => (params.anneal_yielding_merit, params.anneal_first_merit),
            (false, true) => (params.anneal_first_merit, params.anneal_narrow_merit),
            (false, false) => (params.anneal_first_merit, params.anneal_most_merit),
        };
        let merit = match self.own.zip(best) {
            Some((own, best)) if is_priced => {
                // To be behind by much of a small gap is to be far behind, however fast the runs improve.
                let lag = (own - best) as f64 / self.gain.min(tight.unwrap_or(f64::INFINITY)).max(1.0);
                later / (1.0 + lag * lag) / params.anneal_stall_loss.powi(self.stalls)
            }
            None if is_priced => first / params.anneal_stall_loss.powi(2 * self.stalls),
            // Without a price it may succeed at any moment, and not only at the end of a run.
            _ => {
                let patience = (params.anneal_patience + self.succeeded) as f64;
                let most =
                    if self.succeeded > 0 { params.anneal_most_merit } else { params.anneal_first_merit };
                most * (patience / (patience + (self.work - self.succeeded) as f64)).powi(2)
            }
        };
        merit.max(params.anneal_least_merit)
    }
}
