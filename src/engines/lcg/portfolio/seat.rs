//! One solver's place in a team. Lowering is deterministic, so all seats start with the same variables.

use std::sync::Arc;

use super::Task;
use super::pool::{Incumbent, Pool, Standing};
use crate::base::Control;
use crate::engines::lcg::hint;
use crate::engines::lcg::lower::{Lowered, Structure, lower};
use crate::engines::lcg::relax::{Goal, relax};
use crate::engines::lcg::solver::{Literal, Mail, Verdict, View};
use crate::graph::Graph;

pub(super) struct Seat {
    pub(super) lowered: Lowered,
    pub(super) goal: Goal,
    pub(super) structure: Structure,
    pub(super) pool: Arc<Pool>,
    number: usize,
    /// The signed variables that all seats have.
    common: usize,
    /// The goal's value in the best solution that the solver has been told of.
    known: Option<i64>,
}

impl Seat {
    /// `None` if the run is cancelled.
    pub(super) fn new(graph: &Graph, task: &Task, pool: &Arc<Pool>, control: &Control) -> Option<Self> {
        let mut lowered = lower(graph, control)?;
        let goals = lowered.goals();
        for (earlier, &value) in goals.iter().zip(&task.kept) {
            lowered.solver.add_clause([earlier.at_most(value)]);
            lowered.solver.add_clause([earlier.at_least(value)]);
        }
        let view = goals.get(task.kept.len()).copied().unwrap_or(View::constant(0));
        let mut structure = lowered.structure.take().unwrap_or_default();
        let goal = relax(&mut lowered.solver, &structure, &lowered.variables, view);
        structure.drop_rows();
        let (number, common) = (pool.join(), lowered.solver.trail.width());
        lowered.solver.seed(task.seed.wrapping_add(number as u64));
        lowered.solver.mail.common = common;
        hint::follow(&mut lowered, graph);
        let pool = Arc::clone(pool);
        (!control.is_cancelled()).then_some(Self {
            lowered,
            goal,
            structure,
            pool,
            number,
            common,
            known: None,
        })
    }

    /// From now on it neither sends clauses nor gets any.
    pub(super) fn stop_mail(&mut self) {
        self.lowered.solver.mail = Mail::default();
    }

    pub(super) fn leave(mut self) -> Lowered {
        self.stop_mail();
        self.pool.leave(self.number);
        self.lowered
    }

    pub(super) fn exchange(&mut self) -> Standing {
        let solver = &mut self.lowered.solver;
        let Mail { common, outbox, inbox, .. } = &mut solver.mail;
        self.pool.exchange(self.number, solver.counters, outbox, (*common > 0).then_some(inbox))
    }

    /// Exchanges, and aims the solver at the best solution. If that is new, it is back at its root.
    pub(super) fn catch_up(&mut self) -> Standing {
        let standing = self.exchange();
        let solver = &mut self.lowered.solver;
        if let Some(best) = standing.best.as_ref().filter(|best| self.known != Some(best.value)) {
            self.known = Some(best.value);
            solver.backtrack(0);
            solver.aim_at(&best.snapshot);
        }
        standing
    }

    /// The solver's solution.
    pub(super) fn incumbent(&self) -> Incumbent {
        let (solver, mut solution) = (&self.lowered.solver, Vec::new());
        self.lowered.read(&mut solution);
        Incumbent {
            value: solver.trail.lower(self.goal.view),
            solution,
            snapshot: solver.snapshot(self.common),
        }
    }

    /// Tells the pool what a search that was open to all better solutions has found.
    pub(super) fn tell(&mut self, verdict: Verdict) {
        match verdict {
            Verdict::Solved => drop(self.pool.publish(self.incumbent())),
            Verdict::Refuted(0) => return self.pool.settle(),
            _ => {}
        }
        self.pool.raise(self.lowered.solver.trail.root_lower(self.goal.view));
    }

    /// Seeks a solution with these literals, and publishes it. Gives its goals.
    pub(super) fn try_out(&mut self, literals: Vec<Literal>, conflicts: u64) -> Option<Vec<i64>> {
        let (verdict, goals) = self.lowered.search_with(literals, conflicts);
        self.tell(verdict);
        self.lowered.solver.release();
        goals
    }
}
