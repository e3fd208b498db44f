//! Exact cover by Algorithm X with dancing links (Knuth 2000), on the item with the fewest options.

mod matrix;

use std::ops::ControlFlow;

use crate::base::Control;
use crate::engines::{Ending, Engine, OnSolution, Progress, Settings, Statistics};
use crate::presolve::Presolved;
use matrix::CoverMatrix;

/// So many links are changed in a unit of work, and the work is reported after so many.
const UPDATES_TO_A_UNIT: u64 = 256;
const UPDATES_TO_A_REPORT: u64 = 1 << 16;

/// A 1 of the matrix, or the head of an item's list. The heads come first.
#[derive(Clone, Copy, Debug)]
struct DancingCell {
    up: u32,
    down: u32,
    item: u32,
    /// The next cell of its option, round and round.
    next: u32,
}

#[derive(Debug)]
struct DancingLinks {
    cells: Vec<DancingCell>,
    /// By item: how many options it has left.
    sizes: Vec<u32>,
    /// The primary items that are not covered, as a ring through a head at the end: the one before each, and after.
    ring: Vec<[u32; 2]>,
    /// By cell.
    options: Vec<u32>,
    updates: u64,
}

impl DancingLinks {
    fn new(matrix: &CoverMatrix) -> Self {
        let items = matrix.is_primary.len() as u32;
        let mut links = Self {
            cells: (0..items).map(|item| DancingCell { up: item, down: item, item, next: item }).collect(),
            sizes: vec![0; items as usize],
            ring: (0..=items).map(|item| [item; 2]).collect(),
            options: vec![0; items as usize],
            updates: 0,
        };
        for item in (0..items).filter(|&it| matrix.is_primary[it as usize]) {
            let last = std::mem::replace(&mut links.ring[items as usize][0], item);
            (links.ring[last as usize][1], links.ring[item as usize]) = (item, [last, items]);
        }
        for (option, choice) in (0..).zip(&matrix.options) {
            let first = links.cells.len() as u32;
            for (own, &item) in (first..).zip(&choice.items) {
                let up = std::mem::replace(&mut links.cells[item as usize].up, own);
                links.cells[up as usize].down = own;
                let next = if (own - first) as usize + 1 == choice.items.len() { first } else { own + 1 };
                links.cells.push(DancingCell { up, down: item, item, next });
                links.options.push(option);
                links.sizes[item as usize] += 1;
            }
        }
        links
    }

    /// `None` once all are covered.
    fn scarcest(&mut self) -> Option<u32> {
        let (head, mut best) = (self.sizes.len() as u32, None::<u32>);
        let mut item = self.ring[head as usize][1];
        while item != head && best.is_none_or(|it| self.sizes[it as usize] > 1) {
            best = best.filter(|&it| self.sizes[it as usize] <= self.sizes[item as usize]).or(Some(item));
            (item, self.updates) = (self.ring[item as usize][1], self.updates + 1);
        }
        best
    }

    /// Takes an item, and every option that has it, out of the matrix. With `UNDOES` it puts them back.
    fn cover<const UNDOES: bool>(&mut self, item: u32) {
        let [before, after] = self.ring[item as usize];
        (self.ring[before as usize][1], self.ring[after as usize][0]) =
            if UNDOES { (item, item) } else { (after, before) };
        let step = |cell: DancingCell| if UNDOES { cell.up } else { cell.down };
        let mut row = step(self.cells[item as usize]);
        while row != item {
            // An option has each item once, so the order of its cells does not matter.
            let mut at = self.cells[row as usize].next;
            while at != row {
                let DancingCell { up, down, item, next } = self.cells[at as usize];
                (self.cells[up as usize].down, self.cells[down as usize].up) =
                    if UNDOES { (at, at) } else { (down, up) };
                self.sizes[item as usize] =
                    self.sizes[item as usize].wrapping_add_signed(if UNDOES { 1 } else { -1 });
                (at, self.updates) = (next, self.updates + 1);
            }
            row = step(self.cells[row as usize]);
        }
    }

    /// The items of a cell's option, apart from its own.
    fn others(&self, cell: u32) -> smallvec::SmallVec<[u32; 8]> {
        let cells = std::iter::successors(Some(self.cells[cell as usize].next), |&at| {
            Some(self.cells[at as usize].next)
        });
        cells.take_while(|&at| at != cell).map(|at| self.cells[at as usize].item).collect()
    }
}

#[derive(Debug)]
pub(crate) struct ExactCover {
    matrix: CoverMatrix,
    control: Control,
    statistics: Statistics,
}

impl ExactCover {
    /// `None` if the graph is no exact cover.
    pub(crate) fn new(graph: &Presolved<'_>, Settings { control, .. }: &Settings) -> Option<Self> {
        Some(Self {
            matrix: CoverMatrix::of(graph, control)?,
            control: control.clone(),
            statistics: Statistics::default(),
        })
    }
}

impl Engine for ExactCover {
    fn optimize(&mut self, _: &mut dyn FnMut(Progress<'_>)) -> Ending {
        unreachable!("a graph that optimises is no exact cover")
    }

    fn enumerate(&mut self, _: Option<&[i64]>, report: OnSolution<'_>) -> Ending {
        let (mut links, mut solution) = (DancingLinks::new(&self.matrix), Vec::new());
        // For each level, the cell of the option that is being tried, or at first the item's head.
        let (mut path, mut reported) = (Vec::<u32>::new(), self.statistics.operations);
        while !self.control.is_stopped() {
            self.statistics.operations += 1;
            if let Some(item) = links.scarcest() {
                links.cover::<false>(item);
                path.push(item);
            } else {
                self.statistics.first_solution_operations.get_or_insert(self.statistics.operations);
                self.matrix
                    .write_solution(path.iter().map(|&cell| links.options[cell as usize]), &mut solution);
                if report(&solution) == ControlFlow::Break(()) {
                    break;
                }
            }
            loop {
                let Some(tried) = path.pop() else { return Ending::Exhausted };
                links.others(tried).into_iter().rev().for_each(|item| links.cover::<true>(item));
                let DancingCell { down, item, .. } = links.cells[tried as usize];
                if down != item {
                    links.others(down).into_iter().for_each(|item| links.cover::<false>(item));
                    path.push(down);
                    break;
                }
                links.cover::<true>(item);
            }
            if links.updates >= UPDATES_TO_A_REPORT {
                let operations =
                    self.statistics.operations - std::mem::replace(&mut reported, self.statistics.operations);
                self.control.add_work(operations, std::mem::take(&mut links.updates) / UPDATES_TO_A_UNIT);
            }
        }
        Ending::Stopped
    }

    fn statistics(&self) -> Statistics {
        self.statistics.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::ExactCover;
    use crate::base::Control;
    use crate::engines::Settings;
    use crate::graph::random::{assert_agrees_with_enumeration, for_all};
    use crate::graph::{Factor, Graph, IntSet, Origin, Relation};

    #[test]
    fn it_agrees_with_plain_enumeration() {
        let mut taken = 0;
        let cases = for_all(400, |random| {
            let mut graph = Graph::default();
            let variables: Vec<_> = random
                .rounds(2, 7)
                .map(|_| graph.add_variable(IntSet::range(0, random.pick(&[1, 1, 1, 2]))))
                .collect();
            for _ in random.rounds(1, 6) {
                let mut terms = Vec::new();
                for &variable in variables.iter().filter(|_| !random.one_in(3)) {
                    let set = IntSet::range(random.pick(&[1, 1, 1, 2]), random.i64(1..=2));
                    terms.push((random.pick(&[1, 1, 1, 1, 1, 1, 2, 0]), graph.exprs.is_in(variable, set)));
                }
                let (sum, most) = (
                    graph.exprs.linear(&terms, 0),
                    graph.exprs.constant(random.pick(&[1, 1, 1, 1, 1, 1, 1, 0, 2])),
                );
                let expr = graph.exprs.compare(
                    random.pick(&[Relation::Equal, Relation::Equal, Relation::LessOrEqual]),
                    sum,
                    most,
                );
                graph.constraints.push(Factor { expr, origin: Origin(0) });
            }
            if let Some(mut engine) = ExactCover::new(
                &(&graph).into(),
                &Settings { threads: 1, seed: 0, control: Control::default() },
            ) {
                assert_agrees_with_enumeration(&graph, &mut engine);
                taken += 1;
            }
        });
        assert!(20 * taken >= cases, "{taken}");
    }
}
