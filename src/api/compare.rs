//! Runs each search strategy on one model.

use std::num::NonZeroUsize;
use std::ops::ControlFlow;
use std::time::Duration;

use super::{EngineKind, Error, Model, Options, Summary, Textbook};
use crate::base::clock;
use crate::base::stack::with_deep_stack;
use crate::solve::solve;

/// Each name joins its strategies by `+`. Savings are measured against the first.
const TRIALS: [&str; 8] = ["plain", "mcv", "forward-check", "ac3", "mcv+ac3", "degree", "backjump", "learn"];

/// The run of one strategy.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trial {
    /// Such as `plain` or `mcv+ac3`.
    pub name: &'static str,
    /// What it found.
    pub summary: Summary,
    /// How long it took.
    pub time: Duration,
    /// Why it ended.
    pub end: TrialEnd,
    /// The share of the plain search's operations that it did without, if both finished.
    pub saving: Option<f64>,
}

/// Why a trial ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrialEnd {
    /// It found all that was asked for, or proved that there is no more.
    Finished,
    /// Its time was up.
    TimeLimit,
    /// The whole comparison was cancelled.
    Interrupted,
    /// It searched as far as the values of an unbounded variable can go.
    GaveUp,
}

impl Model {
    /// Solves by plain backtracking, by each textbook strategy and by learning. They run one after another and on one
    /// thread, so that their times compare. Each has the whole time limit, and a cancel leaves out those to come.
    /// The engine, threads and shard of `options` play no part.
    ///
    /// # Errors
    /// The model has a hint, or is too large for one of the searches.
    pub fn compare(&self, options: &Options) -> Result<Vec<Trial>, Error> {
        // While their controls are kept, the earlier trials count in `Cancel::operations`.
        let (mut trials, mut controls) = (Vec::<Trial>::new(), Vec::new());
        for name in TRIALS {
            let strategies = || Textbook::named(name.split('+').filter(|&it| it != "plain"));
            let engine =
                if name == "learn" { EngineKind::Learn } else { EngineKind::Textbook(strategies()?) };
            let options = Options { engine, threads: Some(NonZeroUsize::MIN), ..options.clone() };
            options.check(self.is_hinted, false)?;
            let (control, _timer) = options.start()?;
            let request = options.request(self.asks_for_all(), &control);
            controls.push(control);
            let started = clock::now();
            let outcome =
                with_deep_stack(|| solve(self.graph(), &request, &mut |_, _| ControlFlow::Continue(())));
            let time = clock::now().saturating_sub(started);
            let summary = Summary::new(self, outcome.map_err(|it| self.texts.error(vec![it]))?, &request);
            let end = match (summary.is_finished(), options.cancel.is_cancelled(), summary.is_stopped()) {
                (true, ..) => TrialEnd::Finished,
                (_, true, _) => TrialEnd::Interrupted,
                (.., true) => TrialEnd::TimeLimit,
                _ => TrialEnd::GaveUp,
            };
            let trial = Trial { name, summary, time, end, saving: None };
            trials.push(Trial { saving: saving(trials.first().unwrap_or(&trial), &trial), ..trial });
            if options.cancel.is_cancelled() {
                break;
            }
        }
        Ok(trials)
    }
}

fn saving(plain: &Trial, trial: &Trial) -> Option<f64> {
    let operations = |it: &Trial| (it.end == TrialEnd::Finished).then_some(it.summary.operations() as f64);
    let plain = operations(plain).filter(|&plain| plain > 0.0)?;
    Some((plain - operations(trial)?) / plain)
}
