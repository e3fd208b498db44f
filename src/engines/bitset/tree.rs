//! A depth-first search that holds a batch of nodes at each depth, and can pause and divide its work.
//!
//! Children keep their parents' order, so solutions come in the same order whatever the size of a batch.

use super::kernel::{Batch, BitsetNode, TreeLevel};
use super::table::SupportMatrix;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TreeGoal {
    Count,
    List,
}

/// What some slices of work gave.
#[derive(Debug, Default)]
pub(super) struct SliceResult {
    /// Nodes visited: the root, and each assignment that passed forward checking.
    pub(super) operations: u64,
    pub(super) solutions: u128,
    /// When listing, a row for each variable of each solution.
    pub(super) rows: Vec<u16>,
}

impl SliceResult {
    pub(super) fn absorb(&mut self, mut later: Self) {
        self.operations = self.operations.saturating_add(later.operations);
        self.solutions += later.solutions;
        self.rows.append(&mut later.rows);
    }
}

pub(super) struct BatchedTree<'a> {
    table: &'a SupportMatrix,
    goal: TreeGoal,
    /// Each node of level 0 has a root as its only child. The last level holds solutions.
    levels: Vec<TreeLevel>,
    /// The levels from here on have nothing pending.
    height: usize,
    visited: u64,
}

impl<'a> BatchedTree<'a> {
    /// The search for these variables, which share no constraint with any others.
    pub(super) fn new(table: &'a SupportMatrix, variables: &[usize], goal: TreeGoal) -> Self {
        let seed = BitsetNode { choices: 1, first_row: table.neutral_row() as u32, ..BitsetNode::default() };
        let mut levels = vec![TreeLevel::default(); variables.len() + 2];
        let (roots, domains) = table.roots(variables);
        levels[0] = TreeLevel { nodes: vec![seed; roots], domains, next: 0, end: roots };
        levels[0].reserve(roots, table.blocks());
        Self { table, goal, levels, height: 1, visited: 0 }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.height == 0
    }

    /// Does a short slice of work. With `eager`, that ends at the first solution.
    pub(super) fn advance(&mut self, eager: bool) -> SliceResult {
        let mut result = SliceResult::default();
        let (mut effort, params) = (0, &self.table.params);
        while let Some(depth) = self.height.checked_sub(1) {
            let pending = self.levels[depth].pending().len();
            if pending == 0 {
                self.height = depth;
                continue;
            }
            if effort >= params.bitset_slice_blocks
                || result.rows.len() >= params.bitset_slice_rows
                || (eager && result.solutions > 0)
            {
                break;
            }
            match self.levels.len() - 1 - depth {
                0 => self.list_solutions(depth, &mut result),
                1 if self.goal == TreeGoal::Count && depth > 0 => self.count_choices(depth, &mut result),
                _ => {
                    let parents = self.levels[depth].next;
                    let children = self.expand(depth);
                    result.operations += children as u64;
                    effort += (children + self.levels[depth].next - parents) * self.table.blocks();
                }
            }
        }
        result
    }

    /// Fills the level below `depth`, and gives the number of its nodes.
    fn expand(&mut self, depth: usize) -> usize {
        let (blocks, params) = (self.table.blocks(), &self.table.params);
        let full =
            params.bitset_batch_blocks.min(params.bitset_tree_blocks / self.levels.len()).div_ceil(blocks);
        let capacity = (self.visited / params.bitset_batch_growth + 1).min(full as u64) as usize;
        let unassigned = self.levels.len() - 2 - depth;
        let (above, below) = self.levels.split_at_mut(depth + 1);
        let (parents, children) = (&mut above[depth], &mut below[0]);
        children.reserve(capacity, blocks);
        let batch = Batch { rows: self.table.rows(), blocks, parents, children, unassigned, capacity };
        // SAFETY: the kernel, the rows and the first domains come from one table, and domains only shrink.
        // Every level reserves room before it is filled. A node above the last level has an occupied lane,
        // so it has a choice, and `split_off` leaves it one.
        unsafe { self.table.kernel()(batch) };
        self.height += 1;
        self.visited += children.end as u64;
        children.end
    }

    /// With one variable left, each of its values is a solution.
    fn count_choices(&mut self, depth: usize, result: &mut SliceResult) {
        let level = &mut self.levels[depth];
        let solutions: u64 = level.pending().iter().map(|node| u64::from(node.choices.count_ones())).sum();
        level.next = level.end;
        result.operations += solutions;
        result.solutions += u128::from(solutions);
    }

    fn list_solutions(&mut self, depth: usize, result: &mut SliceResult) {
        let TreeLevel { next, end, .. } = self.levels[depth];
        for mut position in next..end {
            result.rows.extend(self.levels[2..].iter().rev().map(|level| {
                let node = level.nodes[position];
                position = node.parent.into();
                node.row
            }));
        }
        result.solutions += (end - next) as u128;
        self.levels[depth].next = end;
    }

    /// Gives away the end of the work that is left, from as near the root as possible, and keeps some.
    pub(super) fn split_off(&mut self) -> Option<Self> {
        let branching = self.height.min(self.levels.len() - 1);
        let mut busy = (0..branching).filter(|&depth| !self.levels[depth].pending().is_empty());
        let (depth, busy_below) = (busy.next()?, busy.next().is_some());
        let TreeLevel { next, end, .. } = self.levels[depth];
        let choices = self.levels[depth].nodes[next].choices;
        if end - next == 1 && choices.is_power_of_two() && !busy_below {
            return None;
        }
        let mut levels = self.levels[..=depth].to_vec();
        levels.resize(self.levels.len(), TreeLevel::default());
        let (kept, given) = (&mut self.levels[depth], &mut levels[depth]);
        if end - next == 1 && !busy_below {
            given.nodes[next].choices &= choices - 1;
            kept.nodes[next].choices ^= given.nodes[next].choices;
        } else {
            kept.end = next.midpoint(end);
            given.next = kept.end;
        }
        Some(Self { levels, height: depth + 1, ..*self })
    }
}
