//! Solving under assumptions (Eén and Sörensson 2003): answers many questions about one graph, each with some of its
//! switches on, and learns from them all.

use super::lower::{Lowered, LoweringCache, lower_with};
use super::oll::{Oll, refute};
use super::relax::{BranchingAim, LinearRelaxation};
use super::solver::{CdclResult, Literal, View};
use crate::base::Control;
use crate::graph::{Graph, VarId};
use crate::presolve::Presolved;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Satisfiability {
    Solution(Vec<i64>),
    /// The switches, by position, that cannot all be on.
    Core(Vec<usize>),
    /// The conflicts allowed have been spent, or the run is stopped.
    Undecided,
}

/// A switch is a variable of `0..=1`. Objectives are ignored.
pub(crate) struct IncrementalSolver {
    lowered: Lowered,
    switches: Vec<Literal>,
}

impl IncrementalSolver {
    /// `None` if the run is stopped, or it is to have the linear relaxation and there is none.
    pub(crate) fn new(graph: &Graph, switches: &[VarId], has_lp: bool, control: &Control) -> Option<Self> {
        let graph = Presolved::from(graph);
        (!has_lp || graph.relaxation(control).can_bound(0)).then_some(())?;
        let (mut lowered, linker) = lower_with(&graph, &LoweringCache::default(), control)?;
        if has_lp {
            let no_goal = (&[][..], View::constant(0));
            LinearRelaxation::post(&mut lowered.solver, linker, graph.relaxation(control), no_goal, None)
                .0
                .borrow_mut()
                .aim = BranchingAim::Dive;
            lowered.solver.follow_guide_only();
        }
        let switches = switches.iter().map(|switch| lowered.variables[switch.index()].at_least(1)).collect();
        Some(Self { lowered, switches })
    }

    pub(crate) fn ask(&mut self, on: &[usize], conflicts: u64) -> Satisfiability {
        let assumed: Vec<_> = on.iter().map(|&at| (at, self.switches[at])).collect();
        match refute(&mut self.lowered.solver, &assumed, conflicts) {
            Ok(core) => Satisfiability::Core(core.into_iter().map(|(at, _)| at).collect()),
            Err(CdclResult::Solved) => Satisfiability::Solution(self.solution()),
            Err(_) => Satisfiability::Undecided,
        }
    }

    fn solution(&self) -> Vec<i64> {
        let mut solution = Vec::new();
        self.lowered.read(&mut solution);
        solution
    }

    /// Seeks the fewest switches to turn off, given one core. `visit` is shown solutions, and gives the
    /// fewest so far. The result is a lower bound, which meets that unless the search is cut short.
    pub(crate) fn fewest_off(
        mut self,
        core: &[usize],
        conflicts: u64,
        mut visit: impl FnMut(&[i64]) -> usize,
    ) -> usize {
        let solver = &mut self.lowered.solver;
        solver.backtrack(0);
        let mut cores = Oll::new(self.switches.iter().map(|&switch| (1, solver.indicator(!switch))));
        cores.relax(solver, &core.iter().map(|&at| (at, self.switches[at])).collect::<Vec<_>>());
        let (end, mut fewest) = (solver.counters.conflicts.saturating_add(conflicts), usize::MAX);
        loop {
            let solver = &mut self.lowered.solver;
            let bound = cores.bound(solver) as usize;
            if bound >= fewest {
                return bound;
            }
            match cores.search(solver, end.saturating_sub(solver.counters.conflicts)) {
                CdclResult::Solved => fewest = visit(&self.solution()),
                CdclResult::Refuted(1..) => {}
                CdclResult::Refuted(0) | CdclResult::Paused | CdclResult::Stopped => return bound,
            }
        }
    }
}
