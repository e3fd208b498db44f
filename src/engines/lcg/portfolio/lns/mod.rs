//! Large-neighbourhood search (Shaw): keeps most of the best solution, and searches the rest for a better one.
//!
//! Each shape of neighbourhood has its own size, which grows when a search ends within its conflicts and shrinks when
//! it does not. Once better solutions grow rare, some rounds move to another solution that is just as good.

mod layout;
mod shapes;

use fastrand::Rng;

use super::seat::Seat;
use crate::engines::lcg::solver::{Literal, Snapshot, Var, Verdict};
use crate::graph::Graph;
use layout::{Layout, Style};
use shapes::{Shape, Shapes};

const FIRST_CONFLICTS: f64 = 50.0;
const MOST_CONFLICTS: f64 = 5000.0;
/// One round ends after so many solutions, as each may be better by just one unit.
const MOST_STEPS: usize = 20;
const ROUNDS_BEFORE_SIDEWAYS: u32 = 10;
const SIDEWAYS_SHARE: f64 = 0.3;
/// Keeps an operator that fails in the draw.
const LEAST_MERIT: f64 = 0.02;

struct Operator {
    shape: Shape,
    style: Style,
    /// The share of the variables that it frees.
    size: f64,
    rounds: u32,
    /// The recent share of its rounds that found a better solution.
    merit: f64,
}

pub(super) struct Neighbourhoods {
    layout: Layout,
    shapes: Shapes,
    operators: Vec<Operator>,
    /// The guard of a round is that this is no more than the number of the round.
    clock: Var,
    /// As good as the best, with its goal.
    current: Option<(i64, Snapshot)>,
    /// For one round.
    conflicts: f64,
    /// The rounds since the last better solution.
    stalled: u32,
    random: Rng,
}

impl Neighbourhoods {
    pub(super) fn new(graph: &Graph, seat: &mut Seat) -> Self {
        // The others' clauses rule out solutions that are only as good.
        seat.stop_mail();
        let layout = Layout::new(graph, seat);
        let shapes = Shapes::new(graph, &layout, seat);
        let operators = layout.styles().into_iter().flat_map(|style| {
            shapes.all().map(move |shape| Operator { shape, style, size: 0.15, rounds: 0, merit: 0.5 })
        });
        let solver = &mut seat.lowered.solver;
        Self {
            operators: operators.collect(),
            clock: solver.new_variable(0, crate::graph::LIMIT),
            random: solver.fork_random(),
            layout,
            shapes,
            current: None,
            conflicts: FIRST_CONFLICTS,
            stalled: 0,
        }
    }

    /// One round. True if it finds the best solution so far.
    pub(super) fn advance(&mut self, seat: &mut Seat) -> bool {
        let Some(best) = seat.pool.standing().best else { return false };
        let (value, current) = match self.current.take() {
            Some(current) if current.0 == best.value => current,
            _ => (best.value, best.snapshot.clone()),
        };
        let (solver, goal) = (&mut seat.lowered.solver, seat.goal.view);
        solver.add_clause([goal.at_most(value)]);
        solver.aim_at(&current);

        let chosen = self.choose_operator();
        let Operator { shape, style, size, .. } = self.operators[chosen];
        let is_free = self.shapes.pick(shape, size, &self.layout, &current, &mut self.random);
        let is_sideways = self.stalled > ROUNDS_BEFORE_SIDEWAYS && self.random.f64() < SIDEWAYS_SHARE;
        let change = is_sideways
            .then(|| self.layout.change(style, &is_free, &current, &solver.trail, &mut self.random))
            .flatten();
        let mut kept = self.layout.kept(style, &is_free, &current, &mut self.random);
        kept.retain(|&literal| !solver.trail.is_false(literal));
        kept.push(change.unwrap_or(!goal.at_least(value)));
        solver.trail.extra_work += kept.len() as u64 / 100;

        self.current = Some((value, current));
        let (verdict, is_best) = self.search(seat, kept);
        if verdict != Verdict::Stopped {
            self.adapt(chosen, change.is_none().then_some(verdict), is_best);
        }
        is_best
    }

    /// Gives the last verdict, and whether the best solution so far was found.
    fn search(&mut self, seat: &mut Seat, kept: Vec<Literal>) -> (Verdict, bool) {
        let solver = &mut seat.lowered.solver;
        solver.confine(self.clock.at_most(solver.trail.lower(self.clock)), kept);
        let (mut found, mut verdict) = (None, Verdict::Paused);
        for _ in 0..MOST_STEPS {
            verdict = seat.lowered.solver.search_confined(self.conflicts as u64);
            if verdict != Verdict::Solved {
                break;
            }
            let (solution, solver) = (found.insert(seat.incumbent()), &mut seat.lowered.solver);
            solver.aim_at(&solution.snapshot);
            solver.confine_further(!seat.goal.view.at_least(solution.value));
            if self
                .current
                .replace((solution.value, solution.snapshot.clone()))
                .is_some_and(|it| it.0 == solution.value)
            {
                break;
            }
        }
        seat.lowered.solver.release();
        (verdict, found.is_some_and(|found| seat.pool.publish(found)))
    }

    fn choose_operator(&mut self) -> usize {
        let chance = |operator: &Operator| operator.merit + LEAST_MERIT;
        let mut draw = self.random.f64() * self.operators.iter().map(chance).sum::<f64>();
        let is_drawn = |operator: &Operator| {
            draw -= chance(operator);
            draw <= 0.0
        };
        self.operators.iter().position(is_drawn).unwrap_or(0)
    }

    /// A round that moves sideways says nothing about the size, and has no verdict here.
    fn adapt(&mut self, chosen: usize, verdict: Option<Verdict>, is_best: bool) {
        let operator = &mut self.operators[chosen];
        operator.merit += 0.1 * (f64::from(is_best) - operator.merit);
        if let Some(verdict) = verdict {
            operator.rounds += 1;
            let step = 1.0 + (0.5 / f64::from(operator.rounds).sqrt()).max(0.04);
            let odds = operator.size / (1.0 - operator.size)
                * if verdict == Verdict::Paused { 1.0 / step } else { step };
            operator.size = (odds / (1.0 + odds)).clamp(1e-6, 0.98);
        }
        self.stalled = if is_best { 0 } else { self.stalled.saturating_add(1) };
        let growth = if is_best { 0.9 } else { 1.003 };
        self.conflicts = (self.conflicts * growth).clamp(FIRST_CONFLICTS, MOST_CONFLICTS);
    }
}
