//! For tests: searches without learning, and checks every explanation against the solutions found.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::trail::Antecedent;
use super::{Literal, Solver, Var, View};

/// A search of more nodes is given up.
const MOST_NODES: u32 = 20_000;

struct ExplanationAudit {
    random: Rng,
    nodes: u32,
    /// The value of each signed variable.
    solutions: Vec<Vec<i64>>,
    /// Literals that were said not to hold together.
    nogoods: BTreeSet<Vec<Literal>>,
}

impl Solver {
    /// The distinct values of some views over all solutions, or `None` if the search is too large.
    ///
    /// The search uses no explanation, so if its solutions are the right ones they can judge the
    /// explanations. Panics on one that was not yet true, or that rules out a solution.
    pub(crate) fn audit(&mut self, views: &[View], seed: u64) -> Option<BTreeSet<Vec<i64>>> {
        let mut audit = ExplanationAudit {
            random: Rng::with_seed(seed),
            nodes: 0,
            solutions: Vec::new(),
            nogoods: BTreeSet::new(),
        };
        if !self.is_refuted && self.propagate().is_ok() {
            self.explore(&mut audit);
        }
        for nogood in &audit.nogoods {
            let meets = |values: &&Vec<i64>| nogood.iter().all(|it| values[it.var.index()] >= it.least);
            assert_eq!(audit.solutions.iter().find(meets), None, "{nogood:?} rules out a solution");
        }
        let project =
            |values: &Vec<i64>| views.iter().map(|view| values[view.var.index()] + view.offset).collect();
        (audit.nodes <= MOST_NODES).then(|| audit.solutions.iter().map(project).collect())
    }

    fn explore(&mut self, audit: &mut ExplanationAudit) {
        audit.nodes += 1;
        let all = (0..self.trail.width() as u32).map(Var);
        let open: Vec<_> = all.clone().filter(|&var| self.trail.fixed(var).is_none()).collect();
        let Some(&var) = audit.random.choice(&open) else {
            return audit.solutions.push(all.map(|var| self.trail.lower(var)).collect());
        };
        let half = var.at_most(audit.random.i64(self.trail.lower(var)..self.trail.upper(var)));
        for decision in [half, !half] {
            if audit.nodes > MOST_NODES {
                return;
            }
            let (level, first) = (self.trail.level(), self.trail.events.len());
            self.decide(decision);
            let outcome = self.propagate();
            (first..self.trail.events.len()).for_each(|event| self.record_reasons(event as u32, audit));
            if outcome.is_ok() {
                self.explore(audit);
            } else {
                let mut nogood = Vec::new();
                self.explain_conflict(&mut nogood);
                assert!(nogood.iter().all(|&it| self.trail.is_true(it)), "{nogood:?} does not hold");
                audit.nogoods.insert(nogood);
            }
            self.backtrack(level);
        }
    }

    fn record_reasons(&self, at: u32, audit: &mut ExplanationAudit) {
        let event = self.trail.events[at as usize];
        if event.reason == Antecedent::Decision {
            return;
        }
        for least in BTreeSet::from([event.old + 1, audit.random.i64(event.old + 1..=event.new), event.new]) {
            let (wanted, mut nogood) = (event.var.at_least(least), Vec::new());
            self.explain(wanted, event.reason, at, &mut nogood);
            let held = nogood.iter().all(|&it| self.trail.before(at).is_true(it));
            assert!(held, "{nogood:?} did not hold before {wanted:?}");
            nogood.push(!wanted);
            audit.nogoods.insert(nogood);
        }
    }
}
