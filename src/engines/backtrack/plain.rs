//! The textbook search with no strategy, on domains of one word.
//!
//! It makes by far the most operations, and needs no domains: the values to try are an AND of one row for each earlier
//! neighbour. Once a search has made as many operations as the rows have words, it goes on here.

use std::ops::ControlFlow;

use super::branch::Branches;
use super::domains::TrailedDomains;
use super::search::{Dfs, DfsGoal, Visitor};
use super::trace::Tracing;
use super::{SearchMode, Strategies};
use crate::graph::VarId;

/// The factors on a variable and those before it. Bit `i` stands for the value `base + i`.
struct Level {
    base: i64,
    /// By the one-variable factors.
    allowed: u64,
    /// Each earlier neighbour, and where its rows start. There is a row for each of its bits.
    earlier: Vec<(usize, usize)>,
    rows: Vec<u64>,
}

impl Level {
    fn consistent(&self, chosen: &[u32]) -> u64 {
        let row = |&(neighbour, start): &(usize, usize)| self.rows[start + chosen[neighbour] as usize];
        self.earlier.iter().map(row).fold(self.allowed, |all, row| all & row)
    }
}

impl<'a, T: Tracing<'a>> Dfs<'a, T> {
    /// The words of all rows, if the search suits.
    pub(super) fn plain_words(&mut self) -> Option<u64> {
        let is_plain = self.style == SearchMode::Textbook(Strategies::default()) && self.graph.over.is_none();
        (is_plain && self.network.by_the_book && !self.network.is_traced()).then_some(())?;
        let words = self.order.iter().map(|&variable| {
            let (low, high) = self.graph.domains[variable.index()].bounds()?;
            let later = self.network.arcs.links(variable).iter().filter(|link| link.target > variable);
            (high.abs_diff(low) < 64).then(|| (high.abs_diff(low) + 1) * later.count() as u64)
        });
        let most = self.control.params().backtrack.backtrack_table_words as u64;
        words.sum::<Option<u64>>().filter(|&words| words <= most)
    }

    /// `declared` has the whole domains, and is left so.
    fn level(&mut self, variable: VarId, declared: &mut TrailedDomains) -> Level {
        let network = &mut self.network;
        let (base, _) = declared.bounds(variable);
        let unary = network.unary[variable.index()].as_ref();
        let allowed = declared
            .values(variable)
            .filter(|&value| {
                unary.is_none_or(|it| it.accepts(variable, value, declared, &mut network.evaluator))
            })
            .fold(0, |bits, value| bits | 1 << (value - base));
        let mut level = Level { base, allowed, earlier: Vec::new(), rows: Vec::new() };
        for link in network.arcs.links(variable).to_vec().into_iter().filter(|link| link.target < variable) {
            let (source, (low, high)) = (link.target, declared.bounds(link.target));
            level.earlier.push((source.index(), level.rows.len()));
            level.rows.extend((low..=high).map(|value| {
                let mark = declared.mark();
                let revised = declared.restrict(source, value, value).and_then(|()| {
                    network.arcs.revise(source, link.toward(variable), declared, &mut network.evaluator)
                });
                let layout = revised.ok().and(declared.layout(variable));
                let row = layout.map_or(0, |layout| declared.bits(layout)[0]);
                declared.undo(mark);
                row
            }));
        }
        level
    }

    /// Takes over the calls on the stack, of which there are some, and runs them to their end.
    pub(super) fn finish_plainly(&mut self, goal: DfsGoal, visit: &mut Visitor<'_, Self>) -> ControlFlow<()> {
        let (mut declared, mut levels) = (TrailedDomains::new(&self.graph.domains), Vec::new());
        for variable in (0..self.order.len() as u32).map(VarId) {
            levels.push(self.level(variable, &mut declared));
            if self.control.is_stopped() {
                return ControlFlow::Break(());
            }
        }
        // For each call, the bit of the value that it has taken, and the values that it has yet to try.
        let (mut chosen, mut left) = (vec![0; levels.len()], vec![0; levels.len()]);
        for (depth, (frame, level)) in self.stack.iter().zip(&levels).enumerate() {
            let Branches::From(least) = frame.branches else { unreachable!("no strategy lists the values") };
            let tried = (least.max(level.base) - level.base) as u32;
            left[depth] = level.consistent(&chosen) & u64::MAX.unbounded_shl(tried);
            chosen[depth] = tried.saturating_sub(1);
        }
        let (root, mut depth) = (self.stack[0].mark, self.stack.len() - 1);
        let batch = self.control.params().backtrack.backtrack_batch;
        loop {
            while left[depth] == 0 {
                let Some(caller) = depth.checked_sub(1) else { return ControlFlow::Continue(()) };
                depth = caller;
            }
            chosen[depth] = left[depth].trailing_zeros();
            left[depth] &= left[depth] - 1;
            self.statistics.operations += 1;
            if let Some(level) = levels.get(depth + 1) {
                depth += 1;
                left[depth] = level.consistent(&chosen);
            } else {
                self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
                if goal != DfsGoal::Count {
                    self.network.domains.undo(root);
                    for ((&variable, level), &bit) in self.order.iter().zip(&levels).zip(&chosen) {
                        let value = level.base + i64::from(bit);
                        self.network
                            .domains
                            .restrict(variable, value, value)
                            .expect("the root removes nothing");
                    }
                }
                visit(self)?;
            }
            self.report_operations(batch);
            if self.control.is_stopped() {
                return ControlFlow::Break(());
            }
        }
    }
}
