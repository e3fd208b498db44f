//! The linear relaxation, as a propagator. Each solve gives a certificate, from which the bound, reduced-cost fixing
//! and their reasons follow (Achterberg 2007).

use std::cell::RefCell;
use std::rc::Rc;

use super::branching::{Brancher, BranchingAim};
use super::cuts::Cuts;
use super::throttle::Throttle;
use crate::base::Method;
use crate::engines::lcg::lower::Linker;
use crate::engines::lcg::solver::{
    Conflict, Guide, Literal, Past, Propagator, Solver, Trail, TrailedInt, View,
};
use crate::lp::{INTEGRALITY, Lp, LpStatus, Row};
use crate::presolve::{Form, Relaxation};

/// The steps of the simplex in one unit of work.
const STEPS_IN_A_UNIT: usize = 600;

/// A handle: the solver has one as its propagator, and whoever steers the search another.
#[derive(Clone)]
pub(crate) struct LinearRelaxation(pub(crate) Rc<RefCell<LinkedLp>>);

/// A relaxation whose columns follow a solver's bounds.
pub(crate) struct LinkedLp {
    pub(crate) lp: Lp,
    /// By column.
    pub(crate) views: Vec<Option<View>>,
    /// Equal to the relaxation's objective. Its offset may pass the limit of a view.
    goal: View,
    pub(crate) status: LpStatus,
    pub(crate) aim: BranchingAim,
    brancher: Brancher,
    cuts: Cuts,
    /// `None` in a solver whose search rests on it.
    throttle: Option<Throttle>,
    /// The number of the last solve, and that of the last one that backtracking has left.
    solves: i64,
    standing: TrailedInt,
    charged_steps: usize,
}

impl LinearRelaxation {
    /// `kept` are the values of the earlier objectives, and `goal` is the next one, if any. The solver is at its root.
    /// With a `doubt`, a throttle rations its work.
    pub(crate) fn post(
        solver: &mut Solver,
        linker: Linker<'_>,
        relaxation: &Relaxation,
        (kept, goal): (&[i64], View),
        doubt: Option<i32>,
    ) -> Self {
        let views = linker.link(solver, relaxation);
        let (cost, goal) = match relaxation.costs.get(kept.len()) {
            Some(Some(cost)) => (cost, View { offset: goal.offset - cost.constant as i64, ..goal }),
            _ => (&Form::default(), View::constant(0)),
        };
        let objective: Vec<_> = cost.terms.iter().map(|&(column, by)| (column, by as i64)).collect();
        let mut lp = Lp::new(&relaxation.program, &objective);
        for (cost, &value) in
            relaxation.costs.iter().zip(kept).filter_map(|(cost, value)| Some((cost.as_ref()?, value)))
        {
            let most = Some(i128::from(value) - cost.constant);
            if let Some(row) = Row::new(cost.terms.iter().copied(), (None, most), &relaxation.program.bounds)
            {
                lp.add_row(row);
            }
        }
        // A column without a view has triggers that never fire, so that a trigger's position tells its column.
        let sides =
            views.iter().map(|view| view.unwrap_or(View::constant(0)).var).flat_map(|var| [var, -var]);
        let triggers = sides.chain([-goal.var]).collect();
        let linked = LinkedLp {
            brancher: Brancher::new(&relaxation.meanings),
            cuts: Cuts::new(goal.var, &mut solver.trail),
            throttle: doubt.map(|doubt| Throttle::new(Method::Lp, goal, doubt, &solver.trail)),
            standing: solver.trail.new_cell(0),
            lp,
            views,
            goal,
            status: LpStatus::Unfinished,
            aim: BranchingAim::Proof,
            solves: 0,
            charged_steps: 0,
        };
        let handle = Self(Rc::new(RefCell::new(linked)));
        solver.add_guide(triggers, handle.clone());
        handle
    }
}

impl LinkedLp {
    /// The simplex may stop above this, as the certificate then surely fails.
    pub(crate) fn cutoff(&self, trail: &Trail) -> f64 {
        let most = trail.upper(self.goal) as f64;
        most + 1e-3 + most.abs() * 1e-12
    }

    fn is_at_optimum(&self, trail: &Trail) -> bool {
        self.status == LpStatus::Optimal && trail.read(self.standing) == self.solves
    }

    /// Whether the optimum is still one after a trigger. That of the goal is past those of the columns.
    fn survives(&self, trigger: u32, trail: &Trail) -> bool {
        let column = trigger as usize / 2;
        match self.views.get(column) {
            // Deeper down, the goal's bound only echoes what the columns have lost.
            None => trail.level() > 1 && self.lp.objective() <= self.cutoff(trail),
            Some(view) => view.is_none_or(|view| {
                let value = self.lp.point()[column];
                value + INTEGRALITY >= trail.lower(view) as f64
                    && value - INTEGRALITY <= trail.upper(view) as f64
            }),
        }
    }

    /// Gives the relaxation the solver's bounds. Bounds that the two do not share leave no solution, which the
    /// solver's own constraints will show.
    fn follow(&mut self, trail: &Trail) {
        for at in 0..self.lp.open_columns().len() {
            let column = self.lp.open_columns()[at] as usize;
            let Some(view) = self.views[column] else { continue };
            let (low, high) = self.lp.root_bounds(column);
            let bounds = (trail.lower(view).clamp(low, high), trail.upper(view).clamp(low, high));
            if trail.level() == 0 {
                self.lp.restrict(column, bounds)
            } else {
                self.lp.set_bounds(column, bounds)
            }
        }
    }

    fn solve(&mut self, trail: &mut Trail) -> Result<(), Conflict> {
        self.follow(trail);
        let turns = if trail.level() > 0 && self.throttle.is_none() { 16 } else { 1 };
        let steps = turns * trail.params().lp_solve_work as usize * STEPS_IN_A_UNIT;
        self.status = self.lp.solve(self.cutoff(trail), steps, &|| trail.is_cancelled());
        self.solves += 1;
        trail.write(self.standing, self.solves);
        self.brancher.note_solve(self.status, self.lp.objective(), trail);
        let Some(certificate) = self.lp.certificate(self.status) else { return Ok(()) };
        let mut limit = certificate.limit;
        let mut terms = Vec::with_capacity(certificate.terms.len() + 1);
        for (column, by) in certificate.terms {
            let (low, high) = self.lp.root_bounds(column as usize);
            let view = self.views[column as usize].unwrap_or(View::constant(if by > 0 { low } else { high }));
            limit -= i128::from(by) * i128::from(view.offset);
            terms.push((by, view.var));
        }
        terms.push((-certificate.of_objective, self.goal.var));
        limit += i128::from(certificate.of_objective) * i128::from(self.goal.offset);
        self.cuts.impose(trail, terms.into_iter(), limit)
    }

    /// The work since the last call.
    pub(crate) fn take_work(&mut self) -> u64 {
        let steps = self.lp.steps() - std::mem::replace(&mut self.charged_steps, self.lp.steps());
        (steps + 10 * self.lp.open_columns().len()).div_ceil(STEPS_IN_A_UNIT) as u64
    }
}

impl Propagator for LinearRelaxation {
    fn propagate(&mut self, trail: &mut Trail, changed: &[u32]) -> Result<(), Conflict> {
        let linked = &mut *self.0.borrow_mut();
        if linked.is_at_optimum(trail) && changed.iter().all(|&trigger| linked.survives(trigger, trail)) {
            return Ok(());
        }
        if linked.throttle.as_mut().is_some_and(|throttle| !throttle.is_due(trail)) {
            linked.status = LpStatus::Unfinished;
            return Ok(());
        }
        let (result, work) = (linked.solve(trail), linked.take_work());
        let Some(throttle) = &mut linked.throttle else {
            trail.extra_work += work;
            return result;
        };
        if trail.level() == 0 && linked.status != LpStatus::Infeasible {
            throttle.note_root_bound(linked.lp.objective(), trail);
        }
        throttle.spend(work, result.is_err(), trail);
        result
    }

    fn explain(&self, wanted: Literal, hint: u32, _past: Past<'_>, reason: &mut Vec<Literal>) {
        self.0.borrow().cuts.explain(wanted, hint, reason);
    }
}

impl Guide for LinearRelaxation {
    fn is_strong(&self, trail: &Trail) -> bool {
        self.0.borrow().throttle.as_ref().is_none_or(|throttle| throttle.is_strong(trail))
    }

    fn suggest(&mut self, trail: &Trail) -> Option<Literal> {
        let linked = &mut *self.0.borrow_mut();
        let cutoff = linked.is_at_optimum(trail).then(|| linked.cutoff(trail))?;
        linked.brancher.decide(linked.aim, &mut linked.lp, &linked.views, cutoff, trail)
    }
}
