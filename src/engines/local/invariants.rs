//! Invariants (Michel and Van Hentenryck 2000): the network of the values of expressions, kept up to date as one
//! variable changes at a time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tally::{Aggregate, optional_items};
use super::wiring::{Dependent, Watcher, Wiring, effort};
use crate::graph::{Expr, ExprId, Exprs, Graph, Valuation, VarId};

pub(super) struct Invariants<'a> {
    pub(super) exprs: &'a Exprs,
    has_reals: bool,
    pub(super) wiring: Wiring,
    pub(super) valuation: Valuation,
    /// The expression of each variable that the network reads.
    inputs: Vec<Option<ExprId>>,
    /// Expressions to work out again, each with its tally. The least comes first, so operands are ready.
    stale: BinaryHeap<Reverse<(ExprId, Option<u32>)>>,
    /// Those whose expressions have changed, with repeats. The caller clears it.
    pub(super) alerted: Vec<Watcher>,
    pub(super) steps: u64,
}

impl<'a> Invariants<'a> {
    pub(super) fn new(graph: &'a Graph, mut wiring: Wiring, mut start: impl FnMut(VarId) -> i64) -> Self {
        let exprs = &graph.exprs;
        let (mut valuation, mut inputs) = (Valuation::new(exprs), vec![None; graph.domains.len()]);
        let mut tallies = wiring.tallies.iter_mut().rev().peekable();
        for &id in &wiring.live {
            let expr = &exprs[id];
            if let Expr::Var(variable) = *expr {
                inputs[variable.index()] = Some(id);
                valuation.assume(id, Some(start(variable)));
            } else {
                valuation.evaluate(exprs, std::iter::once(id), &[]);
            }
            if let Some((_, tally)) = tallies.next_if(|(owner, _)| *owner == id) {
                let mut operands = 0;
                expr.for_each_operand(|_| operands += 1);
                let positions = optional_items(expr).map_or(operands, <[_]>::len);
                (0..positions).for_each(|at| tally.update(expr, at, None, &valuation));
            }
        }
        let (has_reals, steps) = (graph.weighted, 4 * exprs.len() as u64);
        Self {
            exprs,
            has_reals,
            wiring,
            valuation,
            inputs,
            stale: BinaryHeap::new(),
            alerted: Vec::new(),
            steps,
        }
    }

    /// `None` if the network does not read the variable.
    pub(super) fn value(&self, variable: VarId) -> Option<i64> {
        self.valuation.int(self.inputs[variable.index()]?)
    }

    pub(super) fn tally(&self, id: ExprId) -> Option<&Aggregate> {
        let tallies = &self.wiring.tallies;
        tallies.binary_search_by(|(owner, _)| id.cmp(owner)).ok().map(|at| &tallies[at].1)
    }

    pub(super) fn set(&mut self, variable: VarId, new: i64) {
        let Some(input) = self.inputs[variable.index()] else { return };
        let Some(old) = self.valuation.int(input).filter(|&old| old != new) else { return };
        self.valuation.assume(input, Some(new));
        let tests = self.wiring.tests.of(input.index());
        for value in [old, new] {
            let from = &tests[tests.partition_point(|test| test.0 < value)..];
            self.stale
                .extend(from.iter().take_while(|test| test.0 == value).map(|test| Reverse((test.1, None))));
        }
        self.announce(input, Some(old));
        let mut last = None;
        while let Some(Reverse((id, tally))) = self.stale.pop() {
            if last.replace(id) != Some(id) {
                self.renew(id, tally);
            }
        }
    }

    fn renew(&mut self, id: ExprId, tally: Option<u32>) {
        let (expr, old) = (&self.exprs[id], self.valuation.int(id));
        match tally {
            Some(at) => self.valuation.assume(id, self.wiring.tallies[at as usize].1.value(expr)),
            None => {
                self.steps += effort(expr);
                self.valuation.evaluate(self.exprs, std::iter::once(id), &[]);
            }
        }
        // Watchers read more of these than the value: how far it is from holding, or an exact logarithm.
        let is_graded = matches!(expr, Expr::Global(_) | Expr::And(_) | Expr::Or(_));
        if self.valuation.int(id) != old || is_graded || (self.has_reals && self.exprs.is_real(id)) {
            self.announce(id, old);
        }
    }

    fn announce(&mut self, id: ExprId, old: Option<i64>) {
        let Wiring { readers, tallies, elements, .. } = &mut self.wiring;
        for &reader in readers.of(id.index()) {
            self.steps += 1;
            match reader {
                Dependent::Plain(user) => self.stale.push(Reverse((user, None))),
                Dependent::Tally { tally, at } => {
                    let (user, counts) = &mut tallies[tally as usize];
                    let is_sum = matches!(counts, Aggregate::Sum { .. });
                    if !is_sum || self.valuation.int(id) != old {
                        counts.update(&self.exprs[*user], at as usize, old, &self.valuation);
                        self.stale.push(Reverse((*user, Some(tally))));
                    }
                }
                Dependent::Option { list, at } => {
                    let sharers = &elements[list as usize];
                    self.steps += sharers.len() as u64 / 8;
                    let choosers = sharers.iter().filter(|it| self.valuation.int(it.0) == Some(at.into()));
                    self.stale.extend(choosers.map(|it| Reverse((it.1, None))));
                }
                Dependent::Watcher(watcher) => self.alerted.push(watcher),
            }
        }
    }
}
