//! Cutting planes: rows that every integer point keeps and that the relaxation's optimum breaks. They rest on the
//! bounds that hold for good, and on no others.

mod clique;
mod cover;
mod mir;
mod subtour;
mod zero_half;

use self::clique::ConflictGraph;
use super::pool::PooledRow;
use super::sparse::Accumulator;
use super::{IntegerProgram, Lp, Row, TourArc};

/// A cut must put the point at least this far outside.
const LEAST_EFFICACY: f64 = 1e-3;
/// Of two cuts whose normals have a greater cosine, only the stronger is taken.
const MOST_PARALLEL: f64 = 0.95;
/// Larger coefficients make the simplex inexact.
const LARGEST_COEFFICIENT: i64 = 1 << 24;
/// The kinds that add up rows stop after so many steps in a round.
const MOST_STEPS: usize = 6_000_000;
const MOST_CUTS: usize = 300;
const MOST_GOMORY_ROWS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CutKind {
    Subtour,
    Clique,
    Cover,
    ZeroHalf,
    Mir,
    Gomory,
}

/// What a separator reads.
#[derive(Clone, Copy)]
struct Optimum<'a> {
    rows: &'a [PooledRow],
    bounds: &'a [(i64, i64)],
    point: &'a [f64],
}

#[derive(Debug)]
pub(crate) struct Separator {
    kinds: Vec<CutKind>,
    conflicts: ConflictGraph,
    tours: Vec<Vec<TourArc>>,
}

impl Separator {
    pub(crate) fn new(program: &IntegerProgram, kinds: Vec<CutKind>) -> Self {
        Self { kinds, conflicts: ConflictGraph::new(program), tours: program.tours.clone() }
    }

    /// Adds one round of cuts to the pool of a relaxation that is at an optimum, and gives their number.
    pub(crate) fn separate(&self, lp: &mut Lp) -> usize {
        let (mut cuts, mut steps) = (Vec::new(), 0);
        for kind in &self.kinds {
            let tableau = if *kind == CutKind::Gomory { lp.tableau_rows() } else { Vec::new() };
            let optimum = Optimum { rows: lp.pool.active(), bounds: &lp.root_bounds, point: &lp.point };
            let own_rows = optimum.rows.iter().enumerate().filter(|it| !it.1.is_cut);
            let mut rounder = mir::Rounder::new(optimum, &mut steps, MOST_STEPS);
            match kind {
                CutKind::Subtour => {
                    self.tours
                        .iter()
                        .for_each(|arcs| subtour::separate(arcs, optimum, &mut cuts, &mut steps));
                }
                CutKind::Clique => self.conflicts.separate(optimum, &mut cuts, &mut steps),
                CutKind::Cover => {
                    own_rows.for_each(|it| cover::separate(&it.1.row, optimum, &mut cuts, &mut steps))
                }
                CutKind::ZeroHalf => cuts.extend(zero_half::separate(optimum, &mut rounder)),
                CutKind::Mir => own_rows.for_each(|(at, _)| cuts.extend(rounder.round_row(at))),
                CutKind::Gomory => cuts.extend(tableau.iter().filter_map(|it| rounder.round_tableau_row(it))),
            }
        }
        lp.steps += steps;
        lp.take_best_cuts(cuts)
    }
}

impl Lp {
    /// The multiples of the rows that give the tableau's rows for the most fractional columns.
    fn tableau_rows(&mut self) -> Vec<Vec<(usize, f64)>> {
        let mut columns: Vec<_> = self.fractional().collect();
        columns.sort_by_key(|&column| ((self.point[column].rem_euclid(1.0) - 0.5).abs() * 20.0) as u8);
        let tableau_row = |column: usize| {
            let unscaled = |(row, multiple): (u32, f64)| {
                (
                    row as usize,
                    multiple * self.pool.active()[row as usize].scale * self.scaling.columns[column],
                )
            };
            self.simplex.inverse_row(column).into_iter().map(unscaled).collect()
        };
        columns.into_iter().take(MOST_GOMORY_ROWS).map(tableau_row).collect()
    }

    /// Takes the deepest cuts that are not nearly parallel, until they would double the matrix.
    fn take_best_cuts(&mut self, cuts: Vec<Row>) -> usize {
        let is_tame = |cut: &Row| cut.terms.iter().all(|term| term.1.abs() <= LARGEST_COEFFICIENT);
        let rated =
            cuts.into_iter().filter(is_tame).map(|cut| (cut.violation(&self.point) / cut.norm(), cut));
        let mut rated: Vec<_> = rated.filter(|it| it.0 > LEAST_EFFICACY).collect();
        rated.sort_by(|a, b| b.0.total_cmp(&a.0));
        let own_rows = self.pool.active().iter().filter(|it| !it.is_cut);
        let mut room = 5000 + own_rows.map(|it| it.row.terms.len()).sum::<usize>() / 2;
        let (mut taken, mut normal) = (Vec::<(Row, f64)>::new(), Accumulator::default());
        normal.resize(self.point.len());
        for (_, cut) in rated {
            if taken.len() == MOST_CUTS || cut.terms.len() > room {
                continue;
            }
            let norm = cut.norm();
            normal.add_line(cut.terms.iter().map(|&(column, by)| (column, by as f64)), 1.0 / norm);
            let is_parallel = taken.iter().any(|(other, norm)| {
                self.steps += other.terms.len();
                other.terms.iter().map(|term| term.1 as f64 * normal.get(term.0)).sum::<f64>()
                    > MOST_PARALLEL * norm
            });
            normal.drain_up(|_, _, _| {});
            if !is_parallel {
                room -= cut.terms.len();
                taken.push((cut, norm));
            }
        }
        taken.into_iter().map(|(cut, _)| usize::from(self.pool.add(cut, true))).sum()
    }
}
