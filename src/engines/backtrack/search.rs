//! The depth-first search, on a stack of its own.

use std::ops::ControlFlow;

use super::SearchMode;
use super::branch::Branches;
use super::domains::DomainMark;
use super::network::{Branched, ConstraintNetwork};
use super::trace::{Recorder, Tracing};
use crate::base::Control;
use crate::engines::{Ending, Statistics};
use crate::graph::{Graph, VarId};
use crate::presolve::Presolved;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum DfsGoal {
    Enumerate,
    /// One visit may stand for many solutions.
    Count,
    /// Solutions that do better on this objective.
    Lower(usize),
    Heavier,
}

pub(super) type Visitor<'v, S> = dyn FnMut(&mut S) -> ControlFlow<()> + 'v;

/// One call of the recursive procedure.
#[derive(Debug)]
pub(super) struct Frame {
    variable: VarId,
    pub(super) branches: Branches,
    pub(super) mark: DomainMark,
    /// No variable before this position of the order is open.
    first_open: usize,
    /// How many multipliers are in force for its branches.
    multipliers: usize,
}

#[derive(Debug)]
pub(super) struct Dfs<'a, T> {
    pub(super) graph: &'a Graph,
    pub(super) style: SearchMode,
    pub(super) control: Control,
    pub(super) network: ConstraintNetwork<'a, T>,
    pub(super) statistics: Statistics,
    /// The solution being visited stands for as many as the product of these.
    pub(super) multipliers: Vec<u64>,
    /// Every variable, those of `over` first.
    pub(super) order: Vec<VarId>,
    pub(super) stack: Vec<Frame>,
    /// The operations that `control` has been told of.
    reported: u64,
}

impl<'a, T: Tracing<'a>> Dfs<'a, T> {
    /// Gives `None` if it is stopped.
    pub(super) fn new(
        presolved: &Presolved<'a>,
        style: SearchMode,
        control: &Control,
        tracing: T,
    ) -> Option<Self> {
        let graph = presolved.graph;
        let mut order = graph.over.clone().unwrap_or_default();
        let is_named = |&variable: &VarId| graph.over.is_some() && graph.distinguishes(variable);
        order.extend((0..graph.domains.len() as u32).map(VarId).filter(|variable| !is_named(variable)));
        Some(Self {
            graph,
            style,
            control: control.clone(),
            network: ConstraintNetwork::new(presolved, style, control, tracing)?,
            statistics: Statistics::default(),
            multipliers: Vec::new(),
            order,
            stack: Vec::new(),
            reported: 0,
        })
    }

    /// Visits each solution, and leaves the domains as it found them. `visit` may tighten the bounds.
    pub(super) fn run(&mut self, goal: DfsGoal, visit: &mut Visitor<'_, Self>) -> Ending {
        let (mark, before) = (self.network.domains.mark(), self.statistics.operations);
        self.multipliers.clear();
        self.statistics.operations += 1;
        let plain_from = self.plain_words().map_or(u64::MAX, |words| before + words);
        self.trace_start(goal);
        self.network.blame(|culprits, _| culprits.restart());
        let is_open = self.network.start().is_ok();
        self.network.trace_pruning(!is_open);
        let mut flow = if is_open { self.call(0, goal, visit) } else { ControlFlow::Continue(()) };
        while flow.is_continue() && !self.stack.is_empty() && !self.control.is_stopped() {
            if self.statistics.operations >= plain_from {
                flow = self.finish_plainly(goal, visit);
                break;
            }
            flow = self.step(goal, visit);
            self.report_operations(self.control.params().backtrack.backtrack_batch);
        }
        self.report_operations(0);
        self.network.record(Recorder::finish);
        self.stack.clear();
        self.network.assigned.fill(false);
        self.network.domains.undo(mark);
        if flow.is_break() || self.control.is_stopped() { Ending::Stopped } else { Ending::Exhausted }
    }

    /// Tells `control` of the new operations, if there are at least so many.
    #[inline]
    pub(super) fn report_operations(&mut self, least: u64) {
        if self.statistics.operations - self.reported >= least {
            self.control.add_operations(self.statistics.operations - self.reported);
            self.reported = self.statistics.operations;
        }
    }

    pub(super) fn retract(&mut self, variable: VarId, mark: DomainMark) {
        self.network.domains.undo(mark);
        self.network.assigned[variable.index()] = false;
    }

    /// Tries the innermost call's next branch, or returns from that call.
    fn step(&mut self, goal: DfsGoal, visit: &mut Visitor<'_, Self>) -> ControlFlow<()> {
        let top = self.stack.len() - 1;
        let Frame { variable, mark, first_open, multipliers, .. } = self.stack[top];
        self.retract(variable, mark);
        self.multipliers.truncate(multipliers);
        let (next, ascends) = match &mut self.stack[top].branches {
            Branches::Listed(rest) => (rest.next(), false),
            Branches::From(least) => {
                let value = self.network.next_value(variable, *least).inspect(|value| *least = value + 1);
                (value.zip(value), true)
            }
        };
        let Some((low, high)) = next else {
            self.network.record(Recorder::exhaust);
            self.stack.pop();
            self.jump_back();
            return ControlFlow::Continue(());
        };
        self.network.trace_branch(variable, low, high, ascends);
        let trial = self.network.try_branch(variable, low, high);
        if trial != Branched::Open {
            self.network.blame(|culprits, _| culprits.reject());
        }
        if trial == Branched::Skipped {
            self.network.trace_skip();
            return ControlFlow::Continue(());
        }
        self.statistics.operations += 1;
        self.network.record(|recorder| recorder.descend(self.statistics.operations));
        self.network.trace_pruning(trial == Branched::Emptied);
        if trial == Branched::Open { self.call(first_open, goal, visit) } else { ControlFlow::Continue(()) }
    }

    /// After a call has run out of values, ends each caller whose variable plays no part in that.
    fn jump_back(&mut self) {
        let Some(conflicts) = self.network.culprits.as_mut().and_then(|it| it.leave()) else { return };
        while self.network.culprits.as_mut().is_some_and(|it| !it.takes(&conflicts))
            && let Some(frame) = self.stack.pop()
        {
            self.retract(frame.variable, frame.mark);
            self.network.blame(|culprits, _| _ = culprits.leave());
            let stack = &self.stack;
            self.network.record(|recorder| {
                recorder.jump(&Vec::from_iter(conflicts.iter().map(|&it| stack[it].variable)))
            });
        }
    }

    /// Begins a call: visits a solution, or chooses a variable.
    fn call(&mut self, from: usize, goal: DfsGoal, visit: &mut Visitor<'_, Self>) -> ControlFlow<()> {
        // A stop cuts pruning short, so the domains can no longer be trusted.
        if self.control.is_stopped() {
            return ControlFlow::Break(());
        }
        // So many variables at the start of the order tell solutions apart.
        let over = self.graph.over.as_ref().filter(|_| matches!(goal, DfsGoal::Enumerate | DfsGoal::Count));
        let distinguishing = over.unwrap_or(&self.order).len();
        let Some(first_open) = (from..self.order.len()).find(|&at| self.is_open(self.order[at])) else {
            self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
            if let Some(recorder) = self.network.tracing.recorder() {
                recorder.solution(self.network.domains.least_values());
            }
            self.network.blame(|culprits, _| culprits.note_solution());
            let flow = visit(self);
            // One completion is enough.
            while let Some(frame) = self.stack.pop_if(|frame| frame.first_open >= distinguishing) {
                self.retract(frame.variable, frame.mark);
                self.network.record(Recorder::leave);
                self.network.blame(|culprits, _| _ = culprits.leave());
            }
            return flow;
        };
        let distinguishes = first_open < distinguishing;
        let candidates = first_open..if distinguishes { distinguishing } else { self.order.len() };
        let variable = self.choose(&self.order[candidates.clone()]);
        self.trace_choice(variable, candidates);
        self.network.blame(|culprits, _| culprits.enter(variable));
        let needs_one_value = goal != DfsGoal::Enumerate || !distinguishes;
        let branches =
            if self.style == SearchMode::Automatic && needs_one_value && self.network.is_free(variable) {
                if distinguishes {
                    self.multipliers.push(self.network.domains.size(variable));
                }
                let (least, _) = self.network.domains.bounds(variable);
                Branches::Listed(vec![(least, least)].into_iter())
            } else {
                self.branches(variable, goal)
            };
        let (mark, multipliers) = (self.network.domains.mark(), self.multipliers.len());
        self.stack.push(Frame { variable, branches, mark, first_open, multipliers });
        ControlFlow::Continue(())
    }

    /// Writes out the solution being visited.
    pub(super) fn read_solution(&self, solution: &mut Vec<i64>) {
        solution.clear();
        solution.extend(self.network.domains.least_values());
    }
}
