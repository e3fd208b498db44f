//! A depth-first search that holds a batch of nodes at each depth, and can pause and divide its work.
//!
//! Children keep their parents' order, so solutions come in the same order whatever the size of a batch.

use super::kernel::{Batch, Level, Node};
use super::table::Table;

/// The blocks in a full batch. Two levels and the rows of a small model fit the first-level cache.
const BATCH_BLOCKS: usize = 512;
/// The blocks in all levels together. A deep tree has smaller batches, since threads hold many trees.
const TREE_BLOCKS: usize = 1 << 15;
/// Batches grow by a node for this many nodes visited, so little is wasted before an early solution.
const VISITS_PER_BATCH_NODE: u64 = 256;
/// A slice of work ends after about this many blocks of nodes, which is some tens of microseconds...
const SLICE_BLOCKS: usize = 1 << 15;
/// ...or once its solutions take this many rows.
const SLICE_ROWS: usize = 1 << 14;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    Count,
    List,
}

/// What some slices of work gave.
#[derive(Debug, Default)]
pub(super) struct Harvest {
    /// Nodes visited: the root, and each assignment that passed forward checking.
    pub(super) operations: u64,
    pub(super) solutions: u128,
    /// When listing, a row for each variable of each solution.
    pub(super) rows: Vec<u16>,
}

impl Harvest {
    pub(super) fn absorb(&mut self, mut later: Self) {
        self.operations = self.operations.saturating_add(later.operations);
        self.solutions += later.solutions;
        self.rows.append(&mut later.rows);
    }
}

pub(super) struct Tree<'a> {
    table: &'a Table,
    goal: Goal,
    /// Each node of level 0 has a root as its only child. The last level holds solutions.
    levels: Vec<Level>,
    /// The levels from here on have nothing pending.
    height: usize,
    visited: u64,
}

impl<'a> Tree<'a> {
    /// The search for these variables, which share no constraint with any others.
    pub(super) fn new(table: &'a Table, variables: &[usize], goal: Goal) -> Self {
        let seed = Node { choices: 1, first_row: table.neutral_row() as u32, ..Node::default() };
        let mut levels = vec![Level::default(); variables.len() + 2];
        let (roots, domains) = table.roots(variables);
        levels[0] = Level { nodes: vec![seed; roots], domains, next: 0, end: roots };
        levels[0].reserve(roots, table.blocks());
        Self { table, goal, levels, height: 1, visited: 0 }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.height == 0
    }

    /// Does a short slice of work. With `eager`, that ends at the first solution.
    pub(super) fn advance(&mut self, eager: bool) -> Harvest {
        let mut harvest = Harvest::default();
        let mut effort = 0;
        while let Some(depth) = self.height.checked_sub(1) {
            let pending = self.levels[depth].pending().len();
            if pending == 0 {
                self.height = depth;
                continue;
            }
            if effort >= SLICE_BLOCKS || harvest.rows.len() >= SLICE_ROWS || (eager && harvest.solutions > 0)
            {
                break;
            }
            match self.levels.len() - 1 - depth {
                0 => self.list_solutions(depth, &mut harvest),
                1 if self.goal == Goal::Count && depth > 0 => self.count_choices(depth, &mut harvest),
                _ => {
                    let parents = self.levels[depth].next;
                    let children = self.expand(depth);
                    harvest.operations += children as u64;
                    effort += (children + self.levels[depth].next - parents) * self.table.blocks();
                }
            }
        }
        harvest
    }

    /// Fills the level below `depth`, and gives the number of its nodes.
    fn expand(&mut self, depth: usize) -> usize {
        let blocks = self.table.blocks();
        let full = BATCH_BLOCKS.min(TREE_BLOCKS / self.levels.len()).div_ceil(blocks);
        let capacity = (self.visited / VISITS_PER_BATCH_NODE + 1).min(full as u64) as usize;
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
    fn count_choices(&mut self, depth: usize, harvest: &mut Harvest) {
        let level = &mut self.levels[depth];
        let solutions: u64 = level.pending().iter().map(|node| u64::from(node.choices.count_ones())).sum();
        level.next = level.end;
        harvest.operations += solutions;
        harvest.solutions += u128::from(solutions);
    }

    fn list_solutions(&mut self, depth: usize, harvest: &mut Harvest) {
        let Level { next, end, .. } = self.levels[depth];
        for mut position in next..end {
            harvest.rows.extend(self.levels[2..].iter().rev().map(|level| {
                let node = level.nodes[position];
                position = node.parent.into();
                node.row
            }));
        }
        harvest.solutions += (end - next) as u128;
        self.levels[depth].next = end;
    }

    /// Gives away the end of the work that is left, from as near the root as possible, and keeps some.
    pub(super) fn split_off(&mut self) -> Option<Self> {
        let branching = self.height.min(self.levels.len() - 1);
        let mut busy = (0..branching).filter(|&depth| !self.levels[depth].pending().is_empty());
        let (depth, busy_below) = (busy.next()?, busy.next().is_some());
        let Level { next, end, .. } = self.levels[depth];
        let choices = self.levels[depth].nodes[next].choices;
        if end - next == 1 && choices.is_power_of_two() && !busy_below {
            return None;
        }
        let mut levels = self.levels[..=depth].to_vec();
        levels.resize(self.levels.len(), Level::default());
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
