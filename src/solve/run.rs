//! Drives one engine: first to the optimum, if there is one to find, then through the solutions that tie.

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::error::EngineFault;
use super::verify::Verifier;
use super::{Observer, Outcome, Role, Score, Status, Wanted};
use crate::base::Control;
use crate::engines::{Ending, Engine, Progress};
use crate::graph::Graph;

/// The outcome has neither the engine's name nor its statistics.
pub(super) fn search(
    graph: &Graph,
    engine: &mut dyn Engine,
    wanted: Wanted,
    control: &Control,
    observer: &mut Observer<'_>,
) -> Result<Outcome, EngineFault> {
    let mut run = SearchRun { graph, wanted, control, observer, verifier: Verifier::new(graph) };
    if graph.optimizes() { run.optimize(engine) } else { run.satisfy(engine) }
}

struct SearchRun<'a, 'o> {
    graph: &'a Graph,
    wanted: Wanted,
    control: &'a Control,
    observer: &'a mut Observer<'o>,
    verifier: Verifier<'a>,
}

struct Scored {
    assignment: Vec<i64>,
    score: Score,
}

/// What the search for the optimum left.
struct OptimumSearch {
    best: Option<Scored>,
    bound: Option<i64>,
    ending: Ending,
}

impl SearchRun<'_, '_> {
    fn satisfy(&mut self, engine: &mut dyn Engine) -> Result<Outcome, EngineFault> {
        let (count, complete) = match self.wanted.is_one().then(|| self.graph.hinted_solution()).flatten() {
            Some(assignment) => {
                (self.show_alone(Role::Answer, &Scored { assignment, score: Score::default() })?, false)
            }
            None => self.list(engine, None)?,
        };
        Ok(Outcome::of_listing(count, complete))
    }

    fn optimize(&mut self, engine: &mut dyn Engine) -> Result<Outcome, EngineFault> {
        let OptimumSearch { best, bound, ending } = self.seek_optimum(engine)?;
        let blank = Outcome::unknown();
        match (best, ending) {
            (None, Ending::Stopped) => Ok(Outcome { bound, ..blank }),
            (None, Ending::Exhausted) => {
                Ok(Outcome { status: Status::Unsatisfiable, complete: true, ..blank })
            }
            (Some(best), Ending::Stopped) => {
                let count = self.show_alone(Role::Unproved, &best)?;
                Ok(Outcome { status: Status::Satisfiable, count, score: best.score, bound, ..blank })
            }
            (Some(best), Ending::Exhausted) => {
                let (count, complete) = self.list_ties(engine, &best)?;
                Ok(Outcome { status: Status::Optimal, complete, count, score: best.score, ..blank })
            }
        }
    }

    fn seek_optimum(&mut self, engine: &mut dyn Engine) -> Result<OptimumSearch, EngineFault> {
        let first = self.graph.objectives.first();
        let maximize = first.is_some_and(|objective| objective.maximize);
        let range = first.map(|objective| self.graph.exprs.range(objective.expr));
        let mut bound = range.map(|range| if maximize { range.high } else { range.low });
        let mut best = Ok(None);
        let ending = engine.optimize(&mut |progress| match (progress, &best) {
            (Progress::Bound(new), _) => {
                bound = bound.map(|old| if maximize { old.min(new) } else { old.max(new) });
            }
            (Progress::Improved(assignment), Ok(previous)) => {
                best = self
                    .improve(previous.as_ref(), assignment)
                    .map(Some)
                    .inspect_err(|_| self.control.stop());
            }
            (Progress::Improved(_), Err(_)) => {}
        });
        Ok(OptimumSearch { best: best?, bound, ending })
    }

    fn improve(&mut self, previous: Option<&Scored>, assignment: &[i64]) -> Result<Scored, EngineFault> {
        let solution = self.verifier.verify(assignment)?;
        if previous.is_some_and(|previous| solution.score.compare(&previous.score, self.graph).is_lt()) {
            return Err(EngineFault::NoImprovement);
        }
        if (self.observer)(Role::Improved, &solution).is_break() {
            self.control.stop();
        }
        Ok(Scored { assignment: assignment.to_vec(), score: solution.score })
    }

    /// The optimum itself is the answer if one is enough, or if the second search is stopped before its first.
    fn list_ties(&mut self, engine: &mut dyn Engine, best: &Scored) -> Result<(BigUint, bool), EngineFault> {
        if !self.wanted.is_one() {
            let (count, complete) = self.list(engine, Some(best))?;
            if count != BigUint::ZERO {
                return Ok((count, complete));
            } else if complete {
                return Err(EngineFault::OptimumLost);
            }
        }
        Ok((self.show_alone(Role::Answer, best)?, false))
    }

    /// Gives the count of a run with this one solution.
    fn show_alone(&mut self, role: Role, best: &Scored) -> Result<BigUint, EngineFault> {
        if !self.wanted.count_only {
            // Nothing follows that the observer could stop.
            let _ = (self.observer)(role, &self.verifier.verify(&best.assignment)?);
        }
        Ok(BigUint::from(1_u8))
    }

    /// How many solutions were found, and whether that is all of them.
    fn list(
        &mut self,
        engine: &mut dyn Engine,
        best: Option<&Scored>,
    ) -> Result<(BigUint, bool), EngineFault> {
        let optimum = best.map(|best| best.assignment.as_slice());
        if self.wanted.count_only && self.wanted.limit.is_none() {
            let (count, ending) = engine.count(optimum);
            return Ok((count, ending == Ending::Exhausted));
        }
        let mut count = 0_u64;
        let mut verdict = Ok(ControlFlow::Continue(()));
        let ending = engine.enumerate(optimum, &mut |assignment| {
            count += 1;
            verdict = self.accept(assignment, best, count);
            verdict.unwrap_or(ControlFlow::Break(()))
        });
        Ok((count.into(), verdict?.is_continue() && ending == Ending::Exhausted))
    }

    fn accept(
        &mut self,
        assignment: &[i64],
        best: Option<&Scored>,
        count: u64,
    ) -> Result<ControlFlow<()>, EngineFault> {
        let solution = self.verifier.verify(assignment)?;
        if best.is_some_and(|best| solution.score.compare(&best.score, self.graph).is_ne()) {
            return Err(EngineFault::NoTie);
        }
        let declined = !self.wanted.count_only && (self.observer)(Role::Answer, &solution).is_break();
        let at_limit = self.wanted.limit.is_some_and(|limit| count >= limit.get());
        let is_last = declined || at_limit || self.control.is_stopped();
        Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
