//! Solves a problem with unbounded variables, in windows that grow.
//!
//! A solution in a window is a solution. Any other verdict needs a proof that nothing wanted lies outside:
//! either the bounds inferred from the constraints and the best objective so far fit in the window, or the
//! relaxation has no solution outside it. Without one the window widens, and at the limit the verdict stays open.

use std::borrow::Cow;
use std::num::NonZeroU64;
use std::ops::ControlFlow;

use num_bigint::BigUint;
use rustc_hash::FxHashSet;

use super::components::add;
use super::{EngineChoice, Observer, Outcome, Request, Role, Score, Status, Verified, Wanted, solve_bounded};
use crate::base::diagnostic::Diag;
use crate::graph::{Bounds, ExprId, Factor, Graph, IntSet, Origin, Unbounded, Valuation, VarId, Window};

const MOST_BITS: u32 = 61;
/// A listing remembers so many values, to tell new solutions from old. A longer one is not widened.
const MOST_REMEMBERED: usize = 1 << 22;
const ONE: Wanted = Wanted { limit: Some(NonZeroU64::MIN), count_only: false };

/// The search of one graph.
pub(super) type WindowSearch<'a> = dyn FnOnce(&Request, &mut Observer<'_>) -> Result<Outcome, Diag> + 'a;

/// `opening` searches `graph`, which is the first window if the problem is unbounded.
pub(super) fn solve<'a>(
    graph: &'a Graph,
    request: &'a Request,
    opening: Box<WindowSearch<'a>>,
    observer: &mut Observer<'_>,
) -> Result<Outcome, Diag> {
    let Some(problem) = graph.unbounded.as_deref() else { return opening(request, observer) };
    let mut widening = Widening {
        problem,
        request,
        graph: Cow::Borrowed(graph),
        window: problem.first_window().clone(),
        opening: Some(opening),
        spent: Vec::new(),
        totals: Outcome::unknown(),
    };
    let outcome = if graph.optimizes() { widening.optimize(observer) } else { widening.satisfy(observer) }?;
    Ok(Outcome { engine: widening.totals.engine, statistics: widening.totals.statistics, ..outcome })
}

/// Makes the shards of an unbounded problem hold all of it, where `portion` is one's part of the first window.
///
/// The first shard also takes all that lies outside. Two solutions on either side may be shown alike, so if more
/// than one is wanted it takes the whole.
pub(crate) fn complete_shard(whole: &Graph, portion: &mut Graph, is_first: bool, wanted: Wanted) {
    if whole.unbounded.is_some() && !wanted.is_one() {
        portion.clone_from(whole);
        portion
            .constraints
            .extend((!is_first).then_some(Factor { expr: ExprId::FALSE, origin: Origin::SHARD }));
    }
    portion.unbounded.take_if(|_| !is_first);
}

struct Widening<'a> {
    problem: &'a dyn Unbounded,
    request: &'a Request,
    graph: Cow<'a, Graph>,
    window: Window,
    opening: Option<Box<WindowSearch<'a>>>,
    /// Earlier windows, in which nothing is left to find.
    spent: Vec<Window>,
    /// The last engine, and the statistics of all the searches.
    totals: Outcome,
}

/// It outlives the graph that it was found in.
struct Incumbent {
    assignment: Vec<i64>,
    valuation: Valuation,
    score: Score,
}

/// What follows a window that has been searched to its end.
enum Next {
    Proved,
    Wider,
    Unproved,
}

impl Widening<'_> {
    fn satisfy(&mut self, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
        let (count, complete) = self.list(Bounds::ALL, observer)?;
        Ok(Outcome::of_listing(count, complete))
    }

    fn optimize(&mut self, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
        let mut best = None;
        let (is_proved, bound) = loop {
            let outcome = self.ascend(&mut best, observer)?;
            let incumbent = best.as_ref().map(|best| best.score.objective[0]);
            if !matches!(outcome.status, Status::Optimal | Status::Unsatisfiable) {
                break (false, outcome.bound.and_then(|bound| self.proved_bound(bound, incumbent)));
            }
            match self.look_outside(incumbent.map_or(Bounds::ALL, |it| self.better_than(it)), None)? {
                Next::Proved => break (true, None),
                Next::Unproved => break (false, None),
                Next::Wider => {}
            }
        };
        let Some(Incumbent { assignment, valuation, score }) = best else {
            return Ok(Outcome { bound, ..Outcome::of_listing(BigUint::ZERO, is_proved) });
        };
        let (mut count, mut complete) = (BigUint::ZERO, false);
        if is_proved && !self.request.wanted.is_one() {
            (count, complete) = self.list_ties(score.objective[0], observer)?;
        }
        let (status, role) =
            if is_proved { (Status::Optimal, Role::Answer) } else { (Status::Satisfiable, Role::Unproved) };
        if count == BigUint::ZERO {
            count = 1_u8.into();
            if !self.request.wanted.count_only {
                let solution =
                    Verified { assignment: &assignment, valuation: &valuation, score: score.clone() };
                // Nothing follows that the observer could stop.
                let _ = observer(role, &solution);
            }
        }
        Ok(Outcome { status, complete, count, score, bound, ..Outcome::unknown() })
    }

    /// Optimises within the window, and shows only the solutions on the way.
    fn ascend(&mut self, best: &mut Option<Incumbent>, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
        let mut last = None;
        let outcome = self.search(ONE, &mut |role, solution| {
            if role != Role::Improved {
                return ControlFlow::Continue(());
            }
            last = Some(solution.assignment.to_vec());
            observer(role, solution)
        })?;
        if let Some(assignment) = last {
            let valuation = Valuation::of(&self.graph.exprs, &assignment);
            *best = Some(Incumbent { assignment, valuation, score: outcome.score.clone() });
        }
        Ok(outcome)
    }

    fn better_than(&self, objective: i64) -> Bounds {
        let objective = i128::from(objective);
        match self.graph.objectives[0].maximize {
            true => Bounds::at_least(objective + 1),
            false => Bounds::at_most(objective - 1),
        }
    }

    /// A bound within the window holds if whatever passed it would have to lie there.
    fn proved_bound(&self, bound: i64, incumbent: Option<i64>) -> Option<i64> {
        let bound = incumbent.filter(|&it| self.better_than(bound).contains(it.into())).unwrap_or(bound);
        self.problem.infer(self.better_than(bound)).is_none_or(|it| self.window.covers(&it)).then_some(bound)
    }

    fn list_ties(&mut self, optimum: i64, observer: &mut Observer<'_>) -> Result<(BigUint, bool), Diag> {
        let goal = Bounds::between(optimum, optimum);
        self.spent.clear();
        match self.problem.infer(goal) {
            Some(known) if self.move_window(goal, &known, 0, self.window.bits) => self.list(goal, observer),
            _ => Ok((BigUint::ZERO, false)),
        }
    }

    /// How many solutions were found with an objective within `goal`, and whether that is all of them.
    fn list(&mut self, goal: Bounds, observer: &mut Observer<'_>) -> Result<(BigUint, bool), Diag> {
        let wanted = self.request.wanted;
        let (mut seen, mut remembered, mut shown) = (FxHashSet::default(), 0, 0_u64);
        let mut count = BigUint::ZERO;
        loop {
            let variables = (0..self.graph.domains.len() as u32).map(VarId);
            let telling: Vec<_> = variables.filter(|&it| self.graph.distinguishes(it)).collect();
            let outcome = self.search(wanted, &mut |role, solution| {
                let key: Vec<_> = telling.iter().map(|it| solution.assignment[it.index()]).collect();
                if role != Role::Answer || seen.contains(&key) {
                    return ControlFlow::Continue(());
                }
                if remembered < MOST_REMEMBERED {
                    remembered += key.len() + 4;
                    seen.insert(key);
                }
                shown += 1;
                observer(role, solution)?;
                let is_last = wanted.limit.is_some_and(|limit| shown >= limit.get());
                if is_last { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            count = if wanted.count_only { count.max(outcome.count.clone()) } else { shown.into() };
            if !outcome.complete {
                return Ok((count, false));
            }
            match self.look_outside(goal, Some(&outcome.count).filter(|&it| *it != BigUint::ZERO))? {
                Next::Proved => return Ok((count, true)),
                Next::Wider if remembered < MOST_REMEMBERED => {}
                _ => return Ok((count, false)),
            }
        }
    }

    /// Proves that there is no further solution within `goal`, or else widens. The window holds `listed` of them.
    fn look_outside(&mut self, goal: Bounds, listed: Option<&BigUint>) -> Result<Next, Diag> {
        let Some(known) = self.problem.infer(goal).filter(|known| !self.window.covers(known)) else {
            return Ok(Next::Proved);
        };
        if self.is_refuted_outside(goal, &known, listed)? {
            return Ok(Next::Proved);
        }
        if listed.is_none() {
            self.spent.push(self.window.clone());
        }
        let bits = self.window.bits;
        Ok(if self.move_window(goal, &known, bits, MOST_BITS.min(2 * bits)) {
            Next::Wider
        } else {
            Next::Unproved
        })
    }

    fn is_refuted_outside(
        &mut self,
        goal: Bounds,
        known: &[Bounds],
        listed: Option<&BigUint>,
    ) -> Result<bool, Diag> {
        let Some(mut relaxed) = self.problem.relaxed(known, &self.window, &self.request.control) else {
            return Ok(false);
        };
        // An open objective stands for many values at its ends, and `known` has narrowed it already.
        if relaxed.objectives.iter().all(|it| !self.problem.open().contains(&it.expr)) {
            require_goal(&mut relaxed, goal);
        }
        let mut relaxed = Graph { objectives: vec![], branchings: vec![], hint: vec![], ..relaxed };
        let inside = relaxed.constraints.len();
        require_outside(&mut relaxed, self.problem.open(), &self.window);
        if self.has_at_most(&relaxed, 0)? {
            return Ok(true);
        }
        // Those outside may differ from the listed ones only in variables that are not shown.
        relaxed.constraints.truncate(inside);
        let is_hidden =
            |&id: &ExprId| relaxed.exprs.as_variable(id).is_some_and(|it| !relaxed.distinguishes(it));
        match listed.and_then(|count| u32::try_from(count).ok()) {
            Some(count) if self.problem.open().iter().any(is_hidden) => self.has_at_most(&relaxed, count),
            _ => Ok(false),
        }
    }

    /// Whether a graph is proved to have no more solutions than this.
    fn has_at_most(&mut self, graph: &Graph, most: u32) -> Result<bool, Diag> {
        let wanted = Wanted { limit: NonZeroU64::new(u64::from(most) + 1), count_only: true };
        let request = Request { engine: EngineChoice::Auto, wanted, ..self.request.clone() };
        let outcome = solve_bounded(graph, &request, &mut |_, _| ControlFlow::Continue(()))?;
        add(&mut self.totals.statistics, outcome.statistics);
        Ok(outcome.complete)
    }

    /// Tells whether there is such a window.
    fn move_window(&mut self, goal: Bounds, known: &[Bounds], narrower: u32, bits: u32) -> bool {
        let Some((mut graph, window)) = self.problem.windowed(known, narrower, bits, &self.request.control)
        else {
            return false;
        };
        require_goal(&mut graph, goal);
        self.spent.iter().for_each(|spent| require_outside(&mut graph, self.problem.open(), spent));
        graph.keeps_to_branchings = self.graph.keeps_to_branchings;
        (self.graph, self.window) = (Cow::Owned(graph), window);
        true
    }

    fn search(&mut self, wanted: Wanted, observer: &mut Observer<'_>) -> Result<Outcome, Diag> {
        let request = Request { wanted, ..self.request.clone() };
        let outcome = match self.opening.take() {
            Some(opening) => opening(&request, observer),
            None => solve_bounded(&self.graph, &request, observer),
        }?;
        let totals = &mut self.totals.statistics;
        let first =
            outcome.statistics.first_solution_operations.map(|it| it.saturating_add(totals.operations));
        totals.first_solution_operations = totals.first_solution_operations.or(first);
        add(totals, outcome.statistics.clone());
        self.totals.engine.clone_from(&outcome.engine);
        Ok(outcome)
    }
}

fn is_within(graph: &mut Graph, operand: ExprId, bounds: Bounds) -> ExprId {
    let (low, high) = bounds.ends();
    let is_reachable = bounds.contains(low.into());
    if is_reachable { graph.exprs.is_in(operand, IntSet::range(low, high)) } else { ExprId::FALSE }
}

fn require_goal(graph: &mut Graph, goal: Bounds) {
    if let Some(objective) = graph.objectives.first().copied() {
        let expr = is_within(graph, objective.expr, goal);
        graph.constraints.push(Factor { expr, origin: Origin(0) });
    }
}

fn require_outside(graph: &mut Graph, open: &[ExprId], window: &Window) {
    let sides = open.iter().zip(&window.bounds);
    let sides: Vec<_> = sides.map(|(&id, &bounds)| is_within(graph, id, bounds)).collect();
    let inside = graph.exprs.and(&sides);
    let expr = graph.exprs.not(inside);
    graph.constraints.push(Factor { expr, origin: Origin(0) });
}
