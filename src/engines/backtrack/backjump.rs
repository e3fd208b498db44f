//! The conflict sets of conflict-directed backjumping (Prosser 1993).
//!
//! The engine removes a value as soon as an assignment rules it out, so that assignment is the earliest to blame. A call
//! is known by its depth, from 0.

use std::collections::BTreeSet;

use crate::graph::VarId;

pub(super) type ConflictSet = BTreeSet<usize>;

#[derive(Debug)]
struct BlamedCall {
    conflicts: ConflictSet,
    /// The length of the log when it began.
    logged: usize,
}

#[derive(Debug, Default)]
pub(super) struct Culprits {
    calls: Vec<BlamedCall>,
    /// So many of the calls have a solution below them.
    solved: usize,
    /// By variable: the call that last assigned it.
    assigners: Vec<usize>,
    /// By variable: the calls to blame for the values that it has lost.
    losses: Vec<ConflictSet>,
    /// Each entry that was added to `losses`.
    log: Vec<(VarId, usize)>,
    /// Who is to blame if the branch that is being tried fails.
    failure: ConflictSet,
}

impl Culprits {
    pub(super) fn new(variables: usize) -> Self {
        Self { assigners: vec![0; variables], losses: vec![ConflictSet::new(); variables], ..Self::default() }
    }

    /// Nobody is to blame for what the first call has removed.
    pub(super) fn restart(&mut self) {
        self.rewind(0);
        (self.calls, self.solved) = (Vec::new(), 0);
    }

    pub(super) fn enter(&mut self, variable: VarId) {
        self.calls
            .push(BlamedCall { conflicts: self.losses[variable.index()].clone(), logged: self.log.len() });
    }

    fn rewind(&mut self, length: usize) {
        self.log.drain(length..).for_each(|(variable, call)| _ = self.losses[variable.index()].remove(&call));
    }

    /// The innermost call takes a branch, which assigns its variable or else only cuts its domain down.
    pub(super) fn branch(&mut self, variable: VarId, assigns: bool) {
        let depth = self.calls.len() - 1;
        self.rewind(self.calls[depth].logged);
        self.failure.clear();
        if assigns {
            self.assigners[variable.index()] = depth
        } else {
            self.add_losses(variable, &[depth].into())
        }
    }

    /// The calls that the domains of these variables follow from.
    pub(super) fn behind(&self, variables: &[VarId], assigned: &[bool]) -> ConflictSet {
        let mut calls = ConflictSet::new();
        for at in variables.iter().map(|it| it.index()) {
            if assigned[at] { calls.extend([self.assigners[at]]) } else { calls.extend(&self.losses[at]) }
        }
        calls
    }

    pub(super) fn add_losses(&mut self, variable: VarId, calls: &ConflictSet) {
        self.log.extend(
            calls
                .iter()
                .filter(|&&call| self.losses[variable.index()].insert(call))
                .map(|&call| (variable, call)),
        );
    }

    pub(super) fn add_failure(&mut self, variables: &[VarId], assigned: &[bool]) {
        self.failure.extend(self.behind(variables, assigned));
    }

    /// The branch has failed.
    pub(super) fn reject(&mut self) {
        self.calls.last_mut().into_iter().for_each(|call| call.conflicts.append(&mut self.failure));
    }

    pub(super) fn note_solution(&mut self) {
        self.solved = self.calls.len();
    }

    /// Ends the innermost call, and gives its conflict set unless it has a solution below it.
    pub(super) fn leave(&mut self) -> Option<ConflictSet> {
        let mut conflicts = self.calls.pop()?.conflicts;
        let is_solved = self.solved > self.calls.len();
        self.solved = self.solved.min(self.calls.len());
        conflicts.remove(&self.calls.len());
        (!is_solved).then_some(conflicts)
    }

    /// Whether the innermost call goes on, when one of its branches returns this set.
    pub(super) fn takes(&mut self, conflicts: &ConflictSet) -> bool {
        let Some(depth) = self.calls.len().checked_sub(1).filter(|&it| it >= self.solved) else {
            return true;
        };
        if conflicts.contains(&depth) {
            self.calls[depth].conflicts.extend(conflicts);
        }
        conflicts.contains(&depth)
    }
}
