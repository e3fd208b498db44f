//! Drives one engine: first to the optimum, if there is one to find, then through the solutions that tie.

use std::ops::ControlFlow;

use num_bigint::BigUint;

use super::error::EngineFault;
use super::{Observer, Outcome, Request, Role, Score, Status, Verified, Wanted};
use crate::base::Control;
use crate::engines::{Ending, Engine, Progress};
use crate::graph::{Graph, Valuation};

/// The outcome lacks the engine's name.
pub(super) fn search(
    graph: &Graph,
    engine: &mut dyn Engine,
    &Request { wanted, gap, ref control, .. }: &Request,
    observer: &mut Observer<'_>,
) -> Result<Outcome, EngineFault> {
    let mut run =
        SearchRun { graph, wanted, gap, control, observer, valuation: Valuation::new(&graph.exprs) };
    let outcome = if graph.optimizes() { run.optimize(engine) } else { run.satisfy(engine) }?;
    Ok(Outcome { statistics: engine.statistics(), ..outcome })
}

struct SearchRun<'a, 'o> {
    graph: &'a Graph,
    wanted: Wanted,
    gap: Option<f64>,
    control: &'a Control,
    observer: &'a mut Observer<'o>,
    valuation: Valuation,
}

struct Scored {
    assignment: Vec<i64>,
    score: Score,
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
        let first = self.graph.objectives.first();
        let maximize = first.is_some_and(|objective| objective.maximize);
        let range = first.map(|objective| self.graph.exprs.range(objective.expr));
        let mut bound = range.map(|range| if maximize { range.high } else { range.low });
        let mut best = Ok(None);
        self.control.ledger().note_bound(bound);
        let ending =
            engine.optimize(&mut |progress| {
                match (progress, &best) {
                    (Progress::Bound(new), _) => {
                        bound = bound.map(|old| if maximize { old.min(new) } else { old.max(new) });
                        self.control.ledger().note_bound(bound);
                    }
                    (Progress::Improved(assignment), Ok(previous)) => {
                        best = self
                            .improve(previous.as_ref(), assignment)
                            .map(Some)
                            .inspect_err(|_| self.control.stop());
                    }
                    (Progress::Improved(_), Err(_)) => {}
                }
                // With no gap left, the engine is about to end the proof.
                if let (Some(share), Some(bound), Ok(Some(best))) = (self.gap, bound, &best)
                    && best.score.ranks().next().is_some_and(|it| {
                        it != bound && it.abs_diff(bound) as f64 <= share * bound.abs() as f64
                    })
                {
                    self.control.stop();
                }
            });
        let Some(best) = best? else {
            let is_proved = ending == Ending::Exhausted;
            return Ok(Outcome {
                bound: bound.filter(|_| !is_proved),
                ..Outcome::of_listing(BigUint::ZERO, is_proved)
            });
        };
        let (status, bound, (count, complete)) = match ending {
            Ending::Stopped => (Status::Satisfiable, bound, (self.show_alone(Role::Unproved, &best)?, false)),
            Ending::Exhausted => (Status::Optimal, None, self.list_ties(engine, &best)?),
        };
        Ok(Outcome { status, complete, count, score: best.score, bound, ..Outcome::unknown() })
    }

    fn improve(&mut self, previous: Option<&Scored>, assignment: &[i64]) -> Result<Scored, EngineFault> {
        let solution = Verified::check(self.graph, assignment, &mut self.valuation)?;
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
            let _ =
                (self.observer)(role, &Verified::check(self.graph, &best.assignment, &mut self.valuation)?);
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
        let solution = Verified::check(self.graph, assignment, &mut self.valuation)?;
        if best.is_some_and(|best| solution.score.compare(&best.score, self.graph).is_ne()) {
            return Err(EngineFault::NoTie);
        }
        let declined = !self.wanted.count_only && (self.observer)(Role::Answer, &solution).is_break();
        let at_limit = self.wanted.limit.is_some_and(|limit| count >= limit.get());
        let is_last = declined || at_limit || self.control.is_stopped();
        Ok(if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }
}
