//! A cost function network, and the pruning of values that no solution has.

use super::table::{Cost, CostTable, FORBIDDEN, plus};
use crate::engines::UniqueQueue;

/// An *assignment* gives each variable a value in `0..size`, and costs the sum of the tables.
#[derive(Clone, Debug, Default)]
pub(super) struct CostNetwork {
    pub(super) sizes: Vec<usize>,
    pub(super) tables: Vec<CostTable>,
    /// A solution costs less than this, which is at most `MOST_IN_ALL + 1`.
    pub(super) ceiling: Cost,
}

impl CostNetwork {
    pub(super) fn cost(&self, assignment: &[usize]) -> Cost {
        self.tables.iter().fold(0, |total, table| plus(total, table.cost(&self.sizes, assignment)))
    }

    /// The same network with variable `order[k]` as variable `k`.
    pub(super) fn reordered(&self, order: &[usize]) -> Self {
        let mut number = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| number[old] = new);
        let sizes: Vec<_> = order.iter().map(|&old| self.sizes[old]).collect();
        let tables = self.tables.iter().map(|table| table.renumbered(&number, &sizes)).collect();
        Self { sizes, tables, ceiling: self.ceiling }
    }

    /// Removes the values that some table forbids outright, and fixed variables from all scopes. Gives each
    /// variable's old values, or `None` if one has none left.
    pub(super) fn prune(&mut self) -> Option<Vec<Vec<usize>>> {
        let ceiling = self.ceiling;
        let costs = self.tables.iter_mut().flat_map(|table| &mut table.costs);
        costs.filter(|cost| **cost >= ceiling).for_each(|cost| *cost = FORBIDDEN);
        let kept = self.consistent_values()?;
        for table in &mut self.tables {
            if table.scope.iter().any(|&variable| kept[variable].len() < self.sizes[variable].max(2)) {
                table.costs =
                    places(table, &self.sizes, &kept).into_iter().map(|at| table.costs[at]).collect();
                table.scope.retain(|&variable| kept[variable].len() > 1);
            }
        }
        self.sizes = kept.iter().map(Vec::len).collect();
        Some(kept)
    }

    /// Generalised arc consistency on what is forbidden.
    fn consistent_values(&self) -> Option<Vec<Vec<usize>>> {
        let mut kept: Vec<Vec<_>> = self.sizes.iter().map(|&size| (0..size).collect()).collect();
        let (mut queue, mut readers) = (UniqueQueue::new(self.tables.len()), vec![Vec::new(); kept.len()]);
        for (at, table) in self.tables.iter().enumerate().filter(|(_, it)| it.costs.contains(&FORBIDDEN)) {
            queue.push(at);
            table.scope.iter().for_each(|&variable| readers[variable].push(at));
        }
        while let Some(at) = queue.pop() {
            let table = &self.tables[at];
            let is_allowed: Vec<_> =
                places(table, &self.sizes, &kept).into_iter().map(|at| table.costs[at] < FORBIDDEN).collect();
            let mut run = is_allowed.len();
            for &variable in &table.scope {
                let size = kept[variable].len();
                run /= size;
                let has_support = |&rank: &usize| {
                    is_allowed.chunks(run).skip(rank).step_by(size).any(|it| it.contains(&true))
                };
                kept[variable] = (0..size).filter(has_support).map(|rank| kept[variable][rank]).collect();
                if kept[variable].is_empty() {
                    return None;
                }
                if kept[variable].len() < size {
                    readers[variable].iter().filter(|&&it| it != at).for_each(|&it| queue.push(it));
                }
            }
        }
        Some(kept)
    }
}

/// The places in a table of the assignments that have only kept values.
fn places(table: &CostTable, sizes: &[usize], kept: &[Vec<usize>]) -> Vec<usize> {
    table.scope.iter().fold(vec![0], |prefixes, &variable| {
        let longer = |prefix| kept[variable].iter().map(move |value| prefix * sizes[variable] + value);
        prefixes.into_iter().flat_map(longer).collect()
    })
}
