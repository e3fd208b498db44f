//! Forward checking with the most constrained variable first (Haralick and Elliott 1980), on bit vectors, for
//! binary models with small domains.
//!
//! All domains are packed into a few vectors, so assigning a value is an AND with that value's row.
//! `network` tabulates the constraints and `table` lays them out. `tree` walks the search in batches,
//! `kernel` expands a batch with the operations of `lanes`, and `threads` shares a long search.

mod kernel;
mod lanes;
mod network;
mod table;
#[cfg(test)]
mod tests;
mod threads;
mod tree;
#[cfg(target_arch = "wasm32")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use self::kernel::Instructions;
use self::lanes::{MOST_LANES, Width};
use self::network::BinaryNetwork;
use self::table::SupportMatrix;
use self::threads::Receiver;
use self::tree::{BatchedTree, SliceResult, TreeGoal};
use crate::base::{Control, cores};
use crate::engines::{Ending, Engine, Progress, Settings, Statistics};
use crate::graph::{Graph, IntSet};
use crate::presolve::Presolved;

const MOST_THREADS: usize = 1024;

/// An *operation* is a node of the search: the root, or an assignment that passes forward checking.
pub(crate) struct Bitset<'a> {
    graph: &'a Graph,
    table: SupportMatrix,
    components: Vec<Vec<usize>>,
    contradictory: bool,
    driver: Driver,
}

impl<'a> Bitset<'a> {
    /// `None` if the graph does not suit this search, or the control is stopped during the set-up.
    pub(crate) fn new(graph: impl Into<Presolved<'a>>, settings: &Settings) -> Option<Self> {
        let graph = graph.into();
        let largest = graph.domains.iter().map(IntSet::len).max().unwrap_or(0);
        let width = Width::holding(usize::try_from(largest).ok()?).next()?;
        Self::with_layout(graph, settings, width, Instructions::available().next()?)
    }

    /// `width` holds every domain.
    fn with_layout(
        presolved: impl Into<Presolved<'a>>,
        settings: &Settings,
        width: Width,
        instructions: Instructions,
    ) -> Option<Self> {
        let presolved @ Presolved { graph, .. } = presolved.into();
        let (variables, params) = (graph.domains.len(), &settings.control.params().bitset);
        let plain = !graph.optimizes() && graph.weights.is_empty() && graph.over.is_none();
        if !plain || variables > MOST_LANES || width.blocks(variables) > params.bitset_most_blocks {
            return None;
        }
        let network = BinaryNetwork::new(presolved, &settings.control)?;
        Some(Self {
            graph,
            table: SupportMatrix::new(&network, width, instructions, params),
            components: network.components(),
            contradictory: network.contradictory,
            driver: Driver {
                threads: settings.threads.min(MOST_THREADS),
                control: settings.control.clone(),
                statistics: Statistics {
                    details: vec![("lane_bits", width.bits() as u64)],
                    ..Statistics::default()
                },
            },
        })
    }
}

/// Runs searches of one table, and keeps their totals.
struct Driver {
    threads: usize,
    control: Control,
    statistics: Statistics,
}

impl Driver {
    /// Whether a solution turns up before the control is stopped.
    fn finds_solution(&mut self, mut tree: BatchedTree<'_>) -> bool {
        while !tree.is_finished() && !self.control.is_stopped() {
            let result = tree.advance(true);
            self.statistics.operations += result.operations;
            self.control.add_operations(result.operations);
            if result.solutions > 0 {
                return true;
            }
        }
        false
    }

    /// Passes on the results in order.
    fn run<'a>(&'a mut self, mut tree: BatchedTree<'a>, receive: &mut Receiver<'_>) -> Ending {
        let (mut threads, mut operations, mut solved) = (self.threads, 0, false);
        let solo_operations = self.control.params().bitset.bitset_solo_operations;
        let statistics = &mut self.statistics;
        let mut record = |result: SliceResult| {
            statistics.operations = statistics.operations.saturating_add(result.operations);
            if result.solutions > 0 {
                statistics.first_solution_operations.get_or_insert(statistics.operations);
            }
            receive(result)
        };
        while !tree.is_finished() {
            if self.control.is_stopped() {
                return Ending::Stopped;
            }
            if threads == Settings::EVERY_CORE && operations >= solo_operations {
                threads = cores().min(MOST_THREADS);
            }
            if threads > 1 && operations >= solo_operations {
                match threads::finish(tree, threads, &self.control, &mut record) {
                    Ok(ending) => return ending,
                    Err(unshared) => (tree, threads) = (unshared, 1),
                }
            }
            let result = tree.advance(!solved);
            solved |= result.solutions > 0;
            operations = operations.saturating_add(result.operations);
            self.control.add_operations(result.operations);
            if record(result).is_break() {
                return Ending::Stopped;
            }
        }
        Ending::Exhausted
    }
}

impl Engine for Bitset<'_> {
    /// With nothing to optimise, the first solution is optimal.
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let (first, ending) = self.first(None);
        first.iter().for_each(|solution| report(Progress::Improved(solution)));
        if first.is_some() { Ending::Exhausted } else { ending }
    }

    fn enumerate(&mut self, _: Option<&[i64]>, report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Ending {
        if self.contradictory {
            return Ending::Exhausted;
        }
        let control = self.driver.control.clone();
        // A component with no solution would otherwise fail anew under each assignment of the others.
        let mut trees =
            self.components.iter().map(|component| BatchedTree::new(&self.table, component, TreeGoal::Count));
        if self.components.len() > 1 && !trees.all(|tree| self.driver.finds_solution(tree)) {
            return if control.is_stopped() { Ending::Stopped } else { Ending::Exhausted };
        }
        let mut assignment = vec![0; self.graph.domains.len()];
        self.driver.run(
            BatchedTree::new(&self.table, &self.components.concat(), TreeGoal::List),
            &mut |result| {
                for solution in 0..result.solutions as usize {
                    if control.is_stopped() {
                        return ControlFlow::Break(());
                    }
                    let rows = &result.rows[solution * assignment.len()..][..assignment.len()];
                    rows.iter().for_each(|&row| self.table.assign(row, &mut assignment));
                    report(&assignment)?;
                }
                ControlFlow::Continue(())
            },
        )
    }

    /// Multiplies the counts of the components.
    fn count(&mut self, _: Option<&[i64]>) -> (BigUint, Ending) {
        let mut product = BigUint::from(!self.contradictory);
        let mut ending = Ending::Exhausted;
        let first_solution = self.driver.statistics.first_solution_operations;
        for component in &self.components {
            if product == BigUint::ZERO {
                break;
            }
            // Only a solution of the last component completes one of the whole graph.
            self.driver.statistics.first_solution_operations = first_solution;
            let mut solutions = 0;
            ending =
                self.driver.run(BatchedTree::new(&self.table, component, TreeGoal::Count), &mut |result| {
                    solutions += result.solutions;
                    ControlFlow::Continue(())
                });
            product *= solutions;
        }
        (product, ending)
    }

    fn statistics(&self) -> Statistics {
        self.driver.statistics.clone()
    }
}
