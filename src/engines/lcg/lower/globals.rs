//! Global constraints: to their propagators where that is possible, and otherwise by decomposition.

use super::Lowering;
use crate::engines::lcg::propagators::{self, Task};
use crate::engines::lcg::solver::{Literal, View};
use crate::graph::{ExprId, Global, IntSet, Interval, LIMIT, Optional};

/// In a decomposition: its expressions, and what lowering notes about them.
const BYTES_FOR_A_COMPARISON: u64 = 512;

impl Lowering<'_> {
    /// `enforcer → global == holds`. A global of optional items holds when none takes part, so there the
    /// enforcer joins each item's condition.
    pub(super) fn enforce_global(&mut self, enforcer: Literal, id: ExprId, global: &Global, holds: bool) {
        match global {
            _ if !holds => self.enforce_decomposed(enforcer, id, global, holds),
            Global::AllDifferent(items) => {
                let items = self.each_present(enforcer, items, |it, on, item| (on, it.operand(on, item)));
                self.differences.groups.push(items);
            }
            Global::NoOverlap(tasks) => {
                let tasks = self.each_present(enforcer, tasks, Self::task);
                propagators::no_overlap(&mut self.solver, &tasks);
            }
            Global::NoOverlap2d(boxes) => {
                let boxes =
                    self.each_present(enforcer, boxes, |it, on, sides| sides.map(|side| it.task(on, side)));
                propagators::no_overlap_2d(&mut self.solver, &boxes);
            }
            Global::Cumulative { tasks, capacity } => self.cumulative(enforcer, tasks, *capacity),
            Global::Connected(chosen, adjacency) => {
                let chosen = chosen.iter().map(|&it| self.exact(it)).collect();
                propagators::connected(&mut self.solver, enforcer, chosen, adjacency.clone());
            }
            _ if enforcer != Literal::TRUE => self.enforce_decomposed(enforcer, id, global, holds),
            Global::Table(operands, table) => {
                let operands = self.operands(operands);
                self.table(&operands, table);
            }
            Global::Lex { left, right, strict } => {
                let (left, right) = (self.operands(left), self.operands(right));
                propagators::lex(&mut self.solver, &left, &right, *strict);
            }
            Global::Inverse(f, g) => {
                let (f, g) = (self.operands(f), self.operands(g));
                propagators::inverse(&mut self.solver, &f, &g);
            }
            Global::Circuit(successors) => {
                let successors = self.operands(successors);
                propagators::circuit(&mut self.solver, &successors);
                self.record(|structure, _| structure.circuits.push(successors));
            }
            Global::Subcircuit(successors) => {
                let successors = self.operands(successors);
                propagators::subcircuit(&mut self.solver, &successors);
            }
            Global::Regular(word, automaton) => {
                let word = self.operands(word);
                propagators::regular(&mut self.solver, &word, automaton);
            }
        }
    }

    fn enforce_decomposed(&mut self, enforcer: Literal, id: ExprId, global: &Global, holds: bool) {
        if !self.decompositions.contains_key(&id) {
            self.solver.charge(global.decomposed_size().saturating_mul(BYTES_FOR_A_COMPARISON));
            if self.is_cancelled() {
                return;
            }
            self.decompositions.insert(id, self.exprs.to_mut().decomposed(global));
            self.lookups.plan(&self.exprs);
        }
        self.imply(enforcer, self.decompositions[&id], holds);
    }

    fn operands(&mut self, ids: &[ExprId]) -> Vec<View> {
        ids.iter().map(|&id| self.operand(Literal::TRUE, id)).collect()
    }

    /// Lowers each item that may take part, given the literal that says it does.
    fn each_present<T: Copy, U>(
        &mut self,
        enforcer: Literal,
        items: &[Optional<T>],
        lower: impl Fn(&mut Self, Literal, T) -> U,
    ) -> Vec<U> {
        let lowered = items.iter().filter_map(|&Optional { when, item }| {
            let when = self.exact(when);
            let present = self.all_of([enforcer, when]);
            (present != Literal::FALSE).then(|| lower(self, present, item))
        });
        lowered.collect()
    }

    /// An operand that the enforcer keeps from being negative.
    fn amount(&mut self, enforcer: Literal, id: ExprId) -> View {
        let view = self.operand(enforcer, id);
        self.solver.add_clause([!enforcer, view.at_least(0)]);
        view
    }

    fn task(&mut self, present: Literal, interval: Interval) -> Task {
        let start = self.operand(present, interval.start);
        self.task_starts.push(start);
        self.record(|structure, _| structure.has_tasks = true);
        Task { present, start, length: self.amount(present, interval.length) }
    }

    fn cumulative(&mut self, enforcer: Literal, tasks: &[Optional<(Interval, ExprId)>], capacity: ExprId) {
        self.amount(enforcer, capacity);
        let Some((capacity, _)) = self.guarded(capacity, &IntSet::range(0, LIMIT)) else { return };
        let lower = |it: &mut Self, on, (time, demand)| (it.task(on, time), it.amount(on, demand));
        let tasks = self.each_present(enforcer, tasks, lower);
        let starts = tasks.iter().map(|(task, _)| task.start.var.unsigned());
        self.record(|structure, _| structure.loading_starts.extend(starts));
        propagators::cumulative(&mut self.solver, &tasks, capacity);
    }
}
