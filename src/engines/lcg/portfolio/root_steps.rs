//! Analyses that run between the turns of a thread's first search, once that has done work comparable to their cost.

use std::ops::Range;

use super::pooled_solver::PooledSolver;
use super::reduced;
use super::subsolver::Recipe;
use crate::base::Method;
use crate::engines::lcg::solver::CdclResult;
use crate::graph::Graph;
use crate::lp::ParityVerdict;
use crate::presolve::Presolved;

/// A step that is not done goes on when the work so far has grown by this factor.
const GROWTH: u64 = 4;

#[derive(Debug)]
enum RootStep {
    Parity,
    /// With the signed variables that are still to be tried.
    Probing(Range<usize>),
    /// Seeks dominated variables and symmetries.
    Reduction,
}

/// Each step with the first search's work at which it is due.
#[derive(Debug, Default)]
pub(super) struct RootSteps(Vec<(RootStep, u64)>);

impl RootSteps {
    /// Those of a thread. The threads are `0..=last`.
    pub(super) fn new(graph: &Graph, lead: &PooledSolver, thread: usize, last: usize) -> Self {
        let solver = &lead.lowered.solver;
        let params = &solver.control().params().reductions;
        let due = params.reduction_delay + params.reduction_delay_by_size * graph.exprs.size();
        let steps = [
            (thread == 0 && solver.allows(Method::Parity)).then_some(RootStep::Parity),
            (thread == last && solver.allows(Method::Probing))
                .then(|| RootStep::Probing(0..solver.trail.width())),
            (thread == last && !graph.weighted && solver.fits_times(2)).then_some(RootStep::Reduction),
        ];
        Self(steps.into_iter().flatten().map(|step| (step, due)).collect())
    }

    /// Takes a step if one is due. Gives the subsolver that it calls for.
    pub(super) fn advance(&mut self, graph: &Presolved<'_>, lead: &mut PooledSolver) -> Option<Recipe> {
        let now = lead.lowered.solver.work();
        let (mut step, _) = self.0.remove(self.0.iter().position(|it| it.1 <= now)?);
        let (control, solver) = (lead.lowered.solver.control().clone(), &mut lead.lowered.solver);
        let params = &control.params().reductions;
        let work = params.reduction_least_work.max((now as f64 * params.reduction_share) as u64);
        let (method, is_refuted, is_done) = match &mut step {
            RootStep::Parity => {
                let (verdict, work) = graph.relaxation(&control).program.check_parity(work);
                solver.trail.extra_work += work;
                (Method::Parity, verdict == ParityVerdict::Refuted, verdict != ParityVerdict::Unfinished)
            }
            RootStep::Probing(waiting) => {
                (Method::Probing, !solver.probe(waiting, work), waiting.start == waiting.end)
            }
            RootStep::Reduction => return reduced::recipe(graph, &control),
        };
        lead.tell(if is_refuted { CdclResult::Refuted(0) } else { CdclResult::Paused });
        lead.end_turn(method);
        if !is_done && !is_refuted {
            self.0.push((step, lead.lowered.solver.work().saturating_mul(GROWTH)));
        }
        None
    }
}
