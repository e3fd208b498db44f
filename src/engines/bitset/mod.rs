//! The tuned search for small-domain binary models: forward checking and the most constrained variable.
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
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::ControlFlow;

use num_bigint::BigUint;

use self::kernel::Instructions;
use self::lanes::{MOST_LANES, Width};
use self::network::Network;
use self::table::Table;
use self::threads::Receiver;
use self::tree::{Goal, Harvest, Tree};
use crate::base::{Control, cores};
use crate::engines::{Ending, Engine, Progress, Settings, Statistics};
use crate::graph::{Graph, IntSet};

/// A node of more blocks costs more to copy than a search with a trail pays to undo. The table of rows
/// then takes at most 8 MB.
const MOST_BLOCKS: usize = 32;
/// Further threads start after this much work, a few milliseconds, so a short run repeats exactly.
const SOLO_OPERATIONS: u64 = 1 << 19;
const MOST_THREADS: usize = 1024;

/// An *operation* is a node of the search: the root, or an assignment that passes forward checking.
pub(crate) struct Bitset<'a> {
    graph: &'a Graph,
    table: Table,
    components: Vec<Vec<usize>>,
    contradictory: bool,
    driver: Driver,
}

impl<'a> Bitset<'a> {
    /// `None` if the graph does not suit this search, or the control is stopped during the set-up.
    pub(crate) fn new(graph: &'a Graph, settings: &Settings) -> Option<Self> {
        let largest = graph.domains.iter().map(IntSet::len).max().unwrap_or(0);
        let width = Width::holding(usize::try_from(largest).ok()?).next()?;
        Self::with_layout(graph, settings, width, Instructions::available().next()?)
    }

    /// `width` holds every domain.
    fn with_layout(
        graph: &'a Graph,
        settings: &Settings,
        width: Width,
        instructions: Instructions,
    ) -> Option<Self> {
        let variables = graph.domains.len();
        let plain = !graph.optimizes() && graph.weights.is_empty() && graph.over.is_none();
        if !plain || variables > MOST_LANES || width.blocks(variables) > MOST_BLOCKS {
            return None;
        }
        let network = Network::new(graph, &settings.control)?;
        Some(Self {
            graph,
            table: Table::new(&network, width, instructions),
            components: network.components(),
            contradictory: network.contradictory,
            driver: Driver {
                threads: settings.threads.min(MOST_THREADS),
                solo_operations: SOLO_OPERATIONS,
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
    solo_operations: u64,
    control: Control,
    statistics: Statistics,
}

impl Driver {
    /// Whether a solution turns up before the control is stopped.
    fn finds_solution(&mut self, mut tree: Tree<'_>) -> bool {
        while !tree.is_finished() && !self.control.is_stopped() {
            let harvest = tree.advance(true);
            self.statistics.operations += harvest.operations;
            self.control.add_operations(harvest.operations);
            if harvest.solutions > 0 {
                return true;
            }
        }
        false
    }

    /// Passes on the results in order.
    fn run<'a>(&'a mut self, mut tree: Tree<'a>, receive: &mut Receiver<'_>) -> Ending {
        let (mut threads, mut operations, mut solved) = (self.threads, 0, false);
        let statistics = &mut self.statistics;
        let mut record = |harvest: Harvest| {
            statistics.operations = statistics.operations.saturating_add(harvest.operations);
            if harvest.solutions > 0 {
                statistics.first_solution_operations.get_or_insert(statistics.operations);
            }
            receive(harvest)
        };
        while !tree.is_finished() {
            if self.control.is_stopped() {
                return Ending::Stopped;
            }
            if threads == Settings::EVERY_CORE && operations >= self.solo_operations {
                threads = cores().min(MOST_THREADS);
            }
            if threads > 1 && operations >= self.solo_operations {
                match threads::finish(tree, threads, &self.control, &mut record) {
                    Ok(ending) => return ending,
                    Err(unshared) => (tree, threads) = (unshared, 1),
                }
            }
            let harvest = tree.advance(!solved);
            solved |= harvest.solutions > 0;
            operations = operations.saturating_add(harvest.operations);
            self.control.add_operations(harvest.operations);
            if record(harvest).is_break() {
                return Ending::Stopped;
            }
        }
        Ending::Exhausted
    }
}

impl Engine for Bitset<'_> {
    /// With nothing to optimise, the first solution is optimal.
    fn optimize(&mut self, report: &mut dyn FnMut(Progress<'_>)) -> Ending {
        let mut solved = false;
        let ending = self.enumerate(None, &mut |solution| {
            report(Progress::Improved(solution));
            solved = true;
            ControlFlow::Break(())
        });
        if solved { Ending::Exhausted } else { ending }
    }

    fn enumerate(&mut self, _: Option<&[i64]>, report: &mut dyn FnMut(&[i64]) -> ControlFlow<()>) -> Ending {
        if self.contradictory {
            return Ending::Exhausted;
        }
        let control = self.driver.control.clone();
        // A component with no solution would otherwise fail anew under each assignment of the others.
        let mut trees =
            self.components.iter().map(|component| Tree::new(&self.table, component, Goal::Count));
        if self.components.len() > 1 && !trees.all(|tree| self.driver.finds_solution(tree)) {
            return if control.is_stopped() { Ending::Stopped } else { Ending::Exhausted };
        }
        let mut assignment = vec![0; self.graph.domains.len()];
        self.driver.run(Tree::new(&self.table, &self.components.concat(), Goal::List), &mut |harvest| {
            for solution in 0..harvest.solutions as usize {
                if control.is_stopped() {
                    return ControlFlow::Break(());
                }
                let rows = &harvest.rows[solution * assignment.len()..][..assignment.len()];
                rows.iter().for_each(|&row| self.table.assign(row, &mut assignment));
                report(&assignment)?;
            }
            ControlFlow::Continue(())
        })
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
            ending = self.driver.run(Tree::new(&self.table, component, Goal::Count), &mut |harvest| {
                solutions += harvest.solutions;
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
