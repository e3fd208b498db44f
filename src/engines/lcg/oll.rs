//! Core-guided minimisation of a weighted sum by OLL (Andres, Kaufmann, Matheis and Schaub 2012), on integer terms
//! (Gange, Berg, Demirović and Stuckey 2020).
//!
//! Every term is assumed to be at its least. A core of such assumptions shows that the sum of its terms is
//! above their least, so part of their weight moves to one new term for that sum, and the bound rises.

use super::solver::{CdclResult, Literal, Solver, View};
use crate::graph::LIMIT;

#[derive(Clone, Copy, Debug)]
struct SoftTerm {
    weight: i64,
    view: View,
}

/// A core whose own term is made after the next solution, so that the cores until then are disjoint.
#[derive(Debug)]
struct Waiting {
    weight: i64,
    views: Vec<View>,
    /// Of the sum of the views.
    least: i128,
}

/// In every solution that keeps each new term at its least, the sum is that of `terms` and `waiting`.
#[derive(Debug)]
pub(super) struct Oll {
    terms: Vec<SoftTerm>,
    waiting: Vec<Waiting>,
    /// Lighter terms are not assumed yet.
    stratum: i64,
    /// Whether the last search found a solution.
    may_tighten: bool,
}

impl Oll {
    /// The weights are above 0.
    pub(super) fn new(terms: impl IntoIterator<Item = (i64, View)>) -> Self {
        let terms: Vec<_> = terms.into_iter().map(|(weight, view)| SoftTerm { weight, view }).collect();
        let stratum = terms.iter().map(|term| term.weight).max().unwrap_or(0) / 2 + 1;
        Self { terms, waiting: Vec::new(), stratum, may_tighten: false }
    }

    /// No solution's sum is less.
    pub(super) fn bound(&self, solver: &Solver) -> i128 {
        let lower = |view| i128::from(solver.trail.root_lower(view));
        let terms = self.terms.iter().map(|term| i128::from(term.weight) * lower(term.view));
        let waiting = self.waiting.iter().map(|core| {
            i128::from(core.weight) * core.least.max(core.views.iter().map(|&view| lower(view)).sum())
        });
        terms.chain(waiting).sum()
    }

    /// Keeps each term from rising so far that the sum would pass `most`.
    pub(super) fn harden(&self, solver: &mut Solver, most: i128) {
        solver.backtrack(0);
        let gap = most - self.bound(solver);
        for &SoftTerm { weight, view } in self.terms.iter().filter(|term| term.weight > 0) {
            let highest = i128::from(solver.trail.root_lower(view)) + gap.div_euclid(weight.into());
            solver.add_clause([view.at_most(highest.clamp(i64::MIN.into(), i64::MAX.into()) as i64)]);
        }
    }

    /// Seeks one core or one solution, from the root. `Refuted(0)` means that there is no solution, and any
    /// other `Refuted` that the bound has risen.
    pub(super) fn search(&mut self, solver: &mut Solver, conflicts: u64) -> CdclResult {
        solver.backtrack(0);
        if std::mem::take(&mut self.may_tighten) {
            self.tighten(solver);
        }
        if !solver.propagate_and_learn() {
            return CdclResult::Refuted(0);
        }
        let is_assumed = |&at: &usize| {
            self.terms[at].weight >= self.stratum && solver.trail.fixed(self.terms[at].view).is_none()
        };
        let at_its_least = |at: usize| {
            let view = self.terms[at].view;
            (at, view.at_most(solver.trail.lower(view)))
        };
        let assumed: Vec<_> = (0..self.terms.len()).filter(is_assumed).map(at_its_least).collect();
        match refute(solver, &assumed, conflicts) {
            Ok(core) => {
                let core = trim(solver, core);
                self.relax(solver, &core);
                CdclResult::Refuted(core.len())
            }
            Err(verdict) => {
                self.may_tighten = verdict == CdclResult::Solved;
                verdict
            }
        }
    }

    /// Takes in a core: the position of each term, and the literal that holds it at its least.
    pub(super) fn relax(&mut self, solver: &mut Solver, core: &[(usize, Literal)]) {
        solver.backtrack(0);
        solver.add_clause(core.iter().map(|&(_, assumed)| !assumed));
        // If a term has risen at the root, the bound has too.
        if core.is_empty() || core.iter().any(|&(_, assumed)| solver.trail.is_false(assumed)) {
            return;
        }
        let views: Vec<_> = core.iter().map(|&(at, _)| self.terms[at].view).collect();
        let weight = core.iter().map(|&(at, _)| self.terms[at].weight).min().unwrap_or(0);
        let least = views.iter().map(|&view| i128::from(solver.trail.lower(view))).sum::<i128>() + 1;
        core.iter().for_each(|&(at, _)| self.terms[at].weight -= weight);
        self.waiting.push(Waiting { weight, views, least });
    }

    /// Gives the waiting cores their terms or, if none waits, lets lighter terms in.
    fn tighten(&mut self, solver: &mut Solver) {
        self.terms.retain(|term| term.weight > 0);
        if self.waiting.is_empty() {
            let lighter = self.terms.iter().map(|term| term.weight).filter(|&weight| weight < self.stratum);
            self.stratum = lighter.max().unwrap_or(0) / 2 + 1;
        }
        for Waiting { weight, views, least } in self.waiting.drain(..) {
            let most: i128 = views.iter().map(|&view| i128::from(solver.trail.upper(view))).sum();
            if least.abs().max(most.abs()) > LIMIT.into() {
                self.terms.extend(views.into_iter().map(|view| SoftTerm { weight, view }));
                continue;
            }
            let view = View::from(solver.new_variable(least as i64, most.max(least) as i64));
            solver.add_linear(Literal::TRUE, views.iter().map(|&part| (1, part)).chain([(-1, view)]), 0);
            self.terms.push(SoftTerm { weight, view });
        }
    }
}

/// Those of the assumptions that cannot all hold, or else the verdict of the search.
pub(super) fn refute<T: Copy>(
    solver: &mut Solver,
    assumed: &[(T, Literal)],
    conflicts: u64,
) -> Result<Vec<(T, Literal)>, CdclResult> {
    let literals: Vec<_> = assumed.iter().map(|&(_, literal)| literal).collect();
    solver.backtrack(0);
    match solver.search(&literals, conflicts) {
        CdclResult::Refuted(depth) => {
            Ok(solver.core(&literals[..depth]).into_iter().map(|at| assumed[at]).collect())
        }
        verdict => Err(verdict),
    }
}

fn trim(solver: &mut Solver, mut core: Vec<(usize, Literal)>) -> Vec<(usize, Literal)> {
    while core.len() > 1 {
        core.reverse();
        match refute(solver, &core, solver.params().oll_trim_conflicts) {
            Ok(smaller) if smaller.len() < core.len() => core = smaller,
            _ => break,
        }
    }
    core
}
