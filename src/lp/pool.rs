//! The rows and cuts, of which only the *active* ones are in the simplex. A row becomes active when a point breaks it,
//! and leaves when it has long had slack. A cut that then stays idle is forgotten.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Row;
use super::scaling::nearest_power_of_two;
use super::simplex::ScaledRow;
use super::sparse::SparseMatrix;

/// Of a program with no more rows, all start active. Otherwise its equations do.
const FEW_ROWS: usize = 1000;
/// At least so many rows may become active at once.
const LEAST_BATCH: usize = 500;
/// The optima in a row at which an active row may have slack, and at which an inactive cut may hold.
const ACTIVE_AGE: u32 = 10;
const IDLE_AGE: u32 = 100;
/// A row is broken if the point is this far beyond it.
const TOLERANCE: f64 = 1e-6;

#[derive(Debug)]
pub(super) struct PooledRow {
    pub(super) row: Row,
    pub(super) is_cut: bool,
    /// The simplex has it multiplied by this.
    pub(super) scale: f64,
    norm: f64,
    age: u32,
    /// Its number in the simplex.
    loaded_as: Option<usize>,
    /// Each return from the pool lets it stay longer, so that no row comes and goes for ever.
    entries: u32,
}

impl PooledRow {
    fn is_due_to_leave(&self) -> bool {
        self.age > ACTIVE_AGE * self.entries && self.row.low != self.row.high
    }
}

#[derive(Debug, Default)]
pub(super) struct RowPool {
    active: Vec<PooledRow>,
    inactive: Vec<PooledRow>,
    hashes: FxHashSet<u64>,
    due_to_leave: usize,
}

impl RowPool {
    pub(super) fn new(rows: &[Row]) -> Self {
        let mut pool = Self::default();
        for row in rows {
            if pool.add(row.clone(), false) && (rows.len() <= FEW_ROWS || row.low == row.high) {
                pool.activate(pool.inactive.len() - 1);
            }
        }
        pool
    }

    /// False if it has the row already.
    pub(super) fn add(&mut self, row: Row, is_cut: bool) -> bool {
        let is_new = self.hashes.insert(FxBuildHasher.hash_one(&row));
        let norm = row.norm();
        let pooled = PooledRow { row, is_cut, scale: 1.0, norm, age: 0, loaded_as: None, entries: 0 };
        self.inactive.extend(is_new.then_some(pooled));
        is_new
    }

    /// In the order of the simplex's rows.
    pub(super) fn active(&self) -> &[PooledRow] {
        &self.active
    }

    fn activate(&mut self, at: usize) {
        let row = self.inactive.swap_remove(at);
        self.active.push(PooledRow { age: 0, entries: row.entries + 1, ..row });
    }

    /// Notes an optimum. Gives the steps taken.
    pub(super) fn age(&mut self, has_slack: impl Fn(usize) -> bool) -> usize {
        self.due_to_leave = 0;
        for (at, row) in self.active.iter_mut().enumerate() {
            row.age = if has_slack(at) { row.age + 1 } else { 0 };
            self.due_to_leave += usize::from(row.is_due_to_leave());
        }
        2 * self.active.len()
    }

    /// Whether so many rows are due to leave that it pays to load the rest anew.
    pub(super) fn is_stale(&self) -> bool {
        4 * self.due_to_leave > self.active.len() + 100
    }

    /// Makes the rows active that the point is furthest beyond. If there are any, `load` must follow.
    pub(super) fn choose_violated(&mut self, point: &[f64], steps: &mut usize) -> bool {
        self.inactive.retain_mut(|it| {
            it.age += 1;
            let is_forgotten = it.is_cut && it.age > IDLE_AGE;
            !(is_forgotten && self.hashes.remove(&FxBuildHasher.hash_one(&it.row)))
        });
        let mut violated = Vec::new();
        for (at, pooled) in self.inactive.iter().enumerate() {
            *steps += 6 + pooled.row.terms.len();
            let distance = pooled.row.violation(point) / pooled.norm;
            violated.extend((distance > TOLERANCE).then_some((at, distance)));
        }
        let batch = LEAST_BATCH.max(self.active.len());
        if violated.len() > batch {
            violated.select_nth_unstable_by(batch, |a, b| b.1.total_cmp(&a.1));
            violated.truncate(batch);
            violated.sort_unstable_by_key(|it| it.0);
        }
        violated.iter().rev().for_each(|&(at, _)| self.activate(at));
        !violated.is_empty()
    }

    /// Retires the rows that are due, and gives the others as the simplex takes them.
    pub(super) fn load(&mut self, bounds: &[(i64, i64)], scales: &[f64]) -> (SparseMatrix, Vec<ScaledRow>) {
        let leaving = self.active.extract_if(.., |it| it.is_due_to_leave());
        self.inactive.extend(leaving.map(|it| PooledRow { age: 0, loaded_as: None, ..it }));
        self.due_to_leave = 0;
        let (mut matrix, mut rows) = (SparseMatrix::default(), Vec::new());
        for (at, PooledRow { row, scale, loaded_as, .. }) in self.active.iter_mut().enumerate() {
            let mut fixed = 0;
            row.terms.retain(|&(column, by)| {
                let (low, high) = bounds[column as usize];
                fixed += if low == high { by * low } else { 0 };
                low < high
            });
            row.low -= if row.low > i64::MIN { fixed } else { 0 };
            row.high -= if row.high < i64::MAX { fixed } else { 0 };
            let entries = row.terms.iter().map(|&(column, by)| (column, by as f64 * scales[column as usize]));
            *scale = 1.0 / nearest_power_of_two(entries.clone().fold(1.0, |most, it| it.1.abs().max(most)));
            matrix.push_line(entries.map(|(column, entry)| (column, entry * *scale)));
            // A missing side lies beyond the sum's reach, so that no optimum rests on it.
            let (least, most) = row.activity(bounds);
            let beyond = most.abs_diff(least) as f64 + 1.0;
            let low = if row.low > i64::MIN { row.low as f64 } else { least.min(row.high) as f64 - beyond };
            let high = if row.high < i64::MAX { row.high as f64 } else { most.max(row.low) as f64 + beyond };
            rows.push(ScaledRow { bounds: (low * *scale, high * *scale), former: loaded_as.replace(at) });
        }
        (matrix, rows)
    }
}
